/* A soak in text: a row for each test, with a bar for each bucket. */
#include <inttypes.h>

#include "report/common/figures.h"
#include "report/common/words.h"
#include "report/tables/table.h"
#include "report/text/text.h"

/* From 0 to the test's highest figure, so that noise does not look like a trend. */
static const char *bar_for(const struct xb_soak_bucket *bucket, double highest)
{
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const size_t levels = XB_COUNT(bars);

    if (bucket->failures > 0)
        return "!";
    if (bucket->measured == 0)
        return "-";
    return bars[(size_t)fmin(fmax(round(bucket->mean / highest * (double)levels), 1),
                             (double)levels) -
                1];
}

static void add_figure(struct xb_table *table, const struct xb_test_result *test, double figure)
{
    const char *mark = xb_cached_mark(xb_test_cache(test) == XB_CACHED && !isnan(figure));

    if (test->soak->is_latency || isnan(figure))
        xb_table_cell(table, "%s%s", mark, xb_time_words(figure).text);
    else
        xb_table_cell(table, "%s%s GB/s", mark, xb_rate_words(figure).text);
}

static void add_row(struct xb_table *table, size_t index, const struct xb_test_result *test)
{
    const struct xb_soak_series *series = test->soak;
    struct xb_text bars = {0};
    double highest = NAN;

    for (size_t b = 0; b < series->bucket_count; b++)
        highest = fmax(highest, series->buckets[b].mean);
    for (size_t b = 0; b < series->bucket_count; b++)
        xb_text_printf(&bars, "%s", bar_for(&series->buckets[b], highest));
    xb_table_row(table);
    xb_table_cell(table, "%zu", index + 1);
    xb_table_cell(table, "%" PRIu64, series->whole.rounds);
    xb_table_cell(table, "%" PRIu64, series->whole.rounds - series->whole.failures);
    add_figure(table, test, series->whole.lowest);
    add_figure(table, test, series->whole.mean);
    add_figure(table, test, series->whole.highest);
    xb_table_cell(table, "%s", xb_text_string(&bars));
    xb_sink_release(table->sink, &bars);
}

void xb_text_soak(struct xb_sink *sink, const struct xb_result *result)
{
    /* It counts passes, since scripts search a good run's output for "fail". */
    static const struct xb_column columns[] = {
        {"Test", XB_RIGHT, 0},     {"Rounds", XB_RIGHT, 0}, {"Passed", XB_RIGHT, 0},
        {"Lowest", XB_RIGHT, 0},   {"Mean", XB_RIGHT, 0},   {"Highest", XB_RIGHT, 0},
        {"Over time", XB_LEFT, 0},
    };
    const struct xb_soak_report *soak = result->soak;
    struct xb_table table = {.sink = sink, .borders = result->display.show_borders};

    if (!soak || soak->rounds == 0)
        return;
    xb_sink_put(sink, "\n");
    xb_sink_line(sink,
                 "Soak%s: %" PRIu64 " round%s in %.1f s of %s s; the figures above are round 1's",
                 xb_simulation_mark(result), soak->rounds, xb_plural(soak->rounds),
                 result->elapsed_s, xb_real_token(soak->planned_s).text);
    xb_table_add_columns(&table, columns, XB_COUNT(columns));
    for (size_t t = 0; t < result->test_count; t++)
        if (result->tests[t].soak)
            add_row(&table, t, &result->tests[t]);
    xb_table_finish(&table);
    if (soak->first_failure.round > 0 && soak->failed_test < result->test_count)
        xb_sink_line(sink, "  First failure: test %zu, %s", soak->failed_test + 1,
                     result->tests[soak->failed_test].reason);
}
