"""The peer check on this machine's GPUs, however many there are."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import gpu_case  # noqa: E402
import harness  # noqa: E402


class PeerCheck(gpu_case.GpuCase):
    # It would count the refusals that are asked for as errors.
    wrapper = gpu_case.LENIENT_WRAPPER

    def test_each_pair_has_the_path_that_its_link_promises(self):
        # Every pair is checked by the same threads, so TSan needs only a few of them.
        gpus = {"XB_SIM_GPUS": 3} if harness.THREAD_SANITIZED else {}
        result = self.result("peercheck", "256K", env=gpus)
        machine = result["machine"]
        own = [test["status"] for test in result["tests"] if test["group"] == "one GPU"]
        self.assertEqual(own, ["ok"] * 8 * len(machine["gpus"]))
        self.assertEqual(
            [(pair["from"], pair["to"], pair["path"]) for pair in result["peers"]],
            [(link["from"], link["to"],
              None if link["kind"] == "self" else "direct" if link["peer_access"] else "staged")
             for link in machine["links"]])

    def test_one_card_never_passes_for_a_pair(self):
        result = self.result("peercheck", "256K", env={"XB_GPU_MAP": "0,0"})
        self.assertEqual([test["status"] for test in result["tests"]],
                         ["ok"] * 2 * 8 + ["skipped"] * 2 * 33)
        self.assertEqual([pair["path"] for pair in result["peers"]], [None, None])

    def test_copies_and_kernels_find_a_flipped_bit(self):
        result = self.result("peercheck", "--gpu-devices", 1, "--damage", 4194303, exit_code=1)
        found = [transfer["mismatch"] for test in result["tests"] for transfer in test["transfers"]]
        self.assertEqual([(wrong["offset_bytes"], wrong["wrong_words"],
                           wrong["expected"] ^ wrong["found"]) for wrong in found],
                         [(4194300, 1, 1 << 24)] * 4)


if __name__ == "__main__":
    gpu_case.main()
