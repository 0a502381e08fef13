"""The healthcheck against limits and baselines, and on plans of one's own."""

import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
from health_case import ONE_NODE, THREE, Case, paths  # noqa: E402


class Limits(Case):
    variables = {**Case.variables, **THREE, **ONE_NODE}
    ROWS = [("LIMIT_UDIR", "limit_udir", {"upload", "download"}),
            ("LIMIT_BDIR", "limit_bdir", {"both_ways"}),
            ("LIMIT_A2A", "limit_a2a", {"peer_together"}),
            ("XB_LIMIT_PEER", "limit_peer", {"peer"}),
            ("XB_LIMIT_GPU_MEMORY", "limit_gpu_memory", {"gpu_memory"}),
            ("XB_LIMIT_HOST_MEMORY", "limit_host_memory", {"host_memory"})]

    def test_each_passes_and_fails_by_variable_and_by_profile(self):
        for variable, key, kinds in self.ROWS:
            for limit, verdict in [(0.000001, "pass"), (900000, "fail")]:
                profile = self.write("site.ini", f"[healthcheck]\n{key} = {limit:f}\n")
                for env in ({variable: f"{limit:f}"}, {"XB_PROFILE": profile}):
                    with self.subTest(key=key, limit=limit, env=env):
                        result = self.check(size="64K", **env)
                        # The paths that have no limit are too small to pass.
                        self.assertEqual(result["verdict"],
                                         {"pass": "not_judged", "fail": "fail"}[verdict])
                        self.assertEqual({path["verdict"] for path in paths(result)
                                          if path["kind"] in kinds}, {verdict})
                        self.assertEqual({(path["kind"], path["against"]["limit"]["verdict"])
                                          for path in paths(result) if path["against"]["limit"]},
                                         {(kind, verdict) for kind in kinds})

    def test_what_all_paths_of_a_kind_miss_is_laid_to_what_they_share(self):
        for variable, *finding in [("LIMIT_UDIR", "every host link", "host_links"),
                                   ("XB_LIMIT_PEER", "every link between GPUs", "fabric"),
                                   ("XB_LIMIT_HOST_MEMORY", "NUMA node 0's memory", "host_memory")]:
            with self.subTest(variable):
                result = self.check(size="64K", XB_SIM_NODES=1 + (variable == "LIMIT_UDIR"),
                                    **{variable: 900000})
                self.assertDiagnosis(result, "fail", tuple(finding))

    def test_judging_a_plan_of_ones_own(self):
        plan = self.write("ring.cfg", "1 132 G0 G0 G1\n1 132 G1 G1 G2\n1 132 G2 G2 G0\n")
        self.assertDiagnosis(self.judged(plan, "32M", "--judge"), "pass")
        self.assertDiagnosis(self.judged(plan, "1M", "--judge", env={"XB_SIM_FAULT": "slow:1-2"}),
                             "fail", ("the link between GPUs 1 and 2", "link"))

    def test_work_that_is_slow_by_design_is_not_held_to_the_peak(self):
        plan = self.write("slow.yaml", "version: 1\ntests:\n" + "".join(
            f"  - transfers: [{{route: {route}}}]\n" for route in (
                "G0->G0->G0", "G0->G0->G0, pace_gb_per_s: 1", "G0->G0->G1, sub_executors: 1",
                "P0->D0->G0", "H0->D0->G0")))
        self.xferbench(plan, "32M", "--output=own.json")
        result = self.judged(plan, "32M", "--judge", "--baseline=own.json")
        self.assertDiagnosis(result, "pass")
        self.assertEqual([bool(path["against"]["peak"]) for path in paths(result)],
                         [True, False, False, True, False])
        self.assertEqual([path["against"]["siblings"] for path in paths(result)], [None] * 5)

    def test_both_ways_is_the_bytes_over_their_common_span(self):
        plan = self.write("uneven.yaml", "version: 1\ntests: [{transfers: [{route: P0->D0->G0}, "
                                         "{route: G0->D0->P0, bytes: 256K}]}]\n")
        result = self.judged(plan, "4M", "--judge")
        (path,), (test,) = paths(result, "both_ways"), result["tests"][:1]
        self.assertAlmostEqual(path["gb_per_s"], test["combined"]["gb_per_s"]["median"])
        self.assertLess(path["gb_per_s"],
                        0.9 * sum(each["gb_per_s"]["median"] for each in test["transfers"]))

    def test_how_a_test_is_measured_does_not_stop_a_match(self):
        def plan(settings):
            return self.write("plan.yaml", "version: 1\ntests: [{line: 2 1 P0 D0 G0 G0 D0 P0, "
                                           f"settings: {{{settings}}}}}]\n")

        self.xferbench(plan("cold: on"), "1M", "--output=old.json")
        for settings, matches in (("", True), ("saturate: on", True), ("cold: off", False)):
            with self.subTest(settings):
                (path,) = paths(self.judged(plan(settings), "1M", "--baseline=old.json"))
                self.assertEqual((path["kind"], bool(path["against"]["baseline"])),
                                 ("both_ways", matches))

    def test_both_ways_in_either_order(self):
        for line in ("2 1 G0 D0 P0 P0 D0 G0", "2 1 P0 D0 G0 G0 D0 P0"):
            result = self.judged("cmdline", "1M", line, "--judge", "--limit-bdir=900000")
            self.assertEqual(result["verdict"], "fail")

    def test_a_plans_missed_limit_is_a_slow_path(self):
        plan = self.write("a.yaml", "version: 1\ntests: [{line: 1 1 P0 D0 G0, "
                                    "expect: {min_gb_per_s: 900000}}]\n")
        result = self.judged(plan, "1M", "--judge")
        self.assertDiagnosis(result, "fail", ("GPU 0's host link", "host_link"))
        self.assertGreater(paths(result)[0]["gb_per_s"], 0)


