#include "plugins/gpu/memory/ipc.h"

/* The simulator has its own. */
#ifndef XB_SIM

_Static_assert(sizeof(RT(IpcMemHandle_t)) == sizeof(struct xb_ipc_handle), "a handle must fit");

/* Containers and some drivers forbid IPC, which is then no fault of the device's. */
static xb_status unless_forbidden(xb_status status, xb_error *error)
{
    if (status != XB_ERROR_DEVICE)
        return status;
    xb_error_prefix(error, "processes cannot share GPU memory here");
    return error->status = XB_ERROR_UNAVAILABLE;
}

xb_status xb_gpu_ipc_export(struct xb_backend *backend, int gpu, void *data,
                            struct xb_ipc_handle *handle, xb_error *error)
{
    RT(IpcMemHandle_t) native;

    XB_TRY(xb_device_use(backend, gpu, error));
    XB_TRY(unless_forbidden(RT_CALL(IpcGetMemHandle, &native, data), error));
    memcpy(handle, &native, sizeof native);
    return XB_OK;
}

xb_status xb_gpu_ipc_open(struct xb_backend *backend, int gpu, const struct xb_ipc_handle *handle,
                          void **data, xb_error *error)
{
    RT(IpcMemHandle_t) native;

    memcpy(&native, handle, sizeof native);
    XB_TRY(xb_device_use(backend, gpu, error));
    return unless_forbidden(RT_CALL(IpcOpenMemHandle, data, native, RT(IpcMemLazyEnablePeerAccess)),
                            error);
}

xb_status xb_gpu_ipc_close(struct xb_backend *backend, int gpu, void *data, xb_error *error)
{
    XB_TRY(xb_device_use(backend, gpu, error));
    return RT_CALL(IpcCloseMemHandle, data);
}

#endif
