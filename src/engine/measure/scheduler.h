/* Running all of a test's jobs at once, one iteration at a time. */
#ifndef XB_ENGINE_MEASURE_SCHEDULER_H
#define XB_ENGINE_MEASURE_SCHEDULER_H

#include "engine/measure/disturbance.h"
#include "engine/measure/gpu_monitor.h"

/* In the order they are released: the GPUs' signal has the longer way to go. */
enum xb_team_kind { XB_TEAM_GPU, XB_TEAM_CPU, XB_TEAM_NIC, XB_TEAM_MPI, XB_TEAM_KINDS };

struct xb_team {
    struct xb_runner_params params;
    struct xb_runner runner; /* zeroed if it has no job */
};

/* Starts zeroed, and must not move once it is open. */
struct xb_scheduler {
    const struct xb_test_context *context;
    struct xb_team teams[XB_TEAM_KINDS];
    struct xb_gpu_monitor monitor; /* of no GPU in a trial */
    int64_t gpu_lag_ns; /* by which the CPUs are held back, so that they start with the GPUs */
    int64_t longest_ns; /* of the iterations so far */
    int64_t latest_ns;
    struct xb_disturbance_counters counters;
};

/*
 * Hires runners for the stage's jobs as they are now, and gives them `notes`: any but the test's
 * own make it a trial. Close it either way.
 */
xb_status xb_scheduler_open(struct xb_scheduler *scheduler, const struct xb_test_context *context,
                            struct xb_notes *notes, xb_error *error);

/*
 * Runs one iteration. Fills each job's `seen`, which is good only as far as *disturbance allows. In
 * a shared test, all ranks get the gravest. After a failure the scheduler can only be closed.
 */
xb_status xb_scheduler_run_once(struct xb_scheduler *scheduler, enum xb_disturbance *disturbance,
                                xb_error *error);

/* For a trial: the same, but repeated a few times if its work is disturbed. */
xb_status xb_scheduler_iterate(struct xb_scheduler *scheduler, xb_error *error);

/* Records in the result which code last ran each job and where, and the GPUs' state. */
xb_status xb_scheduler_describe(const struct xb_scheduler *scheduler, xb_error *error);

void xb_scheduler_close(struct xb_scheduler *scheduler);

#endif
