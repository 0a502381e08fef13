/* The entry of a result for a test of a plan. */
#ifndef XB_ENGINE_TEST_RESULT_H
#define XB_ENGINE_TEST_RESULT_H

#include "plan/plan.h"
#include "result/result.h"

/*
 * Lays out the row of a test, with its transfers and executors but no measurements. The row is
 * skipped if the plan says so. False if memory ran out.
 */
bool xb_test_result_init(struct xb_test_result *row, const struct xb_test *test,
                         struct xb_arena *arena);

/* Calls xb_test_result_init and then xb_result_append_test. */
struct xb_test_result *xb_result_add_test(struct xb_result *result, const struct xb_test *test);

#endif
