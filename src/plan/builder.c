#include "plan/builder.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "plan/check/check.h"
#include "plan/check/devices.h"
#include "plan/check/load.h"
#include "plan/collectives.h"
#include "plan/compat/compat.h"
#include "plan/ranks.h"

xb_status xb_builder_open(struct xb_builder *builder, const struct xb_machine *machine,
                          const struct xb_settings *settings, xb_error *error)
{
    *builder = (struct xb_builder){.machine = machine};
    builder->plan = calloc(1, sizeof *builder->plan);
    if (builder->plan)
        builder->plan->settings = xb_settings_clone(settings);
    return builder->plan && builder->plan->settings ? XB_OK : XB_OUT_OF_MEMORY(error);
}

xb_status xb_builder_check_settings(struct xb_builder *builder, const struct xb_settings *settings,
                                    xb_error *error)
{
    XB_TRY(xb_settings_check(settings, error));
    return xb_devices_check(builder->machine, settings, &builder->plan->notes, error);
}

/* Keeps the first reason to refuse the plan, for xb_builder_finish. */
static void defer_refusal(struct xb_builder *builder, const xb_error *cause,
                          struct xb_position where)
{
    const char *advice = cause->hint;

    if (builder->unavailable.status != XB_OK)
        return;
    builder->unavailable = *cause;
    xb_error_locate(&builder->unavailable, where);
    xb_error_hint(&builder->unavailable, "%s%sadd --skip-unavailable to skip such tests", advice,
                  advice[0] ? ", or " : "");
}

/* Consecutive tests are often skipped for the same reason, so they use one copy of it. */
static const char *keep_reason(struct xb_plan *plan, const char *reason)
{
    const char *last = plan->test_count > 0 ? plan->tests[plan->test_count - 1].skip_reason : NULL;

    return last && strcmp(last, reason) == 0 ? last : xb_arena_string(&plan->arena, reason);
}

xb_status xb_builder_add_unchecked(struct xb_builder *builder, struct xb_test test, xb_error *error)
{
    struct xb_plan *plan = builder->plan;
    struct xb_transfer *transfers =
        xb_arena_copy(&plan->arena, test.transfers, test.transfer_count, sizeof *transfers);
    const uint64_t sizes = xb_size_count(&test);

    builder->transfer_count += XB_GREATER(test.transfer_count, 1) * sizes;
    if (builder->transfer_count > XB_MAX_PLAN_TRANSFERS) {
        xb_error_set(error, XB_ERROR_INPUT, "a plan can have at most %d transfers",
                     XB_MAX_PLAN_TRANSFERS);
        xb_error_locate(error, test.position);
        xb_error_hint(error, "%sdivide it into several files",
                      sizes > 1 ? "each size of a sweep counts; sweep fewer sizes, or " : "");
        return XB_ERROR_INPUT;
    }
    for (size_t t = 0; transfers && t < test.transfer_count; t++) {
        transfers[t].name = xb_arena_string(&plan->arena, transfers[t].name);
        transfers[t].cell =
            xb_cells_copy(&plan->arena, transfers[t].cell, transfers[t].cell ? 1 : 0);
    }
    test.transfers = transfers;
    test.cells = xb_cells_copy(&plan->arena, test.cells, test.cell_count);
    if (plan->arena.failed || !XB_RESERVE(plan->tests, plan->test_capacity, plan->test_count + 1))
        return XB_OUT_OF_MEMORY(error);
    plan->tests[plan->test_count++] = test;
    return XB_OK;
}

bool xb_builder_needs_peer_access(const struct xb_builder *builder, const struct xb_test *test)
{
    const struct xb_settings *settings = test->settings;

    return (test->needs_peer_access || xb_dialect_needs_peer_access(builder->plan)) &&
           !(settings->skip_unavailable &&
             xb_settings_origin(settings, "skip_unavailable") > XB_ORIGIN_PRESET);
}

xb_status xb_builder_add_skipped(struct xb_builder *builder, struct xb_test test,
                                 const xb_error *cause, struct xb_position where, xb_error *error)
{
    test.skip_reason = keep_reason(builder->plan, cause->message);
    if (cause->lack != XB_LACK_OTHER)
        test.skip_lack = cause->lack;
    test.needs_peer_access = xb_builder_needs_peer_access(builder, &test);
    if (!test.settings->skip_unavailable ||
        (xb_fails_without(&test, cause->lack) && !test.settings->continue_on_error))
        defer_refusal(builder, cause, where);
    return xb_builder_add_unchecked(builder, test, error);
}

