/*
 * The matrix of a2a. Each rank has a matrix of its own, so with several ranks a cell shows their
 * mean, between the fastest and the slowest of them.
 */
#include <stdlib.h>

#include "report/transferbench/fabric/parts.h"

struct ranked {
    double rate;
    int rank;
};

/*
 * The figures have a row for each GPU and then RTotal. They have a column for each GPU, one for the
 * ring of NICs if there is one, and then STotal and Actual.
 */
struct figures {
    size_t gpus;
    size_t columns;
    size_t extremes; /* how many ranks are shown on each side of the mean */
    int rank_count;
    bool ran_together; /* otherwise the pairs ran in rounds, and their rates cannot be added */
    struct xb_tb_total *totals; /* by rank, row and column */
    struct xb_tb_total all;
    struct ranked *ranked; /* room for one figure of each rank */
};

static struct xb_tb_total *total_at(const struct figures *figures, int rank, size_t row,
                                    size_t column)
{
    return &figures->totals[((size_t)rank * (figures->gpus + 1) + row) * figures->columns + column];
}

static void add_pair(struct figures *figures, const struct xb_tb_pair *pair)
{
    const int rank = pair->from.rank;
    const size_t row = (size_t)pair->from.index;
    const size_t column = pair->kind == XB_TB_NIC_STEP ? figures->gpus : (size_t)pair->to.index;
    const size_t sent = figures->columns - 2;

    if (!pair->has_run || row >= figures->gpus || column >= sent)
        return;
    xb_tb_add_rate(total_at(figures, rank, row, column), pair->rate);
    xb_tb_add_rate(&figures->all, pair->rate);
    if (!figures->ran_together)
        return;
    xb_tb_add_rate(total_at(figures, rank, row, sent), pair->rate);
    xb_tb_add_rate(total_at(figures, rank, figures->gpus, column), pair->rate);
    xb_tb_add_rate(total_at(figures, rank, figures->gpus, sent), pair->rate);
}

static void add_actuals(const struct figures *figures, int rank)
{
    for (size_t row = 0; row < figures->gpus; row++) {
        const struct xb_tb_total *sent = total_at(figures, rank, row, figures->columns - 2);
        const double actual = xb_tb_total(sent, XB_TB_ACTUAL);

        if (sent->count == 0)
            continue;
        xb_tb_add_rate(total_at(figures, rank, row, figures->columns - 1), actual);
        xb_tb_add_rate(total_at(figures, rank, figures->gpus, figures->columns - 1), actual);
    }
}

/* False if memory ran out. */
static bool add_up(const struct xb_tb *tb, const struct xb_tb_traffic *traffic,
                   struct figures *figures)
{
    const size_t ranks = (size_t)traffic->rank_count;

    figures->gpus = (size_t)xb_tb_gpus(tb->result);
    for (size_t p = 0; p < traffic->pair_count; p++)
        if (traffic->pairs[p].from.index < XB_MAX_GPUS)
            figures->gpus = XB_GREATER(figures->gpus, (size_t)traffic->pairs[p].from.index + 1);
    figures->columns = figures->gpus + (xb_tb_number(tb->result, "queue_pairs") > 0 ? 3 : 2);
    figures->extremes = xb_tb_extreme_ranks(tb->result);
    figures->rank_count = traffic->rank_count;
    figures->ranked = xb_arena_alloc(&tb->sink->arena, ranks, sizeof *figures->ranked);
    figures->totals = xb_arena_alloc(
        &tb->sink->arena, ranks * (figures->gpus + 1) * figures->columns, sizeof *figures->totals);
    if (!figures->totals || !figures->ranked)
        return false;
    for (size_t p = 0; p < traffic->pair_count; p++)
        add_pair(figures, &traffic->pairs[p]);
    for (int rank = 0; rank < figures->rank_count; rank++)
        add_actuals(figures, rank);
    return true;
}

/* ---- The table ---- */

/* The first of the table's rows for a row of figures. */
static size_t table_row(const struct figures *figures, size_t row)
{
    return 1 + row * (1 + 2 * figures->extremes);
}

/* With extremes, a column of ranks follows each column of figures. */
static size_t table_column(const struct figures *figures, size_t column)
{
    return 1 + column * (figures->extremes > 0 ? 2 : 1);
}

