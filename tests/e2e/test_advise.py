"""Preset advise: on simulated machines, and on one saved result whose figures are edited."""

import copy
import html
import json
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import advice_checks  # noqa: E402
import harness  # noqa: E402
from advice_checks import by_topic, view_tests  # noqa: E402
from harness import KIB, MIB  # noqa: E402

SIMULATOR = {**harness.SIMULATOR, "XB_SIM_GPUS": 2, "XB_SIM_NODES": 2, "XB_WARMUP_MS": 0}
STORAGE_TOPICS = ("request_size", "queue_depth", "gpu_io")


def flowing(text):
    return " ".join(text.split())


class Case(advice_checks.Checks, harness.Case):
    variables = SIMULATOR

    def assertSays(self, item, kind, sentence):
        self.assertEqual((item["kind"], item["sentence"]), (kind, sentence))

    def assertNotMeasured(self, item, reason):
        self.assertEqual((item["kind"], item["reason"], item["gain"]),
                         ("not_measured", reason, None))


class Runs(Case):
    def advise(self, *args, **options):
        result = self.result("advise", "4M", *args, **options)
        self.assertTrueOfFigures(result)
        return by_topic(result)

    def test_the_node_that_is_advised_is_the_fastest_for_the_chosen_gpu(self):
        """GPU 1 is said to be nearest node 1, but is slow with that node's memory."""
        nodes = [self.advise(f"gpu={gpu}", env={"XB_SIM_FAULT": "far:1"})["gpu_node"]
                 for gpu in (0, 1)]
        self.assertEqual([item["kind"] for item in nodes], ["no_difference", "gain"])
        self.assertIn("on NUMA node 0: 1.80 times", nodes[1]["sentence"])

    def test_a_slower_link_is_full_with_smaller_copies(self):
        items = [self.advise("--iterations=5", env={"XB_SIM_FAULT": fault})["chunk_size"]
                 for fault in (None, "gen:0")]
        self.assertEqual([(item["kind"], item["faster"]["amount"]) for item in items],
                         [("gain", MIB), ("gain", 256 * KIB)])

    def test_simulated_noise_is_not_taken_for_a_gain(self):
        advice = self.advise("--iterations=7", env={"XB_SIM_NOISE": 4, "XB_SIM_MACHINE": "pcie"})
        self.assertEqual([advice[topic]["kind"] for topic in ("pinning", "streams", "copier")],
                         ["gain", "no_difference", "no_difference"])

    def test_without_a_gpu_it_says_what_it_could_not_measure(self):
        done = self.xferbench("advise", "1M", "--output=run.json", env={"XB_BACKEND": "none"})
        advice = by_topic(json.loads((self.folder / "run.json").read_text()))
        self.assertNotMeasured(advice["pinning"], "there is no GPU")
        self.assertNotMeasured(advice["queue_depth"], "--storage-paths is not given")
        self.assertIn(advice["threads"]["reason"], (None, "only one core may be used"))
        self.assertRegex(flowing(done.stdout), r"Not measured: pinning for uploads, the cost of "
                         r"pinning, [^.]*, downloading scattered blocks \(there is no GPU\)\.")

    def test_unverified_data_gives_no_advice(self):
        advice = self.advise("--verify=off")
        self.assertEqual({item["kind"] for item in advice.values()}, {"not_measured"})
        self.assertNotMeasured(advice["pinning"], "the data was not verified")

    def test_a_figure_that_a_cache_could_serve_gives_no_advice(self):
        advice = self.advise("--cold=off")
        for topic in ("threads", "cpu_node"):
            self.assertNotMeasured(advice[topic], "a cache could serve the data")

    def test_bad_arguments_are_refused_by_name(self):
        for args, words in ((["1M", "gpu=5"], "gpu=5 needs GPU 5, but this machine has 2 GPUs"),
                            (["1M", "storage=3", "--storage-paths=."], "storage=3 needs storage"),
                            (["32K"], "advise: size must be at least 64K, not 32K"),
                            (["1M", "block=10"], "block: '10' is not a multiple of 4")):
            self.assertIn(words, self.refusal("advise", *args))

    def test_only_an_integer_can_be_the_index_of_a_gpu_or_a_path(self):
        for keys in ("type: size, device: gpu", "type: integer, device: fan"):
            plan = f"version: 1\nparameters: {{a: {{{keys}}}}}\ntests: []"
            self.assertIn("device needs the type integer", self.refusal("-", stdin=plan))

    def test_wrong_data_gives_no_advice(self):
        advice = self.advise(env={"XB_SIM_FAULT": "corrupt"}, exit_code=1)
        self.assertNotMeasured(advice["pinning"], "test 1 failed")
        self.assertEqual({item["kind"] for item in advice.values()}, {"not_measured"})

    def test_a_plan_that_is_made_from_it_keeps_the_advice(self):
        plan = self.write("mine.yaml", self.xferbench("show", "advise", "1M").stdout)
        self.assertIn("Pin host buffers: ", self.xferbench(plan).stdout)

    def test_other_results_have_none(self):
        self.assertIsNone(self.result("dryrun", "advise")["advice"])
        self.assertIsNone(self.result("cmdline", "4K", "1 1 (P0->D0->G0)")["advice"])


