/* What the command does differently in the transferbench dialect. */
#ifndef XB_CLI_DIALECT_TRANSFERBENCH_H
#define XB_CLI_DIALECT_TRANSFERBENCH_H

#include "cli/arguments.h"

/* Whether these settings select the transferbench dialect. They may be NULL. */
bool in_dialect(const xb_settings *settings);

/* Selects the dialect if `program`, a path, has one of its names and XB_DIALECT is unset. */
xb_status dialect_from_name(const char *program, xb_settings *settings, xb_error *error);

/* The default format of standard output in the dialect. */
const char *dialect_format(bool csv);

/* Whether it is one of the dialect's layouts, which have messages among their lines. */
bool dialect_owns_format(const char *format);

/* Sets the size as TransferBench reads `word`, and warns if that leaves part of it out. */
xb_status dialect_set_size(xb_settings *settings, const char *word, xb_error *error);

/* The exit code when there is no result. `opening` if the error came from opening the session. */
int dialect_error_code(const xb_error *error, bool opening);

/* Whether it is no failure that this run measured nothing. `preset` is NULL for any other input. */
bool dialect_may_be_empty(const char *preset, const xb_result *result);
int dialect_result_code(const xb_result *result, bool may_be_empty);

#endif
