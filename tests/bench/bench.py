#!/usr/bin/env python3
"""Measures xferbench beside its references, round by round, and judges it by its targets.

Build the target `bench` first. A row whose program is absent or fails shows the reason.
The exit code is 0 whenever the table is printed, whatever it says.
"""

import argparse
import json
import os
import shlex
from dataclasses import asdict
from pathlib import Path
from typing import List, Optional

import suite
import table
from rounds import Bench
from sources import Sources


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive whole number")
    return int(text)


def groups(text: str) -> List[str]:
    known = {"all": list(suite.GROUPS), "storage": list(suite.STORAGE_GROUPS),
             **{name: [name] for name in suite.GROUPS}}
    for name in text.split(","):
        if name not in known:
            raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(known)}")
    return list(dict.fromkeys(group for name in text.split(",") for group in known[name]))


def folder(text: str) -> Path:
    """Nothing but a folder is taken, since the peers write to what they are given."""
    path = Path(text).resolve()
    if not path.is_dir():
        raise argparse.ArgumentTypeError(f"'{text}' is not a folder")
    if "," in str(path):
        raise argparse.ArgumentTypeError(f"'{path}' has a comma, which separates storage paths")
    return path


def program(text: str) -> Path:
    """A bare name is looked for here, and then on the PATH."""
    return Path(text).resolve() if Path(text).is_file() else Path(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--xferbench", type=program, default="build/xferbench", metavar="PATH")
    add("--reference", type=Path, metavar="FOLDER",
        help="where the reference-* programs lie (default: beside xferbench)")
    for tool in ("nvbandwidth", "transferbench", "likwid-bench", "copy-probe", "stream-probe",
                 "tile-probe", "duplex-probe", "fio", "gdsio"):
        add(f"--{tool}", type=program, metavar="PATH")
    add("--storage", type=folder, metavar="FOLDER",
        help="on the disk of the storage rows; nothing is left in it")
    add("--storage-mib", type=positive, default=suite.DISK_MIB, metavar="MIB",
        help="the size of their file, a power of 2 (default: %(default)s)")
    add("--launcher", type=shlex.split, default="mpirun -np 2", metavar="COMMAND",
        help="starts two ranks for the mpi rows (default: %(default)s)")
    add("--rounds", type=positive, metavar="N",
        help="of each group (default: 1 to 10, by the group)")
    add("--seconds", type=positive, metavar="S",
        help="how long each group may go on for intervals within 2%% (default: "
             f"{suite.GROUPS['link'].seconds} for link, unless --rounds is given)")
    add("--every-likwid-kernel", action="store_true",
        help="try each vector width that the CPU has, not only the widest")
    usual = [name for name, group in suite.GROUPS.items() if group.is_default]
    add("--only", type=groups, default=usual, metavar="GROUP,...",
        help=f"all, storage (disk-* and cufile), or some of {', '.join(suite.GROUPS)} "
             f"(default: {', '.join(usual)})")
    add("--threads", type=positive, default=len(os.sched_getaffinity(0)), metavar="N",
        help="of the CPU rows with many threads (default: every CPU)")
    add("--shrink", type=int, choices=[1 << n for n in range(15)], default=1, metavar="N",
        help="divide the sizes by this power of 2, to try the command out")
    add("--timeout", type=positive, default=40, metavar="SECONDS",
        help="for each program (default: 40)")
    add("--json", type=argparse.FileType("w"), metavar="FILE",
        help="also write the rows, every sample and xferbench's own reports")
    options = parser.parse_args()
    if options.storage_mib & (options.storage_mib - 1):
        parser.error("--storage-mib must be a power of 2, so that every job divides the file")
    options.reference = (options.reference or options.xferbench.parent).resolve()
    return options


def gpu_name(sources: Sources) -> Optional[str]:
    return next((gpu["name"] for report in sources.reports for gpu in report["machine"]["gpus"]),
                None)


def heading(sources: Sources) -> str:
    parts = [gpu_name(sources) or "no GPU"]
    for report in sources.reports[:1]:
        parts.append(report["machine"]["cpu_model"] or "unknown CPU")
        if report["simulated"]:
            parts.append("SIMULATED, so the GPU figures say nothing of hardware")
    if sources.nvbandwidth_version:
        parts.append(f"nvbandwidth {sources.nvbandwidth_version}")
    parts += sources.storage.facts.values()
    if sources.options.shrink > 1:
        parts.append(f"sizes divided by {sources.options.shrink}, so the targets do not apply")
    return "; ".join(parts)


def main() -> None:
    options = parse_options()
    sources = Sources(options)
    bench = Bench(sources)
    outcomes = []
    for name in options.only:
        group = suite.GROUPS[name]
        bench.run(suite.rows(sources.sizes, options.threads, name), options.rounds or group.rounds,
                  options.seconds or (0 if options.rounds else group.seconds))
        outcomes += [table.judge(row, bench.samples) for row in
                     suite.rows(sources.sizes, options.threads, name, gpu_name(sources) or "")]
    if options.json:
        with options.json as file:
            json.dump({"heading": heading(sources),
                       "rows": [asdict(outcome) for outcome in outcomes],
                       "samples": bench.samples.values, "failures": bench.samples.failures,
                       "reports": sources.reports}, file)
    print(heading(sources), table.markdown(outcomes), suite.NOTES, sep="\n\n")


if __name__ == "__main__":
    main()
