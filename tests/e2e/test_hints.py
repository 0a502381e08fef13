"""A wrong flag, key, command or preset leads to what was meant, and never to a look-alike."""

import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402

LINE = "1 1 (C0->C0->N)"
RATES = "limit_udir limit_bdir limit_a2a limit_peer limit_gpu_memory limit_host_memory"
# The keys that a hint must name, and no others; then what a user may have typed.
MEANINGS = {
    "limit_udir": "limit_h2d d2h_limit min_htod_bw limit_pcie treshold_upload limitHostToDevice",
    "limit_bdir": "limit_bidir min_h2d_duplex",
    "limit_a2a": "min_all_to_all",
    "limit_peer": "limit_p2p nvlink_threshold",
    "limit_gpu_memory": "limit_hbm",
    "limit_host_memory": "min_dram_bandwidth",
    "limit_peer limit_gpu_memory": "limit_d2d",
    RATES: "min_bw",
    "iterations": "reps loops niter testSamples",
    "time_limit": "deadline max_time limit_time",
    "soak time_limit": "duration",
    "quiet": "silent",
    "show_details": "verbose",
    "gpu_devices": "ngpus num_gpus max_gpus",
    "min_gpus": "gpus_min expected_gpus",
    "gpu_map": "gpu_list",
    "size": "buffer_size",
    "size request_bytes": "bytes",
    "request_bytes": "bs",
    "queue_depth": "iodepth",
    "io_engine": "ioengine",
    "storage_paths": "filename directory",
    "fail_on": "strict fail_on_warning",
    "expect_pcie_lanes": "pcie_width",
    "": "limit_x2y limit_nic limit_latency cpu_map gpu_stores sim_cpus",
}


def named(message):
    """The names in a message's "did you mean"."""
    found = re.search(r"did you mean ([^?]*)\?", message)
    return re.split(", | or ", found[1]) if found else []


class Keys(harness.Case):
    def test_a_flag_goes_by_meaning(self):
        for keys, typed in MEANINGS.items():
            for word in typed.split():
                with self.subTest(word):
                    self.assertEqual(named(self.refusal(f"--{word}=1")),
                                     ["--" + key.replace("_", "-") for key in keys.split()])

    def test_every_place_of_a_key_has_the_hint_in_its_own_spelling(self):
        self.write("general.ini", "limit_h2d = 40")
        self.write("section.ini", "[healthcheck]\nlimit_h2d = 40")
        self.write("a.yaml", f"version: 1\nsettings: {{limit_h2d: 40}}\ntests: [{LINE}]")
        for args, meant in [(["--profile", "general.ini"], "limit_udir"),
                            (["--profile", "section.ini"], "limit_udir"),
                            (["a.yaml"], "limit_udir"),
                            (["healthcheck", "limit_h2d=40"], "--limit-udir")]:
            with self.subTest(args):
                message = self.refusal(*args)
                self.assertEqual(named(message), [meant])
                self.assertIn("from the host to a GPU", message)
        result = self.result("dryrun", LINE, env={"XB_LIMIT_H2D": 40, "XB_FORMAT": "json"})
        self.assertNote(result, "'XB_LIMIT_H2D' is not a setting; did you mean LIMIT_UDIR?")
        self.assertNote(result, "'XB_FORMAT' is not a setting; --output and --format are flags")

    def test_the_better_of_a_parameter_and_a_setting_wins(self):
        for word, meant in [("blocks=8", "sub_executors"), ("reps=8", "--iterations"),
                            ("--blocks=8", "sub_executors=VALUE"), ("--dma", "dma=VALUE")]:
            with self.subTest(word):
                self.assertEqual(named(self.refusal("a2a", word)), [meant])

    def test_a_flag_may_stand_for_something_that_is_no_setting(self):
        for flag, meant in [("--json", "--format json"), ("-o", "--output"),
                            ("--dry-run", "the command dryrun"), ("--list", "the command presets")]:
            with self.subTest(flag):
                self.assertEqual(named(self.refusal(flag)), [meant])

    def test_every_key_that_has_other_names_exists(self):
        table = (harness.ROOT / "src" / "settings" / "other_names.c").read_text("utf-8")
        keys = set(re.findall(r'(?m)^    \{"(\w+)",', table))
        flags = re.findall(r"(?m)^  --([\w-]+)", self.xferbench("--help-all").stdout)
        page = self.xferbench("presets", "--format", "markdown").stdout
        self.assertIn("limit_udir", keys)
        self.assertEqual(keys - {flag.replace("-", "_") for flag in flags},
                         keys & set(re.findall(r"`(\w+)=", page)) - {"time_limit"})


class Commands(harness.Case):
    def test_a_command_or_a_preset_goes_by_meaning(self):
        for words, hint in [(["diff"], "did you mean compare?"), (["list"], "mean presets?"),
                            (["check"], "the presets healthcheck, "), (["alltoall"], "mean a2a?"),
                            (["h2d"], "the presets links, overview, p2p, sizes?"),
                            (["dryrun", "upload"], "the presets links, "),
                            (["help", "diff"], "did you mean compare?"),
                            (["bandwidth"], "xferbench presets 'bandwidth' lists them")]:
            with self.subTest(words):
                self.assertIn(hint, self.refusal(*words))
        for word in ("repeat", "hello"):
            self.assertEqual(named(self.refusal(word)), [])

    def test_a_value_that_only_means_a_device_word_stays_legal(self):
        self.write("a.yaml", "version: 1\ntests:\n"
                             f'  - {{matrix: {{kind: cards}}, name: "${{kind}}", line: {LINE}}}')
        self.assertEqual(self.result("dryrun", "a.yaml")["tests"][0]["name"], "cards")


if __name__ == "__main__":
    harness.main()
