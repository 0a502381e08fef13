"""The presets that are YAML alone: their exact transfers on 8 GPUs and 2 nodes, and their runs."""

import itertools
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
from harness import KIB, MIB, route  # noqa: E402

GPUS = range(8)
UNITS = 132


class Presets(harness.Case):
    variables = {**harness.SIMULATOR, "XB_SIM_NODES": 2}

    def planned(self, *args, env=None):
        tests = self.result("dryrun", *args, env=env)["tests"]
        self.assertEqual({test["status"] for test in tests}, {"ok"})
        return tests

    def transfers(self, *args, env=None):
        """For each test, the route and count of each transfer."""
        return [[(route(t), t["sub_executors"]) for t in test["transfers"]]
                for test in self.planned(*args, env=env)]

    def own_settings(self, test, *keys):
        return tuple(test["settings"][key]["value"] for key in keys)


class Transfers(Presets):
    def test_scaling(self):
        def expected(counts, gpu, host="C", device="G"):
            targets = [f"{host}0", f"{host}1"] + [f"{device}{g}" for g in GPUS]
            return [[(f"{device}{gpu}->G{gpu}->{to}", n)] for n in counts for to in targets]

        self.assertEqual(self.transfers("scaling"), expected(range(1, 33), 0))
        self.assertEqual(self.transfers("scaling", "1M", 3, 5), expected([1, 2, 3], 5))
        env = {"SWEEP_MIN": 7, "SWEEP_MAX": 8, "LOCAL_IDX": 2, "CPU_MEM_TYPE": 1, "GPU_MEM_TYPE": 2}
        self.assertEqual(self.transfers("scaling", env=env), expected([7, 8], 2, "B", "X"))
        self.assertEqual(self.planned("scaling")[0]["transfers"][0]["bytes"], 64 * MIB)

    def test_schmoo(self):
        def expected(counts, gpu, near, far):
            ends = [(near, "N"), ("N", near), (near, near), (far, "N"), ("N", far), (near, far)]
            return [[(f"{src}->G{gpu}->{dst}", n)] for n in counts for src, dst in ends]

        self.assertEqual(self.transfers("schmoo"), expected(range(1, 33), 0, "G0", "G1"))
        self.assertEqual(self.transfers("schmoo", "1M", 3, 6, 2), expected([1, 2], 3, "G3", "G6"))
        self.assertEqual(self.transfers("schmoo", env={"SWEEP_MIN": 32, "USE_FINE_GRAIN": 1}),
                         expected([32], 0, "F0", "F1"))

    def test_gfxsweep(self):
        found = [(*self.own_settings(test, "gpu_block_size", "gpu_unroll"), route(t),
                  t["sub_executors"])
                 for test in self.planned("gfxsweep") for t in test["transfers"]]
        self.assertEqual(found, list(itertools.product(
            (256, 512, 768, 1024), (1, 2, 4, 8, 16), ["G0->G0->G0"], (4, 8, 16, 32, 64))))
        env = {"GFX_TRANSFER": "R0G1->R0G1->R0G2", "NUM_TRANSFERS": 2, "WAVE_ORDERS": "1,5",
               "WORDSIZES": 2, "TEMPORAL_MODES": 3, "BLOCKSIZES": 64, "UNROLLS": 3, "KERNELS": 1,
               "NUM_SUB_EXECS": 9}
        self.assertEqual(self.transfers("gfxsweep", env=env), [[("G1->G1->G2", 9)] * 2] * 2)
        self.assertEqual([self.own_settings(test, "gpu_wave_order", "gpu_word_size", "gpu_temporal",
                                            "gpu_kernel")
                          for test in self.planned("gfxsweep", env=env)],
                         [("ucw", 2, "both", "copy"), ("cwu", 2, "both", "copy")])

    def test_hbm(self):
        keys = ("gpu_block_size", "gpu_unroll", "gpu_word_size", "gpu_temporal")
        found = [(route(t), t["sub_executors"], *self.own_settings(test, *keys))
                 for test in self.planned("hbm") for t in test["transfers"]]
        self.assertEqual(found, list(itertools.product(
            [f"G{g}->G{g}->N" for g in GPUS], [UNITS], (256, 512), (16, 8, 4), (4, 2),
            ("none", "loads"))))
        (transfer,) = self.result("hbm", "4K", "gpu_list=0", "unrolls=4", "block_sizes=256",
                                  "element_bytes=16", "non_temporal=none", "prewarm_ms=0",
                                  "--cold=off")["tests"][0]["transfers"]
        self.assertEqual(transfer["buffers"], 3)
        env = {"GPU_INDICES": "1,6", "BLOCKSIZES": 128, "UNROLLS": 2, "ELEM_BYTES": 4,
               "TEMPORAL_MASK": 2, "MEM_TYPE": 1, "NUM_SUB_EXECS": 5, "NUM_BUFFERS": 4,
               "PREWARM_MSEC": 0}
        self.assertEqual(self.transfers("hbm", env=env), [[("F1->G1->N", 5)], [("F6->G6->N", 5)]])
        (transfer,) = self.result("hbm", "4K", env=env)["tests"][0]["transfers"]
        self.assertEqual(transfer["buffers"], 4)

    def test_overview(self):
        cpu = ["C0->C0->C0", "C0->C0->N", "N->C0->C0", "C1->C0->N", "N->C0->C1"]
        gpu = [["P0->#0->G0"], ["G0->#0->P0"], ["P0->#0->G0", "G0->#0->P0"], ["G0->#0->G0"],
               ["G0->#0->G1"], ["G0->#0->G1", "G1->#1->G0"]]
        expected = ([[r] for r in cpu] + [[r.replace("#", by) for r in test] for by in "DG"
                                          for test in gpu] + [["G0->G0->N"], ["N->G0->G0"]])
        self.assertEqual([[r for r, _ in test] for test in self.transfers("overview")], expected)

    def test_numa(self):
        env = {"HWLOC_SYNTHETIC": "pack:2 numa:1(memory=8GB) core:6 pu:1", "XB_SIM_NODES": None}
        matrix = [[(form.format(cores, memory), 6)] for cores in (0, 1) for memory in (0, 1)
                  for form in ("C{1}->C{0}->N", "N->C{0}->C{1}", "C{1}->C{0}->C{1}")]
        curves = [[(f"C{n}->C{n}->{dst}", threads)] for n in (0, 1) for dst in ("N", f"C{n}")
                  for threads in (1, 2, 4, 6)]
        self.assertEqual(self.transfers("numa", env=env), matrix + curves)

    def test_sizes(self):
        found = [(route(t), t["bytes"]) for test in self.planned("sizes", "24K", "4K", 3)
                 for t in test["transfers"]]
        self.assertEqual(found, list(itertools.product(
            ["C0->C0->C0", "P3->D3->G3", "G3->D3->P3", "G3->G3->G3"],
            [4 * KIB, 8 * KIB, 16 * KIB, 24 * KIB])))

    def test_a_range_that_runs_backwards(self):
        self.assertIn("sizes: size must be at least 4K, not 1K", self.refusal("sizes", "1K"))
        self.assertIn("blocks", self.refusal("scaling", "1M", 4, env={"SWEEP_MIN": 5}))

    def test_links(self):
        expected = []
        for by in "DG":
            up = [f"P{g}->{by}{g}->G{g}" for g in GPUS]
            down = [f"G{g}->{by}{g}->P{g}" for g in GPUS]
            for g in GPUS:
                expected += [[up[g]], [down[g]], [up[g], down[g]]]
            expected += [up, down, up + down]
            for a, b in itertools.permutations(GPUS, 2):
                for src, dst in ((a, b), (b, a)):
                    own = f"G{src}->{by}{a}->G{dst}"
                    expected += [[own], [own, f"G{dst}->{by}{b}->G{src}"]]
            for g in GPUS:
                expected += [[form.format(g=g, p=p, by=by) for p in GPUS if p != g]
                             for form in ("G{p}->{by}{p}->G{g}", "G{p}->{by}{g}->G{g}",
                                          "G{g}->{by}{g}->G{p}", "G{g}->{by}{p}->G{p}")]
        self.assertEqual([[r for r, _ in test] for test in self.transfers("links", "1M")], expected)


