"""The simulated machines: their exact rates, their numbering, and their faults."""

import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
from harness import MIB  # noqa: E402

LATENCY_NS = 2000
MESH = {"XB_SIM_MACHINE": "mesh"}
ALL_TO_ALL = "56 8 " + " ".join(f"(G{a}->G{a}->G{b})" for a in range(8) for b in range(8) if a != b)


class Simulated(harness.Case):
    variables = harness.SIMULATOR

    def assertRates(self, line, *rates, size=MIB, env=None):
        """Each transfer takes the latency, and then its bytes over its rate in GB/s."""
        with self.subTest(line[:60], env=env):
            test = self.measure(line, size=size, env=env)
            self.assertVerified(test)
            for transfer, rate in zip(test["transfers"], rates * len(test["transfers"])):
                self.assertAlmostEqual(transfer["samples_ns"][0], LATENCY_NS + size / rate, delta=2)
            return test


class LinkModel(Simulated):
    def test_one_transfer_gets_the_narrowest_part_of_its_path(self):
        for line, on_switch, in_mesh in [
                ("1 1 G0 G0 G0", 50, 25), ("1 132 G0 G0 G0", 1500, 2000),
                ("1 132 G0 G0 N", 3000, 3300), ("1 132 G0G0 G0 G0", 1000, 4000 / 3),
                ("1 4 G0 G0 G1", 200, 50), ("1 32 G0 G0 G1", 400, 50), ("1 1 G0 D0 G1", 400, 50),
                ("1 32 C0 G0 G0", 50, 50), ("1 4 G3 D3 C0", 50, 50)]:
            self.assertRates(line, on_switch)
            self.assertRates(line, in_mesh, env=MESH)

    def test_shared_links_share_their_rate(self):
        self.assertRates("2 1 (C0 G0 G0) (C0 D0 G0)", 25)
        self.assertRates("2 32 (G0 G0 G1) (G0 G0 G2)", 200)
        self.assertRates("2 32 (G1 G1 G0) (G2 G2 G0)", 200)
        self.assertRates(ALL_TO_ALL, 400 / 7, size=65536)

    def test_other_directions_and_other_links_are_free(self):
        self.assertRates("2 1 (C0 D0 G0) (G0 D0 C0)", 50)
        self.assertRates("2 32 (G0 G0 G1) (G1 G1 G0)", 400)
        self.assertRates(ALL_TO_ALL, 50, size=65536, env=MESH)

    def test_what_one_transfer_cannot_use_goes_to_the_other(self):
        """1 MiB at 50 and 350 GB/s, so the second ends first and the first cannot speed up."""
        test = self.assertRates(f"-2 (G0 G0 G1 1 {MIB}) (G0 G0 G2 32 {MIB})", 50, 350)
        longest, shortest = LATENCY_NS + MIB / 50, LATENCY_NS + MIB / 350
        self.assertAlmostEqual(test["aggregate"]["samples_ns"][0], longest, delta=2)
        self.assertAlmostEqual(test["overlap"], shortest / longest, places=3)

    def test_each_executor_is_seen_to_end_when_it_does(self):
        test = self.measure("-3 (G0 G0 N 1 3M) (G1 G1 N 1 1M) (G2 G2 N 1 2M)")
        for executor, size in zip(test["executors"], (3, 1, 2)):
            for clock in ("time_ns", "event_ns", "wall_ns"):
                self.assertAlmostEqual(executor[clock]["median"], LATENCY_NS + size * MIB / 50,
                                       delta=2)

    def test_a_third_gpus_copy_is_direct_whatever_ran_before(self):
        self.assertNote(self.assertRates("1 1 G1 D0 G2", 400), "not its own")

    def test_the_note_on_a_third_gpus_copy_names_its_executor(self):
        for executor, other in (("D3", "B3"), ("B3", "D3")):
            test = self.measure(f"1 1 G1 {executor} G2")
            self.assertNote(test, f"{executor} copies between memories that are not its own")
            self.assertNoNote(test, other)

    def test_the_search_stops_where_the_link_is_full(self):
        self.assertEqual(self.measure("1 0 G0 G0 G1")["transfers"][0]["sub_executors"], 8)


