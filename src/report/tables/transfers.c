/* A test's main table: a row for each transfer, for executors that run several, and the total. */
#include <inttypes.h>
#include <stdlib.h>

#include "analysis/peaks.h"
#include "report/common/figures.h"
#include "report/common/words.h"
#include "report/text/text.h"

/* The widths fit ordinary figures, and together 100 columns but for the last. */
static const struct xb_column columns[] = {
    {"#", XB_RIGHT, 2},       {"Route", XB_LEFT, 16},         {"Sub-executors", XB_LEFT, 13},
    {"Size", XB_RIGHT, 10},   {"GB/s", XB_RIGHT, 8},          {"Spread", XB_RIGHT, 6},
    {"Time", XB_RIGHT, 8},    {"Traffic GB/s", XB_RIGHT, 12}, {"Check", XB_LEFT, 5},
    {"Of peak", XB_RIGHT, 7},
};

static const struct xb_column host_column = {"Host", XB_LEFT, 0};

/* The columns that say what a transfer is, before those that say how it went. */
#define PLANNED_COLUMNS 4

static const char *sub_executor_word(const struct xb_result *result,
                                     const struct xb_test_result *test, enum xb_executor_kind kind)
{
    const char *word = xb_executor_class(kind)->sub_executor;

    return kind == XB_EXECUTOR_GPU ? xb_setting_of(result, test, "gpu_sub_executor", word) : word;
}

static void start_transfer_row(struct xb_table *table, const struct xb_result *result,
                               const struct xb_test_result *test, size_t index)
{
    const struct xb_transfer *transfer = &test->transfers[index].transfer;
    const uint32_t count = transfer->sub_executors;
    struct xb_text route = {0};

    xb_print_route(&route, transfer);
    xb_table_row(table);
    xb_table_cell(table, "%zu", index);
    xb_table_cell(table, "%s", xb_text_string(&route));
    xb_sink_release(table->sink, &route);
    if (count == 0)
        xb_table_cell(table, "to be found");
    else
        xb_table_cell(table, "%" PRIu32 " %s%s", count,
                      sub_executor_word(result, test, transfer->executor.kind), xb_plural(count));
    xb_table_cell(table, "%s", xb_size_words(transfer->bytes).text);
}

static void add_figures(struct xb_table *table, const struct xb_measure *measure, bool is_cached)
{
    const struct xb_summary ns = xb_summary_or_nan(&measure->ns);
    const double rate = xb_summary_or_nan(&measure->gb_per_s).median;

    xb_table_cell(table, "%s%s", xb_cached_mark(is_cached && !isnan(rate)),
                  xb_rate_words(rate).text);
    /* One sample has no spread, which is not the same as a spread of nothing. */
    xb_table_cell(table, "%s", xb_percent_words(ns.count > 1 ? ns.spread : NAN).text);
    xb_table_cell(table, "%s", xb_time_words(ns.median).text);
}

static void add_sample_row(struct xb_table *table, const char *label, uint64_t number, double bytes,
                           double ns)
{
    xb_table_row(table);
    xb_table_skip(table, 1);
    xb_table_cell(table, "  %s%" PRIu64, label, number);
    xb_table_skip(table, PLANNED_COLUMNS - 2);
    xb_table_cell(table, "%s", xb_rate_words(bytes / ns).text);
    xb_table_skip(table, 1);
    xb_table_cell(table, "%s", xb_time_words(ns).text);
}

static void add_percentile_rows(struct xb_table *table, const struct xb_display *display,
                                const struct xb_measure *measure)
{
    if (!xb_is_measured(measure))
        return;

    /* If bytes vary, a percentile of the times has no rate. */
    const double bytes = measure->samples_bytes ? NAN : xb_known((double)measure->bytes);
    double *times = xb_percentiles_ns(measure, display);

    table->sink->out_of_memory |= !times;
    for (size_t p = 0; times && p < display->percentiles.count; p++)
        add_sample_row(table, "time p", (uint64_t)display->percentiles.items[p], bytes, times[p]);
    free(times);
}

