/* Keeping all of a test's transfers busy until the slowest ends, under the `saturate` setting. */
#ifndef XB_ENGINE_MEASURE_SATURATE_H
#define XB_ENGINE_MEASURE_SATURATE_H

#include "engine/measure/samples.h"

/*
 * Gives each job as many passes as make all end together, found by untimed trials, since queued GPU
 * work cannot be told to go on. *balanced says whether that worked. In a test that ranks share, all
 * of them must call this and the next.
 */
xb_status xb_saturate(struct xb_test_context *context, bool *balanced, xb_error *error);

/*
 * After the samples: if they did not end together, gives the jobs new passes and leaves *retake
 * set, or notes it if *retake was not set. Otherwise clears *retake.
 */
xb_status xb_saturate_review(struct xb_test_context *context, const struct xb_samples *samples,
                             bool *retake, xb_error *error);

#endif
