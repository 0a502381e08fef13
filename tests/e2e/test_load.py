"""The op load on the simulator: its figures, what it costs a copy, its refusals and its reports."""

import csv
import io
import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
from op_plans import OpChecks, chase, load, pingpong, plan  # noqa: E402

# The simulated GPU has 132 units of 256 GFLOP/s and 50 GB/s each, and a memory of 3000 GB/s.
COPY = {"route": "G0->G0->G0", "bytes": "1M", "sub_executors": 66}


def rate(transfer):
    return (transfer["gflop_per_s"] or transfer["gb_per_s"])["median"]


class SimulatorCase(OpChecks, harness.Case):
    variables = {**harness.SIMULATOR, "XB_SIM_GPUS": 2, "XB_SIM_NOISE": None}


class Figures(SimulatorCase):
    def assertRate(self, transfer, expected):
        self.assertAlmostEqual(rate(transfer) / expected, 1, delta=0.01)

    def test_a_load_alone_reaches_the_rate_of_its_units(self):
        computing, reading = self.verify_plan([load(percent=50), load(work="memory", percent=25)],
                                              "--sub-iterations", 3)
        self.assertRate(computing["transfers"][0], 66 * 256)
        self.assertEqual((computing["transfers"][0]["gb_per_s"], computing["combined"]["bytes"]),
                         (None, 0))
        self.assertRate(reading["transfers"][0], 33 * 50)
        self.assertAlmostEqual(reading["combined"]["gb_per_s"]["median"], 33 * 50, delta=1)

    def test_a_brief_copy_and_a_memory_load_share_the_memory(self):
        alone, beside = self.verify_plan([[COPY], [COPY, load(work="memory", percent=50)]])
        copy, reading = beside["transfers"]
        self.assertLess(rate(copy), 0.9 * rate(alone["transfers"][0]))
        self.assertRate(reading, 3000 - 2 * rate(copy))

    def test_a_load_adds_nothing_to_the_totals(self):
        upload = {"route": "P0->D0->G0", "bytes": "1M"}
        for saturate in ("off", "on"):
            alone, beside = self.verify_plan([[COPY, upload], [COPY, upload, load(percent=50)]],
                                             env={"XB_SATURATE": saturate})
            for key in ("combined", "aggregate"):
                self.assertEqual(beside[key]["bytes"], alone[key]["bytes"])
                self.assertAlmostEqual(beside[key]["time_ns"]["median"],
                                       alone[key]["time_ns"]["median"], delta=2)
            for own, without in zip(beside["executors"], alone["executors"]):
                self.assertAlmostEqual(own["time_ns"]["median"], without["time_ns"]["median"],
                                       delta=2)

    def test_a_kernel_gets_only_the_units_that_are_left(self):
        (test,) = self.verify_plan([[COPY, load(sub_executors=131)]])
        self.assertAlmostEqual(test["transfers"][0]["time_ns"]["median"], 2000 + harness.MIB / 50,
                               delta=2)

    def test_a_load_covers_a_copy_on_another_gpu_and_on_storage(self):
        tests = self.verify_plan([[load(duration_ms=0.001), {"route": route, "bytes": "256K"}]
                                  for route in ("G1->G1->G1", "S0->F0->G0", "C0->F0->S0")],
                                 "--storage-paths", self.folder)
        for own, other in (test["transfers"] for test in tests):
            self.assertEqual((own["start_ns"], own["end_ns"]), (other["start_ns"], other["end_ns"]))
            self.assertRate(own, 132 * 256)

    def test_work_that_was_not_done_is_found(self):
        for test in self.run_plan([load(), load(work="memory")], "--continue-on-error",
                                  env={"XB_SIM_FAULT": "corrupt"}, exit_code=1):
            self.assertIn("mismatch in the checksum of the work done", test["reason"])

    def test_a_copy_that_hangs_is_blamed_and_not_the_load(self):
        (test,) = self.run_plan([[load(), {"route": "G1->G1->G1", "bytes": "4K"}]],
                                "--timeout", 0.2, env={"XB_SIM_FAULT": "hang:1"}, exit_code=None)
        self.assertEqual([transfer["at_fault"] for transfer in test["transfers"]], [False, True])

    def test_a_pace_does_not_make_copies_so_small_that_a_kernel_would_do_them(self):
        for kib, chunks in ((0, 256), (16, 32)):
            (test,) = self.verify_plan(
                [[{"route": "P0->D0->G0", "bytes": "1M", "pace_gb_per_s": 0.01}]],
                env={"XB_SIM_MACHINE": "mesh", "GPU_FORCE_BLIT_COPY_SIZE": kib})
            self.assertIn(f"MemcpyAsync, paced in {chunks} chunks", test["transfers"][0]["kernel"])

    def test_a_soak_follows_the_rate_of_a_compute_load(self):
        (test,) = self.verify_plan([load(percent=50)], "--soak", "0.05s", "--output", "soak.json")
        self.assertEqual(test["soak"]["unit"], "gflop_per_s")
        self.assertAlmostEqual(test["soak"]["whole"]["mean"], 66 * 256, delta=1)
        self.assertRegex(self.xferbench("report", "soak.json").stdout, r"(1689\S* GFLOP/s +){3}")


