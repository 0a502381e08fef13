"""A soak and a peer check under a launcher."""

import json
import socket
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
import ranks_case  # noqa: E402

HOST = socket.gethostname()
PLAN = """version: 1
tests:
  - {name: own, transfers: [{route: G0->D0->G1}]}
  - {name: shared, transfers: [{route: R0C0->R0M0->R1C0}]}
"""
CORRUPT = "export XB_SIM_FAULT=corrupt"


class Case(ranks_case.RanksCase):
    variables = {**ranks_case.LAUNCHER, **harness.SIMULATOR, "XB_SIM_GPUS": 2, "XB_SIZE": "16K"}

    def saved(self, *args, **options):
        """Returns the text and the JSON of a run, which must render alike once it is saved."""
        done = self.xferbench(*args, "--output", "run.json", **options)
        self.assertEqual(self.report("text"), done.stdout)
        return done.stdout, json.loads((self.folder / "run.json").read_text())

    def report(self, form):
        return harness.Case.xferbench(self, "report", "run.json", "--format", form).stdout


class Soak(Case):
    def test_each_rank_has_a_series_and_so_has_a_shared_test(self):
        _, result = self.saved(self.write("plan.yaml", PLAN), "--soak", 0.5)
        tests, rounds = result["tests"], result["soak"]["rounds"]
        self.assertEqual([test["name"] for test in tests], ["R0: own", "R1: own", "shared"])
        self.assertGreaterEqual(result["elapsed_s"], 0.5)
        measured = [test["soak"]["whole"]["measured"] for test in tests]
        self.assertIn(measured, ([rounds] * 3, [rounds, rounds, rounds - 1]))
        for test in tests:
            self.assertVerified(test)

    def test_every_rank_that_fails_is_named_and_all_stop(self):
        _, result = self.saved(self.write("plan.yaml", PLAN), "--soak", "1h", ranks=3,
                               on_rank={1: CORRUPT, 2: CORRUPT}, exit_code=1)
        self.assertEqual([test["status"] for test in result["tests"]],
                         ["ok", "failed", "failed", "skipped"])
        for rank in (1, 2):
            self.assertRegex(result["tests"][rank]["reason"],
                             rf"^in round 1, at [\d.]+ s: rank {rank} \({HOST}\): .*mismatch")

    def test_a_later_failure_on_another_rank_stops_it_too(self):
        # The limit holds while the link is slow, which on rank 1 is only in the first round.
        slow = {"XB_SIM_FAULT": "slow:0-1", "XB_SIZE": "1M"}
        done = harness.Case.xferbench(self, "cmdline", "1 1 G0 D0 G1", "--format=json", env=slow)
        most = 1.01 * json.loads(done.stdout)["tests"][0]["transfers"][0]["gb_per_s"]["median"]
        limited = f"G1, expect: {{max_gb_per_s: {most}}}}}"
        plan = self.write("plan.yaml", PLAN.replace("G1}", limited))
        _, result = self.saved(plan, "--soak", "1h", env=slow, exit_code=1,
                               on_rank={1: "export XB_SIM_FAULT=flaky:0-1"})
        self.assertRegex(result["tests"][1]["reason"], rf"^in round 2, .*: rank 1 \({HOST}\): ")
        self.assertEqual(result["soak"]["failed_test"], 2)
        self.assertEqual([test["soak"]["whole"]["rounds"] for test in result["tests"]], [2, 2, 1])

    def test_ranks_must_agree_on_the_time(self):
        message = self.refusal("cmdline", "4K", "1 1 (C0->C0->C0)", on_rank={0: "export XB_SOAK=9"})
        self.assertEqual(message.count("different times to soak"), 1)


class PeerCheck(Case):
    def test_ranks_pass_together_and_staged_pairs_are_noted(self):
        text, result = self.saved("peercheck", "4K", on_rank={1: "export XB_SIM_FAULT=nopeer:0-1"})
        self.assertEqual((result["status"], result["verdict"]), ("ok", "pass"))
        self.assertIn("on 2 ranks: pass", text)
        self.assertNote(result, f"rank 1 ({HOST}): 2 of 2 pairs are staged")

    def test_each_fault_is_named_with_its_rank_in_every_format(self):
        faults = {1: "export XB_SIM_GPUS=3 XB_SIM_FAULT=lost:2", 2: CORRUPT}
        text, result = self.saved("peercheck", "4K", ranks=3, on_rank=faults, exit_code=1)
        self.assertEqual([rank["verdict"] for rank in result["health"]["fleet"]["ranks"]],
                         ["pass", "fail", "fail"])
        self.assertEqual({(finding["rank"], finding["cause"])
                          for finding in result["health"]["findings"]
                          if finding["verdict"] == "fail"}, {(1, "lost_gpu"), (2, "wrong_data")})
        self.assertIn(f"Hosts to drain: {HOST}\n", text)
        self.assertRegex(self.report("line"), f"^FAIL {HOST} 0000:12:00.0 GPU lost")
        for form in ("text", "html", "csv", "junit"):
            self.assertIn(f"{HOST} (rank 2)", self.report(form), form)

    def test_a_rank_that_could_not_check_a_pair_withholds_the_pass(self):
        text, _ = self.saved("peercheck", "4K", on_rank={1: "export XB_SIM_FAULT=alloc:0"},
                             exit_code=3)
        self.assertIn("No host to drain", text)
        _, result = self.saved("peercheck", "4K", on_rank={1: "export XB_SIM_GPUS=1"}, exit_code=3)
        self.assertEqual(result["verdict"], "not_judged")
        self.assertIn(f"rank 1 ({HOST}): it needs two GPUs", result["reason"])


if __name__ == "__main__":
    ranks_case.main()
