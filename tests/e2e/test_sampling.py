"""Precision, saturation, timed warm-ups, and limits."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
from harness import MIB  # noqa: E402

COPY = "1 1 (C0->C0->C0)"
SIM = {**harness.SIMULATOR, "XB_SIM_GPUS": 3}


class Precision(harness.Case):
    def test_steady_samples_stop_as_soon_as_there_is_an_interval(self):
        """It takes six samples; from 1, each round asks for half as many again and one more."""
        test = self.measure("1 4 G0 G0 G1", "--precision", 1, env=SIM)
        self.assertVerified(test)
        self.assertEqual(len(test["transfers"][0]["samples_ns"]), 7)
        self.assertNoNote(test, "sampling stopped")

    def test_iterations_is_the_least(self):
        test = self.measure("1 4 G0 G0 G1", "--precision=1%", "--iterations=25", env=SIM)
        self.assertEqual(len(test["transfers"][0]["samples_ns"]), 25)

    def test_the_interval_is_the_order_statistics_one(self):
        (transfer,) = self.measure(COPY, "--iterations=100")["transfers"]
        ordered = sorted(transfer["samples_ns"])
        median = (ordered[49] + ordered[50]) / 2
        reach = max(median - ordered[39], ordered[60] - median)
        self.assertAlmostEqual(transfer["interval"], reach / median, places=6)

    def test_the_time_limit_ends_a_hopeless_quest_with_a_note(self):
        test = self.measure(COPY, "--precision=1e-9", "--precision-seconds=0.2", size="4M")
        self.assertVerified(test)
        self.assertGreaterEqual(len(test["transfers"][0]["samples_ns"]), 10)
        self.assertNote(test, "sampling stopped before every median was known")


class Saturate(harness.Case):
    variables = SIM

    def test_the_long_transfer_no_longer_has_the_link_to_itself(self):
        """They share 400 GB/s. Unsaturated, the first moves 3 of its 4 MiB at the full rate."""
        line = "-2 (G0 G0 G1 32 4M) (G0 G0 G2 32 1M)"
        alone = self.measure(line)["transfers"][0]["gb_per_s"]["median"]
        self.assertAlmostEqual(alone, 4 * MIB / (2000 + 5 * MIB / 400), delta=1)
        test = self.measure(line, "--saturate")
        self.assertVerified(test)
        long, short = test["transfers"]
        self.assertAlmostEqual(short["passes"] / long["passes"], 4, delta=0.5)
        self.assertGreater(test["overlap"], 0.95)
        for transfer in (long, short):
            self.assertAlmostEqual(transfer["gb_per_s"]["median"], 200, delta=12)
        self.assertEqual(test["aggregate"]["bytes"], (4 * long["passes"] + short["passes"]) * MIB)

    def test_unequal_rates_and_executors(self):
        test = self.measure("-3 (G0 G0 N 7 1M) (C0 D0 G0 1 1M) (G1 D1 G2 1 700K)", "--saturate",
                            "--sub-iterations=2")
        self.assertVerified(test)
        self.assertGreater(test["overlap"], 0.9)
        self.assertGreaterEqual(min(t["passes"] for t in test["transfers"]), 2)

    def test_samples_that_end_apart_are_retaken_or_noted(self):
        """With noise, trials may agree on passes that the samples then do not bear out.

        Without retakes, 6 of these 40 seeds end apart.
        """
        line = "-2 (C0 D0 G0 1 64K) (G0 D0 C0 1 64K)"
        apart = 0
        for seed in range(40):
            test = self.measure(line, "--saturate", "--iterations=1", "--seed", seed,
                                env={"XB_SIM_NOISE": 40})
            self.assertVerified(test)
            short, long = sorted(t["busy_ns"]["median"] * t["passes"] for t in test["transfers"])
            self.assertEqual(short < 0.9 * long, "could not be made" in "".join(test["notes"]))
            apart += short < 0.9 * long
        self.assertLessEqual(apart, 2)

    def test_a_lone_transfer_is_left_alone(self):
        self.assertEqual(self.measure("1 1 G0 G0 G1", "--saturate")["transfers"][0]["passes"], 1)


class WarmUp(harness.Case):
    def test_it_lasts_at_least_the_time_given(self):
        result = self.result("cmdline", "4K", COPY, "--warmup-ms=300")
        self.assertGreaterEqual(result["elapsed_s"], 0.3)
        self.assertEqual(len(result["tests"][0]["transfers"][0]["samples_ns"]), 10)


class Limits(harness.Case):
    """4 MiB at 50 GB/s, after 2 us, is 48.84 GB/s."""

    variables = SIM

    def judge(self, expect, exit_code, route="C0->D0->G0"):
        plan = self.write("plan.yaml", f"""
            version: 1
            tests:
              - {{line: "1 1 ({route})", expect: {expect}}}
              - line: "1 1 (C0->C0->C0)"
            """)
        first, second = self.result(plan, "4M", "--skip-unavailable", exit_code=exit_code)["tests"]
        self.assertVerified(second)
        return first

    def test_a_missed_limit_fails_its_test_and_keeps_the_figure(self):
        self.assertVerified(self.judge("{min_gb_per_s: 48.8, max_gb_per_s: 48.9}", 0))
        for expect, reason in [
                ("{min_gb_per_s: 49}", r"transfer 0 \(C0->D0->G0\): 48\.83\d* GB/s is below the "
                                       "minimum of 49 GB/s"),
                ("{max_gb_per_s: 48.8}", "above the maximum of 48.8 GB/s"),
                ("{min_total_gb_per_s: 49}", r"the total of 48\.83"),
                ("{min_gb_per_s: 49, min_total_gb_per_s: 49}", "2 limits were missed")]:
            test = self.judge(expect, 1)
            self.assertRegex(test["reason"], reason)
            self.assertIs(test["transfers"][0]["verified"], True)


if __name__ == "__main__":
    harness.main()
