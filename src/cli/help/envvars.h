/* Listing the settings table. */
#ifndef XB_CLI_HELP_ENVVARS_H
#define XB_CLI_HELP_ENVVARS_H

#include "cli/arguments.h"

/* As text with the current values, or as the manual's reference page with --format markdown. */
xb_status print_envvars(const struct arguments *arguments, struct words words, xb_error *error);

#endif
