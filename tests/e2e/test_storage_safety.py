"""Storage transfers never harm data. Each refusal leaves the user's file as it was."""

import fcntl
import os
import stat
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
from harness import MIB  # noqa: E402
from paths_case import BLOCK_WRITE, OVERWRITE, READ, WRITE, Case, paths  # noqa: E402


def descriptors_of(process, path):
    """The links in /proc to what the process has open at or under that path."""
    return [link for link in Path(f"/proc/{process.pid}/fd").iterdir()
            if os.readlink(link).startswith(str(path.resolve()))]


class FilesWithData(Case):
    def test_a_write_is_refused_by_any_name(self):
        file = self.user_file()
        os.link(file, self.folder / "hard")
        for name in (file, self.link(file), "hard"):
            with self.unchanged(file):
                message = self.refused(WRITE, paths(name, **{BLOCK_WRITE: 1}))
            self.assertIn(f"S0 ({name}): writing would destroy the data of this file", message)
            self.assertIn(f"{OVERWRITE}=1", message)

    def test_a_variable_gives_permission_only_as_one(self):
        file = self.user_file()
        with self.unchanged(file):
            for dialect in ("xferbench", "transferbench"):
                for value in ("0", "2", "-1", "01", "1x", "1.0", "true", "yes", "on", " 1"):
                    env = paths(file, XB_DIALECT=dialect, **{OVERWRITE: value})
                    done = self.xferbench("cmdline", "1M", WRITE, env=env, exit_code=None)
                    self.assertNotEqual(done.returncode, 0)
                    self.assertIn("would destroy", done.stdout + done.stderr)
            self.assertIn("does not give permission",
                          self.refused(WRITE, paths(file), "--storage-allow-overwrite=2"))
            result = self.result("cmdline", "1M", READ, env=paths(file, **{OVERWRITE: "yes"}))
        self.assertNote(result, f"{OVERWRITE} has no effect: only 1 gives")

    def test_no_file_gives_permission(self):
        file = self.user_file()
        self.write("plan.yaml", "version: 1\nsettings: {storage_allow_overwrite: on}\n"
                                f"tests:\n  - transfers: {WRITE}\n")
        self.write("profile.ini", "[general]\nstorage_allow_overwrite = on\n")
        with self.unchanged(file):
            self.assertIn("cannot be set in a plan", self.refusal("plan.yaml", env=paths(file)))
            self.assertIn("cannot be set in a profile",
                          self.refused(WRITE, paths(file), "--profile=./profile.ini"))

    def test_no_permission_reaches_a_path_of_a_profile(self):
        file = self.user_file()
        self.write("profile.ini", f"[general]\nstorage_paths = {file}\n")
        env = {OVERWRITE: 1, "XB_PROFILE": "./profile.ini"}
        with self.unchanged(file):
            self.assertIn("not in a profile", self.refused(WRITE, env))
            self.assertIsNone(self.measure(READ, env=env)["transfers"][0]["verified"])
        self.assertVerified(self.measure(WRITE, env=paths(file, **env)))

    def test_a_read_changes_nothing_and_is_not_called_verified(self):
        file = self.user_file(size=MIB + 12)
        for name in (file, self.link(file)):
            with self.unchanged(file):
                test = self.measure(READ, size=MIB + 12, env=paths(name))
            self.assertEqual((test["status"], test["transfers"][0]["verified"]), ("ok", None))
            self.assertNote(test, "is not verified")

    def test_a_read_is_compared_with_a_second_read(self):
        file = self.user_file()
        with self.unchanged(file):
            test = self.measure(READ, "--damage=70001", env=paths(file), exit_code=1)
        self.assertIn("mismatch in destination 0 (C0) at byte offset 70000", test["reason"])

    def test_it_is_open_only_for_reading_and_its_owner_may_change_it(self):
        file = self.user_file()
        process = self.start_paused(paths(file), READ)
        # A link's mode shows how the file was opened.
        self.assertEqual({link.lstat().st_mode & stat.S_IWUSR
                          for link in descriptors_of(process, file)}, {0})
        self.advance(process)
        file.write_bytes(os.urandom(MIB))
        test = self.last_test(process)
        self.assertEqual((test["status"], test["transfers"][0]["verified"]), ("ok", None))
        self.assertNote(test, "another process changed S0")

    def test_it_must_hold_every_region(self):
        file = self.user_file()
        with self.unchanged(file):
            self.assertIn("needs 1048580 bytes, but the file is only read, and has 1048576 bytes",
                          self.refused(READ, paths(file), size=MIB + 4))
            self.assertIn("needs 2 MiB", self.refused("2 1 (S0->F0->C0) (S0->F0->C0)", paths(file)))

    def test_holes_and_unwritten_extents_are_refused(self):
        for extend in (os.ftruncate, lambda opened, size: os.posix_fallocate(opened, 0, size)):
            file = self.user_file(size=MIB // 2)
            with file.open("r+b") as opened:
                extend(opened.fileno(), MIB)
            # The check reads the file, so the page cache has the unwritten extent's zeros.
            with self.unchanged(file):
                done = self.xferbench("cmdline", "1M", READ, env=paths(file), exit_code=None)
                self.assertEqual(self.measure(READ, size="512K", env=paths(file))["status"], "ok")
            self.assertNotEqual(done.returncode, 0)
            self.assertIn("a hole or an unwritten extent at byte 524288", done.stderr)

    def test_permission_reaches_only_the_regions(self):
        for line, args, value in ((WRITE, (), 1), (READ, ("--storage-allow-overwrite",), None)):
            file = self.user_file(size=2 * MIB)
            before = file.read_bytes()
            test = self.measure(line, *args, env=paths(file, **{OVERWRITE: value}))
            self.assertVerified(test)
            self.assertNote(test, "is overwritten")
            self.assertFalse(file.read_bytes()[:MIB] == before[:MIB])
            self.assertTrue(file.read_bytes()[MIB:] == before[MIB:])

    def test_a_lock_is_respected(self):
        for lock in (fcntl.flock, fcntl.lockf):
            for file in (self.user_file(), self.write("empty", b"")):
                with self.unchanged(file), file.open("rb") as held:
                    lock(held, fcntl.LOCK_SH)
                    test = self.measure(WRITE, env=paths(file, **{OVERWRITE: 1}), exit_code=1)
                self.assertIn("has locked the file", test["reason"])


class BlockDevices(Case):
    def setUp(self):
        super().setUp()
        self.image = self.user_file("image", 2 * MIB)
        self.device = self.loop_device(self.image)

    def test_a_write_is_refused_by_any_name(self):
        for name in (self.device, self.link(self.device)):
            with self.unchanged(self.image, self.device):
                message = self.refused(WRITE, paths(name, **{OVERWRITE: 1}))
            self.assertIn("would destroy the data of this block device", message)
            self.assertIn(f"{BLOCK_WRITE}=1", message)

    def test_a_read_changes_nothing(self):
        with self.unchanged(self.image, self.device):
            test = self.measure(READ, env=paths(self.device, **{OVERWRITE: 1}))
        self.assertEqual((test["status"], test["transfers"][0]["verified"]), ("ok", None))

    def test_no_permission_reaches_a_path_of_a_profile(self):
        self.write("profile.ini", f"[general]\nstorage_paths = {self.device}\n")
        with self.unchanged(self.image, self.device):
            self.measure(READ, "--profile=./profile.ini", env={BLOCK_WRITE: 1})

    def test_it_must_be_large_enough(self):
        with self.unchanged(self.image, self.device):
            for line, allowed in ((READ, 0), (WRITE, 1)):
                self.assertIn("needs 3 MiB, but the device has 2 MiB", self.refused(
                    line, paths(self.device, **{BLOCK_WRITE: allowed}), size="3M"))

    def test_one_in_use_is_never_written(self):
        env = paths(self.device, **{BLOCK_WRITE: 1})
        process = self.start_after_planning(env, WRITE)
        self.addCleanup(os.close, os.open(self.device, os.O_RDONLY | os.O_EXCL))
        with self.unchanged(self.image, self.device):
            self.assertFails(process, self.device, "busy")
            for line in (READ, WRITE):
                self.assertIn("mounted or in use", self.refused(line, env))

    def test_a_read_only_one_is_only_read(self):
        env = paths(self.loop_device(self.image, "--read-only"), **{BLOCK_WRITE: 1})
        with self.unchanged(self.image):
            self.assertIn("it is read-only", self.refused(WRITE, env))
            self.assertIsNone(self.measure(READ, env=env)["transfers"][0]["verified"])

    def test_two_nodes_of_one_device_are_refused(self):
        os.mknod(self.folder / "node", stat.S_IFBLK | 0o600, self.device.stat().st_rdev)
        with self.unchanged(self.image):
            self.assertIn("S0 and S1 are the same device",
                          self.refused(WRITE, paths(self.device, "node", **{BLOCK_WRITE: 1})))

    def test_permission_reaches_only_the_regions(self):
        before = self.image.read_bytes()
        self.assertVerified(self.measure(WRITE, env=paths(self.device, **{BLOCK_WRITE: 1})))
        self.assertFalse(self.image.read_bytes()[:MIB] == before[:MIB])
        self.assertTrue(self.image.read_bytes()[MIB:] == before[MIB:])


class ChangesAfterPlanning(Case):
    def test_a_link_cannot_redirect_a_write(self):
        victim = self.user_file("victim")
        (self.folder / "folder").mkdir()
        for target in (self.user_file(), self.write("empty", b""), "folder"):
            link = self.link(target)
            process = self.start_after_planning(paths(link, **{OVERWRITE: 1}), WRITE)
            link.unlink()
            self.link(victim)
            with self.unchanged(victim):
                self.assertFails(process, link, "has been replaced")
            link.unlink()

    def test_what_appears_at_an_absent_path_is_not_written(self):
        victim = self.user_file("victim")
        for name, make in (("link", os.symlink), ("hard", os.link)):
            process = self.start_after_planning(paths(name, **{OVERWRITE: 1}), WRITE)
            make(victim, self.folder / name)
            with self.unchanged(victim):
                self.assertFails(process, "has created it since the run began")

    def test_an_empty_file_that_gains_data_is_not_written(self):
        process = self.start_after_planning(paths(self.write("data", b"")), READ)
        with self.unchanged(self.user_file("data")):
            self.assertFails(process, "has written to it")


class NewFiles(Case):
    def test_one_serves_the_whole_run_and_is_then_a_file_with_data(self):
        self.write("empty", b"")
        for name in ("absent", "empty"):
            process = self.start_paused(paths(name), WRITE, "2 1 (S0->F0->C0) (C0->F0->S0)")
            rival = self.measure(READ, env=paths(name, **{OVERWRITE: 1}), exit_code=1)
            self.assertIn("has locked the file", rival["reason"])
            test = self.last_test(process)
            self.assertVerified(test)
            self.assertNote(test, "is left behind")
            self.assertEqual((self.folder / name).stat().st_size, 2 * MIB)
            with self.unchanged(self.folder / name):
                self.assertIn("would destroy", self.refused(WRITE, paths(name)))

    def test_nothing_is_created_unless_a_test_uses_it(self):
        empty = self.write("empty", b"")
        env = paths("absent", empty, ".")
        with self.unchanged(empty):
            self.assertEqual([path["kind"] for path in self.described(env)],
                             ["new_file", "new_file", "folder"])
            self.xferbench("dryrun", "1M", "1 1 (C0->F0->S*)", env=env)
            self.refused("2 1 (C0->F0->S0) (C0->F0->S3)", env)
            self.assertVerified(self.measure("1 1 (C0->F0->S2)", env=env))

    def test_a_killed_run_leaves_nothing_in_a_folder(self):
        folder = self.folder / "storage"
        folder.mkdir()
        process = self.start_paused(paths(folder), WRITE)
        self.assertEqual({(link.stat().st_size, link.stat().st_nlink)
                          for link in descriptors_of(process, folder)}, {(MIB, 0)})
        process.kill()
        process.wait()
        self.assertEqual(list(folder.iterdir()), [])


class BadPaths(Case):
    def test_each_is_refused_with_its_cause(self):
        os.mkfifo(self.folder / "fifo")
        self.link("nowhere")
        self.link("/dev", "devices")
        self.link("circle", "circle")
        causes = {"fifo": "not a folder, a regular file or a block device",
                  "/dev/null": "not a folder, a regular file or a block device",
                  "link": "a symbolic link to nothing",
                  "circle": "Too many levels of symbolic links",
                  "no/file": "neither it nor its folder exists",
                  "absent/": "neither it nor its folder exists",
                  "x" * 2000: "File name too long",
                  "/dev/xferbench-test": "there is no such device",
                  "devices/xferbench-test": "there is no such device",
                  "/proc/self/comm": "its file system stores no data"}
        with self.unchanged():
            for path, cause in causes.items():
                # A dry run cannot write to them, even if this guard fails.
                self.assertIn(cause, self.refusal("dryrun", "4K", READ, env=paths(path)))
            env = paths(*causes)
            self.assertEqual(len(self.described(env)), len(causes))
            self.assertVerified(self.measure("1 1 (C0->C0->C0)", env=env))

    def test_a_lack_of_access_shows_beforehand(self):
        (self.folder / "folder").mkdir(0o600)
        self.user_file().chmod(0o200)
        # Without these capabilities, the modes hold for root too.
        prefix = ("setpriv", "--bounding-set=-dac_override,-dac_read_search") * (os.geteuid() == 0)
        self.privileged(*prefix, "true")
        for path, cause in (("folder", "may not enter the folder"), ("data", "may not read")):
            self.assertIn(cause, self.refused(READ, paths(path), prefix=prefix))

    def test_shared_memory_is_no_device(self):
        self.xferbench("dryrun", "4K", READ, env=paths("/dev/shm/xferbench-test"))

    def test_two_entries_for_one_file_are_refused(self):
        file = self.user_file()
        os.link(file, self.folder / "hard")
        for entries in ((file, file), (file, "hard"), (self.link(file), file), ("new", "./new")):
            with self.unchanged(file):
                self.assertIn("S0 and S1 are the same file",
                              self.refused(WRITE, paths(*entries, **{OVERWRITE: 1})))

    def test_one_folder_may_be_named_twice(self):
        with self.unchanged():
            self.assertVerified(self.measure("2 1 (C0->F0->S0) (S1->F0->C0)", env=paths(".", ".")))

    def test_a_list_must_not_shift(self):
        file = self.user_file()
        with self.unchanged(file):
            for entries in (("", file), (file, " ", ".")):
                self.assertIn("of the storage paths is empty",
                              self.refused(WRITE, paths(*entries, **{OVERWRITE: 1})))
            self.assertIn("more than 64", self.refused(WRITE, paths(*["."] * 65)))
        self.assertEqual([path["path"] for path in self.described(paths(" .", " data\r", ""))],
                         [".", "data"])


if __name__ == "__main__":
    harness.main()
