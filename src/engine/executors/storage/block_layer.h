/* Proving that the bytes of executor F reached the block layer, and not only a cache or a hole. */
#ifndef XB_ENGINE_EXECUTORS_STORAGE_BLOCK_LAYER_H
#define XB_ENGINE_EXECUTORS_STORAGE_BLOCK_LAYER_H

#include "engine/executors/storage/io_job.h"

/* What all the process's threads have sent to the block layer so far. */
struct xb_block_counts {
    bool are_known;
    uint64_t bytes[2]; /* read, then written */
};

/* Drops the jobs' files from the page cache, and returns the counts before an iteration. */
struct xb_block_counts xb_block_layer_begin(const struct xb_io_job *jobs, size_t count);

/*
 * Sets each job's `block_layer_fraction`. Fails, and sets *culprit, if a job on a block device fell
 * short.
 */
xb_status xb_block_layer_end(struct xb_block_counts before, struct xb_io_job *jobs, size_t count,
                             const struct xb_io_job **culprit, xb_error *error);

#endif
