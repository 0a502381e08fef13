/* The public calls on a result, apart from those that read by path (report/json/json.c). */
#include <math.h>

#include "machine/peaks.h"
#include "result/result.h"
#include "settings/plan_id.h"
#include "settings/table.h"

static const struct xb_test_result *test_at(const xb_result *result, size_t test)
{
    return test < result->test_count ? &result->tests[test] : NULL;
}

static double statistic_of(const struct xb_summary *summary, xb_statistic statistic)
{
    const double values[] = {
        [XB_MEDIAN] = summary->median,
        [XB_MEAN] = summary->mean,
        [XB_MIN] = summary->min,
        [XB_MAX] = summary->max,
    };

    return (size_t)statistic < XB_COUNT(values) ? values[statistic] : NAN;
}

double xb_measure_rate(const struct xb_measure *measure, xb_statistic statistic)
{
    return measure->gb_per_s.count > 0 ? statistic_of(&measure->gb_per_s, statistic) : NAN;
}

double xb_fraction_of_peak(const struct xb_machine *machine, const struct xb_transfer_result *row)
{
    return xb_measure_rate(&row->measure, XB_MEDIAN) / xb_transfer_peak(machine, &row->transfer);
}

double xb_latency_ns(const struct xb_transfer_result *row, xb_statistic statistic)
{
    return row->latency_ns.count > 0 ? statistic_of(&row->latency_ns, statistic) : NAN;
}

double xb_algorithm_gb_per_s(const struct xb_transfer_result *row, xb_statistic statistic)
{
    /* The least rate goes with the greatest time. */
    static const xb_statistic of_time[] = {
        [XB_MEDIAN] = XB_MEDIAN, [XB_MEAN] = XB_MEAN, [XB_MIN] = XB_MAX, [XB_MAX] = XB_MIN};

    if (row->transfer.op != XB_OP_COLLECTIVE)
        return NAN;
    return (double)row->transfer.bytes / xb_latency_ns(row, of_time[statistic]);
}

const struct xb_transfer_result *xb_slowest_member(const struct xb_test_result *test)
{
    const struct xb_transfer_result *slowest = NULL;

    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_transfer_result *row = &test->transfers[t];

        if (row->transfer.op == XB_OP_COLLECTIVE &&
            (!slowest || row->measure.gb_per_s.median < slowest->measure.gb_per_s.median))
            slowest = row;
    }
    return slowest;
}

const struct xb_measure *xb_whole_measure(const struct xb_test_result *test)
{
    const struct xb_transfer_result *slowest = xb_slowest_member(test);

    for (size_t t = 0; slowest && t < test->transfer_count; t++)
        if (test->transfers[t].transfer.op != XB_OP_COLLECTIVE &&
            test->transfers[t].transfer.op != XB_OP_LOAD)
            return &test->combined;
    return slowest ? &slowest->measure : &test->combined;
}

double xb_gflop_per_s(const struct xb_transfer_result *row, xb_statistic statistic)
{
    return row->gflop_per_s.count > 0 ? statistic_of(&row->gflop_per_s, statistic) : NAN;
}

xb_status xb_result_set_preset(xb_result *result, const char *preset, xb_error *error)
{
    result->preset = xb_arena_string(&result->arena, preset);
    return preset && !result->preset ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

xb_status xb_result_set_plan_id(xb_result *result, const xb_settings *settings, xb_error *error)
{
    result->plan_id = xb_plan_id(settings, &result->arena);
    return result->arena.failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

xb_outcome xb_result_outcome(const xb_result *result)
{
    return result->outcome;
}

size_t xb_result_test_count(const xb_result *result)
{
    return result->test_count;
}

const char *xb_result_test_name(const xb_result *result, size_t test)
{
    const struct xb_test_result *found = test_at(result, test);

    return found ? found->name : NULL;
}

xb_outcome xb_result_test_outcome(const xb_result *result, size_t test)
{
    const struct xb_test_result *found = test_at(result, test);

    return found ? found->outcome : XB_OUTCOME_INVALID;
}

xb_status xb_result_test_error(const xb_result *result, size_t test)
{
    const struct xb_test_result *found = test_at(result, test);

    return found ? found->error : XB_ERROR_INPUT;
}

const char *xb_result_reason(const xb_result *result, size_t test)
{
    const struct xb_test_result *found = test_at(result, test);

    if (test == XB_WHOLE_RUN)
        return result->reason;
    return found ? found->reason : NULL;
}

const char *xb_result_note(const xb_result *result, size_t test, size_t note)
{
    const struct xb_test_result *found = test_at(result, test);
    const struct xb_notes *notes = found ? &found->notes : NULL;

    if (test == XB_WHOLE_RUN)
        notes = &result->notes;
    return notes && note < notes->count ? notes->items[note] : NULL;
}

size_t xb_result_transfer_count(const xb_result *result, size_t test)
{
    const struct xb_test_result *found = test_at(result, test);

    return found ? found->transfer_count : 0;
}

double xb_result_transfer_gb_per_s(const xb_result *result, size_t test, size_t transfer,
                                   xb_statistic statistic)
{
    if (transfer >= xb_result_transfer_count(result, test))
        return NAN;
    return xb_measure_rate(&result->tests[test].transfers[transfer].measure, statistic);
}

double xb_result_transfer_latency_ns(const xb_result *result, size_t test, size_t transfer,
                                     xb_statistic statistic)
{
    if (transfer >= xb_result_transfer_count(result, test))
        return NAN;
    return xb_latency_ns(&result->tests[test].transfers[transfer], statistic);
}

double xb_result_test_gb_per_s(const xb_result *result, size_t test, xb_statistic statistic)
{
    const struct xb_test_result *found = test_at(result, test);

    return found ? xb_measure_rate(&found->aggregate, statistic) : NAN;
}

static bool is_of_display(const struct xb_setting_row *row)
{
    const size_t start = offsetof(struct xb_settings, display);

    return row->offset >= start && row->offset < start + sizeof(struct xb_display);
}

xb_status xb_result_set_display(xb_result *result, const xb_settings *settings, xb_error *error)
{
    struct xb_settings shown = {.display = result->display};

    for (size_t r = 0; r < xb_setting_count; r++) {
        const struct xb_setting_row *row = &xb_setting_rows[r];
        struct xb_setting_value value;

        if (!is_of_display(row) || xb_settings_origin(settings, row->key) == XB_ORIGIN_DEFAULT)
            continue;
        XB_TRY(xb_setting_read(row, row->key, xb_settings_get(settings, row->key), &result->arena,
                               &value, error));
        xb_setting_store(row, &value, &shown);
    }
    result->display = shown.display;
    return XB_OK;
}
