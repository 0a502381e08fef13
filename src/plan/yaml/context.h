/*
 * What the parts of the YAML reader share: the context in which an entry of a plan is read, and the
 * function that reads each section. All report failures in context->error.
 */
#ifndef XB_PLAN_YAML_CONTEXT_H
#define XB_PLAN_YAML_CONTEXT_H

#include "plan/builder.h"
#include "plan/lines/line.h"
#include "plan/yaml/dictionary.h"
#include "plan/yaml/document.h"

/* Each entry, value and axis item costs a step whenever it is read, even if no test results. */
#define XB_YAML_MAX_STEPS 4000000
#define XB_YAML_MAX_TEST_SETTINGS 10000
#define XB_YAML_MAX_VIEWS 256

/* The state that lasts while one plan is read. */
struct xb_yaml_reader {
    struct xb_builder builder;
    size_t steps;
    size_t most_steps;
    struct xb_dictionary test_settings; /* the tests' settings, keyed by what they set */
};

/* The context of one entry, under one combination of the matrices around it. */
struct xb_yaml_context {
    struct xb_yaml_reader *reader;
    xb_error *error;
    struct xb_arena *arena; /* lasts as long as the combination */
    const struct xb_scope *scope;
    const struct xb_settings *settings;
    const char *label; /* the matrices' values: "size=1M, gpu=0", or "" */
    /*
     * If an axis is empty, the reason: what the machine lacks. Otherwise NULL. The entry is read
     * all the same, so that its mistakes are found on any machine.
     */
    const char *lack;
    xb_lack lack_word;                /* the same, for the result */
    const struct xb_yaml *empty_axis; /* set if that axis is a list or a range, not a device word */
    const char *shortfall;            /* of that axis, as in struct xb_axis */
};

/* The value of a variable whose axis is empty. It reads "*", and is recognised by its address. */
extern const char xb_yaml_unknown[];

/* A scalar with its variables replaced. The text lies in the context's arena or the document's. */
struct xb_yaml_value {
    const struct xb_yaml *yaml_node; /* NULL if the key was not given; `text` is then "" */
    const char *text;
    bool unknown; /* it uses a variable whose axis is empty, and so cannot be checked */
};

/* Whether there is anything to parse. A value that comes out as "" counts as not given. */
static inline bool xb_yaml_given(struct xb_yaml_value value)
{
    return value.text[0] != '\0' && !value.unknown;
}

/* These two treat a single value as a list of one item, and NULL or an empty value as no items. */
static inline size_t xb_yaml_item_count(const struct xb_yaml *yaml_node)
{
    if (!yaml_node || yaml_node->kind == XB_YAML_NULL)
        return 0;
    return yaml_node->kind == XB_YAML_LIST ? yaml_node->count : 1;
}

static inline const struct xb_yaml *xb_yaml_item(const struct xb_yaml *yaml_node, size_t index)
{
    return yaml_node->kind == XB_YAML_LIST ? yaml_node->items[index] : yaml_node;
}

/* ---- substitute.c ---- */

/* Adds to the reader's steps, and fails at `yaml_node` if they pass the limit. */
xb_status xb_yaml_spend(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                        size_t steps);

/* Replaces each "${name}" in a scalar. `yaml_node` may be NULL. `what` names it in messages. */
xb_status xb_yaml_substitute(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                             const char *what, struct xb_yaml_value *value);

/* ---- values.c ---- */

/* These three leave their output as it is if the value is not given. */
xb_status xb_yaml_text(const struct xb_yaml_context *context, const struct xb_yaml *map,
                       const char *key, const char **text);
xb_status xb_yaml_switch(const struct xb_yaml_context *context, const struct xb_yaml *map,
                         const char *key, bool *on);
/* Finds the value in `words`, which ends with NULL. */
xb_status xb_yaml_word(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                       const char *what, const char *const *words, size_t *index);

/* Substitutes, and makes look-alikes ASCII. It is for numbers and words, never for names. */
xb_status xb_yaml_plain(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                        const char *what, struct xb_yaml_value *value);
/* Refuses a map that lacks the key. */
xb_status xb_yaml_require(const struct xb_yaml_context *context, const struct xb_yaml *map,
                          const char *key, const char *what);
/* Returns `status`. A failure's message gains the position and `what`, which may be NULL. */
xb_status xb_yaml_locate(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                         const char *what, xb_status status);
/* Refuses a name, and suggests one of `known`. */
xb_status xb_yaml_refuse_name(const struct xb_yaml_context *context, struct xb_yaml_value name,
                              const char *what, const char *const *known);

/* ---- limits.c ---- */

/* Reads the map's `expect` over the limits that it inherits. `total` is NULL if the map is a
 * transfer. */
xb_status xb_yaml_limits(const struct xb_yaml_context *context, const struct xb_yaml *map,
                         struct xb_limits *each, struct xb_limits *total);

/* ---- overrides.c ---- */

/* Applies the `settings` under `root` to the plan's own. */
xb_status xb_yaml_plan_settings(const struct xb_yaml_context *context, const struct xb_yaml *root);
/*
 * Points context->settings at a copy to which the entry's `settings` are applied. The plan owns the
 * copy, and tests with equal settings share one.
 */
xb_status xb_yaml_test_settings(struct xb_yaml_context *context, const struct xb_yaml *entry);

/* ---- routes.c: scalars in the grammar of config lines ---- */

/*
 * Reads a transfer's `route`, or its `src`, `executor` and `dst`. Wildcards are kept in the arena.
 * Appends the route as it was typed, and sets *unknown if some part of it could not be parsed yet.
 */
xb_status xb_yaml_route(const struct xb_yaml_context *context, const struct xb_yaml *map,
                        struct xb_arena *arena, struct xb_entry *entry, struct xb_text *typed,
                        bool *unknown);
/* The line lies in the context's arena. It has no entries only if the value is unknown. */
xb_status xb_yaml_line(const struct xb_yaml_context *context, struct xb_yaml_value value,
                       struct xb_line *line);

/* ---- tests.c ---- */

/* Reads a plan's `tests`: single tests, groups of them, and generators. */
xb_status xb_yaml_tests(const struct xb_yaml_context *context, const struct xb_yaml *root);

/* ---- transfers.c ---- */

/* The `line` or the `transfers` of one test. Everything lies in the context's arena. */
struct xb_yaml_transfers {
    const struct xb_entry *entries;
    size_t count;
    const char *name; /* the line, or the first few routes */
    /* Copied from the context of the first transfer that an empty axis left out; or NULL. */
    const char *lack;
    xb_lack lack_word;
    const struct xb_yaml *empty_axis;
    struct xb_limits limit; /* the last limit on any transfer, even one that was left out */
    bool limit_left_out;    /* a transfer with a limit was left out for want of a device */
};

/* `test` is a map, or a bare line. `limits` hold for each transfer that has none of its own. */
xb_status xb_yaml_transfers(const struct xb_yaml_context *context, const struct xb_yaml *test,
                            struct xb_limits limits, struct xb_yaml_transfers *transfers);

/* ---- views.c ---- */

xb_status xb_yaml_views(const struct xb_yaml_context *context, const struct xb_yaml *root);
/* Gives the test the cells of the entry's `cell`. They lie in the context's arena. */
xb_status xb_yaml_test_cells(const struct xb_yaml_context *context, const struct xb_yaml *entry,
                             struct xb_test *test);
/* Leaves *cell as it is if the entry has none. */
xb_status xb_yaml_transfer_cell(const struct xb_yaml_context *context, const struct xb_yaml *entry,
                                struct xb_arena *arena, const struct xb_cell **cell);

#endif
