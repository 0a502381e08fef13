"""The ops gather and scatter on the simulator: their sizes, refusals, reports and preset."""

import csv
import signal
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
import process_case  # noqa: E402
from harness import KIB, MIB, route  # noqa: E402
from op_plans import OpChecks, blocks, plan  # noqa: E402

EXECUTORS = ("D0", "B0", "G0")


def offload(executor="D0", **keys):
    return blocks("gather", f"G0 {executor} P0", **keys)


class Case(OpChecks, process_case.Case):
    variables = {**harness.SIMULATOR, "XB_SIM_GPUS": 1}

    def file(self, *tests):
        return self.write("plan.yaml", plan(tests))


class Plans(Case):
    def test_the_size_is_that_of_whole_blocks(self):
        sizes = [({}, 64 * KIB), ({"blocks": 100}, 400 * KIB), ({"block_bytes": "24K"}, 48 * KIB),
                 ({"bytes": 10000}, 8 * KIB), ({"bytes": "1M", "blocks": 3}, 12 * KIB),
                 ({"bytes": "8K", "blocks": 3}, 8 * KIB)]
        tests = self.verify_plan([offload(**keys) for keys, _ in sizes], "64K")
        self.assertEqual([(t["bytes"], t["buffer_bytes"]) for test in tests
                          for t in test["transfers"]], [(size, size) for _, size in sizes])

    def test_a_sweep_starts_at_one_block(self):
        sweep = (self.file(offload(), offload(block_bytes="5K")), "0", "--sweep-min-pow2=10",
                 "--sweep-max-pow2=14")
        tests = self.result(*sweep)["tests"]
        self.assertEqual([(test["status"], test["transfers"][0]["bytes"]) for test in tests],
                         [("ok", size * KIB) for size in (4, 8, 16, 5, 15)])
        self.assertIn("Dry run of 5 tests", self.xferbench("dryrun", *sweep).stdout)

    def test_a_bad_size_of_block_names_the_presets_parameter(self):
        for given in ("smallest=6", "largest=4098", "smallest=2G"):
            message = self.refusal("blocks", "1M", given)
            self.assertIn(given.partition("=")[0], message)
            self.assertNotIn("blocks.yaml", message)

    def test_only_a_whole_number_has_a_multiple(self):
        for keys, cause in (("type: number, multiple: 2", "a number has no multiple"),
                            ("type: size, multiple: 0", "the multiple of n is below 1")):
            text = plan([offload()]) + f"parameters: {{n: {{{keys}, default: 4, help: x}}}}\n"
            self.assertIn(cause, self.refusal(self.write("plan.yaml", text)))

    def test_refusals(self):
        for transfer, cause in (
                (offload("C0"), "a CPU executor cannot gather"),
                (offload("T0"), "a bulk copy cannot gather"),
                (offload("D0.1"), "takes no sub-index"),
                (offload("B0", sub_executors=2), "a batched gather has one sub-executor, not 2"),
                (blocks("scatter", "P0 G0 N"), "one source and one destination, not 1 and 0"),
                (blocks("scatter", "P0 D0 G0G0"), "one source and one destination, not 1 and 2"),
                (blocks("scatter", "P0 D0 C0"), "DMA needs GPU memory at one end"),
                (offload(block_bytes=6), "a multiple of 4, from 4 to 1G"),
                (offload(block_bytes=0), "a multiple of 4, from 4 to 1G"),
                (offload(blocks=0), "1 to 4194304"),
                (offload(blocks=4194305), "1 to 4194304"),
                (offload(bytes="1K"), "its size, 1 KiB, is less than one block of 4 KiB"),
                (offload(bytes="32M", block_bytes=4), "at most 4194304 blocks"),
                (offload(block_bytes="1G", blocks=4194304), "the test's buffers need"),
                (offload(block_bytes="1G", blocks=100), "buffers need 300 GiB")):
            with self.subTest(transfer):
                self.assertIn(cause, self.refusal(self.file(transfer)))


