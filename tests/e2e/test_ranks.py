"""Several ranks under a launcher: one result, one voice, and what failures leave behind."""

import csv
import io
import json
import os
import shutil
import signal
import socket
import sys
from pathlib import Path
from xml.etree import ElementTree

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
import process_case  # noqa: E402
import ranks_case  # noqa: E402

HOST = socket.gethostname()
COPY = "1 1 (C0->C0->C0)"
DMA = "1 1 (G0->D0->G1)"
ONE_GPU = "export XB_SIM_GPUS=1"

# The second test lasts until something ends it.
LONG_PLAN = """version: 1
tests:
  - name: short
    transfers: [{src: C0, executor: C0, dst: C0, sub_executors: 1}]
  - name: long
    settings: {iterations: -100}
    transfers: [{src: C0, executor: C0, dst: C0, sub_executors: 1}]
"""


class Case(ranks_case.RanksCase):
    variables = {**ranks_case.LAUNCHER, **harness.SIMULATOR, "XB_SIM_GPUS": 2}

    def alone(self, *args, **options):
        return harness.Case.xferbench(self, *args, **options)

    def saved(self, name="run.json"):
        return json.loads((self.folder / name).read_text())

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())


class Results(Case):
    def test_ranks_that_saturate_differently_each_keep_their_total(self):
        args = ("cmdline", "1M", "2 1 (P0->D0->G0) (P1->D1->G1)", "--saturate")
        nodes = {"XB_SIM_NODES": 2}
        self.assertEqual(len(self.result(*args, env=nodes)["tests"]), 1)
        tests = self.result(*args, env=nodes, on_rank={1: "export XB_SIM_FAULT=far:0"})["tests"]
        self.assertEqual([test["name"][:3] for test in tests], ["R0:", "R1:"])
        for test in tests:
            rates = sum(transfer["gb_per_s"]["median"] for transfer in test["transfers"])
            self.assertAlmostEqual(test["combined"]["gb_per_s"]["median"] / rates, 1, delta=0.06)

    def test_names_and_limits_come_from_every_rank(self):
        plan = self.write("plan.yaml", """version: 1
tests:
  - transfers: [{name: "up, é", route: P0->D0->G0, expect: {min_share_of_peak: 1%}}]
  - transfers:
      - {name: first, route: R0P0->R0D0->R0G0}
      - {name: second, route: R1P0->R1D0->R1G0, expect: {min_share_of_peak: 99%}}
""")
        each, shared = self.result(plan, "64K", exit_code=1)["tests"]
        self.assertVerified(each)
        self.assertEqual([(row["name"], row["expect"]["min_share_of_peak"])
                          for row in each["transfers"]], [("up, é", 0.01)] * 2)
        self.assertRegex(shared["reason"], r"^transfer 1 'second' .* below the minimum of 99%")

    def test_a_line_runs_on_each_of_four_ranks(self):
        result = self.result("cmdline", "64K", COPY, ranks=4)
        (test,) = result["tests"]
        self.assertVerified(test)
        self.assertEqual([(t["rank"], t["host"], t["src_ranks"], t["dst_ranks"], harness.route(t))
                          for t in test["transfers"]],
                         [(r, HOST, [r], [r], "C0->C0->C0") for r in range(4)])
        self.assertEqual([e["rank"] for e in test["executors"]], [0, 1, 2, 3])
        self.assertEqual(test["aggregate"]["bytes"], 4 * 64 * harness.KIB)
        self.assertEqual([(r["rank"], r["host"], r["gpu_count"])
                          for r in result["machine"]["ranks"]], [(r, HOST, 2) for r in range(4)])

    def test_a_lone_process_has_no_ranks(self):
        result = json.loads(self.alone("cmdline", "64K", COPY, "--format", "json").stdout)
        (transfer,) = result["tests"][0]["transfers"]
        self.assertEqual([transfer[key] for key in ("rank", "host", "src_ranks", "dst_ranks")],
                         [None] * 4)
        self.assertIsNone(result["tests"][0]["executors"][0]["rank"])
        self.assertEqual(result["machine"]["ranks"], [])

    def test_a_plan(self):
        tests = self.result(self.write("plan.yaml", LONG_PLAN.replace("-100", "1")), "64K")["tests"]
        self.assertEqual([[t["rank"] for t in test["transfers"]] for test in tests],
                         [[0, 1], [0, 1]])
        for test in tests:
            self.assertVerified(test)

    def test_presets(self):
        for preset in ("p2p", "overview"):
            result = self.result(preset, "64K")
            self.assertEqual(result["status"], "ok")
            self.assertEqual({t["rank"] for test in result["tests"] for t in test["transfers"]
                              if t["verified"]}, {0, 1})

    def test_ranks_with_other_gpus_get_no_peak_and_are_read_back(self):
        done = self.xferbench("cmdline", "64K", "1 1 (G*->D*->G*)", "--output", "run.json",
                              on_rank={1: "export XB_SIM_GPUS=3"})
        transfers = [t for test in self.saved()["tests"] for t in test["transfers"]]
        self.assertIn((1, "D2"), {(t["rank"], t["executor"]) for t in transfers})
        self.assertNotIn((0, "D2"), {(t["rank"], t["executor"]) for t in transfers})
        self.assertEqual({(t["rank"], t["peak_gb_per_s"] is None) for t in transfers},
                         {(0, False), (1, True)})
        self.assertIn("1 rank has others", done.stdout)
        again = self.alone("report", "run.json", "--format", "json", "--output", "run.html")
        keys = ("rank", "host", "src_ranks", "dst_ranks", "executor", "peak_gb_per_s")
        read = json.loads(again.stdout)
        self.assertEqual(read["machine"], self.saved()["machine"])
        back = [t for test in read["tests"] for t in test["transfers"]]
        self.assertEqual([[t[k] for k in keys] for t in back],
                         [[t[k] for k in keys] for t in transfers])

    def test_every_format_names_ranks_and_hosts(self):
        done = self.xferbench("cmdline", "64K", "2 1 (G0->D0->G1) (G1->D0->G0)",
                              "--output", "run.json")

        def report(form):
            return self.alone("report", "run.json", "--format", form).stdout

        ranks = f"2 on 1 host: R0-1 on {HOST}"
        self.assertEqual(done.stdout.count(f"Ranks     {ranks}\n"), 1)
        self.assertRegex(done.stdout, rf"R1G0->R1D0->R1G1 .* {HOST}\n")
        self.assertRegex(done.stdout, r"Executor R1D0 +2 transfers")
        rows = list(csv.DictReader(io.StringIO(report("csv"))))
        self.assertEqual([(r["level"], r["rank"], r["dst_ranks"], r["host"]) for r in rows],
                         [("transfer", r, r, HOST) for r in "0011"]
                         + [("executor", r, "", HOST) for r in "01"]
                         + [(level, "", "", HOST) for level in ("test", "run")])
        self.assertIn(f"{ranks}. This section", report("html"))
        suite = ElementTree.fromstring(report("junit"))
        self.assertEqual(suite.find(".//property[@name='ranks']").get("value"), ranks)
        series = [line.rsplit(" ", 1)[0] for line in report("prometheus").splitlines()
                  if not line.startswith("#")]
        self.assertEqual(len(series), len(set(series)))
        self.assertIn(f'rank="1",host="{HOST}"', "".join(series))
        self.assertIn("(R1G1->R1D0->R1G0 1 64K)", report("cfg"))
        layout = report("transferbench")
        self.assertIn("(Multi-node via MPI)", layout)
        self.assertRegex(layout, rf"Executor: Rank 1 DMA 00 .*\(sum\) \[{HOST}\]")
        self.assertEqual(layout.count("R1G0 -> R1D0:1 -> R1G1"), 1)

        # Many hosts, and a comparison in which only one rank differs.
        result = self.saved()
        first = result["machine"]["ranks"][0]
        result["machine"]["ranks"] = [{**first, "rank": r, "host": f"n{r}"} for r in range(1024)]
        result["tests"][0]["transfers"][3]["dst_ranks"] = [7]
        self.write("many.json", json.dumps(result))
        self.assertIn("Ranks     1024 on 1024 hosts: R0 on n0, R1 on n1, R2 on n2, ..., "
                      "R1023 on n1023\n", self.alone("report", "many.json").stdout)
        self.alone("compare", "run.json", "run.json")
        self.alone("compare", "run.json", "many.json", exit_code=1)
        result["tests"][0]["transfers"][3]["dst_ranks"] = [1024]
        self.write("bad.json", json.dumps(result))
        self.assertIn("dst_ranks[0]: the machine has no rank 1024",
                      self.alone("report", "bad.json", exit_code=2).stderr)

    def test_transfers_between_ranks_in_every_format(self):
        for words, executor, ends, layout in (
                (["cmdline", "64K", "1 2 (R0C0->R1M0->R1G1)"], "M0", "R0C0->R1M0->R1G1", "MPI 00"),
                (["dryrun", "64K", "1 2 (R0C0->R1I1.0->R1G1)"], "I1.0", "R0C0->R1I1.0->R1G1", "")):
            done = self.xferbench(*words, "--output", "run.json", env={"XB_SIM_NICS": 2})
            report = {form: self.alone("report", "run.json", "--format", form).stdout
                      for form in "text csv json html junit prometheus transferbench cfg".split()}
            self.assertEqual(report["text"], done.stdout)
            self.assertIn(ends, report["text"])
            self.assertIn(ends.replace(">", "&gt;"), report["html"])
            self.assertIn(f"({ends} 2 64K)", report["cfg"])
            self.assertEqual(json.loads(report["json"])["tests"], self.saved()["tests"])
            row = next(csv.DictReader(io.StringIO(report["csv"])))
            self.assertEqual([row[key] for key in ("src_ranks", "rank", "executor", "dst_ranks")],
                             ["0", "1", executor, "1"])
            if layout:
                self.assertIn(f"Executor: Rank 1 {layout}", report["transferbench"])
                suite = ElementTree.fromstring(report["junit"])
                self.assertIn(ends, suite.findtext(".//system-out"))
                self.assertRegex(report["prometheus"], f'route="{ends}".*rank="1"')
                self.assertRegex(self.alone("compare", "run.json", "run.json",
                                            "--show-details").stdout,
                                 f"{ends} .* same")

    def test_topology_lists_ranks_and_nics(self):
        done = self.xferbench("topology", "--output", "run.json", on_rank={1: ONE_GPU})
        self.assertRegex(done.stdout, rf"R0 +{HOST} +\d+ +2 .*\n +R1 +{HOST} +\d+ +1 ")
        result = self.saved()
        result["machine"]["nics"] = [{"index": 0, "name": "nic_a", "pci_address": "0000:05:00.0",
                                      "nearest_node": 0, "gb_per_s": 50.0, "data_direct": None,
                                      "port": 1, "link_layer": "ethernet", "subnet_prefix": None,
                                      "sm_lid": None, "use": "data", "problem": None, "gid": None}]
        result["machine"]["gpus"][0]["nearest_nic"] = None
        result["machine"]["gpus"][1]["nearest_nic"] = 0
        self.write("nics.json", json.dumps(result))
        done = self.alone("report", "nics.json", "--output", "again.json", "--output", "nics.csv")
        self.assertRegex(done.stdout, r"0 +nic_a +0000:05:00.0 +0 +50.00 +1 +Ethernet\n")
        self.assertEqual(self.saved("again.json"), result)
        rows = csv.DictReader(io.StringIO((self.folder / "nics.csv").read_text()))
        self.assertEqual([(r["level"], r["rank"], r["nearest_gpus"]) for r in rows
                          if r["level"] in ("nic", "rank")],
                         [("nic", "0", "1"), ("rank", "0", ""), ("rank", "1", "")])


