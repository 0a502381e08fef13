#include "plugins/gpu/devices.h"

#include <stdlib.h>

#include "base/text.h"
#include "base/wait.h"
#include "plugins/gpu/collectives/members.h"
#include "plugins/gpu/kernels/kernels.h"
#include "plugins/gpu/memory/memory.h"
#include "plugins/gpu/storage/library.h"

static xb_status describe_gpus(struct xb_backend *backend, xb_error *error)
{
    struct xb_gpu_set *set = &backend->gpus;

    for (int g = 0; g < set->count; g++) {
        struct xb_gpu *gpu = &set->gpus[g];

        XB_TRY(xb_vendor_describe(backend->vendor, g, gpu, error));
        gpu->physical = g;
        gpu->maps_by_gdrcopy = !xb_gdrcopy_why_unavailable(backend->gdrcopy) &&
                               xb_driver_supports(backend->driver, g, XB_DRIVER_RDMA);
        gpu->maps_by_dmabuf = xb_driver_supports(backend->driver, g, XB_DRIVER_DMABUF_MMAP);
        gpu->shared_bytes_per_block -= XB_STREAM_OWN_SHARED_BYTES;
        set->features |= XB_FEATURE_GPU | (gpu->host_accessible ? XB_FEATURE_HOST_ACCESS : 0) |
                         (gpu->has_bulk_copies ? XB_FEATURE_BULK_COPIES : 0);
        if (xb_driver_supports(backend->driver, g, XB_DRIVER_FABRIC))
            set->features |= XB_FEATURE_FABRIC;
    }
    return XB_OK;
}

static xb_status describe_link(struct xb_backend *backend, int from, int to, xb_error *error)
{
    const struct xb_gpu *here = &backend->gpus.gpus[from];
    const struct xb_gpu *there = &backend->gpus.gpus[to];
    struct xb_link *link = &backend->gpus.links[from][to];
    int possible = 0;

    if (here->physical == there->physical) {
        *link = (struct xb_link){.kind = XB_LINK_SELF, .peer_access = true};
        return XB_OK;
    }
    XB_TRY(RT_CALL(DeviceCanAccessPeer, &possible, here->physical, there->physical));
    *link = xb_vendor_link(backend->vendor, here, there);
    link->peer_access = possible != 0;
    return XB_OK;
}

static xb_status discover(struct xb_backend *backend, const struct xb_gpu_options *options,
                          struct xb_notes *notes, xb_error *error)
{
    struct xb_gpu_set *set = &backend->gpus;
    int count = 0;

    xb_format(set->backend, sizeof set->backend, RT_NAME);
    xb_library_redirect_log();
    XB_TRY(xb_vendor_open(options, &backend->vendor, set, &count, notes, error));
    if (xb_batch_is_supported())
        set->features |= XB_FEATURE_BATCHED_DMA;
    backend->driver = xb_driver_open();
    backend->gdrcopy = xb_gdrcopy_open();
    backend->physical_count = count;
    set->count = XB_LESSER(count, XB_MAX_GPUS);
    if (count > set->count)
        xb_note(notes, "only the first %d of %d GPUs can be used", set->count, count);
    XB_TRY(describe_gpus(backend, error));
    XB_TRY(xb_number_gpus(set, options, notes, error));
    for (int from = 0; from < set->count; from++)
        for (int to = 0; to < set->count; to++)
            XB_TRY(describe_link(backend, from, to, error));
    return XB_OK;
}

xb_status xb_devices_open(const struct xb_gpu_options *options, struct xb_backend **backend,
                          struct xb_gpu_set *gpus, struct xb_notes *notes, xb_error *error)
{
    struct xb_backend *opened = calloc(1, sizeof *opened);

    if (!opened)
        return XB_OUT_OF_MEMORY(error);

    xb_status status = discover(opened, options, notes, error);

