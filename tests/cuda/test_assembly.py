"""What the compiler makes of the accesses of the op `access`. The argument is nvcc."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# A kernel's mangled name holds its pattern, its item's type and its operation's number.
KERNEL = re.compile(r"\.entry \w*(in_order|at_random)I(\w+?)L\d+xb_access_operation(\d)E")
ITEM_BYTES = {"j": 4, "5uint2": 8, "y": 8, "5uint4": 16}
OPERATIONS = ("ld", "st", "atom")
ACCESS = re.compile(r"\b(ld|st|atom)\.global(?:\.cas)?(?:\.v(\d))?\.[bu](\d+)\s")


class Assembly(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder) / "access.ptx"
            subprocess.run([sys.argv[1], "-O3", "-std=c++17", "-DXB_CUDA", "-arch=sm_80", "-ptx",
                            f"-I{ROOT / 'include'}", f"-I{ROOT / 'src'}",
                            ROOT / "src/plugins/gpu/kernels/access.cu", "-o", output], check=True)
            cls.text = output.read_text()

    def test_each_kernel_makes_only_its_own_access_at_its_items_width(self):
        parts = KERNEL.split(self.text)[1:]
        found = {}
        for pattern, item, operation, body in zip(*(parts[at::4] for at in range(4))):
            # The timed loops end where a block starts to add up its record.
            loops = body.partition("atom.global.add")[0]
            found[pattern, OPERATIONS[int(operation)], ITEM_BYTES[item]] = {
                (kind, int(lanes or 1) * int(bits) // 8)
                for kind, lanes, bits in ACCESS.findall(loops)}
        self.assertEqual(found, {(pattern, kind, width): {(kind, width)}
                                 for pattern in ("in_order", "at_random") for kind in OPERATIONS
                                 for width in (4, 8, 16) if (kind, width) != ("atom", 16)})


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1], verbosity=2)
