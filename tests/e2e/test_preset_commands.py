"""Naming, listing, describing and showing presets."""

import json
import platform
import re
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
from harness import KIB, MIB  # noqa: E402

PRESETS = sorted(path.stem for path in (harness.ROOT / "presets").glob("*.yaml"))
LINE = "1 1 (C0->C0->N)"


class Case(harness.Case):
    variables = {**harness.SIMULATOR, "XB_SIM_GPUS": 2}


class Words(Case):
    def test_the_size_and_the_arguments(self):
        for words, size, count in [(["a2a"], 64 * MIB, 4), (["a2a", "8K"], 8 * KIB, 4),
                                   (["a2a", 8], 8, 4), (["a2a", "8K", 6], 8 * KIB, 6),
                                   (["8K", "a2a", 6], 8 * KIB, 6),
                                   (["a2a", "sub-executors=6"], 64 * MIB, 6),
                                   (["a2a", "8K", "dma=off", 6], 8 * KIB, 6)]:
            with self.subTest(words):
                (test,) = self.result("dryrun", *words)["tests"]
                self.assertEqual([(t["bytes"], t["sub_executors"]) for t in test["transfers"]],
                                 [(size, count)] * 2)

    def test_a_preset_wins_over_a_file(self):
        self.write("a2a", LINE)
        for word, routes in [("a2a", ["G0->G0->G1", "G1->G1->G0"]), ("./a2a", ["C0->C0->N"])]:
            (test,) = self.result(word, "4K")["tests"]
            self.assertVerified(test)
            self.assertEqual([harness.route(t) for t in test["transfers"]], routes)

    def test_mistakes(self):
        for words, message in [
            (["scalng"], "did you mean scaling?"), (["P2P", "1M"], "did you mean p2p?"),
            (["dryrun", "1M", "scalng", 4], "did you mean scaling?"),
            (["show", "scalng"], "did you mean scaling?"), (["shwo", "p2p"], "did you mean show?"),
            (["presets", "scalng"], "did you mean scaling?"),
            (["presets", "banana"], "xferbench presets lists them"),
            (["presets", "a2a", "banana"], "no preset fits 'a2a banana'"),
            (["presets", "--format=csv"], "presets has no format 'csv'"),
            (["show"], "show needs PRESET"), (["show", "a2a", "--format=csv"], "no format 'csv'"),
            (["a2a", "big"], "'big' is not a size"),
            (["a2a", "1M", "many"], "sub_executors: 'many' is not a whole number"),
            (["a2a", "1M", 4, 5], "argument '5'\nhint: usage: a2a [SIZE [SUB_EXECUTORS]]"),
        ]:
            with self.subTest(words):
                self.assertIn(message, self.refusal(*words))

    def test_a_variable_is_read_only_by_its_own_preset(self):
        env = {"NUM_SUB_EXEC": "many"}
        self.assertIn("NUM_SUB_EXEC: 'many'", self.refusal("a2a", env=env))
        self.xferbench("dryrun", "scaling", env=env)

    def test_a_plan_cannot_ask_for_instructions_that_the_cpu_lacks(self):
        lacking = "{cpu_kernel: %s}" % ("avx2" if platform.machine() == "aarch64" else "neon")
        for text in (f"settings: {lacking}\ntests: [{LINE}]",
                     f"tests: [{{line: {LINE}, settings: {lacking}}}]"):
            self.write("a.yaml", "version: 1\n" + text)
            self.assertIn("which this CPU lacks", self.refusal("a.yaml"))


class Descriptions(Case):
    def test_every_file_is_listed_on_one_line(self):
        lines = re.findall("(?m)^  .*", self.xferbench("presets").stdout)
        self.assertEqual(sorted(line.split(maxsplit=1)[0] for line in lines), PRESETS)
        self.assertTrue(all(len(line.split()) > 3 for line in lines))

    def test_one_is_described(self):
        text = self.xferbench("presets", "a2a").stdout
        self.assertIn("xferbench a2a [SIZE [SUB_EXECUTORS]] [NAME=VALUE...]", text)
        self.assertIn("dma=off  (USE_DMA_EXEC, USE_GPU_DMA)", text)
        self.assertIn("Has no effect: the events are always recorded",
                      " ".join(self.xferbench("presets", "empty").stdout.split()))
        for words in (["a2a", "--help"], ["-h", "dryrun", "1M", "a2a"]):
            self.assertEqual(self.xferbench(*words).stdout, text)

    def test_the_manual_is_current(self):
        self.assertEqual((harness.ROOT / "docs" / "presets.md").read_text(encoding="utf-8"),
                         self.xferbench("presets", "--format", "markdown").stdout,
                         "run: xferbench presets --format markdown > docs/presets.md")


