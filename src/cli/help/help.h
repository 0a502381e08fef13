/* What the command says about itself, on standard output. */
#ifndef XB_CLI_HELP_HELP_H
#define XB_CLI_HELP_HELP_H

#include "cli/arguments.h"

#define EXAMPLE_ARGUMENTS "64M \"1 2 (C0->C0->C0)\""

/* Of the words that explain a setting or a parameter. */
#define HELP_INDENT 6

/* Parts of the help: headings, each with lines indented by two. */
extern const char presets_guide[], lines_guide[], exit_guide[];

/* Calls `print` for each flag that is not a setting. A usage is like "--output FILE". */
void each_own_flag(void (*print)(const char *usage, const char *help));

/* The commands and an example. */
void print_usage(void);
xb_status print_help(const struct arguments *arguments, struct words words, xb_error *error);

/* For a command that prints text, or else a page of the manual. Any other format is refused. */
xb_status choose_markdown(const struct arguments *arguments, const char *command, bool *markdown,
                          xb_error *error);

/* Whether a row of the settings table is the first under its heading. */
bool starts_group(size_t row);

/* Writes `lead`, then `text` from column `indent`, broken at spaces to fit 100 columns. */
void print_hanging(const char *lead, int indent, const char *text);

#endif
