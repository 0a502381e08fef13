"""Verdicts that rest on what the hardware reports, at a size too small for rates to show them."""

import json
import re
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
from health_case import Case, findings, paths  # noqa: E402


class Evidence(Case):
    variables = {**Case.variables, "XB_SIM_GPUS": 4}

    def facts(self, fault, *args, machine="switch", **env):
        return self.check(*args, size="64K", XB_SIM_FAULT=fault, XB_SIM_MACHINE=machine, **env)

    def afresh(self, result, *args):
        return self.judged("report", self.write("edited.json", json.dumps(result)), "--judge",
                           *args)


class Facts(Evidence):
    def test_each_counts_whatever_the_rates(self):
        links = "GPU 2's links to its peers"
        for machine, fault, verdict, *finding in (
                ("switch", "narrow:2", "fail", "GPU 2's host link", "link_width"),
                ("switch", "gen:0,gen:1,gen:2,gen:3", "fail", "every host link", "link_speed"),
                ("switch", "linkdown:2", "fail", links, "link_count"),
                ("switch", "unlinked:2", "fail", links, "link_count"),
                ("switch", "links:13", "fail", "every link between GPUs", "link_count"),
                ("switch", "unregistered:2", "fail", links, "fabric"),
                ("switch", "recovery:2", "fail", links, "link_errors"),
                ("switch", "ecc:2", "warn", "GPU 2's memory", "ecc"),
                ("switch", "badecc:2", "fail", "GPU 2's memory", "ecc"),
                ("switch", "remap:2", "fail", "GPU 2's memory", "row_remap"),
                ("switch", "remapfail:2", "fail", "GPU 2's memory", "row_remap"),
                ("switch", "nostart", "fail", "the GPUs' driver", "driver"),
                ("mesh", "linkdown:1", "fail", "the link between GPUs 1 and 2", "link_count"),
                ("mesh", "unlinked:2", "fail", links, "link_count"),
                ("pcie", "slowswitch:1", "fail", "the uplink of GPUs 0, 1, 2 and 3", "link_speed")):
            with self.subTest(machine=machine, fault=fault):
                self.assertDiagnosis(self.facts(fault, machine=machine), verdict, tuple(finding))

    def test_two_hot_gpus_that_agree_both_warn(self):
        self.assertDiagnosis(self.facts("thermal:0,thermal:1", XB_SIM_GPUS=2), "warn",
                             ("GPU 0", "thermal"), ("GPU 1", "thermal"))

    def test_a_fault_of_every_gpu_is_one_finding(self):
        self.assertDiagnosis(self.facts("thermal:0,thermal:1,thermal:2,thermal:3"), "warn",
                             ("every GPU", "thermal"))

    def test_a_reset_joins_the_finding_of_the_fault_that_needs_it(self):
        result = self.facts("linkdown:2")
        result["machine"]["gpus"][2]["after"]["needs_reset"] = True
        self.assertDiagnosis(self.afresh(result), "fail",
                             ("GPU 2's links to its peers", "link_count"))

    def test_a_port_that_is_down_counts_though_its_pair_is_still_listed(self):
        for active, part in (((2, 2, 3, 3), "the link between GPUs 0 and 1"),
                             ((2, 2, 2, 0), "GPU 3's links to its peers")):
            result = self.facts("", machine="mesh")
            for gpu, count in zip(result["machine"]["gpus"], active):
                gpu["link_ports"].update(present=3, active=count)
            self.assertDiagnosis(self.afresh(result), "fail", (part, "link_count"))

    def test_a_gpu_that_is_seen_alone_is_still_held_to_its_links(self):
        for fault in ("linkdown:2", "unlinked:2"):
            self.assertDiagnosis(self.facts(fault, CUDA_VISIBLE_DEVICES="2"), "fail",
                                 ("GPU 2's links to its peers", "link_count"))
        self.assertDiagnosis(self.facts("guest,unlinked:2", CUDA_VISIBLE_DEVICES="2"), "not_judged")
        for machine in ("switch", "mesh"):
            for visible in ("2", "1,3"):
                self.assertDiagnosis(self.facts("", machine=machine, CUDA_VISIBLE_DEVICES=visible),
                                     "not_judged")

    def test_a_gpu_that_is_not_in_use_is_not_judged(self):
        self.assertDiagnosis(self.facts("remap:3,linkdown:3", NUM_GPU_DEVICES=2), "not_judged")

    def test_only_a_rise_of_a_counter_counts(self):
        result = self.facts("")
        gpu = result["machine"]["gpus"][1]
        for before, after, verdict in ((500000, 500003, None), (5, 25, "warn"), (5, 500, "fail"),
                                       (None, 500, None), (500, None, None), (500, 200, None)):
            with self.subTest(before=before, after=after):
                gpu["before"]["pcie_replays"], gpu["after"]["pcie_replays"] = before, after
                found = [("GPU 1's host link", "pcie_errors")] if verdict else []
                self.assertDiagnosis(self.afresh(result), verdict or "not_judged", *found)

    def test_the_kernels_errors_on_an_uplink_blame_it_once(self):
        result = self.facts("", machine="pcie")
        for gpu in result["machine"]["gpus"]:
            gpu["pcie_hops"][1]["before"]["pcie_fatal"] = 0
            gpu["pcie_hops"][1]["after"]["pcie_fatal"] = 1
        judged = self.afresh(result)
        self.assertDiagnosis(judged, "fail", ("the uplink of GPUs 0, 1, 2 and 3", "pcie_errors"))
        self.assertEqual(len(judged["health"]["findings"][0]["observed"]), 1)

    def test_a_link_that_was_read_idle_is_no_fault(self):
        result = self.check(XB_SIM_GPUS=1)
        result["machine"]["gpus"][0]["pcie_hops"][0]["trained_generation"] = 1
        for test in result["tests"]:
            test["gpu_states"][0]["pcie_generation"] = 1
        self.assertDiagnosis(self.afresh(result), "not_judged")

    def test_an_unknown_model_is_held_to_its_equals_and_its_driver(self):
        for fault, verdict, part in (("linkdown:2", "fail", "GPU 2's links to its peers"),
                                     ("links:13", "warn", "every link between GPUs")):
            with self.subTest(fault):
                result = self.facts(fault)
                for gpu in result["machine"]["gpus"]:
                    gpu["name"] = "A future GPU"
                self.assertDiagnosis(self.afresh(result), verdict, (part, "link_count"))


