"""How executor F makes its requests, on the real file system of the scratch folder."""

import platform
import resource
import signal
import subprocess
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
import paths_case  # noqa: E402
from harness import KIB, MIB  # noqa: E402

READ, WRITE = "(S0->F0->C0)", "(C0->F0->S0)"
BOTH = f"2 3 {READ} {WRITE}"

# Runs a command under a seccomp filter that forbids io_uring_setup, as Docker's default one does.
FORBID_IO_URING = """
import ctypes, os, struct, sys
code = ctypes.create_string_buffer(struct.pack(
    "HBBI" * 4, 0x20, 0, 0, 0, 0x15, 0, 1, 425, 6, 0, 0, 0x50001, 6, 0, 0, 0x7FFF0000))
program = struct.pack("HP", 4, ctypes.addressof(code))
libc, zero = ctypes.CDLL(None), ctypes.c_ulong(0)
assert libc.prctl(38, ctypes.c_ulong(1), zero, zero, zero) == 0
assert libc.prctl(22, ctypes.c_ulong(2), program, zero, zero) == 0
os.execv(sys.argv[1], sys.argv[1:])
"""


class StorageIo(paths_case.Case):
    variables = {"XB_BACKEND": "none", "TB_STORAGE_PATHS": ".", "NUM_ITERATIONS": 2,
                 "NUM_WARMUPS": 1}

    def test_every_engine_and_order_moves_each_request_once(self):
        for engine in ("auto", "threads"):
            for order in ("sequential", "random"):
                with self.subTest(engine=engine, order=order):
                    test = self.measure(BOTH, "--io-engine", engine, "--io-order", order,
                                        "--request-bytes", "32K", "--queue-depth", 4,
                                        "--sub-iterations", 2, size=3 * 34 * 32 * KIB - 12)
                    self.assertVerified(test)
                    for transfer in test["transfers"]:
                        storage, latency = transfer["storage"], transfer["latency_ns"]
                        self.assertEqual((storage["requests"], storage["data_path"]), (102, "host"))
                        self.assertEqual(latency["count"], 102 * 2 * 2)
                        ranks = [latency["min"], latency["median"], storage["p90_ns"],
                                 storage["p99_ns"], storage["p999_ns"], latency["max"]]
                        self.assertEqual(ranks, sorted(ranks))

    def test_short_passes_follow_one_another(self):
        """ThreadSanitizer fails this if two passes ever read into the same bytes at once."""
        for engine in ("auto", "threads"):
            with self.subTest(engine=engine):
                test = self.measure(f"1 1 {READ}", "--io-engine", engine, "--request-bytes", "4K",
                                    "--sub-iterations", 200, size="16K")
                self.assertVerified(test)
                self.assertEqual(test["transfers"][0]["latency_ns"]["count"], 4 * 200 * 2)

    def test_one_request_at_a_time_takes_no_longer_than_the_transfer(self):
        test = self.measure(f"1 1 {READ}", "--queue-depth", 1, "--request-bytes", "64K")
        (transfer,) = test["transfers"]
        self.assertLessEqual(transfer["latency_ns"]["mean"] * 16, transfer["time_ns"]["mean"])

    def test_the_result_has_the_request_and_depth_that_a_small_transfer_could_use(self):
        for size, used in ((4, (4 * KIB, 1)), (768 * KIB, (256 * KIB, 1)), (6 * MIB, (MIB, 2))):
            test = self.measure(BOTH, size=size)
            self.assertVerified(test)
            for transfer in test["transfers"]:
                storage = transfer["storage"]
                self.assertEqual((storage["request_bytes"], storage["queue_depth"]), used)

    def test_small_requests_get_a_deeper_queue(self):
        for engine, depth in (("auto", 512), ("threads", 16)):
            test = self.measure(f"1 1 {READ}", "--request-bytes", "4K", "--io-engine", engine,
                                size="4M")
            storage = test["transfers"][0]["storage"]
            has_threads = storage["engine"] == "threads"
            self.assertEqual(storage["queue_depth"], 16 if has_threads else depth)

    def test_the_best_count_is_one_of_those_tried(self):
        test = self.measure(f"1 0 {READ}", "--request-bytes", "4K", size="256K")
        self.assertVerified(test)
        rates = {trial["sub_executors"]: trial["gb_per_s"] for trial in test["trials"]}
        self.assertEqual(list(rates)[:3], [1, 2, 4])
        self.assertIn(test["transfers"][0]["sub_executors"], rates)
        message = self.refusal("cmdline", "1M", f"2 0 {READ} (G0->G0->G0)",
                               env={"XB_BACKEND": "sim"})
        self.assertIn("for kernels or for storage, but not for both", message)

    def test_only_small_random_reads_from_a_virtio_disk_are_staged(self):
        random = "bytes: 1M, io_order: random, request_bytes"
        plan = self.plan(f"{{route: S0->F0->C0, {random}: 16K}}",
                         f"{{route: S0->F0->C0, {random}: 32K}}",
                         f"{{route: S0->F0->C0, {random}: 4K, queue_depth: 1}}",
                         f"{{route: C0->F0->S0, {random}: 4K}}",
                         "{route: S0->F0->C0, bytes: 1M, request_bytes: 4K}")
        for folder in (".", "/dev/shm"):
            (test,) = self.result(plan, env=paths_case.paths(folder))["tests"]
            self.assertVerified(test)
            small, *others = (transfer["storage"] for transfer in test["transfers"])
            gains = (small["device"] or "").startswith("vd") and small["engine"] == "io_uring"
            self.assertEqual(small["data_path"], "staged" if gains else "host")
            self.assertEqual({other["data_path"] for other in others}, {"host"})

    def test_unaligned_memory_is_staged(self):
        test = self.measure(BOTH, "--byte-offset", 260, "--request-bytes", "64K", size=MIB + 4)
        self.assertVerified(test)
        self.assertEqual({t["storage"]["data_path"] for t in test["transfers"]}, {"staged"})

    @unittest.skipUnless(platform.machine() in ("x86_64", "aarch64"), "the call's number differs")
    def test_threads_take_over_where_io_uring_is_forbidden(self):
        prefix = (sys.executable, "-c", FORBID_IO_URING)
        test = self.measure(BOTH, prefix=prefix)
        self.assertVerified(test)
        self.assertEqual({t["storage"]["engine"] for t in test["transfers"]}, {"threads"})
        self.assertNote(test, "cannot use io_uring (Operation not permitted)")
        test = self.measure(BOTH, "--io-engine", "io_uring", prefix=prefix, exit_code=1)
        self.assertIn("cannot use io_uring", test["reason"])

    def test_the_kernel_counts_every_iteration_at_the_block_layer(self):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        test = self.measure(BOTH, "--iterations", 5, "--verify", "off")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        if test["transfers"][0]["storage"]["medium"] != "block_device":
            self.skipTest("the scratch folder is not on a block device")
        self.assertGreaterEqual((after.ru_inblock - before.ru_inblock) * 512, 6 * MIB)
        self.assertGreaterEqual((after.ru_oublock - before.ru_oublock) * 512, 7 * MIB)
        for transfer in test["transfers"]:
            self.assertGreaterEqual(transfer["storage"]["block_layer_fraction"], 1)
        self.assertEqual([t["storage"]["flush_timed"] for t in test["transfers"]], [False, True])

    def test_a_figure_that_the_page_cache_served_fails(self):
        # With its data journalled, ext4 accepts O_DIRECT and then ignores it.
        device, folder = self.file_system("ext4", 32 * MIB, "--direct-io=on")
        self.privileged("umount", folder)
        self.privileged("mount", "-o", "data=journal", device, folder)
        env = paths_case.paths(folder)
        if self.described(env)[0]["medium"] != "block_device":
            self.skipTest("the scratch folder is not on a block device")
        # A large transfer on a sound path must neither hide it nor take the blame.
        test = self.measure("-2 (S0->F0->C0 1 16M) (S1->F0->C0 1 64K)", "--sub-iterations", 4,
                            "--skip-unavailable", "--queue-depth", 1,
                            env=paths_case.paths(".", folder), exit_code=1)
        self.assertIn(f"S1 ({folder})", test["reason"])
        self.assertIn("only 25% of the bytes that were read reached the block", test["reason"])

    def test_a_drive_that_never_answers_fails_the_test(self):
        _, folder = self.file_system("ext4", 32 * MIB)
        process = self.start_paused(paths_case.paths(folder), f"1 2 {WRITE}",
                                    args=("--timeout=1", "--output=run.json"))
        self.privileged("fsfreeze", "--freeze", folder)
        try:
            process.stdin.write("\n")
            process.stdin.flush()
            saved = self.await_saved(process, lambda saved: saved["tests"])
        finally:
            subprocess.run(["fsfreeze", "--unfreeze", folder], check=True)
        self.assertRegex(saved["tests"][0]["reason"],
                         r"transfer 0 \(C0->F0->S0\).* timed out after 1[.0-9]* s")

    def plan(self, *transfers):
        return self.write("plan.yaml", "version: 1\n"
                          f"tests: [{{transfers: [{', '.join(transfers)}]}}]\n")

    def test_a_pace_is_never_exceeded(self):
        paced = "bytes: 1M, pace_gb_per_s: 0.02, request_bytes: 64K"
        plan = self.plan(f"{{route: S0->F0->C0, {paced}}}", f"{{route: C0->F0->S0, {paced}}}")
        for engine in ("auto", "threads"):
            (test,) = self.result(plan, "--io-engine", engine)["tests"]
            self.assertVerified(test)
            for transfer in test["transfers"]:
                self.assertLessEqual(transfer["gb_per_s"]["max"], 0.02 * 1.0001)

    def test_a_slow_transfer_may_outlast_the_timeout_while_it_moves(self):
        plan = self.plan("{route: S0->F0->C0, bytes: 1M, pace_gb_per_s: 0.0004, request_bytes: 4K}")
        (test,) = self.result(plan, "--timeout=2", "--warmups=0", "--iterations=1")["tests"]
        self.assertVerified(test)
        self.assertGreater(test["transfers"][0]["time_ns"]["min"], 2e9)

    def test_a_time_limit_does_not_take_a_slow_transfer_for_hung(self):
        plan = self.plan("{route: S0->F0->C0, bytes: 1M, pace_gb_per_s: 0.0001, request_bytes: 4K}")
        result = self.result(plan, "--time-limit=3", "--iterations=-1", exit_code=None)
        self.assertEqual((result["tests"], result["status"]), ([], "skipped"))

    def test_an_interrupt_ends_a_transfer_that_would_take_hours(self):
        plan = self.plan("{route: S0->F0->C0, bytes: 1M, pace_gb_per_s: 0.0000001}")
        process = self.start(plan, "--timeout", 100000)
        self.wait_until((self.folder / "run.json").exists)
        process.send_signal(signal.SIGINT)
        self.assertEqual(self.finish(process)[2]["status"], "interrupted")

    def test_a_transfer_that_stalls_fails_and_the_next_runs(self):
        plan = self.write("plan.yaml", """version: 1
tests:
  - settings: {timeout: 0.5}
    transfers: [{route: S0->F0->C0, bytes: 1M, pace_gb_per_s: 0.0000001}]
  - transfers: [{route: S0->F0->C0, bytes: 1M}]
""")
        late, following = self.result(plan, "--continue-on-error", exit_code=1)["tests"]
        self.assertIn("transfer 0 (S0->F0->C0)", late["reason"])
        self.assertVerified(following)

    def test_storage_runs_beside_threads_kernels_and_dma(self):
        line = "5 2 (S0->F0->G0) (G0->F0->S0) (C0->C0->C0) (C0->D0->G0) (G0->G0->G0)"
        test = self.measure(line, "--request-bytes", "64K", env={"XB_BACKEND": "sim"})
        self.assertVerified(test)
        self.assertEqual([e["executor"] for e in test["executors"]], ["C0", "G0", "D0", "F0"])
        self.assertEqual({t["time_ns"]["count"] for t in test["transfers"]}, {2})


if __name__ == "__main__":
    harness.main()
