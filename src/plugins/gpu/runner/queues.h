/* The queues of one test: which jobs go into which streams. */
#ifndef XB_PLUGINS_GPU_RUNNER_QUEUES_H
#define XB_PLUGINS_GPU_RUNNER_QUEUES_H

#include "plugins/gpu/runner/queue.h"

/* Starts zeroed. Queues do not move once it is open. */
struct xb_queues {
    struct xb_queue *queues;
    size_t count;
    struct xb_job **jobs; /* the assignment's, regrouped so that each queue's are together */
    size_t *first_queue;  /* of each job of the assignment; a DMA job's other queues follow it */
};

/* Enables peer access, and creates streams, events, tables and submitters. Close it either way. */
xb_status xb_queues_open(struct xb_queues *queues, struct xb_backend *backend,
                         const struct xb_runner_params *params, xb_error *error);
/* The queues must be idle, or the back end stuck. */
void xb_queues_close(struct xb_queues *queues);

#endif
