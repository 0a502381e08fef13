"""What users of other such tools have run into, and xferbench must get right.

The rest of these duties are tested elsewhere, under tests/:

Name a node without memory, and the cause     guest/test_numa.py, unit/machine/test_pages.c
Bind host memory, check it and report it      guest/test_numa.py, unit/machine/test_locate.c
Fall back, with a note, if a GPU has no node  unit/machine/test_gpus.c
Work without NVML, or if a look-up fails      cuda/test_nvml.c
Count the links present                       cuda/test_nvml.c
Locate a mismatch, with both values           e2e/test_settings.py, gpu/test_checking.py
Tell the same figures in every format         e2e/test_outputs.py, e2e/test_ranks.py
Report spread, and sample until it is stable  e2e/test_sampling.py
Retest a path before failing it               e2e/test_healthcheck.py
Build in one command                          e2e/test_scripts.py
Start without a vendor's driver               e2e/test_hip.py
"""

import json
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
import health_case  # noqa: E402

PRESETS = sorted(path.stem for path in (harness.ROOT / "presets").glob("*.yaml"))
# A small cache keeps the rings of the cold tests short.
SMALL_HOST = {"HWLOC_SYNTHETIC": "numa:1 l3:1(size=1048576) core:2 pu:1"}


class OddNodes(harness.Case):
    variables = {"XB_BACKEND": "none", "NUM_ITERATIONS": 1, "NUM_WARMUPS": 0, "NUM_CPU_SE": 1}

    def test_of_38_nodes_the_two_with_cores_reach_all_and_the_others_say_why_not(self):
        nodes = "pack:2 " + "[numa(memory=1GB)] " * 19 + "core:1 pu:1"
        result = self.result("p2p", "4K", env={"HWLOC_SYNTHETIC": nodes, "P2P_MODE": 1})
        self.assertEqual(len(result["tests"]), 38 * 38)
        routes = set()
        for test in result["tests"]:
            if test["status"] == "skipped":
                self.assertRegex(test["reason"], r"NUMA node \d+.*has no CPU")
            else:
                self.assertVerified(test)
                routes.update(map(harness.route, test["transfers"]))
        self.assertEqual(routes, {f"C{by}->C{by}->C{to}" for by in (0, 19) for to in range(38)})

    def test_sparse_ids_run_by_index_and_are_printed_beside_it(self):
        env = {"HWLOC_SYNTHETIC": "numa:3(indexes=0,8,252) core:1 pu:1"}
        result = self.result("cmdline", "4K", "1 1 (C2->C1->C0)", env=env)
        self.assertVerified(result["tests"][0])
        pairs = [(node["index"], node["kernel_id"]) for node in result["machine"]["nodes"]]
        self.assertEqual(pairs, [(0, 0), (1, 8), (2, 252)])
        text = self.xferbench("topology", env=env).stdout
        for index, kernel_id in pairs:
            self.assertRegex(text, rf"(?m)^ +{index} +{kernel_id} +1 ")
        self.assertIn("C8", self.refusal("cmdline", "1 1 (C8->C0->N)", env=env))


class Failures(harness.Case):
    variables = {**harness.SIMULATOR, **SMALL_HOST, "XB_SIM_GPUS": 2}

    def test_every_preset_fails_with_valid_json_and_gives_its_reasons(self):
        """No GPU memory can be had, and what CPUs move is damaged."""
        need_nics = {"a2a_n", "netcheck", "nica2a", "nicp2p", "nicrings"}
        env = {"XB_SIM_FAULT": "alloc", "XB_DAMAGE": 0, "SWEEP_TEST_LIMIT": 20, "XB_SIM_NICS": 0,
               "TB_STORAGE_PATHS": "."}
        for preset in PRESETS:
            with self.subTest(preset):
                nothing = preset in need_nics
                result = self.result(preset, "64K", env=env, exit_code=3 if nothing else 1)
                self.assertNotEqual(result["status"], "ok")
                self.assertTrue(result["reason"] if preset == "netcheck" else result["tests"])
                for test in result["tests"]:
                    self.assertTrue(test["status"] == "ok" or test["reason"], test["name"])

    def test_a_healthcheck_passes_no_path_that_it_could_not_allocate(self):
        result = self.result("healthcheck", "32M", env={"XB_SIM_FAULT": "alloc"}, exit_code=3)
        self.assertEqual((result["verdict"], health_case.findings(result)),
                         ("not_judged", [("free memory", "no_memory")]))
        on_gpus = [path for path in result["health"]["paths"] if "G" in path["name"]]
        self.assertTrue(on_gpus)
        self.assertNotIn("pass", [path["verdict"] for path in on_gpus])

    def test_a_buffer_that_lies_on_another_gpu_is_not_measured(self):
        stray, sound = self.result("-", "1M", stdin="1 1 (G1->D0->G0)\n1 1 (G0->D0->G0)",
                                   env={"XB_SIM_FAULT": "stray:1"}, exit_code=1)["tests"]
        self.assertEqual(stray["status"], "failed")
        self.assertIn("the runtime put it on its device 0 instead", stray["reason"])
        self.assertVerified(sound)


