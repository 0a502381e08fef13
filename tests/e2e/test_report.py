"""xferbench report: a saved result renders as the live one did, and a bad one is refused."""

import codecs
import copy
import json
import math
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
from harness import SIMULATOR, Case, main  # noqa: E402
from op_plans import access, chase, pingpong, plan  # noqa: E402

NUMBER = re.compile(r"(\d+(?:\.\d+)?(?:e[-+]?\d+)?)")
EXTENSIONS = (".txt", ".csv", ".json", ".cfg", ".access.csv", ".html", ".xml", ".prom")
LINE = ("cmdline", "64K", "2 2 (G0->G0->G1) (C0->D0->G0)")
OPS = plan([access("G0", "G0", pattern="random"), access("C0", "C0"), chase("G0", "G0"),
            pingpong("G0", "G1", "C0"), {"op": "get", "executor": "G0", "src": "G1", "dst": "G0"},
            {"op": "pin", "executor": "C0", "src": "H0", "method": "register"},
            {"executor": "G0", "src": "G0", "pace_gb_per_s": 12.5}])


class Saved(Case):
    variables = {**SIMULATOR, "XB_SIM_GPUS": 2, "NUM_ITERATIONS": 7}

    def report(self, result, *args, **options):
        return self.xferbench("report", "-", *args, stdin=json.dumps(result), **options)


class RoundTrip(Saved):
    def assertAlike(self, live, saved, name):
        """JSON keeps 12 digits, so what is worked out again from them may differ in the last."""
        self.assertEqual(len(live.splitlines()), len(saved.splitlines()), name)
        # A note that a run makes at its end cannot stand in the head of its live text.
        lines = (sorted(text.splitlines(), key=lambda line: line if line[:5] == "Note " else "")
                 for text in (live, saved))
        for first, second in zip(*lines):
            parts = NUMBER.split(first), NUMBER.split(second)
            if parts[0][::2] != parts[1][::2] or not all(
                    math.isclose(float(a), float(b), rel_tol=1e-7, abs_tol=1e-9)
                    for a, b in zip(parts[0][1::2], parts[1][1::2])):
                self.assertEqual(first, second, name)

    def check(self, *args, exit_code=0, **options):
        def outputs(stem):
            return [word for ending in EXTENSIONS for word in ("--output", stem + ending)]

        self.xferbench(*args, *outputs("live"), exit_code=exit_code, **options)
        self.xferbench("report", "live.json", *outputs("saved"), env={"XB_BACKEND": "cuda"})
        for ending in EXTENSIONS:
            live, saved = ((self.folder / (stem + ending)).read_text("utf-8")
                           for stem in ("live", "saved"))
            self.assertAlike(live, saved, f"{args} as {ending}")

    def test_runs(self):
        self.check(*LINE)
        self.check(*LINE, "--show-iterations", "--show-shares", "--percentiles", "1-4,99",
                   "--no-show-borders", "--timeout", 12.5, "--fill-compress", "20,20,20,20,20")
        self.check("cmdline", "64K", "1 0 (G0->G0->G1)", "--max-sub-executors", 3)
        self.check("cmdline", "0", "1 1 (C0->C0->N)", "--sweep-max-pow2", 13)

    def test_every_op(self):
        self.check(self.write("ops.yaml", OPS), "64K", "--show-iterations", "--warmups", 1)

    def test_views(self):
        for preset in ("p2p", "a2a", "scaling", "latency"):
            self.check(preset, "64K", "--iterations", 1, "--max-sub-executors", 3)

    def test_other_kinds(self):
        self.check("topology", env={"XB_SIM_MACHINE": "mesh", "XB_SIM_GPUS": 4, "XB_SIM_NODES": 2})
        self.check("topology", env={"XB_BACKEND": "none"})
        self.check("dryrun", "1M", "p2p")
        self.check("peercheck", "64K")

    def test_failures_and_skips(self):
        self.check(*LINE, "--damage", 8, exit_code=1)
        self.check("cmdline", "1 1 (G9->G9->G8)", "--skip-unavailable", exit_code=3)

    def test_a_healthcheck(self):
        self.check("healthcheck", "1M", "--sim-fault", "slow:0-1", exit_code=None)
        self.assertTrue(json.loads((self.folder / "saved.json").read_text())["health"]["paths"])

    def test_a_soak(self):
        self.check(*LINE, "--soak", 0.1)
        self.check(*LINE, "--soak", 0.1, "--damage", 8, exit_code=1)

    def test_invalid(self):
        live = self.result("cmdline", "1 1 (Q0->G0->G0)", exit_code=2)
        self.assertEqual(json.loads(self.report(live, "--format", "json").stdout), live)


