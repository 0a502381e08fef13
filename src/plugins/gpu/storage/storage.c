#include "plugins/gpu/storage/storage.h"

static xb_status enter(struct xb_backend *backend, int gpu, xb_error *error)
{
    return RT_CALL(SetDevice, backend->gpus.gpus[gpu].physical);
}

static xb_status open_file(struct xb_backend *backend, const struct xb_gpu_file_request *request,
                           struct xb_gpu_file **file, xb_error *error)
{
    (void)backend;
    (void)request;
    (void)file;
    return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "this build loads no storage library");
}

const struct xb_gpu_storage_ops xb_gpu_storage_ops = {
    .enter = enter,
    .open_file = open_file,
    .open_copier = xb_copier_open,
    .start_copy = xb_copier_start,
    .poll_copy = xb_copier_poll,
    .close_copier = xb_copier_close,
};
