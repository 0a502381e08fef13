"""Takes turns between xferbench and its references, so that a drift in speed meets both alike."""

import sys
import time
from collections import Counter
from functools import partial
from typing import Callable, Dict, List, Sequence

from parsers import Figures
from programs import Failure
from sources import Sources, figures_of
from table import Row, Samples, judge

MOST_FAILURES = 2


class Bench:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.samples = Samples()
        self.failure_counts: Dict[str, int] = Counter()

    def run(self, rows: Sequence[Row], rounds: int, seconds: float) -> None:
        """Runs `rounds`, and then more until each ratio is precise or one would pass `seconds`."""
        wanted: Dict[str, List[str]] = {}
        for key in dict.fromkeys(key for row in rows for key in (row.ours, row.theirs) if key):
            source, figure = key.split(":")
            wanted.setdefault(source, []).append(figure)
        # GPU tests share a process, to save starts. A CPU test stays next to its slow reference.
        shared = [name for name in wanted
                  if name in self.sources.tests and not name.startswith("cpu-")]
        turns = [partial(self.together, shared)] if shared else []
        turns += [partial(self.step, source, partial(self.sources.measure, source, figures))
                  for source, figures in wanted.items() if source not in shared]
        start, done = time.monotonic(), 0
        while done < rounds or ((time.monotonic() - start) * (done + 1) / done <= seconds
                                and not self.is_precise(rows)):
            done += 1
            self.samples.round += 1
            print(f"{rows[0].group}, round {done}", file=sys.stderr)
            for turn in turns if done % 2 else reversed(turns):
                turn()

    def is_precise(self, rows: Sequence[Row]) -> bool:
        """Whether each ratio that the last round measured is precise."""
        return all(judge(row, self.samples).is_precise for row in rows
                   if all(self.samples.round in self.samples.values.get(key, {})
                          for key in (row.ours, row.theirs)))

    def step(self, source: str, measure: Callable[[], Figures]) -> None:
        """Files the source's figures or its failure. One that hangs or fails again is given up."""
        if self.failure_counts[source] >= MOST_FAILURES:
            return
        start, failure = time.monotonic(), ""
        try:
            self.samples.add(source, measure())
        except Failure as error:
            failure = str(error)
        except (ValueError, LookupError, TypeError, ZeroDivisionError) as error:
            failure = f"cannot read the output of {source}: {error!r}"
        seconds = time.monotonic() - start
        if failure:
            self.samples.failures[source] = failure
            hung = seconds >= self.sources.options.timeout
            self.failure_counts[source] += MOST_FAILURES if hung else 1
        if failure or seconds >= 0.05:
            print(f"  {source}: {seconds:.1f} s", failure, file=sys.stderr)

    def together(self, names: Sequence[str]) -> None:
        """Runs tests in one process. Any that it did not report is run again by itself."""
        names = [name for name in names if self.failure_counts[name] < MOST_FAILURES]
        reported = {}

        def run() -> Figures:
            reported.update({test["name"]: test for test in self.sources.together(names)})
            return {}

        if names:
            self.step(" ".join(names), run)
        for name in names:
            self.step(name, partial(figures_of, reported[name]) if name in reported
                      else partial(self.sources.alone, name))
