/* Walking through the combinations of an entry's matrix. */
#ifndef XB_PLAN_YAML_MATRIX_H
#define XB_PLAN_YAML_MATRIX_H

#include "plan/yaml/context.h"

#define XB_YAML_MAX_AXES 16

typedef xb_status xb_matrix_visit(const struct xb_yaml_context *context,
                                  const struct xb_yaml *entry, void *data);

/*
 * Visits the entry once a combination, first axis outermost, or once if it has no matrix. An empty
 * axis gives one visit with `lack` set, in which it and all later axes are xb_yaml_unknown.
 */
xb_status xb_matrix_walk(const struct xb_yaml_context *context, const struct xb_yaml *entry,
                         xb_matrix_visit *visit, void *data);

/* Sets the error for a place whose `empty_axis` is set. */
xb_status xb_matrix_refuse_empty(const struct xb_yaml_context *context, const struct xb_yaml *axis);

#endif
