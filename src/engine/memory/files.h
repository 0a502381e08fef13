/* The open files of memory S, and the regions that a test's jobs have in them. */
#ifndef XB_ENGINE_MEMORY_FILES_H
#define XB_ENGINE_MEMORY_FILES_H

#include "engine/jobs.h"
#include "machine/storage/storage.h"

/* Starts zeroed, and lasts as long as the session. */
struct xb_files {
    bool is_open[XB_MAX_STORAGE_PATHS];
    struct xb_open_file files[XB_MAX_STORAGE_PATHS];
    struct xb_file_region *regions; /* of the current test, by job */
    struct xb_call_limit limit;     /* of the latest test */
};

/*
 * Opens the paths that the jobs use, allocates their space, and sets `file` of each region of
 * memory S. Call xb_files_unbind whether or not this succeeds.
 */
xb_status xb_files_bind(struct xb_files *files, const struct xb_machine *machine,
                        const struct xb_jobs *jobs, struct xb_call_limit limit,
                        struct xb_notes *notes, xb_error *error);

/*
 * Closes every file but the new ones. Those have data by now, and only their descriptors and locks
 * prove that it is this session's.
 */
void xb_files_unbind(struct xb_files *files, const struct xb_machine *machine,
                     struct xb_notes *notes);

void xb_files_close(struct xb_files *files, const struct xb_machine *machine);

#endif
