/* Keeping all of a test's transfers busy until the slowest ends. */
#include <stdlib.h>
#include <string.h>

#include "engine/measure/scheduler.h"
#include "engine/measure/trials.h"
#include "engine/ranks/sync.h"

enum {
    TRIAL_ITERATIONS = 2,
    MOST_ROUNDS = 5,
    /* With this many repeats of the slowest transfer, whole passes of the others end within 5%. */
    MOST_REPEATS = 10,
    MOST_PASSES = 1 << 24
};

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

/* Every transfer of the test. Ranks that share it hold the same list, so they choose alike. */
struct timings {
    struct timing *items;
    size_t count;
};

static bool append_timings(void *all, int rank, const char *bytes, size_t length)
{
    (void)rank;
    xb_text_append(all, bytes, length);
    return !((struct xb_text *)all)->failed;
}

static xb_status broadcast(struct xb_comm *comm, const struct xb_text *all, struct timings *timings,
                           xb_error *error)
{
    size_t length = all->length;

    XB_TRY(xb_comm_broadcast(comm, &length, sizeof length, error));
    free(timings->items);
    *timings = (struct timings){calloc(length + 1, 1), length / sizeof *timings->items};

    /* No rank may wait for the bytes if another has no room for them. */
    XB_TRY(xb_comm_agree(comm, timings->items ? XB_OK : XB_OUT_OF_MEMORY(error), NULL, error));
    if (timings->items)
        memcpy(timings->items, xb_text_string(all), all->length);
    return xb_comm_broadcast(comm, timings->items, length, error);
}

/* In a test that ranks share, replaces this rank's own timings with those of all. */
static xb_status exchange_timings(const struct xb_test_context *context, struct timings *timings,
                                  xb_error *error)
{
    struct xb_comm *comm = context->session->comm;
    struct xb_text own = {0};
    struct xb_text all = {0};

    if (!context->test->is_shared)
        return XB_OK;
    XB_TRY(xb_sync_barrier(comm, error));
    xb_text_append(&own, (const char *)timings->items, timings->count * sizeof *timings->items);

    xb_status status = xb_comm_gather(comm, &own, append_timings, &all, error);

    if (status == XB_OK)
        status = broadcast(comm, &all, timings, error);
    xb_text_free(&own);
    xb_text_free(&all);
    return status;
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
    struct xb_scheduler scheduler = {0};

    XB_TRY(list_own(context, timings, error));

    xb_status status = xb_scheduler_open(&scheduler, context, true, error);

    /* The first iteration is a warm-up. */
    for (int i = 0; i <= TRIAL_ITERATIONS && status == XB_OK; i++) {
        xb_rotate_buffers(context);
        status = xb_scheduler_iterate(&scheduler, error);
        /* A disturbance only ever slows a trial, so the fastest counts. */
        for (size_t t = 0; t < timings->count && i > 0; t++)
            timings->items[t].ns =
                fmin(timings->items[t].ns,
                     xb_span_ns(context->jobs.items[timings->items[t].job].seen.busy));
    }
    xb_scheduler_close(&scheduler);
    XB_TRY(status);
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

/* Partners, and jobs that another rank executes, get the passes of their transfer too. */
static void give_passes(struct xb_test_context *context, const struct timings *timings)
{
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
        rebalance(timings, xb_sub_iterations(context->test->settings));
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
        rebalance(timings, xb_sub_iterations(context->test->settings));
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

    *retake &= applies(context);

    const xb_status status =
        applies(context) ? review(context, samples, &timings, retake, error) : XB_OK;

    free(timings.items);
    return status;
}