class Saved(Case):
    """One run serves every test. It reads a file of the user's, in a file system in memory."""

    run_once = None

    def setUp(self):
        super().setUp()
        if not Saved.run_once:
            with tempfile.NamedTemporaryFile(dir="/dev/shm") as file:
                file.write(b"data" * 4 * MIB)
                file.flush()
                Saved.run_once = self.result("advise", "1M", "--storage-paths", file.name)
        self.saved = copy.deepcopy(Saved.run_once)

    def report(self, *args):
        return self.xferbench("report", self.write("edited.json", json.dumps(self.saved)), *args)

    def advice(self):
        result = json.loads(self.report("--format=json").stdout)
        self.assertTrueOfFigures(result)
        return by_topic(result)

    def set_rates(self, topic, rates, scatter=0.001):
        """Gives each row's test a median, and samples that lie within `scatter` of it."""
        for row, rate in rates.items():
            test = view_tests(self.saved, topic)[row]
            for measure in (*test["transfers"], test["combined"]):
                measure["gb_per_s"].update(median=rate, mean=rate, min=rate * (1 - scatter),
                                           max=rate * (1 + scatter))
                measure["time_ns"].update(count=15, spread=scatter, interval=scatter)

    def after(self, topic, rates, **options):
        self.set_rates(topic, rates, **options)
        return self.advice()[topic]

    def pinning(self, pinned, pageable, **options):
        return self.after("pinning", {"Pinned memory": pinned, "Pageable memory": pageable},
                          **options)


class Reports(Saved):
    def test_a_saved_result_gives_the_same_sentences(self):
        self.assertEqual([item["sentence"] for item in self.advice().values()],
                         [item["sentence"] for item in self.saved["advice"]])

    def test_text_and_html_have_each_sentence_under_the_label_of_simulation(self):
        text, page = (self.report(f"--format={name}").stdout for name in ("text", "html"))
        for shown in (flowing(text), html.unescape(page)):
            self.assertRegex(shown, r"Advice for GPU 0(<small>)? \[simulated\](</small></h2>| 1\.)")
            places = [shown.index(item["sentence"]) for item in self.saved["advice"]
                      if item["kind"] != "not_measured"]
            self.assertEqual(places, sorted(places))
        self.assertLessEqual(max(map(len, text.splitlines())), 100)

    def test_the_tables_are_details(self):
        self.assertNotIn("Uploads from each NUMA node", self.report().stdout)
        self.assertRegex(self.report("--show-details").stdout,
                         r"(?s)Uploads from each NUMA node.*\nAdvice")
        self.assertIn("\nAdvice", self.report("--format=transferbench").stdout)


