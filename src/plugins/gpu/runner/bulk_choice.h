/* When a launch makes bulk copies, and how it stages them. */
#ifndef XB_PLUGINS_GPU_RUNNER_BULK_CHOICE_H
#define XB_PLUGINS_GPU_RUNNER_BULK_CHOICE_H

#include "plugins/gpu/kernels/kernels.h"
#include "plugins/gpu/runner/queue.h"

/* Always for executor T. For G, where they are faster and no setting asks for loads and stores. */
bool xb_goes_in_bulk(const struct xb_queue *queue);

/* Turns a launch and its jobs, as chosen for loads and stores, into bulk copies. */
void xb_choose_bulk_kernel(const struct xb_queue *queue, struct xb_stream_launch *launch,
                           struct xb_kernel_job *jobs);

#endif
