"""A limit, a baseline or an expect either judges the run, or keeps it from passing."""

import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402

PEER = ("cmdline", "64K", "1 4 G0 G0 G1")
# A machine that may lack peer access by design, so that the lack is no fault by itself.
PCIE = {"XB_SIM_MACHINE": "pcie"}
# Below this size a healthcheck would not pass anyway.
JUDGED_SIZE = "32M"


class Case(harness.Case):
    variables = {**harness.SIMULATOR, "XB_SIM_GPUS": 2}

    def assertNotJudged(self, words, *args, **env):
        """Every format must agree with the exit code, and say why."""
        names = ("a.json", "a.xml", "a.html", "a.prom")
        done = self.xferbench(*args, *(f"--output={name}" for name in names), env=env, exit_code=3)
        saved, junit, page, metrics = ((self.folder / name).read_text() for name in names)
        result = json.loads(saved)
        self.assertEqual(result["status"], "skipped")
        self.assertIn(result["verdict"], (None, "not_judged"))
        self.assertIn(' errors="1" ', junit)
        self.assertRegex(metrics, r'run_status{.*status="skipped"} 1')
        for text in (result["reason"], done.stdout.splitlines()[-1], done.stderr, junit, page):
            self.assertIn(words, text)


class Settings(Case):
    def test_a_limit_judges_any_plan(self):
        for limit, code, verdict in ((9999, 1, "fail"), (1, 0, "pass")):
            section = self.write("a.ini", f"[p2p]\nlimit_peer = {limit}\n")
            plan = self.write("a.yaml", f"version: 1\nsettings: {{limit_peer: {limit}}}\n"
                                        "tests: [1 4 G0 G0 G1]\n")
            for args, env in (((*PEER, f"--limit-peer={limit}"), {}),
                              (PEER, {"XB_LIMIT_PEER": limit}), ((plan, "64K"), {}),
                              (("p2p", "64K", "--profile", section), {"NUM_CPU_DEVICES": 0})):
                with self.subTest(args=args, env=env):
                    result = self.result(*args, env=env, exit_code=code)
                    self.assertEqual({path["against"]["limit"]["verdict"]
                                      for path in result["health"]["paths"]
                                      if path["kind"] == "peer"}, {verdict})

    def test_each_limit_that_meets_no_path(self):
        for key in ("udir", "bdir", "a2a", "gpu_memory", "host_memory"):
            with self.subTest(key):
                self.assertNotJudged(f"limit_{key} judged nothing", *PEER, f"--limit-{key}=1")

    @harness.too_large_for_tsan
    def test_a_healthcheck_without_a_pair_to_judge(self):
        for env in ({"CUDA_VISIBLE_DEVICES": 0}, {**PCIE, "XB_SIM_FAULT": "nopeer:0-1"},
                    {"XB_GPU_MAP": "0,0"}):
            with self.subTest(env):
                self.assertNotJudged("limit_peer judged nothing", "healthcheck", JUDGED_SIZE,
                                     "--limit-peer=300", NUM_CPU_DEVICES=0, **env)

    @harness.too_large_for_tsan
    def test_a_gpu_that_no_pair_with_a_limit_reaches(self):
        cut_off = {**PCIE, "XB_SIM_GPUS": 3, "XB_SIM_FAULT": "nopeer:0-1,nopeer:0-2",
                   "NUM_CPU_DEVICES": 0, "A2A_DIRECT": 0, "A2A_LOCAL": 0}
        for preset, size, limit in (("a2a", "64K", "a2a"), ("p2p", "64K", "peer"),
                                    ("healthcheck", JUDGED_SIZE, "peer")):
            with self.subTest(preset):
                self.assertNotJudged("no pair with GPU 0 was measured", preset, size,
                                     f"--limit-{limit}=0.1", **cut_off)
        result = self.result("a2a", "64K", "--limit-a2a=0.1",
                             env={**cut_off, "XB_SIM_FAULT": "nopeer:0-1"})
        self.assertEqual(result["verdict"], "warn")

    def test_a_failure_outranks_it(self):
        self.xferbench(*PEER, "--limit-udir=1", "--limit-peer=9999", exit_code=1)

    def test_a_baseline_judges_any_plan(self):
        self.xferbench(*PEER, "--output=good.json")
        self.assertEqual(self.result(*PEER, "--baseline=good.json")["verdict"], "pass")
        self.assertIn("nosuch.json", self.refusal(*PEER, "--baseline=nosuch.json"))
        self.assertNotJudged("baseline judged nothing", "cmdline", "64K", "1 1 P0 D0 G0",
                             "--baseline=good.json")

    def test_min_gpus_holds_for_any_run(self):
        for args in (("cmdline", "4K", "1 1 C0 C0 N"), ("peercheck", "4K")):
            self.assertNoNote(self.result(*args, "--min-gpus=2"), "no effect")
            self.assertEqual(self.result(*args, "--min-gpus=3", exit_code=1)["reason"],
                             "min_gpus asks for 3, but this machine has 2 GPUs")

    def test_a_sites_values_wait_for_the_healthcheck(self):
        site = {"XB_PROFILE": self.write("a.ini", "[general]\nlimit_udir = 9999\nmin_gpus = 2\n")}
        self.assertIsNone(self.result("cmdline", "4K", "1 1 P0 D0 G0",
                                      env={**site, "XB_SIM_GPUS": 1})["verdict"])
        self.assertEqual(self.result(*PEER, "--limit-peer=1", env=site)["verdict"], "pass")
        self.xferbench("peercheck", "4K", env=site)
        self.xferbench("healthcheck", "64K", env=site, exit_code=1)

    def test_transferbenchs_variables_wait_for_it_in_the_dialect(self):
        upload = ("cmdline", "4K", "1 1 P0 D0 G0")
        dialect = {"XB_DIALECT": "transferbench"}
        self.xferbench(*upload, env={**dialect, "LIMIT_UDIR": 9999})
        self.xferbench(*upload, "--limit-udir=9999", env=dialect, exit_code=1)
        self.xferbench(*upload, env={**dialect, "XB_LIMIT_PEER": 1}, exit_code=2)

    def test_turning_the_judge_off_lifts_only_a_lower_origin(self):
        result = self.result(*PEER, "--no-judge", env={"XB_LIMIT_PEER": 9999})
        self.assertNote(result, "XB_LIMIT_PEER has no effect")
        self.xferbench(*PEER, "--limit-peer=9999", env={"XB_JUDGE": 0}, exit_code=1)
        self.assertIn("judge is off", self.refusal(*PEER, "--no-judge", "--limit-peer=1"))

    def test_what_cannot_judge_refuses(self):
        self.xferbench(*PEER, "--limit-peer=1", "--output=a.json")
        for args in (("peercheck",), ("topology",), ("compare", "a.json", "a.json"),
                     (*PEER, "--soak=1")):
            for flag, value in (("--limit-peer", 1), ("--baseline", "a.json"),
                                ("--expect-links", 18)):
                with self.subTest(args=args, flag=flag):
                    self.assertIn(flag, self.refusal(*args, flag, value))

    def test_report_is_not_judged_by_the_variables_that_the_run_had(self):
        self.xferbench(*PEER, "--output=a.json", env={"XB_LIMIT_PEER": 9999}, exit_code=1)
        self.xferbench("report", "a.json", env={"XB_LIMIT_PEER": 9999})
        self.xferbench("report", "a.json", env={"XB_LIMIT_PEER": 9998}, exit_code=1)


