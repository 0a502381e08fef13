"""Which NICs are paired, and when MPI stands in, on stored trees of well-known servers."""

import itertools
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
import ranks_case  # noqa: E402
from nic_trees import AWS, AZURE, ETHERNET, HGX_B200, INFINIBAND, Tree  # noqa: E402
from ops_case import FAKES  # noqa: E402

HAS_PLUGIN = (harness.PROGRAM.parent / "libxferbench-verbs.so").exists()
HAS_FAKE = (FAKES / "verbs" / "libibverbs.so.1").exists()


def nic_pairs(result):
    return [tuple(map(int, transfer["executor"].partition("I")[2].split(".")))
            for test in result["tests"] for transfer in test["transfers"]
            if "I" in transfer["executor"]]


@unittest.skipUnless(HAS_PLUGIN, "the RDMA plug-in was not built")
class OneHost(harness.Case):
    def on(self, nics, **options):
        self.variables = Tree(self.folder / str(len(list(self.folder.iterdir()))), nics,
                              **options).variables

    def test_only_the_eight_rails_are_taken(self):
        for nics, first, use in ((AZURE, 1, "other_fabric"), (HGX_B200, 4, "manages_switches")):
            with self.subTest(use):
                self.on(nics)
                rails = range(first, first + 8)
                result = self.result("dryrun", "nicp2p")
                machine = result["machine"]
                self.assertEqual([gpu["nearest_nic"] for gpu in machine["gpus"]], list(rails))
                self.assertEqual([nic["use"] for nic in machine["nics"]],
                                 [use] * first + ["data"] * 8)
                self.assertCountEqual(nic_pairs(result), itertools.permutations(rails, 2))
                self.assertNote(result, f"{next(iter(nics))} of rank 0 and any like it are left")

    def test_config_lines(self):
        self.on(AZURE)
        for text, pairs in (("C0->N->G7", [(1, 8)]), ("C0->I0.*->C0", [(0, 0)]),
                            ("C0->I*.*->C0", list(itertools.product(range(1, 9), repeat=2)))):
            self.assertEqual(nic_pairs(self.result("dryrun", "4K", f"1 1 ({text})")), pairs)
        self.assertIn("NIC 0 (mlx5_an0) is on Ethernet, and cannot reach NIC 1 (mlx5_ib0) on "
                      "InfiniBand fe80:0000:0000:0000 (SM LID 1)",
                      self.refusal("cmdline", "4K", "1 1 (C0->I0.1->C0)"))

    def test_a_filter_selects_the_other_fabric(self):
        self.on(AZURE)
        result = self.result("dryrun", "nicrings", env={"TB_NIC_FILTER": "an0"})
        self.assertEqual(nic_pairs(result), [(0, 0)])

    def test_an_unusable_nic_is_refused_with_the_cause_and_the_topology_shows_it(self):
        for nics, files, cause in ((AWS, "stored", "speaks neither InfiniBand nor RoCE"),
                                   (AZURE, None, "has no file in /dev/infiniband"),
                                   (HGX_B200, "stored", "manages the NVLink switches")):
            with self.subTest(cause):
                self.on(nics, device_files=files)
                message = self.refusal("cmdline", "4K", "1 1 (C0->I0.0->C0)")
                self.assertIn(cause, message)
                self.assertIn("MPI", message)
                text = self.xferbench("topology", "--output", "saved.json").stdout
                self.assertIn(f"{next(iter(nics))} {cause}", text)
                self.assertIn(text[text.index("RDMA NICs"):].split("\n\n")[0],
                              self.xferbench("report", "saved.json").stdout)

    def test_a_libibverbs_that_does_not_load(self):
        self.on(AZURE)
        self.write("libibverbs.so.1", "")
        nic = self.result("topology", env={"LD_LIBRARY_PATH": self.folder})["machine"]["nics"][1]
        self.assertEqual(nic["use"], "no_library")
        self.assertIn("libibverbs.so.1", nic["problem"])

    @unittest.skipUnless(HAS_FAKE, "the tests target is not built")
    def test_nics_that_libibverbs_cannot_use_leave_the_others_to_be_measured(self):
        faults = {"provider": "does not offer it", "rc": "ibv_create_qp failed", "gid": "no GID"}
        self.on({**{f"a{n}": {**INFINIBAND, f"fake_no_{fault}": ""}
                    for n, fault in enumerate(faults)}, "b0": INFINIBAND, "b1": INFINIBAND},
                device_files="openable")
        result = self.result("nica2a", "4K", "on_host=on", env={"LD_LIBRARY_PATH": FAKES / "verbs"})
        self.assertVerified(result["tests"][0])
        self.assertEqual(nic_pairs(result), [(3, 4), (4, 3)])
        for nic, words in zip(result["machine"]["nics"], faults.values()):
            self.assertEqual(nic["use"], "does_not_open")
            self.assertIn(words, nic["problem"])

    @unittest.skipUnless(HAS_FAKE, "the tests target is not built")
    def test_no_other_fabric_stands_in_for_one_that_does_not_open(self):
        self.on({"a": ETHERNET, "b": {**INFINIBAND, "fake_no_rc": ""}}, device_files="openable")
        result = self.result("nicrings", "4K", env={"LD_LIBRARY_PATH": FAKES / "verbs"},
                             exit_code=3)
        self.assertIn("NIC 1 (b) cannot be used", result["tests"][0]["reason"])

    def with_a_fault(self, fault):
        self.on({"a": INFINIBAND, "b": {**INFINIBAND, fault: ""}, "c": INFINIBAND},
                device_files="openable")
        self.variables["LD_LIBRARY_PATH"] = FAKES / "verbs"

    @unittest.skipUnless(HAS_FAKE, "the tests target is not built")
    def test_a_nic_that_hangs_is_opened_only_if_needed_and_then_given_up(self):
        self.with_a_fault("fake_hang")
        nics = self.result("cmdline", "4K", "1 1 (C0->C0->C0)")["machine"]["nics"]
        self.assertIsNone(nics[1]["problem"])
        nics = self.result("topology", "--timeout", "0.2")["machine"]["nics"]
        self.assertEqual(nics[1]["use"], "faulty")
        self.assertIn("had not answered", nics[1]["problem"])

    @unittest.skipUnless(HAS_FAKE, "the tests target is not built")
    def test_nothing_passes_by_leaving_a_faulty_nic_out(self):
        self.with_a_fault("fake_io_error")
        cause = "NIC 1 (b) gave a hardware error"
        for preset in ("nicrings", "nicp2p", "nica2a", "a2a_n"):
            self.assertIn(cause, self.result(preset, "4K", exit_code=3)["tests"][0]["reason"])
        for route in ("C0->I*.*->C0", "G1->N->G0"):
            self.assertIn(cause, self.refusal("cmdline", "4K", f"1 1 ({route})"))
        self.assertVerified(self.measure("1 1 (C0->I0.2->C0)"))


