"""The healthcheck on simulated machines: verdicts, diagnoses and retests."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
from health_case import THREE, Case, findings, paths  # noqa: E402

JUDGED = "32M"


class Faults(Case):
    def test_each_is_located_and_named(self):
        link = "the link between GPUs 2 and 5"
        faults = [("slow:2-5", "fail", link, "link"),
                  ("staged:2-5", "fail", link, "staged"),
                  ("nopeer:2-5", "fail", link, "no_peer_access"),
                  ("narrow:3", "fail", "GPU 3's host link", "link_width"),
                  ("gen:6", "fail", "GPU 6's host link", "link_speed"),
                  ("port:0", "fail", "GPU 0's links to its peers", "peer_links"),
                  ("weak:7", "fail", "GPU 7", "gpu"),
                  ("memory:1", "fail", "GPU 1's memory", "gpu_memory"),
                  ("stray:3", "fail", "GPU 3", "test_failed"),
                  # At this size the time to start hides part of a throttle.
                  ("power:3", "warn", "GPU 3's memory", "power"),
                  ("thermal:5", "warn", "GPU 5", "thermal"),
                  ("uplink:2-3", "warn", "the uplink of GPUs 2 and 3", "shared_uplink"),
                  ("lost:3", "fail", "the GPU at 0000:13:00.0", "lost_gpu")]
        with ThreadPoolExecutor(2) as pool:
            results = list(pool.map(lambda row: self.check("--verify=off", XB_SIM_FAULT=row[0]),
                                    faults))
        for (fault, verdict, part, cause), result in zip(faults, results):
            with self.subTest(fault):
                self.assertDiagnosis(result, verdict, (part, cause))
                (finding,) = result["health"]["findings"]
                self.assertTrue(finding["observed"] and finding["inferred"] and finding["next"])
                self.assertEqual(finding["paths"], [p for p, path in enumerate(paths(result))
                                                    if path["verdict"] in ("warn", "fail")])

    def test_memory_on_the_far_node(self):
        """This one needs both nodes, so their real copies may draw findings of their own."""
        result = self.check(XB_SIM_FAULT="far:3", NUM_CPU_DEVICES=None, NUM_ITERATIONS=None)
        self.assertEqual(result["verdict"], "fail")
        self.assertEqual([found for found in findings(result) if "GPU" in found[0]],
                         [("GPU 3's host link", "far_node")])

    def test_two_faults_give_two_findings(self):
        result = self.check(XB_SIM_FAULT="narrow:1,slow:2-5")
        self.assertCountEqual(findings(result), [("GPU 1's host link", "link_width"),
                                                 ("the link between GPUs 2 and 5", "link")])

    def test_every_narrow_link_of_a_finding_is_observed(self):
        for fault, part, links in (("narrow:0,thermal:0,port:0", "GPU 0's host link", 1),
                                   ("narrow:0,narrow:1,narrow:2", "every host link", 3)):
            result = self.check("--verify=off", XB_SIM_FAULT=fault, XB_SIM_NODES=1, **THREE)
            finding = result["health"]["findings"][0]
            self.assertEqual((finding["part"], finding["cause"]), (part, "link_width"))
            self.assertEqual("\n".join(finding["observed"]).count("ran at PCIe 5 x8"), links)

    def test_the_gravest_finding_comes_first(self):
        self.assertDiagnosis(self.check(XB_SIM_FAULT="uplink:0-1,memory:6"), "fail",
                             ("GPU 6's memory", "gpu_memory"),
                             ("the uplink of GPUs 0 and 1", "shared_uplink"))

    def test_a_slow_link_of_a_mesh(self):
        self.assertDiagnosis(self.check(size="256K", XB_SIM_MACHINE="mesh",
                                        XB_SIM_FAULT="slow:2-5"),
                             "fail", ("the link between GPUs 2 and 5", "link"))

    def test_wrong_data_on_every_path_is_one_finding_and_is_not_retested(self):
        result = self.check(size="64K", XB_SIM_FAULT="corrupt", **THREE)
        self.assertDiagnosis(result, "fail", ("every GPU", "wrong_data"))
        self.assertEqual({path["attempts"] for path in paths(result)}, {1})

    def test_a_hung_gpu_is_blamed_and_what_follows_is_not_measured(self):
        result = self.check("--timeout=0.2", size="64K", XB_SIM_FAULT="hang:1", **THREE)
        self.assertDiagnosis(result, "fail", ("GPU 1", "test_failed"))
        self.assertEqual([path["name"] for path in paths(result) if path["verdict"] == "fail"],
                         ["within G1"])
        for path in paths(result, "peer") + paths(result, "peer_together"):
            self.assertIn("not measured", path["reason"])

    def test_acs_halves_only_both_ways(self):
        result = self.check(size=JUDGED, XB_SIM_MACHINE="pcie", XB_SIM_GPUS=2, XB_SIM_FAULT="acs")
        self.assertDiagnosis(result, "warn", ("the link between GPUs 0 and 1", "acs"))
        self.assertEqual([path["kind"] for path in paths(result) if path["verdict"] != "pass"],
                         ["peer_both_ways"])

    def test_the_text_keeps_evidence_apart_from_inference(self):
        text = self.xferbench("healthcheck", "1M", env={"XB_SIM_FAULT": "narrow:1", **THREE},
                              exit_code=1).stdout
        self.assertRegex(text, r"(?s)Verdict \[simulated\]: FAIL.*\nFAIL: GPU 1's host link\n"
                               r".*  Observed .*PCIe 5 x8, of a possible 5 x16\n"
                               r".*  Inferred .*\n  Next ")
        self.assertRegex(text.splitlines()[-1], r": \d+ ran \(FAIL GPU1 ")


class Retests(Case):
    def test_a_flaky_path_is_retested_and_passes(self):
        result = self.check(size=JUDGED, XB_SIM_FAULT="flaky:0-1", XB_SIM_GPUS=2)
        self.assertDiagnosis(result, "pass")
        self.assertNote(result, "G0 to G1")
        (path,) = [path for path in paths(result) if path["attempts"] > 1]
        (retest,) = [test for test in result["tests"] if test["retest_of"] is not None]
        self.assertEqual((path["name"], path["attempts"]), ("G0 to G1", 2))
        self.assertIs(result["tests"][path["test"] - 1], retest)
        first = result["tests"][retest["retest_of"] - 1]
        self.assertEqual((first["name"], retest["name"]), ("GPU 0 to GPU 1",) * 2)
        self.assertLess(first["transfers"][0]["gb_per_s"]["median"], 0.7 * path["gb_per_s"])

    def test_a_lasting_miss_has_three_attempts(self):
        result = self.check(XB_SIM_FAULT="memory:1", **THREE)
        self.assertEqual([path["attempts"] for path in paths(result, "gpu_memory")], [1, 3, 1])


class Healthy(Case):
    def test_every_topology_has_no_finding(self):
        for machine in ("switch", "mesh", "pcie", "coherent"):
            for gpus in (1, 2, 3, 8):
                with self.subTest(machine=machine, gpus=gpus):
                    result = self.check(size="256K", XB_SIM_MACHINE=machine, XB_SIM_GPUS=gpus)
                    self.assertDiagnosis(result, "not_judged")
                    self.assertEqual(len(paths(result, "peer")), gpus * (gpus - 1))
                    self.assertEqual(len(paths(result, "peer_both_ways")), gpus * (gpus - 1) // 2)

    def test_every_path_of_every_machine_passes(self):
        for machine in ("switch", "mesh", "pcie", "coherent"):
            with self.subTest(machine):
                result = self.check(size=JUDGED, XB_SIM_MACHINE=machine, XB_SIM_GPUS=2)
                self.assertDiagnosis(result, "pass")
                self.assertEqual({path["verdict"] for path in paths(result)}, {"pass"})
                self.assertTrue(paths(result, "peer_together")[0]["against"]["floor"])

    def test_a_size_that_can_hide_a_fault_does_not_pass(self):
        slow = {"XB_SIM_GPUS": 1, "XB_SIM_FAULT": "memory:0"}
        result = self.check(size="16M", **slow)
        self.assertDiagnosis(result, "not_judged")
        self.assertIn("32M", result["reason"])
        self.assertEqual(findings(self.check(size=JUDGED, **slow)),
                         [("GPU 0's memory", "gpu_memory")])

    def test_gpus_without_peer_access_by_design(self):
        result = self.check(size=JUDGED, XB_SIM_MACHINE="pcie", XB_SIM_GPUS=2,
                            XB_SIM_FAULT="nopeer:0-1")
        self.assertDiagnosis(result, "pass")
        self.assertEqual([path["verdict"] for path in paths(result, "peer")], ["not_judged"] * 2)

    def test_logical_gpus_on_one_card(self):
        result = self.check(size=JUDGED, XB_GPU_MAP="0,0")
        self.assertDiagnosis(result, "pass")
        self.assertEqual({path["verdict"] for path in paths(result, "peer")}, {"not_judged"})

    def test_a_host_link_at_under_half_its_peak_warns_except_in_a_guest(self):
        self.assertDiagnosis(self.check(size=JUDGED, XB_SIM_GPUS=1, XB_SIM_FAULT="far:0"), "warn",
                             ("GPU 0's host link", "host_link"))
        self.assertDiagnosis(self.check(size=JUDGED, XB_SIM_GPUS=1, XB_SIM_FAULT="far:0,guest"),
                             "pass")

    def test_small_two_way_copies_are_not_compared_with_each_other(self):
        """Each is repeated until its two directions overlap, so their rates differ by chance."""
        result = self.check(size="256K", XB_SIM_GPUS=4, XB_SIM_MACHINE="coherent", XB_SIM_NOISE=3)
        self.assertDiagnosis(result, "not_judged")
        alone = {path["kind"] for path in paths(result) if not path["against"]["siblings"]}
        self.assertEqual(alone, {"both_ways", "peer_both_ways"})

    def test_noise_never_fails(self):
        """Outliers move a median of three more often than the preset's, and so cause retests."""
        def run(seed):
            return self.check("--verify=off", size="256K", XB_SIM_NOISE=8, SWEEP_SEED=seed,
                              XB_SIM_MACHINE=("switch", "mesh")[seed % 2],
                              NUM_ITERATIONS=3)

        # The first two seeds have retests, and further ones start no other thread.
        seeds = 2 if harness.THREAD_SANITIZED else 8 if harness.SANITIZED else 60
        with ThreadPoolExecutor(2) as pool:
            results = list(pool.map(run, range(seeds)))
        verdicts = [result["verdict"] for result in results]
        retested = sum(any(path["attempts"] > 1 for path in paths(result)) for result in results)
        warned = sum(bool(findings(result)) for result in results)
        print(f"{warned} of {len(results)} had findings; {retested} had retests")
        self.assertLessEqual(set(verdicts), {"not_judged", "warn"})
        self.assertGreater(retested, 0)


