"""Placement on real NUMA nodes, some without memory or cores, all in one boot of a guest.

    kernel's node   0   1   2   3
    its CPU         0   1   2   -
    has memory      y   y   -   y
    our index       0   1   3   2
"""

import json
import re
import shlex

import guest
import harness

SIZE = 4 * harness.MIB
PAGES = SIZE // 4096
VARIABLES = {"XB_BACKEND": "none", "NUM_WARMUPS": 0, "NUM_ITERATIONS": 1}

# Without an L3 cache, cold tests need few slots in their rotating buffers.
MACHINE = shlex.split("""
    -cpu qemu64,l3-cache=off -smp 3,sockets=3 -m 1G
    -object memory-backend-ram,id=m0,size=512M -numa node,nodeid=0,cpus=0,memdev=m0
    -object memory-backend-ram,id=m1,size=256M -numa node,nodeid=1,cpus=1,memdev=m1
                                               -numa node,nodeid=2,cpus=2
    -object memory-backend-ram,id=m3,size=256M -numa node,nodeid=3,memdev=m3
""")

# Two cpusets without node 0: one keeps that node's CPU, and one does not. And a job whose parent
# group limits its memory, as a batch system's does.
SETUP = """
mount -t cgroup2 none /sys/fs/cgroup
(
    cd /sys/fs/cgroup
    echo +cpuset +memory >cgroup.subtree_control
    mkdir memory_only whole_node
    echo 1,3 >memory_only/cpuset.mems
    echo 1,3 >whole_node/cpuset.mems
    echo 1-2 >whole_node/cpuset.cpus
    mkdir -p limited/job
    echo 64M >limited/memory.max
)
"""

# The program pauses before and after it measures. During the second pause, the kernel's account
# of its pages and threads is copied to the standard error.
WATCHED = """
mkfifo keys.$$
: >said.$$
{command} <keys.$$ 2>said.$$ &
exec 3>keys.$$
echo >&3
while [ "$(grep -c Enter said.$$)" -lt 2 ] && [ -e /proc/$!/exe ]; do sleep 0.3; done
cat said.$$ /proc/$!/numa_maps >&2
for task in /proc/$!/task/*; do
    [ $task = /proc/$!/task/$! ] || grep -q "stop detector" $task/comm ||
        echo worker on $(cut -d ' ' -f 39 $task/stat) $(grep Cpus_allowed_list $task/status) >&2
done
exec 3>&-
wait $!
"""


def xferbench(*args, group=None, **env):
    words = ["env", *(f"{name}={value}" for name, value in {**VARIABLES, **env}.items())]
    if group:
        words += ["sh", "-c", f'echo $$ >/sys/fs/cgroup/{group}/cgroup.procs && exec "$@"', "-"]
    return shlex.join(map(str, [*words, harness.PROGRAM, "--format", "json", *args]))


def watched(route, **options):
    return WATCHED.format(
        command=xferbench("cmdline", SIZE, f"1 1 ({route})", USE_INTERACTIVE=1, **options))


RUNS = {
    "to no cores": watched("C1->C0->C2"),
    "by no memory": watched("C0->C3->C1"),
    "in a cpuset": watched("C0->C0->C1", group="whole_node"),
    "too large": xferbench("cmdline", "300M", "1 1 (C2->C0->N)"),
    "past the limit": xferbench("cmdline", "48M", "1 1 (C0->C0->C1)", group="limited/job"),
    "within the limit": xferbench("cmdline", "16M", "1 1 (C0->C0->C1)", group="limited/job"),
    "numa": xferbench("numa", "256K"),
    "p2p": xferbench("p2p", "4K", group="memory_only", NUM_CPU_SE=1),
}


