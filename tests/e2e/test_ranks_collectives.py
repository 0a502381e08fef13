"""Collectives between ranks, through the simulator's fake of the library."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
import process_case  # noqa: E402
import ranks_case  # noqa: E402
from collective_checks import TwoRankChecks, collective  # noqa: E402


class Ranks(TwoRankChecks, ranks_case.RanksCase, process_case.Case):
    variables = {**ranks_case.LAUNCHER, **harness.SIMULATOR, "XB_SIM_GPUS": 1}
    on_rank = {}
    timeout_s = 2
    seconds_to_start = 0.3

    def test_the_preset_forms_its_groups_from_every_ranks_gpus(self):
        tests = self.result("allreduce", 64, "smallest=64", "groups=rail", ranks=3,
                            env={"XB_SIM_GPUS": 2})["tests"]
        self.assertEqual([(member["rank"], member["executor"], member["kernel"][-6:])
                          for member in tests[0]["transfers"]],
                         [(rank, gpu, f"{rank} of 3") for rank in range(3) for gpu in ("G0", "G1")])

    def test_the_preset_does_not_pass_a_rank_with_fewer_gpus(self):
        tests = self.result("allreduce", 8, on_rank={0: "export XB_SIM_GPUS=2"},
                            exit_code=3)["tests"]
        self.assertRegex(tests[0]["reason"], r"R1G1.* rank 1 \(.*\) has 1 GPU")

    def test_a_rank_without_the_library_stops_only_the_groups_that_it_is_in(self):
        without, within = self.run_plan(
            [collective(bytes=64), collective("R0G*", bytes=64)], exit_code=1,
            env={"XB_SIM_GPUS": 2}, on_rank={1: "export XB_SIM_FAULT=nonccl"})
        self.assertRegex(without["reason"], r"rank 1 \(.*NCCL is not installed")
        self.assertVerified(within)


if __name__ == "__main__":
    ranks_case.main()
