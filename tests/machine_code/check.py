"""Compiles every kernel for each target, and fails if its machine code breaks a rule."""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import amd
import nvidia
from kernel import ROOT
from rules import access_faults, scratch_faults

VENDORS = {target: vendor for vendor in (nvidia, amd) for target in vendor.TARGETS}


def check(source: Path, target: str, folder: Path) -> tuple[int, list[str]]:
    """Returns the number of the file's kernels, and their faults."""
    vendor = VENDORS[target]
    kernels = vendor.compile_kernels(source, target, folder / "tools",
                                     folder / f"{source.stem}-{target}.s")
    if not kernels:
        return 0, [f"{target}: no kernel was found in {source.name}"]
    return len(kernels), sorted(
        f"{target}: {kernel.name} {fault}" for kernel in kernels
        for fault in (*scratch_faults(kernel, vendor.registers_per_thread),
                      *access_faults(kernel, source.stem), *kernel.faults))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds tools/, and is given the assembly")
    parser.add_argument("--targets", nargs="+", choices=VENDORS, default=list(VENDORS))
    parser.add_argument("--sources", nargs="+", type=Path,
                        default=sorted(ROOT.glob("src/plugins/gpu/kernels/*.cu")))
    options = parser.parse_args()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        jobs = [pool.submit(check, source, target, options.folder)
                for target in options.targets for source in options.sources]
    counts, lists = zip(*(job.result() for job in jobs))
    faults = [fault for found in lists for fault in found]
    print(*faults, f"{len(faults)} faults in {sum(counts)} kernels for {' '.join(options.targets)}",
          sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
