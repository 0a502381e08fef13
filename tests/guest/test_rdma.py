"""RDMA transfers through libibverbs and the kernel's soft RoCE, all in one boot of a guest."""

import json
import shlex
import shutil

import guest
import harness
import ranks_case

SIZE = 256 * harness.KIB
MTU = 1024
CHUNK = 64
PASSES = 3
VARIABLES = {**ranks_case.RanksCase.variables, "XB_BACKEND": "none", "NUM_WARMUPS": 1,
             "NUM_ITERATIONS": PASSES - 1, "OMPI_MCA_pml": "ob1",
             "OMPI_MCA_orte_tmpdir_base": "/run/tmp"}
LONE = "(C0->I0.0->C0)"
WRITE = "(R0C0->R0I0.0->R1C0)"
READ = "(R1C0->R0I0.0->R0C0)"

# The kernel's own count shows what crossed the NIC. It ends the standard error of each run.
COUNTED = """
counter=/sys/class/infiniband/rxe0/ports/1/hw_counters/sent_pkts
echo 0 >${{counter%/*}}/lifespan
before=$(cat $counter)
{command}
code=$?
echo "packets $(($(cat $counter) - before))" >&2
exit $code
"""


# Gives each rank a host name of its own.
APART = ("unshare", "-u", "sh", "-c", 'hostname "node$OMPI_COMM_WORLD_RANK" && exec "$0" "$@"')


def xferbench(*args, ranks=1, form="json", wrapper=(), **env):
    words = ["env", *(f"{name}={value}" for name, value in {**VARIABLES, **env}.items()),
             *(ranks_case.mpirun(ranks) if ranks > 1 else ()), *wrapper,
             harness.PROGRAM, "--format", form, *args]
    return COUNTED.format(command=shlex.join(map(str, words)))


def lines(texts, *args, **options):
    """A run of a config file, with a test on each line."""
    return (shlex.join(["printf", r"%s\n", *texts]) + " >tests.cfg" +
            xferbench("tests.cfg", SIZE, *args, **options))


# Starting MPI is most of the time that a run takes here, so the tests of ranks share their runs.
RUNS = {
    "topology": xferbench("topology"),
    "table": xferbench("topology", form="transferbench"),
    "table of ipv6": xferbench("topology", form="transferbench", IP_ADDRESS_FAMILY=6),
    "table of no gid": xferbench("topology", form="transferbench", ROCE_VERSION=1),
    "lone": lines([f"1 2 {LONE}"]),
    "ranks": lines([f"1 1 {WRITE}", f"1 1 {READ}", "1 1 (R0C0->N->R1C0)", f"2 7 {WRITE} {READ}"],
                   ranks=2),
    "chunks": lines([f"1 2 {WRITE}"], ranks=2, NIC_CHUNK_BYTES=CHUNK, IB_GID_INDEX=1),
    "bad gid": lines([f"1 1 {WRITE}"], ranks=2, IB_GID_INDEX=99),
    "no gid": lines([f"1 1 {LONE}"], ROCE_VERSION=1),
    "bad port": lines([f"1 1 {LONE}"], IB_PORT_NUMBER=2),
    "damage": lines([f"1 1 {WRITE}", f"1 1 {READ}"], "--damage", 4096, ranks=2,
                    CONTINUE_ON_ERROR=1),
    "nicrings": xferbench("nicrings", SIZE, ranks=2, USE_CPU_MEM=1),
    "netcheck": xferbench("netcheck", SIZE, ranks=2, wrapper=APART),
    # This one must stay last.
    "table of a link that is down": "ip link set roce0 down" +
                                    xferbench("topology", form="transferbench"),
}


