"""The transferbench dialect: its input, defaults, variables, messages and exit codes."""

import json
import re
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
from harness import GIB, KIB, MIB, route  # noqa: E402

COPY = "1 4 (G0->G0->G1)"
OURS = {"XB_DIALECT": None}
TRIGGERS = r"(?i)\[ERROR\]|test FAIL |test ERROR |ABORT|Traceback|No such file|FATAL|sum"

# Every general variable of TransferBench, with a legal value.
GENERAL = """
    ALWAYS_VALIDATE=-1 BLOCK_BYTES=512 BYTE_OFFSET=16 CONTINUE_ON_ERROR=1 CU_MASK=3-8,16
    FILL_PATTERN=DEADBEEF GFX_BLOCK_SIZE=1024 GFX_SINGLE_TEAM=0 GFX_UNROLL=32 GFX_WAVE_ORDER=5
    MIN_VAR_SUBEXEC=2 MAX_VAR_SUBEXEC=4 NUM_CPU_DEVICES=0 NUM_GPU_DEVICES=2 NUM_ITERATIONS=-1
    NUM_SUBITERATIONS=2 NUM_WARMUPS=1 SHARED_MEM_BYTES=1024 SHOW_ITERATIONS=1 USE_HSA_DMA=1
    USE_INTERACTIVE=1 USE_PCIE_INDEX=1 USE_PREP_KERNEL=0 USE_SINGLE_STREAM=0 USE_XCC_FILTER=1
    VALIDATE_DIRECT=1 XCC_PREF_TABLE=0,0,0,0 HIDE_ENV=1 OUTPUT_TO_CSV=1 SAMPLING_FACTOR=3 DEBUG=1
    GPU_MAX_HW_QUEUES=8 HSA_ENABLE_SDMA=0 BLOCK_SIZE=64 SWEEP_SEED=7 LIMIT_UDIR=45 LIMIT_BDIR=91.5
    LIMIT_A2A=42 USE_HIP_EVENTS=0 VALIDATE_SOURCE=1 VALIDATE_ON_DEVICE=0
    FILL_COMPRESS=20,20,20,20,20 SHOW_BORDERS=0 SHOW_DETAILS=1 SHOW_PERCENTILES=50,99
    SWEEP_MIN_POW2=11 SWEEP_MAX_POW2=12 GFX_BLOCK_ORDER=1 GFX_KERNEL=-1 GFX_SE_TYPE=1
    GFX_TEMPORAL=3 GFX_WORD_SIZE=2 TDM_BLOCK_SIZE=64 TDM_LDS_BYTES=8K TDM_BLOCK_ORDER=2
    PNP_FLAG_BUFFER=1 PNP_STRIDE=1 PNP_SPIN_LIMIT=1 IB_GID_INDEX=-1 IB_PORT_NUMBER=1
    ROCE_VERSION=2 IP_ADDRESS_FAMILY=4 NIC_CHUNK_BYTES=1024 NIC_RELAX_ORDER=1 NIC_CQ_POLL_BATCH=4
    NIC_SERVICE_LEVEL=0 NIC_TRAFFIC_CLASS=0 CLOSEST_NIC=0,1 TB_RANK=0 TB_NUM_RANKS=1
    TB_MASTER_ADDR=localhost TB_MASTER_PORT=29500 TB_SINGLE_LOG=1 TB_VERBOSE=1 TB_PAUSE=1
    TB_MASTER_IFACE=lo TB_SEND_USLEEP=1 TB_NIC_FILTER=mlx TB_SHOW_ALL_NUMA=1
    TB_DUMP_CFG_FILE=dump.cfg TB_DUMP_LINES=1 TB_WALLCLOCK_RATE=100000 TB_STORAGE_PATHS=disk
    TB_STORAGE_ALLOW_BLOCK_WRITE=0 TB_STORAGE_ALLOW_OVERWRITE=0 TB_STORAGE_TIMED_SYNC=1
    TB_HIPFILE_SKIP_BUF_REGISTER=1"""

