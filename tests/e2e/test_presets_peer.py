"""The presets between devices: their exact transfers on 8 GPUs and 2 nodes, and their runs."""

import itertools
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
from harness import KIB, MIB, route  # noqa: E402

GPUS = range(8)
UNITS = 132
PAIRS = list(itertools.permutations(GPUS, 2))
ALL_PAIRS = list(itertools.product(GPUS, GPUS))
DEVICES = [("C", 0), ("C", 1)] + [("G", g) for g in GPUS]
NO_PEER = {"XB_SIM_GPUS": 4, "XB_SIM_FAULT": "nopeer:0-1"}
PRESETS = ("p2p", "a2a", "a2asweep", "rwrite", "pcopy", "one2all", "rings", "smoketest")
SHORT_SWEEP = {"UNROLLS": "1,2", "NUM_SUB_EXECS": "4"}


def spelled(test):
    return [(route(t), t["sub_executors"]) for t in test["transfers"]]


def view(result, name):
    (found,) = (v for v in result["views"] if v["name"] == name)
    return found


def cells(result, name):
    return {(c["row"], c["column"]): c for c in view(result, name)["cells"]}


def subsets(root, fewest, most):
    """In rising bit-mask order, for each count."""
    masks = [[g for g in GPUS if mask >> g & 1] for mask in range(1 << len(GPUS))]
    return [peers for count in range(fewest, most + 1) for peers in masks
            if len(peers) == count and root not in peers]


class Presets(harness.Case):
    variables = {**harness.SIMULATOR, "XB_SIM_NODES": 2}

    def planned(self, preset, *args, size="4K", **env):
        return self.result("dryrun", preset, size, *args, env=env)

    def transfers(self, *args, **env):
        """For each test, the route and count of each transfer."""
        return [spelled(test) for test in self.planned(*args, **env)["tests"]]


class PeerToPeer(Presets):
    def expected(self, letters=None, worker=0, gpu="G", threads=4, blocks=UNITS):
        def copy(ends, by_dma):
            src, dst = (f"{(letters or {}).get(kind, kind)}{index}" for kind, index in ends)
            kind, index = ends[worker]
            if by_dma:
                return f"{src}->D{dict(ends)['G']}->{dst}", 1
            if kind == "C":
                return f"{src}->C{index}->{dst}", threads
            return f"{src}->{gpu}{index}->{dst}", blocks

        def test(*directions):
            """These CPUs cannot address a GPU's memory, so such a test goes by DMA."""
            by_dma = any((ends[worker][0], ends[1 - worker][0]) == ("C", "G")
                         for ends in directions)
            return [copy(ends, by_dma) for ends in directions]

        pairs = list(itertools.product(DEVICES, DEVICES))
        return ([test((a, b)) for a, b in pairs],
                [test((a, b), (b, a)) if a != b else [] for a, b in pairs])

    def test_both_passes(self):
        one_way, two_way = self.expected()
        self.assertEqual(self.transfers("p2p"), one_way + two_way)
        self.assertEqual(self.transfers("p2p", P2P_MODE=1), one_way)
        self.assertEqual(self.transfers("p2p", P2P_MODE=2), two_way)

    def test_variables(self):
        for env, differences in [
            ({"USE_REMOTE_READ": 1}, {"worker": 1}),
            ({"USE_GPU_DMA": 1}, {"gpu": "D", "blocks": 1}),
            ({"NUM_CPU_SE": 2, "NUM_GPU_SE": 7}, {"threads": 2, "blocks": 7}),
            ({"USE_FINE_GRAIN": 1}, {"letters": {"C": "B", "G": "F"}}),
            ({"CPU_MEM_TYPE": 3, "GPU_MEM_TYPE": 2}, {"letters": {"C": "K", "G": "X"}}),
        ]:
            with self.subTest(env):
                one_way, two_way = self.expected(**differences)
                self.assertEqual(self.transfers("p2p", **env), one_way + two_way)

    def test_the_gpu_copies_where_cpus_cannot_and_the_cell_says_so(self):
        def noted(**env):
            found = cells(self.planned("p2p", **env), "one_way")
            self.assertNotIn("skipped", {cell["status"] for cell in found.values()})
            return {place for place, cell in found.items() if cell["note"]}

        self.assertEqual(noted(), {(f"C{n}", f"G{g}") for n in (0, 1) for g in GPUS})
        self.assertEqual(noted(XB_SIM_MACHINE="mesh"), set())

    def test_views(self):
        result = self.result("p2p", "64K", env={"XB_SIM_GPUS": 3, "XB_SIM_FAULT": "slow:0-1"})
        names = ["C0", "C1", "G0", "G1", "G2"]
        one_way, two_way = view(result, "one_way"), view(result, "two_way")
        self.assertEqual((one_way["rows"], one_way["columns"]), (names, names))
        self.assertEqual(two_way["columns"], names)
        self.assertEqual(two_way["rows"], [f"{n} {a}" for n in names for a in ("->", "<-", "<->")])

        both = cells(result, "two_way")
        out, back, total = (both[f"G0 {a}", "G2"]["gb_per_s"] for a in ("->", "<-", "<->"))
        self.assertAlmostEqual(total / (out + back), 1, places=4)

        groups = {g["group"]: g for g in one_way["summary"]}
        self.assertEqual({name: g["cells"] for name, g in groups.items()},
                         {"within a CPU": 2, "CPU->CPU": 2, "CPU->GPU": 6, "GPU->CPU": 6,
                          "within a GPU": 3, "GPU->GPU": 6})
        rates = [cells(result, "one_way")[pair]["gb_per_s"]
                 for pair in itertools.permutations(names[2:], 2)]
        self.assertAlmostEqual(groups["GPU->GPU"]["mean_gb_per_s"] / (sum(rates) / 6), 1, places=4)


