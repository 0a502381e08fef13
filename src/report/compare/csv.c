/* A comparison as one CSV table: a row for each change, then one for each difference. */
#include "report/csv/csv.h"
#include "report/compare/compare.h"

static const struct xb_change no_change = {.sides = {{.median = NAN}, {.median = NAN}},
                                           .change = NAN,
                                           .high = NAN,
                                           .low = NAN,
                                           .noise = NAN};

static void write_side(struct xb_csv *csv, int s, const struct xb_change_side *side,
                       const char *value)
{
    static const char *const columns[XB_SIDES][6] = {
        {"old_test", "old_name", "old_status", "old_reason", "old_median", "old_value"},
        {"new_test", "new_name", "new_status", "new_reason", "new_median", "new_value"},
    };
    const char *const *column = columns[s];

    xb_csv_number(csv, *column++, xb_known((double)side->test));
    xb_csv_text(csv, *column++, side->name);
    xb_csv_text(csv, *column++, side->test > 0 ? xb_outcome_name(side->outcome) : NULL);
    xb_csv_text(csv, *column++, side->reason);
    xb_csv_number(csv, *column++, side->median);
    xb_csv_text(csv, *column, value);
}

static void write_row(struct xb_csv csv, bool simulated, const struct xb_change *change,
                      const struct xb_difference *difference)
{
    xb_csv_text(&csv, "kind", difference ? difference->area : xb_quantity_names[change->quantity]);
    xb_csv_text(&csv, "subject", difference ? difference->key : change->subject);
    xb_csv_text(&csv, "verdict", difference ? NULL : xb_trend_names[change->trend]);
    xb_csv_number(&csv, "change_percent", 100 * change->change);
    xb_csv_number(&csv, "low_percent", 100 * change->low);
    xb_csv_number(&csv, "high_percent", 100 * change->high);
    xb_csv_number(&csv, "noise_percent", 100 * change->noise);
    for (int s = 0; s < XB_SIDES; s++)
        write_side(&csv, s, &change->sides[s], difference ? difference->values[s] : NULL);
    xb_csv_truth(&csv, "simulated", true, simulated);
    xb_csv_truth(&csv, "regression", !difference, xb_is_regression(change->trend));
    for (int s = 0; s < XB_SIDES; s++)
        xb_csv_truth(&csv, s == XB_OLD ? "old_cached" : "new_cached",
                     change->sides[s].cache != XB_CACHE_UNKNOWN,
                     change->sides[s].cache == XB_CACHED);
    xb_sink_put(csv.sink, "\n");
}

void xb_comparison_csv(struct xb_sink *sink, const struct xb_comparison *comparison)
{
    const struct xb_csv row = {.sink = sink};

    write_row((struct xb_csv){.sink = sink, .header = true}, false, &no_change, NULL);
    for (size_t c = 0; c < comparison->change_count; c++)
        write_row(row, comparison->simulated, &comparison->changes[c], NULL);
    for (size_t d = 0; d < comparison->difference_count; d++)
        write_row(row, comparison->simulated, &no_change, &comparison->differences[d]);
}
