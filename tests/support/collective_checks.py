"""What must hold for collectives between two ranks, with the fake library or the real one."""

import os
import signal

import op_plans
import ranks_case

OPERATIONS = ("all_reduce", "all_gather", "reduce_scatter", "broadcast", "all_to_all")


def collective(executor="G*", **keys):
    return {"op": "collective", "executor": executor, "calls": 3, **keys}


def every_collective(**keys):
    return [collective(operation=operation, in_place=in_place, **keys)
            for operation in OPERATIONS for in_place in (False, True)
            if not (in_place and operation == "all_to_all")]


def bus_factor(operation, members):
    """From nccl-tests' doc/PERFORMANCE.md."""
    if operation == "broadcast":
        return 1
    return (2 if operation == "all_reduce" else 1) * (members - 1) / members


class CollectiveChecks(op_plans.OpChecks):
    def assertBandwidths(self, test, members):
        self.assertEqual(len(test["transfers"]), members)
        for member in test["transfers"]:
            algorithm = member["buffer_bytes"] / member["latency_ns"]["median"]
            bus = algorithm * bus_factor(member["options"]["operation"], members)
            self.assertAlmostEqual(member["algorithm_gb_per_s"] / algorithm, 1, places=6)
            self.assertAlmostEqual(member["gb_per_s"]["median"] / bus, 1, places=6)
            self.assertIsNone(member["traffic_gb_per_s"])


class TwoRankChecks(CollectiveChecks):
    """A mix-in for a ranks_case.RanksCase and a process_case.Case, with one GPU in each rank."""

    def test_every_collective_verifies_alone_and_beside_a_copy(self):
        beside = [collective(bytes="256K"), {"route": "R1P0->R1D0->R1G0", "bytes": "2M"}]
        saturated = {"transfers": beside, "settings": {"saturate": "on"}}
        *alone, together = self.verify_plan([*every_collective(bytes=100004), saturated],
                                            "--iterations", 3)
        for test in alone:
            self.assertBandwidths(test, 2)
        first, second = (member for member in together["transfers"] if member["op"] != "stream")
        self.assertEqual(first["passes"], second["passes"])

    def test_damage_is_found(self):
        # The byte lies in the second member's part, where an operation has parts.
        for test in self.run_plan(every_collective(bytes="64K"), "--damage", 40001,
                                  "--continue-on-error", exit_code=1):
            self.assertRegex(test["reason"], "mismatch in destination 0 .* at byte offset 40000:")

    def test_a_killed_rank_is_named(self):
        plan = self.write("plan.yaml", op_plans.plan([collective(bytes="64K", calls=200)]))
        job, (_, other) = self.start_ranks(
            (*ranks_case.mpirun(2), "--enable-recovery"), plan, "--iterations", 0, "--timeout",
            self.timeout_s, "--output", "run.json", on_rank_1=self.on_rank.get(1, ":"))
        self.let_work(other, self.seconds_to_start)
        os.kill(other, signal.SIGKILL)
        _, messages, saved = self.finish(job)
        self.assertEqual(saved["status"], "failed")
        self.assertRegex(saved["reason"], r"rank 1 \(")
        self.assertNotIn("Sanitizer", messages)
