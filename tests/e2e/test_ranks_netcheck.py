"""netcheck from end to end, with ranks that each have a host name of their own.

Their figures are those of shared memory on a busy machine, so no test here leans on them.
"""

import json
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
import ranks_case  # noqa: E402
from nic_trees import INFINIBAND, Tree  # noqa: E402

needs_hosts = unittest.skipUnless(ranks_case.can_name_hosts(), "no rank can have its own host name")


class Alone(harness.Case):
    def test_one_process_is_not_judged(self):
        done = self.xferbench("netcheck", "--format", "line", exit_code=3)
        self.assertRegex(done.stdout, "^NOT_JUDGED a network needs two hosts")

    def test_what_it_cannot_judge_is_refused(self):
        for flags, words in ((("--limit-peer", 5), "inside of a host"),
                             (("--min-gpus", 8), "inside of a host"),
                             (("--soak", "1s"), "no soak"), (("--size", 0), "a size of 0")):
            self.assertIn(words, self.refusal("netcheck", *flags))

    def test_it_has_no_plan_to_show(self):
        self.assertIn("show cannot write netcheck", self.refusal("show", "netcheck"))


class Ranks(ranks_case.RanksCase):
    variables = {**ranks_case.LAUNCHER, **harness.SIMULATOR, "XB_SIM_GPUS": 1}

    def netcheck(self, *args, **options):
        text = self.xferbench("netcheck", "64K", "--output", "net.json", *args,
                              on_rank={1: ranks_case.ELSEWHERE}, **options).stdout
        return text, json.loads((self.folder / "net.json").read_text())

    def alone(self, *args, **options):
        return harness.Case.xferbench(self, *args, **options).stdout

    def test_ranks_of_one_host_earn_no_pass(self):
        result = self.result("netcheck", exit_code=3)
        self.assertEqual(result["verdict"], "not_judged")
        self.assertIn("shared memory is no network", result["reason"])

    @needs_hosts
    def test_it_measures_both_memories_and_an_all_reduce_and_is_saved_whole(self):
        text, result = self.netcheck(ranks=3, exit_code=None, env={"NCCL_IB_DISABLE": 1})
        network = result["health"]["network"]
        self.assertNotEqual(result["verdict"], "pass")
        self.assertEqual([port["rank"] for port in network["ports"]], [0, 1])
        first = network["meetings"][0]
        self.assertGreater(min(*first["host_gb_per_s"], *first["gpu_gb_per_s"],
                               first["round_trip_us"]), 0)
        self.assertEqual((network["all_reduce"]["gpus"], network["all_reduce"]["variables"]),
                         (3, ["NCCL_IB_DISABLE=1"]))
        self.assertTrue(0 < network["all_reduce"]["bus_gb_per_s"] <= 1.5)
        self.assertIn("Measured by MPI from host and GPU memory", text)
        self.assertEqual(self.alone("report", "net.json", exit_code=None), text)
        again = json.loads(self.alone("report", "net.json", "--judge", "--format", "json",
                                      exit_code=None))
        self.assertEqual(again["health"], result["health"])
        fleet = json.loads(self.alone("fleet", "net.json", "--format", "json", exit_code=3))
        self.assertEqual([rank["preset"] for rank in fleet["health"]["fleet"]["ranks"]],
                         ["netcheck"] * 3)

    @needs_hosts
    def test_wrong_data_fails_the_network_and_blames_neither_of_two_hosts(self):
        text, result = self.netcheck("--damage", 4, exit_code=1)
        self.assertEqual(result["health"]["findings"][0]["cause"], "wrong_data")
        self.assertEqual(result["health"]["fleet"]["drain"], [])
        self.assertIn("All-reduce was not run", text)

    @needs_hosts
    def test_a_port_that_is_down_drains_its_host_and_a_later_healthcheck_does_not_hide_it(self):
        scripts = {}
        for rank, state in enumerate(("4: ACTIVE", "1: DOWN", "4: ACTIVE")):
            files = {**INFINIBAND, "ports/1/counters/symbol_error": "900"}
            tree = Tree(self.folder / f"tree{rank}",
                        {"mlx5_0": files, "mlx5_1": {**files, "ports/1/state": state}})
            scripts[rank] = (f"export HWLOC_FSROOT={tree.root}; " +
                             ranks_case.ELSEWHERE.replace("elsewhere", f"node{rank}"))
        self.xferbench("netcheck", "64K", "via=mpi", "all_reduce=off", "--output", "net.json",
                       ranks=3, on_rank=scripts, exit_code=1)
        health = json.loads((self.folder / "net.json").read_text())["health"]
        self.assertIn((1, "mlx5_1 port down"),
                      [(finding["rank"], finding["brief"]) for finding in health["findings"]])
        self.assertEqual([(port["counters_read"], port["rises"])
                          for port in health["network"]["ports"] if port["nic"] == "mlx5_0"],
                         [(1, [])] * 3)
        later = json.loads(self.alone("healthcheck", "64K", "--limit-gpu-memory", 0.001, "--format",
                                      "json", exit_code=None, env={"NUM_CPU_DEVICES": 0}))
        later["machine"]["host"] = "node1"
        self.write("later.json", json.dumps(later))
        fleet = json.loads(self.alone("fleet", "net.json", "later.json", "--format", "json",
                                      exit_code=1))["health"]["fleet"]
        self.assertIn("node1", fleet["drain"])
        self.assertEqual([rank["preset"] for rank in fleet["ranks"] if rank["host"] == "node1"],
                         ["healthcheck", "netcheck"])


if __name__ == "__main__":
    ranks_case.main()
