#include "engine/measure/samples.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "engine/measure/io_samples.h"

/* A job's series, which leave out the warm-ups. Those from BYTES on are not kept for `stream`. */
enum { TIME, BUSY, START, END, BYTES, RATE, LATENCY, JOB_SERIES };

struct xb_job_samples {
    size_t executor;
    size_t hardware; /* the first executor that runs on the same hardware as the job's own */
    bool has_waited;
    struct xb_series series[JOB_SERIES];
    struct xb_op_run *runs; /* the first XB_MAX_OP_RUNS iterations, of any op but `stream` */
    size_t run_count;
    size_t run_capacity;
    struct xb_io_observation *io; /* of executor F */
};

struct xb_executor_samples {
    struct xb_observation seen; /* the hull of its jobs', in the current iteration */
    double first_start_ns;      /* the earliest start of a job whose `hardware` this is */
    bool has_transfers;         /* other than loads, which then add nothing to its time */
    struct xb_series time;
    struct xb_series events;
    struct xb_series wall;
};

/* Series that only yield a median need not keep every sample. */
enum { SIDE_LIMIT = 4096 };

static bool keep_run(struct xb_job_samples *own, const struct xb_job *job, bool warm_up,
                     struct xb_arena *arena)
{
    if (own->run_count == XB_MAX_OP_RUNS)
        return true;
    if (!XB_RESERVE(own->runs, own->run_capacity, own->run_count + 1))
        return false;
    own->runs[own->run_count++] = (struct xb_op_run){
        .warm_up = warm_up,
        .ns = xb_span_ns(job->seen.busy),
        .event_ns = job->seen.has_events ? xb_span_ns(job->seen.events) : NAN,
        .counts = job->seen.counts,
        .xcc_ticks = job->seen.xcc_ticks ? xb_arena_copy(arena, job->seen.xcc_ticks,
                                                         job->seen.xcc_count, sizeof(uint64_t))
                                         : NULL,
        .xcc_count = job->seen.xcc_count,
    };
    return !arena->failed;
}

/* A collective's rate is its bus bandwidth, whose bytes need not be a whole number. */
static double operation_bytes(const struct xb_job *job)
{
    const struct xb_collective_options *collective = &job->options.collective;

    return job->op == XB_OP_COLLECTIVE
               ? xb_bus_bytes(collective->operation, collective->member.count, job->bytes)
               : (double)job->work.operation_bytes;
}

static bool add_run(struct xb_job_samples *own, const struct xb_job *job, bool warm_up,
                    struct xb_arena *arena)
{
    const double ns = xb_span_ns(job->seen.busy);
    const double operations = (double)XB_GREATER(job->seen.counts.operations, 1);
    const double bytes = operations * operation_bytes(job);
    const double rate = (xb_computes(job->op, &job->options) ? operations : bytes) / ns;

    return keep_run(own, job, warm_up, arena) &&
           (warm_up || (xb_series_add(&own->series[BYTES], bytes / job->passes) &&
                        xb_series_add(&own->series[RATE], rate) &&
                        xb_series_add(&own->series[LATENCY], ns / operations)));
}

static bool report_rate(const struct xb_job_samples *own, struct xb_measure *measure,
                        struct xb_arena *arena)
{
    measure->bytes = (uint64_t)llround(own->series[BYTES].mean);
    if (!xb_series_summarise(&own->series[RATE], &measure->gb_per_s))
        return false;
    measure->gb_per_s.mean = own->series[BYTES].mean / measure->ns.mean;
    if (own->series[BYTES].min != own->series[BYTES].max)
        measure->samples_bytes = xb_arena_copy(arena, own->series[BYTES].kept,
                                               own->series[BYTES].kept_count, sizeof(double));
    return true;
}

static bool report_runs(const struct xb_job_samples *own, const struct xb_job *job,
                        struct xb_transfer_result *row, struct xb_arena *arena)
{
    const struct xb_op_class *traits = xb_op_class(job->op);

