/* A YAML file as a tree with positions, in which aliases and merges are resolved. */
#ifndef XB_PLAN_YAML_DOCUMENT_H
#define XB_PLAN_YAML_DOCUMENT_H

#include "base/arena.h"
#include "base/error.h"

#define XB_YAML_MAX_DEPTH 32
#define XB_YAML_MAX_KEYS 256
/*
 * The values in a file, with its aliases written out. Text counts once more for every
 * XB_YAML_VALUE_BYTES. In a plan that `show` wrote, only aliases count.
 */
#define XB_YAML_MAX_VALUES 1000000
#define XB_YAML_VALUE_BYTES 64

#define XB_COLON_HINT "replace the full-width colon with \": \""

/* A value that is left empty, or is "~" or "null" without quotes, is XB_YAML_NULL. */
enum xb_yaml_kind { XB_YAML_NULL, XB_YAML_SCALAR, XB_YAML_LIST, XB_YAML_MAP };

struct xb_yaml {
    enum xb_yaml_kind kind;
    struct xb_position position;
    const char *text; /* of a scalar, as written: YAML's own types play no part; otherwise "" */
    size_t count;
    const struct xb_yaml *const *items; /* a list's items, or a map's values */
    const struct xb_yaml *const *keys;  /* a map's, all scalars and all different */
    uint32_t text_column; /* where a scalar's text starts, inside any quote; 0 if it spans lines */
};

/* Every failure here is XB_ERROR_INPUT with a position, or XB_ERROR_MEMORY. */

/* `text` is as xb_input_decode gives it. The tree lies in the arena, and points to `name`. */
xb_status xb_yaml_load(const char *name, const char *text, struct xb_arena *arena,
                       const struct xb_yaml **root, xb_error *error);

/* NULL if the map lacks the key, or `map` is NULL. */
const struct xb_yaml *xb_yaml_get(const struct xb_yaml *map, const char *key);

/* Like xb_yaml_get, but also returns NULL if the key's value is left empty. */
static inline const struct xb_yaml *xb_yaml_section(const struct xb_yaml *map, const char *key)
{
    const struct xb_yaml *value = xb_yaml_get(map, key);

    return value && value->kind != XB_YAML_NULL ? value : NULL;
}

/* `what` names the value in the message: "a test", "arguments". */
xb_status xb_yaml_expect(const struct xb_yaml *yaml_node, enum xb_yaml_kind kind, const char *what,
                         xb_error *error);

/* Demands a map with no key outside `known`, which ends with NULL. Suggests the nearest. */
xb_status xb_yaml_check_keys(const struct xb_yaml *yaml_node, const char *const *known,
                             const char *what, xb_error *error);

/* Finishes an error about `typed` with a hint: the nearest of `known`, or else all of them. */
void xb_yaml_hint_words(const char *typed, const char *const *known, const char *plural,
                        xb_error *error);

/* Sets XB_ERROR_INPUT at the value's position, with a hint, and yields it. */
#define XB_YAML_FAIL(error, yaml_node, advice, ...)                                                \
    XB_FAIL_AT_WITH_HINT(error, (yaml_node)->position, advice, __VA_ARGS__)

#endif