static void set_heading(struct xb_tb_table *table, const struct figures *figures, size_t column)
{
    static const char *const last[] = {" Actual ", " STotal ", " NIC "};
    const size_t at = table_column(figures, column);

    if (column < figures->gpus)
        xb_tb_set(table, 0, at, " GPU %02zu ", column);
    else
        xb_tb_set(table, 0, at, "%s", last[figures->columns - 1 - column]);
    if (figures->extremes > 0)
        xb_tb_set(table, 0, at + 1, "(Rnk)")->alignment = XB_TB_CENTRE;
    if (figures->extremes > 0 || column == 0 || column >= figures->gpus)
        xb_tb_bar_before(table, at);
}

static void set_labels(struct xb_tb_table *table, const struct figures *figures, size_t row)
{
    const size_t at = table_row(figures, row);
    char label[24] = "RTotal";

    if (row < figures->gpus)
        xb_format(label, sizeof label, "GPU %02zu", row);
    if (figures->extremes > 0) {
        xb_tb_set(table, at, 0, " %s MAX ", label);
        xb_tb_set(table, at + figures->extremes, 0, " %s AVG ", label);
        xb_tb_set(table, at + 2 * figures->extremes, 0, " %s MIN ", label);
    } else {
        xb_tb_set(table, at, 0, " %s ", label);
    }
    if (figures->extremes > 0 || row == 0 || row == figures->gpus)
        xb_tb_rule_above(table, at);
}

static int fastest_first(const void *left, const void *right)
{
    const struct ranked *a = left;
    const struct ranked *b = right;

    if (a->rate != b->rate)
        return a->rate > b->rate ? -1 : 1;
    return b->rank - a->rank;
}

static void set_ranked(struct xb_tb_table *table, size_t row, size_t column, struct ranked figure)
{
    xb_tb_set_rate(table, row, column, figure.rate);
    xb_tb_set(table, row, column + 1, "%d ", figure.rank)->alignment = XB_TB_CENTRE;
}

/* A rank that has no such figure is in neither the extremes nor the mean. */
static void set_figure(struct xb_tb_table *table, const struct figures *figures, size_t row,
                       size_t column)
{
    const size_t top = table_row(figures, row);
    const size_t at = table_column(figures, column);
    struct xb_tb_total ranks = {0};

    for (int rank = 0; rank < figures->rank_count; rank++) {
        const double rate = xb_tb_total(total_at(figures, rank, row, column), XB_TB_SUM);

        if (isnan(rate))
            continue;
        figures->ranked[ranks.count] = (struct ranked){rate, rank};
        xb_tb_add_rate(&ranks, rate);
    }
    qsort(figures->ranked, ranks.count, sizeof *figures->ranked, fastest_first);
    xb_tb_set_rate(table, top + figures->extremes, at, xb_tb_total(&ranks, XB_TB_MEAN));
    for (size_t e = 0; e < XB_LESSER(figures->extremes, ranks.count); e++) {
        set_ranked(table, top + e, at, figures->ranked[e]);
        set_ranked(table, top + 2 * figures->extremes - e, at,
                   figures->ranked[ranks.count - 1 - e]);
    }
}

/* The last row has only two cells, which hang from the right end of the frame. */
static void set_cpu_timed(struct xb_tb_table *table, double rate)
{
    const size_t row = table->rows - 1;
    const size_t first = table->columns - 2;

    xb_tb_rule_above(table, row);
    for (size_t column = 0; column < table->columns; column++) {
        xb_tb_cell(table, row, column)->has_bar_before = column >= first;
        xb_tb_cell(table, row + 1, column)->has_rule_above = column >= first;
    }
    xb_tb_set(table, row, first, " CPU Timed: ");
    xb_tb_set_rate(table, row, first + 1, rate);
}

static void write_matrix(const struct xb_tb *tb, const struct figures *figures, double cpu_timed)
{
    struct xb_tb_table table = xb_tb_table(tb, table_row(figures, figures->gpus + 1) + 1,
                                           table_column(figures, figures->columns));

    xb_tb_frame(&table);
    xb_tb_set(&table, 0, 0, " SRC\\DST ");
    for (size_t column = 0; column < figures->columns; column++)
        set_heading(&table, figures, column);
    for (size_t row = 0; row <= figures->gpus; row++) {
        set_labels(&table, figures, row);
        for (size_t column = 0; column < figures->columns; column++)
            set_figure(&table, figures, row, column);
    }
    set_cpu_timed(&table, cpu_timed);
    xb_tb_write_table(&table);
}

