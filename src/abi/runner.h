/*
 * How the scheduler drives executors. A runner runs all of a test's jobs whose executor class
 * names it. In each iteration the scheduler makes these calls, on every runner in turn and all from
 * one thread:
 *
 *     arm      release   work   poll ...      collect
 *              |<------ the timed region ->|
 */
#ifndef XB_ABI_RUNNER_H
#define XB_ABI_RUNNER_H

#include <math.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "base/deadline.h"
#include "base/error.h"
#include "base/notes.h"
#include "model/ops.h"
#include "model/places.h"
#include "model/split.h"
#include "model/tuning.h"

/* Where a transfer's data starts in one of its buffers. Aligned to 4 bytes, perhaps no more. */
struct xb_region {
    void *data;
    struct xb_memory memory;
    void *cpu_data; /* the same bytes, if a CPU executor reaches them at another address; or NULL */
    const struct xb_file_region *file; /* of memory S, which has no `data`; otherwise NULL */
    bool on_remote_gpu; /* on another rank's GPU; `memory` names the local GPU that maps it */
};

static inline void *xb_region_for_cpu(const struct xb_region *region)
{
    return region->cpu_data ? region->cpu_data : region->data;
}

/* A stretch of time, in nanoseconds since the release. */
struct xb_span {
    double start_ns;
    double end_ns;
};

/* The hull of this and any span is that span. */
#define XB_EMPTY_SPAN ((struct xb_span){INFINITY, -INFINITY})

static inline struct xb_span xb_span_hull(struct xb_span a, struct xb_span b)
{
    return (struct xb_span){fmin(a.start_ns, b.start_ns), fmax(a.end_ns, b.end_ns)};
}

/* A span lasts at least 1 ns, since a time of 0 would give an infinite rate. */
static inline double xb_span_ns(struct xb_span span)
{
    return fmax(span.end_ns - span.start_ns, 1);
}

/* What one iteration of an op other than `stream` counted, over all its passes. */
struct xb_counts {
    uint64_t operations;          /* summed over the sub-executors */
    uint64_t cycles;              /* the most of any sub-executor; 0 if not counted */
    double step_ns[XB_MAX_STEPS]; /* of one operation */
    double tick_ns;               /* of the clock that `clocks` read; otherwise 0 */
    int clock_mhz;                /* the GPU's, before the iteration; 0 if not known */
    uint32_t throttles;           /* enum xb_throttle bits after it, if the clock is known */
};

struct xb_job;

struct xb_io_observation;

/* What a runner saw of one job in one iteration, over all its passes. */
struct xb_observation {
    struct xb_span busy;   /* first sub-executor's start to last one's fenced end */
    struct xb_span events; /* by the runtime's events, if `has_events` */
    double done_ns;        /* when the scheduling thread learnt that it had ended */
    double cpu_wait;       /* the most of the iteration that any thread spent waiting for a core */
    const struct xb_job *leader; /* the job that it kept in step with, or NULL */
    bool has_events;
    /*
     * For a stream with no destination, this is the wrapping sum of every word read, in every pass.
     * The first of an even number of passes counts twice, because an even multiple would shift
     * wrong bits out. For any other op, it is the sum of the sub-executors' checksums.
     */
    uint32_t checksum;
    struct xb_counts counts;
    /* Of a load, whose `counts` cover only `busy`: all the operations that its checksum covers. */
    uint64_t checked_operations;
    const struct xb_io_observation *io; /* of executor F, until the next arm; otherwise NULL */
    /*
     * Of `clocks`, until the next arm: each XCC's earliest reading in the last round, or 0 if none
     * of its readings was compared.
     */
    const uint64_t *xcc_ticks;
    size_t xcc_count;
};

/* One CPU thread's call of an op other than `stream`. The routine fills the last four fields. */
struct xb_thread_task {
    const struct xb_job *job;
    uint32_t sub_executor;
    struct xb_deadline *deadline; /* NULL if another thread checks the deadline */
    const atomic_bool *stop;
    const atomic_bool *cancel;
    /* Unless the routine sets these, they are the times at which it was called and returned. */
    int64_t start_ns;
    int64_t end_ns;
    uint32_t checksum;
    struct xb_counts counts;
};

