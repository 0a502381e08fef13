/* The summary of `wallclock`, which compares readings of a GPU's clock. */
#include <inttypes.h>

#include "report/transferbench/steps.h"
#include "report/transferbench/table.h"

#define NS_PER_US 1e3
#define NS_PER_MS 1e6

enum { RANK, GPU, ITERATION, CYCLES, MICROSECONDS, FIRST_XCC };

struct delta {
    double ns;
    double cycles;
};

struct delta_table {
    struct xb_tb_table table;
    size_t xccs;        /* that have a column; 0 unless iterations are shown */
    size_t row;         /* the next one to fill */
    struct delta least; /* of the GPUs' means */
    struct delta greatest;
};

static void add_delta(struct delta_table *deltas, const struct xb_transfer *transfer,
                      const char *iteration, struct delta delta, int decimals, double cost_ns)
{
    struct xb_tb_table *table = &deltas->table;
    const size_t row = deltas->row++;

    xb_tb_set(table, row, RANK, "%d", transfer->ranks.executor);
    xb_tb_set(table, row, GPU, "%d", transfer->executor.index);
    xb_tb_set(table, row, ITERATION, "%s", iteration);
    xb_tb_set(table, row, CYCLES, "%s", xb_tb_figure(delta.cycles, 0, decimals).text);
    xb_tb_set(table, row, MICROSECONDS, "%s", xb_tb_figure(delta.ns / NS_PER_US, 0, 2).text);
    xb_tb_set(table, row, FIRST_XCC + deltas->xccs, "%s",
              xb_tb_figure(cost_ns / NS_PER_US, 0, 4).text);
}

/* Fills the XCCs' columns of the next row. */
static void set_readings(struct delta_table *deltas, const struct xb_op_run *run)
{
    uint64_t origin = xb_tb_is(deltas->table.tb->result, "raw", "on") ? 0 : UINT64_MAX;

    for (size_t x = 0; x < run->xcc_count; x++)
        if (run->xcc_ticks[x] > 0)
            origin = XB_LESSER(origin, run->xcc_ticks[x]);
    for (size_t x = 0; x < deltas->xccs; x++) {
        if (x < run->xcc_count && run->xcc_ticks[x] > 0)
            xb_tb_set(&deltas->table, deltas->row, FIRST_XCC + x, "%" PRIu64,
                      run->xcc_ticks[x] - origin);
        else
            xb_tb_set(&deltas->table, deltas->row, FIRST_XCC + x,
                      x < run->xcc_count ? "SKIP" : "N/A");
    }
}

static void add_iterations(struct delta_table *deltas, const struct xb_transfer_result *row,
                           struct xb_tb_steps means, struct xb_tb_steps costs)
{
    char number[24];

    for (size_t r = 0, i = 0; r < row->run_count && i < means.count; r++) {
        if (row->runs[r].warm_up)
            continue;
        set_readings(deltas, &row->runs[r]);
        add_delta(deltas, &row->transfer, xb_format(number, sizeof number, "%zu", i),
                  (struct delta){means.ns[i], means.ns[i] / means.tick_ns}, 0,
                  i < costs.count ? costs.ns[i] : NAN);
        i++;
    }
}

static void add_gpu(struct delta_table *deltas, const struct xb_test_result *test)
{
    const struct xb_tb_steps means = xb_tb_steps_of(deltas->table.tb, test, XB_MEAN_DELTA);
    const struct xb_tb_steps costs = xb_tb_steps_of(deltas->table.tb, test, XB_READING_COST);
    const struct delta mean = {xb_tb_mean_step(means), xb_tb_mean_step(means) / means.tick_ns};

    if (deltas->xccs > 0)
        add_iterations(deltas, &test->transfers[0], means, costs);
    add_delta(deltas, &test->transfers[0].transfer, "AVG", mean, 2, xb_tb_mean_step(costs));
    if (isnan(deltas->least.ns) || mean.ns < deltas->least.ns)
        deltas->least = mean;
    if (isnan(deltas->greatest.ns) || mean.ns > deltas->greatest.ns)
        deltas->greatest = mean;
}

