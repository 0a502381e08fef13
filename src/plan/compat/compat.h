/* Applying a dialect to presets, and the variables and presets that only TransferBench has. */
#ifndef XB_PLAN_COMPAT_COMPAT_H
#define XB_PLAN_COMPAT_COMPAT_H

#include "plan/compat/unsupported.h"
#include "plan/compat/variables.h"
#include "plan/plan.h"

/* ---- Presets. These do nothing for any other plan. `parameters` are all of the preset's. ---- */

/* Applies the dialect's defaults for the preset. Call it before any parameter is given a value. */
xb_status xb_dialect_apply_defaults(struct xb_plan *plan, struct xb_setting_record *parameters,
                                    size_t count, xb_error *error);

/* Translates the dialect's old names and memory letters. Call it once every value is given. */
xb_status xb_dialect_translate_parameters(struct xb_plan *plan,
                                          struct xb_setting_record *parameters, size_t count,
                                          xb_error *error);

/* Whether the dialect fails the preset when one of its transfers has no peer access. */
bool xb_dialect_needs_peer_access(const struct xb_plan *plan);

#endif
