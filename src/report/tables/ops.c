/* What a test's main table leaves out: each transfer's op, with its latency, counts and steps. */
#include <string.h>

#include "report/tables/tables.h"
#include "settings/op_options.h"

enum { LONGEST_BAR = 40 };

enum {
    NUMBER,
    NAME,
    OPERATIONS,
    BLOCK_RATE,
    ALGORITHM,
    BUS,
    GFLOPS,
    MEDIAN,
    MEAN,
    P99,
    CYCLES,
    CLOCK,
    THROTTLES
};

static void put_times(struct xb_table *table, const struct xb_transfer_result *row, size_t step)
{
    struct xb_distribution times;

    table->arena.failed |= !xb_op_times(row, step, &times);
    xb_table_put(table, MEDIAN, "%s", xb_time_words(times.median).text)->is_cached =
        row->cache == XB_CACHED && times.count > 0;
    xb_table_put(table, MEAN, "%s", xb_time_words(times.mean).text);
    xb_table_put(table, P99, "%s", xb_time_words(times.p99).text);
}

/* The keys of the columns that some transfer of the test has a figure for, as bits. */
static unsigned columns_in_use(const struct xb_test_result *test)
{
    unsigned used = 1u << NUMBER | 1u << NAME;

    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_transfer_result *row = &test->transfers[t];
        const struct xb_counts counts = xb_typical_counts(row);
        const bool is_access = row->transfer.op == XB_OP_ACCESS;

        used |= counts.operations > 0 ? 1u << OPERATIONS : 0;
        used |= isfinite(xb_blocks_per_s(row)) ? 1u << BLOCK_RATE : 0;
        used |= row->transfer.op == XB_OP_COLLECTIVE && counts.operations > 0
                    ? 1u << ALGORITHM | 1u << BUS
                    : 0;
        used |= row->latency_ns.count > 0 ? 1u << MEDIAN | 1u << MEAN | 1u << P99 : 0;
        used |= is_access && counts.cycles > 0 ? 1u << CYCLES : 0;
        used |= row->gflop_per_s.count > 0 ? 1u << GFLOPS : 0;
        used |= (is_access || row->transfer.op == XB_OP_LOAD) && counts.clock_mhz > 0
                    ? 1u << CLOCK | 1u << THROTTLES
                    : 0;
    }
    return used;
}

static void add_op(struct xb_table *table, const struct xb_transfer_result *row, size_t index)
{
    const struct xb_counts counts = xb_typical_counts(row);
    const double algorithm = xb_algorithm_gb_per_s(row, XB_MEDIAN);
    struct xb_text options = {0};
    struct xb_text throttles = {0};

    xb_print_options(&options, &row->transfer, false);
    xb_print_known_throttles(&throttles, &counts);

    const char *given = xb_keep_text(&options, "", &table->arena);

    xb_table_row(table);
    xb_table_put(table, NUMBER, "%zu", index);
    xb_table_put(table, NAME, "%s%s%s", xb_op_name(row->transfer.op), given[0] ? " " : "", given);
    xb_table_put(table, OPERATIONS, "%s", xb_whole_words(xb_known((double)counts.operations)).text);
    xb_table_put(table, BLOCK_RATE, "%s", xb_whole_words(xb_blocks_per_s(row)).text);
    xb_table_put(table, ALGORITHM, "%s", xb_rate_words(algorithm).text);
    xb_table_put(table, BUS, "%s",
                 xb_rate_words(isnan(algorithm) ? NAN : row->measure.gb_per_s.median).text);
    xb_table_put(table, GFLOPS, "%s", xb_rate_words(xb_gflop_per_s(row, XB_MEDIAN)).text);
    put_times(table, row, XB_WHOLE_OPERATION);
    xb_table_put(table, CYCLES, "%s", xb_whole_words(xb_known((double)counts.cycles)).text);
    xb_table_put(table, CLOCK, "%s", xb_whole_words(xb_known((double)counts.clock_mhz)).text);
    xb_table_put(table, THROTTLES, "%s", xb_keep_text(&throttles, "-", &table->arena));
}

