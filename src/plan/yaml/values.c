/* Checking the kind and the keys of a value, and reading a scalar as text, a word or a switch. */
#include <string.h>

#include "base/suggest.h"
#include "plan/yaml/context.h"
#include "settings/types.h"

static const struct {
    const char *name;
    const char *hint;
} kinds[] = {
    [XB_YAML_NULL] = {"empty", ""},
    [XB_YAML_SCALAR] = {"a single value",
                        "put a value in quotes if it holds \": \", or starts with [, { or #"},
    [XB_YAML_LIST] = {"a list", "start each item with \"- \", or write [a, b]"},
    [XB_YAML_MAP] = {"a map", "write key: value, with a space after the colon"},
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
        error, yaml_node, kinds[kind].hint, "%s must be %s, but it is %s", what, kinds[kind].name,
        yaml_node->kind == XB_YAML_SCALAR ? xb_typed_quote(xb_typed_of(yaml_node->text)).text
                                          : kinds[yaml_node->kind].name);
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
    if (known[0])
        xb_error_hint(error, "the %s here are: %s", plural, list);
    else
        xb_error_hint(error, "there are no %s here", plural);
    xb_hint_nearest(suggestion.best, error);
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
        if (strstr(key->text, "："))
            xb_error_hint(error, XB_COLON_HINT);
        else if (strchr(key->text, ':'))
            xb_error_hint(error, "%s", kinds[XB_YAML_MAP].hint);
        else
            xb_yaml_hint_words(key->text, known, "keys", error);
        return XB_ERROR_INPUT;
    }
    return XB_OK;
}

xb_status xb_yaml_locate(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                         const char *what, xb_status status)
{
    if (status == XB_OK || status == XB_ERROR_MEMORY)
        return status;
    if (what)
        xb_error_prefix(context->error, "%s", what);
    xb_error_locate(context->error, yaml_node->position);
    return status;
}

xb_status xb_yaml_require(const struct xb_yaml_context *context, const struct xb_yaml *map,
                          const char *key, const char *what)
{
    if (xb_yaml_get(map, key))
        return XB_OK;
    return XB_YAML_FAIL(context->error, map, "", "%s needs the key '%s'", what, key);
}

xb_status xb_yaml_refuse_name(const struct xb_yaml_context *context, struct xb_yaml_value name,
                              const char *what, const char *const *known)
{
    xb_error_set(context->error, XB_ERROR_INPUT, "unknown %s %s", what,
                 xb_typed_quote(xb_typed_of(name.text)).text);
    xb_error_locate(context->error, name.yaml_node->position);
    xb_yaml_hint_words(name.text, known, "choices", context->error);
    return XB_ERROR_INPUT;
}

xb_status xb_yaml_plain(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                        const char *what, struct xb_yaml_value *value)
{
    XB_TRY(xb_yaml_substitute(context, yaml_node, what, value));

    const size_t length = strlen(value->text);
    char *plain = xb_arena_alloc(context->arena, length + 1, 1);

    if (!plain)
        return XB_OUT_OF_MEMORY(context->error);
    value->text = xb_scan_copy_plain(xb_scan_open(value->text, length, (struct xb_position){0}),
                                     plain, length + 1);
    return XB_OK;
}

xb_status xb_yaml_text(const struct xb_yaml_context *context, const struct xb_yaml *map,
                       const char *key, const char **text)
{
    struct xb_yaml_value value;

    XB_TRY(xb_yaml_substitute(context, xb_yaml_get(map, key), key, &value));
    if (value.text[0])
        *text = value.text;
    return XB_OK;
}

xb_status xb_yaml_word(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                       const char *what, const char *const *words, size_t *index)
{
    struct xb_yaml_value value;

    XB_TRY(xb_yaml_plain(context, yaml_node, what, &value));
    if (!xb_yaml_given(value))
        return XB_OK;
    for (size_t w = 0; words[w]; w++) {
        if (xb_typed_is(xb_typed_of(value.text), words[w])) {
            *index = w;
            return XB_OK;
        }
    }
    return xb_yaml_refuse_name(context, value, what, words);
}

xb_status xb_yaml_switch(const struct xb_yaml_context *context, const struct xb_yaml *map,
                         const char *key, bool *on)
{
    static const char *const words[] = {"on", "off", NULL};
    struct xb_yaml_value value;

    XB_TRY(xb_yaml_plain(context, xb_yaml_get(map, key), key, &value));
    if (!xb_yaml_given(value) || xb_parse_switch(value.text, on))
        return XB_OK;
    return xb_yaml_refuse_name(context, value, "switch value", words);
}