class Runs(Presets):
    def test_pairs_without_a_diagonal_have_their_columns_in_order(self):
        for preset in ("a2a", "links"):
            text = self.xferbench(preset, "4K", env={"XB_SIM_GPUS": 3}).stdout
            self.assertRegex(text, r"(To|Peer) +G0 +G1 +G2")
            self.assertNotRegex(text, r"G2 +G0")

    SMALL = {"scaling": ["64K", 2], "schmoo": ["64K", 0, 1, 2], "hbm": ["16K", "prewarm_ms=0"],
             "gfxsweep": ["16K", "block_counts=3"], "overview": ["64K"], "numa": ["64K"],
             "sizes": ["16K"], "links": ["16K"]}
    NEED_A_GPU = {"scaling", "schmoo", "hbm", "gfxsweep", "links"}

    def test_they_finish_on_any_machine_and_give_reasons(self):
        # A small cache keeps the rings of the cold tests short.
        host = {"HWLOC_SYNTHETIC": "numa:1 l3:1(size=1048576) core:2 pu:1"}
        for preset, args in self.SMALL.items():
            for env in ({"XB_SIM_GPUS": 3, "XB_SIM_FAULT": "nopeer:0-1"}, {"XB_SIM_GPUS": 1},
                        {"XB_BACKEND": "none"}):
                nothing = "XB_BACKEND" in env and preset in self.NEED_A_GPU
                with self.subTest(preset, env=env):
                    result = self.result(preset, *args, env={**host, **env},
                                         exit_code=3 if nothing else 0)
                    for test in result["tests"]:
                        if test["status"] == "skipped":
                            self.assertRegex(test["reason"], "GPU|node")
                        else:
                            self.assertVerified(test)


if __name__ == "__main__":
    harness.main()
