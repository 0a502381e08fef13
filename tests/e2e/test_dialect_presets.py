"""What the presets of the transferbench dialect refuse, which variables they read, and what they
say of tests that did not pass."""

import json
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
from harness import main, route  # noqa: E402
from transferbench_case import Layout  # noqa: E402

ONE_ROW = {"BLOCKSIZES": 256, "UNROLLS": 1}


class Preset(Layout):
    variables = {**Layout.variables, "XB_DIALECT": "transferbench", "XB_SIZE": "4K",
                 "NUM_ITERATIONS": 1, "NUM_WARMUPS": 0}

    def planned(self, preset, **env):
        return self.result("dryrun", preset, env=env)

    def routes(self, preset, **env):
        return [route(transfer) for test in self.planned(preset, **env)["tests"]
                for transfer in test["transfers"]]

    def errors(self, *args, exit_code=1, **env):
        text = self.transferbench(*args, env=env, exit_code=exit_code)
        return [line[len("[ERROR] "):] for line in text.splitlines() if line.startswith("[ERROR] ")]


class Refusals(Preset):
    def test_a_gpu_that_only_some_tests_need(self):
        for preset, env, gpu in (("schmoo", {"XB_SIM_GPUS": 1}, 1),
                                 ("schmoo", {"REMOTE_IDX": 7}, 7),
                                 ("hbm", {"GPU_INDICES": "0,5"}, 5)):
            (error,) = self.errors(preset, **env)
            self.assertIn(f"needs GPU {gpu}, but this machine has", error)

    def test_a_gpu_that_every_test_needs(self):
        for preset, env in (("scaling", {"LOCAL_IDX": 5}), ("schmoo", {"LOCAL_IDX": 5}),
                            ("one2all", {"EXE_INDEX": 5}), ("bmasweep", {"EXE_INDEX": 5}),
                            ("gfxsweep", {"GFX_TRANSFER": "G0->G0->G5"})):
            self.assertEqual(self.errors(preset, exit_code=2, **env),
                             ["nothing to measure: every test was skipped"])

    def test_bulk_copies_that_the_gpus_lack(self):
        (error,) = self.errors("p2p", USE_GPU_TDM=1)
        self.assertIn("needs bulk copies, which GPU 0 lacks", error)

    def test_skips_that_were_asked_for_give_each_reason_once(self):
        for preset, env, reason in (("p2p", {"USE_GPU_TDM": 1}, "needs bulk copies"),
                                    ("schmoo", {"REMOTE_IDX": 7, "SWEEP_MAX": 2}, "needs GPU 7")):
            text = self.transferbench(preset, "--skip-unavailable", env=env)
            self.assertEqual(len(re.findall(rf"(?m)^Test \d+ skipped: .*{reason}", text)), 1, text)

    def test_a_sweep_of_sizes_in_a_table_for_one(self):
        for preset in ("gfxsweep", "tdmsweep", "hbm"):
            self.assertEqual(self.errors(preset, 0), [
                f"a size of 0 sweeps over sizes, but the table of {preset} has room for one size"])

    def test_an_executor_that_the_sweep_does_not_tune(self):
        self.assertEqual(self.errors("gfxsweep", GFX_TRANSFER="G0->D0->G1"),
                         ["gfxsweep tunes executor G, and its settings do nothing for D0"])
        self.assertEqual(self.errors("tdmsweep", TDM_TRANSFER="G0->G0->G1"),
                         ["tdmsweep tunes executor T, and its settings do nothing for G0"])

    def test_all_to_all_does_not_run_in_rounds(self):
        error, _ = self.errors("a2a", XB_SIM_MACHINE="pcie", XB_SIM_GPUS=10)
        self.assertIn("without an NVSwitch a GPU has at most 8", error)


