/* TransferBench's command line, as its releases 1.67 to 1.71 have it. */
#include <stdlib.h>
#include <string.h>

#include "cli/dialect/dialect.h"
#include "cli/help/help.h"

/* ---- Plans. The size is the only argument, and has a fixed position. ---- */

/* Sets the size as TransferBench reads `word`, and warns if that ignores a part of the word. */
static xb_status set_size(xb_settings *settings, const char *word, xb_error *error)
{
    const size_t length = strlen(word);
    const char *unit = length > 0 && strchr("KMGkmg", word[length - 1]) ? word + length - 1 : "";
    char *end;
    const long long number = strtoll(word, &end, 10);
    char size[32];

    snprintf(size, sizeof size, "%lld%s", number, number == 0 ? "" : unit);
    if (end == word || strcmp(end, unit) != 0)
        say_warning("the size '%s' is read as %s%s: only its leading digits and a last K, M or G "
                    "count",
                    word, size, number == 0 ? ", which sweeps over sizes" : "");
    return xb_settings_set(settings, "size", size, error);
}

static bool names_file(const xb_session *session, const char *word)
{
    return names_input(session, word) && !xb_is_size(word);
}

/* As in "dryrun 64M a2a". */
static bool size_comes_first(const xb_session *session, struct words words)
{
    return words.count > 1 && xb_is_size(words.items[0]) &&
           (preset_among(words) || names_file(session, words.items[1]));
}

/* FILE [SIZE] or PRESET [SIZE]. */
static xb_status plan_named(const xb_session *session, xb_settings *settings, struct words words,
                            xb_plan **plan, xb_error *error)
{
    const bool size_first = size_comes_first(session, words);
    const char *preset = preset_among(words);

    for (size_t w = 2; w < words.count; w++)
        say_warning("the argument '%s' is ignored%s", words.items[w],
                    preset ? ": a preset takes a size, and all else from variables" : "");
    if (words.count > 1)
        TRY(set_size(settings, words.items[!size_first], error));
    if (preset)
        return xb_plan_from_preset(session, settings, preset, NULL, 0, plan, error);
    return plan_from_path(session, settings, words.items[size_first], (struct words){0}, plan,
                          error);
}

/* SIZE WORD... */
static xb_status plan_line(const xb_session *session, xb_settings *settings, struct words words,
                           xb_plan **plan, xb_error *error)
{
    const xb_status status = set_size(settings, words.items[0], error);

    if (status == XB_OK)
        return plan_from_words(session, settings, (struct words){words.items + 1, words.count - 1},
                               plan, error);
    hint(error, "the size comes before the line, and cannot be left out");
    return status;
}

static xb_status plan_any(const xb_session *session, xb_settings *settings, struct words words,
                          xb_plan **plan, xb_error *error)
{
    const bool is_named = preset_among(words) || size_comes_first(session, words) ||
                          names_file(session, words.items[0]);

    if (is_named)
        return plan_named(session, settings, words, plan, error);
    /* Otherwise a lone word would pass for a size of 0 and an empty line. */
    if (words.count == 1 && !xb_is_size(words.items[0])) {
        describe(error, XB_ERROR_INPUT, "'%s' is not a size, a preset or a file", words.items[0]);
        hint_at_preset(words.items[0], error);
        return XB_ERROR_INPUT;
    }
    return plan_line(session, settings, words, plan, error);
}

/* ---- Exit codes ---- */

enum { EXIT_ERROR = 1, EXIT_PRECONDITION = 2, EXIT_RUNTIME = 255 };

/* TransferBench allocates through the runtime, so a lack of memory is a failed call too. */
static int code_of(xb_status status)
{
    return status == XB_ERROR_DEVICE || status == XB_ERROR_MEMORY ? EXIT_RUNTIME : EXIT_ERROR;
}

/* That preset has one code for every failure. */
static bool is_nvme(const char *preset)
{
    return preset && strcmp(preset, "nvme") == 0;
}

static int error_code(const xb_error *error, bool opening, const char *preset)
{
    /* TransferBench finds out that a GPU or an engine is missing when a runtime call fails. */
    const bool lacks_gpu =
        error->status == XB_ERROR_UNAVAILABLE &&
        (opening || error->lack == XB_LACK_GPU || error->lack == XB_LACK_DMA_ENGINES ||
         error->lack == XB_LACK_DRIVER || error->lack == XB_LACK_WORKING_DRIVER);

    if (is_nvme(preset))
        return EXIT_PRECONDITION;
    return lacks_gpu ? EXIT_RUNTIME : code_of(error->status);
}

