"""cuFile and hipFile, as strict fakes on the simulator: which path is named, and each failure."""

import errno
import json
import os
import re
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
from ops_case import FAKES  # noqa: E402

READ, WRITE = "1 1 (S0->F0->G0)", "1 1 (G0->F0->S0)"
LIBRARIES = {"cufile": "cuFile 1.17", "hipfile": "hipFile 0.5.0"}


@unittest.skipUnless((FAKES / "cufile").is_dir(), "the tests target is not built")
class Case(harness.Case):
    """A transfer makes four requests, one after another."""

    variables = {**harness.SIMULATOR, "XB_SIM_GPUS": 4, "TB_STORAGE_PATHS": ".",
                 "XB_REQUEST_BYTES": "16K", "XB_QUEUE_DEPTH": 1}

    def run_lines(self, lines, *args, library="cufile", size="64K", exit_code=0, **env):
        self.done = self.xferbench("--format", "json", "-", size, *args, stdin="\n".join(lines),
                                   env={"LD_LIBRARY_PATH": FAKES / library, **env},
                                   exit_code=exit_code)
        return json.loads(self.done.stdout)["tests"]

    def paths(self, lines, *args, **options):
        """The path of each transfer of tests that must all pass."""
        self.tests = self.run_lines(lines, *args, **options)
        for test in self.tests:
            self.assertVerified(test)
        return [row["storage"]["data_path"] for test in self.tests for row in test["transfers"]]

    def assertCalls(self, files, buffers, requests):
        """The library must also have been opened once, and closed with nothing left registered."""
        self.assertEqual(re.findall("storage library (?:opens|closed).*", self.done.stderr),
                         ["storage library opens", "storage library closed: "
                          f"files {files} buffers {buffers} requests {requests}"])


class Paths(Case):
    def test_each_gpu_has_the_path_that_the_library_counted(self):
        lines = ["4 1 " + " ".join(route.format(g) for g in range(4))
                 for route in ("(S0->F{0}->G{0})", "(G{0}->F{0}->S0)")]
        for library, name in LIBRARIES.items():
            with self.subTest(library):
                self.assertEqual(self.paths(lines, library=library, FAKE_FILE_PATHS="fdnm"),
                                 ["fallback", "direct", "unknown", "mixed"] * 2)
                self.assertEqual(self.tests[0]["transfers"][0]["storage"]["library"], name)
                self.assertCalls(files=8, buffers=8, requests=32)

    def test_the_counts_follow_the_physical_gpu(self):
        for library in LIBRARIES:
            self.assertEqual(self.paths([READ], library=library, FAKE_FILE_PATHS="fd",
                                        XB_GPU_MAP="1,0"), ["direct"])

    def test_the_kernels_peer_to_peer_dma_is_direct(self):
        self.assertEqual(self.paths([READ, WRITE], FAKE_FILE_PATHS="p"), ["direct"] * 2)

    def test_other_tests_and_the_other_direction_do_not_count(self):
        lines = ["-1 (S0->F0->G0 1 20000)", READ, "-2 (S0->F0->G0 1 64K) (G0->F0->S0 1 400)"]
        self.assertEqual(self.paths(lines), ["mixed", "direct", "direct", "fallback"])

    def test_without_statistics_the_path_is_unknown(self):
        for options in ({"FAKE_FILE_FAIL": "level:5022"}, {"FAKE_FILE_FAIL": "statistics:5030"},
                        {"library": "cufile-old"}):
            self.assertEqual(self.paths([READ], **options), ["unknown"])
        self.assertEqual(self.tests[0]["transfers"][0]["storage"]["library"], "cuFile")

    def test_longer_statistics_never_give_a_wrong_path(self):
        lines = [READ, WRITE, "1 1 (S0->F1->G1)", "1 1 (G1->F1->S0)"]
        self.assertEqual(self.paths(lines, FAKE_FILE_LATER=1, FAKE_FILE_PATHS="fd"),
                         ["fallback"] * 2 + ["direct"] * 2)
        self.assertEqual(self.paths(lines, FAKE_FILE_LATER=1, FAKE_FILE_PATHS="fd",
                                    library="hipfile"), ["unknown"] * 4)

    def test_staging_on_request_leaves_the_library_alone(self):
        self.assertEqual(self.paths([READ, WRITE], XB_GPU_IO="staged"), ["staged"] * 2)
        self.assertNotIn("storage library", self.done.stderr)

    def test_managed_memory_is_staged(self):
        self.assertEqual(self.paths(["1 1 (S0->F0->M0)"]), ["staged"])
        self.assertNote(self.tests[0], "does not take managed memory")


