/* Scalars in the grammar of config lines: memories, executors, routes and whole lines. */
#ifndef XB_PLAN_YAML_ROUTES_H
#define XB_PLAN_YAML_ROUTES_H

#include "plan/lines/line.h"
#include "plan/yaml/context.h"

/*
 * Reads a transfer's `route`, or its `src`, `executor` and `dst`. Wildcards are kept in the arena.
 * Appends the route as it was typed, and sets *unknown if some part of it could not be parsed yet.
 */
xb_status xb_yaml_route(const struct xb_yaml_context *context, const struct xb_yaml *map,
                        struct xb_arena *arena, struct xb_entry *entry, struct xb_text *typed,
                        bool *unknown);

/* The line lies in the place's arena. It has no entries only if the value is unknown. */
xb_status xb_yaml_line(const struct xb_yaml_context *context, struct xb_yaml_value value,
                       struct xb_line *line);

#endif
