/*
 * Keeping the measurements that an output file held, until a run has made a complete result. An
 * earlier complete result is kept as FILE.previous, and one that was cut short as FILE.unfinished.
 */
#ifndef XB_CLI_OUTPUT_PREVIOUS_H
#define XB_CLI_OUTPUT_PREVIOUS_H

#include "cli/arguments.h"
#include "cli/output/file.h"

/* Starts zeroed, apart from the first three fields. */
struct previous {
    const struct output_file *file;
    const char *format;
    const struct words *inputs; /* the files that nothing may replace */
    char path[PATH_MAX];        /* where the earlier file lies; empty if none was moved */
    const char *suffix;         /* of the name that it is yet to get; NULL once it is settled */
    bool is_new;                /* no file had that name before */
};

/* Whether the file at `path` is one that a word names; "-" is standard input. */
bool is_an_input(const char *path, struct words words);

/*
 * Moves the target to a name that is free, unless it is a report in which no test ran. That
 * replaces nothing, and so can be undone. A failure is XB_ERROR_INPUT.
 */
xb_status previous_keep(struct previous *previous, xb_error *error);

/* Gives the earlier file its proper name, with the suffix again while that is an input's. */
void previous_settle(struct previous *previous);

/* Keeps a complete result that another process has put in the target's place meanwhile. */
void previous_keep_another_runs(struct previous *previous);

/* For a refusal that has nothing to write: keeps a regular file that is no input, and says so. */
void previous_set_aside(const char *path, const char *format, struct words inputs);

/* Gives the earlier file its name back, if it was moved. */
void previous_restore(const struct previous *previous);

/* Tells the user where the earlier file lies, if one was moved. */
void previous_tell(const struct previous *previous, const char *path);

/* For when the target holds a complete result: removes the earlier file, if its name was new. */
void previous_drop(const struct previous *previous);

#endif
