"""The base of the tests of the nvbandwidth dialect."""

import json
import re

import harness

# Noise gives each path a rate of its own. --size keeps the runs brief, unless a -b follows it.
MACHINE = {**harness.SIMULATOR, "NUM_ITERATIONS": None, "NUM_WARMUPS": None,
           "XB_DIALECT": "nvbandwidth", "XB_SIM_GPUS": 3, "XB_SIM_NOISE": 10}
BRIEF = ("--loopCount", 1, "--warmups", 0)
SMALL = ("--size", "16K", *BRIEF)


def uuid(card):
    return f"SIM-00000000-0000-0000-0000-{card:012}"


def matrices(text):
    """{key: (title, rows)} of the text layout. A cell is a number, or None for N/A."""
    found = re.findall(r"(?m)^(\S.*)\n(?: +\d+)+\n((?:.+\n)+)\nSUM (\w+) ", text)
    return {key: (title, [[None if cell == "N/A" else float(cell) for cell in row.split()[1:]]
                          for row in rows.splitlines()]) for title, rows, key in found}


def median(measure):
    return measure["gb_per_s"]["median"]


class Dialect:
    """A mixin for a harness.Case."""

    def text_and_tests(self, *args, **options):
        """The text of a run, and from xferbench's own JSON of it, its tests by testcase."""
        text = self.xferbench(*SMALL, *args, "--output=run.json", **options).stdout
        tests = {}
        for test in json.loads((self.folder / "run.json").read_text())["tests"]:
            tests.setdefault(test["group"], []).append(test)
        return text, tests

    def saved_as(self, layout):
        """The last run of text_and_tests, in another layout."""
        return harness.Case.xferbench(self, "report", "run.json", "--format", layout,
                                      env={"XB_DIALECT": None}, exit_code=None).stdout

    def assertCells(self, rows, expected):
        self.assertEqual([[cell is None for cell in row] for row in rows],
                         [[cell is None for cell in row] for row in expected])
        for row, wanted in zip(rows, expected):
            for cell, figure in zip(row, wanted):
                self.assertAlmostEqual(cell or 0, figure or 0, delta=0.00501)
