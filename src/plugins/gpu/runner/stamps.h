/* What follows from the stamps that a kernel of `clocks` has left. */
#ifndef XB_PLUGINS_GPU_RUNNER_STAMPS_H
#define XB_PLUGINS_GPU_RUNNER_STAMPS_H

#include "plugins/gpu/kernels/op_kernels.h"
#include "plugins/gpu/runner/queue.h"

/* Sets the steps of the queue's job to the deltas, and adds the sound stamps to its checksum. */
xb_status xb_collect_stamps(const struct xb_queue *queue, const struct xb_op_launch *launch,
                            double tick_ns, xb_error *error);

#endif
