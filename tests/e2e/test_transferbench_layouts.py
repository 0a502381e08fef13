"""TransferBench's layouts to the character, rendered from results whose times the tests set."""

import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
from harness import main  # noqa: E402
from transferbench_case import SIMULATED, Layout, set_rate  # noqa: E402

BANNER = r"TransferBench v1\.70\.02 \(Single-node mode\) \[xferbench [^]]+\]\n={109}\n"
COPY = ("cmdline", "64K", "1 4 (G0->G0->G1)")
BOX = """Test 1:
-------------------┬--------------┬------------┬-------------------┬--------------------
  Executor: GPU 00 │  47.935 GB/s │   5.600 ms │   268435456 bytes │  48.280 GB/s (sum)$
-------------------┼--------------┼------------┼-------------------┼--------------------
     Transfer 0    │  48.280 GB/s │   5.560 ms │   268435456 bytes │ G0 -> G0:4 -> G1  $
-------------------┼--------------┼------------┼-------------------┼--------------------
   Aggregate (CPU) │  47.094 GB/s │   5.700 ms │   268435456 bytes │ Overhead 0.100 ms $
-------------------┴--------------┴------------┴-------------------┴--------------------
""".replace("$", " ")


class BoxTable(Layout):
    def sample(self, *args, **env):
        result = self.numbered(*(args or COPY), **env)
        (test,) = result["tests"]
        (executor,) = test["executors"]
        for measure, ns in ((test["transfers"][0], 5.56e6), (executor, 1e6),
                            (test["aggregate"], 5.7e6)):
            measure["bytes"] = 1 << 28
            set_rate(measure, measure["bytes"] / ns)
        executor["event_ns"]["mean"], executor["wall_ns"]["mean"] = 5.6e6, 5.65e6
        return result

    def test_with_and_without_borders(self):
        self.assertEqual(self.render(self.sample()), BOX)
        self.assertEqual(self.render(self.sample(SHOW_BORDERS=0)),
                         re.sub("(?m)^-.*\n", "", BOX).replace("│", " "))

    def test_csv(self):
        self.assertLines(
            self.render(self.sample(), "transferbench-csv"),
            "Test#,Transfer#,NumBytes,Src,Exe,Dst,CUs,BW(GB/s),Time(ms),SrcAddr,DstAddr",
            " Executor: GPU 00 ,  47.935 GB/s ,   5.600 ms ,   268435456 bytes ,"
            "  48.280 GB/s (sum),",
            "    Transfer 0    ,  48.280 GB/s ,   5.560 ms ,   268435456 bytes ,"
            " G0 -> G0:4 -> G1  ,",
            "  Aggregate (CPU) ,  47.094 GB/s ,   5.700 ms ,   268435456 bytes ,"
            " Overhead 0.100 ms ,")

    def test_only_a_single_stream_launch_is_timed_by_events(self):
        for result in (self.sample(USE_SINGLE_STREAM=0),
                       self.sample("cmdline", "64K", "1 1 (G0->D0->G1)")):
            self.assertRegex(self.render(result), "Executor: ... 00 │  47.511 GB/s │   5.650 ms")

    def test_iterations_and_percentiles(self):
        result = self.sample(SHOW_ITERATIONS=1, SHOW_PERCENTILES=50)
        (transfer,) = result["tests"][0]["transfers"]
        transfer.update(bytes=12000000, samples_ns=[6e6, 2e6, 4e6])
        set_rate(transfer, 3)
        transfer["time_ns"]["deviation"] = 1.633e6
        self.assertEqual([line[:47] for line in self.render(result).splitlines()[5:11]],
                         ["       Iter 002    │   6.000 GB/s │   2.000 ms ",
                          "       Iter 003    │   3.000 GB/s │   4.000 ms ",
                          "       Iter 001    │   2.000 GB/s │   6.000 ms ",
                          "       StandardDev │   1.826 GB/s │   1.633 ms ",
                          "-------------------┼--------------┼------------",
                          "               p50 │   3.000 GB/s │   4.000 ms "])

    def test_each_iteration_lists_its_own_compute_units(self):
        def cells(result):
            return {line.split()[1]: line.split("│")[3:]
                    for line in self.render(result).splitlines() if "Iter 0" in line}

        def sample(line, machine):
            return self.sample("cmdline", "64K", line, SHOW_ITERATIONS=1, NUM_ITERATIONS=3,
                               XB_SIM_MACHINE=machine)

        result = sample("1 3 (G0->G0->G1)", "switch")
        (transfer,) = result["tests"][0]["transfers"]
        self.assertEqual(transfer["unit_changes"], [{"iteration": 1, "units": [0, 1, 2]}])
        transfer["unit_changes"].append({"iteration": 3, "units": [7, 100, 131]})
        self.assertEqual({number: " ".join("|".join(cell).split())
                          for number, cell in cells(result).items()},
                         {"001": "CUs: 0:00 0:01 0:02 | XCCs: 0",
                          "002": "CUs: 0:00 0:01 0:02 | XCCs: 0",
                          "003": "CUs: 0:07 0:100 0:131 | XCCs: 0"})
        # On XCC 5: CU 1 of shader engine 0, CU 0 of array 1, and CU 0 of engine 2.
        result = sample("1 1 (G0->G0->G1)", "mesh")
        result["tests"][0]["transfers"][0]["unit_changes"][0]["units"] = [0, 5001, 5016, 5064]
        self.assertEqual([cell.strip() for cell in cells(result)["002"]],
                         ["CUs: 0:00 5:02 5:04 5:32", "XCCs: 0 5"])
        self.assertEqual("".join(cells(sample("1 1 (G0->D0->G1)", "mesh"))["001"]).strip(), "")

    def test_dma_shows_the_count_that_ran(self):
        self.assertIn(" G0 -> D0:1 -> G1", self.transferbench("cmdline", "4K", "1 2 G0 D0 G1"))

    def test_only_an_executor_row_has_the_word_sum(self):
        for csv in (0, 1):
            text = self.transferbench(*COPY, env={"HIDE_ENV": 0, "OUTPUT_TO_CSV": csv})
            (row,) = (line for line in text.splitlines() if "sum" in line)
            self.assertIn("Executor: GPU 00", row)

    def test_a_ping_pong_names_both_halves_and_has_no_aggregate(self):
        result = self.run_saved("cmdline", "4K", "2 1 (N G0 G1)+10(N G1 G0) (G1 G1 G0)",
                                env={"NUM_ITERATIONS": 1})[1]
        result["tests"][0]["transfers"][0]["time_ns"]["mean"] = 25000
        text = self.render(result)
        self.assertIn("\n     PingPong 0    │     2.500 us │   0.025 ms │           10 laps │"
                      " N->G0->G1 <+> N->G1->G0 \n", text)
        self.assertRegex(text, r"Executor: GPU 00 .* │ pingpong +\n")
        self.assertNotIn("Aggregate", text)

    def test_a_run_for_a_time_says_how_many_iterations_it_had(self):
        result = self.sample()
        result["settings"]["iterations"]["value"] = -1
        self.assertEqual([line.rstrip() for line in self.render(result).splitlines()[-3:]],
                         [BOX.splitlines()[-1], "       # Iters Run: 3", "-" * 88])

    def test_work_that_moves_no_data_has_no_size_in_its_title(self):
        for preset in ("empty", "wallclock"):
            self.assertRegex(self.transferbench(preset, "--format", "text"), r"ns \[simulated\]")

    def test_a_failed_test_has_no_figures(self):
        text = self.transferbench(*COPY, env={"XB_DAMAGE": 0}, exit_code=1)
        self.assertIn("Test 1 failed: ", text)
        self.assertNotIn("GB/s", text)

    def test_echoes_are_text_and_not_in_csv(self):
        path = self.write("a.cfg", "## first \x1b[2J\n1 4 (U0->G0->N0)\n## last\n")
        text = self.transferbench(path)
        self.assertRegex(text, r"(?s)\n## first \\x1b\[2J\n.*Test 1:.* U0 -> G0:4 -> N .*## last")
        self.assertNotIn("##", self.transferbench(path, env={"OUTPUT_TO_CSV": 1}))


