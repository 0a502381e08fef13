"""Strict readers of the JUnit and Prometheus formats."""

import math
import re
from xml.etree import ElementTree

NAME = r"[a-z_][a-z0-9_]*"
LABEL = rf'({NAME})="((?:[^"\\\n]|\\["\\n])*)"'
SAMPLE = re.compile(rf"({NAME})(?:\{{((?:{LABEL},)*{LABEL})\}})? (?P<value>\S+)")


def junit(text):
    """Returns the report's only suite, after checking that its counts match its cases."""
    (suite,) = ElementTree.fromstring(text.encode())
    for count, path in (("tests", "testcase"), ("failures", "testcase/failure"),
                        ("errors", "testcase/error"), ("skipped", "testcase/skipped")):
        assert int(suite.get(count)) == len(suite.findall(path)), count
    return suite


def prometheus(text):
    """{name without its prefix: [(labels, value)]}. Fails on text that a collector refuses."""
    assert text.endswith("\n")
    families, seen, name = {}, set(), None
    lines = iter(text[:-1].split("\n"))
    for line in lines:
        if line.startswith("#"):
            name = re.fullmatch(rf"# HELP xferbench_({NAME}) [^\\]+", line)[1]
            assert next(lines) == f"# TYPE xferbench_{name} gauge" and name not in families, line
            families[name] = []
            continue
        sample = SAMPLE.fullmatch(line)
        assert sample and sample[1] == f"xferbench_{name}", line
        pairs = re.findall(LABEL, sample[2] or "")
        labels = {key: re.sub(r"\\(.)", lambda m: m[1].replace("n", "\n"), value)
                  for key, value in pairs}
        series = (name, frozenset(labels.items()))
        assert len(labels) == len(pairs) and series not in seen, line
        assert math.isfinite(float(sample["value"])), line
        seen.add(series)
        families[name].append((labels, float(sample["value"])))
    assert all(families.values())
    return families


def states(samples, label):
    """The states that are set, in order."""
    return [labels[label] for labels, value in samples if value == 1]
