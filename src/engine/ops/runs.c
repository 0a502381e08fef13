#include "engine/ops/runs.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

static bool keep_run(struct xb_runs *runs, const struct xb_job *job, bool warm_up)
{
    if (runs->count == XB_MAX_OP_RUNS)
        return true;
    if (!XB_RESERVE(runs->items, runs->capacity, runs->count + 1))
        return false;
    runs->items[runs->count++] = (struct xb_op_run){
        .warm_up = warm_up,
        .ns = xb_span_ns(job->seen.busy),
        .event_ns = job->seen.has_events ? xb_span_ns(job->seen.events) : NAN,
        .counts = job->seen.counts,
    };
    return true;
}

bool xb_runs_add(struct xb_runs *runs, const struct xb_job *job, bool warm_up, size_t limit)
{
    const double ns = xb_span_ns(job->seen.busy);
    const double operations = (double)XB_GREATER(job->seen.counts.operations, 1);
    const double bytes = operations * (double)job->work.operation_bytes;

    runs->bytes.limit = runs->rate.limit = runs->latency.limit = limit;
    return keep_run(runs, job, warm_up) &&
           (warm_up || (xb_series_add(&runs->bytes, bytes / job->passes) &&
                        xb_series_add(&runs->rate, bytes / ns) &&
                        xb_series_add(&runs->latency, ns / operations)));
}

static bool report_rate(const struct xb_runs *runs, struct xb_measure *measure,
                        struct xb_arena *arena)
{
    measure->bytes = (uint64_t)llround(runs->bytes.mean);
    if (!xb_series_summarise(&runs->rate, &measure->gb_per_s))
        return false;
    measure->gb_per_s.mean = runs->bytes.mean / measure->ns.mean;
    if (runs->bytes.min != runs->bytes.max)
        measure->samples_bytes =
            xb_arena_copy(arena, runs->bytes.kept, runs->bytes.kept_count, sizeof(double));
    return true;
}

bool xb_runs_report(const struct xb_runs *runs, const struct xb_job *job,
                    struct xb_transfer_result *row, struct xb_arena *arena)
{
    const struct xb_op_class *traits = xb_op_class(job->op);

    row->runs = xb_arena_copy(arena, runs->items, runs->count, sizeof *runs->items);
    row->run_count = row->runs ? runs->count : 0;
    for (; row->step_count < XB_MAX_STEPS && job->work.step_names[row->step_count];
         row->step_count++)
        row->step_names[row->step_count] =
            xb_arena_string(arena, job->work.step_names[row->step_count]);
    row->measure.bytes = 0;
    row->measure.gb_per_s = (struct xb_summary){0};
    if (traits->has_rate && !report_rate(runs, &row->measure, arena))
        return false;
    row->traffic_bytes = row->measure.bytes * xb_job_endpoint_count(job);
    return !arena->failed &&
           (!traits->has_latency || xb_series_summarise(&runs->latency, &row->latency_ns));
}

void xb_runs_free(struct xb_runs *runs)
{
    free(runs->items);
    xb_series_free(&runs->bytes);
    xb_series_free(&runs->rate);
    xb_series_free(&runs->latency);
}