/* How a job of an op other than `stream` is carried out. The op's handler fills it. */
struct xb_work {
    /*
     * Runs all the passes, on each thread of a CPU executor. A GPU executor has a routine only if
     * another process does its work, and one CPU thread then calls it. An error ends the test.
     */
    xb_status (*routine)(struct xb_thread_task *task, xb_error *error);
    uint32_t block_threads;                /* for a GPU, which has one kernel for each op */
    uint64_t parameters[XB_OP_PARAMETERS]; /* read anew at each arm */
    int64_t partner_timeout_ns;            /* how long a kernel may wait for a partner */
    void *state;                           /* the handler's own */
    struct xb_places places;               /* of a gather or a scatter */
    uint64_t operation_bytes;              /* that one operation moves */
    const char *step_names[XB_MAX_STEPS];  /* NULL after the last */
    char description[160];
};

/* One transfer, bound to its buffers. Its regions all have the same address modulo 256. */
struct xb_job {
    enum xb_op op;
    union xb_op_options options;
    struct xb_work work;
    size_t transfer; /* its index in the test */
    struct xb_executor executor;
    uint32_t sub_executors;
    uint32_t source_count;
    uint32_t destination_count;
    struct xb_region sources[XB_MAX_ENDPOINTS];
    struct xb_region destinations[XB_MAX_ENDPOINTS];
    uint64_t bytes;
    uint64_t slot_stride; /* from one set of buffers to the next, in bytes */
    uint32_t buffers;     /* the sets that its regions rotate through: read them anew at each arm */
    uint32_t slot;        /* the set that its regions now point to */
    uint32_t passes;      /* times to repeat the work in one iteration; at least 1 */
    uint32_t fill_word;   /* what to store when there is no source */
    bool remote_executor; /* another rank executes it, and has its times */
    bool is_cold;         /* no cache may serve it, so CPUs should use streaming stores */
    /*
     * Its host buffers must leave the CPU caches before each iteration. An executor with
     * XB_CAP_THREADS flushes them when it is armed. For any other, the engine does it.
     */
    bool needs_flush;
    struct xb_observation seen; /* the runner's answer, written by collect */
    const char *name;           /* its transfer's, for messages; or NULL */
    bool *at_fault;             /* the flag in its transfer's result, or NULL; see xb_blame_job */
};

/* Records that the error which ends the test is about this job. */
static inline void xb_blame_job(const struct xb_job *job)
{
    if (job->at_fault)
        *job->at_fault = true;
}

static inline bool xb_job_is_on_cpu(const struct xb_job *job)
{
    return xb_executor_has(job->executor.kind, XB_CAP_THREADS);
}

/* Sources first, then destinations. */
static inline struct xb_region *xb_job_endpoint(struct xb_job *job, uint32_t endpoint)
{
    return endpoint < job->source_count ? &job->sources[endpoint]
                                        : &job->destinations[endpoint - job->source_count];
}

static inline uint32_t xb_job_endpoint_count(const struct xb_job *job)
{
    return job->source_count + job->destination_count;
}

static inline uint64_t xb_job_endpoint_bytes(const struct xb_job *job, uint32_t endpoint)
{
    return xb_endpoint_bytes(job->op, endpoint, job->bytes);
}

/* How many sets of buffers one iteration uses. The job's regions point to the first set. */
static inline uint32_t xb_job_slots(const struct xb_job *job)
{
    return XB_GREATER(XB_LESSER(job->passes, job->buffers), 1);
}

/* Where a pass's data starts, in bytes from the start of each region. */
static inline uint64_t xb_pass_offset(const struct xb_job *job, uint64_t pass)
{
    return pass % xb_job_slots(job) * job->slot_stride;
}

/* The bytes of cache that one endpoint would fill over many iterations. */
static inline uint64_t xb_job_footprint(const struct xb_job *job)
{
    return job->bytes * XB_GREATER(job->buffers, 1);
}

/* Whether the job is a plain copy within one GPU, which enough blocks would do a tile each. */
static inline bool xb_job_suits_tiles(const struct xb_job *job, const struct xb_tuning *tuning)
{
    const struct xb_region *ends[] = {&job->sources[0], &job->destinations[0]};

    if (job->op != XB_OP_STREAM || job->executor.kind != XB_EXECUTOR_GPU ||
        xb_shape_of(job->source_count, job->destination_count) != XB_SHAPE_COPY)
        return false;
    for (int e = 0; e < 2; e++)
        if (!xb_memory_on_gpu(ends[e]->memory.kind) || ends[e]->on_remote_gpu ||
            ends[e]->memory.index != job->executor.index)
            return false;
    return job->passes == 1 && job->options.stream.pace_gb_per_s == 0 &&
           ((uintptr_t)ends[0]->data | job->bytes) % 16 == 0 && !xb_shapes_kernel(tuning);
}

