/* Axes that a plan writes out: lists, ranges, and {each, except, item}. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "plan/yaml/matrix.h"

static const char *const own_field[] = {""};
static const char *const map_keys[] = {"from", "to",     "step", "times",
                                       "each", "except", "item", NULL};
static const char *const range_keys[] = {"from", "to", "step", "times", NULL};
static const char *const each_keys[] = {"each", "except", "item", NULL};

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

struct range {
    int64_t from;
    int64_t to;
    int64_t step;
    int64_t times; /* 0 if it goes by steps */
    bool as_sizes;
};

static xb_status add_number(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                            const struct range *range, int64_t number, struct xb_axis *axis)
{
    return xb_axis_add(context, yaml_node, axis,
                       range->as_sizes && number > 0
                           ? xb_arena_string(context->arena, xb_size_token((uint64_t)number).text)
                           : xb_arena_printf(context->arena, "%" PRId64, number));
}

static xb_status add_all(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                         const struct range *range, struct xb_axis *axis)
{
    for (int64_t number = range->from; number <= range->to;) {
        XB_TRY(add_number(context, yaml_node, range, number, axis));
        if (range->times == 0 || number == range->to)
            number += range->step;
        else
            number = number > range->to / range->times ? range->to : number * range->times;
    }
    return XB_OK;
}

/* The bound keeps sums from overflowing. */
static xb_status parse_integer(const char *text, int64_t *number, xb_error *error)
{
    XB_TRY(xb_parse_integer(text, number, error));
    if (*number > (int64_t)XB_MAX_BYTES || *number < -(int64_t)XB_MAX_BYTES)
        return xb_typed_refuse(xb_typed_of(text), "is too large", error);
    return XB_OK;
}

/* Reads "1..4". */
static xb_status read_dotted_range(const struct xb_yaml_context *context,
                                   const struct xb_yaml *yaml_node, const char *text,
                                   struct xb_axis *axis)
{
    const char *dots = strstr(text, "..");
    const char *first = xb_arena_printf(context->arena, "%.*s", (int)(dots - text), text);
    struct range range = {.step = 1};

    if (!first)
        return XB_OUT_OF_MEMORY(context->error);
    if (parse_integer(first, &range.from, context->error) != XB_OK ||
        parse_integer(dots + 2, &range.to, context->error) != XB_OK) {
        xb_error_hint(context->error, "for sizes, write {from: 4K, to: 64M, times: 2}");
        return xb_yaml_locate(context, yaml_node, "in a range", XB_ERROR_INPUT);
    }
    return add_all(context, yaml_node, &range, axis);
}

/* Sets *has_unit if the value is a size and not an integer. */
static xb_status read_number(const struct xb_yaml_context *context, const struct xb_yaml *map,
                             const char *key, int64_t least, int64_t *number, bool *has_unit,
                             struct xb_axis *axis)
{
    struct xb_yaml_value value;
    uint64_t bytes;

    XB_TRY(xb_yaml_plain(context, xb_yaml_get(map, key), key, &value));
    axis->unknown |= value.unknown;
    if (!value.yaml_node || value.unknown)
        return XB_OK;
    if (parse_integer(value.text, number, context->error) != XB_OK) {
        XB_TRY(xb_yaml_locate(context, value.yaml_node, key,
                              xb_parse_size(value.text, &bytes, context->error)));
        *number = (int64_t)bytes;
        *has_unit = true;
    }
    if (*number < least)
        return XB_YAML_FAIL(context->error, value.yaml_node, "a range runs upwards",
                            "%s must be at least %" PRId64 ", not %" PRId64, key, least, *number);
    return XB_OK;
}

/* Names the variable that an empty range ends at, since that is what the user can change. */
static const char *shortfall_of(const struct xb_yaml_context *context, const struct xb_yaml *map,
                                const struct range *range)
{
    const char *to = xb_yaml_get(map, "to")->text;

    if (range->to >= range->from || !range->as_sizes || range->to < 0 || strncmp(to, "${", 2) != 0)
        return NULL;
    return xb_arena_printf(
        context->arena, "%.*s must be at least %s, not %s", (int)strcspn(to + 2, "}"), to + 2,
        xb_size_token((uint64_t)range->from).text, xb_size_token((uint64_t)range->to).text);
}

