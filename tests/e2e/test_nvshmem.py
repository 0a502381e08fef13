"""get through NVSHMEM: the real program of a PE, around a stand-in for NVSHMEM itself."""

import shutil
import signal
import sys
from pathlib import Path
from unittest import mock

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
import op_plans  # noqa: E402
import process_case  # noqa: E402
from ops_case import FAKES, get, run, verify  # noqa: E402

STAND_IN = FAKES / "xferbench-nvshmem-sim"


def shmem(src="G1", size=4100, **options):
    return get(src, size, via="nvshmem", **options)


class Absent(harness.Case):
    variables = harness.SIMULATOR

    def test_simulated_gpus_have_none(self):
        test, _ = run(self, [shmem(), get()], "--skip-unavailable")
        self.assertEqual(test["status"], "skipped")
        self.assertIn("simulated GPUs have no NVSHMEM", test["reason"])


class StandIn(process_case.Case):
    variables = harness.SIMULATOR

    def setUp(self):
        """The stand-in must lie beside the library, so the tests run a copy of the program."""
        super().setUp()
        built = harness.PROGRAM.parent
        for path in (harness.PROGRAM, STAND_IN, built / "libxferbench.so.0",
                     built / "libxferbench-sim.so"):
            shutil.copy(path, self.folder)
        patch = mock.patch.object(harness, "PROGRAM", self.folder / harness.PROGRAM.name)
        patch.start()
        self.addCleanup(patch.stop)

    def log(self):
        return [line.split() for line in (self.folder / "pe.log").read_text().splitlines()]

    def calls(self, call, rank):
        return [int(line[3]) for line in self.log() if line[1:3] == [str(rank), call]]

    def assertEnded(self, count):
        pids = {line[0] for line in self.log()}
        self.assertEqual(len(pids), count)
        self.assertEqual([pid for pid in pids if Path("/proc", pid).exists()], [])

    def test_two_pes_serve_every_test_on_the_same_gpus(self):
        tests = verify(self, [shmem(size=4), shmem(scope="warp", gets=7),
                              shmem(size=28, scope="block", block_size=128)], "--sub-iterations", 3)
        self.assertEnded(2)
        self.assertEqual([self.calls("join", rank) for rank in (0, 1)], [[0], [1]])
        self.assertEqual([self.calls("allocate", rank) for rank in (0, 1)], [[4, 4100, 28]] * 2)
        self.assertEqual([self.calls("get", rank) for rank in (0, 1)], [[1, 32, 128], []])
        for test in tests:
            # The stand-in claims this time for each get.
            self.assertAlmostEqual(test["transfers"][0]["latency_ns"]["median"], 1000, delta=1)

    def test_other_gpus_get_new_pes(self):
        apart, together = verify(self, [shmem("G1"), shmem("G0")])
        self.assertEnded(4)
        self.assertEqual(self.calls("join", 1), [1, 0])
        self.assertNoNote(apart, "crosses no link")
        self.assertNote(together, "crosses no link")

    def test_damage_is_located(self):
        short, long = run(self, [shmem(size=4), shmem()], "--damage", 4097, exit_code=1)
        self.assertVerified(short)
        self.assertNote(short, "ends before the damage offset")
        self.assertNote(long, "damaged on purpose")
        wrong = long["transfers"][0]["mismatch"]
        self.assertEqual((wrong["offset_bytes"], wrong["wrong_words"], wrong["found"]),
                         (4096, 1, wrong["expected"] ^ 0x100))

    def test_a_get_that_fetches_nothing_is_caught(self):
        test, = run(self, [shmem()], env={"FAKE_PE_FAULT": "idle:get:0"}, exit_code=1)
        self.assertEqual(test["transfers"][0]["mismatch"]["wrong_words"], 1025)

    def strike(self, fault, status, words, *args):
        """The fault costs one test, and the next has new PEs."""
        struck, after = run(self, [shmem()] * 2, "--skip-unavailable", *args,
                            env={"FAKE_PE_FAULT": fault}, exit_code=int(status == "failed"))
        self.assertEqual(struck["status"], status)
        self.assertIn(words, struck["reason"])
        self.assertVerified(after)
        self.assertEnded(3 if "make_id" in fault else 4)

    def test_a_refusal_to_start(self):
        self.strike("fail:make_id:0", "skipped", "NVSHMEM cannot start: planted failure")

    def test_a_death_that_leaves_the_other_waiting(self):
        self.strike("die:join:1", "skipped", "was killed by signal 9: last words")

    def test_a_death_in_a_get(self):
        self.strike("die:get:0", "failed", "was killed by signal 9: last words")

    def test_a_failed_get(self):
        self.strike("fail:get:0", "failed", "planted failure")

    def test_a_hung_get(self):
        self.strike("hang:get:0", "failed", "time", "--timeout", 2)

    def test_a_signal_ends_a_hung_get(self):
        self.write("pe.log", "")
        process = self.start(self.write("plan.yaml", op_plans.plan([shmem()])), "--timeout", 1000,
                             env={"FAKE_PE_FAULT": "hang:get:0"})
        self.wait_until(lambda: self.calls("get", 0))
        process.send_signal(signal.SIGTERM)
        code, messages, result = self.finish(process)
        self.assertEqual(code, 128 + signal.SIGTERM)
        self.assertIn("stuck when", result["tests"][0]["reason"])
        self.assertIn("stuck when", messages)
        self.assertEnded(2)


if __name__ == "__main__":
    if not STAND_IN.exists():
        harness.skip_all("the tests target is not built")
    harness.main()
