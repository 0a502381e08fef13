"""Real and released results: they fit docs/result.schema.json, open whole, and read by path."""

import copy
import ctypes
import json
import math
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
import ranks_case  # noqa: E402
from op_plans import access, chase, pingpong, plan  # noqa: E402

jsonschema = harness.import_packaged("jsonschema")

SCHEMA = json.loads((harness.ROOT / "docs/result.schema.json").read_text())
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)
RELEASED = harness.ROOT / "tests/released"
TWO_GPUS = {**harness.SIMULATOR, "XB_SIM_GPUS": 2}
LINE = ("cmdline", "64K", "2 2 (G0->G0->G1) (C0->D0->G0)")
# These are worked out again, from 12 digits and by this release's rules.
DERIVED_FIGURE = re.compile(r"^views.*(gb_per_s|_ns)$|share_of_peak|traffic_gb_per_s|percentiles_ns"
                            r"|blocks_per_s|\.p99|\.histogram|\.steps\[\d+\]\.(median|mean)")
OK, INPUT, UNAVAILABLE = 0, 1, 2


def values(value, path=""):
    """Every value of a JSON tree, lists and objects too, with its path."""
    yield path, value
    if isinstance(value, dict):
        for key, member in value.items():
            yield from values(member, f"{path}.{key}" if path else key)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from values(item, f"{path}[{index}]")


class Checks:
    """To mix into a harness.Case."""

    def assertValid(self, result, ignoring=None):
        self.assertEqual([f"{list(error.path)}: {error.message[:200]}"
                          for error in VALIDATOR.iter_errors(result)
                          if error.validator != ignoring][:5], [])

    def assertReadsByPath(self, file):
        """The library gives each value that the report of the same file has."""
        if harness.SANITIZED:
            return  # Python cannot load a library that needs a sanitizer's runtime.
        library = ctypes.CDLL(str(harness.PROGRAM.parent / "libxferbench.so"))
        library.xb_result_count.restype = ctypes.c_size_t
        result, error = ctypes.c_void_p(), ctypes.create_string_buffer(4096)
        self.assertEqual(library.xb_result_read(bytes(file), ctypes.byref(result), error), OK)
        self.addCleanup(library.xb_result_destroy, result)

        def get(call, kind, path, status=OK):
            out = kind()
            self.assertEqual(call(result, path.encode(), ctypes.byref(out), error), status, path)
            return out.value

        report = harness.Case.xferbench(self, "report", file, "--format=json").stdout
        for path, value in values(json.loads(report)):
            if isinstance(value, (dict, list)):
                get(library.xb_result_get_number, ctypes.c_double, path, INPUT)
                self.assertEqual(library.xb_result_count(result, path.encode()),
                                 len(value) if isinstance(value, list) else 0, path)
            elif value is None:
                get(library.xb_result_get_text, ctypes.c_char_p, path, UNAVAILABLE)
            elif isinstance(value, bool):
                self.assertIs(get(library.xb_result_get_bool, ctypes.c_bool, path), value, path)
            elif isinstance(value, str):
                self.assertEqual(get(library.xb_result_get_text, ctypes.c_char_p, path).decode(),
                                 value, path)
            else:
                number = get(library.xb_result_get_number, ctypes.c_double, path)
                self.assertTrue(math.isclose(number, value, rel_tol=1e-11), path)

    def check(self, *args, **options):
        result = self.result(*args, **options)
        self.assertValid(result)
        self.assertReadsByPath(self.write("saved.json", json.dumps(result)))
        return result


