/* Whether a person is watching a stream, and what that stream can show. */
#ifndef XB_CLI_TERMINAL_H
#define XB_CLI_TERMINAL_H

#include "xferbench.h"

/* XB_REPORT_COLOUR and XB_REPORT_BARS, as far as standard output should get them. */
unsigned terminal_report_flags(void);

/* Whether standard error can show a line of progress, and erase it again. */
bool terminal_shows_progress(void);

#endif
