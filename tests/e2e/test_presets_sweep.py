"""The sweep and rsweep presets: which tests they make, how many, and how to make them again."""

import collections
import itertools
import math
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402

MESH = {"XB_SIM_MACHINE": "mesh"}
# C0->G0->C0, C0->G0->G0, G0->G0->C0 and G0->G0->G0, then the same with DMA less the first.
SMALL = {"NUM_GPU_DEVICES": 1, "NUM_CPU_DEVICES": 1, "SWEEP_EXE": "GD"}


def candidates(src="CG", exe="CDG", dst="CG", gpus=8, nodes=2, cpus_reach_gpus=False):
    """The routes that can run, by executor, then source, then destination."""
    def named(letters, by_node):
        return [name for letter in letters for name in
                (["N"] if letter == "N" else
                 [f"{letter}{i}" for i in range(nodes if letter in by_node else gpus)])]

    def can_run(e, s, d):
        ends = s[0] + d[0]
        if e[0] == "D":
            return "N" not in ends and "G" in ends
        return ends != "NN" and (e[0] == "G" or cpus_reach_gpus or "G" not in ends)

    return [f"{s}->{e}->{d}" for e in named(exe, "C") for s in named(src, "CH")
            for d in named(dst, "CH") if can_run(e, s, d)]


SMALL_ROUTES = candidates(exe="GD", gpus=1, nodes=1)


def choices(routes, fewest, most):
    return [c for k in range(fewest, most + 1) for c in itertools.combinations(routes, k)]


def routes_of(result):
    return [tuple(map(harness.route, test["transfers"])) for test in result["tests"]]


def work_of(result):
    return [[(harness.route(t), t["sub_executors"], t["bytes"]) for t in test["transfers"]]
            for test in result["tests"]]


class SweepCase(harness.Case):
    variables = {**harness.SIMULATOR, "XB_SIM_GPUS": 8, "XB_SIM_NODES": 2}

    def dry(self, preset, *args, size="4K", **env):
        return self.result("dryrun", size, preset, *args, env=env)


class Candidates(SweepCase):
    def singles(self, **env):
        return [route for (route,) in routes_of(self.dry("sweep", SWEEP_MAX=1, **env))]

    def test_default_letters(self):
        self.assertEqual(self.singles(), candidates())

    def test_letters_keep_their_order_and_include_null(self):
        self.assertEqual(self.singles(SWEEP_SRC="GNC", SWEEP_EXE="GCD", SWEEP_DST="NG"),
                         candidates("GNC", "GCD", "NG"))

    def test_letters_as_people_type_them(self):
        self.assertEqual(self.singles(SWEEP_SRC="u, g", SWEEP_EXE="d", SWEEP_DST="G"),
                         candidates("HG", "D", "G"))

    def test_cpus_use_gpu_memory_where_they_can(self):
        self.assertEqual(self.singles(SWEEP_EXE="C", **MESH),
                         candidates(exe="C", cpus_reach_gpus=True))

    def test_one_note_counts_what_was_dropped(self):
        result = self.dry("sweep", SWEEP_TEST_LIMIT=1)
        by_cpu, by_dma = 2 * (10 * 10 - 2 * 2), 8 * 2 * 2
        (note,) = [note for note in result["notes"] if "leaves out" in note]
        self.assertIn(f"leaves out {by_cpu + by_dma} transfers", note)
        self.assertIn(f'{by_cpu} like "executor C0 cannot reach memory G0', note)
        self.assertIn(f'{by_dma} like "DMA needs GPU memory', note)

    def test_missing_peer_link(self):
        def crosses(route):
            source, executor, destination = route.split("->")
            return any({executor, end} == {"G0", "G1"} for end in (source, destination))

        self.assertEqual(
            self.singles(SWEEP_SRC="G", SWEEP_EXE="G", SWEEP_DST="G", XB_SIM_FAULT="nopeer:0-1"),
            [route for route in candidates("G", "G", "G") if not crosses(route)])

    def test_xgmi_bounds(self):
        def hops(route):
            """Their sum on a full mesh, and whether only GPUs take part."""
            source, executor, destination = route.split("->")
            legs = sum(executor[0] != "C" and end[0] == "G" and end[1:] != executor[1:]
                       for end in (source, destination))
            return legs, "C" not in route

        routes = candidates("CGN", gpus=3, cpus_reach_gpus=True)
        for low, high in ((1, -1), (2, 2), (1, 1), (0, 1), (0, 0)):
            with self.subTest(low=low, high=high):
                wanted = [route for route, (legs, gpus_only) in zip(routes, map(hops, routes))
                          if low <= legs and (high < 0 or legs <= high)
                          and (gpus_only or max(low, high) <= 0)]
                self.assertEqual(self.singles(SWEEP_SRC="CGN", NUM_GPU_DEVICES=3, **MESH,
                                              SWEEP_XGMI_MIN=low, SWEEP_XGMI_MAX=high), wanted)

    def test_sub_executors_and_names(self):
        env = {"NUM_GPU_DEVICES": 1, "NUM_CPU_DEVICES": 1, "SWEEP_SRC": "C", "SWEEP_MIN": 4}
        line = "-4 (C0->C0->C0 {1} 4K) (C0->D0->G0 1 4K) (C0->G0->C0 {0} 4K) (C0->G0->G0 {0} 4K)"
        for args, more, counts in (((), {}, (4, 4)), ((7, 3), {}, (7, 3)),
                                   ((), {"NUM_GPU_SE": 9, "NUM_CPU_SE": 2}, (9, 2))):
            result = self.dry("sweep", *args, **env, **more)
            self.assertEqual([test["name"] for test in result["tests"]], [line.format(*counts)])
            self.assertEqual([count for _, count, _ in work_of(result)[0]],
                             [counts[1], 1, counts[0], counts[0]])


