"""Runs the xferbench command for the end-to-end and GPU tests.

XFERBENCH names the program; without it, the tests use build/xferbench.
"""

import importlib
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("XFERBENCH", ROOT / "build" / "xferbench")).resolve()
SANITIZED = bool(os.environ.get("XFERBENCH_SANITIZE"))
THREAD_SANITIZED = os.environ.get("XFERBENCH_SANITIZE") == "thread"
# For a test of many simulated bytes that starts no thread which a smaller one does not.
too_large_for_tsan = unittest.skipIf(THREAD_SANITIZED, "too large for the thread sanitizer")
KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30

# Only these variables reach the program, so that a developer's settings cannot change a test.
INHERITED = ("PATH", "HOME", "LD_LIBRARY_PATH", "ASAN_", "TSAN_", "UBSAN_", "LSAN_", "CUDA_",
             "HIP_", "ROCR_", "NV_", "NVIDIA_")

# Simulated times do not vary, so one iteration is enough.
SIMULATOR = {"XB_BACKEND": "sim", "NUM_ITERATIONS": 1, "NUM_WARMUPS": 0,
             "CUDA_VISIBLE_DEVICES": None, "HIP_VISIBLE_DEVICES": None}


class Case(unittest.TestCase):
    """Each test has a scratch folder, which is also the program's working directory."""

    # The variables of every run in the class. Tests see no GPU unless they ask for one.
    variables = {"XB_BACKEND": "none"}

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def environment(self, env=None):
        inherited = {k: v for k, v in os.environ.items() if k.startswith(INHERITED)}
        given = {**self.variables, **(env or {})}
        return {k: str(v) for k, v in {**inherited, **given}.items() if v is not None}

    def xferbench(self, *args, env=None, stdin="", exit_code=0, prefix=()):
        """Runs the program and checks any exit code given. Returns the finished process."""
        done = subprocess.run([*prefix, PROGRAM, *map(str, args)], input=stdin, cwd=self.folder,
                              env=self.environment(env), capture_output=True, encoding="utf-8",
                              timeout=300)
        if exit_code is not None:
            self.assertEqual(done.returncode, exit_code, f"{args}\n{done.stdout}\n{done.stderr}")
        return done

    def result(self, *args, **options):
        """The JSON result of a run."""
        return json.loads(self.xferbench("--format", "json", *args, **options).stdout)

    def measure(self, line, *args, size="1M", **options):
        """The JSON of the one test that a config line makes."""
        (test,) = self.result("cmdline", size, line, *args, **options)["tests"]
        return test

    def refusal(self, *args, **options):
        """The message of a run that must be refused before anything is measured."""
        done = self.xferbench(*args, exit_code=2, **options)
        self.assertEqual(done.stdout, "")
        return done.stderr

    def assertVerified(self, test):
        self.assertEqual(test["status"], "ok", test["reason"])
        self.assertTrue(test["transfers"])
        for transfer in test["transfers"]:
            self.assertIs(transfer["verified"], True)
            self.assertGreater((transfer["gb_per_s"] or transfer["gflop_per_s"])["median"], 0)

    def assertNote(self, holder, words):
        """`holder` is a test or a whole result."""
        self.assertIn(words, "\n".join(holder["notes"]))

    def assertNoNote(self, holder, words):
        self.assertNotIn(words, "\n".join(holder["notes"]))


def route(transfer):
    """A transfer of a JSON result, as a config line spells it."""
    sources, destinations = ("".join(transfer[end]) or "N" for end in ("src", "dst"))
    return f"{sources}->{transfer['executor']}->{destinations}"


def import_packaged(name):
    """Imports a module that may have come from a Debian package, which serves only Debian's Python.

    If this interpreter lacks it, the script starts again under that one. If that lacks it too, the
    script fails, and does not skip.
    """
    system_python = "/usr/bin/python3"
    try:
        return importlib.import_module(name)
    except ImportError:
        if sys.executable == system_python or not os.path.exists(system_python):
            raise
        os.execv(system_python, [system_python, "-B", *sys.argv])


def skip_all(reason):
    print(f"skipped: {reason}")
    sys.exit(77)


def main():
    unittest.main(verbosity=2)
