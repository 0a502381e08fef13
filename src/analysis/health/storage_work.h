/* What must be equal for one storage transfer's rate to be a reference for another's. */
#ifndef XB_ANALYSIS_HEALTH_STORAGE_WORK_H
#define XB_ANALYSIS_HEALTH_STORAGE_WORK_H

#include "result/result.h"

/* Appends text that is equal for tests whose storage transfers do the same work. */
void xb_print_storage_work(struct xb_text *text, const struct xb_result *result,
                           const struct xb_test_result *test);

/*
 * Says, in the arena, how the work of a baseline's first storage transfer differs from a result's.
 * Returns NULL if it does not, or if their sizes differ.
 */
const char *xb_storage_difference(const struct xb_result *baseline, const struct xb_result *result,
                                  struct xb_arena *arena);

#endif
