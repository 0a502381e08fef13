/* Recording in the result what code ran each job, and on which CPUs, SMs or CUs. */
#include <stdlib.h>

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

static xb_status describe_job(const struct xb_test_context *context,
                              const struct xb_runner_slot *slot, size_t index, xb_error *error)
{
    const struct xb_job *job = slot->params.jobs[index];
    struct xb_transfer_result *row = &context->result->transfers[job->transfer];
    struct xb_sub_executor_record *records = NULL;
    int *units = calloc(job->sub_executors, sizeof *units);
    char kernel[256];

    if (!units)
        return XB_OUT_OF_MEMORY(error);
    if (context->test->settings->show_sub_executors)
        records = xb_arena_alloc(context->arena, job->sub_executors, sizeof *records);
    for (uint32_t s = 0; s < job->sub_executors; s++) {
        const struct xb_sub_executor_record record = record_of(slot, index, s);

        units[s] = record.unit;
        if (records)
            records[s] = record;
    }
    slot->runner.ops->describe(slot->runner.state, index, kernel, sizeof kernel);

    const size_t unit_count = distinct_units(units, job->sub_executors);

    row->transfer.sub_executors = job->sub_executors;
    row->kernel = xb_arena_string(context->arena, kernel);
    row->sub_executor_records = records;
    row->units = xb_arena_copy(context->arena, units, unit_count, sizeof *units);
    row->unit_count = row->units ? unit_count : 0;
    free(units);
    return context->arena->failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

xb_status xb_scheduler_describe(const struct xb_scheduler *scheduler, xb_error *error)
{
    const struct xb_test_context *context = scheduler->context;

    for (size_t s = 0; s < scheduler->slot_count; s++) {
        const struct xb_runner_slot *slot = &scheduler->slots[s];

        for (size_t j = 0; j < slot->params.job_count; j++) {
            const struct xb_job *job = slot->params.jobs[j];
            const bool is_partner = job != &context->jobs.items[job->transfer];

            if (!is_partner && !job->remote_executor)
                XB_TRY(describe_job(context, slot, j, error));
        }
    }
    return XB_OK;
}
