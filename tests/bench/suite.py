"""What is measured: xferbench's tests, and the rows that compare them with references."""

from dataclasses import dataclass
from typing import Any, Dict, Iterator, List, Union

from table import Row


@dataclass(frozen=True)
class Group:
    """Rows whose programs take turns. After `rounds`, they go on until precise, for `seconds`."""
    rounds: int
    seconds: int = 0
    is_default: bool = True


KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
DISK_MIB = 1024  # as in the nvme preset
DISK_PASSES = 4  # few, so that the programs of a round meet the disk in the same state
STORAGE_GROUPS = {**dict.fromkeys(("disk-read", "disk-write", "disk-random", "disk-gpu"), Group(6)),
                  "cufile": Group(1)}
SEPARATE_RUNS = 10
# An interval needs six rounds. The rates within a GPU are steady enough to do without one.
GROUPS = {"copy": Group(3), "blocks": Group(3), "stream": Group(2), "both": Group(6),
          "link": Group(6, 180), "cpu": Group(6), "process": Group(SEPARATE_RUNS),
          "trial": Group(3), **STORAGE_GROUPS,
          **dict.fromkeys(("shapes", "unaligned", "large", "opposed", "libc", "latency",
                           "footprint", "mpi"), Group(3, is_default=False))}
BLOCK_COUNTS = (1, 4, 8, 16, 32)
WAYS = {"up": "host_to_device", "down": "device_to_host"}
BOTH_WAYS_COUNTS = (4, 16)
# What to call each test of a preset in which kernels use GPU 0's host link both ways.
PRESETS = {"overview": ("overview",), "links": ("links", "links, all GPUs")}
TRIALS = {"copy-132": "device copy, 132 blocks", "blocks-16": "device copy, 16 blocks",
          "read-132": "device read", "fill-132": "device fill", "sum2-132": "device sum of 2",
          "kernel-up": "host to device", "kernel-down": "device to host", "both-16": "both ways"}
SHAPES = {"copy": (1, 1), "read": (1, 0), "fill": (0, 1), "sum2": (2, 1), "sum4": (4, 1),
          "sum8": (8, 1), "broadcast2": (1, 2), "broadcast4": (1, 4)}
WORDS = {"sum2": "sum of 2", "sum4": "sum of 4", "sum8": "sum of 8",
         "broadcast2": "broadcast to 2", "broadcast4": "broadcast to 4"}

Test = Dict[str, Any]

NOTES = """\
- A ratio is the median of the ratios within each round. The order of the programs alternates.
- Rates within a GPU and one way on its link are by events on both sides, at equal sizes. xferbench
  has its default settings and verifies, but takes 200 samples in the 4 KiB and skew tests.
- The copy and stream probes start their events on an idle GPU, so their times include a launch's
  submission, which favours xferbench. The tile probe and `cudaMemcpyAsync` do not.
- nvbandwidth on the link and likwid-bench give all their bytes over all their time, so xferbench's
  figure beside them is its mean. likwid-bench's is that of its best kernel, halved for a copy.
- Both ways by kernel is all bytes over one time, by the in-kernel clock on both sides. The probe's
  figure is the best of many noisy lines, which favours the probe.
- A trial's cost is how much longer a test takes than its repeat in the same process, after one with
  a given kernel has made the buffers.
- Both ways by DMA is the named direction's rate while twice the bytes go the other way.
- Both sides of an MPI row are timed by the sender, up to the receiver's acknowledgement.
  Both take 50 samples from the same buffers (`--no-cold`), and ask for huge pages only for 2 MiB
  or more.
- Storage rates are all bytes over all time on both sides, with direct I/O. A write includes its
  flush. A job is given as threads x requests in flight in each x request size."""


