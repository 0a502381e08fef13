/* A test's main table of transfers and sums, and the tables of its sub-executors. */
#include <inttypes.h>
#include <stdlib.h>

#include "report/tables/tables.h"

enum { NUMBER, ROUTE, SUB_EXECUTORS, SIZE, RATE, SPREAD, TIME, TRAFFIC, CHECK, OF_PEAK, HOST };

/* A dry run has only the columns that come before RATE. */
#define MEASURED_COLUMNS (~0u << RATE)

/* The widths fit ordinary figures, and add up to a page of 100 as far as "Check". */
static const struct xb_keyed_column text_columns[] = {
    {NUMBER, {"#", XB_RIGHT, 2}},
    {ROUTE, {"Route", XB_LEFT, 16}},
    {SUB_EXECUTORS, {"Sub-executors", XB_LEFT, 13}},
    {SIZE, {"Size", XB_RIGHT, 10}},
    {RATE, {"GB/s", XB_RIGHT, 8}},
    {SPREAD, {"Spread", XB_RIGHT, 6}},
    {TIME, {"Time", XB_RIGHT, 8}},
    {TRAFFIC, {"Traffic GB/s", XB_RIGHT, 12}},
    {CHECK, {"Check", XB_LEFT, 5}},
    {OF_PEAK, {"Of peak", XB_RIGHT, 7}},
    {HOST, {"Host", XB_LEFT, 0}},
};

static const struct xb_keyed_column html_columns[] = {
    {ROUTE, {"Route", XB_LEFT, 0}},      {SUB_EXECUTORS, {"Sub-executors", XB_RIGHT, 0}},
    {SIZE, {"Size", XB_RIGHT, 0}},       {RATE, {"GB/s", XB_RIGHT, 0}},
    {OF_PEAK, {"Of peak", XB_RIGHT, 0}}, {SPREAD, {"Spread", XB_RIGHT, 0}},
    {TIME, {"Time", XB_RIGHT, 0}},       {CHECK, {"Check", XB_LEFT, 0}},
};

/* Puts the cells that say what the transfer is. */
static void put_plan(struct xb_table *table, const struct xb_result *result,
                     const struct xb_test_result *test, size_t index, bool is_html)
{
    const struct xb_transfer *transfer = &test->transfers[index].transfer;
    const uint32_t count = transfer->sub_executors;
    const char *host = xb_host_of(result->machine, transfer->ranks.executor);
    const char *noun = xb_executor_class(transfer->executor.kind)->sub_executor;

    if (!is_html && xb_runs_compute_kernels(transfer->executor.kind))
        noun = xb_setting_of(result, test, "gpu_sub_executor", noun);
    if (xb_moves_blocks(transfer->op) && xb_executor_has(transfer->executor.kind, XB_CAP_BATCHED))
        noun = "batch";
    if (transfer->op == XB_OP_COLLECTIVE)
        noun = "stream";
    xb_table_put(table, NUMBER, "%zu", index);
    xb_table_put(table, ROUTE, "%s", xb_route_words(transfer, is_html, &table->arena))->aside =
        xb_has_ranks(result->machine) ? xb_arena_printf(&table->arena, "on %s", host) : NULL;
    if (count > 0)
        xb_table_put(table, SUB_EXECUTORS, "%" PRIu32 " %s%s", count, noun, xb_plural(count));
    else if (!is_html)
        xb_table_put(table, SUB_EXECUTORS, "to be found");
    xb_table_put(
        table, SIZE, "%s",
        xb_computes(transfer->op, &transfer->options) ? "-" : xb_size_words(transfer->bytes).text);
    xb_table_put(table, HOST, "%s", host);
}

static void put_rate(struct xb_table *table, const struct xb_measure *measure, bool is_cached)
{
    const double rate = xb_summary_or_nan(&measure->gb_per_s).median;

    xb_table_put(table, RATE, "%s", xb_rate_words(rate).text)->is_cached =
        is_cached && !isnan(rate);
}

