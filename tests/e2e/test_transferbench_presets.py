"""The layouts of TransferBench's presets that time things, check data or tune a kernel."""

import copy
import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
from harness import main  # noqa: E402
from transferbench_case import Layout, set_rate  # noqa: E402


class Preset(Layout):
    variables = {**Layout.variables, "XB_SIZE": "4K", "NUM_ITERATIONS": 1, "NUM_WARMUPS": 0}

    def timed(self, preset, **env):
        return self.run_saved(preset, env=env)[1]

    def listed(self, result):
        """The heading of the preset's block of variables, and their values."""
        text = self.render(result, HIDE_ENV=0)
        (block,) = (part for part in text.split("\n\n") if " Related]" in part)
        heading, *lines = block.splitlines()
        return heading, " ".join("".join(line.split(" : ")[0].split()) for line in lines)


def on_two_ranks(result):
    """The result as it would be if a second rank had run the same tests beside the first."""
    result = copy.deepcopy(result)
    gpus = len(result["machine"]["gpus"])
    result["machine"]["ranks"] = [
        {"rank": rank, "host": f"host{rank}", "hardware": f"{gpus} x Card, Chip", "node_count": 1,
         "gpu_count": gpus, "nic_count": 0, "storage_count": 0} for rank in (0, 1)]
    tests = []
    for test in result["tests"]:
        for rank in (0, 1):
            tests.append(copy.deepcopy(test))
            for transfer in tests[-1]["transfers"]:
                transfer.update(rank=rank, src_ranks=[rank] * len(transfer["src"]),
                                dst_ranks=[rank] * len(transfer["dst"]))
            for executor in tests[-1]["executors"]:
                executor["rank"] = rank
            for cell in tests[-1]["cells"]:
                cell["row"] = f"R{rank} {cell['row']}"
    result["tests"] = tests
    return result


class Clocks(Preset):
    def test_empty(self):
        result = self.timed("empty", BATCHSIZES=16, GRIDSIZES=3, NUM_ITERATIONS=3)
        for test in result["tests"]:
            for run, ns in zip(test["transfers"][0]["runs"], (6000, 1000, 2000)):
                run["step_ns"] = [ns, ns + 500]
        figures = "  1.000  3.000  6.000  1.500  3.500  6.500"
        self.assertEqual(self.render(on_two_ranks(result)).splitlines()[5:], [
            "BatS     GrdS BlkS Rank GPU EvtMin EvtAvg EvtMax CpuMin CpuAvg CpuMax",
            *(f"  16        3  256    {rank}   {gpu}{figures}" for rank in "01" for gpu in "01")])
        result["display"].update(show_iterations=True, percentiles=[50])
        lines = self.render(result, "transferbench-csv").splitlines()
        self.assertEqual([line[:69] for line in lines[:2]],
                         ["BatS,    GrdS,BlkS,Rank,GPU,  Evt0,  Evt1,  Evt2,Evtp50,EvtMin,EvtAvg",
                          "  16,       3, 256,   0,  0, 6.000, 1.000, 2.000, 2.000, 1.000, 3.000"])

    def test_wallclock(self):
        result = self.timed("wallclock", NUM_TIMESTAMPS=2, NUM_ITERATIONS=2)
        for test, means in zip(result["tests"], ((200, 250), (400, 400))):
            for run, ns in zip(test["transfers"][0]["runs"], means):
                self.assertEqual(run["tick_ns"], 1)
                run.update(step_ns=[0, ns, 9000, ns / 10], tick_ns=10)
        self.assertLines(
            self.render(result), "",
            "Running 2 iterations on 8 items.  Detected wall clock rate of 100000Khz = 0.01 usec "
            "per cycle", "",
            " Rank GPU Iter Delta(cycles) Delta(usec) TS cost(usec) ", "-" * 55,
            "  0    0  AVG      22.50        0.23        0.0225     ",
            "  0    1  AVG      40.00        0.40        0.0400     ", "",
            "Minimum Delta detected: 22.50 cycles (0.23 usec)",
            "Maximum Delta detected: 40.00 cycles (0.40 usec)")
        self.assertIn("-" * 55 + "\n  1    0  AVG ", self.render(on_two_ranks(result)))
        for test in result["tests"]:
            for run in test["transfers"][0]["runs"]:
                del run["tick_ns"]
        self.assertIn("Maximum Delta detected: N/A cycles (0.40 usec)", self.render(result))

    def test_wallclock_shows_each_xcc(self):
        def rows(**env):
            result = self.timed("wallclock", NUM_ITERATIONS=1, XCC_MASK=5, **env)
            # NVIDIA's clock counts nanoseconds since 1970, which is more than a double holds.
            ticks = result["tests"][0]["transfers"][0]["runs"][-1]["xcc_ticks"]
            ticks[:] = [tick and tick - ticks[1] + late for tick in ticks]
            return [line.split() for line in self.render(result).splitlines()[3:7]]

        late = 1798891234567890123
        heading, _, first, mean = rows(SHOW_ITERATIONS=1)
        self.assertEqual(" ".join(heading[5:]),
                         " ".join(f"XCC {x}" for x in range(8)) + " TS cost(usec)")
        self.assertEqual(first, "0 0 0 60 0.06 SKIP 0 SKIP 20 30 40 50 60 0.0250".split())
        self.assertEqual(mean, "0 0 AVG 60.00 0.06 0.0250".split())
        self.assertEqual(rows(SHOW_ITERATIONS=2)[2][5:9],
                         ["SKIP", str(late), "SKIP", str(late + 20)])
        self.assertEqual(rows(SHOW_ITERATIONS=1, USE_BLOCKCOUNT=8)[2], mean)


