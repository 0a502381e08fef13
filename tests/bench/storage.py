"""The sources of the storage rows: executor F, and fio's and gdsio's best jobs."""

import os
import tempfile
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Callable, Dict, List, NamedTuple, Sequence

import parsers
from parsers import Figures
from programs import Failure
from suite import DISK_PASSES, KIB, MIB, Test, link

if TYPE_CHECKING:
    from sources import Sources

MEMORY_FOLDER = Path("/dev/shm")
FINALISTS = 3


class Job(NamedTuple):
    """One way to run a peer. Each thread has an equal part of the file."""
    request: int
    threads: int
    depth: int = 1
    batch: int = 1

    def __str__(self) -> str:
        return f"{self.threads} x {self.depth} x {self.request // KIB} KiB, batch {self.batch}"


SEQUENTIAL_JOBS = (Job(MIB, 4, 16), Job(MIB, 4, 2), Job(MIB, 1, 32), Job(4 * MIB, 4, 8),
                   Job(512 * KIB, 8, 64, 8), Job(128 * KIB, 4, 32, 8), Job(16 * MIB, 2, 4))
RANDOM_JOBS = (Job(4 * KIB, 1, 128, 32), Job(4 * KIB, 2, 256), Job(4 * KIB, 4, 16),
               Job(4 * KIB, 4, 128, 32), Job(4 * KIB, 8, 32, 8), Job(4 * KIB, 16, 64, 16))
GDSIO_JOBS = (Job(MIB, 4), Job(MIB, 32), Job(4 * MIB, 16))


def fio_arguments(work: str, jobs: Sequence[Job], path: str, size: int, passes: int) -> List[str]:
    """The jobs run one after another, and each moves the file's first `size` bytes in a pass."""
    # fio's flush fails with EINVAL after a write from a fixed buffer, so writes have none.
    arguments = ["--output-format=json", "--thread", "--gtod_reduce=1",
                 "--ioengine=io_uring", "--direct=1", "--registerfiles", f"--filename={path}",
                 "--allow_file_create=0", f"--rw={work}", f"--loops={passes}",
                 "--end_fsync=1" if work == "write" else "--fixedbufs"]
    for job in jobs:
        part = size // job.threads
        arguments += [f"--name={job}", "--stonewall", f"--bs={job.request}",
                      f"--numjobs={job.threads}", f"--size={part}", f"--offset_increment={part}",
                      f"--iodepth={job.depth}", f"--iodepth_batch_submit={job.batch}",
                      f"--iodepth_batch_complete_max={job.depth}"]
    return arguments


def plan_test(route: str, size: int, **options: str) -> Test:
    return {"transfers": [{"route": route, "bytes": size, **options}],
            "settings": {"iterations": DISK_PASSES, "warmups": 1}}


