"""Checks that advice says only what the result's own figures show."""

import math
import re

KINDS = ["gain", "no_difference", "unclear", "not_measured"]
GAIN = re.compile(r"([\d.]+) times as fast as (.+) \(([\d.]+) against ([\d.]+) GB/s, ")


def by_topic(result):
    return {item["topic"]: item for item in result["advice"]}


def view_tests(result, topic):
    """The tests of a topic's view, by their rows."""
    (view,) = (view for view in result["views"] if view["name"] == f"advice_{topic}")
    return {cell["row"]: result["tests"][cell["test"] - 1] for cell in view["cells"]}


def rate(test):
    whole = test["combined"] if len(test["transfers"]) > 1 else test["transfers"][0]
    return whole["gb_per_s"]["median"]


class Checks:
    """To mix into a harness.Case."""

    def assertClose(self, figure, expected, within=1e-6):
        self.assertTrue(math.isclose(float(figure), expected, rel_tol=within), (figure, expected))

    def assertTrueOfFigures(self, result):
        advice = result["advice"]
        order = [(KINDS.index(item["kind"]), -item["gain"] if item["kind"] == "gain" else 0)
                 for item in advice if item["topic"] != "pin_cost"]
        self.assertEqual(order, sorted(order))
        for item in advice:
            with self.subTest(item["sentence"]):
                self.assertEqual(item["kind"] == "not_measured", item["faster"] is None)
                if item["faster"]:
                    self.assertSidesAreMeasured(result, item)
                if item["kind"] == "gain" and item["topic"] != "pin_cost":
                    self.assertSentenceHasFigures(item)
                else:
                    self.assertNotIn("as fast", item["sentence"])

    def assertSidesAreMeasured(self, result, item):
        for side in (item["faster"], item["slower"]):
            expected = rate(result["tests"][side["test"] - 1])
            if side["name"] == "one after the other":
                tests = view_tests(result, "both_ways")
                expected = 2 / (1 / rate(tests["Upload"]) + 1 / rate(tests["Download"]))
            self.assertClose(side["gb_per_s"], expected)
        self.assertClose(item["gain"], item["faster"]["gb_per_s"] / item["slower"]["gb_per_s"])
        self.assertGreaterEqual(item["gain"], 1.12 if item["kind"] == "gain" else 1)

    def assertSentenceHasFigures(self, item):
        gain, name, faster, slower = GAIN.search(item["sentence"]).groups()
        self.assertClose(gain, item["gain"], within=0.05)
        self.assertEqual(name, item["slower"]["name"])
        self.assertClose(faster, item["faster"]["gb_per_s"], within=0.006)
        self.assertClose(slower, item["slower"]["gb_per_s"], within=0.006)
