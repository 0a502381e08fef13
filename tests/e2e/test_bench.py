"""The benchmark's parsers, arithmetic and command. Nothing here asserts a speed."""

import contextlib
import io
import json
import math
import subprocess
import sys
import unittest
from dataclasses import asdict
from pathlib import Path
from types import SimpleNamespace

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / name) for name in ("support", "bench")]
import combine  # noqa: E402
import harness  # noqa: E402
import parsers  # noqa: E402
import storage  # noqa: E402
import suite  # noqa: E402
from ops_case import FAKES  # noqa: E402
from programs import Failure  # noqa: E402
from rounds import Bench  # noqa: E402
from sources import likwid_kernels  # noqa: E402
from table import Row, Samples, interval, judge, markdown  # noqa: E402

SAMPLES = harness.ROOT / "tests/bench/samples"


class Parsers(unittest.TestCase):
    def test_copy_probe_takes_the_best_device_kernel(self):
        text = ("device to device, 256 MiB: memcpy 99.0 GB/s\nblocks  v256x4  v512x8\n"
                "     4    10.0    12.5\nhost to device, 256 MiB: memcpy 9.0 GB/s\n     4 1.0 2.0")
        self.assertEqual(parsers.copy_probe(text), {"256/4": 12.5})

    def test_stream_probe_has_a_best_for_each_work(self):
        found = parsers.stream_probe("blocks read fill sum-of-2\n 4 9.0 2.0 3.0\n 132 4.0 5.0 6.0")
        self.assertEqual([found[key] for key in ("read/best", "read/132", "sum2/best")], [9, 4, 6])

    def test_tile_probe_leaves_out_the_runtime(self):
        text = ("cudaMemcpyAsync  2200.0\n"
                "1 x 16 B a thread:   128 threads  2100.5  1024 threads  2140.5\n"
                "2 x 16 B a thread:   128 threads   999.0  1024 threads  2120.0\n")
        self.assertEqual(parsers.tile_probe(text), {"best": 2140.5})

    def test_duplex_probe_leaves_out_one_way_lines(self):
        line = "up %3d x %4d  down %3d x %4d   up %5.1f  down %5.1f  sum %5.1f\n"
        text = "".join(line % (up, 1024, down, 256, 9, total - 9, total)
                       for up, down, total in ((0, 1, 99), (4, 0, 98), (4, 1, 63), (64, 64, 41)))
        self.assertEqual(parsers.duplex_probe(text), {"sum": 63, "balance": 9 / 54})

    def test_nvbandwidth_gives_the_first_gpu_and_counts_a_local_copy_once(self):
        cases = [{"name": name, "status": "Passed", "bandwidth_matrix": [["4.5", "3"]], "sum": 7.5}
                 for name in ("a", "device_local_copy")] + [{"name": "b", "status": "Waived"}]
        for version, local in (("0.8", 4.5), ("0.11.0", 2.25)):
            text = json.dumps({"nvbandwidth": {"version": f"v{version}", "testcases": cases}})
            self.assertEqual(parsers.nvbandwidth(text), (version, {
                "a": 4.5, "device_local_copy": local, "b": "nvbandwidth: Waived"}))

    def test_a_trial_costs_what_the_repeat_saves(self):
        text = ("level,name,status,reason\ntest,given a,ok,\ntransfer,first a,ok,\n"
                "test,first a,ok,\ntest,again a,ok,\ntest,given b,ok,\ntest,first b,failed,why\n"
                "test,again b,ok,\n")
        self.assertEqual(parsers.trial_costs(text, [0, 1, 1.25, 1.75, 2, 3, 4, 5]),
                         {"a": 500, "b": "why"})

    def test_transferbench_gives_the_executor(self):
        text = " Executor: GPU 00 |1200.500 GB/s |  1.000 ms | 64 bytes | 1300.000 GB/s (sum)"
        self.assertEqual(parsers.transferbench(text), {"rate": 1200.5})

    def test_likwid_halves_only_copies(self):
        for kernel, rate in (("copy_mem_avx", 15), ("load_avx", 30)):
            self.assertEqual(parsers.likwid(f"Test: {kernel}\nMByte/s:\t\t30000.00")["rate"], rate)

    def test_fio_s_time_runs_from_the_first_start_to_the_last_end(self):
        text = "fio: a warning comes first\n" + (SAMPLES / "fio.json").read_text()
        size = 64 * harness.MIB
        self.assertEqual(parsers.fio(text, size), {"2 x 8 x 4096 KiB, batch 1": size / 119 / 1e6,
                                                   "1 x 32 x 128 KiB, batch 8": size / 86 / 1e6})
        # The second thread ran for 98 ms. Here it starts 116 ms after the first, instead of 16.
        late = parsers.fio(text.replace("1798787818496", "1798787818596"), size)
        self.assertEqual(late["2 x 8 x 4096 KiB, batch 1"], size / 214 / 1e6)
        self.assertRaisesRegex(ValueError, "moved 67108864 of", parsers.fio, text, harness.GIB)

    def test_gdsio_s_gib_become_gb(self):
        self.assertAlmostEqual(parsers.gdsio((SAMPLES / "gdsio.txt").read_text()),
                               521216 * 1024 / 0.262218 / 1e9, places=4)
        self.assertRaises(ValueError, parsers.gdsio, "")

    def test_likwid_kernels_suit_the_cpu(self):
        self.assertEqual(likwid_kernels("copy", ["sse2", "avx"], False),
                         ["copy_avx", "copy_mem_avx"])
        self.assertEqual(likwid_kernels("read", ["sse2"], True), ["load_sse", "load"])