class OneVoice(Case):
    def test_commands_that_only_print(self):
        for args in (["--version"], ["presets"], ["show", "p2p", "64K"]):
            done = self.xferbench(*args)
            first = done.stdout.splitlines()[0]
            self.assertEqual(done.stdout.splitlines().count(first), 1, args)

    def test_other_ranks_write_no_file(self):
        (self.folder / "other").mkdir()
        self.xferbench("cmdline", "64K", COPY, "--output", "run.json", on_rank={1: "cd other"})
        self.assertEqual(self.files(), ["other", "run.json"])
        self.assertEqual(list((self.folder / "other").iterdir()), [])

    def test_what_all_refuse_is_said_once(self):
        for args, words in ((["cmdline", "1 1 (C0->?0->C0)"], "cmdline:1:"),
                            (["peercheck", "0"], "its size cannot be 0")):
            self.assertEqual(self.refusal(*args).count(words), 1, args)

    def test_a_path_that_rank_0_refuses(self):
        message = self.refusal("cmdline", COPY, "--output", "none/run.json")
        self.assertEqual(message.count("none/run.json: cannot write"), 1)

    def test_what_one_rank_refuses_is_said_with_its_name(self):
        for line, words in (("export NUM_WARMUPS=-3", "NUM_WARMUPS"),
                            ("export USE_INTERACTIVE=1", "cannot run across ranks")):
            message = self.refusal("cmdline", "64K", DMA, on_rank={1: line})
            self.assertEqual(message.count(f"rank 1 ({HOST}): "), 1, message)
            self.assertIn(words, message)


