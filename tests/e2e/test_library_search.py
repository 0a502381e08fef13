"""No program or plug-in loads a library from the working directory, built or installed."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import elf_files  # noqa: E402
import harness  # noqa: E402
import ops_case  # noqa: E402
import ranks_case  # noqa: E402

BUILD = harness.PROGRAM.parent
OPENED_BY_NAME = ("libcuda.so.1", "libnvidia-ml.so.1", "libgdrapi.so.2", "libgdrapi-sim.so",
                  "libcufile.so.0", "libhipfile.so.0", "libgpufile-sim.so")


def built_files():
    return sorted(filter(elf_files.is_elf, BUILD.iterdir()))


class Search(harness.Case):
    variables = {**harness.SIMULATOR, "XB_SIM_GPUS": 2}

    def assertNoneRelative(self, files):
        self.assertLessEqual({"xferbench", "xferbench-helper", "libxferbench-sim.so"},
                             {path.name for path in files})
        self.assertEqual({path: found for path in files
                          if (found := elf_files.relative_paths(path))}, {})

    def scatter_junk(self):
        """Fills the working directory with text files, named as all that the build could load."""
        names = {name for path in built_files()
                 for name in (path.name, *elf_files.dynamic_entries(path, "NEEDED"))}
        self.assertIn("libc.so.6", names)
        for name in (*names, *OPENED_BY_NAME):
            self.write(Path(name).name, "not a library\n").chmod(0o755)

    def install(self):
        prefix = self.folder / "prefix"
        # Naming the component keeps the list of a real installation's files from being replaced.
        subprocess.run(["cmake", "--install", BUILD, "--component", "Unspecified"], check=True,
                       env={**os.environ, "DESTDIR": str(prefix)}, capture_output=True)
        return prefix

    def assertRuns(self, program):
        done = subprocess.run([program, "cmdline", "4K", "1 1 (G0->G0->G1)"], cwd=self.folder,
                              env=self.environment(), capture_output=True, encoding="utf-8")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("G0->G0->G1", done.stdout)

    def test_the_check_finds_an_empty_or_relative_entry(self):
        source = self.write("empty.c", "int main(void) { return 0; }\n")
        for tags in ("--enable-new-dtags", "--disable-new-dtags"):
            subprocess.run(["cc", source, f"-Wl,{tags},-rpath,$ORIGIN/a::lib:/opt", "-o", "empty"],
                           cwd=self.folder, check=True)
            self.assertEqual(elf_files.relative_paths(self.folder / "empty"), ["", "lib"])

    def test_built_files(self):
        self.assertNoneRelative(built_files())

    def test_installed_files(self):
        prefix = self.install()
        self.assertNoneRelative(list(filter(elf_files.is_elf, prefix.rglob("*"))))
        self.scatter_junk()
        self.assertRuns(next(prefix.rglob("bin/xferbench")))

    def test_the_command_and_its_helper_run_among_junk(self):
        self.scatter_junk()
        self.assertRuns(harness.PROGRAM)
        ops_case.verify(self, [ops_case.pin("ipc", "2M")])

    def test_the_loader_tries_no_relative_path(self):
        env = {"XB_BACKEND": None, "LD_DEBUG": "libs"}
        tried = re.findall(r"trying file=(.*)", self.xferbench("topology", env=env).stderr)
        self.assertTrue(tried)
        self.assertEqual([path for path in tried if not path.startswith("/")], [])

    def test_ranks_run_among_junk(self):
        if not ranks_case.has_mpi():
            self.skipTest("there is no MPI")
        self.scatter_junk()
        self.assertVerified(self.measure("1 1 (R0C0->R0M0->R1C0)", env=ranks_case.LAUNCHER,
                                         prefix=ranks_case.mpirun(2)))

    def test_the_build_folder_can_be_moved(self):
        moved = self.folder / "moved"
        moved.mkdir()
        for path in (*BUILD.glob("libxferbench*"), harness.PROGRAM):
            shutil.copy(path, moved, follow_symlinks=False)
        loaded = subprocess.run(["ldd", moved / "xferbench"], check=True, capture_output=True,
                                encoding="utf-8").stdout
        self.assertIn(f"=> {moved.resolve()}/libxferbench.so", loaded)
        self.assertRuns(moved / "xferbench")


if __name__ == "__main__":
    harness.main()
