/* The GPU runner: a test's kernel and DMA jobs, on any number of GPUs. */
#ifndef XB_PLUGINS_GPU_RUNNER_RUNNER_H
#define XB_PLUGINS_GPU_RUNNER_RUNNER_H

#include "plugins/gpu/devices.h"

xb_status xb_gpu_runner_open(struct xb_backend *backend, const struct xb_runner_params *params,
                             struct xb_runner *runner, xb_error *error);

#endif
