/* Turns the stamps that the kernel of `clocks` leaves into the figures of its job. */
#ifndef XB_PLUGINS_GPU_RUNNER_CLOCK_STAMPS_H
#define XB_PLUGINS_GPU_RUNNER_CLOCK_STAMPS_H

#include "plugins/gpu/runner/queue.h"

struct xb_clock_stamps {
    uint64_t *ticks; /* the host's copy of the launch's stamps */
    uint64_t xcc_ticks[XB_MAX_XCCS];
};

/*
 * Fetches the stamps of a launch that has ended, and sets the job's steps, its checksum and the
 * reading of each XCC. The launch's records must still show the skew between the XCCs. It also
 * times the cost of a reading, with a kernel of its own.
 */
xb_status xb_collect_clock_stamps(const struct xb_queue *queue, const struct xb_op_launch *launch,
                                  struct xb_clock_stamps *stamps, xb_error *error);

#endif
