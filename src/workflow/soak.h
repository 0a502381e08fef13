/*
 * Repeating a plan until its `soak` time is up. Each round is an ordinary run. The first round's
 * result is kept, and the later rounds are folded into it. Under a launcher, rank 0's rounds have
 * the rows of all ranks, and all end after the same test.
 */
#ifndef XB_WORKFLOW_SOAK_H
#define XB_WORKFLOW_SOAK_H

#include "result/result.h"

/* Refuses to soak a sweep that has no end. Accepts any plan that has no `soak`. */
xb_status xb_soak_check(const xb_plan *plan, xb_error *error);

/* Collective. Like xb_soak_check, and also refuses ranks whose `soak` differs. */
xb_status xb_soak_admit(const xb_session *session, const xb_plan *plan, xb_error *error);

/* Collective. Does the work of xb_run for a plan that has a `soak`, and has been admitted. */
xb_status xb_soak(xb_session *session, const xb_plan *plan, xb_observer observer, void *context,
                  xb_result **result, xb_error *error);

/*
 * Adds one round of a test to its series, which keeps any number of rounds in a fixed space. The
 * series starts zeroed, apart from `unit`. `figure` is NaN if the round gave none.
 */
void xb_soak_add(struct xb_soak_series *series, double from_s, double to_s, double figure,
                 bool failed);

/* Notes a drift from the start to the end, and the worst round if it stands far from the rest. */
void xb_soak_add_notes(const struct xb_soak_series *series, struct xb_notes *notes);

/*
 * Folds one round's failure and notes into the test's kept row, whose `soak` must be set. The row
 * keeps its first failure, unless a mismatch follows a failure of another kind, and keeps each kind
 * of note once. In the first round, `test` is the row itself.
 */
void xb_soak_fold(struct xb_test_result *row, const struct xb_test_result *test,
                  struct xb_soak_failure when, struct xb_arena *arena);

#endif