class LargeCopies(Simulated):
    """From 4 MiB on the simulator takes short cuts, which must hide no wrong data."""

    # A cold buffer is poisoned before unchecked iterations too, so none of those would be a repeat.
    variables = {**harness.SIMULATOR, "NUM_ITERATIONS": 2, "NUM_WARMUPS": 1, "XB_COLD": "off"}
    SIZE = 4 * MIB + 12
    LINES = ["1 8 G0 G0 G1", "1 132 G0 G0 G0", "1 1 G0 D0 G1", "1 1 C0 D2 G2"]

    def run_lines(self, *args, **options):
        return self.result("-", self.SIZE, "--continue-on-error", *args,
                           stdin="\n".join(self.LINES), **options)["tests"]

    def test_the_data_arrives_and_each_repeat_takes_its_time(self):
        for test, rate in zip(self.run_lines(), (400, 1500, 400, 50)):
            self.assertVerified(test)
            for sample in test["transfers"][0]["samples_ns"]:
                self.assertAlmostEqual(sample, LATENCY_NS + self.SIZE / rate, delta=2)

    def test_one_wrong_bit_is_found_anywhere(self):
        for offset, env in [(self.SIZE // 8 * 4, {"XB_SIM_FAULT": "corrupt"}),
                            (0, {"XB_DAMAGE": 0}), (self.SIZE - 4, {"XB_DAMAGE": self.SIZE - 4})]:
            for test in self.run_lines(env=env, exit_code=1):
                self.assertRegex(test["reason"], rf"mismatch .* at byte offset {offset}\b")

    def test_cpus_and_gpus_agree_on_a_large_pattern(self):
        for line in ("1 8 C0 G0 G0", "1 8 G0 G0 C0", "1 8 G0 G0 N"):
            self.assertVerified(self.measure(line, size=self.SIZE))


class Mesh(Simulated):
    variables = {**harness.SIMULATOR, **MESH}

    def dies(self, line, **env):
        test = self.measure(line, env={"USE_XCC_FILTER": 1, **env})
        self.assertVerified(test)
        return [{unit // 1000 for unit in t["units"]} for t in test["transfers"]]

    def test_xcc_by_sub_index_table_or_lot(self):
        self.assertEqual(self.dies("2 5 (G0 G0.3 G1) (G0 G0.7 N)"), [{3}, {7}])
        self.assertEqual(self.dies("2 5 (G0 G0.3 G1) (G0 G0.7 N)", GFX_SE_TYPE=1), [{3}, {7}])
        self.assertEqual(self.dies("3 5 (G0 G0 G1) (G1 G1 G0) (G1 G1.0 G0)", XB_SIM_GPUS=2,
                                   XCC_PREF_TABLE="1,2,5,6"), [{2}, {5}, {0}])
        self.assertGreater(len(self.dies("1 30 G0 G0 G1")[0]), 4)

    def test_skewed_xcc_clocks_change_no_time(self):
        for line, env in [("2 12 (G0 G0 G1) (G0 G0 N)", {}),
                          ("2 12 (G0 G0 G1) (G0 G0 N)", {"USE_HIP_EVENTS": 0}),
                          ("2 2 (G0 G0.3 G1) (G0 G0.3 N)", {"USE_XCC_FILTER": 1})]:
            agreed, skewed = (
                [(t["samples_ns"], t["start_ns"], t["end_ns"], t["shares"]) for t in self.measure(
                    line, "--show-shares", size="64K", env={**env, **fault})["transfers"]]
                for fault in ({}, {"XB_SIM_FAULT": "skew"}))
            self.assertEqual(skewed, agreed, env)

    def test_a_table_that_does_not_fit(self):
        for table, cause in [("1,2,3", "3 items, but 2 GPUs need 4"), ("1,8,3,4", "XCC 8")]:
            self.assertIn(cause, self.refusal("cmdline", "1 1 G0 G0 G1", env={
                "USE_XCC_FILTER": 1, "XB_SIM_GPUS": 2, "XCC_PREF_TABLE": table}))

    def test_a_dma_transfer_that_a_kernel_makes_says_so(self):
        test = self.measure("4 2 (G0 D0 G1) (G0 B0 G0G1) (G0 D0 G0) (C0 D0 G1)", size="4K",
                            env={"HSA_ENABLE_PEER_SDMA": 0})
        self.assertEqual([", as a kernel" in t["kernel"] for t in test["transfers"]],
                         [True, True, False, False])
        self.assertNote(test, "so kernels copy between GPUs")

    def test_direct_dma(self):
        for line, env in [("1 1 G0 D0.1 G1", {}), ("1 1 G0 D0 G1", {"USE_HSA_DMA": 1})]:
            test = self.assertRates(line, 50, env=env)
            self.assertIn("DMA engine, timed by the host clock", test["transfers"][0]["kernel"])
        self.assertIn("16 DMA engines", self.refusal("cmdline", "1 1 G0 D0.16 G1"))

    def test_cpus_address_gpu_memory(self):
        self.assertVerified(self.measure("2 2 (G0 C0 G1) (G2 G2 G3)", env={"VALIDATE_DIRECT": 1}))


class Numbering(Simulated):
    def buses(self, **env):
        gpus = self.result("topology", env=env)["machine"]["gpus"]
        return [int(gpu["pci_address"][5:7], 16) - 0x10 for gpu in gpus]

    def test_visible_devices_pci_order_and_map(self):
        self.assertEqual(self.buses(XB_SIM_GPUS=3), [0, 1, 2])
        self.assertEqual(self.buses(CUDA_VISIBLE_DEVICES="5,2,7"), [5, 2, 7])
        self.assertEqual(self.buses(HIP_VISIBLE_DEVICES="6,1", **MESH), [6, 1])
        self.assertEqual(self.buses(CUDA_VISIBLE_DEVICES="5,2,7", USE_PCIE_INDEX=1), [2, 5, 7])
        self.assertEqual(self.buses(CUDA_VISIBLE_DEVICES="5,2,7", USE_PCIE_INDEX=1,
                                    XB_GPU_MAP="2,0,0"), [7, 2, 2])

    def test_transfers_follow_the_numbering(self):
        env = {"CUDA_VISIBLE_DEVICES": "5,7,2", "XB_SIM_FAULT": "slow:2-5"}
        line = "2 1 (G0 D0 G1) (G2 D2 G0)"
        self.assertRates(line, 400, 200, env=env)
        self.assertRates(line, 200, 400, env={**env, "USE_PCIE_INDEX": 1})
        self.assertRates(line, 200, 400, env={**env, "XB_GPU_MAP": "2,0,1"})

    def test_nodes(self):
        result = self.result("cmdline", "1M", "3 1 (C0 C1 C1) (P7 D7 G7) (C1 G0 G0)",
                             env={"XB_SIM_NODES": 2})
        self.assertVerified(result["tests"][0])
        self.assertEqual([gpu["nearest_node"] for gpu in result["machine"]["gpus"]],
                         [0, 0, 0, 0, 1, 1, 1, 1])
        self.assertEqual(result["tests"][0]["transfers"][1]["placements"][0]["node"], 1)

    def test_it_is_never_chosen_by_itself_and_always_marked(self):
        result = self.result("dryrun", "1 1 C0 C0 C0", env={"XB_BACKEND": "auto", "XB_SIM_GPUS": 4})
        self.assertFalse(result["simulated"])
        self.assertNote(result, "XB_SIM_GPUS has no effect")
        for form in ("text", "csv", "json"):
            self.assertIn("simulated", self.xferbench("cmdline", "4K", "1 1 G0 G0 G1", "--format",
                                                      form).stdout)


class Faults(Simulated):
    def failing(self, fault, lines, *args, env=None):
        done = self.xferbench("-", "64K", "--output", "run.json", *args, stdin="\n".join(lines),
                              env={"XB_SIM_FAULT": fault, **(env or {})}, exit_code=1)
        self.assertNotIn("leak", done.stderr.lower())
        return json.loads((self.folder / "run.json").read_text())["tests"]

    def test_corrupt(self):
        kernel, dma, read = self.failing("corrupt", ["1 4 G0 G0 G1", "1 1 G0 D0 G1", "1 4 G1 G0 N"],
                                         "--continue-on-error")
        for test in (kernel, dma):
            self.assertIn("mismatch in destination 0 (G1) at byte offset 32768", test["reason"])
        self.assertIn("checksum", read["reason"])

    def test_alloc(self):
        gpu, cpu = self.failing("alloc", ["1 4 G0 G0 G1", "1 1 C0 C0 C0"])
        self.assertIn("cannot allocate 128 KiB of G0 (device memory): simMalloc: out of memory",
                      gpu["reason"])
        self.assertVerified(cpu)

    def test_every_allocation_may_fail_without_a_leak(self):
        """Two scratch areas, three buffers, a launch's three tables, and the gate."""
        line = "2 2 (G0 G0 G1) (C0 D1 G1)"
        for allowed in range(9):
            self.assertIn("out of memory", self.failing(f"alloc:{allowed}", [line])[0]["reason"])
        self.assertVerified(self.measure(line, env={"XB_SIM_FAULT": "alloc:9"}))

    def test_hang(self):
        for line, env in [("1 4 G0 G0 G1", {}), ("1 1 C0 D0 G1", {}), ("1 1 G0 D0.1 G1", MESH)]:
            hung, gpu, cpu = self.failing("hang", [line, "1 1 G2 G2 G2", "1 1 C0 C0 C0"],
                                          "--timeout", 0.5, env=env)
            self.assertRegex(hung["reason"], r"^transfer 0 \(.*\): timed out after 0.5 s")
            self.assertIn("still busy with work that timed out", gpu["reason"])
            self.assertVerified(cpu)

    def test_one_gpu_hangs(self):
        good, hung = self.failing("hang:1", ["1 4 G0 G0 G1", "1 4 G1 G1 G0"], "--timeout", 1)
        self.assertVerified(good)
        self.assertIn("timed out", hung["reason"])

    def test_a_gpu_that_cannot_be_used(self):
        lines = ["1 4 G1 G1 G1", "1 4 G0 G0 G0"]
        for fault, code in [("full:1", "MemoryAllocation 2"), ("noimage", "ForDevice 209"),
                            ("exclusive:1", "DevicesUnavailable 46")]:
            first, second = self.failing(fault, lines, "--continue-on-error")
            self.assertRegex(first["reason"], f"cannot start GPU 1: .*{code}")
            self.assertEqual(second["status"] == "ok", fault != "noimage")

    def test_nostart(self):
        done = self.xferbench("cmdline", "1 1 G0 G0 G0", env={"XB_SIM_FAULT": "nostart"},
                              exit_code=None)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("SystemNotReady 802", done.stderr)

    def test_nopeer(self):
        env = {"XB_SIM_FAULT": "nopeer:0-1"}
        for line in ("1 4 G0 G0 G1", "1 4 G0 G1 G1", "1 1 G0 D0 G1"):
            self.assertIn("no peer access", self.refusal("cmdline", line, env=env))
        self.xferbench("cmdline", "1 4 G0 G0 G1", "--skip-unavailable", env=env, exit_code=3)
        self.assertRates("1 32 G0 G0 G2", 400, env=env)

    def test_slow(self):
        line = "3 1 (G2 D2 G5) (G5 D5 G2) (G3 D3 G4)"
        self.assertRates(line, 200, 200, 400, env={"XB_SIM_FAULT": "slow:2-5"})
        self.assertRates(line, 25, 25, 25, env={"XB_SIM_FAULT": "slow:5-2, slow:3-4", **MESH})

    def test_what_is_not_a_fault(self):
        for fault in ("slwo:2-5", "slow", "slow:2", "slow:2-8", "nopeer:1-1", "hang:8", "alloc:x"):
            self.assertIn(f"'{fault}' is not a fault",
                          self.refusal("topology", env={"XB_SIM_FAULT": f"corrupt,{fault}"}))


if __name__ == "__main__":
    harness.main()
