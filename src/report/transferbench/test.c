/* One test's box table: each executor with its transfers, and then the aggregate. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/views/failures.h"
#include "report/transferbench/table.h"

#define NS_PER_US 1e3
#define NS_PER_MS 1e6

enum column { NAME, RATE, TIME, AMOUNT, DETAIL, COLUMNS };

struct box {
    struct xb_tb_table table;
    const struct xb_test_result *test;
    size_t row; /* the next one to fill */
};

struct iteration {
    double ns;
    size_t sample;
};

static bool is_pingpong(const struct xb_transfer_result *row)
{
    return row->transfer.op == XB_OP_PINGPONG;
}

static bool has_pingpong(const struct xb_test_result *test)
{
    for (size_t t = 0; t < test->transfer_count; t++)
        if (is_pingpong(&test->transfers[t]))
            return true;
    return false;
}

static void set_figures(struct box *box, double gb_per_s, double ns)
{
    xb_tb_set(&box->table, box->row, RATE, "%s GB/s ", xb_tb_figure(gb_per_s, 8, 3).text);
    xb_tb_set(&box->table, box->row, TIME, "%s ms ", xb_tb_figure(ns / NS_PER_MS, 8, 3).text);
}

static void set_bytes_over(struct box *box, uint64_t bytes, double ns)
{
    set_figures(box, xb_known((double)bytes) / ns, ns);
    xb_tb_set(&box->table, box->row, AMOUNT, "%12" PRIu64 " bytes ", bytes);
}

/* The figures of one pass of a transfer. A ping-pong has the time of a lap in place of a rate. */
static void set_pass(struct box *box, const struct xb_transfer_result *row, double gb_per_s,
                     double ns)
{
    set_figures(box, gb_per_s, ns);
    if (is_pingpong(row))
        xb_tb_set(
            &box->table, box->row, RATE, "%s us ",
            xb_tb_figure(ns / (double)row->transfer.options.pingpong.laps / NS_PER_US, 8, 3).text);
}

static int fastest_first(const void *left, const void *right)
{
    const struct iteration *a = left;
    const struct iteration *b = right;

    if (a->ns != b->ns)
        return a->ns < b->ns ? -1 : 1;
    return (a->sample > b->sample) - (a->sample < b->sample);
}

static void add_iterations(struct box *box, const struct xb_transfer_result *row)
{
    const struct xb_measure *measure = xb_busy_measure(row);
    struct iteration *sorted =
        xb_arena_alloc(&box->table.tb->sink->arena, measure->sample_count, sizeof *sorted);

    if (!sorted)
        return;
    for (size_t s = 0; s < measure->sample_count; s++)
        sorted[s] = (struct iteration){measure->samples_ns[s], s};
    qsort(sorted, measure->sample_count, sizeof *sorted, fastest_first);
    for (size_t s = 0; s < measure->sample_count; s++, box->row++) {
        const uint64_t number = xb_iteration_number(measure, sorted[s].sample);
        const struct xb_tb_units where = xb_tb_units(box->table.tb, row, number);

        xb_tb_set(&box->table, box->row, NAME, "Iter %03" PRIu64 "    ", number);
        xb_tb_set(&box->table, box->row, AMOUNT, "%s", where.units);
        xb_tb_set(&box->table, box->row, DETAIL, "%s", where.xccs)->alignment = XB_TB_RIGHT;
        set_pass(box, row, xb_sample_bytes(measure, sorted[s].sample) / sorted[s].ns, sorted[s].ns);
    }
    xb_tb_set(&box->table, box->row, NAME, "StandardDev ");
    set_pass(box, row, xb_tb_rate_deviation(measure), measure->ns.deviation);
    xb_tb_rule_above(&box->table, ++box->row);
}

static void add_percentiles(struct box *box, const struct xb_transfer_result *row)
{
    const struct xb_display *display = &box->table.tb->result->display;
    const struct xb_measure *measure = xb_busy_measure(row);
    double *times = xb_percentiles_ns(measure, display);

    box->table.tb->sink->out_of_memory |= !times;
    for (size_t p = 0; times && p < display->percentiles.count; p++, box->row++) {
        xb_tb_set(&box->table, box->row, NAME, "p%lld ", (long long)display->percentiles.items[p]);
        set_pass(box, row, xb_known((double)measure->bytes) / times[p], times[p]);
    }
    free(times);
}

