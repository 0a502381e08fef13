/* The search for the best count of sub-executors. */
#include "engine/measure/thread_count.h"
#include "engine/measure/trials.h"

enum { SEARCH_ITERATIONS = 5, MAX_TRIALS = 32 };

/* A higher count must gain this much to be preferred, so that noise does not choose the count. */
static const double WORTHWHILE_GAIN = 1.002;

/* How much lower a figure may be for being timed by events, if by events it is the higher. */
static const double BEARABLE_EVENT_COST = 1.01;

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
static bool is_faster(struct xb_trial_time time, struct xb_trial_time best)
{
    if (time.busy_ns < time.events_ns)
        return time.busy_ns * WORTHWHILE_GAIN < best.busy_ns;
    return time.events_ns * WORTHWHILE_GAIN < best.events_ns &&
           time.events_ns < best.busy_ns * BEARABLE_EVENT_COST;
}

/* Times one count, and records it as the test's trial of that index. */
static xb_status try_count(struct xb_test_context *context, struct xb_probe *trials, size_t index,
                           uint32_t count, int iterations, struct xb_trial_time *time,
                           xb_error *error)
{
    if (atomic_load(&context->session->interrupted))
        return XB_FAIL(error, XB_ERROR_INTERRUPTED, "interrupted");
    set_count(context, count);
    XB_TRY(xb_run_trial(context, 0, iterations, &(struct xb_timings){0}, time, error));
    trials[index] =
        (struct xb_probe){count, (double)context->result->aggregate.bytes /
                                     (time->busy_ns / xb_sub_iterations(context->test->settings))};
    context->result->probes = trials;
    context->result->probe_count = XB_GREATER(context->result->probe_count, index + 1);
    return XB_OK;
}

struct thread_trials {
    struct xb_test_context *context;
    struct xb_probe *items; /* the latest trial of each power of 2 */
};

static xb_status try_threads(void *state, uint32_t threads, int iterations, double *ns,
                             xb_error *error)
{
    const struct thread_trials *trials = state;
    struct xb_trial_time time = {INFINITY, INFINITY};

    XB_TRY(try_count(trials->context, trials->items, (size_t)__builtin_ctz(threads), threads,
                     iterations, &time, error));
    *ns = time.busy_ns;
    return XB_OK;
}

static xb_status search_threads(struct xb_test_context *context, xb_error *error)
{
    struct thread_trials trials = {
        context, xb_arena_alloc(context->arena, MAX_TRIALS, sizeof *trials.items)};
    uint32_t threads = 1;

    if (!trials.items)
        return XB_OUT_OF_MEMORY(error);
    XB_TRY(xb_find_thread_count(&(struct xb_thread_search){try_threads, &trials}, &threads, error));
    set_count(context, threads);
    return XB_OK;
}

static xb_status search_blocks(struct xb_test_context *context, int64_t filling, xb_error *error)
{
    int64_t counts[MAX_TRIALS];
    const size_t count = list_counts(context, filling, counts);
    struct xb_probe *trials = xb_arena_alloc(context->arena, count, sizeof *trials);
    size_t best = 0;
    struct xb_trial_time best_time = {INFINITY, INFINITY};

    if (!trials)
        return XB_OUT_OF_MEMORY(error);
    for (size_t t = 0; t < count; t++) {
        struct xb_trial_time time;

        XB_TRY(try_count(context, trials, t, (uint32_t)counts[t], SEARCH_ITERATIONS, &time, error));
        if (is_faster(time, best_time)) {
            best = t;
            best_time = time;
        }
    }
    set_count(context, trials[best].sub_executors);
    return XB_OK;
}

xb_status xb_search_sub_executors(struct xb_test_context *context, xb_error *error)
{
    const int64_t filling = filling_count(context);

    for (size_t j = 0; filling == 0 && j < context->jobs.count; j++)
        if (is_open(context, j))
            return search_threads(context, error);
    return filling > 0 ? search_blocks(context, filling, error) : XB_OK;
}
