/* One test of a saved result. */
#include "analysis/ranks.h"
#include "report/load/load.h"

#define MAX_EXECUTORS 65536

#define XB_RECORD struct xb_executor_result
static const struct xb_field executor_fields[] = {
    {XB_SAME(executor, executor)},    {XB_SAME(rank, rank)},
    {XB_SAME(event_ns, summary)},     {XB_SAME(wall_ns, summary)},
    {XB_FIELD("", measure, measure)}, {0},
};
static const struct xb_field executor = {XB_ITEM(XB_RECORD, object), .inner = executor_fields};
#undef XB_RECORD

#define XB_RECORD struct xb_probe
static const struct xb_field probe_fields[] = {
    {XB_SAME(sub_executors, whole)},
    {XB_SAME(gb_per_s, figure)},
    {0},
};
static const struct xb_field probe = {XB_ITEM(XB_RECORD, object), .inner = probe_fields};
#undef XB_RECORD

#define XB_RECORD struct xb_limits
static const struct xb_field limit_fields[] = {
    {XB_FIELD("min_total_gb_per_s", min, known)},
    {XB_FIELD("max_total_gb_per_s", max, known)},
    {0},
};
#undef XB_RECORD

static void check_gpu(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    const struct xb_gpu_state_record *seen = target;

    (void)field;
    if (seen->gpu >= xb_device_count(spot->loader->result->machine, seen->rank, true))
        xb_spot_refuse(spot, "the machine has no GPU %d", seen->gpu);
}

#define XB_RECORD struct xb_gpu_state_record
static const struct xb_field gpu_state_fields[] = {
    {XB_SAME(rank, rank)},
    {XB_SAME(gpu, whole)},
    {XB_CUSTOM("gpu", check_gpu)},
    {XB_FIELD("clock_mhz", state.clock_mhz, whole)},
    {XB_FIELD("throttle_reasons", state.throttles, throttles)},
    {XB_FIELD("pcie_generation", state.pcie.generation, whole)},
    {XB_FIELD("pcie_lanes", state.pcie.lanes, whole)},
    {XB_FIELD("other_processes", state.other_processes, whole)},
    {0},
};
static const struct xb_field gpu_state = {XB_ITEM(XB_RECORD, object), .inner = gpu_state_fields};
#undef XB_RECORD

static void load_retest(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    struct xb_test_result *test = target;
    int number;

    xb_load_index(spot, field, &number);
    if (number == 0 || number > test - spot->loader->result->tests)
        xb_spot_refuse(spot, "expected the number, from 1, of an earlier test");
    test->retest_of = (size_t)XB_GREATER(number, 0);
}

static void check_test(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    struct xb_test_result *test = target;

    (void)field;
    if (test->outcome == XB_OUTCOME_INVALID || test->outcome == XB_OUTCOME_INTERRUPTED)
        xb_spot_refuse(spot, "a test's status is ok, failed or skipped");
    if (test->outcome != XB_OUTCOME_OK && !test->reason)
        test->reason = "no reason was saved";
    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_transfer *own = &test->transfers[t].transfer;
        size_t e = 0;

        while (e < test->executor_count && !xb_executes(&test->executors[e], own))
            e++;
        if (e == test->executor_count)
            xb_spot_refuse(spot, "its executors lack %s", xb_executor_name(own->executor).text);
    }
    for (size_t c = 0; c < test->cell_count; c++)
        if (test->cells[c].transfer >= (int)test->transfer_count)
            xb_spot_refuse(spot, "cells[%zu] names transfer %d, which it does not have", c,
                           test->cells[c].transfer);
}

static const struct xb_field transfer = {XB_ITEM(struct xb_transfer_result, transfer)};
static const struct xb_field cell = {XB_ITEM(struct xb_cell, cell)};

#define XB_RECORD struct xb_test_result
static const struct xb_field test_fields[] = {
    {XB_SAME(name, name)},
    {XB_SAME(group, text)},
    {XB_SAME(echo, text)},
    {XB_FIELD("status", outcome, outcome)},
    {XB_SAME(reason, text)},
    {XB_SAME(error, word), .words = xb_error_names},
    {XB_SAME(notes, notes)},
    {XB_SETTINGS(settings, setting_count)},
    {XB_FIELD("expect", expect_total, object), .inner = limit_fields},
    {XB_LIST("cells", cells, cell_count, &cell)},
    {XB_SAME(overlap, figure)},
    {XB_SAME(start_skew_ns, figure)},
    {XB_CUSTOM("retest_of", load_retest)},
    {XB_LIST("gpu_states", gpu_states, gpu_state_count, &gpu_state)},
    {XB_LIST("transfers", transfers, transfer_count, &transfer)},
    {XB_LIST("executors", executors, executor_count, &executor), .max = MAX_EXECUTORS},
    {XB_SAME(combined, measure)},
    {XB_SAME(aggregate, measure)},
    {XB_LIST("trials", probes, probe_count, &probe)},
    {XB_SAME(soak, soak_series)},
    {XB_CUSTOM("", check_test)},
    {0},
};
#undef XB_RECORD

void xb_load_test(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    (void)field;
    xb_load_fields(spot, test_fields, target);
}