class Variables(Preset):
    def test_the_name_of_another_preset_only_warns(self):
        for preset, variable, value in (
                ("a2a", "USE_GPU_DMA", 1), ("a2a", "GPU_MEM_TYPE", 0), ("p2p", "USE_DMA_EXEC", 1),
                ("rings", "USE_GPU_TDM", 1), ("rings", "USE_FINE_GRAIN", 1),
                ("poda2a", "USE_GPU_DMA", 1), ("podp2p", "MEM_TYPE", 1),
                ("p2p_latency", "A2A_LOCAL", 0)):
            self.assertEqual(self.routes(preset, **{variable: value}), self.routes(preset))
            self.assertNote(self.planned(preset, **{variable: value}), f"{variable} has no effect")
        self.assertEqual(self.routes("a2a", USE_GPU_DMA=0, USE_DMA_EXEC=1)[0], "X0->D0->X1")
        self.assertEqual(self.routes("a2a", USE_GPU_DMA=1, XB_DIALECT=None)[0], "G0->D0->G1")

    def test_an_old_name_acts_unless_the_new_one_is_set(self):
        for env, blocks in (({}, 3), ({"NUM_SUB_EXECS": 5}, 5)):
            (test,) = self.planned("a2asweep", NUM_CUS=3, **ONE_ROW, **env)["tests"]
            self.assertEqual(test["transfers"][0]["sub_executors"], blocks)

    def test_fine_grain_is_a_switch_of_schmoo(self):
        for dialect in ("transferbench", None):
            for value, letter in ((0, "G"), (1, "F"), (2, "F"), (3, "F")):
                self.assertEqual(self.routes("schmoo", USE_FINE_GRAIN=value, SWEEP_MAX=1,
                                             XB_DIALECT=dialect)[2], f"{letter}0->G0->{letter}0")

    def test_empty_lists_and_items(self):
        for grids, blocks in ((",", [2 ** n for n in range(16)] + [65535]), ("2,,3,", [2, 3])):
            tests = self.planned("empty", GRIDSIZES=grids, BATCHSIZES=1, NUM_GPU_DEVICES=1)["tests"]
            self.assertEqual([test["transfers"][0]["sub_executors"] for test in tests], blocks)
        self.assertEqual(self.routes("hbm", GPU_INDICES=","), self.routes("hbm"))
        self.assertIn("has an empty item", self.errors("empty", BLOCKSIZES=",")[0])

    def test_any_count_of_timestamps(self):
        for given, read in ((0, 0), (1000000, 1000000), ("1M", 1 << 20)):
            (transfer,) = self.planned("wallclock", NUM_TIMESTAMPS=given)["tests"][0]["transfers"]
            options = transfer["options"]
            self.assertEqual((options["timed_readings"], options["readings"]), (read, 1))

    def test_those_that_some_versions_had(self):
        names = ("GROUP_SIZE", "NIC_A2A_SCOPE", "NIC_A2A_NO_SAME_RANK", "NUM_NIC_PLANES")
        result = self.planned("poda2a", **dict.fromkeys(names, 1))
        for name in names:
            self.assertNote(result, f"{name} has no effect")


class Tables(Preset):
    def test_a_count_of_blocks_may_be_repeated(self):
        text = self.render(self.numbered("gfxsweep", NUM_SUB_EXECS="4,8,4", **ONE_ROW))
        self.assertEqual([line.split()[6:] for line in text.splitlines()[4:6]],
                         [["SE", "004", "SE", "008", "SE", "004"], ["1.00", "2.00", "3.00"]])

    def test_a_sweep_of_sizes_from_the_default_dialect_keeps_its_own_table(self):
        result = self.result("gfxsweep", env={"XB_DIALECT": None, "XB_SIZE": 0, "NUM_SUB_EXECS": 4,
                                              "SWEEP_MAX_POW2": 11, **ONE_ROW})
        text = self.render(result)
        self.assertNotIn("bytes per Transfer", text)
        self.assertRegex(text, r"(?s)\b1(K| KiB).*\b2(K| KiB)")

    def test_a_lone_gpu_runs_every_smoke_test(self):
        text = self.transferbench("smoketest", env={"XB_SIM_GPUS": 1, "GFX_SE_LIST": 1})
        self.assertEqual(re.findall(r"\|  (\d\d)  \|  \*  ", text),
                         [f"{n + by:02}" for n in range(1, 9) for by in (0, 8)])
        self.assertIn("\nAll tests passed\n", text)

    def test_a_label_that_cannot_be_read_is_an_error(self):
        for preset, env, line in (("smoketest", {"TEST_LIST": 1}, "table lacks 1 test(s)"),
                                  ("a2a", {}, "tables and totals lack 1 transfer(s)")):
            result = self.run_saved(preset, env=env)[1]
            self.assertNotIn("[ERROR]", self.render(result))
            renamed = json.dumps(result["tests"]).replace("1/9 host", "host")
            result["tests"] = json.loads(renamed.replace('"column": "G1"', '"column": "?"'))
            text = self.render(result)
            self.assertIn(f"[ERROR] The {line}", text)
            self.assertNotIn("All tests passed", text)

    def test_a_slow_path_on_a_failed_link_fails_its_row(self):
        text = self.transferbench("healthcheck", "32M", exit_code=1, env={
            "XB_SIM_GPUS": 1, "XB_SIM_FAULT": "narrow:0", "XB_SIM_NOISE": None,
            "NUM_CPU_DEVICES": 0})
        self.assertIn("host to device copy .FAIL (1 test(s))\n GPU 00: Measured:  24.9", text)

    def test_a_failure_is_told_once(self):
        for args in (("a2a",), ("cmdline", "4K", "1 1 (G0 G0 G1)"), ("one2all",)):
            text = self.transferbench(*args, env={"XB_SIM_FAULT": "corrupt"}, exit_code=1)
            (line,) = (line for line in text.splitlines() if "mismatch in destination" in line)
            self.assertRegex(line, r"^\[ERROR\] Test 1 failed: ")


if __name__ == "__main__":
    main()
