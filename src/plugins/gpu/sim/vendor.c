#include <stdlib.h>
#include <unistd.h>

#include "base/deadline.h"
#include "base/wait.h"
#include "plugins/gpu/sim/state.h"
#include "plugins/gpu/variables.h"
#include "plugins/gpu/vendor.h"

xb_status xb_vendor_open(const struct xb_gpu_options *options, struct xb_vendor **vendor,
                         struct xb_gpu_set *gpus, int *device_count, struct xb_notes *notes,
                         xb_error *error)
{
    struct xb_vendor *opened = calloc(1, sizeof *opened);

    (void)notes;
    if (!opened)
        return XB_OUT_OF_MEMORY(error);

    xb_status status = sim_model_build(options, &opened->model, error);

    while (status == XB_OK && (opened->model.machine_faults & SIM_BLOCKED_START))
        pause();
    if (status == XB_OK && (opened->model.machine_faults & SIM_NO_START))
        status = XB_LACKS(error, XB_LACK_WORKING_DRIVER, "%s (%s %d)",
                          simGetErrorString(simErrorSystemNotReady),
                          simGetErrorName(simErrorSystemNotReady), simErrorSystemNotReady);
    sim_enter();
    if (status == XB_OK && sim.open)
        status = XB_FAIL(error, XB_ERROR_UNAVAILABLE, "another session is using the simulator");
    if (status == XB_OK)
        sim = (struct sim_state){.open = true, .model = opened->model};
    sim_leave(simSuccess);
    if (status != XB_OK) {
        free(opened);
        return status;
    }
    sim_current = 0;
    gpus->simulated = true;
    gpus->hardware_queues = (int)xb_vendor_hardware_queues(opened, NULL);
    gpus->cards_on_bus = opened->model.card_count;
    gpus->sim_is_guest = opened->model.machine_faults & SIM_GUEST;
    gpus->has_bounce_buffers = opened->model.machine_faults & SIM_CONFIDENTIAL;
    gpus->sim_ignores_kernels = true;
    for (int device = 0; device < opened->model.device_count; device++)
        gpus->sim_ignores_kernels &= !sim_device_has(&opened->model, device, SIM_SLOW_ATOMICS);
    gpus->features = XB_FEATURE_SIMULATION;
    if (opened->model.hardware->link_kind == XB_LINK_XGMI)
        gpus->features |= XB_FEATURE_XCC | XB_FEATURE_DMA_ENGINES | XB_FEATURE_HSA_DMA;
    for (int card = 0; card < XB_MAX_GPUS; card++)
        if (opened->model.lost_cards >> card & 1)
            sim_write_card_address(gpus->sim_lost[gpus->sim_lost_count++], card);
    *device_count = opened->model.device_count;
    *vendor = opened;
    return XB_OK;
}

xb_status xb_vendor_close(struct xb_vendor *vendor, bool abandoned, xb_error *error)
{
    sim_enter();

    const size_t handles = sim_drop_streams(SIM_HOST);
    const size_t allocations = sim_drop_memory(SIM_HOST);

    sim.open = false;
    sim_leave(simSuccess);
    free(vendor);
    if (abandoned || handles + allocations == 0)
        return XB_OK;
    return XB_FAIL(error, XB_ERROR_DEVICE,
                   "the simulator found a leak: %zu allocations and %zu streams or events",
                   allocations, handles);
}

int64_t xb_vendor_now_ns(void)
{
    sim_enter();

    const int64_t now_ns = llround(sim.now_ns);

    sim_leave(simSuccess);
    return now_ns;
}

xb_status xb_vendor_hold_stream(rt_stream stream, double until_ns, const atomic_bool *stop,
                                xb_error *error)
{
    const struct sim_command hold = {.kind = SIM_HOLD, .until_ns = until_ns};

    (void)stop;
    return xb_rt_status(SIM_CALL(sim_enqueue(stream, hold)), "holding a stream", error);
}

xb_status xb_vendor_load_stream(rt_stream *stream, xb_error *error)
{
    return RT_CALL(StreamCreateWithFlags, stream, simStreamNonBlocking);
}

int64_t xb_vendor_hardware_queues(const struct xb_vendor *vendor, const struct xb_gpu *gpu)
{
    static const struct xb_rt_variable queues = {.name = RT_HARDWARE_QUEUES_VARIABLE};

    (void)vendor;
    (void)gpu;
    return xb_rt_variable_value(&queues, 8);
}

