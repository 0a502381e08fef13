"""Ping-pongs between the GPUs of different ranks, and the latency presets that use them."""

import itertools
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import ranks_case  # noqa: E402

ONE = "1 1 (N->R0G0->R1G1)+5(N->R1G1->R0G0)"
# Flags with the other half, with their own half, both on the pong's GPU, and both on the ping's.
EVERY_WAY = ("4 1 (N->R0G0->R1G1)+5(N->R1G1->R0G0) (N->R1G0->G0)+5(N->R0G1->G1) "
             "(N->R0G1->R1G1)+5(N->R1G1->G1) (N->R1G1->G1)+5(N->R0G0->R1G1)")
TRANSFERBENCH = {"XB_DIALECT": "transferbench"}
ACROSS = "across_ranks=on"
GPUS = ["R0G0", "R0G1", "R1G0", "R1G1"]


def pairs(result):
    def ranked(name, transfer):
        return name if name[0] == "R" else f"R{transfer['rank']}{name}"

    return [(ranked(t["executor"], t), ranked(t["options"]["partner"], t))
            for test in result["tests"] for t in test["transfers"]]


class Case(ranks_case.RanksCase):
    variables = {**ranks_case.RanksCase.variables, "XB_BACKEND": "sim", "XB_SIM_GPUS": 2}

    def assertLaps(self, test, laps):
        self.assertEqual({(t["verified"], run["operations"])
                          for t in test["transfers"] for run in t["runs"]}, {(True, laps)})


class Op(Case):
    def test_every_place_of_the_flags_by_ipc_and_by_fabric(self):
        for env, words in (({}, "by IPC"), ({"XB_FABRIC_HANDLES": "on"}, "by a fabric handle")):
            test = self.measure(EVERY_WAY, env=env)
            self.assertLaps(test, 5)
            self.assertNote(test, words)
            self.assertEqual([t["options"]["partner"] for t in test["transfers"]],
                             ["R1G1", "R0G1", "R1G1", "R0G0"])

    def test_a_plan_names_the_partners_rank_and_the_model_times_it_as_a_peer(self):
        self.write("plan.yaml", """version: 1
tests:
  - transfers: [{op: pingpong, route: G0->R0G0->R1G3, partner: R1G3, laps: 20}]
  - transfers: [{op: pingpong, route: G0->R0G0->G1, partner: R0G1, laps: 20}]
""")
        far, near = (test["transfers"][0] for test in
                     self.result("plan.yaml", on_rank={1: "export XB_SIM_GPUS=4"})["tests"])
        self.assertEqual((far["options"]["partner"], near["options"]["partner"]), ("R1G3", "G1"))
        self.assertAlmostEqual(far["latency_ns"]["median"] / near["latency_ns"]["median"], 1, 2)

    def test_a_partners_rank_does_not_move_the_whole_route(self):
        self.write("plan.yaml", "version: 1\ntests: [{transfers: "
                                "[{op: pingpong, route: G0->G0->G1, partner: R1G1}]}]")
        self.assertIn("the route must name one too", self.refusal("plan.yaml"))

    def test_each_rank_checks_the_flag_that_it_holds(self):
        test = self.measure(ONE, "--damage", 0, exit_code=1)
        self.assertRegex(test["reason"], "rank 1 .*mismatch in destination")

    def test_a_half_that_hangs_ends_the_test_on_both_ranks(self):
        test = self.measure(ONE, "--timeout", 1, on_rank={1: "export XB_SIM_FAULT=hang"},
                            exit_code=1)
        self.assertIn("ping-pong stalled", test["reason"])


class Presets(Case):
    variables = {**Case.variables, "NUM_LAPS": 3}

    def test_ranks_are_paired_only_if_asked(self):
        self.assertEqual(pairs(self.result("dryrun", "one2all_latency", ACROSS)),
                         list(itertools.permutations(GPUS, 2)))
        self.assertEqual(pairs(self.result("dryrun", "a2a_latency")),
                         [("R0G0", "R0G1"), ("R0G1", "R0G0"), ("R1G0", "R1G1"), ("R1G1", "R1G0")])

    def test_a_pair_without_peer_access_costs_no_other(self):
        result = self.result("a2a_latency", ACROSS, on_rank={1: "export XB_SIM_FAULT=nopeer:0-1"})
        self.assertEqual(pairs(result), [pair for pair in itertools.permutations(GPUS, 2)
                                         if set(pair) != {"R1G0", "R1G1"}])
        self.assertLaps(result["tests"][0], 3)

    def test_two_lone_gpus_that_cannot_connect_are_no_success(self):
        self.xferbench("a2a_latency", exit_code=2,
                       env={**TRANSFERBENCH, "XB_SIM_GPUS": 1, "GPU_MEM_TYPE": 1})

    def test_too_long_a_ring_is_held_to_the_gpus_of_all_ranks(self):
        printed = self.xferbench("dryrun", "ring_latency", ACROSS, "ring_size=8", exit_code=3)
        self.assertIn("4 GPUs do not divide into rings of 8", printed.stdout)

    def test_transferbench_has_a_figure_for_every_pair(self):
        printed = self.xferbench("p2p_latency", env=TRANSFERBENCH).stdout
        self.assertRegex(printed, r"\n   R1 GPU 00( +\d\.\d{3}){4}\n")
        self.assertIn(" us over 12 pairs\n", printed)
        self.assertNotIn("N/A", printed)

    def test_a_pair_that_cannot_connect_is_not_a_failure(self):
        printed = self.xferbench("p2p_latency", env={**TRANSFERBENCH, "XB_SIM_GPUS": 1,
                                                     "XB_SIM_FAULT": "noipc,nofabric"}).stdout
        self.assertRegex(printed, r"\n   R1 GPU 00 +N/A +\d\.\d{3}\n")
        self.assertRegex(printed, r"(?s)\[WARN\] 2 cross-rank pair.*no IPC")

    def test_a_ring_keeps_the_hops_that_cannot_run(self):
        printed = self.xferbench("ring_latency", env={**TRANSFERBENCH, "GPU_MEM_TYPE": 1,
                                                      "STRIDE": 3}).stdout
        for words in ("[WARN] 2 cross-rank pair(s) are shown as N/A", "1 parallel ring of 4",
                      "RING_SIZE            =            4 ",
                      "\nRing 00: R0 GPU 00 -> R1 GPU 01 -> R1 GPU 00 -> R0 GPU 01 -> R0 GPU 00\n",
                      "(G) memory", " us over 2 pairs\n"):
            self.assertIn(words, printed)

    def test_hosts_are_paired_only_as_one_pod(self):
        if not ranks_case.can_name_hosts():
            self.skipTest("a process cannot be given a host name of its own")
        apart = {"on_rank": {1: ranks_case.ELSEWHERE}}
        in_a_pod = self.result("dryrun", "a2a_latency", env=TRANSFERBENCH, **apart)
        self.assertEqual(pairs(in_a_pod), list(itertools.permutations(GPUS, 2)))
        printed = self.xferbench("a2a_latency", env={**TRANSFERBENCH, "XB_SIM_MACHINE": "mesh"},
                                 **apart).stdout
        self.assertIn("[WARN] 8 cross-rank pair(s) are shown as N/A", printed)
        self.assertIn(" us over 4 pairs\n", printed)
        result = self.result("ring_latency", ACROSS, "single_pod=on", **apart)
        self.assertEqual(pairs(result), list(zip(GPUS, GPUS[1:] + GPUS[:1])))
        self.assertLaps(result["tests"][0], 3)
        self.assertNote(result["tests"][0], "by a fabric handle")


if __name__ == "__main__":
    ranks_case.main()
