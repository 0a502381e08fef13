/*
 * The threads of executor F. They see only what is declared here, so that one which is stuck in the
 * kernel can be left behind with it.
 */
#ifndef XB_ENGINE_EXECUTORS_STORAGE_WORKER_H
#define XB_ENGINE_EXECUTORS_STORAGE_WORKER_H

#include <pthread.h>

#include "base/log_histogram.h"
#include "base/wait.h"
#include "engine/executors/storage/io_queue.h"
#include "model/split.h"

/* What the scheduling thread tells all workers. */
struct xb_io_control {
    struct xb_beacon iteration;
    int64_t released_ns;
    atomic_bool stop;          /* end the iteration early, because it has failed */
    atomic_bool quit;          /* the same, and end the thread */
    const atomic_bool *cancel; /* from the runner's parameters */
};

/* A sub-executor's part of a transfer. Several workers share it if their calls block. */
struct xb_io_part {
    struct xb_part range;
    uint64_t requests;              /* in one pass */
    atomic_uint_least64_t next;     /* the first request of the iteration that nobody has claimed */
    atomic_uint_least64_t finished; /* how many requests of the iteration have ended */
};

/* What the workers of one transfer share. */
struct xb_io_transfer {
    struct xb_io_control *control;
    const struct xb_io_queue_type *queue_type;
    struct xb_io_target target;
    struct xb_io_options io;
    char *memory; /* of the host or of the GPU */
    double pace_gb_per_s;
    bool times_flush;
    uint32_t passes;
    uint64_t order_key; /* chooses the iteration's random order */
    /* If the memory is a GPU's; otherwise `backend` is NULL. */
    struct xb_backend *backend;
    int gpu;

    atomic_uint_least64_t paced_bytes; /* claimed so far in the iteration */
    atomic_uint working;               /* the workers that have yet to finish */
    /* The last worker to finish sets this, which publishes all that the workers have written. */
    atomic_bool has_ended;
};

struct xb_io_worker {
    struct xb_io_transfer *transfer;
    struct xb_io_part *part;
    uint32_t depth;
    /* If the data is staged: room for `depth` requests, and for GPU memory the copier. */
    char *staging;
    struct xb_gpu_copier *copier;
    pthread_t thread;
    bool has_thread;

    /* Its answer to the latest iteration. The status is also that of opening its queue. */
    xb_status status;
    xb_error failure;
    bool has_registered_memory;
    int cpu;
    int64_t start_ns;
    int64_t end_ns;
    uint64_t block_layer_bytes;         /* that the kernel counted for this thread */
    struct xb_log_histogram latency_ns; /* the scheduling thread empties it */
};

/*
 * The body of a worker's thread, which takes the worker. It opens its queue, which counts as
 * iteration 0, and then runs each iteration that is released.
 */
void *xb_io_worker_main(void *context);

#endif
