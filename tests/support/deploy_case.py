"""The base of the tests of configs/deploy, whose scripts run the real program on simulated GPUs."""

import subprocess

import harness

DEPLOY = harness.ROOT / "configs/deploy"
# Where tests/deploy/fetch_consumers.sh unpacks its packages.
USR = harness.ROOT / "build-deploy/usr"
GPU1 = "GPU1 0000:11:00.0"
FAULT = "gen:1"
FAULT_LINE = f"FAIL {GPU1} PCIe gen3 of gen5"


class Case(harness.Case):
    # One GPU of two is visible. So small a run passes only against limits.
    variables = {**harness.SIMULATOR, "XFERBENCH": harness.PROGRAM, "XB_SIM_GPUS": 2,
                 "CUDA_VISIBLE_DEVICES": 1, "NUM_CPU_DEVICES": 0}

    def setUp(self):
        super().setUp()
        profile = self.write("site.ini", "[healthcheck]\nsize = 64K\nlimit_gpu_memory = 0.001\n"
                                         "limit_udir = 0.001\nlimit_bdir = 0.001\n")
        (self.folder / "bin").mkdir()
        self.variables = {**self.variables, "XB_PROFILE": profile,
                          "XFERBENCH_RUN_DIR": self.folder / "run",
                          "XFERBENCH_SLURM_BIN": self.folder / "bin"}
        self.script("logger", f'printf "%s\\n" "$4" >>{self.folder}/syslog')

    def script(self, name, text):
        """Writes a shell script into the folder that the Slurm scripts search first."""
        path = self.write(f"bin/{name}", f"#!/bin/bash\n{text}\n")
        path.chmod(0o755)
        return path

    def take(self, name):
        """Returns the lines of a file that scripts append to, and removes it."""
        path = self.folder / name
        lines = path.read_text().splitlines() if path.exists() else []
        path.unlink(missing_ok=True)
        return lines

    def start(self, program, *args, **env):
        """Runs a program as a scheduler does, without PATH."""
        return subprocess.run([DEPLOY / program, *map(str, args)], cwd=self.folder, timeout=300,
                              env=self.environment({"PATH": None, **env}), capture_output=True,
                              encoding="utf-8", stdin=subprocess.DEVNULL)
