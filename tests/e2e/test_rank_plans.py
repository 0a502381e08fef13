"""Plans under a launcher: who reads them, who hears of mistakes, and which rank runs what."""

import csv
import pathlib
import re
import sys

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "support"))
import ranks_case  # noqa: E402

GPUS = {"XB_BACKEND": "sim", "XB_SIM_GPUS": 2}
ELSEWHERE = {1: "mkdir -p empty; cd empty"}
ONE_GPU = {1: "export XB_SIM_GPUS=1"}

MATRIX = """version: 1
settings: {size: 4K}
tests:
  - partial: on
    transfers:
      - {matrix: {r: ranks}, src: "R${r.next}G1", executor: G0, dst: G0}
"""

# In each test, one rank does all the work.
IDLE = """version: 1
settings: {size: 4K}
tests:
  - line: 1 1 (RANKC0->C0->C0)
  - line: 1 2 (RANKG0->G0->G1)
  - {line: 1 1 (RANKG0->D0->C0), settings: {verify: every, verify_sources: on}}
  - {line: 1 2 (RANKG0->G0->N), settings: {precision: 50}}
  - {line: 1 1 (RANKC0->C0->N), settings: {iterations: -1}}
  - {line: 1 2 (RANKG0->G0->G0), settings: {sub_iterations: 3}}
  - {line: 1 2 (RANKG0->G0->G0), settings: {buffers: 3}}
  - transfers: [{op: chase, src: RANKC0, executor: C0}]
  - transfers: [{op: launch, executor: RANKG0, dst: G0, bytes: 4}]
  - transfers: [{op: pin, method: mlock, src: RANKH0, executor: C0}]
"""


class Plans(ranks_case.RanksCase):
    def routes(self, *args, **options):
        return re.findall(r"^ +\d+ +(\S+->\S+)", self.xferbench(*args, **options).stdout, re.M)

    def test_only_rank_0_needs_the_file(self):
        # It is sent in several pieces, and its name is nearly a preset's.
        self.write("p2pp", "# padding\n" * 5000 + "1 1 (R1C0->C0->C0)\n")
        self.assertEqual(self.routes("p2pp", "4K", on_rank=ELSEWHERE), ["R1C0->R1C0->R1C0"])

    def test_standard_input_reaches_every_rank(self):
        self.assertEqual(self.routes("-", "4K", stdin="2 1 (R1C0->C0->N) (N->C0->C0)\n"),
                         ["R1C0->R1C0->N", "N->R0C0->R0C0", "N->R1C0->R1C0"])

    def test_a_mistake_keeps_its_place(self):
        self.write("bad.cfg", "\n1 1 (C0->Q0->C0)\n")
        message = self.refusal("bad.cfg", on_rank=ELSEWHERE)
        self.assertRegex(message, r"(?m)^(\w+: )*bad.cfg:2:10: expected an executor letter")

    def test_a_missing_file_ends_all(self):
        self.assertIn("missing.cfg", self.refusal("missing.cfg"))

    def test_a_rank_that_never_comes_to_the_plan_ends_all(self):
        for rank in (0, 1):
            message = self.refusal("cmdline", "4K", "1 1 (C0->C0->N)",
                                   on_rank={rank: "export NUM_WARMUPS=many"})
            self.assertIn("NUM_WARMUPS", message)

    def test_what_one_rank_lacks_ends_all(self):
        message = self.refusal("cmdline", "4K", "1 1 (G0->G0->G1)", env=GPUS, on_rank=ONE_GPU)
        self.assertRegex(message, r"rank 1 \(.*\): cmdline:1:6: memory G1 needs GPU 1")

    def test_wildcards_follow_each_ranks_devices(self):
        self.assertEqual(
            self.routes("cmdline", "4K", "1 1 (N->R*G0->G*)", env=GPUS, on_rank=ONE_GPU),
            ["N->R0G0->R0G0", "N->R0G0->R0G1", "N->R1G0->R1G0"])

    def test_a_rank_without_a_part_follows_a_sweep(self):
        done = self.xferbench("cmdline", 0, "1 1 (R1C0->C0->C0)", "--format", "csv",
                              env={"SWEEP_MAX_POW2": 12})
        sizes = {row["bytes"] for row in csv.DictReader(done.stdout.splitlines())}
        self.assertEqual(sizes - {""}, {"1024", "2048", "4096"})

    def test_a_rank_without_a_part_follows_every_way_of_sampling(self):
        for idle in (0, 1):
            self.write("idle.yaml", IDLE.replace("RANK", f"R{1 - idle}"))
            tests = self.result("idle.yaml", env=GPUS)["tests"]
            self.assertEqual([(test["status"], {t["rank"] for t in test["transfers"]})
                              for test in tests], [("ok", {1 - idle})] * IDLE.count("RANK"))

    def test_a_rank_that_has_no_transfer_left_follows_a_search(self):
        for line, args in (("1 0 (G1->G1->G0)", ()), ("1 1 (G1->G1->G0)", ("--saturate",))):
            tests = self.result("cmdline", "4K", line, *args, "--skip-unavailable", env=GPUS,
                                on_rank=ONE_GPU)["tests"]
            self.assertEqual([test["status"] for test in tests], ["ok", "skipped"])

    def test_saturate_balances_the_transfers_of_different_ranks(self):
        line = "-2 (R0G0->R0D0->R1G0 1 4M) (R1G0->R1D0->R0G0 1 1M)"
        (test,) = self.result("cmdline", line, "--saturate", env=GPUS)["tests"]
        self.assertVerified(test)
        long, short = (t["busy_ns"]["median"] * t["passes"] for t in test["transfers"])
        self.assertGreater(test["transfers"][1]["passes"], test["transfers"][0]["passes"])
        self.assertAlmostEqual(short / long, 1, delta=0.1)

    def test_a_shared_test_waits_for_ranks_with_more_tests_before_it(self):
        # The rank with one GPU skips the sweep of three sizes as one test.
        self.write("lines.cfg", "1 1 (N->G1->G0)\n-1 (R0C0->R0M0->R1C0 1 8K)\n" * 2)
        for more in (0, 1):
            tests = self.result("lines.cfg", 0, "--skip-unavailable",
                                env={**GPUS, "SWEEP_MAX_POW2": 12},
                                on_rank={1 - more: ONE_GPU[1]})["tests"]
            self.assertEqual([(t["rank"], t["bytes"]) for test in tests for t in test["transfers"]
                              if t["verified"]],
                             [(more, 1024), (more, 2048), (more, 4096), (0, 8192)] * 2)

    def test_a_matrix_over_ranks_and_a_partial_test(self):
        self.write("ring.yaml", MATRIX)
        self.assertEqual(self.routes("ring.yaml", env=GPUS),
                         ["R1G1->R1G0->R1G0", "R0G1->R0G0->R0G0"])
        self.assertEqual(self.routes("ring.yaml", env=GPUS, on_rank=ONE_GPU), ["R0G1->R0G0->R0G0"])

    def test_show_writes_one_plan_or_refuses(self):
        shown = self.xferbench("show", "4K", "1 1 (C0->C0->N)").stdout
        self.assertEqual(shown.count("version: 1"), 1)
        self.assertEqual(self.routes("-", stdin=shown), ["R0C0->R0C0->N", "R1C0->R1C0->N"])
        self.assertIn("a test that ranks share", self.refusal("show", "4K", "1 1 (R*C0->C0->N)"))


if __name__ == "__main__":
    ranks_case.main()
