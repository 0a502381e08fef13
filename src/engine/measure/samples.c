#include "engine/measure/samples.h"

#include <math.h>
#include <stdlib.h>

#include "engine/ops/runs.h"

struct xb_job_samples {
    size_t executor;
    size_t engine; /* the first executor that is the same hardware as its own */
    bool has_waited;
    struct xb_series time;
    struct xb_series busy;
    struct xb_series start;
    struct xb_series end;
    struct xb_runs runs;
};

struct xb_executor_samples {
    struct xb_observation seen; /* the hull of its jobs', in the current iteration */
    double first_start_ns;      /* of any job whose `engine` it is, likewise */
    struct xb_series time;
    struct xb_series events;
    struct xb_series wall;
};

/* Series that only yield a median need not keep every sample. */
enum { SIDE_LIMIT = 4096 };

/* Under XB_GPU_MAP, executors of one kind on one card wait for each other. */
static size_t engine_of(const struct xb_test_context *context, struct xb_executor executor)
{
    const struct xb_gpu *gpus = context->session->machine->gpus.gpus;
    const struct xb_test_result *test = context->result;
    const size_t own = xb_executor_index(test, executor);

    for (size_t e = 0; e < own && xb_executor_on(executor.kind, XB_DEVICE_GPU); e++)
        if (test->executors[e].executor.kind == executor.kind &&
            gpus[test->executors[e].executor.index].physical == gpus[executor.index].physical)
            return e;
    return own;
}

xb_status xb_samples_open(struct xb_samples *samples, const struct xb_test_context *context,
                          size_t limit, xb_error *error)
{
    const struct xb_series full = {.limit = limit};
    const struct xb_series side = {.limit = SIDE_LIMIT};

    *samples = (struct xb_samples){
        .context = context,
        .jobs = calloc(context->job_count, sizeof *samples->jobs),
        .executors = calloc(context->result->executor_count, sizeof *samples->executors),
        .combined = full,
        .wall = full,
        .overlap = side,
        .skew = side,
    };
    if (!samples->jobs || !samples->executors)
        return XB_OUT_OF_MEMORY(error);
    for (size_t j = 0; j < context->job_count; j++) {
        const struct xb_transfer *transfer = &context->result->transfers[j].transfer;

        samples->jobs[j] = (struct xb_job_samples){
            .executor = xb_executor_index(context->result, transfer->executor),
            .engine = transfer->remote_executor ? 0 : engine_of(context, transfer->executor),
            .time = full,
            .busy = full,
            .start = side,
            .end = side,
        };
    }
    for (size_t e = 0; e < context->result->executor_count; e++)
        samples->executors[e] =
            (struct xb_executor_samples){.time = full, .events = side, .wall = side};
    return XB_OK;
}

/* `part` may end before it starts, and `whole` may be too short for the clock. */
static double fraction_of(struct xb_span part, struct xb_span whole)
{
    const double whole_ns = whole.end_ns - whole.start_ns;

    return whole_ns > 0 ? fmax(part.end_ns - part.start_ns, 0) / whole_ns : 1;
}

/* The other ops time their own operations, and so have no wait in their time. */
static bool add_job(struct xb_samples *samples, size_t index)
{
    const struct xb_job *job = &samples->context->jobs[index];
    struct xb_job_samples *own = &samples->jobs[index];
    const struct xb_span busy = job->seen.busy;
    const struct xb_span with_wait = {
        job->op == XB_OP_STREAM ? samples->executors[own->engine].first_start_ns : busy.start_ns,
        busy.end_ns};

    own->has_waited |= with_wait.start_ns < busy.start_ns;
    return xb_series_add(&own->time, xb_span_ns(with_wait) / job->passes) &&
           xb_series_add(&own->busy, xb_span_ns(busy) / job->passes) &&
           xb_series_add(&own->start, busy.start_ns) && xb_series_add(&own->end, busy.end_ns);
}

static bool add_jobs(struct xb_samples *samples, double passes)
{
    struct xb_span whole = XB_EMPTY_SPAN;
    struct xb_span shared = {-INFINITY, INFINITY};
    bool kept = true;

    for (size_t j = 0; j < samples->context->job_count; j++) {
        const struct xb_span busy = samples->context->jobs[j].seen.busy;

        if (samples->context->jobs[j].remote_executor)
            continue;
        kept = kept && add_job(samples, j);
        whole = xb_span_hull(whole, busy);
        shared.start_ns = fmax(shared.start_ns, busy.start_ns);
        shared.end_ns = fmin(shared.end_ns, busy.end_ns);
    }
    return kept && xb_series_add(&samples->combined, xb_span_ns(whole) / passes) &&
           xb_series_add(&samples->overlap, fraction_of(shared, whole));
}

