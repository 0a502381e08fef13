"""Runs each source of figures: a test of xferbench, or a reference."""

import argparse
import json
import re
import tempfile
from functools import partial
from pathlib import Path
from typing import Any, Callable, Dict, Iterable, List, Optional, Sequence, Tuple

import parsers
import suite
from parsers import Figures
from programs import Failure, Finished, execute
from storage import Storage
from suite import MIB, Test

KERNEL_LINK_ROUTES = ["P0->G0->G0", "G0->G0->P0"]
MPI_SAMPLES = 50  # as in reference_mpi.c
LIKWID_STEMS = {"copy": ("copy", "copy_mem"), "read": ("load",), "fill": ("store", "store_mem")}


def likwid_kernels(work: str, cpu_flags: Sequence[str], every_width: bool) -> List[str]:
    """The cached and streaming kernels that the CPU can run: the widest, unless `every_width`."""
    widths = [suffix for flag, suffix in (("avx512f", "_avx512"), ("avx", "_avx"), ("sse2", "_sse"))
              if flag in cpu_flags]
    stems = LIKWID_STEMS[work] if widths else LIKWID_STEMS[work][:1]
    return [stem + width for width in (widths + [""])[:None if every_width else 1]
            for stem in stems]


def as_plan(tests: Iterable[Test]) -> str:
    # JSON is YAML too.
    return json.dumps({"version": 1, "tests": list(tests)})


def passed(test: Test) -> Test:
    if test["status"] != "ok":
        raise Failure(test["reason"] or test["status"])
    return test


def figures_of(test: Test) -> Figures:
    return parsers.xferbench_test(passed(test))


def routes_of(test: Test) -> List[str]:
    return [f"{''.join(each['src'])}->{each['executor']}->{''.join(each['dst'])}"
            for each in test["transfers"]]


