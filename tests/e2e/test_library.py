"""The manual's examples of the C API build and run, by the manual's own commands."""

import json
import re
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402

PAGE = (harness.ROOT / "docs" / "library.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", PAGE)


MEASURING, READING = blocks("c")
(BUILD_AND_RUN,) = blocks("sh")


class Example(harness.Case):
    def shell(self, commands, exit_code=0, env=None):
        done = subprocess.run(["sh", "-ec", commands], cwd=self.folder, env=self.environment(env),
                              capture_output=True, encoding="utf-8", timeout=300)
        self.assertEqual(done.returncode, exit_code, done.stderr)
        return done

    def build_and_run(self, source, words=""):
        self.write("example.c", source)
        (self.folder / "include").symlink_to(harness.ROOT / "include")
        (self.folder / "build").symlink_to(harness.PROGRAM.parent)
        done = self.shell(BUILD_AND_RUN.replace("./example ", f"./example {words}"))
        self.assertNotIn("warning", done.stderr)
        return done

    def test_reading_a_result(self):
        saved = self.result("healthcheck", "1M", "--sim-fault=narrow:1", "--output=h.json",
                            env={**harness.SIMULATOR, "XB_SIM_GPUS": 2}, exit_code=1)
        lines = self.build_and_run(READING, "h.json").stdout.splitlines()
        transfer = saved["tests"][0]["transfers"][0]
        self.assertEqual(
            lines[0], f"test 1, {transfer['executor']}: {transfer['gb_per_s']['median']:.2f} GB/s")
        self.assertIn(f"suspect: {saved['health']['findings'][0]['part']}", lines)

    def test_measuring(self):
        done = self.build_and_run(MEASURING)
        tests = json.loads(done.stdout)["tests"]
        self.assertEqual([len(test["aggregate"]["samples_ns"]) for test in tests], [5, 5])
        rates = re.findall(r": ([\d.]+) GB/s", done.stderr)
        self.assertEqual(len(rates), 2)
        for test, rate in zip(tests, rates):
            self.assertVerified(test)
            self.assertAlmostEqual(float(rate), test["aggregate"]["gb_per_s"]["median"], delta=0.06)

        self.assertIn("mismatch", self.shell("./example", 1, {"XB_DAMAGE": 0}).stderr)
        self.assertIn("NUM_WARMUPS", self.shell("./example", 2, {"NUM_WARMUPS": "x"}).stderr)


if __name__ == "__main__":
    if harness.SANITIZED:
        harness.skip_all("the manual's commands do not link a sanitizer's runtime")
    harness.main()
