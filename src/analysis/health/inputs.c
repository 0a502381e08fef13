#include "analysis/health/inputs.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/health/storage_work.h"
#include "settings/judging.h"
#include "settings/table.h"

bool xb_limit_is_optional(const struct xb_health_inputs *inputs, const char *key)
{
    for (size_t l = 0; l < inputs->optional_limit_count; l++)
        if (strcmp(inputs->optional_limits[l], key) == 0)
            return true;
    return false;
}

/* A run that was not judged had no limit that it demanded. */
static bool is_site_wide(const char *key, const struct xb_settings *settings,
                         const struct xb_health_report *earlier)
{
    if (xb_settings_origin(settings, key) > XB_ORIGIN_DEFAULT)
        return !xb_settings_demand(settings, key);
    return !earlier || xb_limit_is_optional(&earlier->inputs, key);
}

static void list_optional_limits(struct xb_result *result, const struct xb_settings *settings,
                                 const struct xb_health_report *earlier)
{
    struct xb_health_inputs *inputs = &result->health->inputs;
    const char **keys =
        (const char **)xb_arena_alloc(&result->arena, xb_setting_count, sizeof *keys);

    inputs->optional_limits = keys;
    for (const struct xb_setting_row *row = xb_setting_rows;
         keys && row < xb_setting_rows + xb_setting_count; row++)
        if (row->is_reference &&
            xb_recorded_value(result->settings, result->setting_count, row->key, "")[0] &&
            is_site_wide(row->key, settings, earlier))
            keys[inputs->optional_limit_count++] = row->key;
}

static struct xb_baseline_summary *summarise(const struct xb_measured_paths *baseline,
                                             struct xb_result *result)
{
    struct xb_arena *arena = &result->arena;
    const struct xb_baseline_summary summary = {
        .started_utc = xb_arena_string(arena, baseline->result->started_utc),
        .gpus = baseline->result->machine->gpus.count,
        .first_bytes = baseline->count > 0 ? baseline->items->transfer->bytes : 0,
        .storage_difference = xb_storage_difference(baseline->result, result, arena),
        .failed = baseline->result->outcome == XB_OUTCOME_FAILED,
    };

    return xb_arena_copy(arena, &summary, 1, sizeof summary);
}

void xb_record_inputs(struct xb_result *result, const struct xb_settings *settings, bool is_implied,
                      const struct xb_references *references)
{
    const struct xb_health_report *earlier = references->earlier;

    result->health = xb_arena_alloc(&result->arena, 1, sizeof *result->health);
    if (!result->health)
        return;

    struct xb_health_inputs *inputs = &result->health->inputs;

    inputs->is_implied = is_implied;
    if (is_implied)
        list_optional_limits(result, settings, earlier);
    if (references->baseline.result)
        inputs->baseline = summarise(&references->baseline, result);
    else if (earlier && references->keeps_baseline)
        inputs->baseline = earlier->inputs.baseline;
    if (earlier) {
        inputs->ended_early = earlier->inputs.ended_early;
        inputs->interrupted = earlier->inputs.interrupted;
    }
}

void xb_round_figure(double *figure)
{
    char text[40];

    *figure = strtod(xb_format(text, sizeof text, "%.*g", XB_FIGURE_DIGITS, *figure), NULL);
}

static void round_medians(struct xb_measure *measure)
{
    xb_round_figure(&measure->gb_per_s.median);
    xb_round_figure(&measure->ns.median);
}

void xb_round_as_saved(struct xb_result *result)
{
    xb_round_figure(&result->elapsed_s);
    for (size_t t = 0; t < result->test_count; t++) {
        struct xb_test_result *test = &result->tests[t];

        round_medians(&test->combined);
        round_medians(&test->aggregate);
        for (size_t e = 0; e < test->executor_count; e++)
            round_medians(&test->executors[e].measure);
        for (size_t r = 0; r < test->transfer_count; r++)
            round_medians(&test->transfers[r].measure);
    }
}
