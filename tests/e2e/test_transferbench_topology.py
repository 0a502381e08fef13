"""TransferBench's topology: NICs from a tree shaped like /sys, the storage library, and ranks."""

import json
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
import ranks_case  # noqa: E402
from ops_case import FAKES  # noqa: E402

DIALECT = {"XB_DIALECT": "transferbench"}
IPV4 = "0000:0000:0000:0000:0000:ffff:c000:0201"
LINK_LOCAL = "fe80:0000:0000:0000:0000:0000:0000:0001"
IPV6 = "2001:0db8:0000:0000:0000:0000:0000:0001"
# Entry 2 belongs to another network namespace, and entry 3 is empty.
GIDS = {0: (1, LINK_LOCAL), 1: (2, LINK_LOCAL), 2: (2, ":".join(["0000"] * 8)), 4: (1, IPV4),
        5: (2, IPV4), 200: (2, IPV6)}


def cells(text, bar):
    return [[cell.strip() for cell in line.split(bar)] for line in text.splitlines() if bar in line]


def put_nics(folder):
    """Makes a host with one CPU and four NICs. Returns the variables that select it."""
    files = {"devices/system/cpu/cpu0/topology/core_cpus": "1", "devices/system/cpu/online": "0"}
    for name, state, layer in (("mlx5_0", "1: DOWN", "Ethernet"),
                               ("mlx5_1", "4: ACTIVE", "Ethernet"),
                               ("mlx5_2", "4: ACTIVE", "InfiniBand"),
                               ("mlx5_3", "2: INIT", "InfiniBand")):
        port = f"class/infiniband/{name}/ports/1"
        files.update({f"{port}/state": state, f"{port}/link_layer": layer})
        for index, (version, address) in GIDS.items():
            files[f"{port}/gids/{index}"] = address
            files[f"{port}/gid_attrs/types/{index}"] = "RoCE v2" if version == 2 else "IB/RoCE v1"
    for name, text in files.items():
        path = Path(folder, "sys", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n")
    return {"HWLOC_FSROOT": str(folder), "XB_BACKEND": "none"}


class Nics(harness.Case):
    def setUp(self):
        super().setUp()
        self.variables = {**DIALECT, **put_nics(self.folder)}

    def rows(self, *args, **env):
        text = self.xferbench(*args, env=env).stdout
        return [(*row[:3], *row[-2:]) for row in cells(text, "|") if row[1].startswith("mlx5")]

    def test_inactive_nics_are_numbered_after_the_others(self):
        rows = self.rows("topology", "--output", "saved.json")
        self.assertEqual(rows, [("0", "mlx5_1", "Yes", "5", "RoCEv2 IPv4-mapped IPv6"),
                                ("1", "mlx5_2", "Yes", "N/A", "N/A"),
                                ("2", "mlx5_0", "No", "N/A", "N/A"),
                                ("3", "mlx5_3", "No", "N/A", "N/A")])
        self.assertEqual(self.rows("report", "saved.json"), rows)
        machine = json.loads(Path(self.folder, "saved.json").read_text())["machine"]
        self.assertEqual([nic["index"] for nic in machine["inactive_nics"]], [2, 3])
        self.assertEqual(machine["nics"][0]["gid"]["address"], "::ffff:192.0.2.1")
        self.assertEqual(self.rows(TB_NIC_FILTER="_3"), [("0", "mlx5_3", "No", "N/A", "N/A")])

    def test_a_transfer_cannot_use_an_inactive_nic(self):
        self.assertIn("needs RDMA NIC 2, but this machine has 2 RDMA NICs with an active port, "
                      "and 2 without",
                      self.xferbench("dryrun", "4K", "1 1 (C0->I0.2->C0)", exit_code=1).stdout)

    def test_the_gid_follows_the_settings(self):
        for env, expected in (({"ROCE_VERSION": 1}, ("4", "RoCEv1 IPv4-mapped IPv6")),
                              ({"IP_ADDRESS_FAMILY": 6}, ("200", "RoCEv2 IPv6")),
                              ({"IB_GID_INDEX": 0}, ("0", "RoCEv1 Link-local")),
                              ({"IB_GID_INDEX": 2}, ("N/A", "N/A")),
                              ({"IB_GID_INDEX": 3}, ("N/A", "N/A")),
                              ({"IB_PORT_NUMBER": 2}, ("N/A", "N/A"))):
            with self.subTest(env):
                self.assertEqual(self.rows(**env)[0][-2:], expected)


class Runtime(harness.Case):
    variables = {**harness.SIMULATOR, **DIALECT}

    @unittest.skipUnless((FAKES / "cufile").is_dir(), "the tests target is not built")
    def test_the_storage_library_is_named_without_being_started(self):
        for library, words in (("hipfile", "Available (hipFile 0.5.0)"),
                               ("cufile", "Available (cuFile 1.17)"),
                               ("none", "Not available (simulated GPUs have no storage library)")):
            done = self.xferbench(env={"LD_LIBRARY_PATH": FAKES / library, "TB_STORAGE_PATHS": "."})
            self.assertIn(f" S0      | .\n hipFile | {words}\n", done.stdout)
            self.assertNotIn("storage library opens", done.stderr)
        machine = self.result("topology", env={"LD_LIBRARY_PATH": FAKES / "cufile"})["machine"]
        self.assertIsNone(machine["storage_library"])

    def test_the_listing_has_the_hardware_queues_in_force(self):
        for env, value in (({}, "8"), ({"CUDA_DEVICE_MAX_CONNECTIONS": 3}, "3"),
                           ({"XB_BACKEND": "none"}, "N/A")):
            self.assertRegex(self.xferbench("cmdline", "4K", "1 1 (C0->C0->C0)", env=env).stdout,
                             rf"\nGFX_WORD_SIZE .*\nGPU_MAX_HW_QUEUES += +{value} : ")


@unittest.skipUnless(ranks_case.has_mpi(), "there is no MPI")
class Ranks(ranks_case.RanksCase):
    variables = {**ranks_case.RanksCase.variables, **harness.SIMULATOR, **DIALECT,
                 "XB_SIM_MACHINE": "switch", "XB_SIM_GPUS": 1, "XB_SIM_NODES": 1,
                 "XB_SHARE_HOST": 1}

    def test_each_group_has_its_pod_and_its_tree(self):
        mesh = "export XB_SIM_MACHINE=mesh XB_SIM_GPUS=2 XB_SIM_NODES=2 XB_SIM_NICS=2"
        nics = " ".join(f"{name}={value}" for name, value in put_nics(self.folder).items())
        text = self.xferbench("topology", "--output", "saved.json", ranks=5, on_rank={
            1: mesh, 2: "export TB_FORCE_SINGLE_POD=1", 3: mesh, 4: f"export {nics}"}).stdout
        groups = [cells(group, "│")[1:] for group in text.split("\nGroup ")[1:]]
        self.assertEqual([([row[1] for row in rows if row[1]], rows[0][3]) for rows in groups],
                         [(["0000"], "0"), (["0001", "0003"], "-1"), (["0002"], "1"),
                          (["0004"], "-1")])
        self.assertEqual([row[4] for row in groups[1]],
                         ["CPU 00", "- GPU 00", "- NIC 00", "CPU 01", "- GPU 01", "- NIC 01"])
        self.assertEqual([row[5:7] for row in groups[1][4:]],
                         [["- Simulated GPU in a mesh", "304"], ["- sim_1", "ON"]])
        self.assertIn("1 CPU(s) 0 GPU(s) 4 NIC(s) (2 active NICs)", text)
        self.assertEqual([row[4:7] for row in groups[3][2:4]],
                         [["- NIC 01", "- mlx5_2", "ON"], ["- NIC 02", "- mlx5_0", "OFF"]])

        ranks = json.loads(Path(self.folder, "saved.json").read_text())["machine"]["ranks"]
        self.assertEqual([(rank["layout_rank"], bool(rank["layout"])) for rank in ranks],
                         [(0, True), (1, True), (0, False), (1, False), (4, True)])
        saved = harness.Case.xferbench(self, "report", "saved.json").stdout
        self.assertEqual(cells(saved, "│"), cells(text, "│"))


if __name__ == "__main__":
    harness.main()