xb_status xb_builder_add_unavailable(struct xb_builder *builder, struct xb_test test,
                                     const char *reason, xb_error *error)
{
    xb_error cause;

    xb_error_set(&cause, XB_ERROR_UNAVAILABLE, "%s", reason);
    test.transfer_count = 0;
    return xb_builder_add_skipped(builder, test, &cause, test.position, error);
}

xb_status xb_builder_add_view(struct xb_builder *builder, const struct xb_view *view,
                              xb_error *error)
{
    struct xb_plan *plan = builder->plan;
    const struct xb_view *copy = xb_views_copy(&plan->arena, view, 1);

    if (!copy || plan->arena.failed ||
        !XB_RESERVE(plan->views, plan->view_capacity, plan->view_count + 1))
        return XB_OUT_OF_MEMORY(error);
    plan->views[plan->view_count++] = *copy;
    return XB_OK;
}

bool xb_builder_find_view(const struct xb_builder *builder, const char *name, size_t *index)
{
    for (size_t v = 0; v < builder->plan->view_count; v++) {
        if (strcmp(builder->plan->views[v].name, name) == 0) {
            *index = v;
            return true;
        }
    }
    return false;
}

xb_status xb_builder_adopt_settings(struct xb_builder *builder, struct xb_settings *settings,
                                    xb_error *error)
{
    struct xb_plan *plan = builder->plan;
    const size_t needed = plan->test_settings_count + 1;

    plan->test_settings = xb_array_grow(plan->test_settings, &plan->test_settings_capacity, needed,
                                        sizeof(struct xb_settings *));
    if (!plan->test_settings || plan->test_settings_capacity < needed) {
        xb_settings_destroy(settings);
        return XB_OUT_OF_MEMORY(error);
    }
    plan->test_settings[plan->test_settings_count++] = settings;
    return XB_OK;
}

xb_status xb_builder_finish(struct xb_builder *builder, struct xb_plan **plan, xb_error *error)
{
    if (builder->plan->arena.failed || builder->plan->notes.failed)
        return XB_OUT_OF_MEMORY(error);
    if (builder->unavailable.status != XB_OK) {
        *error = builder->unavailable;
        return XB_ERROR_UNAVAILABLE;
    }
    XB_TRY(xb_dialect_check_plan(builder->machine, builder->plan, error));
    XB_TRY(xb_check_sample_memory(builder->machine, builder->plan, error));
    builder->plan->missing_gpus |= builder->scratch.missing_gpus;
    *plan = builder->plan;
    builder->plan = NULL;
    return XB_OK;
}

void xb_builder_close(struct xb_builder *builder)
{
    xb_plan_destroy(builder->plan);
    free(builder->scratch.items);
}

/* Why a test cannot run here; `cause.status` is XB_OK if it can. */
struct skip {
    xb_error cause;
    struct xb_position where;
};

/* A transfer over a network, or a collective, makes its test shared even if it names no rank. */
static bool makes_test_shared(const struct xb_builder *builder, const struct xb_transfer *transfer,
                              bool named)
{
    return builder->machine->rank_count > 0 &&
           (named || xb_executor_has(transfer->executor.kind, XB_CAP_NETWORK) ||
            transfer->op == XB_OP_COLLECTIVE);
}

/*
 * Expands the entries into builder->scratch. A wildcard that matches nothing does not stop it, so
 * that later entries are still held to the limits on size. A partial test leaves such an entry out,
 * if another remains.
 */
static xb_status expand(struct xb_builder *builder, struct xb_test *test,
                        const struct xb_entry *entries, size_t entry_count, struct skip *skip,
                        xb_error *error)
{
    size_t unmatched = 0;
    bool has_limit = false;

    builder->scratch.count = 0;
    for (size_t e = 0; e < entry_count; e++)
        test->is_shared |=
            makes_test_shared(builder, &entries[e].transfer, entries[e].prefix_count > 0);
    for (size_t e = 0; e < entry_count; e++) {
        const size_t before = builder->scratch.count;
        const xb_status status = xb_expand_entry(builder->machine, test->settings, &entries[e],
                                                 test->is_shared, &builder->scratch, error);

        if (status != XB_OK && status != XB_ERROR_UNAVAILABLE)
            return status;
        if (status != XB_OK && unmatched++ == 0)
            *skip = (struct skip){*error, entries[e].transfer.position};
        if (status != XB_OK && test->partial && !test->is_shared) {
            builder->scratch.count = before;
            has_limit |= xb_has_limit(entries[e].transfer.expect);
        }
    }
    if (unmatched > 0 && test->partial && !test->is_shared && builder->scratch.count > 0) {
        test->left_out = unmatched;
        test->left_out_reason = xb_arena_string(&builder->plan->arena, skip->cause.message);
        test->left_out_limit = has_limit;
        *skip = (struct skip){0};
    }
    test->transfers = builder->scratch.items;
    test->transfer_count = builder->scratch.count;
    return XB_OK;
}