class Latency(Preset):
    def laps(self, preset, **env):
        """A result whose ping-pongs, in order, take 1, 2, 3 and so on microseconds a lap."""
        result = self.timed(preset, NUM_LAPS=2, **env)
        transfers = [transfer for test in result["tests"] for transfer in test["transfers"]]
        for us, transfer in enumerate(transfers, 1):
            transfer["latency_ns"]["mean"] = us * 1000
        return result

    def test_each_pair_and_each_gpu_with_itself(self):
        result = self.laps("p2p_latency")
        self.assertLines(
            self.render(result),
            "Pingpong round-trip latency per lap (us), each pair run by itself",
            "[2 laps] [default GPU memory flags] [remote write / local poll]",
            " PING\\PONG     GPU 00     GPU 01",
            "    GPU 00      1.000      2.000",
            "    GPU 01      3.000      4.000", "",
            "Average latency:    2.500 us over 2 pairs",
            "Minimum latency:    2.000 us (PING GPU 00, PONG GPU 01)",
            "Maximum latency:    3.000 us (PING GPU 01, PONG GPU 00)")
        result["tests"][1].update(status="failed", reason="it stalled")
        self.assertIn("\n   R1 GPU 00          N/A          N/A        1.000         FAIL\n",
                      self.render(on_two_ranks(result)))

    def test_rings(self):
        result = self.laps("ring_latency", XB_SIM_GPUS=4, RING_SIZE=2, STRIDE=2)
        self.assertEqual(self.render(result).splitlines()[:3], [
            "Pingpong round-trip latency per lap (us), 2 parallel rings of 2 (stride 2), each GPU "
            "pinging its neighbor",
            "Ring 00: GPU 00 -> GPU 02 -> GPU 00", "Ring 01: GPU 01 -> GPU 03 -> GPU 01"])
        self.assertEqual(self.listed(result), (
            "[Latency Related]", "GPU_MEM_TYPE=0 NUM_GPU_DEVICES=4 NUM_LAPS=2 RING_SIZE=2 STRIDE=2 "
            "USE_REMOTE_READ=0"))


