/* The commands, as one table that dispatch and help both read. */
#ifndef XB_CLI_COMMANDS_H
#define XB_CLI_COMMANDS_H

#include "cli/output/notes.h"
#include "cli/output/outputs.h"
#include "cli/plans.h"

/* What a command that makes a result works with. */
struct invocation {
    const struct arguments *arguments;
    xb_session *session;
    xb_plan *plan;           /* NULL if the command has no planner */
    struct outputs *outputs; /* this and the next are NULL on a rank other than 0 */
    struct remarks *remarks;
};

/* It has `print`, or `run`, or `make`. It has `plan` if it makes one. */
struct command {
    const char *name; /* NULL if it is implied by the words, or by there being none */
    const char *takes;
    const char *help;
    const char *example; /* of its words, if it needs any */
    size_t most_words;
    xb_status (*print)(const struct arguments *arguments, struct words words, xb_error *error);
    int (*run)(const struct arguments *arguments, struct words words); /* gives the exit code */
    planner *plan;
    xb_status (*make)(const struct invocation *invocation, xb_result **result, xb_error *error);
};

static inline bool command_has_session(const struct command *command)
{
    return command->plan || command->make;
}

/* NULL past the last. */
const struct command *command_at(size_t index);

/*
 * Finds the command that the words ask for, and leaves in *words those that are its own. Without
 * `reads_files`, any other first word passes for a file, which rank 0 may have.
 */
xb_status command_find(struct words *words, bool reads_files, const struct command **command,
                       xb_error *error);

#endif
