"""A gather or a scatter puts every block at its place, and nothing in the gaps between them."""

import itertools
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import gpu_case  # noqa: E402
import harness  # noqa: E402
from op_plans import OpChecks, blocks  # noqa: E402

OPS = ("gather", "scatter")


class Blocks(OpChecks, gpu_case.GpuCase):
    @classmethod
    def setUpClass(cls):
        has_batches = "batched_dma" in gpu_case.machine()["backend"]["features"]
        cls.executors = ("D0", "B0", "G0") if has_batches else ("D0", "G0")

    def each(self, src, dst, **keys):
        return [blocks(op, f"{src} {executor} {dst}", **keys)
                for op, executor in itertools.product(OPS, self.executors)]

    def test_every_path(self):
        env = {} if len(gpu_case.machine()["gpus"]) > 1 else {"XB_GPU_MAP": "0,0"}
        paths = (("P0", "G0"), ("G0", "P0"), ("G0", "G0"), ("G0", "G1"), ("G1", "G0"))
        transfers = [each for path in paths for each in self.each(*path, blocks=37)]
        transfers += [blocks("scatter", "H0 D0 G0", blocks=37),
                      blocks("gather", "C0 G0 C0", blocks=37)]
        for test in self.verify_plan(transfers, env=env):
            (transfer,) = test["transfers"]
            self.assertEqual(transfer["bytes"], 37 * 4096)
            self.assertEqual({run["operations"] for run in transfer["runs"]}, {37})
            self.assertNoNote(test, "the call that submits it")

    def test_sizes_that_fit_no_word_warp_or_grid(self):
        sizes = ((4, 1), (4, 70), (20, 70), (48, 1), (528, 9), (72 * 1024, 3))
        self.verify_plan([each for size, count in sizes
                          for each in self.each("G0", "P0", block_bytes=size, blocks=count)])

    def test_counts_of_sub_executors(self):
        counts = (("D0", 3), ("D0", 40), ("G0", 1), ("G0", 7), ("G0", 300))
        self.verify_plan([blocks(op, f"P0 {executor} G0", blocks=33, sub_executors=count)
                          for op in OPS for executor, count in counts], "--show-shares")

    def test_the_largest_grid_with_one_word_in_a_block(self):
        self.verify_plan([blocks("gather", "G0 G0 P0", block_bytes=16, blocks=5,
                                 sub_executors=1 << 20)])

    @unittest.skipIf(gpu_case.SIMULATE == "mesh" or harness.THREAD_SANITIZED, "it takes seconds")
    def test_more_blocks_than_are_submitted_at_once(self):
        counts = {"D0": 16385, "B0": 65537, "G0": 65537}
        self.verify_plan([blocks("gather", f"G0 {executor} P0", block_bytes=4,
                                 blocks=counts[executor]) for executor in self.executors])

    def test_passes_rotate_through_the_buffers(self):
        transfers = self.each("G0", "G0", block_bytes=1040, blocks=9)
        tests = self.verify_plan(transfers, "--sub-iterations=2", "--buffers=5", "--iterations=4",
                                 "--verify=every", "--byte-offset=4", "--seed=99")
        for test in tests:
            (transfer,) = test["transfers"]
            self.assertEqual((transfer["buffers"], transfer["runs"][0]["operations"]), (5, 18))
            self.assertNoNote(test, "no effect")

    def test_other_data_checked_by_the_cpus(self):
        transfers = [blocks(op, "P0 G0 G0", block_bytes=52, blocks=21) for op in OPS]
        for data in ({"FILL_COMPRESS": "100,0,0,0,0"}, {"FILL_PATTERN": "0102AB"}):
            self.verify_plan(transfers, "--no-verify-on-device", env=data)

    def test_no_cache_serves_a_small_copy_within_the_gpu(self):
        for test in self.verify_plan(self.each("G0", "G0", blocks=16)):
            self.assertIs(test["transfers"][0]["cached"], False)
            self.assertGreater(test["transfers"][0]["buffers"], 1)

    def test_beside_other_transfers(self):
        copy = {"src": "P0", "executor": "D0", "dst": "G0", "bytes": "1M"}
        self.verify_plan([[copy, *self.each("G0", "P0", blocks=16)]], "--saturate")

    def test_damage_is_found_in_a_block_and_in_a_gap(self):
        # The only block takes the first of three places.
        for op, offset in (("gather", 4092), ("scatter", 0), ("scatter", 4096), ("scatter", 12284)):
            transfers = [blocks(op, route, blocks=1) for route in ("P0 G0 G0", "G0 D0 P0")]
            for test in self.run_plan(transfers, f"--damage={offset}", "--continue-on-error",
                                      exit_code=1):
                mismatch = test["transfers"][0]["mismatch"]
                self.assertEqual((mismatch["offset_bytes"], mismatch["wrong_words"]), (offset, 1))


if __name__ == "__main__":
    gpu_case.main()