static void set_pingpong(struct box *box, size_t index)
{
    const struct xb_transfer_result *row = &box->test->transfers[index];

    xb_tb_set(&box->table, box->row, NAME, "PingPong %-4zu ", index);
    set_pass(box, row, NAN, xb_summary_or_nan(&xb_busy_measure(row)->ns).mean);
    xb_tb_set(&box->table, box->row, AMOUNT, "%12lld laps ",
              (long long)row->transfer.options.pingpong.laps);
    xb_tb_set(&box->table, box->row, DETAIL, " %s",
              xb_tb_route(&row->transfer, "->", "", &box->table.tb->sink->arena));
}

static void set_transfer(struct box *box, size_t index)
{
    const struct xb_transfer_result *row = &box->test->transfers[index];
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
    xb_tb_set(&box->table, box->row, NAME, "Transfer %-4zu ", index);
    set_bytes_over(box, busy->bytes, xb_summary_or_nan(&busy->ns).mean);
    xb_tb_set(&box->table, box->row, DETAIL, " %s%s",
              xb_tb_route(&row->transfer, " -> ", count, &box->table.tb->sink->arena), latency);
}

static void add_transfer(struct box *box, size_t index)
{
    const struct xb_transfer_result *row = &box->test->transfers[index];

    (is_pingpong(row) ? set_pingpong : set_transfer)(box, index);
    box->row++;
    if (box->table.tb->result->display.show_iterations)
        add_iterations(box, row);
    add_percentiles(box, row);
}

/* The sum of an executor's rates, or the word for one that has only ping-pongs. */
static struct xb_name sum_of(const struct xb_test_result *test,
                             const struct xb_executor_result *executor)
{
    struct xb_name words = {"pingpong"};
    double sum = 0;
    bool has_others = false;

    for (size_t t = 0; t < test->transfer_count; t++) {
        if (xb_executor_row_has(executor, &test->transfers[t].transfer) &&
            !is_pingpong(&test->transfers[t])) {
            sum += xb_tb_transfer_rate(test, t);
            has_others = true;
        }
    }
    if (has_others)
        xb_format(words.text, sizeof words.text, "%s GB/s (sum)", xb_tb_figure(sum, 7, 3).text);
    return words;
}

/* Returns the executor's time in ns. */
static double add_executor(struct box *box, const struct xb_executor_result *executor)
{
    const struct xb_result *result = box->table.tb->result;
    const struct xb_machine *machine = result->machine;
    const double ns = xb_tb_executor_ns(result, box->test, executor);
    char rank[24] = "";
    char host[sizeof machine->host + 4] = "";

    if (xb_has_ranks(machine)) {
        xb_format(rank, sizeof rank, "Rank %d ", executor->rank);
        xb_format(host, sizeof host, " [%s]", xb_host_of(machine, executor->rank));
    }
    xb_tb_rule_above(&box->table, box->row);
    xb_tb_set(&box->table, box->row, NAME, " Executor: %s%s %02d ", rank,
              xb_executor_class(executor->executor.kind)->abbreviation, executor->executor.index);
    set_bytes_over(box, executor->measure.bytes, ns);
    xb_tb_set(&box->table, box->row, DETAIL, " %s%s", sum_of(box->test, executor).text, host);
    xb_tb_rule_above(&box->table, ++box->row);
    for (size_t t = 0; t < box->test->transfer_count; t++)
        if (xb_executor_row_has(executor, &box->test->transfers[t].transfer))
            add_transfer(box, t);
    return ns;
}

static void add_aggregate(struct box *box, double longest_ns)
{
    const double ns = xb_summary_or_nan(&box->test->aggregate.ns).mean;

    xb_tb_rule_above(&box->table, box->row);
    xb_tb_set(&box->table, box->row, NAME, "Aggregate (CPU) ");
    set_bytes_over(box, box->test->aggregate.bytes, ns);
    /* Events have a clock of their own, so an executor's time can exceed the host's by a tick. */
    xb_tb_set(&box->table, box->row++, DETAIL, " Overhead %.3f ms",
              fmax(ns - longest_ns, 0) / NS_PER_MS);
}

