/* Judging a test's medians against the limits that its plan gave. */
#ifndef XB_ENGINE_LIMITS_H
#define XB_ENGINE_LIMITS_H

#include "plan/plan.h"
#include "result/result.h"

/* Fails a measured test that misses one, naming the first. */
void xb_judge_limits(const struct xb_test *planned, struct xb_test_result *test,
                     struct xb_arena *arena);

#endif
