"""Colour and bars in the text report, which only a terminal gets."""

import os
import pty
import re
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
from harness import PROGRAM, SIMULATOR, Case, main  # noqa: E402

COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def tables(text):
    return [line for line in text.splitlines() if re.match(r"  \S", line)]


class Terminal(Case):
    variables = {**SIMULATOR, "XB_SIM_GPUS": 3, "NUM_CPU_DEVICES": 0, "TERM": "xterm"}

    def on_terminal(self, *args, **env):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        output = b""
        with subprocess.Popen([PROGRAM, *args], stdout=theirs, stderr=subprocess.DEVNULL,
                              env=self.environment(env), cwd=self.folder) as process:
            os.close(theirs)
            try:
                while chunk := os.read(ours, 65536):
                    output += chunk
            except OSError:  # how a terminal says that its other end has closed
                pass
        self.assertEqual(process.returncode, 0)
        return output.decode()

    def test_colour_changes_nothing_else(self):
        coloured = self.on_terminal("p2p", "64K", "--output", "run.txt")
        plain = self.xferbench("p2p", "64K").stdout
        self.assertGreater(len(set(COLOUR.findall(coloured))), 2)
        self.assertNotIn("\x1b", plain + (self.folder / "run.txt").read_text())
        self.assertEqual(tables(COLOUR.sub("", coloured)), tables(plain))

    def test_variables_turn_colour_off_and_on(self):
        for env in ({"NO_COLOR": 1}, {"TERM": "dumb"}, {"NO_COLOR": 1, "FORCE_COLOR": 1}):
            self.assertNotIn("\x1b", self.on_terminal("p2p", "64K", **env))
        for force, coloured in (("1", True), ("0", False), ("", False)):
            piped = self.xferbench("p2p", "64K", env={"FORCE_COLOR": force}).stdout
            self.assertEqual("\x1b" in piped, coloured)
        self.assertNotIn("\x1b", self.on_terminal("p2p", "64K", "--format", "csv"))

    def test_a_launcher_s_pseudo_terminal_is_no_terminal(self):
        for launcher in ("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"):
            self.assertNotIn("\x1b", self.on_terminal("p2p", "64K", **{launcher: 1}))
        self.assertIn("\x1b", self.on_terminal("p2p", "64K", PMI_SIZE=1, FORCE_COLOR=1))
        self.assertIn("\x1b", self.on_terminal("p2p", "64K", SLURM_STEP_NUM_TASKS=1,
                                               SLURM_PTY_PORT=1))

    def test_bars_are_in_proportion_and_in_line(self):
        self.write("plan.yaml", """
version: 1
views: [{name: v, type: curve, rows: Size, columns: Path}]
tests:
  - matrix: {bytes: [4K, 64K, 1M]}
    transfers: [{src: C0, executor: D0, dst: G0, bytes: "${bytes}"}]
    cell: {view: v, row: "${bytes}", column: up}
""")
        shown = self.on_terminal("plan.yaml", NO_COLOR=1, NUM_CPU_DEVICES=None)
        rows = list(re.finditer(r"(?m)^  \w+ +([\d.]+)  (#+)", shown))
        self.assertEqual(len(rows), 3)
        self.assertEqual(len({row.start(2) - row.start() for row in rows}), 1)
        for row in rows:
            self.assertEqual(len(row[2]), round(32 * float(row[1]) / float(rows[-1][1])))
        self.assertNotIn("#", self.xferbench("plan.yaml", env={"NUM_CPU_DEVICES": None}).stdout)


if __name__ == "__main__":
    main()