/* ---- The whole run ---- */

static void append_part(struct xb_test_result *whole, const struct xb_test_result *part)
{
    struct xb_measure *aggregate = &whole->aggregate;

    for (size_t t = 0; t < part->transfer_count; t++)
        whole->transfers[whole->transfer_count++] = part->transfers[t];
    for (size_t e = 0; e < part->executor_count; e++)
        whole->executors[whole->executor_count++] = part->executors[e];
    aggregate->bytes += part->aggregate.bytes;
    if (part->aggregate.ns.mean > aggregate->ns.mean)
        aggregate->ns = part->aggregate.ns;
    aggregate->gb_per_s = xb_rates_of(aggregate->bytes, &aggregate->ns);
}

/*
 * The ranks run their tests together, but report them separately. This joins them into the one test
 * that TransferBench has, which takes as long as the slowest rank, and fails if any of them failed.
 */
static struct xb_test_result join_ranks(const struct xb_tb *tb)
{
    const struct xb_result *result = tb->result;
    struct xb_test_result whole = {.outcome = XB_OUTCOME_SKIPPED};
    size_t transfers = 0;
    size_t executors = 0;

    for (size_t t = 0; t < result->test_count; t++) {
        transfers += result->tests[t].transfer_count;
        executors += result->tests[t].executor_count;
    }
    whole.transfers = xb_arena_alloc(&tb->sink->arena, transfers, sizeof *whole.transfers);
    whole.executors = xb_arena_alloc(&tb->sink->arena, executors, sizeof *whole.executors);
    for (size_t t = 0; whole.transfers && whole.executors && t < result->test_count; t++) {
        const struct xb_test_result *part = &result->tests[t];

        if (part->outcome == XB_OUTCOME_SKIPPED || whole.outcome == XB_OUTCOME_FAILED)
            continue;
        whole.outcome = part->outcome;
        whole.settings = part->settings;
        whole.setting_count = part->setting_count;
        append_part(&whole, part);
    }
    return whole;
}

static bool executes_on(const struct xb_test_result *test, int rank)
{
    for (size_t t = 0; t < test->transfer_count; t++)
        if (test->transfers[t].transfer.ranks.executor == rank)
            return true;
    return false;
}

/* Pairs that all run at once make one test on each rank. A run may end before its second round. */
static bool is_in_rounds(const struct xb_result *result)
{
    for (int rank = 0; rank < xb_tb_ranks(result); rank++) {
        size_t tests = 0;

        for (size_t t = 0; t < result->test_count; t++)
            tests += result->tests[t].retest_of == 0 && executes_on(&result->tests[t], rank);
        if (tests > 1)
            return true;
    }
    return result->planned_tests > result->test_count && !xb_has_ranks(result->machine);
}

void xb_tb_a2a(const struct xb_tb *tb, const struct xb_tb_traffic *traffic)
{
    struct figures figures = {.ran_together = !is_in_rounds(tb->result)};
    struct xb_result joined = *tb->result;
    struct xb_tb shown = *tb;
    struct xb_test_result whole;

    if (figures.ran_together && joined.test_count > 1) {
        whole = join_ranks(tb);
        joined.tests = &whole;
        joined.test_count = 1;
        shown.result = &joined;
    }
    if (!add_up(tb, traffic, &figures))
        return;

    const double cpu_timed = figures.ran_together ? xb_tb_cpu_timed(&joined) : NAN;

    xb_tb_gpu_heading(tb, traffic, "All-To-All", true);
    if (!figures.ran_together)
        xb_sink_line(tb->sink, "[xferbench] The pairs ran in rounds, so their rates have no total");
    xb_tb_details(&shown);
    write_matrix(tb, &figures, cpu_timed);
    xb_sink_put(tb->sink, "\n");
    xb_tb_closing_line(tb, "Average   bandwidth (GPU Timed)",
                       xb_tb_total(&figures.all, XB_TB_MEAN));
    xb_tb_closing_line(tb, "Aggregate bandwidth (GPU Timed)",
                       figures.ran_together ? xb_tb_total(&figures.all, XB_TB_SUM) : NAN);
    xb_tb_closing_line(tb, XB_TB_CPU_TIMED, cpu_timed);
}
