"""Ranks under a real srun, on one node: the manual's lines, each --mpi, and what runs alone."""

import json
import os
import pty
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
import mpich  # noqa: E402
import ranks_case  # noqa: E402
import slurm_case  # noqa: E402

SRUN_LINE = re.compile(r"(?m)^[ #$]*(srun -.* xferbench .*)$")
# Two ranks share the node's 4 CPUs and 2 GPUs, and the sizes are small.
SMALLER = [(r"-N \d+ --ntasks-per-node=1", "-N 1 --ntasks-per-node=2"),
           (r"--gpus-per-node=\d+", "--gpus-per-node=2"),
           (r"--cpus-per-task=\d+", "--cpus-per-task=2"), (r"\b\d+[MG]\b", "64K")]
# What each rank was given: its GPUs, the step's CPUs, and how many CPUs it may run on.
PROBE = ("""sh -c 'echo $CUDA_VISIBLE_DEVICES $SLURM_CPUS_ON_NODE $(nproc) >>given; """
         """exec "$0" "$@"' xferbench """)
COPY = "cmdline 4K '1 1 (C0->C0->C0)' --format json"
# Steps that run side by side.
PAIR = "srun -n 2 --overcommit --mem=64"


def lines_of_the_manual():
    pages = [harness.ROOT / "README.md", *(harness.ROOT / "docs").rglob("*.md"),
             *(path for path in (harness.ROOT / "configs").rglob("*") if path.is_file())]
    return [line for page in pages
            for line in SRUN_LINE.findall(re.sub(r" *\\\n *", " ", page.read_text("utf-8")))]


def count_ranks(text):
    """0 for a process that ran alone."""
    return len(json.loads(text)["machine"]["ranks"])


class Srun(slurm_case.Case):
    variables = {**slurm_case.Case.variables, **ranks_case.LAUNCHER, **mpich.VARIABLES,
                 "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader",
                 "OMPI_MCA_mpi_yield_when_idle": 1, "NUM_CPU_DEVICES": None}

    def setUp(self):
        super().setUp()
        self.variables["PATH"] = (f"{harness.PROGRAM.parent}:{slurm_case.USR}/bin:"
                                  f"{os.environ['PATH']}")
        self.start_controller(f"TaskPlugin=task/affinity\nTmpFS={self.folder}")
        self.start_node()
        self.wait_for("an idle node", lambda: self.node() == "idle|none")

    def shell(self, command, exit_codes=(0,), stdin=subprocess.DEVNULL, **env):
        done = subprocess.run(["sh", "-c", command], cwd=self.folder, env=self.environment(env),
                              capture_output=True, encoding="utf-8", stdin=stdin, timeout=120)
        self.assertIn(done.returncode, exit_codes, f"{command}\n{done.stdout}{done.stderr}")
        return done

    def test_the_lines_of_the_manual(self):
        lines = lines_of_the_manual()
        self.assertGreaterEqual(len(lines), 3)
        for line in lines:
            for pattern, replacement in SMALLER:
                line = re.sub(pattern, replacement, line)
            with self.subTest(line):
                # So small a run cannot be judged.
                self.shell(line.replace("xferbench ", PROBE + "--output ranks.json "),
                           exit_codes=(0, 3), XB_SIZE="64K", XB_PROFILE=None)
                self.assertEqual(count_ranks("".join(self.take("ranks.json"))), 2)
                self.assertEqual(self.take("given"), [f"0,1 4 {len(os.sched_getaffinity(0))}"] * 2)

    def test_ranks_join_or_say_which_mpi_option_to_give(self):
        (self.folder / "mpich").mkdir()
        needs = {harness.PROGRAM: "pmix", mpich.build(self.folder / "mpich"): "pmi2"}

        def check(program, given):
            done = self.shell(f"{PAIR} --mpi={given} {program} {COPY}",
                              exit_codes=[0 if given == needs[program] else 2])
            if done.returncode == 0:
                self.assertEqual(count_ranks(done.stdout), 2)
            else:
                self.assertEqual(json.loads(done.stdout)["status"], "invalid")
                self.assertIn(f"use srun --mpi={needs[program]}", done.stderr)

        with ThreadPoolExecutor(4) as pool:
            for job in [pool.submit(check, program, given) for given in ("none", "pmi2", "pmix")
                        for program in needs]:
                job.result()

    def test_a_command_that_srun_did_not_start_runs_alone(self):
        self.assertEqual(count_ranks(self.shell(f"salloc -n 2 xferbench {COPY}").stdout), 0)

        # The second script is submitted from a step, whose variables it inherits.
        script = self.script("job", f'xferbench {COPY} >$1.part; mv $1.part $1')
        self.shell(f"sbatch -n 2 --mem=64 {script} direct.json")
        self.shell(f"{PAIR} sh -c '[ $SLURM_PROCID = 1 ] || sbatch {script} nested.json'")
        for name in ("direct.json", "nested.json"):
            self.wait_for(name, (self.folder / name).exists)
            self.assertEqual(count_ranks((self.folder / name).read_text()), 0)

        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        os.write(keyboard, f"xferbench {COPY} >typed.json; exit\n".encode())
        self.shell(f"{PAIR} --pty bash --norc >&0", stdin=terminal)
        self.assertEqual(count_ranks((self.folder / "typed.json").read_text()), 0)
        self.wait_for("jobs to end", lambda: not self.command("bin/squeue", "--noheader"))


if __name__ == "__main__":
    harness.main()
