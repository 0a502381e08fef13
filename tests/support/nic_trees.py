"""Trees shaped like /sys and /dev, with the RDMA devices of some well-known servers."""

from pathlib import Path

DEFAULT_PREFIX = "fe80:0000:0000:0000"
INFINIBAND = {"ports/1/link_layer": "InfiniBand", "ports/1/rate": "400 Gb/sec (4X NDR)",
              "ports/1/gids/0": f"{DEFAULT_PREFIX}:0015:5dff:fe33:ff34", "ports/1/sm_lid": "0x1",
              "board_id": "MT_0000000838"}
ETHERNET = {"ports/1/link_layer": "Ethernet", "ports/1/rate": "100 Gb/sec (4X EDR)"}
EFA = {"ports/1/link_layer": "Unknown", "ports/1/rate": "100 Gb/sec (4X EDR)",
       "node_type": "7: unspecified"}
# Its subnet has the default prefix, and its manager may well have the same LID as the cluster's.
SWITCH_BRIDGE = {**INFINIBAND, "ports/1/rate": "100 Gb/sec (2X HDR)", "board_id": "MT_0000001121"}

AZURE = {"mlx5_an0": ETHERNET, **{f"mlx5_ib{n}": INFINIBAND for n in range(8)}}
HGX_B200 = {f"mlx5_{n}": SWITCH_BRIDGE if n < 4 else INFINIBAND for n in range(12)}
AWS = {f"rdmap{n}s0": EFA for n in (79, 80, 96, 97)}


class Tree:
    """A host with one CPU. `nics` maps each name to the files of its folder."""

    def __init__(self, root, nics, device_files="stored"):
        """`device_files` is "stored", "openable" through the fake libibverbs, or None."""
        self.root = Path(root)
        self.variables = {"HWLOC_FSROOT": str(root), "XB_BACKEND": "sim", "XB_SIM_GPUS": 8}
        self.put("sys/devices/system/cpu/cpu0/topology/core_cpus", "1")
        self.put("sys/devices/system/cpu/online", "0")
        for n, (name, files) in enumerate(nics.items()):
            for file, text in {"ports/1/state": "4: ACTIVE", "node_type": "1: CA", **files}.items():
                self.put(f"sys/class/infiniband/{name}/{file}", text)
            self.put(f"sys/class/infiniband_verbs/uverbs{n}/ibdev", name)
            if device_files == "stored":
                self.put(f"dev/infiniband/uverbs{n}", "")
            elif device_files:
                self.link(f"dev/infiniband/uverbs{n}", "/dev/null")

    def place(self, path):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        return self.root / path

    def put(self, path, text):
        self.place(path).write_text(text + "\n")

    def link(self, path, target):
        self.place(path).symlink_to(self.root / target)
