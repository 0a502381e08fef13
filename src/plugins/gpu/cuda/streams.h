/* The hardware queues that CUDA's streams share. */
#ifndef XB_PLUGINS_GPU_CUDA_STREAMS_H
#define XB_PLUGINS_GPU_CUDA_STREAMS_H

#include "plugins/gpu/driver.h"

/* Gives a client of MPS as many queues as any other process. Call it before CUDA starts. */
void xb_cuda_ask_for_queues(void);

/* How many queues this process is known to have on the device. `driver` may be NULL. */
int64_t xb_cuda_hardware_queues(const struct xb_driver *driver, int device);

#endif
