"""Limits on a latency and on a share of the peak, from the plan to the exit code."""

import json
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
import op_plans  # noqa: E402

UPLOAD = {"src": "P0", "executor": "D0", "dst": "G0", "bytes": "256K"}
HOST_COPY = {"src": "C0", "executor": "C0", "dst": "C0", "bytes": "64K", "sub_executors": 1}
CHASE = op_plans.chase("G0", "P0")
HALF = {"min_share_of_peak": 0.5}


def limited(transfer, **limits):
    return {**transfer, "expect": limits}


class Limits(harness.Case):
    variables = {**harness.SIMULATOR, "XB_SIM_GPUS": 2}

    def plan(self, *tests):
        return self.write("plan.yaml", op_plans.plan(tests))

    def test_each_limit_holds_the_figure_that_the_result_gives(self):
        upload, chase = (test["transfers"][0]
                         for test in self.result(self.plan(UPLOAD, CHASE))["tests"])
        share, us = upload["share_of_peak"], chase["latency_ns"]["median"] / 1000
        tests = self.result(self.plan(
            limited(UPLOAD, min_share_of_peak=share * 0.99),
            limited(UPLOAD, min_share_of_peak=f"{share * 101} %"),
            *(limited(CHASE, **{key: us * factor})
              for key in ("max_latency_us", "max_p99_latency_us") for factor in (1.01, 0.99))),
            exit_code=1)["tests"]
        self.assertEqual([test["status"] for test in tests], ["ok", "failed"] * 3)
        for test, words in zip(tests[1::2], ("of the peak", "median latency", "p99 latency")):
            self.assertIn(words, test["reason"])
            self.assertIsNone(test["error"])

    def test_a_transfer_replaces_only_the_limits_that_it_names(self):
        plan = self.plan({"expect": {"min_share_of_peak": "5%"}, "tests": [{
            "expect": {"min_gb_per_s": 1},
            "transfers": [limited(UPLOAD, max_gb_per_s=99),
                          limited(CHASE, min_gb_per_s=0, min_share_of_peak=0, max_latency_us=50,
                                  max_p99_latency_us=70.5)]}]})
        wanted = [{"max_gb_per_s": 99, "min_share_of_peak": 0.05},
                  {"max_latency_us": 50, "max_p99_latency_us": 70.5}]
        text = self.xferbench(plan, "--output", "saved.json").stdout
        self.assertIn("at most 99 GB/s and at least 5% of the peak (#0), a median latency of at "
                      "most 50 us and a p99 latency of at most 70.5 us (#1)", text)
        shown = self.write("shown.yaml", self.xferbench("show", plan).stdout)
        for command in (("report", "saved.json"), ("dryrun", shown)):
            self.assertEqual([{key: limit for key, limit in transfer["expect"].items() if limit}
                              for transfer in self.result(*command)["tests"][0]["transfers"]],
                             wanted)

    def test_a_limit_without_a_figure_is_refused(self):
        for test, words in (
                (limited(UPLOAD, max_latency_us=9), "has no latency"),
                ({"line": "1 4 (G0->G0->G1)", "expect": {"max_p99_latency_us": 9}}, "no latency"),
                (limited(CHASE, **HALF), "chase has no rate to hold to a share of the peak"),
                (limited(HOST_COPY, **HALF), "(C0->C0->C0) has a limit, but its peak is not known"),
                (limited(op_plans.chase("C0", "C0"), max_latency_us=9), "a cache could serve it"),
                ({"line": "1 4 (G0->G0->G0)", "expect": HALF,
                  "settings": {"cold": "off", "size": "64K"}}, "a cache could serve it"),
                (limited(UPLOAD, min_share_of_peak=80), "write 0.8 or 80%"),
                (limited(UPLOAD, min_share_of_peak="-5%"), "is negative"),
                (limited(CHASE, max_latency_ns=9), "did you mean max_latency_us")):
            with self.subTest(words):
                self.assertIn(words, self.refusal(self.plan(test)))

    def test_skipping_such_a_limit_is_no_pass(self):
        result = self.result(self.plan(UPLOAD, limited(HOST_COPY, **HALF)), "--skip-unavailable",
                             exit_code=3)
        self.assertIn("the limits of test 2 judged nothing", result["reason"])

    def test_a_generator_s_transfers_are_checked_too(self):
        plan = self.write("plan.yaml", (harness.ROOT / "presets/a2a.yaml").read_text().replace(
            "- generator: a2a", f"- generator: a2a\n    expect: {json.dumps(HALF)}"))
        self.assertIn("a cache could serve it",
                      self.refusal(plan, "64K", "--no-cold", "--no-skip-unavailable"))
        self.xferbench(plan, "64K", "--no-cold", "--skip-unavailable", exit_code=3)

    def test_a_view_marks_only_the_cell_that_missed(self):
        transfers = [{**limited(CHASE, max_latency_us=most), "cell": {"view": "v", "row": most}}
                     for most in (0.001, 1000)]
        plan = op_plans.plan([transfers]) + "views: [{name: v, type: list, value: latency}]\n"
        (view,) = self.result(self.write("plan.yaml", plan), exit_code=1)["views"]
        self.assertEqual([cell["status"] for cell in view["cells"]], ["missed_limit", "ok"])


class Storage(harness.Case):
    variables = {**harness.SIMULATOR, "XB_SIM_GPUS": 1, "TB_STORAGE_PATHS": "."}

    def plan(self, **limits):
        read = {"route": "S0->F0->C0", "bytes": "64K", "request_bytes": "4K", "expect": limits}
        return self.write("plan.yaml", op_plans.plan([[UPLOAD, read]]))

    def setUp(self):
        super().setUp()
        if self.result("topology")["machine"]["storage"][0]["medium"] == "memory":
            self.skipTest("the scratch folder is not on a disk")

    def test_requests_are_held_to_both_latencies(self):
        self.xferbench(self.plan(max_latency_us=1e9, max_p99_latency_us=1e9))
        (test,) = self.result(self.plan(max_p99_latency_us=0.001), exit_code=1)["tests"]
        self.assertAlmostEqual(float(re.search(r"p99 latency of (\S+) us", test["reason"])[1]),
                               test["transfers"][1]["storage"]["p99_ns"] / 1000, places=3)

    def test_a_slow_disk_is_not_blamed_on_the_gpu_beside_it(self):
        result = self.result(self.plan(max_latency_us=0.001), "--judge", exit_code=1)
        self.assertEqual([(finding["cause"], finding["cards"])
                          for finding in result["health"]["findings"]], [("storage", [])])

    def test_storage_in_memory_meets_no_limit(self):
        self.assertIn("its storage is in memory",
                      self.refusal(self.plan(min_gb_per_s=1e-6),
                                   env={"TB_STORAGE_PATHS": "/dev/shm"}))


if __name__ == "__main__":
    harness.main()
