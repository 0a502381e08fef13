/* A file that is replaced whole or not at all. A FIFO or a device is simply written to. */
#ifndef XB_CLI_OUTPUT_FILE_H
#define XB_CLI_OUTPUT_FILE_H

#include <limits.h>
#include <sys/stat.h>

#include "cli/arguments.h"

/* The struct must not move while it is open. Only one regular file may be open at a time. */
struct output_file {
    FILE *stream;
    bool is_direct;           /* the stream is the FIFO or the device itself */
    bool replaces;            /* a regular file was there when it was first opened */
    struct stat replaced;     /* that file's owner and mode pass to each new one */
    bool is_nameless;         /* where the file system allows, so that a kill leaves no trace */
    char target[PATH_MAX];    /* where the path leads, through any symbolic links */
    char temporary[PATH_MAX]; /* the name beside the target that the new file has, or will have */
};

/* A path that cannot be written is XB_ERROR_INPUT. Messages leave it to the caller to name it. */
xb_status output_file_open(const char *path, struct output_file *file, xb_error *error);

/* Begins another replacement of a file that has been closed, and is not direct. */
xb_status output_file_reopen(struct output_file *file, xb_error *error);

/* Waits until what was written is on the disk. Committing does so too. */
xb_status output_file_sync(struct output_file *file, xb_error *error);

/* Either call closes the file. */
xb_status output_file_commit(struct output_file *file, xb_error *error);
void output_file_discard(struct output_file *file);

/*
 * Keeps the measurements that an output file held, until a run has made a complete result. An
 * earlier complete result is kept as FILE.previous, and one that was cut short as FILE.unfinished.
 * It starts zeroed, apart from the first three fields.
 */
struct previous {
    const struct output_file *file;
    const char *format;
    const struct words *inputs; /* the files that nothing may replace */
    char path[PATH_MAX];        /* where the earlier file lies; empty if none was moved */
    const char *suffix;         /* of the name that it is yet to get; NULL once it has that name */
    bool is_new;                /* no file had that name before */
};

/* Whether the file at `path` is one that a word names; "-" is standard input. */
bool is_an_input(const char *path, struct words words);

/*
 * Moves the target to a name that is free, unless it is a report in which no test ran. That
 * replaces nothing, and so can be undone. A failure is XB_ERROR_INPUT.
 */
xb_status previous_keep(struct previous *previous, xb_error *error);

/* Gives the earlier file its final name. The suffix is repeated if that name is an input's. */
void previous_rename(struct previous *previous);

/* Keeps a complete result that another process has written to the target meanwhile. */
void previous_keep_another_runs(struct previous *previous);

/* For a refusal that has nothing to write: keeps a regular file that is no input, and says so. */
void previous_set_aside(const char *path, const char *format, struct words inputs);

/* Gives the earlier file its name back, if it was moved. */
void previous_restore(const struct previous *previous);

/* Tells the user where the earlier file lies, if one was moved. */
void previous_warn(const struct previous *previous, const char *path);

/* For when the target holds a complete result: removes the earlier file, if its name was new. */
void previous_drop(const struct previous *previous);

#endif
