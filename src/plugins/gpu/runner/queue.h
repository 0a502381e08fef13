/*
 * A queue is one stream and the work that goes into it in each iteration: one launch that holds
 * some kernel jobs, one sub-executor of a DMA job, or a batched DMA job.
 *
 * To run a new kind of executor on GPUs, define an xb_queue_type and give it a row in queues.c.
 */
#ifndef XB_PLUGINS_GPU_RUNNER_QUEUE_H
#define XB_PLUGINS_GPU_RUNNER_QUEUE_H

#include "base/arena.h"
#include "plugins/gpu/devices.h"
#include "plugins/gpu/kernels/kernels.h"

struct xb_queue;

/* Relates a GPU's clock to the host's: the GPU's clock read `tick` at `ns` after the release. */
struct xb_clock_anchor {
    uint64_t tick;
    double ns;
    double tick_ns;
};

/*
 * The scheduling thread makes all these calls, except that a submitter thread may call `enqueue`.
 * The queue's GPU is current for `open`, `enqueue` and `collect`.
 */
struct xb_queue_type {
    size_t work_bytes;     /* the size of `work`, which starts zeroed */
    bool per_sub_executor; /* a job gets a queue for each of its sub-executors */
    bool times_submission; /* its calls are part of the work, so a submitter makes them */

    /* Fills `work` and loads any kernel. The stream is created afterwards. */
    xb_status (*open)(struct xb_queue *queue, xb_error *error);
    /* Does the untimed preparation for an iteration. */
    xb_status (*reset)(struct xb_queue *queue, xb_error *error);
    /*
     * Submits one iteration's work to the stream. It may read only the queue and its `work`, since
     * a call that is stuck may outlive the jobs.
     */
    xb_status (*enqueue)(const struct xb_queue *queue, xb_error *error);
    /* Fails if work that is running can be known never to end. May be NULL. */
    xb_status (*check)(const struct xb_queue *queue, xb_error *error);
    /* After an iteration, widens each job's `seen.busy` and adds to its checksum. */
    xb_status (*collect)(struct xb_queue *queue, xb_error *error);
    /* Names the code that runs the job. If NULL, the description in the job's `work` is used. */
    void (*describe)(const struct xb_queue *queue, const struct xb_job *job, char *text,
                     size_t size);
    struct xb_sub_executor_record (*record)(const struct xb_queue *queue, const struct xb_job *job,
                                            uint32_t sub_executor);
    /* Releases what the queue does not own, even after a failed `open`. May be NULL. */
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
    uint32_t sub_executor; /* if the type is `per_sub_executor` */
    int gpu;
    bool is_gpu_full; /* loads take all of its GPU's compute units */

    /* `open` may change these. */
    bool uses_events;        /* false if the work bypasses the stream */
    uint64_t stream_entries; /* how many entries one `enqueue` adds to the stream; 1 at first */
    /* Why `enqueue` may block its caller, or NULL. Work that blocks cannot wait behind the gate. */
    const char *blocking_reason;

    /* The queue owns this memory, and frees it when it is closed. */
    struct xb_arena arena;
    struct xb_queue_allocation *allocations; /* from xb_queue_allocate */

    /* Kept by the runner. */
    rt_stream stream;
    rt_event start; /* both NULL if events are not used */
    rt_event end;
    struct xb_submitter *submitter; /* NULL if the scheduling thread submits the work */
    /* Once set, a long `enqueue` should let its stream empty and return XB_ERROR_INTERRUPTED. */
    atomic_bool must_stop;
    bool running;
    int64_t released_ns; /* by xb_vendor_now_ns */
    bool awaits_stop;    /* it is a load that runs until the test's other work has ended */
    double done_ns;
    struct xb_span events;         /* the latest iteration, by the events or else the host clock */
    struct xb_clock_anchor anchor; /* of the latest iteration */
};

/* queues.c has the table that chooses among these. */
extern const struct xb_queue_type xb_kernel_queue; /* the stream kernel, for one job or several */
extern const struct xb_queue_type xb_tile_queue;   /* a local copy with one tile for each block */
extern const struct xb_queue_type xb_dma_queue;    /* one sub-executor's copies, by the runtime */
extern const struct xb_queue_type xb_batch_queue;  /* all of a job's copies, in one runtime call */
extern const struct xb_queue_type xb_launch_queue; /* the empty kernels of the op `launch` */
extern const struct xb_queue_type xb_blocks_queue; /* a gather or a scatter */
extern const struct xb_queue_type xb_load_queue;   /* the kernel of the op `load` */
extern const struct xb_queue_type xb_collective_queue; /* one member's calls of the library */
extern const struct xb_queue_type xb_op_queue;         /* the kernel of any other op */

/* Whether the jobs of a queue of the stream kernel are better run by xb_tile_queue. */
bool xb_suits_tile_queue(const struct xb_queue *queue);

static inline bool xb_is_load(const struct xb_queue *queue)
{
    return queue->type == &xb_load_queue;
}

static inline const struct xb_gpu *xb_queue_gpu(const struct xb_queue *queue)
{
    return &queue->backend->gpus.gpus[queue->gpu];
}

/* Converts two readings of the GPU's clock in the latest iteration. */
static inline struct xb_span xb_queue_span(const struct xb_queue *queue, uint64_t start_tick,
                                           uint64_t end_tick)
{
    const struct xb_clock_anchor anchor = queue->anchor;

    return (struct xb_span){
        anchor.ns + (double)(int64_t)(start_tick - anchor.tick) * anchor.tick_ns,
        anchor.ns + (double)(int64_t)(end_tick - anchor.tick) * anchor.tick_ns,
    };
}

/* The `record` of work whose blocks keep no records of their own. */
struct xb_sub_executor_record xb_record_whole_queue(const struct xb_queue *queue,
                                                    const struct xb_job *job,
                                                    uint32_t sub_executor);

/* Allocates memory for the queue's GPU, which lasts until the queue is closed. */
xb_status xb_queue_allocate(struct xb_queue *queue, enum xb_memory_kind kind, size_t bytes,
                            void **data, xb_error *error);

/* Creates a stream that suits the queue's executor. The queue's GPU must be current. */
xb_status xb_queue_create_stream(const struct xb_queue *queue, rt_stream *stream, xb_error *error);

/* Submits one iteration's work, between the queue's two events. The queue's GPU must be current. */
xb_status xb_queue_submit(const struct xb_queue *queue, xb_error *error);

/* ---- xcc_clocks.c ---- */

/*
 * If the XCCs' clocks disagree with the queue's events, rewrites the ticks of a launch's records as
 * the anchor's clock would have read them. Changes nothing if a block did not run.
 */
void xb_align_kernel_records(const struct xb_queue *queue, struct xb_kernel_record *records,
                             uint32_t count);
void xb_align_op_records(const struct xb_queue *queue, struct xb_op_record *records,
                         uint32_t count);

#endif
