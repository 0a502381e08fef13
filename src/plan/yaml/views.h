/* A plan's `views`, and the `cell` of a test or a transfer. */
#ifndef XB_PLAN_YAML_VIEWS_H
#define XB_PLAN_YAML_VIEWS_H

#include "plan/yaml/context.h"

#define XB_YAML_MAX_VIEWS 256

xb_status xb_yaml_views(const struct xb_yaml_context *context, const struct xb_yaml *root);

/* The cells lie in the place's arena. */
xb_status xb_yaml_test_cells(const struct xb_yaml_context *context, const struct xb_yaml *entry,
                             struct xb_test *test);
/* Leaves *cell as it is if the entry has none. */
xb_status xb_yaml_transfer_cell(const struct xb_yaml_context *context, const struct xb_yaml *entry,
                                struct xb_arena *arena, const struct xb_cell **cell);

#endif
