/* What the parts of the reader share: where they are in a plan, and how a value there is read. */
#ifndef XB_PLAN_YAML_CONTEXT_H
#define XB_PLAN_YAML_CONTEXT_H

#include "plan/builder.h"
#include "plan/yaml/document.h"
#include "plan/yaml/index.h"

/* Each entry, value and axis item is a step each time that it is read, whatever comes of it. */
#define XB_YAML_MAX_STEPS 4000000

/* One reading of a plan. */
struct xb_yaml_reader {
    struct xb_builder builder;
    size_t steps;
    size_t most_steps;
    struct xb_dictionary test_settings; /* by what they set */
};

/* One entry, under one combination of the matrices around it. */
struct xb_yaml_context {
    struct xb_yaml_reader *reader;
    xb_error *error;
    struct xb_arena *arena; /* lasts as long as the combination */
    const struct xb_scope *scope;
    const struct xb_settings *settings;
    const char *label; /* the matrices' values: "size=1M, gpu=0", or "" */
    /*
     * Why there is no real combination, or NULL. The entry is read all the same, so that its
     * mistakes are found on any machine.
     */
    const char *lack;
    const struct xb_yaml *empty_axis; /* if a list or a range, and not the machine, is the cause */
};

/* The value of a variable whose axis is empty. It reads "*", and is known by its address. */
extern const char xb_yaml_unknown[];

/* A scalar with its variables replaced, in the place's arena or the document's. */
struct xb_yaml_value {
    const struct xb_yaml *yaml_node; /* NULL if the key was not given; `text` is then "" */
    const char *text;
    bool unknown; /* it uses such a variable, and so cannot be checked */
};

/* Whether there is anything to parse. A value that comes out as "" counts as not given. */
static inline bool xb_yaml_given(struct xb_yaml_value value)
{
    return value.text[0] != '\0' && !value.unknown;
}

/* The entries of a list, or else the node itself as the only one. None if it is NULL or empty. */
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

/* Like xb_yaml_get, for a list or a map that may be left empty: it is then NULL too. */
static inline const struct xb_yaml *xb_yaml_section(const struct xb_yaml *map, const char *key)
{
    const struct xb_yaml *yaml_node = xb_yaml_get(map, key);

    return yaml_node && yaml_node->kind != XB_YAML_NULL ? yaml_node : NULL;
}

/* ---- substitute.c ---- */

xb_status xb_yaml_spend(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                        size_t steps);

/* `node` may be NULL. `what` names it in messages. */
xb_status xb_yaml_substitute(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                             const char *what, struct xb_yaml_value *value);

/* ---- values.c: each reads one key of a map, and leaves its output as it is if not given ---- */

xb_status xb_yaml_text(const struct xb_yaml_context *context, const struct xb_yaml *map,
                       const char *key, const char **text);
xb_status xb_yaml_switch(const struct xb_yaml_context *context, const struct xb_yaml *map,
                         const char *key, bool *on);
/* Sets *index to the word's place in `words`, which ends with NULL. */
xb_status xb_yaml_word(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                       const char *what, const char *const *words, size_t *index);
/* Reads `expect`. `total` is NULL for a transfer's. */
xb_status xb_yaml_limits(const struct xb_yaml_context *context, const struct xb_yaml *map,
                         struct xb_limits *each, struct xb_limits *total);

/* Substitutes, and makes look-alikes ASCII: for numbers and words, never for names. */
xb_status xb_yaml_plain(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                        const char *what, struct xb_yaml_value *value);
/* Refuses a map that lacks the key. */
xb_status xb_yaml_require(const struct xb_yaml_context *context, const struct xb_yaml *map,
                          const char *key, const char *what);
/* If `status` is a failure without a position, puts the node's and `what` before it. */
xb_status xb_yaml_locate(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                         const char *what, xb_status status);
/* Refuses a name, and suggests one of `known`. */
xb_status xb_yaml_refuse_name(const struct xb_yaml_context *context, struct xb_yaml_value name,
                              const char *what, const char *const *known);

#endif
