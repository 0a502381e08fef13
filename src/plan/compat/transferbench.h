/* The names that plan/builder.c and plan/presets/parameters.c still call compat.h by. */
#ifndef XB_PLAN_COMPAT_TRANSFERBENCH_H
#define XB_PLAN_COMPAT_TRANSFERBENCH_H

#include "plan/compat/compat.h"

#define xb_transferbench_apply_defaults xb_dialect_apply_defaults
#define xb_transferbench_fine_grain(...) (void)0
#define xb_transferbench_letters xb_dialect_translate_parameters
#define xb_transferbench_needs_peer_access xb_dialect_needs_peer_access

#endif
