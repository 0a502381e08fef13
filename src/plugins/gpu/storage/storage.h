/* The plug-in's part of executor F. abi/gpu_storage.h has the contract of each call. */
#ifndef XB_PLUGINS_GPU_STORAGE_STORAGE_H
#define XB_PLUGINS_GPU_STORAGE_STORAGE_H

#include "plugins/gpu/devices.h"

extern const struct xb_gpu_storage_ops xb_gpu_storage_ops;

/* ---- copier.c ---- */

xb_status xb_copier_open(struct xb_backend *backend, int gpu, uint32_t slots,
                         struct xb_gpu_copier **copier, xb_error *error);
xb_status xb_copier_start(struct xb_gpu_copier *copier, uint32_t slot, void *to, const void *from,
                          uint64_t bytes, xb_error *error);
xb_status xb_copier_poll(struct xb_gpu_copier *copier, uint32_t slot, bool *has_ended,
                         xb_error *error);
void xb_copier_close(struct xb_gpu_copier *copier);

#endif