/* The last size of the test's size sweep, or 0 if the test is not swept. */
static uint64_t sweep_bytes(const struct xb_test *test)
{
    for (size_t t = 0; test->settings->size == 0 && t < test->transfer_count; t++)
        if (test->transfers[t].bytes == 0)
            return xb_sweep_last(test->settings);
    return 0;
}

/* A size sweep starts where each gather and scatter that takes its sizes has a whole block. */
static uint64_t least_bytes(const struct xb_test *test)
{
    uint64_t least = 0;

    for (size_t t = 0; t < test->transfer_count; t++)
        if (test->transfers[t].bytes == 0)
            least = XB_GREATER(least, xb_size_unit(&test->transfers[t]));
    return least;
}

/* Leaves out a partial test's transfers that cannot run, unless that would be all of them. */
static void leave_out_unavailable(struct xb_builder *builder, const struct xb_test *test)
{
    struct xb_transfer *transfers = builder->scratch.items;
    size_t left_out = 0;
    xb_error cause;

    for (size_t t = 0; t < test->transfer_count; t++) {
        const xb_status status =
            test->is_shared
                ? xb_check_shared_transfer(builder->machine, test, &transfers[t], &cause)
                : xb_check_transfer(builder->machine, test->settings, &transfers[t],
                                    &builder->plan->notes, &cause);

        /* A collective without one of its members would have another figure. */
        if (status != XB_OK && !xb_fails_without(test, cause.lack) &&
            transfers[t].op != XB_OP_COLLECTIVE) {
            transfers[t].left_out = xb_arena_string(&builder->plan->arena, cause.message);
            left_out++;
        }
    }
    for (size_t t = 0; t < test->transfer_count && left_out == test->transfer_count; t++)
        transfers[t].left_out = NULL;
}

/* A group that this machine cannot have is a reason to skip the test, and no error. */
static xb_status form_groups(struct xb_builder *builder, struct xb_test *test, struct skip *skip,
                             xb_error *error)
{
    const xb_status status = xb_form_groups(test, builder->scratch.items, error);

    if (status != XB_ERROR_UNAVAILABLE)
        return status;
    *skip = (struct skip){*error, test->position};
    return XB_OK;
}

/* Checks a shared test as a whole, so that all ranks agree, and keeps this rank's transfers. */
static xb_status select_own_transfers(struct xb_builder *builder, struct xb_test *test,
                                      struct skip *skip, xb_error *error)
{
    if (test->partial)
        leave_out_unavailable(builder, test);
    for (size_t t = 0; t < test->transfer_count && skip->cause.status == XB_OK; t++) {
        skip->where = test->transfers[t].position;
        if (!test->transfers[t].left_out)
            (void)xb_check_shared_transfer(builder->machine, test, &test->transfers[t],
                                           &skip->cause);
    }
    if (skip->cause.status == XB_OK)
        XB_TRY(form_groups(builder, test, skip, error));
    test->transfer_count =
        xb_keep_own_transfers(builder->machine->rank, builder->scratch.items, test->transfer_count);
    return XB_OK;
}

static void resolve_counts(struct xb_builder *builder, struct xb_test *test)
{
    for (size_t t = 0; t < test->transfer_count; t++) {
        struct xb_transfer *transfer = &builder->scratch.items[t];

        transfer->sub_executors = xb_resolve_sub_executors(builder->machine, transfer);
        if (xb_executor_has(transfer->executor.kind, XB_CAP_STREAMS) && builder->plan->preset &&
            xb_dialect_of(test->settings)->one_dma_stream)
            transfer->sub_executors = 1;
    }
    test->has_fewer_threads =
        xb_fit_threads_to_quota(builder->machine, test->settings, builder->scratch.items,
                                test->transfer_count, &builder->plan->notes);
}

/* Records whether the test names a GPU that the machine would have if none were missing. */
static void record_missing_gpus(struct xb_builder *builder, const struct xb_test *test)
{
    const struct xb_devices gpus =
        xb_count_devices(builder->machine, test->settings, XB_DEVICE_GPU);

    for (size_t t = 0; t < test->transfer_count && gpus.missing && !test->is_shared; t++) {
        const int highest = xb_highest_gpu(&test->transfers[t]);

        if (highest >= gpus.present && highest < gpus.present + __builtin_popcountll(gpus.missing))
            builder->plan->missing_gpus |= gpus.missing;
    }
}