static void merge_into_executors(struct xb_samples *samples)
{
    for (size_t e = 0; e < samples->context->result->executor_count; e++) {
        samples->executors[e].seen = (struct xb_observation){
            .busy = XB_EMPTY_SPAN, .events = XB_EMPTY_SPAN, .has_events = true};
        samples->executors[e].first_start_ns = INFINITY;
    }
    for (size_t j = 0; j < samples->context->job_count; j++) {
        const struct xb_observation *seen = &samples->context->jobs[j].seen;

        if (samples->context->jobs[j].remote_executor)
            continue;

        struct xb_observation *merged = &samples->executors[samples->jobs[j].executor].seen;
        double *first_start_ns = &samples->executors[samples->jobs[j].engine].first_start_ns;

        *first_start_ns = fmin(*first_start_ns, seen->busy.start_ns);
        merged->busy = xb_span_hull(merged->busy, seen->busy);
        merged->events = xb_span_hull(merged->events, seen->events);
        merged->has_events &= seen->has_events;
        merged->done_ns = fmax(merged->done_ns, seen->done_ns);
    }
}

static bool add_executors(struct xb_samples *samples, double passes)
{
    struct xb_span starts = XB_EMPTY_SPAN;
    struct xb_span wall = {0};
    bool kept = true;

    for (size_t e = 0; e < samples->context->result->executor_count; e++) {
        struct xb_executor_samples *executor = &samples->executors[e];
        const struct xb_observation *seen = &executor->seen;

        kept = kept && xb_series_add(&executor->time, xb_span_ns(seen->busy) / passes) &&
               xb_series_add(&executor->wall, seen->done_ns / passes);
        if (seen->has_events)
            kept = kept && xb_series_add(&executor->events, xb_span_ns(seen->events) / passes);
        starts = xb_span_hull(starts, (struct xb_span){seen->busy.start_ns, seen->busy.start_ns});
        wall.end_ns = fmax(wall.end_ns, seen->done_ns);
    }
    return kept && xb_series_add(&samples->wall, xb_span_ns(wall) / passes) &&
           xb_series_add(&samples->skew, starts.end_ns - starts.start_ns);
}

static bool add_runs(struct xb_samples *samples, bool warm_up)
{
    for (size_t j = 0; j < samples->context->job_count; j++) {
        const struct xb_job *job = &samples->context->jobs[j];

        if (job->op != XB_OP_STREAM &&
            !xb_runs_add(&samples->jobs[j].runs, job, warm_up, samples->wall.limit))
            return false;
    }
    return true;
}

xb_status xb_samples_add_warm_up(struct xb_samples *samples, xb_error *error)
{
    return add_runs(samples, true) ? XB_OK : XB_OUT_OF_MEMORY(error);
}

xb_status xb_samples_add(struct xb_samples *samples, xb_error *error)
{
    const double passes = xb_sub_iterations(samples->context);

    /* A rank that only lends its memory still counts the iterations. */
    if (samples->context->result->executor_count == 0)
        return xb_series_add(&samples->wall, 1) ? XB_OK : XB_OUT_OF_MEMORY(error);
    merge_into_executors(samples);
    return add_runs(samples, false) && add_jobs(samples, passes) && add_executors(samples, passes)
               ? XB_OK
               : XB_OUT_OF_MEMORY(error);
}

static bool median_of(const struct xb_series *series, double *median)
{
    struct xb_summary summary;

    if (!xb_series_summarise(series, &summary))
        return false;
    *median = summary.count > 0 ? summary.median : NAN;
    return true;
}

xb_status xb_samples_busy_ns(const struct xb_samples *samples, size_t job, double *ns,
                             xb_error *error)
{
    return median_of(&samples->jobs[job].busy, ns) ? XB_OK : XB_OUT_OF_MEMORY(error);
}

