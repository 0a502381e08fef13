/* The plug-in's state: the GPUs it found, and what it keeps on each. */
#ifndef XB_PLUGINS_GPU_DEVICES_H
#define XB_PLUGINS_GPU_DEVICES_H

#include "abi/gpu.h"
#include "base/notes.h"
#include "model/gpus.h"
#include "plugins/gpu/driver.h"
#include "plugins/gpu/vendor.h"

/* The settings table allows no longer FILL_PATTERN. */
enum { XB_MAX_PATTERN_BYTES = 4096 };

/* Device memory for the service kernels. */
struct xb_scratch {
    struct xb_pattern_match comparison;
    uint64_t clock_step;
    uint8_t pattern_bytes[XB_MAX_PATTERN_BYTES];
};

/* One physical GPU. Its context, stream and scratch are made when it is first used. */
struct xb_device {
    bool started;
    rt_stream service; /* for all that is not timed */
    struct xb_scratch *scratch;
    uint64_t clock_step_ticks;
    bool peer_enabled[XB_MAX_GPUS];
};

struct xb_backend {
    struct xb_vendor *vendor;
    struct xb_driver *driver;
    struct xb_gdrcopy *gdrcopy;
    struct xb_gpu_set gpus;
    struct xb_device devices[XB_MAX_GPUS]; /* by physical number */
    int physical_count;                    /* all that the runtime has */
    int64_t timeout_ns;
    struct xb_interrupt *interrupt; /* or NULL */
    bool stuck;
    bool launches_block; /* a tool makes each launch wait for its kernel, so nothing can be gated */
};

xb_status xb_devices_open(const struct xb_gpu_options *options, struct xb_backend **backend,
                          struct xb_gpu_set *gpus, struct xb_notes *notes, xb_error *error);
xb_status xb_devices_close(struct xb_backend *backend, xb_error *error);

/* Gives up each GPU's stream and scratch, unless the back end is stuck. */
void xb_devices_stop(struct xb_backend *backend);

/* Fails if the back end is stuck. */
xb_status xb_devices_check_not_stuck(const struct xb_backend *backend, xb_error *error);

static inline struct xb_device *xb_device_of(struct xb_backend *backend, int gpu)
{
    return &backend->devices[backend->gpus.gpus[gpu].physical];
}

/* Whether a region is the GPU's own, and whether all of a job's are its executor's. */
bool xb_region_is_on(const struct xb_backend *backend, const struct xb_region *region, int gpu);
bool xb_job_is_local(const struct xb_backend *backend, struct xb_job *job);

/* Makes the GPU current, starting it if need be. Fails at once if the back end is stuck. */
xb_status xb_device_use(struct xb_backend *backend, int gpu, xb_error *error);

/* Lets `gpu` address the memory of `owner`, if the hardware allows. Leaves `gpu` current. */
xb_status xb_device_enable_peer(struct xb_backend *backend, int gpu, int owner, xb_error *error);

/* Takes back all the peer access that xb_device_enable_peer gave. */
void xb_devices_disable_peers(struct xb_backend *backend);

/* For one wait for a GPU. */
static inline struct xb_deadline xb_device_deadline(const struct xb_backend *backend)
{
    return xb_deadline_start(backend->timeout_ns, backend->interrupt);
}

/* Waits for the current GPU's service stream. A time-out leaves the back end stuck. */
xb_status xb_device_synchronize(struct xb_backend *backend, int gpu, xb_error *error);

/* Copies on the service stream, between host memory and the GPU's, and waits. */
xb_status xb_device_copy(struct xb_backend *backend, int gpu, void *to, const void *from,
                         size_t bytes, xb_error *error);

/* Sets *idle to whether all the stream's work is done. */
xb_status xb_stream_is_idle(rt_stream stream, bool *idle, xb_error *error);

/* Which physical GPU each index stands for. */

/* Takes the GPUs in the runtime's order, and reorders or repeats them. Links are not yet filled. */
xb_status xb_number_gpus(struct xb_gpu_set *set, const struct xb_gpu_options *options,
                         struct xb_notes *notes, xb_error *error);

#endif