/* Reads {from, to, step} or {from, to, times}. */
static xb_status read_range(const struct xb_yaml_context *context, const struct xb_yaml *map,
                            struct xb_axis *axis)
{
    const bool multiplies = xb_yaml_get(map, "times") != NULL;
    struct range range = {.step = 1};
    bool ignored = false;

    XB_TRY(xb_yaml_require(context, map, "from", "a range"));
    XB_TRY(xb_yaml_require(context, map, "to", "a range"));
    if (multiplies && xb_yaml_get(map, "step"))
        return XB_YAML_FAIL(context->error, map, "", "a range has step or times, but not both");
    XB_TRY(read_number(context, map, "from", multiplies ? 1 : INT64_MIN, &range.from,
                       &range.as_sizes, axis));
    XB_TRY(read_number(context, map, "to", INT64_MIN, &range.to, &range.as_sizes, axis));
    XB_TRY(read_number(context, map, "step", 1, &range.step, &ignored, axis));
    XB_TRY(read_number(context, map, "times", 2, &range.times, &ignored, axis));
    if (axis->unknown)
        return XB_OK;
    axis->shortfall = shortfall_of(context, map, &range);
    return add_all(context, map, &range, axis);
}

static xb_status add_value(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                           struct xb_axis *axis)
{
    struct xb_yaml_value value;

    XB_TRY(xb_yaml_substitute(context, yaml_node, "an item of an axis", &value));
    axis->unknown |= value.unknown;
    return xb_axis_add(context, yaml_node, axis, value.text);
}

/* Every map of the list must have the keys of the first. */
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

/* The commas within a wildcard, as in G[0,2], do not end an item. */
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
        const char *item = xb_typed_copy(xb_typed_between(at, end), context->arena);

        if (item && !item[0])
            return XB_YAML_FAIL(context->error, yaml_node, "",
                                "the axis has nothing before a comma");
        if (item && (xb_is_digit(item[0]) || item[0] == '-') && strstr(item, "..") &&
            !strchr(item, '['))
            XB_TRY(read_dotted_range(context, yaml_node, item, axis));
        else
            XB_TRY(xb_axis_add(context, yaml_node, axis, item));
        at = end + (*end == ',');
    }
    return XB_OK;
}

/* Reads any form of axis but {each, except, item}. */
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
    return read_range(context, yaml_node, axis);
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

/* Keeps only the item at the position that `item` gives, or none if the axis is shorter. */
static xb_status keep_item(const struct xb_yaml_context *context, const struct xb_yaml *map,
                           struct xb_axis *axis)
{
    int64_t position = -1;
    bool ignored = false;

    XB_TRY(read_number(context, map, "item", 0, &position, &ignored, axis));
    if (position < 0)
        return XB_OK;

    const size_t first = (size_t)position * axis->field_count;

    axis->cell_count = first < axis->cell_count ? axis->field_count : 0;
    for (size_t f = 0; f < axis->cell_count; f++)
        axis->cells[f] = axis->cells[first + f];
    return XB_OK;
}

xb_status xb_axis_read(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                       struct xb_axis *axis)
{
    const struct xb_yaml *each = xb_yaml_get(yaml_node, "each");
    const struct xb_yaml *except = xb_yaml_get(yaml_node, "except");
    const struct xb_yaml *item = xb_yaml_get(yaml_node, "item");
    struct xb_axis unwanted = {0};

    if (yaml_node->kind == XB_YAML_MAP)
        XB_TRY(
            xb_yaml_check_keys(yaml_node, each ? each_keys : map_keys, "an axis", context->error));
    if (except || item)
        XB_TRY(xb_yaml_require(context, yaml_node, "each",
                               except ? "an axis with except" : "an axis with item"));
    XB_TRY(read_items(context, each ? each : yaml_node, axis));

    const xb_status status = except ? remove_items(context, except, &unwanted, axis) : XB_OK;

    free(unwanted.cells);
    return status == XB_OK && item ? keep_item(context, yaml_node, axis) : status;
}
