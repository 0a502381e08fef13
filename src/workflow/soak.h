/* Repeating a plan until a time is up. Each round is an ordinary run; only the first is kept. */
#ifndef XB_WORKFLOW_SOAK_H
#define XB_WORKFLOW_SOAK_H

#include "result/result.h"

/* Starts zeroed, apart from the first two fields. */
struct xb_round {
    xb_observer observer;
    void *context;
    struct xb_result *result; /* the caller's to destroy; set before the first event */
    bool enough;              /* the observer sets it, to end the round after the present test */
    bool interrupted;
    bool broke_down; /* the result's reason says why */
};

/* Goes through the plan once, whatever its `soak`. Defined in run.c. */
xb_status xb_run_round(xb_session *session, const xb_plan *plan, struct xb_round *round,
                       xb_error *error);

/* Refuses a plan that has a `soak`, and no end. */
xb_status xb_soak_check(const xb_plan *plan, xb_error *error);

/* xb_run for a plan that has a `soak`. */
xb_status xb_soak(xb_session *session, const xb_plan *plan, xb_observer observer, void *context,
                  xb_result **result, xb_error *error);

#endif
