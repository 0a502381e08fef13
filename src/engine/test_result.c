#include "engine/test_result.h"

#include <stdlib.h>

static int by_kind_and_index(const void *left, const void *right)
{
    const struct xb_executor *a = &((const struct xb_executor_result *)left)->executor;
    const struct xb_executor *b = &((const struct xb_executor_result *)right)->executor;

    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static void lay_out_transfer(struct xb_test_result *test, const struct xb_transfer *transfer,
                             struct xb_arena *arena)
{
    struct xb_transfer_result *row = &test->transfers[test->transfer_count++];
    const size_t e = xb_executor_index(test, transfer->executor);
    const uint64_t bytes = xb_has_rate(transfer->op, &transfer->options) ? transfer->bytes : 0;

    row->transfer = *transfer;
    row->transfer.name = xb_arena_string(arena, transfer->name);
    row->transfer.position = (struct xb_position){0};
    row->measure.bytes = bytes;
    row->traffic_bytes = xb_traffic_bytes(transfer, bytes);
    if (transfer->remote_executor)
        return;
    if (e == test->executor_count) {
        test->executors[e].executor = transfer->executor;
        test->executors[e].executor.sub_index = XB_NO_SUB_INDEX;
        test->executor_count++;
    }
    if (transfer->op == XB_OP_LOAD)
        return;
    test->executors[e].measure.bytes += bytes;
    test->aggregate.bytes += bytes;
    test->combined.bytes += bytes;
}

bool xb_test_result_init(struct xb_test_result *row, const struct xb_test *test,
                         struct xb_arena *arena)
{
    *row = (struct xb_test_result){
        .name = xb_arena_string(arena, test->name),
        .group = xb_arena_string(arena, test->group),
        .ends_group = test->ends_group,
        .echo = xb_arena_string(arena, test->echo),
        .outcome = test->skip_reason ? XB_OUTCOME_SKIPPED : XB_OUTCOME_OK,
        .reason = xb_arena_string(arena, test->skip_reason),
        .lack = test->skip_lack,
        .transfers = xb_arena_alloc(arena, test->transfer_count, sizeof *row->transfers),
        .executors = xb_arena_alloc(arena, test->transfer_count, sizeof *row->executors),
        .expect_total = test->expect_total,
        .has_limits = xb_test_has_limits(test),
        .cells = xb_cells_copy(arena, test->cells, test->cell_count),
        .cell_count = test->cell_count,
        .overlap = NAN,
        .start_skew_ns = NAN,
    };
    if (test->settings)
        row->settings =
            xb_settings_record(test->settings, XB_ORIGIN_TEST, arena, &row->setting_count);
    if (arena->failed)
        return false;
    for (size_t t = 0; t < test->transfer_count; t++)
        lay_out_transfer(row, &test->transfers[t], arena);
    qsort(row->executors, row->executor_count, sizeof *row->executors, by_kind_and_index);
    return !arena->failed;
}

struct xb_test_result *xb_result_add_test(struct xb_result *result, const struct xb_test *test)
{
    struct xb_test_result row;

    return xb_test_result_init(&row, test, &result->arena) ? xb_result_append_test(result, &row)
                                                           : NULL;
}