class Summaries(Layout):
    def test_p2p(self):
        title = " copy peak bandwidth GB/s [Local read / Remote write] (GPU-Executor: GFX)"
        kinds = " " * 27 + "CPU->CPU  CPU->GPU  GPU->CPU  GPU->GPU"
        self.assertLines(
            self.render(self.numbered("p2p", NUM_GPU_DEVICES=1)),
            "Bytes Per Direction 65536", "Unidirectional" + title,
            " SRC+EXE\\DST    CPU 00       GPU 00",
            "  CPU 00  ->      1.00         2.00", "",
            "  GPU 00  ->      3.00         4.00", kinds,
            "Averages (During UniDir):       N/A      2.00      3.00       N/A", "",
            "Bidirectional" + title,
            "     SRC\\DST    CPU 00       GPU 00",
            "  CPU 00  ->       N/A         5.00",
            "  CPU 00 <-        N/A         6.00",
            "  CPU 00 <->       N/A        11.00", "", "",
            "  GPU 00  ->      7.00          N/A",
            "  GPU 00 <-       8.00          N/A",
            "  GPU 00 <->     15.00          N/A", kinds,
            "Averages (During  BiDir):       N/A      5.50      7.50       N/A", "")

    def test_scaling_passes_over_a_failed_test(self):
        result = self.numbered("scaling", SWEEP_MAX=2)
        result["tests"][5].update(status="failed", reason="wrong data")
        self.assertLines(
            self.render(result), "GPU-GFX Scaling benchmark:", "=" * 26,
            "- Copying 65536 bytes from GPU 0 to other devices",
            "- All numbers reported as GB/sec", "",
            "NumCUs   CPU00        GPU00        GPU01     ",
            "   1      1.00         2.00         3.00     ",
            "   2      4.00         5.00          N/A     ",
            " Best     4.00(  2)    5.00(  2)    3.00(  1)", "[ERROR] Test 6 failed: wrong data")

    def test_schmoo(self):
        self.assertLines(
            self.render(self.numbered("schmoo", SWEEP_MAX=1)),
            "Bytes to transfer: 65536 Local GPU: 0 Remote GPU: 1",
            "       | Local Read  | Local Write | Local Copy  | Remote Read | Remote Write|"
            " Remote Copy |",
            "  #CUs |G00->G00->N00|N00->G00->G00|G00->G00->G00|G01->G00->N00|N00->G00->G01|"
            "G00->G00->G01|", "|------|" + "-------------|" * 6,
            "     1         1.000         2.000         3.000         4.000         5.000"
            "         6.000  ")

    def test_schmoo_names_the_memory_that_either_variable_chose(self):
        for variables, letter in [({"GPU_MEM_TYPE": 2}, "U"), ({"USE_FINE_GRAIN": 1}, "F")]:
            self.assertIn(f"|{letter}00->G00->{letter}01|",
                          self.render(self.numbered("schmoo", SWEEP_MAX=1, **variables)))

    def test_one2all(self):
        self.assertLines(
            self.render(self.numbered("one2all", XB_SIM_GPUS=3)),
            "Executing (G0 -> G0 -> G*)",
            "   GPU 1        GPU 2     ", "-" * 26,
            "     1.000                 1 4 (G0 G0 G1)",
            "                  2.000    1 4 (G0 G0 G2)",
            "     3.000        4.000    2 4 (G0 G0 G1) (G0 G0 G2)")

    def assertNamesDoNotMatter(self, result, named):
        before = self.render(result)
        for item in named:
            item["name"] = "9 G7 to G8"
        self.assertEqual(self.render(result), before)
        return before

    def test_a_slow_path_is_named_by_its_transfer(self):
        result = self.run_saved("healthcheck", exit_code=1,
                                env={"LIMIT_A2A": 999, "XB_SIM_GPUS": 3, "XB_SIM_NOISE": None})[1]
        text = self.assertNamesDoNotMatter(result, result["health"]["paths"])
        self.assertEqual(re.findall(r"(?m)^ GPU 0(.) to GPU 0(.):", text),
                         [(a, b) for a in "012" for b in "012" if a != b])

    def test_one2all_without_memory_on_the_peer(self):
        text = self.render(self.numbered("one2all", XB_SIM_GPUS=3, SWEEP_DST="N", SWEEP_MAX=1))
        self.assertEqual(text.splitlines()[-2:], ["     1.000                 1 4 (G0 G0 N)",
                                                  "                  2.000    1 4 (G0 G0 N)"])

    def test_healthcheck(self):
        text, result = self.run_saved("healthcheck", exit_code=1,
                                      env={"LIMIT_A2A": 999, "LIMIT_UDIR": 1, "XB_SIM_NOISE": None})
        rates = [p["gb_per_s"] for p in result["health"]["paths"] if p["kind"] == "peer_together"]
        self.assertRegex(text, r"\nDisclaimer:\n={66}\nNOTE: .+\n( {6}.+\n){2}\n")
        self.assertRegex(self.render(result), r"^Disclaimer:\n(.+\n){4}\nTesting HBM ")
        self.assertIn("\nTesting unidirectional host to device copy ..PASS\n", text)
        self.assertIn("\nTesting HBM performance [COPY]             ..NOT JUDGED (2 of 2)\n", text)
        self.assertIn("\nTesting all-to-all XGMI copies             ..FAIL (2 test(s))\n"
                      f" GPU 00 to GPU 01: {rates[0]:6.2f} GB/s      Criteria: 999.00 GB/s\n", text)
        result["display"]["show_details"] = True
        self.assertIn("\nTesting all-to-all XGMI copies            \n"
                      f"   GPU 00 to GPU 01: : Measured {rates[0]:6.2f} Limit 999.00\n",
                      self.render(result))

    def test_a_sweep_says_why_it_ended(self):
        env = {"SWEEP_SRC": "G", "SWEEP_EXE": "D", "SWEEP_DST": "C", "SWEEP_MAX": 1,
               "SWEEP_FILE": "s.cfg"}
        for limit, last in ((0, "Sweep complete"), (1, "Sweep Test limit reached")):
            lines = self.render(self.numbered("sweep", SWEEP_TEST_LIMIT=limit, **env)).splitlines()
            self.assertEqual([lines[0], lines[1], lines[-1]],
                             ["Sweep configuration saved to: s.cfg", "Test 1:", last])


