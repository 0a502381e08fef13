"""Every shape, size and memory kind arrives intact, and what cannot is refused."""

import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import gpu_case  # noqa: E402
from harness import GIB, MIB  # noqa: E402

SHAPES = ["G0 G0 G0", "G0 G0 N", "N G0 G0", "G0G0 G0 G0", "G0 G0 G0G0", "G0G0G0 G0 N",
          "N G0 G0G0", "G0G0G0 G0 G0G0"]
ODD_SIZES = [4, 12, 252, 260, 4100, 131076, 3 * MIB + 28]


class Kernels(gpu_case.GpuCase):
    def test_the_units_of_every_iteration_are_kept(self):
        test = self.measure("1 3 G0 G0 G0", "--show-iterations", "--iterations", 40, size="1M")
        (transfer,) = test["transfers"]
        changes = transfer["unit_changes"]
        self.assertEqual((changes[0]["iteration"], changes[-1]["units"]), (1, transfer["units"]))
        self.assertEqual({len(change["units"]) for change in changes}, {3})
        for before, after in zip(changes, changes[1:]):
            self.assertLess(before["iteration"], after["iteration"])
            self.assertNotEqual(before["units"], after["units"])

    def test_every_shape_size_and_offset(self):
        units = gpu_case.gpu()["compute_units"]
        lines = [f"-1 ({shape} {blocks} {size})" for shape in SHAPES for size in ODD_SIZES
                 for blocks in (1, 3, units)]
        for offset in (0, 4, 1000):
            self.verify_lines(lines, "--byte-offset", offset)

    def test_sixteen_sources_and_destinations(self):
        self.verify_lines([f"1 4 ({'G0' * 16}->G0->{'G0' * 8}{'C0' * 8})"])

    def test_shapes_share_one_launch(self):
        (test,) = self.verify_lines([f"{len(SHAPES)} 3 {' '.join(SHAPES)}"], "--show-shares")
        slots = [share["slot"] for t in test["transfers"] for share in t["shares"]]
        self.assertEqual(slots, list(range(3 * len(SHAPES))))
        kernels = [t["kernel"].split(",")[0] for t in test["transfers"]]
        self.assertEqual(kernels, ["copy", "read", "fill", "sum", "sum", "read", "fill", "sum"])

    def test_sub_iterations_repeat_every_word(self):
        """A read's checksum counts each pass, so it proves that none was skipped."""
        units = gpu_case.gpu()["compute_units"]
        lines = [f"-1 ({shape} {blocks} {size})" for shape in ("G0 G0 N", "G0 G0 G0")
                 for blocks in (2, units, 3 * units) for size in (20, 5 * MIB + 4)]
        # Blocks on several XCCs do not claim tiles, so this read would show nothing more there.
        if gpu_case.SIMULATE != "mesh":
            lines.append(f"-1 (G0 G0 N {units} {units}M)")
        for passes in (4, 7):
            tests = self.verify_lines(lines, "--sub-iterations", passes, "--byte-offset", 4)
            # On hardware, the trial may prefer striding.
            if gpu_case.SIMULATE == "switch":
                self.assertIn("claimed", tests[-1]["transfers"][0]["kernel"])

    def test_small_passes_are_not_shared_out_among_idle_blocks(self):
        units = gpu_case.gpu()["compute_units"]
        test = self.measure(f"1 {units} G0 G0 G0", "--sub-iterations", 50, size="4K")
        self.assertIn("strided", test["transfers"][0]["kernel"])

    def test_repeated_passes_may_hit_the_cache(self):
        size = 2 * gpu_case.gpu()["cache_bytes"]
        blocks = 8 * gpu_case.gpu()["compute_units"]
        for test in self.verify_lines(["-1 (C0 G0 N 4 1M)", f"-1 (G0 G0 N {blocks} {size})"],
                                      "--sub-iterations", 2):
            self.assertIs(test["transfers"][0]["cached"], True)

    def test_each_block_has_a_compute_unit_to_itself(self):
        units = gpu_case.gpu()["compute_units"]
        tests = self.verify_lines([f"1 {n} G0 G0 G0" for n in (1, 4, units, units + 1)], size="64M")
        self.assertEqual([len(t["transfers"][0]["units"]) for t in tests], [1, 4, units, units])
        self.assertNoNote(tests[2], "more blocks")
        self.assertNote(tests[3], f"more blocks than its {units} compute units")

    def test_best_count_is_searched_and_measured_afresh(self):
        test = self.measure("2 0 (G0->G0->G0) (G0->G0->N)", "--iterations=2", size="8M",
                            env={"MIN_VAR_SUBEXEC": 3, "MAX_VAR_SUBEXEC": 20})
        self.assertVerified(test)
        rates = {trial["sub_executors"]: trial["gb_per_s"] for trial in test["trials"]}
        self.assertEqual(list(rates), [3, 6, 12, 20])
        (chosen,) = {t["sub_executors"] for t in test["transfers"]}
        self.assertGreaterEqual(rates[chosen], 0.99 * max(rates.values()))
        self.assertEqual(len(test["transfers"][0]["samples_ns"]), 2)

    def test_without_cold_a_figure_that_the_cache_could_serve_is_marked(self):
        cache = gpu_case.gpu()["cache_bytes"]
        tests = self.verify_lines([f"-1 (G0 G0 G0 4 {cache // 2})", f"-1 (G0 G0 G0 4 {2 * cache})",
                                   "-1 (C0 G0 G0 4 1M)"], "--no-cold", "--iterations=1")
        self.assertEqual([test["transfers"][0]["cached"] for test in tests], [True, False, False])


