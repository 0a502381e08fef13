#include "engine/measure/trials.h"

#include <stdlib.h>
#include <string.h>

#include "engine/measure/scheduler.h"
#include "engine/ranks/sync.h"

enum {
    SEARCH_ITERATIONS = 5,
    MAX_TRIALS = 32,
    SATURATE_ITERATIONS = 2,
    MOST_ROUNDS = 5,
    /* With this many repeats of the slowest transfer, whole passes of the others end within 5%. */
    MOST_REPEATS = 10,
    MOST_PASSES = 1 << 24
};

/* More blocks must gain this much to be preferred, so that noise does not choose the count. */
static const double WORTHWHILE_GAIN = 1.002;

/* How much lower a figure may be for being timed by events, if by events it is the higher. */
static const double BEARABLE_EVENT_COST = 1.01;

/* The fraction of the longest transfer's time by which another may fall short. */
static const double TOLERANCE = 0.05;
static const double NOTABLE_GAP = 0.10;

/* One transfer in a trial. */
struct timing {
    size_t job;      /* on the rank that executes it */
    uint32_t number; /* its index in the whole test */
    uint32_t passes;
    double ns; /* of all its passes */
};

/* A trial's best times from the first start to the last end. The wall clock would add noise. */
struct whole_time {
    double busy_ns;
    double events_ns; /* the same, for a job that has no events */
};

/* Every transfer of the test. Ranks that share it hold the same list, so they choose alike. */
struct timings {
    struct timing *items;
    size_t count;
};

/* Runs one iteration of a trial, and repeats it a few times if its work is disturbed. */
static xb_status run_undisturbed(struct xb_scheduler *scheduler, xb_error *error)
{
    enum xb_disturbance disturbance = XB_UNDISTURBED;

    for (int tries = 0; tries < XB_SAMPLE_TRIES; tries++) {
        XB_TRY(xb_scheduler_run_once(scheduler, &disturbance, error));
        if (disturbance < XB_WORK_THROTTLED)
            return XB_OK;
    }
    return xb_disturbance_explain(&scheduler->context->session->quota, disturbance, error);
}

/*
 * A disturbance only ever slows a trial, so the fastest iteration counts. Lowers each timing to its
 * job's best time.
 */
static xb_status run_trial(struct xb_test_context *context, int warmups, int iterations,
                           const struct timings *timings, struct whole_time *whole, xb_error *error)
{
    const struct xb_job *jobs = context->jobs.items;
    struct xb_scheduler scheduler = {0};
    xb_status status = xb_scheduler_open(&scheduler, context, true, error);

    *whole = (struct whole_time){INFINITY, INFINITY};
    for (int i = -warmups; i < iterations && status == XB_OK; i++) {
        struct xb_span busy = XB_EMPTY_SPAN;
        struct xb_span events = XB_EMPTY_SPAN;

        xb_rotate_buffers(context);
        status = run_undisturbed(&scheduler, error);
        if (i < 0)
            continue;
        for (size_t j = 0; j < context->jobs.count; j++) {
            const struct xb_observation *seen = &jobs[j].seen;

            busy = xb_span_hull(busy, seen->busy);
            events = xb_span_hull(events, seen->has_events ? seen->events : seen->busy);
        }
        whole->busy_ns = fmin(whole->busy_ns, xb_span_ns(busy));
        whole->events_ns = fmin(whole->events_ns, xb_span_ns(events));
        for (size_t t = 0; t < timings->count; t++)
            timings->items[t].ns =
                fmin(timings->items[t].ns, xb_span_ns(jobs[timings->items[t].job].seen.busy));
    }
    xb_scheduler_close(&scheduler);
    return status;
}

static bool is_open(const struct xb_test_context *context, size_t job)
{
    return context->test->transfers[job].sub_executors == 0;
}

/* Returns the count at which the open jobs just fill the busiest GPU, or 0 if no job is open. */
static int64_t filling_count(const struct xb_test_context *context)
{
    const struct xb_gpu_set *gpus = &context->session->machine->gpus;
    int64_t fixed[XB_MAX_GPUS] = {0};
    int64_t open[XB_MAX_GPUS] = {0};
    int64_t count = 0;

    for (size_t j = 0; j < context->jobs.count; j++) {
        const struct xb_transfer *transfer = &context->test->transfers[j];

        if (xb_executor_has(transfer->executor.kind, XB_CAP_BLOCKS)) {
            fixed[transfer->executor.index] += transfer->sub_executors;
            open[transfer->executor.index] += is_open(context, j) ? 1 : 0;
        }
    }
    for (int g = 0; g < gpus->count; g++) {
        if (open[g] == 0)
            continue;

        const int64_t each = XB_GREATER((gpus->gpus[g].compute_units - fixed[g]) / open[g], 1);

        count = count == 0 ? each : XB_LESSER(count, each);
    }
    return count;
}

/* Doubles up to the filling count, and quadruples beyond it. */
static int64_t next_count(int64_t count, int64_t filling, int64_t last)
{
    const int64_t next = count < filling ? XB_LESSER(2 * count, filling) : 4 * count;

    return XB_LESSER(next, last);
}