class Surroundings(Layout):
    def test_the_settings_in_force(self):
        text = self.transferbench("p2p", env={"HIDE_ENV": None, "GFX_TEMPORAL": 3, "P2P_MODE": 1,
                                              "XB_GPU_MAP": "1,0", "NUM_CPU_DEVICES": 0,
                                              "GPU_MEM_TYPE": 2, "NUM_ITERATIONS": 1})
        self.assertRegex(text, BANNER + re.escape(SIMULATED) + ".* mapped .*: 1 0\n")
        for line in ("[Common]" + " " * 30 + "(Suppress by setting HIDE_ENV=1)\n",
                     "GFX_TEMPORAL         =            3 : ", "[P2P Related]\n",
                     "BLOCK_BYTES          =          256 : ",
                     "NIC_CHUNK_BYTES      =   1073741824 : ",
                     "GPU_MEM_TYPE         =            2 : ",
                     "NUM_GPU_DEVICES      =            2 : ",
                     "NUM_GPU_SE           =          304 : ",
                     " SRC+EXE\\DST    GPU 00    GPU 01\n"):
            self.assertEqual(text.count("\n" + line), 1, line)
        self.assertNotIn("BLOCK_BYTES", self.transferbench(*COPY))

    def test_a_saved_result_renders_as_the_live_one(self):
        # The healthcheck's size is too small to judge.
        for args, code in ((COPY, 0), (("a2a",), 0), (("one2all",), 0), (("healthcheck",), 2)):
            live, result = self.run_saved(*args, env={"HIDE_ENV": None, "XB_SIM_NOISE": None},
                                          exit_code=code)
            lines = iter(live.splitlines())
            for line in self.render(result).splitlines():
                self.assertIn(line, lines)

    def test_dryrun(self):
        self.assertLines(self.render(self.run_saved("dryrun", "1M", "1 1 (G0->D0->G*)")[1]),
                         "Transfers to be executed (dry-run):", "=" * 80,
                         "Transfer     0: (G0->D0->G0)", "Transfer     1: (G0->D0->G1)")

    def test_no_arguments(self):
        text = self.transferbench(env={"XB_SIM_NICS": 1})
        self.assertRegex(text, f"^{BANNER}Usage: ")
        for lines in ("Detected Topology:\n==================\n"
                      "  1 configured CPU NUMA node(s) [1 total]\n  2 GPU device(s)\n"
                      "  1 Supported NIC device(s)\n\n"
                      "            |NUMA 00| #Cpus | Closest GPU(s)\n",
                      " 0   | sim_0       | Yes    |              | 0    | 0,1            | N/A ",
                      "        | GPU 00 | GPU 01 | PCIe Bus ID  | #CUs | NUMA | #DMA | #XCC |",
                      " GPU 00 |    N/A | XGMI-1 | 0000:10:00.0 | 304  | 0    | 16   | 8    | 0 "):
            self.assertIn("\n" + lines, text)
        self.assertRegex(self.transferbench(env={"OUTPUT_TO_CSV": 1}),
                         "^NumCpus,1\nNumGpus,2\nNumNics,0\n")

    def test_the_lists_of_presets_and_variables(self):
        self.assertRegex(self.transferbench("presets"),
                         rf"^{BANNER} Preset       \| Description\n={{109}}\n a2a          \| ")
        self.assertRegex(self.transferbench("envvars"),
                         r"(?s)\nEnvironment variables \(client\):\n.*\n GFX_UNROLL          - .*"
                         r"\nEnvironment variables \(back-end\):\n=+\n TB_")

    def test_the_guide_can_be_run(self):
        result = self.run_saved(self.write("guide.cfg", self.transferbench("help")))[1]
        self.assertEqual([test["status"] for test in result["tests"]], ["ok"] * 6)


if __name__ == "__main__":
    main()
