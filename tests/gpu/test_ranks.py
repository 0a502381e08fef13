"""Two ranks on one GPU: by MPI, and by a kernel's or DMA's access to the other's memory."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import gpu_case  # noqa: E402
import harness  # noqa: E402
import ranks_case  # noqa: E402

BY_MPI = ["1 1 (R0G0->R0M0->R1G0)", "1 3 (R0G0->R1M0->R1G0)", "1 1 (R0G0->R0M0->R1C0)",
          "1 2 (R0C0->R0M0->R1G0)", "2 1 (R0G0->R0M0->R1G0) (R1G0->R1M0->R0G0)",
          "2 1 (R0G0->R0M0->R1G0) (R1G0->R1G0->R1G0)", "1 1 (R0M0->R0M0->R1M0)"]
BY_IPC = ["1 4 (R0G0->R0G0->R1G0)", "1 4 (R1G0->R0G0->R0G0)", "1 1 (R0G0->R0D0->R1G0)"]


class Ranks(ranks_case.RanksCase):
    variables = {**ranks_case.LAUNCHER, **gpu_case.GpuCase.variables}
    wrapper = gpu_case.WRAPPER

    def run_lines(self, lines, *args, **options):
        # More than two staged pieces, of which the last is short.
        tests = self.result(self.write("lines.cfg", "\n".join(lines)), 9 * harness.MIB + 4, *args,
                            **options)["tests"]
        self.assertEqual(len(tests), len(lines))
        return tests

    def verify_lines(self, lines, *args, **options):
        for test in self.run_lines(lines, *args, **options):
            with self.subTest(test["name"]):
                self.assertVerified(test)

    def test_by_mpi(self):
        self.verify_lines(BY_MPI, "--sub-iterations", 2, env={"BYTE_OFFSET": 4})

    def test_by_access_to_the_other_ranks_memory(self):
        self.verify_lines(BY_IPC)

    def test_the_owner_finds_damage(self):
        tests = self.run_lines([BY_MPI[0], *BY_IPC], "--damage", 5_000_000, "--continue-on-error",
                               exit_code=1)
        for test, owner in zip(tests, (1, 1, 0, 1)):
            self.assertRegex(test["reason"], f"rank {owner} .*at byte offset 5000000")


if __name__ == "__main__":
    if not gpu_case.machine()["gpus"] and not gpu_case.SIMULATE:
        harness.skip_all(f"no GPU: {gpu_case.machine()['no_gpu_reason']}")
    ranks_case.main()