class Dma(gpu_case.GpuCase):
    def test_every_direction_size_and_split(self):
        routes = ["C0 D0 G0", "G0 D0 C0", "G0 D0 G0", "G0 D0 G0C0", "H0 D0 G0", "G0 D0 H0"]
        lines = [f"-1 ({route} {streams} {size})" for route in routes for streams in (1, 3)
                 for size in (4, 260, 3 * MIB + 28)]
        for offset in (0, 4):
            self.verify_lines(lines, "--byte-offset", offset)

    def test_streams_split_the_bytes(self):
        (transfer,) = self.measure("-1 (C0->D0->G0 4 2600)", "--show-shares")["transfers"]
        self.assertEqual([share["bytes"] for share in transfer["shares"]], [512, 768, 768, 552])


class Memories(gpu_case.GpuCase):
    def test_every_kind_by_kernel_and_dma(self):
        kinds = "CBDKPGFX" + ("M" if gpu_case.gpu()["has_managed"] else "")
        self.verify_lines([f"2 2 ({k}0 {e}0 G0) (G0 {e}0 {k}0)" for k in kinds for e in "GD"])

    def test_cpus_use_pinned_and_managed_memory(self):
        kinds = "CBDKP" + ("M" if gpu_case.gpu()["shares_managed"] else "")
        self.verify_lines([f"1 2 ({k}0 C0 {k}0)" for k in kinds])

    def test_a_substitute_is_named(self):
        if gpu_case.backend() != "cuda":
            self.skipTest("only CUDA lacks these kinds")
        fine, plain = self.verify_lines(["1 2 (B0 G0 F0)", "1 2 (C0 G0 G0)"])
        self.assertNote(fine, "no distinct fine-grained device memory (F), so device memory (G)")
        self.assertNote(fine, "(B), so pinned host memory (C)")
        self.assertNoNote(plain, "no distinct")

    @unittest.skipIf(gpu_case.WRAPPER, "too slow under a tool")
    def test_buffers_over_4_gib(self):
        """16 GiB is where the count of float32 words passes 32 bits."""
        memory = gpu_case.gpu()["memory_bytes"]
        size = 16 * GIB + 20 if memory > 40 * GIB else 4 * GIB + 20
        if memory < 10 * GIB or gpu_case.simulated():
            self.skipTest("needs a real GPU of 10 GiB")
        units = gpu_case.gpu()["compute_units"]
        self.verify_lines([f"1 {units} G0 G0 G0", "1 16 G0 G0 N", "1 3 G0 D0 G0"], size=size)
        test = self.measure("1 16 N G0 G0", "--damage", size - 4, size=size, exit_code=1)
        self.assertEqual(test["transfers"][0]["mismatch"]["offset_bytes"], size - 4)

    def test_paths_that_would_fault_are_refused(self):
        facts = gpu_case.gpu()
        if not facts["host_accessible"]:
            self.assertIn("cmdline:1:", self.refusal("cmdline", "1 1 (G0->C0->C0)"))
        if not facts["reaches_unpinned"]:
            self.assertIn("unpinned", self.refusal("cmdline", "1 1 (U0->G0->G0)"))
        absent = len(gpu_case.machine()["gpus"])
        self.assertIn(f"G{absent}", self.refusal("cmdline", f"1 1 (G0->G0->G{absent})"))
        self.assertIn("GPU 0", self.refusal("cmdline", facts["memory_bytes"], "1 1 (G0->G0->G0)"))


if __name__ == "__main__":
    gpu_case.main()
