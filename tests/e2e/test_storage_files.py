"""What holds a storage path, the data that is written there, and full or failing disks."""

import json
import os
import re
import signal
import subprocess
import sys
import zlib
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
from harness import KIB, MIB  # noqa: E402
from paths_case import BLOCK_WRITE, READ, WRITE, Case, paths  # noqa: E402

BOTH = "2 2 (S0->F0->C0) (C0->F0->S0)"


class Data(Case):
    def written(self, name, line, *args, **variables):
        self.assertVerified(self.measure(line, *args, size="256K", env=paths(name, **variables)))
        return (self.folder / name).read_bytes()

    def test_it_neither_compresses_nor_repeats(self):
        data = self.written("first", BOTH) + self.written("second", BOTH)
        self.assertEqual(len({data[at:at + 512] for at in range(0, MIB, 512)}), MIB // 512)
        self.assertGreaterEqual(len(zlib.compress(data)), MIB)

    def test_a_fill_pattern_is_kept(self):
        self.assertTrue(self.written("file", BOTH, FILL_PATTERN="AB") == b"\xab" * 512 * KIB)

    def test_odd_sizes_and_offsets_are_verified(self):
        for size, args in ((4, ()), (4 * MIB + 4, ()), (5004, ("--byte-offset=12",))):
            self.assertVerified(self.measure(BOTH, *args, size=size, env=paths(".")))

    def test_buffers_has_a_note(self):
        self.assertNote(self.measure(READ, "--buffers=3", size="4K", env=paths(".")),
                        "buffers has no effect on a storage transfer")

    def test_damage_is_found_in_both_directions(self):
        for line, memory in ((READ, "C0"), (WRITE, "S0")):
            test = self.measure(line, "--damage=70001", env=paths("."), exit_code=1)
            self.assertIn(f"destination 0 ({memory}) at byte offset 70000", test["reason"])
            self.assertIn("; 1 of", test["reason"])

    def test_a_lost_write_is_found(self):
        """One block is put back as it was before the checked iteration."""
        process = self.start_paused(paths("file"), WRITE)
        with open(self.folder / "file", "r+b") as file:
            block = os.pread(file.fileno(), 4096, 8192)
            self.advance(process)
            os.pwrite(file.fileno(), block, 8192)
        self.assertFails(process, "(S0) at byte offset 8192")

    def test_the_check_costs_no_write(self):
        process = self.start_paused(paths("."), WRITE, args=("--verify=every",))
        self.advance(process)
        counts = dict(line.split(": ") for line in
                      Path(f"/proc/{process.pid}/io").read_text().splitlines())
        # A warm-up and two iterations write 3 MiB. File systems in memory count nothing.
        self.assertLess(int(counts["write_bytes"]), 4 * MIB)
        self.assertVerified(self.last_test(process))

    def test_an_interrupt_cuts_a_check_short(self):
        process = self.start_paused(paths("."), WRITE)
        self.advance(process)
        process.send_signal(signal.SIGINT)
        self.assertEqual(json.loads(process.communicate(timeout=300)[0])["tests"], [])
        self.assertEqual(process.returncode, 128 + signal.SIGINT)

    def test_an_interrupt_still_checks_an_endless_test(self):
        process = self.start_sampling("cmdline", "64K", BOTH, "--iterations=0", env=paths("."))
        process.send_signal(signal.SIGINT)
        self.assertVerified(self.finish(process)[2]["tests"][0])


class Space(Case):
    def test_all_paths_of_a_file_system_count_together(self):
        small = self.tmpfs("3M")
        env = paths(small, small / "new")
        self.assertIn("needs 4 MiB, but the free space of the file system is 3 MiB",
                      self.refused("2 1 (S0->F0->C0) (C0->F0->S1)", env, size="2M"))
        self.assertIn("SWEEP_MAX_POW2", self.refused(WRITE, {**env, "SWEEP_MAX_POW2": 22}, size=0))
        self.assertEqual(list(small.iterdir()), [])

    def test_each_test_gives_its_space_back(self):
        small = self.tmpfs("1M")
        self.assertVerified(self.last_test(
            self.start_paused(paths(small, small), WRITE, "1 1 (S1->F0->C0)")))

    def test_btrfs_gives_it_back_at_once(self):
        """Each test takes over half of the free space."""
        _, folder = self.file_system("btrfs", 128 * MIB)
        space = os.statvfs(folder)
        with open(folder / "other", "wb") as other:
            os.posix_fallocate(other.fileno(), 0, space.f_bavail * space.f_frsize - 12 * MIB)
        self.write("tests.cfg", f"{WRITE}\n{READ}\n" * 2)
        tests = self.result("tests.cfg", "7M", "--iterations=1", "--warmups=0",
                            env=paths(folder))["tests"]
        self.assertEqual([test["status"] for test in tests], ["ok"] * 4)

    def test_the_limit_on_file_size_is_kept(self):
        with self.unchanged():
            self.assertIn("(ulimit -f) is 512 KiB", self.refused(
                WRITE, paths("new"), prefix=("prlimit", f"--fsize={MIB // 2}")))

    def test_a_disk_that_fills_after_planning_fails_the_test(self):
        small = self.tmpfs("1M")
        process = self.start_after_planning(paths(small / "new", XB_SKIP_UNAVAILABLE=1), READ)
        other = self.user_file(small / "other")
        with self.unchanged(other):
            self.assertFails(process, small, "the free space of the file system is 0 B")
        self.assertEqual(list(small.iterdir()), [other])

    def test_a_disk_that_fills_during_a_test_fails_it(self):
        small = self.tmpfs("1M")
        process = self.start_paused(paths(small / "new"), WRITE)
        os.truncate(small / "new", 0)
        self.user_file(small / "other")
        self.assertFails(process, small, "No space left on device")


class Errors(Case):
    def test_a_short_read_fails_the_check(self):
        process = self.start_paused(paths("file"), WRITE)
        self.advance(process)
        os.truncate(self.folder / "file", MIB // 2)
        self.assertFails(process, "S0 (file): cannot read at byte 524288: the file ends there")

    def test_an_io_error_fails_the_fill(self):
        """The device is larger than the file system that is to hold its blocks."""
        image = self.write(self.tmpfs("64K") / "image", b"")
        os.truncate(image, MIB)
        device = self.loop_device(image)
        test = self.measure(READ, env=paths(device, **{BLOCK_WRITE: 1}), exit_code=1)
        self.assertRegex(test["reason"], rf"S0 \({device}\): cannot write at byte \d+: "
                                         "(Input/output error|No space left on device)")


class Hangs(Case):
    def setUp(self):
        super().setUp()
        _, self.drive = self.file_system("ext4", 16 * MIB)

    def assertHangs(self, process, step):
        """The process cannot end while a thread waits for the drive, so this awaits its result."""
        saved = self.folder / "saved.json"
        self.privileged("fsfreeze", "--freeze", self.drive)
        try:
            process.stdin.write("\n" * 4)
            process.stdin.flush()
            self.wait_until(lambda: saved.exists() and "timed out" in saved.read_text())
        finally:
            subprocess.run(["fsfreeze", "--unfreeze", self.drive], check=True)
        process.communicate(timeout=300)
        test = json.loads(saved.read_text())["tests"][-1]
        self.assertEqual((process.returncode, test["error"]), (1, "timeout"))
        self.assertRegex(test["reason"], rf"S0 \({self.drive}.*\): {step}: timed out after 2 s")

    def start(self, path, *lines, args=()):
        return self.start_paused(paths(path), *lines,
                                 args=("--timeout=2", "--output=saved.json", *args))

    def test_opening(self):
        self.assertHangs(self.start(self.drive, "1 1 (C0->C0->C0)", READ), "opening it")
        self.assertEqual([path.name for path in self.drive.iterdir()], ["lost+found"])

    def test_writing(self):
        """With a fill pattern, the file is poisoned before the checked iteration."""
        self.assertHangs(self.start(self.drive / "new", WRITE,
                                    args=("--fill-pattern=AB", "--iterations=1")),
                         "writing its data")


class Blanks(Case):
    def device(self, blank_blocks):
        """A device of 256 blocks, of which the last few are zeros."""
        data = os.urandom(MIB - 4096 * blank_blocks).ljust(MIB, b"\0")
        return self.loop_device(self.write(f"image{blank_blocks}", data), "--direct-io=on")

    def test_over_one_percent_is_marked_and_passes(self):
        for blocks, args, is_blank in ((2, (), False), (3, (), True), (3, ("--verify=off",), True)):
            test = self.measure(READ, *args, env=paths(self.device(blocks)))
            (row,) = test["transfers"]
            self.assertEqual((test["status"], row["storage"]["blank"]), ("ok", is_blank))
        self.assertTrue(row["cached"])
        self.assertNote(test, "1% of the blocks read from /dev/loop")

    def test_it_passes_no_limit(self):
        env = paths(self.device(256))
        if self.described(env)[0]["medium"] == "memory":
            self.skipTest("the scratch folder is in memory")
        for test in ("transfers: [{route: S0->F0->C0, expect: {min_gb_per_s: 0.000001}}]",
                     "{transfers: [{route: S0->F0->C0}], expect: {min_gb_per_s: 0.000001}}"):
            plan = self.write("plan.yaml", f"version: 1\ntests:\n  - {test}\n")
            self.assertIn("has a limit, but it read blank blocks",
                          self.result(plan, "1M", env=env, exit_code=1)["tests"][0]["reason"])


class Media(Case):
    def assertMedium(self, path, file_system, medium, device=None):
        (found,) = self.described(paths(path))
        self.assertEqual((found["file_system"] or "", found["medium"], found["device"] or ""),
                         (file_system, medium, device.name if device else ""))

    def assertWorks(self, folder):
        names = set(folder.iterdir())
        self.assertVerified(self.measure(BOTH, size=MIB + 4, env=paths(folder)))
        self.assertEqual(set(folder.iterdir()), names)

    def overlay_on(self, base):
        options = []
        for layer in ("lowerdir", "upperdir", "workdir"):
            (base / f"the {layer}").mkdir()
            options.append(f"{layer}={base}/the {layer}")
        return self.mount("overlay", "-t", "overlay", "-o", ",".join(options), "overlay")

    def check_drive(self, kind, size):
        """With direct I/O, a loop device is of the medium that holds the scratch folder."""
        medium = self.described(paths("."))[0]["medium"]
        device, folder = self.file_system(kind, size, "--direct-io=on")
        for path, name in ((folder, kind), (self.overlay_on(folder), "overlay")):
            self.assertMedium(path, name, medium, device)
            self.assertWorks(path)

    def test_ext4(self):
        self.check_drive("ext4", 16 * MIB)

    def test_ext4_that_ignores_direct_io(self):
        if tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) < (6, 1):
            self.skipTest("this kernel does not say whether direct I/O works")
        _, folder = self.file_system("ext4", 16 * MIB, options="data=journal")
        test = self.measure(BOTH, env=paths(folder))
        self.assertVerified(test)
        self.assertEqual([row["storage"]["direct_io"] for row in test["transfers"]], [False] * 2)

    def test_xfs(self):
        self.check_drive("xfs", 300 * MIB)

    def test_btrfs(self):
        self.check_drive("btrfs", 128 * MIB)

    def test_file_systems_in_memory(self):
        tmpfs = self.tmpfs("4M")
        for path, name in ((tmpfs, "tmpfs"), (self.overlay_on(tmpfs), "overlay"),
                           (self.mount("ramfs", "-t", "ramfs", "ramfs"), "ramfs")):
            self.assertMedium(path, name, "memory")
            self.assertWorks(path)

    def test_a_loop_device_over_a_cached_file_is_memory(self):
        device, folder = self.file_system("ext4", 16 * MIB)
        self.assertMedium(device, "", "memory", device)
        self.assertMedium(folder, "ext4", "memory", device)

    def test_a_file_in_memory_counts_as_host_memory(self):
        size = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") * 5 // 8 // MIB * MIB
        self.assertIn("the host memory available is", self.refusal(
            "dryrun", size, WRITE, env=paths(self.tmpfs("1000G"))))

    def test_a_file_system_without_unnamed_files(self):
        below, folder = self.tmpfs("4M"), self.folder / "fuse"
        folder.mkdir()
        self.privileged("bindfs", below, folder)
        self.addCleanup(subprocess.run, ["umount", "--lazy", folder], check=True)
        self.assertMedium(folder, "fuse", "other")
        self.assertVerified(self.measure(BOTH, env=paths(folder)))
        self.wait_until(lambda: not any(below.iterdir()))


if __name__ == "__main__":
    harness.main()
