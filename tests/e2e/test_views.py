"""Views of YAML plans in every format, and replaying a run from its config lines."""

import csv
import io
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402

PAIRS = """version: 1
description: "Every pair.\\nThe long description."
parameters:
  blocks: {type: integer, default: 4, variables: [BLOCKS], help: Blocks}
  steps: {type: sizes, default: "1K,2K", help: Sizes}
settings: {skip_unavailable: on, size: 64K}
views:
  - {name: pairs, type: matrix, title: Pairs, rows: From, columns: To,
     extras: [totals, best, summary]}
tests:
  - matrix: {pair: gpu_pairs}
    transfers:
      - route: "G${pair.src}->G${pair.src}->G${pair.dst}"
        sub_executors: "${blocks}"
        cell: {view: pairs, row: "G${pair.src}", column: "G${pair.dst}"}
"""

SIZES = """version: 1
views: [{name: sizes, type: curve, title: Sizes, rows: Size, extras: [fit]}]
tests:
  - matrix: {size: [4K, 32K, 256K, 2M]}
    transfers:
      - {route: C0->D0->G0, bytes: "${size}", cell: {view: sizes, row: "${size}", column: up}}
"""


class Views(harness.Case):
    variables = {**harness.SIMULATOR, "XB_SIM_GPUS": 3}

    def setUp(self):
        super().setUp()
        self.write("pairs.yaml", PAIRS)

    def test_cells_and_totals_are_those_of_the_tests(self):
        result = self.result("pairs.yaml", "1M", "blocks=132",
                             env={"XB_SIM_FAULT": "nopeer:0-1,slow:1-2"})
        (view,) = result["views"]
        self.assertEqual((view["rows"], view["columns"]), (["G0", "G1", "G2"], ["G0", "G1", "G2"]))
        rates = {}
        for cell in view["cells"]:
            test = result["tests"][cell["test"] - 1]
            self.assertEqual((cell["status"], cell["reason"]), (test["status"], test["reason"]))
            if cell["status"] == "ok":
                (transfer,) = test["transfers"]
                self.assertEqual([cell["row"], cell["column"]], transfer["src"] + transfer["dst"])
                self.assertEqual(cell["gb_per_s"], transfer["gb_per_s"]["median"])
                rates[cell["row"] + cell["column"]] = cell["gb_per_s"]
        self.assertEqual(sorted(rates), ["G0G2", "G1G2", "G2G0", "G2G1"])
        self.assertEqual([row["complete"] for row in view["totals"]["rows"]], [False, False, True])
        self.assertIsNone(view["totals"]["all"]["gb_per_s"], "the cells did not run together")
        self.assertAlmostEqual(view["summary"][0]["mean_gb_per_s"], sum(rates.values()) / 4)
        self.assertEqual(view["best"]["columns"][2]["row"], "G0")

    def test_csv_can_be_pivoted(self):
        (view,) = self.result("pairs.yaml")["views"]
        rows = csv.DictReader(io.StringIO(self.xferbench("pairs.yaml", "--format", "csv").stdout))
        self.assertEqual([(r["view"], r["row"], r["column"], float(r["gb_per_s"]))
                          for r in rows if r["level"] == "cell"],
                         [("pairs", c["row"], c["column"], c["gb_per_s"]) for c in view["cells"]])

    def test_text_has_the_view_in_place_of_the_tests(self):
        text = self.xferbench("pairs.yaml", env={"BLOCKS": 2}).stdout
        self.assertIn("Plan      Every pair.\nWith      blocks = 2 (BLOCKS)\nSettings", text)
        self.assertIn("\nPairs, in GB/s at 64 KiB [simulated]\n", text)
        self.assertNotRegex(text, "(?i)test 1|long description|error|fail|abort|fatal")
        for flag in ("--show-details", "--show-iterations"):
            self.assertRegex(self.xferbench("pairs.yaml", flag).stdout, r"(?s)Test 6 .*Pairs, ")

    def test_a_dry_run_has_places_without_figures(self):
        self.assertNotIn("Pairs", self.xferbench("dryrun", "pairs.yaml").stdout)
        result = self.result("dryrun", "pairs.yaml")
        (view,) = result["views"]
        self.assertEqual([cell["gb_per_s"] for cell in view["cells"]], [None] * 6)
        self.assertIsNone(view["totals"]["all"]["gb_per_s"])
        self.assertEqual({key: p["value"] for key, p in result["parameters"].items()},
                         {"blocks": 4, "steps": [1024, 2048]})

    def test_wrong_data_has_no_figure(self):
        text = self.xferbench("pairs.yaml", env={"XB_SIM_FAULT": "corrupt"}, exit_code=1).stdout
        self.assertRegex(text, r"(?s)\n  G0 +FAIL .*\nFAILED\n  Test 1: .*mismatch")

    def test_a_missed_limit_keeps_its_figure(self):
        self.write("high.yaml", PAIRS + "        expect: {min_gb_per_s: 99999}\n")
        text = self.xferbench("high.yaml", exit_code=1).stdout
        self.assertRegex(text, r"(?s)\n  G0 +!\d+\.\d\d .*! Missed a limit.*  Test 6: ")
        test = self.result("high.yaml", exit_code=1)["tests"][0]
        self.assertEqual({key: limit for key, limit in test["transfers"][0]["expect"].items()
                          if limit is not None},
                         {"min_gb_per_s": 99999})

    def test_the_fit_finds_the_simulators_latency_and_rate(self):
        result = self.result(self.write("sizes.yaml", SIZES))
        (fit,) = result["views"][0]["fit"]
        largest = result["tests"][-1]["transfers"][0]
        peak = largest["bytes"] / (largest["time_ns"]["median"] - 2000)
        self.assertAlmostEqual(fit["latency_ns"], 2000, delta=2)
        self.assertAlmostEqual(fit["peak_gb_per_s"] / peak, 1, delta=0.001)
        self.assertAlmostEqual(fit["half_rate_bytes"] / (2000 * peak), 1, delta=0.002)
        self.assertLess(fit["worst_residual"], 0.001)

    def test_a_size_sweep_gives_each_size_a_row(self):
        result = self.result("pairs.yaml", 0, "--sweep-min-pow2", 10, "--sweep-max-pow2", 11,
                             "--sampling-factor", 1)
        self.assertEqual(result["views"][0]["rows"],
                         [f"G{gpu} at {size}" for gpu in range(3) for size in ("1K", "2K")])

    def test_config_lines_replay_the_tests_that_ran(self):
        def transfers(result):
            return [[(harness.route(t), t["sub_executors"], t["bytes"]) for t in test["transfers"]]
                    for test in result["tests"] if test["status"] == "ok"]

        self.write("named.yaml", PAIRS + '    name: "x\\n1 1 (C0->C0->C0)"\n')
        first = self.result("named.yaml", "--output", "run.cfg", env={"XB_SIM_FAULT": "nopeer:0-1"})
        self.assertEqual(len(transfers(first)), 4)
        self.assertEqual(transfers(self.result("run.cfg")), transfers(first))
        self.assertIn("# Setting iterations = 1\n", (self.folder / "run.cfg").read_text())


class Skips(harness.Case):
    def test_why_there_is_no_gpu_is_said_once(self):
        report = self.xferbench("links", "64K", exit_code=3).stdout
        self.assertIn("skipped: ", report)
        self.assertEqual(report.count("the backend setting is none"), 1)


if __name__ == "__main__":
    harness.main()
