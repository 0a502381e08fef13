/* Saving a run to one file while it goes on, in case the process is killed. */
#ifndef XB_CLI_OUTPUT_CHECKPOINT_H
#define XB_CLI_OUTPUT_CHECKPOINT_H

#include "cli/output/file.h"

/* Starts zeroed, apart from the first three fields. */
struct checkpoint {
    struct output_file *file; /* closed, and not direct */
    const char *format;
    struct previous *previous;
    struct appender *appender; /* for JSON */
    bool is_stale;             /* the run has moved on since the file was last replaced */
    bool is_large;
    double next_replacement_s;
};

/*
 * Call it for every event. `file_count` is how many files share the time that saving may take. A
 * failure is silent: the final report may still succeed, and reports its own failure.
 */
void checkpoint_save(struct checkpoint *checkpoint, const xb_event *event, size_t file_count);

void checkpoint_close(struct checkpoint *checkpoint);

#endif
