/* Where the presets of TransferBench's later releases start from other values than ours. */
#ifndef XB_PLAN_COMPAT_TRANSFERBENCH_H
#define XB_PLAN_COMPAT_TRANSFERBENCH_H

#include "plan/plan.h"

/*
 * These do nothing unless the plan is a preset's, in the transferbench dialect. `parameters` are
 * all of that preset's.
 */

/* Call it before any parameter is given a value. */
xb_status xb_transferbench_apply_defaults(struct xb_plan *plan,
                                          struct xb_setting_record *parameters, size_t count,
                                          xb_error *error);

/* Call it afterwards: in the all-to-all presets, USE_FINE_GRAIN is an old name of MEM_TYPE. */
void xb_transferbench_fine_grain(struct xb_plan *plan, struct xb_setting_record *parameters,
                                 size_t count);

/* Call it afterwards too: in a route or in memory letters, U means X. */
xb_status xb_transferbench_letters(struct xb_plan *plan, struct xb_setting_record *parameters,
                                   size_t count, xb_error *error);

/* Whether TransferBench fails this preset when one of its transfers has no peer access. */
bool xb_transferbench_needs_peer_access(const struct xb_plan *plan);

#endif
