/* What help says of each command. A topic lists the flags that matter to it, and no idle ones. */
#include "cli/help/help.h"

const char presets_guide[] =
    "Presets\n"
    "  After SIZE come a preset's arguments, in order or as NAME=VALUE; most are\n"
    "  variables too. xferbench PRESET --help lists them. A file that has a preset's\n"
    "  name is written ./NAME.\n";

const char lines_guide[] =
    "Config lines\n"
    "  A line is one test: its transfers run at the same time.\n"
    "    COUNT SUB_EXECUTORS (SOURCES->EXECUTOR->DESTINATIONS) ...\n"
    "    -COUNT (SOURCES->EXECUTOR->DESTINATIONS SUB_EXECUTORS SIZE) ...\n"
    "  Executors: C CPU threads, G GPU kernel blocks, D DMA streams,\n"
    "             B batched DMA items, T bulk-copy blocks, F storage I/O.\n"
    "  Memories:  C pinned host, H unpinned host, P pinned host nearest a GPU,\n"
    "             G device, F fine-grained device, M managed, N none,\n"
    "             S storage: S0 is the first of --storage-paths.\n"
    "  A NUMA node or a GPU follows the letter; * is all. Sizes are binary, as in\n"
    "  4096, 64M or 1.5G. A size of 0 sweeps over sizes, and a kernel with 0\n"
    "  sub-executors finds its best count.\n";

#define BAD_INPUT "  2      bad input; nothing was done\n"
#define NOT_RUN "  2      bad input, or hardware that is not there; nothing ran\n"
#define UNWRITTEN "  1      the output could not be written\n"
#define SIGNALLED "  128+n  stopped by signal n; finished tests are still reported\n"
#define RUN_EXIT_CODES                                                                             \
    "  0      something was measured, and all that ran passed\n"                                   \
    "  1      a test did not pass, a GPU is lost, or a report could not be written\n" NOT_RUN      \
    "  3      nothing could be measured, a limit judged nothing, or time ran out\n" SIGNALLED
#define PRINTING_EXIT_CODES "  0      printed\n" UNWRITTEN BAD_INPUT

const char run_exit_codes[] = RUN_EXIT_CODES;

const char verdict_exit_codes[] =
    "  0      pass, or warn: keep the host\n"
    "  1      fail: drain the host. Also warn with --fail-on warn, or a failed write\n" NOT_RUN
    "  3      not judged, as with a busy GPU or too little time: check again\n" SIGNALLED;

const char exit_guide[] =
    "Exit codes\n" RUN_EXIT_CODES "  compare exits 1 on a regression, and 3 if it cannot tell.\n"
    "  report exits 0 once it has written; if it judges, 1 for fail and 3 for not\n"
    "  judged.\n";

#define RUN_FLAGS                                                                                  \
    "size iterations warmups precision soak cold saturate verify continue_on_error "               \
    "storage_paths skip_unavailable timeout time_limit judge baseline limit_* show_iterations "    \
    "percentiles "                                                                                 \
    "quiet format "                                                                                \
    "output"
#define LIMITS "baseline limit_* min_gpus expect_* fail_on "
#define VERDICT_FORMATS "text, csv, json, html, junit, prometheus, line"
#define MORE_FLAGS " xferbench --help-all has the flags that tune kernels, memory and NICs."

const struct topic file_topic = {
    .about = "Each config line of the file, or each test of a YAML plan, runs in turn. xferbench "
             "help cmdline explains config lines, and xferbench show prints a preset as a plan to "
             "start from." MORE_FLAGS,
    .flags = RUN_FLAGS,
    .examples = "xferbench tests.cfg 256M --iterations 100 --output run.json\n"
                "xferbench plan.yaml --soak 10m",
    .exit_codes = RUN_EXIT_CODES,
};

const struct topic cmdline_topic = {
    .other_names = "line command cmd exec transfer",
    .about = "Put the line in quotes, since the shell reads > and ( itself." MORE_FLAGS,
    .flags = RUN_FLAGS,
    .examples = "xferbench cmdline 256M \"1 4 (G0->G0->G1)\"          # GPU 0 copies to GPU 1\n"
                "xferbench cmdline \"2 1 (P0->D0->G0) (G0->D0->P0)\"  # up and down at once\n"
                "xferbench cmdline 0 \"1 2 (C0->C0->N)\"              # CPU reads, at each size",
    .exit_codes = RUN_EXIT_CODES,
};

const struct topic dryrun_topic = {
    .other_names = "dry-run dry_run dry lint parse preview",
    .about = "The input is checked against this machine as a run would check it, and its wildcards "
             "are expanded. It takes the flags of that run too.",
    .flags = "size gpu_devices cpu_devices storage_paths skip_unavailable backend sim_gpus quiet "
             "format output",
    .examples = "xferbench dryrun 256M a2a\n"
                "xferbench dryrun tests.cfg --backend sim   # for GPUs that are not here",
    .exit_codes = "  0      the input is good, and some test could run\n" UNWRITTEN NOT_RUN
                  "  3      every test would be skipped\n",
};

