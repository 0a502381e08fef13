#include "analysis/views/cell_value.h"

#include "analysis/views/failures.h"
#include "analysis/views/spray.h"
#include "machine/peaks.h"
#include "result/distribution.h"
#include "result/limits.h"

/* The facts about a test that all its cells use. */
struct test_summary {
    const struct xb_result *result;
    const struct xb_test_result *test;
    enum xb_verdict verdict;
    uint64_t size;
    bool missed_total;
    bool missed_any;
    enum xb_cache_use cache;
    bool was_not_measured;
};

struct figure {
    uint64_t bytes;
    double gb_per_s;
    double median_gb_per_s;
};

static const struct figure no_figure = {0, NAN, NAN};

static bool misses(const struct xb_machine *machine, const struct xb_transfer_result *row)
{
    return row->measure.ns.count > 0 && xb_misses_a_limit(machine, row);
}

/* A load has a buffer, but its figure is not one for that size. */
static uint64_t size_of(const struct xb_transfer_result *row)
{
    return row->transfer.op == XB_OP_LOAD ? 0 : row->transfer.bytes;
}

static struct test_summary summarise_test(const struct xb_result *result, size_t index)
{
    const struct xb_test_result *test = &result->tests[index];
    const bool missed_total = test->aggregate.ns.count > 0 &&
                              xb_limits_missed(test->expect_total, test->aggregate.gb_per_s.median);
    struct test_summary summary = {.result = result,
                                   .test = test,
                                   .missed_total = missed_total,
                                   .missed_any = missed_total,
                                   .cache = xb_test_cache(test),
                                   .was_not_measured = xb_was_not_measured(result, index)};
    uint64_t swept = 0;
    size_t verified = 0;

    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_transfer_result *row = &test->transfers[t];

        summary.size = XB_GREATER(summary.size, size_of(row));
        summary.missed_any |= misses(result->machine, row);
        verified += row->verdict == XB_VERIFIED;
        if (row->verdict == XB_WRONG)
            summary.verdict = XB_WRONG;
        if (row->transfer.reserve_bytes > 0)
            swept = row->transfer.bytes;
    }
    if (verified > 0 && verified == test->transfer_count)
        summary.verdict = XB_VERIFIED;
    if (swept > 0)
        summary.size = swept;
    return summary;
}

static struct figure figure_of(const struct xb_measure *measure, xb_statistic statistic)
{
    if (measure->ns.count == 0 || measure->bytes == 0)
        return no_figure;
    return (struct figure){measure->bytes, xb_measure_rate(measure, statistic),
                           measure->gb_per_s.median};
}

static struct figure figure_of_spray(const struct xb_result *result,
                                     const struct xb_transfer_result *row, xb_statistic statistic)
{
    const struct figure once = figure_of(&row->measure, statistic);
    const uint32_t times = xb_spray_peers(result, &row->transfer);

    return (struct figure){once.bytes * times, once.gb_per_s * times, once.median_gb_per_s * times};
}

static struct figure extreme_of(const struct test_summary *summary, enum xb_figure which,
                                xb_statistic statistic)
{
    const struct xb_test_result *test = summary->test;
    const bool of_sprays = which == XB_FIGURE_SLOWEST_SPRAY || which == XB_FIGURE_FASTEST_SPRAY;
    const bool of_transfers = of_sprays || which == XB_FIGURE_SLOWEST_TRANSFER;
    const bool fastest = which == XB_FIGURE_FASTEST_EXECUTOR || which == XB_FIGURE_FASTEST_SPRAY;
    const size_t count = of_transfers ? test->transfer_count : test->executor_count;
    struct figure extreme = no_figure;

    for (size_t i = 0; i < count; i++) {
        const struct xb_measure *measure =
            of_transfers ? &test->transfers[i].measure : &test->executors[i].measure;
        const struct figure next =
            of_sprays ? figure_of_spray(summary->result, &test->transfers[i], statistic)
                      : figure_of(measure, statistic);

        if (extreme.bytes == 0 ||
            (fastest ? next.gb_per_s > extreme.gb_per_s : next.gb_per_s < extreme.gb_per_s))
            extreme = next;
    }
    return extreme;
}

