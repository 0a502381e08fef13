/* Reading the axes of an entry's matrix, and visiting each combination of their items. */
#ifndef XB_PLAN_YAML_MATRIX_H
#define XB_PLAN_YAML_MATRIX_H

#include "plan/yaml/context.h"

#define XB_YAML_MAX_AXES 16
#define XB_YAML_MAX_AXIS_ITEMS 65536

typedef xb_status xb_matrix_visit(const struct xb_yaml_context *context,
                                  const struct xb_yaml *entry, void *data);

/*
 * Visits the entry once a combination, first axis outermost, or once if it has no matrix. An empty
 * axis gives one visit with `lack` set, in which it and all later axes are xb_yaml_unknown.
 */
xb_status xb_matrix_walk(const struct xb_yaml_context *context, const struct xb_yaml *entry,
                         xb_matrix_visit *visit, void *data);

/* Sets the error for a context whose `empty_axis` is set. */
xb_status xb_matrix_refuse_empty(const struct xb_yaml_context *context, const struct xb_yaml *axis);

/*
 * One axis as a table, with a row for each item and a column for each variable. It starts zeroed.
 * Free `cells` with free(); their text lies in the context's arena.
 */
struct xb_axis {
    const char *const *fields; /* "" is the axis's own variable, and comes first if it has one */
    size_t field_count;
    const char **cells;
    size_t cell_count;
    size_t cell_capacity;
    const char *lack; /* for a device axis, what to say if it is empty; otherwise NULL */
    xb_lack lack_word;
    const char *shortfall; /* why a range that ends at a variable is empty; or NULL */
    bool unknown;          /* the axis depends on another that is empty */
};

xb_status xb_axis_read(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                       struct xb_axis *axis);

/* Appends a cell. `text` is NULL if memory ran out. */
xb_status xb_axis_add(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                      struct xb_axis *axis, const char *text);

/* Fills the axis and sets its `lack` if the value is a device word; otherwise does nothing. */
xb_status xb_axis_add_devices(const struct xb_yaml_context *context, struct xb_yaml_value word,
                              struct xb_axis *axis);

#endif
