"""Runs a program with default settings, and takes its time and peak memory."""

import os
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Dict, List, Optional

# Only these variables reach a program, so that no setting in the caller's shell changes a figure.
INHERITED = ("PATH", "HOME", "LD_LIBRARY_PATH", "CUDA_", "NVIDIA_", "HIP_", "ROCR_", "ASAN_",
             "LSAN_", "TSAN_", "XB_BACKEND", "XB_SIM_", "OMPI_")


class Failure(Exception):
    """Why a program gave no figures."""


@dataclass(frozen=True)
class Finished:
    output: str
    complaint: str  # empty if it exited with 0
    seconds: float
    rss_mib: float
    line_seconds: List[float]  # when each line of the output came, if that was asked for


def execute(program: Path, *args: object, timeout: float, time_lines: bool = False,
            variables: Optional[Dict[str, str]] = None) -> Finished:
    env = {name: value for name, value in os.environ.items() if name.startswith(INHERITED)}
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.monotonic()
        try:
            child = subprocess.Popen([str(program), *map(str, args)], stdin=subprocess.DEVNULL,
                                     stdout=subprocess.PIPE if time_lines else out, stderr=err,
                                     env={**env, **(variables or {})})
        except OSError as error:
            raise Failure(f"cannot run {program.name}: {error.strerror}") from error
        watchdog = threading.Timer(timeout, child.kill)
        watchdog.daemon = True
        watchdog.start()
        line_seconds = []
        if child.stdout:
            with child.stdout:
                for line in child.stdout:
                    line_seconds.append(time.monotonic() - start)
                    out.write(line)
        # Only wait4 tells one child's peak memory.
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.monotonic() - start
        watchdog.cancel()
        code = os.WEXITSTATUS(status) if os.WIFEXITED(status) else -os.WTERMSIG(status)
        child.returncode = code
        out.seek(0)
        err.seek(0)
        output, errors = (file.read().decode(errors="replace") for file in (out, err))
    complaint = ""
    if code:
        last = (errors.strip() or output.strip() or "no message").splitlines()[-1][:200]
        ending = f"ran past {timeout:g} s" if seconds >= timeout else f"ended with {code}: {last}"
        complaint = f"{program.name} {ending}"
    return Finished(output, complaint, seconds, usage.ru_maxrss / 1024, line_seconds)
