"""CPU transfers of every shape and memory kind, their figures, and the notes on them."""

import os
import statistics
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
import process_case  # noqa: E402
from harness import KIB, MIB  # noqa: E402

SHAPES = {"C0->C0->C0": "copy", "C0->C0->N": "read", "C0C0C0->C0->N": "read", "N->C0->C0": "fill",
          "N->C0->C0C0": "fill", "C0C0->C0->C0": "sum", "C0C0C0->C0->C0C0": "sum",
          "C0->C0->C0C0C0": "broadcast", f"{'C0' * 16}->C0->{'C0' * 16}": "sum"}


class Case(harness.Case):
    def verified(self, lines, *args, **options):
        """The tests of these lines, each of which must pass."""
        tests = self.result("-", "--iterations=2", "--warmups=1", *args, stdin="\n".join(lines),
                            **options)["tests"]
        self.assertEqual(len(tests), len(lines))
        for test in tests:
            self.assertVerified(test)
        return tests


class Paths(Case):
    def test_every_shape_at_ragged_sizes_and_offsets(self):
        cases = [(route, threads, size) for route in SHAPES for threads in (1, 3)
                 for size in (4, 252, 4100, 33 * KIB + 28)]
        lines = [f"-1 ({route} {threads} {size})" for route, threads, size in cases]
        for offset, stores in [(0, "cached"), (4, "streaming"), (1000, "auto")]:
            tests = self.verified(lines, "--byte-offset", offset, "--cpu-stores", stores)
            for (route, threads, size), test in zip(cases, tests):
                (ran,) = test["transfers"]
                self.assertEqual((harness.route(ran), ran["sub_executors"], ran["bytes"]),
                                 (route, threads, size))
                self.assertEqual(ran["traffic_bytes"], size * (route.count("C0") - 1))
                self.assertRegex(ran["kernel"], rf"^\w+ {SHAPES[route]}\b")

    def test_all_shapes_at_once_checked_every_time(self):
        (test,) = self.verified([f"{len(SHAPES)} 1 {' '.join(SHAPES)}"], "16K", "--verify=every",
                                "--verify-sources", "--sub-iterations=3")
        self.assertEqual([(e["executor"], e["bytes"]) for e in test["executors"]],
                         [("C0", len(SHAPES) * 16 * KIB)])

    def test_every_kind_of_host_memory_lies_on_its_node(self):
        kinds = "CBDKHU"
        for kind, test in zip(kinds, self.verified([f"1 2 {k}0 C0 {k}0" for k in kinds], "64K")):
            name = kind.replace("U", "H") + "0"
            (transfer,) = test["transfers"]
            self.assertEqual(harness.route(transfer), f"{name}->C0->{name}")
            self.assertEqual([(p["memory"], p["node"]) for p in transfer["placements"]],
                             [(name, 0)] * 2)
            for placement in transfer["placements"]:
                if placement["fraction_on_node"] is None:
                    self.assertNote(test, "NUMA")
                else:
                    self.assertEqual(placement["fraction_on_node"], 1)

    def test_memory_near_a_gpu_needs_that_gpu(self):
        self.assertIn("memory P0 needs GPU 0", self.refusal("cmdline", "1 1 (P0->C0->C0)"))

    def test_a_sweep_runs_in_the_same_buffers(self):
        done = self.xferbench("cmdline", 0, "1 1 (C0->C0->C0)", "--sweep-max-pow2=14",
                              "--interactive")
        addresses = [line for line in done.stderr.splitlines() if line.startswith("transfer 0:")]
        self.assertEqual(addresses, addresses[:1] * 5)