class Order(SweepCase):
    def test_every_combination_in_order(self):
        for fewest, most, last in ((1, 24, 7), (2, 4, 4), (3, 0, 7), (7, 7, 7)):
            with self.subTest(fewest=fewest, most=most):
                result = self.dry("sweep", SWEEP_MIN=fewest, SWEEP_MAX=most, **SMALL)
                wanted = choices(SMALL_ROUTES, fewest, last)
                self.assertEqual(routes_of(result), wanted)
                self.assertNote(result, f"the sweep has {len(wanted)} test")
                self.assertNoNote(result, "will not end")

    def test_counts_are_exact_while_they_fit(self):
        total = len(candidates())
        for env, n, fewest, most in (({}, total, 1, 7), ({}, total, 1, 8), ({}, total, 1, 24),
                                     ({}, total, 1, total), ({}, total, total - 2, total),
                                     ({"SWEEP_SRC": "C", "SWEEP_EXE": "D"}, 128, 14, 14),
                                     ({"SWEEP_SRC": "N", "SWEEP_EXE": "G", "SWEEP_DST": "G"},
                                      64, 1, 64)):
            with self.subTest(n=n, fewest=fewest, most=most):
                count = sum(math.comb(n, k) for k in range(fewest, most + 1))
                words = count if count < 2**64 else f"about 10^{round(math.log10(count))}"
                result = self.dry("sweep", SWEEP_MIN=fewest, SWEEP_MAX=most, SWEEP_TEST_LIMIT=1,
                                  **env)
                self.assertNote(result, f"the sweep has {words} tests")

    def test_warns_when_nothing_will_stop_it(self):
        self.assertNote(self.dry("sweep"), "will not end in practice: set SWEEP_TEST_LIMIT")
        self.assertNote(self.dry("rsweep", **SMALL), "will not end: set SWEEP_TEST_LIMIT")

    def test_test_limit(self):
        result = self.dry("sweep", SWEEP_TEST_LIMIT=10, **SMALL)
        self.assertEqual(routes_of(result), choices(SMALL_ROUTES, 1, 2)[:10])
        self.assertNote(result, "SWEEP_TEST_LIMIT stops it after 10 tests")
        result = self.dry("sweep", SWEEP_TEST_LIMIT=127, **SMALL)
        self.assertEqual(len(result["tests"]), 127)
        self.assertNoNote(result, "SWEEP_TEST_LIMIT")

    def test_time_limit(self):
        start = time.monotonic()
        result = self.result("rsweep", "4K", env={**SMALL, "SWEEP_TIME_LIMIT": 1})
        self.assertGreaterEqual(time.monotonic() - start, 1)
        self.assertEqual(result["status"], "ok")
        self.assertNote(result, "SWEEP_TIME_LIMIT stops it after 1 s")
        self.assertNoNote(result, "will not end")
        self.assertNote(result, "the sweep ended at its limit of time")

    def test_says_what_ended_it(self):
        for limit, ending in ((3, "ended at its limit of tests (SWEEP_TEST_LIMIT)"),
                              (len(SMALL_ROUTES), "is complete"), (0, "is complete")):
            result = self.result("sweep", "4K",
                                 env={**SMALL, "SWEEP_MAX": 1, "SWEEP_TEST_LIMIT": limit})
            self.assertEqual(result["notes"][-1], f"the sweep {ending}")


