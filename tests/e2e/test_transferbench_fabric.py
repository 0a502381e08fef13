"""TransferBench's presets between GPUs and between ranks: their transfers and their layouts.

A layout is rendered from a plan whose transfers are given the rates 1, 2, 3 and so on, since
simulated NICs move no data.
"""

import copy
import json
import re
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
import ranks_case  # noqa: E402

SIMULATED = "[xferbench] The GPUs are simulated: their figures say nothing of hardware\n"
PRESETS = ("a2a", "a2asweep", "a2a_n", "rings", "poda2a", "podp2p", "nicrings", "nica2a", "nicp2p")
ONE_SHAPE = {"BLOCKSIZES": 256, "UNROLLS": 1, "NUM_SUB_EXECS": 1}

needs_mpi = unittest.skipUnless(ranks_case.has_mpi(), "there is no MPI")


def summary(mean):
    return {"count": 1, "deviation": 0, **dict.fromkeys(("median", "mean", "min", "max"), mean)}


def set_rate(measure, gb_per_s):
    measure.update(gb_per_s=summary(gb_per_s), time_ns=summary(measure["bytes"] / gb_per_s))


def routes(result):
    return [[harness.route(t) for t in test["transfers"]] for test in result["tests"]]


def listed(text, heading):
    """The variables of a block, as NAME=VALUE."""
    block = text.split(f"\n[{heading} Related]\n")[1].split("\n\n")[0]
    return ["".join(line.split()[:3]) for line in block.splitlines()]


class Case(harness.Case):
    variables = {**ranks_case.LAUNCHER, **harness.SIMULATOR, "XB_DIALECT": "transferbench",
                 "XB_SIM_GPUS": 2, "XB_SIM_NICS": 2, "XB_SIZE": "4K", "HIDE_ENV": 1}

    def planned(self, preset, ranks=1, **env):
        return self.result("dryrun", preset, env=env,
                           prefix=ranks_case.mpirun(ranks) if ranks > 1 else ())

    def numbered(self, preset, **options):
        """The executors have such rates too, and each whole test has the rate 9."""
        result = self.planned(preset, **options)
        result["kind"] = "run"
        for key in ("transfers", "executors"):
            for number, row in enumerate((row for t in result["tests"] for row in t[key]), 1):
                set_rate(row, number)
                if key == "executors":
                    row["event_ns"] = row["wall_ns"] = row["time_ns"]
        for test in result["tests"]:
            set_rate(test["aggregate"], 9)
        for rank in result["machine"]["ranks"] or ():
            rank["host"] = f"host{rank['rank']}"
        return result

    def render(self, result, format_name="transferbench"):
        """What follows the banner."""
        return self.xferbench("report", "-", "--format", format_name, stdin=json.dumps(result),
                              env={"XB_DIALECT": None, "HIDE_ENV": None},
                              exit_code=None).stdout.split(SIMULATED)[1]

    def assertText(self, text, expected):
        """`expected` is indented by 12, and a $ in it ends a line that ends in spaces."""
        self.assertEqual(text, re.sub(r"(?m)^ {12}|\$$", "", expected[1:]).rstrip(" "))


