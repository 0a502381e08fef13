"""Other people's scripts around nvbandwidth. Each is a rule, applied to 8 simulated GPUs."""

import json
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
from nvbandwidth_case import BRIEF, MACHINE, SMALL, Dialect, median, uuid  # noqa: E402

UP, DOWN = "host_to_device_memcpy_ce", "device_to_host_memcpy_ce"
PEER, BOTH = "device_to_device_memcpy_read_ce", "device_to_device_bidirectional_memcpy_read_ce"
RELEASES = ("0.8", "0.11")
# The script's standard error joins its output.
MERGED = ("sh", "-c", 'exec "$0" "$@" 2>&1')


def dcgm(output):
    """Its testcases if DCGM passes the run, and otherwise None. It ignores the exit code."""
    found = re.search(r"(?ms)^\t*\{\t*$.*^\t*\}\t*$", output)
    report = json.loads(found[0])["nvbandwidth"] if found else {}
    kinds = {"CUDA Runtime Version": int, "Driver Version": str, "git_version": str,
             "testcases": list}
    if not all(isinstance(report.get(key), kind) for key, kind in kinds.items()):
        return None
    for case in report["testcases"]:
        rows = case.get("bandwidth_matrix", [["N/A"]])
        status = case["status"].lower()
        if status not in ("passed", "waived", "not found") or not all([rows, *rows]):
            return None
    return report["testcases"]


def superbench(output, wanted):
    """Its metrics, and the testcases that it takes for waived or unknown."""
    metrics, started, name, kind = {}, set(), None, None
    for line in map(str.strip, output.splitlines()):
        if running := re.fullmatch(r"Running (\w+)\.", line):
            name = running[1]
            started.add(name)
        elif name and line.startswith(("memcpy", "memory latency")):
            kind, columns = "bw" if "bandwidth" in line else "lat", None
            row, column = (line[line.find(word) - 3:][:3].lower() for word in ("(row)", "(column)"))
        elif name and kind and line[:1].isdigit() and not columns:
            columns = line.split()
        elif name and kind and line[:1].isdigit():
            number, *cells = line.split()
            metrics.update({f"{name}_{row}{number}_{column}{other}_{kind}": float(cell)
                            for other, cell in zip(columns, cells) if cell != "N/A"})
        elif name and (total := re.fullmatch(r"SUM \S+ (\d+\.\d+)", line)):
            metrics[f"{name}_sum_{kind}"] = float(total[1])
            name = kind = None
    return metrics, set(wanted) - started


def azure_health_check(output):
    """{testcase: its rates}. A word that is no number would count as a rate that is too low."""
    rates = {}
    for block in re.split(r"(?m)^(?=Running)", output)[1:]:
        lines = [line for line in block.splitlines() if line and "memcpy" not in line][1:]
        rates[block.split()[1].rstrip(".")] = [float(word) for line in lines
                                               for word in line.split()[1:] if word != "N/A"]
    return rates


def azure_guide(output):
    """The first, second and fifth table, without their numbers of rows and columns."""
    lines = output[output.index(DOWN):].strip().splitlines()[:-2]
    text = "\n".join(line for line in lines if "memcpy" not in line)
    tables = [table for table in re.split(r"\n\n+", text) if table.strip()]
    return [[row.split()[1:] for row in tables[index].strip("\n").splitlines()[1:]]
            for index in (0, 1, 4)]