const struct topic presets_topic = {
    .other_names = "list ls tests testcases benchmarks search find run bench benchmark",
    .about = "The presets are listed under the question that each answers. Words that are not a "
             "preset's name are searched for, and so are their synonyms.",
    .flags = "format",
    .formats = "text, markdown",
    .examples = "xferbench presets h2d          # those that copy from the host to a GPU\n"
                "xferbench presets bandwidth\n"
                "xferbench presets a2a          # the same as xferbench a2a --help",
    .exit_codes = "  0      printed\n" UNWRITTEN "  2      bad input, or no preset fits\n",
};

const struct topic show_topic = {
    .other_names = "plan yaml dump export print cat",
    .about = "Every transfer is spelled out for this machine's devices.",
    .flags = "size gpu_devices cpu_devices storage_paths backend sim_gpus",
    .examples = "xferbench show a2a 64M 8 > a2a.yaml",
    .exit_codes = "  0      printed\n" UNWRITTEN NOT_RUN,
};

const struct topic topology_topic = {
    .other_names = "topo info devices gpus hardware machine system lstopo query inventory",
    .about = "It also lists the NICs and storage paths, and says why no GPU was found. Nothing is "
             "measured.",
    .flags = "backend pcie_index nic_filter storage_paths format output",
    .formats = "text, csv, json, html",
    .examples = "xferbench topology\nxferbench topology --output machine.json",
    .exit_codes =
        "  0      shown\n" UNWRITTEN "  2      bad input, or a GPU driver that cannot start\n",
};

const struct topic peercheck_topic = {
    .other_names = "peer-access peer_access peeraccess p2pcheck simplep2p acs iommu",
    .about = "Each pair copies by DMA, and reads and writes by kernel. The data is compared, and "
             "no rate is measured. SIZE is the bytes of each buffer, 4M by default.",
    .flags = "gpu_devices min_gpus skip_unavailable timeout time_limit quiet format output",
    .formats = VERDICT_FORMATS,
    .examples = "xferbench peercheck\nxferbench peercheck 64M --min-gpus 8",
    .exit_codes =
        "  0      all data arrived, even if a pair had to go through the host\n"
        "  1      a test failed, a GPU is lost, or a report could not be written\n" NOT_RUN
        "  3      no test could run, or under a launcher some rank was not judged\n" SIGNALLED,
};

const struct topic report_topic = {
    .other_names = "render convert view open judge replay result results",
    .about = "Nothing runs, so no GPU is needed. With --judge, a limit or a baseline, the result "
             "gets a new verdict. - is standard input.",
    .flags =
        "format output show_details show_iterations percentiles hide_settings quiet judge " LIMITS
        "profile",
    .examples = "xferbench report run.json --output run.html\n"
                "xferbench report run.json --limit-peer 300",
    .exit_codes = "  0      written; if it judges, the verdict is also pass or warn\n"
                  "  1      the new verdict is fail, or the report could not be written\n" BAD_INPUT
                  "  3      the new verdict is not judged\n",
};

const struct topic compare_topic = {
    .other_names = "diff cmp delta regress regression regressions versus vs",
    .about = "Save each run with --output FILE.json. A figure has regressed if it is worse by more "
             "than the threshold, and noise cannot explain that.",
    .flags = "threshold noise show_details format output",
    .formats = "text, csv, json",
    .examples = "xferbench compare old.json new.json --threshold 3",
    .exit_codes =
        "  0      something was compared, and nothing regressed\n"
        "  1      a figure regressed or is gone, a test now fails, or a write failed\n" BAD_INPUT
        "  3      cannot tell: too noisy, unfinished, or nothing in common\n",
};

const struct topic fleet_topic = {
    .other_names = "cluster hosts nodes outliers aggregate merge summarize summarise trend drain",
    .about =
        "It groups like hardware, names the hosts, GPUs and links that fall behind or are "
        "getting worse, and lists the hosts to drain. Folders are searched for the JSON results "
        "of healthchecks. With --judge, other runs count too.",
    .flags = "format output show_details quiet judge " LIMITS "profile",
    .formats = VERDICT_FORMATS,
    .examples = "xferbench fleet results/ --output fleet.html\n"
                "xferbench fleet results/ --min-gpus 8 --format line",
    .exit_codes = "  0      no host failed\n"
                  "  1      a host failed, or the report could not be written\n" BAD_INPUT
                  "  3      no host failed, but a file is damaged or nothing could be judged\n",
};

const struct topic envvars_topic = {
    .other_names = "env environment vars variables settings options flags config",
    .about = "The values are those now in force, from flags, variables and the profile.",
    .flags = "profile format",
    .formats = "text, markdown",
    .examples = "xferbench envvars --profile site.ini",
    .exit_codes = PRINTING_EXIT_CODES,
};

const struct topic help_topic = {
    .other_names = "usage man manual",
    .about = "Without a word it shows the commands, or with --format the man page or the bash "
             "completion script.",
    .flags = "format",
    .formats = "text, man, bash",
    .examples = "xferbench help healthcheck\nxferbench help --format man",
    .exit_codes = PRINTING_EXIT_CODES,
};
