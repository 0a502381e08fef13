"""Collectives in the simulator: the op, the preset allreduce, and the format nccl-tests."""

import json
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
from collective_checks import CollectiveChecks, collective, every_collective  # noqa: E402
from op_plans import load, plan  # noqa: E402

# The simulated switch gives each GPU this many GB/s each way, and each call waits 2 us to start.
LINK = 400


def bus(test):
    return min(member["gb_per_s"]["median"] for member in test["transfers"]
               if member["op"] == "collective")


class Case(CollectiveChecks, harness.Case):
    variables = {**harness.SIMULATOR, "XB_SIM_GPUS": 3, "XB_SIM_NOISE": None}


class Op(Case):
    def test_every_collective_verifies_and_has_both_bandwidths(self):
        for test in self.verify_plan(every_collective(bytes=100004), "--sub-iterations", 2):
            self.assertBandwidths(test, 3)
            has_parts = test["transfers"][0]["options"]["operation"] not in ("all_reduce",
                                                                             "broadcast")
            self.assertEqual(test["transfers"][0]["buffer_bytes"], 99984 if has_parts else 100004)

    def test_wrong_data_is_found(self):
        self.assertDamageIsFound(every_collective(bytes=4800))
        for test in self.run_plan(every_collective(bytes=4800), "--continue-on-error", exit_code=1,
                                  env={"XB_SIM_FAULT": "corrupt"}):
            self.assertEqual({member["verified"] for member in test["transfers"]}, {False})

    def test_it_runs_at_the_links_rate_and_shares_the_link_with_a_copy(self):
        ring = collective(bytes=3 << 18)
        alone, beside, loaded = self.verify_plan(
            [ring, [ring, {"route": "G0->D0->G1", "bytes": "8M"}], [ring, load(percent=50)]])
        sent = 1 << 20
        self.assertAlmostEqual(bus(alone), sent / (2000 + sent / LINK), delta=0.1)
        self.assertAlmostEqual(bus(beside), sent / (2000 + 2 * sent / LINK), delta=0.1)
        self.assertAlmostEqual(bus(loaded), bus(alone), delta=0.1)

    def test_groups_run_side_by_side_and_change_between_tests(self):
        tests = [[collective("G[0,1]", bytes=64), collective("G[2,3]", bytes=128, group=1)],
                 collective("G[3,0,1]", bytes=96, operation="all_gather"), collective(bytes=64)]
        kernels = [[member["kernel"][-6:] for member in test["transfers"]]
                   for test in self.verify_plan(tests, env={"XB_SIM_GPUS": 4})]
        self.assertEqual(kernels, [["0 of 2", "1 of 2"] * 2, ["0 of 3", "1 of 3", "2 of 3"],
                                   ["0 of 4", "1 of 4", "2 of 4", "3 of 4"]])

    def test_what_cannot_work_is_refused(self):
        for test, cause in (
                (collective("G0"), "all_reduce needs at least 2 GPUs"),
                ({"transfers": [collective("G[0,1,7]")], "partial": "on"}, "executor G7"),
                (collective("D*"), "DMA can only stream"),
                (collective("G0", src="G1"), "each with its own memory"),
                (collective(operation="all_to_all", in_place=True), "cannot be done in place"),
                (collective(operation="all_gather", bytes=44), "a size of at least 48 B"),
                ([collective("G0", bytes=8), collective("G1", bytes=16)], "must have the same"),
                ([collective(), collective(group=1)], "GPU 0 can take part .* only once")):
            with self.subTest(cause):
                self.assertRegex(self.refusal(self.write("plan.yaml", plan([test]))), cause)

    def test_the_librarys_refusal_and_a_hang_are_errors(self):
        (test,) = self.run_plan([collective(bytes=64)], env={"XB_GPU_MAP": "0,0"}, exit_code=1)
        self.assertRegex(test["reason"], "in ncclCommInitRank: invalid usage: Duplicate GPU")
        hung, later = self.run_plan([collective(bytes=64)] * 2, "--timeout", 0.5, exit_code=1,
                                    env={"XB_SIM_FAULT": "hang:1"})
        self.assertRegex(hung["reason"], "^a collective did not end, and any member may be")
        self.assertEqual(later["reason"], "not run after the collective of test 1 timed out")

    def test_a_soak_follows_the_bus_bandwidth(self):
        (test,) = self.run_plan([collective(bytes="64K", calls=300)], "--soak", "0.1s")
        self.assertAlmostEqual(test["soak"]["whole"]["mean"] / bus(test), 1, delta=0.05)