class Consumers(Dialect, harness.Case):
    variables = {**MACHINE, "XB_SIM_GPUS": 8}

    def cells(self):
        """{testcase: its cells, row by row} of the last run, by nvbandwidth's JSON layout."""
        cases = json.loads(self.saved_as("nvbandwidth-json"))["nvbandwidth"]["testcases"]
        return {case["name"]: [float(cell) for row in case["bandwidth_matrix"] for cell in row
                               if cell != "N/A"] for case in cases if case["status"] == "Passed"}

    def assertFigures(self, found, expected):
        self.assertTrue(expected)
        self.assertCells([list(found)], [expected])

    def run_dcgm(self, *names, cards=range(8), **env):
        words = [word for name in names for word in ("-t", name)]
        env["CUDA_VISIBLE_DEVICES"] = ",".join(map(uuid, cards))
        return dcgm(self.xferbench("-j", "-v", *words, *SMALL, "--output=run.json", env=env,
                                   prefix=MERGED, exit_code=None).stdout)

    def test_dcgm_gets_the_figures_of_the_gpus_that_it_names(self):
        upload, counted = self.run_dcgm(UP, "device_to_device_latency_counted",
                                        cards=(7, 6, 5, 4, 3, 2, 1, 0))
        result = json.loads((self.folder / "run.json").read_text())
        self.assertEqual(result["machine"]["gpus"][0]["uuid"], uuid(7))
        self.assertFigures(map(float, upload["bandwidth_matrix"][0]),
                           [median(test["transfers"][0]) for test in result["tests"][:8]])
        self.assertEqual(counted["status"], "Waived")

    def test_dcgm_fails_on_errors_and_not_on_rates(self):
        self.assertTrue(self.run_dcgm(UP, XB_SIM_FAULT="narrow:3"))
        for fault in ("corrupt", "nostart", "alloc", "exclusive:2", "noimage", "lost:4"):
            with self.subTest(fault):
                self.assertIsNone(self.run_dcgm("host_to_device_memcpy_sm", XB_SIM_FAULT=fault))
        self.assertIsNone(self.run_dcgm(UP, "banana"))
        self.assertIsNone(self.run_dcgm(UP, cards=(9,)))

    def test_superbench(self):
        names = [UP, "device_to_host_memcpy_sm", BOTH, "host_device_latency_sm",
                 "all_to_host_batch_memcpy_ce", "host_to_all_batch_memcpy_sm"]
        for release in RELEASES:
            text, _ = self.text_and_tests(
                "--bufferSize", 1, "--testcase", *names, "--skipVerification", "--disableAffinity",
                "--useMean", "--testSamples", 3, env={"XB_NVBANDWIDTH_VERSION": release},
                prefix=MERGED)
            metrics, waived = superbench(text, names)
            self.assertEqual(waived, set())
            for name, cells in self.cells().items():
                own = {key: metrics[key] for key in metrics if re.match(rf"{name}_[cg]pu", key)}
                self.assertFigures(own.values(), cells[:56])
            self.assertAlmostEqual(metrics[f"{UP}_sum_bw"], sum(self.cells()[UP]), delta=0.006)
            self.assertIn(f"{BOTH}_gpu7_gpu6_bw", metrics)
            self.assertIn("host_device_latency_sm_cpu0_gpu7_lat", metrics)

    def test_superbench_finds_a_start_for_each_listed_testcase(self):
        env = {"XB_NVBANDWIDTH_VERSION": "0.8", "XB_SIM_GPUS": 2}
        names = re.findall(r"\d+,\s+(\w+):", self.xferbench("--list", env=env).stdout)
        text = self.xferbench(*SMALL, "-i", 1, env=env).stdout
        self.assertEqual((len(names), superbench(text, names)[1]), (35, set()))

    def test_superbench_sees_waivers_unknown_names_and_wrong_data(self):
        text = self.xferbench("-t", PEER, "banana", UP, *SMALL, env={"XB_SIM_GPUS": 1},
                              exit_code=1).stdout
        self.assertEqual(superbench(text, [PEER, UP])[1], {PEER})
        self.assertIn("\nERROR: Testcase banana not found!\n", text)
        text = self.xferbench("-t", UP, *SMALL, env={"XB_SIM_FAULT": "corrupt"}, exit_code=1).stdout
        self.assertEqual(superbench(text, [UP])[0], {})

    def test_azures_health_check_gets_only_rates(self):
        for release in RELEASES:
            text, _ = self.text_and_tests("-t", UP, DOWN, PEER, "-i", 10, prefix=MERGED,
                                          env={"XB_NVBANDWIDTH_VERSION": release})
            rates = azure_health_check(text)
            self.assertEqual([len(figures) for figures in rates.values()], [8, 8, 56])
            for name, cells in self.cells().items():
                self.assertFigures(rates[name], cells)

    def test_a_sites_variables_for_transferbench_hide_no_gpu(self):
        text = self.xferbench("-t", UP, *SMALL, prefix=MERGED, env={
            "NUM_GPU_DEVICES": 2, "BLOCK_BYTES": 7, "USE_HIP_CALL": 1, "LIMIT_UDIR": 999}).stdout
        self.assertEqual(len(azure_health_check(text)[UP]), 8)
        self.assertIn("NOTE: NUM_GPU_DEVICES has no effect", text.split("Running")[0])

    def test_azures_health_check_fails_just_the_slow_paths(self):
        def rates(fault):
            return azure_health_check(self.xferbench(
                "-t", UP, DOWN, PEER, "-i", 1, "--size=256K", "-s", *BRIEF,
                env={"XB_SIM_NOISE": None, "XB_SIM_FAULT": fault}).stdout)

        # Its limits are about nine tenths of a healthy node's rates.
        limits = {name: 0.9 * min(figures) for name, figures in rates(None).items()}
        slow = {name: [index for index, rate in enumerate(figures) if rate < limits[name]]
                for name, figures in rates("narrow:3,slow:0-2").items()}
        self.assertEqual(slow, {UP: [3], DOWN: [3], PEER: [1, 14]})

    def test_azures_guide_gets_its_three_tables(self):
        for release in RELEASES:
            text, _ = self.text_and_tests("-t", DOWN, UP, BOTH,
                                          env={"XB_NVBANDWIDTH_VERSION": release})
            cells = self.cells()
            wanted = cells[DOWN], cells[UP], cells[BOTH][112:]
            for table, expected in zip(azure_guide(text), wanted):
                self.assertFigures([float(cell) for row in table for cell in row if cell != "N/A"],
                                   expected)
            # Its older form takes the lines that follow a start: 4 for a row, and 11 for a square.
            after = text[text.index(f"Running {BOTH}."):].splitlines()[1:12]
            self.assertEqual([line[:2] for line in after[2:]], [*(f" {n}" for n in range(8)), ""])

    def test_azures_guide_finds_no_tables_after_wrong_data(self):
        text = self.xferbench("-t", DOWN, UP, BOTH, *SMALL, env={"XB_SIM_FAULT": "corrupt"},
                              exit_code=1).stdout
        self.assertRaises(IndexError, azure_guide, text)


if __name__ == "__main__":
    harness.main()
