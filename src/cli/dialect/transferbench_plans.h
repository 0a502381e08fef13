/* The planners of the transferbench dialect, where the size is the one argument, and has a place.
 */
#ifndef XB_CLI_DIALECT_TRANSFERBENCH_PLANS_H
#define XB_CLI_DIALECT_TRANSFERBENCH_PLANS_H

#include "cli/plans.h"

/* FILE [SIZE] or PRESET [SIZE]. */
planner dialect_plan_named;
/* SIZE WORD... */
planner dialect_plan_line;
/* Either. */
planner dialect_plan_any;

#endif
