/* The commands that work on saved results, and so open no session. */
#ifndef XB_CLI_OUTPUT_SAVED_H
#define XB_CLI_OUTPUT_SAVED_H

#include "cli/arguments.h"

/* Each returns the exit code. */
int report_saved(const struct arguments *arguments, struct words words);
int compare_saved(const struct arguments *arguments, struct words words);

/* Says why nothing is compared, moves any earlier comparison aside, and returns the exit code. */
int compare_refused(const struct arguments *arguments, struct words words, const xb_error *cause);

#endif
