"""The executors B and T in presets and plans, on 8 simulated GPUs."""

import itertools
import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
from harness import KIB, MIB, route  # noqa: E402


class Copiers(harness.Case):
    variables = harness.SIMULATOR

    def planned(self, *args, env=None):
        tests = self.result("dryrun", *args, env=env)["tests"]
        self.assertEqual({test["status"] for test in tests}, {"ok"})
        return tests

    def transfers(self, *args, env=None):
        return [(t["bytes"], route(t), t["sub_executors"])
                for test in self.planned(*args, env=env) for t in test["transfers"]]

    def tuned(self, env=None):
        return [(test["settings"]["bulk_block_size"]["value"],
                 test["settings"]["bulk_shared_bytes"]["value"], route(t), t["sub_executors"])
                for test in self.planned("tdmsweep", env=env) for t in test["transfers"]]

    def test_tdmsweep(self):
        self.assertEqual(self.tuned(), list(itertools.product(
            (64, 128, 256, 512, 1024), (8192, 16384, 32768, 65536, 0), ["G0->T0->G0"],
            (2, 4, 8, 16, 32, 64))))
        env = {"TDM_TRANSFER": "R0G1->R0T1->R0G2", "NUM_TRANSFERS": 2, "BLOCK_ORDERS": "1,2",
               "BLOCKSIZES": 96, "LDS_BYTES": 4096, "NUM_SUB_EXECS": 9}
        self.assertEqual(self.tuned(env), [(96, 4096, "G1->T1->G2", 9)] * 4)
        self.assertEqual([test["settings"]["bulk_block_order"]["value"]
                          for test in self.planned("tdmsweep", env=env)], ["interleaved", "random"])

    def test_tdmsweep_skips_what_the_gpu_refuses(self):
        env = {"BLOCKSIZES": 64, "LDS_BYTES": "8K,1M", "NUM_SUB_EXECS": 2}
        fits, too_large = self.result("tdmsweep", "64K", env=env)["tests"]
        self.assertVerified(fits)
        self.assertEqual(too_large["status"], "skipped")
        self.assertIn("TDM_LDS_BYTES is 1048576", too_large["reason"])
        for test in self.result("tdmsweep", "64K", env={**env, "XB_SIM_MACHINE": "mesh"},
                                exit_code=3)["tests"]:
            self.assertIn("needs bulk copies", test["reason"])

    def test_bmasweep(self):
        peers = "G1G2G3G4G5G6G7"
        self.assertEqual(self.transfers("bmasweep"), [
            (1 << power, f"G0->{letter}0->{peers}", count) for power in range(12, 31)
            for letter, count in zip("DBBBB", (1, 1, 2, 4, 8))])
        env = {"EXE_INDEX": 1, "NUM_SUB_EXECS": 3, "GFX_SUB_EXECS": "5,all", "LOCAL_COPY": 1,
               "GPU_MEM_TYPE": 1, "NUM_GPU_DEVICES": 3}
        self.assertEqual(self.transfers("bmasweep", "1M", env=env),
                         [(MIB, f"F1->{letter}1->F0F1F2", count)
                          for letter, count in zip("DBGG", (1, 3, 5, 132))])

    def test_bmasweep_runs_or_gives_the_reason(self):
        for env in ({"GFX_SUB_EXECS": ""}, {"XB_SIM_GPUS": 1, "LOCAL_COPY": 1}):
            result = self.result("bmasweep", "16K", env=env)
            self.assertEqual(len(result["views"][0]["cells"]), 5)
            for test in result["tests"]:
                self.assertVerified(test)
        for env, words in (({"XB_SIM_GPUS": 1}, "needs 2 GPUs"), ({"EXE_INDEX": 8}, "needs 9 GPUs"),
                           ({"XB_SIM_GPUS": 18}, "at most 16 destinations")):
            (test,) = self.result("bmasweep", "16K", env=env, exit_code=3)["tests"]
            self.assertIn(words, test["reason"])

    def test_letters_of_the_sweeps(self):
        env = {"SWEEP_EXE": "GDBT", "SWEEP_SRC": "GN", "SWEEP_DST": "G", "NUM_GPU_DEVICES": 2}
        self.assertEqual(self.transfers("one2all", "4K", env=env), [
            (4 * KIB, *each) for each in (("G0->G0->G1", 4), ("G0->D0->G1", 1), ("G0->B0->G1", 1),
                                          ("G0->T0->G1", 4), ("N->G0->G1", 4))])
        env = {**env, "SWEEP_EXE": "BT", "NUM_GPU_DEVICES": 1, "SWEEP_MAX": 1}
        self.assertEqual(self.transfers("sweep", "4K", env=env),
                         [(4 * KIB, "G0->B0->G0", 1), (4 * KIB, "G0->T0->G0", 4)])

    def test_refusals(self):
        for executor, keys, words in (
                ("B0", {"src": "C0", "dst": "C0"}, "needs GPU memory at one end"),
                ("T0", {"src": "H0"}, "cannot address unpinned host memory"),
                ("T0", {"pace_gb_per_s": 1}, "can keep a pace"),
                ("B0", {"op": "get"}, "batched DMA can only stream"),
                ("T0", {"op": "chase", "dst": "N"}, "a bulk copy can only stream")):
            transfer = {"src": "G0", "executor": executor, "dst": "G0", **keys}
            plan = json.dumps({"version": 1, "tests": [{"transfers": [transfer]}]})
            self.assertIn(words, self.refusal(self.write("plan.yaml", plan)))


if __name__ == "__main__":
    harness.main()