class Requests(Case):
    def test_short_counts_are_continued(self):
        self.assertEqual(self.paths([READ, WRITE], FAKE_FILE_MOST=12288), ["direct"] * 2)
        self.assertCalls(files=2, buffers=2, requests=16)

    def test_an_interrupted_call_is_repeated(self):
        self.assertEqual(self.paths([READ], FAKE_FILE_FAIL=f"read:{errno.EINTR}"), ["direct"])
        self.assertCalls(files=1, buffers=1, requests=5)

    def test_a_buffer_need_not_be_registered(self):
        for env in ({"TB_HIPFILE_SKIP_BUF_REGISTER": 1}, {"FAKE_FILE_FAIL": "buffer:5036"}):
            self.assertEqual(self.paths([READ, WRITE], **env), ["direct"] * 2)
            self.assertCalls(files=2, buffers=0, requests=8)

    def test_a_failure_is_named(self):
        for line, plant, words in [
                (READ, f"read:{errno.EIO}", "read at byte 32768: Input/output error"),
                (WRITE, f"write:{errno.ENOSPC}", "write at byte 32768: No space left"),
                (READ, "read:5010", "read at byte 32768: its kernel driver failed (code 5010)"),
                (READ, "read:-5010", "read at byte 32768: its kernel driver failed (code 5010)"),
                (WRITE, "write:-999", "write at byte 32768: it gave no known cause (code 999)")]:
            with self.subTest(plant):
                (test,) = self.run_lines([line], FAKE_FILE_FAIL=plant, exit_code=1)
                self.assertIn("cuFile 1.17 cannot " + words, test["reason"])
                self.assertCalls(files=1, buffers=1, requests=3)

    def test_the_end_of_the_file_is_a_failure(self):
        (test,) = self.run_lines([READ], FAKE_FILE_MOST=0, exit_code=1)
        self.assertIn("cannot read at byte 0: the file ends there", test["reason"])

    def test_a_request_that_moved_nothing_is_caught(self):
        for line in (READ, WRITE):
            (test,) = self.run_lines([line], FAKE_FILE_LOSES=1, exit_code=1)
            self.assertEqual(test["transfers"][0]["mismatch"]["offset_bytes"], 32768)

    def test_a_users_file_is_only_read(self):
        data = os.urandom(70000)
        path = self.write("data", data)
        (test,) = self.run_lines([READ], size=70000, TB_STORAGE_PATHS=path)
        self.assertEqual((test["status"], test["transfers"][0]["storage"]["engine"]),
                         ("ok", "library"))
        self.assertEqual(path.read_bytes(), data)


class Refusals(Case):
    REFUSALS = {"open:5001": "cuFile 1.17 did not start: its kernel driver is not loaded",
                "handle:5027": "cuFile 1.17 refused the file: it could not register the file",
                "handle:5011": "runtime failed (code 5011, the runtime's 201)"}

    def test_the_default_goes_on_to_staging(self):
        for plant, words in self.REFUSALS.items():
            self.assertEqual(self.paths([READ, WRITE], FAKE_FILE_FAIL=plant), ["staged"] * 2)
            self.assertNote(self.tests[1], words)
            self.assertEqual(self.done.stderr.count("storage library opens"), 1)

    def test_asking_for_the_library_never_stages(self):
        for options, words in [({"FAKE_FILE_FAIL": "handle:5027"}, "(code 5027)"),
                               ({"library": "absent"}, "simulated GPUs have no storage library")]:
            (test,) = self.run_lines([READ], XB_GPU_IO="library", exit_code=1, **options)
            self.assertIn(words, test["reason"])

    def test_a_file_that_cannot_be_opened_again_leaves_no_link(self):
        self.assertEqual(self.paths([READ], FAKE_FILE_FAIL="handle:5031"), ["staged"])
        self.assertEqual(os.listdir(self.folder), [])

    def test_another_file_under_the_name_that_cufile_would_open_is_spared(self):
        other = self.write("gone (deleted)", b"precious")
        with open(self.write("gone", b""), "rb") as gone:
            os.unlink(gone.name)
            path = f"/proc/{os.getpid()}/fd/{gone.fileno()}"
            self.assertEqual(self.paths([WRITE], size=400, TB_STORAGE_PATHS=path), ["staged"])
        self.assertNote(self.tests[0], "gone (deleted), which is another file")
        self.assertEqual(other.read_bytes(), b"precious")

    def test_a_log_is_written_only_on_request(self):
        self.paths([READ], FAKE_FILE_FAIL="handle:5027")
        self.assertEqual(os.listdir(self.folder), [])
        self.paths([READ], CUFILE_LOGFILE_PATH="mine.log")
        self.assertEqual(os.listdir(self.folder), ["mine.log"])


class Staging(Case):
    def test_storage_does_not_disturb_simulated_time(self):
        alone, beside = self.run_lines(["1 1 (C0->D0->G0)", "2 1 (C0->D0->G0) (S0->F0->G0)"],
                                       XB_GPU_IO="staged")
        self.assertEqual(alone["transfers"][0]["gb_per_s"], beside["transfers"][0]["gb_per_s"])

    def test_a_copy_that_corrupts_is_caught(self):
        for line in (READ, WRITE):
            (test,) = self.run_lines([line], XB_GPU_IO="staged", XB_SIM_FAULT="corrupt",
                                     exit_code=1)
            self.assertEqual(test["transfers"][0]["mismatch"]["wrong_words"], 4)

    def test_a_copy_that_hangs_times_out(self):
        (test,) = self.run_lines([READ], "--timeout", 0.2, XB_GPU_IO="staged",
                                 XB_SIM_FAULT="hang:0", exit_code=1)
        self.assertIn("timed out", test["reason"])


if __name__ == "__main__":
    harness.main()
