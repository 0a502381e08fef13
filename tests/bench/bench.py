#!/usr/bin/env python3
"""Measures xferbench beside its references, round by round, and prints a table of medians.

Build the target `bench` first. A row whose program is absent or fails shows the reason.
The exit code is 0 whenever the table is printed, whatever it says.
"""

import argparse
import json
import os
import shlex
import sys
from dataclasses import asdict
from pathlib import Path
from typing import List

import suite
import table
from rounds import Bench


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive whole number")
    return int(text)


def groups(text: str) -> List[str]:
    for name in text.split(","):
        if name not in suite.GROUPS:
            raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(suite.GROUPS)}")
    return text.split(",")


def program(text: str) -> Path:
    """A bare name is looked for here, and then on the PATH."""
    return Path(text).resolve() if Path(text).is_file() else Path(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--xferbench", type=program, default="build/xferbench", metavar="PATH")
    add("--reference", type=Path, metavar="FOLDER",
        help="where the reference-* programs lie (default: beside xferbench)")
    for tool in ("nvbandwidth", "transferbench", "likwid-bench", "copy-probe", "stream-probe"):
        add(f"--{tool}", type=program, metavar="PATH")
    add("--launcher", type=shlex.split, default="mpirun -np 2", metavar="COMMAND",
        help="starts two ranks for the mpi rows (default: %(default)s)")
    add("--rounds", type=positive, default=3, metavar="N", help="default: 3")
    add("--slow-rounds", type=positive, default=1, metavar="N",
        help="how many of the rounds include likwid-bench and TransferBench (default: 1)")
    add("--every-likwid-kernel", action="store_true",
        help="try each vector width that the CPU has, not only the widest")
    add("--only", type=groups, default=suite.GROUPS, metavar="GROUP,...",
        help=", ".join(suite.GROUPS))
    add("--threads", type=positive, default=len(os.sched_getaffinity(0)), metavar="N",
        help="of the CPU rows with many threads (default: every CPU)")
    add("--shrink", type=int, choices=[1 << n for n in range(15)], default=1, metavar="N",
        help="divide the sizes by this power of 2, to try the command out")
    add("--timeout", type=positive, default=40, metavar="SECONDS",
        help="for each program (default: 40)")
    add("--json", type=argparse.FileType("w"), metavar="FILE",
        help="also write the rows, every sample and xferbench's own reports")
    options = parser.parse_args()
    options.reference = (options.reference or options.xferbench.parent).resolve()
    return options


def heading(bench: Bench) -> str:
    options = bench.options
    parts = []
    for report in bench.reports[:1]:
        parts += [gpu["name"] for gpu in report["machine"]["gpus"][:1]]
        parts.append(report["machine"]["cpu_model"] or "unknown CPU")
        if report["simulated"]:
            parts.append("SIMULATED, so the GPU figures say nothing of hardware")
    if options.shrink > 1:
        parts.append(f"sizes divided by {options.shrink}, so the targets do not apply")
    parts.append(f"rounds: {options.rounds}, of which {min(options.rounds, options.slow_rounds)}"
                 " with likwid-bench and TransferBench")
    return "; ".join(parts)


def main() -> None:
    options = parse_options()
    rows = [row for row in suite.rows(suite.Sizes(options.shrink), options.threads)
            if row.group in options.only]
    bench = Bench(options, rows)
    for index in range(options.rounds):
        print(f"round {index + 1} of {options.rounds}", file=sys.stderr)
        bench.round(index)
    outcomes = [table.judge(row, bench.samples) for row in rows]
    print(heading(bench), table.markdown(outcomes), suite.NOTES, sep="\n\n")
    if options.json:
        with options.json as file:
            json.dump({"rows": [asdict(outcome) for outcome in outcomes],
                       "samples": bench.samples.values, "failures": bench.samples.failures,
                       "reports": bench.reports}, file)


if __name__ == "__main__":
    main()
