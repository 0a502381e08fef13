#!/usr/bin/env python3
"""Prints one short table of the rows with targets, from several --json files of bench.py."""

import argparse
import json
from typing import Dict, List, Sequence, Tuple

import table
from table import Outcome, Row


def cell(outcome: Outcome) -> str:
    if not outcome.rounds:
        return "not measured"
    text = table.amount(outcome.ours, outcome.row.unit)
    if outcome.row.theirs:
        text += f", {table.ratio(outcome.ratio)}"
        text += f" ({table.span(outcome)})" if outcome.interval else ""
    return f"{text} MISSED" if outcome.verdict.startswith("MISSED") else text


def combined(runs: Sequence[Dict]) -> str:
    found: Dict[Tuple[str, str], Dict[int, Outcome]] = {}
    for column, run in enumerate(runs):
        for saved in run["rows"]:
            row = Row(**saved["row"])
            if table.target(row):
                outcome = Outcome(**{**saved, "row": row})
                found.setdefault((row.label, row.against), {})[column] = outcome
    lines: List[List[str]] = [
        ["Path", "Reference", "Target", *(run["heading"].split(";")[0] for run in runs)],
        ["---"] * (3 + len(runs))]
    for names, outcomes in found.items():
        targets = dict.fromkeys(table.target(outcome.row) for outcome in outcomes.values())
        lines.append([*names, " / ".join(targets),
                      *(cell(outcomes[column]) if column in outcomes else "not measured"
                        for column in range(len(runs)))])
    return "\n\n".join([*(run["heading"] for run in runs), table.grid(lines)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=argparse.FileType(), nargs="+", metavar="FILE")
    print(combined([json.load(file) for file in parser.parse_args().files]))


if __name__ == "__main__":
    main()
