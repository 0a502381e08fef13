/* The GPU runner, which runs a test's kernel and DMA jobs on any number of GPUs; and its parts. */
#ifndef XB_PLUGINS_GPU_RUNNER_RUNNER_H
#define XB_PLUGINS_GPU_RUNNER_RUNNER_H

#include "plugins/gpu/runner/queue.h"

xb_status xb_gpu_runner_open(struct xb_backend *backend, const struct xb_runner_params *params,
                             struct xb_runner *runner, xb_error *error);

/* ---- queues.c: which of a test's jobs go into which streams ---- */

/* Zero it before xb_queues_open. The items do not move afterwards. */
struct xb_queues {
    struct xb_queue *items;
    size_t count;
    struct xb_job **jobs; /* the runner's jobs, reordered so that each queue's are together */
    size_t *first_queue;  /* for each of the runner's jobs; its other queues follow that one */
};

/*
 * Enables peer access, and creates the streams, events, tables and submitters. Fails for a job that
 * no type of queue can run. Call xb_queues_close even after a failure.
 */
xb_status xb_queues_open(struct xb_queues *queues, struct xb_backend *backend,
                         const struct xb_runner_params *params, xb_error *error);
/* The queues must be idle, or the back end stuck. */
void xb_queues_close(struct xb_queues *queues);
/* Passes on the status of a step of the queue's, and blames its jobs if that failed. */
xb_status xb_queue_blame_for(const struct xb_queue *queue, xb_status status);

/*
 * ---- gate.c ----
 *
 * The gate holds submitted GPU work until one store to host memory releases it all. This keeps the
 * cost of submission out of the times, and starts every GPU together.
 *
 * Each physical GPU has one waiter: a one-thread kernel that polls that word, at the head of one of
 * the GPU's streams. Its other streams wait for an event recorded after the waiter. A waiter in
 * every stream would deadlock as soon as two streams shared a hardware queue.
 */

struct xb_waiter {
    int gpu;          /* any logical GPU on this device */
    rt_stream stream; /* NULL if the test does not use the device */
    bool owns_stream; /* the device has only loads, whose streams must not wait */
    rt_event opened;
    double tick_ns;
    int64_t stamped_ns; /* if the gate does not hold: when the waiter ran, by the host clock */
};

/* Zero it before xb_gate_open. */
struct xb_gate {
    struct xb_backend *backend;
    const struct xb_queues *queues;
    struct xb_gate_page *page;
    struct xb_waiter waiters[XB_MAX_GPUS]; /* by physical number */
    uint32_t epoch;
    /* If false, the waiters end at once, and only relate each GPU's clock to the host's. */
    bool holds;
    int64_t released_ns;
};

/* Call xb_gate_close even after a failure. */
xb_status xb_gate_open(struct xb_gate *gate, const struct xb_queues *queues, xb_error *error);
void xb_gate_close(struct xb_gate *gate);

/* Launches the waiters for a new iteration. Clears `holds` if launches turn out to block. */
xb_status xb_gate_arm(struct xb_gate *gate, xb_error *error);
/* Makes the queue wait for its waiter. The queue's GPU must be current. */
xb_status xb_gate_hold(const struct xb_gate *gate, const struct xb_queue *queue, xb_error *error);
/* Returns once every waiter is running on its GPU. */
xb_status xb_gate_await_waiters(struct xb_gate *gate, xb_error *error);
void xb_gate_release(struct xb_gate *gate);

/* After an iteration: whether a waiter timed out, and so let work start before the release. */
bool xb_gate_timed_out(const struct xb_gate *gate);
const struct xb_waiter *xb_gate_waiter(const struct xb_gate *gate, int gpu);
/* After an iteration: the moment at which the GPU's waiter ended. */
struct xb_clock_anchor xb_gate_anchor(const struct xb_gate *gate, int gpu);

/*
 * ---- submitter.c ----
 *
 * A submitter is a thread that submits one queue's work after the release, for a queue whose calls
 * block. Such queues then run side by side, and the scheduling thread stays free to enforce the
 * time-out.
 */

/* Starts the thread, and sets queue->submitter. */
xb_status xb_submitter_start(struct xb_queue *queue, xb_error *error);

/* Wakes the thread, so that it is spinning when the release comes. */
void xb_submitter_arm(struct xb_submitter *submitter);
void xb_submitter_release(struct xb_submitter *submitter);

/* Sets *submitted once the calls of the latest release have returned, and yields their status. */
xb_status xb_submitter_poll(struct xb_submitter *submitter, bool *submitted, xb_error *error);

/*
 * Ends the thread and frees the submitter. Returns false if the thread is stuck in the runtime, in
 * which case its queue must not be freed.
 */
bool xb_submitter_stop(struct xb_submitter *submitter);

/*
 * ---- load_queue.c ----
 *
 * A load does not wait behind the gate, where it would race the other kernels for compute units. It
 * starts when it is armed, and watches a signal of its own for the release and the stop.
 */

/* Sets `is_gpu_full` of every queue. */
void xb_loads_find_full_gpus(const struct xb_queues *queues);
/* Launches a load, and returns once it holds its compute units. The GPU's waiter must run. */
xb_status xb_load_start(struct xb_queue *queue, xb_error *error);
void xb_load_release(struct xb_queue *queue);
/* As `stop_loads` and `count_loads` in abi/runner.h. */
void xb_load_stop(struct xb_queue *queue);
void xb_load_count(struct xb_queue *queue, struct xb_span others);

/* ---- caveats.c: notes on figures that may mislead ---- */

/* Notes a GPU that has more work than hardware, and copies that may not take the named route. */
void xb_note_load(const struct xb_queues *queues);

/* After an iteration, notes kernels that were too brief for the clock that timed them. */
void xb_note_coarse_clock(const struct xb_queue *queue);

#endif