def sampled(ours, theirs=()):
    return Samples({"a:x": dict(enumerate(ours)), "b:x": dict(enumerate(theirs))},
                   {"c": "no | peer"})


class Arithmetic(unittest.TestCase):
    def test_median_of_each_round_s_ratio_against_limits(self):
        samples = sampled([1, 49, 500, 7], [100, 50, 100])  # the last round has no reference
        for limits, verdict in (({"least": 0.98}, "met"), ({"least": 0.99}, "MISSED"),
                                ({"most": 0.97}, "MISSED"), ({}, "no target")):
            outcome = judge(Row("", "", "a:x", "b:x", **limits), samples)
            self.assertEqual((outcome.ratio, outcome.rounds, outcome.verdict), (0.98, 3, verdict))

    def test_the_interval_has_the_ranks_of_the_sign_test(self):
        for count, ranks in ((5, None), (6, (1, 6)), (8, (1, 8)), (9, (2, 8)), (20, (6, 15))):
            self.assertEqual(interval(range(count, 0, -1)), ranks)

    def test_only_a_target_within_the_interval_is_met_by_reaching_it(self):
        wide = "met within the interval; the interval is still wider than 2%"
        for ours, within, verdict in (([98] * 5 + [99.5], True, "met within the interval"),
                                      ([98] * 5 + [99.5], False, "MISSED"),
                                      ([98] * 5 + [98.5], True, "MISSED"),
                                      ([98] * 5 + [110], True, wide),
                                      ([98, 98, 110], True,
                                       "MISSED; too few rounds for an interval")):
            row = Row("", "", "a:x", "b:x", least=0.99, within_interval=within)
            self.assertEqual(judge(row, sampled(ours, [100] * 6)).verdict, verdict)

    def test_a_range_needs_all_its_rounds(self):
        row = Row("", "", "a:x", most=0.5, range_of=3)
        outcome = judge(row, sampled([5, 4, 4]))
        self.assertEqual((outcome.ours, outcome.verdict), (25, "MISSED"))
        self.assertEqual(judge(row, sampled([4, 4])).verdict, "not measured: fewer than 3 rounds")

    def test_absent_reference_keeps_our_figure(self):
        self.assertIn(r"| 98.00 GB/s | peer |  |  |  |  | >= 1 | not measured: no \| peer |",
                      markdown([judge(Row("", "", "a:x", "c:x", "peer", 1), sampled([98]))]))

    def test_two_gpus_share_a_table_and_keep_their_targets(self):
        def run(gpu):
            row = suite.rows(suite.Sizes(1), 1, "copy", gpu)[-1]
            samples = Samples({row.ours: {1: 198}, row.theirs: {1: 200}})
            return {"heading": f"{gpu}; CPU", "rows": [asdict(judge(row, samples))]}

        self.assertIn("| >= 1 / >= 0.975 | 198.0 GB/s, 0.990 MISSED | 198.0 GB/s, 0.990 |",
                      combine.combined([run("NVIDIA H100"), run("NVIDIA H200")]))


class Rounds(unittest.TestCase):
    def calls(self, figure, rounds, seconds):
        """The sources in the order of their runs. `figure` is given how often one has run."""
        calls = []

        def measure(source, _):
            calls.append(source)
            return {"x": figure(source, calls.count(source))}

        bench = Bench(SimpleNamespace(tests={}, measure=measure,
                                      options=SimpleNamespace(timeout=math.inf)))
        with contextlib.redirect_stderr(io.StringIO()):
            bench.run([Row("", "", "a:x", "b:x")], rounds, seconds)
        return "".join(calls)

    def test_the_order_alternates(self):
        self.assertEqual(self.calls(lambda *_: 1, 3, 0), "abbaab")

    def test_rounds_go_on_until_the_interval_is_narrow(self):
        # One outlier leaves the interval at the ninth round.
        calls = self.calls(lambda *run: 2 if run == ("a", 1) else 1, 1, math.inf)
        self.assertEqual(calls.count("a"), 9)

    def test_a_failing_reference_is_given_up_and_prolongs_nothing(self):
        def figure(source, _):
            if source == "b":
                raise Failure("broken")
            return 1

        self.assertEqual(self.calls(figure, 4, math.inf), "abbaaa")


