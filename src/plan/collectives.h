/* The rules of the op `collective`, and the forming of its groups. */
#ifndef XB_PLAN_COLLECTIVES_H
#define XB_PLAN_COLLECTIVES_H

#include "plan/plan.h"

/* The hook of struct xb_op_rules. */
xb_status xb_check_collective_form(const struct xb_transfer *transfer, xb_error *error);

/* Gives a member its GPU's memory as its source and destination. */
void xb_complete_collective(struct xb_transfer *member);

/*
 * Gives each member its place in its group, and a size that the group can
 * divide. `transfers` are the test's, on all ranks, and their GPUs exist. Returns XB_ERROR_INPUT,
 * with a position, for members that do not agree, and XB_ERROR_UNAVAILABLE for a group or a size
 * that is too small.
 */
xb_status xb_form_groups(struct xb_test *test, struct xb_transfer *transfers, xb_error *error);

#endif
