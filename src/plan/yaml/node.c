/* Asking questions of a document's nodes. */
#include <string.h>

#include "base/suggest.h"
#include "base/text.h"
#include "base/typed.h"
#include "plan/yaml/document.h"

static const char *const kind_names[] = {
    [XB_YAML_NULL] = "empty",
    [XB_YAML_SCALAR] = "a single value",
    [XB_YAML_LIST] = "a list",
    [XB_YAML_MAP] = "a map",
};

static const char *const kind_hints[] = {
    [XB_YAML_NULL] = "",
    [XB_YAML_SCALAR] = "put a value in quotes if it holds \": \", or starts with [, { or #",
    [XB_YAML_LIST] = "start each item with \"- \", or write [a, b]",
    [XB_YAML_MAP] = "write key: value, with a space after the colon",
};

const struct xb_yaml *xb_yaml_get(const struct xb_yaml *map, const char *key)
{
    for (size_t k = 0; map && map->kind == XB_YAML_MAP && k < map->count; k++)
        if (strcmp(map->keys[k]->text, key) == 0)
            return map->items[k];
    return NULL;
}

xb_status xb_yaml_expect(const struct xb_yaml *yaml_node, enum xb_yaml_kind kind, const char *what,
                         xb_error *error)
{
    if (yaml_node->kind == kind)
        return XB_OK;
    return XB_YAML_FAIL(
        error, yaml_node, kind_hints[kind], "%s must be %s, but it is %s", what, kind_names[kind],
        yaml_node->kind == XB_YAML_SCALAR ? xb_typed_quote(xb_typed_of(yaml_node->text)).text
                                          : kind_names[yaml_node->kind]);
}

void xb_yaml_hint_words(const char *typed, const char *const *known, const char *plural,
                        xb_error *error)
{
    struct xb_suggestion suggestion = {.typed = typed};
    char list[sizeof error->hint] = "";

    for (size_t k = 0; known[k]; k++) {
        const size_t used = strlen(list);

        xb_suggest(&suggestion, known[k]);
        xb_format(list + used, sizeof list - used, "%s%s", k > 0 ? ", " : "", known[k]);
    }
    if (suggestion.best)
        xb_error_hint(error, "did you mean %s?", suggestion.best);
    else if (known[0])
        xb_error_hint(error, "the %s here are: %s", plural, list);
    else
        xb_error_hint(error, "there are no %s here", plural);
}

xb_status xb_yaml_check_keys(const struct xb_yaml *yaml_node, const char *const *known,
                             const char *what, xb_error *error)
{
    XB_TRY(xb_yaml_expect(yaml_node, XB_YAML_MAP, what, error));
    for (size_t k = 0; k < yaml_node->count; k++) {
        const struct xb_yaml *key = yaml_node->keys[k];
        size_t match = 0;

        while (known[match] && strcmp(known[match], key->text) != 0)
            match++;
        if (known[match])
            continue;
        xb_error_set(error, XB_ERROR_INPUT, "unknown key %s in %s",
                     xb_typed_quote(xb_typed_of(key->text)).text, what);
        xb_error_locate(error, key->position);
        if (strchr(key->text, ':'))
            xb_error_hint(error, "%s", kind_hints[XB_YAML_MAP]);
        else
            xb_yaml_hint_words(key->text, known, "keys", error);
        return XB_ERROR_INPUT;
    }
    return XB_OK;
}
