/* The GPU crew: a test's kernel and DMA jobs, on any number of GPUs. */
#ifndef XB_PLUGINS_GPU_RUNNER_RUNNER_H
#define XB_PLUGINS_GPU_RUNNER_RUNNER_H

#include "plugins/gpu/devices.h"

xb_status xb_gpu_crew_hire(struct xb_backend *backend, const struct xb_assignment *assignment,
                           struct xb_crew *crew, xb_error *error);

#endif