    row->runs = xb_arena_copy(arena, own->runs, own->run_count, sizeof *own->runs);
    row->run_count = row->runs ? own->run_count : 0;
    for (; row->step_count < XB_MAX_STEPS && job->work.step_names[row->step_count];
         row->step_count++)
        row->step_names[row->step_count] =
            xb_arena_string(arena, job->work.step_names[row->step_count]);
    row->measure.bytes = 0;
    row->measure.gb_per_s = (struct xb_summary){0};
    if (xb_has_rate(job->op, &job->options) && !report_rate(own, &row->measure, arena))
        return false;
    if (xb_computes(job->op, &job->options) &&
        !xb_series_summarise(&own->series[RATE], &row->gflop_per_s))
        return false;
    row->traffic_bytes = xb_traffic_bytes(&row->transfer, row->measure.bytes);
    return !arena->failed &&
           (!traits->has_latency || xb_series_summarise(&own->series[LATENCY], &row->latency_ns));
}

/* Under XB_GPU_MAP, executors of one kind on one physical GPU wait for each other. */
static size_t hardware_of(const struct xb_gpu *gpus, const struct xb_test_result *test,
                          struct xb_executor executor)
{
    const size_t own = xb_executor_index(test, executor);

    for (size_t e = 0; e < own && xb_executor_on(executor.kind, XB_DEVICE_GPU); e++)
        if (test->executors[e].executor.kind == executor.kind &&
            gpus[test->executors[e].executor.index].physical == gpus[executor.index].physical)
            return e;
    return own;
}

xb_status xb_samples_open(struct xb_samples *samples, const struct xb_jobs *jobs,
                          const struct xb_gpu_set *gpus, const struct xb_test_result *test,
                          size_t limit, xb_error *error)
{
    const struct xb_series full = {.limit = limit};
    const struct xb_series side = {.limit = SIDE_LIMIT};

    *samples = (struct xb_samples){
        .jobs = jobs,
        .executor_count = test->executor_count,
        .by_job = calloc(jobs->count, sizeof *samples->by_job),
        .by_executor = calloc(test->executor_count, sizeof *samples->by_executor),
        .combined = full,
        .wall = full,
        .overlap = side,
        .skew = side,
        .cpu_wait = side,
    };
    if (!samples->by_job || !samples->by_executor)
        return XB_OUT_OF_MEMORY(error);
    for (size_t j = 0; j < jobs->count; j++) {
        const struct xb_transfer *transfer = &jobs->test->transfers[j];

        samples->by_job[j] = (struct xb_job_samples){
            .executor = xb_executor_index(test, transfer->executor),
            .hardware =
                transfer->remote_executor ? 0 : hardware_of(gpus->gpus, test, transfer->executor),
            .series = {full, full, side, side, full, full, full},
        };
    }
    for (size_t e = 0; e < test->executor_count; e++)
        samples->by_executor[e] =
            (struct xb_executor_samples){.time = full, .events = side, .wall = side};
    for (size_t j = 0; j < jobs->count; j++)
        if (jobs->items[j].op != XB_OP_LOAD && !jobs->items[j].remote_executor)
            samples->by_executor[samples->by_job[j].executor].has_transfers = true;
    return XB_OK;
}

/* `part` may be empty, and `whole` may be too short for the clock. */
static double fraction_of(struct xb_span part, struct xb_span whole)
{
    const double whole_ns = whole.end_ns - whole.start_ns;

    return whole_ns > 0 ? fmax(part.end_ns - part.start_ns, 0) / whole_ns : 1;
}

/* A stream's time includes its wait behind other jobs. The other ops time only their operations. */
static bool add_job(struct xb_samples *samples, size_t index)
{
    const struct xb_job *job = &samples->jobs->items[index];
    struct xb_job_samples *own = &samples->by_job[index];
    const struct xb_span busy = job->seen.busy;
    const double first_start_ns = samples->by_executor[own->hardware].first_start_ns;
    const struct xb_span with_wait = {job->op == XB_OP_STREAM ? first_start_ns : busy.start_ns,
                                      busy.end_ns};

    own->has_waited |= with_wait.start_ns < busy.start_ns;
    return xb_series_add(&own->series[TIME], xb_span_ns(with_wait) / job->passes) &&
           xb_series_add(&own->series[BUSY], xb_span_ns(busy) / job->passes) &&
           xb_series_add(&own->series[START], busy.start_ns) &&
           xb_series_add(&own->series[END], busy.end_ns) &&
           (!job->seen.io || xb_io_samples_add(&own->io, job->seen.io));
}

