/*
 * The plug-in's state: the GPUs that it found, and what it keeps on each. A parameter named `gpu`
 * is an index into `gpus`. A "device" or "physical" number is the runtime's own, and several GPUs
 * may map to one.
 */
#ifndef XB_PLUGINS_GPU_DEVICES_H
#define XB_PLUGINS_GPU_DEVICES_H

#include "abi/gpu.h"
#include "plugins/gpu/driver.h"
#include "plugins/gpu/vendor.h"

/* The longest FILL_PATTERN that the settings table allows. */
enum { XB_MAX_PATTERN_BYTES = 4096 };

/* Device memory for the kernels of service.cu. */
struct xb_scratch {
    struct xb_pattern_match comparison;
    uint64_t ticks;
    uint8_t pattern_bytes[XB_MAX_PATTERN_BYTES];
};

/* One physical GPU. Its context, stream and scratch are made when it is first used. */
struct xb_device {
    bool started;
    rt_stream service; /* the stream for all untimed work */
    struct xb_scratch *scratch;
    uint64_t clock_step_ticks;
    bool peer_enabled[XB_MAX_GPUS];
};

struct xb_backend {
    struct xb_vendor *vendor;
    struct xb_driver *driver;
    struct xb_gdrcopy *gdrcopy;
    struct xb_file_library *file_library; /* NULL until storage needs it */
    struct xb_members *members;           /* NULL until a collective needs them */
    struct xb_gpu_set gpus;
    struct xb_device devices[XB_MAX_GPUS]; /* by physical number */
    struct xb_trial_winner *winners;       /* of the kernel trials so far; from malloc */
    size_t winner_count;
    size_t winner_capacity;
    int physical_count; /* the runtime's devices, used or not */
    int64_t timeout_ns;
    struct xb_interrupt *interrupt; /* or NULL */
    /* Work has outlived its deadline. Memory that it may touch must never be freed. */
    bool stuck;
    bool launches_block; /* a tool serialises launches, so nothing can be gated */
};

xb_status xb_devices_open(const struct xb_gpu_options *options, struct xb_backend **backend,
                          struct xb_gpu_set *gpus, struct xb_notes *notes, xb_error *error);
xb_status xb_devices_close(struct xb_backend *backend, xb_error *error);

/* Stops the optional libraries. Frees each GPU's service stream and scratch, unless it is stuck. */
void xb_devices_stop(struct xb_backend *backend);

/* Fails if the back end is stuck. */
xb_status xb_devices_check_not_stuck(const struct xb_backend *backend, xb_error *error);

static inline struct xb_device *xb_device_of(struct xb_backend *backend, int gpu)
{
    return &backend->devices[backend->gpus.gpus[gpu].physical];
}

/* Makes the GPU current, starting it if need be. Fails at once if the back end is stuck. */
xb_status xb_device_use(struct xb_backend *backend, int gpu, xb_error *error);

/* Lets `gpu` address the memory of `owner`, if the hardware allows. Leaves `gpu` current. */
xb_status xb_device_enable_peer(struct xb_backend *backend, int gpu, int owner, xb_error *error);

/* Disables all the peer access that xb_device_enable_peer has enabled. */
void xb_devices_disable_peers(struct xb_backend *backend);

/* Starts the deadline of one wait for a GPU. */
static inline struct xb_deadline xb_device_deadline(const struct xb_backend *backend)
{
    return xb_deadline_start(backend->timeout_ns, backend->interrupt);
}

/* Waits for a stream of the current GPU. A time-out leaves the back end stuck. */
xb_status xb_stream_synchronize(struct xb_backend *backend, int gpu, rt_stream stream,
                                xb_error *error);
/* The same, for its service stream. */
xb_status xb_device_synchronize(struct xb_backend *backend, int gpu, xb_error *error);

/* Copies on the service stream, between host memory and the GPU's, and waits. */
xb_status xb_device_copy(struct xb_backend *backend, int gpu, void *to, const void *from,
                         size_t bytes, xb_error *error);

/* Finds the ticks between two readings of the kernels' clock, with `count` others between them. */
xb_status xb_device_time_readings(struct xb_backend *backend, int gpu, uint32_t count,
                                  uint64_t *ticks, xb_error *error);

/* Sets *idle to whether all the stream's work is done. */
xb_status xb_stream_is_idle(rt_stream stream, bool *idle, xb_error *error);

/*
 * Decides which physical GPU each index stands for. `set` arrives in the runtime's order and
 * without links. Its GPUs are sorted, repeated or dropped as the options ask.
 */
xb_status xb_number_gpus(struct xb_gpu_set *set, const struct xb_gpu_options *options,
                         struct xb_notes *notes, xb_error *error);

#endif