static void put_times(struct xb_table *table, const struct xb_measure *measure, bool is_html)
{
    const struct xb_summary ns = xb_summary_or_nan(&measure->ns);

    /* In text one sample has no spread, which is not the same as a spread of zero. */
    xb_table_put(table, SPREAD, "%s",
                 xb_percent_words(is_html || ns.count > 1 ? ns.spread : NAN).text);
    xb_table_put(table, TIME, "%s", xb_time_words(ns.median).text);
}

/* HTML has no table of ops, so its column of times shows the latency of an op that has one. */
static void put_latency(struct xb_table *table, const struct xb_transfer_result *row)
{
    const struct xb_op_class *op = xb_op_class(row->transfer.op);
    const double ns = op->has_latency ? xb_latency_ns(row, XB_MEDIAN)
                                      : xb_summary_or_nan(&row->measure.ns).median;

    xb_table_put(table, TIME, "%s%s%s", xb_time_words(ns).text, op->has_latency ? " a " : "",
                 op->has_latency ? op->operation : "")
        ->is_cached = row->cache == XB_CACHED && isnan(xb_measure_rate(&row->measure, XB_MEDIAN));
}

/* Likewise, its column of sizes shows the blocks of a gather or a scatter, and their rate. */
static void put_blocks(struct xb_table *table, const struct xb_transfer_result *row)
{
    const uint64_t block_bytes = (uint64_t)row->transfer.options.blocks.block_bytes;

    xb_table_put(table, SIZE, "%" PRIu64 " x %s", row->transfer.bytes / block_bytes,
                 xb_size_words(block_bytes).text)
        ->aside =
        xb_arena_printf(&table->arena, "%s blocks/s", xb_whole_words(xb_blocks_per_s(row)).text);
}

static void add_transfer(struct xb_table *table, const struct xb_result *result,
                         const struct xb_test_result *test, size_t index, bool is_html)
{
    static const char *const checks[] = {
        [XB_NOT_CHECKED] = "-", [XB_VERIFIED] = "ok", [XB_WRONG] = "WRONG"};
    const struct xb_transfer_result *row = &test->transfers[index];
    const double of_peak = xb_fraction_of_peak(result->machine, row);

    xb_table_row(table);
    put_plan(table, result, test, index, is_html);
    put_rate(table, &row->measure, row->cache == XB_CACHED);
    put_times(table, &row->measure, is_html);
    if (is_html)
        put_latency(table, row);
    if (is_html && isfinite(xb_blocks_per_s(row)))
        put_blocks(table, row);
    /* HTML has no table of ops to give it. */
    if (is_html && row->gflop_per_s.count > 0)
        xb_table_put(table, RATE, "%s GFLOP/s", xb_rate_words(row->gflop_per_s.median).text);
    xb_table_put(table, TRAFFIC, "%s", xb_rate_words(xb_traffic_gb_per_s(row)).text);
    xb_table_put(table, CHECK, "%s", checks[row->verdict])->status =
        row->verdict == XB_WRONG ? "fail" : "";
    if (is_html || isfinite(of_peak))
        xb_table_put(table, OF_PEAK, "%s", xb_percent_words(of_peak).text);
}

static void add_sample(struct xb_table *table, const char *label, uint64_t number, double bytes,
                       double ns)
{
    xb_table_row(table);
    xb_table_put(table, ROUTE, "  %s%" PRIu64, label, number);
    xb_table_put(table, RATE, "%s", xb_rate_words(bytes / ns).text);
    xb_table_put(table, TIME, "%s", xb_time_words(ns).text);
}

static void add_percentiles(struct xb_table *table, const struct xb_display *display,
                            const struct xb_measure *measure)
{
    if (!xb_is_measured(measure))
        return;

    /* If the bytes vary between iterations, a percentile of the times has no rate. */
    const double bytes = measure->samples_bytes ? NAN : xb_known((double)measure->bytes);
    double *times = xb_percentiles_ns(measure, display);

    table->arena.failed |= !times;
    for (size_t p = 0; times && p < display->percentiles.count; p++)
        add_sample(table, "time p", (uint64_t)display->percentiles.items[p], bytes, times[p]);
    free(times);
}

