#include "cli/commands.h"

#include <string.h>

#include "cli/dialect/transferbench.h"
#include "cli/dialect/transferbench_help.h"
#include "cli/help/envvars.h"
#include "cli/help/help.h"
#include "cli/help/manual.h"
#include "cli/help/presets.h"
#include "cli/messages.h"
#include "cli/output/saved.h"
#include "cli/progress.h"
#include "cli/ranks.h"

static xb_status make_run(const struct invocation *invocation, xb_result **result, xb_error *error)
{
    return run_observed(invocation, result, error);
}

static xb_status make_dry_run(const struct invocation *invocation, xb_result **result,
                              xb_error *error)
{
    return xb_dry_run(invocation->session, invocation->plan, result, error);
}

/* For a command that runs no test. `flag` may be NULL. */
static xb_status refuse_judging(const char *flag, const char *command, xb_error *error)
{
    if (!flag)
        return XB_OK;
    describe(error, XB_ERROR_INPUT, "%.*s would judge nothing: %s runs no test",
             (int)strcspn(flag, "="), flag, command);
    hint(error, "give it to healthcheck, or to another plan");
    return XB_ERROR_INPUT;
}

static xb_status make_topology(const struct invocation *invocation, xb_result **result,
                               xb_error *error)
{
    const xb_status status = refuse_judging(invocation->arguments->judging_flag, "topology", error);

    return status == XB_OK ? xb_topology(invocation->session, result, error) : status;
}

static int run_compare(const struct arguments *arguments, struct words words)
{
    xb_error error;

    if (refuse_judging(arguments->judging_flag, "compare", &error) == XB_OK)
        return compare_saved(arguments, words);
    return compare_refused(arguments, words, &error);
}

/* The peer check has no plan, and its only word is a size, which may be left out. */
static xb_status plan_size(const xb_session *session, xb_settings *settings, struct words words,
                           xb_plan **plan, xb_error *error)
{
    (void)session;
    (void)plan;
    return words.count > 0 ? xb_settings_set(settings, "size", words.items[0], error) : XB_OK;
}

static xb_status print_plan(const struct arguments *arguments, struct words words, xb_error *error)
{
    xb_session *session = NULL;
    xb_plan *plan = NULL;

    if (arguments->format && strcmp(arguments->format, "yaml") != 0) {
        describe(error, XB_ERROR_INPUT, "show has no format '%s'", arguments->format);
        hint(error, "it writes YAML; dryrun lists the same tests in the other formats");
        ranks_report_refusal(arguments, error);
        return XB_ERROR_INPUT;
    }

    xb_status status = xb_session_open(arguments->settings, &session, error);

    if (status == XB_OK)
        status = xb_session_agree(session, XB_OK, error);
    if (status == XB_OK)
        status = xb_session_agree(
            session, plan_with_hints(plan_any, session, arguments, words, &plan, error), error);
    if (status == XB_OK)
        status = xb_plan_write(session, plan, stdout, error);
    xb_plan_destroy(plan);
    xb_session_close(session);
    return status;
}

static xb_status make_welcome(const struct invocation *invocation, xb_result **result,
                              xb_error *error)
{
    if (invocation->outputs && strcmp(arguments_format(invocation->arguments), "text") == 0)
        print_usage();
    else if (invocation->outputs &&
             strcmp(arguments_format(invocation->arguments), "transferbench") == 0)
        print_dialect_usage();
    return make_topology(invocation, result, error);
}

/* --help describes xferbench's flags in either dialect. */
static xb_status print_guide(const struct arguments *arguments, struct words words, xb_error *error)
{
    if (words.count > 0)
        return print_presets(arguments, words, error);
    if (arguments->format && strcmp(arguments->format, "man") == 0)
        return print_man_page(error);
    if (arguments->format && strcmp(arguments->format, "bash") == 0)
        return print_completion(error);
    if (!in_dialect(arguments->settings))
        return print_help(arguments, words, error);
    print_dialect_help();
    return XB_OK;
}

#define ANY_WORDS .most_words = SIZE_MAX

enum { WELCOME, RUN_PRESET, RUN_FILE };