class Preset(Case):
    def table(self, *args, **options):
        lines = self.xferbench("allreduce", *args, "--format", "nccl-tests", **options).stdout
        self.printed = lines
        closing = re.search(r"^# Out of bounds values : (.*)\n# Avg bus bandwidth    : (.*)$",
                            lines, re.MULTILINE)
        rows = [line for line in lines.splitlines() if not line.startswith("#")]
        self.assertLessEqual({len(row) for row in rows}, {118})
        return [row.split() for row in rows], closing[1], closing[2].split()

    def test_the_table_has_the_results_figures(self):
        rows, wrong, (mean,) = self.table("192K", "smallest=96K", "--output", "run.json")
        tests = json.loads((self.folder / "run.json").read_text())["tests"]
        self.assertEqual([row[:5] for row in rows], [["98304", "24576", "float", "sum", "-1"],
                                                     ["196608", "49152", "float", "sum", "-1"]])
        for figures, test in zip((row[at:at + 4] for row in rows for at in (5, 9)), tests):
            member = test["transfers"][0]
            self.assertEqual(figures, [f"{member['latency_ns']['median'] / 1000:.2f}",
                                       f"{member['algorithm_gb_per_s']:.2f}", f"{bus(test):.2f}",
                                       "0"])
        self.assertEqual(wrong, "0 OK")
        self.assertAlmostEqual(float(mean), sum(map(bus, tests)) / 4, places=3)

    def test_a_sweep_starts_where_each_member_has_a_part(self):
        rows, _, _ = self.table("128", "operation=all_to_all")
        self.assertEqual([row[:5] + row[9:] for row in rows],
                         [[size, count, "float", "none", "-1"] + ["N/A"] * 4
                          for size, count in (("48", "4"), ("96", "8"))])

    def test_the_closing_lines_pass_only_what_was_measured(self):
        one = ("64K", "smallest=64K")
        self.assertEqual(self.table(*one, "min_gb_per_s=30")[2][1], "OK")
        self.assertEqual(self.table(*one, "min_gb_per_s=50", exit_code=1)[2][1], "FAILED")
        self.assertEqual(self.table(*one, "--damage", 0, exit_code=1)[1:],
                         ("3 FAILED", ["0", "FAILED"]))
        for lack, cause in (({"XB_SIM_FAULT": "nonccl"}, "NCCL is not installed"),
                            ({"XB_SIM_GPUS": 1}, "it needs 2 GPUs")):
            self.assertEqual(self.table(*one, env=lack, exit_code=3)[1:],
                             ("0 FAILED", ["0", "FAILED"]))
            self.assertIn(f"# Test 1 skipped: {cause}", self.printed)

    def test_compare_and_a_baseline_go_by_the_bus_bandwidth(self):
        # Over one link, a call of this size lasts over 200 us.
        run = (self.write("plan.yaml", plan([collective(bytes="4M", calls=1)])), "--warmups", 0)
        one_link = {"XB_SIM_FAULT": "links:1"}
        (test,) = self.result(*run, "--output", "old.json", env=one_link)["tests"]
        judged = self.result("report", "old.json", "--baseline", "old.json", exit_code=None)
        self.assertAlmostEqual(judged["health"]["paths"][0]["gb_per_s"], bus(test))
        text = self.xferbench("compare", "old.json", "old.json", "--show-details").stdout
        self.assertRegex(text, f"total +{bus(test):.2f} .*3\\.0%")

    def test_the_figure_is_that_of_the_slowest_group(self):
        groups = [collective("G[0,1]", bytes="1M"), collective("G[2,3]", bytes="1M", group=1)]
        text = ("views: [{name: v, type: list}]\n" + plan([{
            "transfers": groups, "cell": {"view": "v", "row": "bus", "figure": "bus"}}]))
        result = self.result(self.write("plan.yaml", text),
                             env={"XB_SIM_GPUS": 4, "XB_SIM_FAULT": "slow:2-3"})
        (test,) = result["tests"]
        self.assertLess(bus(test), 0.9 * test["transfers"][0]["gb_per_s"]["median"])
        self.assertAlmostEqual(result["views"][0]["cells"][0]["gb_per_s"], bus(test), places=6)


if __name__ == "__main__":
    harness.main()
