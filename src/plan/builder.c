#include "plan/builder.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "plan/check/check.h"
#include "plan/check/devices.h"
#include "plan/compat/transferbench.h"
#include "plan/size_sweep.h"

xb_status xb_builder_open(struct xb_builder *builder, const struct xb_machine *machine,
                          const struct xb_settings *settings, xb_error *error)
{
    *builder = (struct xb_builder){.machine = machine};
    builder->plan = calloc(1, sizeof *builder->plan);
    if (!builder->plan)
        return XB_OUT_OF_MEMORY(error);
    builder->plan->settings = xb_settings_clone(settings);
    if (!builder->plan->settings)
        return XB_OUT_OF_MEMORY(error);
    return XB_OK;
}

xb_status xb_builder_check_settings(struct xb_builder *builder, const struct xb_settings *settings,
                                    xb_error *error)
{
    XB_TRY(xb_settings_check(settings, error));
    return xb_devices_check(builder->machine, settings, &builder->plan->notes, error);
}

static void remember(struct xb_builder *builder, const xb_error *cause, struct xb_position where)
{
    const char *advice = cause->hint;

    if (builder->unavailable.status != XB_OK)
        return;
    builder->unavailable = *cause;
    xb_error_locate(&builder->unavailable, where);
    xb_error_hint(&builder->unavailable, "%s%sadd --skip-unavailable to skip such tests", advice,
                  advice[0] ? ", or " : "");
}

/* Neighbours are often skipped for one reason, and a long file should not pay for each copy. */
static const char *keep_reason(struct xb_plan *plan, const char *reason)
{
    const char *last = plan->test_count > 0 ? plan->tests[plan->test_count - 1].skip_reason : NULL;

    return last && strcmp(last, reason) == 0 ? last : xb_arena_string(&plan->arena, reason);
}

xb_status xb_builder_add_unchecked(struct xb_builder *builder, struct xb_test heading,
                                   xb_error *error)
{
    struct xb_plan *plan = builder->plan;
    struct xb_transfer *transfers =
        xb_arena_copy(&plan->arena, heading.transfers, heading.transfer_count, sizeof *transfers);
    const uint64_t sizes = xb_size_count(&heading);

    builder->transfer_count += XB_GREATER(heading.transfer_count, 1) * sizes;
    if (builder->transfer_count > XB_MAX_PLAN_TRANSFERS) {
        xb_error_set(error, XB_ERROR_INPUT, "a plan can have at most %d transfers",
                     XB_MAX_PLAN_TRANSFERS);
        xb_error_locate(error, heading.position);
        xb_error_hint(error, "%sdivide it into several files",
                      sizes > 1 ? "each size of a sweep counts; sweep fewer sizes, or " : "");
        return XB_ERROR_INPUT;
    }
    for (size_t t = 0; transfers && t < heading.transfer_count; t++)
        transfers[t].cell =
            xb_cells_copy(&plan->arena, transfers[t].cell, transfers[t].cell ? 1 : 0);
    heading.transfers = transfers;
    heading.cells = xb_cells_copy(&plan->arena, heading.cells, heading.cell_count);
    if (plan->arena.failed || !XB_RESERVE(plan->tests, plan->test_capacity, plan->test_count + 1))
        return XB_OUT_OF_MEMORY(error);
    plan->tests[plan->test_count++] = heading;
    return XB_OK;
}

bool xb_builder_needs_peer_access(const struct xb_builder *builder, const struct xb_test *heading)
{
    const struct xb_settings *settings = heading->settings;

    return (heading->needs_peer_access || xb_transferbench_needs_peer_access(builder->plan)) &&
           !(settings->skip_unavailable &&
             xb_settings_origin(settings, "skip_unavailable") > XB_ORIGIN_PRESET);
}

xb_status xb_builder_add_skipped(struct xb_builder *builder, struct xb_test heading,
                                 const xb_error *cause, struct xb_position where, xb_error *error)
{
    heading.skip_reason = keep_reason(builder->plan, cause->message);
    heading.skip_lack = cause->lack;
    heading.needs_peer_access = xb_builder_needs_peer_access(builder, &heading);
    if (!heading.settings->skip_unavailable ||
        (xb_fails_without(&heading, cause->lack) && !heading.settings->continue_on_error))
        remember(builder, cause, where);
    return xb_builder_add_unchecked(builder, heading, error);
}

xb_status xb_builder_add_unavailable(struct xb_builder *builder, struct xb_test heading,
                                     const char *reason, xb_error *error)
{
    xb_error cause;

    xb_error_set(&cause, XB_ERROR_UNAVAILABLE, "%s", reason);
    heading.transfer_count = 0;
    return xb_builder_add_skipped(builder, heading, &cause, heading.position, error);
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
    XB_TRY(xb_check_sample_memory(builder->machine, builder->plan, error));
    builder->plan->lost_gpus |= builder->scratch.lost_gpus;
    *plan = builder->plan;
    builder->plan = NULL;
    return XB_OK;
}

void xb_builder_close(struct xb_builder *builder)
{
    xb_plan_destroy(builder->plan);
    free(builder->scratch.items);
}
