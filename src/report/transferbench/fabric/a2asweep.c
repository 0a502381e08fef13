/* The table of a2asweep: a row for each block size and unroll, and a column for each count. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/views/spray.h"
#include "report/transferbench/fabric/parts.h"

#define RULE_COLUMNS 87

struct sweep {
    struct xb_integer_list block_sizes;
    struct xb_integer_list unrolls;
    struct xb_integer_list counts;
    bool by_events; /* a figure is then one GPU's rate, and otherwise that of the whole test */
    bool with_fastest;
};

struct shape {
    int64_t block_size;
    int64_t unroll;
    int64_t count; /* of blocks for each peer */
};

/* How many peers a transfer serves. It moves its bytes for each of them. */
static uint32_t peers_of(const struct xb_result *result, const struct xb_transfer *transfer)
{
    return xb_tb_is(result, "spray", "on") ? xb_spray_peers(result, transfer) : 1;
}

/* A test without transfers has a count of 0. */
static struct shape shape_of(const struct xb_result *result, const struct xb_test_result *test)
{
    const struct xb_transfer *first = test->transfer_count > 0 ? &test->transfers->transfer : NULL;

    return (struct shape){strtoll(xb_setting_of(result, test, "gpu_block_size", ""), NULL, 10),
                          strtoll(xb_setting_of(result, test, "gpu_unroll", ""), NULL, 10),
                          first ? first->sub_executors / peers_of(result, first) : 0};
}

/* The bytes that an executor moved; for NULL, those of the whole test. */
static double bytes_of(const struct xb_result *result, const struct xb_test_result *test,
                       const struct xb_executor_result *executor)
{
    double bytes = 0;

    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_transfer_result *row = &test->transfers[t];

        if (!executor || xb_executor_row_has(executor, &row->transfer))
            bytes += (double)row->measure.bytes * peers_of(result, &row->transfer);
    }
    return bytes;
}

static void add_rates(const struct xb_result *result, const struct sweep *sweep,
                      const struct xb_test_result *test, struct xb_tb_total *rates)
{
    if (test->outcome == XB_OUTCOME_FAILED)
        xb_tb_add_rate(rates, NAN);
    if (test->outcome != XB_OUTCOME_OK)
        return;
    if (!sweep->by_events)
        xb_tb_add_rate(rates,
                       bytes_of(result, test, NULL) / xb_summary_or_nan(&test->aggregate.ns).mean);
    for (size_t e = 0; sweep->by_events && e < test->executor_count; e++)
        xb_tb_add_rate(rates, bytes_of(result, test, &test->executors[e]) /
                                  xb_tb_executor_ns(result, test, &test->executors[e]));
}

/* A shape has a test for each rank, and for each round if the pairs could not all run at once. */
static struct xb_tb_total rates_of(const struct xb_result *result, const struct sweep *sweep,
                                   const struct shape *shapes, struct shape shape)
{
    struct xb_tb_total rates = {0};

    for (size_t t = 0; t < result->test_count; t++)
        if (shapes[t].block_size == shape.block_size && shapes[t].unroll == shape.unroll &&
            shapes[t].count == shape.count)
            add_rates(result, sweep, &result->tests[t], &rates);
    return rates;
}

static void write_heading(const struct xb_tb *tb, const struct sweep *sweep)
{
    const char separator = xb_tb_separator(tb);

    xb_sink_line(
        tb->sink,
        "GPU-GFX All-To-All Sweep benchmark (%" PRIu64 " bytes, local=%s). All values are %s GB/s",
        xb_tb_first_transfer(tb->result)->bytes, xb_tb_has_local(tb->result) ? "yes" : "no",
        sweep->by_events ? "GPU-Event-Timed (min over GPUs)" : "CPU-Timed");
    xb_tb_rule(tb, '=', RULE_COLUMNS);
    xb_sink_print(tb->sink, " BlkS %c UnR ", separator);
    for (size_t c = 0; c < sweep->counts.count; c++) {
        xb_sink_print(tb->sink, "%c  SE %03" PRId64, separator, sweep->counts.items[c]);
        if (sweep->with_fastest)
            xb_sink_print(tb->sink, "%c SE%03" PRId64 "Mx", separator, sweep->counts.items[c]);
    }
    xb_sink_put(tb->sink, "\n");
}