static bool add_jobs(struct xb_samples *samples, double passes)
{
    struct xb_span whole = XB_EMPTY_SPAN;
    struct xb_span shared = {-INFINITY, INFINITY};
    double cpu_wait = 0;
    bool kept = true;

    for (size_t j = 0; j < samples->jobs->count; j++) {
        const struct xb_span busy = samples->jobs->items[j].seen.busy;

        if (samples->jobs->items[j].remote_executor)
            continue;
        kept = kept && add_job(samples, j);
        cpu_wait = fmax(cpu_wait, samples->jobs->items[j].seen.cpu_wait);
        whole = xb_span_hull(whole, busy);
        shared.start_ns = fmax(shared.start_ns, busy.start_ns);
        shared.end_ns = fmin(shared.end_ns, busy.end_ns);
    }
    return kept && xb_series_add(&samples->combined, xb_span_ns(whole) / passes) &&
           xb_series_add(&samples->overlap, fraction_of(shared, whole)) &&
           xb_series_add(&samples->cpu_wait, cpu_wait);
}

static void merge_into_executors(struct xb_samples *samples)
{
    for (size_t e = 0; e < samples->executor_count; e++) {
        samples->by_executor[e].seen = (struct xb_observation){
            .busy = XB_EMPTY_SPAN, .events = XB_EMPTY_SPAN, .has_events = true};
        samples->by_executor[e].first_start_ns = INFINITY;
    }
    for (size_t j = 0; j < samples->jobs->count; j++) {
        const struct xb_job *job = &samples->jobs->items[j];
        const struct xb_observation *seen = &job->seen;
        struct xb_executor_samples *executor = &samples->by_executor[samples->by_job[j].executor];

        if (job->remote_executor || (job->op == XB_OP_LOAD && executor->has_transfers))
            continue;

        struct xb_observation *merged = &executor->seen;
        double *first_start_ns = &samples->by_executor[samples->by_job[j].hardware].first_start_ns;

        if (job->op != XB_OP_LOAD)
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

    for (size_t e = 0; e < samples->executor_count; e++) {
        struct xb_executor_samples *executor = &samples->by_executor[e];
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

static bool add_runs(struct xb_samples *samples, bool warm_up, struct xb_arena *arena)
{
    for (size_t j = 0; j < samples->jobs->count; j++) {
        const struct xb_job *job = &samples->jobs->items[j];

        if (job->op != XB_OP_STREAM && !add_run(&samples->by_job[j], job, warm_up, arena))
            return false;
    }
    return true;
}

xb_status xb_samples_add(struct xb_samples *samples, bool warm_up, struct xb_arena *arena,
                         xb_error *error)
{
    const double passes = xb_sub_iterations(samples->jobs->test->settings);
    bool kept;

    if (warm_up) {
        kept = add_runs(samples, true, arena);
    } else if (samples->executor_count == 0) {
        /* A rank that owns buffers but executes nothing still counts the iterations. */
        kept = xb_series_add(&samples->wall, 1);
    } else {
        merge_into_executors(samples);
        kept = add_runs(samples, false, arena) && add_jobs(samples, passes) &&
               add_executors(samples, passes);
    }
    return kept ? XB_OK : XB_OUT_OF_MEMORY(error);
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
    return median_of(&samples->by_job[job].series[BUSY], ns) ? XB_OK : XB_OUT_OF_MEMORY(error);
}

xb_status xb_samples_interval(const struct xb_samples *samples, double *widest, xb_error *error)
{
    *widest = 0;
    for (size_t j = 0; j < samples->jobs->count; j++) {
        const struct xb_series *series = samples->by_job[j].series;
        struct xb_summary summary;

        if (samples->jobs->items[j].remote_executor)
            continue;
        /* An op that runs for a set time varies in its rate, and not in its time. */
        if (!xb_series_summarise(&series[series[RATE].max > 0 ? RATE : TIME], &summary))
            return XB_OUT_OF_MEMORY(error);
        *widest = fmax(*widest, isnan(summary.interval) ? INFINITY : summary.interval);
    }
    return XB_OK;
}

static bool report_job(const struct xb_samples *samples, size_t index,
                       const struct xb_caches *caches, struct xb_transfer_result *row,
                       struct xb_arena *arena)
{
    const struct xb_job *job = &samples->jobs->items[index];
    const struct xb_job_samples *own = &samples->by_job[index];

    row->passes = job->passes;
    row->buffers = job->buffers;
    row->busy.bytes = row->measure.bytes;
    if (!job->remote_executor)
        row->cache = xb_may_be_cached(caches, &row->transfer, job->buffers, job->passes) ? XB_CACHED
                                                                                         : XB_COLD;
    return xb_measure_set(&row->measure, &own->series[TIME], arena) &&
           (!own->has_waited || xb_measure_set(&row->busy, &own->series[BUSY], arena)) &&
           median_of(&own->series[START], &row->span.start_ns) &&
           median_of(&own->series[END], &row->span.end_ns) &&
           (job->op == XB_OP_STREAM || report_runs(own, job, row, arena));
}

/* What a load reads would swamp the bytes of the transfers beside it. */
static bool is_background(const struct xb_jobs *jobs, size_t index)
{
    const struct xb_job *job = &jobs->items[index];

    return job->op == XB_OP_LOAD &&
           (jobs->test->is_shared || !job->work.parameters[XB_LOAD_IS_ALONE]);
}

/* Counts the bytes of one sub-iteration, in which `saturate` may give a job several passes. */
static void count_bytes(const struct xb_samples *samples, struct xb_test_result *test)
{
    test->aggregate.bytes = 0;
    for (size_t e = 0; e < test->executor_count; e++)
        test->executors[e].measure.bytes = 0;
    for (size_t j = 0; j < test->transfer_count; j++) {
        const struct xb_transfer_result *row = &test->transfers[j];
        const double repeats =
            (double)row->passes / xb_sub_iterations(samples->jobs->test->settings);
        const uint64_t bytes = (uint64_t)llround((double)row->measure.bytes * repeats);

        if (row->transfer.remote_executor || is_background(samples->jobs, j))
            continue;
        test->executors[samples->by_job[j].executor].measure.bytes += bytes;
        test->aggregate.bytes += bytes;
    }
    test->combined.bytes = test->aggregate.bytes;
}

xb_status xb_samples_report(const struct xb_samples *samples, const struct xb_caches *caches,
                            struct xb_test_result *test, struct xb_arena *arena, xb_error *error)
{
    bool kept = true;

    for (size_t j = 0; j < test->transfer_count; j++) {
        const struct xb_io_observation *io = samples->by_job[j].io;

        kept = kept && report_job(samples, j, caches, &test->transfers[j], arena) &&
               (!io || xb_io_samples_report(io, &test->transfers[j], &test->notes, arena));
    }
    count_bytes(samples, test);
    kept = kept && xb_measure_set(&test->combined, &samples->combined, arena) &&
           xb_measure_set(&test->aggregate, &samples->wall, arena) &&
           median_of(&samples->overlap, &test->overlap) &&
           median_of(&samples->skew, &test->start_skew_ns) &&
           (samples->cpu_wait.count == 0 || median_of(&samples->cpu_wait, &test->cpu_wait));
    for (size_t e = 0; e < test->executor_count; e++) {
        struct xb_executor_result *row = &test->executors[e];

        kept = kept && xb_measure_set(&row->measure, &samples->by_executor[e].time, arena) &&
               xb_series_summarise(&samples->by_executor[e].events, &row->event_ns) &&
               xb_series_summarise(&samples->by_executor[e].wall, &row->wall_ns);
    }
    return kept ? XB_OK : XB_OUT_OF_MEMORY(error);
}

void xb_samples_close(struct xb_samples *samples)
{
    for (size_t j = 0; samples->by_job && j < samples->jobs->count; j++) {
        for (int s = 0; s < JOB_SERIES; s++)
            xb_series_free(&samples->by_job[j].series[s]);
        free(samples->by_job[j].runs);
        free(samples->by_job[j].io);
    }
    for (size_t e = 0; samples->by_executor && e < samples->executor_count; e++) {
        xb_series_free(&samples->by_executor[e].time);
        xb_series_free(&samples->by_executor[e].events);
        xb_series_free(&samples->by_executor[e].wall);
    }
    xb_series_free(&samples->combined);
    xb_series_free(&samples->wall);
    xb_series_free(&samples->overlap);
    xb_series_free(&samples->skew);
    xb_series_free(&samples->cpu_wait);
    free(samples->by_job);
    free(samples->by_executor);
    *samples = (struct xb_samples){0};
}
