/* What a test's row, which is that of the first round, takes from each round of a soak. */
#ifndef XB_WORKFLOW_SOAK_FOLD_H
#define XB_WORKFLOW_SOAK_FOLD_H

#include "result/result.h"

/*
 * The row keeps the first failure, unless wrong bytes arrive after a failure of another kind, and
 * each kind of note once. `test` is the row itself in the first round. row->soak must be there.
 */
void xb_soak_fold(struct xb_test_result *row, const struct xb_test_result *test,
                  struct xb_soak_failure when, struct xb_arena *arena);

#endif