    /* A runtime that lists a GPU but cannot describe it leaves the machine without usable GPUs. */
    if (status == XB_ERROR_DEVICE) {
        status = error->status = XB_ERROR_UNAVAILABLE;
        if (error->lack == XB_LACK_OTHER)
            error->lack = XB_LACK_WORKING_DRIVER;
    }
    if (status != XB_OK) {
        xb_error ignored;

        xb_devices_close(opened, &ignored);
        return status;
    }
    *gpus = opened->gpus;
    *backend = opened;
    return XB_OK;
}

static void stop_device(struct xb_device *device, int physical)
{
    if (!device->service || RT(SetDevice)(physical) != RT(Success))
        return;
    if (device->scratch)
        xb_vendor_free(XB_MEMORY_DEVICE, device->scratch);
    (void)RT(StreamDestroy)(device->service);
    *device = (struct xb_device){0};
}

void xb_devices_stop(struct xb_backend *backend)
{
    xb_members_close(backend);
    xb_library_stop(backend);
    for (int d = 0; d < XB_MAX_GPUS && !backend->stuck; d++)
        stop_device(&backend->devices[d], d);
}

xb_status xb_devices_close(struct xb_backend *backend, xb_error *error)
{
    xb_status status = XB_OK;

    xb_devices_stop(backend);
    xb_gdrcopy_close(backend->gdrcopy);
    xb_driver_close(backend->driver);
    if (backend->vendor)
        status = xb_vendor_close(backend->vendor, backend->stuck, error);
    free(backend->winners);
    free(backend);
    return status;
}

xb_status xb_stream_is_idle(rt_stream stream, bool *idle, xb_error *error)
{
    return xb_rt_query_status(RT(StreamQuery)(stream), idle, error);
}

xb_status xb_stream_synchronize(struct xb_backend *backend, int gpu, rt_stream stream,
                                xb_error *error)
{
    struct xb_deadline deadline = xb_device_deadline(backend);
    bool idle = false;

    for (unsigned spins = 0;; xb_relax(&spins)) {
        const bool late = xb_deadline_passed(&deadline);

        XB_TRY(xb_stream_is_idle(stream, &idle, error));
        if (idle)
            return XB_OK;
        if (late)
            break;
    }
    backend->stuck = true;
    xb_deadline_fail(&deadline, error);
    xb_error_prefix(error, "GPU %d, outside the measurement", gpu);
    return XB_ERROR_TIMEOUT;
}

xb_status xb_device_synchronize(struct xb_backend *backend, int gpu, xb_error *error)
{
    return xb_stream_synchronize(backend, gpu, xb_device_of(backend, gpu)->service, error);
}

static xb_status copy_and_wait(struct xb_backend *backend, int gpu, void *to, const void *from,
                               size_t bytes, xb_error *error)
{
    XB_TRY(RT_CALL(MemcpyAsync, to, from, bytes, RT(MemcpyDefault),
                   xb_device_of(backend, gpu)->service));
    return xb_device_synchronize(backend, gpu, error);
}

static xb_status start_device(struct xb_backend *backend, int gpu, xb_error *error)
{
    struct xb_device *device = xb_device_of(backend, gpu);
    void *scratch = NULL;

    XB_TRY(RT_CALL(StreamCreateWithFlags, &device->service, RT(StreamNonBlocking)));
    XB_TRY(xb_vendor_allocate(XB_MEMORY_DEVICE, sizeof *device->scratch, &scratch, error));
    device->scratch = scratch;
    XB_TRY(xb_rt_status(xb_launch_clock_step(&device->scratch->ticks, device->service),
                        "launching a kernel", error));
    XB_TRY(xb_device_synchronize(backend, gpu, error));
    XB_TRY(copy_and_wait(backend, gpu, &device->clock_step_ticks, &device->scratch->ticks,
                         sizeof device->clock_step_ticks, error));
    if (device->clock_step_ticks == 0)
        return XB_FAIL(error, XB_ERROR_DEVICE, "its clock stands still, so nothing can be timed");
    device->started = true;
    return XB_OK;
}

