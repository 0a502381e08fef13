"""Starting and ending ranks under Open MPI and under MPICH, and the ranks' tests under MPICH."""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
import mpich  # noqa: E402
import ranks_case  # noqa: E402

COPY = ("cmdline", "4K", "1 1 (C0->C0->C0)", "--format", "json")
# The wait for MPI_Finalize has the last test's time-out, and the wait for MPI_Init the default.
PLAN = "version: 1\ntests: [{settings: {timeout: 2, size: 4K}, line: 1 1 C0 C0 C0}]\n"
STUCK_FINALIZE = harness.PROGRAM.parent / "tests/fakes/libstuck-finalize.so"
AS_PALS = "export PALS_RANKID=$OMPI_COMM_WORLD_RANK; unset OMPI_COMM_WORLD_SIZE"


def side_by_side(*calls):
    """Each call is a function and its arguments. These runs mostly sleep."""
    with ThreadPoolExecutor(len(calls)) as pool:
        for job in [pool.submit(*call) for call in calls]:
            job.result()


class Launchers(harness.Case):
    variables = {**ranks_case.LAUNCHER, **harness.SIMULATOR, **mpich.VARIABLES, "XB_SIM_GPUS": 2,
                 "LD_LIBRARY_PATH": mpich.LIBRARY.parent}

    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.open_mpi = (ranks_case.mpirun(2), harness.PROGRAM)
        cls.mpich = (ranks_case.hydra(mpich.HYDRA, 2), mpich.build(Path(scratch.name)))

    def launch(self, launcher, program, *args, first=":", exit_code=0, **env):
        """Each rank runs the line of shell `first`."""
        env["OMPI_MCA_orte_tmpdir_base"] = tempfile.mkdtemp(dir=self.folder)
        done = subprocess.run([*launcher, "sh", "-c", f'{first}; exec "$0" "$@"', program, *args],
                              cwd=self.folder, env=self.environment(env), capture_output=True,
                              encoding="utf-8", stdin=subprocess.DEVNULL, timeout=120)
        if exit_code is not None:
            self.assertEqual(done.returncode, exit_code, f"{launcher}\n{done.stdout}{done.stderr}")
        return done

    def count_ranks(self, *args, **options):
        return len(json.loads(self.launch(*args, *COPY, **options).stdout)["machine"]["ranks"])

    def assertEnded(self, done, launcher):
        """Hydra joins the exit code with the signal by which it kills the other rank."""
        self.assertIn(done.returncode, (1, 9) if launcher == self.mpich[0] else (1,), done.stderr)

    def check_absent_rank(self, launcher, program, absent):
        done = self.launch(launcher, program, "healthcheck", "--timeout=0.5", "--format=line",
                           first=f"[ {ranks_case.RANK} != {absent} ] || exec sleep 600",
                           exit_code=None)
        self.assertEnded(done, launcher)
        self.assertIn("not every rank reached MPI_Init in 0.5 s", done.stderr)
        self.assertEqual(done.stdout.startswith("ERROR not every rank"), absent == 1)

    def check_stuck_finalize(self, launcher, program):
        done = self.launch(launcher, program, "plan.yaml", "--format=line", exit_code=None,
                           first=f"[ {ranks_case.RANK} = 0 ] || export LD_PRELOAD={STUCK_FINALIZE}")
        self.assertEnded(done, launcher)
        self.assertRegex(done.stdout, "^OK ")
        self.assertIn("MPI_Finalize did not return in 2 s", done.stderr)

    def check_refusal(self, launcher, program, library):
        done = self.launch(launcher, program, *COPY, exit_code=2)
        self.assertIn("a launcher started 2 ranks, but MPI sees 1", done.stderr)
        self.assertIn(f"built with {library}: use that MPI's mpirun", done.stderr)

    def test_ranks_that_cannot_join_say_why_and_end_the_job(self):
        side_by_side(*((self.check_absent_rank, *mpi, rank)
                       for mpi in (self.open_mpi, self.mpich) for rank in (0, 1)),
                     (self.check_refusal, self.mpich[0], self.open_mpi[1], "Open MPI"),
                     (self.check_refusal, self.open_mpi[0], self.mpich[1], "an MPICH"))

    def test_a_rank_that_never_leaves_mpi_fails_the_job(self):
        self.write("plan.yaml", PLAN)
        side_by_side(*((self.check_stuck_finalize, *mpi) for mpi in (self.open_mpi, self.mpich)))

    def test_a_launcher_that_gives_no_count(self):
        hydra, program = self.mpich
        self.assertEqual(self.count_ranks((*hydra, "-pmi-port"), program), 2)
        self.assertEqual(self.count_ranks(*self.open_mpi, first=AS_PALS), 2)
        self.assertEqual(self.count_ranks(ranks_case.mpirun(1), harness.PROGRAM, first=AS_PALS), 0)
        done = self.launch((), program, *COPY, PALS_RANKID=0, PALS_LOCAL_SIZE=2, exit_code=2)
        self.assertIn("rank 0 (PALS_RANKID is set), but MPI sees 1", done.stderr)
        done = self.launch((), harness.PROGRAM, *COPY, PMIX_RANK=1, exit_code=2)
        self.assertIn("rank 1: a launcher started this process as rank 1", done.stderr)

    def test_the_tests_of_ranks_pass_under_mpich(self):
        for script, *names in (["test_ranks_workflows.py"],
                               ["test_ranks.py", "-k", "four_ranks", "-k", "an_interrupt"]):
            done = subprocess.run(
                [sys.executable, "-B", harness.ROOT / "tests/e2e" / script, *names], timeout=600,
                env={**os.environ, "XFERBENCH": self.mpich[1], "XFERBENCH_HYDRA": mpich.HYDRA,
                     "LD_LIBRARY_PATH": mpich.LIBRARY.parent}, capture_output=True, text=True)
            self.assertEqual(done.returncode, 0, done.stderr)


if __name__ == "__main__":
    harness.main()
