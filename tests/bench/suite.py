"""What is measured: xferbench's tests, and the rows that compare them with references."""

from typing import Any, Dict, Iterator, List, Union

from table import Row

MIB, GIB = 1 << 20, 1 << 30
GROUPS = ("blocks", "copy", "stream", "link", "unaligned", "large", "cpu", "latency", "process",
          "mpi")
BLOCK_COUNTS = (1, 4, 8, 16, 32, 132)
WAYS = {"up": "host_to_device", "down": "device_to_host"}
PASSES = (("link", "nvbandwidth"), ("once", "nvbandwidth, one pass"))
SHAPES = {"copy": (1, 1), "read": (1, 0), "fill": (0, 1), "sum2": (2, 1), "sum4": (4, 1),
          "sum8": (8, 1), "broadcast2": (1, 2), "broadcast4": (1, 4)}
WORDS = {"sum2": "sum of 2", "sum4": "sum of 4", "sum8": "sum of 8",
         "broadcast2": "broadcast to 2", "broadcast4": "broadcast to 4"}

Test = Dict[str, Any]

NOTES = """\
- GPU rates against a probe, nvbandwidth or `cudaMemcpyAsync` are by events on both sides, at equal
  sizes. xferbench has its default settings and verifies, but takes 200 samples in the 4 KiB and
  skew tests, and 5 after one warm-up in the large CPU tests.
- nvbandwidth queues 16 copies between its events and xferbench one, which favours nvbandwidth.
- Both ways by DMA is the named direction's rate while twice the bytes go the other way. Both ways
  by kernel is the rate of each direction, with half the bytes and 4 blocks for each.
- nvbandwidth's kernels repeat their work 16 times in one launch, of which caches can serve a part,
  so they are also run with `--loopCount 1`.
- likwid-bench's figure is that of its best kernel among those tried, halved for a copy.
- Both sides of an MPI row are timed by the sender, up to the receiver's acknowledgement.
  Both take 50 samples from the same buffers (`--no-cold`), and ask for huge pages only for 2 MiB
  or more."""


