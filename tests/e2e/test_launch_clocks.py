"""The presets empty and wallclock, and their ops, on simulated GPUs."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
from ops_case import assert_verified, clocks, launch, run, step_times  # noqa: E402


class Simulated(harness.Case):
    variables = {"XB_BACKEND": "sim", "XB_SIM_GPUS": 2, "XB_SIM_MACHINE": "mesh"}

    def test_empty_follows_its_variables(self):
        result = self.result("empty", env={"BATCHSIZES": "2,8", "GRIDSIZES": "3,5",
                                           "BLOCKSIZES": 96, "USE_EXT_LAUNCH": 0})
        found = [(t["options"]["launches"], t["sub_executors"], t["options"]["block_size"],
                  t["executor"]) for test in result["tests"] for t in test["transfers"]]
        self.assertEqual(found, [(batch, grid, 96, gpu) for batch in (2, 8) for grid in (3, 5)
                                 for gpu in ("G0", "G1")])
        self.assertNote(result, "USE_EXT_LAUNCH")
        for test in result["tests"]:
            assert_verified(self, test)
            self.assertEqual(len(step_times(test)), 5)

    def test_a_launchs_time_is_the_batchs_over_its_count(self):
        one, many = (step_times(test)[0] for test in run(self, [launch(launches=1), launch()]))
        for clock in ("events", "host"):
            self.assertGreater(one[clock], 0)
            self.assertAlmostEqual(many[clock], one[clock], delta=1)

    def test_wallclock_finds_the_skew_of_the_dies(self):
        for blocks, barrier, mask, skew in ((0, 1, 0, 70), (3, 0, 0, 20), (0, 1, 0b10000011, 40)):
            result = self.result("wallclock", env={"NUM_TIMESTAMPS": 7, "USE_BLOCKCOUNT": blocks,
                                                   "USE_BARRIER": barrier, "XCC_MASK": mask})
            self.assertEqual(len(result["tests"]), 2)
            for test in result["tests"]:
                assert_verified(self, test)
                self.assertEqual(test["transfers"][0]["options"],
                                 {"blocks": blocks, "readings": 7, "barrier": bool(barrier),
                                  "timed_readings": 7, "xcc_mask": mask})
                # A reading of the simulated clock takes 25 ns.
                self.assertEqual(step_times(test), [{"least_delta": skew, "mean_delta": skew,
                                                     "greatest_delta": skew, "reading_cost": 25}])
                ticks = test["transfers"][0]["runs"][-1]["xcc_ticks"]
                read = [x for x in range(blocks or 8) if not mask >> x & 1]
                self.assertEqual([tick and tick - ticks[read[0]] for tick in ticks],
                                 [10 * (x - read[0]) if x in read else None for x in range(8)])

    def test_a_mask_that_leaves_one_block_gives_no_delta(self):
        self.assertIn("xcc_mask leaves 1 of the blocks",
                      self.xferbench("wallclock", "xcc_mask=254", "readings=1", exit_code=3).stdout)

    def test_skew_is_shown_but_is_no_part_of_the_time(self):
        agreed, skewed = (self.result("wallclock", env={"NUM_TIMESTAMPS": 7, **fault})["tests"][0]
                          for fault in ({}, {"XB_SIM_FAULT": "skew"}))
        assert_verified(self, skewed)
        self.assertEqual(step_times(skewed)[0]["mean_delta"], 7e6)
        self.assertEqual(skewed["transfers"][0]["samples_ns"], agreed["transfers"][0]["samples_ns"])

    def test_a_saved_result_reads_the_same(self):
        for preset, word in (("empty", "events"), ("wallclock", "greatest_delta")):
            shown = self.xferbench(preset, "--output", "saved.json").stdout
            self.assertIn(word, shown)
            self.assertEqual(self.xferbench("report", "saved.json").stdout, shown)

    def test_faulty_kernels_fail(self):
        for test in run(self, [launch(), clocks(readings=5)], "--continue-on-error",
                        env={"XB_SIM_FAULT": "corrupt"}, exit_code=1):
            self.assertIs(test["transfers"][0]["verified"], False)

    def test_refusals(self):
        for transfer, words in ((launch(executor="C0"), "needs a GPU executor"),
                                (launch(dst="G1"), "in its own memory"),
                                (clocks(blocks=1), "2 blocks or more"),
                                (clocks(blocks=305), "has 304 compute units")):
            plan = self.write("plan.yaml", f"version: 1\ntests: [{{transfers: [{transfer}]}}]")
            self.assertIn(words, self.refusal(plan))


if __name__ == "__main__":
    harness.main()
