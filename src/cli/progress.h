/* Running a plan while the user watches: reports test by test, progress, and pauses. */
#ifndef XB_CLI_PROGRESS_H
#define XB_CLI_PROGRESS_H

#include "cli/commands.h"

/* Runs the job's plan, or the peer check if it has none. Stops early once every output is lost. */
xb_status run_observed(const struct invocation *invocation, xb_result **result, xb_error *error);

#endif