@unittest.skipUnless(HAS_FAKE, "the tests target is not built")
class DataDirect(harness.Case):
    def setUp(self):
        super().setUp()
        nics = {"a_direct": {}, "b_refusing": {"fake_no_data_direct_region": ""}, "c_plain": {},
                "d_other": {"fake_other_make": ""}}
        tree = Tree(self.folder, {name: {**INFINIBAND, **files} for name, files in nics.items()},
                    "openable")
        for name in ("a_direct", "b_refusing"):
            tree.place(f"sys/class/infiniband/{name}/fake_data_direct").symlink_to(
                "/devices/pci0009:00/0009:00:00.0/0009:03:00.0")
        self.variables = {**tree.variables, "XB_SIM_GPUS": 2, "LD_LIBRARY_PATH": FAKES / "verbs"}

    def moved(self, route, size="64K", **env):
        test = self.measure(f"1 2 ({route})", size=size, env=env)
        self.assertVerified(test)
        return test, test["transfers"][0]["kernel"].split(", ")[1]

    def test_gpu_memory_takes_it_where_it_is_offered(self):
        test, ends = self.moved("G0->I0.2->G1")
        self.assertEqual(ends, "a_direct (Data Direct) to c_plain (DMA-BUF)")
        self.assertNoNote(test, "Data Direct")
        self.assertEqual(self.moved("C0->I0.3->G1")[1], "a_direct to d_other (DMA-BUF)")
        self.assertEqual([nic["data_direct"] for nic in self.result("topology")["machine"]["nics"]],
                         ["0009:03:00.0", "0009:03:00.0", None, None])

    def test_a_buffer_need_not_start_on_a_page(self):
        self.assertEqual(self.moved("G0->I0.0->G1", size=65536 - 256, BYTE_OFFSET=256)[1],
                         "a_direct (Data Direct) to a_direct (Data Direct)")

    def test_a_refusal_is_noted(self):
        test, ends = self.moved("G0->I1.0->G1")
        self.assertEqual(ends, "b_refusing (DMA-BUF) to a_direct (Data Direct)")
        self.assertNote(test, "b_refusing offers Data Direct, but reached the GPU without it")


@unittest.skipUnless(HAS_PLUGIN and ranks_case.has_mpi(), "a plug-in was not built")
class Ranks(ranks_case.RanksCase):
    def test_all_take_mpi_if_one_cannot_open_its_nics(self):
        trees = Tree(self.folder / "host", AZURE), Tree(self.folder / "pod", AZURE, None)
        result = self.result("nicrings", "4K", "on_host=on", env={"XB_BACKEND": "none"}, on_rank={
            rank: f"export HWLOC_FSROOT={tree.root}" for rank, tree in enumerate(trees)})
        self.assertVerified(result["tests"][0])
        self.assertEqual([cell["column"] for cell in result["tests"][0]["cells"]
                          if cell["view"] == "steps"], ["C0", "C0"])
        self.assertRegex("\n".join(result["notes"]),
                         "MPI stands in for RDMA: NIC .* of rank 1 .* no file in /dev/infiniband")

    @unittest.skipUnless(HAS_FAKE, "the tests target is not built")
    def test_a_slow_port_stays_a_data_nic_and_all_learn_of_one_that_does_not_open(self):
        slow = {**INFINIBAND, "ports/1/rate": "25 Gb/sec (1X EDR)"}
        hosts = ({"a": INFINIBAND, "b": INFINIBAND, "e": ETHERNET},
                 {"a": {**slow, "fake_no_rc": ""}, "b": slow, "e": ETHERNET})
        roots = [Tree(self.folder / str(n), nics, "openable").root for n, nics in enumerate(hosts)]
        result = self.result("dryrun", "nicrings", "on_host=on", env={
            "XB_BACKEND": "none", "LD_LIBRARY_PATH": FAKES / "verbs"}, on_rank={
            rank: f"export HWLOC_FSROOT={root}" for rank, root in enumerate(roots)})
        self.assertCountEqual(nic_pairs(result), [(0, 1), (1, 0)])


if __name__ == "__main__":
    harness.main()
