"""Generators that a user's plan calls, with inputs that no preset's declaration has checked."""

import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402

GPU_MEMORY = {"gpu_memory": "G", "fine_grain": "off"}
INPUTS = {
    "a2a": {**GPU_MEMORY, "direct": "on", "local": "auto", "dma": "off", "remote_read": "off",
            "spray": "off", "slowest_only": "off", "sub_executors": 4, "mode": "copy"},
    "broadcast": {"gpu": 0, "local": "off", "gpu_memory": "G", "item_counts": "none",
                  "block_counts": "2, all"},
    "p2p": {**GPU_MEMORY, "mode": "one_way", "dma": "off", "remote_read": "off",
            "cpu_sub_executors": 1, "gpu_sub_executors": "all", "cpu_memory": "C"},
    "smoketest": {"tests": "1,fast", "parallel": "on", "batched_dma": "off", "sizes": "1K",
                  "max_bytes_per_block": "1M", "cpu_memory": "C", "gpu_memory": "G",
                  "sub_executors": 1},
    "subsets": {"gpu": 0, "min_peers": 1, "max_peers": "all", "sub_executors": 4, "work": "letters",
                "sources": "G", "executors": "G", "destinations": "G", "direction": "to_peers"},
}


class Inputs(harness.Case):
    variables = {**harness.SIMULATOR, "XB_SIM_GPUS": 2}

    def plan(self, generator, **changes):
        inputs = {**INPUTS[generator], **changes}
        matrix = {name: [value] for name, value in inputs.items() if value is not None}
        self.write("a.yaml", "version: 1\ntests:\n  - "
                   + json.dumps({"generator": generator, "matrix": matrix}))
        return "a.yaml"

    def test_words_and_letters_are_read_in_either_case(self):
        plan = self.plan("a2a", gpu_memory="g", fine_grain=1, local="AUTO", mode="2:1")
        (test,) = self.result("dryrun", plan)["tests"]
        self.assertEqual([harness.route(t) for t in test["transfers"]],
                         ["F0F0->G0->F1", "F1F1->G1->F0"])

    def test_each_item_of_a_list_makes_a_test(self):
        tests = self.result("dryrun", self.plan("broadcast"), "4K")["tests"]
        self.assertEqual([test["name"] for test in tests],
                         ["4K by DMA", "4K by GFX(2)", "4K by GFX(all)"])

    def test_a_missing_input_is_named(self):
        self.assertIn("a.yaml:3:5: the generator needs a variable named spray",
                      self.refusal("dryrun", self.plan("a2a", spray=None)))

    def test_a_wrong_input_is_named_with_what_it_must_be(self):
        for generator, name, value, wanted in [
            ("a2a", "local", "maybe", "on or off"),
            ("a2a", "queue_pairs", -1, "a whole number from 0 to 1048576"),
            ("a2a", "sub_executors", "many", "all, best or a whole number up to 1048576"),
            ("a2a", "gpu_memory", "P", "G, F, X or M"),
            ("a2a", "mode", "0:0", "copy (0), read (1), write (2) or SOURCES:DESTINATIONS"),
            ("p2p", "cpu_memory", "P", "C, B, D, K or H"),
            ("p2p", "mode", "copy", "both, one_way or two_way"),
            ("smoketest", "tests", 17, "a whole number from 1 to 16"),
            ("smoketest", "sizes", 6, "multiples of 4 above 0"),
            ("smoketest", "max_bytes_per_block", "lots", "a size, such as 64M"),
            ("subsets", "executors", "GC", "any of G, D, B and T"),
        ]:
            with self.subTest(generator=generator, name=name):
                self.assertIn(f"a.yaml:3:5: {name} must be {wanted}, not '{value}'",
                              self.refusal("dryrun", self.plan(generator, **{name: value})))

    def test_an_error_in_a_generated_test_has_one_position(self):
        message = self.refusal("dryrun", self.plan("p2p", cpu_sub_executors=5000))
        self.assertEqual(message.count("a.yaml:3:5: "), 1, message)


if __name__ == "__main__":
    harness.main()
