/* Notes on GPU figures that may mislead. */
#ifndef XB_PLUGINS_GPU_RUNNER_CAVEATS_H
#define XB_PLUGINS_GPU_RUNNER_CAVEATS_H

#include "plugins/gpu/runner/queues.h"

/* What follows from the jobs alone: more work than hardware, and copies that take another way. */
void xb_note_load(const struct xb_queues *queues);

/* After an iteration: kernels too brief for the clock that timed them. */
void xb_note_coarse_clock(const struct xb_queue *queue, double tick_ns);

#endif