xb_status xb_devices_check_not_stuck(const struct xb_backend *backend, xb_error *error)
{
    if (!backend->stuck)
        return XB_OK;
    xb_error_set(error, XB_ERROR_DEVICE,
                 "a GPU is still busy with work that timed out in an earlier test");
    error->lack = XB_LACK_IDLE_GPU;
    return XB_ERROR_DEVICE;
}

xb_status xb_device_use(struct xb_backend *backend, int gpu, xb_error *error)
{
    const int physical = backend->gpus.gpus[gpu].physical;

    XB_TRY(xb_devices_check_not_stuck(backend, error));

    xb_status status = RT_CALL(SetDevice, physical);

    if (status == XB_OK && !backend->devices[physical].started) {
        status = start_device(backend, gpu, error);
        if (status != XB_OK && !backend->stuck)
            stop_device(&backend->devices[physical], physical);
    }
    if (status != XB_OK)
        xb_error_prefix(error, "cannot start GPU %d", gpu);
    return status;
}

xb_status xb_device_enable_peer(struct xb_backend *backend, int gpu, int owner, xb_error *error)
{
    const struct xb_link *link = &backend->gpus.links[gpu][owner];
    const int peer = backend->gpus.gpus[owner].physical;
    bool *enabled = &xb_device_of(backend, gpu)->peer_enabled[peer];

    XB_TRY(xb_device_use(backend, gpu, error));
    if (*enabled || link->kind == XB_LINK_SELF || !link->peer_access)
        return XB_OK;

    /* The program that links this library, or an earlier session, may have enabled the access. */
    const rt_error code = RT(DeviceEnablePeerAccess)(peer, 0);

    if (code == RT(ErrorPeerAccessAlreadyEnabled)) {
        (void)RT(GetLastError)();
    } else if (xb_rt_status(code, RT_NAME "DeviceEnablePeerAccess", error) != XB_OK) {
        const bool at_limit = error->lack == XB_LACK_PEER_ACCESS;

        xb_error_prefix(error, "GPU %d cannot add GPU %d as a peer%s", gpu, owner,
                        at_limit ? ": without an NVSwitch a GPU has at most 8" : "");
        if (at_limit)
            xb_error_hint(error, "use fewer GPUs at once, as with NUM_GPU_DEVICES=9");
        return error->status;
    }
    *enabled = true;
    return XB_OK;
}

void xb_devices_disable_peers(struct xb_backend *backend)
{
    /* A communicator may rely on the same access. */
    xb_members_leave(backend);
    for (int d = 0; d < XB_MAX_GPUS && !backend->stuck; d++) {
        for (int peer = 0; peer < XB_MAX_GPUS; peer++) {
            if (backend->devices[d].peer_enabled[peer] && RT(SetDevice)(d) == RT(Success))
                (void)RT(DeviceDisablePeerAccess)(peer);
            backend->devices[d].peer_enabled[peer] = false;
        }
    }
    (void)RT(GetLastError)();
}

xb_status xb_device_copy(struct xb_backend *backend, int gpu, void *to, const void *from,
                         size_t bytes, xb_error *error)
{
    XB_TRY(xb_device_use(backend, gpu, error));
    return copy_and_wait(backend, gpu, to, from, bytes, error);
}

xb_status xb_device_time_readings(struct xb_backend *backend, int gpu, uint32_t count,
                                  uint64_t *ticks, xb_error *error)
{
    const struct xb_device *device = xb_device_of(backend, gpu);

    XB_TRY(xb_device_use(backend, gpu, error));

    const struct xb_readings_arguments readings = {&device->scratch->ticks, count};

    XB_TRY(
        xb_rt_status(xb_launch_readings(readings, device->service), "launching a kernel", error));
    XB_TRY(xb_device_synchronize(backend, gpu, error));
    return copy_and_wait(backend, gpu, ticks, readings.ticks, sizeof *ticks, error);
}
