/* Recording in the result what code ran each job, and on which CPUs, SMs or CUs. */
#include <stdlib.h>
#include <string.h>

#include "engine/measure/scheduler.h"

static int ascending(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

/* Sorts `units`, moves the distinct ones other than -1 to the front, and returns their count. */
static size_t distinct_units(int *units, size_t count)
{
    size_t kept = 0;

    qsort(units, count, sizeof *units, ascending);
    for (size_t u = 0; u < count; u++)
        if (units[u] >= 0 && (kept == 0 || units[u] != units[kept - 1]))
            units[kept++] = units[u];
    return kept;
}

static struct xb_sub_executor_record record_of(const struct xb_runner_slot *slot, size_t index,
                                               uint32_t sub_executor)
{
    const struct xb_job *job = slot->params.jobs[index];

    if (slot->runner.ops->record)
        return slot->runner.ops->record(slot->runner.state, index, sub_executor);
    return (struct xb_sub_executor_record){
        .part = xb_split(job->bytes, (uint64_t)slot->params.tuning->block_bytes, job->sub_executors,
                         sub_executor),
        .unit = -1,
        .slot = -1,
        .busy = job->seen.busy,
    };
}

/* Returns the job's distinct units, ascending, for the caller to free; or NULL without memory. */
static int *units_of(const struct xb_runner_slot *slot, size_t index, size_t *count)
{
    const uint32_t sub_executors = slot->params.jobs[index]->sub_executors;
    int *units = calloc(sub_executors, sizeof *units);

    if (!units)
        return NULL;
    for (uint32_t s = 0; s < sub_executors; s++)
        units[s] = record_of(slot, index, s).unit;
    *count = distinct_units(units, sub_executors);
    return units;
}

static xb_status describe_job(const struct xb_test_context *context,
                              const struct xb_runner_slot *slot, size_t index, xb_error *error)
{
    const struct xb_job *job = slot->params.jobs[index];
    struct xb_transfer_result *row = &context->result->transfers[job->transfer];
    struct xb_sub_executor_record *records = NULL;
    size_t unit_count;
    int *units = units_of(slot, index, &unit_count);
    char kernel[256];

    if (!units)
        return XB_OUT_OF_MEMORY(error);
    if (context->test->settings->show_sub_executors)
        records = xb_arena_alloc(context->arena, job->sub_executors, sizeof *records);
    for (uint32_t s = 0; records && s < job->sub_executors; s++)
        records[s] = record_of(slot, index, s);
    slot->runner.ops->describe(slot->runner.state, index, kernel, sizeof kernel);
    row->transfer.sub_executors = job->sub_executors;
    row->kernel = xb_arena_string(context->arena, kernel);
    row->sub_executor_records = records;
    row->units = xb_arena_copy(context->arena, units, unit_count, sizeof *units);
    row->unit_count = row->units ? unit_count : 0;
    free(units);
    return context->arena->failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

/* The list has room up to the next power of two, and then moves to twice the room. */
static void add_change(struct xb_transfer_result *row, struct xb_unit_change change,
                       struct xb_arena *arena)
{
    const size_t count = row->unit_change_count;

    if ((count & (count - 1)) == 0) {
        struct xb_unit_change *grown =
            xb_arena_alloc(arena, XB_GREATER(2 * count, 1), sizeof change);

        if (!grown)
            return;
        for (size_t c = 0; c < count; c++)
            grown[c] = row->unit_changes[c];
        row->unit_changes = grown;
    }
    change.units = xb_arena_copy(arena, change.units, change.unit_count, sizeof *change.units);
    if (change.units)
        row->unit_changes[row->unit_change_count++] = change;
}

static bool have_same_units(const struct xb_unit_change *a, const struct xb_unit_change *b)
{
    return a->unit_count == b->unit_count &&
           memcmp(a->units, b->units, a->unit_count * sizeof *a->units) == 0;
}

static xb_status track_units(const struct xb_test_context *context,
                             const struct xb_runner_slot *slot, size_t index, uint64_t iteration,
                             xb_error *error)
{
    struct xb_transfer_result *row =
        &context->result->transfers[slot->params.jobs[index]->transfer];
    struct xb_unit_change now = {.iteration = iteration};
    int *units = units_of(slot, index, &now.unit_count);

    if (!units)
        return XB_OUT_OF_MEMORY(error);
    now.units = units;
    /* A test that is measured again starts from its first iteration. */
    if (iteration == 1)
        row->unit_change_count = 0;
    if (row->unit_change_count == 0 ||
        !have_same_units(&now, &row->unit_changes[row->unit_change_count - 1]))
        add_change(row, now, context->arena);
    free(units);
    return context->arena->failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

/* A transfer's result is that of the job which this rank executes, and not of its partner. */
static bool has_result(const struct xb_test_context *context, const struct xb_job *job)
{
    return job == &context->jobs.items[job->transfer] && !job->remote_executor;
}

xb_status xb_scheduler_track_units(const struct xb_scheduler *scheduler, uint64_t iteration,
                                   xb_error *error)
{
    for (size_t s = 0; s < scheduler->slot_count; s++) {
        const struct xb_runner_slot *slot = &scheduler->slots[s];

        for (size_t j = 0; j < slot->params.job_count; j++)
            if (has_result(scheduler->context, slot->params.jobs[j]) &&
                xb_executor_has(slot->params.jobs[j]->executor.kind, XB_CAP_BLOCKS))
                XB_TRY(track_units(scheduler->context, slot, j, iteration, error));
    }
    return XB_OK;
}

xb_status xb_scheduler_describe(const struct xb_scheduler *scheduler, xb_error *error)
{
    const struct xb_test_context *context = scheduler->context;

    for (size_t s = 0; s < scheduler->slot_count; s++) {
        const struct xb_runner_slot *slot = &scheduler->slots[s];

        for (size_t j = 0; j < slot->params.job_count; j++)
            if (has_result(context, slot->params.jobs[j]))
                XB_TRY(describe_job(context, slot, j, error));
    }
    return XB_OK;
}
