/* What a test's main table leaves out: each transfer's op, its latency, counts and steps. */
#include <inttypes.h>
#include <string.h>

#include "report/common/figures.h"
#include "report/common/words.h"
#include "report/text/text.h"
#include "settings/op_options.h"

enum { LONGEST_BAR = 40 };

static const struct xb_column time_columns[] = {
    {"Median", XB_RIGHT, 8}, {"Mean", XB_RIGHT, 8}, {"p99", XB_RIGHT, 8}};

static void start_row(struct xb_table *table, const struct xb_transfer *transfer, size_t index)
{
    struct xb_text options = {0};

    xb_print_options(&options, transfer, false);
    xb_table_row(table);
    xb_table_cell(table, "%zu", index);
    xb_table_cell(table, "%s%s%s", xb_op_name(transfer->op), options.length > 0 ? " " : "",
                  xb_text_string(&options));
    xb_sink_release(table->sink, &options);
}

static void add_count(struct xb_table *table, uint64_t count)
{
    if (count > 0)
        xb_table_cell(table, "%" PRIu64, count);
    else
        xb_table_cell(table, "-");
}

static void add_times(struct xb_table *table, const struct xb_transfer_result *row, size_t step)
{
    struct xb_distribution times;

    table->sink->out_of_memory |= !xb_op_times(row, step, &times);
    xb_table_cell(table, "%s%s", xb_cached_mark(row->cache == XB_CACHED && times.count > 0),
                  xb_time_words(times.median).text);
    xb_table_cell(table, "%s", xb_time_words(times.mean).text);
    xb_table_cell(table, "%s", xb_time_words(times.p99).text);
}

static void add_clock(struct xb_table *table, const struct xb_counts *counts)
{
    struct xb_text throttles = {0};

    xb_print_known_throttles(&throttles, counts);
    add_count(table, (uint64_t)counts->clock_mhz);
    xb_table_cell(table, "%s", throttles.length > 0 ? xb_text_string(&throttles) : "-");
    xb_sink_release(table->sink, &throttles);
}

/* The columns that some transfer of a test has a figure for. */
struct needs {
    bool table;
    bool operations;
    bool latency;
    bool cycles;
    bool clock;
};

static struct needs needs_of(const struct xb_test_result *test)
{
    struct needs needs = {0};

    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_transfer_result *row = &test->transfers[t];
        const struct xb_counts counts = xb_typical_counts(row);
        const bool is_access = row->transfer.op == XB_OP_ACCESS;

        needs.table |= row->transfer.op != XB_OP_STREAM;
        needs.operations |= counts.operations > 0;
        needs.latency |= row->latency_ns.count > 0;
        needs.cycles |= is_access && counts.cycles > 0;
        needs.clock |= is_access && counts.clock_mhz > 0;
    }
    return needs;
}

static void write_ops(struct xb_sink *sink, const struct xb_display *display,
                      const struct xb_test_result *test)
{
    static const struct xb_column first[] = {
        {"#", XB_RIGHT, 2}, {"Op", XB_LEFT, 16}, {"Operations", XB_RIGHT, 0}};
    static const struct xb_column last[] = {
        {"Cycles", XB_RIGHT, 0}, {"MHz", XB_RIGHT, 0}, {"Throttle reasons", XB_LEFT, 0}};
    const struct needs needs = needs_of(test);
    struct xb_table table = {.sink = sink, .borders = display->show_borders};

    if (!needs.table)
        return;
    xb_sink_put(sink, "\n");
    xb_table_add_columns(&table, first, needs.operations ? 3 : 2);
    if (needs.latency) {
        xb_table_add_columns(&table, &(struct xb_column){"Median latency", XB_RIGHT, 0}, 1);
        xb_table_add_columns(&table, time_columns + 1, 2);
    }
    if (needs.cycles)
        xb_table_add_columns(&table, last, 1);
    if (needs.clock)
        xb_table_add_columns(&table, last + 1, 2);
    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_transfer_result *row = &test->transfers[t];
        const struct xb_counts counts = xb_typical_counts(row);

        if (row->transfer.op == XB_OP_STREAM)
            continue;
        start_row(&table, &row->transfer, t);
        if (needs.operations)
            add_count(&table, counts.operations);
        if (needs.latency)
            add_times(&table, row, XB_WHOLE_OPERATION);
        if (needs.cycles)
            add_count(&table, counts.cycles);
        if (needs.clock)
            add_clock(&table, &counts);
    }
    xb_table_finish(&table);
}