/* A test that ran for a time ends with its count of iterations, below the bars. */
static void add_iteration_count(struct box *box)
{
    xb_tb_set(&box->table, box->row, NAME, "# Iters Run:");
    xb_tb_set(&box->table, box->row, RATE, "%" PRIu64 " ", box->test->aggregate.ns.count)
        ->alignment = XB_TB_LEFT;
    xb_tb_rule_above(&box->table, ++box->row);
}

/* A table with room for every row that the test may have. */
static struct box start_box(const struct xb_tb *tb, const struct xb_test_result *test)
{
    const struct xb_display *display = &tb->result->display;
    size_t rows = test->executor_count + 2;

    for (size_t t = 0; t < test->transfer_count; t++)
        rows +=
            1 + display->percentiles.count +
            (display->show_iterations ? xb_busy_measure(&test->transfers[t])->sample_count + 1 : 0);
    return (struct box){xb_tb_table(tb, rows, COLUMNS), test, 0};
}

/* This is the only line about a failure, so it has the tag that scripts search for. */
static void write_reason(const struct xb_tb *tb, size_t index)
{
    const struct xb_test_result *test = &tb->result->tests[index];
    const char *reason = test->reason ? test->reason : "no reason was recorded";

    if (xb_was_not_measured(tb->result, index))
        xb_sink_line(tb->sink, "[WARN] Test %zu was not measured: %s", index + 1, reason);
    else
        xb_sink_line(tb->sink, "%sTest %zu %s: %s",
                     test->outcome == XB_OUTCOME_FAILED ? "[ERROR] " : "", index + 1,
                     xb_outcome_name(test->outcome), reason);
}

static bool differ_only_in_numbers(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "0123456789");
        b += strspn(b, "0123456789");
        if (*a != *b || *a == '\0')
            return *a == *b;
    }
}

/* A device has no two-way copy with itself, which needs no explanation. */
static bool is_p2p_diagonal(const struct xb_result *result, const struct xb_test_result *test)
{
    return xb_tb_is_run_of(result, "p2p") && test->transfer_count == 0 && test->cell_count > 0;
}

void xb_tb_skips(const struct xb_tb *tb)
{
    const struct xb_result *result = tb->result;
    const char **said =
        (const char **)xb_arena_alloc(&tb->sink->arena, result->test_count, sizeof *said);
    size_t count = 0;

    for (size_t t = 0; said && t < result->test_count; t++) {
        const char *reason = result->tests[t].reason ? result->tests[t].reason : "";
        bool is_new = result->tests[t].outcome == XB_OUTCOME_SKIPPED &&
                      !is_p2p_diagonal(result, &result->tests[t]);

        for (size_t s = 0; is_new && s < count; s++)
            is_new = !differ_only_in_numbers(said[s], reason);
        if (is_new) {
            said[count++] = reason;
            write_reason(tb, t);
        }
    }
}

void xb_tb_test(const struct xb_tb *tb, size_t index)
{
    const struct xb_test_result *test = &tb->result->tests[index];
    double longest_ns = 0;

    if (test->outcome != XB_OUTCOME_OK) {
        write_reason(tb, index);
        return;
    }

    struct box box = start_box(tb, test);

    if (!tb->csv)
        xb_sink_line(tb->sink, "Test %zu:", index + 1);
    for (size_t row = 0; row < box.table.rows; row++)
        xb_tb_cell(&box.table, row, DETAIL)->alignment = XB_TB_LEFT;
    for (size_t e = 0; e < test->executor_count; e++)
        longest_ns = fmax(longest_ns, add_executor(&box, &test->executors[e]));
    if (!has_pingpong(test))
        add_aggregate(&box, longest_ns);
    xb_tb_rule_above(&box.table, box.row);
    for (size_t row = 0; row < box.row; row++)
        for (size_t column = RATE; column < COLUMNS; column++)
            xb_tb_cell(&box.table, row, column)->has_bar_before = true;
    if (xb_setting_of(tb->result, test, "iterations", "")[0] == '-')
        add_iteration_count(&box);
    box.table.rows = box.row;
    xb_tb_write_table(&box.table);
    xb_tb_io_paths(tb, test);
}
