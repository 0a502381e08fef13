/* A comparison as JSON. */
#include "report/json/json.h"
#include "report/compare/compare.h"

static json_t *run_object(const struct xb_compared_run *run)
{
    const struct xb_json_member members[] = {
        {"host", xb_json_text(run->host)},
        {"started_utc", xb_json_text(run->started_utc)},
        {"status", xb_json_text(xb_outcome_name(run->outcome))},
        {"reason", xb_json_text(run->reason)},
    };

    return XB_JSON_OBJECT(members);
}

static json_t *side_object(const struct xb_change_side *side)
{
    if (side->test == 0)
        return json_null();

    const struct xb_json_member members[] = {
        {"test", xb_json_count(side->test)},
        {"name", xb_json_text(side->name)},
        {"status", xb_json_text(xb_outcome_name(side->outcome))},
        {"reason", xb_json_text(side->reason)},
        {"median", xb_json_figure(side->median)},
        {"cached", xb_json_cached(side->cache)},
    };

    return XB_JSON_OBJECT(members);
}

static json_t *change_list(const struct xb_comparison *comparison)
{
    json_t *array = json_array();

    for (size_t c = 0; c < comparison->change_count; c++) {
        const struct xb_change *change = &comparison->changes[c];
        const struct xb_json_member members[] = {
            {"kind", xb_json_text(xb_quantity_names[change->quantity])},
            {"subject", xb_json_text(change->subject)},
            {"verdict", xb_json_text(xb_trend_names[change->trend])},
            {"regression", json_boolean(xb_is_regression(change->trend))},
            {"change_percent", xb_json_figure(100 * change->change)},
            {"low_percent", xb_json_figure(100 * change->low)},
            {"high_percent", xb_json_figure(100 * change->high)},
            {"noise_percent", xb_json_figure(100 * change->noise)},
            {"old", side_object(&change->sides[XB_OLD])},
            {"new", side_object(&change->sides[XB_NEW])},
        };

        array = xb_json_append(array, XB_JSON_OBJECT(members));
    }
    return array;
}

static json_t *difference_list(const struct xb_comparison *comparison)
{
    json_t *array = json_array();

    for (size_t d = 0; d < comparison->difference_count; d++) {
        const struct xb_difference *difference = &comparison->differences[d];
        const struct xb_json_member members[] = {
            {"kind", xb_json_text(difference->area)},
            {"subject", xb_json_text(difference->key)},
            {"old", xb_json_text(difference->values[XB_OLD])},
            {"new", xb_json_text(difference->values[XB_NEW])},
        };

        array = xb_json_append(array, XB_JSON_OBJECT(members));
    }
    return array;
}

void xb_comparison_json(struct xb_sink *sink, const struct xb_comparison *comparison)
{
    const struct xb_json_member members[] = {
        {"schema", json_integer(XB_RESULT_SCHEMA)},
        {"kind", xb_json_text("comparison")},
        {"status", xb_json_text(xb_outcome_name(comparison->outcome))},
        {"reason", xb_json_text(comparison->reason)},
        {"simulated", json_boolean(comparison->simulated)},
        {"threshold_percent", xb_json_figure(100 * comparison->threshold)},
        {"matched_tests", xb_json_count(comparison->matched_tests)},
        {"regressions", xb_json_count(xb_comparison_regression_count(comparison))},
        {"old", run_object(&comparison->runs[XB_OLD])},
        {"new", run_object(&comparison->runs[XB_NEW])},
        {"differences", difference_list(comparison)},
        {"changes", change_list(comparison)},
    };

    xb_json_write(sink, XB_JSON_OBJECT(members));
}
