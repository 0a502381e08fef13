"""The base of the tests that start a slurmctld and a slurmd of their own, as this user.

tests/deploy/fetch_consumers.sh provides them. The one node's two GPUs are stand-ins.
"""

import getpass
import socket
import subprocess
import time
from collections import Counter

import deploy_case
from deploy_case import USR

(PLUGINS,) = USR.glob("lib/*/slurm-wlm")
CONFIG = """\
ClusterName=test
SlurmctldHost={host}
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge
PluginDir={plugins}
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/pgid
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
GresTypes=gpu
SlurmdParameters=config_overrides
NodeName=n1 NodeHostname={host} CPUs=4 RealMemory=1024 Gres={gres}
PartitionName=all Nodes=n1 Default=YES
"""


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as first:
        with socket.create_server(("127.0.0.1", 0)) as second:
            return [server.getsockname()[1] for server in (first, second)]


class Case(deploy_case.Case):
    # The type of each GPU, by which a job can ask for it.
    gpu_types = ("fake", "fake")

    def setUp(self):
        super().setUp()
        self.folder.chmod(0o755)
        self.variables.update(SLURM_CONF=self.folder / "slurm.conf", CUDA_VISIBLE_DEVICES=None,
                              LD_LIBRARY_PATH=f"{PLUGINS}:{PLUGINS.parent}")
        for name in ("sinfo", "squeue", "scontrol"):
            (self.folder / "bin" / name).symlink_to(USR / "bin" / name)
        self.command("sbin/mungekey", "--keyfile", self.folder / "key")
        self.daemon("munged", "--foreground", "--force", *(
            f"--{option}={self.folder / name}" for option, name in (
                ("socket", "munge"), ("key-file", "key"), ("pid-file", "munge.pid"),
                ("seed-file", "seed"))))
        self.wait_for("munged", (self.folder / "munge").exists)

    def command(self, program, *args):
        done = self.start(USR / program, *args)
        self.assertEqual(done.returncode, 0, done.stderr + self.log())
        return done.stdout.strip()

    def log(self):
        path = self.folder / "daemons.log"
        return path.read_text() if path.exists() else ""

    def daemon(self, program, *args):
        with open(self.folder / "daemons.log", "a") as log:
            process = subprocess.Popen([USR / "sbin" / program, *args], cwd=self.folder, stdout=log,
                                       stderr=log, env=self.environment(), stdin=subprocess.DEVNULL)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def wait_for(self, what, condition):
        deadline = time.monotonic() + 60
        while not condition():
            if time.monotonic() > deadline:
                self.fail(f"waited in vain for {what}\n{self.log()}")
            time.sleep(0.05)

    def start_controller(self, setting):
        self.write("slurm.conf", setting + "\n" + CONFIG.format(
            host=socket.gethostname().split(".")[0], ports=free_ports(), user=getpass.getuser(),
            folder=self.folder, plugins=PLUGINS, gres=",".join(
                f"gpu:{kind}:{count}" for kind, count in Counter(self.gpu_types).items())))
        (self.folder / "gpu0").symlink_to("/dev/null")
        (self.folder / "gpu1").symlink_to("/dev/zero")
        self.write("gres.conf", "".join(f"Name=gpu Type={kind} File={self.folder}/gpu{g}\n"
                                        for g, kind in enumerate(self.gpu_types)))
        self.daemon("slurmctld", "-D", "-c")
        self.wait_for("slurmctld", lambda: "UP" in self.start(USR / "bin/scontrol", "ping").stdout)

    def start_node(self):
        return self.daemon("slurmd", "-D", "-N", "n1", "-d", USR / "sbin/slurmstepd")

    def node(self):
        return self.command("bin/sinfo", "--noheader", "--format=%T|%E")
