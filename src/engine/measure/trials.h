/* Untimed trials that adjust a test's jobs before it is measured. The sources must be filled. */
#ifndef XB_ENGINE_MEASURE_TRIALS_H
#define XB_ENGINE_MEASURE_TRIALS_H

#include "engine/measure/samples.h"
#include "engine/measure/test_context.h"

/*
 * Tries a few counts of sub-executors, the same for every job whose count is 0, and gives those
 * jobs the best. The trials are recorded in the result, but are no part of its figures, since the
 * luckiest of several noisy runs would overstate the rate. Does nothing if every job has a count.
 */
xb_status xb_search_sub_executors(struct xb_test_context *context, xb_error *error);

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
