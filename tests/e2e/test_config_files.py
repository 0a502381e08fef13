"""Config files and standard input, through the command."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
from harness import KIB, route  # noqa: E402

CLEAN = "## Größe\n1 2 (C0->C0->C0)  # copy\n-2 (C0->C0->N 1 8K) (N->C0->H0 2 0)\n"
CLEAN_AT_64K = [[("C0->C0->C0", 2, 64 * KIB)],
                [("C0->C0->N", 1, 8 * KIB), ("N->C0->H0", 2, 64 * KIB)]]


def transfers(result):
    return [[(route(t), t["sub_executors"], t["bytes"]) for t in test["transfers"]]
            for test in result["tests"]]


class ConfigFiles(harness.Case):
    variables = {**harness.Case.variables, "NUM_ITERATIONS": 2, "NUM_WARMUPS": 0}

    def test_a_file_runs_its_lines_in_order(self):
        result = self.result(self.write("a.cfg", CLEAN), "64K")
        self.assertEqual(transfers(result), CLEAN_AT_64K)
        self.assertEqual(result["tests"][0]["name"], "1 2 (C0->C0->C0)")
        for test in result["tests"]:
            self.assertVerified(test)

    def test_standard_input(self):
        self.assertEqual(transfers(self.result("-", "64K", stdin=CLEAN)), CLEAN_AT_64K)
        self.assertIn("<stdin>:4:1: ", self.refusal("-", stdin=CLEAN + "oops"))

    def test_echoes_are_printed_and_comments_are_not(self):
        text = self.xferbench(self.write("a.cfg", CLEAN + "## The end\n# unseen"), "4K").stdout
        self.assertLess(text.index("Größe"), text.index("C0->C0->C0"))
        self.assertLess(text.rindex("N->C0->H0"), text.index("The end"))
        self.assertNotIn("unseen", text)

    def test_a_dry_run_measures_nothing(self):
        result = self.result("dryrun", "64K", self.write("a.cfg", CLEAN))
        self.assertEqual(transfers(result), CLEAN_AT_64K)
        self.assertFalse(result["tests"][0]["transfers"][0].get("samples_ns"))

    def test_a_file_as_people_save_it_gives_the_same_tests(self):
        windows = CLEAN.replace("\n", "\r\n")
        pasted = CLEAN.replace("->", "→").replace("-2", "–2").replace(" ", "\u00a0")
        for name, content in {
            "mark": windows.encode("utf-8-sig"),
            "utf-16": windows.encode("utf-16"),
            "utf-16-be": ("\ufeff" + CLEAN).encode("utf-16-be"),
            "dos": windows.encode("cp1252") + b"\x1a",
            "mac": CLEAN.replace("\n", "\r").rstrip().encode(),
            "pasted": pasted.encode(),
        }.items():
            with self.subTest(name):
                result = self.result("dryrun", "64K", self.write("a.cfg", content))
                self.assertEqual(transfers(result), CLEAN_AT_64K)

    def test_no_encoding_is_guessed(self):
        for content, cause in ((CLEAN.encode("utf-16-be"), "UTF-16 without a byte-order mark"),
                               (CLEAN.replace("-2", "–2").encode("cp1252"),
                                "a.cfg:3:1: the byte 0x96 is not UTF-8")):
            message = self.refusal("dryrun", self.write("a.cfg", content))
            self.assertIn(cause, message)
            self.assertIn("save the file as UTF-8", message)
        result = self.result("dryrun", self.write("a.cfg", CLEAN.encode("cp1252")))
        self.assertNote(result, "save it as UTF-8")

    def test_size_0_sweeps(self):
        result = self.result(self.write("a.cfg", "1 1 C0 C0 C0\n-1 C0 C0 C0 1 12"), "0",
                             env={"SAMPLING_FACTOR": 2, "SWEEP_MAX_POW2": 11})
        self.assertEqual([test[0][2] for test in transfers(result)], [1024, 1536, 2048, 3072, 12])

    def test_a_mistake_on_the_last_line_stops_the_first(self):
        self.write("a.cfg", CLEAN + "2 4 (C0->C0->C0)\n")
        for flags in ((), ("--skip-unavailable",)):
            message = self.refusal("a.cfg", *flags)
            self.assertIn("a.cfg:4:17: the count says 2 transfers, but the line has 1", message)

    def test_absent_hardware_is_refused_or_skipped(self):
        self.write("a.cfg", "1 1 (C0->C0->C0)\n1 4 (G0->G0->G1)\n")
        message = self.refusal("a.cfg", "4K")
        self.assertIn("a.cfg:2:6: executor G0 needs GPU 0, but this machine has no GPU", message)
        self.assertIn("--skip-unavailable", message)

        ran, skipped = self.result("a.cfg", "4K", "--skip-unavailable")["tests"]
        self.assertVerified(ran)
        self.assertEqual(skipped["status"], "skipped")
        self.assertIn("no GPU", skipped["reason"])

    def test_a_file_without_tests_measures_nothing(self):
        result = self.result(self.write("a.cfg", "# later\n0 4\n"), exit_code=3)
        self.assertEqual(result["tests"], [])
        self.assertNote(result, "holds no tests")

    def test_what_is_not_a_config_file_is_named(self):
        (self.folder / "folder.cfg").mkdir()
        self.write("image.cfg", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
        self.write("plan.yaml", "version: 1\n")
        for name, cause in (("folder.cfg", "directory"), ("image.cfg", "not a text file"),
                            ("plan.yaml", "tests"), ("absent.cfg", "No such file")):
            with self.subTest(name):
                self.assertRegex(self.refusal(name), f"{name}.*{cause}")

    def test_every_example_runs_or_skips(self):
        examples = sorted((harness.ROOT / "configs").glob("*.cfg"))
        self.assertIn("host-memory.cfg", [path.name for path in examples])
        for path in examples:
            with self.subTest(path.name):
                on_host = path.name == "host-memory.cfg"
                result = self.result(path, "64K", "--skip-unavailable",
                                     exit_code=0 if on_host else 3)
                self.assertTrue(result["tests"])
                for test in result["tests"]:
                    if on_host:
                        self.assertVerified(test)
                    else:
                        self.assertIn("no GPU", test["reason"])


if __name__ == "__main__":
    harness.main()
