/* The summary of `empty`, which times launches. */
#include <stdlib.h>

#include "report/transferbench/steps.h"

#define NS_PER_US 1e3

static void write_launch_heading(const struct xb_tb *tb, size_t iterations)
{
    static const char *const clocks[] = {[XB_BY_EVENTS] = "Evt", [XB_BY_HOST] = "Cpu"};
    const struct xb_integer_list percentiles = tb->result->display.percentiles;
    const char s = xb_tb_separator(tb);
    char title[32];

    if (!tb->csv)
        xb_sink_put(tb->sink, "EmptyKernel preset: times in microseconds per kernel launch "
                              "(averaged across batch size).\n\nEvt = hipEvent measured time\n"
                              "Cpu = CPU wallclock measured time\n\n");
    xb_sink_print(tb->sink, "BatS%c%8s%cBlkS%cRank%cGPU", s, "GrdS", s, s, s);
    for (const char *const *clock = clocks; clock < clocks + XB_COUNT(clocks); clock++) {
        for (size_t i = 0; i < iterations; i++)
            xb_sink_print(tb->sink, "%c%6s", s, xb_format(title, sizeof title, "%s%zu", *clock, i));
        for (size_t p = 0; p < percentiles.count; p++)
            xb_sink_print(
                tb->sink, "%c%6s", s,
                xb_format(title, sizeof title, "%sp%lld", *clock, (long long)percentiles.items[p]));
        xb_sink_print(tb->sink, "%c%sMin%c%sAvg%c%sMax", s, *clock, s, *clock, s, *clock);
    }
    xb_sink_put(tb->sink, "\n");
}

static void put_us(const struct xb_tb *tb, double ns)
{
    xb_sink_print(tb->sink, "%c%s", xb_tb_separator(tb), xb_tb_figure(ns / NS_PER_US, 6, 3).text);
}

static double quantile_of(struct xb_tb_steps sorted, double fraction)
{
    return sorted.count > 0 ? xb_quantile(sorted.ns, sorted.count, fraction) : NAN;
}

static void write_launches(const struct xb_tb *tb, const struct xb_test_result *test,
                           size_t iterations)
{
    const struct xb_integer_list percentiles = tb->result->display.percentiles;
    const struct xb_transfer *transfer = &test->transfers[0].transfer;
    const char s = xb_tb_separator(tb);

    xb_sink_print(tb->sink, "%4lld%c%8u%c%4lld%c%4d%c%3d",
                  (long long)transfer->options.launch.launches, s, transfer->sub_executors, s,
                  (long long)transfer->options.launch.block_size, s, transfer->ranks.executor, s,
                  transfer->executor.index);
    for (size_t clock = XB_BY_EVENTS; clock <= XB_BY_HOST; clock++) {
        const struct xb_tb_steps steps = xb_tb_steps_of(tb, test, clock);

        for (size_t i = 0; i < iterations; i++)
            put_us(tb, i < steps.count ? steps.ns[i] : NAN);
        if (steps.count > 0)
            xb_sort_samples(steps.ns, steps.count);
        for (size_t p = 0; p < percentiles.count; p++)
            put_us(tb, quantile_of(steps, (double)percentiles.items[p] / 100));
        put_us(tb, quantile_of(steps, 0));
        put_us(tb, xb_tb_mean_step(steps));
        put_us(tb, quantile_of(steps, 1));
    }
    xb_sink_put(tb->sink, "\n");
}

static bool launch_alike(const struct xb_test_result *a, const struct xb_test_result *b)
{
    if (!xb_tb_runs_op(a, XB_OP_LAUNCH) || !xb_tb_runs_op(b, XB_OP_LAUNCH))
        return false;

    const struct xb_transfer *left = &a->transfers[0].transfer;
    const struct xb_transfer *right = &b->transfers[0].transfer;

    return left->sub_executors == right->sub_executors &&
           left->options.launch.launches == right->options.launch.launches &&
           left->options.launch.block_size == right->options.launch.block_size;
}

/* The tests of one shape of launch ran GPU by GPU, and their rows stand rank by rank. */
void xb_tb_empty(const struct xb_tb *tb)
{
    const struct xb_result *result = tb->result;
    const struct xb_test_result *tests = result->tests;
    const size_t iterations =
        result->display.show_iterations ? xb_tb_most_iterations(tb, XB_OP_LAUNCH) : 0;

    write_launch_heading(tb, iterations);
    for (size_t first = 0, end = 0; first < result->test_count; first = end) {
        for (end++; end < result->test_count && launch_alike(&tests[first], &tests[end]);)
            end++;
        for (int rank = 0; rank < xb_tb_ranks(result); rank++)
            for (size_t t = first; t < end; t++)
                if (xb_tb_runs_op(&tests[t], XB_OP_LAUNCH) &&
                    xb_tb_rank_of(result, &tests[t]) == rank)
                    write_launches(tb, &tests[t], iterations);
    }
}
