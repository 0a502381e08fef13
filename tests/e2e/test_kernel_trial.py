"""The guess at the stream kernel, and the trial that may replace it, on simulated GPUs."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402

CLAIMED = "copy, 1024 threads x 2 x 16 B, claimed tiles"
STRIDED = "copy, 1024 threads x 2 x 16 B, strided uwc"


def copy_on(gpu, size="20M", blocks=132):
    return f"-1 (G{gpu}->G{gpu}->G{gpu} {blocks} {size})"


class KernelTrial(harness.Case):
    variables = {**harness.SIMULATOR, "XB_SIM_GPUS": 2, "XB_SIM_FAULT": "atomics:0"}

    def transfers(self, *lines, args=(), **env):
        tests = self.result("-", *args, stdin="\n".join(lines), env=env)["tests"]
        for test in tests:
            self.assertVerified(test)
        return [test["transfers"][0] for test in tests]

    def kernels(self, *lines, **options):
        return [transfer["kernel"] for transfer in self.transfers(*lines, **options)]

    def test_a_faster_kernel_replaces_the_guess_and_is_named(self):
        (transfer,) = self.transfers(copy_on(0, 20 * 2**20 + 4), args=("--byte-offset", 4))
        self.assertEqual((transfer["kernel"], transfer["sub_executors"]), (STRIDED, 132))
        self.assertGreater(transfer["gb_per_s"]["median"], 1000)

    @harness.too_large_for_tsan
    def test_the_first_gpu_of_a_model_decides_for_its_kind_of_launch(self):
        self.assertEqual(self.kernels(copy_on(0), copy_on(1), copy_on(1, "1M")),
                         [STRIDED, STRIDED, CLAIMED])
        self.assertEqual(self.kernels(copy_on(1, "64M"), copy_on(0), "-1 (N->G0->G0 132 48M)"),
                         [CLAIMED, CLAIMED, "fill, 1024 threads x 4 x 16 B, strided uwc"])

    @harness.too_large_for_tsan
    def test_a_winner_does_not_flip_another_guess(self):
        three = "3 44" + " (G0->G0->G0)" * 3
        self.assertEqual(self.kernels(copy_on(0), three, args=("6M",)),
                         [STRIDED, "copy, 1024 threads x 4 x 16 B, strided uwc"])

    def test_only_blocks_that_claim_tiles_have_a_shallow_unroll(self):
        for setting in ({"GFX_SE_TYPE": 1}, {"GFX_SINGLE_TEAM": 0}, {"GFX_WAVE_ORDER": 1}):
            self.assertIn("x 4 x 16 B", self.kernels(copy_on(0, "1M", 128), **setting)[0])

    @harness.too_large_for_tsan
    def test_a_launch_too_brief_to_try_decides_nothing(self):
        self.assertEqual(self.kernels(copy_on(1), copy_on(0)), [CLAIMED, STRIDED])

    @harness.too_large_for_tsan
    def test_noise_does_not_displace_the_guess(self):
        for seed in range(1 if harness.SANITIZED else 4):
            self.assertEqual(self.kernels("-1 (G1->G1->P1 4 16M)", XB_SIM_NOISE=3, SWEEP_SEED=seed),
                             ["copy, 1024 threads x 8 x 16 B, strided uwc"])

    def test_both_ways_is_tried_as_one_launch(self):
        (kernel,) = self.kernels("-2 (P0->G0->G0 16 9M) (G0->G0->P0 16 8M)")
        self.assertEqual(kernel, "copy, 256 threads x 4 x 16 B, strided, "
                                 "setting the download's pace")

    @harness.too_large_for_tsan
    def test_a_setting_is_obeyed_though_it_is_slower(self):
        self.assertEqual(self.kernels(copy_on(0), GFX_UNROLL=2), [CLAIMED])

    @harness.too_large_for_tsan
    def test_a_trial_stays_within_a_rotation_from_any_slot(self):
        """The search leaves the buffers at another slot than the first."""
        (transfer,) = self.transfers(copy_on(0, blocks=0), args=("--buffers", 3),
                                     MIN_VAR_SUBEXEC=32, MAX_VAR_SUBEXEC=64)
        self.assertEqual(transfer["buffers"], 3)

    def test_a_link_whose_directions_are_independent_is_split_evenly(self):
        test = self.measure("2 4 (P0->G0->G0) (G0->G0->P0)", "--saturate")
        self.assertVerified(test)
        self.assertEqual(test["link_split"], 1)
        self.assertEqual([transfer["passes"] for transfer in test["transfers"]], [1, 1])

    def test_a_gpu_that_hangs_in_the_trial_fails_its_test(self):
        result = self.result("cmdline", copy_on(0), "--timeout", 1, exit_code=1,
                             env={"XB_SIM_FAULT": "atomics:0,hang:0"})
        self.assertIn("GPU 0, outside the measurement", result["tests"][0]["reason"])

    def test_the_guess_for_an_instinct_gpu_is_its_makers(self):
        (kernel,) = self.kernels(copy_on(0, "1M", 304), XB_SIM_MACHINE="mesh", XB_SIM_FAULT=None)
        self.assertIn("256 threads x 8 x 16 B, strided uwc, streaming loads and stores", kernel)


if __name__ == "__main__":
    harness.main()
