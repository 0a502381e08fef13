"""The op load, and paced DMA. Only the simulator's rates are asserted, since they are exact."""

import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import gpu_case  # noqa: E402
from op_plans import OpChecks, load  # noqa: E402

KERNEL = {"route": "G0->G0->G0", "bytes": "256K", "sub_executors": 2}
UPLOAD = {"route": "P0->D0->G0", "bytes": "256K"}
WORKS = ("compute", "memory")


@unittest.skipIf(gpu_case.WRAPPER, "a tool may serialise launches")
class Load(OpChecks, gpu_case.GpuCase):
    def test_it_takes_its_share_of_the_units_and_leaves_the_others(self):
        units = gpu_case.gpu()["compute_units"]
        half, quarters, one = self.verify_plan([
            [load(percent=50), {**KERNEL, "sub_executors": units}],
            [load(percent="25%"), load(work="memory", percent=75)],
            load(percent=0.01)])
        taken, rest = (set(transfer["units"]) for transfer in half["transfers"])
        self.assertEqual(len(taken), units // 2)
        self.assertEqual(taken & rest, set())
        first, second = (set(transfer["units"]) for transfer in quarters["transfers"])
        self.assertEqual((len(first), len(second - first)), (units // 4, units * 3 // 4))
        self.assertEqual(len(one["transfers"][0]["units"]), 1)

    def test_alone_it_runs_for_its_duration(self):
        for test in self.verify_plan([load(work=work, duration_ms=2) for work in WORKS],
                                     "--sub-iterations", 2, "--verify", "every"):
            self.assertGreaterEqual(min(run["ns"] for run in test["transfers"][0]["runs"]), 4e6)

    def test_its_figure_is_for_the_time_of_the_transfer_beside_it(self):
        # Each of these lasts far longer than the load would alone.
        others = [{**other, "pace_gb_per_s": 0.5}
                  for other in (KERNEL, UPLOAD, {**UPLOAD, "route": "C0->C0->C0"})]
        for test in self.verify_plan([[load(work=work, percent=50, duration_ms=0.01), other]
                                      for work in WORKS for other in others]):
            with self.subTest(test["name"]):
                own, other = test["transfers"]
                self.assertAlmostEqual(own["start_ns"], other["start_ns"], delta=5000)
                self.assertAlmostEqual(own["end_ns"], other["end_ns"], delta=5000)
                self.assertEqual(test["aggregate"]["bytes"], other["bytes"])

    def test_a_kernel_runs_on_the_one_unit_that_loads_leave(self):
        most = gpu_case.gpu()["compute_units"] - 2
        (test,) = self.verify_plan([[{**KERNEL, "sub_executors": 8}, load(sub_executors=1),
                                     load(work="memory", sub_executors=most)]])
        left, *taken = (transfer["units"] for transfer in test["transfers"])
        self.assertEqual(len(left), 1)
        self.assertNotIn(left[0], taken[0] + taken[1])

    def test_dma_needs_no_unit(self):
        tests = self.verify_plan([[{**UPLOAD, **keys}, load(duration_ms=0.01)]
                                  for keys in ({}, {"pace_gb_per_s": 1})])
        for test in tests:
            self.assertEqual(len(test["transfers"][1]["units"]), gpu_case.gpu()["compute_units"])

    def test_no_stream_waits_behind_it_in_a_hardware_queue(self):
        self.verify_plan([[{**UPLOAD, "sub_executors": 16}, load(percent=50)],
                          [load(percent=50), *[KERNEL] * 12]], "--single-stream=off")

    def test_damage_is_found(self):
        self.assertDamageIsFound([load(work=work, duration_ms=1) for work in WORKS])

    def test_buffers_that_are_smaller_than_the_grid_are_read_whole(self):
        self.verify_plan([load(work="memory", bytes=size, sub_executors=3, duration_ms=1)
                          for size in (16, 16016, 3 * 960 * 16 + 16)], "--verify", "every")


class PacedDma(OpChecks, gpu_case.GpuCase):
    def test_the_data_arrives_and_the_pace_is_not_exceeded(self):
        has_batches = "batched_dma" in gpu_case.machine()["backend"]["features"]
        tests = [{"src": source, "executor": executor, "dst": destinations, "bytes": size,
                  "sub_executors": count, "pace_gb_per_s": 0.25}
                 for executor in (("D0", "B0") if has_batches else ("D0",))
                 for source, destinations, size, count in (
                     ("P0", "G0", 4, 1), ("G0", "P0", 100004, 3), ("G0", "P0G0", 262144, 1),
                     ("H0", "G0", 100004, 1))]
        for test in self.verify_plan(tests, "--sub-iterations", 2, "--byte-offset", 12):
            with self.subTest(test["name"]):
                (transfer,) = test["transfers"]
                least_ns = transfer["bytes"] / 0.25
                if gpu_case.SIMULATE and transfer["bytes"] > 4 and transfer["src"] != ["H0"]:
                    self.assertAlmostEqual(transfer["time_ns"]["median"], least_ns, delta=2)
                # An event's time may be some microseconds late.
                self.assertGreaterEqual(transfer["time_ns"]["max"] + 20000, least_ns)


if __name__ == "__main__":
    gpu_case.main()
