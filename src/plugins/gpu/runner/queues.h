/* The lanes of one test: which jobs go into which streams. */
#ifndef XB_PLUGINS_GPU_RUNNER_QUEUES_H
#define XB_PLUGINS_GPU_RUNNER_QUEUES_H

#include "plugins/gpu/runner/queue.h"

/* Starts zeroed. Lanes do not move once it is open. */
struct xb_lanes {
    struct xb_lane *lanes;
    size_t count;
    struct xb_job **jobs; /* the assignment's, regrouped so that each lane's are together */
    size_t *first_lane;   /* of each job of the assignment; a DMA job's other lanes follow it */
};

/* Enables peer access, and creates streams, events, tables and submitters. Close it either way. */
xb_status xb_lanes_open(struct xb_lanes *lanes, struct xb_backend *backend,
                        const struct xb_assignment *assignment, xb_error *error);
/* The lanes must be idle, or the back end stuck. */
void xb_lanes_close(struct xb_lanes *lanes);

#endif