class Live(Checks, harness.Case):
    variables = TWO_GPUS

    def test_runs(self):
        self.check(*LINE, "--iterations=7", "--show-shares", "--percentiles=50,99", "--mlock")
        self.check("cmdline", "64K", "1 0 (G0->G0->G1)", "--max-sub-executors=3")
        self.check("cmdline", "0", "1 1 (C0->C0->N)", "--sweep-max-pow2=12")

    def test_failures_and_skips(self):
        self.check(*LINE, "--damage=8", exit_code=1)
        self.check("cmdline", "1 1 (G9->G9->G8)", "--skip-unavailable", exit_code=3)
        self.check(self.write("a.yaml", plan([{
            "transfers": [{"route": "G0->G0->G1", "expect": {"min_gb_per_s": 1e6}}],
            "expect": {"max_total_gb_per_s": 1}, "settings": {"warmups": 1}}])), "64K", exit_code=1)

    def test_advice(self):
        advice = self.check("advise", "128K", "--warmup-ms=0")["advice"]
        self.assertLessEqual({"gain", "no_difference", "not_measured"},
                             {item["kind"] for item in advice})

    def test_invalid_input(self):
        self.check("cmdline", "1 1 (Q0->G0->G0)", exit_code=2)

    def test_ops(self):
        self.check(self.write("ops.yaml", plan([
            access("G0", "G0", pattern="random"), chase("C0", "C0"), pingpong("G0", "G1", "C0"),
            {"op": "get", "executor": "G0", "src": "G1", "dst": "G0"},
            {"op": "pin", "executor": "C0", "src": "H0", "method": "register"}])),
            "64K", "--iterations=3")

    def test_views(self):
        for preset in ("a2a", "scaling", "latency"):
            self.check(preset, "64K", "--max-sub-executors=2")
        self.check(self.write("a.yaml", """version: 1
views: [{name: v, type: curve, extras: [fit, best]}]
tests:
  - matrix: {bytes: [4K, 64K, 1M]}
    transfers: [{route: G0->G0->G1, bytes: "${bytes}", cell: {view: v, row: "${bytes}", column: a}}]
"""))

    def test_a_dry_run_and_topologies(self):
        self.check("dryrun", "1M", "a2a")
        self.check("topology", env={"XB_SIM_MACHINE": "mesh", "XB_SIM_GPUS": 4, "XB_SIM_NODES": 2,
                                    "XB_SIM_NICS": 2, "XB_SIM_FAULT": "lost:1"})
        self.check("topology", env={"XB_BACKEND": "none"})

    def test_a_healthcheck(self):
        result = self.check("healthcheck", "1M", "--sim-fault=narrow:1", exit_code=1)
        self.assertTrue(result["health"]["findings"])

    def test_a_soak(self):
        self.check(*LINE, "--soak=0.1", "--damage=8", exit_code=1)

    def test_a_peer_check(self):
        self.check("peercheck", "64K")

    def test_the_schema_is_strict(self):
        jsonschema.Draft202012Validator.check_schema(SCHEMA)
        for name, entry in (("the root", SCHEMA), *SCHEMA["$defs"].items()):
            self.assertIs(entry["additionalProperties"], False, name)
            self.assertEqual(entry["required"], list(entry["properties"]), name)
        result = self.result(*LINE)
        for change in (lambda row: row.pop("kernel"), lambda row: row.update(novelty=1),
                       lambda row: row.update(bytes="64K"), lambda row: row.update(op=None),
                       lambda row: row["gb_per_s"].pop("median")):
            changed = copy.deepcopy(result)
            change(changed["tests"][0]["transfers"][0])
            self.assertFalse(VALIDATOR.is_valid(changed))


class Ranks(Checks, ranks_case.RanksCase):
    variables = {**ranks_case.LAUNCHER, **TWO_GPUS}

    def setUp(self):
        if not ranks_case.has_mpi():
            self.skipTest("there is no MPI")
        super().setUp()

    def test_a_run(self):
        self.check("cmdline", "64K", "2 1 (R0C0->R0M0->R1C0) (R1G0->R1G0->R1G1)", "--show-shares")

    def test_a_fleet(self):
        self.assertTrue(self.check("healthcheck", "1M", exit_code=None)["health"]["fleet"])
        damaged = self.check("peercheck", "4K", "--damage=0", exit_code=1)
        self.assertTrue(damaged["health"]["findings"])


class Released(Checks, harness.Case):
    """tests/released holds files that a release wrote. Add to them, and never edit them."""

    variables = TWO_GPUS

    def test_results_open_whole(self):
        files = sorted(RELEASED.glob("*.json"))
        self.assertTrue(files)
        for file in files:
            with self.subTest(file.name):
                saved = json.loads(file.read_text("utf-8"))
                again = self.result("report", file)
                # An older release lacks the keys that have been added since.
                self.assertValid(saved, ignoring="required")
                self.assertValid(again)
                self.assertKept(saved, again)
                self.assertReadsByPath(file)

    def assertKept(self, saved, again):
        found = dict(values(again))
        for path, value in values(saved):
            if isinstance(value, list):
                self.assertEqual(len(found[path]), len(value), path)
            elif not isinstance(value, dict) and not DERIVED_FIGURE.search(path):
                self.assertEqual(found[path], value, path)

    def test_a_shown_plan_and_a_profile_open(self):
        result = self.result(RELEASED / "a2a-shown.yaml", "--profile", RELEASED / "site.ini")
        (test,) = result["tests"]
        self.assertVerified(test)
        self.assertEqual([harness.route(transfer) for transfer in test["transfers"]],
                         ["G0->G0->G1", "G1->G1->G0"])
        self.assertEqual([view["name"] for view in result["views"]],
                         ["pairs", "nic_ring", "totals"])
        self.assertEqual(result["display"]["percentiles"], [50, 99])


if __name__ == "__main__":
    harness.main()
