/* Keeping the complete result that an output file held, until a run has made another. */
#ifndef XB_CLI_PREVIOUS_H
#define XB_CLI_PREVIOUS_H

#include "arguments.h"
#include "output_file.h"

/* Starts zeroed. */
struct previous {
    char path[PATH_MAX]; /* where the earlier file lies; empty if none was moved */
    bool is_new;         /* no file had that name before */
};

/* Whether the file at `path` is one that a word names; "-" is standard input. */
bool is_an_input(const char *path, struct words words);

/* Whether the target holds anything but an incomplete report. */
bool previous_is_needed(const struct output_file *file, const char *format);

/* Whether something has the name TARGET.previous. */
bool previous_exists(const struct output_file *file);

/*
 * Renames the target to TARGET.previous, if that is needed. While the new name is that of one of
 * the inputs, it gets the suffix again. A failure is XB_ERROR_INPUT.
 */
xb_status previous_keep(struct previous *previous, const struct output_file *file,
                        const char *format, struct words inputs, xb_error *error);

/* For a refusal that has nothing to write: keeps a regular file that is no input, and says so. */
void previous_set_aside(const char *path, struct words inputs);

/* Gives the earlier file its name back, if it was moved. */
void previous_restore(const struct previous *previous, const struct output_file *file);

/* Tells the user where the earlier file lies, if one was moved. */
void previous_tell(const struct previous *previous, const char *path);

/* For when the target holds a complete result: removes the earlier file, if its name was new. */
void previous_drop(const struct previous *previous);

#endif
