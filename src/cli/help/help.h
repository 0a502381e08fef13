/* What the command says about itself, on standard output. */
#ifndef XB_CLI_HELP_HELP_H
#define XB_CLI_HELP_HELP_H

#include "cli/arguments.h"

#define EXAMPLE_ARGUMENTS "64M \"1 2 (C0->C0->C0)\""

/* The indent of the text that explains a setting or a parameter. */
#define HELP_INDENT 6

/* Parts of the help: headings, each with lines indented by two. */
extern const char presets_guide[], lines_guide[], exit_guide[];

/* Calls `print` for each flag that is not a setting. A usage is like "--output FILE". */
void each_own_flag(void (*print)(const char *usage, const char *help));

/* The usage is the list of commands and an example. The help adds the guides and every flag. */
void print_usage(void);
void print_help(void);
void print_version(void);

/* The man page and the bash completion script, which are made from the command's tables. */
xb_status print_man_page(xb_error *error);
xb_status print_completion(xb_error *error);

/* Lists the settings with their current values, or writes docs/settings.md as Markdown. */
xb_status print_envvars(const struct arguments *arguments, struct words words, xb_error *error);

/*
 * Lists the presets, or describes the one that the words name. With --format markdown it writes
 * docs/presets.md, or that preset's part of the page.
 */
xb_status print_presets(const struct arguments *arguments, struct words words, xb_error *error);

/* For --help: describes the preset that the command line names. False if it names none. */
bool print_preset_help(struct words words);

typedef void preset_printer(const char *name, const xb_preset *preset);

/* Calls `print` for each preset, in alphabetical order. */
xb_status print_each_preset(preset_printer *print, xb_error *error);

/* Sets *markdown from --format, and refuses any format but text and markdown. */
xb_status choose_markdown(const struct arguments *arguments, const char *command, bool *markdown,
                          xb_error *error);

/* Writes `lead`, then `text` from column `indent`, broken at spaces to fit 100 columns. */
void print_hanging(const char *lead, int indent, const char *text);

#endif