class AllToAll(Case):
    def test_one_rank(self):
        result = self.numbered("a2a", XB_SIM_GPUS=3)
        text = self.render(result)
        self.assertEqual(text.splitlines()[2],
                         "[4096 bytes per Transfer] [GFX:8] [1 Read(s) 1 Write(s)] "
                         "[MemType:uncached GPU] [NIC QueuePairs:0] [#Ranks:1]")
        self.assertText(re.sub(r"\[4096.*\n", "", text), r"""
            GPU-GFX All-To-All benchmark:
            ==============================
            ┌---------┬--------------------------┬------------┬--------┐
            │ SRC\DST │ GPU 00   GPU 01   GPU 02 │     STotal │ Actual │
            ├---------┼--------------------------┼------------┼--------┤
            │  GPU 00 │    N/A     1.00     2.00 │       3.00 │   2.00 │
            │  GPU 01 │   3.00      N/A     4.00 │       7.00 │   6.00 │
            │  GPU 02 │   5.00     6.00      N/A │      11.00 │  10.00 │
            ├---------┼--------------------------┼------------┼--------┤
            │  RTotal │   8.00     7.00     6.00 │      21.00 │  18.00 │
            └---------┴--------------------------┼------------┼--------┤
                                                 │ CPU Timed: │   9.00 │
                                                 └------------┴--------┘

            Average   bandwidth (GPU Timed):    3.500 GB/s
            Aggregate bandwidth (GPU Timed):   21.000 GB/s
            Aggregate bandwidth (CPU Timed):    9.000 GB/s
            """)
        self.assertIn("\n  RTotal ,   8.00 ,   7.00 ,   6.00 ,      21.00 ,  18.00 ,\n"
                      "         ,        ,        ,        , CPU Timed: ,   9.00 ,\n",
                      self.render(result, "transferbench-csv"))
        result["display"]["show_borders"] = False
        self.assertEqual(self.render(result),
                         re.sub("(?m)^ *[┌├└].*\n", "", text).replace("│", " "))

    def test_a_transfer_with_one_end_stands_in_its_pairs_cell(self):
        for mode, remote_read in ((1, 0), (1, 1), (2, 0), (2, 1)):
            text = self.render(self.numbered("a2a", A2A_MODE=mode, USE_REMOTE_READ=remote_read))
            self.assertRegex(text, r"GPU 00 │ +N/A +1.00 │.*\n.*GPU 01 │ +2.00 +N/A │")

    def test_the_ring_of_nics_has_a_column(self):
        text = self.render(self.numbered("a2a", NUM_QUEUE_PAIRS=2, USE_DMA_EXEC=1))
        self.assertRegex(text, r"GPU-DMA .*\n=+\n.* \[DMA:8\] .* \[NIC QueuePairs:2\]")
        self.assertIn("│ GPU 00   GPU 01 │  NIC │     STotal │ Actual │", text)
        self.assertIn("│    N/A     1.00 │ 3.00 │       4.00 │   2.00 │", text)
        self.assertIn("(GPU Timed):    2.500 GB/s", text)

    @needs_mpi
    def test_several_ranks(self):
        result = self.numbered("a2a", ranks=2, XB_SIM_GPUS=1, A2A_LOCAL=1)
        set_rate(result["tests"][1]["aggregate"], 3)
        self.assertText(self.render(result).split("[#Ranks:2]\n")[1], r"""
            ┌------------┬--------------┬--------------┬-------------------┐
            │    SRC\DST │ GPU 00  (Rnk)│ STotal  (Rnk)│     Actual  (Rnk) │
            ├------------┼--------------┼--------------┼-------------------┤
            │ GPU 00 MAX │   2.00   1   │   2.00   1   │       2.00    1   │
            │ GPU 00 AVG │   1.50       │   1.50       │       1.50        │
            │ GPU 00 MIN │   1.00   0   │   1.00   0   │       1.00    0   │
            ├------------┼--------------┼--------------┼-------------------┤
            │ RTotal MAX │   2.00   1   │   2.00   1   │       2.00    1   │
            │ RTotal AVG │   1.50       │   1.50       │       1.50        │
            │ RTotal MIN │   1.00   0   │   1.00   0   │       1.00    0   │
            └------------┴--------------┴--------------┼------------┬------┤
                                                       │ CPU Timed: │ 6.00 │
                                                       └------------┴------┘

            Average   bandwidth (GPU Timed):    1.500 GB/s
            Aggregate bandwidth (GPU Timed):    3.000 GB/s
            Aggregate bandwidth (CPU Timed):    6.000 GB/s
            """)
        result["display"]["show_details"] = True
        self.assertRegex(self.render(result), r"(?s)^GPU-GFX .*\[#Ranks:2\]\nTest 1:\n.* Rank 1 "
                         r"GPU 00 .* Transfer 1 .* Aggregate \(CPU\) │ +6.000 GB/s ")
        result["display"]["show_details"] = False
        for rank, rate in ((2, 8), (3, 5)):
            result["machine"]["ranks"].append({**result["machine"]["ranks"][0], "rank": rank})
            result["tests"].append(copy.deepcopy(result["tests"][0]))
            result["tests"][rank]["cells"][0]["row"] = f"R{rank} G0"
            result["tests"][rank]["transfers"][0].update(rank=rank, src_ranks=[rank],
                                                         dst_ranks=[rank])
            result["tests"][rank]["executors"][0]["rank"] = rank
            set_rate(result["tests"][rank]["transfers"][0], rate)
        for results, rows in ((2, ["GPU 00 MAX 8.00 2", "5.00 3", "GPU 00 AVG 4.00", "2.00 1",
                                   "GPU 00 MIN 1.00 0"]), (0, ["GPU 00 4.00"])):
            result["parameters"]["results"]["value"] = results
            self.assertEqual([" ".join("".join(line.split("│")[1:3]).split()) for line in
                              self.render(result).splitlines()[6:6 + len(rows)]], rows)

    @needs_mpi
    def test_ranks_that_share_one_test(self):
        text = self.render(self.numbered("a2a", ranks=2, NUM_QUEUE_PAIRS=1, HIDE_ENV=None))
        self.assertIn("NUM_RESULTS=1", listed(text, "AllToAll"))
        self.assertRegex(text, r"│ GPU 00 MAX │ +│ +2.00 +1 +│ +6.00 +1 +│ +8.00 +1 +│")
        self.assertRegex(text, r"│ GPU 00 MIN │ +│ +1.00 +0 +│ +5.00 +0 +│ +6.00 +0 +│")

    def test_pairs_that_ran_in_rounds_are_not_added_up(self):
        result = self.numbered("a2a", XB_DIALECT=None, XB_SIM_MACHINE="pcie", XB_SIM_GPUS=10,
                               A2A_DIRECT=0, A2A_LOCAL=0)
        self.assertEqual(len(result["tests"]), 2)
        for test in result["tests"]:
            test["name"] = "any"
        cut_short = {**result, "tests": result["tests"][:1], "planned_tests": 2}
        self.assertIn("The pairs ran in rounds", self.render(cut_short))
        text = self.render(result)
        self.assertEqual(len(re.findall(r"\d\.00 ", text)), 90)
        self.assertEqual(text.splitlines()[-3:], ["Average   bandwidth (GPU Timed):   45.500 GB/s",
                                                  "Aggregate bandwidth (GPU Timed):      N/A GB/s",
                                                  "Aggregate bandwidth (CPU Timed):      N/A GB/s"])

    def test_num_results_acts_or_draws_a_note(self):
        self.assertNote(self.planned("a2a", NUM_RESULTS=1), "NUM_RESULTS is read as 0")
        self.assertNoNote(self.planned("a2a", NUM_RESULTS=0), "NUM_RESULTS")
        self.assertNote(self.planned("a2a", NUM_RESULTS=1, XB_DIALECT=None),
                        "NUM_RESULTS has no effect")