static void write_steps(struct xb_sink *sink, const struct xb_display *display,
                        const struct xb_transfer_result *row, size_t index)
{
    struct xb_table table = {.sink = sink, .borders = display->show_borders};
    char title[48];

    xb_format(title, sizeof title, "Step of #%zu", index);
    xb_sink_put(sink, "\n");
    xb_table_add_columns(&table, &(struct xb_column){title, XB_LEFT, 20}, 1);
    xb_table_add_columns(&table, time_columns, XB_COUNT(time_columns));
    for (size_t s = 0; s < row->step_count; s++) {
        xb_table_row(&table);
        xb_table_cell(&table, "%s", row->step_names[s]);
        add_times(&table, row, s);
    }
    xb_table_finish(&table);
}

/* Enough of them, in microseconds, for neighbouring edges to differ. */
static int edge_decimals(const struct xb_histogram *histogram)
{
    const double width_ns = histogram->edges[1] - histogram->edges[0];
    int decimals = 3;

    while (decimals < 9 && width_ns > 0 && width_ns * pow(10, decimals - 3) < 1)
        decimals++;
    return decimals;
}

static void write_histogram(struct xb_sink *sink, const struct xb_display *display,
                            const struct xb_transfer_result *row, size_t step)
{
    static const struct xb_column columns[] = {{"From us", XB_RIGHT, 10},
                                               {"To us", XB_RIGHT, 10},
                                               {"Count", XB_RIGHT, 0},
                                               {"", XB_LEFT, 0}};
    struct xb_table table = {.sink = sink, .borders = display->show_borders};
    struct xb_distribution times;
    const struct xb_histogram *histogram = &times.histogram;
    char bar[LONGEST_BAR];
    size_t most = 1;

    sink->out_of_memory |= !xb_op_times(row, step, &times);
    if (histogram->bin_count == 0)
        return;
    memset(bar, '#', sizeof bar);
    for (size_t b = 0; b < histogram->bin_count; b++)
        most = XB_GREATER(most, histogram->counts[b]);
    xb_sink_put(sink, "\n");
    xb_sink_line(sink, "  Histogram of %s", row->step_names[step]);
    xb_table_add_columns(&table, columns, XB_COUNT(columns));
    for (size_t b = 0; b < histogram->bin_count; b++) {
        xb_table_row(&table);
        xb_table_cell(&table, "%.*f", edge_decimals(histogram), histogram->edges[b] / 1000);
        xb_table_cell(&table, "%.*f", edge_decimals(histogram), histogram->edges[b + 1] / 1000);
        xb_table_cell(&table, "%zu", histogram->counts[b]);
        /* Rounded up, so that a lone sample shows. */
        xb_table_cell(&table, "%.*s", (int)((histogram->counts[b] * LONGEST_BAR + most - 1) / most),
                      bar);
    }
    xb_table_finish(&table);
}

void xb_text_ops(struct xb_sink *sink, const struct xb_display *display,
                 const struct xb_test_result *test)
{
    write_ops(sink, display, test);
    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_transfer_result *row = &test->transfers[t];

        if (row->step_count > 0)
            write_steps(sink, display, row, t);
        for (size_t s = 0; s < row->step_count; s++)
            write_histogram(sink, display, row, s);
    }
}