def without_sources(part):
    if isinstance(part, list):
        return [without_sources(item) for item in part]
    if not isinstance(part, dict):
        return part
    return {key: without_sources(part[key]) for key in part.keys() - {"origin", "source"}}


class Show(Case):
    def outline(self, *words, env=None):
        """A dry run in which every test is skipped has its own exit code."""
        done = subprocess.run([harness.PROGRAM, "--format=json", "dryrun", *map(str, words)],
                              cwd=self.folder, env=self.environment(env), capture_output=True)
        self.assertIn(done.returncode, (0, 3), done.stderr)
        result = json.loads(done.stdout)
        # A shown plan skips a test with its reason's text alone, and has no groups of tests.
        for test in result["tests"]:
            del test["lack"], test["group"], test["ends_group"]
        return without_sources({key: result[key] for key in
                                ("status", "tests", "views", "settings", "description")})

    def assertReplays(self, *words, env=None):
        """The replay does without the variables of `env`."""
        self.write("shown.yaml", self.xferbench("show", *words, env=env).stdout)
        original = self.outline(*words, env=env)
        self.assertTrue(original["tests"])
        self.assertEqual(self.outline("shown.yaml"), original)
        return original

    def test_every_preset_on_every_machine(self):
        machines = [{"XB_SIM_GPUS": 3, "XB_SIM_FAULT": "nopeer:0-1"}, {"XB_SIM_GPUS": 1},
                    {"XB_SIM_GPUS": 4, "XB_SIM_NODES": 2}, {"XB_BACKEND": "none"}]
        # One thread makes and shows a plan, so the other machines would show TSan nothing more.
        for machine in machines[:1 if harness.THREAD_SANITIZED else None]:
            self.variables = {**harness.SIMULATOR, **machine}
            for preset in sorted(set(PRESETS) - {"netcheck"}):
                with self.subTest(preset=preset, **machine):
                    self.assertReplays(preset, "1M", env={"SWEEP_TEST_LIMIT": 20})

    def test_a_run_gives_the_same_figures(self):
        self.variables = {**self.variables, "XB_SIM_GPUS": 3, "XB_SIM_FAULT": "nopeer:0-1"}
        self.write("shown.yaml", self.xferbench("show", "a2a", "64K", 3).stdout)
        first, second = (self.result(*words) for words in (["a2a", "64K", 3], ["shown.yaml"]))
        self.assertVerified(second["tests"][0])
        self.assertEqual(first["views"][0], second["views"][0])

    def test_a_random_sweep_replays_from_its_seed(self):
        self.assertReplays("rsweep", "1M", env={"SWEEP_SEED": 77, "SWEEP_TEST_LIMIT": 9,
                                                "SWEEP_RAND_BYTES": 1, "SWEEP_EXE": "GD"})

    def test_config_lines(self):
        self.write("a.cfg", "1 0 (G*->G0->N)\n-2 (N->C0->H0C0 2 4K) (F0->D0->X1 1 0)")
        self.assertReplays("a.cfg", 0, env={"SWEEP_MAX_POW2": 11})

    def test_a_plan_with_any_text(self):
        texts = ['a "b" \\ $$ $${x} #c: {d}, [e]', "null", "~", " é\t😀\n\x1b\x85\u2028 ", "- 1..3"]
        self.write("a.yaml", json.dumps({
            "version": 1, "description": "costs $$5\n\n  # and: ${more}",
            "views": [{"name": "a $$", "type": "curve", "title": texts[0], "rows": texts[3],
                       "statistic": "max", "extras": ["best", "totals"]}],
            "tests": [{
                "name": text, "settings": {"warmups": 2, "cu_mask": "1,3"},
                "expect": {"max_gb_per_s": 99.5, "min_total_gb_per_s": 0.001},
                "cell": [{"view": "a $$", "row": text, "column": figure, "figure": figure,
                          "group": text} for figure in ("sum", "wall")],
                "line": LINE, **({"skip": text} if text == "null" else {})} for text in texts],
        }, ensure_ascii=False).replace("\x85", "\\N").replace("\u2028", "\\L"))
        tests = self.assertReplays("a.yaml", "4K")["tests"]
        self.assertEqual([test["name"] for test in tests], [t.replace("$$", "$") for t in texts])
        self.assertEqual(tests[1]["status"], "skipped")

    def test_what_the_machine_lacks_is_found_again_on_another(self):
        text = self.xferbench("show", "p2p", "4K", env={"XB_SIM_FAULT": "nopeer:0-1"}).stdout
        self.write("shown.yaml", text)
        self.assertEqual([test["status"] for test in self.result("dryrun", "shown.yaml")["tests"]],
                         [test["status"] for test in self.result("dryrun", "p2p", "4K")["tests"]])


