/*
 * What each runtime does in its own way. The folders cuda/, hip/ and sim/ implement it, apart from
 * what runtime.c has in common. Devices are named by the runtime's own numbers.
 */
#ifndef XB_PLUGINS_GPU_VENDOR_H
#define XB_PLUGINS_GPU_VENDOR_H

#include "abi/runner.h"
#include "model/gpus.h"
#include "plugins/gpu/runtime.h"

struct xb_vendor;

/* Whether the region lies on the same physical GPU as `gpu`, which is an index into `gpus`. */
static inline bool xb_region_is_on(const struct xb_gpu_set *gpus, const struct xb_region *region,
                                   int gpu)
{
    return xb_memory_on_gpu(region->memory.kind) && !region->on_remote_gpu &&
           gpus->links[gpu][region->memory.index].kind == XB_LINK_SELF;
}

/*
 * Counts the devices, and fills the versions and features of `gpus`. Returns XB_ERROR_UNAVAILABLE,
 * with the reason, if there is no device.
 */
xb_status xb_vendor_open(const struct xb_gpu_options *options, struct xb_vendor **vendor,
                         struct xb_gpu_set *gpus, int *device_count, struct xb_notes *notes,
                         xb_error *error);
/* Frees `vendor` even on failure. `abandoned` means that stuck work still holds some resources. */
xb_status xb_vendor_close(struct xb_vendor *vendor, bool abandoned, xb_error *error);

xb_status xb_vendor_describe(struct xb_vendor *vendor, int device, struct xb_gpu *gpu,
                             xb_error *error);
/* Describes the link between two distinct devices. The caller fills `peer_access`. */
struct xb_link xb_vendor_link(struct xb_vendor *vendor, const struct xb_gpu *from,
                              const struct xb_gpu *to);

/* The period of the clock that kernels read. */
double xb_vendor_tick_ns(const struct xb_gpu *gpu, const struct xb_tuning *tuning);
/* The clock that wall times are read from. */
int64_t xb_vendor_now_ns(void);
/*
 * Keeps what is next submitted to the stream from starting before that clock reads `until_ns`. On a
 * real GPU the caller waits, until then or until *stop is set.
 */
xb_status xb_vendor_hold_stream(rt_stream stream, double until_ns, const atomic_bool *stop,
                                xb_error *error);
/* Shared memory that a block should reserve by default, to keep a compute unit to itself. */
int xb_vendor_reserved_shared_bytes(const struct xb_gpu *gpu);
/* How many of a test's streams can each have a hardware queue on the GPU. */
int64_t xb_vendor_hardware_queues(const struct xb_vendor *vendor, const struct xb_gpu *gpu);
/* The PCIe link and the other processes are slow to read, and may be left out unless `full`. */
struct xb_gpu_state xb_vendor_state(struct xb_vendor *vendor, const struct xb_gpu *gpu, bool full);
/* As `condition` in abi/gpu.h. `has_context` is true if the plug-in has started the GPU. If it is
 * false, the process may still have a context there. */
struct xb_gpu_condition xb_vendor_condition(struct xb_vendor *vendor, const struct xb_gpu *gpu,
                                            bool has_context);
/* Announces the jobs of a test. Only the simulator uses this, to inject its faults. */
void xb_vendor_plan_faults(const struct xb_gpu_set *gpus, const struct xb_runner_params *params);
/* Lets the GPU see all that CPUs have stored in its memory. */
void xb_vendor_flush_host_stores(struct xb_vendor *vendor, const struct xb_gpu *gpu);

/*
 * Memory and streams are made on the current device. `kind` is a host or a GPU memory. Host memory
 * is mapped for every device, and is coherent if the kind is XB_MEMORY_PINNED_COHERENT.
 */
xb_status xb_vendor_allocate(enum xb_memory_kind kind, size_t bytes, void **data, xb_error *error);
void xb_vendor_free(enum xb_memory_kind kind, void *data);
enum xb_memory_kind xb_vendor_nearest_kind(enum xb_memory_kind kind);

/* Creates a stream for kernels, which does not wait for other streams. */
xb_status xb_vendor_kernel_stream(const struct xb_gpu *gpu, const struct xb_tuning *tuning,
                                  rt_stream *stream, xb_error *error);

