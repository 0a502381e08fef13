"""YAML plans through the command: the examples, the manual's plan, and the JSON Schema."""

import json
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402

jsonschema = harness.import_packaged("jsonschema")
yaml = harness.import_packaged("yaml")

EXAMPLES = sorted((harness.ROOT / "configs").glob("*.yaml"))
SCHEMA = json.loads((harness.ROOT / "docs/plan.schema.json").read_text())
MANUAL_PLAN = re.search(r"```yaml\n(.*?)```", (harness.ROOT / "docs/plans.md").read_text("utf-8"),
                        re.S)[1]
TWO_GPUS = {**harness.SIMULATOR, "XB_SIM_GPUS": 2}
LINE = "line: 1 1 (C0->C0->C0)"


def in_test(text):
    return f"version: 1\nviews: [{{name: v}}]\ntests: [{{{text}}}]"


def in_transfer(text):
    return in_test(f"transfers: [{{executor: C0, src: C0, {text}}}]")


class Plans(harness.Case):
    variables = TWO_GPUS

    def planned(self, *args, **options):
        return self.result("dryrun", *args, **options)["tests"]

    def outline(self, *args, **options):
        return [(test["name"], [harness.route(transfer) for transfer in test["transfers"]])
                for test in self.planned(*args, **options)]

    def test_the_manuals_plan_expands_as_it_says(self):
        first, *uploads = self.planned(self.write("plan.yaml", MANUAL_PLAN))
        self.assertEqual(first["name"], "1 4 (G0->G0->G1)")
        self.assertEqual(
            [[(harness.route(t), t["sub_executors"], t["bytes"]) for t in test["transfers"]]
             for test in uploads],
            [[(f"P{gpu}->D{gpu}->G{gpu}", 1, size), ("C0->C0->N", 4, 64 * harness.MIB)]
             for size in (harness.MIB, 64 * harness.MIB) for gpu in (0, 1)])
        self.assertEqual(uploads[3]["transfers"][0]["expect"]["min_gb_per_s"], 20)

    def test_a_plan_is_known_by_its_name_or_its_start(self):
        clean = self.outline(self.write("plan.yaml", MANUAL_PLAN))
        version_last = MANUAL_PLAN.replace("version: 1\n", "") + "version: 1\n"
        self.assertEqual(self.outline(self.write("PLAN.YML", version_last)), clean)
        self.assertEqual(self.outline(self.write("plan.txt", "---\n" + version_last)), clean)
        self.assertEqual(self.outline("-", stdin="# mine\n\n" + MANUAL_PLAN), clean)
        self.assertIn("pasted from Markdown", self.refusal("-", stdin=f"```\n{MANUAL_PLAN}```"))

    def test_a_file_as_people_save_it_gives_the_same_plan(self):
        clean = self.outline(self.write("plan.yaml", MANUAL_PLAN))
        for name, content in {
            "Notepad": MANUAL_PLAN.replace("\n", "\r\n").encode("utf-16"),
            "Latin-1 comment": MANUAL_PLAN.replace("\n", " # é\n").encode("latin-1"),
            "mark": MANUAL_PLAN.encode("utf-8-sig"),
            "curly": re.sub('"(.*?)"', r"“\1”", MANUAL_PLAN),
            "web page": re.sub(r"(?m)^ +|(?<=[-:,]) +", lambda run: "\xa0" * len(run[0]),
                               MANUAL_PLAN),
        }.items():
            with self.subTest(name):
                self.assertEqual(self.outline(self.write("plan.yaml", content)), clean)

    def test_show_keeps_every_character_of_a_users_text(self):
        for text in ("a: “b”, c\xa0– d → 中 🚀 $$", "null", "a\n\xa0b\n– c", "a\u2028b\nc\x85d",
                     "é\n  b\n\n“c”", "a\t\"b\\\x1b", "é " * 200 + "z"):
            with self.subTest(text):
                plan = {"version": 1, "description": text,
                        "tests": [{"name": text, "line": "1 1 C0 C0 N"}]}
                self.write("plan.yaml", json.dumps(plan).replace("\\ud83d\\ude80", "🚀"))
                shown = self.xferbench("show", "plan.yaml").stdout
                read = yaml.safe_load(shown)
                self.assertEqual((read["description"], read["tests"][0]["name"]), (text, text))
                self.assertEqual(self.xferbench("show", self.write("b.yaml", shown)).stdout, shown)

    def test_settings_rank_between_defaults_and_variables_and_a_tests_own_win(self):
        self.write("plan.yaml", "version: 1\nsettings: {size: 4K, iterations: 5}\ntests:\n"
                                f"- {LINE}\n- {{{LINE}, settings: {{iterations: 3}}}}")
        for variable, counts in ((None, [5, 3]), (2, [2, 3])):
            result = self.result("plan.yaml", env={"NUM_ITERATIONS": variable})
            self.assertEqual([len(t["transfers"][0]["samples_ns"]) for t in result["tests"]],
                             counts)
            self.assertEqual(result["settings"]["size"]["source"], "plan.yaml:2")

    def test_a_missed_limit_sets_the_exit_code(self):
        result = self.result(harness.ROOT / "configs/acceptance.yaml", "1M", exit_code=1,
                             env={"HOST_LINK_GB_PER_S": 1e6})
        self.assertEqual([test["status"] for test in result["tests"]], ["failed"] * 4)

    def test_limits_reach_the_transfers_of_a_generator(self):
        plan = (harness.ROOT / "presets/a2a.yaml").read_text().replace(
            "- generator: a2a", "- generator: a2a\n    expect: {min_gb_per_s: 7}")
        (test,) = self.planned(self.write("plan.yaml", plan))
        self.assertEqual([t["expect"]["min_gb_per_s"] for t in test["transfers"]], [7, 7])

    def test_every_example_runs_on_the_simulator_and_runs_or_skips_without_it(self):
        self.assertIn("host-threads.yaml", [path.name for path in EXAMPLES])
        for path in EXAMPLES:
            with self.subTest(path.name):
                storage = ("--storage-paths", self.folder)
                size = "128K" if harness.SANITIZED else "1M"
                lenient = ("p99_us=1e9",) if path.name == "data-loader.yaml" else ()
                simulated = self.result(path, size, *storage, *lenient)["tests"]
                self.assertTrue(simulated)
                for test in simulated:
                    self.assertVerified(test)
                on_host = path.name == "host-threads.yaml"
                for test in self.result(path, "64K", "--skip-unavailable", *storage,
                                        env={"XB_BACKEND": "none", "XB_SIM_GPUS": None},
                                        exit_code=0 if on_host else 3)["tests"]:
                    if on_host:
                        self.assertVerified(test)
                    else:
                        self.assertIn("no GPU", test["reason"])