static bool has_gpu(const xb_result *result, const char *path)
{
    const char *name;
    xb_error absent;

    return xb_result_get_text(result, path, &name, &absent) == XB_OK;
}

static bool uses_one_gpu(const xb_result *result, const xb_plan *plan)
{
    const char *most = xb_plan_setting(plan, "gpu_devices");

    return has_gpu(result, "machine.gpus[0].name") && strcmp(most, "0") != 0 &&
           (!has_gpu(result, "machine.gpus[1].name") || strcmp(most, "1") == 0);
}

/*
 * A file without tests, an empty sweep, and some presets of pairs on a lone GPU are successes,
 * unless a verdict was asked for.
 */
static bool may_be_empty(const xb_result *result, const xb_plan *plan, const char *preset)
{
    static const char *const sweeps[] = {"sweep", "rsweep", NULL};
    static const char *const within_ranks[] = {"a2a", "a2asweep", NULL};
    static const char *const across_ranks[] = {"a2a_latency", "one2all_latency", "poda2a", NULL};
    const bool is_alone = xb_result_count(result, "machine.ranks") < 2;
    bool is_out_of_time = false;
    xb_error absent;

    xb_result_get_bool(result, "out_of_time", &is_out_of_time, &absent);
    if (!plan || is_out_of_time || strcmp(xb_plan_setting(plan, "judge"), "on") == 0)
        return false;
    if (!preset)
        return xb_result_test_count(result) == 0;
    if (is_among(preset, within_ranks) || (is_among(preset, across_ranks) && is_alone))
        return uses_one_gpu(result, plan);
    return is_among(preset, sweeps);
}

static int result_code(const xb_result *result, const xb_plan *plan, const char *preset)
{
    const xb_outcome outcome = xb_result_outcome(result);

    if (outcome == XB_OUTCOME_OK)
        return 0;
    if (outcome == XB_OUTCOME_SKIPPED)
        return may_be_empty(result, plan, preset) ? 0 : EXIT_PRECONDITION;
    if (is_nvme(preset))
        return EXIT_PRECONDITION;
    /* TransferBench stops at its first error, so the first failed test decides the code. */
    for (size_t t = 0; t < xb_result_test_count(result); t++)
        if (xb_result_test_outcome(result, t) == XB_OUTCOME_FAILED)
            return code_of(xb_result_test_error(result, t));
    return EXIT_ERROR;
}

/* ---- Messages ---- */

/*
 * Scripts around TransferBench search its output for these words. One takes any line with "sum" for
 * an executor's row, and the others stand for a failure. A warning may quote them from the user.
 */
static bool has_trigger(const char *text)
{
    static const char *const triggers[] = {"sum",   "[error]",   "test fail ",   "test error ",
                                           "abort", "traceback", "no such file", "fatal"};

    for (size_t t = 0; t < COUNT(triggers); t++)
        if (strcasestr(text, triggers[t]))
            return true;
    return false;
}

/* Some of those scripts read standard error too, so the system's own trigger is reworded. */
static char *reword_missing_file(const char *text)
{
    static const char cause[] = ": No such file or directory";
    const char *found = strstr(text, cause);
    char *changed;

    if (!found)
        return strdup(text);
    if (asprintf(&changed, "%.*s: it is not there%s", (int)(found - text), text,
                 found + strlen(cause)) < 0)
        return NULL;
    return changed;
}

/* ---- Help ---- */

#define BANNER_COLUMNS 109
#define HEADING_COLUMNS 22

static const char usage[] =
    "Usage: TransferBench config <N>\n"
    "  config: one of\n"
    "    - the name of a file of config lines, which TransferBench help explains\n"
    "    - the name of a preset, which TransferBench presets lists\n"
    "    - cmdline, with N and then one config line\n"
    "    - dryrun, the same, to list the transfers and run nothing\n"
    "  N     : the bytes in each transfer, a multiple of 4 that may end in K, M or G.\n"
    "          The default is 256M, and 0 sweeps over sizes\n"
    "TransferBench envvars lists the variables.\n";

