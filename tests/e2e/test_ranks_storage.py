"""Under a launcher, each rank has its own storage paths."""

import csv
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import ranks_case  # noqa: E402


class OwnPaths(ranks_case.RanksCase):
    variables = {**ranks_case.RanksCase.variables, "XB_BACKEND": "none"}

    def test_each_ranks_paths_reach_the_reports(self):
        for name in "abc":
            (self.folder / name).mkdir()
        result = self.result("cmdline", "64K", "1 1 (R*S*->F0->C0)", "--output=run.txt",
                             on_rank={0: "export TB_STORAGE_PATHS=a",
                                      1: "export TB_STORAGE_PATHS=b,c"})
        (test,) = result["tests"]
        self.assertVerified(test)
        self.assertEqual([(row["rank"], row["src"], row["storage"]["path"],
                           row["latency_ns"]["p99"] > 0) for row in test["transfers"]],
                         [(0, ["S0"], "a", True), (1, ["S0"], "b", True), (1, ["S1"], "c", True)])
        self.assertRegex((self.folder / "run.txt").read_text(),
                         r"R0S0 .* a\n +R1S0 .* b\n +R1S1 .* c\n")

    def test_a_shared_drive_has_a_note(self):
        for other, is_shared in ((".", True), ("/dev/shm", False)):
            result = self.result("cmdline", "4K", "1 1 (R*S0->F0->C0)",
                                 on_rank={0: "export TB_STORAGE_PATHS=.",
                                          1: f"export TB_STORAGE_PATHS={other}"})
            if not result["machine"]["storage"][0]["device"]:
                self.skipTest("the scratch folder is on no known drive")
            self.assertEqual(any("on the same drive" in note for note in result["notes"]),
                             is_shared)

    def test_rank_0_needs_no_path(self):
        table = self.xferbench("cmdline", "64K", "1 1 (R1C0->F0->S0)", "--format=csv",
                               on_rank={1: "export TB_STORAGE_PATHS=."}).stdout
        row = next(csv.DictReader(table.splitlines()))
        self.assertEqual((row["rank"], row["storage_path"], row["verified"]), ("1", ".", "true"))


if __name__ == "__main__":
    ranks_case.main()
