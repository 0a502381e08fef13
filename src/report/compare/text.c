/* A comparison as text. */
#include "report/text/text.h"
#include "report/compare/compare.h"

static const char *const trends[XB_TRENDS] = {
    "REGRESSED", "BROKEN", "GONE",         "worse",       "cannot tell", "same",
    "better",    "fixed",  "not compared", "only in old", "only in new",
};

static const char *mark_of(const struct xb_comparison *comparison)
{
    return comparison->simulated ? " [simulated]" : "";
}

static void write_run(struct xb_sink *sink, const char *title, const struct xb_compared_run *run)
{
    xb_sink_line(sink, "%s  %s%s%s, %s%s%s", title, run->started_utc, run->host ? " on " : "",
                 run->host ? run->host : "", xb_outcome_name(run->outcome), run->reason ? ": " : "",
                 run->reason ? run->reason : "");
}

static void write_differences(struct xb_sink *sink, const struct xb_comparison *comparison)
{
    static const struct xb_column columns[] = {
        {"Area", XB_LEFT, 0}, {"What", XB_LEFT, 0}, {"Old", XB_LEFT, 0}, {"New", XB_LEFT, 0}};
    struct xb_table table = {.title = "Differences"};

    xb_table_add_columns(&table, columns, XB_COUNT(columns));
    for (size_t d = 0; d < comparison->difference_count; d++) {
        const struct xb_difference *difference = &comparison->differences[d];

        xb_table_row(&table);
        xb_table_cell(&table, "%s", difference->area);
        xb_table_cell(&table, "%s", difference->key);
        for (int s = 0; s < XB_SIDES; s++)
            xb_table_cell(&table, "%s", difference->values[s][0] ? difference->values[s] : "-");
    }
    xb_text_table(sink, table);
}

static void add_figure(struct xb_table *table, const struct xb_change *change)
{
    const struct xb_change_side *sides = change->sides;

    xb_table_row(table);
    if (sides[XB_OLD].test == sides[XB_NEW].test)
        xb_table_cell(table, "%zu", sides[XB_OLD].test);
    else
        xb_table_cell(table, "%zu/%zu", sides[XB_OLD].test, sides[XB_NEW].test);
    xb_table_cell(table, "%s", change->subject);
    for (int s = 0; s < XB_SIDES; s++) {
        const char *mark = xb_cached_mark(sides[s].cache == XB_CACHED);

        if (sides[s].cache == XB_CACHED)
            table->legend = XB_CACHED_LEGEND_LINE;
        if (change->quantity == XB_QUANTITY_RATE)
            xb_table_cell(table, "%s%s GB/s", mark, xb_rate_words(sides[s].median).text);
        else
            xb_table_cell(table, "%s%s", mark, xb_time_words(sides[s].median).text);
    }
    xb_table_cell(table, "%+.1f%%", 100 * change->change);
    xb_table_cell(table, "%+.1f to %+.1f%%", 100 * change->low, 100 * change->high);
    xb_table_cell(table, "%s", trends[change->trend]);
}

static void write_figures(struct xb_sink *sink, const struct xb_comparison *comparison)
{
    static const struct xb_column columns[] = {
        {"Test", XB_RIGHT, 0},   {"Transfer", XB_LEFT, 0}, {"Old", XB_RIGHT, 0},
        {"New", XB_RIGHT, 0},    {"Change", XB_RIGHT, 0},  {"Interval", XB_RIGHT, 0},
        {"Verdict", XB_LEFT, 0},
    };
    struct xb_table table = {0};

    table.title = xb_arena_printf(&table.arena, "Medians%s", mark_of(comparison));
    xb_table_add_columns(&table, columns, XB_COUNT(columns));
    for (size_t c = 0; c < comparison->change_count; c++)
        if (comparison->changes[c].quantity != XB_QUANTITY_STATUS)
            add_figure(&table, &comparison->changes[c]);
    xb_text_table(sink, table);
}

static void write_status(struct xb_sink *sink, const struct xb_comparison *comparison,
                         const struct xb_change *change)
{
    const char *trend = trends[change->trend];
    const bool is_in_new = change->sides[XB_NEW].test > 0;
    const struct xb_change_side *side = &change->sides[is_in_new ? XB_NEW : XB_OLD];

    if (side->test == 0 && change->subject)
        xb_sink_line(sink, "%s: %s", trend, change->subject);
    else if (side->test == 0)
        xb_sink_line(sink, "%s: the run as a whole, %s", trend,
                     xb_outcome_name(comparison->runs[XB_NEW].outcome));
    else if (change->subject)
        xb_sink_line(sink, "%s: %s, of test %zu (%s)", trend, change->subject, side->test,
                     side->name);
    else if (change->trend == XB_TREND_GONE && !is_in_new)
        xb_sink_line(sink, "%s: test %zu (%s), only in old", trend, side->test, side->name);
    else
        xb_sink_line(sink, "%s: test %zu (%s), %s%s%s", trend, side->test, side->name,
                     xb_outcome_name(side->outcome), side->reason ? ": " : "",
                     side->reason ? side->reason : "");
}

static void write_statuses(struct xb_sink *sink, const struct xb_comparison *comparison)
{
    const char *gap = "\n";

    for (size_t c = 0; c < comparison->change_count; c++) {
        if (comparison->changes[c].quantity != XB_QUANTITY_STATUS)
            continue;
        xb_sink_put(sink, gap);
        write_status(sink, comparison, &comparison->changes[c]);
        gap = "";
    }
}

static void write_verdict(struct xb_sink *sink, const struct xb_comparison *comparison)
{
    const size_t regressions = xb_comparison_regression_count(comparison);
    struct xb_text counts = {0};

    for (int trend = 0; trend < XB_TRENDS; trend++)
        if (comparison->counts[trend] > 0)
            xb_text_printf(&counts, "%s %zu %s", counts.length > 0 ? "," : ":",
                           comparison->counts[trend], trends[trend]);
    xb_sink_put(sink, "\n");
    xb_sink_line(sink, "%zu test%s matched%s.", comparison->matched_tests,
                 xb_plural(comparison->matched_tests), xb_text_string(&counts));
    xb_sink_release(sink, &counts);
    if (comparison->reason)
        xb_sink_line(sink, "Cannot tell%s: %s.", mark_of(comparison), comparison->reason);
    else
        xb_sink_line(sink, "%zu regression%s at a threshold of %g%%%s.", regressions,
                     xb_plural(regressions), 100 * comparison->threshold, mark_of(comparison));
}

void xb_comparison_text(struct xb_sink *sink, const struct xb_comparison *comparison)
{
    write_run(sink, "Old", &comparison->runs[XB_OLD]);
    write_run(sink, "New", &comparison->runs[XB_NEW]);
    write_differences(sink, comparison);
    write_figures(sink, comparison);
    write_statuses(sink, comparison);
    write_verdict(sink, comparison);
}
