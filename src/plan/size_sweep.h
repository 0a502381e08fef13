/*
 * The sizes that a `size` of 0 stands for. From one power of two to the next they rise in equal
 * steps of whole words: the lower power divided by the sampling factor.
 */
#ifndef XB_PLAN_SIZE_SWEEP_H
#define XB_PLAN_SIZE_SWEEP_H

#include "plan/plan.h"

uint64_t xb_sweep_first(const struct xb_settings *settings);
/* The size after `bytes`, which is one of the sweep's. */
uint64_t xb_sweep_next(const struct xb_settings *settings, uint64_t bytes);
uint64_t xb_sweep_last(const struct xb_settings *settings);
uint64_t xb_sweep_count(const struct xb_settings *settings);

/*
 * Whether the test runs once for each size. A skipped test does not, unless ranks share it: they
 * must stay in step even if only some of them skip it.
 */
static inline bool xb_is_swept(const struct xb_test *test)
{
    return test->sweep_bytes > 0 && (!test->skip_reason || test->is_shared);
}

/* How many sizes the test runs at. */
static inline uint64_t xb_size_count(const struct xb_test *test)
{
    return xb_is_swept(test) ? xb_sweep_count(test->settings) : 1;
}

/* The most that a transfer with no size of its own moves in this test. */
static inline uint64_t xb_largest_size(const struct xb_test *test)
{
    return test->sweep_bytes > 0 ? test->sweep_bytes : (uint64_t)test->settings->size;
}

#endif
