"""The base of the tests that need a GPU."""

import functools
import json
import os
import shlex
import subprocess

import harness

# A command to run the program under, such as "compute-sanitizer --error-exitcode 99 ...".
WRAPPER = tuple(shlex.split(os.environ.get("XFERBENCH_WRAPPER", "")))
# The same, for runs in which calls of the GPU runtime are meant to fail.
LENIENT_WRAPPER = WRAPPER
if any(word.endswith("compute-sanitizer") for word in WRAPPER):
    LENIENT_WRAPPER = (*WRAPPER, "--report-api-errors", "no")
# The simulated machine to run on, instead of this host's GPUs.
SIMULATE = os.environ.get("XFERBENCH_SIMULATE")


class GpuCase(harness.Case):
    variables = {"NUM_ITERATIONS": 2, "NUM_WARMUPS": 1}
    if SIMULATE:
        variables = {**harness.SIMULATOR, "XB_SIM_MACHINE": SIMULATE}
    wrapper = WRAPPER

    def xferbench(self, *args, **options):
        return super().xferbench(*args, prefix=self.wrapper, **options)

    def run_lines(self, lines, *args, size="1M", **options):
        """The tests of several lines. One process runs them all, since starting a GPU is slow."""
        tests = self.result("-", size, *args, stdin="\n".join(lines), **options)["tests"]
        self.assertEqual(len(tests), len(lines))
        return tests

    def verify_lines(self, lines, *args, **options):
        tests = self.run_lines(lines, *args, **options)
        for test in tests:
            with self.subTest(test["name"]):
                self.assertVerified(test)
        return tests


@functools.lru_cache(maxsize=None)
def topology():
    done = subprocess.run([harness.PROGRAM, "topology", "--format", "json"], check=True,
                          env=GpuCase().environment(), capture_output=True, encoding="utf-8")
    return json.loads(done.stdout)


def machine():
    return topology()["machine"]


def simulated():
    return topology()["simulated"]


def gpu():
    return machine()["gpus"][0]


def backend():
    return machine()["backend"]["name"]


def main():
    if not machine()["gpus"] and not SIMULATE:
        harness.skip_all(f"no GPU: {machine()['no_gpu_reason']}")
    harness.main()
