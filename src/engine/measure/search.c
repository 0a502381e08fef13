/* Finding the best number of sub-executors for the transfers that left it open. */
#include <math.h>
#include <stdlib.h>

#include "engine/measure/scheduler.h"
#include "engine/measure/trials.h"

enum {
    TRIAL_ITERATIONS = 5,
    /* With no maximum from the user, go this far past one block a compute unit. */
    MOST_BLOCKS_PER_UNIT = 64,
    MAX_TRIALS = 32
};

/* More blocks must gain this much to be preferred, so that noise does not choose the count. */
static const double WORTHWHILE_GAIN = 1.002;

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

/* Times a pass from the first start to the last end, since the wall clock adds the host's noise. */
static double pass_ns(const struct xb_test_context *context)
{
    struct xb_span whole = XB_EMPTY_SPAN;

    for (size_t j = 0; j < context->jobs.count; j++)
        whole = xb_span_hull(whole, context->jobs.items[j].seen.busy);
    return xb_span_ns(whole) / xb_sub_iterations(context->test->settings);
}

static xb_status try_count(struct xb_test_context *context, struct xb_probe *trial, xb_error *error)
{
    struct xb_scheduler scheduler = {0};
    double fastest_ns = INFINITY;

    set_count(context, trial->sub_executors);

    xb_status status = xb_scheduler_open(&scheduler, context, true, error);

    for (int i = 0; i < TRIAL_ITERATIONS && status == XB_OK; i++) {
        xb_rotate_buffers(context);
        status = xb_scheduler_iterate(&scheduler, error);
        fastest_ns = fmin(fastest_ns, pass_ns(context));
    }
    trial->gb_per_s = (double)context->result->aggregate.bytes / fastest_ns;
    xb_scheduler_close(&scheduler);
    return status;
}

xb_status xb_search_sub_executors(struct xb_test_context *context, xb_error *error)
{
    const int64_t filling = filling_count(context);

    if (filling == 0)
        return XB_OK;

    const int64_t first = context->test->settings->min_sub_executors;
    const int64_t wanted = context->test->settings->max_sub_executors;
    /* Waves of blocks that each repeat their own part would win by measuring the cache. */
    const int64_t per_unit =
        xb_sub_iterations(context->test->settings) > 1 ? 1 : MOST_BLOCKS_PER_UNIT;
    const int64_t last = wanted > 0 ? wanted : XB_GREATER(filling * per_unit, first);
    struct xb_probe *trials = xb_arena_alloc(context->arena, MAX_TRIALS, sizeof *trials);
    const struct xb_probe *best = trials;

    if (!trials)
        return XB_OUT_OF_MEMORY(error);
    context->result->probes = trials;
    for (int64_t count = first;; count = next_count(count, filling, last)) {
        struct xb_probe *trial = &trials[context->result->probe_count];

        if (atomic_load(&context->session->interrupted))
            return XB_FAIL(error, XB_ERROR_INTERRUPTED, "interrupted");
        trial->sub_executors = (uint32_t)count;
        XB_TRY(try_count(context, trial, error));
        context->result->probe_count++;
        if (trial->gb_per_s > best->gb_per_s * WORTHWHILE_GAIN)
            best = trial;
        if (count >= last)
            break;
    }
    set_count(context, best->sub_executors);
    return XB_OK;
}
