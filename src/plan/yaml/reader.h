/* A plan from YAML: a user's file, or a preset. */
#ifndef XB_PLAN_YAML_READER_H
#define XB_PLAN_YAML_READER_H

#include "plan/plan.h"

/* Expands and checks the whole plan, as xb_plan_parse_text does. */
xb_status xb_plan_parse_yaml(const struct xb_machine *machine, const struct xb_settings *settings,
                             const struct xb_plan_source *source, struct xb_plan **plan,
                             xb_error *error);

#endif
