"""What the machine code of a kernel must be like. A kernel's name says what it is meant to do."""

import re
from collections.abc import Callable, Iterator

from kernel import Access, Kernel

WORD_BYTES = {"unsigned int": 4, "uint2": 8, "uint4": 16}
MAX_UNROLL = 32
MAX_THREADS = 1024
# Without a setting, a flexible kernel serves only mixtures of shapes, in 16-byte words.
DEFAULT_UNROLLS = (2, 4)
# The registers that a flexible kernel's loops take, besides those for words and their addresses.
LOOP_REGISTERS = 48
BATCHES = {"access": 8, "blocks": 4}
LOAD_BATCH = 4
BOTH = ("load", "store")
STREAMING_BITS = {"load": 1, "store": 2}
# By the values of enum xb_shape and enum xb_access_operation. Compare-and-swap is neither.
DIRECTIONS = {"(xb_shape)0": ("store",), "(xb_shape)1": ("load",),
              "(xb_access_operation)0": ("load",), "(xb_access_operation)1": ("store",),
              "(xb_access_operation)2": (), "Reader": ("load",)}


class Purpose:
    """Reads a kernel's template arguments by their types and sizes."""

    def __init__(self, name: str) -> None:
        arguments = [argument.strip() for argument in re.split("[<,>]", name)]
        numbers = [int(word.rstrip("u")) for word in arguments if re.fullmatch(r"\d+u?", word)]
        self.is_flexible = "Flexible" in arguments
        self.width = next((WORD_BYTES[word] for word in arguments if word in WORD_BYTES), 16)
        self.directions = next((DIRECTIONS[word] for word in arguments if word in DIRECTIONS), BOTH)
        self.threads = next((number for number in numbers if number > MAX_UNROLL), MAX_THREADS)
        # Of the other numbers, the first is the unroll and the second an enum xb_temporal.
        small = iter(number for number in numbers if number <= MAX_UNROLL)
        self.unroll = next(small, 1)
        self.temporal = next(small, 0)

    def policies(self, direction: str) -> tuple[bool, ...]:
        """The values of `Access.streaming` with which the kernel must have a whole batch."""
        if self.is_flexible:
            return False, True
        return (bool(self.temporal & STREAMING_BITS[direction]),)

    def runs_by_default(self) -> bool:
        return not self.is_flexible or (self.width == 16 and self.unroll in DEFAULT_UNROLLS)


def scratch_faults(kernel: Kernel, registers_per_thread: Callable[[int], int]) -> Iterator[str]:
    """A kernel that needs a setting may spill what cannot fit in registers. No other may spill."""
    purpose = Purpose(kernel.name)
    # A sum holds two batches, and each word has an address of two registers.
    needed = 2 * purpose.unroll * (purpose.width // 4 + 2) + LOOP_REGISTERS
    excess = max(needed - registers_per_thread(purpose.threads), 0)
    allowed = 0 if purpose.runs_by_default() else 4 * excess
    if kernel.scratch_bytes > allowed:
        yield f"has {kernel.scratch_bytes} bytes of scratch memory, and may have {allowed}"
    elif kernel.spilled_registers > 0 and allowed == 0:
        yield f"spills {kernel.spilled_registers} registers"
    elif kernel.scratch_bytes > 0 and kernel.spilled_registers == 0:
        yield "keeps a variable in scratch memory, though it spills no register"


def batch_of(kernel: Kernel, file: str) -> int:
    """How many accesses of its word's width the kernel must have in each of its directions."""
    if file.startswith("stream") and "Bulk" not in kernel.name:
        return Purpose(kernel.name).unroll
    if file in BATCHES:
        return BATCHES[file]
    if "Reader" in kernel.name:
        return LOAD_BATCH
    return 1 if kernel.name == "get_kernel" else 0


def access_faults(kernel: Kernel, file: str) -> Iterator[str]:
    purpose = Purpose(kernel.name)
    batch = batch_of(kernel, file)
    # The kernels of service.cu are not timed.
    if kernel.has_generic_accesses and file != "service":
        yield "has generic accesses, which are slower than global ones"
    for direction in purpose.directions:
        for streaming in purpose.policies(direction):
            count = kernel.accesses[Access(direction, purpose.width, streaming)]
            if count < batch:
                yield (f"has {count} {'streaming' if streaming else 'plain'} {direction}s of "
                       f"{purpose.width} bytes, for a batch of {batch}")
