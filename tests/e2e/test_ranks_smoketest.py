"""The smoke test of several ranks, and the presets that fail if ranks cannot share memory."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
import ranks_case  # noqa: E402

DIALECT = {"XB_DIALECT": "transferbench"}
CUT_OFF = {"XB_SIM_FAULT": "noipc,nofabric"}


def routes(test):
    return [f"R{t['src_ranks'][0]}{t['src'][0]} R{t['rank']}{t['executor']} "
            f"R{t['dst_ranks'][0]}{t['dst'][0]}" for t in test["transfers"]]


def failed_numbers(result):
    return {int(test["name"].split()[0]) for test in result["tests"] if test["status"] == "failed"}


class Smoketest(ranks_case.RanksCase):
    variables = {**ranks_case.LAUNCHER, **harness.SIMULATOR, "XB_SIM_GPUS": 2, "SIZE_LIST": "4K",
                 "GFX_SE_LIST": 4}

    def environment(self, env=None):
        """The dialect leaves a log of its failures in the temporary folder."""
        return {**super().environment(env), "TMPDIR": str(self.folder)}

    def test_it_copies_between_all_gpus_of_all_ranks(self):
        result = self.result("smoketest", on_rank={1: "export XB_SIM_GPUS=1"})
        tests = {test["name"].replace(" 4K", ""): test for test in result["tests"]}
        for test in tests.values():
            self.assertVerified(test)
        self.assertEqual(routes(tests["3 peer write, DMA"]),
                         ["R0G0 R0D0 R0G1", "R0G1 R0D1 R1G0", "R1G0 R1D0 R0G0"])
        self.assertEqual(routes(tests["12 peer read, G:4"]),
                         ["R0G0 R0G1 R0G1", "R0G1 R1G0 R1G0", "R1G0 R0G0 R0G0"])
        self.assertEqual(routes(tests["14 gather, R1G0, G:4"]),
                         ["R0G0 R1G0 R1G0", "R0G1 R1G0 R1G0", "R1G0 R1G0 R1G0"])
        self.assertEqual(len(set(routes(tests["7 all-to-all write, DMA"]))), 9)

    def test_it_fails_if_the_ranks_cannot_share_memory(self):
        for env in ({}, DIALECT):
            result = self.result("smoketest", env={**CUT_OFF, **env}, exit_code=1)
            self.assertEqual(failed_numbers(result), set(range(1, 17)) - {1, 2, 9, 10})

    def test_the_dialect_has_its_table_and_last_line(self):
        env = {**DIALECT, "TEST_LIST": "1,3"}
        self.assertRegex(self.xferbench("smoketest", env=env).stdout,
                         r"(?s) total across 2 rank.*\|  03  \|  \*  \|.*\nAll tests passed\n")
        text = self.xferbench("smoketest", env={**env, **CUT_OFF}, exit_code=1).stdout
        self.assertRegex(text, r"(?s)\|  03  \|  F  \|.*\n\[WARN\] 1 Tests FAILED\n")
        (log,) = self.folder.glob("transferbench_smoketest_*.log")
        self.assertIn("Test 3 peer write", log.read_text())

    def test_a_link_that_only_rank_1_lacks_fails_the_dialects_presets(self):
        options = {"env": DIALECT, "on_rank": {1: "export XB_SIM_FAULT=nopeer:0-1"}, "exit_code": 1}
        result = self.result("smoketest", "4K", **options)
        self.assertEqual(failed_numbers(result), set(range(1, 17)) - {1, 2, 9, 10})
        for preset in ("a2a", "poda2a"):
            self.assertRegex(self.xferbench(preset, "4K", **options).stdout,
                             r"\[ERROR\] rank 1 .*no peer access")

    def test_the_dialects_pod_presets_fail_if_the_ranks_cannot_share_memory(self):
        for preset in ("podp2p", "poda2a", "rings"):
            done = self.xferbench(preset, "4K", env={**DIALECT, **CUT_OFF}, exit_code=1)
            self.assertIn("no IPC", done.stdout)

    def test_a_rank_without_a_gpu_is_refused(self):
        self.assertRegex(self.refusal("smoketest", on_rank={1: "export XB_BACKEND=none"}),
                         r"needs a GPU on every rank, but rank 1 \(.*\) has no GPU")

    def test_only_ordinary_memory_crosses(self):
        result = self.result("smoketest", env={"GPU_MEM_TYPE": 3, "TEST_LIST": 11})
        self.assertEqual(routes(result["tests"][0])[:2], ["R0M0 R0G0 R0M1", "R0M1 R0G1 R1G0"])
        self.assertNote(result, "another rank's GPU reaches is ordinary")

    def test_hosts_are_joined_by_a_fabric_in_the_dialect_or_on_request(self):
        if not ranks_case.can_name_hosts():
            self.skipTest("a process cannot be given a host name of its own")
        apart = {1: ranks_case.ELSEWHERE}
        no_fabric = {"XB_SIM_FAULT": "nofabric", "TEST_LIST": 3}
        self.assertNote(self.result("smoketest", env=no_fabric, on_rank=apart),
                        "each tests its own GPUs")
        for env in (DIALECT, {"FORCE_SINGLE_POD": 1}):
            result = self.result("smoketest", env={**no_fabric, **env}, on_rank=apart, exit_code=1)
            self.assertEqual(failed_numbers(result), {3})
        (test,) = self.result("smoketest", env={**DIALECT, "TEST_LIST": 3}, on_rank=apart)["tests"]
        self.assertVerified(test)
        self.assertNote(test, "by a fabric handle")


if __name__ == "__main__":
    ranks_case.main()