PAIRS = "A2A_DIRECT=0 A2A_LOCAL=1 A2A_MODE=0 MEM_TYPE=1 USE_REMOTE_READ=1"
MEMORIES = "CPU_MEM_TYPE=1 GPU_MEM_TYPE=1"
SWEEP = """SWEEP_SRC=G SWEEP_DST=GN SWEEP_EXE=G SWEEP_MIN=1 SWEEP_MAX=2 SWEEP_TEST_LIMIT=2
    SWEEP_TIME_LIMIT=9 SWEEP_XGMI_MIN=0 SWEEP_XGMI_MAX=-1 SWEEP_RAND_BYTES=1 NUM_CPU_SE=2
    NUM_GPU_SE=2 SWEEP_FILE=last.cfg"""
LAPS = "NUM_LAPS=10 GPU_MEM_TYPE=1 USE_REMOTE_READ=1 A2A_LOCAL=1"
SHAPES = "BLOCKSIZES=256 NUM_SUB_EXECS=4"

# Every preset with its variables.
PRESETS = {
    "a2a": f"""{PAIRS} NUM_SUB_EXEC=2 USE_DMA_EXEC=1 NUM_QUEUE_PAIRS=0 NUM_RESULTS=1
        USE_FINE_GRAIN=1""",
    "p2p": f"""{MEMORIES} NUM_CPU_SE=2 NUM_GPU_SE=2 P2P_MODE=1 USE_GPU_DMA=1 USE_REMOTE_READ=1
        USE_FINE_GRAIN=1 USE_GPU_TDM=1""",
    "scaling": f"{MEMORIES} LOCAL_IDX=1 SWEEP_MIN=2 SWEEP_MAX=3 USE_FINE_GRAIN=1",
    "schmoo": "LOCAL_IDX=1 REMOTE_IDX=0 SWEEP_MIN=32 SWEEP_MAX=32 GPU_MEM_TYPE=1",
    "sweep": SWEEP,
    "rsweep": SWEEP,
    "one2all": """EXE_INDEX=1 NUM_GPU_SE=2 SWEEP_SRC=G SWEEP_DST=G SWEEP_EXE=D SWEEP_DIR=1
        SWEEP_MIN=1 SWEEP_MAX=1""",
    "rwrite": "USE_REMOTE_READ=1 USE_FINE_GRAIN=1",
    "pcopy": "USE_GPU_DMA=1 USE_FINE_GRAIN=1",
    "a2asweep": f"{PAIRS} {SHAPES} UNROLLS=2 SHOW_MIN_ONLY=0 USE_SPRAY=1 VERBOSE=1",
    "gfxsweep": f"""{SHAPES} GFX_TRANSFER=R0G0->R0G0->R0G1 NUM_TRANSFERS=2 WAVE_ORDERS=1 WORDSIZES=2
        TEMPORAL_MODES=3 UNROLLS=16 KERNELS=0 TIMING_MODE=1""",
    "tdmsweep": f"""{SHAPES} TDM_TRANSFER=G0->T0->G1 BLOCK_ORDERS=1 LDS_BYTES=8192,0 NUM_TRANSFERS=2
        TIMING_MODE=2""",
    "bmasweep": "EXE_INDEX=1 NUM_SUB_EXECS=2 GFX_SUB_EXECS=2 LOCAL_COPY=1 GPU_MEM_TYPE=1",
    "hbm": f"""{SHAPES} UNROLLS=4 ELEM_BYTES=8 TEMPORAL_MASK=1 NUM_BUFFERS=3 PREWARM_MSEC=1
        CRITERIA=1 GPU_INDICES=1 MEM_TYPE=1 USE_WALLCLOCK=0 SHOW_EXTRA=1""",
    "rings": """RING_SIZE=2 STRIDE=1 NUM_SUB_EXEC=0 MEM_TYPE=1 USE_DMA_EXEC=0 USE_REMOTE_READ=1
        NUM_QUEUE_PAIRS=0""",
    "smoketest": f"""{MEMORIES} SIZE_LIST=1K,16M TEST_LIST=fast GFX_SE_LIST=2 SE_MAX_BYTES=64M
        RUN_PARALLEL=0 USE_BDMA=1 NUM_ITERATIONS=2 NUM_WARMUPS=0 ALWAYS_VALIDATE=1
        USE_REMOTE_READ=1 BLOCK_BYTES=256 FORCE_SINGLE_POD=1""",
    "healthcheck": "VERBOSE=1",
    "p2p_latency": LAPS,
    "one2all_latency": LAPS,
    "a2a_latency": LAPS,
    "ring_latency": f"{LAPS} RING_SIZE=2 STRIDE=1",
    "empty": "BATCHSIZES=0,1,16 GRIDSIZES=2 BLOCKSIZES=64 USE_EXT_LAUNCH=0",
    "wallclock": "NUM_TIMESTAMPS=10 USE_BARRIER=0 USE_BLOCKCOUNT=2 XCC_MASK=0",
    "a2a_n": "MEM_TYPE=0 NUM_QUEUE_PAIRS=2",
    "poda2a": "A2A_LOCAL=1 A2A_MODE=0 NUM_SUB_EXEC=2 NUM_GROUPS=1 GROUP_STRIDE=1",
    "podp2p": "P2P_MODE=1 NUM_GPU_SE=2 PARALLEL_LVL=0 OUTPUT_FORMAT=1 TB_FORCE_SINGLE_POD=1",
    "nicrings": "NUM_QUEUE_PAIRS=2 MEM_TYPE=0 USE_CPU_MEM=0 USE_RDMA_READ=0",
    "nica2a": "NUM_PLANES=1 PLANE_STRIDE=1 NUM_GROUPS=1 GROUP_STRIDE=1 A2A_LOCAL=1",
    "nicp2p": """SRC_MEM_TYPE=2 DST_MEM_TYPE=2 USE_CPU_SRC_MEM=0 USE_CPU_DST_MEM=0 PARALLEL_NODE=1
        NIC_PARALLEL_LEVEL=1""",
    "nvme": "TB_STORAGE_PATHS=. NUM_FILE_SE=4 NVME_MODE=0 NVME_PAIRED=0",
}


