/* The back end's `open_ladder`. */
#ifndef XB_PLUGINS_GPU_MEMORY_PIN_SEQUENCES_H
#define XB_PLUGINS_GPU_MEMORY_PIN_SEQUENCES_H

#include "plugins/gpu/devices.h"

xb_status xb_gpu_open_ladder(struct xb_backend *backend, const struct xb_pin_request *request,
                             struct xb_ladder *ladder, xb_error *error);

xb_status xb_gpu_lend_to_nic(struct xb_backend *backend, int gpu, void *data, size_t bytes,
                             int *descriptor, xb_error *error);

#endif
