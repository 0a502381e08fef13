/* A comparison as text: what regressed, how the runs differ, and a count of the rest. */
#include "report/text/text.h"

#include <stdlib.h>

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
        if (xb_is_rate(change->quantity))
            xb_table_cell(table, "%s%s %s", mark, xb_rate_words(sides[s].median).text,
                          change->quantity == XB_QUANTITY_FLOPS ? "GFLOP/s" : "GB/s");
        else
            xb_table_cell(table, "%s%s", mark, xb_time_words(sides[s].median).text);
    }
    xb_table_cell(table, "%+.1f%%", 100 * change->change);
    xb_table_cell(table, "%+.1f to %+.1f%%", 100 * change->low, 100 * change->high);
    xb_table_cell(table, "%s", trends[change->trend]);
}

/* Changes in the order in which they are listed. */
struct listing {
    const struct xb_change **items;
    size_t count;
};

static void write_figures(struct xb_sink *sink, const struct xb_comparison *comparison,
                          const char *title, struct listing listing)
{
    static const struct xb_column columns[] = {
        {"Test", XB_RIGHT, 0},   {"Transfer", XB_LEFT, 0}, {"Old", XB_RIGHT, 0},
        {"New", XB_RIGHT, 0},    {"Change", XB_RIGHT, 0},  {"Interval", XB_RIGHT, 0},
        {"Verdict", XB_LEFT, 0},
    };
    struct xb_table table = {0};

    table.title = xb_arena_printf(&table.arena, "%s%s", title, mark_of(comparison));
    xb_table_add_columns(&table, columns, XB_COUNT(columns));
    for (size_t c = 0; c < listing.count; c++)
        if (listing.items[c]->quantity != XB_QUANTITY_STATUS)
            add_figure(&table, listing.items[c]);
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

static void write_statuses(struct xb_sink *sink, const struct xb_comparison *comparison,
                           struct listing listing)
{
    const char *gap = "\n";

    for (size_t c = 0; c < listing.count; c++) {
        if (listing.items[c]->quantity != XB_QUANTITY_STATUS)
            continue;
        xb_sink_put(sink, gap);
        write_status(sink, comparison, listing.items[c]);
        gap = "";
    }
}

/* How many times longer the work takes now, which puts rates and latencies on one scale. */
static double slowdown_of(const struct xb_change *change)
{
    if (change->quantity == XB_QUANTITY_STATUS)
        return INFINITY;
    return xb_is_rate(change->quantity) ? 1 / (1 + change->change) : 1 + change->change;
}

static int worst_first(const void *left, const void *right)
{
    const struct xb_change *a = *(const struct xb_change *const *)left;
    const struct xb_change *b = *(const struct xb_change *const *)right;

    if (slowdown_of(a) != slowdown_of(b))
        return slowdown_of(a) > slowdown_of(b) ? -1 : 1;
    return (a > b) - (a < b);
}

enum part { REGRESSIONS, UNCLEAR, OTHERS, PARTS };

static enum part part_of(const struct xb_change *change)
{
    if (xb_is_regression(change->trend))
        return REGRESSIONS;
    return change->trend == XB_TREND_CANNOT_TELL ? UNCLEAR : OTHERS;
}

static struct listing list_part(const struct xb_comparison *comparison, enum part part,
                                struct xb_arena *arena)
{
    struct listing listing = {
        (const struct xb_change **)xb_arena_alloc(arena, comparison->change_count, sizeof(void *)),
        0};

    for (size_t c = 0; listing.items && c < comparison->change_count; c++)
        if (part_of(&comparison->changes[c]) == part)
            listing.items[listing.count++] = &comparison->changes[c];
    if (listing.count > 0 && part != OTHERS)
        qsort((void *)listing.items, listing.count, sizeof(void *), worst_first);
    return listing;
}

/* Returns how many changes it left out. Unclear losses are listed if they leave no verdict. */
static size_t write_changes(struct xb_sink *sink, const struct xb_comparison *comparison)
{
    static const char *const titles[PARTS] = {"Medians that regressed, worst first",
                                              "Medians whose loss may be noise", "Medians"};
    size_t left_out = comparison->change_count;

    for (enum part part = REGRESSIONS; part < PARTS; part++) {
        if (!comparison->show_details && part > (comparison->reason ? UNCLEAR : REGRESSIONS))
            break;

        const struct listing listing = list_part(comparison, part, &sink->arena);

        write_statuses(sink, comparison, listing);
        write_figures(sink, comparison, titles[part], listing);
        left_out -= listing.count;
    }
    return left_out;
}

static void write_verdict(struct xb_sink *sink, const struct xb_comparison *comparison,
                          size_t left_out)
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
    if (left_out > 0)
        xb_sink_line(sink, "--show-details lists the %zu row%s left out here.", left_out,
                     xb_plural(left_out));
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

    const size_t left_out = write_changes(sink, comparison);

    write_differences(sink, comparison);
    write_verdict(sink, comparison, left_out);
}