class Advice(Case):
    def test_help_takes_a_preset(self):
        self.assertEqual(self.xferbench("help", "a2a").stdout,
                         self.xferbench("presets", "a2a").stdout)

    def test_a_flag_in_a_profile_is_named_as_one(self):
        profile = self.write("a.ini", "output = a.prom\n")
        self.assertIn("are flags, and not settings", self.refusal("a2a", "--profile", profile))


class Dump(Case):
    def test_the_tests_are_written_only_when_asked(self):
        ran = self.result("a2a", "4K")["tests"]
        self.xferbench("show", "a2a", "--dump-config", "shown.cfg")
        self.assertEqual(list(self.folder.iterdir()), [])
        self.xferbench("a2a", "4K", env={"TB_DUMP_CFG_FILE": "dump.txt"})
        again = self.result("dump.txt")["tests"]
        self.assertEqual(*([(harness.route(t), t["sub_executors"], t["bytes"])
                            for test in run for t in test["transfers"]] for run in (ran, again)))

    def test_a_plan_can_name_the_file(self):
        self.write("a.yaml", f"version: 1\nsettings: {{dump_config: a.cfg}}\ntests: [{LINE}]")
        self.xferbench("a.yaml", "4K")
        self.assertIn("-1 (C0->C0->N 1 4K)", (self.folder / "a.cfg").read_text())

    def test_a_plan_replaces_only_an_earlier_dump(self):
        self.write("a.yaml", f"version: 1\nsettings: {{dump_config: a.txt}}\ntests: [{LINE}]")
        letter = self.write("a.txt", "keep me")
        self.assertIn("would replace a file that is not a dump", self.refusal("dryrun", "a.yaml"))
        self.assertEqual(letter.read_text(), "keep me")
        self.xferbench("a.yaml", "4K", "--dump-config=a.txt")
        self.xferbench("a.yaml", "8K")
        self.assertIn("1 8K)", letter.read_text())

    def test_a_baseline_that_a_profile_names_is_not_overwritten(self):
        self.xferbench("healthcheck", "1M", "--output=good.json", exit_code=None)
        good = (self.folder / "good.json").read_bytes()
        self.write("a.ini", "[healthcheck]\nbaseline = good.json\n")
        self.assertIn("would overwrite the baseline",
                      self.refusal("healthcheck", "--profile=a.ini", "--output=./good.json"))
        self.assertEqual((self.folder / "good.json").read_bytes(), good)

    def test_a_path_that_cannot_serve_stops_the_run(self):
        self.write("a.cfg", LINE)
        for words, message in [(["a.cfg"], "dump_config would overwrite the input"),
                               (["no/such.cfg"], "no/such.cfg: cannot write"),
                               (["b.json", "--output=b.json"], "both dump_config and --output")]:
            self.assertIn(message, self.refusal("a.cfg", "--dump-config", *words))
        self.assertEqual((self.folder / "a.cfg").read_text(), LINE)


if __name__ == "__main__":
    harness.main()
