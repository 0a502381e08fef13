/* The back end's `open_pin_sequence`. */
#ifndef XB_PLUGINS_GPU_MEMORY_PIN_SEQUENCES_H
#define XB_PLUGINS_GPU_MEMORY_PIN_SEQUENCES_H

#include "plugins/gpu/devices.h"

xb_status xb_gpu_open_pin_sequence(struct xb_backend *backend, const struct xb_pin_request *request,
                                   struct xb_pin_sequence *sequence, xb_error *error);

xb_status xb_gpu_export_to_nic(struct xb_backend *backend, int gpu, void *data, size_t bytes,
                               int *descriptor, xb_error *error);

#endif
