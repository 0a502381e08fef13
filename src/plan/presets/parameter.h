/* One parameter of a plan: a setting whose value is kept as text, for "${name}" to stand for. */
#ifndef XB_PLAN_PRESETS_PARAMETER_H
#define XB_PLAN_PRESETS_PARAMETER_H

#include "settings/types.h"

struct xb_parameter_kind {
    const char *name;
    const struct xb_setting_type *item; /* reads the value, or each item of it */
    bool is_list;
    const char *noun; /* the legal values, before any bounds */
};

struct xb_parameter {
    /* Its type is the kind's item. The words are its choices, and then those that it declares. */
    struct xb_setting_row row;
    const struct xb_parameter_kind *kind;
    double least; /* a number's bounds, which are both legal; the row's are whole */
    double most;
    const char *const *variables; /* ends with NULL */
    const char *unsupported;      /* why only the default is; or NULL */
    const char *ignored;          /* why it has no effect; or NULL */
};

/* Sets *value to the canonical spelling, in the arena. An error starts with `name`. */
xb_status xb_parameter_read(const struct xb_parameter *parameter, const char *name,
                            const char *text, struct xb_arena *arena, const char **value,
                            xb_error *error);

#endif
