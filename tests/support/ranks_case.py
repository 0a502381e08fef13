"""The base of the tests that start several ranks, all on this machine."""

import os
import shutil
import subprocess
import sys
import tempfile

import harness

LEAK_CHECK = (f"suppressions='{harness.ROOT / 'tests' / 'support' / 'open_mpi.supp'}'"
              ":print_suppressions=0")

# tests/fakes/open_mpi_leaks.c says why.
PRELOAD = ("-x", f"LD_PRELOAD={harness.PROGRAM.parent}/tests/fakes/libopen-mpi-leaks.so",
           "-x", f"ASAN_OPTIONS={os.environ.get('ASAN_OPTIONS', '')}:verify_asan_link_order=0")

# Jobs that share a folder race: one removes its empty top level while another is starting in it.
SESSION_FOLDER = tempfile.TemporaryDirectory()

# Open MPI will not start without a remote shell, although these ranks need none. It also has
# hwloc look up the name of each PCI device, which under ASan takes most of a short run.
LAUNCHER = {"OMPI_ALLOW_RUN_AS_ROOT": 1, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1,
            "OMPI_MCA_plm_rsh_agent": "false", "HWLOC_COMPONENTS": "-pci",
            "OMPI_MCA_orte_tmpdir_base": SESSION_FOLDER.name, "LSAN_OPTIONS": LEAK_CHECK}

# MPICH's launcher, if the program's plug-in was built with MPICH.
HYDRA = os.environ.get("XFERBENCH_HYDRA")

# In a shell, the rank under either launcher.
RANK = "$OMPI_COMM_WORLD_RANK$PMI_RANK"

# For `on_rank`: the rank gets a host name of its own.
ELSEWHERE = """exec unshare -u sh -c 'hostname elsewhere && exec "$0" "$@"' "$0" "$@" """


def can_name_hosts():
    return subprocess.run(["sh", "-c", ELSEWHERE, "true"], capture_output=True).returncode == 0


def hydra(path, ranks):
    return (path, "-launcher", "fork", "-n", str(ranks))


def mpirun(ranks):
    """An mpirun command that works with fewer cores than ranks, and without a network."""
    if HYDRA:
        return hydra(HYDRA, ranks)
    return ("mpirun", "--oversubscribe", "--bind-to", "none", "--mca", "mpi_yield_when_idle", "1",
            "--mca", "pml", "ob1", "--mca", "btl", "self,vader",
            *(PRELOAD if harness.SANITIZED else ()), "-np", str(ranks))


class RanksCase(harness.Case):
    variables = {**LAUNCHER, "NUM_ITERATIONS": 2, "NUM_WARMUPS": 1}
    # A command that each rank runs the program under.
    wrapper = ()

    def xferbench(self, *args, ranks=2, on_rank=None, **options):
        """`on_rank` maps a rank to a line of shell, which it runs before the program."""
        cases = "".join(f"{rank}) {line};; " for rank, line in (on_rank or {}).items())
        script = f'case {RANK} in {cases}esac; exec "$0" "$@"'
        prefix = (*mpirun(ranks), "sh", "-c", script, *self.wrapper)
        done = super().xferbench(*args, prefix=prefix, **options)
        # mpirun passes on one rank's exit code, so a sanitizer's report may show only here.
        self.assertNotRegex(done.stderr, r"ERROR: \w+Sanitizer|: runtime error: ")
        return done


def has_mpi():
    return shutil.which("mpirun") and (harness.PROGRAM.parent / "libxferbench-mpi.so").exists()


def main():
    if not has_mpi():
        if os.environ.get("XFERBENCH_REQUIRE_MPI"):
            sys.exit("XFERBENCH_REQUIRE_MPI is set, but mpirun or the MPI plug-in is missing")
        harness.skip_all("there is no MPI")
    harness.main()
