/*
 * A dialect is a command line: its syntax, default formats, messages, help and exit codes. The rest
 * of the command calls through this struct, and never asks which dialect it has. What a dialect
 * changes in the library is in settings/dialects.h.
 */
#ifndef XB_CLI_DIALECT_DIALECT_H
#define XB_CLI_DIALECT_DIALECT_H

#include "cli/arguments.h"

/* What a command makes its plan from. */
enum plan_input {
    INPUT_NONE,
    INPUT_SIZE,   /* there is no plan, but a word may give the size; no dialect handles this */
    INPUT_PRESET, /* preset_among finds a preset in the words */
    INPUT_FILE,
    INPUT_LINE,
    INPUT_ANY, /* a preset, a file or a line, whichever the words name */
    PLAN_INPUTS
};

/* Makes a plan from one or more words. Sets the `size` setting if a word gives the size. */
typedef xb_status planner(const xb_session *session, xb_settings *settings, struct words words,
                          xb_plan **plan, xb_error *error);

/* What a dialect has counted of a run so far. It starts zeroed. */
struct tally {
    size_t tests;
    size_t done; /* in the dialect's own unit of work */
};

/* Every field is required, unless it is called optional. */
struct dialect {
    const char *name;                 /* its word of the `dialect` setting */
    const char *const *program_names; /* those that select it; NULL after the last */

    /*
     * Sorts `rest`, which is argv without the program's name, into the settings and the other
     * fields of `arguments`. Its words select the command, and there is room for one more of them
     * than `rest` has. Returns the first error, but reads on past it.
     */
    xb_status (*read_arguments)(char **rest, struct arguments *arguments, xb_error *error);
    planner *make_plan[PLAN_INPUTS]; /* from INPUT_PRESET on */

    /* The default formats of standard output, with the `csv` setting off and on. */
    const char *text_format;
    const char *csv_format;
    const struct message_style *messages;
    bool messages_in_report; /* messages go to standard output if it is in one of those formats */
    /* Scripts take what follows the figures for more of them, so tests' notes need --verbose. */
    bool ends_with_figures;

    /* The exit code without a result. `opening` says that the session could not be opened. */
    int (*error_code)(const xb_error *error, bool opening, const char *preset);
    /* The exit code with a result. `plan` and `preset` are NULL if the command had none. */
    int (*result_code)(const xb_result *result, const xb_plan *plan, const char *preset);

    /* Optional, and called on rank 0 only: after each test of a run, and after its reports. */
    void (*after_test)(const char *preset, const xb_result *result, double elapsed_s,
                       struct tally *tally);
    void (*after_run)(const char *preset, const xb_result *result);

    /* These write to standard output. */
    void (*print_usage)(void); /* when there are no words, before the topology in text_format */
    void (*print_guide)(void); /* for the help command */
    void (*print_help)(const struct arguments *arguments); /* unless the words name a preset */
    void (*print_version)(const struct arguments *arguments);
    /* Optional: what envvars and presets print when they have no words and no format. */
    void (*print_variables)(void);
    void (*print_preset_list)(void);
};

extern const struct dialect native_dialect, transferbench_dialect, nvbandwidth_dialect;

/* NULL after the last. */
const struct dialect *dialect_at(size_t index);

/* The dialect that a program's path selects. NULL if there is none, or if XB_DIALECT is set. */
const struct dialect *dialect_of_program(const char *path);
const struct dialect *dialect_of_settings(const xb_settings *settings);

/* ---- For the transferbench dialect. Each does nothing unless the preset is its own. ---- */

void show_pair_progress(const char *preset, const xb_result *result, double elapsed_s,
                        struct tally *tally);
/* If a test failed, writes a new file in the temporary folder, and names it in a warning. */
void write_smoketest_log(const char *preset, const xb_result *result);

/* ---- For the planners ---- */

xb_status plan_from_path(const xb_session *session, const xb_settings *settings, const char *path,
                         struct words arguments, xb_plan **plan, xb_error *error);

/* Joins the words with spaces. Returns text to free(), or NULL if memory ran out. */
char *join_words(struct words words);

/* Makes a plan from the config line that the words spell. */
xb_status plan_from_words(const xb_session *session, const xb_settings *settings,
                          struct words words, xb_plan **plan, xb_error *error);

#endif