class Expect(Case):
    EACH, TOTAL = "expect: {min_gb_per_s: 0.001}", "expect: {min_total_gb_per_s: 0.001}"

    def plan(self, test):
        return self.write("plan.yaml", "version: 1\nsettings: {skip_unavailable: on}\n"
                                       f"tests:\n  - 1 1 C0 C0 N\n  - {test}\n")

    def test_on_a_test_that_is_skipped_for_any_reason(self):
        for test in ("{line: 1 1 G0 G0 G0, %s}", "{line: 1 1 (G*->G0->N), %s}",
                     "{line: 1 1 C0 C0 N, skip: later, %s}",
                     "{matrix: {g: gpus}, line: '1 1 G${g} G0 N', %s}",
                     "{tests: [{matrix: {g: gpus}, line: '1 1 G${g} G0 N'}], %s}",
                     "{generator: pingpong, matrix: {pairs: [each], g: gpus}, %s}",
                     "{transfers: [{route: G*->G0->N, %s}]}",
                     "{transfers: [{matrix: {g: gpus}, route: 'G${g}->G0->N', %s}]}"):
            for limit in (self.EACH,) if "transfers" in test else (self.EACH, self.TOTAL):
                with self.subTest(test % limit):
                    self.assertNotJudged("the limits of test 2 judged nothing",
                                         self.plan(test % limit), "4K", XB_BACKEND="none",
                                         XB_SIM_GPUS=None)

    def test_in_a_soak_and_under_the_judge(self):
        plan = self.plan(f"{{tests: [1 1 P0 D0 G0, 1 1 G7 G7 N], {self.EACH}}}")
        for flag, size in (("--soak=0.01", "64K"), ("--judge", JUDGED_SIZE)):
            self.assertNotJudged("the limits of test 3 judged nothing", plan, size, flag)
        self.xferbench("dryrun", plan, "4K")

    def test_show_keeps_it(self):
        one_gpu = {"XB_SIM_GPUS": 1}
        for test in ("{matrix: {p: gpu_pairs}, line: '1 1 G${p.src} G0 G${p.dst}', %s}",
                     "{transfers: [{matrix: {p: gpu_pairs}, route: 'G${p.src}->G0->N', %s}]}"):
            shown = self.xferbench("show", self.plan(test % self.EACH), "4K", env=one_gpu).stdout
            self.xferbench(self.write("shown.yaml", shown), env=one_gpu, exit_code=3)

    def test_a_skipped_test_without_one_passes(self):
        self.xferbench(self.plan("1 1 G7 G7 N"), "4K")

    def test_a_total_that_has_no_rate_fails(self):
        plan = self.plan("{line: 1 1 (N->G0->G1) + (N->G1->G0), expect: {max_total_gb_per_s: 9}}")
        self.assertIn("no rate was measured",
                      self.result(plan, "4K", exit_code=1)["tests"][1]["reason"])


if __name__ == "__main__":
    harness.main()
