/* Axes of numbers and sizes. */
#include <inttypes.h>
#include <string.h>

#include "plan/yaml/axis.h"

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

xb_status xb_axis_add_dotted(const struct xb_yaml_context *context, const struct xb_yaml *yaml_node,
                             const char *text, struct xb_axis *axis)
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

xb_status xb_axis_add_range(const struct xb_yaml_context *context, const struct xb_yaml *map,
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
    return axis->unknown ? XB_OK : add_all(context, map, &range, axis);
}