class AllToAll(Presets):
    def test_transfers(self):
        for env, pairs, pattern, count in [
            ({}, PAIRS, "G{i}->G{i}->G{j}", 4),
            ({"A2A_DIRECT": 0}, ALL_PAIRS, "G{i}->G{i}->G{j}", 4),
            ({"A2A_LOCAL": 1}, ALL_PAIRS, "G{i}->G{i}->G{j}", 4),
            ({"A2A_DIRECT": 0, "A2A_LOCAL": 0}, PAIRS, "G{i}->G{i}->G{j}", 4),
            ({"A2A_MODE": 1}, PAIRS, "G{i}->G{i}->N", 4),
            ({"A2A_MODE": 2, "NUM_SUB_EXEC": 9}, PAIRS, "N->G{i}->G{j}", 9),
            ({"A2A_MODE": "2:3"}, PAIRS, "G{i}G{i}->G{i}->G{j}G{i}G{i}", 4),
            ({"USE_REMOTE_READ": 1, "MEM_TYPE": 2}, PAIRS, "X{i}->G{j}->X{j}", 4),
            ({"USE_GPU_DMA": 1}, PAIRS, "G{i}->D{i}->G{j}", 1),
            ({"USE_DMA_EXEC": 1, "USE_FINE_GRAIN": 1}, PAIRS, "F{i}->D{i}->F{j}", 1),
        ]:
            with self.subTest(env):
                self.assertEqual(self.transfers("a2a", **env),
                                 [[(pattern.format(i=i, j=j), count) for i, j in pairs]])
        self.assertEqual(self.transfers("a2a", 6, NUM_GPU_DEVICES=2),
                         [[("G0->G0->G1", 6), ("G1->G1->G0", 6)]])

    def test_refusals(self):
        for env, words in [
            ({"USE_DMA_EXEC": 1, "A2A_MODE": 1}, "DMA can only copy"),
            ({"USE_GPU_DMA": 1, "A2A_MODE": "1:2"}, "DMA can only copy"),
            ({"NUM_QUEUE_PAIRS": -1}, "NUM_QUEUE_PAIRS"),
            *(({"A2A_MODE": mode}, f"not '{mode}'") for mode in (3, "0:0", "17:1", "1:", "1:1:1")),
        ]:
            with self.subTest(env):
                self.assertIn(words, self.refusal("a2a", "4K", env=env))

    def test_a_missing_link_leaves_out_its_cells(self):
        result = self.result("a2a", "64K", env=NO_PEER)
        names = ["G0", "G1", "G2", "G3"]
        self.assertVerified(result["tests"][0])
        self.assertEqual(len(result["tests"][0]["transfers"]), 10)
        self.assertEqual(view(result, "pairs")["rows"], names)
        self.assertEqual({place for place, cell in cells(result, "pairs").items()
                          if "no peer access" in (cell["reason"] or "")},
                         {("G0", "G1"), ("G1", "G0")})
        self.assertEqual(view(result, "totals")["rows"], ["Combined", "Wall clock", "Slowest GPU"])

    def test_totals_are_whole_without_self_pairs(self):
        result = self.result("a2a", "64K", env={"XB_SIM_GPUS": 3})
        self.assertIs(view(result, "pairs")["totals"]["all"]["complete"], True)

    def test_no_link_at_all(self):
        (test,) = self.result("a2a", "4K", env={**NO_PEER, "XB_SIM_GPUS": 2}, exit_code=3)["tests"]
        self.assertIn("no peer access", test["reason"])

    def test_sweep(self):
        tests = self.planned("a2asweep", BLOCKSIZES="256,512")["tests"]
        self.assertEqual(
            [(int(t["settings"]["gpu_block_size"]["value"]),
              int(t["settings"]["gpu_unroll"]["value"]), spelled(t)) for t in tests],
            [(threads, unroll, [(f"G{i}->G{i}->G{j}", count) for i, j in PAIRS])
             for threads in (256, 512) for count in (4, 8, 12, 16, 24, 32)
             for unroll in (1, 2, 3, 4, 6, 8)])

    def test_sweep_figures(self):
        def figures(**env):
            test = self.planned("a2asweep", **SHORT_SWEEP, **env)["tests"][0]
            return [cell["figure"] for cell in test["cells"]]

        self.assertEqual(figures(), ["slowest_executor"])
        self.assertEqual(figures(SHOW_MIN_ONLY=0), ["slowest_executor", "fastest_executor"])
        self.assertNote(self.planned("a2asweep", **NO_PEER), "without peer access are left out")

    def test_spray(self):
        peers = ["".join(f"G{j}" for j in GPUS if j != i) for i in GPUS]
        spray = {"USE_SPRAY": 1, "UNROLLS": 1, "NUM_SUB_EXECS": 3}
        self.assertEqual(self.transfers("a2asweep", **spray),
                         [[(f"{f'G{i}' * 7}->G{i}->{peers[i]}", 21) for i in GPUS]])
        self.assertEqual(self.transfers("a2asweep", **spray, USE_REMOTE_READ=1, A2A_MODE=1),
                         [[(f"{peers[i]}->G{i}->N", 21) for i in GPUS]])
        self.assertIn("one destination", self.refusal("a2asweep", env={**spray, "A2A_MODE": "1:2"}))
        crowded = self.result("a2asweep", "4K", env={**spray, "XB_SIM_GPUS": 18}, exit_code=3)
        self.assertIn("16 sources", crowded["tests"][0]["reason"])

    def test_a_spray_counts_its_bytes_for_each_peer(self):
        for mode, remote in (("copy", 0), ("read", 1), ("2:1", 0), ("2:0", 0), ("2:0", 1)):
            result = self.result("a2asweep", "4K", env={
                "XB_SIM_GPUS": 4, "USE_SPRAY": 1, "UNROLLS": 1, "NUM_SUB_EXECS": 1,
                "SHOW_MIN_ONLY": 0, "A2A_MODE": mode, "USE_REMOTE_READ": remote})
            rates = [3 * t["gb_per_s"]["median"] for t in result["tests"][0]["transfers"]]
            for view, expected in zip(result["views"], (min(rates), max(rates))):
                self.assertAlmostEqual(view["cells"][0]["gb_per_s"], expected)
            self.assertNoNote(result, "multiply")