xb_status xb_vendor_allocate(enum xb_memory_kind kind, size_t bytes, void **data, xb_error *error)
{
    const enum sim_memory on_device =
        xb_memory_has(kind, XB_MEMORY_MIGRATES) ? SIM_MANAGED : SIM_DEVICE;
    const enum sim_memory memory = xb_memory_on_host(kind) ? SIM_PINNED : on_device;

    return xb_rt_status(SIM_CALL(sim_allocate(memory, bytes, data)), "simMalloc", error);
}

void xb_vendor_free(enum xb_memory_kind kind, void *data)
{
    (void)SIM_CALL(sim_free(data, xb_memory_on_host(kind)));
}

enum xb_memory_kind xb_vendor_nearest_kind(enum xb_memory_kind kind)
{
    return kind;
}

/*
 * Storage runs in real time. If its copies took simulated time, the figures of the other transfers
 * would depend on how the threads were scheduled.
 */
xb_status xb_vendor_staging_stream(rt_stream *stream, xb_error *error)
{
    XB_TRY(RT_CALL(StreamCreateWithFlags, stream, simStreamNonBlocking));
    sim_enter();
    (*stream)->takes_no_time = true;
    sim_leave(simSuccess);
    return XB_OK;
}

/* The mesh obeys two of ROCm's variables in what it says, though not in its rates. */
struct xb_copy_method xb_vendor_copy_method(enum xb_copy_call call, enum xb_copy_route route,
                                            uint64_t bytes)
{
    static const struct xb_rt_variable peer_engines = {.name = "HSA_ENABLE_PEER_SDMA"};
    static const struct xb_rt_variable small_kib = {.name = "GPU_FORCE_BLIT_COPY_SIZE"};

    (void)call;
    if (sim.model.hardware->link_kind == XB_LINK_XGMI && bytes > 0 &&
        (int64_t)bytes <= xb_rt_variable_value(&small_kib, 0) * 1024)
        return (struct xb_copy_method){.kind = simMemcpyDefault, .copier = XB_BY_EITHER};
    if (route == XB_BETWEEN_GPUS && sim.model.hardware->link_kind == XB_LINK_XGMI &&
        xb_rt_variable_value(&peer_engines, 1) == 0)
        return (struct xb_copy_method){simMemcpyDefault, XB_BY_KERNEL,
                                       "HSA_ENABLE_PEER_SDMA is 0, so kernels copy between GPUs"};
    return (struct xb_copy_method){.kind = simMemcpyDefault};
}

/* A simulated channel is a private stream. */
static xb_status open_channel(const struct xb_gpu_set *gpus, const struct xb_job *job,
                              void **channel, xb_error *error)
{
    rt_stream stream = NULL;

    (void)gpus;
    (void)job;
    XB_TRY(RT_CALL(StreamCreateWithFlags, &stream, simStreamNonBlocking));
    *channel = stream;
    return XB_OK;
}

static xb_status copy_directly(void *channel, uint32_t destination, void *to, const void *from,
                               size_t bytes, int64_t timeout_ns, xb_error *error)
{
    struct xb_deadline deadline = xb_deadline_start(timeout_ns, NULL);
    simError_t code;

    (void)destination;
    XB_TRY(RT_CALL(MemcpyAsync, to, from, bytes, simMemcpyDefault, channel));
    for (unsigned spins = 0; (code = simStreamQuery(channel)) == simErrorNotReady; xb_relax(&spins))
        if (xb_deadline_passed(&deadline))
            return XB_FAIL(error, XB_ERROR_TIMEOUT, "a DMA engine timed out");
    return xb_rt_status(code, "a DMA engine's copy", error);
}

static void close_channel(void *channel)
{
    (void)simStreamDestroy(channel);
}

const struct xb_direct_dma *xb_vendor_direct_dma(const struct xb_vendor *vendor)
{
    static const struct xb_direct_dma direct = {"a simulated DMA engine", open_channel,
                                                copy_directly, close_channel};

    return vendor->model.hardware->link_kind == XB_LINK_XGMI ? &direct : NULL;
}

bool xb_batch_is_supported(void)
{
    return true;
}

xb_status xb_batch_enqueue(const struct xb_batch *batch, rt_stream stream, xb_error *error)
{
    return xb_rt_status(SIM_CALL(sim_queue_batch(batch, stream)), XB_BATCH_CALL, error);
}
