/* The key "advice" of a result. */
#include "analysis/advice/advice.h"
#include "base/number.h"
#include "report/json/json.h"

static json_t *whole_or_null(double value)
{
    return value >= 0 && value <= (double)XB_MAX_BYTES ? xb_json_count((uint64_t)value)
                                                       : json_null();
}

static json_t *side_object(const struct xb_advice_side *side)
{
    if (!side->name)
        return json_null();

    const struct xb_json_member members[] = {
        {"name", xb_json_text(side->name)},
        {"amount", whole_or_null(side->amount)},
        {"gb_per_s", xb_json_figure(side->gb_per_s)},
        {"test", xb_json_count(side->test + 1)},
    };

    return XB_JSON_OBJECT(members);
}

static json_t *advice_object(const struct xb_advice *advice)
{
    const struct xb_json_member members[] = {
        {"topic", xb_json_text(advice->topic)},
        {"kind", xb_json_text(xb_advice_kind_names[advice->kind])},
        {"sentence", xb_json_text(advice->sentence)},
        {"reason", xb_json_text(advice->reason)},
        {"faster", side_object(&advice->faster)},
        {"slower", side_object(&advice->slower)},
        {"gain", xb_json_figure(advice->gain)},
        {"bytes", xb_json_known(advice->bytes)},
        {"share_of_best", xb_json_figure(advice->fraction_of_best)},
        {"pin_ns", xb_json_figure(advice->pin_ns)},
        {"saved_ns", xb_json_figure(advice->saved_ns)},
        {"copies", whole_or_null(advice->copies)},
    };

    return XB_JSON_OBJECT(members);
}

json_t *xb_json_advice(const struct xb_result *result)
{
    if (!xb_has_advice(result))
        return json_null();

    struct xb_arena arena = {0};
    struct xb_advice *list;
    const size_t count = xb_list_advice(result, &arena, &list);
    json_t *array = arena.failed ? NULL : json_array();

    for (size_t a = 0; a < count; a++)
        array = xb_json_append(array, advice_object(&list[a]));
    xb_arena_free(&arena);
    return array;
}