/* The highest of the cells so far. Its rate is 0 until a cell has a figure. */
struct best {
    double rate;
    struct shape shape;
};

static void write_row(const struct xb_tb *tb, const struct sweep *sweep, const struct shape *shapes,
                      struct shape shape, struct best *best)
{
    const char separator = xb_tb_separator(tb);

    xb_sink_print(tb->sink, "%5" PRId64 " %c %3" PRId64 " ", shape.block_size, separator,
                  shape.unroll);
    for (size_t c = 0; c < sweep->counts.count; c++) {
        shape.count = sweep->counts.items[c];

        const struct xb_tb_total rates = rates_of(tb->result, sweep, shapes, shape);
        const double slowest = xb_tb_total(&rates, XB_TB_SLOWEST);

        xb_sink_print(tb->sink, "%c%s", separator, xb_tb_figure(slowest, 8, 2).text);
        if (sweep->with_fastest)
            xb_sink_print(tb->sink, "%c%s", separator,
                          xb_tb_figure(xb_tb_total(&rates, XB_TB_FASTEST), 8, 2).text);
        if (slowest > best->rate)
            *best = (struct best){slowest, shape};
    }
    xb_sink_put(tb->sink, "\n");
}

static void write_details(const struct xb_tb *tb, const struct shape *shapes)
{
    for (size_t t = 0; tb->result->display.show_details && t < tb->result->test_count; t++) {
        if (tb->result->tests[t].outcome != XB_OUTCOME_OK)
            continue;
        xb_sink_line(tb->sink, "BlockSize: %" PRId64 " SubExecs: %" PRId64 " Unroll: %" PRId64,
                     shapes[t].block_size, shapes[t].count, shapes[t].unroll);
        xb_tb_test(tb, t);
    }
}

static void write_best(const struct xb_tb *tb, const struct sweep *sweep, struct best best)
{
    xb_sink_line(tb->sink, "Highest %s bandwidth found: %7.2f GB/s",
                 sweep->by_events ? "GPU-event-timed (min)" : "CPU-timed", best.rate);
    xb_sink_line(tb->sink, "          BlockSize  : %7" PRId64, best.shape.block_size);
    xb_sink_line(tb->sink, "          Unroll     : %7" PRId64, best.shape.unroll);
    xb_sink_line(tb->sink, "          NumSubExec : %7" PRId64, best.shape.count);
}

static void write_sweep(const struct xb_tb *tb, const struct sweep *sweep)
{
    const struct xb_result *result = tb->result;
    struct shape *shapes = xb_arena_alloc(&tb->sink->arena, result->test_count, sizeof *shapes);
    struct best best = {0};

    if (!shapes)
        return;
    for (size_t t = 0; t < result->test_count; t++)
        shapes[t] = shape_of(result, &result->tests[t]);
    write_heading(tb, sweep);
    for (size_t b = 0; b < sweep->block_sizes.count; b++)
        for (size_t u = 0; u < sweep->unrolls.count; u++)
            write_row(tb, sweep, shapes,
                      (struct shape){sweep->block_sizes.items[b], sweep->unrolls.items[u], 0},
                      &best);
    xb_tb_rule(tb, '=', RULE_COLUMNS);
    write_details(tb, shapes);
    if (best.rate > 0)
        write_best(tb, sweep, best);
}

static bool read_list(const struct xb_result *result, const char *key, struct xb_integer_list *list)
{
    xb_error error;

    return xb_parse_integer_list(xb_tb_parameter(result, key), 0, INT32_MAX, list, &error) == XB_OK;
}

void xb_tb_a2asweep(const struct xb_tb *tb, const struct xb_tb_traffic *traffic)
{
    const struct xb_result *result = tb->result;
    struct sweep sweep = {
        .by_events = strcmp(xb_setting_of(result, result->tests, "use_events", "on"), "on") == 0};

    (void)traffic;
    sweep.with_fastest = sweep.by_events && xb_tb_is(result, "slowest_only", "off");
    if (read_list(result, "block_sizes", &sweep.block_sizes) &&
        read_list(result, "unrolls", &sweep.unrolls) &&
        read_list(result, "sub_executor_counts", &sweep.counts))
        write_sweep(tb, &sweep);
    free(sweep.block_sizes.items);
    free(sweep.unrolls.items);
    free(sweep.counts.items);
}
