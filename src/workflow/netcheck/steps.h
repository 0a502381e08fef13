/*
 * A step is one test that rank 0 has chosen. It sends the other ranks the transfers, all run their
 * parts through the engine, and each sends back one figure for each transfer that it executed.
 */
#ifndef XB_WORKFLOW_NETCHECK_STEPS_H
#define XB_WORKFLOW_NETCHECK_STEPS_H

#include "engine/notifier.h"
#include "engine/session.h"
#include "plan/plan.h"

enum xb_step_kind {
    XB_STEP_END,
    XB_STEP_LATENCY,
    XB_STEP_PILOT, /* a brief look at the rate, by which a size is chosen */
    XB_STEP_BANDWIDTH,
    XB_STEP_ALL_REDUCE /* each transfer is a member, on the GPU that it is from */
};

struct xb_step_endpoint {
    int rank;
    int nic; /* XB_NO_NIC for MPI */
    struct xb_memory memory;
};

/* Ranks exchange it as raw bytes. */
struct xb_step_transfer {
    struct xb_step_endpoint from;
    struct xb_step_endpoint to;
    uint64_t bytes;
};

struct xb_step_figure {
    double gb_per_s; /* the median; both are 0 if the transfer failed */
    double least_ns;
    const char *error; /* in the result's arena; or NULL */
    bool has_wrong_data;
};

/* What every rank needs for a step. */
struct xb_stepper {
    xb_session *session;
    const struct xb_plan *plan;
    struct xb_result *result;
    struct xb_notifier notifier;
};

/*
 * For rank 0. A transfer that fails ends the test on all ranks, so the others are run again without
 * it. An error is an interrupt, an all-reduce's, or one that no transfer is to blame for.
 */
xb_status xb_lead_step(struct xb_stepper *stepper, enum xb_step_kind kind,
                       const struct xb_step_transfer *transfers, size_t count,
                       struct xb_step_figure *figures, xb_error *error);

/* For rank 0, after its last step, whatever that returned. */
void xb_end_steps(struct xb_stepper *stepper);

/* For the other ranks. Returns once rank 0 ends the steps, or the communicator breaks. */
void xb_follow_steps(struct xb_stepper *stepper);

#endif