class Numa(harness.Case):
    @classmethod
    def setUpClass(cls):
        cls.done = guest.run(RUNS, SETUP, machine=MACHINE)

    def outcome(self, name, exit_code=0):
        done = self.done[name]
        self.assertEqual(done.returncode, exit_code, f"{done.stdout}\n{done.stderr}")
        return json.loads(done.stdout)

    def nodes(self, name):
        """For each node, by index: the kernel's id, whether it has memory, and its CPUs."""
        return [(node["kernel_id"], node["memory_bytes"] > 0, [cpu["id"] for cpu in node["cpus"]])
                for node in self.outcome(name)["machine"]["nodes"]]

    def assertPlaced(self, name, source, cpu, destination):
        """Checks the placement that the kernel and xferbench each report, by kernel numbers."""
        result = self.outcome(name)
        (test,) = result["tests"]
        self.assertVerified(test)
        said = self.done[name].stderr
        addresses = re.search(r"from \w+ at 0x(\w+) to \w+ at 0x(\w+)", said).groups()
        for address, node in zip(addresses, (source, destination)):
            (area,) = re.findall(rf"^{address} .*", said, re.MULTILINE)
            self.assertEqual(re.findall(r" N(\d+)=(\d+)", area), [(str(node), str(PAGES))], area)
        self.assertEqual(re.findall(r"^worker on .*", said, re.MULTILINE),
                         [f"worker on {cpu} Cpus_allowed_list: {cpu}"])

        (transfer,) = test["transfers"]
        ids = [node["kernel_id"] for node in result["machine"]["nodes"]]
        self.assertEqual([(ids[p["node"]], p["fraction_on_node"]) for p in transfer["placements"]],
                         [(source, 1), (destination, 1)])
        self.assertEqual(transfer["units"], [cpu])

    def assertRunsOrSkips(self, name, cpus, memories):
        """Checks that only tests from `cpus` to `memories` run. Returns why the rest skipped."""
        pairs, reasons = set(), set()
        for test in self.outcome(name)["tests"]:
            if test["status"] == "skipped":
                self.assertTrue(test["reason"], test["name"])
                reasons.add(test["reason"])
                continue
            self.assertVerified(test)
            for transfer in test["transfers"]:
                self.assertEqual(set(transfer["units"]), {cpus[transfer["executor"]]})
                for placement in transfer["placements"]:
                    self.assertEqual(placement["fraction_on_node"], 1)
                    pairs.add((transfer["executor"], placement["memory"]))
        self.assertEqual(pairs, {(executor, memory) for executor in cpus for memory in memories})
        return "\n".join(reasons)

    def test_nodes_with_memory_come_first(self):
        self.assertEqual(self.nodes("numa"),
                         [(0, True, [0]), (1, True, [1]), (3, True, []), (2, False, [2])])

    def test_a_cpuset_takes_a_node_or_only_its_memory(self):
        self.assertEqual(self.nodes("in a cpuset"),
                         [(1, True, [1]), (3, True, []), (2, False, [2])])
        self.assertEqual(self.nodes("p2p"),
                         [(1, True, [1]), (3, True, []), (0, False, [0]), (2, False, [2])])

    def test_a_node_without_cores_holds_memory(self):
        self.assertPlaced("to no cores", source=1, cpu=0, destination=3)

    def test_a_node_without_memory_runs_threads(self):
        self.assertPlaced("by no memory", source=0, cpu=2, destination=1)

    def test_indices_count_what_the_cpuset_leaves(self):
        self.assertPlaced("in a cpuset", source=1, cpu=1, destination=3)

    def test_what_a_node_cannot_hold_does_not_spill_to_another(self):
        self.assertRegex(self.outcome("too large", exit_code=2)["reason"],
                         r"300 MiB.*node 2 \(kernel id 3\) has")

    def test_a_cgroups_limit_refuses_a_plan_before_the_kernel_can_kill_it(self):
        self.assertRegex(self.outcome("past the limit", exit_code=2)["reason"],
                         r"need 96 MiB, but the host memory available is [56]\d(\.\d+)? MiB")
        self.assertVerified(self.outcome("within the limit")["tests"][0])

    def test_the_numa_preset_measures_what_exists_and_gives_reasons(self):
        reasons = self.assertRunsOrSkips("numa", {"C0": 0, "C1": 1, "C3": 2}, ["C0", "C1", "C2"])
        self.assertIn("node 2 (kernel id 3), which has no CPU", reasons)
        self.assertIn("node 3 (kernel id 2), which has no memory", reasons)

    def test_p2p_skips_the_memory_that_a_cpuset_excludes(self):
        reasons = self.assertRunsOrSkips("p2p", {"C0": 1}, ["C0", "C1"])
        self.assertIn("node 2 (kernel id 0), which has no memory that this process may", reasons)


if __name__ == "__main__":
    guest.main()
