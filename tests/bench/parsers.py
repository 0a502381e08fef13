"""Turns each program's output into named figures. Rates are GB/s, each byte counted once.

Output in another layout raises ValueError, LookupError or TypeError.
"""

import json
import re
from typing import Any, Dict, Union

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


def nvbandwidth(text: str) -> Figures:
    """GPU 0's figure in each test case of the JSON. The case's sum would cover every GPU."""
    report = json.JSONDecoder().raw_decode(text, text.index("{"))[0]["nvbandwidth"]
    return {case["name"]: float(case["bandwidth_matrix"][0][0]) if case["status"] == "Passed"
            else f"nvbandwidth: {case['status']}" for case in report["testcases"]}


def transferbench(text: str) -> Figures:
    return {"rate": float(re.findall(r"Executor: GPU \d+ *[|│] *([\d.]+) GB/s", text)[0])}


def likwid(text: str) -> Figures:
    """likwid-bench's rate, halved for a copy because it counts both reads and writes."""
    streams = 2 if re.findall(r"^Test: (\w+)", text, re.M)[0].startswith("copy") else 1
    return {"rate": float(re.findall(r"^MByte/s:\s*([\d.]+)", text, re.M)[0]) / 1000 / streams}


def xferbench_test(test: Dict[str, Any]) -> Figures:
    """The first transfer's rate by each clock, and the test's times. The test must be verified."""
    transfer, executor = test["transfers"][0], test["executors"][0]
    rate = transfer["bytes"] / transfer["time_ns"]["median"]
    figures: Figures = {
        "own": rate,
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
