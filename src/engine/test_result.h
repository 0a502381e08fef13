/* The entry of a result for a test of a plan. */
#ifndef XB_ENGINE_TEST_RESULT_H
#define XB_ENGINE_TEST_RESULT_H

#include "plan/plan.h"
#include "result/result.h"

/*
 * Appends a test with its transfers and executors laid out but not measured, skipped if the plan
 * says so. The pointer is valid until the next call. NULL if memory ran out.
 */
struct xb_test_result *xb_result_add_test(struct xb_result *result, const struct xb_test *test);

#endif
