"""The healthcheck finds this machine's peaks and evidence, and does not fail it, even when busy."""

import contextlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import gpu_case  # noqa: E402
import harness  # noqa: E402


class Healthcheck(gpu_case.GpuCase):
    def test_each_gpu_is_judged_against_known_peaks(self):
        # A real GPU needs the preset's own size, or its cache would beat the peak. Host memory has
        # no peak, and is left out.
        size = ["32M", "--sim-gpus=2"] if gpu_case.SIMULATE else []
        # A wrapper slows kernels so much that the verdict says nothing.
        result = self.result("healthcheck", *size, env={"NUM_CPU_DEVICES": 0},
                             exit_code=None if gpu_case.WRAPPER else 0)
        self.assertEqual([test["reason"] for test in result["tests"] if test["status"] == "failed"],
                         [])
        if gpu_case.SIMULATE:
            self.assertEqual(result["verdict"], "pass", result["health"]["findings"])
        elif not gpu_case.WRAPPER:
            self.assertIn(result["verdict"], ("pass", "warn"), result["health"]["findings"])
        paths = {path["name"]: path for path in result["health"]["paths"]}
        for index, gpu in enumerate(result["machine"]["gpus"]):
            link = [f"host to G{index}", f"G{index} to host", f"G{index} and host, both ways"]
            for name in [f"within G{index}", *([] if gpu["bypasses_pcie"] else link)]:
                self.assertIsNotNone(paths[name]["against"]["peak"], name)
        for name, path in paths.items():
            if path["against"]["peak"]:
                self.assertLessEqual(path["gb_per_s"],
                                     path["against"]["peak"]["reference_gb_per_s"], name)


class Nvidia(gpu_case.GpuCase):
    def setUp(self):
        super().setUp()
        if gpu_case.backend() != "cuda" or gpu_case.gpu()["is_partition"]:
            self.skipTest("needs a whole NVIDIA GPU")

    def nvidia_smi(self, gpu, *fields):
        """Its answers for the GPU, with None for each that it does not have."""
        if not shutil.which("nvidia-smi"):
            self.skipTest("needs nvidia-smi")
        text = subprocess.check_output(["nvidia-smi", "-i", gpu["pci_address"],
                                        "--format=csv,noheader,nounits",
                                        "--query-gpu=" + ",".join(fields)], encoding="utf-8")
        return [None if "N/A" in word or word.startswith("[") else word
                for word in text.strip().split(", ")]

    def check_first_gpu(self):
        done = self.xferbench("healthcheck", "--format", "json", exit_code=None,
                              env={"NUM_CPU_DEVICES": 0, "NUM_GPU_DEVICES": 1})
        return json.loads(done.stdout), done.returncode

    @contextlib.contextmanager
    def neighbour(self, *args):
        if gpu_case.WRAPPER:
            self.skipTest("a wrapper would report the runtime's refusals as errors")
        with subprocess.Popen([sys.executable, Path(__file__).with_name("neighbour.py"), *args],
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            self.assertEqual(process.stdout.readline(), b"ready\n")
            yield

    def assertBusy(self, causes):
        result, exit_code = self.check_first_gpu()
        findings = result["health"]["findings"]
        self.assertEqual(result["machine"]["gpus"][0]["before"]["other_processes"], 1)
        self.assertEqual((result["verdict"], exit_code), ("not_judged", 3), findings)
        self.assertTrue(findings)
        for finding in findings:
            self.assertIn(finding["cause"], causes)
        return result

    def test_each_card_has_the_identity_that_nvidia_smi_shows(self):
        for gpu in gpu_case.machine()["gpus"]:
            self.assertEqual([str(gpu["vendor_index"]), gpu["uuid"], gpu["serial"], gpu["vbios"]],
                             self.nvidia_smi(gpu, "index", "uuid", "serial", "vbios_version"))

    def test_the_counters_are_read_and_we_are_not_our_own_neighbour(self):
        result, _ = self.check_first_gpu()
        gpu = result["machine"]["gpus"][0]
        before, after = gpu["before"], gpu["after"]
        self.assertEqual((before["other_processes"], after["other_processes"]), (0, 0))
        self.assertEqual({state["other_processes"] for test in result["tests"]
                          for state in test["gpu_states"]}, {0})
        if not gpu["bypasses_pcie"]:
            self.assertLessEqual(before["pcie_replays"], after["pcie_replays"])
            self.assertGreater(before["free_bytes"], gpu["memory_bytes"] // 2)
        (errors,) = self.nvidia_smi(gpu, "ecc.errors.uncorrected.volatile.total")
        self.assertEqual(after["ecc_uncorrectable"], errors and int(errors))

    def test_a_list_that_names_a_gpu_twice_is_no_fault_of_the_host(self):
        # compute-sanitizer loses the exit code of a program in which CUDA could not start.
        result = self.result("healthcheck", env={"CUDA_VISIBLE_DEVICES": "0,0"},
                             exit_code=None if gpu_case.WRAPPER else 3)
        self.assertEqual((result["verdict"], result["health"]["findings"]), ("not_judged", []))

    def test_a_gpu_that_another_process_computes_on_is_not_judged(self):
        with self.neighbour("compute"):
            self.assertBusy(["other_process"])

    def test_a_gpu_whose_memory_another_process_holds_is_not_judged(self):
        # The first leaves no room for a context, and the second none for the largest buffers.
        for left in (32 * harness.MIB, 600 * harness.MIB):
            with self.subTest(left=left), self.neighbour("fill", str(left)):
                result = self.assertBusy(["other_process", "no_memory"])
                self.assertLess(result["machine"]["gpus"][0]["before"]["free_bytes"], harness.GIB)
                self.assertEqual({test["error"] for test in result["tests"]
                                  if test["status"] == "failed"}, {"memory"})


if __name__ == "__main__":
    gpu_case.main()