static void add_samples(struct xb_table *table, const struct xb_display *display,
                        const struct xb_transfer_result *row)
{
    struct xb_sample sample = {0};

    add_percentiles(table, display, &row->measure);
    while (display->show_iterations && xb_next_sample(row, &sample))
        add_sample(table, sample.warm_up ? "warm-up " : "iteration ", sample.number, sample.bytes,
                   sample.ns);
}

/* Completes the row of an executor or of the total, and adds its percentiles. */
static void finish_sum(struct xb_table *table, const struct xb_display *display,
                       const struct xb_measure *measure, bool is_cached)
{
    xb_table_put(table, SIZE, "%s", measure->bytes > 0 ? xb_size_words(measure->bytes).text : "-");
    put_rate(table, measure, is_cached);
    put_times(table, measure, false);
    add_percentiles(table, display, measure);
}

/* An executor with one transfer gets no row, which would only repeat the transfer's. */
static void add_executor(struct xb_table *table, const struct xb_result *result,
                         const struct xb_test_result *test, const struct xb_executor_result *row)
{
    size_t count = 0;
    bool is_cached = false;

    for (size_t t = 0; t < test->transfer_count; t++) {
        if (xb_executor_row_has(row, &test->transfers[t].transfer) &&
            test->transfers[t].transfer.op != XB_OP_LOAD) {
            count++;
            is_cached |= test->transfers[t].cache == XB_CACHED;
        }
    }
    if (count < 2)
        return;
    xb_table_row(table);
    xb_table_put(table, ROUTE, "Executor %s%s",
                 xb_has_ranks(result->machine) ? xb_rank_span_name(row->rank, row->rank).text : "",
                 xb_executor_name(row->executor).text);
    xb_table_put(table, SUB_EXECUTORS, "%zu transfers", count);
    finish_sum(table, &result->display, &row->measure, is_cached);
}

static void add_text_sums(struct xb_table *table, const struct xb_result *result,
                          const struct xb_test_result *test)
{
    const bool is_cached = xb_test_cache(test) == XB_CACHED;

    table->rule_is_due = test->transfer_count > 1;
    for (size_t e = 0; e < test->executor_count; e++)
        add_executor(table, result, test, &test->executors[e]);
    xb_table_row(table);
    xb_table_put(table, ROUTE, "Wall-clock total");
    if (test->transfer_count > 1 && isfinite(test->overlap))
        xb_table_put(table, SUB_EXECUTORS, "%s overlap", xb_percent_words(test->overlap).text);
    finish_sum(table, &result->display, &test->aggregate, is_cached);
    table->legend = is_cached ? XB_CACHED_LEGEND_LINE : NULL;
}

static void add_html_total(struct xb_table *table, const struct xb_test_result *test)
{
    const double rate = xb_measure_rate(&test->aggregate, XB_MEDIAN);

    xb_table_row(table);
    xb_table_put(table, ROUTE, "Wall-clock total")->span = 3;
    xb_table_put(table, RATE, "%s", xb_rate_words(rate).text)->is_cached =
        xb_test_cache(test) == XB_CACHED;
    xb_table_put(table, OF_PEAK, "%s", "")->span = 4;
}

static bool has_figures(const struct xb_test_result *test)
{
    for (size_t t = 0; t < test->transfer_count; t++)
        if (xb_is_measured(&test->transfers[t].measure) ||
            test->transfers[t].verdict != XB_NOT_CHECKED)
            return true;
    return false;
}

static unsigned omitted_in_text(const struct xb_result *result, const struct xb_test_result *test)
{
    unsigned omitted = 1u << OF_PEAK | (xb_has_ranks(result->machine) ? 0 : 1u << HOST);

    for (size_t t = 0; t < test->transfer_count; t++)
        if (isfinite(xb_fraction_of_peak(result->machine, &test->transfers[t])))
            omitted &= ~(1u << OF_PEAK);
    return result->kind == XB_RESULT_DRY_RUN ? MEASURED_COLUMNS : omitted;
}