static struct figure figure_of_collective(const struct xb_transfer_result *member,
                                          enum xb_figure which, xb_statistic statistic)
{
    if (!member || member->latency_ns.count == 0)
        return no_figure;

    const double bytes = (double)member->transfer.bytes;
    const double median = xb_algorithm_gb_per_s(member, XB_MEDIAN);
    const double factor = which == XB_FIGURE_BUS ? member->measure.gb_per_s.median / median : 1;

    return (struct figure){(uint64_t)llround(bytes * factor),
                           xb_algorithm_gb_per_s(member, statistic) * factor, median * factor};
}

static struct figure figure_of_test(const struct test_summary *summary, enum xb_figure which,
                                    xb_statistic statistic)
{
    if (which == XB_FIGURE_COMBINED || which == XB_FIGURE_SUM)
        return figure_of(&summary->test->combined, statistic);
    if (which == XB_FIGURE_WALL)
        return figure_of(&summary->test->aggregate, statistic);
    if (which == XB_FIGURE_BUS || which == XB_FIGURE_ALGORITHM)
        return figure_of_collective(xb_slowest_member(summary->test), which, statistic);
    return extreme_of(summary, which, statistic);
}

/*
 * `own` is the cell's transfer, or NULL for a cell of the whole test. Wrong data invalidates every
 * figure of its test, since the transfers ran together. A missed limit marks only the cells that
 * the limit covers.
 */
static enum xb_cell_status status_of(const struct test_summary *summary, const struct xb_cell *cell,
                                     const struct xb_transfer_result *own)
{
    if (cell->left_out || summary->test->outcome == XB_OUTCOME_SKIPPED || summary->was_not_measured)
        return XB_CELL_SKIPPED;
    if (summary->test->outcome == XB_OUTCOME_OK)
        return XB_CELL_OK;
    if (summary->verdict == XB_WRONG || !summary->missed_any)
        return XB_CELL_FAILED;
    if (!own || summary->missed_total || misses(summary->result->machine, own))
        return XB_CELL_MISSED_LIMIT;
    return XB_CELL_OK;
}

/*
 * The transfer whose times a cell shows: its own, or else the slowest member of its test's
 * collectives, or else the first with a latency. Or NULL.
 */
static const struct xb_transfer_result *timed_transfer(const struct xb_test_result *test,
                                                       const struct xb_cell *cell)
{
    if (cell->left_out)
        return NULL;
    if (cell->transfer != XB_WHOLE_TEST)
        return &test->transfers[cell->transfer];
    if (xb_slowest_member(test))
        return xb_slowest_member(test);
    for (size_t t = 0; t < test->transfer_count; t++)
        if (xb_op_class(test->transfers[t].transfer.op)->has_latency)
            return &test->transfers[t];
    return NULL;
}

static bool has_figure(enum xb_cell_status status)
{
    return status == XB_CELL_OK || status == XB_CELL_MISSED_LIMIT;
}

static bool distributed_time(const struct xb_transfer_result *row, size_t step, int statistic,
                             double *ns)
{
    struct xb_distribution times;
    const bool done = xb_distribute_step(row, step, &times);
    const double values[] = {
        [XB_MEDIAN] = times.median, [XB_MEAN] = times.mean, [XB_MIN] = times.min,
        [XB_MAX] = times.max,       [XB_P99] = times.p99,
    };

    *ns = values[statistic];
    return done;
}

static bool read_time(const struct xb_transfer_result *row, size_t step, int statistic,
                      struct xb_cell_value *cell_value)
{
    const bool of_step = cell_value->value == XB_VALUE_STEPS;

    cell_value->size = row->transfer.bytes;
    if (of_step && step < row->step_count)
        cell_value->step = row->step_names[step];
    if (!has_figure(cell_value->status) || row->latency_ns.count == 0 ||
        (of_step && !cell_value->step))
        return true;
    cell_value->bytes = cell_value->size;
    if (of_step || statistic == XB_P99)
        return distributed_time(row, of_step ? step : XB_WHOLE_OPERATION, statistic,
                                &cell_value->latency_ns);
    cell_value->latency_ns = xb_latency_ns(row, (xb_statistic)statistic);
    return true;
}