def variables(text):
    return dict(word.split("=") for word in text.split())


def transfers(result):
    return [transfer for test in result["tests"] for transfer in test["transfers"]]


class Case(harness.Case):
    variables = {**harness.SIMULATOR, "XB_SIM_GPUS": 2, "XB_DIALECT": "transferbench"}

    def planned(self, *args, **env):
        return transfers(self.result("dryrun", *args, env=env))

    def messages(self, *args, **options):
        return self.xferbench("--format", "json", *args, **options).stderr


class Choice(Case):
    def size_as(self, name, **env):
        done = subprocess.run([name, "dryrun", "p2p", "--format", "json"], check=True,
                              executable=harness.PROGRAM, env=self.environment({**OURS, **env}),
                              capture_output=True)
        return transfers(json.loads(done.stdout))[0]["bytes"]

    def test_the_name_selects_it_unless_the_variable_says_otherwise(self):
        self.assertEqual(self.size_as("/opt/TransferBench"), 256 * MIB)
        self.assertEqual(self.size_as("TransferBenchCuda"), 256 * MIB)
        self.assertEqual(self.size_as("TransferBench/xferbench"), 64 * MIB)
        self.assertEqual(self.size_as("TransferBench", XB_DIALECT="xferbench"), 64 * MIB)

    def test_the_flag_selects_it_and_a_given_size_wins(self):
        self.assertEqual(self.planned("p2p", "--dialect=transferbench", **OURS)[0]["bytes"],
                         256 * MIB)
        self.assertEqual(self.planned("p2p", XB_SIZE="4K")[0]["bytes"], 4 * KIB)

    def test_a_profile_cannot_select_it(self):
        self.write("site.ini", "[general]\ndialect = transferbench\n")
        self.assertIn("dialect cannot be set in a profile",
                      self.refusal("p2p", "--profile", "site.ini", env=OURS))


