/* Choosing how a launch runs: from the user's settings, and where they are silent, for speed. */
#ifndef XB_PLUGINS_GPU_RUNNER_KERNEL_CHOICE_H
#define XB_PLUGINS_GPU_RUNNER_KERNEL_CHOICE_H

#include "plugins/gpu/kernels/kernels.h"
#include "plugins/gpu/runner/queue.h"

/* Fills all of the launch but its pointers, and jobs[j] for each of the queue's jobs. */
void xb_choose_kernel(const struct xb_queue *queue, struct xb_stream_launch *launch,
                      struct xb_kernel_job *jobs);

/* Copies the addresses that the job has now. */
void xb_point_kernel_job(struct xb_kernel_job *made, const struct xb_job *job);

/* Says what was chosen, such as "copy, 1024 threads x 8 x 16 B, strided uwc". */
void xb_describe_kernel(const struct xb_stream_launch *launch, const struct xb_kernel_job *job,
                        char *text, size_t size);

/* Gives each member of each job a slot, in the order and on the die that the tuning asks for. */
void xb_deal_slots(const struct xb_queue *queue, struct xb_kernel_slot *slots, uint32_t slot_count);

#endif
