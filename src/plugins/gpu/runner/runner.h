/* The GPU runner: a test's kernel and DMA jobs, on any number of GPUs. */
#ifndef XB_PLUGINS_GPU_RUNNER_RUNNER_H
#define XB_PLUGINS_GPU_RUNNER_RUNNER_H

#include "plugins/gpu/devices.h"
#include "plugins/gpu/runner/queue.h"

xb_status xb_gpu_runner_open(struct xb_backend *backend, const struct xb_runner_params *params,
                             struct xb_runner *runner, xb_error *error);

/* The queues of one test: which jobs go into which streams. */

/* Starts zeroed. Queues do not move once it is open. */
struct xb_queues {
    struct xb_queue *items;
    size_t count;
    struct xb_job **jobs; /* the assignment's, regrouped so that each queue's are together */
    size_t *first_queue;  /* of each job of the assignment; a DMA job's other queues follow it */
};

/* Enables peer access, and creates streams, events, tables and submitters. Close it either way. */
xb_status xb_queues_open(struct xb_queues *queues, struct xb_backend *backend,
                         const struct xb_runner_params *params, xb_error *error);
/* The queues must be idle, or the back end stuck. */
void xb_queues_close(struct xb_queues *queues);

/*
 * The gate holds queued GPU work until one store to host memory releases it all, which keeps the
 * cost of submission out of the times and starts every GPU together.
 *
 * Each physical GPU has one waiter: a one-thread kernel that polls that word, at the head of one
 * of the GPU's queues. Its other queues wait for an event behind the waiter. A waiter in every
 * stream would deadlock as soon as two streams shared a hardware queue.
 */

struct xb_waiter {
    int gpu;          /* any logical GPU on this device */
    rt_stream stream; /* NULL if the test does not use the device */
    rt_event opened;
    double tick_ns;
    int64_t stamped_ns; /* without gating: the host's clock when the waiter read the GPU's */
};

/* Starts zeroed. */
struct xb_gate {
    struct xb_backend *backend;
    struct xb_gate_page *page;
    struct xb_waiter waiters[XB_MAX_GPUS]; /* by physical number */
    uint32_t epoch;
    /* If false the waiters do not wait, and serve only to relate each GPU's clock to the host's. */
    bool holds;
    int64_t released_ns;
};

/* Close it either way. */
xb_status xb_gate_open(struct xb_gate *gate, const struct xb_queues *queues, xb_error *error);
void xb_gate_close(struct xb_gate *gate);

/* Starts the waiters for a new iteration. May clear `holds`. */
xb_status xb_gate_arm(struct xb_gate *gate, xb_error *error);
/* Makes the queue wait for its waiter. The queue's GPU must be current. */
xb_status xb_gate_hold(const struct xb_gate *gate, const struct xb_queue *queue, xb_error *error);
/* Returns once every waiter is running on its GPU. */
xb_status xb_gate_await_waiters(struct xb_gate *gate, xb_error *error);
void xb_gate_release(struct xb_gate *gate);

/* After the iteration: whether a waiter gave up and let its work start before the release. */
bool xb_gate_timed_out(const struct xb_gate *gate);
const struct xb_waiter *xb_gate_waiter(const struct xb_gate *gate, int gpu);
/* After the iteration: the moment at which the GPU's waiter ended. */
struct xb_clock_anchor xb_gate_anchor(const struct xb_gate *gate, int gpu);

/*
 * A thread that submits one queue's work after the release, for queues whose calls block. They then
 * run beside each other, and the scheduling thread stays free to enforce the time-out.
 */

/* Sets queue->submitter. */
xb_status xb_submitter_start(struct xb_queue *queue, xb_error *error);

/* Wakes the thread, so that it is spinning when the release comes. */
void xb_submitter_arm(struct xb_submitter *submitter);
void xb_submitter_release(struct xb_submitter *submitter);

/* Sets *submitted once the calls of the latest release have returned, and yields their status. */
xb_status xb_submitter_poll(struct xb_submitter *submitter, bool *submitted, xb_error *error);

/* Ends the thread and frees it. False if it is stuck in the runtime: its queue must then be kept.
 */
bool xb_submitter_stop(struct xb_submitter *submitter);

/* Notes on GPU figures that may mislead. */

/* What follows from the jobs alone: more work than hardware, and copies that take another way. */
void xb_note_load(const struct xb_queues *queues);

/* After an iteration: kernels too brief for the clock that timed them. */
void xb_note_coarse_clock(const struct xb_queue *queue, double tick_ns);

#endif
