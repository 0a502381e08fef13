"""Plans of ops, and the checks that hold whichever executor runs them."""

import itertools
import json

PATTERNS = ("sequential", "random")
OPERATIONS = ("read", "write", "cas")
WIDTHS = (4, 8, 16)


def plan(tests):
    """A plan as JSON, which is valid YAML.

    Each test is a config line, one transfer, a list of transfers, or a whole entry of `tests`.
    """
    def entry(test):
        if isinstance(test, list):
            return {"transfers": test}
        return {"transfers": [test]} if "executor" in test and isinstance(test, dict) else test

    return "version: 1\ntests: " + json.dumps([entry(test) for test in tests]) + "\n"


def access(executor, memory, **keys):
    """An `access` transfer. With no target of cycles, a random one makes just `loop_length`
    accesses in each thread."""
    shape = {"block_size": 64} if executor[0] == "G" else {}
    return {"op": "access", "executor": executor, "src": memory, "bytes": 16384,
            "sub_executors": 1, "loop_length": 100, "target_cycles": 0, **shape, **keys}


def every_access(executor, memory, **keys):
    return [access(executor, memory, pattern=pattern, operation=operation, item_bytes=width, **keys)
            for pattern, operation, width in itertools.product(PATTERNS, OPERATIONS, WIDTHS)
            if (executor[0], operation, width) != ("G", "cas", 16)]


def chase(executor, memory, **keys):
    return {"op": "chase", "executor": executor, "src": memory, "bytes": 16384, "loads": 300,
            **keys}


def pingpong(executor, partner, memory, **keys):
    return {"op": "pingpong", "executor": executor, "partner": partner, "src": memory,
            "dst": memory, "laps": 5, **keys}


def blocks(op, route, **keys):
    """A gather or a scatter over a route such as "G0 D0 P0"."""
    return {"op": op, **dict(zip(("src", "executor", "dst"), route.split())), **keys}


def load(**keys):
    return {"op": "load", "executor": "G0", **keys}


class OpChecks:
    """Checks of ops, as a mix-in for a harness.Case."""

    def run_plan(self, tests, *args, **options):
        results = self.result(self.write("plan.yaml", plan(tests)), *args, **options)["tests"]
        self.assertEqual(len(results), len(tests))
        return results

    def verify_plan(self, tests, *args, **options):
        results = self.run_plan(tests, *args, exit_code=None, **options)
        for given, test in zip(tests, results):
            with self.subTest(given=given, args=args):
                self.assertEqual(test["status"], "ok", test["reason"])
                self.assertEqual({transfer["verified"] for transfer in test["transfers"]}, {True})
        return results

    def assertDamageIsFound(self, tests):
        results = self.run_plan(tests, "--damage", 1, "--continue-on-error", exit_code=1)
        for given, test in zip(tests, results):
            with self.subTest(given):
                self.assertIs(test["transfers"][0]["verified"], False)

    def assertPaceIsKept(self, executor, memory, *args):
        """Checks only that the pace is not exceeded: a busy machine may be any amount slower."""
        routes = ({"src": memory, "dst": memory}, {"src": memory}, {"dst": memory})
        tests = [{"executor": executor, "bytes": size, "sub_executors": count,
                  "pace_gb_per_s": 0.25, **route}
                 for route in routes for size, count in ((4100, 1), (100004, 2), (262144, 2))]
        for test in self.verify_plan(tests, *args):
            with self.subTest(test["name"]):
                # A GPU's clock may tick as seldom as once in a microsecond.
                (transfer,) = test["transfers"]
                self.assertGreaterEqual(transfer["time_ns"]["min"] + 2000, transfer["bytes"] / 0.25)

    def assertOperationsAreCounted(self, executor, memory, threads):
        """`threads` is the number of threads that two sub-executors have together."""
        tests = [access(executor, memory, sub_executors=2, item_bytes=4),
                 access(executor, memory, sub_executors=2, pattern="random"),
                 chase(executor, memory)]
        for test, count in zip(self.verify_plan(tests), (4096, 100 * threads, 300)):
            self.assertEqual({run["operations"] for run in test["transfers"][0]["runs"]}, {count})