class Smoketest(Preset):
    RULE = "|---------------------------|-----|------|-----|------|-----|-----|"

    def test_a_row_for_each_pattern(self):
        result = self.timed("smoketest", XB_SIZE=None, SIZE_LIST="1K,2K", TEST_LIST="1,9,5")
        lines = self.render(result).splitlines()
        self.assertEqual(lines[:7], [
            "Running tests on 2 GPUs total across 1 rank(s)", "Legend: *=Pass .=Skip F=Fail",
            " " * 54 + "| GFX | GFX |",
            "| Name                      | GPU | Test | DMA | Test | 001 | 304 |", self.RULE,
            "| Copy (H2D)                | ALL |  01  | **  |  09  | **  | ..  |", self.RULE])
        self.assertEqual((len(lines), lines[-1]), (5 + 2 * 8 + 1, "All tests passed"))
        # The broadcast of the last GPU at the last size.
        result["tests"][-1].update(status="failed", reason="wrong data")
        text = self.render(result)
        self.assertIn("| Broadcast  (One to All)   | ALL |  05  | *F  |  13  | ..  | ..  |", text)
        self.assertIn("\n[WARN] 1 Tests FAILED\n", text)

    def logged(self, exit_code=1, prefix=(), **env):
        """What a run prints, and the files that it leaves in its temporary folder."""
        text = self.xferbench("smoketest", exit_code=exit_code, prefix=prefix, env={
            "XB_DIALECT": "transferbench", "TMPDIR": self.folder, "TEST_LIST": "1,3",
            "XB_SIM_FAULT": "corrupt", **env}).stdout
        return text, sorted(self.folder.iterdir())

    def test_only_failures_leave_a_log(self):
        self.assertEqual(self.logged(exit_code=0, XB_SIM_FAULT=None)[1], [])
        self.assertEqual(self.logged(XB_DIALECT=None)[1], [])
        self.assertIn("[WARN] cannot write the details", self.logged(TMPDIR=self.folder / "no")[0])
        text, (log,) = self.logged()
        self.assertRegex(log.name, r"^transferbench_smoketest_\d+\.log$")
        self.assertIn(f"\n[WARN] Failure details written to {log}\n", text)
        self.assertRegex(log.read_text(),
                         r"^Test 1 host to GPU, DMA 4K\n  .*C0->D0->G0.*mismatch.*\n"
                         r"Test 3 peer write, DMA 4K\n  .*G0->D0->G1.*\n$")

    def test_the_log_replaces_nothing(self):
        kept = self.write("kept", "mine")
        text, (_, link, log) = self.logged(prefix=(
            "sh", "-c", 'ln -s kept transferbench_smoketest_$$.log && exec "$@"', "sh"))
        self.assertEqual((kept.read_text(), link.is_symlink()), ("mine", True))
        self.assertIn(f"written to {log}\n", text)
        self.assertIn("mismatch", log.read_text())

    def test_a_line_for_each_gpu_of_each_rank(self):
        result = on_two_ranks(self.timed("smoketest", TEST_LIST=2, RUN_PARALLEL=0, GFX_SE_LIST=1))
        result["tests"][1].update(status="failed", reason="wrong data")
        lines = self.render(result).splitlines()
        self.assertEqual(lines[0], "Running tests on 4 GPUs total across 2 rank(s)")
        self.assertEqual(lines[10:14], [
            "| Copy (D2H)                |   0 |  02  |  *  |  10  |  .  |",
            "|                           |   1 |      |  *  |      |  .  |",
            "|                           |   2 |      |  F  |      |  .  |",
            "|                           |   3 |      |  *  |      |  .  |"])