class Sizes:
    def __init__(self, shrink: int, disk_mib: int = DISK_MIB) -> None:
        self.blocks = 256 * MIB // shrink
        self.device = GIB // shrink
        self.link = 256 * MIB // shrink
        self.large = 20 * GIB // shrink
        self.thread = 512 * MIB // shrink
        self.messages = (64 * MIB // shrink, MIB // shrink)
        self.disk = max(disk_mib // shrink, 1) * MIB
        self.disk_random = self.disk // 4  # small requests are that much slower

    def cpu(self, threads: int) -> int:
        """Many threads get much of a large cache, which only xferbench would flush."""
        return self.thread * min(threads, 4)


def spell(size: int) -> str:
    unit, name = next(pair for pair in ((GIB, "GiB"), (MIB, "MiB"), (1, "B")) if size >= pair[0])
    return f"{size / unit:g} {name}"


def shaped(work: str, device: str, count: Union[int, str], size: int) -> Test:
    sources, destinations = SHAPES[work]
    return {"src": device * sources or "N", "executor": device, "dst": device * destinations or "N",
            "sub_executors": count, "bytes": size}


def link(way: str, executor: str, size: int, blocks: int = 4) -> Test:
    src, dst = ("P0", "G0") if way == "up" else ("G0", "P0")
    return {"src": src, "executor": executor, "dst": dst, "bytes": size,
            "sub_executors": blocks if executor == "G0" else 1}


def tests(sizes: Sizes, threads: int) -> Dict[str, Test]:
    """Every test by name. Only those that a chosen row reads are run."""
    found: Dict[str, Test] = {}

    def add(name: str, *transfers: Test, **settings: Union[int, str]) -> None:
        found[name] = {"name": name, "transfers": list(transfers), "settings": settings}

    for count in BLOCK_COUNTS:
        add(f"blocks-{count}", shaped("copy", "G0", count, sizes.blocks))
    for work in SHAPES:
        add(f"{work}-best", shaped(work, "G0", "best", sizes.device))
        add(f"{work}-132", shaped(work, "G0", 132, sizes.device))
        for count in (1, threads):
            add(f"cpu-{work}-{count}", shaped(work, "C0", count, sizes.cpu(count)))
    add("offset", shaped("copy", "G0", "best", sizes.device), byte_offset=4)
    add("odd", shaped("copy", "G0", "best", sizes.device - 4))
    add("large", shaped("copy", "G0", "best", sizes.large))
    for way, back in (("up", "down"), ("down", "up")):
        add(f"dma-{way}", link(way, "D0", sizes.link))
        add(f"dma-{way}-opposed", link(way, "D0", sizes.link), link(back, "D0", 2 * sizes.link))
        add(f"kernel-{way}", link(way, "G0", sizes.link))
    for count in BOTH_WAYS_COUNTS:
        add(f"both-{count}", *(link(way, "G0", sizes.link, count) for way in WAYS), saturate="on")
    add("small-kernel", shaped("copy", "G0", 1, 4096), iterations=200)
    add("small-cpu", shaped("copy", "C0", 2, 4096), iterations=200)
    add("skew", shaped("copy", "G0", 4, 4096), link("up", "D0", 4096),
        shaped("copy", "C0", 1, 4096), iterations=200)
    return found


def trial_tests(known: Dict[str, Test]) -> Iterator[Test]:
    """Each kind of path three times: with a given kernel, with its trial, and after its trial.

    None saturates, since the time that it takes to match the passes varies from run to run.
    """
    for name in TRIALS:
        for turn, settings in (("given", {"gpu_block_size": 1024, "gpu_unroll": 4}),
                               ("first", {}), ("again", {})):
            yield {**known[name], "name": f"{turn} {name}", "settings": settings}


def device_rows(sizes: Sizes, gpu: str) -> Iterator[Row]:
    size, best = spell(sizes.device), "copy-best:events"
    label = f"Kernel copy, {size}, best count"
    yield Row("copy", label, best, "runtime:copy", "cudaMemcpyAsync", 1.005)
    yield Row("copy", label, best, "tile-probe:best", "tile probe", 0.995)
    yield Row("copy", label, best, "nvbandwidth-local:device_local_copy", "nvbandwidth")
    yield Row("copy", f"Kernel copy, {size}, 132 blocks", "copy-132:events", "runtime:copy",
              "cudaMemcpyAsync", 1 if "H100" in gpu else 0.975)
    for count in BLOCK_COUNTS:
        yield Row("blocks", f"Kernel copy, {spell(sizes.blocks)}, blocks: {count}",
                  f"blocks-{count}:events", f"copy-probe:256/{count}", "copy probe", 0.99)
    for work in ("read", "fill", "sum2"):
        for count, words in (("132", "132 blocks"), ("best", "best count")):
            yield Row("stream", f"Device {WORDS.get(work, work)}, {size}, {words}",
                      f"{work}-{count}:events", f"stream-probe:{work}/{count}", "stream probe",
                      0.99)
    for clock in ("events", "wall"):
        # The kernel's own span lies within both of the others.
        yield Row("shapes", f"{label}, by the in-kernel clock", "copy-best:own",
                  f"copy-best:{clock}", f"itself, by {clock}", 0.999, 1.03)
    for work in ("sum4", "sum8", "broadcast2", "broadcast4"):
        yield Row("shapes", f"Device {WORDS[work]}, traffic", f"{work}-best:traffic",
                  "copy-best:traffic", "own copy", 0.9)
    for name, words in (("offset", "BYTE_OFFSET=4"), ("odd", f"{size} less 4 bytes")):
        yield Row("unaligned", f"Kernel copy, {words}", f"{name}:events", best, "aligned", 0.9)
    yield Row("large", f"Kernel copy, {spell(sizes.large)}", "large:events", best, size, 0.97)


def both_ways_rows() -> Iterator[Row]:
    cases = {f"{count} blocks each": f"both-{count}:" for count in BOTH_WAYS_COUNTS}
    for preset, names in PRESETS.items():
        cases.update({name: f"preset-{preset}:{index}/" for index, name in enumerate(names)})
    for words, prefix in cases.items():
        label = f"Both ways by kernel, {words}"
        yield Row("both", f"{label}: sum", f"{prefix}sum", "duplex-probe:sum", "duplex probe", 0.98)
        yield Row("both", f"{label}: lesser side over greater", f"{prefix}balance", least=0.7,
                  unit="")
    yield Row("both", "The duplex probe's best line: lesser side over greater",
              "duplex-probe:balance", unit="")


def link_rows(sizes: Sizes) -> Iterator[Row]:
    for way, case in WAYS.items():
        path = f"{case.replace('_', ' ').capitalize()}, {spell(sizes.link)}"
        for test, engine, words in (("dma", "ce", "DMA"), ("kernel", "sm", "4 blocks")):
            yield Row("link", f"{path}, {words}", f"{test}-{way}:mean",
                      f"nvbandwidth-link:{case}_memcpy_{engine}", "nvbandwidth", 0.99,
                      within_interval=True)
        # A DMA transfer's own time is by its events.
        label, ours = f"{path}, DMA, both ways", f"dma-{way}-opposed:own"
        yield Row("opposed", label, ours, f"nvbandwidth-opposed:{case}_bidirectional_memcpy_ce",
                  "nvbandwidth", 0.99, within_interval=True)
        yield Row("opposed", label, ours, f"runtime-link:{way}-opposed", "cudaMemcpyAsync")


def cpu_rows(sizes: Sizes, threads: int) -> Iterator[Row]:
    for count in sorted({1, threads}):
        where = f"{spell(sizes.cpu(count))}, threads: {count}"
        for work, function in (("copy", "memcpy"), ("read", ""), ("fill", "memset")):
            label, ours = f"CPU {work}, {where}", f"cpu-{work}-{count}"
            yield Row("cpu", label, f"{ours}:mean", f"likwid-{work}-{count}:rate", "likwid-bench",
                      1)
            if function:
                yield Row("libc", label, f"{ours}:own", f"libc-{count}:{work}", function, 0.98)
        yield Row("shapes", f"CPU sum of 2, {where}, traffic", f"cpu-sum2-{count}:traffic",
                  f"cpu-copy-{count}:traffic", "own copy", 0.9)


def overhead_rows(sizes: Sizes) -> Iterator[Row]:
    for label, ours, most in (("Iteration of 4 KiB, kernel", "small-kernel:iteration_us", 15),
                              ("Iteration of 4 KiB, 2 CPU threads", "small-cpu:iteration_us", 2),
                              ("Start skew of kernel, DMA and CPU", "skew:skew_us", 5)):
        yield Row("latency", label, ours, most=most, unit="us")
    copy = f"{spell(sizes.device)} copy by 132 blocks"
    label = f"Whole process, {copy}"
    yield Row("process", label, "process:seconds", most=0.45, unit="s")
    yield Row("process", label, "process:seconds", "start-up:seconds", "CUDA start-up", unit="s")
    yield Row("process", "Ten such runs, highest median over lowest", "process:events", most=0.5,
              unit="%", range_of=SEPARATE_RUNS)
    for name, words in TRIALS.items():
        yield Row("trial", f"Kernel trial, {words}", f"trial:{name}", most=30, unit="ms")
    yield Row("footprint", label, "lone-copy:seconds", "transferbench:seconds", "TransferBench",
              unit="s")
    yield Row("footprint", "Its rate", "lone-copy:events", "transferbench:rate", "TransferBench")
    for source, words in (("lone-copy", copy), ("lone-upload", f"{spell(sizes.link)} upload")):
        yield Row("footprint", f"Peak RSS, {words}", f"{source}:rss_mib", f"start-up:{source}",
                  "runtime + host buffers + 64 MiB", most=1, unit="MiB")


def mpi_rows(sizes: Sizes) -> Iterator[Row]:
    for size in sizes.messages:
        yield Row("mpi", f"Executor M, {spell(size)}, host memory", f"mpi-{size}:own",
                  f"bare-mpi-{size}:send", "MPI_Send and MPI_Recv", 0.95)


def storage_rows(sizes: Sizes) -> Iterator[Row]:
    size = spell(sizes.disk)
    for work, label, least in (("read", f"Sequential read, {size}", 0.97),
                               ("write", f"Sequential write, {size}", 0.97),
                               ("random", f"Random 4 KiB reads, {spell(sizes.disk_random)}",
                                0.95)):
        yield Row(f"disk-{work}", label, f"disk-{work}:mean", f"fio-{work}:rate", "fio's best job",
                  least)
    # The order of the rows puts the two references on either side of the path's own run.
    label = f"Disk to GPU, {size}"
    yield Row("disk-gpu", f"Disk to pinned memory, {size}", "disk-legs:read")
    yield Row("disk-gpu", label, "disk-gpu:mean", "disk-legs:slower", "the slower leg", 0.95)
    yield Row("disk-gpu", label, "disk-gpu:mean", "gdsio:rate", "gdsio -x 2", 1)
    label = "cuFile or hipFile from /dev/shm"
    yield Row("cufile", f"{label}: runs verified and reported as its fallback", "cufile:fallback",
              least=100, unit="%")
    yield Row("cufile", f"{label}, {size}", "cufile:mean")


def rows(sizes: Sizes, threads: int, group: str, gpu: str = "") -> List[Row]:
    """The rows of one group. The GPU's name changes only a target."""
    return [row for row in (*device_rows(sizes, gpu), *both_ways_rows(), *link_rows(sizes),
                            *cpu_rows(sizes, threads), *overhead_rows(sizes), *mpi_rows(sizes),
                            *storage_rows(sizes))
            if row.group == group]