class Subsets(Presets):
    def expected(self, pattern, count, root=0, fewest=1, most=7):
        return [[(pattern.format(p), count) for p in peers]
                for peers in subsets(root, fewest, most)]

    def test_rwrite(self):
        self.assertEqual(self.transfers("rwrite"), self.expected("N->G0->G{}", 4))
        self.assertEqual(self.transfers("rwrite", 5, 3, 2, 3, USE_REMOTE_READ=1, USE_FINE_GRAIN=1),
                         self.expected("F3->G{}->N", 5, 3, 2, 3))

    def test_pcopy(self):
        self.assertEqual(self.transfers("pcopy"), self.expected("G0->G0->G{}", 8))
        self.assertEqual(self.transfers("pcopy", 8, 7, 6, 20, USE_GPU_DMA=1),
                         self.expected("G7->D7->G{}", 1, 7, 6, 7))

    def test_one2all(self):
        self.assertEqual(self.transfers("one2all"), self.expected("G0->G0->G{}", 4))
        routes = [("G{}->G2->F2", 6), ("G{}->G2->N", 6), ("G{}->D2->F2", 1), ("N->G2->F2", 6)]
        self.assertEqual(
            self.transfers("one2all", SWEEP_SRC="GN", SWEEP_EXE="GD", SWEEP_DST="FN", SWEEP_DIR=1,
                           EXE_INDEX=2, NUM_GPU_SE=6, SWEEP_MIN=2, SWEEP_MAX=2),
            [test for pattern, count in routes for test in self.expected(pattern, count, 2, 2, 2)])

    def test_size_sweep(self):
        result = self.planned("pcopy", size=0, XB_SIM_GPUS=3, SWEEP_MAX_POW2=11)
        self.assertEqual([test["transfers"][0]["bytes"] for test in result["tests"]],
                         [KIB] * 3 + [2 * KIB] * 3)
        self.assertEqual(view(result, "subsets")["rows"],
                         [f"{size} G0->G0->G*: {peers}" for size in ("1K", "2K")
                          for peers in ("G1", "G2", "G1 G2")])

    def test_64_gpus(self):
        self.assertIn("max_peers", self.refusal("pcopy", "4K", env={"XB_SIM_GPUS": 64}))
        self.assertEqual([len(test) for test in self.transfers("pcopy", 1, 0, 62, XB_SIM_GPUS=64)],
                         [62] * 63 + [63])

    def test_refusals(self):
        for env, words in [
            ({"SWEEP_MIN": 3, "SWEEP_MAX": 2}, "min_peers (3) is above max_peers (2)"),
            ({"SWEEP_EXE": "C"}, "executors"),
            ({"SWEEP_SRC": "GG"}, "sources"),
            ({"SWEEP_SRC": "N", "SWEEP_EXE": "D"}, "make no transfer"),
        ]:
            with self.subTest(env):
                self.assertIn(words, self.refusal("one2all", "4K", env=env))