class Tuning(Preset):
    def test_hbm(self):
        result = self.numbered("hbm", BLOCKSIZES=256, UNROLLS="8,4", ELEM_BYTES=16, NUM_SUB_EXECS=2,
                               TEMPORAL_MASK=1, PREWARM_MSEC=0, GPU_INDICES=1, SHOW_EXTRA=1)
        for test, (highest, lowest) in zip(result["tests"], ((9, 0.5), (3, 1.5))):
            test["transfers"][0]["gb_per_s"].update(max=highest, min=lowest)
            test["transfers"][0]["samples_ns"] = [test["transfers"][0]["time_ns"]["mean"]]
        self.assertLines(
            self.render(result), "Testing on at least 4096 bytes (2 configs per GPU): .",
            "┌------------┬" + "-" * 44 + "┬" + "-" * 35 + "┐",
            "│ Rank   GPU │ MaxBw (GB/s)   AvgBw (GB/s)   MinBw (GB/s) │"
            " #SE   Blocksize   Unroll   EBytes │",
            "├------------┼" + "-" * 44 + "┼" + "-" * 35 + "┤",
            "│    0     1 │         9.00           1.00           0.50 │"
            "   2         256        8       16 │",
            "└------------┴" + "-" * 44 + "┴" + "-" * 35 + "┘")
        result["parameters"]["statistic"]["value"] = "min"
        result["display"]["show_details"] = True
        text = self.render(on_two_ranks(result))
        self.assertIn("\nGPU 01 |   2 |  256 |  4 | 16 |       4096 |     1 |    3.000 |    2.000 |"
                      "    1.500\n", text)
        self.assertIn("\n│    1     1 │         3.00           2.00           1.50 │", text)

    def test_the_average_of_hbm_is_the_mean_of_its_rates(self):
        result = self.numbered("hbm", BLOCKSIZES=256, UNROLLS=4, ELEM_BYTES=16, NUM_SUB_EXECS=2,
                               TEMPORAL_MASK=1, PREWARM_MSEC=0, GPU_INDICES=1)
        row = result["tests"][0]["transfers"][0]
        set_rate(row, 1.6)
        row["time_ns"]["count"] = 2
        row["samples_ns"] = [4096, 1024]
        self.assertRegex(self.render(result), r"│ +[\d.]+ +2\.50 +[\d.]+ │")

    def test_gfxsweep(self):
        result = self.numbered("gfxsweep", BLOCKSIZES=256, UNROLLS="1,2", NUM_SUB_EXECS="4,8")
        set_rate(result["tests"][0]["transfers"][0], 3.5)
        titles = " WvO   WSz   TpM   BlkS   UnR   KrN "
        self.assertLines(
            self.render(result),
            "GFX sweep: (4096 bytes per Transfer). All values are GPU wallclock-timed GB/s",
            "=" * 87, "Transfer     0: (G0->G0->G0)", "=" * 87, titles + "   SE 004   SE 008",
            "  0     4     0     256    1     0       3.50     2.00",
            "  0     4     0     256    2     0       3.00     4.00",
            titles + "     3.50     4.00", "=" * 87,
            "Highest bandwidth found:    4.00 GB/s (GPU wallclock-timed)",
            "          WaveOrder    :       0  [GFX_WAVE_ORDER=0]",
            "          WordSize     :       4  [GFX_WORD_SIZE=4]",
            "          Temporal Mode:       0  [GFX_TEMPORAL=0]",
            "          BlockSize    :     256  [GFX_BLOCK_SIZE=256]",
            "          Unroll       :       2  [GFX_UNROLL=2]",
            "          Kernel       :       0  [GFX_KERNEL=0]",
            "          NumSubExec   :       8", "Command to run best result:",
            "GFX_WAVE_ORDER=0 GFX_WORD_SIZE=4 GFX_TEMPORAL=0 GFX_BLOCK_SIZE=256 GFX_UNROLL=2 "
            'GFX_KERNEL=0 ./TransferBench cmdline 4096 "1 8 R0G0->R0G0->R0G0"')
        self.assertIn(" NUM_SUB_EXECS=2 TEMPORAL_MODES=1 TIMING_MODE=-1 ", self.listed(result)[1])
        result["parameters"]["timing"]["value"] = "wall"
        set_rate(result["tests"][1]["aggregate"], 5000)
        self.assertIn("found: 5000.00 GB/s (Aggregate-CPU-timed)", self.render(result))

    def test_the_listing_counts_the_swept_transfers(self):
        for preset, count, env in (
                ("gfxsweep", 3, {"GFX_TRANSFER": "G0->G0->G1"}),
                ("gfxsweep", 1, {"GFX_TRANSFER": "G0->G0->G[0,1]"}),
                ("gfxsweep", 2, {"GFX_TRANSFER": "(G0->G0->G[0,1]) (G1 G1 G0) (N G1 G1)"}),
                ("tdmsweep", 2, {"TDM_TRANSFER": "G0 T0 G1 G1 T1 G0", "XB_SIM_MACHINE": "switch"})):
            result = self.numbered(preset, NUM_TRANSFERS=count, BLOCKSIZES=256, NUM_SUB_EXECS=2,
                                   **env)
            self.assertIn(f" NUM_TRANSFERS={count} ", self.listed(result)[1])

    def test_tdmsweep_shows_what_cannot_run(self):
        result = self.numbered("tdmsweep", XB_SIM_MACHINE="switch", BLOCKSIZES=64,
                               LDS_BYTES="8192,1048576", NUM_SUB_EXECS=2)
        self.assertEqual(self.render(result).splitlines()[4:8], [
            " BlkO    BlkS     LDSBytes    SE 002", "  0        64         8192      1.00",
            "  0        64      1048576       N/A", " BlkO    BlkS     LDSBytes      1.00"])

    def test_bmasweep_counts_each_destination_of_dma(self):
        result = self.numbered("bmasweep", XB_SIM_MACHINE="switch", XB_SIM_GPUS=3,
                               NUM_SUB_EXECS="1,2", GFX_SUB_EXECS=4)
        self.assertLines(
            self.render(result), "Performing 2 simultaneous DMA Transfers from GPU 0 to other GPUs",
            "Executing: .",
            "┌-------┬--------┬-------------------┬---------┐",
            "│ Bytes │    DMA │ BMA(01)   BMA(02) │ GFX(04) │",
            "├-------┼--------┼-------------------┼---------┤",
            "│  4096 │   2.00 │    4.00      6.00 │    4.00 │",
            "└-------┴--------┴-------------------┴---------┘",
            "Reported numbers are all GB/s, normalized for per Transfer for 2 Transfers")


