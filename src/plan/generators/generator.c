#include "plan/generators/generator.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/array.h"
#include "plan/check/devices.h"

static const struct {
    const char *name;
    xb_generate *generate;
} generators[] = {
    {"a2a", xb_generate_a2a},
    {"broadcast", xb_generate_broadcast},
    {"cluster_a2a", xb_generate_cluster_a2a},
    {"cluster_pairs", xb_generate_cluster_pairs},
    {"collective", xb_generate_collective},
    {"crowds", xb_generate_concurrent},
    {"memory_checks", xb_generate_memory_checks},
    {"netcheck", xb_generate_netcheck},
    {"nic_rings", xb_generate_nic_rings},
    {"nvbandwidth", xb_generate_nvbandwidth},
    {"p2p", xb_generate_p2p},
    {"pingpong", xb_generate_pingpong},
    {"rings", xb_generate_rings},
    {"rsweep", xb_generate_random_sweep},
    {"smoketest", xb_generate_smoketest},
    {"storage", xb_generate_storage},
    {"subsets", xb_generate_subsets},
    {"sweep", xb_generate_sweep},
};

const char *xb_generator_name(size_t index)
{
    return index < XB_COUNT(generators) ? generators[index].name : NULL;
}

xb_status xb_generator_run(size_t index, struct xb_builder *plan_builder,
                           const struct xb_scope *scope, struct xb_test test_template,
                           xb_error *error)
{
    const struct xb_machine *machine = plan_builder->machine;
    const struct xb_devices gpus = xb_count_devices(machine, test_template.settings, XB_DEVICE_GPU);
    struct xb_test_builder builder = {
        .plan_builder = plan_builder,
        .plan = plan_builder->plan,
        .machine = machine,
        .scope = scope,
        .settings = test_template.settings,
        .test_template = test_template,
        .gpus = gpus.visible,
        .nodes = xb_count_devices(machine, test_template.settings, XB_DEVICE_NODE).visible,
    };
    xb_status status = generators[index].generate(&builder, error);
    const bool chose_no_gpu = builder.has_transfers && !builder.uses_gpus && gpus.visible > 0;

    /* A generator goes over all GPUs, so its tests would have had the lost ones too. */
    if (!builder.ignores_gpus && !chose_no_gpu)
        builder.plan->missing_gpus |= gpus.missing;
    if (builder.arena.failed)
        status = XB_OUT_OF_MEMORY(error);
    xb_arena_free(&builder.arena);
    free(builder.transfers.items);
    free(builder.cells);
    if (status == XB_OK || status == XB_ERROR_MEMORY || builder.was_refused)
        return status;
    /* A preset's file is not the user's, so a position in it would only mislead. */
    if (builder.plan->preset)
        xb_error_prefix(error, "%s", builder.plan->preset);
    else
        xb_error_locate(error, test_template.position);
    return status;
}

enum xb_executor_kind xb_choose_copier(const struct xb_test_builder *builder, bool dma, bool bulk)
{
    if (dma && bulk)
        xb_note(&builder->plan->notes, "both DMA and bulk copies (TDM) are asked for; DMA is used");
    if (dma)
        return XB_EXECUTOR_DMA;
    return bulk ? XB_EXECUTOR_BULK : XB_EXECUTOR_GPU;
}

struct xb_transfer xb_copy_transfer(struct xb_memory from, struct xb_executor executor,
                                    struct xb_memory to, uint32_t sub_executors)
{
    struct xb_transfer transfer = {.executor = executor, .sub_executors = sub_executors};

    if (from.kind != XB_NO_MEMORY)
        transfer.sources[transfer.source_count++] = from;
    if (to.kind != XB_NO_MEMORY)
        transfer.destinations[transfer.destination_count++] = to;
    return transfer;
}

struct xb_cell *xb_make_cell(struct xb_test_builder *builder, const char *view, const char *row,
                             const char *column, const char *group)
{
    struct xb_cell cell = {0};

    if (!xb_builder_find_view(builder->plan_builder, view, &cell.view))
        return NULL;
    cell.row = xb_arena_string(&builder->arena, row);
    cell.column = xb_arena_string(&builder->arena, column);
    cell.group = xb_arena_string(&builder->arena, group);
    return xb_arena_copy(&builder->arena, &cell, 1, sizeof cell);
}

void xb_add_transfer(struct xb_test_builder *builder, const struct xb_transfer *transfer)
{
    struct xb_transfer_list *list = &builder->transfers;

    builder->has_transfers = true;
    builder->uses_gpus |= xb_highest_gpu(transfer) >= 0;
    if (XB_RESERVE(list->items, list->capacity, list->count + 1))
        list->items[list->count++] = *transfer;
    else
        builder->arena.failed = true;
}

void xb_add_test_cell(struct xb_test_builder *builder, const struct xb_cell *cell)
{
    if (!cell)
        return;
    if (XB_RESERVE(builder->cells, builder->cell_capacity, builder->cell_count + 1))
        builder->cells[builder->cell_count++] = *cell;
    else
        builder->arena.failed = true;
}

