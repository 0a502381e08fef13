"""Keeps the samples, judges rows by the median of their rounds' ratios, and prints the table."""

from dataclasses import dataclass, field
from math import comb
from statistics import median
from typing import Dict, Iterable, List, Optional, Sequence, Tuple

from parsers import Figures

PRECISION = 0.02


@dataclass
class Samples:
    """Figures are named SOURCE:FIGURE, and have a value for each round that gave one.

    A failure is filed under a figure or a whole source.
    """
    values: Dict[str, Dict[int, float]] = field(default_factory=dict)
    failures: Dict[str, str] = field(default_factory=dict)
    round: int = 0

    def add(self, source: str, figures: Figures) -> None:
        for name, value in figures.items():
            if isinstance(value, str):
                self.failures[f"{source}:{name}"] = value
            else:
                self.values.setdefault(f"{source}:{name}", {})[self.round] = value

    def failure(self, key: str) -> Optional[str]:
        return self.failures.get(key) or self.failures.get(key.split(":")[0])


@dataclass(frozen=True)
class Row:
    """The limits hold for the ratio, or without a reference for xferbench's own figure."""
    group: str
    label: str
    ours: str
    theirs: str = ""
    against: str = ""
    least: Optional[float] = None
    most: Optional[float] = None
    unit: str = "GB/s"
    within_interval: bool = False  # it is enough that the interval reaches `least`
    range_of: int = 0  # the figure is how many percent apart this many rounds or more lie


@dataclass(frozen=True)
class Outcome:
    row: Row
    verdict: str
    ours: Optional[float] = None
    theirs: Optional[float] = None
    ratio: Optional[float] = None
    rounds: int = 0
    interval: Optional[Tuple[float, float]] = None  # of whatever the limits hold for
    is_precise: bool = False


def interval(values: Sequence[float]) -> Optional[Tuple[float, float]]:
    """The median's 95% interval, from the values' order alone. Fewer than 6 values have none."""
    ordered, count = sorted(values), len(values)
    found, ways = None, 0
    for rank in range(count // 2):
        ways += comb(count, rank)
        if 2 * ways / 2 ** count > 0.05:
            break
        found = ordered[rank], ordered[-1 - rank]
    return found


def verdict(row: Row, figure: float, reach: Optional[Tuple[float, float]]) -> str:
    if not target(row):
        return "no target"
    if row.most is not None and figure > row.most:
        return "MISSED"
    if row.least is None or figure >= row.least:
        return "met"
    reaches = row.within_interval and reach and reach[1] >= row.least
    return "met within the interval" if reaches else "MISSED"


def judge(row: Row, samples: Samples) -> Outcome:
    """Only the rounds in which both sides gave a figure count."""
    ours, theirs = (samples.values.get(key, {}) for key in (row.ours, row.theirs))
    rounds = [index for index in ours if not row.theirs or theirs.get(index)]
    failure = samples.failure(row.ours) or samples.failure(row.theirs)
    if len(rounds) < max(1, row.range_of):
        reason = failure or (f"fewer than {row.range_of} rounds" if rounds else
                             f"no figure for {row.theirs if ours else row.ours}")
        known = [median(side.values()) if side and not row.range_of else None
                 for side in (ours, theirs)]
        return Outcome(row, f"not measured: {reason}", *known)
    values = [ours[index] / theirs[index] if row.theirs else ours[index] for index in rounds]
    if row.range_of:
        values = [100 * (max(values) / min(values) - 1)]
    figure, reach = median(values), interval(values)
    is_precise = reach is not None and all(abs(end - figure) <= PRECISION * figure for end in reach)
    words = verdict(row, figure, reach)
    if row.theirs and reach and not is_precise:
        words += f"; the interval is still wider than {PRECISION:.0%}"
    if row.within_interval and not reach:
        words += "; too few rounds for an interval"
    if failure:
        words += f"; a run failed: {failure}"
    if not row.theirs:
        return Outcome(row, words, figure, None, None, len(rounds), reach, is_precise)
    return Outcome(row, words, median(ours[index] for index in rounds),
                   median(theirs[index] for index in rounds), figure, len(rounds), reach,
                   is_precise)


def target(row: Row) -> str:
    unit = "" if row.theirs else f" {row.unit}".rstrip()
    limits = ((">=", row.least), ("<=", row.most))
    return ", ".join(f"{sign} {limit:g}{unit}" for sign, limit in limits if limit is not None)


def amount(value: Optional[float], unit: str) -> str:
    return "" if value is None else f"{value:.{1 if value >= 100 else 2}f} {unit}"


def ratio(value: Optional[float]) -> str:
    return "" if value is None else f"{value:.3f}"


def span(outcome: Outcome) -> str:
    return " to ".join(ratio(end) if outcome.row.theirs else amount(end, "").strip()
                       for end in outcome.interval or ())


def grid(lines: Iterable[Sequence[str]]) -> str:
    def cell(text: str) -> str:
        return " ".join(text.replace("|", "\\|").split())

    return "\n".join(f"| {' | '.join(map(cell, cells))} |" for cells in lines)


def markdown(outcomes: Sequence[Outcome]) -> str:
    lines: List[List[str]] = [
        ["Path", "xferbench", "Reference", "Its figure", "Ratio", "95% interval", "Rounds",
         "Target", "Result"],
        ["---", "--:", "---", "--:", "--:", "--:", "--:", "---", "---"]]
    for outcome in outcomes:
        row = outcome.row
        lines.append([row.label, amount(outcome.ours, row.unit), row.against,
                      amount(outcome.theirs, row.unit), ratio(outcome.ratio), span(outcome),
                      str(outcome.rounds or ""), target(row), outcome.verdict])
    return grid(lines)
