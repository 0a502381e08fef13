"""A fill pattern means the same with and without 0x, wherever it is given."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402

LINE = "1 1 (C0->C0->C0)"
# Read as a number, the last would lose its zeros, and be too large besides.
PATTERNS = (("DEADBEEF", 0xdeadbeef), ("0xDEADBEEF", 0xdeadbeef), ("0Xdeadbeef", 0xdeadbeef),
            ("0x0010", 0x00100010), ("0x0000001100000000000000220000007f", 0x7f))


class Prefix(harness.Case):
    def first_word(self, *args, **env):
        """What the source holds there, which a mismatch reports."""
        result = self.result(*args, env={"XB_DAMAGE": 0, "XB_SIZE": "4K", **env}, exit_code=1)
        return result["tests"][0]["transfers"][0]["mismatch"]["expected"]

    def test_every_origin_gives_the_same_bytes(self):
        line = ("cmdline", "4K", LINE)
        for text, word in PATTERNS:
            settings = f"settings: {{fill_pattern: {text}}}"
            self.write("site.ini", f"[general]\nfill_pattern = {text}\n")
            self.write("plan.yaml", f"version: 1\n{settings}\ntests: [{{line: {LINE}}}]\n")
            self.write("test.yaml", f"version: 1\ntests: [{{line: {LINE}, {settings}}}]\n")
            self.write("shown.yaml", self.xferbench("show", "plan.yaml").stdout)
            with self.subTest(text):
                self.assertEqual([
                    self.first_word(*line, FILL_PATTERN=text),
                    self.first_word(*line, FILL_PATTERN=text, XB_DIALECT="transferbench"),
                    self.first_word(*line, "--fill-pattern", text),
                    self.first_word(*line, "--profile", "site.ini"),
                    *map(self.first_word, ("plan.yaml", "test.yaml", "shown.yaml"))], [word] * 7)


if __name__ == "__main__":
    harness.main()