class Defaults(Case):
    def test_a2a(self):
        result = self.result("dryrun", "a2a", env={"A2A_DIRECT": 0})
        self.assertEqual([(route(t), t["sub_executors"]) for t in transfers(result)],
                         [("X0->G0->X1", 8), ("X1->G1->X0", 8)])
        self.assertIn("gpu_unroll = 2 (a2a)",
                      self.xferbench("dryrun", "a2a", "--format", "text").stdout)

    def test_variables_win(self):
        first = self.planned("a2a", MEM_TYPE=0, NUM_SUB_EXEC=3)[0]
        self.assertEqual((route(first), first["sub_executors"]), ("G0->G0->G1", 3))

    def test_fine_grain_is_an_old_name_of_the_memory_type(self):
        for value, expected, number in ((1, "X0->G0->X1", 2), (0, "G0->G0->G1", 0)):
            result = self.result("dryrun", "a2a", env={"USE_FINE_GRAIN": value})
            self.assertEqual(route(transfers(result)[0]), expected)
            self.assertNote(result, f"is read as MEM_TYPE={number}")


class Input(Case):
    def test_u_is_uncached_and_is_saved_as_x(self):
        test = self.measure("1 4 (u0->G0->U1)", size="4K")
        self.assertEqual(test["name"], "1 4 (X0->G0->X1)")
        self.assertEqual(route(test["transfers"][0]), "X0->G0->X1")
        self.assertEqual(route(self.planned("one2all", SWEEP_SRC="U")[0]), "X0->G0->G1")
        self.assertEqual(route(self.planned("4K", "1 1 U0 C0 U0", **OURS)[0]), "H0->C0->H0")

    def test_messages_call_uncached_memory_u(self):
        def line(route):
            return "cmdline", "4K", f"1 1 ({route})"

        for words, env, expected in (
                (line("U5->G0->G0"), {}, "memory U5 needs GPU 5"),
                (line("R0U5->G0->G0"), {}, "U5 needs GPU 5"),
                (line("U*->C0->C0"), {"XB_BACKEND": "none"}, "memory U* matches nothing"),
                (line("U0->G0->U1"), {"XB_SIM_FAULT": "nopeer:0-1"}, "cannot reach memory U1"),
                (line("S0->F0->U1"), {"TB_STORAGE_PATHS": "."}, "cannot reach memory U1"),
                (line("U0->G0->G0"), {"XB_SIM_FAULT": "alloc"}, "of U0 (uncached"),
                ((*line("U0->G0->U1"), "--damage=0"), {},
                 "(U0->G0->U1): mismatch in destination 0 (U1)"),
                (line("U0->G0->U1"), {"USE_INTERACTIVE": 1}, "from U0 at"),
                (line("Q0->G0->G0"), {}, "H, P, G, F, U, M"),
                (("one2all", "4K"), {"SWEEP_SRC": "UU"}, "'U' repeats"),
                (("gfxsweep", "4K"), {"GFX_TRANSFER": "u0->G0->Up"}, "in 'Up'")):
            with self.subTest(expected):
                done = self.xferbench(*words, env={"HIDE_ENV": 1, **env}, stdin="\n\n",
                                      exit_code=None)
                self.assertIn(expected, done.stdout + done.stderr)
                self.assertNotRegex(done.stdout + done.stderr, r"\bX[0-9*]?\b")
        self.assertIn("memory X5 needs GPU 5", self.refusal(*line("X5->G0->G0"), env=OURS))

    def test_a_message_leaves_the_names_that_the_user_gave(self):
        self.write("X5.yaml", "version: 1\ntests: [{transfers: [{name: X1, route: X0->G0->G1}]}]\n")
        self.assertIn("'X1' (U0->G0->G1): mismatch",
                      self.xferbench("X5.yaml", "4K", "--damage=0", exit_code=1).stdout)

    def test_the_listing_calls_uncached_memory_u(self):
        self.assertRegex(self.xferbench("one2all", "4K", env={"SWEEP_SRC": "UG"}).stdout,
                         r"\nSWEEP_SRC += +UG :")

    def test_yaml_keeps_its_own_meanings(self):
        self.write("plan.yaml", "version: 1\ntests: [{line: 1 2 (U0->D0->G0)}]\n")
        (transfer,) = self.planned("plan.yaml")
        self.assertEqual((route(transfer), transfer["sub_executors"]), ("H0->D0->G0", 2))

    def test_sizes(self):
        for word, size, warns in (("1.5G", GIB, True), ("64MB", 64, True), ("4k", 4 * KIB, False),
                                  ("4096", 4 * KIB, False), ("abc", KIB, True)):
            done = self.xferbench("dryrun", word, COPY, "--format", "json")
            self.assertEqual(transfers(json.loads(done.stdout))[0]["bytes"], size, word)
            self.assertEqual(f"[WARN] the size '{word}' is read as" in done.stderr, warns, word)

    def test_the_size_of_a_line_is_positional(self):
        self.assertEqual(self.planned("8", "1", "4", "G0", "G0", "G1")[0]["bytes"], 8)
        self.assertIn("cannot be left out", self.messages("cmdline", COPY, exit_code=1))

    def test_surplus_arguments_are_ignored(self):
        self.assertEqual(self.planned("a2a", "4K", 3)[0]["sub_executors"], 8)
        self.write("a.cfg", COPY)
        for name in ("a2a", "a.cfg"):
            self.assertIn("[WARN] the argument '3' is ignored", self.messages(name, "4K", 3))

    def test_dma_has_one_stream(self):
        for count in (0, 4, 1000):
            self.assertEqual(self.planned("4K", f"1 {count} G0 D0 G1")[0]["sub_executors"], 1)
        self.assertEqual(self.planned("one2all", SWEEP_EXE="D")[0]["sub_executors"], 1)

    def test_prose_and_surplus_transfers_are_skipped(self):
        self.write("a.cfg", f'"Some prose\n# comment\n{COPY} (G1->G1->G0)\n(G0 G0 G0)\n0 4\n')
        result = self.result("a.cfg", "4K")
        self.assertEqual([test["name"] for test in result["tests"]], [COPY])
        self.assertEqual(len(transfers(result)), 1)
        self.assertEqual(re.findall(r"line (\d)", " ".join(result["notes"])), ["1", "3", "4"])

    def test_a_swept_transfer_may_be_several(self):
        env = {"GFX_TRANSFER": "(G0->G0->G[0..1]) (G1 G1 G0) N G1 G1", "NUM_SUB_EXECS": 4,
               "BLOCKSIZES": 256, "UNROLLS": 1}
        result = self.result("dryrun", "gfxsweep", env={**env, "NUM_TRANSFERS": 2})
        self.assertEqual([route(t) for t in transfers(result)],
                         ["G0->G0->G0", "G0->G0->G1", "G1->G1->G0"])
        self.assertNote(result, "GFX_TRANSFER has more transfers than NUM_TRANSFERS (2)")
        self.assertIn("NUM_TRANSFERS is 4, but GFX_TRANSFER has fewer",
                      self.messages("gfxsweep", env={**env, "NUM_TRANSFERS": 4}, exit_code=1))

    def test_an_integer_may_end_in_a_unit(self):
        self.assertEqual(self.planned("a2a_latency", NUM_LAPS="2k")[0]["options"]["laps"], 2048)

    def test_p2p_by_bulk_copies(self):
        self.assertEqual(route(self.planned("p2p", USE_GPU_TDM=1, NUM_CPU_DEVICES=0)[1]),
                         "G0->T0->G1")

    def test_integers_are_read_leniently(self):
        result = self.result("a2a", "4K", env={"NUM_ITERATIONS": "2x", "NUM_SUB_EXEC": "3.5"})
        first = transfers(result)[0]
        self.assertEqual((len(first["samples_ns"]), first["sub_executors"]), (2, 3))
        self.assertNote(result, "NUM_ITERATIONS is not a whole number, and is read as 2")
        self.assertNote(result, "NUM_SUB_EXEC is not a whole number, and is read as 3")
        self.refusal("a2a", "4K", env={"NUM_ITERATIONS": "2x", **OURS})
        self.assertIn("'9x'", self.messages("a2a", env={"GFX_UNROLL": "9x"}, exit_code=1))


