/* The summaries of `empty` and `wallclock`, which time things and move no data. */
#include "report/transferbench/layouts.h"

#define NS_PER_US 1e3

static void add_headings(struct xb_table *box, const char *const *names)
{
    xb_table_row(box);
    for (size_t c = 0; c < box->column_count; c++)
        xb_table_cell(box, " %s ", names[c]);
    box->rule_is_due = true;
}

/* The figures are NaN unless the test passed. */
static struct xb_distribution step_times(struct xb_table *box, const struct xb_test_result *test,
                                         size_t step)
{
    struct xb_distribution times = {.mean = NAN, .min = NAN, .max = NAN};

    if (test->outcome == XB_OUTCOME_OK && step < test->transfers[0].step_count)
        box->arena.failed |= !xb_distribute_step(&test->transfers[0], step, &times);
    return times;
}

static bool runs_op(const struct xb_test_result *test, enum xb_op op)
{
    return test->transfer_count > 0 && test->transfers[0].transfer.op == op;
}

void xb_tb_empty(const struct xb_tb *tb)
{
    static const char *const names[] = {"BatS",   "GrdS",   "BlkS",   "Rank",   "GPU",   "EvtMin",
                                        "EvtAvg", "EvtMax", "CpuMin", "CpuAvg", "CpuMax"};
    struct xb_table box = xb_box_table(XB_COUNT(names));

    xb_sink_line(tb->sink, "Microseconds per launch of an empty kernel:");
    add_headings(&box, names);
    for (size_t t = 0; t < tb->result->test_count; t++) {
        const struct xb_test_result *test = &tb->result->tests[t];

        if (!runs_op(test, XB_OP_LAUNCH))
            continue;
        const struct xb_transfer *transfer = &test->transfers[0].transfer;

        xb_table_row(&box);
        xb_table_cell(&box, " %lld ", (long long)transfer->options.launch.launches);
        xb_table_cell(&box, " %u ", transfer->sub_executors);
        xb_table_cell(&box, " %lld ", (long long)transfer->options.launch.block_size);
        xb_table_cell(&box, " 0 ");
        xb_table_cell(&box, " %d ", transfer->executor.index);
        for (size_t step = XB_BY_EVENTS; step <= XB_BY_HOST; step++) {
            const struct xb_distribution times = step_times(&box, test, step);

            xb_box_figure(&box, times.min / NS_PER_US, 3);
            xb_box_figure(&box, times.mean / NS_PER_US, 3);
            xb_box_figure(&box, times.max / NS_PER_US, 3);
        }
    }
    xb_tb_box(tb, box, (struct xb_box_style){.joined_first = 1, .joined_end = XB_COUNT(names)});
}

void xb_tb_wallclock(const struct xb_tb *tb)
{
    static const char *const names[] = {"Rank", "GPU", "MinDelta (ns)", "AvgDelta (ns)",
                                        "MaxDelta (ns)"};
    struct xb_table box = xb_box_table(XB_COUNT(names));
    double least = NAN;
    double greatest = NAN;

    add_headings(&box, names);
    for (size_t t = 0; t < tb->result->test_count; t++) {
        const struct xb_test_result *test = &tb->result->tests[t];

        if (!runs_op(test, XB_OP_CLOCKS))
            continue;
        const double low = step_times(&box, test, XB_LEAST_DELTA).min;
        const double high = step_times(&box, test, XB_GREATEST_DELTA).max;

        xb_table_row(&box);
        xb_table_cell(&box, " 0 ");
        xb_table_cell(&box, " %d ", test->transfers[0].transfer.executor.index);
        xb_box_figure(&box, low, 3);
        xb_box_figure(&box, step_times(&box, test, XB_MEAN_DELTA).mean, 3);
        xb_box_figure(&box, high, 3);
        least = fmin(least, low);
        greatest = fmax(greatest, high);
    }
    xb_tb_box(tb, box, (struct xb_box_style){0});
    xb_sink_line(tb->sink, "Minimum Delta detected: %s ns", xb_tb_figure(least, 0, 3).text);
    xb_sink_line(tb->sink, "Maximum Delta detected: %s ns", xb_tb_figure(greatest, 0, 3).text);
}
