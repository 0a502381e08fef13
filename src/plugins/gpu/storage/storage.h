/* The plug-in's part of executor F. abi/gpu_storage.h has the contract of each call. */
#ifndef XB_PLUGINS_GPU_STORAGE_STORAGE_H
#define XB_PLUGINS_GPU_STORAGE_STORAGE_H

#include "plugins/gpu/devices.h"

extern const struct xb_gpu_storage_ops xb_gpu_storage_ops;

/* ---- file.c ---- */

xb_status xb_gpu_file_open(struct xb_backend *backend, const struct xb_gpu_file_request *request,
                           struct xb_gpu_file **file, xb_error *error);
const char *xb_gpu_file_library(const struct xb_gpu_file *file);
xb_status xb_gpu_file_transfer(struct xb_gpu_file *file, bool writes, uint64_t file_offset,
                               uint64_t offset, uint64_t bytes, xb_error *error);
struct xb_gpu_io_counts xb_gpu_file_counts(const struct xb_gpu_file *file, bool writes);
void xb_gpu_file_close(struct xb_gpu_file *file);

/* ---- copier.c ---- */

xb_status xb_copier_open(struct xb_backend *backend, int gpu, uint32_t slots,
                         struct xb_gpu_copier **copier, xb_error *error);
xb_status xb_copier_start(struct xb_gpu_copier *copier, uint32_t slot, void *to, const void *from,
                          uint64_t bytes, xb_error *error);
xb_status xb_copier_poll(struct xb_gpu_copier *copier, uint32_t slot, bool *has_ended,
                         xb_error *error);
void xb_copier_close(struct xb_gpu_copier *copier);

#endif