class Unmeasured(Case):
    def test_data_that_was_not_verified_is_no_plain_pass(self):
        for flags, verdict in (((), "pass"), (("--verify=off",), "warn")):
            done = self.xferbench("healthcheck", JUDGED, *flags, "--output=a.json",
                                  "--output=a.html", env={"XB_SIM_GPUS": 1})
            result = json.loads((self.folder / "a.json").read_text())
            self.assertEqual((result["verdict"], result["health"]["unverified_paths"]),
                             (verdict, len(paths(result)) if flags else 0))
            for text, start in ((done.stdout, "Verdict"),
                                (self.xferbench("report", "a.json").stdout, "Verdict"),
                                ((self.folder / "a.html").read_text(), '<p class="banner')):
                line = text[text.index("\n" + start) + 1:].splitlines()[0]
                self.assertEqual("data not verified" in line, bool(flags), line)

    def test_a_smoketest_cannot_go_unverified(self):
        self.assertIn("would check nothing", self.refusal("smoketest", "4K", "--verify=off"))

    def test_one_test_that_was_not_verified_is_counted(self):
        plan = self.write("a.yaml", "version: 1\ntests: [1 1 P0 D0 G0, "
                                    "{line: 1 1 G0 D0 P0, settings: {verify: off}}]\n")
        result = self.judged(plan, JUDGED, "--judge")
        self.assertEqual((result["verdict"], result["health"]["unverified_paths"]), ("warn", 1))

    def test_no_gpu(self):
        result = self.judged("healthcheck", "64K", env={
            "XB_BACKEND": "none", "XB_SIM_GPUS": None, "XB_SIM_NODES": None, "NUM_CPU_DEVICES": 1})
        self.assertDiagnosis(result, "not_judged")

    def test_nodes_that_agree_do_not_pass_a_machine_with_hidden_gpus(self):
        """The nodes' copies are real, so they may also disagree, and warn."""
        env = {"CUDA_VISIBLE_DEVICES": "", "NUM_CPU_DEVICES": None, "NUM_ITERATIONS": None}
        result = self.check(size="64K", **env)
        self.assertEqual(len(paths(result, "host_memory")), 2)
        self.assertIn(result["verdict"], ("not_judged", "warn"))
        self.assertIn(self.check(size="64K", XB_LIMIT_HOST_MEMORY="0.000001", **env)["verdict"],
                      ("pass", "warn"))

    def test_a_lost_gpu_fails_though_none_is_left(self):
        for nodes in (0, 1):
            result = self.check(size="64K", XB_SIM_GPUS=1, XB_SIM_FAULT="lost:0",
                                NUM_CPU_DEVICES=nodes)
            self.assertDiagnosis(result, "fail", ("the GPU at 0000:10:00.0", "lost_gpu"))

    def test_a_skipped_path_keeps_the_run_from_passing(self):
        plan = self.write("two.cfg", "1 132 G0 G0 G0\n1 132 G9 G9 G9\n")
        result = self.judged(plan, JUDGED, "--judge", "--skip-unavailable")
        self.assertEqual(result["verdict"], "warn")
        self.assertEqual([path["verdict"] for path in paths(result)], ["pass", "not_judged"])

    def test_an_interrupted_run_does_not_pass(self):
        # Opening the FIFO waits for the program, which by then has caught its signals.
        fifo = self.folder / "report.json"
        os.mkfifo(fifo)
        with subprocess.Popen([harness.PROGRAM, "healthcheck", "1M", "--output", fifo],
                              env=self.environment({"NUM_ITERATIONS": 200}),
                              stdout=subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL) as process, open(fifo) as report:
            with self.assertRaises(subprocess.TimeoutExpired):
                process.wait(0.5)
            process.send_signal(signal.SIGINT)
            result = json.load(report)
        self.assertEqual((process.returncode, result["status"], result["verdict"]),
                         (130, "interrupted", "not_judged"))


if __name__ == "__main__":
    harness.main()
