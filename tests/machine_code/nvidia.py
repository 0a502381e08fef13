"""Compiles kernels for an NVIDIA GPU, and reads the disassembled binary."""

import os
import re
from collections import Counter
from pathlib import Path

from kernel import COMMON_FLAGS, Access, Kernel, demangle, output_of

TARGETS = ("sm_90", "sm_100", "sm_120")
PROPERTIES = re.compile(r"Function properties for (\w+)\n"
                        r" *(\d+) bytes stack frame, (\d+) bytes spill stores.*\n"
                        r".*Used (\d+) registers")
ACCESS = re.compile(r"\b(LDG|STG)((?:\.\w+)+) ")
GENERIC = re.compile(r"\b(LD|ST|ATOM)\.E\b")
WIDTHS = {"U8": 1, "S8": 1, "U16": 2, "S16": 2, "64": 8, "128": 16}


def registers_per_thread(threads: int) -> int:
    return min(65536 // threads, 255)


def access_of(opcode: str, suffixes: list[str]) -> Access:
    width = next((WIDTHS[suffix] for suffix in suffixes if suffix in WIDTHS), 4)
    # EF stands for "evict first".
    return Access("load" if opcode == "LDG" else "store", width, "EF" in suffixes)


def faults_of(name: str, code: str, registers: int) -> list[str]:
    faults = []
    # The compiler's own routines, such as division, lie within the kernel and have relative calls.
    if "CALL.ABS" in code:
        faults.append("calls into the driver")
    if "Bulk" in name and not ("UBLKCP.S.G" in code and "UBLKCP.G.S" in code):
        faults.append("lacks a bulk load or a bulk store")
    # Registers are given out in eights.
    if name.startswith("load_kernel") and registers <= registers_per_thread(1024) - 8:
        faults.append(f"leaves room on its SM, with only {registers} registers")
    return faults


def read_kernel(assembly: str, symbol: str, stack_bytes: str, spill_bytes: str,
                registers: str) -> Kernel:
    name = demangle(symbol)
    code = assembly.partition(f"\n.text.{symbol}:")[2].partition("\t.section")[0]
    accesses = Counter(access_of(opcode, suffixes.split("."))
                       for opcode, suffixes in ACCESS.findall(code))
    return Kernel(name, int(stack_bytes), int(spill_bytes) // 4, accesses,
                  bool(GENERIC.search(code)), faults_of(name, code, int(registers)))


def compile_kernels(source: Path, target: str, tools: Path, output: Path) -> list[Kernel]:
    binary = output.with_suffix(".cubin")
    report = output_of(os.environ.get("CUDACXX", "nvcc"), f"-arch={target}", "-cubin",
                       *COMMON_FLAGS, "-DXB_CUDA", "--resource-usage", source, "-o", binary)
    assembly = output_of(tools / "bin/nvdisasm", "--print-code", "--no-dataflow", binary)
    output.write_text(assembly)
    return [read_kernel(assembly, *found) for found in PROPERTIES.findall(report)]