class Sizes:
    def __init__(self, shrink: int) -> None:
        self.blocks = 256 * MIB // shrink
        self.device = GIB // shrink
        self.link = 256 * MIB // shrink
        self.large = 20 * GIB // shrink
        self.cpu = 512 * MIB // shrink
        self.messages = (64 * MIB // shrink, MIB // shrink)


def spell(size: int) -> str:
    unit, name = next(pair for pair in ((GIB, "GiB"), (MIB, "MiB"), (1, "B")) if size >= pair[0])
    return f"{size / unit:g} {name}"


def shaped(work: str, device: str, count: Union[int, str], size: int) -> Test:
    sources, destinations = SHAPES[work]
    return {"src": device * sources or "N", "executor": device, "dst": device * destinations or "N",
            "sub_executors": count, "bytes": size}


def link(way: str, executor: str, size: int) -> Test:
    src, dst = ("P0", "G0") if way == "up" else ("G0", "P0")
    return {"src": src, "executor": executor, "dst": dst, "bytes": size,
            "sub_executors": 4 if executor == "G0" else 1}


def tests(sizes: Sizes, threads: int) -> Dict[str, Test]:
    """Every test by name. Only those that a chosen row reads are run."""
    found: Dict[str, Test] = {}

    def add(name: str, *transfers: Test, **settings: int) -> None:
        found[name] = {"name": name, "transfers": list(transfers), "settings": settings}

    for count in BLOCK_COUNTS:
        add(f"blocks-{count}", shaped("copy", "G0", count, sizes.blocks))
    for work in SHAPES:
        add(f"{work}-best", shaped(work, "G0", "best", sizes.device))
        add(f"{work}-132", shaped(work, "G0", 132, sizes.device))
        for count in (1, threads):
            add(f"cpu-{work}-{count}", shaped(work, "C0", count, sizes.cpu), warmups=1,
                iterations=5)
    add("offset", shaped("copy", "G0", "best", sizes.device), byte_offset=4)
    add("odd", shaped("copy", "G0", "best", sizes.device - 4))
    add("large", shaped("copy", "G0", "best", sizes.large))
    for way, back in (("up", "down"), ("down", "up")):
        add(f"dma-{way}", link(way, "D0", sizes.link))
        add(f"dma-{way}-opposed", link(way, "D0", sizes.link), link(back, "D0", 2 * sizes.link))
        add(f"kernel-{way}", link(way, "G0", sizes.link))
    add("kernel-both", *(link(way, "G0", sizes.link // 2) for way in WAYS))
    add("small-kernel", shaped("copy", "G0", 1, 4096), iterations=200)
    add("small-cpu", shaped("copy", "C0", 2, 4096), iterations=200)
    add("skew", shaped("copy", "G0", 4, 4096), link("up", "D0", 4096),
        shaped("copy", "C0", 1, 4096), iterations=200)
    return found


def device_rows(sizes: Sizes) -> Iterator[Row]:
    size, best = spell(sizes.device), "copy-best:events"
    for count in BLOCK_COUNTS:
        yield Row("blocks", f"Kernel copy, {spell(sizes.blocks)}, blocks: {count}",
                  f"blocks-{count}:events", f"copy-probe:256/{count}", "probe", 0.98)
    label = f"Kernel copy, {size}, best count"
    yield Row("copy", label, best, "runtime:copy", "cudaMemcpyAsync", 1)
    yield Row("copy", label, best, "nvbandwidth-local:device_local_copy", "nvbandwidth", 1)
    for clock in ("events", "wall"):
        # The kernel's own span lies within both of the others.
        yield Row("copy", "The same by the in-kernel clock", "copy-best:own", f"copy-best:{clock}",
                  f"itself, by {clock}", 0.999, 1.03)
    for work in ("read", "fill", "sum2"):
        for count, words in (("132", "132 blocks"), ("best", "best count")):
            yield Row("stream", f"Device {WORDS.get(work, work)}, {size}, {words}",
                      f"{work}-{count}:events", f"stream-probe:{work}/{count}", "probe", 0.98)
    for work in ("sum4", "sum8", "broadcast2", "broadcast4"):
        yield Row("stream", f"Device {WORDS[work]}, traffic", f"{work}-best:traffic",
                  "copy-best:traffic", "own copy", 0.9)
    for name, words in (("offset", "BYTE_OFFSET=4"), ("odd", f"{size} less 4 bytes")):
        yield Row("unaligned", f"Kernel copy, {words}", f"{name}:events", best, "aligned", 0.9)
    yield Row("large", f"Kernel copy, {spell(sizes.large)}", "large:events", best, size, 0.97)


def link_rows(sizes: Sizes) -> Iterator[Row]:
    size = spell(sizes.link)
    for way, case in WAYS.items():
        path = f"{case.replace('_', ' ').capitalize()}, {size}"
        for suffix, infix, words in (("", "", ""), ("-opposed", "_bidirectional", ", both ways")):
            # A DMA transfer's own time is by its events.
            label, ours = f"{path}, DMA{words}", f"dma-{way}{suffix}:own"
            yield Row("link", label, ours, f"nvbandwidth-link:{case}{infix}_memcpy_ce",
                      "nvbandwidth", 0.99)
            yield Row("link", label, ours, f"runtime:{way}{suffix}", "cudaMemcpyAsync")
        for source, tool in PASSES:
            yield Row("link", f"{path}, 4 blocks", f"kernel-{way}:events",
                      f"nvbandwidth-{source}:{case}_memcpy_sm", tool, 0.99)
    for source, tool in PASSES:
        yield Row("link", f"Both ways, {size}, 4 blocks each", "kernel-both:events",
                  f"nvbandwidth-{source}:host_to_device_bidirectional_memcpy_sm", tool, 0.99)


def cpu_rows(sizes: Sizes, threads: int) -> Iterator[Row]:
    for count in sorted({1, threads}):
        where = f"{spell(sizes.cpu)}, threads: {count}"
        for work, function in (("copy", "memcpy"), ("read", ""), ("fill", "memset")):
            label, ours = f"CPU {work}, {where}", f"cpu-{work}-{count}:own"
            yield Row("cpu", label, ours, f"likwid-{work}-{count}:rate", "likwid-bench", 0.98)
            if function:
                yield Row("cpu", label, ours, f"libc-{count}:{work}", function, 0.98)
        yield Row("cpu", f"CPU sum of 2, {where}, traffic", f"cpu-sum2-{count}:traffic",
                  f"cpu-copy-{count}:traffic", "own copy", 0.9)


def overhead_rows(sizes: Sizes) -> Iterator[Row]:
    for label, ours, most in (("Iteration of 4 KiB, kernel", "small-kernel:iteration_us", 15),
                              ("Iteration of 4 KiB, 2 CPU threads", "small-cpu:iteration_us", 2),
                              ("Start skew of kernel, DMA and CPU", "skew:skew_us", 5)):
        yield Row("latency", label, ours, most=most, unit="us")
    copy = f"{spell(sizes.device)} copy by 132 blocks"
    label = f"Whole process, {copy}"
    yield Row("process", label, "process:seconds", most=0.8, unit="s")
    yield Row("process", label, "process:seconds", "start-up:seconds", "CUDA start-up", unit="s")
    yield Row("process", label, "process:seconds", "transferbench:seconds", "TransferBench",
              unit="s")
    yield Row("process", "Its rate", "process:events", "transferbench:rate", "TransferBench")
    yield Row("process", "Ten such runs, highest median over lowest", "process:range", most=1,
              unit="%")
    for source, words in (("process", copy), ("process-link", f"{spell(sizes.link)} upload")):
        yield Row("process", f"Peak RSS, {words}", f"{source}:rss_mib", f"start-up:{source}",
                  "runtime + host buffers + 64 MiB", most=1, unit="MiB")


def mpi_rows(sizes: Sizes) -> Iterator[Row]:
    for size in sizes.messages:
        yield Row("mpi", f"Executor M, {spell(size)}, host memory", f"mpi-{size}:own",
                  f"bare-mpi-{size}:send", "MPI_Send and MPI_Recv", 0.95)


def rows(sizes: Sizes, threads: int) -> List[Row]:
    return [*device_rows(sizes), *link_rows(sizes), *cpu_rows(sizes, threads),
            *overhead_rows(sizes), *mpi_rows(sizes)]