class Figures(Case):
    def assertClose(self, found, expected):
        self.assertAlmostEqual(found / expected, 1, places=9)

    def test_every_rate_is_bytes_over_its_samples(self):
        test = self.measure("-2 (C0->C0->C0 1 64K) (C0->C0->N 1 192K)")
        rows = [*test["transfers"], *test["executors"], test["aggregate"]]
        self.assertEqual([row["bytes"] // KIB for row in rows], [64, 192, 256, 256])
        for row in rows:
            for name, pick in [("median", statistics.median), ("mean", statistics.mean),
                               ("min", max), ("max", min)]:
                self.assertClose(row["gb_per_s"][name], row["bytes"] / pick(row["samples_ns"]))
        for copy, read, executor, wall in zip(*(row["samples_ns"] for row in rows)):
            self.assertLessEqual(max(copy, read), executor)
            self.assertLessEqual(executor, wall)

    def test_overlap_is_the_share_in_which_all_ran(self):
        test = self.measure("2 1 (C0->C0->C0) (C0->C0->C0)", "--iterations=1")
        starts, ends = (sorted(t[key] for t in test["transfers"]) for key in ("start_ns", "end_ns"))
        self.assertAlmostEqual(test["overlap"], max(ends[0] - starts[1], 0) / (ends[1] - starts[0]))

    def test_a_shown_share_is_moved_by_its_own_thread(self):
        """On one core the first thread could do it all, leaving the others no time to show."""
        one_core = ("taskset", "-c", str(min(os.sched_getaffinity(0))))
        test = self.measure("1 4 (C0->C0->C0)", "--show-shares", size="4M", prefix=one_core)
        shares = test["transfers"][0]["shares"]
        self.assertEqual([share["bytes"] for share in shares], [MIB] * 4)
        beyond_any_core = 500  # GB/s
        for share in shares:
            self.assertGreater(share["end_ns"] - share["start_ns"], MIB / beyond_any_core)


class Notes(Case):
    def test_without_cold_stores_stream_only_beyond_the_cache(self):
        env = {"HWLOC_SYNTHETIC": "numa:1 l3:1(size=1048576) core:1 pu:1"}
        fits, exceeds = self.verified([f"-1 (C0->C0->C0 1 {MIB // 2 + more})" for more in (0, 4)],
                                      "--no-cold", env=env)
        self.assertIn("cached stores", fits["transfers"][0]["kernel"])
        if not exceeds["transfers"][0]["kernel"].startswith("portable"):
            self.assertRegex(exceeds["transfers"][0]["kernel"], "streaming stores|string instr")

    def test_more_threads_than_the_cores_allowed(self):
        cpu = self.result("topology")["machine"]["nodes"][0]["cpus"][-1]["id"]
        self.addCleanup(os.sched_setaffinity, 0, os.sched_getaffinity(0))
        os.sched_setaffinity(0, {cpu})
        alone, crowded = self.verified(["1 1 (C0->C0->C0)", "1 3 (C0->C0->C0)"], "64K")
        self.assertNoNote(alone, "threads share")
        self.assertNote(crowded, "3 CPU threads share 1 core")
        self.assertEqual(crowded["transfers"][0]["units"], [cpu])

    def test_threads_with_nothing_to_do(self):
        busy, idle = self.verified(["-1 (C0->C0->C0 2 260)", "-1 (C0->C0->C0 2 256)"])
        self.assertNoNote(busy, "nothing to do")
        self.assertNote(idle, "some threads had nothing to do")


class Checks(harness.Case):
    def test_many_passes_do_not_shift_a_wrong_bit_out_of_a_checksum(self):
        self.assertVerified(self.measure("1 1 (C0->C0->N)", "--sub-iterations=256", size="64K"))
        result = self.result("cmdline", "64K", "1 1 (C0->C0->N)", "--sub-iterations=256",
                             "--damage=3", exit_code=1)
        self.assertEqual(result["reason"], "1 test failed")

    def test_a_read_of_zeros_is_not_called_verified(self):
        test = self.measure("1 1 (C0->C0->N)", "--fill-pattern=00")
        self.assertIsNone(test["transfers"][0]["verified"])
        self.assertNote(test, "reads cannot be checked")

    def test_a_damaged_nan_is_found(self):
        self.assertVerified(self.measure("1 1 (C0C0->C0->C0)", "--fill-pattern=FF"))
        self.measure("1 1 (C0C0->C0->C0)", "--fill-pattern=FF", "--damage=0", exit_code=1)


class Interrupts(process_case.Case):
    RUN = ("cmdline", "1M", "1 1 (C0->C0->C0)", "--warmups=0")

    def interrupted(self, process):
        process.terminate()
        code, _, result = self.finish(process)
        self.assertEqual(code, 143)
        return result

    def test_a_long_iteration_is_cut_short(self):
        process = self.start(*self.RUN, "--sub-iterations=1000000", "--iterations=1",
                             "--timeout=1000")
        self.let_work(process.pid)
        result = self.interrupted(process)
        self.assertEqual((result["status"], result["tests"]), ("interrupted", []))

    def test_a_timed_test_keeps_its_samples(self):
        process = self.start_sampling(*self.RUN, "--iterations=-1000")
        self.assertVerified(self.interrupted(process)["tests"][0])

    def test_a_mismatch_outweighs_the_interrupt(self):
        process = self.start_sampling(*self.RUN, "--iterations=0", "--damage=0")
        self.assertEqual(self.interrupted(process)["status"], "failed")


if __name__ == "__main__":
    harness.main()