class Rings(Presets):
    def test_orders(self):
        for env, rings in [
            ({}, ["01234567"]),
            ({"STRIDE": 0}, ["01234567"]),
            ({"STRIDE": 3}, ["03614725"]),
            ({"STRIDE": -1}, ["07654321"]),
            ({"STRIDE": 2, "RING_SIZE": 4}, ["0246", "1357"]),
            ({"STRIDE": 4, "RING_SIZE": 4}, ["0415", "2637"]),
            ({"RING_SIZE": 2, "NUM_SUB_EXEC": 0}, ["01", "23", "45", "67"]),
        ]:
            with self.subTest(env):
                self.assertEqual(self.transfers("rings", **env),
                                 [[(f"G{a}->G{a}->G{b}", UNITS) for ring in rings
                                   for a, b in zip(ring, ring[1:] + ring[0])]])

    def test_variables(self):
        self.assertEqual(self.transfers("rings", USE_DMA_EXEC=1, USE_REMOTE_READ=1, MEM_TYPE=1),
                         [[(f"F{g}->D{(g + 1) % 8}->F{(g + 1) % 8}", 1) for g in GPUS]])
        (test,) = self.result("rings", "4K", env={"RING_SIZE": 3}, exit_code=3)["tests"]
        self.assertEqual(test["reason"], "8 GPUs do not divide into rings of 3")

    def test_a_missing_link_leaves_out_its_step(self):
        result = self.result("rings", "64K", env=NO_PEER)
        self.assertEqual([cell["status"] for cell in view(result, "steps")["cells"]],
                         ["skipped", "ok", "ok", "ok"])


