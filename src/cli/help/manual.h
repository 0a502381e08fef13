/* The man page and the bash completion, written to standard output from the command's tables. */
#ifndef XB_CLI_HELP_MANUAL_H
#define XB_CLI_HELP_MANUAL_H

#include <xferbench.h>

xb_status print_man_page(xb_error *error);
xb_status print_completion(xb_error *error);

#endif