static void add_transfer(struct xb_table *table, const struct xb_result *result,
                         const struct xb_test_result *test, size_t index, bool with_shares)
{
    static const char *const verdicts[] = {
        [XB_NOT_CHECKED] = "-", [XB_VERIFIED] = "ok", [XB_WRONG] = "WRONG"};
    const struct xb_display *display = &result->display;
    const struct xb_transfer_result *transfer = &test->transfers[index];
    const struct xb_measure *measure = &transfer->measure;

    start_transfer_row(table, result, test, index);
    add_figures(table, measure, transfer->cache == XB_CACHED);
    xb_table_cell(table, "%s", xb_rate_words(xb_traffic_gb_per_s(transfer)).text);
    xb_table_cell(table, "%s", verdicts[transfer->verdict]);
    if (isfinite(xb_fraction_of_peak(result->machine, transfer)))
        xb_table_cell(table, "%s",
                      xb_percent_words(xb_fraction_of_peak(result->machine, transfer)).text);
    else if (with_shares)
        xb_table_skip(table, 1);
    if (xb_has_ranks(result->machine))
        xb_table_cell(table, "%s", xb_host_of(result->machine, transfer->transfer.ranks.executor));
    add_percentile_rows(table, display, measure);
    for (struct xb_sample sample = {0};
         display->show_iterations && xb_next_sample(transfer, &sample);)
        add_sample_row(table, sample.warm_up ? "warm-up " : "iteration ", sample.number,
                       sample.bytes, sample.ns);
}

static void add_sum(struct xb_table *table, const struct xb_display *display, const char *label,
                    const char *remark, const struct xb_measure *measure, bool is_cached)
{
    xb_table_row(table);
    xb_table_skip(table, 1);
    xb_table_cell(table, "%s", label);
    xb_table_cell(table, "%s", remark);
    xb_table_cell(table, "%s", measure->bytes > 0 ? xb_size_words(measure->bytes).text : "-");
    add_figures(table, measure, is_cached);
    add_percentile_rows(table, display, measure);
}

static void add_executor(struct xb_table *table, const struct xb_result *result,
                         const struct xb_test_result *test, const struct xb_executor_result *row)
{
    size_t count = 0;
    bool is_cached = false;
    char label[48];
    char remark[48];

    for (size_t t = 0; t < test->transfer_count; t++) {
        if (xb_executes(row, &test->transfers[t].transfer)) {
            count++;
            is_cached |= test->transfers[t].cache == XB_CACHED;
        }
    }
    if (count < 2)
        return;
    xb_format(label, sizeof label, "Executor %s%s",
              xb_has_ranks(result->machine) ? xb_rank_span_name(row->rank, row->rank).text : "",
              xb_executor_name(row->executor).text);
    xb_format(remark, sizeof remark, "%zu transfers", count);
    add_sum(table, &result->display, label, remark, &row->measure, is_cached);
}

static void add_total(struct xb_table *table, const struct xb_display *display,
                      const struct xb_test_result *test)
{
    char remark[48] = "";

    if (test->transfer_count > 1 && isfinite(test->overlap))
        xb_format(remark, sizeof remark, "%s overlap", xb_percent_words(test->overlap).text);
    add_sum(table, display, "Wall-clock total", remark, &test->aggregate,
            xb_test_cache(test) == XB_CACHED);
}

static bool has_findings(const struct xb_test_result *test)
{
    for (size_t t = 0; t < test->transfer_count; t++)
        if (xb_is_measured(&test->transfers[t].measure) ||
            test->transfers[t].verdict != XB_NOT_CHECKED)
            return true;
    return false;
}

static bool has_shares(const struct xb_result *result, const struct xb_test_result *test)
{
    for (size_t t = 0; t < test->transfer_count; t++)
        if (isfinite(xb_fraction_of_peak(result->machine, &test->transfers[t])))
            return true;
    return false;
}

void xb_text_measurements(struct xb_sink *sink, const struct xb_result *result,
                          const struct xb_test_result *test)
{
    const struct xb_display *display = &result->display;
    struct xb_table table = {.sink = sink, .borders = display->show_borders};
    const bool with_shares = has_shares(result, test);

    if (!has_findings(test))
        return;
    xb_table_add_columns(&table, columns, XB_COUNT(columns) - !with_shares);
    if (xb_has_ranks(result->machine))
        xb_table_add_columns(&table, &host_column, 1);
    for (size_t t = 0; t < test->transfer_count; t++)
        add_transfer(&table, result, test, t, with_shares);
    if (test->transfer_count > 1)
        xb_table_rule(&table);
    for (size_t e = 0; e < test->executor_count; e++)
        add_executor(&table, result, test, &test->executors[e]);
    add_total(&table, display, test);
    xb_table_finish(&table);
    if (xb_test_cache(test) == XB_CACHED)
        xb_sink_line(sink, "  " XB_CACHED_LEGEND);
}

void xb_text_planned(struct xb_sink *sink, const struct xb_result *result,
                     const struct xb_test_result *test)
{
    struct xb_table table = {.sink = sink, .borders = result->display.show_borders};

    if (test->transfer_count == 0)
        return;
    xb_table_add_columns(&table, columns, PLANNED_COLUMNS);
    for (size_t t = 0; t < test->transfer_count; t++)
        start_transfer_row(&table, result, test, t);
    xb_table_finish(&table);
}
