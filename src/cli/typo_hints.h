/* Guessing how the words of a command came to be wrong. */
#ifndef XB_CLI_TYPO_HINTS_H
#define XB_CLI_TYPO_HINTS_H

#include "cli/arguments.h"

/*
 * For an error in the words: adds to its hint if one of them may be a flag with a pasted dash, the
 * unit of a size, or the value of a switch.
 */
void hint_at_typos(const struct arguments *arguments, xb_error *error);

#endif
