/* Listing and describing the presets. */
#ifndef XB_CLI_HELP_PRESETS_H
#define XB_CLI_HELP_PRESETS_H

#include "cli/arguments.h"

/*
 * A line for each, or all about the one that the words name. With --format markdown, the manual's
 * reference page, or that preset's part of it.
 */
xb_status print_presets(const struct arguments *arguments, struct words words, xb_error *error);

/* For --help: describes the preset that a whole command line is about. False if there is none. */
bool print_preset_help(struct words words);

typedef void preset_printer(const char *name, const xb_preset *preset);

/* In alphabetical order. */
xb_status print_each_preset(preset_printer *print, xb_error *error);

#endif
