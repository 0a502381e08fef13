"""netcheck over real sockets, with each rank in a network namespace of its own."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))

import harness  # noqa: E402
import ranks_case  # noqa: E402

HOSTS = 6
SUBNET = "198.18.0"
MBIT = 400
# The passes in a row, which a person can raise to look for a false alarm.
REPEATS = int(os.environ.get("XFERBENCH_NETCHECK_REPEATS", 1))


def run(line):
    subprocess.run(line.split(), check=True, capture_output=True)


class Network:
    """Hosts on one bridge, which shares a namespace of its own with mpirun."""

    def __init__(self):
        self.prefix = f"xferbench-{os.getpid()}-"
        self.switch = self.prefix + "switch"
        self.made = []

    def add_namespace(self, name):
        run(f"ip netns add {name}")
        self.made.append(name)
        run(f"ip -n {name} link set lo up")

    def build(self):
        self.add_namespace(self.switch)
        ip = f"ip -n {self.switch}"
        run(f"{ip} link add bridge0 up type bridge")
        run(f"{ip} address add {SUBNET}.254/24 dev bridge0")
        for host in range(HOSTS):
            name = f"{self.prefix}{host}"
            self.add_namespace(name)
            run(f"{ip} link add port{host} type veth peer name eth0 netns {name}")
            run(f"{ip} link set port{host} master bridge0 up")
            run(f"ip -n {name} address add {SUBNET}.{host + 1}/24 dev eth0")
            run(f"ip -n {name} link set eth0 up")
            self.shape(host, MBIT, MBIT)

    def limit(self, namespace, device, mbit):
        queue = f"tbf rate {mbit}mbit burst 128kb latency 50ms" if mbit else "pfifo"
        run(f"tc -n {namespace} qdisc replace dev {device} root {queue}")

    def shape(self, host, sending, receiving):
        """Sets a host's rates in Mbit/s. None is no limit."""
        self.limit(f"{self.prefix}{host}", "eth0", sending)
        self.limit(self.switch, f"port{host}", receiving)

    def remove(self):
        for name in self.made:
            run(f"ip netns delete {name}")

    def launcher(self, name="node$OMPI_COMM_WORLD_RANK", transport="tcp"):
        enter = (f"exec ip netns exec {self.prefix}$OMPI_COMM_WORLD_RANK unshare -u sh -c "
                 f"""'hostname {name} && exec "$0" "$@"' "$0" "$@" """)
        return ("ip", "netns", "exec", self.switch, "mpirun", "--oversubscribe",
                "--bind-to", "none", "--mca", "mpi_yield_when_idle", "1", "--mca", "pml", "ob1",
                "--mca", "btl", f"self,{transport}",
                "--mca", "btl_tcp_if_include", f"{SUBNET}.0/24",
                "-np", str(HOSTS), "sh", "-c", enter)


class Netcheck(harness.Case):
    # The ranks reach mpirun's PMIx server over the bridge, since each has its own loopback.
    variables = {**ranks_case.LAUNCHER, "XB_BACKEND": "none", "PMIX_MCA_gds": "hash",
                 "PMIX_MCA_ptl_tcp_remote_connections": 1, "PMIX_MCA_ptl_tcp_if_include": "bridge0"}

    def setUp(self):
        super().setUp()
        self.network = Network()
        self.addCleanup(self.network.remove)
        try:
            self.network.build()
        except subprocess.CalledProcessError as failure:
            self.skipTest(f"no shaped network of namespaces can be made: {failure.stderr.decode()}")

    def netcheck(self, code, **options):
        done = self.xferbench("netcheck", "--output", "net.json", exit_code=code,
                              prefix=self.network.launcher(**options))
        return done.stdout, json.loads((self.folder / "net.json").read_text())

    def assert_blames(self, result, host, symptom):
        health = result["health"]
        self.assertEqual(health["fleet"]["drain"], [f"node{host}"])
        self.assertEqual([(finding["rank"], finding["cause"]) for finding in health["findings"]],
                         [(host, "nic")])
        self.assertIn(symptom, health["findings"][0]["brief"])
        self.assertEqual([rank["verdict"] for rank in health["fleet"]["ranks"]],
                         ["fail" if rank == host else "pass" for rank in range(HOSTS)])

    def test_a_sound_network_passes(self):
        for _ in range(REPEATS):
            text, result = self.netcheck(0)
            self.assertEqual(result["verdict"], "pass", text)
            self.assertIn("Measured by MPI from host memory", text)

    def test_a_slow_link_names_its_host_and_no_other(self):
        self.network.shape(4, MBIT // 4, MBIT // 4)
        self.assert_blames(self.netcheck(1)[1], 4, "slow both ways")

    def test_one_slow_direction_is_named(self):
        self.network.shape(1, MBIT, MBIT // 4)
        self.assert_blames(self.netcheck(1)[1], 1, "slow receiving")

    def test_namespaces_under_one_host_name_are_told_apart(self):
        self.network.shape(0, MBIT // 4, MBIT // 4)
        text, result = self.netcheck(1, name="same")
        self.assertIn("FAIL: same (rank 0): network", text)
        self.assertEqual([rank["verdict"] for rank in result["health"]["fleet"]["ranks"]],
                         ["fail"] + ["pass"] * (HOSTS - 1))
        again = self.xferbench("report", "net.json", "--judge", "--format", "json", exit_code=1)
        self.assertEqual(json.loads(again.stdout)["health"], result["health"])

    def test_namespaces_that_share_memory_earn_no_pass(self):
        result = self.netcheck(3, name="same", transport="vader")[1]
        self.assertIn("did not use their network interfaces", result["reason"])


if __name__ == "__main__":
    if not (shutil.which("ip") and shutil.which("tc")):
        harness.skip_all("it needs ip and tc, of iproute2")
    ranks_case.main()
