"""The presets across ranks: their exact transfers, and their runs on simulated GPUs."""

import itertools
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
import ranks_case  # noqa: E402

NICS = {"XB_SIM_NICS": 2}
NO_GPU = {"XB_BACKEND": "none", "XB_SIM_GPUS": None}


def route(transfer):
    sources, destinations = ("".join(f"R{rank}{memory}" for rank, memory in
                                     zip(transfer[f"{end}_ranks"], transfer[end])) or "N"
                             for end in ("src", "dst"))
    return f"{sources} R{transfer['rank']}{transfer['executor']} {destinations}"


def routes(test):
    return [route(transfer) for transfer in test["transfers"]]


def ends(transfer):
    return tuple((transfer[f"{end}_ranks"][0], transfer[end][0]) for end in ("src", "dst"))


def gpus(ranks):
    return list(itertools.product(range(ranks), ("G0", "G1")))


def view(result, name):
    (found,) = (v for v in result["views"] if v["name"] == name)
    return found


class Case(ranks_case.RanksCase):
    variables = {**ranks_case.LAUNCHER, **harness.SIMULATOR, "XB_SIM_GPUS": 2}

    def planned(self, preset, *args, **options):
        return self.result("dryrun", preset, "4K", *args, **options)

    def only(self, preset, *args, **options):
        (test,) = self.planned(preset, *args, **options)["tests"]
        return test