/* What a runner is opened with. The struct, and all that it points to, outlives the runner. */
struct xb_runner_params {
    struct xb_job **jobs;
    size_t job_count;
    const struct xb_tuning *tuning;
    int64_t timeout_ns;        /* for any one wait */
    struct xb_notes *notes;    /* the test's; touch it only from the scheduling thread */
    const atomic_bool *cancel; /* once set, work may be left unfinished; may be NULL */
    const int *gpu_nodes;      /* the index of the node that is said to be nearest each GPU */
    bool is_trial;             /* an untimed trial, which only prepares for the measurement */
    bool keeps_parts; /* no CPU thread may take over from another, as their parts are to be shown */
    bool reads_cpu_wait; /* `seen.cpu_wait` is wanted, although reading it takes time */
};

static inline bool xb_is_cancelled(const atomic_bool *cancel)
{
    return cancel && atomic_load(cancel);
}

/* A routine asks this at least every few milliseconds, and returns XB_ERROR_INTERRUPTED if so. */
static inline bool xb_task_must_stop(const struct xb_thread_task *task)
{
    return xb_is_cancelled(task->stop) || xb_is_cancelled(task->cancel) ||
           (task->deadline && xb_deadline_passed(task->deadline));
}

/* What one sub-executor did in the latest iteration. */
struct xb_sub_executor_record {
    struct xb_part part; /* meaningless if `interleaved` */
    bool interleaved;    /* it strides over the whole transfer with the others */
    int unit;            /* the logical CPU, SM or CU it ran on; -1 if there is none to name */
    int slot;            /* its block's index in the kernel launch; -1 if it has none */
    struct xb_span busy;
};

/* Only `blame_running`, `record`, `stop_loads` and `count_loads` may be NULL. */
struct xb_runner_ops {
    /* Readies one iteration, and returns once every worker is waiting for the release. */
    xb_status (*arm)(void *runner, xb_error *error);
    /* Lets the workers go, without blocking. `now_ns` is the host time that spans count from. */
    void (*release)(void *runner, int64_t now_ns);
    /*
     * Does the part of the iteration that falls to the scheduling thread, if any. Nothing times
     * this call out, so it must watch `timeout_ns` and `cancel` itself. No runner is polled until
     * it returns, so real work belongs on threads or on a device.
     */
    xb_status (*work)(void *runner, xb_error *error);
    /* Never blocks for long. Sets *busy to a job that is still running, or NULL once none is. */
    xb_status (*poll)(void *runner, const struct xb_job **busy, xb_error *error);
    /* After a time-out, calls xb_blame_job for every job that the last poll found running. */
    void (*blame_running)(void *runner);
    /*
     * Overwrites the whole of each job's `seen`, which nobody else clears. *retry starts false: set
     * it if the iteration must be discarded and run again.
     */
    xb_status (*collect)(void *runner, bool *retry, xb_error *error);

    /*
     * A load beside other work runs from `arm` until this call, and `poll` ignores it until then.
     * The call never blocks, and may come at any point of the cycle.
     */
    void (*stop_loads)(void *runner);
    /* After `collect`, narrows each load's span and counts to that of the test's other work. */
    void (*count_loads)(void *runner, struct xb_span others);

    /* Names the code that runs params->jobs[job], such as "avx2 copy, streaming stores". */
    void (*describe)(void *runner, size_t job, char *text, size_t size);
    /*
     * Says what one sub-executor did, after `collect`. If it is NULL, each sub-executor gets its
     * part from xb_split, and its job's span.
     */
    struct xb_sub_executor_record (*record)(void *runner, size_t job, uint32_t sub_executor);

    /* Stops the workers and frees the runner, at any point of the cycle, within the time-out. */
    void (*close)(void *runner);
};

struct xb_runner {
    const struct xb_runner_ops *ops;
    void *state;
};

#endif