class Expectations(Evidence):
    def test_a_guests_narrow_slot_only_warns_and_is_not_to_be_reseated(self):
        result = self.check(size="32M", XB_SIM_GPUS=2, XB_SIM_FAULT="guest,narrow:1,gen:1")
        self.assertDiagnosis(result, "warn", ("GPU 1's host link", "link_width"))
        self.assertNotIn("reseat", json.dumps(result["health"]))
        self.assertEqual(self.afresh(result, "--expect-pcie-lanes=16")["verdict"], "fail")

    def test_a_guests_narrow_slots_hide_no_other_fault(self):
        for fault, verdict, cause in (("hostlink:2", "fail", "host_link"),
                                      ("replays:2", "fail", "pcie_errors")):
            result = self.check(size="32M", XB_SIM_GPUS=3,
                                XB_SIM_FAULT=f"guest,narrow:0,narrow:1,narrow:2,{fault}")
            self.assertDiagnosis(result, verdict, ("GPU 2's host link", cause),
                                 ("every host link", "link_width"))

    def test_a_site_may_expect_less_than_the_slot_or_the_model(self):
        result = self.check(size="32M", XB_SIM_GPUS=2, XB_SIM_FAULT="narrow:0,narrow:1,links:13")
        self.assertEqual([cause for _, cause in findings(result)], ["link_width", "link_count"])
        self.assertDiagnosis(self.afresh(result, "--expect-pcie-lanes=8", "--expect-links=13"),
                             "pass")

    def test_a_site_may_expect_more(self):
        result = self.facts("", machine="pcie")
        for flag, cause in (("--expect-pcie-generation=6", "link_speed"),
                            ("--expect-links=4", "link_count")):
            judged = self.afresh(result, flag)
            self.assertEqual((judged["verdict"], {found[1] for found in findings(judged)}),
                             ("fail", {cause}))

    def test_an_expectation_that_cannot_be_checked_is_not_met(self):
        result = self.check("--expect-pcie-lanes=16", size="32M", XB_SIM_GPUS=1,
                            XB_SIM_MACHINE="coherent")
        self.assertDiagnosis(result, "not_judged", ("the PCIe links", "unknown"))