class SmokeTest(Presets):
    def expected(self, parallel=True, counts=(1, UNITS), numbers=range(1, 17)):
        patterns = ["C{node}->{e}{g}->G{g}", "G{g}->{e}{g}->C{node}", "G{g}->{e}{g}->G{next}",
                    "G{g}->{e}{next}->G{next}"] + ["G{g}->{e}{g}->G{p}", "G{p}->{e}{g}->G{g}"] * 2
        tests = []
        for number, pattern in enumerate(patterns, 1):
            peers = GPUS if number > 4 else [None]
            workers = [("D", 1)] * (number in numbers)
            workers += [("G", count) for count in counts if number + 8 in numbers]
            for turn in [GPUS] if parallel and number not in (5, 6) else [[g] for g in GPUS]:
                tests += [[(pattern.format(e=e, g=g, p=p, node=g // 4, next=(g + 1) % 8),
                            max(1, count // len(peers))) for g in turn for p in peers]
                          for e, count in workers]
        return tests

    def test_transfers(self):
        for env, differences in [
            ({}, {}),
            ({"RUN_PARALLEL": 0, "GFX_SE_LIST": 24}, {"parallel": False, "counts": [24]}),
            ({"TEST_LIST": "dma"}, {"numbers": range(1, 9)}),
            ({"TEST_LIST": "gfx"}, {"numbers": range(9, 17)}),
            ({"TEST_LIST": "fast"}, {"numbers": (1, 2, 7, 8, 9, 10, 15, 16)}),
            ({"TEST_LIST": "3-5,16"}, {"numbers": (3, 4, 5, 16)}),
        ]:
            with self.subTest(env):
                self.assertEqual(self.transfers("smoketest", size="64K", **env),
                                 self.expected(**differences))

    def test_sizes_and_their_limits(self):
        env = {"TEST_LIST": "1,9", "XB_SIM_GPUS": 1}
        tests = self.result("dryrun", "smoketest", env=env)["tests"]
        self.assertEqual([[t["bytes"] for t in test["transfers"]] for test in tests],
                         [[KIB], [16 * MIB], [256 * MIB], [KIB], [16 * MIB], [],
                          [], [16 * MIB], [256 * MIB]])
        self.assertIn("SE_MAX_BYTES", tests[5]["reason"])
        self.assertIn("BLOCK_BYTES", tests[6]["reason"])

    def test_wrong_data_fails_every_cell(self):
        env = {"XB_SIM_GPUS": 2, "SIZE_LIST": "4K", "GFX_SE_LIST": 2}
        for damage, status, exit_code in ((None, "ok", 0), (0, "failed", 1)):
            result = self.result("smoketest", env={**env, "XB_DAMAGE": damage}, exit_code=exit_code)
            self.assertEqual([cell["status"] for cell in view(result, "checks")["cells"]],
                             [status] * 20)

    def test_batched_dma_takes_the_place_of_dma(self):
        env = {"XB_SIM_GPUS": 2, "SIZE_LIST": "4K", "GFX_SE_LIST": 2}
        plain, batched = ([t["executor"] for test in
                           self.result("smoketest", env={**env, "USE_BDMA": on})["tests"]
                           for t in test["transfers"] if t["verified"]] for on in (0, 1))
        self.assertEqual(set(plain), {"D0", "D1", "G0", "G1"})
        self.assertEqual(batched, [name.replace("D", "B") for name in plain])

    def test_refusals(self):
        self.assertIn("1001", self.refusal("smoketest", env={"SIZE_LIST": "1K,1001"}))

    def test_one_gpu_gets_no_test_that_needs_two(self):
        tests = self.planned("smoketest", size="64K", XB_SIM_GPUS=1)["tests"]
        self.assertEqual([test["status"] for test in tests], ["ok"] * 6)


class AnyMachine(Presets):
    def outcomes(self, preset, env, exit_code=0):
        """The reasons of the tests that were skipped. All others must have been verified."""
        tests = self.result(preset, "64K", env={**SHORT_SWEEP, **env}, exit_code=exit_code)["tests"]
        for test in tests:
            if test["status"] != "skipped":
                self.assertVerified(test)
        return [test["reason"] for test in tests if test["status"] == "skipped"]

    def test_too_few_gpus(self):
        for env, able in (({"XB_BACKEND": "none", "XB_SIM_NODES": None}, {"p2p"}),
                          ({"XB_SIM_GPUS": 1}, {"p2p", "smoketest"})):
            for preset in PRESETS:
                with self.subTest(preset, env=env):
                    reasons = self.outcomes(preset, env, 0 if preset in able else 3)
                    if preset not in able:
                        (reason,) = reasons
                        self.assertRegex(reason, "needs . GPUs?, but this machine has (no|1) GPU")

    def test_a_missing_link(self):
        # Of the 7 subsets of three peers, 4 hold GPU 1.
        skips = {"p2p": 4, "rwrite": 4, "pcopy": 4, "one2all": 4, "smoketest": 24}
        for preset in PRESETS:
            with self.subTest(preset):
                reasons = self.outcomes(preset, NO_PEER)
                self.assertEqual(sum("no peer access" in r for r in reasons), skips.get(preset, 0))

    def test_logical_gpus_on_one_card(self):
        env = {"XB_SIM_GPUS": 1, "XB_GPU_MAP": "0,0,0,0"}
        for preset in PRESETS[1:]:
            with self.subTest(preset):
                self.assertEqual(self.outcomes(preset, env), [])
        self.assertEqual(len(self.transfers("a2a", **env)[0]), 12)

    def test_a_size_sweep_is_refused_where_it_has_no_room(self):
        for preset in ("p2p", "a2a", "a2asweep", "rings"):
            self.assertIn("a size of 0", self.refusal(preset, 0))


class EditedPlans(Presets):
    def plan(self, inputs):
        return self.write("plan.yaml", "version: 1\ntests:\n  - generator: subsets\n"
                                       f"    matrix: {{{inputs}}}\n")

    def test_a_shown_preset_plans_the_same_tests(self):
        def essence(*args):
            tests = self.result("dryrun", *args, env=NO_PEER)["tests"]
            return [(test["status"], spelled(test), test["cells"]) for test in tests]

        for preset in PRESETS:
            with self.subTest(preset):
                shown = self.xferbench("show", preset, "64K", env=NO_PEER).stdout
                self.assertEqual(essence(self.write("shown.yaml", shown)), essence(preset, "64K"))

    def test_inputs_are_checked(self):
        inputs = ("work: copy, gpu: 1, min_peers: 7, max_peers: all, sub_executors: 2, dma: off, "
                  "gpu_memory: G, fine_grain: off")
        (test,) = self.result("dryrun", self.plan(inputs))["tests"]
        self.assertEqual(spelled(test), [(f"G1->G1->G{p}", 2) for p in GPUS if p != 1])
        for old, new, words in [
            ("gpu: 1, ", "", "needs a variable named gpu"),
            ("gpu: 1", "gpu: -1", "gpu must be a whole number from 0 to 63, not '-1'"),
            ("dma: off", "dma: maybe", "dma must be on or off"),
            ("work: copy", "work: move", "work must be write, copy or letters"),
            ("gpu_memory: G", "gpu_memory: C", "gpu_memory must be G, F, X or M"),
            ("sub_executors: 2", "sub_executors: many", "sub_executors must be all, best or"),
        ]:
            with self.subTest(words):
                self.assertRegex(self.refusal(self.plan(inputs.replace(old, new))),
                                 r"plan\.yaml:\d+:\d+: .*" + words)


if __name__ == "__main__":
    harness.main()
