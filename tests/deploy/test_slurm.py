"""The prolog and the health check under a real Slurm. The GPUs are simulated."""

import shlex
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
import slurm_case  # noqa: E402
from deploy_case import DEPLOY, FAULT, FAULT_LINE  # noqa: E402


class Cluster(slurm_case.Case):
    gpu_types = ("well", "faulty")

    def set_hook(self, program, **env):
        """Slurm passes no variables on, so a script of ours sets those of the simulator."""
        variables = (f"{key}={shlex.quote(value)}" for key, value in self.environment(env).items()
                     if key != "PATH")
        return self.script("hook", f"export {' '.join(variables)}\n{DEPLOY / program}\n"
                                   f"code=$?; echo $code >>{self.folder}/codes; exit $code")

    def wait_for_hook(self):
        """Returns its exit code, and what it logged."""
        codes = self.folder / "codes"
        self.wait_for("the check", lambda: codes.exists() and codes.read_text())
        return int(*self.take("codes")), "\n".join(self.take("syslog"))


class Prolog(Cluster):
    def jobs(self):
        return self.command("bin/squeue", "--noheader", "--format=%T")

    def submit(self, *options, **env):
        """Returns what wait_for_hook does."""
        self.set_hook("slurm-prolog", **env)
        self.wait_for("an idle node", lambda: self.node() == "idle|none")
        self.command("bin/sbatch", "--output=/dev/null", *options,
                     f"--wrap=echo ran >>{self.folder}/jobs")
        return self.wait_for_hook()

    def assertRuns(self, logged, *options, **env):
        code, line = self.submit(*options, **env)
        self.assertEqual(code, 0)
        self.assertRegex(line, logged)
        self.wait_for("the job", lambda: self.take("jobs"))

    def test_only_a_fault_in_the_gpus_of_a_job_drains_its_node(self):
        self.start_controller(f"Prolog={self.set_hook('slurm-prolog')}")
        self.start_node()
        # A job that outlived its controller would keep trying to reach it.
        self.addCleanup(self.wait_for, "jobs to end", lambda: self.jobs() in ("", "PENDING"))
        self.assertRuns("^$", XB_SIM_FAULT=FAULT)
        self.assertRuns("^PASS 1 GPU", "--gres=gpu:well:1", XB_SIM_FAULT=FAULT)
        self.assertRuns("^NOT_JUDGED GPU1 ", "--gres=gpu:faulty:1", XB_SIM_FAULT="busy:1")
        self.assertRuns("^INVALID ", "--gres=gpu:2", NUM_ITERATIONS="many")
        self.assertEqual(self.submit("--gres=gpu:faulty:1", XB_SIM_FAULT=FAULT), (1, FAULT_LINE))
        self.wait_for("the job to be requeued", lambda: self.jobs() == "PENDING")
        self.assertEqual((self.node(), self.take("jobs")), (f"drained|{FAULT_LINE}", []))


class HealthCheck(Cluster):
    def check(self, **env):
        """slurmd runs the program when it starts. Returns the node's reason."""
        self.set_hook("slurm-health-check", **env)
        slurmd = self.start_node()
        self.wait_for_hook()
        slurmd.kill()
        slurmd.wait()
        return self.node().split("|")[1]

    def test_it_drains_for_a_fault_and_changes_no_other_reason(self):
        self.start_controller(f"HealthCheckProgram={self.set_hook('slurm-health-check')}\n"
                              "HealthCheckInterval=3600")
        self.assertEqual(self.check(XB_SIM_FAULT="busy:1"), "none")
        self.assertEqual(self.check(XB_SIM_FAULT=FAULT), FAULT_LINE)
        self.assertEqual(self.check(), FAULT_LINE)
        self.command("bin/scontrol", "update", "NodeName=n1", "State=DRAIN", "Reason=new fans")
        self.assertEqual(self.check(XB_SIM_FAULT=FAULT), "new fans")


if __name__ == "__main__":
    harness.main()
