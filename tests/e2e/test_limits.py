"""The limits of docs/limits.md, in 1 GiB of address space."""

import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
from harness import GIB, KIB, MIB  # noqa: E402

# A sanitizer's shadow memory alone is larger than the cap.
CAP = () if harness.SANITIZED else ("sh", "-c", f'ulimit -v {GIB // KIB} && exec "$@"', "sh")
READ = "(C0->C0->N)"
LINE = f"1 1 {READ}\n"


def plan(test):
    return f"version: 1\ntests:\n  - {test}\n"


def matrix(axes, items):
    values = ", ".join(f"a{axis}: {list(range(items))}" for axis in range(axes))
    return plan(f"{{matrix: {{{values}}}, line: '1 1 {READ}'}}")


class Limits(harness.Case):
    def refuse(self, content, words, *command):
        path = self.write("input", content)
        self.assertIn(words, self.refusal(*(command or ["dryrun"]), path, prefix=CAP))

    def test_the_size_of_a_file(self):
        with open(self.folder / "large", "wb") as large:
            large.truncate(2 * GIB)
        for command in (["dryrun"], ["report"], ["envvars", "--profile"]):
            self.assertIn("limit of 64 MiB", self.refusal(*command, "large", prefix=CAP))

    def test_wildcards_counts_and_sizes(self):
        for line, words in {
            "1 1 (C[0..999]C[0..999]->C0->C[0..999])": "at most 4096 transfers",
            f"1 4097 {READ}": "4096",
            "1 1048577 (G0->G0->N)": "1048576",
            "1 257 (G0->D0->G0)": "256",
            f"1 1 ({'C0' * 17}->C0->N)": "16",
            "-1 (C0->C0->N 1 1025T)": "at most 1024T",
        }.items():
            with self.subTest(line):
                self.refuse(line, words)

    def test_each_size_of_a_sweep_counts(self):
        sweep = ("dryrun", "0", "--sampling-factor=1024", "--sweep-max-pow2=20")
        self.refuse(LINE * 100, "at most 250000 transfers", *sweep)

    def test_yaml(self):
        aliases = "version: 1\na0: &a0 x\n" + "".join(
            f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 10)}]\n" for n in range(12))
        self.refuse(aliases, "at most 1000000 values")
        self.refuse(plan("[" * MIB), "at most 32 deep")
        self.refuse(matrix(17, 1), "at most 16")

    def test_the_expansion_of_yaml(self):
        line = f"line: '1 1 {READ}'"
        self.refuse(plan(f"{{matrix: {{a: 1..65537}}, {line}}}"), "at most 65536 items")
        # Without the cap, this would only repeat a slow unit test.
        if CAP:
            self.refuse(plan("{matrix: {a: 1..60000, b: 1..60000}, tests: []}"), "4000000")
        self.refuse(plan(f"{{matrix: {{a: 1..10001}}, settings: {{seed: '${{a}}'}}, {line}}}"),
                    "at most 10000 different sets")
        self.assertIn("longer than 1 MiB", self.refusal(
            "dryrun", "access", "grid_sizes=" + ",".join(["1..4000"] * 99), prefix=CAP))

    def test_a_profile_may_repeat_a_section(self):
        profile = self.write("a.ini", "[a2a]\n[p2p]\n" * 20_000 + "[a2a]\nsub_executors = 77\n")
        result = self.result("--profile", profile, "dryrun", "a2a", prefix=CAP, exit_code=None)
        self.assertEqual(result["parameters"]["sub_executors"]["value"], 77)

    def test_a_saved_result(self):
        self.refuse("[" + "{}," * 2_000_000 + "0]", "at most 8000000 keys and values", "report")
        saved = self.result("dryrun", "4K", self.write("a.cfg", LINE))
        self.refuse(json.dumps({**saved, "tests": [0] * 250_001}), "250000", "report")

    def test_saving_a_result_that_is_too_large_to_read_draws_a_note(self):
        if harness.SANITIZED:
            self.skipTest("writing that much takes a sanitizer a minute")
        for mebibytes, is_noted in ((0, False), (32, True)):
            # JSON spells a quote in two characters.
            echo = "## " + '"' * mebibytes * MIB
            path = self.write("a.cfg", f"{echo}\n{LINE}")
            done = self.xferbench("dryrun", "4K", path, "--format=csv", "--output=a.json")
            self.assertEqual("a.json is whole, but larger than the 64 MiB" in done.stderr, is_noted)

    def test_a_timed_run_saves_a_small_result(self):
        (transfer,) = self.measure(LINE, "--iterations=-1", size="4")["transfers"]
        self.assertLessEqual(len(transfer["samples_ns"]), 1 << 14)

    def test_more_memory_than_there_is(self):
        message = self.refusal("cmdline", "100T", LINE, prefix=CAP)
        self.assertRegex(message, r"need 100 TiB, but .* (has|is) [\d.]+ [MGT]iB")

    def test_more_samples_than_there_is_memory_for(self):
        words = ("dryrun", "4K", self.write("a.cfg", f"10 1 {READ * 10}\n" * 1000))
        self.assertRegex(self.refusal(*words, "--iterations=10000000", prefix=CAP),
                         r"samples need up to 1\.6\d* TiB, but .* is [\d.]+ [MGT]iB")
        self.xferbench(*words, "--iterations=-10000000", prefix=CAP)

    def test_the_largest_plan(self):
        if harness.SANITIZED:
            self.skipTest("it is about the cap, which a sanitizer cannot run under")
        self.refuse(matrix(16, 10), "at most")
        self.refuse(LINE * 250_001, "input:250001:1: a plan can have at most 250000 transfers")
        listing = self.xferbench("dryrun", "4K", self.write("a.cfg", LINE * 250_000), prefix=CAP)
        self.assertTrue("Test 250000" in listing.stdout)


class PastedResults(harness.Case):
    def setUp(self):
        super().setUp()
        saved = self.result("dryrun", "4K", self.write("a.cfg", LINE))
        saved["tests"][0]["name"] = self.name = 'a\xa0"b\xa0``` “c” \\'
        self.text = json.dumps(saved, indent=1, ensure_ascii=False)

    def test_blanks_and_fences_go_but_strings_stay(self):
        expected = self.result("report", "-", stdin=self.text)
        self.assertEqual(expected["tests"][0]["name"], self.name)
        for text in (self.text.replace("\n ", "\n\xa0\u200b").replace('": ', '":\u202f'),
                     self.text.replace("\n ", "\n\t"), f"```json\n{self.text}\n```"):
            self.assertEqual(self.result("report", "-", stdin=text), expected)

    def test_curly_quotes_are_named(self):
        text = self.text.replace('"schema"', "“schema”")
        self.assertIn("curly quotes", self.refusal("report", "-", stdin=text))


if __name__ == "__main__":
    harness.main()