struct xb_table xb_op_table(const struct xb_test_result *test)
{
    static const struct xb_keyed_column columns[] = {
        {NUMBER, {"#", XB_RIGHT, 2}},
        {NAME, {"Op", XB_LEFT, 16}},
        {OPERATIONS, {"Operations", XB_RIGHT, 0}},
        {BLOCK_RATE, {"Blocks/s", XB_RIGHT, 0}},
        {ALGORITHM, {"Alg. GB/s", XB_RIGHT, 0}},
        {BUS, {"Bus GB/s", XB_RIGHT, 0}},
        {GFLOPS, {"GFLOP/s", XB_RIGHT, 0}},
        {MEDIAN, {"Median latency", XB_RIGHT, 0}},
        {MEAN, {"Mean", XB_RIGHT, 8}},
        {P99, {"p99", XB_RIGHT, 8}},
        {CYCLES, {"Cycles", XB_RIGHT, 0}},
        {CLOCK, {"MHz", XB_RIGHT, 0}},
        {THROTTLES, {"Throttle reasons", XB_LEFT, 0}},
    };
    struct xb_table table = {.title = ""};

    xb_table_add_keyed_columns(&table, columns, XB_COUNT(columns), ~columns_in_use(test));
    for (size_t t = 0; t < test->transfer_count; t++)
        if (test->transfers[t].transfer.op != XB_OP_STREAM)
            add_op(&table, &test->transfers[t], t);
    return table;
}

struct xb_table xb_step_table(const struct xb_test_result *test, size_t transfer)
{
    const struct xb_transfer_result *row = &test->transfers[transfer];
    char title[48];
    const struct xb_keyed_column columns[] = {
        {NAME, {xb_format(title, sizeof title, "Step of #%zu", transfer), XB_LEFT, 20}},
        {MEDIAN, {"Median", XB_RIGHT, 8}},
        {MEAN, {"Mean", XB_RIGHT, 8}},
        {P99, {"p99", XB_RIGHT, 8}},
    };
    struct xb_table table = {.title = ""};

    xb_table_add_keyed_columns(&table, columns, XB_COUNT(columns), 0);
    for (size_t s = 0; s < row->step_count; s++) {
        xb_table_row(&table);
        xb_table_put(&table, NAME, "%s", row->step_names[s]);
        put_times(&table, row, s);
    }
    return table;
}

/* Enough decimals of a microsecond for neighbouring edges to differ. */
static int edge_decimals(const struct xb_histogram *histogram)
{
    const double width_ns = histogram->edges[1] - histogram->edges[0];
    int decimals = 3;

    while (decimals < 9 && width_ns > 0 && width_ns * pow(10, decimals - 3) < 1)
        decimals++;
    return decimals;
}

struct xb_table xb_histogram_table(const struct xb_transfer_result *row, size_t step)
{
    static const struct xb_column columns[] = {{"From us", XB_RIGHT, 10},
                                               {"To us", XB_RIGHT, 10},
                                               {"Count", XB_RIGHT, 0},
                                               {"", XB_LEFT, 0}};
    struct xb_table table = {0};
    struct xb_distribution times;
    const struct xb_histogram *histogram = &times.histogram;
    char bar[LONGEST_BAR];
    size_t most = 1;

    table.arena.failed |= !xb_op_times(row, step, &times);
    if (histogram->bin_count == 0)
        return table;
    memset(bar, '#', sizeof bar);
    for (size_t b = 0; b < histogram->bin_count; b++)
        most = XB_GREATER(most, histogram->counts[b]);
    table.title = xb_arena_printf(&table.arena, "  Histogram of %s", row->step_names[step]);
    xb_table_add_columns(&table, columns, XB_COUNT(columns));
    for (size_t b = 0; b < histogram->bin_count; b++) {
        xb_table_row(&table);
        xb_table_cell(&table, "%.*f", edge_decimals(histogram), histogram->edges[b] / 1000);
        xb_table_cell(&table, "%.*f", edge_decimals(histogram), histogram->edges[b + 1] / 1000);
        xb_table_cell(&table, "%zu", histogram->counts[b]);
        /* The bar's length is rounded up, so that a lone sample shows. */
        xb_table_cell(&table, "%.*s", (int)((histogram->counts[b] * LONGEST_BAR + most - 1) / most),
                      bar);
    }
    return table;
}