class Figures(Case):
    def test_the_time_has_every_call(self):
        # The simulator takes 2 us for a call, 0.5 us for a further item, and 50 GB/s for the bytes.
        tests = self.verify_plan([offload(each, block_bytes=500, blocks=100) for each in EXECUTORS])
        times = [test["transfers"][0]["time_ns"]["median"] for test in tests]
        for found, expected in zip(times, (201000, 52500, 5072)):
            self.assertAlmostEqual(found, expected, delta=2)

    def test_every_report_has_the_blocks_a_second(self):
        self.xferbench(self.file(offload(block_bytes=25000, blocks=8)),
                       *(f"--output=run.{kind}" for kind in ("json", "csv", "html", "prom")))
        text = self.xferbench("report", "run.json").stdout
        self.assertRegex(text, r"gather block_bytes=25000 blocks=8 +8 +400,?000\n")
        self.assertRegex((self.folder / "run.html").read_text(),
                         r"8 x 25000 B <small>400,?000 blocks/s")
        self.assertRegex((self.folder / "run.prom").read_text(),
                         r"blocks_per_second\{.*\} 400000\n")
        (test,) = self.result("report", "run.json")["tests"]
        self.assertAlmostEqual(test["transfers"][0]["blocks_per_s"], 400000)
        rows = csv.DictReader((self.folder / "run.csv").read_text().splitlines())
        self.assertEqual([float(row["blocks_per_s"]) for row in rows
                          if row["level"] == "transfer"], [400000])

    def test_a_gpu_that_corrupts_data_is_caught(self):
        transfers = [blocks(op, f"P0 {executor} G0", blocks=5)
                     for op in ("gather", "scatter") for executor in EXECUTORS]
        tests = self.run_plan(transfers, "--sim-fault=corrupt", "--continue-on-error", exit_code=1)
        self.assertEqual([test["transfers"][0]["verified"] for test in tests], [False] * 6)

    def test_the_preset(self):
        result = self.result("blocks", "64K", "smallest=1K", "largest=4K", "blocks=32")
        found = [(t["op"], route(t), t["options"].get("block_bytes"), t["bytes"])
                 for test in result["tests"] for t in test["transfers"]]
        ways = (("gather", "G0->{}->P0"), ("scatter", "P0->{}->G0"))
        self.assertEqual(found, [
            *((op, path.format(executor), size, min(32 * size, 64 * KIB))
              for op, path in ways for executor in EXECUTORS for size in (KIB, 2 * KIB, 4 * KIB)),
            *(("stream", path.format("D0"), None, 64 * KIB) for _, path in ways)])
        for test in result["tests"]:
            self.assertVerified(test)


class Stopping(Case):
    ENDLESS = "--sub-iterations=1000000"

    def test_a_time_out_stops_the_calls_and_spares_the_next_test(self):
        slow = {"transfers": [offload(bytes=MIB)],
                "settings": {"sub_iterations": 1000000, "timeout": 0.2}}
        first, second = self.run_plan([slow, offload(blocks=1)], "--continue-on-error", exit_code=1)
        self.assertIn("timed out after 0.2 s", first["reason"])
        self.assertVerified(second)

    def test_an_interrupt_stops_the_calls_and_blames_nothing(self):
        process = self.start(self.file(offload(bytes=MIB)), self.ENDLESS, "--timeout=1000")
        self.let_work(process.pid)
        process.send_signal(signal.SIGINT)
        code, messages, result = self.finish(process)
        self.assertEqual(code, 128 + signal.SIGINT, messages)
        self.assertNotIn("failed", [test["status"] for test in result["tests"]])

    def test_a_stop_between_iterations_leaves_no_stream_busy(self):
        # Most of a brief iteration passes before the submitter runs, so it usually stops at once.
        for _ in range(4):
            done = self.xferbench(self.file(offload(blocks=1)), "--warmup-ms=5000",
                                  "--time-limit=0.2", exit_code=None)
            self.assertIn("time limit", done.stdout + done.stderr)
            self.assertNotIn("leak", done.stdout + done.stderr)

    def test_a_hung_gpu_times_out(self):
        (test,) = self.run_plan([offload(blocks=2)], "--sim-fault=hang", "--timeout=0.2",
                                exit_code=1)
        self.assertIn("timed out after 0.2 s", test["reason"])


if __name__ == "__main__":
    harness.main()