class Randomness(SweepCase):
    def test_a_seed_repeats_its_tests(self):
        def draw(**env):
            return self.dry("rsweep", SWEEP_TEST_LIMIT=20, SWEEP_RAND_BYTES=1, **env)

        self.assertEqual(work_of(draw()), work_of(draw(SWEEP_SEED=1)))
        self.assertNotEqual(routes_of(draw()), routes_of(draw(SWEEP_SEED=2)))
        self.assertNote(draw(SWEEP_SEED=77), "SWEEP_SEED=77 repeats")

    def assertEven(self, counts, keys):
        """Each key came up within five standard deviations of its share."""
        self.assertEqual(set(counts), set(keys))
        share = sum(counts.values()) / len(keys)
        for key in keys:
            self.assertAlmostEqual(counts[key], share, delta=5 * math.sqrt(share), msg=key)

    def test_the_count_and_then_the_subset_are_uniform(self):
        drawn = routes_of(self.dry("rsweep", SWEEP_TEST_LIMIT=4000, SWEEP_MAX=3, **SMALL))
        self.assertEqual(len(drawn), 4000)
        self.assertEven(collections.Counter(map(len, drawn)), (1, 2, 3))
        for size in (1, 2, 3):
            self.assertEven(collections.Counter(c for c in drawn if len(c) == size),
                            choices(SMALL_ROUTES, size, size))

    def test_random_sizes_are_whole_words_up_to_the_size(self):
        result = self.dry("sweep", size=16, SWEEP_RAND_BYTES=1, **SMALL)
        self.assertEqual(routes_of(result), choices(SMALL_ROUTES, 1, 7))
        self.assertEven(collections.Counter(t[2] for test in work_of(result) for t in test),
                        (4, 8, 12, 16))


class Replay(SweepCase):
    RANDOM = {"SWEEP_TEST_LIMIT": 5, "SWEEP_MAX": 4, "SWEEP_RAND_BYTES": 1, "SWEEP_SEED": 9}

    def test_from_a_dumped_config(self):
        for preset, args, env in (("sweep", ("--output", "out.cfg"), {}),
                                  ("rsweep", (), {"SWEEP_FILE": "out.cfg"})):
            with self.subTest(preset):
                first = self.result(preset, "4K", 3, 2, *args, env={**self.RANDOM, **env})
                self.assertEqual(len(first["tests"]), 5)
                self.assertEqual(work_of(self.result("out.cfg")), work_of(first))

    def test_from_the_shown_plan(self):
        for preset in ("sweep", "rsweep"):
            with self.subTest(preset):
                env = {**self.RANDOM, "SWEEP_SRC": "NG", "SWEEP_MIN": 2}
                self.write("shown.yaml", self.xferbench("show", preset, "4K", 3, env=env).stdout)
                self.assertEqual(work_of(self.result("dryrun", "shown.yaml")),
                                 work_of(self.dry(preset, 3, **env)))

    def test_no_file_is_written_unasked(self):
        for preset in ("sweep", "rsweep"):
            self.xferbench(preset, "4K", env=self.RANDOM)
        self.assertEqual(list(self.folder.iterdir()), [])