class Pairs(Case):
    def assertRounds(self, tests, ranks):
        rounds = {}
        for test in tests:
            busy = [end for transfer in test["transfers"] for end in ends(transfer)]
            self.assertEqual(len(busy), len(set(busy)), test["name"])
            rounds.setdefault(test["name"].split(",")[0], set()).update(
                frozenset(rank for rank, _ in ends(transfer)) for transfer in test["transfers"])
        self.assertEqual(rounds.pop("within ranks"), {frozenset([r]) for r in range(ranks)})
        self.assertEqual(len(rounds), ranks - 1 + ranks % 2)
        for meetings in rounds.values():
            self.assertEqual(len(meetings), ranks // 2)
            self.assertEqual(len(frozenset.union(*meetings)), ranks // 2 * 2)
        self.assertCountEqual([ends(t) for test in tests for t in test["transfers"]],
                              itertools.permutations(gpus(ranks), 2))

    def test_every_ordered_pair_is_in_one_round_of_disjoint_ranks(self):
        for words, counts in ((["nicp2p"], (2, 5)), (["podp2p", "mode=one_way"], (3, 4))):
            for ranks in counts:
                with self.subTest(ranks):
                    self.assertRounds(self.planned(*words, ranks=ranks, env=NICS)["tests"], ranks)

    def test_the_variables_of_nicp2p(self):
        result = self.planned("nicp2p", env={
            **NICS, "NUM_QUEUE_PAIRS": 3, "USE_CPU_SRC_MEM": 1, "SRC_MEM_TYPE": 4,
            "DST_MEM_TYPE": 1, "USE_CPU_DST_MEM": 0, "USE_REMOTE_READ": 1, "PARALLEL_NODE": 0,
            "NIC_PARALLEL_LEVEL": 1, "OUTPUT_FORMAT": 0})
        self.assertEqual([len(test["transfers"]) for test in result["tests"]], [1] * 12)
        self.assertEqual(routes(result["tests"][8]), ["R0H0 R1I1.0 R1F1"])
        self.assertEqual(result["tests"][8]["transfers"][0]["sub_executors"], 3)
        self.assertEqual(result["tests"][8]["cells"][0]["row"], "R0I0 -> R1I1")
        self.assertEqual(view(result, "list")["title"], "Each pair, by RDMA reads")

    def test_ranks_with_unlike_devices(self):
        tests = self.planned("podp2p", "mode=two_way", "via=dma",
                             on_rank={1: "export XB_SIM_GPUS=1"})["tests"]
        self.assertEqual([routes(test) for test in tests],
                         [["R0G0 R0D0 R0G1", "R0G1 R0D1 R0G0"],
                          ["R0G0 R0D0 R1G0", "R1G0 R1D0 R0G0"],
                          ["R0G1 R0D1 R1G0", "R1G0 R1D0 R0G1"]])


class AllAtOnce(Case):
    def test_nicrings(self):
        self.assertEqual(routes(self.only("nicrings", ranks=3, env=NICS)),
                         [f"R{r}G{n} R{r}I{n}.{n} R{(r + 1) % 3}G{n}"
                          for n in range(2) for r in range(3)])
        self.assertEqual(
            routes(self.only("nicrings", env={**NICS, "USE_CPU_MEM": 1, "USE_RDMA_READ": 1}))[2],
            "R0C0 R1I1.1 R1C0")

    def test_one_rank_without_a_nic_makes_auto_take_mpi(self):
        options = {"env": NICS, "on_rank": {1: "unset XB_SIM_NICS"}}
        result = self.planned("nicrings", **options)
        self.assertEqual(routes(result["tests"][0])[:2], ["R0G0 R0M0 R1G0", "R1G0 R1M0 R0G0"])
        self.assertEqual(view(result, "steps")["title"], "Each rank to the next, by MPI")
        refused = self.planned("nicrings", "via=rdma", exit_code=None, **options)
        self.assertRegex(refused["tests"][0]["reason"], "NIC on every rank, but rank 1 .* none")

    def test_nica2a_in_planes_and_groups(self):
        test = self.only("nica2a", ranks=4, env={**NICS, "NUM_PLANES": 2, "PLANE_STRIDE": 2,
                                                 "NUM_GROUPS": 2, "GROUP_STRIDE": 2})
        self.assertEqual(routes(test), [f"R{a}G{n} R{a}I{n}.{n} R{b}G{n}" for n in range(2)
                                        for a, b in ((0, 2), (2, 0), (1, 3), (3, 1))])

    def test_a2a_n_takes_the_nearest_nics(self):
        test = self.only("a2a_n", env={**NICS, "XB_SIM_GPUS": 3, "CLOSEST_NIC": "1,1,0"})
        everyone = itertools.product(range(2), enumerate((1, 1, 0)))
        self.assertEqual(routes(test), [f"R{a}G{g} R{a}I{m}.{n} R{b}G{h}" for (a, (g, m)),
                                        (b, (h, n)) in itertools.permutations(everyone, 2)])

    def test_poda2a(self):
        self.assertEqual(routes(self.only("poda2a")),
                         [f"R{a}{g} R{a}{g} R{b}{h}"
                          for (a, g), (b, h) in itertools.permutations(gpus(2), 2)])
        test = self.only("poda2a", env={**NICS, "NUM_GROUPS": 2, "GROUP_STRIDE": 2,
                                        "A2A_MODE": "2:2", "NUM_QUEUE_PAIRS": 1})
        self.assertEqual(routes(test)[:4], ["R0G0R0G0 R0G0 R1G0R0G0", "R0G0 R0I0.0 R1G0",
                                            "R1G0R1G0 R1G0 R0G0R1G0", "R1G0 R1I0.0 R0G0"])

    def test_rings(self):
        self.assertEqual(routes(self.only("rings", "via=mpi", env={**NICS, "NUM_QUEUE_PAIRS": 2})),
                         ["R0G0 R0G0 R0G1", "R0G0 R0I0.1 R0G1", "R0G1 R0M0 R1G0",
                          "R0G1 R0I1.0 R1G0", "R1G0 R1G0 R1G1", "R1G0 R1I0.1 R1G1",
                          "R1G1 R1M0 R0G0", "R1G1 R1I1.0 R0G0"])


class Runs(Case):
    def assertRuns(self, preset, *args, title, **options):
        result = self.result(preset, "4K", *args, **options)
        self.assertTrue(result["tests"])
        for test in result["tests"]:
            self.assertVerified(test)
        self.assertTrue(result["views"][0]["title"].endswith(title), result["views"][0]["title"])
        return result

    def test_nic_presets_through_mpi(self):
        for preset in ("nicp2p", "nicrings", "a2a_n"):
            with self.subTest(preset):
                self.assertRuns(preset, title="by MPI")

    def test_wrong_bytes_fail_the_nic_presets(self):
        for preset in ("nicp2p", "nicrings", "nica2a"):
            with self.subTest(preset):
                result = self.result(preset, "4K", "--damage=0", exit_code=1)
                self.assertEqual(result["tests"][0]["error"], "mismatch")

    def test_without_a_gpu_they_use_host_memory(self):
        result = self.assertRuns("nica2a", title="by MPI", env=NO_GPU)
        self.assertEqual(routes(result["tests"][0]), ["R0C0 R0M0 R1C0", "R1C0 R1M0 R0C0"])

    def test_pod_presets(self):
        for preset in ("podp2p", "poda2a", "rings"):
            for via, title in (("mpi", "by MPI between ranks"), ("auto", "by kernel")):
                with self.subTest(preset=preset, via=via):
                    self.assertRuns(preset, f"via={via}", "sub_executors=2", title=title)

    def test_a_matrix_stands_in_the_order_of_its_devices(self):
        lines = self.xferbench("nicp2p", "4K", ranks=3, env={"NO_COLOR": 1}).stdout.splitlines()
        labels = [f"R{rank}{gpu}" for rank, gpu in gpus(3)]
        (top,) = (n for n, line in enumerate(lines) if "From \\ To" in line)
        self.assertEqual(lines[top].split()[3:], labels)
        self.assertEqual([line.split()[0] for line in lines[top + 2:top + 8]], labels)


class Alone(harness.Case):
    variables = {**harness.SIMULATOR, "XB_SIM_GPUS": 2}

    def test_what_is_lacking_is_named(self):
        for words, env, reason in [
            *(([preset], {}, "it needs RDMA NICs or 2 ranks")
              for preset in ("nicp2p", "nicrings", "nica2a", "a2a_n")),
            (["nicp2p", "via=mpi"], NICS, "MPI needs 2 ranks"),
            (["nicp2p"], {"XB_SIM_NICS": 1}, "it needs 2 NICs, but there is 1"),
            (["podp2p"], {"XB_SIM_GPUS": 1}, "it needs 2 GPUs, but this machine has 1"),
            (["poda2a"], NO_GPU, "it needs 2 GPUs"),
            (["poda2a", "groups=3"], {}, "2 devices do not divide into 3 groups"),
            (["poda2a", "groups=2"], {}, "no group has two devices"),
        ]:
            with self.subTest(words):
                (test,) = self.result("dryrun", *words, env=env, exit_code=None)["tests"]
                self.assertEqual(test["status"], "skipped")
                self.assertIn(reason, test["reason"])

    def test_refusals(self):
        for words, cause in [(["poda2a", "via=mpi", "mode=read"], "MPI can only copy"),
                             (["rings", "via=kernel", "dma=on"], "contradict"),
                             (["nicrings", "memory=4"], "a GPU's types are 0 to 3"),
                             (["nicp2p", "0"], "room for one size")]:
            self.assertIn(cause, self.refusal(*words))

    def test_queue_pairs_add_a_ring_of_nics_to_a2a(self):
        (test,) = self.result("dryrun", "a2a", env={**NICS, "NUM_QUEUE_PAIRS": 3})["tests"]
        self.assertEqual([(harness.route(t), t["sub_executors"]) for t in test["transfers"][2:]],
                         [("G0->I0.1->G1", 3), ("G1->I1.0->G0", 3)])
        (test,) = self.result("a2a", "4K", env={"NUM_QUEUE_PAIRS": 3})["tests"]
        self.assertEqual(len(test["transfers"]), 2)
        self.assertNote(test, "NIC")


if __name__ == "__main__":
    ranks_case.main()
