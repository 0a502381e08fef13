/* The memory calls of engine/backend.h, which has their contracts. */
#ifndef XB_PLUGINS_GPU_MEMORY_MEMORY_H
#define XB_PLUGINS_GPU_MEMORY_MEMORY_H

#include "plugins/gpu/devices.h"

xb_status xb_gpu_allocate(struct xb_backend *backend, enum xb_memory_kind kind, int gpu,
                          size_t bytes, void **data, xb_error *error);
/* Accepts NULL. */
void xb_gpu_free(struct xb_backend *backend, enum xb_memory_kind kind, int gpu, void *data);
xb_status xb_gpu_pin(struct xb_backend *backend, int gpu, void *pages, size_t bytes,
                     xb_error *error);
void xb_gpu_unpin(struct xb_backend *backend, int gpu, void *pages);

xb_status xb_gpu_write_pattern(struct xb_backend *backend, struct xb_gpu_words buffer,
                               const struct xb_pattern *pattern, xb_error *error);
xb_status xb_gpu_compare_pattern(struct xb_backend *backend, struct xb_gpu_words buffer,
                                 const struct xb_pattern *pattern,
                                 struct xb_pattern_match *comparison, xb_error *error);

#endif
