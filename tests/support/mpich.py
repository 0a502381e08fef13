"""A copy of the program whose MPI plug-in is built with the MPICH of fetch_consumers.sh."""

import shutil
import subprocess

import harness
from deploy_case import USR

(LIBRARY,) = USR.glob("lib/*/libmpich.so")
(HEADERS,) = USR.glob("include/*/mpich")
HYDRA = USR / "bin/mpiexec.hydra"
# UCX would otherwise look for a network.
VARIABLES = {"UCX_TLS": "self,sm"}


def build(folder):
    """Returns the program, which it puts in the folder. Only the plug-in is compiled."""
    built = harness.PROGRAM.parent
    for path in (harness.PROGRAM, *built.glob("libxferbench.so.*"), built / "libxferbench-sim.so"):
        shutil.copy(path, folder, follow_symlinks=False)
    subprocess.run(["cc", "-std=c11", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror", "-shared",
                    "-fPIC", "-fvisibility=hidden", f"-I{harness.ROOT}/include",
                    f"-I{harness.ROOT}/src", "-isystem", HEADERS,
                    *(harness.ROOT / "src/plugins/mpi").glob("*.c"), built / "layers/libxb_model.a",
                    built / "layers/libxb_base.a", LIBRARY, "-lm", f"-Wl,-rpath,{LIBRARY.parent}",
                    "-Wl,--no-undefined", "-o", folder / "libxferbench-mpi.so"], check=True)
    return folder / harness.PROGRAM.name