class Baseline(Case):
    variables = {**Case.variables, **THREE}
    good = None

    def setUp(self):
        super().setUp()
        if not Baseline.good:
            self.xferbench("healthcheck", "1M", "--output", "good.json", exit_code=3)
            Baseline.good = (self.folder / "good.json").read_bytes()
        self.write("good.json", Baseline.good)

    def test_a_run_passes_against_itself(self):
        result = self.check("--baseline", "good.json")
        self.assertDiagnosis(result, "pass")
        for path in paths(result):
            self.assertAlmostEqual(path["against"]["baseline"]["reference_gb_per_s"],
                                   path["gb_per_s"], delta=0.01)

    def test_it_sees_all_gpus_slow_down_alike(self):
        fault = "memory:0,memory:1,memory:2"
        self.assertDiagnosis(self.check(XB_SIM_FAULT=fault), "not_judged")
        self.assertDiagnosis(self.check(XB_SIM_FAULT=fault, XB_BASELINE="good.json"), "fail",
                             ("every GPU's memory", "gpu_memory"))

    def test_one_of_another_size_judges_nothing(self):
        result = self.check("--baseline", "good.json", size="64K")
        self.assertEqual(result["verdict"], "not_judged")
        self.assertRegex(result["reason"], "baseline judged nothing: .* first transfer has 1M")

    def test_one_that_is_not_a_whole_run_is_refused(self):
        good = json.loads((self.folder / "good.json").read_text())
        cut_short = {"tests": good["tests"][:3], "health": None, "verdict": None}
        for status in ("interrupted", "failed"):
            self.write(f"{status}.json", json.dumps({**good, **cut_short, "status": status}))
        self.xferbench("dryrun", "healthcheck", "1M", "--output=dry.json")
        self.refusal("healthcheck", "1M", "--iterations=x", "--output=refused.json")
        for name, words in (("interrupted", "was interrupted"), ("failed", "did not finish"),
                            ("dry", "no measurements"), ("refused", "no measurements")):
            with self.subTest(name):
                self.assertIn(words, self.refusal("healthcheck", "1M", f"--baseline={name}.json"))

    def test_one_that_failed_warns(self):
        fault = {"XB_SIM_FAULT": "memory:1"}
        self.xferbench("healthcheck", "1M", "--output", "bad.json", env=fault, exit_code=1)
        result = self.check("--baseline", "bad.json")
        self.assertEqual(result["verdict"], "warn")
        self.assertNote(result, "the baseline is itself a run that failed")

    def test_fewer_gpus_than_it_had_warn_and_fewer_than_demanded_fail(self):
        missing = ("the number of GPUs", "fewer_gpus")
        self.assertDiagnosis(self.check("--baseline", "good.json", XB_SIM_GPUS=2), "warn", missing)
        self.assertDiagnosis(self.check("--min-gpus=4"), "fail", missing)
        self.assertDiagnosis(self.check("--min-gpus=3", NUM_GPU_DEVICES=1), "fail", missing)
        self.assertDiagnosis(self.check("--min-gpus=3", "--baseline", "good.json"), "pass")

    def test_host_memory_does_not_pass_a_machine_that_should_have_gpus(self):
        env = {**ONE_NODE, "XB_LIMIT_HOST_MEMORY": "0.000001", "CUDA_VISIBLE_DEVICES": ""}
        self.assertDiagnosis(self.check(**env), "pass")
        for flag, note in (("--baseline=good.json", "the baseline had GPUs"),
                           ("--limit-udir=45", "limit_udir judged nothing")):
            result = self.check(flag, **env)
            self.assertDiagnosis(result, "not_judged")
            self.assertNote(result, note)
        self.assertEqual(self.check("--min-gpus=1", **env)["verdict"], "fail")

    def test_peer_access_that_is_lost_on_a_large_scale(self):
        pcie = {"XB_SIM_MACHINE": "pcie"}
        cut_off = {**pcie, "XB_SIM_FAULT": "nopeer:0-2,nopeer:1-2"}
        self.xferbench("healthcheck", "1M", "--output", "pcie.json", env=pcie, exit_code=3)
        self.assertDiagnosis(self.check(**cut_off), "not_judged")
        self.assertDiagnosis(self.check("--baseline", "pcie.json", **cut_off), "fail",
                             ("GPU 2's links to its peers", "no_peer_access"))
        result = self.check("--limit-peer=1", XB_SIM_GPUS=2, XB_SIM_FAULT="nopeer:0-1", **pcie)
        self.assertDiagnosis(result, "not_judged",
                             ("the link between GPUs 0 and 1", "no_peer_access"))

    def test_an_empty_path_is_refused(self):
        self.assertIn("--baseline needs a value", self.refusal("healthcheck", "--baseline", ""))

    def test_the_output_does_not_replace_it(self):
        before = (self.folder / "good.json").read_bytes()
        self.assertIn("would overwrite the input", self.refusal(
            "healthcheck", "1M", "--baseline", "good.json", "--output", "good.json"))
        self.assertEqual((self.folder / "good.json").read_bytes(), before)

    def test_a_bad_file_is_refused(self):
        self.write("cut.json", (self.folder / "good.json").read_text()[:500])
        self.write("other.json", "[1]")
        for name in ("missing.json", "cut.json", "other.json"):
            with self.subTest(name):
                self.assertIn(name, self.refusal("healthcheck", "1M", "--baseline", name))


if __name__ == "__main__":
    harness.main()
