/* What each runtime does in its own way. Devices are named by the runtime's own numbers. */
#ifndef XB_PLUGINS_GPU_VENDOR_H
#define XB_PLUGINS_GPU_VENDOR_H

#include <stdbool.h>
#include <stddef.h>

#include "abi/runner.h"
#include "model/gpus.h"
#include "plugins/gpu/runtime.h"

struct xb_vendor;

/*
 * Counts the devices, and fills the set's versions and features. XB_ERROR_UNAVAILABLE, saying why,
 * if there is none.
 */
xb_status xb_vendor_open(const struct xb_gpu_options *options, struct xb_vendor **vendor,
                         struct xb_gpu_set *gpus, int *device_count, struct xb_notes *notes,
                         xb_error *error);
/* Frees it either way. `abandoned` says that work is stuck, and so that not all could be freed. */
xb_status xb_vendor_close(struct xb_vendor *vendor, bool abandoned, xb_error *error);

xb_status xb_vendor_describe(struct xb_vendor *vendor, int device, struct xb_gpu *gpu,
                             xb_error *error);
/* Between two distinct devices. Leaves `peer_access` to the caller. */
struct xb_link xb_vendor_link(struct xb_vendor *vendor, const struct xb_gpu *from,
                              const struct xb_gpu *to);

/* The period of the clock that kernels read. */
double xb_vendor_tick_ns(const struct xb_gpu *gpu, const struct xb_tuning *tuning);
/* The clock that wall times are read from. */
int64_t xb_vendor_now_ns(void);
/* How many streams of one device can run independently; *variable is what sets that. */
int xb_vendor_hardware_queues(const char **variable);
/* Shared memory that a block should reserve by default, to keep a compute unit to itself. */
int xb_vendor_reserved_shared_bytes(const struct xb_gpu *gpu);
/*
 * How the runtime's own copy between these differs from DMA by the executor's engines, as a note;
 * or NULL. `to_own` and `from_own` say which of two GPU memories are the executor's.
 */
const char *xb_vendor_copy_caveat(bool from_own, bool to_own);
/* Unless it is asked for `whole`, it may leave out the link and the processes, which are slower. */
struct xb_gpu_state xb_vendor_state(struct xb_vendor *vendor, const struct xb_gpu *gpu, bool full);
/* Shows it the work that is to come. Only a simulator needs that, to plant its faults. */
void xb_vendor_plan_faults(const struct xb_gpu_set *gpus, const struct xb_runner_params *params);
/* Lets the GPU see all that CPUs have stored in its memory. */
void xb_vendor_flush_host_stores(struct xb_vendor *vendor, const struct xb_gpu *gpu);

/* The rest act on the current device. Host memory is mapped for every device, and coherent if the
 * kind is XB_MEMORY_PINNED_COHERENT. */
xb_status xb_vendor_allocate(enum xb_memory_kind kind, size_t bytes, void **data, xb_error *error);
void xb_vendor_free(enum xb_memory_kind kind, void *data);
enum xb_memory_kind xb_vendor_nearest_kind(enum xb_memory_kind kind);

/* A stream for kernel transfers, which does not wait for other streams. */
xb_status xb_vendor_kernel_stream(const struct xb_gpu *gpu, const struct xb_tuning *tuning,
                                  rt_stream *stream, xb_error *error);

/*
 * Copies that go straight to a GPU's DMA engines, past the runtime's streams. A queue serves one
 * sub-executor of a DMA job: on the engine that the executor's sub-index names, or else on any.
 */
struct xb_direct_dma {
    const char *name; /* of the call that it makes */
    /* The executor's GPU is current. Refuses, with the reason, an engine that cannot serve. */
    xb_status (*open)(struct xb_vendor *vendor, const struct xb_gpu_set *gpus,
                      const struct xb_job *job, void **channel, xb_error *error);
    /*
     * Copies part of the job's source to one of its destinations, and returns when that is done or
     * `timeout_ns` has passed. It is called on a thread of the queue's own.
     */
    xb_status (*copy)(void *channel, uint32_t destination, void *to, const void *from, size_t bytes,
                      int64_t timeout_ns, xb_error *error);
    void (*close)(void *channel);
};

/* NULL unless the features include XB_FEATURE_HSA_DMA. */
const struct xb_direct_dma *xb_vendor_direct_dma(const struct xb_vendor *vendor);

/* The runtime's call that queues many copies at once. Each runtime's folder implements this. */

#define XB_BATCH_CALL RT_NAME "MemcpyBatchAsync"

/* Copies that do not depend on each other. There is at least one, and none is empty. */
struct xb_batch {
    void **to;
    void **from;
    size_t *bytes;
    size_t count;
};

/* Whether both the headers of the build and the installed runtime have the call. */
bool xb_batch_is_supported(void);
/* The batch as a whole keeps its place in the stream. Its arrays may change after the call. */
xb_status xb_batch_enqueue(const struct xb_batch *batch, rt_stream stream, xb_error *error);

#endif