class Reading(Saved):
    def setUp(self):
        super().setUp()
        self.saved = self.result(*LINE)

    def test_display_flags_win(self):
        shown = self.result(*LINE, "--show-iterations", "--percentiles", 50)
        again = json.loads(self.report(shown, "--format", "json", "--percentiles", 90).stdout)
        self.assertEqual(again["display"], {**shown["display"], "percentiles": [90]})
        self.assertEqual(list(again["tests"][0]["combined"]["percentiles_ns"]), ["p90"])
        self.assertLess(len(self.report(shown, "--no-show-iterations").stdout),
                        len(self.report(shown).stdout))

    def test_files_as_people_save_them(self):
        self.saved["tests"][0]["name"] = "café"
        text = json.dumps(self.saved, indent=1, sort_keys=True, ensure_ascii=False)
        expected = self.xferbench("report", "-", stdin=text).stdout
        self.assertIn("café", expected)
        for data in (codecs.BOM_UTF8 + text.encode(), text.replace("\n", "\r\n").encode("utf-16"),
                     ("\ufeff" + text).encode("utf-16-be"), text.encode() + b"\x1a"):
            self.assertEqual(self.xferbench("report", self.write("r.json", data)).stdout, expected)
        for encoding, cause in (("utf-16-be", "byte-order mark"), ("cp1252", "0xE9 is not UTF-8")):
            self.write("r.json", text.encode(encoding))
            self.assertIn(cause, self.refusal("report", "r.json"))

    def test_strings_keep_every_character(self):
        name = "a\u2028b\u2029c\x85d\xa0e\u201cf\u201d\u2019\u2013\ufeffg\u200b"
        self.saved["tests"][0]["name"] = name
        text = json.dumps(self.saved, ensure_ascii=False)
        for encoding in ("utf-8", "utf-16"):
            again = self.result("report", self.write("r.json", text.encode(encoding)))
            self.assertEqual(again["tests"][0]["name"], name)

    def test_other_releases(self):
        expected = self.report(self.saved).stdout
        self.saved["novelty"] = self.saved["tests"][0]["novelty"] = {"a": [1]}
        del self.saved["views"], self.saved["tests"][0]["trials"], self.saved["display"]
        self.assertEqual(self.report(self.saved).stdout, expected)
        self.saved["settings"]["novelty"] = {"value": 5, "origin": "flag", "source": "--novelty"}
        self.assertIn("novelty", self.report(self.saved).stdout)
        self.assertIn("schema 2", self.report({**self.saved, "schema": 2}, exit_code=2).stderr)

    def test_what_is_no_result(self):
        for text, words in (("", "r.json:1:1: "), ('{\n "schema": 1,,', "r.json:2:14: "),
                            ("[1]", "expected an object"), ("{}", "not a result of xferbench"),
                            (json.dumps(self.saved)[:900], "ends early"), ("[" * 9999, "depth")):
            self.assertIn(words, self.refusal("report", self.write("r.json", text)))
        self.assertIn("cannot read it", self.refusal("report", "absent.json"))
        self.assertIn("overwrite the input", self.refusal("report", "r.json", "--output", "r.json"))

    def test_contradictions_are_named_by_their_path(self):
        row = ("tests", 0, "transfers", 0)
        for path, value, words in (
                ((*row, "executor"), "G7", "tests[0].transfers[0]: the machine has no executor G7"),
                ((*row, "src"), ["G0"] * 17, "transfers[0].src: expected at most 16"),
                ((*row, "op"), "warp", "transfers[0].op: 'warp' is not one of stream"),
                ((*row, "shares"), [{}], "shares: expected 2 items, not 1"),
                ((*row, "samples_bytes"), [1], "samples_bytes: expected 7 items"),
                ((*row, "steps"), [{}] * 9, "steps: expected at most 8"),
                ((*row, "placements"), [{"memory": "C0", "node": 999}], "has no node 999"),
                ((*row, "bytes"), -1, "bytes: expected a whole number"),
                (("tests", 0, "cells"), [{"view": "v"}], "cells[0].view: expected the name"),
                (("tests", 0, "executors"), [], "its executors lack G0"),
                (("machine", "links", 0, "to"), 64, "machine.links[0].to: the machine has no GPU"),
                (("machine", "gpus"), [{}] * 65, "machine.gpus: expected at most 64"),
                (("tests", 0, "retest_of"), 0, "the number, from 1, of an earlier test"),
                (("tests", 0, "retest_of"), 1, "the number, from 1, of an earlier test"),
                (("health",), {"paths": [{"test": 0}]}, "health.paths[0].test: expected the num"),
                (("health",), {"paths": [{"test": 2}]}, "health.paths[0].test: expected the num"),
                (("peers",), [{"from": 1, "to": 0, "status": "ok"}], "every ordered pair"),
                (("display", "percentiles"), [101], "from 0 to 100")):
            holder = changed = copy.deepcopy(self.saved)
            for key in path[:-1]:
                holder = holder[key]
            holder[path[-1]] = value
            self.assertIn(words, self.report(changed, exit_code=2).stderr)


if __name__ == "__main__":
    main()