class Sources:
    """A source that gives no figures raises Failure, or what a parser raises."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.sizes = suite.Sizes(options.shrink, options.storage_mib)
        self.tests = suite.tests(self.sizes, options.threads)
        self.reports: List[Dict[str, Any]] = []
        self.nvbandwidth_version = ""
        self.preset_plans: Dict[str, str] = {}
        self.best_likwid_kernels: Dict[Tuple[str, int], List[str]] = {}
        self.storage = Storage(self)

    def measure(self, source: str, wanted: Sequence[str]) -> Figures:
        """The source's figures. Those not `wanted` may be left out."""
        sizes = self.sizes
        found: Dict[str, Callable[[], Figures]] = {
            # The path that a row does not read gets little data, to save time.
            "runtime": partial(self.own, "cuda", sizes.device, sizes.link // 16),
            "runtime-link": partial(self.own, "cuda", sizes.link, sizes.link),
            "nvbandwidth-local": partial(self.nvbandwidth, sizes.device, 3, wanted),
            "nvbandwidth-link": partial(self.nvbandwidth, sizes.link, 1, wanted),
            "nvbandwidth-opposed": partial(self.nvbandwidth, sizes.link, 1, wanted),
            "copy-probe": partial(self.probe, "copy_probe", parsers.copy_probe),
            "stream-probe": partial(self.probe, "stream_probe", parsers.stream_probe),
            "tile-probe": partial(self.probe, "tile_probe", parsers.tile_probe),
            "duplex-probe": partial(self.probe, "duplex_probe", parsers.duplex_probe),
            "process": partial(self.alone, "copy-132"),
            "lone-copy": partial(self.alone, "copy-132"),
            "lone-upload": partial(self.alone, "dma-up"),
            "start-up": self.start_up,
            "trial": self.trials,
            "transferbench": self.transferbench,
            **self.storage.measures(),
        }
        for preset in suite.PRESETS:
            found[f"preset-{preset}"] = partial(self.preset, preset)
        for count in (1, self.options.threads):
            found[f"libc-{count}"] = partial(self.own, "libc", sizes.cpu(count), count)
            for work in LIKWID_STEMS:
                found[f"likwid-{work}-{count}"] = partial(self.likwid, work, count)
        for size in sizes.messages:
            found[f"mpi-{size}"] = partial(self.by_mpi, size)
            found[f"bare-mpi-{size}"] = partial(self.bare_mpi, size)
        return self.alone(source) if source in self.tests else found[source]()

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

    def run_plan(self, text: str, output_format: str,
                 variables: Optional[Dict[str, str]] = None) -> Finished:
        with tempfile.NamedTemporaryFile("w", suffix=".yaml") as plan:
            plan.write(text)
            plan.flush()
            return execute(self.options.xferbench, plan.name, "--format", output_format,
                           "--skip-unavailable", "--continue-on-error", variables=variables,
                           timeout=self.options.timeout, time_lines=output_format == "csv")

    def xferbench(self, plan: str,
                  variables: Optional[Dict[str, str]] = None) -> Tuple[Finished, List[Test]]:
        """The process, and the tests that it reported."""
        done = self.run_plan(plan, "json", variables)
        report = json.loads(done.output) if done.output.rstrip().endswith("}") else {"tests": []}
        if not report["tests"]:
            raise Failure(done.complaint or "xferbench reported no test")
        self.reports.append(report)
        return done, report["tests"]

    def together(self, names: Sequence[str]) -> List[Test]:
        return self.xferbench(as_plan(self.tests[name] for name in names))[1]

    def alone(self, name: str) -> Figures:
        done, reported = self.xferbench(as_plan([self.tests[name]]))
        return {**figures_of(reported[0]), "seconds": done.seconds, "rss_mib": done.rss_mib}

    def with_storage(self, folder: Path, *tests: Test) -> List[Test]:
        """The results of tests in which S0 is the folder. All of them have passed."""
        _, reported = self.xferbench(as_plan(tests), {"TB_STORAGE_PATHS": str(folder)})
        return [passed(test) for test in reported]

    def preset(self, name: str) -> Figures:
        """The figures of each both-ways kernel test of a preset, named INDEX/FIGURE.

        The one-way kernel tests of the same link run too, as what they choose may carry over.
        """
        if name not in self.preset_plans:
            size = [self.sizes.link] if self.options.shrink > 1 else []
            shown = self.run(self.options.xferbench, "show", name, *size).output
            head, body = shown.split("\ntests:\n")
            kept = [test for test in re.split(r"^(?=- )", body, flags=re.M)
                    if any(route in test for route in KERNEL_LINK_ROUTES)]
            if not kept:
                raise Failure(f"{name} has no kernel test of a host link on this machine")
            self.preset_plans[name] = f"{head}\ntests:\n{''.join(kept)}"
        both_ways = [test for test in self.xferbench(self.preset_plans[name])[1]
                     if routes_of(test) == KERNEL_LINK_ROUTES]
        return {f"{index}/{figure}": value for index, test in enumerate(both_ways)
                for figure, value in figures_of(test).items()}

    def trials(self) -> Figures:
        done = self.run_plan(as_plan(suite.trial_tests(self.tests)), "csv")
        figures = parsers.trial_costs(done.output, done.line_seconds)
        return {**dict.fromkeys(suite.TRIALS, done.complaint or "not reported"), **figures}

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
        return {"seconds": done.seconds, "rss_mib": done.rss_mib, "lone-copy": done.rss_mib + 64,
                "lone-upload": done.rss_mib + 64 + self.sizes.link / MIB}

    def probe(self, option: str, parse: Callable[[str], Figures]) -> Figures:
        program = self.tool(option)
        if self.options.shrink != 1:
            raise Failure("a probe's sizes cannot shrink")
        return parse(self.run(program).output)

    def nvbandwidth(self, size: int, samples: int, cases: Sequence[str]) -> Figures:
        program = self.tool("nvbandwidth")
        if size % MIB:
            raise Failure("nvbandwidth takes only whole MiB")
        done = self.run(program, "-j", "-b", size // MIB, "-i", samples, "-t", *cases)
        self.nvbandwidth_version, figures = parsers.nvbandwidth(done.output)
        return figures

    def transferbench(self) -> Figures:
        done = self.run(self.tool("transferbench"), "cmdline", self.sizes.device,
                        "1 132 (G0->G0->G0)")
        return {**parsers.transferbench(done.output), "seconds": done.seconds}

    def likwid(self, work: str, threads: int) -> Figures:
        """Each kernel's rate, and the best as `rate`. Later calls run only that kernel."""
        program = self.tool("likwid_bench")
        total_kb = self.sizes.cpu(threads) * (2 if work == "copy" else 1) // 1000
        flags = Path("/proc/cpuinfo").read_text().split()
        rates = {}
        for kernel in (self.best_likwid_kernels.get((work, threads))
                       or likwid_kernels(work, flags, self.options.every_likwid_kernel)):
            # The tunable gives it transparent huge pages, as xferbench has (glibc 2.35 and up).
            done = self.run(program, "-t", kernel, "-i", 6 if threads == 1 else 12,
                            "-W", f"N:{total_kb}kB:{threads}",
                            variables={"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"})
            rates[kernel] = float(parsers.likwid(done.output)["rate"])
        self.best_likwid_kernels[work, threads] = [max(rates, key=rates.__getitem__)]
        return {**rates, "rate": max(rates.values())}
