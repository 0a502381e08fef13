/* Holding a test's figures to the limits of its plan. A figure that was not measured misses. */
#ifndef XB_RESULT_LIMITS_H
#define XB_RESULT_LIMITS_H

#include "result/result.h"

/* Whether the transfer misses any limit of its own. The machine gives its peak. */
bool xb_misses_a_limit(const struct xb_machine *machine, const struct xb_transfer_result *row);

/* Counts the limits that a test's transfers and its total miss, and describes the first. */
size_t xb_count_misses(const struct xb_machine *machine, const struct xb_test_result *test,
                       enum xb_letters letters, struct xb_text *first);

#endif
