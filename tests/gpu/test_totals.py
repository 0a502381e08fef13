"""Rates are never added: every sum of a preset is bytes over a time in which they moved."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import gpu_case  # noqa: E402
import harness  # noqa: E402

SIZE = "64K" if gpu_case.SIMULATE else "16M"


def rate(measure):
    return measure["gb_per_s"]["median"]


class Totals(gpu_case.GpuCase):
    def machines(self):
        """Healthy ones, and ones whose transfers end at different times."""
        if not gpu_case.SIMULATE:
            return [{}, {"XB_GPU_MAP": "0,0,0"}]
        return [{"XB_SIM_GPUS": 3, "XB_SIM_NOISE": 8, "SWEEP_SEED": seed, "NUM_ITERATIONS": 3,
                 "XB_SIM_FAULT": fault}
                for seed, fault in enumerate((None, "slow:0-1,narrow:2", "weak:1,uplink:0-2"))]

    def test_no_sum_exceeds_its_tests_total(self):
        # A GPU repeats its copy for as long as a CPU's lasts, and TSan slows that. The switch has
        # the same threads, and its GPUs need far fewer passes.
        is_slow = harness.THREAD_SANITIZED and gpu_case.SIMULATE == "mesh"
        flags = ["--cpu-devices=0"] if is_slow else []
        for env in self.machines()[-1 if harness.SANITIZED else 0:]:
            for preset in ("healthcheck", "links", "overview", "p2p"):
                result = self.result(preset, SIZE, *flags, env=env, exit_code=None)
                sums = [cell for view in result["views"] for cell in view["cells"]
                        if cell["transfer"] is None and cell["gb_per_s"]]
                self.assertTrue(sums, (preset, env))
                for cell in sums:
                    total = rate(result["tests"][cell["test"] - 1]["combined"])
                    self.assertLessEqual(cell["gb_per_s"], total * 1.0001, (preset, env, cell))
                for path in (result["health"] or {}).get("paths", ()):
                    if path["kind"] in ("both_ways", "peer_both_ways"):
                        total = rate(result["tests"][path["test"] - 1]["combined"])
                        self.assertLessEqual(path["gb_per_s"], total * 1.0001, (env, path))

    def test_the_total_of_an_all_to_all_is_its_tests(self):
        for env in self.machines()[-2 if gpu_case.SIMULATE else -1:]:
            for dma in ("on", "off"):
                result = self.result("a2a", SIZE, f"dma={dma}", env=env)
                totals = result["views"][0]["totals"]
                self.assertEqual(totals["all"]["gb_per_s"], rate(result["tests"][0]["combined"]))

    def test_a_transfer_is_timed_from_its_executors_start(self):
        test = self.measure("8 1" + " (P0 D0 G0)" * 8, "--iterations=1", size=SIZE)
        first = min(transfer["start_ns"] for transfer in test["transfers"])
        for transfer in test["transfers"]:
            self.assertAlmostEqual(transfer["time_ns"]["median"], transfer["end_ns"] - first, 3)
            self.assertAlmostEqual(transfer["busy_ns"]["median"],
                                   transfer["end_ns"] - transfer["start_ns"], 3)

    def test_every_two_way_test_keeps_both_directions_busy(self):
        for preset in ("healthcheck", "links", "overview", "p2p", "podp2p"):
            tests = self.result("dryrun", preset, env=self.machines()[-1])["tests"]
            pairs = [test for test in tests if len(test["transfers"]) == 2 and
                     test["transfers"][0]["src"] == test["transfers"][1]["dst"] and
                     test["transfers"][0]["dst"] == test["transfers"][1]["src"]]
            self.assertTrue(pairs, preset)
            for test in pairs:
                self.assertIs(test["settings"]["saturate"]["value"], True, (preset, test["name"]))


if __name__ == "__main__":
    gpu_case.main()
