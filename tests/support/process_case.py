"""The base of the tests that signal the program while it runs."""

import json
import os
import pty
import re
import select
import subprocess
import time
import unittest
from pathlib import Path

import harness
import ranks_case

# Far above what the program needs on a busy machine, and far below the tests' time-outs.
PATIENCE_S = 60

needs_mpi = unittest.skipUnless(ranks_case.has_mpi(), "there is no MPI")


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class Case(harness.Case):
    def start(self, *args, env=None, prefix=(), stderr=subprocess.PIPE):
        (self.folder / "run.json").unlink(missing_ok=True)
        process = subprocess.Popen(
            [*prefix, harness.PROGRAM, *map(str, args), "--output", "run.json"], cwd=self.folder,
            env=self.environment(env), stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
            stderr=stderr, text=True)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.terminate if prefix else process.kill)
        return process

    def start_sampling(self, *args, env=None, samples=1):
        """Starts a test that has no set end, and returns once its progress shows that many."""
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        process = self.start(*args, env=env, stderr=terminal)
        os.close(terminal)
        shown = bytearray()

        def has_enough():
            if select.select([screen], [], [], 0)[0]:
                shown.extend(os.read(screen, 4096))
            return any(int(count) >= samples for count in re.findall(rb"iteration (\d+)", shown))

        self.wait_until(has_enough)
        return process

    def start_ranks(self, launcher, *args, env=None, on_rank_1=":"):
        """Starts two ranks. Returns the launcher and their process ids."""
        script = (f'[ {ranks_case.RANK} = 1 ] && {on_rank_1}; '
                  f'echo $$ > {ranks_case.RANK}.pid; exec "$0" "$@"')
        files = [self.folder / f"{rank}.pid" for rank in range(2)]
        for file in files:
            file.write_text("")
        job = self.start(*args, env=env, prefix=(*launcher, "sh", "-c", script))
        self.wait_until(lambda: all(file.read_text() for file in files))
        return job, [int(file.read_text()) for file in files]

    def wait_until(self, condition, pause_s=0.01):
        """Returns the first true value that `condition` gives."""
        deadline = time.monotonic() + PATIENCE_S
        while not (value := condition()):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(pause_s)
        return value

    def await_saved(self, process, condition, name="run.json"):
        """Waits until what the running process has saved meets the condition, and returns that."""
        def met():
            self.assertIsNone(process.poll())
            try:
                saved = json.loads((self.folder / name).read_text(encoding="utf-8"))
            except (FileNotFoundError, ValueError):  # A read may overlap an append.
                return None
            return saved if condition(saved) else None

        return self.wait_until(met, pause_s=0.05)

    def let_work(self, pid, seconds=0.7 if harness.SANITIZED else 0.4):
        """Waits until the run has begun, and then until it has used `seconds` of CPU time.

        Unlike a sleep, this lets the program do the same work on a busy machine.
        """
        self.wait_until((self.folder / "run.json").exists)
        until = cpu_seconds(pid) + seconds
        self.wait_until(lambda: cpu_seconds(pid) > until)

    def finish(self, process):
        """Waits for the process. Returns its exit code, its messages and its saved result."""
        messages = process.communicate(timeout=PATIENCE_S)[1]
        return process.returncode, messages, json.loads((self.folder / "run.json").read_text())