class Failures(Case, process_case.Case):
    def test_an_error_on_one_rank_ends_the_test_on_all(self):
        self.write("lines.cfg", f"{DMA}\n{COPY}\n")
        for fault, kind in (("corrupt", "mismatch"), ("alloc", "memory")):
            done = self.xferbench("lines.cfg", "64K", "--output", "run.json", "--continue-on-error",
                                  ranks=3, on_rank={2: f"export XB_SIM_FAULT={fault}"}, exit_code=1)
            failed, after = self.saved()["tests"]
            self.assertEqual((failed["status"], failed["error"]), ("failed", kind))
            self.assertTrue(failed["reason"].startswith(f"rank 2 ({HOST}): "), failed["reason"])
            self.assertEqual(done.stderr.count("test 1 failed: rank 2"), 1)
            self.assertEqual(len(after["transfers"]), 3)

    def test_timed_iterations_wait_for_every_ranks_warm_ups(self):
        self.xferbench("cmdline", "64K", DMA, "--output", "run.json", exit_code=1,
                       on_rank={0: "export XB_SIM_FAULT=corrupt NUM_ITERATIONS=3",
                                1: "export NUM_WARMUPS=40 NUM_ITERATIONS=3"})
        (test,) = self.saved()["tests"]
        self.assertEqual([len(transfer["samples_ns"]) for transfer in test["transfers"]], [3, 3])

    def upset(self, rank, number, env=None, finished=("short",)):
        """Signals a rank in the long test. Returns the launcher's exit code and messages."""
        self.write("plan.yaml", LONG_PLAN)
        job, pids = self.start_ranks(ranks_case.mpirun(2), "plan.yaml", "64K", env=env)
        self.await_saved(job, lambda saved: saved["tests"])
        for pid in pids:
            self.let_work(pid, 0.3)
        os.kill(pids[rank], number)
        messages = job.communicate(timeout=40)[1]
        self.assertEqual(self.files(), ["0.pid", "1.pid", "plan.yaml", "run.json"])
        self.assertNotEqual(self.saved()["status"], "ok")
        self.assertEqual([test["name"] for test in self.saved()["tests"]], list(finished))
        self.assertVerified(self.saved()["tests"][0])
        return job.returncode, messages

    def test_a_killed_rank_leaves_the_finished_tests(self):
        self.assertNotEqual(self.upset(1, signal.SIGKILL)[0], 0)
        self.alone("report", "run.json")

    def test_so_does_rank_0(self):
        self.assertNotEqual(self.upset(0, signal.SIGKILL)[0], 0)
        self.assertEqual(self.saved()["reason"], "unfinished: saved after 1 test")

    def test_a_stalled_rank_is_named(self):
        code, messages = self.upset(1, signal.SIGSTOP, {"XB_TIMEOUT": 2})
        self.assertEqual(code, 1)
        self.assertIn(f"rank 1 ({HOST}) gave no answer in 2 s", messages)
        self.assertIn(f"rank 1 ({HOST}) gave no answer", self.saved()["reason"])

    def test_a_stalled_rank_0_is_noticed(self):
        code, messages = self.upset(0, signal.SIGSTOP, {"XB_TIMEOUT": 2})
        self.assertEqual(code, 1)
        self.assertIn("xferbench: rank 1: a rank gave no answer in 2 s", messages)

    def test_an_interrupt_of_one_rank_ends_an_open_ended_test_on_all(self):
        code, _ = self.upset(0, signal.SIGINT, finished=("short", "long"))
        self.assertEqual(code, 128 + signal.SIGINT)
        self.assertEqual(self.saved()["reason"], "interrupted after 2 tests")


