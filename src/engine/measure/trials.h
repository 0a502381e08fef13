/* Untimed trials that adjust a test's jobs before it is measured. The sources must be filled. */
#ifndef XB_ENGINE_MEASURE_TRIALS_H
#define XB_ENGINE_MEASURE_TRIALS_H

#include "engine/measure/passes.h"
#include "engine/measure/samples.h"
#include "engine/measure/test_context.h"

/* ---- trials.c ---- */

/* A trial's best times from the first start to the last end. The wall clock would add noise. */
struct xb_trial_time {
    double busy_ns;
    double events_ns; /* the same, for a job that has no events */
};

/*
 * A disturbance only ever slows a trial, so the fastest iteration counts. Lowers each timing to its
 * job's best time.
 */
xb_status xb_run_trial(struct xb_test_context *context, int warmups, int iterations,
                       const struct xb_timings *timings, struct xb_trial_time *whole,
                       xb_error *error);

/* ---- search.c ---- */

/*
 * Tries a few counts of sub-executors, the same for every job whose count is 0, and gives those
 * jobs the best. The trials are recorded in the result, but are no part of its figures, since the
 * luckiest of several noisy runs would overstate the rate. Does nothing if every job has a count.
 */
xb_status xb_search_sub_executors(struct xb_test_context *context, xb_error *error);

/* ---- saturate.c ---- */

/*
 * Collective in a test that ranks share. Under the `saturate` setting, gives each job as many
 * passes as make all end together. This takes trials, since queued GPU work cannot be told to go
 * on. *balanced says whether it worked.
 */
xb_status xb_saturate(struct xb_test_context *context, bool *balanced, xb_error *error);

/*
 * Collective in a test that ranks share. On entry, *retake says whether the test may be measured
 * again, which takes balanced trials. If the samples ended together, this clears *retake. Otherwise
 * it gives the jobs new passes for the retake, or adds a note if there is to be none.
 */
xb_status xb_saturate_review(struct xb_test_context *context, const struct xb_samples *samples,
                             bool *retake, xb_error *error);

#endif