class Sentences(Saved):
    def test_pinning(self):
        self.assertSays(self.pinning(43, 6.06), "gain", "Pin host buffers: 7.1 times as fast as "
                        "pageable memory (43.0 against 6.06 GB/s, in uploads of 1 MiB).")
        self.assertSays(self.pinning(200, 300), "gain", "Leave host buffers pageable: 1.50 times "
                        "as fast as pinned memory (300 against 200 GB/s, in uploads of 1 MiB).")
        self.assertSays(self.pinning(43, 40), "no_difference", "Pinning for uploads: no difference "
                        "(43.0 GB/s for pinned memory, 40.0 for pageable memory).")

    def test_a_gain_must_exceed_the_scatter_of_the_samples(self):
        self.assertEqual(self.pinning(43, 33)["kind"], "gain")
        self.assertSays(self.pinning(43, 33, scatter=0.2), "unclear", "Pinning for uploads: too "
                        "noisy to tell (43.0 GB/s for pinned memory, 33.0 for pageable memory).")
        self.assertEqual(self.pinning(43, 6, scatter=0.2)["kind"], "gain")

    def test_when_pinning_pays(self):
        def cost(pin_ns, pinned=10):
            pin = view_tests(self.saved, "pin_cost")["Pin and unpin"]["transfers"][0]
            pin["latency_ns"]["median"] = pin_ns
            self.pinning(pinned, 5)
            return self.advice()["pin_cost"]

        # Each upload of 1 MiB saves 104,858 ns.
        self.assertSays(cost(250_000), "gain", "Pin a buffer once and reuse it: that pays after 3 "
                        "uploads (pinning and unpinning 1 MiB takes 0.250 ms, and each upload "
                        "takes 0.105 ms less than from pageable memory).")
        self.assertEqual([cost(ns)["copies"] for ns in (104_000, 105_000)], [1, 2])
        self.assertIn("Pin a buffer even for one upload (", cost(104_000)["sentence"])
        topics = list(self.advice())
        self.assertEqual(topics.index("pin_cost"), topics.index("pinning") + 1)
        for pinned in (5.2, 2):
            self.assertSays(cost(250_000, pinned), "no_difference", "Pinning and unpinning 1 MiB "
                            "takes 0.250 ms, and no saving on uploads is shown.")

    def test_chunk_size(self):
        def chunks(*rates):
            return self.after("chunk_size", dict(zip(("64K", "128K", "256K", "512K", "1M"), rates)))

        item = chunks(5, 44.9, 47, 45.9, 50)
        self.assertSays(item, "gain", "Copy 256 KiB or more at a time: 91% of the measured peak, "
                        "and 9.4 times as fast as 64 KiB (47.0 against 5.00 GB/s, in uploads that "
                        "are each waited for).")
        self.assertEqual(item["faster"]["amount"], 256 * KIB)
        self.assertClose(item["share_of_best"], 0.918)
        self.assertIn("Copy 128 KiB at a time: 96% of", chunks(5, 48, 50, 50, 30)["sentence"])
        self.assertIn("Copy 1 MiB at a time: 10 times as", chunks(5, 10, 20, 40, 50)["sentence"])
        self.assertEqual(chunks(47, 48, 49, 50, 50)["kind"], "no_difference")

    def test_each_pair_of_choices_can_go_either_way_or_neither(self):
        for topic, first, second, for_first, for_second in (
                ("download_pinning", "Pinned memory", "Pageable memory", "Pin download buffers:",
                 "Leave download buffers pageable:"),
                ("gpu_node", "C0", "C1", "Put the GPU's host buffers on NUMA node 0:",
                 "Put the GPU's host buffers on NUMA node 1:"),
                ("cpu_node", "C0", "C1", "For threads on NUMA node 0, put the data on node 0:",
                 "For threads on NUMA node 0, put the data on node 1:"),
                ("copier", "DMA", "Kernel", "Upload by DMA:", "Upload by a kernel:")):
            with self.subTest(topic):
                self.assertIn(for_first, self.after(topic, {first: 50, second: 30})["sentence"])
                self.assertIn(for_second, self.after(topic, {first: 30, second: 50})["sentence"])
                self.assertEqual(self.after(topic, {first: 48, second: 50})["kind"],
                                 "no_difference")

    def test_streams(self):
        for rates, words in (((30, 49, 50), "Upload with 2 streams or more: 98% of"),
                             ((50, 40, 30), "Upload with 1 stream: 100% of"),
                             ((49, 50, 50), "Streams: no difference")):
            self.assertIn(words, self.after("streams", dict(zip("124", rates)))["sentence"])

    def test_both_ways_is_held_against_the_sum_of_the_times(self):
        def at_once(rate):
            return self.after("both_ways", {"Upload": 60, "Download": 30, "Both at once": rate})

        self.assertSays(at_once(60), "gain", "Overlap uploads and downloads, in two streams: 1.50 "
                        "times as fast as one after the other (60.0 against 40.0 GB/s, in total, "
                        "for two copies of 1 MiB).")
        self.assertEqual(at_once(42)["kind"], "no_difference")
        self.assertIn("Do not overlap uploads and downloads: 2.0 times", at_once(20)["sentence"])

    def test_scattered_blocks_get_the_simplest_way_that_is_near_the_best(self):
        def ways(topic, *rates):
            rows = ("One call each", "A batched call", "A kernel")
            return self.after(topic, dict(zip(rows, rates)))["sentence"]

        self.assertEqual(ways("upload_blocks", 5, 30, 50), "Upload scattered blocks by a kernel: "
                         "10 times as fast as one call each (50.0 against 5.00 GB/s, for blocks of "
                         "16 KiB).")
        self.assertIn("Download scattered blocks by one batched call: 9.4 times",
                      ways("download_blocks", 5, 47, 50))
        self.assertIn("by a kernel: 10 times as fast as one call each",
                      ways("upload_blocks", 5, 3, 50))
        self.assertIn("no difference", ways("upload_blocks", 46, 47, 50))

    def test_a_buffer_that_was_not_on_its_node_says_nothing_of_that_node(self):
        self.set_rates("gpu_node", {"C0": 50, "C1": 49})
        self.saved["machine"]["nodes_are_real"] = True
        for fraction, kind in ((1, "no_difference"), (0.5, "not_measured"), (None, "not_measured")):
            for test in view_tests(self.saved, "gpu_node").values():
                test["transfers"][0]["placements"][0]["fraction_on_node"] = fraction
            self.assertEqual(self.advice()["gpu_node"]["kind"], kind)

    def test_a_failed_test_withdraws_its_topic_alone(self):
        test = view_tests(self.saved, "chunk_size")["1M"]
        test.update(status="failed", error="timeout", reason="it hung")
        advice = self.advice()
        self.assertNotMeasured(advice["chunk_size"],
                               f"test {self.saved['tests'].index(test) + 1} failed")
        self.assertEqual(advice["pinning"]["kind"], "gain")

    def test_a_skipped_choice_is_left_out(self):
        self.set_rates("upload_blocks", {"One call each": 5, "A batched call": 50, "A kernel": 40})
        tests = view_tests(self.saved, "upload_blocks")
        tests["A batched call"].update(status="skipped", reason="no such call")
        self.assertEqual(self.advice()["upload_blocks"]["faster"]["name"], "a kernel")
        tests["A kernel"].update(status="skipped", reason="no kernel")
        self.assertNotMeasured(self.advice()["upload_blocks"], "no such call")

    def test_a_topic_that_was_cut_short_gives_no_advice(self):
        tests = self.saved["tests"]
        del tests[tests.index(view_tests(self.saved, "chunk_size")["512K"]):]
        for view in self.saved["views"]:
            view["cells"] = [cell for cell in view["cells"] if cell["test"] <= len(tests)]
        self.saved.update(status="interrupted", complete=False)
        advice = self.advice()
        self.assertNotMeasured(advice["chunk_size"], "the run ended early")
        self.assertNotMeasured(advice["streams"], "the run ended early")
        self.assertEqual(advice["pinning"]["kind"], "gain")