static void set_count(struct xb_test_context *context, uint32_t count)
{
    for (size_t j = 0; j < context->jobs.count; j++)
        if (is_open(context, j))
            context->jobs.items[j].sub_executors = count;
}

/* Lists the counts to try, in rising order, and returns how many there are. */
static size_t list_counts(const struct xb_test_context *context, int64_t filling,
                          int64_t counts[MAX_TRIALS])
{
    const struct xb_settings *settings = context->test->settings;
    /* Waves of blocks that each repeat their own part would win by measuring the cache. */
    const int64_t waves = xb_sub_iterations(settings) > 1 ? 1 : XB_MANY_WAVES;
    const int64_t last =
        settings->max_sub_executors > 0 ? settings->max_sub_executors : filling * waves;
    size_t count = 1;

    for (counts[0] = settings->min_sub_executors; counts[count - 1] < last; count++)
        counts[count] = next_count(counts[count - 1], filling, last);
    if (settings->max_sub_executors > 0 || context->jobs.count > 1 ||
        !xb_job_suits_tiles(&context->jobs.items[0], &settings->tuning))
        return count;
    for (int64_t tile = XB_LARGEST_TILE_BYTES; tile >= XB_SMALLEST_TILE_BYTES; tile /= 2) {
        const int64_t tiles = ((int64_t)context->jobs.items[0].bytes + tile - 1) / tile;

        if (tiles > counts[count - 1] && tiles <= XB_MAX_SUB_EXECUTORS)
            counts[count++] = tiles;
    }
    return count;
}

/* Blocks of one tile have only events to time them, and so are compared with others' events. */
static bool is_faster(struct whole_time time, struct whole_time best)
{
    if (time.busy_ns < time.events_ns)
        return time.busy_ns * WORTHWHILE_GAIN < best.busy_ns;
    return time.events_ns * WORTHWHILE_GAIN < best.events_ns &&
           time.events_ns < best.busy_ns * BEARABLE_EVENT_COST;
}

xb_status xb_search_sub_executors(struct xb_test_context *context, xb_error *error)
{
    const int64_t filling = filling_count(context);

    if (filling == 0)
        return XB_OK;

    int64_t counts[MAX_TRIALS];
    const size_t count = list_counts(context, filling, counts);
    struct xb_probe *trials = xb_arena_alloc(context->arena, count, sizeof *trials);
    const struct xb_probe *best = trials;
    struct whole_time best_time = {INFINITY, INFINITY};

    if (!trials)
        return XB_OUT_OF_MEMORY(error);
    context->result->probes = trials;
    for (struct xb_probe *trial = trials; trial < trials + count; trial++) {
        struct whole_time time;

        if (atomic_load(&context->session->interrupted))
            return XB_FAIL(error, XB_ERROR_INTERRUPTED, "interrupted");
        trial->sub_executors = (uint32_t)counts[trial - trials];
        set_count(context, trial->sub_executors);
        XB_TRY(run_trial(context, 0, SEARCH_ITERATIONS, &(struct timings){0}, &time, error));
        trial->gb_per_s = (double)context->result->aggregate.bytes /
                          (time.busy_ns / xb_sub_iterations(context->test->settings));
        context->result->probe_count++;
        if (is_faster(time, best_time)) {
            best = trial;
            best_time = time;
        }
    }
    set_count(context, best->sub_executors);
    return XB_OK;
}

/* In a test that ranks share, replaces this rank's own timings with those of all. */
static xb_status exchange_timings(const struct xb_test_context *context, struct timings *timings,
                                  xb_error *error)
{
    struct xb_comm *comm = context->session->comm;
    int most = (int)timings->count;

    if (!context->test->is_shared)
        return XB_OK;
    XB_TRY(xb_sync_max(comm, context->test, &most, error));

    /* Each rank pads its list to the longest. The padding has no passes. */
    const size_t total = (size_t)most * (size_t)comm->facts.size;
    struct timing *all = calloc(total + (size_t)most + 1, sizeof *all);

    if (!all)
        return XB_OUT_OF_MEMORY(error);
    memcpy(all + total, timings->items, timings->count * sizeof *all);
    free(timings->items);
    *timings = (struct timings){.items = all};
    /* If another rank ran out of memory, this barrier reports it. */
    XB_TRY(xb_sync_barrier(comm, XB_WITHIN_PHASE, error));
    XB_TRY(xb_comm_allgather(comm, all + total, (size_t)most * sizeof *all, all, error));
    for (size_t t = 0; t < total; t++)
        if (all[t].passes > 0)
            all[timings->count++] = all[t];
    return XB_OK;
}

