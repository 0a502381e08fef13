/* One thread's queue of requests to a file. There is a type for each enum xb_io_engine. */
#ifndef XB_ENGINE_EXECUTORS_STORAGE_IO_QUEUE_H
#define XB_ENGINE_EXECUTORS_STORAGE_IO_QUEUE_H

#include "abi/gpu_storage.h"

#define XB_WAIT_FOREVER INT64_MAX

struct xb_io_request {
    uint64_t offset; /* within the transfer, which is the same in the file and in memory */
    uint32_t bytes;
    uint32_t moved;
    char *data; /* the host memory that the file's bytes go to or come from */
    int64_t began_ns;
};

/* The file that a transfer's queues read or write. */
struct xb_io_target {
    /* The job has its own, so that a thread which is left behind never reaches another file. */
    int descriptor;
    uint64_t offset;
    bool is_direct;
    bool writes;
    /* For XB_IO_LIBRARY. */
    const struct xb_gpu_storage_ops *gpu_ops;
    struct xb_gpu_file *gpu_file;
};

/* The caller fills all but the last three fields. Only the thread that opened it may use it. */
struct xb_io_queue {
    const struct xb_io_target *target;
    uint32_t depth;
    /* All requests' data lies here, each at a multiple of `request_bytes`. */
    char *memory;
    uint64_t memory_bytes;
    uint32_t request_bytes;
    bool is_random;
    bool has_registered_memory;
    bool awaits_drive; /* no request had ended at the latest `submit`, so the CPU is no limit */
    void *state;
};

/* Only `add` and `take` are required. */
struct xb_io_queue_type {
    bool is_blocking; /* `take` makes the request, so the depth must be 1 */
    xb_status (*open)(struct xb_io_queue *queue, xb_error *error);
    /* The request may start at once. */
    void (*add)(struct xb_io_queue *queue, struct xb_io_request *request);
    /* Starts the requests that were added, and waits up to `wait_ns` until one has ended. */
    xb_status (*submit)(struct xb_io_queue *queue, int64_t wait_ns, xb_error *error);
    /* Sets *ended to a request that has ended, or to NULL. An error is that request's. */
    xb_status (*take)(struct xb_io_queue *queue, struct xb_io_request **ended, xb_error *error);
    /* Also accepts a queue whose `open` failed. */
    void (*close)(struct xb_io_queue *queue);
};

extern const struct xb_io_queue_type xb_uring_queue, xb_pread_queue, xb_library_queue;

/* Returns 0 if this process can use io_uring, or else the errno value that says why not. */
int xb_uring_refusal(void);

/* The length to ask the kernel for: what is left of the request, rounded up for direct I/O. */
uint32_t xb_io_remainder(const struct xb_io_target *target, const struct xb_io_request *request);

/*
 * Takes what the kernel answered to that: a count, or a negated errno value. Unless this fails, the
 * request has ended once `moved` reaches `bytes`, and must be made again until then.
 */
xb_status xb_io_advance(const struct xb_io_target *target, struct xb_io_request *request,
                        int64_t answer, xb_error *error);

#endif
