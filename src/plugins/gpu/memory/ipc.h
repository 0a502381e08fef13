/* The IPC calls of engine/backend.h, which has their contracts. */
#ifndef XB_PLUGINS_GPU_MEMORY_IPC_H
#define XB_PLUGINS_GPU_MEMORY_IPC_H

#include "plugins/gpu/devices.h"

xb_status xb_gpu_ipc_export(struct xb_backend *backend, int gpu, void *data,
                            struct xb_ipc_handle *handle, xb_error *error);
xb_status xb_gpu_ipc_open(struct xb_backend *backend, int gpu, const struct xb_ipc_handle *handle,
                          void **data, xb_error *error);
xb_status xb_gpu_ipc_close(struct xb_backend *backend, int gpu, void *data, xb_error *error);

#endif
