"""INI profiles: their syntax, their errors, and which value wins."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness  # noqa: E402
from harness import KIB, MIB  # noqa: E402

LINE = "1 1 (C0->C0->N)"
CLEAN = "[general]\niterations = 7\nsub_iterations = 2\n\n[a2a]\nsub_executors = 9\n"


def values(records):
    return {key: record["value"] for key, record in records.items()}


class Case(harness.Case):
    variables = {"XB_BACKEND": "sim", "XB_SIM_GPUS": 2}

    def dry(self, profile, *args, **options):
        self.write("p.ini", profile)
        return self.result("--profile", "p.ini", "dryrun", *args, **options)


class Syntax(Case):
    def test_a_file_as_people_save_it(self):
        for text in [
            CLEAN, CLEAN.replace("\n", "\r\n"), CLEAN.replace("\n", "\r"), CLEAN.rstrip(),
            CLEAN.encode("utf-16"), CLEAN.encode("utf-8-sig"), ("; é\n" + CLEAN).encode("cp1252"),
            CLEAN.upper(), CLEAN.replace("_", "-"), CLEAN.replace(" = ", "="),
            CLEAN.replace(" = ", ": "), CLEAN.replace(" ", "\u00a0"), CLEAN.replace("\n", "\n\t "),
            CLEAN.replace("\n", " ; a = b\n"), CLEAN.replace("\n", "\t# it's [so]\n"),
            CLEAN.replace("[general]", ""), CLEAN.replace("[a2a]", "[p2p]\n[ a2a ]"),
            CLEAN.replace("7", '"7" ; "8"').replace("9", "'9'").replace("= 2", "= “2”"),
            CLEAN.replace("\n", " ; é\n").encode("cp1252"), CLEAN.replace("_", "–"),
            *(CLEAN.replace("\n", " ;".ljust(width, "x") + "\n") for width in range(182, 187)),
            "; " + "long " * 99 + "\n" + CLEAN,
            "NUM_ITERATIONS=7\n[a2a]\nnum_sub_exec=9\n[general]\nnum_subiterations=2",
        ]:
            with self.subTest(text):
                result = self.dry(text, "a2a")
                self.assertEqual([values(result["settings"])[key]
                                  for key in ("iterations", "sub_iterations")], [7, 2])
                self.assertEqual(values(result["parameters"])["sub_executors"], 9)

    def test_values_arrive_whole(self):
        for key, typed, value in [("fill_pattern", "ab" * 4096, "ab" * 4096),
                                  ("dump_config", "a#1;b c.cfg ; comment", "a#1;b c.cfg"),
                                  ("dump_config", '"it\'s ; # é" # comment', "it's ; # é"),
                                  ("dump_config", "a–b\xa0“c”.cfg\xa0# d", "a–b\xa0“c”.cfg")]:
            self.assertEqual(values(self.dry(f"{key} = {typed}", LINE)["settings"])[key], value)

    def test_every_section_is_checked(self):
        for text, position, words in [
            ("\n [ a2b]", "2:4", "unknown section 'a2b'\nhint: did you mean a2a?"),
            ("[genral]\nsize = 1M", "1:2", "did you mean general?"),
            ("  iteratons = 1", "1:3", "'iteratons' in [general]\nhint: did you mean iterations?"),
            ("[a2a]\nsub_executor = 1", "2:1", "did you mean sub_executors?"),
            ("A2A_MODE = 1", "1:1", "has this parameter, such as [a2a]"),
            ("warmups = 1\n[p2p]\n[general]\nNUM_WARMUPS = 1", "4:1", "p.ini:1 has set it"),
            ("[a2a]\ndma = 1\nUSE_DMA_EXEC = 1", "3:1", "USE_DMA_EXEC is repeated in [a2a]"),
            ("[p2p]\nwarmups\u00a0=  x", "2:12", "warmups: 'x' is not a whole number; expected 0"),
            ("[a2a]\nMEM_TYPE = 9", "2:12", "MEM_TYPE: '9' is not one of the choices"),
            ("[a2a]\nNUM_QUEUE_PAIRS = x", "2:19", "NUM_QUEUE_PAIRS: 'x' is not a whole number"),
            ("size = ; none", "1:8", "the value is empty"),
            ('size = "1M', "1:8", "closing quote"),
            ("size = 1M\n  2M", "2:3", "'2M' is neither a section nor a key with a value"),
            ("[a2a", "1:1", "neither a section"),
            ("size = 1M\n\nx\nsize = y", "3:1", "'x' is neither a section"),
            (b"; \xe9\ndump_config = caf\xe9", "2:18", "the byte 0xE9 is not UTF-8"),
            (b"size\xa0= 1M", "1:5", "the byte 0xA0 is not UTF-8"),
            ("```ini\nsize = 1M\n```", "1:1", "pasted from Markdown"),
            ("[]", "1:1", "neither a section"),
            ("[a2a] dma = 1", "1:7", "follows the section's name"),
            ("[a2a]\nbackend = sim", "2:1", "backend cannot be set in a preset's section: the dev"),
            ("profile = q.ini", "1:1", "profile cannot be set in a profile"),
        ]:
            with self.subTest(text):
                self.write("p.ini", text)
                message = self.refusal("--profile", "p.ini", "dryrun", LINE)
                self.assertTrue(message.startswith(f"p.ini:{position}: "), message)
                self.assertIn(words, message)

    def test_a_missing_profile_says_who_named_it(self):
        message = self.refusal("dryrun", LINE, env={"XB_PROFILE": "gone.ini"})
        self.assertRegex(message, "gone.ini.*\nhint: .*XB_PROFILE")

    def test_no_output_replaces_the_profile(self):
        self.write("p.txt", CLEAN)
        for flag in ("--output", "--dump-config"):
            self.assertIn("would overwrite the input",
                          self.refusal("dryrun", LINE, "--profile=p.txt", flag, "p.txt"))
        self.assertEqual((self.folder / "p.txt").read_text(), CLEAN)


class Precedence(Case):
    def test_a_setting_in_a_preset(self):
        """Every preset turns skip_unavailable on."""
        general = "skip_unavailable = off\n"
        section = general + "[a2a]\nskip_unavailable = on\n[p2p]\nskip_unavailable = off"
        off = {"XB_SKIP_UNAVAILABLE": 0}
        self.assertNotIn("skip_unavailable", self.dry("", LINE)["settings"])
        for profile, env, flags, value, origin, source in [
            ("", {}, [], True, "preset", "a2a"),
            (general, {}, [], False, "profile", "^p.ini:1$"),
            (section, {}, [], True, "profile", "^p.ini:3$"),
            (section, off, [], False, "environment", "XB_SKIP_UNAVAILABLE"),
            (section, off, ["--skip-unavailable"], True, "flag", "--skip-unavailable"),
        ]:
            record = self.dry(profile, "a2a", *flags, env=env)["settings"]["skip_unavailable"]
            self.assertEqual((record["value"], record["origin"]), (value, origin))
            self.assertRegex(record["source"], source)

    def test_a_setting_in_a_plan(self):
        self.write("p.ini", "size = 4K\niterations = 2\n[a2a]\niterations = 9")
        plan, own = "settings: {iterations: 3}\n", ", settings: {iterations: 6}"
        four = {"NUM_ITERATIONS": 4}
        for head, env, flags, tail, count in [
            ("", {}, [], "", 2), (plan, {}, [], "", 3), (plan, four, [], "", 4),
            (plan, four, ["--iterations=5"], "", 5), (plan, four, ["--iterations=5"], own, 6),
        ]:
            self.write("a.yaml", f"version: 1\n{head}tests: [{{line: {LINE}{tail}}}]")
            (test,) = self.result("a.yaml", *flags, env={**env, "XB_PROFILE": "p.ini"})["tests"]
            self.assertEqual(len(test["transfers"][0]["samples_ns"]), count)
            self.assertEqual(test["transfers"][0]["bytes"], 4 * KIB)

    def test_a_parameter(self):
        for profile, env, words, count, source in [
            ("[rings]\nNUM_SUB_EXEC = 3", {}, [], 4, "default"),
            (CLEAN, {}, [], 9, "p.ini:6"),
            (CLEAN, {"NUM_SUB_EXEC": 5}, [], 5, "NUM_SUB_EXEC"),
            (CLEAN, {"NUM_SUB_EXEC": 5}, ["1M", 6], 6, "argument"),
        ]:
            result = self.dry(profile, "a2a", *words, env=env)
            self.assertEqual(result["parameters"]["sub_executors"]["source"], source)
            self.assertEqual([t["sub_executors"] for t in result["tests"][0]["transfers"]],
                             [count] * 2)

    def test_the_general_section_reaches_the_session_and_the_outputs(self):
        self.assertEqual(len(self.dry("gpu_map = 0,0,0", "1 1 (G*->G0->N)")["tests"][0]
                             ["transfers"]), 3)
        self.write("p.ini", "csv = on")
        self.assertEqual(self.xferbench("--profile=p.ini", "topology").stdout,
                         self.xferbench("--format=csv", "topology").stdout)

    def test_the_flag_chooses_the_profile_over_the_variable(self):
        result = self.dry(CLEAN, LINE, env={"XB_PROFILE": "gone.ini"})
        self.assertEqual(values(result["settings"])["iterations"], 7)


class Example(Case):
    def test_site_ini(self):
        env = {"XB_PROFILE": harness.ROOT / "configs" / "site.ini"}
        (test,) = self.result("a2a", "16K", env=env)["tests"]
        self.assertVerified(test)
        self.assertEqual([(t["sub_executors"], len(t["samples_ns"])) for t in test["transfers"]],
                         [(8, 50)] * 2)
        last = self.result("dryrun", "scaling", env=env)["tests"][-1]["transfers"][0]
        self.assertEqual((last["sub_executors"], last["bytes"]), (16, 64 * MIB))


if __name__ == "__main__":
    harness.main()
