/* The `settings` of a plan, and of its tests. */
#ifndef XB_PLAN_YAML_OVERRIDES_H
#define XB_PLAN_YAML_OVERRIDES_H

#include "plan/yaml/context.h"

#define XB_YAML_MAX_TEST_SETTINGS 10000

/* Applies those under `root` to the plan's own. */
xb_status xb_yaml_plan_settings(const struct xb_yaml_context *context, const struct xb_yaml *root);

/* Points place->settings at a copy with the entry's applied. Equal copies are one, in the plan. */
xb_status xb_yaml_test_settings(struct xb_yaml_context *context, const struct xb_yaml *entry);

#endif