class Others(Preset):
    def test_rwrite_and_pcopy(self):
        for preset, env, title, route in (
                ("rwrite", {"USE_REMOTE_READ": 1}, "read: 4096 from GPU 0 using 4 CUs",
                 "4 (G0 G1 N)"),
                ("pcopy", {}, "copy: 4096 from GPU 0 using GFX (8 CUs)", "8 (G0 G0 G1)")):
            self.assertLines(self.render(self.numbered(preset, **env)),
                             f"Bytes to {title} [Sweeping 1 to 1 parallel writes]",
                             "   GPU 1     ", "-" * 13, f"     1.000    1 {route}")

    def test_a_layout_of_one_rank_is_repeated_for_each(self):
        result = on_two_ranks(self.numbered("schmoo", SWEEP_MAX=1))
        set_rate(result["tests"][1]["transfers"][0], 7)
        lines = self.render(result).splitlines()
        self.assertEqual([lines[0], lines[5].split()[1], lines[6], lines[11].split()[1]],
                         ["[xferbench] Rank 0 (host0)", "1.000",
                          "[xferbench] Rank 1 (host1)", "7.000"])

    def test_the_topology_of_ranks_that_an_older_release_saved(self):
        result = on_two_ranks(self.timed("topology"))
        result["machine"]["ranks"][1].update(gpu_count=1, hardware="1 x Other, Chip",
                                             gpu_name="Other")
        text = self.xferbench("report", self.write("ranks.json", json.dumps(result)),
                              "--format", "transferbench").stdout
        rows = [[cell.strip() for cell in line.split("│")[1:-1]] for line in text.splitlines()]
        self.assertIn("2 rank(s) in 2 homogeneous group(s)\n\n"
                      "Group 001: 1 rank(s) 1 CPU(s) 2 GPU(s) 0 NIC(s) (0 active NICs)\n", text)
        self.assertIn(["", "", "", "- GPU 01", "- Simulated GPU in a mesh", "304"], rows)
        self.assertIn(["0001", "host1", "-1", "CPU 00", "N/A", "N/A"], rows)
        self.assertIn(["", "", "", "GPU 00", "Other", "N/A"], rows)

    def test_a_view_of_our_own_is_a_box(self):
        self.write("plan.yaml",
                   "version: 1\nviews: [{name: v, type: matrix, title: Mine, rows: To}]\n"
                   "settings: {skip_unavailable: on, cold: on}\n"
                   "tests:\n  - {matrix: {to: [1, 5]}, line: '1 1 G0 D0 G${to}',\n"
                   "     cell: {view: v, row: 'G${to}', column: DMA}}\n")
        result = self.timed("plan.yaml")
        rate = result["views"][0]["cells"][0]["gb_per_s"]
        self.assertRegex(self.render(result),
                         rf"^Mine \(median GB/s\):\n┌-+┬-+┐\n│ To │ +DMA │\n├-+┼-+┤\n"
                         rf"│ G1 │ \^?{rate:.2f} │\n│ G5 │ +N/A │\n└-+┴-+┘\n(.*\n)?N/A: .*GPU 5")


if __name__ == "__main__":
    main()