class AnyMachine(SweepCase):
    def test_runs(self):
        for machine in ({}, MESH, {"XB_SIM_GPUS": 1}, {"XB_SIM_FAULT": "nopeer:0-1"},
                        {"XB_BACKEND": "none", "XB_SIM_NODES": None}):
            with self.subTest(machine):
                env = {"SWEEP_TEST_LIMIT": 4, "SWEEP_MAX": 6, **machine}
                tests = self.result("rsweep", "4K", 2, 1, env=env)["tests"]
                self.assertEqual(len(tests), 4)
                for test in tests:
                    self.assertVerified(test)

    def test_without_a_gpu_the_cpus_are_swept(self):
        result = self.dry("sweep", XB_BACKEND="none", XB_SIM_NODES=None, NUM_CPU_DEVICES=1)
        self.assertEqual(routes_of(result), [("C0->C0->C0",)])

    def reasons(self, *args, **env):
        tests = self.result(*args, env=env, exit_code=3)["tests"]
        self.assertEqual({test["status"] for test in tests}, {"skipped"})
        return [test["reason"] for test in tests]

    def test_nothing_to_choose_from(self):
        for env, words in (({"XB_BACKEND": "none", "SWEEP_EXE": "G"}, "has no GPU"),
                           ({"SWEEP_EXE": "C", "SWEEP_SRC": "G"}, "cannot reach memory G0"),
                           ({"SWEEP_XGMI_MIN": 1}, "bounds on XGMI hops"),
                           ({**SMALL, "SWEEP_MIN": 8}, "only 7 transfers")):
            with self.subTest(words):
                (reason,) = self.reasons("sweep", "4K", **env)
                self.assertIn(words, reason)

    def test_too_large_a_test_is_skipped(self):
        reasons = self.reasons("sweep", "100T", SWEEP_TEST_LIMIT=3)
        # On node 0: both ends of C0->C0->C0, then one of C0->C0->C1 and of C1->C0->C0.
        self.assertEqual([reason.split(", but")[0] for reason in reasons],
                         [f"the test's buffers need {size} TiB" for size in (200, 100, 100)])
        self.assertEqual(self.reasons("sweep", "4K", 4, 4096, SWEEP_MIN=2, SWEEP_TEST_LIMIT=1),
                         ["a test can have at most 4096 CPU threads, not 8192"])

    def test_an_endless_sweep_of_skips_ends(self):
        reasons = self.reasons("rsweep", "100T", SWEEP_MAX=1)
        self.assertEqual(len(reasons), 10000)
        self.assertIn("the sweep ends here", reasons[-1])


class Mistakes(SweepCase):
    def test_refused_with_the_cause(self):
        for env, words in (({"SWEEP_EXE": "GI"}, "stays on one rank, so it has no executor 'I'"),
                           ({"SWEEP_EXE": "N"}, "no executor 'N'"),
                           ({"SWEEP_EXE": "F"}, "it has no executor F"),
                           ({"SWEEP_SRC": "CS"}, "it has no memory S"),
                           ({"SWEEP_EXE": "Q"}, "expected an executor letter"),
                           ({"SWEEP_SRC": "G0"}, "is not a memory letter"),
                           ({"SWEEP_DST": "HU"}, "repeats an earlier letter"),
                           ({"SWEEP_DST": ","}, "needs a letter"),
                           ({"SWEEP_MIN": 5, "SWEEP_MAX": 4}, "is 5, above"),
                           ({"SWEEP_XGMI_MIN": 2, "SWEEP_XGMI_MAX": 1}, "is 2, above")):
            with self.subTest(env):
                message = self.refusal("sweep", "4K", env=env)
                self.assertIn(words, message)
                self.assertIn(next(iter(env)), message)

    def test_size_zero(self):
        for preset in ("sweep", "rsweep"):
            self.assertIn("needs one size", self.refusal(preset, 0))


if __name__ == "__main__":
    harness.main()
