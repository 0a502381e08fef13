/* Under a launcher, rank 0 speaks for the job: it alone writes, and its exit code is the job's. */
#ifndef XB_CLI_RANKS_H
#define XB_CLI_RANKS_H

#include "cli/commands.h"

/* Both go by the launcher's variables, so that they can be asked before a session is open. */
bool has_ranks(const struct arguments *arguments);
bool is_follower(const struct arguments *arguments);

/* For an error that came before the session, which other ranks may be waiting to open. */
void ranks_report_refusal(const struct arguments *arguments, const xb_error *error);

/*
 * All that a rank other than 0 does. `status` and `error` are those of reading its arguments, and
 * `command` may be NULL if that failed. Returns the exit code.
 */
int follow(const struct command *command, const struct arguments *arguments, struct words words,
           xb_status status, xb_error *error);

#endif