/* TransferBench shows no iterations if it was given a count of blocks. */
static struct delta_table start_deltas(const struct xb_tb *tb, size_t iterations)
{
    static const char *const titles[FIRST_XCC] = {"Rank", "GPU", "Iter", "Delta(cycles)",
                                                  "Delta(usec)"};
    const struct xb_result *result = tb->result;
    const bool shows_iterations =
        result->display.show_iterations && xb_tb_first_transfer(result)->options.clocks.blocks == 0;
    const size_t xccs = shows_iterations ? xb_gpu_xccs(result->machine->gpus.gpus) : 0;
    const size_t rows = 1 + result->test_count * (1 + (shows_iterations ? iterations : 0));
    struct delta_table deltas = {
        xb_tb_table(tb, rows, FIRST_XCC + xccs + 1), xccs, 1, {NAN, NAN}, {NAN, NAN}};

    xb_tb_align(&deltas.table, XB_TB_CENTRE);
    for (size_t c = 0; c < FIRST_XCC; c++)
        xb_tb_set(&deltas.table, 0, c, "%s", titles[c]);
    for (size_t x = 0; x < xccs; x++)
        xb_tb_set(&deltas.table, 0, FIRST_XCC + x, " XCC %zu ", x);
    xb_tb_set(&deltas.table, 0, FIRST_XCC + xccs, "TS cost(usec)");
    return deltas;
}

static void write_clock_rate(const struct xb_tb *tb, size_t iterations)
{
    const struct xb_result *result = tb->result;
    double tick_ns = NAN;

    for (size_t t = 0; t < result->test_count && isnan(tick_ns); t++)
        if (xb_tb_runs_op(&result->tests[t], XB_OP_CLOCKS))
            tick_ns = xb_tb_steps_of(tb, &result->tests[t], XB_MEAN_DELTA).tick_ns;
    /* The listing of variables ends with a blank line of its own. */
    xb_sink_put(tb->sink, result->display.hide_settings ? "\n" : "");
    xb_sink_line(
        tb->sink,
        "Running %zu iterations on %u items.  Detected wall clock rate of %sKhz = %s usec "
        "per cycle",
        iterations,
        xb_clocks_blocks(&xb_tb_first_transfer(result)->options.clocks, result->machine->gpus.gpus),
        xb_tb_figure(NS_PER_MS / tick_ns, 0, 0).text, xb_tb_figure(tick_ns / NS_PER_US, 0, 2).text);
    xb_sink_put(tb->sink, "\n");
}

static void write_extreme(const struct xb_tb *tb, const char *which, struct delta delta)
{
    xb_sink_line(tb->sink, "%s Delta detected: %s cycles (%s usec)", which,
                 xb_tb_figure(delta.cycles, 0, 2).text,
                 xb_tb_figure(delta.ns / NS_PER_US, 0, 2).text);
}

void xb_tb_wallclock(const struct xb_tb *tb)
{
    const struct xb_result *result = tb->result;
    const size_t iterations = xb_tb_most_iterations(tb, XB_OP_CLOCKS);
    struct delta_table deltas = start_deltas(tb, iterations);

    write_clock_rate(tb, iterations);
    for (int rank = 0; rank < xb_tb_ranks(result); rank++) {
        xb_tb_rule_above(&deltas.table, deltas.row);
        for (size_t t = 0; t < result->test_count; t++)
            if (xb_tb_runs_op(&result->tests[t], XB_OP_CLOCKS) &&
                xb_tb_rank_of(result, &result->tests[t]) == rank)
                add_gpu(&deltas, &result->tests[t]);
    }
    deltas.table.rows = deltas.row;
    xb_tb_write_table(&deltas.table);
    xb_sink_put(tb->sink, "\n");
    write_extreme(tb, "Minimum", deltas.least);
    write_extreme(tb, "Maximum", deltas.greatest);
}
