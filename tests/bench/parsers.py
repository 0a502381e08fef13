"""Turns each program's output into named figures. Rates are GB/s, each byte counted once.

Output in another layout raises ValueError, LookupError or TypeError.
"""

import csv
import json
import re
from typing import Any, Dict, List, Sequence, Tuple, Union

# A figure's value, or the reason that there is none.
Figures = Dict[str, Union[float, str]]


def reference(text: str) -> Figures:
    return {name: float(rate) for name, rate in map(str.split, text.splitlines())}


def copy_probe(text: str) -> Figures:
    """The best kernel of each device-to-device line, as MIB/BLOCKS."""
    figures: Figures = {}
    mib = None
    for line in text.splitlines():
        heading = re.match(r"(.+), (\d+) MiB: memcpy", line)
        if heading:
            mib = heading[2] if heading[1] == "device to device" else None
        elif mib and re.match(r" *\d", line):
            blocks, *rates = line.split()
            figures[f"{mib}/{blocks}"] = max(map(float, rates))
    return figures


def stream_probe(text: str) -> Figures:
    """The probe's rates, named WORK/BLOCKS, and each work's highest as WORK/best."""
    lines = re.findall(r"^ *(\d+) +([\d.]+) +([\d.]+) +([\d.]+)$", text, re.M)
    figures: Figures = {}
    for column, work in enumerate(("read", "fill", "sum2"), 1):
        figures.update({f"{work}/{line[0]}": float(line[column]) for line in lines})
        figures[f"{work}/best"] = max(float(line[column]) for line in lines)
    return figures


def tile_probe(text: str) -> Figures:
    return {"best": max(map(float, re.findall(r"\d+ threads +([\d.]+)", text)))}


def duplex_probe(text: str) -> Figures:
    """The best sum among the lines that have blocks in both directions, and that line's split."""
    lines = re.findall(r"^up +[1-9]\d* x +\d+ +down +[1-9]\d* x +\d+ +"
                       r"up +([\d.]+) +down +([\d.]+) +sum +([\d.]+)$", text, re.M)
    up, down, total = max((tuple(map(float, line)) for line in lines), key=lambda line: line[2])
    return {"sum": total, "balance": min(up, down) / max(up, down)}


def nvbandwidth(text: str) -> Tuple[str, Figures]:
    """The version, and GPU 0's figure in each test case. The case's sum would cover every GPU."""
    report = json.JSONDecoder().raw_decode(text, text.index("{"))[0]["nvbandwidth"]
    version = report["version"].lstrip("v")
    # From 0.11 on, a local copy's figure counts both its reads and its writes.
    counts_twice = [int(part) for part in re.findall(r"\d+", version)] >= [0, 11]
    figures: Figures = {}
    for case in report["testcases"]:
        name = case["name"]
        streams = 2 if counts_twice and name.startswith("device_local_copy") else 1
        figures[name] = (float(case["bandwidth_matrix"][0][0]) / streams
                         if case["status"] == "Passed" else f"nvbandwidth: {case['status']}")
    return version, figures


def transferbench(text: str) -> Figures:
    return {"rate": float(re.findall(r"Executor: GPU \d+ *[|│] *([\d.]+) GB/s", text)[0])}


def likwid(text: str) -> Figures:
    """likwid-bench's rate, halved for a copy because it counts both reads and writes."""
    streams = 2 if re.findall(r"^Test: (\w+)", text, re.M)[0].startswith("copy") else 1
    return {"rate": float(re.findall(r"^MByte/s:\s*([\d.]+)", text, re.M)[0]) / 1000 / streams}


def fio(text: str, wanted_bytes: int) -> Dict[str, float]:
    """Each job's rate by its name: its threads' bytes, from the first start to the last end.

    fio's own total is too high if the threads start apart. Before version 3.36 it does not say
    when they start, and they count as starting together.
    """
    threads: Dict[str, List[Tuple[int, int, int]]] = {}
    for thread in json.JSONDecoder().raw_decode(text, text.index("{"))[0]["jobs"]:
        moved = max(thread["read"], thread["write"], key=lambda side: side["io_bytes"])
        start_ms = thread.get("job_start", 0)
        threads.setdefault(thread["jobname"], []).append(
            (moved["io_bytes"], start_ms, start_ms + moved["runtime"]))
    rates = {}
    for name, spans in threads.items():
        sizes, starts_ms, ends_ms = zip(*spans)
        if sum(sizes) != wanted_bytes:
            raise ValueError(f"job '{name}' moved {sum(sizes)} of {wanted_bytes} bytes")
        rates[name] = wanted_bytes / (max(ends_ms) - min(starts_ms)) / 1e6
    return rates


def gdsio(text: str) -> float:
    """The rate of its one result line, which is in GiB/s."""
    (gib_per_s,) = re.findall(r"^IoType: .* Throughput: ([\d.]+) GiB/sec", text, re.M)
    return float(gib_per_s) * 2 ** 30 / 1e9


def xferbench_test(test: Dict[str, Any]) -> Figures:
    """The first transfer's rate by each clock, and the test's totals. The test must have passed.

    `mean` is for references that divide all their bytes by all their time. It is by events where
    there are any. The `sum` of a test is the bytes of every pass over their common span.
    """
    transfer, executor = test["transfers"][0], test["executors"][0]
    rate = transfer["bytes"] / transfer["time_ns"]["median"]
    rates = [each["gb_per_s"]["median"] for each in test["transfers"]]
    figures: Figures = {
        "own": rate,
        "mean": transfer["bytes"] / (executor["event_ns"] or transfer["time_ns"])["mean"],
        "sum": test["combined"]["gb_per_s"]["median"],
        "balance": min(rates) / max(rates),
        "wall": transfer["bytes"] / executor["wall_ns"]["median"],
        "traffic": rate * (len(transfer["src"]) + len(transfer["dst"])),
        "iteration_us": test["aggregate"]["time_ns"]["median"] / 1000,
        "blocks": float(transfer["sub_executors"]),
    }
    if executor["event_ns"]:
        figures["events"] = transfer["bytes"] / executor["event_ns"]["median"]
    if test["start_skew_ns"] is not None:
        figures["skew_us"] = test["start_skew_ns"] / 1000
    return figures


def trial_costs(text: str, line_seconds: Sequence[float]) -> Figures:
    """How many milliseconds longer each test `first NAME` took than the same test run just after.

    The text is xferbench's CSV. A test lasts from the previous test's line to its own.
    """
    reader = csv.DictReader(text.splitlines())
    tests = [(row, line_seconds[reader.line_num - 1]) for row in reader if row["level"] == "test"]
    figures: Figures = {}
    for (_, start), (first, middle), (again, end) in zip(tests, tests[1:], tests[2:]):
        if first["name"].startswith("first "):
            reasons = [row["reason"] or row["status"] for row in (first, again)
                       if row["status"] != "ok"]
            cost = 1000 * ((middle - start) - (end - middle))
            figures[first["name"].split()[1]] = reasons[0] if reasons else cost
    return figures
