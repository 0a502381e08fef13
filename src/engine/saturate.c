#include "engine/saturate.h"

#include <stdlib.h>
#include <string.h>

#include "engine/ranks/step.h"
#include "engine/scheduler.h"

enum {
    TRIAL_ITERATIONS = 2,
    MOST_ROUNDS = 5,
    /* Of the slowest transfer. With this many, whole passes bring every other within 5% of its end.
     */
    MOST_REPEATS = 10,
    MOST_PASSES = 1 << 24
};

/* The share of the longest transfer's time by which another may fall short. */
static const double TOLERANCE = 0.05;
static const double NOTABLE_GAP = 0.10;

/* One transfer in a trial. */
struct timing {
    uint32_t number; /* its place in the whole test */
    uint32_t passes;
    double ns; /* of all its passes */
};

/* Of every transfer of the test. Ranks that share it have the same, and so choose the same passes.
 */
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

static xb_status broadcast(struct xb_world *world, const struct xb_text *all,
                           struct timings *timings, xb_error *error)
{
    size_t length = all->length;

    XB_TRY(xb_world_spread(world, &length, sizeof length, error));
    free(timings->items);
    *timings = (struct timings){calloc(length + 1, 1), length / sizeof *timings->items};

    /* No rank may wait for the bytes if another has no room for them. */
    XB_TRY(xb_world_agree(world, timings->items ? XB_OK : XB_OUT_OF_MEMORY(error), NULL, error));
    if (timings->items)
        memcpy(timings->items, xb_text_string(all), all->length);
    return xb_world_spread(world, timings->items, length, error);
}

/* Replaces this rank's own timings with those of all ranks. */
static xb_status share_timings(const struct xb_stage *stage, struct timings *timings,
                               xb_error *error)
{
    struct xb_world *world = stage->session->world;
    struct xb_text own = {0};
    struct xb_text all = {0};

    XB_TRY(xb_step_meet(stage, NULL, error));
    xb_text_append(&own, (const char *)timings->items, timings->count * sizeof *timings->items);

    xb_status status = xb_world_gather(world, &own, append_timings, &all, error);

    if (status == XB_OK)
        status = broadcast(world, &all, timings, error);
    xb_text_free(&own);
    xb_text_free(&all);
    return status;
}

static void add_trial(const struct xb_stage *stage, struct timings *timings)
{
    timings->count = 0;
    for (size_t j = 0; j < stage->job_count; j++) {
        if (stage->jobs[j].is_guest)
            continue;

        struct timing *timing = &timings->items[timings->count++];

        timing->number = xb_stage_number(stage, j);
        timing->passes = stage->jobs[j].passes;
        timing->ns += xb_span_ns(stage->jobs[j].seen.busy) / TRIAL_ITERATIONS;
    }
}

static xb_status time_transfers(struct xb_stage *stage, struct timings *timings, xb_error *error)
{
    struct xb_scheduler scheduler = {0};
    struct xb_notes discarded = {0};

    free(timings->items);
    *timings = (struct timings){.items = calloc(stage->job_count + 1, sizeof *timings->items)};
    if (!timings->items)
        return XB_OUT_OF_MEMORY(error);
    /* Opening may run a job's passes, so they must lie within its ring by then. */
    xb_stage_rotate(stage);

    xb_status status = xb_scheduler_open(&scheduler, stage, &discarded, error);

    /* The first is a warm-up. */
    for (int i = 0; i <= TRIAL_ITERATIONS && status == XB_OK; i++) {
        xb_stage_rotate(stage);
        status = xb_scheduler_iterate(&scheduler, error);
        if (i > 0)
            add_trial(stage, timings);
    }
    xb_scheduler_close(&scheduler);
    xb_notes_free(&discarded);
    XB_TRY(status);
    return stage->test->is_shared ? share_timings(stage, timings, error) : XB_OK;
}

static double gap_of(const struct timings *timings)
{
    struct xb_span range = XB_EMPTY_SPAN;

    for (size_t t = 0; t < timings->count; t++)
        range = xb_span_hull(range, (struct xb_span){timings->items[t].ns, timings->items[t].ns});
    return 1 - range.start_ns / range.end_ns;
}

/* Gives each transfer the passes that come nearest to `target_ns`, and updates its expected time.
 */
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

/* A partner has its transfer's passes, and so has the side of a transfer that another rank runs. */
static void give_passes(struct xb_stage *stage, const struct timings *timings)
{
    for (size_t j = 0; j < stage->job_count + stage->partner_count; j++)
        for (size_t t = 0; t < timings->count; t++)
            if (timings->items[t].number == xb_stage_number(stage, stage->jobs[j].transfer))
                stage->jobs[j].passes = timings->items[t].passes;
}

/* More passes change the contention, and so the rates that they were worked out from. */
static xb_status converge(struct xb_stage *stage, struct timings *timings, xb_error *error)
{
    XB_TRY(time_transfers(stage, timings, error));
    for (int round = 0; round < MOST_ROUNDS && gap_of(timings) > TOLERANCE; round++) {
        if (atomic_load(&stage->session->interrupted))
            return XB_FAIL(error, XB_ERROR_INTERRUPTED, "interrupted");
        rebalance(timings, xb_stage_sub_iterations(stage));
        give_passes(stage, timings);
        XB_TRY(time_transfers(stage, timings, error));
    }
    if (gap_of(timings) > NOTABLE_GAP)
        xb_note(&stage->result->notes, "the transfers could not be made to end together, so some "
                                       "ran partly without contention: see the overlap");
    return XB_OK;
}

xb_status xb_saturate(struct xb_stage *stage, xb_error *error)
{
    struct timings timings = {0};

    if (!stage->settings->saturate || (stage->job_count < 2 && !stage->test->is_shared))
        return XB_OK;

    const xb_status status = converge(stage, &timings, error);

    free(timings.items);
    return status;
}