class Sweep(Case):
    def test_the_table(self):
        result = self.numbered("a2asweep", BLOCKSIZES="512,256", UNROLLS="1,2", NUM_CUS="4,2",
                               SHOW_MIN_ONLY=0, VERBOSE=1)
        result["tests"][-1].update(status="failed", reason="wrong data")
        text = self.render(result)
        self.assertEqual(re.findall(r"(?m)^(BlockSize: .*)\n(Test \d):", text)[2],
                         ("BlockSize: 512 SubExecs: 2 Unroll: 1", "Test 3"))
        result["display"]["show_details"] = False
        self.assertEqual(self.render(result).splitlines(), [
            "GPU-GFX All-To-All Sweep benchmark (4096 bytes, local=no). "
            "All values are GPU-Event-Timed (min over GPUs) GB/s", "=" * 87,
            " BlkS   UnR    SE 004  SE004Mx   SE 002  SE002Mx",
            "  512     1      1.00     2.00     5.00     6.00",
            "  512     2      3.00     4.00     7.00     8.00",
            "  256     1      9.00    10.00    13.00    14.00",
            "  256     2     11.00    12.00      N/A      N/A", "=" * 87,
            "Highest GPU-event-timed (min) bandwidth found:   13.00 GB/s",
            "          BlockSize  :     256", "          Unroll     :       1",
            "          NumSubExec :       2", "[ERROR] Test 8 failed: wrong data"])
        self.assertIn("\n  512 ,   1 ,    1.00,    2.00,", self.render(result, "transferbench-csv"))

    def test_its_block_sizes(self):
        tests = self.planned("a2asweep", UNROLLS=1, NUM_SUB_EXECS=1)["tests"]
        self.assertEqual([test["settings"]["gpu_block_size"]["value"] for test in tests],
                         [256, 512, 768, 1024])

    def test_a_spray_counts_its_bytes_for_each_peer(self):
        for env, words in (({}, "(min) bandwidth found:    3.00"),
                           ({"A2A_MODE": "2:0"}, "(min) bandwidth found:    3.00"),
                           ({"USE_HIP_EVENTS": 0}, "CPU-timed bandwidth found:   27.00")):
            result = self.numbered("a2asweep", XB_SIM_GPUS=4, USE_SPRAY=1, **ONE_SHAPE, **env)
            self.assertIn(words, self.render(result))


