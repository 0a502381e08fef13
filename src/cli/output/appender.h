/*
 * Adding finished tests to a saved JSON report in place, so that the cost of keeping it up to date
 * does not grow with its size. The file is valid JSON whenever the process dies.
 */
#ifndef XB_CLI_OUTPUT_APPENDER_H
#define XB_CLI_OUTPUT_APPENDER_H

#include <sys/types.h>

#include "xferbench.h"

struct appender;

/* NULL if memory or threads ran out. The other calls then do nothing. */
struct appender *appender_open(void);
void appender_close(struct appender *appender);

/*
 * Renders the tests that are new in an event's result. They reach the file in a later call, or
 * through a thread if none comes within four seconds.
 */
void appender_update(struct appender *appender, const xb_result *result);

/*
 * Turns to another file, which holds every test so far and has its ending at `ending_offset`. It
 * takes the descriptor.
 */
void appender_attach(struct appender *appender, int descriptor, off_t ending_offset);

#endif
