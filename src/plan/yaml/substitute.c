/* Replacing "${name}", within a budget that bounds the whole reading. */
#include <string.h>

#include "base/typed.h"
#include "plan/yaml/context.h"

enum { LONGEST_NAME = 128, MOST_SUGGESTED = 256 };

const char xb_yaml_unknown[] = "*";

xb_status xb_yaml_spend(const struct xb_place *place, const struct xb_yaml *node, size_t steps)
{
    place->reading->steps += steps;
    if (place->reading->steps <= place->reading->most_steps)
        return XB_OK;
    return XB_YAML_FAIL(place->error, node, "shorten its matrices, or divide it into several files",
                        "the plan is too large: expanding it takes more than %zu steps",
                        place->reading->most_steps);
}

static struct xb_position position_in(const struct xb_yaml *node, const char *at)
{
    struct xb_position position = node->position;

    if (node->text_column > 0) {
        position.column = node->text_column;
        for (const char *byte = node->text; byte < at; byte++)
            position.column += (*byte & 0xC0) != 0x80;
    }
    return position;
}

static xb_status refuse_variable(const struct xb_place *place, struct xb_position position,
                                 const char *name)
{
    const char *known[MOST_SUGGESTED + 1] = {0};
    size_t count = 0;

    for (const struct xb_scope *s = place->scope; s && count < MOST_SUGGESTED; s = s->outer)
        known[count++] = s->name;
    xb_error_set(place->error, XB_ERROR_INPUT, "unknown variable %s",
                 xb_typed_quote(xb_typed_of(name)).text);
    xb_error_locate(place->error, position);
    xb_yaml_hint_words(name, known, "variables", place->error);
    return XB_ERROR_INPUT;
}

/* *at stands at "${", and is moved past the "}". */
static xb_status look_up(const struct xb_place *place, const struct xb_yaml *node, const char **at,
                         const char **value)
{
    const char *close = strchr(*at, '}');
    char name[LONGEST_NAME];

    if (!close) {
        xb_error_set(place->error, XB_ERROR_INPUT, "this ${ has no closing }");
        xb_error_locate(place->error, position_in(node, *at));
        xb_error_hint(place->error, "write $$ for a dollar sign");
        return XB_ERROR_INPUT;
    }

    const struct xb_typed typed = xb_typed_between(*at + 2, close);

    xb_format(name, sizeof name, "%.*s", (int)xb_typed_length(typed), typed.start);
    *value = xb_scope_find(place->scope, name);
    if (!*value)
        return refuse_variable(place, position_in(node, *at), name);
    *at = close + 1;
    return xb_yaml_spend(place, node, 1 + strlen(*value) / XB_YAML_VALUE_BYTES);
}

static xb_status expand(const struct xb_place *place, struct xb_yaml_value *value,
                        struct xb_text *text)
{
    for (const char *at = value->text; *at;) {
        const char *found = "";

        if (at[0] != '$') {
            const size_t length = strcspn(at, "$");

            xb_text_append(text, at, length);
            at += length;
        } else if (at[1] != '{') {
            found = "$";
            at += at[1] == '$' ? 2 : 1;
        } else {
            XB_TRY(look_up(place, value->node, &at, &found));
        }
        value->unknown |= found == xb_yaml_unknown;
        xb_text_append(text, found, strlen(found));
    }

    const char *kept = text->failed ? NULL : xb_arena_string(place->arena, xb_text_string(text));

    if (!kept)
        return XB_OUT_OF_MEMORY(place->error);
    value->text = kept;
    return XB_OK;
}

xb_status xb_yaml_substitute(const struct xb_place *place, const struct xb_yaml *node,
                             const char *what, struct xb_yaml_value *value)
{
    *value = (struct xb_yaml_value){.node = node, .text = node ? node->text : ""};
    if (!node)
        return XB_OK;
    XB_TRY(xb_yaml_expect(node, XB_YAML_SCALAR, what, place->error));
    XB_TRY(xb_yaml_spend(place, node, 1 + strlen(node->text) / XB_YAML_VALUE_BYTES));
    if (!strchr(node->text, '$'))
        return XB_OK;

    struct xb_text text = {0};
    const xb_status status = expand(place, value, &text);

    xb_text_free(&text);
    return status;
}