class Pods(Case):
    def test_rings_in_the_order_of_their_stride(self):
        text = self.render(self.numbered("rings", XB_SIM_GPUS=4, STRIDE=3, RING_SIZE=2,
                                         NUM_QUEUE_PAIRS=1, NUM_SUB_EXEC=2))
        self.assertText(text, """
            GPU-GFX Rings benchmark:
            ==============================
            [4096 bytes per Transfer] [GFX:2] [MemType:default GPU] [NIC QueuePairs:1] [#Ranks:1]
            Running 2 parallel ring(s) each of 2 devices.  All numbers in GB/s:
            ┌----------------------┬----------------------┐
            │Ring00  Ring00  Ring00│Ring01  Ring01  Ring01│
            │Device  GFX BW  NIC BW│Device  GFX BW  NIC BW│
            ├----------------------┼----------------------┤
            │     0    1.00    2.00│     2    5.00    6.00│
            │     3    3.00    4.00│     1    7.00    8.00│
            ├----------------------┼----------------------┤
            │   MIN    1.00    2.00│   MIN    5.00    6.00│
            │   AVG    2.00    3.00│   AVG    6.00    7.00│
            │   MAX    3.00    4.00│   MAX    7.00    8.00│
            ├----------------------┼----------------------┤
            │   SUM    4.00    6.00│   SUM   12.00   14.00│
            └----------------------┴----------------------┘
            Aggregate bandwidth (CPU Timed):    9.000 GB/s
            """)

    def test_the_thirteenth_ring_starts_a_page(self):
        text = self.render(self.numbered("rings", XB_SIM_GPUS=13, RING_SIZE=1))
        self.assertEqual([len(line.split("Ring")) // 2 for line in text.splitlines()
                          if line.startswith("│Ring")], [12, 1])

    @needs_mpi
    def test_rings_across_ranks(self):
        text = self.xferbench("rings", env={"NUM_SUB_EXEC": 1, "HIDE_ENV": None},
                              prefix=ranks_case.mpirun(2)).stdout
        self.assertIn("RING_SIZE=4", listed(text, "Rings"))
        self.assertEqual(re.findall(r"│ (R0.:.) +\d+\.\d\d│", text),
                         ["R00:0", "R00:1", "R01:0", "R01:1"])

    @needs_mpi
    def test_poda2a(self):
        result = self.numbered("poda2a", ranks=2, XB_SIM_GPUS=3, NUM_GROUPS=2, GROUP_STRIDE=2)
        text = self.render(result)
        self.assertRegex(text, r"^GPU-GFX IntraPod All-To-All benchmark:\n={30}\n.*\[GFX:8\]")
        self.assertText(text.split("[#Ranks:2]\n")[1].split("\n--- Pod AllToAll Group 1")[0], r"""
            A2A group 0: R0:G0, R0:G2, R1:G1
            A2A group 1: R0:G1, R1:G0, R1:G2

            --- Pod AllToAll Group 0 ---
            ┌-------------┬------------┬-----------------┬---------┬--------┬--------┐
            │ SRC+EXE\DST │            │ Rank 00         │ Rank 01 │ STotal │ Actual │
            ├-------------┼------------┼-----------------┼---------┼--------┼--------┤
            │             │ Mem Device │  GPU 00  GPU 02 │  GPU 01 │        │        │
            ├-------------┼------------┼-----------------┼---------┼--------┼--------┤
            │     Rank 00 │     GPU 00 │     N/A    1.00 │    2.00 │   3.00 │   2.00 │
            │             │     GPU 02 │    3.00     N/A │    4.00 │   7.00 │   6.00 │
            ├-------------┼------------┼-----------------┼---------┼--------┼--------┤
            │     Rank 01 │     GPU 01 │    5.00    6.00 │     N/A │  11.00 │  10.00 │
            ├-------------┼------------┼-----------------┼---------┼--------┼--------┤
            │             │   RTotal   │    8.00    7.00 │    6.00 │  21.00 │  18.00 │
            └-------------┴------------┴-----------------┴---------┴--------┴--------┘
            """)
        self.assertEqual(result["settings"]["gpu_unroll"]["value"], 2)

    def test_podp2p(self):
        self.assertText(self.render(self.numbered("podp2p")), r"""
            Bytes Per Direction 4096
            Unidirectional copy peak bandwidth GB/s [Local read / Remote write] (GPU-Executor: GFX)
            ┌-------------┬------------┬------------------┐
            │ SRC+EXE\DST │            │ Rank 00          │
            ├-------------┼------------┼------------------┤
            │             │ Mem Device │  GPU 00   GPU 01 │
            ├-------------┼------------┼------------------┤
            │     Rank 00 │     GPU 00 │    1.00     3.00 │
            │             │     GPU 01 │    4.00     2.00 │
            └-------------┴------------┴------------------┘
            Bidirectional copy peak bandwidth GB/s [Local read / Remote write] (GPU-Executor: GFX)
            ┌---------┬------------┬------------------┐
            │ SRC\DST │            │ Rank 00          │
            ├---------┼------------┼------------------┤
            │         │ Mem Device │  GPU 00   GPU 01 │
            ├---------┼------------┼------------------┤
            │ Rank 00 │ GPU 00  -> │     N/A     5.00 │
            │         │ GPU 00 <-  │     N/A     6.00 │
            │         │ GPU 00 <-> │     N/A    11.00 │
            │         │            │                  │
            │         │ GPU 01  -> │    6.00      N/A │
            │         │ GPU 01 <-  │    5.00      N/A │
            │         │ GPU 01 <-> │   11.00      N/A │
            └---------┴------------┴------------------┘
            """)

    def test_podp2p_as_a_list(self):
        text = self.render(self.numbered("podp2p", OUTPUT_FORMAT=0))
        for line in ("│ SRC Rank   SRC MEM │ DST Rank   DST MEM │ bw (GB/s) │",
                     "│  Rank 00    GPU 01 │  Rank 00    GPU 00 │      4.00 │",
                     "│ SRC Rank   SRC MEM   Dir │ DST Rank   DST MEM │ bw (GB/s) │",
                     "│  Rank 00    GPU 00    <- │  Rank 00    GPU 01 │      6.00 │",
                     "│  Rank 00    GPU 01   <-> │  Rank 00    GPU 00 │     11.00 │"):
            self.assertIn(f"\n{line}\n", text)

    def test_bulk_copies(self):
        for preset, variable in (("a2a", "USE_TDM_EXEC"), ("rings", "USE_TDM_EXEC"),
                                 ("poda2a", "USE_TDM_EXEC"), ("podp2p", "USE_GPU_TDM")):
            result = self.numbered(preset, **{variable: 1})
            self.assertIn("->T0->", routes(result)[0][0])
            self.assertIn("TDM", self.render(result))
        both = self.planned("rings", USE_TDM_EXEC=1, USE_DMA_EXEC=1)
        self.assertEqual(routes(both), [["G0->D0->G1", "G1->D1->G0"]])
        self.assertNote(both, "DMA is used")


