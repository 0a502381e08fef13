/*
 * A queue is one stream and the work that goes into it each iteration: a launch that holds some
 * kernel jobs, one sub-executor of a DMA job, or a batched DMA job.
 */
#ifndef XB_PLUGINS_GPU_RUNNER_QUEUE_H
#define XB_PLUGINS_GPU_RUNNER_QUEUE_H

#include "plugins/gpu/devices.h"
#include "plugins/gpu/kernels/kernels.h"

struct xb_queue;

/* Places a GPU's clock on the host's: the GPU read `tick` at `ns` after the release. */
struct xb_clock_anchor {
    uint64_t tick;
    double ns;
    double tick_ns;
};

static inline struct xb_span xb_anchor_span(struct xb_clock_anchor anchor, uint64_t start_tick,
                                            uint64_t end_tick)
{
    return (struct xb_span){
        anchor.ns + (double)(int64_t)(start_tick - anchor.tick) * anchor.tick_ns,
        anchor.ns + (double)(int64_t)(end_tick - anchor.tick) * anchor.tick_ns,
    };
}

/* Each is called with the queue's GPU current, and all but `enqueue` from the scheduling thread. */
struct xb_queue_type {
    size_t work_bytes;     /* the size of `work`, which starts zeroed */
    bool per_sub_executor; /* a job gets a queue for each of its sub-executors */

    /* Creates the stream, and sets `stream_entries` and `blocking_reason`. */
    xb_status (*open)(struct xb_queue *queue, xb_error *error);
    /* Untimed work before each iteration. */
    xb_status (*reset)(struct xb_queue *queue, xb_error *error);
    /* Reads only the queue and its `work`, since a stuck call may outlive the jobs. */
    xb_status (*enqueue)(const struct xb_queue *queue, xb_error *error);
    /* Widens its jobs' `seen.busy`, and adds to their checksums. */
    xb_status (*collect)(struct xb_queue *queue, struct xb_clock_anchor anchor, xb_error *error);
    /* Names the code that runs the job. If NULL, the description in the job's `work` is used. */
    void (*describe)(const struct xb_queue *queue, const struct xb_job *job, char *text,
                     size_t size);
    struct xb_sub_executor_record (*record)(const struct xb_queue *queue, const struct xb_job *job,
                                            uint32_t sub_executor);
    /* Frees what `work` points to, even after a failed `open`. May be NULL. */
    void (*close)(struct xb_queue *queue);
};

struct xb_queue {
    /* Set before `open`. */
    const struct xb_queue_type *type;
    void *work; /* the type's own state */
    struct xb_backend *backend;
    const struct xb_runner_params *params;
    struct xb_job **jobs;
    size_t job_count;
    uint32_t sub_executor; /* which of a DMA job's */
    int gpu;
    bool uses_events; /* a queue whose work is not in its stream clears it */

    /* Set by `open`. */
    rt_stream stream;
    uint64_t stream_entries; /* that one enqueue adds */
    /* Why `enqueue` may block its caller, which rules out queueing behind the gate; or NULL. */
    const char *blocking_reason;

    /* The runner's own. */
    rt_event start; /* both NULL if events are not used */
    rt_event end;
    struct xb_submitter *submitter; /* for a queue that blocks */
    bool running;
    double done_ns;
    struct xb_span events; /* of the latest iteration; by the host clock if events are not used */
};

/* queues.c has the table that chooses among these. */
extern const struct xb_queue_type xb_kernel_queue; /* the stream kernel, for one job or several */
extern const struct xb_queue_type xb_dma_queue;    /* one sub-executor's copies, by the runtime */
extern const struct xb_queue_type xb_batch_queue;  /* all of a job's copies, in one runtime call */
extern const struct xb_queue_type xb_launch_queue; /* the empty kernels of the op `launch` */
extern const struct xb_queue_type xb_op_queue;     /* the kernel of any other op */

static inline const struct xb_gpu *xb_queue_gpu(const struct xb_queue *queue)
{
    return &queue->backend->gpus.gpus[queue->gpu];
}

/* Queues the queue's work between its events. Its GPU must be current. */
xb_status xb_queue_submit(const struct xb_queue *queue, xb_error *error);

/* Choosing how a launch runs: from the user's settings, and where they are silent, for speed. */

/* Fills all of the launch but its pointers, and jobs[j] for each of the queue's jobs. */
void xb_choose_kernel(const struct xb_queue *queue, struct xb_stream_launch *launch,
                      struct xb_kernel_job *jobs);

/* Copies the addresses that the job has now. */
void xb_update_kernel_pointers(struct xb_kernel_job *made, const struct xb_job *job);

/* Says what was chosen, such as "copy, 1024 threads x 8 x 16 B, strided uwc". */
void xb_describe_kernel(const struct xb_stream_launch *launch, const struct xb_kernel_job *job,
                        char *text, size_t size);

/* Gives each member of each job a slot, in the order and on the die that the tuning asks for. */
void xb_assign_slots(const struct xb_queue *queue, struct xb_kernel_slot *slots,
                     uint32_t slot_count);

#endif