/* Lists this rank's own transfers, not yet timed. */
static xb_status list_own(const struct xb_test_context *context, struct timings *timings,
                          xb_error *error)
{
    free(timings->items);
    *timings = (struct timings){.items = calloc(context->jobs.count + 1, sizeof *timings->items)};
    if (!timings->items)
        return XB_OUT_OF_MEMORY(error);
    for (size_t j = 0; j < context->jobs.count; j++)
        if (!context->jobs.items[j].remote_executor)
            timings->items[timings->count++] =
                (struct timing){.job = j,
                                .number = xb_job_number(context->test, &context->jobs.items[j]),
                                .passes = context->jobs.items[j].passes,
                                .ns = INFINITY};
    return XB_OK;
}

static xb_status time_transfers(struct xb_test_context *context, struct timings *timings,
                                xb_error *error)
{
    struct whole_time whole;

    XB_TRY(list_own(context, timings, error));
    XB_TRY(run_trial(context, 1, SATURATE_ITERATIONS, timings, &whole, error));
    return exchange_timings(context, timings, error);
}

static double gap_of(const struct timings *timings)
{
    struct xb_span range = XB_EMPTY_SPAN;

    for (size_t t = 0; t < timings->count; t++)
        range = xb_span_hull(range, (struct xb_span){timings->items[t].ns, timings->items[t].ns});
    return 1 - range.start_ns / range.end_ns;
}

/* Gives each transfer the passes that come nearest to `target_ns`, and updates its time. */
static void aim_at(struct timings *timings, double least_passes, double target_ns)
{
    for (struct timing *timing = timings->items; timing < timings->items + timings->count;
         timing++) {
        const double pass_ns = timing->ns / timing->passes;

        timing->passes =
            (uint32_t)fmin(fmax(round(target_ns / pass_ns), least_passes), MOST_PASSES);
        timing->ns = pass_ns * timing->passes;
    }
}

/* Repeats the slowest transfer as few times as lets whole passes of the others match it. */
static void rebalance(struct timings *timings, double least_passes)
{
    double slowest_ns = 0;

    for (size_t t = 0; t < timings->count; t++)
        slowest_ns = fmax(slowest_ns, timings->items[t].ns / timings->items[t].passes);
    for (int repeats = 1; repeats <= MOST_REPEATS; repeats++) {
        aim_at(timings, least_passes, slowest_ns * least_passes * repeats);
        if (gap_of(timings) <= TOLERANCE)
            return;
    }
}

/* Rebalances the passes. Partners, and jobs that another rank executes, get theirs too. */
static void give_passes(struct xb_test_context *context, struct timings *timings)
{
    rebalance(timings, xb_sub_iterations(context->test->settings));
    for (size_t j = 0; j < context->jobs.count + context->jobs.partner_count; j++)
        for (size_t t = 0; t < timings->count; t++)
            if (timings->items[t].number == xb_job_number(context->test, &context->jobs.items[j]))
                context->jobs.items[j].passes = timings->items[t].passes;
    /* The slots of the new passes must lie within each buffer. */
    xb_rotate_buffers(context);
}

/* More passes change the contention, and so the rates that they were worked out from. */
static xb_status converge(struct xb_test_context *context, struct timings *timings, xb_error *error)
{
    XB_TRY(time_transfers(context, timings, error));
    for (int round = 0; round < MOST_ROUNDS && gap_of(timings) > TOLERANCE; round++) {
        if (atomic_load(&context->session->interrupted))
            return XB_FAIL(error, XB_ERROR_INTERRUPTED, "interrupted");
        give_passes(context, timings);
        XB_TRY(time_transfers(context, timings, error));
    }
    return XB_OK;
}

static bool applies(const struct xb_test_context *context)
{
    return context->test->settings->saturate &&
           (context->jobs.count > 1 || context->test->is_shared);
}

xb_status xb_saturate(struct xb_test_context *context, bool *balanced, xb_error *error)
{
    struct timings timings = {0};
    const xb_status status = applies(context) ? converge(context, &timings, error) : XB_OK;

    *balanced = timings.count > 0 && gap_of(&timings) <= NOTABLE_GAP;
    free(timings.items);
    return status;
}

static xb_status review(struct xb_test_context *context, const struct xb_samples *samples,
                        struct timings *timings, bool *retake, xb_error *error)
{
    XB_TRY(list_own(context, timings, error));
    for (struct timing *timing = timings->items; timing < timings->items + timings->count;
         timing++) {
        XB_TRY(xb_samples_busy_ns(samples, timing->job, &timing->ns, error));
        timing->ns *= timing->passes;
    }
    XB_TRY(exchange_timings(context, timings, error));
    if (gap_of(timings) <= NOTABLE_GAP) {
        *retake = false;
    } else if (*retake) {
        give_passes(context, timings);
    } else {
        xb_note(&context->result->notes, "the transfers could not be made to end together, so some "
                                         "ran partly without contention: see the overlap");
    }
    return XB_OK;
}

xb_status xb_saturate_review(struct xb_test_context *context, const struct xb_samples *samples,
                             bool *retake, xb_error *error)
{
    struct timings timings = {0};
    const xb_status status =
        applies(context) ? review(context, samples, &timings, retake, error) : XB_OK;

    free(timings.items);
    return status;
}
