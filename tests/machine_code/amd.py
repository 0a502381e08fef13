"""Compiles kernels for an AMD GPU, and reads the assembly."""

import re
from collections import Counter
from pathlib import Path

from kernel import COMMON_FLAGS, Access, Kernel, demangle, output_of

TARGETS = ("gfx90a", "gfx942", "gfx950")
ACCESS = re.compile(r"\tglobal_(load|store)_dword(?:x(\d))? (.*)")
# The non-temporal bit is slc on gfx90a, and nt later.
STREAMING = re.compile(r" (slc|nt)\b")
PUBLISHED = re.compile(r"s_waitcnt vmcnt\(0\).*\n(\s*(s_waitcnt|;).*\n)*\s*s_barrier"
                       r"[\s\S]*buffer_wbl2")


def registers_per_thread(threads: int) -> int:
    """A block's wavefronts are spread over four SIMDs, each with 512 registers for a lane."""
    return 512 // -(-threads // 256)


def faults_of(code: str) -> list[str]:
    faults = []
    if "s_swappc" in code:
        faults.append("calls a function")
    if "s_barrier" in code and not PUBLISHED.search(code):
        faults.append("does not await its stores before a barrier, and write them back after it")
    return faults


def read_kernel(assembly: str, metadata: str) -> Kernel:
    fields = dict(re.findall(r"^    \.(\w+): +(\S+)$", metadata, re.MULTILINE))
    code = assembly.partition(f"\n{fields['name']}:")[2].partition(".Lfunc_end")[0]
    accesses = Counter(Access(direction, 4 * int(words or 1), bool(STREAMING.search(operands)))
                       for direction, words, operands in ACCESS.findall(code))
    spilled = int(fields["vgpr_spill_count"]) + int(fields["sgpr_spill_count"])
    return Kernel(demangle(fields["name"]), int(fields["private_segment_fixed_size"]), spilled,
                  accesses, "\tflat_" in code, faults_of(code))


def compile_kernels(source: Path, target: str, tools: Path, output: Path) -> list[Kernel]:
    # Debian's HIP headers need a macro that clang no longer defines.
    output_of("clang++-22", "-x", "hip", f"--offload-arch={target}", "--cuda-device-only", "-S",
              *COMMON_FLAGS, "-DXB_HIP", "-mllvm", "-disable-promote-alloca-to-lds",
              f"--rocm-device-lib-path={tools / 'lib/amdgcn/bitcode'}",
              "-D__AMDGCN_WAVEFRONT_SIZE=64", "-include", Path(__file__).with_name("current_hip.h"),
              source, "-o", output)
    assembly = output.read_text()
    entries = assembly.partition("\namdhsa.kernels:")[2].split("\n  - .")[1:]
    return [read_kernel(assembly, entry) for entry in entries]