/* ---- Storage ---- */

/* The library has threads and handlers for the process's exit, so it is never unloaded. */
#define XB_FILE_LIBRARY_FLAGS (RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)

/* Loads cuFile or hipFile. Returns XB_ERROR_UNAVAILABLE, with the reason, if it cannot be used. */
xb_status xb_vendor_load_file_library(void **library, xb_error *error);

struct xb_uuid {
    char bytes[16];
};

/* What that library's statistics call the device. */
xb_status xb_vendor_uuid(int device, struct xb_uuid *uuid, xb_error *error);

/* Creates a stream for the copies of staged storage I/O, which waits for none of the others. */
xb_status xb_vendor_staging_stream(rt_stream *stream, xb_error *error);

/* The same for a load, in a hardware queue of its own. Work behind it there might wait for it. */
xb_status xb_vendor_load_stream(rt_stream *stream, xb_error *error);

/* ---- What carries a DMA executor's copies ---- */

enum xb_copy_call { XB_CALL_STREAM, XB_CALL_BATCH, XB_CALL_DIRECT };
enum xb_copy_route { XB_WITH_HOST, XB_WITHIN_GPU, XB_BETWEEN_GPUS };
/* Where a job's copies differ, the last of these that applies describes the job. */
enum xb_copier { XB_BY_ENGINE, XB_BY_EITHER, XB_BY_KERNEL };

static inline enum xb_copy_route xb_copy_route_of(const struct xb_gpu_set *gpus,
                                                  const struct xb_region *from,
                                                  const struct xb_region *to)
{
    if (!xb_memory_stays_on_gpu(from->memory.kind) || !xb_memory_stays_on_gpu(to->memory.kind))
        return XB_WITH_HOST;
    return !from->on_remote_gpu && xb_region_is_on(gpus, to, from->memory.index) ? XB_WITHIN_GPU
                                                                                 : XB_BETWEEN_GPUS;
}

/* What follows the name of the call in a description. */
static inline const char *xb_copier_words(enum xb_copier copier)
{
    static const char *const words[] = {[XB_BY_ENGINE] = "",
                                        [XB_BY_EITHER] = ", perhaps as a kernel",
                                        [XB_BY_KERNEL] = ", as a kernel"};

    return words[copier];
}

struct xb_copy_method {
    enum RT(MemcpyKind) kind; /* for MemcpyAsync; it forces a DMA engine where that can be done */
    enum xb_copier copier;
    const char *caveat; /* a note on why it may not be a DMA engine, or NULL */
};

struct xb_copy_method xb_vendor_copy_method(enum xb_copy_call call, enum xb_copy_route route,
                                            uint64_t bytes);
/* A note if the runtime may not use the executor's engines to copy from another GPU; or NULL. */
const char *xb_vendor_pull_caveat(void);

/*
 * Copies that go straight to a GPU's DMA engines, bypassing the runtime's streams. A channel serves
 * one sub-executor of a DMA job. It uses the engine that the executor's sub-index names, or else
 * any engine.
 */
struct xb_direct_dma {
    const char *name; /* of the vendor's copy call */
    /* The executor's GPU must be current. Fails if the engine cannot make the job's copies. */
    xb_status (*open)(const struct xb_gpu_set *gpus, const struct xb_job *job, void **channel,
                      xb_error *error);
    /*
     * Copies part of the job's source to one of its destinations. Returns when the copy is done or
     * `timeout_ns` has passed. The queue's submitter thread calls it.
     */
    xb_status (*copy)(void *channel, uint32_t destination, void *to, const void *from, size_t bytes,
                      int64_t timeout_ns, xb_error *error);
    void (*close)(void *channel);
};

/* NULL unless the features include XB_FEATURE_HSA_DMA. */
const struct xb_direct_dma *xb_vendor_direct_dma(const struct xb_vendor *vendor);

/* ---- The runtime's call that submits many copies at once ---- */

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
/* The batch as a whole runs in stream order. The caller may change its arrays after the call. */
xb_status xb_batch_enqueue(const struct xb_batch *batch, rt_stream stream, xb_error *error);

#endif
