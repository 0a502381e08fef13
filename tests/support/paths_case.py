"""The base of the tests of storage paths. Every device and file system is made from a new file."""

import contextlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import harness
import process_case

READ, WRITE = "1 2 (S0->F0->C0)", "1 2 (C0->F0->S0)"
OVERWRITE, BLOCK_WRITE = "TB_STORAGE_ALLOW_OVERWRITE", "TB_STORAGE_ALLOW_BLOCK_WRITE"
PROMPT = "press Enter to continue\n"


def paths(*entries, **variables):
    return {"TB_STORAGE_PATHS": ",".join(map(str, entries)), **variables}


def state_of(path):
    """All that a write would change."""
    return path.read_bytes(), path.stat().st_mtime_ns


class Case(process_case.Case):
    variables = {"XB_BACKEND": "none", "NUM_ITERATIONS": 2, "NUM_WARMUPS": 1}

    def user_file(self, name="data", size=harness.MIB):
        """A file with data, and with a time that any write would move."""
        path = self.write(name, os.urandom(size))
        os.utime(path, (1e9, 1e9))
        return path

    def link(self, target, name="link"):
        (self.folder / name).symlink_to(target)
        return self.folder / name

    @contextlib.contextmanager
    def unchanged(self, *files):
        """Asserts that the files stay as they are, and that the working folder gains nothing."""
        states, names = [state_of(file) for file in files], set(self.folder.iterdir())
        yield
        for file, state in zip(files, states):
            self.assertTrue(state_of(file) == state, f"{file} has changed")
        self.assertEqual(set(self.folder.iterdir()), names)

    def refused(self, line, env, *args, size="1M", **options):
        return self.refusal("cmdline", size, line, *args, env=env, **options)

    def described(self, env):
        return self.result("topology", env=env)["machine"]["storage"]

    def privileged(self, *command):
        """Returns what the command prints, or skips the test if this machine cannot run it."""
        if not shutil.which(command[0]):
            self.skipTest(f"there is no {command[0]}")
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode != 0:
            self.skipTest(f"{command[0]} failed: {done.stderr.strip()}")
        return done.stdout.strip()

    def loop_device(self, file, *options):
        device = Path(self.privileged("losetup", "--find", "--show", *options, file))
        self.addCleanup(subprocess.run, ["losetup", "--detach", device], check=True)
        return device

    def mount(self, name, *arguments):
        folder = self.folder / name
        folder.mkdir()
        self.privileged("mount", *arguments, folder)
        self.addCleanup(subprocess.run, ["umount", "--lazy", folder], check=True)
        return folder

    def tmpfs(self, size, name="tmpfs"):
        return self.mount(name, "-t", "tmpfs", "-o", f"size={size}", "tmpfs")

    def file_system(self, kind, size, *loop_options, options="defaults"):
        """Returns the device and the folder of a new file system."""
        image = self.write(f"{kind}.img", b"")
        os.truncate(image, size)
        self.privileged(f"mkfs.{kind}", "-q", image)
        device = self.loop_device(image, *loop_options)
        return device, self.mount(kind, "-t", kind, "-o", options, device)

    def start_paused(self, env, *lines, size="1M", args=()):
        """Starts a test for each line, and returns once the first has warmed up.

        Each test pauses again when it has been measured, before its data is checked.
        """
        process = subprocess.Popen(
            [harness.PROGRAM, self.folder / "tests.cfg", size, "--interactive", "--format=json",
             *args], cwd=self.write("tests.cfg", "\n".join(lines)).parent,
            env=self.environment(env), stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE, text=True)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        self.assertIn(PROMPT, process.stderr)  # reads up to the pause
        return process

    def start_after_planning(self, env, line):
        """Returns a run that has checked its plan, and has yet to open any path."""
        return self.start_paused(env, "1 1 (C0->C0->C0)", line)

    def advance(self, process):
        process.stdin.write("\n")
        process.stdin.flush()
        self.assertIn(PROMPT, process.stderr)

    def last_test(self, process):
        """Lets a paused run end."""
        return json.loads(process.communicate(timeout=300)[0])["tests"][-1]

    def assertFails(self, process, *words):
        test = self.last_test(process)
        self.assertEqual((process.returncode, test["status"]), (1, "failed"))
        for word in words:
            self.assertIn(str(word), test["reason"])
