/*
 * A thread that submits one queue's work after the release, for queues whose calls block. They then
 * run beside each other, and the scheduling thread stays free to enforce the time-out.
 */
#ifndef XB_PLUGINS_GPU_RUNNER_SUBMITTER_H
#define XB_PLUGINS_GPU_RUNNER_SUBMITTER_H

#include "plugins/gpu/runner/queue.h"

/* Sets queue->submitter. */
xb_status xb_submitter_start(struct xb_queue *queue, xb_error *error);

/* Wakes the thread, so that it is spinning when the release comes. */
void xb_submitter_arm(struct xb_submitter *submitter);
void xb_submitter_release(struct xb_submitter *submitter);

/* Sets *submitted once the calls of the latest release have returned, and yields their status. */
xb_status xb_submitter_poll(struct xb_submitter *submitter, bool *submitted, xb_error *error);

/* Ends the thread and frees it. False if it is stuck in the runtime: its queue must then be kept.
 */
bool xb_submitter_stop(struct xb_submitter *submitter);

#endif
