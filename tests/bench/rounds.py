"""One round: xferbench, then each reference that a chosen row reads."""

import argparse
import json
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any, Callable, Dict, List, Optional, Sequence, Tuple

import parsers
import suite
from parsers import Figures
from programs import Failure, Finished, execute
from suite import MIB
from table import Row, Samples

SEPARATE_RUNS = 10
MPI_SAMPLES = 50  # as in reference_mpi.c
LIKWID_STEMS = {"copy": ("copy", "copy_mem"), "read": ("load",), "fill": ("store", "store_mem")}


def likwid_kernels(work: str, cpu_flags: Sequence[str], every_width: bool) -> List[str]:
    """The cached and streaming kernels that the CPU can run: the widest, unless `every_width`."""
    widths = [suffix for flag, suffix in (("avx512f", "_avx512"), ("avx", "_avx"), ("sse2", "_sse"))
              if flag in cpu_flags]
    stems = LIKWID_STEMS[work] if widths else LIKWID_STEMS[work][:1]
    return [stem + width for width in (widths + [""])[:None if every_width else 1]
            for stem in stems]


class Bench:
    def __init__(self, options: argparse.Namespace, rows: Sequence[Row]) -> None:
        self.options = options
        self.sizes = suite.Sizes(options.shrink)
        self.tests = suite.tests(self.sizes, options.threads)
        self.keys = {key for row in rows for key in (row.ours, row.theirs) if key}
        self.sources = {key.split(":")[0] for key in self.keys}
        self.samples = Samples()
        self.reports: List[Dict[str, Any]] = []

    def round(self, index: int) -> None:
        self.step("xferbench", self.plan)
        for source, measure in self.references(index).items():
            if source in self.sources:
                self.step(source, measure)

    def references(self, index: int) -> Dict[str, Callable[[], Figures]]:
        found: Dict[str, Callable[[], Figures]] = {
            "runtime": partial(self.own, "cuda", self.sizes.device, self.sizes.link),
            "nvbandwidth-local": partial(self.nvbandwidth, "local", self.sizes.device, 3),
            "nvbandwidth-link": partial(self.nvbandwidth, "link", self.sizes.link, 1),
            "nvbandwidth-once": partial(self.nvbandwidth, "once", self.sizes.link, 5,
                                        "--loopCount=1"),
            "stream-probe": partial(self.probe, "stream_probe", parsers.stream_probe),
            "copy-probe": partial(self.probe, "copy_probe", parsers.copy_probe),
            "start-up": self.start_up,
        }
        for count in (1, self.options.threads):
            found[f"libc-{count}"] = partial(self.own, "libc", self.sizes.cpu, count)
            for work in LIKWID_STEMS if index < self.options.slow_rounds else ():
                found[f"likwid-{work}-{count}"] = partial(self.likwid, work, count)
        for size in self.sizes.messages:
            found[f"mpi-{size}"] = partial(self.by_mpi, size)
            found[f"bare-mpi-{size}"] = partial(self.bare_mpi, size)
        if index == 0:
            found["process"] = self.separate_runs
            found["process-link"] = partial(self.alone, "dma-up")
        if index < self.options.slow_rounds:
            found["transferbench"] = self.transferbench
        return found

    def step(self, source: str, measure: Callable[[], Figures]) -> None:
        start = time.monotonic()
        try:
            self.samples.add(source, measure())
        except Failure as failure:
            self.samples.failures[source] = str(failure)
        except (ValueError, LookupError, TypeError, ZeroDivisionError) as error:
            self.samples.failures[source] = f"cannot read the output of {source}: {error!r}"
        print(f"  {source}: {time.monotonic() - start:.1f} s",
              self.samples.failures.get(source, ""), file=sys.stderr)

    def run(self, program: Path, *args: object,
            variables: Optional[Dict[str, str]] = None) -> Finished:
        done = execute(program, *args, timeout=self.options.timeout, variables=variables)
        if done.complaint:
            raise Failure(done.complaint)
        return done

    def tool(self, option: str) -> Path:
        path: Optional[Path] = getattr(self.options, option)
        if path is None:
            raise Failure(f"no --{option.replace('_', '-')}")
        return path

    def xferbench(self, names: Sequence[str]) -> Tuple[Finished, Dict[str, Any]]:
        """The process, and the tests that it reported, by name."""
        with tempfile.NamedTemporaryFile("w", suffix=".yaml") as plan:
            # JSON is YAML too.
            json.dump({"version": 1, "tests": [self.tests[name] for name in names]}, plan)
            plan.flush()
            done = execute(self.options.xferbench, plan.name, "--format", "json",
                           "--skip-unavailable", "--continue-on-error",
                           timeout=self.options.timeout)
        try:
            report = json.loads(done.output)
        except ValueError:
            return done, {}
        self.reports.append(report)
        return done, {test["name"]: test for test in report["tests"]}

    def plan(self) -> Figures:
        """Runs all tests in one process. Any that it did not report is run again by itself."""
        names = [name for name in self.tests if name in self.sources]
        reported = self.xferbench(names)[1] if names else {}
        for name in names:
            if name not in reported:
                self.step(name, partial(self.alone, name))
            elif reported[name]["status"] == "ok":
                self.samples.add(name, parsers.xferbench_test(reported[name]))
            else:
                self.samples.failures[name] = reported[name]["reason"] or reported[name]["status"]
        return {}

    def alone(self, name: str) -> Figures:
        done, reported = self.xferbench([name])
        if name not in reported:
            raise Failure(done.complaint or "xferbench reported no test")
        if reported[name]["status"] != "ok":
            raise Failure(reported[name]["reason"] or reported[name]["status"])
        return {**parsers.xferbench_test(reported[name]), "seconds": done.seconds,
                "rss_mib": done.rss_mib}

    def separate_runs(self) -> Figures:
        for _ in range(SEPARATE_RUNS):
            self.samples.add("process", self.alone("copy-132"))
        rates = self.samples.values["process:own"]
        return {"range": 100 * (max(rates) / min(rates) - 1)}

    def own(self, name: str, *args: int) -> Figures:
        program = self.options.reference / f"reference-{name}"
        return parsers.reference(self.run(program, *args).output)

    def on_two_ranks(self, *command: object) -> str:
        launcher, *args = self.options.launcher
        return self.run(Path(launcher), *args, *command).output

    def by_mpi(self, size: int) -> Figures:
        report = json.loads(self.on_two_ranks(self.options.xferbench, "cmdline", size,
                                              "1 1 (R0C0->R0M0->R1C0)", "--format", "json",
                                              "--iterations", MPI_SAMPLES, "--no-cold"))
        self.reports.append(report)
        return parsers.xferbench_test(report["tests"][0])

    def bare_mpi(self, size: int) -> Figures:
        return parsers.reference(self.on_two_ranks(self.options.reference / "reference-mpi", size))

    def start_up(self) -> Figures:
        """The time and memory of starting CUDA, and the targets for xferbench's peak memory."""
        done = self.run(self.options.reference / "reference-cuda")
        return {"seconds": done.seconds, "rss_mib": done.rss_mib, "process": done.rss_mib + 64,
                "process-link": done.rss_mib + 64 + self.sizes.link / MIB}

    def probe(self, option: str, parse: Callable[[str], Figures]) -> Figures:
        program = self.tool(option)
        if self.options.shrink != 1:
            raise Failure("a probe's sizes cannot shrink")
        return parse(self.run(program).output)

    def nvbandwidth(self, part: str, size: int, samples: int, *flags: str) -> Figures:
        program = self.tool("nvbandwidth")
        if size % MIB:
            raise Failure("nvbandwidth takes only whole MiB")
        cases = sorted(key.split(":")[1] for key in self.keys
                       if key.startswith(f"nvbandwidth-{part}:"))
        done = self.run(program, "-j", "-b", size // MIB, "-i", samples, *flags, "-t", *cases)
        return parsers.nvbandwidth(done.output)

    def transferbench(self) -> Figures:
        done = self.run(self.tool("transferbench"), "cmdline", self.sizes.device,
                        "1 132 (G0->G0->G0)")
        return {**parsers.transferbench(done.output), "seconds": done.seconds}

    def likwid(self, work: str, threads: int) -> Figures:
        """Each kernel's rate, and the best as `rate`."""
        program = self.tool("likwid_bench")
        total_kb = self.sizes.cpu * (2 if work == "copy" else 1) // 1000
        flags = Path("/proc/cpuinfo").read_text().split()
        rates = {}
        for kernel in likwid_kernels(work, flags, self.options.every_likwid_kernel):
            # The tunable gives it transparent huge pages, as xferbench has (glibc 2.35 and up).
            done = self.run(program, "-t", kernel, "-i", 4 if threads == 1 else 16,
                            "-w", f"N:{total_kb}kB:{threads}",
                            variables={"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"})
            rates[kernel] = float(parsers.likwid(done.output)["rate"])
        return {**rates, "rate": max(rates.values())}
