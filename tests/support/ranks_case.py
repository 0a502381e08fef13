"""The base of the tests that start several ranks, all on this machine."""

import shutil

import harness

# Open MPI will not start without a remote shell, although these ranks need none.
LAUNCHER = {"OMPI_ALLOW_RUN_AS_ROOT": 1, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1,
            "OMPI_MCA_plm_rsh_agent": "false"}


def mpirun(ranks):
    """There may be fewer cores than ranks, and no network but the loopback."""
    return ("mpirun", "--oversubscribe", "--bind-to", "none", "--mca", "mpi_yield_when_idle", "1",
            "--mca", "btl", "self,vader", "-np", str(ranks))


class RanksCase(harness.Case):
    variables = {**LAUNCHER, "NUM_ITERATIONS": 2, "NUM_WARMUPS": 1}
    # A command that each rank runs the program under.
    wrapper = ()

    def xferbench(self, *args, ranks=2, on_rank=None, **options):
        """`on_rank` maps a rank to a line of shell, which it runs before the program."""
        cases = "".join(f"{rank}) {line};; " for rank, line in (on_rank or {}).items())
        script = f'case $OMPI_COMM_WORLD_RANK in {cases}esac; exec "$0" "$@"'
        prefix = (*mpirun(ranks), "sh", "-c", script, *self.wrapper)
        return super().xferbench(*args, prefix=prefix, **options)


def main():
    if not shutil.which("mpirun") or not (harness.PROGRAM.parent / "libxferbench-mpi.so").exists():
        harness.skip_all("there is no MPI")
    harness.main()