class Launching(Case):
    def test_a_missing_plug_in_is_said(self):
        for path in harness.PROGRAM.parent.glob("libxferbench.so*"):
            shutil.copy(path, self.folder)
        done = self.xferbench("cmdline", "64K", COPY, exit_code=2, env={
            "XB_BACKEND": "none", "XB_SIM_GPUS": None, "LD_LIBRARY_PATH": self.folder})
        self.assertIn("a launcher started 2 ranks, but MPI cannot be used", done.stderr)
        self.assertEqual(done.stdout, "")
        env = {"XB_BACKEND": "none", "XB_SIM_GPUS": None, "LD_LIBRARY_PATH": self.folder,
               "PALS_RANKID": 0}
        self.assertIn("1 passed", self.alone("cmdline", "64K", COPY, env=env).stdout)
        done = self.alone("cmdline", "64K", COPY, env={**env, "PALS_LOCAL_SIZE": 2}, exit_code=2)
        self.assertIn("MPI cannot be used", done.stderr)

    def test_with_mpi_off_each_runs_alone(self):
        done = self.xferbench("cmdline", "64K", COPY, env={"XB_MPI": "off"})
        self.assertEqual(done.stdout.count("1 passed"), 2)
        self.assertNotIn("Ranks", done.stdout)

    def test_mpi_is_loaded_only_under_a_launcher(self):
        args, env = ("cmdline", "64K", COPY), {"LD_DEBUG": "files"}
        self.assertNotRegex(self.alone(*args, env=env).stderr, "libmpi|xferbench-mpi")
        traced = self.xferbench(*args, on_rank={0: "export LD_DEBUG=files"})
        self.assertIn("libxferbench-mpi.so", traced.stderr)

    def test_socket_variables_get_the_mpirun_equivalent(self):
        done = self.alone("cmdline", COPY, exit_code=2, env={
            "TB_NUM_RANKS": 4, "TB_RANK": 0, "TB_MASTER_ADDR": "localhost"})
        self.assertIn("mpirun -np 4 --host localhost,... xferbench", done.stderr)
        self.alone("cmdline", "64K", COPY, env={"TB_NUM_RANKS": 1, "TB_RANK": 0})


if __name__ == "__main__":
    ranks_case.main()
