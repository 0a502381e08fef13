/* A plan as YAML, with every transfer spelled out. */
#ifndef XB_PLAN_YAML_WRITER_H
#define XB_PLAN_YAML_WRITER_H

#include "plan/plan.h"

/* Does the work of xb_plan_write. `machine` is the one that the plan was made for. */
xb_status xb_plan_show(const struct xb_machine *machine, const struct xb_plan *plan, FILE *stream,
                       xb_error *error);

#endif
