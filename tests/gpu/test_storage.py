"""Storage to GPU memory and back: staged, and by the vendor's library where that is installed."""

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import gpu_case  # noqa: E402
from ops_case import FAKES  # noqa: E402

READ, WRITE = "1 2 (S0->F0->G0)", "1 2 (G0->F0->S0)"
# The last request of the first two is a part of a page.
ODD_SIZES = (4, 200004, 192 * 1024)


class Cases:
    """What must hold on either path."""

    def run_lines(self, lines, *args, **options):
        return super().run_lines(lines, "--storage-paths", self.storage, "--gpu-io", self.gpu_io,
                                 "--request-bytes", "64K", "--queue-depth", 3, *args, **options)

    def test_both_directions(self):
        for test in self.verify_lines([READ, WRITE], "--verify", "every"):
            self.assertPath(test["transfers"][0]["storage"])
        self.assertEqual(os.listdir(self.folder), [])

    def test_odd_sizes_and_addresses(self):
        lines = [f"-1 ({route} 3 {size})"
                 for route in ("S0->F0->G0", "G0->F0->S0") for size in ODD_SIZES]
        self.verify_lines(lines)
        self.verify_lines(lines, "--byte-offset", 4, "--io-order", "random")

    def test_beside_dma_and_kernels(self):
        (test,) = self.verify_lines(["5 2 (S0->F0->G0) (G0->F0->S0) (C0->D0->G0) (G0->D0->C0) "
                                     "(G0->G0->G0)"], "--verify", "every")
        self.assertNoNote(test, "includes the call that submits")

    def test_damage_is_located(self):
        for test in self.run_lines([READ, WRITE], "--damage", 70001, env={"CONTINUE_ON_ERROR": 1},
                                   exit_code=1):
            wrong = test["transfers"][0]["mismatch"]
            self.assertEqual((wrong["offset_bytes"], wrong["wrong_words"]), (70000, 1))


class Staged(Cases, gpu_case.GpuCase):
    storage, gpu_io = ".", "staged"

    def assertPath(self, storage):
        self.assertEqual(storage["data_path"], "staged")

    def test_with_threads(self):
        self.verify_lines([READ, WRITE], "--io-engine", "threads")

    def test_managed_memory(self):
        if not gpu_case.gpu()["has_managed"]:
            self.skipTest("the GPU has no managed memory")
        self.verify_lines(["1 2 (S0->F0->M0)", "1 2 (M0->F0->S0)"])


class Library(Cases, gpu_case.GpuCase):
    """A file in memory has no direct path, so a library that takes one must report its fallback."""

    storage, gpu_io = "/dev/shm", "library"
    lack = None

    def environment(self, env=None):
        fake = {"LD_LIBRARY_PATH": FAKES / ("hipfile" if gpu_case.SIMULATE == "mesh" else "cufile"),
                "FAKE_FILE_PATHS": "f"}
        return super().environment({**(fake if gpu_case.SIMULATE else {}), **(env or {})})

    def setUp(self):
        super().setUp()
        if Library.lack is None:
            (test,) = self.run_lines([READ], "--skip-unavailable", exit_code=None)
            Library.lack = test["reason"] if test["status"] == "skipped" else ""
        if Library.lack:
            self.assertRegex(Library.lack, "not installed|not start|refused|needs direct I/O"
                                           "|no storage library")
            self.skipTest(Library.lack)

    def assertPath(self, storage):
        self.assertEqual(storage["engine"], "library")
        self.assertRegex(storage["library"], r"^(cuFile |hipFile \d+\.)\d+\.\d+$")
        name, version = storage["library"].split()
        counts = tuple(map(int, version.split("."))) >= ((1, 15) if name == "cuFile" else (0, 5))
        self.assertEqual(storage["data_path"], "fallback" if counts else "unknown")

    def test_without_registering_the_buffer(self):
        self.verify_lines([READ, WRITE], env={"TB_HIPFILE_SKIP_BUF_REGISTER": 1})


class Default(gpu_case.GpuCase):
    # cuFile makes a call of its own that the driver refuses.
    wrapper = gpu_case.LENIENT_WRAPPER

    def test_staging_is_explained_and_no_log_is_left(self):
        for test in self.verify_lines([READ, WRITE], "--storage-paths", "."):
            if test["transfers"][0]["storage"]["data_path"] == "staged":
                self.assertNote(test, "staged through pinned host buffers, because")
            else:
                self.assertEqual(test["transfers"][0]["storage"]["engine"], "library")
        self.assertEqual(os.listdir(self.folder), [])


if __name__ == "__main__":
    gpu_case.main()
