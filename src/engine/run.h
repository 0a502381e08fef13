/* A run in which some tests are run again. */
#ifndef XB_ENGINE_RUN_H
#define XB_ENGINE_RUN_H

#include "engine/session.h"
#include "plan/plan.h"
#include "result/result.h"

struct xb_reviewer {
    void *context;
    /*
     * After the plan's tests, and after the first round of retests: marks which of the plan's tests
     * to run again. False if memory ran out.
     */
    bool (*choose)(void *context, const struct xb_result *result, bool *again);
};

/*
 * Runs the plan's tests, and judges nothing beyond their own limits. With a reviewer, retests are
 * appended to the result, whose `health` is there to be filled.
 */
xb_status xb_run_reviewed(xb_session *session, const xb_plan *plan,
                          const struct xb_reviewer *reviewer, xb_observer observer, void *context,
                          xb_result **result, xb_error *error);

#endif
