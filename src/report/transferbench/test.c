/* One test's box table: each executor with its transfers, and then the aggregate. */
#include <inttypes.h>
#include <stdlib.h>

#include "report/transferbench/layouts.h"

#define NS_PER_US 1e3
#define NS_PER_MS 1e6

struct iteration {
    double ns;
    size_t sample;
};

static void add_figures(struct xb_table *box, double gb_per_s, double ns)
{
    xb_table_cell(box, "%s GB/s ", xb_tb_figure(gb_per_s, 8, 3).text);
    xb_table_cell(box, "%s ms ", xb_tb_figure(ns / NS_PER_MS, 8, 3).text);
}

static void add_bytes_over(struct xb_table *box, uint64_t bytes, double ns)
{
    add_figures(box, bytes > 0 ? (double)bytes / ns : NAN, ns);
    xb_table_cell(box, "%12" PRIu64 " bytes ", bytes);
}

static int fastest_first(const void *left, const void *right)
{
    const struct iteration *a = left;
    const struct iteration *b = right;

    if (a->ns != b->ns)
        return a->ns < b->ns ? -1 : 1;
    return (a->sample > b->sample) - (a->sample < b->sample);
}

static void add_iterations(struct xb_table *box, const struct xb_measure *measure)
{
    struct iteration *sorted = xb_arena_alloc(&box->arena, measure->sample_count, sizeof *sorted);

    if (!sorted)
        return;
    for (size_t s = 0; s < measure->sample_count; s++)
        sorted[s] = (struct iteration){measure->samples_ns[s], s};
    qsort(sorted, measure->sample_count, sizeof *sorted, fastest_first);
    for (size_t s = 0; s < measure->sample_count; s++) {
        xb_table_row(box);
        xb_table_cell(box, "Iter %03" PRIu64 "    ",
                      xb_iteration_number(measure, sorted[s].sample));
        add_figures(box, xb_sample_bytes(measure, sorted[s].sample) / sorted[s].ns, sorted[s].ns);
    }
    xb_table_row(box);
    xb_table_cell(box, "StandardDev ");
    add_figures(box, xb_tb_rate_deviation(measure), measure->ns.deviation);
}

static void add_percentiles(struct xb_table *box, const struct xb_display *display,
                            const struct xb_measure *measure)
{
    double *times = xb_percentiles_ns(measure, display);

    box->arena.failed |= !times;
    for (size_t p = 0; times && p < display->percentiles.count; p++) {
        xb_table_row(box);
        xb_table_cell(box, "p%-10lld ", (long long)display->percentiles.items[p]);
        add_figures(box, xb_known((double)measure->bytes) / times[p], times[p]);
    }
    free(times);
}

static void add_transfer(struct xb_table *box, const struct xb_display *display,
                         const struct xb_test_result *test, size_t index)
{
    const struct xb_transfer_result *row = &test->transfers[index];
    const struct xb_measure *busy = xb_busy_measure(row);
    const double latency_ns = xb_latency_ns(row, XB_MEAN);
    char count[16];
    char latency[64] = "";

    xb_format(count, sizeof count, ":%u", row->transfer.sub_executors);
    if (isfinite(latency_ns) && !row->storage)
        xb_format(latency, sizeof latency, " (%s, %.3f us each)", xb_op_name(row->transfer.op),
                  latency_ns / NS_PER_US);
    if (row->gflop_per_s.count > 0)
        xb_format(latency, sizeof latency, " (load, %.3f GFLOP/s)", row->gflop_per_s.mean);
    xb_table_row(box);
    xb_table_cell(box, "Transfer %-4zu ", index);
    add_bytes_over(box, busy->bytes, xb_summary_or_nan(&busy->ns).mean);
    xb_table_cell(box, " %s%s", xb_tb_route(&row->transfer, " -> ", count, &box->arena), latency);
    if (display->show_iterations)
        add_iterations(box, busy);
    add_percentiles(box, display, busy);
}

/* Returns the executor's time in ns. */
static double add_executor(struct xb_table *box, const struct xb_result *result,
                           const struct xb_test_result *test, size_t index)
{
    const struct xb_executor_result *row = &test->executors[index];
    const double ns = xb_tb_executor_ns(result, test, row);
    const struct xb_machine *machine = result->machine;
    char rank[24] = "";
    char host[sizeof machine->host + 4] = "";
    double sum = 0;

    for (size_t t = 0; t < test->transfer_count; t++)
        if (xb_executor_row_has(row, &test->transfers[t].transfer))
            sum += xb_tb_transfer_rate(test, t);
    if (xb_has_ranks(machine)) {
        xb_format(rank, sizeof rank, "Rank %d ", row->rank);
        xb_format(host, sizeof host, " [%s]", xb_host_of(machine, row->rank));
    }
    xb_table_row(box);
    xb_table_cell(box, " Executor: %s%s %02d ", rank,
                  xb_executor_class(row->executor.kind)->abbreviation, row->executor.index);
    add_bytes_over(box, row->measure.bytes, ns);
    xb_table_cell(box, " %s GB/s (sum)%s", xb_tb_figure(sum, 7, 3).text, host);
    box->rule_is_due = true;
    for (size_t t = 0; t < test->transfer_count; t++)
        if (xb_executor_row_has(row, &test->transfers[t].transfer))
            add_transfer(box, &result->display, test, t);
    box->rule_is_due = true;
    return ns;
}

void xb_tb_test(const struct xb_tb *tb, size_t index)
{
    const struct xb_test_result *test = &tb->result->tests[index];
    const double ns = xb_summary_or_nan(&test->aggregate.ns).mean;
    double longest = 0;

    if (test->outcome != XB_OUTCOME_OK) {
        xb_sink_line(tb->sink, "Test %zu %s: %s", index + 1, xb_outcome_name(test->outcome),
                     test->reason ? test->reason : "no reason was recorded");
        return;
    }

    struct xb_table box = xb_box_table(5);

    if (!tb->csv)
        xb_sink_line(tb->sink, "Test %zu:", index + 1);
    for (size_t e = 0; e < test->executor_count; e++)
        longest = fmax(longest, add_executor(&box, tb->result, test, e));
    xb_table_row(&box);
    xb_table_cell(&box, "Aggregate (CPU) ");
    add_bytes_over(&box, test->aggregate.bytes, ns);
    /* Events have a clock of their own, so an executor's time can exceed the host's by a tick. */
    xb_table_cell(&box, " Overhead %.3f ms", fmax(ns - longest, 0) / NS_PER_MS);
    xb_tb_box(tb, box, (struct xb_box_style){.last_left = true});
    xb_tb_io_paths(tb, test);
}
