"""Every preset runs, or skips with reasons. Also rotation and saturation, on real streams."""

import json
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import gpu_case  # noqa: E402
import harness  # noqa: E402

BRIEF = {"SWEEP_TEST_LIMIT": 20, "PREWARM_MSEC": 1, "SIZE_LIST": "1K,1M", "NUM_SUB_EXECS": "4"}
ARGUMENTS = {"access": ["1M", "target_cycles=10000", "loop_length=16"], "getlat": ["64"],
             "healthcheck": ["32M"],
             "loaded": ["1M", "host_rates=2", "link_rates=5", "gpu_rates=250"]}
FOUR_GPUS = {"XB_GPU_MAP": "0,0,0,0"}


@unittest.skipIf(gpu_case.SIMULATE, "the end-to-end tests run the presets in simulation")
class Presets(gpu_case.GpuCase):
    def finishes(self, preset, env):
        args = (preset, *ARGUMENTS.get(preset, ["1M"]))
        done = self.xferbench("dryrun", *args, "--format=json", env=env, exit_code=None)
        runnable = any(test["status"] == "ok" for test in json.loads(done.stdout)["tests"])
        done = self.xferbench(*args, "--format=json", env=env, exit_code=None)
        result = json.loads(done.stdout)
        # A wrapper slows kernels so much that the verdict says nothing.
        is_slowed = bool(gpu_case.WRAPPER) and result["verdict"] == "fail"
        expected = int(is_slowed) if runnable else 3
        self.assertEqual(done.returncode, expected, done.stderr)
        tests = result["tests"]
        self.assertTrue(result["reason"] if preset == "netcheck" else tests)
        for test in tests:
            if test["status"] == "skipped":
                self.assertTrue(test["reason"])
            else:
                self.assertEqual(test["status"], "ok", test["reason"])
        return runnable

    def test_on_this_machine(self):
        for path in sorted((harness.ROOT / "presets").glob("*.yaml")):
            with self.subTest(path.stem):
                self.finishes(path.stem, BRIEF)

    def test_on_mapped_gpus(self):
        for preset in ("p2p", "a2a", "scaling", "rings", "pcopy", "links", "smoketest",
                       "a2a_latency"):
            with self.subTest(preset):
                self.assertTrue(self.finishes(preset, {**BRIEF, **FOUR_GPUS}))


class Modes(gpu_case.GpuCase):
    def test_small_buffers_rotate_by_default(self):
        lines = ["1 4 G0 G0 G0", "1 4 G0 G0 N", "1 2 G0 D0 G0"]
        size = gpu_case.gpu()["cache_bytes"] // 4
        for test in self.verify_lines(lines, "--iterations=12", size=size):
            self.assertGreater(test["transfers"][0]["buffers"], 1)
            self.assertIs(test["transfers"][0]["cached"], False)

    def test_each_pass_moves_on_to_the_next_slot(self):
        """Every slot that an iteration uses is checked, and each holds other data."""
        lines = ["1 3 G0 G0 G0", "1 100 G0 G0 G0", "1 100 G0 G0 N", "1 3 G0G0 G0 G0G0",
                 "1 3 N G0 G0", "1 2 C0 G0 N", "1 2 G0 D0 G0"]
        for passes, env in ((2, {}), (7, {"BYTE_OFFSET": 4}), (4, {"GFX_SINGLE_TEAM": 0})):
            self.verify_lines(lines, "--buffers=3", "--sub-iterations", passes, env=env,
                              size=300_004 if gpu_case.SIMULATE else 60_000_004)
        plan = self.write("paced.yaml", "{version: 1, tests: [{transfers: "
                          "[{route: G0->G0->G0, sub_executors: 2, pace_gb_per_s: 10}]}]}")
        (test,) = self.result(plan, "100K", "--buffers=3", "--sub-iterations=4")["tests"]
        self.assertVerified(test)

    @unittest.skipIf(gpu_case.WRAPPER, "a tool changes how long each takes")
    def test_saturate(self):
        test = self.measure("-3 (G0 G0 G0 4 1M) (C0 D0 G0 1 8M) (G0 G0 N 2 2M)", "--saturate")
        self.assertVerified(test)
        copy, upload, read = (transfer["passes"] for transfer in test["transfers"])
        self.assertLess(upload, min(copy, read))


if __name__ == "__main__":
    gpu_case.main()
