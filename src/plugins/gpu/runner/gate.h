/*
 * The gate holds queued GPU work until one store to host memory releases it all, which keeps the
 * cost of submission out of the times and starts every GPU together.
 *
 * Each physical GPU has one keeper: a one-thread kernel that polls that word, at the head of one
 * of the GPU's queues. Its other queues wait for an event behind the keeper. A keeper in every
 * stream would deadlock as soon as two streams shared a hardware queue.
 */
#ifndef XB_PLUGINS_GPU_RUNNER_GATE_H
#define XB_PLUGINS_GPU_RUNNER_GATE_H

#include "plugins/gpu/runner/queues.h"

struct xb_keeper {
    int gpu;          /* any logical GPU on this device */
    rt_stream stream; /* NULL if the test does not use the device */
    rt_event opened;
    double tick_ns;
    int64_t stamped_ns; /* without gating: the host's clock when the keeper read the GPU's */
};

/* Starts zeroed. */
struct xb_gate {
    struct xb_backend *backend;
    struct xb_gate_page *page;
    struct xb_keeper keepers[XB_MAX_GPUS]; /* by physical number */
    uint32_t epoch;
    /* If false the keepers do not wait, and serve only to relate each GPU's clock to the host's. */
    bool holds;
    int64_t released_ns;
};

/* Close it either way. */
xb_status xb_gate_open(struct xb_gate *gate, const struct xb_queues *queues, xb_error *error);
void xb_gate_close(struct xb_gate *gate);

/* Starts the keepers for a new iteration. May clear `holds`. */
xb_status xb_gate_lower(struct xb_gate *gate, xb_error *error);
/* Makes the queue wait for its keeper. The queue's GPU must be current. */
xb_status xb_gate_admit(const struct xb_gate *gate, const struct xb_queue *queue, xb_error *error);
/* Returns once every keeper is running on its GPU. */
xb_status xb_gate_await_keepers(struct xb_gate *gate, xb_error *error);
void xb_gate_release(struct xb_gate *gate);

/* After the iteration: whether a keeper gave up and let its work start before the release. */
bool xb_gate_leaked(const struct xb_gate *gate);
const struct xb_keeper *xb_gate_keeper(const struct xb_gate *gate, int gpu);
/* After the iteration: the moment at which the GPU's keeper ended. */
struct xb_anchor xb_gate_anchor(const struct xb_gate *gate, int gpu);

#endif
