"""In the transferbench dialect, missing peer access fails a run wherever it fails TransferBench."""

import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402

CAUSE = r"\[ERROR\] .*executor [GD][12] cannot reach memory [GU][12]: there is no peer access"
WHOLE = {"XB_SIM_FAULT": None}

# Each with the variables that make it cross the missing link.
PRESETS = {
    **dict.fromkeys(("a2a", "a2asweep", "p2p", "poda2a", "podp2p", "rings", "sweep", "rsweep",
                     "p2p_latency", "one2all_latency", "a2a_latency", "ring_latency"), {}),
    **dict.fromkeys(("one2all", "bmasweep", "rwrite", "pcopy"), {"EXE_INDEX": 1}),
    **dict.fromkeys(("scaling", "schmoo"), {"LOCAL_IDX": 1, "REMOTE_IDX": 2}),
    "gfxsweep": {"GFX_TRANSFER": "G1->G1->G2"},
}


class PeerAccess(harness.Case):
    variables = {**harness.SIMULATOR, "XB_SIM_GPUS": 3, "XB_SIM_FAULT": "nopeer:1-2",
                 "XB_DIALECT": "transferbench", "SWEEP_TEST_LIMIT": 1, "TMPDIR": "."}

    def assertFatal(self, *args, **env):
        text = self.xferbench(*args, env=env, exit_code=1).stdout
        self.assertRegex(text, CAUSE)
        return text

    def test_every_preset_that_crosses_the_link(self):
        for preset, env in PRESETS.items():
            with self.subTest(preset):
                self.assertFatal(preset, "4K", **env)
                self.xferbench("dryrun", preset, "4K", env={**env, **WHOLE})

    def test_every_form_of_all_to_all(self):
        for env in ({"USE_DMA_EXEC": 1}, {"USE_REMOTE_READ": 1}, {"A2A_DIRECT": 0}):
            self.assertFatal("a2a", "4K", **env)
        self.assertFatal("a2asweep", "4K", USE_SPRAY=1)

    def test_config_lines(self):
        for line in ("1 1 (G1->G1->G2)", "1 1 (G2->D1->G1)", "1 1 (G1->G1->G*)"):
            self.assertFatal("cmdline", "4K", line)
            self.assertFatal(self.write("a.cfg", f"1 1 (G0->G0->G1)\n{line}\n"), "4K")

    def test_continue_on_error_runs_the_rest_and_still_fails(self):
        result = self.result("p2p", "4K", exit_code=1,
                             env={"CONTINUE_ON_ERROR": 1, "NUM_CPU_DEVICES": 0, "P2P_MODE": 1})
        self.assertEqual({harness.route(test["transfers"][0]): test["status"]
                          for test in result["tests"] if test["status"] != "ok"},
                         {"G1->G1->G2": "failed", "G2->G2->G1": "failed"})
        for preset in ("a2a", "sweep"):
            self.assertFatal(preset, "4K", CONTINUE_ON_ERROR=1)

    def test_smoketest_marks_each_copy_that_needs_the_link(self):
        text = self.assertFatal("smoketest", "4K", TEST_LIST="dma")
        self.assertEqual(re.findall(r"\| ALL \|  0(\d)  \|  F  \|", text), list("345678"))
        self.assertIn("[WARN] 6 Tests FAILED", text)
        self.assertRegex(text, r"\n\[ERROR\] Test \d+ failed: ")
        self.assertNotIn("All tests passed", text)

    def test_a_healthcheck_fails_and_gives_the_cause(self):
        self.assertFatal("healthcheck", "4K")
        result = self.result("healthcheck", "4K", exit_code=1)
        self.assertIn("no_peer_access", [found["cause"] for found in result["health"]["findings"]])

    def test_a_run_that_does_not_cross_the_link_passes(self):
        for preset, env in (("a2a", {"NUM_GPU_DEVICES": 2}), ("one2all", {"EXE_INDEX": 0}),
                            ("smoketest", {"TEST_LIST": "1,2"})):
            self.assertNotIn("[ERROR]", self.xferbench(preset, "4K", env=env).stdout)

    def test_the_pair_is_left_out_on_request_and_in_the_default_dialect(self):
        for args, env in ((["--skip-unavailable"], {}), ([], {"XB_DIALECT": None})):
            (test,) = self.result("a2a", "4K", *args, env=env)["tests"]
            self.assertVerified(test)
            self.assertEqual(len(test["transfers"]), 4)


if __name__ == "__main__":
    harness.main()