struct xb_table xb_transfer_table(const struct xb_result *result, const struct xb_test_result *test,
                                  size_t most, enum xb_table_format format)
{
    const bool is_html = format == XB_FOR_HTML;
    const bool in_detail = !is_html && result->kind != XB_RESULT_DRY_RUN;
    struct xb_table table = {.row_kind = "transfer"};

    if (in_detail && !has_figures(test))
        return table;
    if (is_html)
        xb_table_add_keyed_columns(&table, html_columns, XB_COUNT(html_columns), 0);
    else
        xb_table_add_keyed_columns(&table, text_columns, XB_COUNT(text_columns),
                                   omitted_in_text(result, test));
    for (size_t t = 0; t < XB_LESSER(test->transfer_count, most); t++) {
        add_transfer(&table, result, test, t, is_html);
        if (in_detail)
            add_samples(&table, &result->display, &test->transfers[t]);
    }
    table.row_kind = NULL;
    if (in_detail)
        add_text_sums(&table, result, test);
    else if (is_html && test->transfer_count > 1 && xb_is_measured(&test->aggregate))
        add_html_total(&table, test);
    return table;
}

struct xb_table xb_probe_table(const struct xb_test_result *test)
{
    static const struct xb_column columns[] = {{"Sub-executors", XB_RIGHT, 0},
                                               {"GB/s", XB_RIGHT, 8}};
    struct xb_table table =
        xb_table_start("  Search for the best count", columns, XB_COUNT(columns));

    for (size_t p = 0; p < test->probe_count; p++) {
        xb_table_row(&table);
        xb_table_cell(&table, "%" PRIu32, test->probes[p].sub_executors);
        xb_table_cell(&table, "%s", xb_rate_words(test->probes[p].gb_per_s).text);
    }
    return table;
}

static void add_sub_executor(struct xb_table *table, uint32_t index,
                             const struct xb_sub_executor_record *record)
{
    xb_table_row(table);
    xb_table_cell(table, "%" PRIu32, index);
    if (record->interleaved) {
        xb_table_cell(table, "-");
        xb_table_cell(table, "interleaved");
    } else {
        xb_table_cell(table, "%" PRIu64, record->part.offset);
        xb_table_cell(table, "%" PRIu64, record->part.bytes);
    }
    xb_table_cell(table, "%s", xb_whole_words(record->unit < 0 ? NAN : (double)record->unit).text);
    xb_table_cell(table, "%s", xb_whole_words(record->slot < 0 ? NAN : (double)record->slot).text);
    xb_table_cell(table, "%s", xb_time_words(record->busy.start_ns).text);
    xb_table_cell(table, "%s", xb_time_words(record->busy.end_ns).text);
}

static const char *unit_title(enum xb_executor_kind kind)
{
    if (xb_executor_has(kind, XB_CAP_THREADS))
        return "CPU";
    /* A network's executor has no units, but its empty column has this title too. */
    return xb_executor_on(kind, XB_DEVICE_GPU) || xb_executor_has(kind, XB_CAP_NETWORK) ? "SM/CU"
                                                                                        : "Unit";
}

struct xb_table xb_sub_executor_table(const struct xb_test_result *test, size_t transfer)
{
    const struct xb_transfer_result *row = &test->transfers[transfer];
    const struct xb_column columns[] = {
        {"Sub-executor", XB_RIGHT, 0}, {"Offset", XB_RIGHT, 11},
        {"Bytes", XB_RIGHT, 11},       {unit_title(row->transfer.executor.kind), XB_RIGHT, 5},
        {"Slot", XB_RIGHT, 0},         {"Start", XB_RIGHT, 8},
        {"End", XB_RIGHT, 8},
    };
    struct xb_table table = {0};

    if (!row->sub_executor_records)
        return table;
    table.title = xb_arena_printf(&table.arena, "  Shares of transfer %zu%s%s", transfer,
                                  row->kernel ? ": " : "", row->kernel ? row->kernel : "");
    xb_table_add_columns(&table, columns, XB_COUNT(columns));
    for (uint32_t s = 0; s < row->transfer.sub_executors; s++)
        add_sub_executor(&table, s, &row->sub_executor_records[s]);
    return table;
}
