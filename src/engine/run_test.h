/* Taking one test of a run: this rank's part of it, and the merging of all ranks' parts. */
#ifndef XB_ENGINE_RUN_TEST_H
#define XB_ENGINE_RUN_TEST_H

#include "engine/measure/measure.h"
#include "engine/run.h"
#include "workflow/soak.h"

struct xb_run_state {
    struct xb_session *session; /* NULL in a dry run */
    struct xb_comm *comm;       /* NULL if the process is alone */
    struct xb_result *result;
    struct xb_notifier notifier;
    const struct xb_reviewer *reviewer; /* NULL if no test is run again */
    size_t test_number;                 /* of the present test in the plan, from 1 */
    size_t planned_count;               /* how many tests the plan gave */
    const bool *again;                  /* during retests: which of the plan's tests to run */
    const char *stop_reason;            /* once set, the remaining tests are skipped */
    struct xb_round *round;             /* of a soak; otherwise NULL */
    bool interrupted;
};

/*
 * Adds the test's rows to the result. `test` is NULL if only other ranks have one. A test that
 * fails is a row, and no error: an error ends the run.
 */
xb_status xb_run_test(struct xb_run_state *run, const struct xb_test *test, xb_error *error);

#endif
