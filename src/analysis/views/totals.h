/* The rate of several transfers of one test: their bytes over their common span. */
#ifndef XB_ANALYSIS_VIEWS_TOTALS_H
#define XB_ANALYSIS_VIEWS_TOTALS_H

#include "result/result.h"

/*
 * In GB/s, of the `count` different transfers with these indices. Each iteration's span runs from
 * their first start to their last end. NaN if one of them has no samples, or if memory ran out,
 * which also marks the arena.
 */
double xb_total_rate(const struct xb_test_result *test, const size_t *transfers, size_t count,
                     xb_statistic statistic, struct xb_arena *arena);

#endif
