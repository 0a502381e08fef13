"""Launches and readings of the clock are all made, and their figures agree with each other."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import gpu_case  # noqa: E402
from ops_case import clocks, launch, run, step_times, verify  # noqa: E402

FEW = ("--iterations", 2, "--warmups", 1)


class Launch(gpu_case.GpuCase):
    def test_every_launch_is_counted_even_past_a_full_queue(self):
        batches = [launch(launches=1, sub_executors=1, block_size=1), launch(),
                   launch(launches=3, sub_executors=5000, block_size=1024), launch(launches=1500)]
        tests = verify(self, batches, *FEW, "--sub-iterations", 2, "--verify", "every")
        for test, count in zip(tests, (2, 32, 6, 3000)):
            self.assertEqual({r["operations"] for r in test["transfers"][0]["runs"]}, {count})
            self.assertNote(test, "the call that submits")
            for times in step_times(test):
                self.assertGreater(min(times["events"], times["host"]), 0)

    def test_a_batch_of_none_claims_no_proof(self):
        (test,) = run(self, [launch(launches=0)], *FEW)
        self.assertEqual((test["status"], test["transfers"][0]["verified"]), ("ok", None))
        self.assertEqual({r["operations"] for r in test["transfers"][0]["runs"]}, {0})


class Clocks(gpu_case.GpuCase):
    def test_every_stamp_is_taken(self):
        units = gpu_case.gpu()["compute_units"]
        transfers = [clocks(blocks=blocks, barrier=barrier, readings=200)
                     for blocks in (0, 2, units) for barrier in ("on", "off")]
        for test in verify(self, transfers, *FEW, "--sub-iterations", 2, "--verify", "every"):
            self.assertEqual({r["operations"] for r in test["transfers"][0]["runs"]}, {400})
            for times in step_times(test):
                self.assertLessEqual(times["least_delta"], times["mean_delta"])
                self.assertLessEqual(times["mean_delta"], times["greatest_delta"])
                # A loop that the compiler has dropped would cost a small fraction of this.
                self.assertGreater(times["reading_cost"], 0.25)
            for iteration in test["transfers"][0]["runs"]:
                self.assertGreater(iteration["xcc_ticks"][0], 0)

    def test_more_blocks_than_run_at_once(self):
        units = gpu_case.gpu()["compute_units"]
        tests = run(self, [clocks(readings=1), clocks(blocks=units + 1)], "--skip-unavailable")
        self.assertEqual(tests[1]["status"], "skipped")
        self.assertIn(f"{units + 1} blocks must run at once", tests[1]["reason"])


class Both(gpu_case.GpuCase):
    def test_a_damaged_counter_fails(self):
        for test in run(self, [launch(), clocks(readings=9)], *FEW, "--damage", 0,
                        "--continue-on-error", exit_code=1):
            self.assertIs(test["transfers"][0]["verified"], False)

    def test_the_presets(self):
        for preset, count in (("empty", 4), ("wallclock", 1)):
            tests = self.result(preset, "--gpu-devices", 1, env={"NUM_TIMESTAMPS": 100})["tests"]
            self.assertEqual([test["status"] for test in tests], ["ok"] * count)


if __name__ == "__main__":
    gpu_case.main()