class Refusals(SimulatorCase):
    def test_each_names_its_cause(self):
        for test, words in (
                (load(executor="C0"), "a load needs a GPU executor"),
                (load(src="P0"), "reads only that GPU's memory"),
                (load(dst="G0"), "reads only that GPU's memory"),
                (load(executor="G2"), "GPU 2"),
                (load(percent=0), "above 0 and up to 100"),
                (load(percent=50, sub_executors=4), "percent comes to 66 compute units"),
                (load(sub_executors=133), "its loads need 133 compute units, but GPU 0 has 132"),
                ([load(percent=60)] * 2, "its loads need 158 compute units"),
                (load(work="memory", bytes=20), "a multiple of 16"),
                (load(bytes=16), "a compute load has no size"),
                ([load(percent=50), {"op": "pin", "method": "register", "route": "H0->C0->N"}],
                 "a load cannot run beside a pin that involves a GPU"),
                (load(duration_ms=1000000), "is not within the timeout"),
                (load(expect={"min_gb_per_s": 1}), "a compute load has no rate in GB/s")):
            with self.subTest(words):
                self.assertIn(words, self.refusal(self.write("plan.yaml", plan([test]))))

    def test_loads_must_leave_a_unit_to_any_work_that_needs_one(self):
        for other in (*({"route": route} for route in ("P0->G0->G0", "G0->T0->G0", "G0->D0->G0",
                                                       "G0->B1->G0", "P0->D0->M0")),
                      chase("G0", "P0"), pingpong("C0", "G0", "P0")):
            with self.subTest(other):
                given = self.write("plan.yaml", plan([[load(percent=50), other, load(percent=50)]]))
                self.assertIn("take every compute unit of GPU 0, but transfer 1 needs one",
                              self.refusal(given))

    def test_a_full_load_covers_work_that_needs_none_of_its_units(self):
        for test in self.verify_plan([[load(duration_ms=0.001), {"route": route, "bytes": "256K"}]
                                      for route in ("P0->B0->G0", "G0->D0->G1", "G0->G1->G0")]):
            self.assertEqual(test["overlap"], 1)

    def test_a_plan_that_is_shown_runs_again(self):
        shown = self.xferbench("show", self.write("a.yaml", plan([load(percent=50)]))).stdout
        (test,) = self.result(self.write("b.yaml", shown))["tests"]
        self.assertEqual((test["name"], test["status"]), ("G0->G0->N", "ok"))

    def test_a_wildcard_gives_each_gpu_a_load_of_its_own(self):
        (test,) = self.verify_plan([load(executor="G*", percent=50)])
        self.assertEqual([harness.route(transfer) for transfer in test["transfers"]],
                         ["G0->G0->N", "G1->G1->N"])


class Reports(SimulatorCase):
    def setUp(self):
        super().setUp()
        cells = [{"view": view, "row": row} for view, row in (("mixed", "load"), ("mixed", "copy"),
                                                              ("loads", "half"))]
        tests = [{"transfers": [load(percent=50, cell=cells[0]), {**COPY, "cell": cells[1]}]},
                 {"transfers": [load(percent=50)], "cell": cells[2]}]
        self.plan = self.write("plan.yaml", json.dumps({
            "version": 1, "tests": tests,
            "views": [{"name": "mixed"}, {"name": "loads", "extras": ["summary"]}]}))
        self.xferbench(self.plan, "--output", "saved.json")

    def report(self, name, *args):
        return self.xferbench("report", "saved.json", "--format", name, *args).stdout

    def test_every_format_gives_the_rate_of_a_compute_load(self):
        self.assertRegex(self.report("text"), r"load +1[67]\d{3}\S* GFLOP/s\n +copy +[\d.]+ GB/s")
        self.assertIn("loads, in GFLOP/s [simulated]", self.report("text"))
        self.assertRegex(self.report("text", "--show-details"),
                         r"GFLOP/s.*\n.*\n.*load percent=50 .* 1689\d")
        for name in ("html", "junit"):
            self.assertRegex(self.report(name), r"1689\d\S* GFLOP/s")
        self.assertRegex(self.report("prometheus"),
                         r'transfer_flops_per_second.*op="load".* 1\.?689')
        rows = csv.DictReader(io.StringIO(self.report("csv")))
        self.assertEqual([(row["level"], row["gb_per_s"]) for row in rows if row["gflop_per_s"]],
                         [("transfer", "")] * 2 + [("cell", "")] * 2)
        (group,) = json.loads(self.report("json"))["views"][1]["summary"]
        self.assertAlmostEqual(group["mean_gflop_per_s"], 66 * 256, delta=1)

    def test_compare_sees_a_compute_load_slow_down(self):
        self.xferbench(self.plan, "--output", "slow.json", env={"XB_SIM_FAULT": "power:0"})
        compared = self.xferbench("compare", "saved.json", "slow.json", exit_code=1).stdout
        self.assertRegex(compared, r"1689\d\S* GFLOP/s +9292\S* GFLOP/s +-45.0%")


if __name__ == "__main__":
    harness.main()
