/* Allocating, pinning, filling and checking the buffers that GPUs use. */
#include "plugins/gpu/memory/memory.h"

#include "plugins/gpu/kernels/kernels.h"

static xb_status check_device(const struct xb_backend *backend, int gpu, const void *data,
                              xb_error *error)
{
    rt_pointer_attributes attributes;

    XB_TRY(RT_CALL(PointerGetAttributes, &attributes, data));
    if (attributes.device != backend->gpus.gpus[gpu].physical)
        return XB_FAIL(error, XB_ERROR_DEVICE, "the runtime put it on its device %d instead",
                       attributes.device);
    return XB_OK;
}

xb_status xb_gpu_allocate(struct xb_backend *backend, enum xb_memory_kind kind, int gpu,
                          size_t bytes, void **data, xb_error *error)
{
    void *allocated = NULL;

    if (!xb_memory_on_host(kind) && !xb_memory_on_gpu(kind))
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "a GPU runtime cannot allocate %s",
                       xb_memory_class(kind)->description);
    XB_TRY(xb_device_use(backend, gpu, error));
    XB_TRY(xb_vendor_allocate(kind, bytes, &allocated, error));
    if (xb_memory_stays_on_gpu(kind) && check_device(backend, gpu, allocated, error) != XB_OK) {
        xb_vendor_free(kind, allocated);
        return error->status;
    }
    *data = allocated;
    return XB_OK;
}

void xb_gpu_free(struct xb_backend *backend, enum xb_memory_kind kind, int gpu, void *data)
{
    xb_error ignored;

    if (data && xb_device_use(backend, gpu, &ignored) == XB_OK)
        xb_vendor_free(kind, data);
}

xb_status xb_gpu_pin(struct xb_backend *backend, int gpu, void *pages, size_t bytes,
                     xb_error *error)
{
    void *mapped = NULL;

    XB_TRY(xb_device_use(backend, gpu, error));
    XB_TRY(RT_CALL(HostRegister, pages, bytes, RT(HostRegisterPortable) | RT(HostRegisterMapped)));

    xb_status status = RT_CALL(HostGetDevicePointer, &mapped, pages, 0);

    if (status == XB_OK && mapped != pages)
        status = XB_FAIL(error, XB_ERROR_DEVICE,
                         "this platform shows pinned memory to the GPU at another address");
    if (status != XB_OK)
        (void)RT(HostUnregister)(pages);
    return status;
}

void xb_gpu_unpin(struct xb_backend *backend, int gpu, void *pages)
{
    xb_error ignored;

    if (xb_device_use(backend, gpu, &ignored) == XB_OK)
        (void)RT(HostUnregister)(pages);
}

static xb_status run_pattern_kernel(struct xb_backend *backend, struct xb_gpu_words buffer,
                                    const struct xb_pattern *pattern,
                                    struct xb_pattern_match *on_device, xb_error *error)
{
    const struct xb_device *device = xb_device_of(backend, buffer.gpu);
    const uint32_t units = (uint32_t)backend->gpus.gpus[buffer.gpu].compute_units;
    struct xb_pattern_arguments arguments = {*pattern, buffer.data, buffer.count, on_device,
                                             buffer.first};

    if (pattern->byte_count > XB_MAX_PATTERN_BYTES)
        return XB_FAIL(error, XB_ERROR_INPUT, "the fill pattern is over %d bytes",
                       XB_MAX_PATTERN_BYTES);
    if (pattern->byte_count > 0) {
        arguments.pattern.bytes = device->scratch->pattern_bytes;
        XB_TRY(xb_device_copy(backend, buffer.gpu, device->scratch->pattern_bytes, pattern->bytes,
                              pattern->byte_count, error));
    }
    XB_TRY(xb_rt_status(xb_launch_pattern(arguments, units, device->service),
                        "launching the pattern kernel", error));
    return xb_device_synchronize(backend, buffer.gpu, error);
}

xb_status xb_gpu_write_pattern(struct xb_backend *backend, struct xb_gpu_words buffer,
                               const struct xb_pattern *pattern, xb_error *error)
{
    XB_TRY(xb_device_use(backend, buffer.gpu, error));
    return run_pattern_kernel(backend, buffer, pattern, NULL, error);
}

xb_status xb_gpu_compare_pattern(struct xb_backend *backend, struct xb_gpu_words buffer,
                                 const struct xb_pattern *pattern,
                                 struct xb_pattern_match *comparison, xb_error *error)
{
    const struct xb_pattern_match blank = {.first_wrong = UINT64_MAX};

    XB_TRY(xb_device_use(backend, buffer.gpu, error));

    struct xb_pattern_match *on_device = &xb_device_of(backend, buffer.gpu)->scratch->comparison;

    XB_TRY(xb_device_copy(backend, buffer.gpu, on_device, &blank, sizeof blank, error));
    XB_TRY(run_pattern_kernel(backend, buffer, pattern, on_device, error));
    return xb_device_copy(backend, buffer.gpu, comparison, on_device, sizeof *comparison, error);
}
