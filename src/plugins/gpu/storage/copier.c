/* The copies of the staged path: one stream, and an event for each slot that marks its end. */
#include <stdlib.h>

#include "plugins/gpu/storage/storage.h"

struct xb_gpu_copier {
    struct xb_backend *backend;
    int gpu;
    rt_stream stream;
    uint32_t slots;
    rt_event ends[];
};

static xb_status create_handles(struct xb_gpu_copier *copier, uint32_t slots, xb_error *error)
{
    XB_TRY(xb_device_use(copier->backend, copier->gpu, error));
    XB_TRY(xb_vendor_staging_stream(&copier->stream, error));
    while (copier->slots < slots) {
        rt_event *end = &copier->ends[copier->slots];

        XB_TRY(RT_CALL(EventCreateWithFlags, end, RT(EventDisableTiming)));
        copier->slots++;
        /* A runtime gives a stream its queue, and an event its memory, when each is first used. */
        XB_TRY(RT_CALL(EventRecord, *end, copier->stream));
    }
    return xb_stream_synchronize(copier->backend, copier->gpu, copier->stream, error);
}

xb_status xb_copier_open(struct xb_backend *backend, int gpu, uint32_t slots,
                         struct xb_gpu_copier **copier, xb_error *error)
{
    struct xb_gpu_copier *opened = calloc(1, sizeof *opened + slots * sizeof(rt_event));

    if (!opened)
        return XB_OUT_OF_MEMORY(error);
    opened->backend = backend;
    opened->gpu = gpu;

    const xb_status status = create_handles(opened, slots, error);

    if (status == XB_OK)
        *copier = opened;
    else
        xb_copier_close(opened);
    return status;
}

xb_status xb_copier_start(struct xb_gpu_copier *copier, uint32_t slot, void *to, const void *from,
                          uint64_t bytes, xb_error *error)
{
    XB_TRY(RT_CALL(MemcpyAsync, to, from, bytes, RT(MemcpyDefault), copier->stream));
    return RT_CALL(EventRecord, copier->ends[slot], copier->stream);
}

xb_status xb_copier_poll(struct xb_gpu_copier *copier, uint32_t slot, bool *has_ended,
                         xb_error *error)
{
    return xb_rt_query_status(RT(EventQuery)(copier->ends[slot]), has_ended, error);
}

void xb_copier_close(struct xb_gpu_copier *copier)
{
    struct xb_backend *backend = copier->backend;
    xb_error ignored;

    if (copier->stream && xb_device_use(backend, copier->gpu, &ignored) == XB_OK &&
        xb_stream_synchronize(backend, copier->gpu, copier->stream, &ignored) != XB_ERROR_TIMEOUT) {
        for (uint32_t s = 0; s < copier->slots; s++)
            (void)RT(EventDestroy)(copier->ends[s]);
        (void)RT(StreamDestroy)(copier->stream);
    }
    free(copier);
}
