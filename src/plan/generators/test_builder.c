#include "plan/generators/test_builder.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/array.h"
#include "plan/check/devices.h"

xb_status xb_draft_tests(const struct xb_generation *generation,
                         xb_status (*fill)(struct xb_draft *draft, xb_error *error),
                         xb_error *error)
{
    const struct xb_settings *settings = generation->heading.settings;
    const struct xb_devices gpus = xb_devices_of(generation->builder->machine, settings, true);
    struct xb_draft draft = {
        .builder = generation->builder,
        .scope = generation->scope,
        .settings = settings,
        .heading = generation->heading,
        .gpus = gpus.visible,
    };
    const xb_status status = fill(&draft, error);

    /* Generators go over all GPUs, unless one that had GPUs to use chose only the hosts. */
    if (draft.uses_gpus || !draft.has_transfers || gpus.visible == 0)
        generation->builder->plan->lost_gpus |= gpus.lost;
    xb_arena_free(&draft.arena);
    free(draft.transfers.items);
    free(draft.cells);
    return status;
}

struct xb_transfer xb_copy_transfer(struct xb_memory from, struct xb_executor executor,
                                    struct xb_memory to, uint32_t sub_executors)
{
    return (struct xb_transfer){
        .executor = executor,
        .sub_executors = sub_executors,
        .source_count = 1,
        .destination_count = 1,
        .sources = {from},
        .destinations = {to},
    };
}

struct xb_cell *xb_draft_cell(struct xb_draft *draft, const char *view, const char *row,
                              const char *column, const char *group)
{
    struct xb_cell cell = {0};

    if (!xb_builder_find_view(draft->builder, view, &cell.view))
        return NULL;
    cell.row = xb_arena_string(&draft->arena, row);
    cell.column = xb_arena_string(&draft->arena, column);
    cell.group = xb_arena_string(&draft->arena, group);
    return xb_arena_copy(&draft->arena, &cell, 1, sizeof cell);
}

void xb_draft_add(struct xb_draft *draft, const struct xb_transfer *transfer)
{
    struct xb_transfer_list *list = &draft->transfers;

    draft->has_transfers = true;
    draft->uses_gpus |= xb_executor_on(transfer->executor.kind, XB_DEVICE_GPU);
    for (uint32_t end = 0; end < xb_transfer_endpoint_count(transfer); end++)
        draft->uses_gpus |=
            xb_memory_class(xb_transfer_endpoint(transfer, end).kind)->indexed_by == XB_DEVICE_GPU;
    if (XB_RESERVE(list->items, list->capacity, list->count + 1))
        list->items[list->count++] = *transfer;
    else
        draft->arena.failed = true;
}

void xb_draft_add_cell(struct xb_draft *draft, const struct xb_cell *cell)
{
    if (!cell)
        return;
    if (XB_RESERVE(draft->cells, draft->cell_capacity, draft->cell_count + 1))
        draft->cells[draft->cell_count++] = *cell;
    else
        draft->arena.failed = true;
}

/* Gives the test its name and cells, and empties the draft. */
static xb_status take_heading(struct xb_draft *draft, const char *name, struct xb_test *test,
                              xb_error *error)
{
    struct xb_arena *lasting = &draft->builder->plan->arena;

    *test = draft->heading;
    for (size_t c = 0; c < test->cell_count; c++)
        xb_draft_add_cell(draft, &test->cells[c]);
    test->name = test->name ? xb_arena_printf(lasting, "%s: %s", test->name, name)
                            : xb_arena_string(lasting, name);
    test->cells = draft->cells;
    test->cell_count = draft->cell_count;
    draft->cell_count = draft->transfers.count = 0;
    return draft->arena.failed || lasting->failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

/* The same for a test that is to have no transfers, and takes over their cells. */
static xb_status take_cells(struct xb_draft *draft, const char *name, struct xb_test *test,
                            xb_error *error)
{
    const size_t own_count = draft->cell_count;
    const struct xb_cell *own = xb_cells_copy(&draft->arena, draft->cells, own_count);

    /* In a cursor's order, which decides that of a view's rows. */
    draft->cell_count = 0;
    for (size_t t = 0; t < draft->transfers.count; t++)
        xb_draft_add_cell(draft, draft->transfers.items[t].cell);
    for (size_t c = 0; own && c < own_count; c++)
        xb_draft_add_cell(draft, &own[c]);
    return take_heading(draft, name, test, error);
}

xb_status xb_draft_skip(struct xb_draft *draft, const char *name, const char *reason,
                        xb_error *error)
{
    const char *kept = xb_arena_string(&draft->builder->plan->arena, reason);
    struct xb_test test;

    XB_TRY(take_cells(draft, name, &test, error));
    test.skip_reason = kept;
    return xb_builder_add_unchecked(draft->builder, test, error);
}

xb_status xb_draft_unavailable(struct xb_draft *draft, const char *name, const char *reason,
                               xb_error *error)
{
    struct xb_test test;

    XB_TRY(take_cells(draft, name, &test, error));
    return xb_builder_add_unavailable(draft->builder, test, reason, error);
}

xb_status xb_draft_commit(struct xb_draft *draft, const char *name, xb_error *error)
{
    const size_t count = draft->transfers.count;
    struct xb_test test;

    XB_TRY(take_heading(draft, name, &test, error));
    return xb_builder_add_transfers(draft->builder, test, draft->transfers.items, count, error);
}

const char *xb_draft_gpu_shortage(struct xb_draft *draft, int64_t needed)
{
    const struct xb_devices gpus = xb_devices_of(draft->builder->machine, draft->settings, true);
    const char *reason =
        xb_arena_printf(&draft->arena, "it needs %" PRId64 " GPU%s, but %s", needed,
                        xb_plural((uint64_t)needed), xb_devices_census(&gpus).text);

    return reason ? reason : "";
}

xb_status xb_draft_too_few_gpus(struct xb_draft *draft, const char *name, int64_t needed,
                                xb_error *error)
{
    const struct xb_plan *plan = draft->builder->plan;
    const struct xb_test *last = plan->test_count > 0 ? &plan->tests[plan->test_count - 1] : NULL;
    const char *reason = xb_draft_gpu_shortage(draft, needed);

    if (last && last->skip_reason && strcmp(last->skip_reason, reason) == 0 &&
        strcmp(last->name, name) == 0)
        return XB_OK;
    draft->heading.name = NULL;
    draft->heading.cell_count = 0;
    return xb_draft_unavailable(draft, name, reason, error);
}

xb_status xb_draft_refuse_size_sweep(const struct xb_draft *draft, xb_error *error)
{
    if (draft->settings->size > 0)
        return XB_OK;
    xb_error_set(error, XB_ERROR_INPUT,
                 "a size of 0 sweeps over sizes, but these tables have room for one size");
    xb_error_hint(error, "give a size, such as 64M; the sizes preset shows rate against size");
    return XB_ERROR_INPUT;
}
