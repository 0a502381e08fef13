/* Running all of a test's jobs at once, one iteration at a time. */
#ifndef XB_ENGINE_MEASURE_SCHEDULER_H
#define XB_ENGINE_MEASURE_SCHEDULER_H

#include "engine/measure/disturbance.h"
#include "engine/measure/test_context.h"

/* Starts zeroed, and must not move once it is open. */
struct xb_scheduler {
    const struct xb_test_context *context;
    /* The runners that have jobs, in the order of release. */
    struct xb_runner_slot slots[XB_RUNNERS];
    size_t slot_count;
    bool has_loads;
    struct xb_notes trial_notes; /* discarded */
    int64_t gate_lag_ns; /* how long the other runners are held back, to start with the gated one */
    int64_t longest_ns;  /* the longest iteration so far */
    int64_t latest_ns;
    struct xb_disturbance_monitor disturbances;
};

/*
 * Opens runners for the context's jobs as they are now. A trial only prepares for the measurement,
 * so its runners' notes are discarded. Close the scheduler whether or not this succeeds.
 */
xb_status xb_scheduler_open(struct xb_scheduler *scheduler, const struct xb_test_context *context,
                            bool is_trial, xb_error *error);

/*
 * Runs one iteration, and fills each job's `seen`. On entry, *disturbance is that of the previous
 * try at this iteration, if any. On return it says how far `seen` can be trusted; ranks that share
 * the test all get the gravest. After a failure the scheduler can only be closed.
 */
xb_status xb_scheduler_run_once(struct xb_scheduler *scheduler, enum xb_disturbance *disturbance,
                                xb_error *error);

/* Records in the result which code ran each job in the latest iteration, and where. */
xb_status xb_scheduler_describe(const struct xb_scheduler *scheduler, xb_error *error);

/* Adds to each kernel's `unit_changes`, if the latest iteration ran on other units. */
xb_status xb_scheduler_track_units(const struct xb_scheduler *scheduler, uint64_t iteration,
                                   xb_error *error);

void xb_scheduler_close(struct xb_scheduler *scheduler);

#endif
