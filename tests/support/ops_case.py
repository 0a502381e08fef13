"""Plans of one transfer a test, for the tests of ops."""

import json

import harness

FAKES = harness.PROGRAM.parent / "tests" / "fakes"


def get(src="G0", size=4100, **options):
    return {"op": "get", "src": src, "executor": "G0", "dst": "G0", "bytes": size, **options}


def pin(method, size="64K", **options):
    memory = "H0" if method in ("mlock", "register") else "G0"
    return {"op": "pin", "method": method, "src": memory, "executor": "C0", "bytes": size,
            **options}


def launch(**options):
    return {"op": "launch", "executor": "G0", "dst": "G0", "bytes": 4, **options}


def clocks(**options):
    return launch(op="clocks", **options)


def run(case, transfers, *args, **options):
    """Runs each transfer as a test of its own, all in one process. Returns the tests' results."""
    plan = case.write("plan.yaml", json.dumps(
        {"version": 1, "tests": [{"transfers": [transfer]} for transfer in transfers]}))
    case.done = case.xferbench("--format", "json", plan, *args, **options)
    tests = json.loads(case.done.stdout)["tests"]
    case.assertEqual(len(tests), len(transfers))
    return tests


def assert_verified(case, test):
    """Checks the status and the data, but not the rate: the op `pin` has none."""
    case.assertEqual(test["status"], "ok", test["reason"])
    case.assertEqual([transfer["verified"] for transfer in test["transfers"]], [True])


def verify(case, transfers, *args, **options):
    tests = run(case, transfers, *args, **options)
    for transfer, test in zip(transfers, tests):
        with case.subTest(**transfer):
            assert_verified(case, test)
    return tests


def steps(test):
    return [step["name"] for step in test["transfers"][0]["steps"]]


def step_times(test):
    """For each timed iteration, its steps by name."""
    return [dict(zip(steps(test), iteration["step_ns"]))
            for iteration in test["transfers"][0]["runs"] if not iteration["warm_up"]]
