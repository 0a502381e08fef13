"""The names of transfers, which are users' text, in plans, reports, messages and comparisons."""

import csv
import html
import io
import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import formats  # noqa: E402
import harness  # noqa: E402

AWKWARD = "=cmd|\"a\", 'b' <i>&\\ 检查点 $$"
MEANT = AWKWARD.replace("$$", "$")


def plan(*transfers):
    return json.dumps({"version": 1, "tests": [{"transfers": transfers}]}, ensure_ascii=False)


def named(name, route="P0->D0->G0", **keys):
    return {"name": name, "route": route, "bytes": "64K", **keys}


class Names(harness.Case):
    variables = {**harness.SIMULATOR, "XB_SIM_GPUS": 2}

    def plan(self, *transfers):
        return self.write("plan.yaml", plan(*transfers))

    def names(self, *args):
        return [transfer["name"] for transfer in self.result(*args)["tests"][0]["transfers"]]

    def test_a_matrix_fills_in_names_and_a_wildcard_repeats_its_own(self):
        path = self.plan(named("up ${g}", "P0->D${g}->G${g}", matrix={"g": "gpus"}),
                         named(AWKWARD, "G*->D0->P0"), named(" "), named(7))
        wanted = ["up 0", "up 1", MEANT, MEANT, None, "7"]
        self.assertEqual(self.names("dryrun", path), wanted)
        shown = self.write("shown.yaml", self.xferbench("show", path).stdout)
        self.assertEqual(self.names("dryrun", shown), wanted)

    def test_the_limit_counts_characters(self):
        self.assertEqual(self.names("dryrun", self.plan(named("检" * 64))), ["检" * 64])
        self.assertIn("at most 64 characters, not 65", self.refusal(self.plan(named("x" * 65))))

    def test_every_report_of_a_saved_result_keeps_it_as_text(self):
        self.xferbench(self.plan(named(AWKWARD), named("a\x1b[2J\n1 1 (C0->C0->C0)", "G0->D0->P0")),
                       "--output", "saved.json")
        text = {name: self.xferbench("report", "saved.json", "--format", name).stdout
                for name in ("text", "csv", "html", "junit", "prometheus", "cfg")}
        for name, report in text.items():
            self.assertNotIn("\x1b", report, name)
        self.assertEqual(self.names("report", "saved.json")[0], MEANT)
        self.assertIn(f"{MEANT}: P0->D0->G0", text["text"])
        self.assertEqual(next(csv.DictReader(io.StringIO(text["csv"])))["transfer_name"],
                         f"'{MEANT}")
        self.assertNotIn("<i>&", text["html"])
        self.assertIn(f"{MEANT}: P0->D0->G0", html.unescape(text["html"]))
        self.assertIn(MEANT, formats.junit(text["junit"]).findtext("testcase/system-out"))
        labels, _ = formats.prometheus(text["prometheus"])["transfer_bytes_per_second"][0]
        self.assertEqual(labels["transfer_name"], MEANT)
        self.assertIn(f"# Transfer 0: {MEANT}\n", text["cfg"])
        self.assertEqual(self.names("dryrun", self.write("again.cfg", text["cfg"])), [None, None])

    def test_messages_name_the_transfer(self):
        for keys, env in (({"expect": {"min_gb_per_s": 1e6}}, {}), ({}, {"XB_DAMAGE": 0})):
            done = self.xferbench(self.plan(named("upload", **keys)), env=env, exit_code=1)
            self.assertIn("transfer 0 'upload' (P0->D0->G0): ", done.stderr)

    def test_compare_tells_like_transfers_apart_by_name_and_allows_a_new_name(self):
        def changes(*names):
            self.xferbench(self.plan(*map(named, names)), "--output", "new.json")
            result = json.loads((self.folder / "new.json").read_text("utf-8"))
            for transfer in result["tests"][0]["transfers"]:
                transfer["gb_per_s"]["median"] = 1 if transfer["name"] == "slow" else 9
            self.write("new.json", json.dumps(result))
            if not (self.folder / "old.json").exists():
                self.write("old.json", json.dumps(result))
            return [(change["subject"].split(":")[0], change["old"]["median"], change["verdict"])
                    for change in self.result("compare", "old.json", "new.json")["changes"][:2]]

        self.assertEqual(changes("fast", "slow"), [("fast", 9, "same"), ("slow", 1, "same")])
        self.assertEqual(changes("slow", "fast"), [("fast", 9, "same"), ("slow", 1, "same")])
        self.assertEqual(changes("slow", "new"), [("new", 9, "same"), ("slow", 1, "same")])


if __name__ == "__main__":
    harness.main()