static const struct command commands[] = {
    [WELCOME] = {NULL, "", "show this summary and the machine", .make = make_welcome},
    [RUN_PRESET] = {NULL, "PRESET [SIZE [ARG...]]", "run a built-in plan, such as overview or p2p",
                    .plan = plan_preset, .make = make_run},
    [RUN_FILE] = {NULL, "FILE [SIZE [ARG...]]",
                  "run config lines or a YAML plan; - is standard input", .plan = plan_file,
                  .make = make_run},
    {"cmdline", "[SIZE] LINE", "run one config line", EXAMPLE_ARGUMENTS, ANY_WORDS,
     .plan = plan_line, .make = make_run},
    {"dryrun", "[SIZE] FILE|LINE|PRESET [ARG...]", "check and list the transfers, and run nothing",
     EXAMPLE_ARGUMENTS, ANY_WORDS, .plan = plan_any, .make = make_dry_run},
    {"presets", "[PRESET]", "list the presets, or describe one", .most_words = 1,
     .print = print_presets},
    {"show", "PRESET|FILE [SIZE [ARG...]]", "print its tests as a YAML plan to edit and run",
     "p2p 64M", ANY_WORDS, .plan = plan_any, .print = print_plan},
    {"topology", "", "show the NUMA nodes, GPUs and links", .make = make_topology},
    {"peercheck", "[SIZE]", "check peer access between every pair of GPUs", .most_words = 1,
     .plan = plan_size, .make = make_run},
    {"report", "RESULT.json", "write a saved result again, in any format", "run.json",
     .most_words = 1, .run = report_saved},
    {"compare", "OLD.json NEW.json", "show what changed between two saved results",
     "old.json new.json", .most_words = 2, .run = run_compare},
    {"envvars", "", "list the settings with their variables and values", .print = print_envvars},
    {"help", "[PRESET]", "explain config lines, flags and exit codes, or a preset", .most_words = 1,
     .print = print_guide},
};

const struct command *command_at(size_t index)
{
    return index < COUNT(commands) ? &commands[index] : NULL;
}

/* For a first word that is no command. A missing path is left for the library to report. */
static xb_status check_file_name(struct words words, xb_error *error)
{
    const char *word = words.items[0];
    const bool file_follows =
        words.count > 1 && xb_is_size(word) && names_input(NULL, words.items[1]);

    if (names_input(NULL, word) || file_follows)
        return XB_OK;
    describe(error, XB_ERROR_INPUT, "'%s' is not a command, a preset or a file", word);
    for (size_t c = 0; c < COUNT(commands); c++) {
        if (commands[c].name && is_typo_for(word, commands[c].name)) {
            hint(error, "did you mean %s?", commands[c].name);
            return XB_ERROR_INPUT;
        }
    }
    if (hint_at_preset(word, error))
        return XB_ERROR_INPUT;
    if (strpbrk(word, "./") && !strstr(word, "->"))
        return XB_OK;
    if (has_line_marks(word) || xb_is_size(word + (word[0] == '-')))
        hint(error, "to run a config line, put cmdline before it");
    else
        hint(error, "xferbench --help lists the commands, and xferbench presets the presets");
    return XB_ERROR_INPUT;
}

static xb_status check_words(const struct command *command, struct words words, xb_error *error)
{
    if (words.count > 0 || !command->example)
        return words_limit(words, command->most_words, error);
    describe(error, XB_ERROR_INPUT, "%s needs %s", command->name, command->takes);
    hint(error, "for example: xferbench %s %s", command->name, command->example);
    return XB_ERROR_INPUT;
}

xb_status command_find(struct words *words, bool reads_files, const struct command **command,
                       xb_error *error)
{
    if (words->count == 0) {
        *command = &commands[WELCOME];
        return XB_OK;
    }
    for (size_t c = 0; c < COUNT(commands); c++) {
        if (commands[c].name && strcmp(words->items[0], commands[c].name) == 0) {
            *command = &commands[c];
            *words = (struct words){words->items + 1, words->count - 1};
            return check_words(*command, *words, error);
        }
    }
    *command = &commands[preset_among(*words) ? RUN_PRESET : RUN_FILE];
    return preset_among(*words) || !reads_files ? XB_OK : check_file_name(*words, error);
}
