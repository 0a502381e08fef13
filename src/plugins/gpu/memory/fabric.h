/* The fabric calls of engine/backend.h, which has their contracts. */
#ifndef XB_PLUGINS_GPU_MEMORY_FABRIC_H
#define XB_PLUGINS_GPU_MEMORY_FABRIC_H

#include "plugins/gpu/devices.h"

xb_status xb_gpu_fabric_create(struct xb_backend *backend, int gpu, size_t bytes,
                               struct xb_fabric_memory *memory, struct xb_ipc_handle *handle,
                               xb_error *error);
xb_status xb_gpu_fabric_open(struct xb_backend *backend, int gpu, size_t bytes,
                             const struct xb_ipc_handle *handle, struct xb_fabric_memory *memory,
                             xb_error *error);
void xb_gpu_fabric_close(struct xb_backend *backend, struct xb_fabric_memory *memory);

#endif
