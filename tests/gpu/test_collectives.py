"""The vendor's library of collectives, between two ranks on one GPU."""

import ctypes
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import gpu_case  # noqa: E402
import harness  # noqa: E402
import process_case  # noqa: E402
import ranks_case  # noqa: E402
from collective_checks import TwoRankChecks, collective  # noqa: E402

# The library refuses two members on one GPU, unless it takes them for two hosts.
ON_LOOPBACK = {"NCCL_HOSTID": "first", "NCCL_SOCKET_IFNAME": "lo", "NCCL_IB_DISABLE": 1}


class Ranks(TwoRankChecks, ranks_case.RanksCase, process_case.Case):
    variables = {**ranks_case.LAUNCHER, **gpu_case.GpuCase.variables, **ON_LOOPBACK,
                 "NUM_GPU_DEVICES": 1}
    # NCCL probes for kernels that it was not built with.
    wrapper = gpu_case.LENIENT_WRAPPER
    on_rank = {1: "export NCCL_HOSTID=second"}
    timeout_s = 10
    seconds_to_start = 6

    def xferbench(self, *args, **options):
        return super().xferbench(*args, on_rank=self.on_rank, **options)

    def test_the_librarys_log_stays_out_of_the_report(self):
        self.verify_plan([collective(bytes=64)], env={"NCCL_DEBUG": "INFO"})


def has_library():
    try:
        return ctypes.CDLL("librccl.so.1" if gpu_case.backend() == "hip" else "libnccl.so.2")
    except OSError:
        return False


if __name__ == "__main__":
    if not gpu_case.machine()["gpus"] or gpu_case.SIMULATE or not has_library():
        harness.skip_all("it needs a GPU, and NCCL or RCCL")
    ranks_case.main()
