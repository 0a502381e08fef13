/* A plan's `tests`: single tests, groups of them, and generators. */
#ifndef XB_PLAN_YAML_TESTS_H
#define XB_PLAN_YAML_TESTS_H

#include "plan/yaml/context.h"

xb_status xb_yaml_tests(const struct xb_yaml_context *context, const struct xb_yaml *root);

#endif