class Busy(Evidence):
    def test_it_hides_no_fault_of_the_pairs_that_run_beside_its_own(self):
        result = self.check(size="32M", XB_SIM_GPUS=4, XB_SIM_FAULT="full:0,slow:2-3")
        self.assertEqual((result["verdict"], result["health"]["findings"][0]["cause"]),
                         ("fail", "link"))

    def test_it_is_not_judged_and_the_cause_is_named(self):
        for fault, *finding in (("busy:2", "GPU 2", "other_process"),
                                ("full:2", "GPU 2", "other_process"),
                                ("exclusive:2", "GPU 2", "other_process"),
                                ("alloc", "free memory", "no_memory"),
                                ("noimage", "this build", "wrong_build")):
            with self.subTest(fault):
                result = self.check(XB_SIM_FAULT=fault)
                self.assertDiagnosis(result, "not_judged", tuple(finding))
                self.assertIn(result["health"]["findings"][0]["brief"], result["reason"])
                self.assertFalse({"warn", "fail"} & {path["verdict"] for path in paths(result)})

    def test_it_hides_no_fault(self):
        for fault, found in (("memory:1", ("GPU 1's memory", "gpu_memory")),
                             ("narrow:2", ("GPU 2's host link", "link_width")),
                             ("corrupt", ("every GPU", "wrong_data"))):
            with self.subTest(fault):
                self.assertDiagnosis(self.check(XB_SIM_FAULT=f"busy:2,{fault}"), "fail", found,
                                     ("GPU 2", "other_process"))

    def test_memory_in_use_shows_a_process_that_a_container_hides(self):
        result = self.check(size="16M", XB_SIM_GPUS=3, XB_SIM_FAULT="busy:2")
        gpu = result["machine"]["gpus"][2]
        gpu["before"]["other_processes"] = gpu["after"]["other_processes"] = 0
        # The driver lists either no process at all, or only those of this container.
        for count, used, verdict, cause in ((None, 1 << 30, "not_judged", "other_process"),
                                            (0, 4 << 30, "not_judged", "other_process"),
                                            (0, 1 << 30, "fail", "gpu_memory"),
                                            (None, 0, "fail", "gpu_memory")):
            for state in (state for test in result["tests"] for state in test["gpu_states"]):
                state["other_processes"] = count
            gpu["before"]["free_bytes"] = gpu["memory_bytes"] - used
            judged = self.afresh(result)
            self.assertEqual((judged["verdict"], findings(judged)[0][1]), (verdict, cause))


class Naming(Evidence):
    def test_a_card_has_the_number_that_the_vendors_tool_shows(self):
        result = self.facts("linkdown:3", CUDA_VISIBLE_DEVICES="2,3")
        (finding,) = result["health"]["findings"]
        (card,) = finding["cards"]
        self.assertEqual((finding["part"], card["gpu"], card["vendor_index"], card["pci_address"]),
                         ("GPU 3's links to its peers", 1, 3, "0000:13:00.0"))
        self.assertEqual(card["uuid"], result["machine"]["gpus"][1]["uuid"])
        self.assertEqual(finding["next"], "nvidia-smi nvlink -s -i 0000:13:00.0; "
                                          "nvidia-smi nvlink -e -i 0000:13:00.0")
        self.assertNotIn("GPU 1", json.dumps(finding))

    def test_the_command_is_the_vendors(self):
        finding = self.facts("unlinked:2", machine="mesh")["health"]["findings"][0]
        self.assertEqual(finding["next"], "amd-smi xgmi -g 0000:12:00.0; amd-smi topology")

    def test_a_saved_address_cannot_add_to_the_command(self):
        result = self.facts("narrow:1")
        result["machine"]["gpus"][1]["pci_address"] = "0;reboot"
        self.assertNotIn("reboot", self.afresh(result)["health"]["findings"][0]["next"])

    def test_the_manual_has_every_cause(self):
        source = (harness.ROOT / "src/analysis/health/causes.def").read_text()
        manual = "".join((harness.ROOT / "docs" / page).read_text()
                         for page in ("health.md", "netcheck.md"))
        words = set(re.findall(r'^CAUSE\(\w+, "(\w+)"', source, re.MULTILINE))
        self.assertIn("link_width", words)
        self.assertEqual(words - set(re.findall(r"`(\w+)`", manual)), set())

    def test_every_command_is_one_that_a_shell_can_read(self):
        source = (harness.ROOT / "src/analysis/health/causes.def").read_text()
        rows = subprocess.run(["cc", "-E", "-P", "-DCAUSE(n,w,s,i,a,b)=@ a @ b", "-"], input=source,
                              capture_output=True, text=True, check=True).stdout.split("@")[1:]
        commands = ["".join(map(json.loads, re.findall(r'"(?:\\.|[^"\\])*"', row))) for row in rows]
        self.assertGreater(len(commands), 60)
        for command in filter(None, commands):
            self.assertRegex(command, r"^(sudo|nvidia-smi|amd-smi|lspci|systemctl|numactl|top|cat|"
                                      r"df|grep|rdma|ip|mpirun|NCCL_DEBUG|xferbench)\b")
        subprocess.run(["sh", "-n"], input="\n".join(commands), text=True, check=True)


if __name__ == "__main__":
    harness.main()
