/* Finding the best number of sub-executors for the transfers that left it open. */
#ifndef XB_ENGINE_MEASURE_SEARCH_H
#define XB_ENGINE_MEASURE_SEARCH_H

#include "engine/measure/test_context.h"

/*
 * Tries a few counts, shared by every job whose count is 0, and gives those jobs the best. The
 * trials are recorded in the result, but are no part of its figures: the luckiest of several noisy
 * runs would overstate. Does nothing if every job has a count. The sources must be filled.
 */
xb_status xb_search_sub_executors(struct xb_test_context *context, xb_error *error);

#endif
