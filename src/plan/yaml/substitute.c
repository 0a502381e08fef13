/* Replacing "${name}", within a budget that bounds the whole reading. */
#include <string.h>

#include "base/typed.h"
#include "base/utf8.h"
#include "plan/yaml/context.h"

enum { LONGEST_NAME = 128, MOST_SUGGESTED = 256 };

const char xb_yaml_unknown[] = "*";

xb_status xb_yaml_spend(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                        size_t steps)
{
    context->reader->steps += steps;
    if (context->reader->steps <= context->reader->most_steps)
        return XB_OK;
    return XB_YAML_FAIL(context->error, yaml_node,
                        "shorten its matrices, or divide it into several files",
                        "the plan is too large: expanding it takes more than %zu steps",
                        context->reader->most_steps);
}

static struct xb_position position_in(const struct xb_yaml *yaml_node, const char *at)
{
    struct xb_position position = yaml_node->position;

    if (yaml_node->text_column > 0)
        position.column = yaml_node->text_column +
                          (uint32_t)xb_utf8_count(yaml_node->text, (size_t)(at - yaml_node->text));
    return position;
}

static xb_status refuse_variable(const struct xb_yaml_context *context, struct xb_position position,
                                 const char *name)
{
    const char *known[MOST_SUGGESTED + 1] = {0};
    size_t count = 0;

    for (const struct xb_scope *s = context->scope; s && count < MOST_SUGGESTED; s = s->outer)
        known[count++] = s->name;
    xb_error_set(context->error, XB_ERROR_INPUT, "unknown variable %s",
                 xb_typed_quote(xb_typed_of(name)).text);
    xb_error_locate(context->error, position);
    xb_yaml_hint_words(name, known, "variables", context->error);
    return XB_ERROR_INPUT;
}

/* *at stands at "${", and is moved past the "}". */
static xb_status look_up(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                         const char **at, const char **value)
{
    const char *close = strchr(*at, '}');
    char name[LONGEST_NAME];

    if (!close)
        return XB_FAIL_AT_WITH_HINT(context->error, position_in(yaml_node, *at),
                                    "write $$ for a dollar sign", "this ${ has no closing }");

    const struct xb_typed typed = xb_typed_between(*at + 2, close);

    xb_format(name, sizeof name, "%.*s", (int)xb_typed_length(typed), typed.start);
    *value = xb_scope_find(context->scope, name);
    if (!*value)
        return refuse_variable(context, position_in(yaml_node, *at), name);
    *at = close + 1;
    return xb_yaml_spend(context, yaml_node, 1 + strlen(*value) / XB_YAML_VALUE_BYTES);
}

static xb_status expand(const struct xb_yaml_context *context, struct xb_yaml_value *value,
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
            XB_TRY(look_up(context, value->yaml_node, &at, &found));
        }
        value->unknown |= found == xb_yaml_unknown;
        xb_text_append(text, found, strlen(found));
    }
    value->text = xb_arena_take(context->arena, text);
    return value->text ? XB_OK : XB_OUT_OF_MEMORY(context->error);
}

xb_status xb_yaml_substitute(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                             const char *what, struct xb_yaml_value *value)
{
    *value =
        (struct xb_yaml_value){.yaml_node = yaml_node, .text = yaml_node ? yaml_node->text : ""};
    if (!yaml_node)
        return XB_OK;
    XB_TRY(xb_yaml_expect(yaml_node, XB_YAML_SCALAR, what, context->error));
    XB_TRY(xb_yaml_spend(context, yaml_node, 1 + strlen(yaml_node->text) / XB_YAML_VALUE_BYTES));
    if (!strchr(yaml_node->text, '$'))
        return XB_OK;

    struct xb_text text = {0};
    const xb_status status = expand(context, value, &text);

    xb_text_free(&text);
    return status;
}