class Nics(Case):
    def test_a2a_n(self):
        result = self.numbered("a2a_n")
        self.assertEqual(routes(result),
                         [["X0->I0.0->X0", "X0->I0.1->X1", "X1->I1.0->X0", "X1->I1.1->X1"]])
        self.assertText(re.sub(r"(?s)Test 1:\n.*?\n\n", "TEST\n\n", self.render(result)), r"""
            GPU-RDMA All-To-All benchmark:
            ==========================
            - Copying 4096 bytes between all pairs of GPUs using 1 QPs per Transfer (4 Transfers)
            TEST

            Summary: [4096 bytes per Transfer]
            ==========================================================
            SRC\DST  GPU 00     GPU 01        STotal      Actual
            GPU 00    1.000      2.000         3.000       2.000
            GPU 01    3.000      4.000         7.000       6.000

            RTotal    4.000      6.000        10.000       2.000       6.000

            Average   bandwidth (Tx Thread Timed):    2.500 GB/s
            Aggregate bandwidth (Tx Thread Timed):   10.000 GB/s
            Aggregate bandwidth       (CPU Timed):    9.000 GB/s
            """)

    @needs_mpi
    def test_nicrings(self):
        result = self.numbered("nicrings", ranks=2, USE_CPU_MEM=1, XB_SIM_NODES=1)
        self.assertText(self.render(result), """
            NIC Rings benchmark
            ==============================
            2 parallel RDMA-write rings(s) using default CPU memory across 2 ranks
            1 queue pairs per NIC.  4096 bytes per Transfer.  All numbers are GB/s

                                │ CPU 00          │         $
                                │ NIC 00   NIC 01 │  TOTAL  $
              Rank   Name       │  sim_0    sim_1 │ (GB/s)  $
            --------------------┼-----------------┼---------
                 0   host0      │   1.00     3.00 │   4.00  $
                 1   host1      │   2.00     4.00 │   6.00  $
            --------------------┼-----------------┼---------
                     MAX (GB/s) │   2.00     4.00 │   6.00  $
                     AVG (GB/s) │   1.50     3.50 │   5.00  $
                     MIN (GB/s) │   1.00     3.00 │   4.00  $

            Aggregate bandwidth (CPU Timed):    9.000 GB/s
            """)
        for row in result["tests"][0]["transfers"] + result["tests"][0]["executors"]:
            row["executor"] = "M0"
        self.assertRegex(self.render(result), r"^\[xferbench\] MPI carried the data")

    def test_nicrings_has_a_ring_for_each_gpu_with_its_nearest_nic(self):
        env = {"XB_SIM_GPUS": 3, "XB_SIM_NICS": 4, "CLOSEST_NIC": "3,1,1"}
        result = self.numbered("nicrings", **env)
        self.assertEqual(routes(result), [["G0->I3.3->G0", "G1->I1.1->G1", "G2->I1.1->G2"]])
        text = self.render(result)
        self.assertIn("\n3 parallel RDMA-write rings(s)", text)
        for cells in ("│ GPU 00 │ GPU 01 │ GPU 02 │", "│ NIC 03 │ NIC 01 │ NIC 01 │  TOTAL",
                      "│  sim_3 │  sim_1 │  sim_1 │", "│   1.00 │   2.00 │   3.00 │   6.00"):
            self.assertIn(cells, text)
        on_host = self.planned("nicrings", **env, USE_CPU_MEM=1, XB_SIM_NODES=2)
        self.assertNote(self.planned("nicrings", **env), "some NICs are in no ring")
        self.assertNoNote(self.planned("nicrings", XB_SIM_GPUS=2, XB_SIM_NICS=2, CLOSEST_NIC="1,0"),
                          "in no ring")
        self.assertEqual(routes(on_host),
                         [[f"C{n // 2}->I{n}.{n}->C{n // 2}" for n in range(4)]])

    @needs_mpi
    def test_nica2a(self):
        text = self.render(self.numbered("nica2a", ranks=2, NUM_PLANES=2, PLANE_STRIDE=2))
        self.assertEqual(text.splitlines()[:3], [
            "NIC All-To-All benchmark", "=" * 24, "[4096 bytes per Transfer] [Total Transfers: 4] "
            "[MemType:default GPU] [NIC QueuePairs:1] [#Ranks:2]"])
        self.assertText(re.sub(r"(?s).*#Ranks:2\]\n|--- [^\n]* Plane 00.*?┘\n\n", "", text), r"""
            Running 1 parallel a2a group(s) each of 2 devices.  All numbers in GB/s:
            4 total NICs (rank-major) split into 2 plane(s) of 2 NICs (PLANE_STRIDE=2).
            Each plane split into 1 group(s) of 2 NICs (GROUP_STRIDE=1).
            [Plane / Group breakdown]
            Plane 00 (2 NICs):
              Group 00 (2 NICs): -> 2 transfers
                Rank 00: sim_0
                Rank 01: sim_0
            Plane 01 (2 NICs):
              Group 00 (2 NICs): -> 2 transfers
                Rank 00: sim_1
                Rank 01: sim_1


            --- NIC AllToAll Plane 01 Group 00 (2 NICs) ---
            ┌---------------------┬-------------┬---------┬---------┬--------┬--------┐
            │ Mem Device          │             │ Rank 00 │ Rank 01 │        │        │
            │                     │             │  GPU 01 │  GPU 01 │        │        │
            ├---------------------┼-------------┼---------┼---------┼--------┼--------┤
            │                     │ SRC+EXE\DST │   sim_1 │   sim_1 │ STotal │ Actual │
            ├---------------------┼-------------┼---------┼---------┼--------┼--------┤
            │    Rank 00   GPU 01 │       sim_1 │     N/A │    3.00 │   3.00 │   3.00 │
            ├---------------------┼-------------┼---------┼---------┼--------┼--------┤
            │    Rank 01   GPU 01 │       sim_1 │    4.00 │     N/A │   4.00 │   4.00 │
            ├---------------------┼-------------┼---------┼---------┼--------┼--------┤
            │                     │   RTotal    │    4.00 │    3.00 │   7.00 │   7.00 │
            └---------------------┴-------------┴---------┴---------┴--------┴--------┘

            Aggregate bandwidth (CPU Timed):    9.000 GB/s
            """)

    @needs_mpi
    def test_nicp2p(self):
        result = self.numbered("nicp2p", ranks=2, XB_SIM_NICS=1, USE_CPU_DST_MEM=1)
        self.assertEqual(result["machine"]["ranks"][1]["nic_names"], "sim_0")
        result["machine"]["ranks"][1]["nic_names"] = "far_0"
        title = "Summary of top 10 fastest/slowest connection\n"
        matrix, extremes = self.render(result).split(title)
        self.assertText(matrix, r"""
            Unidirectional copy peak bandwidth GB/s (NIC RDMA Using Nearest Device)
            ┌------------┬-------------------------┬---------┬---------┐
            │SRC+EXE\DST │                         │ Rank 00 │ Rank 01 │
            ├------------┼-------------------------┼---------┼---------┤
            │            │ NIC Device              │   sim_0 │   far_0 │
            │            │              Mem Device │  CPU 00 │  CPU 00 │
            ├------------┼-------------------------┼---------┼---------┤
            │    Rank 00 │      sim_0       GPU 00 │    1.00 │    3.00 │
            ├------------┼-------------------------┼---------┼---------┤
            │    Rank 01 │      far_0       GPU 00 │    4.00 │    2.00 │
            └------------┴-------------------------┴---------┴---------┘
            """)
        rows = [[cell.strip() for cell in line.split("│")[1:-1]] for line in extremes.splitlines()]
        self.assertEqual(rows[1], ["Fastest Bandwidth (GB/s)", "Src", "Dst",
                                   "Slowest Bandwidth (GB/s)", "Src", "Dst"])
        self.assertEqual(rows[4], ["3.00", "R00:sim_0", "R01:far_0",
                                   "2.00", "R01:far_0", "R01:far_0"])

    def test_the_nics_of_one_rank_send_and_receive_at_once(self):
        result = self.numbered("nicp2p", OUTPUT_FORMAT=0, NIC_PARALLEL_LEVEL=0)
        self.assertEqual(routes(result), [["X0->I0.0->X0", "X1->I1.1->X1"],
                                          ["X0->I0.1->X1", "X1->I1.0->X0"]])
        text = self.render(result)
        self.assertIn("│ SRC Rank   SRC NIC   SRC MEM │ DST Rank   DST NIC   DST MEM │ bw", text)
        self.assertRegex(text, "│  Rank 00     sim_1    GPU 01 │  Rank 00     sim_0    GPU 00 │ +4")

    def test_a_parallel_level_that_does_not_divide_the_nics_is_serial(self):
        for level, dialect, widest in ((2, "transferbench", 2), (3, "transferbench", 1),
                                       (8, "transferbench", 1), (3, None, 2)):
            result = self.planned("nicp2p", XB_SIM_NICS=4, NIC_PARALLEL_LEVEL=level,
                                  XB_DIALECT=dialect)
            self.assertEqual(max(map(len, routes(result))), widest)
            (self.assertNote if widest == 1 else self.assertNoNote)(result, "is read as 1")

    def test_nicp2p_counts_its_pairs_on_standard_error(self):
        done = self.xferbench("nicp2p", exit_code=2)
        seconds = r"[ \d]\d\.\d{3}s"
        self.assertRegex(done.stderr, "^" + "".join(
            rf"Completed {pairs}/4 pairs in {seconds}, estimated remaining time {seconds}\.\n"
            for pairs in (2, 4)) + "$")
        self.assertNotIn("Completed", done.stdout)
        self.assertEqual(self.xferbench("nicp2p", "--quiet", exit_code=2).stderr, "")


