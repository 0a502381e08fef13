/* Which transfers can have each op. */
#ifndef XB_PLAN_OPS_RULES_H
#define XB_PLAN_OPS_RULES_H

#include "plan/plan.h"
#include "settings/op_options.h"

struct xb_op_rules {
    /* It has one sub-executor. */
    bool single_sub_executor;
    /* XB_ERROR_INPUT, without a position. Indices may be unexpanded, and `bytes` may be 0. */
    xb_status (*check_form)(const struct xb_transfer *transfer, xb_error *error);
    /*
     * XB_ERROR_UNAVAILABLE, without a position. The executor and memories exist, and `bytes` is the
     * largest that it will have. It stands in place of xb_check_reach on every end. May be NULL.
     */
    xb_status (*check)(const struct xb_machine *machine, const struct xb_settings *settings,
                       const struct xb_transfer *transfer, xb_error *error);
    /* If a test can have only one of this op's transfers that are like it: what they are called. */
    const char *(*exclusive_name)(const struct xb_transfer *transfer);
};

/* Never NULL. */
const struct xb_op_rules *xb_op_rules(enum xb_op op);

/*
 * XB_ERROR_UNAVAILABLE for a size that the op cannot take. A plan's check sees only the last size
 * of a sweep, so drivers ask again.
 */
xb_status xb_check_access_size(const struct xb_access_options *access, uint64_t bytes,
                               xb_error *error);
xb_status xb_check_chase_size(const struct xb_chase_options *chase, uint64_t bytes,
                              xb_error *error);

/* How many blocks read the clock on this GPU. */
uint32_t xb_clocks_blocks(const struct xb_clocks_options *clocks, const struct xb_gpu *gpu);

#endif
