/*
 * A lane is one stream and the work that goes into it each iteration: a launch that holds some
 * kernel jobs, one sub-executor of a DMA job, or a batched DMA job.
 */
#ifndef XB_PLUGINS_GPU_RUNNER_QUEUE_H
#define XB_PLUGINS_GPU_RUNNER_QUEUE_H

#include "plugins/gpu/devices.h"

struct xb_lane;

/* Places a GPU's clock on the host's: the GPU read `tick` at `ns` after the release. */
struct xb_anchor {
    uint64_t tick;
    double ns;
    double tick_ns;
};

static inline struct xb_span xb_anchor_span(struct xb_anchor anchor, uint64_t start_tick,
                                            uint64_t end_tick)
{
    return (struct xb_span){
        anchor.ns + (double)(int64_t)(start_tick - anchor.tick) * anchor.tick_ns,
        anchor.ns + (double)(int64_t)(end_tick - anchor.tick) * anchor.tick_ns,
    };
}

/* Each is called with the lane's GPU current, and all but `enqueue` from the scheduling thread. */
struct xb_lane_ops {
    /* Untimed work before each iteration. */
    xb_status (*reset)(struct xb_lane *lane, xb_error *error);
    /* Reads only the lane and its `work`, since a stuck call may outlive the jobs. */
    xb_status (*enqueue)(const struct xb_lane *lane, xb_error *error);
    /* Widens its jobs' `seen.busy`, and adds to their checksums. */
    xb_status (*collect)(struct xb_lane *lane, struct xb_anchor anchor, xb_error *error);
    void (*describe)(const struct xb_lane *lane, const struct xb_job *job, char *text, size_t size);
    struct xb_share (*share)(const struct xb_lane *lane, const struct xb_job *job,
                             uint32_t sub_executor);
    /* Frees `work`, which may be only partly built. */
    void (*destroy)(struct xb_lane *lane);
};

struct xb_lane {
    /* The crew sets these, and then has one of the `open` calls below do the rest. */
    struct xb_backend *backend;
    const struct xb_assignment *assignment;
    struct xb_job **jobs;
    size_t job_count;
    uint32_t sub_executor; /* which of a DMA job's */
    int gpu;
    bool is_dma;      /* and not batched, so that its job has a lane for each sub-executor */
    bool uses_events; /* a lane whose work is not in its stream clears it */

    const struct xb_lane_ops *ops;
    void *work;
    rt_stream stream;
    uint64_t queue_entries; /* that one enqueue adds */
    /* Why `enqueue` may block its caller, which rules out queueing behind the gate; or NULL. */
    const char *blocks_because;

    /* The crew's own. */
    rt_event start; /* both NULL if events are not used */
    rt_event end;
    struct xb_submitter *submitter; /* for a lane that blocks */
    bool running;
    double done_ns;
    struct xb_span events; /* of the latest iteration; by the host clock if events are not used */
};

/* If one fails, the lane still needs its `destroy` and its stream destroyed. */
xb_status xb_kernel_lane_open(struct xb_lane *lane, xb_error *error);
xb_status xb_op_lane_open(struct xb_lane *lane, xb_error *error);
xb_status xb_launch_lane_open(struct xb_lane *lane, xb_error *error);
xb_status xb_dma_lane_open(struct xb_lane *lane, xb_error *error);
xb_status xb_batch_lane_open(struct xb_lane *lane, xb_error *error);

/* The `blocks_because` of a lane that gives this job's copies to the runtime. */
const char *xb_why_copies_block(struct xb_job *job);

/* Queues the lane's work between its events. Its GPU must be current. */
xb_status xb_lane_submit(const struct xb_lane *lane, xb_error *error);

#endif