class EveryPreset(Case):
    def test_mpi_never_stands_in_for_what_is_measured(self):
        for preset in ("a2a_n", "nicrings", "nica2a", "nicp2p"):
            text = self.xferbench(preset, env={"XB_SIM_NICS": None}, exit_code=2).stdout
            self.assertIn("Test 1 skipped: RDMA needs a NIC on every rank", text)
        for preset in ("rings", "poda2a", "podp2p"):
            self.assertIs(self.planned(preset)["parameters"]["single_pod"]["value"], True)

    def test_a_failed_run_has_its_reason_and_no_figure(self):
        for preset in PRESETS:
            with self.subTest(preset):
                result = self.numbered(preset, **ONE_SHAPE)
                for test in result["tests"]:
                    test.update(status="failed", reason="wrong data")
                text = self.render(result)
                self.assertIn("N/A", text)
                self.assertEqual(text.count("Test 1 failed: wrong data\n"), 1)
                self.assertNotRegex(text, r"\d\.\d\d|\[simulated\]")

    def test_the_block_of_variables(self):
        copier = "USE_DMA_EXEC=0 USE_TDM_EXEC=0 USE_REMOTE_READ=0"
        for preset, heading, values in (
            ("a2a", "AllToAll", f"""A2A_DIRECT=1 A2A_LOCAL=0 A2A_MODE=0 MEM_TYPE=2 NUM_GPU_DEVICES=2
                NUM_QUEUE_PAIRS=0 NUM_SUB_EXEC=8 SHOW_DETAILS=0 {copier}"""),
            ("a2asweep", "AllToAll", """A2A_DIRECT=1 A2A_LOCAL=0 A2A_MODE=0 BLOCKSIZES=4 MEM_TYPE=2
                NUM_GPU_DEVICES=2 NUM_SUB_EXECS=6 SHOW_MIN_ONLY=1 UNROLLS=1 USE_REMOTE_READ=0
                USE_SPRAY=0 VERBOSE=0"""),
            ("a2a_n", "AllToAll Network", "NUM_GPU_DEVICES=2 NUM_QUEUE_PAIRS=1 MEM_TYPE=2"),
            ("rings", "Rings", f"""MEM_TYPE=0 NUM_GPU_DEVICES=2 NUM_QUEUE_PAIRS=0 NUM_SUB_EXEC=0
                {copier} STRIDE=1 RING_SIZE=2"""),
            ("poda2a", "AllToAll", f"""A2A_LOCAL=0 A2A_MODE=0 MEM_TYPE=0 NUM_GPU_DEVICES=2
                NUM_QUEUE_PAIRS=0 NUM_SUB_EXEC=8 {copier} GROUP_STRIDE=1 NUM_GROUPS=1"""),
            ("podp2p", "P2P", """GPU_MEM_TYPE=0 NUM_GPU_DEVICES=2 NUM_GPU_SE=132 P2P_MODE=0
                PARALLEL_LVL=0 USE_GPU_DMA=0 USE_GPU_TDM=0 USE_REMOTE_READ=0"""),
            ("nicrings", "NIC-Rings", "NUM_QUEUE_PAIRS=1 SHOW_DETAILS=0 USE_CPU_MEM=0 MEM_TYPE=0"),
            ("nica2a", "NIC A2A", """USE_CPU_MEM=0 MEM_TYPE=0 PLANE_STRIDE=1 NUM_PLANES=1
                GROUP_STRIDE=1 NUM_GROUPS=1 A2A_LOCAL=0 NUM_QUEUE_PAIRS=1 SHOW_DETAILS=0
                USE_RDMA_READ=0"""),
            ("nicp2p", "P2P Network", """NUM_NIC_SE=1 USE_REMOTE_READ=0 OUTPUT_FORMAT=1
                USE_CPU_SRC_MEM=0 USE_CPU_DST_MEM=0 SRC_MEM_TYPE=2 DST_MEM_TYPE=2 PARALLEL_NODE=1
                NIC_PARALLEL_LEVEL=2"""),
        ):
            text = self.render(self.numbered(preset, HIDE_ENV=None, UNROLLS=1))
            self.assertEqual(listed(text, heading), values.split(), preset)

    def test_one_gpu(self):
        for preset, env in (("podp2p", {}), ("rings", {}), ("poda2a", {"A2A_LOCAL": 1})):
            text = self.xferbench(preset, env={"XB_SIM_GPUS": 1, **env}).stdout
            self.assertRegex(text, r"│ +(GPU 0)?0 [ │]+\d+\.\d\d")


if __name__ == "__main__":
    harness.main()