class Limits(harness.Case):
    variables = {**harness.SIMULATOR, "XB_SIM_GPUS": 3}

    def test_the_limit_follows_the_count_of_links_that_the_machine_was_built_with(self):
        def path_with(links):
            result = self.result("cmdline", "32M", "1 132 (G0->G0->G1)", "--judge",
                                 f"--expect-links={links}", env={"XB_SIM_FAULT": f"links:{links}"})
            (path,) = result["health"]["paths"]
            self.assertEqual(result["verdict"], "pass")
            self.assertEqual(path["against"]["peak"]["reference_gb_per_s"], 25 * links)
            return path

        path_with(12)
        limit_of_18 = path_with(18)["against"]["peak"]["fail_below_gb_per_s"]
        self.assertLess(path_with(3)["gb_per_s"], limit_of_18)


class Figures(harness.Case):
    variables = {**harness.SIMULATOR, **SMALL_HOST, "XB_SIM_GPUS": 2}

    def test_a_local_copy_shows_its_payload_and_its_traffic(self):
        text = self.xferbench("cmdline", "1M", "1 8 (G0->G0->G0)", "--output", "run.json").stdout
        (transfer,) = json.loads((self.folder / "run.json").read_text())["tests"][0]["transfers"]
        payload, traffic = transfer["gb_per_s"]["median"], transfer["traffic_gb_per_s"]
        self.assertAlmostEqual(traffic / payload, 2)
        self.assertRegex(text, r" GB/s .* Traffic GB/s")
        self.assertRegex(text, re.escape(f"{payload:.2f}") + ".*" + re.escape(f"{traffic:.2f}"))

    def test_both_directions_and_their_sum_come_from_one_test(self):
        result = self.result("p2p", "64K", env={"P2P_MODE": 2, "XB_SIM_NOISE": 20})
        (both,) = (test for test in result["tests"] if test["status"] == "ok" and
                   list(map(harness.route, test["transfers"])) == ["G0->G0->G1", "G1->G1->G0"])
        (view,) = (view for view in result["views"] if view["name"] == "two_way")
        shown = {cell["row"]: cell["gb_per_s"] for cell in view["cells"] if cell["column"] == "G1"}
        rates = {each["executor"]: each["gb_per_s"]["median"] for each in both["transfers"]}
        together = both["combined"]["gb_per_s"]["median"]
        for arrow, rate in (("->", rates["G0"]), ("<-", rates["G1"]), ("<->", together)):
            self.assertAlmostEqual(shown[f"G0 {arrow}"] / rate, 1, places=6)

    def test_host_memory_never_stands_in_for_a_peers(self):
        def chase(**env):
            tests = self.result("dryrun", "latency", "64K", env=env)["tests"]
            return next(test for test in tests if test["name"] == "G0 chases in G1")

        self.assertEqual([harness.route(each) for each in chase()["transfers"]], ["G1->G0->N"])
        self.write("chase.yaml",
                   "version: 1\ntests: [{transfers: [{op: chase, src: G1, executor: G0}]}]")
        (transfer,) = self.result("chase.yaml", "64K")["tests"][0]["transfers"]
        self.assertIs(transfer["verified"], True)
        self.assertFalse(transfer["placements"], "only host memory lies on a node")
        cut_off = chase(XB_SIM_FAULT="nopeer:0-1")
        self.assertEqual(cut_off["status"], "skipped")
        self.assertIn("no peer access", cut_off["reason"])


if __name__ == "__main__":
    harness.main()
