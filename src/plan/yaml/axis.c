#include "plan/yaml/axis.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

static const char *const own_field[] = {""};
static const char *const map_keys[] = {"from", "to", "step", "times", "each", "except", NULL};
static const char *const range_keys[] = {"from", "to", "step", "times", NULL};
static const char *const each_keys[] = {"each", "except", NULL};

xb_status xb_axis_add(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                      struct xb_axis *axis, const char *text)
{
    if (axis->cell_count == XB_YAML_MAX_AXIS_ITEMS * axis->field_count)
        return XB_YAML_FAIL(context->error, yaml_node, "use a larger step, or times: 2",
                            "an axis can have at most %d items", XB_YAML_MAX_AXIS_ITEMS);
    if (!text || !XB_RESERVE(axis->cells, axis->cell_capacity, axis->cell_count + 1))
        return XB_OUT_OF_MEMORY(context->error);
    axis->cells[axis->cell_count++] = text;
    return xb_yaml_spend(context, yaml_node, 1);
}

static xb_status add_value(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                           struct xb_axis *axis)
{
    struct xb_yaml_value value;

    XB_TRY(xb_yaml_substitute(context, yaml_node, "an item of an axis", &value));
    axis->unknown |= value.unknown;
    return xb_axis_add(context, yaml_node, axis, value.text);
}

/* The first map says which fields they all have. */
static xb_status read_maps(const struct xb_yaml_context *context, const struct xb_yaml *list,
                           struct xb_axis *axis)
{
    const struct xb_yaml *first = list->items[0];
    const char **fields = xb_arena_alloc(context->arena, first->count + 1, sizeof *fields);
    const char *what = "an item of this axis";

    if (!fields)
        return XB_OUT_OF_MEMORY(context->error);
    if (first->count == 0)
        return XB_YAML_FAIL(context->error, first, "", "%s has no keys", what);
    for (size_t f = 0; f < first->count; f++)
        fields[f] = first->keys[f]->text;
    axis->fields = fields;
    axis->field_count = first->count;
    for (size_t i = 0; i < list->count; i++) {
        XB_TRY(xb_yaml_check_keys(list->items[i], fields, what, context->error));
        for (size_t f = 0; f < first->count; f++) {
            XB_TRY(xb_yaml_require(context, list->items[i], fields[f], what));
            XB_TRY(add_value(context, xb_yaml_get(list->items[i], fields[f]), axis));
        }
    }
    return XB_OK;
}

static xb_status read_list(const struct xb_yaml_context *context, const struct xb_yaml *list,
                           struct xb_axis *axis)
{
    if (list->count > 0 && list->items[0]->kind == XB_YAML_MAP)
        return read_maps(context, list, axis);
    for (size_t i = 0; i < list->count; i++)
        XB_TRY(add_value(context, list->items[i], axis));
    return XB_OK;
}

/* The commas of a wildcard, as in G[0,2], divide nothing. */
static const char *item_end(const char *text)
{
    for (bool in_brackets = false; *text && (in_brackets || *text != ','); text++)
        in_brackets = *text == '[' || (in_brackets && *text != ']');
    return text;
}

static xb_status read_scalar(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                             struct xb_axis *axis)
{
    struct xb_yaml_value value;

    XB_TRY(xb_yaml_substitute(context, yaml_node, "an axis", &value));
    axis->unknown |= value.unknown;
    if (!xb_yaml_given(value))
        return XB_OK;
    XB_TRY(xb_axis_add_devices(context, value, axis));
    for (const char *at = value.text; *at && !axis->lack;) {
        const char *end = item_end(at);
        const struct xb_typed typed = xb_typed_between(at, end);
        const char *item =
            xb_arena_printf(context->arena, "%.*s", (int)xb_typed_length(typed), typed.start);

        if (item && !item[0])
            return XB_YAML_FAIL(context->error, yaml_node, "",
                                "the axis has nothing before a comma");
        if (item && (xb_is_digit(item[0]) || item[0] == '-') && strstr(item, "..") &&
            !strchr(item, '['))
            XB_TRY(xb_axis_add_dotted(context, yaml_node, item, axis));
        else
            XB_TRY(xb_axis_add(context, yaml_node, axis, item));
        at = end + (*end == ',');
    }
    return XB_OK;
}

/* Any axis but {each, except}. */
static xb_status read_items(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                            struct xb_axis *axis)
{
    axis->fields = own_field;
    axis->field_count = 1;
    if (yaml_node->kind == XB_YAML_LIST)
        return read_list(context, yaml_node, axis);
    if (yaml_node->kind != XB_YAML_MAP)
        return read_scalar(context, yaml_node, axis);
    XB_TRY(xb_yaml_check_keys(yaml_node, range_keys, "a range", context->error));
    return xb_axis_add_range(context, yaml_node, axis);
}

static xb_status remove_items(const struct xb_yaml_context *context, const struct xb_yaml *except,
                              struct xb_axis *unwanted, struct xb_axis *axis)
{
    size_t kept = 0;

    XB_TRY(read_items(context, except, unwanted));
    if (axis->fields[0][0] || unwanted->fields[0][0])
        return XB_YAML_FAIL(context->error, except, "use two axes, the second with except",
                            "except needs single values, not pairs or maps");
    axis->unknown |= unwanted->unknown;
    for (size_t row = 0; row < axis->cell_count; row += axis->field_count) {
        bool wanted = true;

        XB_TRY(xb_yaml_spend(context, except, unwanted->cell_count / XB_YAML_VALUE_BYTES));
        for (size_t u = 0; wanted && u < unwanted->cell_count; u += unwanted->field_count)
            wanted = strcmp(axis->cells[row], unwanted->cells[u]) != 0;
        for (size_t f = 0; wanted && f < axis->field_count; f++)
            axis->cells[kept++] = axis->cells[row + f];
    }
    axis->cell_count = kept;
    return XB_OK;
}

xb_status xb_axis_read(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                       struct xb_axis *axis)
{
    const struct xb_yaml *each = xb_yaml_get(yaml_node, "each");
    const struct xb_yaml *except = xb_yaml_get(yaml_node, "except");

    if (yaml_node->kind == XB_YAML_MAP)
        XB_TRY(
            xb_yaml_check_keys(yaml_node, each ? each_keys : map_keys, "an axis", context->error));
    if (except)
        XB_TRY(xb_yaml_require(context, yaml_node, "each", "an axis with except"));
    XB_TRY(read_items(context, each ? each : yaml_node, axis));
    if (!except)
        return XB_OK;

    struct xb_axis unwanted = {0};
    const xb_status status = remove_items(context, except, &unwanted, axis);

    free(unwanted.cells);
    return status;
}
