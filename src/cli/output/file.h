/* A file that is replaced whole or not at all. A FIFO or a device is simply written to. */
#ifndef XB_CLI_OUTPUT_FILE_H
#define XB_CLI_OUTPUT_FILE_H

#include <limits.h>
#include <sys/stat.h>

#include "xferbench.h"

/* It must not move while it is open, and only one that is not direct may be open at a time. */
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

/* Both close the file. */
xb_status output_file_commit(struct output_file *file, xb_error *error);
void output_file_discard(struct output_file *file);

#endif
