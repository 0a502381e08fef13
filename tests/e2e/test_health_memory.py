"""The read, the write and the sum that a healthcheck can add to the copy within each GPU."""

import copy
import json
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402

# An H100's rates, with a block on each SM, by the counts of sources and destinations.
H100 = {(1, 0): ("READ", 3148), (0, 1): ("WRITE", 3170), (1, 1): ("COPY", 1512),
        (2, 1): ("ADD", 966)}
NAMES = [name for name, _ in H100.values()]


class MemoryChecks(harness.Case):
    variables = {**harness.SIMULATOR, "XB_SIM_GPUS": 1, "XB_SIM_NODES": 1}

    def measured(self, *args, **env):
        return self.result("healthcheck", "4K", *args, env=env, exit_code=None)

    def at_h100_rates(self, result, halved=None):
        result = copy.deepcopy(result)
        for row in (row for test in result["tests"] for row in test["transfers"]):
            if set(row["src"] + row["dst"]) == {"G0"}:
                name, rate = H100[len(row["src"]), len(row["dst"])]
                rate /= 2 if name == halved else 1
                size = row["bytes"] * 256 * harness.MIB // 4096
                row.update(bytes=size, buffer_bytes=size, samples_ns=[size / rate])
                for key, value in (("gb_per_s", rate), ("time_ns", size / rate)):
                    row[key].update(dict.fromkeys(("median", "mean", "min", "max"), value))
        return result

    def judged(self, result, format_name, *flags):
        return self.xferbench("report", "-", "--judge", "--format", format_name, *flags,
                              stdin=json.dumps(result), exit_code=None).stdout

    def rows(self, text):
        return re.findall(r"(?m)^Testing HBM performance \[(\w+)\] +\.(PASS|FAIL|NOT)", text)

    def test_each_check_passes_an_h100_and_fails_half_its_rate(self):
        result = self.measured(XB_DIALECT="transferbench")
        for halved in (None, *NAMES):
            text = self.judged(self.at_h100_rates(result, halved), "transferbench")
            self.assertEqual(self.rows(text),
                             [(name, "FAIL" if name == halved else "PASS") for name in NAMES])
            self.assertEqual(len(re.findall(r"(?m)^ GPU 00: Measured", text)), bool(halved))
            self.assertEqual("GPU 0's memory" in text, bool(halved))

    def test_the_limit_is_for_the_copy(self):
        result = self.at_h100_rates(self.measured("memory_checks=all"))
        text = self.judged(result, "transferbench", "--limit-gpu-memory", 2000)
        self.assertEqual([name for name, verdict in self.rows(text) if verdict != "PASS"], ["COPY"])

    def test_they_must_be_asked_for(self):
        def kinds(result):
            health = json.loads(self.judged(result, "json"))["health"]
            return {path["kind"] for path in health["paths"]}

        added = {"gpu_read", "gpu_write", "gpu_add"}
        result = self.measured("memory_checks=all")
        self.assertEqual(kinds(result) - kinds(self.measured()), added)
        self.write("shown.yaml",
                   self.xferbench("show", "healthcheck", "4K", "memory_checks=all").stdout)
        self.assertLess(added, kinds(self.result("shown.yaml", exit_code=None)))
        # The same transfers under another name have no reference.
        for test in result["tests"]:
            for transfer in test["transfers"]:
                transfer["name"] = None
        self.assertEqual(kinds(result) & (added | {"other"}), {"other"})


if __name__ == "__main__":
    harness.main()