/* Reads everything of a cell but its time, which read_time adds. */
static struct xb_cell_value read_cell(const struct test_summary *summary,
                                      const struct xb_cell *cell, const struct xb_view *view)
{
    const struct xb_test_result *test = summary->test;
    const struct xb_transfer_result *own =
        cell->transfer == XB_WHOLE_TEST ? NULL : &test->transfers[cell->transfer];
    const enum xb_cell_status status = status_of(summary, cell, own);
    const char *of_test = summary->was_not_measured ? xb_why_not_measured(test) : test->reason;
    const char *reason = cell->left_out ? cell->left_out : of_test;
    const enum xb_verdict verdict = own ? own->verdict : summary->verdict;
    const enum xb_cache_use cache = own ? own->cache : summary->cache;
    const enum xb_view_value value = xb_value_shown(cell, view);
    const xb_statistic statistic =
        view->statistic == XB_P99 ? XB_MEDIAN : (xb_statistic)view->statistic;
    const struct xb_transfer_result *only = test->transfer_count == 1 ? test->transfers : NULL;
    const struct xb_transfer_result *shown = own ? own : only;
    const bool computes = value == XB_VALUE_RATE && !cell->left_out && shown &&
                          xb_computes(shown->transfer.op, &shown->transfer.options);
    const enum xb_unit unit_of_rate = computes ? XB_IN_GFLOP_PER_S : XB_IN_GB_PER_S;
    struct figure figure = no_figure;

    if (has_figure(status) && !xb_is_time(value))
        figure = own ? figure_of(&own->measure, statistic)
                     : figure_of_test(summary, cell->figure, statistic);
    if (!isfinite(figure.gb_per_s))
        figure = no_figure;
    return (struct xb_cell_value){
        .cell = cell,
        .value = value,
        .unit = xb_is_time(value) ? XB_IN_NS : unit_of_rate,
        .status = status,
        .reason = status == XB_CELL_OK ? NULL : reason,
        .verdict = status == XB_CELL_SKIPPED ? XB_NOT_CHECKED : verdict,
        .cache = has_figure(status) ? cache : XB_CACHE_UNKNOWN,
        .size = own ? size_of(own) : summary->size,
        .bytes = figure.bytes,
        .gb_per_s = figure.gb_per_s,
        .median_ns = (double)figure.bytes / figure.median_gb_per_s,
        .latency_ns = NAN,
        .gflop_per_s = computes && has_figure(status) ? xb_gflop_per_s(shown, statistic) : NAN,
    };
}

static double peak_of(const struct xb_result *result, const struct xb_test_result *test,
                      const struct xb_cell *cell)
{
    if (cell->left_out || (cell->transfer == XB_WHOLE_TEST && test->transfer_count != 1))
        return NAN;
    return xb_transfer_peak(
        result->machine,
        &test->transfers[cell->transfer == XB_WHOLE_TEST ? 0 : cell->transfer].transfer);
}

size_t xb_count_cell_values(const struct xb_result *result, size_t test, size_t cell)
{
    const struct xb_cell *named = &result->tests[test].cells[cell];

    if (xb_value_shown(named, &result->views[named->view]) != XB_VALUE_STEPS)
        return 1;

    const struct xb_transfer_result *row = timed_transfer(&result->tests[test], named);

    return row ? XB_GREATER(row->step_count, 1) : 1;
}

bool xb_read_cells(const struct xb_result *result, size_t test, struct xb_cell_value *values)
{
    const struct test_summary summary = summarise_test(result, test);
    bool done = true;

    for (size_t c = 0; c < summary.test->cell_count; c++) {
        const struct xb_cell *cell = &summary.test->cells[c];
        const struct xb_view *view = &result->views[cell->view];
        const struct xb_transfer_result *timed =
            xb_is_time(xb_value_shown(cell, view)) ? timed_transfer(summary.test, cell) : NULL;
        const size_t count = xb_count_cell_values(result, test, c);

        for (size_t step = 0; step < count; step++, values++) {
            *values = read_cell(&summary, cell, view);
            values->test = test;
            values->peak_gb_per_s = peak_of(result, summary.test, cell);
            if (timed)
                done &= read_time(timed, step, view->statistic, values);
        }
    }
    return done;
}

const char *xb_cell_status_name(enum xb_cell_status status)
{
    static const char *const names[] = {"ok", "skipped", "missed_limit", "failed"};

    return names[status];
}
