"""Preset advise measures every choice on a GPU, and its sentences agree with its figures."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import advice_checks  # noqa: E402
import gpu_case  # noqa: E402


class Advise(advice_checks.Checks, gpu_case.GpuCase):
    def test_each_choice_is_measured_and_verified(self):
        result = self.result("advise", "1M", env={"XB_WARMUP_MS": 0, "XB_SIM_GPUS": 1})
        advice = advice_checks.by_topic(result)
        for topic in ("pinning", "pin_cost", "download_pinning", "chunk_size", "streams", "copier",
                      "both_ways", "upload_blocks", "download_blocks"):
            self.assertIsNone(advice[topic]["reason"], topic)
        self.assertTrueOfFigures(result)


if __name__ == "__main__":
    gpu_case.main()
