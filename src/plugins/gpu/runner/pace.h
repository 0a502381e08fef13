/*
 * Holding DMA to `pace_gb_per_s`. An engine cannot be slowed, so each pass is cut into chunks, and
 * the queue's submitter thread makes each call when it is due. That takes no compute unit.
 */
#ifndef XB_PLUGINS_GPU_RUNNER_PACE_H
#define XB_PLUGINS_GPU_RUNNER_PACE_H

#include "plugins/gpu/runner/queue.h"

struct xb_pace {
    uint64_t chunks; /* in one pass; 1 for a job without a pace */
    double chunk_ns; /* 0 for a job without a pace */
};

/* Call it from the queue's `open`, after any other `blocking_reason` has been set. */
void xb_pace_open(struct xb_pace *pace, struct xb_queue *queue, enum xb_copy_call call);

/* The piece of a sub-executor's part that a chunk copies. It may be empty. */
struct xb_part xb_pace_piece(const struct xb_pace *pace, struct xb_part part, uint64_t chunk);

/* Submits the copies of one chunk of one pass. */
typedef xb_status xb_chunk_submitter(const struct xb_queue *queue, uint32_t pass, uint64_t chunk,
                                     xb_error *error);

/* Submits each chunk when it is due, and then holds the stream until the last one's time is up. */
xb_status xb_pace_submit(const struct xb_pace *pace, const struct xb_queue *queue, uint32_t passes,
                         xb_chunk_submitter *submit, xb_error *error);

#endif
