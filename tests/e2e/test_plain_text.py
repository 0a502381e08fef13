"""Names that look like syntax stay text in every format, as real parsers read it."""

import csv
import io
import json
import sys
from html.parser import HTMLParser
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import formats  # noqa: E402
import harness  # noqa: E402

PRINTABLE = ['=SUM(A1,"x")', "a,b;'c' \"d\"", "<script>x()</script><b x='&amp;'>]]><!--",
             'back\\slash\\n\\"} 1\\', "two\nlines\n# TYPE x gauge", "\u00e9\u4e2d\U0001f600"]
CONTROLS = "a\x01\x1b[2J\x7f\x85\uffffz"
SPELLED = "a\\x01\\x1b[2J\\x7f\\u0085\\uffffz"
TEXTS = ("name", "host", "model", "cpu_model", "os", "echo", "reason", "description", "kernel")


class Page(HTMLParser):
    """The tags of a page with their attributes' names, and all its text."""

    def __init__(self, source):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, [name for name, _ in attrs]))

    def handle_data(self, data):
        self.text += data


class PlainText(harness.Case):
    def setUp(self):
        super().setUp()
        self.run_result = self.result("cmdline", "4K", "1 1 C0 C0 C0", "--iterations", 1)

    def render(self, name, form):
        """A report of a run whose test and host both have that name."""
        self.run_result["machine"]["host"] = self.run_result["tests"][0]["name"] = name
        saved = self.write("saved.json", json.dumps(self.run_result))
        return self.xferbench("report", saved, "--format", form).stdout

    def test_json(self):
        for name in [*PRINTABLE, CONTROLS]:
            result = json.loads(self.render(name, "json"))
            self.assertEqual((result["machine"]["host"], result["tests"][0]["name"]), (name, name))

    def test_csv(self):
        spelled = [(CONTROLS, SPELLED.replace("\\uffff", "\uffff")), ("\t=a\r", "\\x09=a\\x0d")]
        for name, text in [*zip(PRINTABLE, PRINTABLE), *spelled]:
            rows = list(csv.DictReader(io.StringIO(self.render(name, "csv")), strict=True))
            cell = "'" + text if text[0] == "=" else text
            self.assertEqual([(row["level"], row["name"], row["host"]) for row in rows],
                             [("transfer", cell, cell), ("executor", cell, cell),
                              ("test", cell, cell), ("run", "", cell)])

    def test_no_table_holds_a_control_byte(self):
        def taint(value):
            if isinstance(value, list):
                return [taint(item) for item in value]
            if not isinstance(value, dict):
                return value
            return {key: CONTROLS + "\t\r" if key in TEXTS and isinstance(item, str)
                    else taint(item) for key, item in value.items()}

        simulator = {**harness.SIMULATOR, "XB_SIM_GPUS": 2}
        access = self.write("a.yaml", "version: 1\ntests:\n  - transfers: "
                            "[{op: access, target_cycles: 10000, src: C0, executor: C0}]\n")
        for command in (["topology"], [access, "64K"], ["a2a", "64K"],
                        ["cmdline", "4K", "1 1 G0 G0 G1"]):
            result = self.result(*command, env=simulator)
            saved = self.write("saved.json", json.dumps({**taint(result), "tool": result["tool"],
                                                         "views": result["views"]}))
            tables = [self.xferbench("report", saved, "--format", form).stdout
                      for form in ("csv", "access-csv", "transferbench-csv")]
            self.assertIn("a\\x01", tables[0])
            if result["tests"]:
                tables.append(self.xferbench("compare", saved, saved, "--format", "csv",
                                             exit_code=None).stdout)
            for table in tables:
                self.assertNotRegex(table, "[\x00-\x09\x0b-\x1f\x7f-\x9f]")

    def test_junit(self):
        kept = [(name, name) for name in [*PRINTABLE, "a\tb\r\nc"]]
        for name, text in [*kept, (CONTROLS, SPELLED)]:
            suite = formats.junit(self.render(name, "junit"))
            self.assertEqual(suite.get("hostname"), text)
            self.assertEqual([case.get("name") for case in suite.iter("testcase")], [f"1: {text}"])

    def test_prometheus(self):
        for name, text in [*zip(PRINTABLE, PRINTABLE), (CONTROLS, SPELLED)]:
            metrics = formats.prometheus(self.render(name, "prometheus"))
            self.assertEqual(metrics["run_info"][0][0]["host"], text)
            self.assertEqual(metrics["transfer_bytes_per_second"][0][0]["name"], text)

    def test_html(self):
        plain = Page(self.render("plain", "html"))
        for name in [*PRINTABLE, CONTROLS]:
            source = self.render(name, "html")
            page = Page(source)
            self.assertEqual(page.tags, plain.tags)
            self.assertNotRegex(source, "[\x01\x1b]")
            for line in name.split("\n") if name in PRINTABLE else ():
                self.assertGreaterEqual(page.text.count(line), plain.text.count("plain"))


if __name__ == "__main__":
    harness.main()
