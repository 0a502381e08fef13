/* The rules of each op, one file apiece, for rules.c to list. */
#ifndef XB_PLAN_OPS_TABLE_H
#define XB_PLAN_OPS_TABLE_H

#include "plan/ops/rules.h"

/* Part of a check_form. The memory may be given as a source or as a destination. */
xb_status xb_check_one_memory(const struct xb_transfer *transfer, xb_error *error);
/* The same, for an op whose one memory is a counter that its kernels keep on their own GPU. */
xb_status xb_check_counter(const struct xb_transfer *transfer, xb_error *error);

extern const struct xb_op_rules xb_stream_rules;
extern const struct xb_op_rules xb_access_rules;
extern const struct xb_op_rules xb_chase_rules;
extern const struct xb_op_rules xb_get_rules;
extern const struct xb_op_rules xb_pingpong_rules;
extern const struct xb_op_rules xb_pin_rules;
extern const struct xb_op_rules xb_launch_rules;
extern const struct xb_op_rules xb_clocks_rules;

#endif