class BestJob(unittest.TestCase):
    def test_the_finalists_run_again_and_the_search_is_no_part_of_the_figure(self):
        jobs = [storage.Job(4096, 1, depth) for depth in range(1, 6)] + [storage.Job(4096, 3)]
        rates = iter(([1, 5, 9, 4, 2], [3, 8, 7], [6], [5]))
        tried = []

        def run(chosen, _):
            tried.append([job.depth for job in chosen])
            return next(rates)

        peers = storage.Storage(SimpleNamespace(sizes=suite.Sizes(1)))
        self.assertEqual([peers.by_best_job("a", jobs, 8192, run) for _ in range(2)],
                         [{"rate": 6}, {"rate": 5}])
        self.assertEqual(tried, [[1, 2, 3, 4, 5], [4, 2, 3], [2], [2]])


class Command(harness.Case):
    def bench(self, *args, env=None):
        done = subprocess.run(
            [sys.executable, "-B", harness.ROOT / "tests/bench/bench.py", "--xferbench",
             harness.PROGRAM, "--shrink", "16384", "--json", "out.json", *args],
            cwd=self.folder, env=self.environment(env), capture_output=True, encoding="utf-8")
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout, json.loads((self.folder / "out.json").read_text())

    def test_without_a_gpu_and_with_a_failing_peer(self):
        text, result = self.bench("--rounds", "2", "--only", "cpu,libc,copy",
                                  "--threads", "1", "--likwid-bench", "false")
        self.assertIn("not measured: false ended with 1", text)
        for key in ("cpu-read-1:mean", "libc-1:copy", "libc-1:fill"):
            self.assertEqual(len(result["samples"][key]), 2)
        self.assertIn("GPU", result["failures"]["copy-best"])

    def test_the_simulator_fills_our_side_of_every_row(self):
        groups = ",".join(group for group in suite.GROUPS
                          if group not in ("mpi", *suite.STORAGE_GROUPS))
        text, result = self.bench("--rounds", "1", "--only", groups, "--threads", "1",
                                  env={**harness.SIMULATOR, "XB_SIM_GPUS": 1})
        self.assertIn("SIMULATED", text)
        self.assertEqual([row["row"]["label"] for row in result["rows"] if row["ours"] is None],
                         ["The duplex probe's best line: lesser side over greater",
                          "Ten such runs, highest median over lowest"])

    def test_storage_rows_leave_nothing_behind_and_name_a_missing_peer(self):
        (self.folder / "disk").mkdir()
        text, result = self.bench("--rounds", "1", "--only", "storage", "--storage", "disk",
                                  "--storage-mib", str(4 * 16384), "--gdsio", "false",
                                  env={**harness.SIMULATOR, "XB_SIM_GPUS": 1})
        self.assertEqual(list((self.folder / "disk").iterdir()), [])
        if "is in memory" in text:
            self.skipTest("the scratch folder is not on a disk")
        self.assertIn("disk to GPU: staged", text)
        rows = [row for row in result["rows"] if row["row"]["group"] != "cufile"]
        self.assertTrue(all(row["ours"] for row in rows))
        self.assertEqual([row["verdict"].split(" ended")[0] for row in rows if not row["rounds"]],
                         ["not measured: no --fio"] * 3 + ["not measured: false"])
        legs = {key: values["4"] for key, values in result["samples"].items() if "legs" in key}
        self.assertEqual(legs["disk-legs:slower"], min(legs.values()))

    @unittest.skipUnless((FAKES / "cufile").is_dir(), "the tests target is not built")
    def test_only_a_library_that_is_reported_as_its_fallback_meets_that_row(self):
        for counted, verdict in (("f", "met"), ("d", "MISSED"), (None, "not measured: ")):
            library = f"LD_LIBRARY_PATH='{FAKES / 'cufile'}' FAKE_FILE_PATHS={counted}"
            program = self.write("program", f"#!/bin/sh\n{library if counted else ''} "
                                            f"exec '{harness.PROGRAM}' \"$@\"\n")
            program.chmod(0o755)
            _, result = self.bench("--only", "cufile", "--xferbench", program,
                                   env={**harness.SIMULATOR, "XB_SIM_GPUS": 1})
            self.assertRegex(result["rows"][0]["verdict"], f"^{verdict}")

    def test_a_saturated_sum_counts_every_pass_over_one_time(self):
        done = self.xferbench("cmdline", "-2 (P0->G0->G0 1 64K) (G0->G0->P0 1 256K)", "--saturate",
                              "--format", "json", env=harness.SIMULATOR)
        test = json.loads(done.stdout)["tests"][0]
        up, down = test["transfers"]
        self.assertGreater(up["passes"], down["passes"])
        moved = up["bytes"] * up["passes"] + down["bytes"] * down["passes"]
        span = max(up["end_ns"], down["end_ns"]) - min(up["start_ns"], down["start_ns"])
        self.assertAlmostEqual(parsers.xferbench_test(test)["sum"], moved / span, places=2)


if __name__ == "__main__":
    harness.main()
