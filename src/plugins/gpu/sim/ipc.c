#include "plugins/gpu/memory/ipc.h"

#include "plugins/gpu/sim/state.h"

static xb_status begin(struct xb_backend *backend, int gpu, xb_error *error)
{
    if (sim.model.lacks_ipc)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "these simulated GPUs have no IPC");
    return xb_device_use(backend, gpu, error);
}

xb_status xb_gpu_ipc_export(struct xb_backend *backend, int gpu, void *data,
                            struct xb_ipc_handle *handle, xb_error *error)
{
    XB_TRY(begin(backend, gpu, error));
    return xb_rt_status(SIM_CALL(sim_lend_whole(data, handle)), "simIpcGetMemHandle", error);
}

xb_status xb_gpu_ipc_open(struct xb_backend *backend, int gpu, const struct xb_ipc_handle *handle,
                          void **data, xb_error *error)
{
    XB_TRY(begin(backend, gpu, error));
    return xb_rt_status(SIM_CALL(sim_borrow_whole(handle, data)), "simIpcOpenMemHandle", error);
}

xb_status xb_gpu_ipc_close(struct xb_backend *backend, int gpu, void *data, xb_error *error)
{
    XB_TRY(begin(backend, gpu, error));
    return xb_rt_status(SIM_CALL(sim_free(data, false)), "simIpcCloseMemHandle", error);
}