class Storage:
    def __init__(self, sources: "Sources") -> None:
        self.sources = sources
        self.size = sources.sizes.disk
        self.best_jobs: Dict[str, Job] = {}
        self.facts: Dict[str, str] = {}  # for the heading

    def measures(self) -> Dict[str, Callable[[], Figures]]:
        size, random_size = self.size, self.sources.sizes.disk_random
        return {
            "disk-read": partial(self.ours, plan_test("S0->F0->C0", size)),
            "disk-write": partial(self.ours, plan_test("C0->F0->S0", size)),
            "disk-random": partial(self.ours, plan_test(
                "S0->F0->C0", random_size, request_bytes="4K", io_order="random",
                sub_executors="best")),
            "disk-gpu": self.to_gpu,
            "disk-legs": self.legs,
            "cufile": self.cufile,
            "fio-read": partial(self.fio, "read", SEQUENTIAL_JOBS, size),
            "fio-write": partial(self.fio, "write", SEQUENTIAL_JOBS, size),
            "fio-random": partial(self.fio, "randread", RANDOM_JOBS, random_size),
            "gdsio": self.gdsio,
        }

    def on_disk(self, *tests: Test) -> List[Test]:
        """The first test is of storage."""
        reported = self.sources.with_storage(self.sources.tool("storage"), *tests)
        transfer = reported[0]["transfers"][0]
        if transfer["cached"]:
            raise Failure("the folder of --storage is in memory")
        storage = transfer["storage"]
        self.facts["disk"] = f"{storage['file_system']} on {storage['device'] or 'no known device'}"
        return reported

    def ours(self, test: Test) -> Figures:
        return parsers.xferbench_test(self.on_disk(test)[0])

    def to_gpu(self) -> Figures:
        (test,) = self.on_disk(plan_test("S0->F0->G0", self.size))
        self.facts["path"] = f"disk to GPU: {test['transfers'][0]['storage']['data_path']}"
        return parsers.xferbench_test(test)

    def legs(self) -> Figures:
        read, upload = (float(parsers.xferbench_test(test)["mean"]) for test in self.on_disk(
            plan_test("S0->F0->P0", self.size), {"transfers": [link("up", "D0", self.size)]}))
        return {"read": read, "upload": upload, "slower": min(read, upload)}

    def cufile(self) -> Figures:
        """No drive lies behind the folder, so the fallback is the only path that can be true."""
        test = plan_test("S0->F0->G0", self.size)
        test["settings"]["gpu_io"] = "library"
        (test,) = self.sources.with_storage(MEMORY_FOLDER, test)
        transfer = test["transfers"][0]
        self.facts["library"] = transfer["storage"]["library"]
        is_right = transfer["storage"]["data_path"] == "fallback" and transfer["verified"]
        return {**parsers.xferbench_test(test), "fallback": 100.0 if is_right else 0.0}

    @cached_property
    def file(self) -> BinaryIO:
        """The peers' file, written in full. It has no name, so nothing can leave it behind."""
        try:
            file = tempfile.TemporaryFile(dir=self.sources.tool("storage"))
            for _ in range(self.size // MIB):
                file.write(os.urandom(MIB))
            file.flush()
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        except OSError as error:
            raise Failure(f"cannot write a file in the folder of --storage: {error.strerror}")
        return file

    def path(self) -> str:
        return f"/proc/{os.getpid()}/fd/{self.file.fileno()}"

    def by_best_job(self, name: str, jobs: Sequence[Job], size: int,
                    run: Callable[[Sequence[Job], int], List[float]]) -> Figures:
        """Runs the peer's best job, which the first call finds. `run` takes jobs and passes.

        The search is no part of any figure, since the highest of many noisy rates is too high.
        """
        if name not in self.best_jobs:
            jobs = [job for job in jobs if size % (job.request * job.threads) == 0]
            for passes, kept in ((1, FINALISTS), (DISK_PASSES, 1)):
                if len(jobs) > kept:
                    jobs = [job for _, job in sorted(zip(run(jobs, passes), jobs))[-kept:]]
            if not jobs:
                raise Failure("the size is too small for its jobs")
            self.best_jobs[name] = jobs[0]
            self.facts[name] = f"best job of {name}: {jobs[0]}"
        return {"rate": run([self.best_jobs[name]], DISK_PASSES)[0]}

    def fio(self, work: str, candidates: Sequence[Job], size: int) -> Figures:
        program = self.sources.tool("fio")
        huge_pages = self.sources.options.reference / "reference-huge-pages.so"
        if not huge_pages.is_file():
            raise Failure(f"fio needs {huge_pages.name}; build the target `bench`")

        def run(jobs: Sequence[Job], passes: int) -> List[float]:
            done = self.sources.run(program, *fio_arguments(work, jobs, self.path(), size, passes),
                                    variables={"LD_PRELOAD": str(huge_pages)})
            rates = parsers.fio(done.output, size * passes)
            return [rates[str(job)] for job in jobs]

        return self.by_best_job(f"fio {work}", candidates, size, run)

    def gdsio(self) -> Figures:
        program = self.sources.tool("gdsio")

        def run(jobs: Sequence[Job], _: int) -> List[float]:
            # It has no count of passes. It counts whole seconds, so -T 1 may end almost at once.
            return [parsers.gdsio(self.sources.run(
                program, "-x", 2, "-I", 0, "-d", 0, "-T", 2, "-f", self.path(), "-s", self.size,
                "-w", job.threads, "-i", job.request,
                variables={"CUFILE_LOGFILE_PATH": os.devnull}).output) for job in jobs]

        return self.by_best_job("gdsio", GDSIO_JOBS, self.size, run)