/* The guide is itself a config file, whose examples can be run. */
static const char guide[] =
    "# Config lines\n"
    "# A line is one test, and its transfers run at the same time. A transfer adds up its\n"
    "# sources, and writes the result to each of its destinations.\n"
    "#\n"
    "#   Simple:    COUNT SUB_EXECUTORS (SOURCES->EXECUTOR->DESTINATIONS) ...\n"
    "#   Advanced: -COUNT (SOURCES->EXECUTOR->DESTINATIONS SUB_EXECUTORS BYTES) ...\n"
    "#\n"
    "# An executor is a letter and an index:\n"
    "#   C  CPU threads on a NUMA node     G  blocks of a GPU kernel\n"
    "#   D  a GPU's DMA engine             B  batched DMA           T  blocks of bulk copies\n"
    "#   F  threads that read or write storage, by the index of their memory\n"
    "# A memory is a letter and an index, and several are run together, as in G0G1:\n"
    "#   by NUMA node:  C pinned, B coherent, D non-coherent, K uncached, H unpinned\n"
    "#   by GPU:        G device, F fine-grained, U uncached, M managed, P nearest pinned host\n"
    "#   by entry of TB_STORAGE_PATHS: S storage\n"
    "#   N is no memory. An index of * stands for every device.\n"
    "# A ping-pong times a flag's round trip, and counts as one transfer:\n"
    "#   (N->G0->G1)+LAPS(N->G1->G0)\n"
    "# BYTES of 0 takes the size on the command line.\n"
    "# A line that starts with # is a comment, and one that starts with ## is also printed.\n"
    "\n"
    "## GPU 0 copies to GPU 1 with 4 blocks\n"
    "1 4 (G0->G0->G1)\n"
    "## The same by DMA\n"
    "1 1 (G0->D0->G1)\n"
    "## Both ways at once, each with its own blocks and bytes\n"
    "-2 (G0->G0->G1 4 1M) (G1->G1->G0 8 2M)\n"
    "## GPU 0 fills its own memory\n"
    "1 32 (N0->G0->G0)\n"
    "## Two CPU threads read\n"
    "1 2 (C0->C0->N0)\n"
    "## GPU 0 copies to itself and to GPU 1\n"
    "1 16 (G0->G0->G0G1)\n";

static void print_rule(size_t columns)
{
    for (size_t column = 0; column < columns; column++)
        putchar('=');
    putchar('\n');
}

static void print_banner(void)
{
    printf("TransferBench v1.70.02 (Single-node mode) [xferbench %s]\n", xb_version());
    print_rule(BANNER_COLUMNS);
}

static void print_banner_and_usage(void)
{
    print_banner();
    fputs(usage, stdout);
}

static void print_preset(const char *name, const xb_preset *preset)
{
    printf(" %-12s | %s\n", name, xb_preset_describe(preset, XB_PRESET_SUMMARY));
}

static void print_preset_list(void)
{
    xb_error error;

    print_banner();
    printf(" %-12s | Description\n", "Preset");
    print_rule(BANNER_COLUMNS);
    if (print_each_preset(print_preset, &error) != XB_OK)
        say_error(&error);
    print_rule(BANNER_COLUMNS);
}

/* A variable's prefix decides its section. The first section has those without one. */
static void print_variables(void)
{
    static const struct {
        const char *prefix, *title;
    } sections[] = {{"", "client"}, {"TB_", "back-end"}, {"XB_", "xferbench"}};
    struct setting setting;

    print_banner();
    for (size_t s = 0; s < COUNT(sections); s++) {
        printf("%sEnvironment variables (%s):\n", s > 0 ? "\n" : "", sections[s].title);
        print_rule(HEADING_COLUMNS);
        for (size_t row = 0; setting_at(row, &setting); row++) {
            size_t own = COUNT(sections) - 1;

            while (strncmp(setting.variable, sections[own].prefix, strlen(sections[own].prefix)) !=
                   0)
                own--;
            if (own == s)
                printf(" %-19s - %s\n", setting.variable, setting.help);
        }
    }
}

static void print_config_guide(void)
{
    fputs(guide, stdout);
}

static void print_help(const struct arguments *arguments)
{
    (void)arguments;
    print_all_help();
}

const struct dialect transferbench_dialect = {
    .name = "transferbench",
    .program_names = (const char *const[]){"TransferBench", "TransferBenchCuda", NULL},
    .read_arguments = read_flags_and_words,
    .make_plan = {[INPUT_PRESET] = plan_named,
                  [INPUT_FILE] = plan_named,
                  [INPUT_LINE] = plan_line,
                  [INPUT_ANY] = plan_any},
    .text_format = "transferbench",
    .csv_format = "transferbench-csv",
    .messages =
        &(const struct message_style){"[ERROR] ", "[WARN] ", .filter_warning = reword_missing_file,
                                      .is_for_stderr = has_trigger},
    .messages_in_report = true,
    .error_code = error_code,
    .result_code = result_code,
    .after_test = show_pair_progress,
    .after_run = write_smoketest_log,
    .print_usage = print_banner_and_usage,
    .print_guide = print_config_guide,
    .print_help = print_help,
    .print_version = print_version,
    .print_variables = print_variables,
    .print_preset_list = print_preset_list,
};
