#include "plugins/gpu/storage/storage.h"

#include "plugins/gpu/storage/library.h"

static xb_status enter(struct xb_backend *backend, int gpu, xb_error *error)
{
    return RT_CALL(SetDevice, backend->gpus.gpus[gpu].physical);
}

const struct xb_gpu_storage_ops xb_gpu_storage_ops = {
    .enter = enter,
    .find_library = xb_library_find,
    .open_file = xb_gpu_file_open,
    .library = xb_gpu_file_library,
    .transfer = xb_gpu_file_transfer,
    .counts = xb_gpu_file_counts,
    .close_file = xb_gpu_file_close,
    .open_copier = xb_copier_open,
    .start_copy = xb_copier_start,
    .poll_copy = xb_copier_poll,
    .close_copier = xb_copier_close,
};