class Variables(Case):
    def assertHeard(self, given, *args, **env):
        """Each variable gave a value that the result records, or drew one note."""
        result = self.result("dryrun", *args, env={**given, **env})
        recorded = json.dumps({**result, "notes": None, "tests": None})
        for name in given:
            notes = [note for note in result["notes"] if note.startswith(f"{name} has no effect: ")]
            self.assertLessEqual(len(notes), 1, name)
            self.assertTrue(notes or f'"{name}"' in recorded, f"{name} with {args}")
        return result

    def test_the_general_ones_in_both_dialects(self):
        for env in ({}, OURS):
            self.assertHeard(variables(GENERAL), "4K", COPY, **env)
            self.assertHeard({"BLOCK_ORDER": 2, "GFX_UNROLL": 16}, "4K", COPY, **env)

    def test_every_preset_with_its_own(self):
        for preset, text in PRESETS.items():
            with self.subTest(preset):
                result = self.assertHeard(variables(text), preset, "4K", XB_SIM_NICS=2)
                self.assertTrue(result["tests"])

    def test_those_of_other_presets(self):
        given = variables(" ".join(PRESETS.values()))
        self.assertHeard(given, "4K", COPY)
        other = "NUM_LAPS has no effect: it belongs to a preset"
        self.assertNote(self.result("dryrun", "a2a", env={"NUM_LAPS": 5}), other)
        self.assertNoNote(self.result("dryrun", "p2p_latency", env={"NUM_LAPS": 5}), other)
        self.assertNoNote(self.result("dryrun", "a2a", env={"NUM_LAPS": 5, **OURS}), other)

    def test_those_that_a_preset_overrides_or_reads_only_in_part(self):
        for preset, env, note in (
                ("hbm", {"GFX_UNROLL": 2}, "hbm chooses GFX_UNROLL itself"),
                ("hbm", {"SHOW_DETAILS": 2}, "SHOW_DETAILS is read as 1"),
                ("hbm", {"SHOW_EXTRA": 1, **OURS}, "SHOW_EXTRA has no effect"),
                ("sweep", {"SWEEP_FILE": "a", "TB_DUMP_CFG_FILE": "b", "SWEEP_TEST_LIMIT": 1},
                 "SWEEP_FILE has no effect: TB_DUMP_CFG_FILE overrides it")):
            self.assertNote(self.result("dryrun", preset, "4K", env=env), note)

    def test_those_that_act_only_in_the_layout(self):
        self.assertNoNote(self.result("dryrun", "hbm", "4K", env={"SHOW_EXTRA": 1}), "no effect")
        for env, expected in (({}, True), (OURS, False)):
            result = self.result("dryrun", "healthcheck", "4K", env={"VERBOSE": 1, **env})
            self.assertEqual(result["display"]["show_details"], expected)

    def test_what_is_absent_is_refused_by_name(self):
        for line, words in (("S0 G0 G0", "cannot reach storage"), ("S0 F0 G0", "TB_STORAGE_PATHS"),
                            ("G0 N0A.1B G1", "NIC slots"), ("R1G0 G0 G0", "mpirun -np 2")):
            self.assertIn(words, self.messages("cmdline", "4K", "1 1", line, exit_code=1))
        for name in ("USE_HIP_CALL", "GPU_KERNEL"):
            self.assertIn(f"[ERROR] {name}", self.messages("p2p", env={name: 0}, exit_code=1))

    def test_the_listing_commands(self):
        for command, words in (("help", "G0"), ("envvars", "GFX_UNROLL"), ("presets", "one2all")):
            self.assertIn(words, self.xferbench(command).stdout)


