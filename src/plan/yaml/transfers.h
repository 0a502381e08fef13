/* The `line` or the `transfers` of one test. */
#ifndef XB_PLAN_YAML_TRANSFERS_H
#define XB_PLAN_YAML_TRANSFERS_H

#include "plan/yaml/context.h"

/* All of it lies in the place's arena. */
struct xb_yaml_transfers {
    const struct xb_entry *entries;
    size_t count;
    const char *name; /* the line, or the first few routes */
    /* As in a place, for the first transfer that a matrix left out; or NULL. */
    const char *lack;
    const struct xb_yaml *empty_axis;
    struct xb_limits limit; /* of some transfer, be it left out or not */
    bool limit_left_out;    /* with a transfer for which the machine has no device */
};

/* `test` is a map, or a bare line. `limits` hold for each transfer that has none of its own. */
xb_status xb_yaml_transfers(const struct xb_yaml_context *context, const struct xb_yaml *test,
                            struct xb_limits limits, struct xb_yaml_transfers *transfers);

#endif