class Storage(Saved):
    def reads(self):
        return [transfer for test in self.saved["tests"] for transfer in test["transfers"]
                if transfer["storage"]]

    def move_to_a_disk(self):
        for read in self.reads():
            read["storage"].update(medium="block_device", direct_io=True)
            read["cached"] = False

    def test_a_file_system_in_memory_is_no_disk(self):
        for topic in STORAGE_TOPICS:
            self.assertNotMeasured(by_topic(self.saved)[topic],
                                   "the storage path is in memory, and not on a disk")

    def test_only_a_file_that_is_read_only_may_go_unverified(self):
        self.move_to_a_disk()
        self.assertEqual({read["verified"] for read in self.reads()}, {None})
        self.assertIsNone(self.advice()["queue_depth"]["reason"])
        for read in self.reads():
            read["storage"]["writable"] = True
        self.assertNotMeasured(self.advice()["queue_depth"], "the data was not verified")

    def test_blank_blocks(self):
        self.move_to_a_disk()
        for read in self.reads():
            read["storage"]["blank"] = True
        self.assertNotMeasured(self.advice()["queue_depth"], "the storage device has blank blocks")

    def test_advice_on_direct_reads_needs_direct_reads(self):
        self.move_to_a_disk()
        for read in self.reads():
            read["storage"]["direct_io"] = False
        self.assertNotMeasured(self.advice()["request_size"], "the file system has no direct I/O")

    def test_requests(self):
        self.move_to_a_disk()
        sizes = dict(zip(("4K", "32K", "256K", "2M", "16M"), (0.04, 0.3, 1.5, 3.8, 4)))
        self.assertSays(self.after("request_size", sizes), "gain", "With O_DIRECT, read 2 MiB or "
                        "more at a time: 95% of the measured peak, and 95 times as fast as 4 KiB "
                        "(3.80 against 0.0400 GB/s, in reads that are each waited for).")
        for rates, words in (((1, 3, 6, 6),
                              "With O_DIRECT, keep 16 reads or more in flight: 100% of"),
                             ((0.125, 0.13, 0.13, 0.13), "Direct reads in flight: no difference")):
            depths = dict(zip(("1", "4", "16", "64"), rates))
            self.assertIn(words, self.after("queue_depth", depths)["sentence"])

    def test_a_noisy_disk_needs_a_larger_gain(self):
        self.move_to_a_disk()
        rates = {"1": 2, "4": 2, "16": 2, "64": 3}
        self.assertIn("keep 64 reads in flight: 1.50 times as fast as 1 read",
                      self.after("queue_depth", rates)["sentence"])
        self.assertEqual([self.after("queue_depth", rates, scatter=scatter)["kind"]
                          for scatter in (0.1, 0.25)], ["gain", "unclear"])
        for read in self.reads():
            read["time_ns"].update(count=3, spread=0.01, interval=None)
            read["gb_per_s"].update(min=read["gb_per_s"]["median"], max=read["gb_per_s"]["median"])
        self.assertEqual(self.advice()["queue_depth"]["kind"], "unclear")

    def test_the_library_is_named_with_the_path_that_ran(self):
        def reading(path, rate):
            (read,) = view_tests(self.saved, "gpu_io")["auto"]["transfers"]
            read["storage"].update(data_path=path, library="cuFile 1.17")
            return self.after("gpu_io", {"staged": 3, "auto": rate})

        self.move_to_a_disk()
        self.assertIn("Read files into the GPU by cuFile 1.17's direct path: 2.0 times",
                      reading("direct", 6)["sentence"])
        self.assertIn("by a pipeline of pinned buffers: 3.0 times as fast as cuFile 1.17's "
                      "fallback",
                      reading("fallback", 1)["sentence"])
        self.assertNotMeasured(reading("staged", 6),
                               "neither cuFile nor hipFile could read the path")


if __name__ == "__main__":
    harness.main()