class Schema(harness.Case):
    variables = TWO_GPUS
    validator = jsonschema.Draft202012Validator(SCHEMA)

    def assertValid(self, text):
        self.validator.validate(yaml.safe_load(text))

    def offered(self, plan):
        """The words that the reader lists when it refuses the plan."""
        return set(re.search("here are: (.*)", self.refusal("-", stdin=plan))[1].split(", "))

    def test_every_example_and_preset_is_valid(self):
        self.validator.check_schema(SCHEMA)
        presets = sorted((harness.ROOT / "presets").glob("*.yaml"))
        self.assertTrue(presets)
        for path in EXAMPLES + presets:
            with self.subTest(path.name):
                self.assertValid(path.read_text("utf-8"))
        self.assertValid(MANUAL_PLAN)
        self.assertValid(self.xferbench("show", "a2a").stdout)

    def test_a_variable_may_stand_for_any_value(self):
        self.assertValid("""
            version: 1
            views: [{name: X, type: X, value: X, statistic: X, extras: [X]}]
            tests:
              - {generator: X, partial: X, cell: {view: X, row: X, figure: X}}
              - matrix: {a: {from: X, to: X, times: X}, b: {each: X, except: X}}
                expect: {min_total_gb_per_s: X}
                transfers: [{route: X, bytes: X, sub_executors: X, op: X}]
            """.replace("X", '"${x}"'))

    def test_bad_plans_are_refused_by_both(self):
        for plan in ("version: 2\ntests: []", "version: 1", in_test("name: a"),
                     in_test(f"{LINE}, transfers: []"), in_test(f"{LINE}, partial: maybe"),
                     in_test(f"{LINE}, cell: {{view: v}}"),
                     in_test(f"{LINE}, matrix: {{n: {{from: 1, to: 4, step: 1, times: 2}}}}"),
                     in_transfer("route: N->C0->C0"), in_transfer("bytes: lots"),
                     in_transfer("sub_executors: -1"), in_transfer("size: 1M"),
                     in_transfer("expect: {min_gb_per_s: fast}")):
            with self.subTest(plan):
                self.assertFalse(self.validator.is_valid(yaml.safe_load(plan)))
                self.assertRegex(self.refusal("-", stdin=plan), r"<stdin>:\d+:\d+: ")

    def test_its_keys_are_the_readers(self):
        parts = {"plan": SCHEMA, **SCHEMA["$defs"]}
        keys = {name: set(part["properties"]) for name, part in parts.items()
                if "properties" in part}
        # A test's hint also offers the keys that would make it something else.
        keys["test"] |= {"tests", "generator"}
        self.assertEqual(keys, {name: self.offered(plan) for name, plan in {
            "plan": "version: 1\nzzz: 1",
            "parameter": "version: 1\nparameters: {a: {zzz: 1}}",
            "view": "version: 1\nviews: [{zzz: 1}]",
            "test": in_test("zzz: 1"),
            "group": in_test("tests: [], zzz: 1"),
            "generator": in_test("generator: a2a, zzz: 1"),
            "range": in_test("matrix: {a: {each: {zzz: 1}}}"),
            "each": in_test("matrix: {a: {each: 1, zzz: 1}}"),
            "test_expect": in_test("expect: {zzz: 1}"),
            "test_cell": in_test("cell: {zzz: 1}"),
            "transfer": in_transfer("zzz: 1"),
            "transfer_expect": in_transfer("expect: {zzz: 1}"),
            "transfer_cell": in_transfer("cell: {zzz: 1}"),
        }.items()})

    def test_its_words_are_the_readers(self):
        view = "version: 1\nviews: [{name: v, %s: zzz}]"
        for part, key, plan in (
                *(("view", key, view % key) for key in ("type", "value", "statistic", "extras")),
                ("generator", "generator", in_test("generator: zzz")),
                ("test_cell", "figure", in_test("cell: {view: v, row: a, figure: zzz}")),
                ("transfer", "op", in_transfer("op: zzz"))):
            with self.subTest(key):
                words = SCHEMA["$defs"][part]["properties"][key]
                if "$ref" in words:
                    words = SCHEMA["$defs"][words["$ref"].split("/")[-1]]
                while "enum" not in words:
                    words = words["anyOf"][0]
                self.assertEqual(set(words["enum"]), self.offered(plan))


if __name__ == "__main__":
    harness.main()
