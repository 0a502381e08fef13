/* The rules of the op `load`, and what a plan may leave out of one. */
#ifndef XB_PLAN_CHECK_LOAD_H
#define XB_PLAN_CHECK_LOAD_H

#include "plan/check/ops.h"

/* The hooks of struct xb_op_rules. */
xb_status xb_check_load_form(const struct xb_transfer *transfer, xb_error *error);
xb_status xb_check_load(const struct xb_checker *checker, const struct xb_transfer *transfer);

/* Gives a load the source, the size and the count of compute units that its plan left out. */
void xb_complete_load(const struct xb_machine *machine, struct xb_transfer *load);

/* Refuses loads that together need more compute units than their GPU has, or that would keep
 * another transfer from running. */
xb_status xb_check_loads_fit(const struct xb_machine *machine, const struct xb_test *test,
                             xb_error *error);

#endif