class Endings(Case):
    def test_exit_codes(self):
        self.write("none.cfg", "# nothing\n")
        line = ("cmdline", "4K", COPY)
        no_gpu = {"XB_BACKEND": "none"}
        for code, args, env in (
                (0, ("none.cfg",), {}), (0, ("cmdline", "4K"), {}),
                (0, ("sweep",), {"SWEEP_EXE": "G", **no_gpu}),
                (1, ("missing.cfg",), {}), (1, ("cmdline", "6", COPY), {}),
                (1, ("cmdline", "4K", "1 4 G0 G0 G7"), {}), (1, line, {"BLOCK_BYTES": 3}),
                (1, (*line, "--nonsense"), {}),
                (1, line, {"XB_DAMAGE": 0, "CONTINUE_ON_ERROR": 1}),
                (2, ("a2a",), no_gpu), (2, ("healthcheck",), {"NUM_CPU_DEVICES": 0, **no_gpu}),
                (255, line, no_gpu), (255, line, {"XB_SIM_FAULT": "alloc"}),
                (255, ("cmdline", "4K", "1 1 G0 D0.1 G1"), {})):
            with self.subTest(args=args, env=env):
                told = self.messages(*args, env=env, exit_code=code)
                self.assertEqual("[ERROR] " in told, code != 0, told)

    def test_the_kind_of_error_decides_the_exit_code_and_is_saved(self):
        for code, kind, env in ((0, None, {}), (1, "mismatch", {"XB_DAMAGE": 0}),
                                (255, "memory", {"XB_SIM_FAULT": "alloc"})):
            with self.subTest(kind=kind):
                self.messages("cmdline", "4K", COPY, "--output", "run.json", env=env,
                              exit_code=code)
                saved = (self.folder / "run.json").read_text()
                again = self.xferbench("report", "run.json", "--format", "json").stdout
                for text in (saved, again):
                    self.assertEqual(json.loads(text)["tests"][0]["error"], kind)

    def test_messages_stand_in_the_layout_but_not_in_a_plan(self):
        done = self.xferbench("cmdline", "4K", COPY, "surplus", "--output", "run.json")
        self.assertIn("\n[WARN] line 1 has more", "\n" + done.stdout)
        self.assertNotIn("[WARN]", done.stdout.partition("Test 1:")[2].partition("Aggregate")[0])
        self.assertEqual(done.stderr, "")
        self.assertVerified(json.loads((self.folder / "run.json").read_text())["tests"][0])
        self.assertRegex(self.xferbench("missing.cfg", exit_code=1).stdout, r"^\[ERROR\] missing")
        self.assertNotIn("[WARN]", self.xferbench("show", "a2a", "4K", "3").stdout)
        self.xferbench("compare", "run.json", "run.json")

    def test_a_warning_with_a_word_that_scripts_react_to_goes_whole_to_standard_error(self):
        self.write("Fatal summary.cfg", "")
        done = self.xferbench("Fatal summary.cfg", "4K", "test FAIL [ERROR] no such file", "plain")
        self.assertIn("[WARN] Fatal summary.cfg holds no tests", done.stderr)
        self.assertIn("'test FAIL [ERROR] no such file' is ignored", done.stderr)
        self.assertIn("'plain' is ignored", done.stdout)
        self.assertNotRegex(done.stdout, TRIGGERS)

    def test_our_own_warnings_have_no_such_word(self):
        told = self.messages("cmdline", "4K", "1 1 G0 G0 N", env={"FILL_PATTERN": "00"})
        self.assertIn("this data adds up to 0", told)
        self.assertNotRegex(told, TRIGGERS)

    def test_some_presets_of_pairs_only_warn_on_one_gpu(self):
        for preset, gpus, code in (("a2a_latency", 1, 0), ("a2a_latency", 0, 2), ("one2all", 1, 2)):
            self.messages(preset, env={"NUM_GPU_DEVICES": gpus}, exit_code=code)


if __name__ == "__main__":
    harness.main()