class Rdma(harness.Case):
    @classmethod
    def setUpClass(cls):
        cls.done = guest.run(RUNS, guest.RDMA_SETUP, guest.RDMA_MODULES, limit=180, deadline=900)

    def outcome(self, name, exit_code=0):
        done = self.done[name]
        self.assertEqual(done.returncode, exit_code, f"{done.stdout}\n{done.stderr}")
        return json.loads(done.stdout)

    def packets(self, name):
        return int(self.done[name].stderr.split()[-1])

    def moved(self, name, packet_bytes=MTU):
        """The transfers of each test of a run. All must have crossed the NIC, and been right."""
        tests = self.outcome(name)["tests"]
        for test in tests:
            self.assertVerified(test)
        size = sum(transfer["bytes"] for test in tests for transfer in test["transfers"])
        least = PASSES * size // packet_bytes
        self.assertGreaterEqual(self.packets(name), least)
        # Each packet may be acknowledged, and a few are sent again.
        self.assertLess(self.packets(name), 8 * least)
        return [test["transfers"] for test in tests]

    def test_topology_lists_the_nic(self):
        self.assertEqual([nic["name"] for nic in self.outcome("topology")["machine"]["nics"]],
                         ["rxe0"])
        self.assertEqual(self.packets("topology"), 0)

    def test_transferbenchs_table_has_the_state_and_the_gid(self):
        # The kernel gives the link-local address index 0. IB_GID_INDEX=1 moves data in "chunks".
        for name, expected in (("table", ["Yes", "1", "RoCEv2 IPv4-mapped IPv6"]),
                               ("table of ipv6", ["Yes", "0", "RoCEv2 Link-local"]),
                               ("table of no gid", ["Yes", "N/A", "N/A"]),
                               ("table of a link that is down", ["No", "N/A", "N/A"])):
            with self.subTest(name):
                (row,) = (line for line in self.done[name].stdout.splitlines() if "rxe0" in line)
                cells = [cell.strip() for cell in row.split("|")]
                self.assertEqual([cells[2], *cells[-2:]], expected)

    def test_a_lone_process_holds_both_ends(self):
        ((transfer,),) = self.moved("lone")
        self.assertEqual((harness.route(transfer), transfer["sub_executors"]), ("C0->I0.0->C0", 2))

    def test_the_sender_writes_and_the_receiver_reads(self):
        (write,), (read,), _, _ = self.moved("ranks")
        self.assertEqual(write["kernel"], f"RDMA write, rxe0 to rxe0, RoCE v2, MTU {MTU}")
        self.assertEqual(read["kernel"], f"RDMA read, rxe0 to rxe0, RoCE v2, MTU {MTU}")

    def test_the_nearest_nic(self):
        (transfer,) = self.moved("ranks")[2]
        self.assertIn("I0.0", transfer["executor"])

    def test_queue_pairs_share_a_size_that_they_do_not_divide(self):
        transfers = self.moved("ranks")[3]
        self.assertEqual([(t["sub_executors"], t["bytes"]) for t in transfers], [(7, SIZE)] * 2)

    def test_small_chunks_go_one_to_a_packet_from_a_given_gid(self):
        self.assertEqual(len(self.moved("chunks", packet_bytes=CHUNK)), 1)

    def test_nicrings_takes_rdma_when_every_rank_has_a_nic(self):
        (ring,) = self.moved("nicrings")
        self.assertEqual([t["kernel"].split(",")[0] for t in ring], ["RDMA write"] * 2)

    def test_netcheck_measures_by_rdma_and_reads_the_ports_counters(self):
        result = json.loads(self.done["netcheck"].stdout)
        network = result["health"]["network"]
        self.assertEqual((network["by_rdma"], result["health"]["fleet"]["drain"]), (True, []))
        self.assertEqual({meeting["error"] for meeting in network["meetings"]}, {None})
        first = network["meetings"][0]
        self.assertGreater(min(*first["host_gb_per_s"], first["round_trip_us"]), 0)
        least = 2 * PASSES * SIZE * len(network["meetings"]) // MTU
        ports = [port for port in network["ports"] if port["nic"]]
        self.assertEqual([(port["nic"], port["state"]) for port in ports], [("rxe0", "active")] * 2)
        for port in ports:
            self.assertGreater(port["counters_read"], 0)
            self.assertTrue(least <= port["sent_packets"] <= self.packets("netcheck"), port)

    def test_an_address_that_the_nic_lacks_is_named(self):
        for name, words in (("bad gid", "no GID 99"), ("no gid", "no GID for RoCE v1"),
                            ("bad port", "(IB_PORT_NUMBER) is 2")):
            with self.subTest(name):
                (test,) = self.outcome(name, exit_code=1)["tests"]
                self.assertIn(words, test["reason"])
                self.assertIn("rxe0", test["reason"])
                self.assertEqual(self.packets(name), 0)

    def test_the_owner_of_a_destination_finds_damage(self):
        write, read = self.outcome("damage", exit_code=1)["tests"]
        for test, owner in ((write, 1), (read, 0)):
            wrong = test["transfers"][0]["mismatch"]
            self.assertEqual((wrong["place"], wrong["offset_bytes"], wrong["wrong_words"]),
                             ("destination", 4096, 1))
            self.assertIn(f"rank {owner}", test["reason"])


def lacking():
    for program in ("ip", "rdma", "mpirun"):
        if not shutil.which(program, path=guest.PATH):
            return f"there is no {program}"
    for plugin in ("mpi", "verbs"):
        if not (harness.PROGRAM.parent / f"libxferbench-{plugin}.so").exists():
            return f"the {plugin} plug-in was not built"
    return None


if __name__ == "__main__":
    guest.main(lacking())
