"""A compiled kernel, as the rules see it on either vendor's GPU."""

import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
COMMON_FLAGS = ["-O3", "-std=c++17", f"-I{ROOT / 'include'}", f"-I{ROOT / 'src'}"]


class Access(NamedTuple):
    """An instruction that accesses global memory."""

    direction: str  # "load" or "store"
    width: int  # bytes for each thread
    streaming: bool


@dataclass
class Kernel:
    name: str  # demangled, without its namespace and parameters
    scratch_bytes: int  # of each thread, in what NVIDIA calls local memory
    spilled_registers: int
    accesses: Counter[Access]
    has_generic_accesses: bool  # which AMD calls flat
    faults: list[str]  # those that only one vendor's code can have


def output_of(*command: str | Path) -> str:
    """Returns both of a command's streams, or ends the check with them if it fails."""
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stdout}")
    return done.stdout


def demangle(symbol: str) -> str:
    name = output_of("c++filt", "--no-params", symbol).strip()
    return name.replace("(anonymous namespace)::", "").replace("trivial_", "")