/* The test's transfers must be those of builder->scratch. */
static xb_status check_and_store(struct xb_builder *builder, struct xb_test test, struct skip *skip,
                                 xb_error *error)
{
    test.needs_peer_access = xb_builder_needs_peer_access(builder, &test);
    for (size_t t = 0; t < test.transfer_count; t++) {
        /* A ping-pong's buffers are flags, whatever the size. */
        if (test.transfers[t].op == XB_OP_PINGPONG)
            builder->scratch.items[t].bytes = XB_WORD_BYTES;
        if (test.transfers[t].op == XB_OP_LOAD)
            xb_complete_load(builder->machine, &builder->scratch.items[t]);
        if (test.transfers[t].op == XB_OP_COLLECTIVE)
            xb_complete_collective(&builder->scratch.items[t]);
        xb_fit_size(&builder->scratch.items[t]);
    }
    XB_TRY(xb_check_rank_form(&test, error));
    test.least_bytes = least_bytes(&test);
    if (skip->cause.status == XB_OK)
        XB_TRY(xb_check_storage_gpus(&test, error));
    test.sweep_bytes = sweep_bytes(&test);
    if (test.is_shared && skip->cause.status == XB_OK)
        XB_TRY(select_own_transfers(builder, &test, skip, error));
    if (test.is_shared && skip->cause.status != XB_OK)
        test.transfer_count = 0;
    if (test.transfer_count > XB_MAX_TEST_TRANSFERS)
        return xb_refuse_more_than(XB_MAX_TEST_TRANSFERS, test.position, error);
    record_missing_gpus(builder, &test);
    resolve_counts(builder, &test);
    XB_TRY(xb_check_thread_count(&test, error));
    if (skip->cause.status != XB_OK) {
        builder->transfer_count += test.transfer_count;
        test.transfer_count = 0;
        test.sweep_bytes = 0;
        return xb_builder_add_skipped(builder, test, &skip->cause, skip->where, error);
    }
    if (test.partial && !test.is_shared)
        leave_out_unavailable(builder, &test);
    if (xb_check_test(builder->machine, &test, &builder->plan->notes, &skip->where, &skip->cause) ==
        XB_ERROR_MEMORY)
        return XB_OUT_OF_MEMORY(error);
    if (!test.is_shared && skip->cause.status == XB_OK)
        XB_TRY(form_groups(builder, &test, skip, error));
    if (skip->cause.status != XB_OK)
        return xb_builder_add_skipped(builder, test, &skip->cause, skip->where, error);
    return xb_builder_add_unchecked(builder, test, error);
}

xb_status xb_builder_add(struct xb_builder *builder, struct xb_test test,
                         const struct xb_entry *entries, size_t entry_count, xb_error *error)
{
    struct skip skip = {0};

    XB_TRY(expand(builder, &test, entries, entry_count, &skip, error));
    return check_and_store(builder, test, &skip, error);
}

/* Appends to builder->scratch. In a shared test, a transfer that names no rank runs on each. */
static xb_status append_transfer(struct xb_builder *builder, const struct xb_test *test,
                                 struct xb_transfer transfer, xb_error *error)
{
    struct xb_transfer_list *scratch = &builder->scratch;
    const bool everywhere = test->is_shared && !transfer.ranks.named;
    const size_t copies = everywhere ? (size_t)builder->machine->rank_count : 1;
    const size_t most =
        test->is_shared ? xb_most_transfers(builder->machine) : XB_MAX_TEST_TRANSFERS;

    transfer.position = test->position;
    XB_TRY(xb_check_form(&transfer, error));
    if (scratch->count + copies > most)
        return xb_refuse_more_than(most, test->position, error);
    if (!XB_RESERVE(scratch->items, scratch->capacity, scratch->count + copies))
        return XB_OUT_OF_MEMORY(error);
    for (size_t rank = 0; rank < copies; rank++) {
        if (everywhere)
            transfer.ranks = xb_ranks_all((int)rank);
        scratch->items[scratch->count++] = transfer;
    }
    return XB_OK;
}

xb_status xb_builder_add_transfers(struct xb_builder *builder, struct xb_test test,
                                   const struct xb_transfer *transfers, size_t count,
                                   xb_error *error)
{
    struct skip skip = {0};

    for (size_t t = 0; t < count; t++)
        test.is_shared |= makes_test_shared(builder, &transfers[t], transfers[t].ranks.named);
    builder->scratch.count = 0;
    for (size_t t = 0; t < count; t++)
        XB_TRY(append_transfer(builder, &test, transfers[t], error));
    test.transfers = builder->scratch.items;
    test.transfer_count = builder->scratch.count;
    return check_and_store(builder, test, &skip, error);
}