xb_status xb_set_for_later_tests(struct xb_test_builder *builder, const char *key,
                                 const char *value, const char *source, xb_error *error)
{
    struct xb_settings *settings = xb_settings_clone(builder->test_template.settings);

    if (!settings)
        return XB_OUT_OF_MEMORY(error);
    XB_TRY(xb_builder_adopt_settings(builder->plan_builder, settings, error));
    builder->test_template.settings = settings;
    return xb_settings_apply(settings, key, value, XB_ORIGIN_TEST, source, error);
}

xb_status xb_always_saturate_later_tests(struct xb_test_builder *builder, xb_error *error)
{
    return xb_set_for_later_tests(builder, "saturate", "on", "two-way test", error);
}

xb_status xb_saturate_later_tests(struct xb_test_builder *builder, xb_error *error)
{
    const struct xb_settings *before = builder->test_template.settings;

    if (xb_dialect_of(before)->never_saturates ||
        xb_settings_origin(before, "saturate") > XB_ORIGIN_DEFAULT)
        return XB_OK;
    return xb_always_saturate_later_tests(builder, error);
}

/* Makes *test from the template, with its name and cells, and empties the builder. */
static xb_status finish_test(struct xb_test_builder *builder, const char *name,
                             struct xb_test *test, xb_error *error)
{
    struct xb_arena *plan_arena = &builder->plan->arena;

    *test = builder->test_template;
    for (size_t c = 0; c < test->cell_count; c++)
        xb_add_test_cell(builder, &test->cells[c]);
    test->name = test->name ? xb_arena_printf(plan_arena, "%s: %s", test->name, name)
                            : xb_arena_string(plan_arena, name);
    test->cells = builder->cells;
    test->cell_count = builder->cell_count;
    builder->cell_count = builder->transfers.count = 0;
    return builder->arena.failed || plan_arena->failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

/* Like finish_test, for a test that drops its transfers but keeps their cells. */
static xb_status finish_without_transfers(struct xb_test_builder *builder, const char *name,
                                          struct xb_test *test, xb_error *error)
{
    const size_t own_count = builder->cell_count;
    const struct xb_cell *own = xb_cells_copy(&builder->arena, builder->cells, own_count);

    /* The transfers' cells go first, as in a test that runs, since they order the views' rows. */
    builder->cell_count = 0;
    for (size_t t = 0; t < builder->transfers.count; t++)
        xb_add_test_cell(builder, builder->transfers.items[t].cell);
    for (size_t c = 0; own && c < own_count; c++)
        xb_add_test_cell(builder, &own[c]);
    return finish_test(builder, name, test, error);
}

xb_status xb_commit_skipped(struct xb_test_builder *builder, const char *name, const char *reason,
                            xb_error *error)
{
    const char *kept = xb_arena_string(&builder->plan->arena, reason);
    struct xb_test test;

    XB_TRY(finish_without_transfers(builder, name, &test, error));
    test.skip_reason = kept;
    return xb_record_refusal(builder, xb_builder_add_unchecked(builder->plan_builder, test, error));
}

xb_status xb_commit_unavailable(struct xb_test_builder *builder, const char *name,
                                const char *reason, xb_error *error)
{
    struct xb_test test;

    XB_TRY(finish_without_transfers(builder, name, &test, error));
    return xb_record_refusal(
        builder, xb_builder_add_unavailable(builder->plan_builder, test, reason, error));
}

xb_status xb_commit_test(struct xb_test_builder *builder, const char *name, xb_error *error)
{
    const size_t count = builder->transfers.count;
    struct xb_test test;

    XB_TRY(finish_test(builder, name, &test, error));
    return xb_record_refusal(builder,
                             xb_builder_add_transfers(builder->plan_builder, test,
                                                      builder->transfers.items, count, error));
}

const char *xb_gpu_shortage(struct xb_test_builder *builder, int64_t needed)
{
    const struct xb_devices gpus =
        xb_count_devices(builder->machine, builder->settings, XB_DEVICE_GPU);

    return XB_LABEL(builder, "it needs %" PRId64 " GPU%s, but %s", needed,
                    xb_plural((uint64_t)needed), xb_describe_devices(&gpus).text);
}

xb_status xb_commit_too_few_gpus(struct xb_test_builder *builder, const char *name, int64_t needed,
                                 xb_error *error)
{
    const struct xb_plan *plan = builder->plan;
    const struct xb_test *last = plan->test_count > 0 ? &plan->tests[plan->test_count - 1] : NULL;
    const char *reason = xb_gpu_shortage(builder, needed);

    if (last && last->skip_reason && strcmp(last->skip_reason, reason) == 0 &&
        strcmp(last->name, name) == 0)
        return XB_OK;
    builder->test_template.name = NULL;
    builder->test_template.cell_count = 0;
    if (builder->machine->gpus.count == 0)
        builder->test_template.skip_lack = XB_LACK_GPU;
    return xb_commit_unavailable(builder, name, reason, error);
}

xb_status xb_refuse_size_sweep(const struct xb_test_builder *builder, xb_error *error)
{
    if (builder->settings->size > 0)
        return XB_OK;
    return XB_FAIL_WITH_HINT(
        error, XB_ERROR_INPUT, "give a size, such as 64M; the sizes preset shows rate against size",
        "a size of 0 sweeps over sizes, but these tables have room for one size");
}