xb_status xb_samples_interval(const struct xb_samples *samples, double *widest, xb_error *error)
{
    *widest = 0;
    for (size_t j = 0; j < samples->context->job_count; j++) {
        struct xb_summary summary;

        if (samples->context->jobs[j].remote_executor)
            continue;
        /* An op that runs for a set time varies in its rate, and not in its time. */
        if (!xb_series_summarise(samples->jobs[j].runs.rate.max > 0 ? &samples->jobs[j].runs.rate
                                                                    : &samples->jobs[j].time,
                                 &summary))
            return XB_OUT_OF_MEMORY(error);
        *widest = fmax(*widest, isnan(summary.interval) ? INFINITY : summary.interval);
    }
    return XB_OK;
}

static bool report_job(const struct xb_samples *samples, size_t index)
{
    const struct xb_job *job = &samples->context->jobs[index];
    const struct xb_job_samples *own = &samples->jobs[index];
    struct xb_transfer_result *row = &samples->context->result->transfers[index];
    struct xb_arena *arena = samples->context->arena;

    row->passes = job->passes;
    row->buffers = job->buffers;
    row->busy.bytes = row->measure.bytes;
    if (!job->remote_executor)
        row->cache =
            xb_may_be_cached(&samples->context->caches, &row->transfer, job->buffers, job->passes)
                ? XB_CACHED
                : XB_COLD;
    return xb_measure_set(&row->measure, &own->time, arena) &&
           (!own->has_waited || xb_measure_set(&row->busy, &own->busy, arena)) &&
           median_of(&own->start, &row->span.start_ns) && median_of(&own->end, &row->span.end_ns) &&
           (job->op == XB_OP_STREAM || xb_runs_report(&own->runs, job, row, arena));
}

/* In the time of one sub-iteration, in which `saturate` may have given a job several passes. */
static void count_bytes(const struct xb_samples *samples)
{
    struct xb_test_result *test = samples->context->result;

    test->aggregate.bytes = 0;
    for (size_t e = 0; e < test->executor_count; e++)
        test->executors[e].measure.bytes = 0;
    for (size_t j = 0; j < test->transfer_count; j++) {
        const struct xb_transfer_result *row = &test->transfers[j];
        const double repeats = (double)row->passes / xb_sub_iterations(samples->context);
        const uint64_t bytes = (uint64_t)llround((double)row->measure.bytes * repeats);

        if (row->transfer.remote_executor)
            continue;
        test->executors[samples->jobs[j].executor].measure.bytes += bytes;
        test->aggregate.bytes += bytes;
    }
    test->combined.bytes = test->aggregate.bytes;
}

xb_status xb_samples_report(const struct xb_samples *samples, xb_error *error)
{
    struct xb_test_result *test = samples->context->result;
    struct xb_arena *arena = samples->context->arena;
    bool kept = true;

    for (size_t j = 0; j < test->transfer_count; j++)
        kept = kept && report_job(samples, j);
    count_bytes(samples);
    kept = kept && xb_measure_set(&test->combined, &samples->combined, arena) &&
           xb_measure_set(&test->aggregate, &samples->wall, arena) &&
           median_of(&samples->overlap, &test->overlap) &&
           median_of(&samples->skew, &test->start_skew_ns);
    for (size_t e = 0; e < test->executor_count; e++) {
        struct xb_executor_result *row = &test->executors[e];

        kept = kept && xb_measure_set(&row->measure, &samples->executors[e].time, arena) &&
               xb_series_summarise(&samples->executors[e].events, &row->event_ns) &&
               xb_series_summarise(&samples->executors[e].wall, &row->wall_ns);
    }
    return kept ? XB_OK : XB_OUT_OF_MEMORY(error);
}

void xb_samples_close(struct xb_samples *samples)
{
    for (size_t j = 0; samples->jobs && j < samples->context->job_count; j++) {
        xb_series_free(&samples->jobs[j].time);
        xb_series_free(&samples->jobs[j].busy);
        xb_series_free(&samples->jobs[j].start);
        xb_series_free(&samples->jobs[j].end);
        xb_runs_free(&samples->jobs[j].runs);
    }
    for (size_t e = 0; samples->executors && e < samples->context->result->executor_count; e++) {
        xb_series_free(&samples->executors[e].time);
        xb_series_free(&samples->executors[e].events);
        xb_series_free(&samples->executors[e].wall);
    }
    xb_series_free(&samples->combined);
    xb_series_free(&samples->wall);
    xb_series_free(&samples->overlap);
    xb_series_free(&samples->skew);
    free(samples->jobs);
    free(samples->executors);
    *samples = (struct xb_samples){0};
}
