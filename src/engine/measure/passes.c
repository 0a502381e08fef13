#include "engine/measure/passes.h"

#include "abi/runner.h"
#include "base/contest.h"
#include "model/gpus.h"

enum {
    MOST_ROUNDS = 5,
    /* With this many repeats of the slowest transfer, whole passes of the others end within 5%. */
    MOST_REPEATS = 10,
    MOST_PASSES = 1 << 24
};

static const double BEARABLE_GAP = 0.05;

/*
 * A download's rate over its upload's, starting with the guess. Where the host takes writes slowly,
 * the upload gains more than the download gives up, since its requests are smaller than data.
 */
static const double SPLITS[] = {1, XB_MOST_UNEVEN_SPLIT, 1 / XB_MOST_UNEVEN_SPLIT};
static const double SPLIT_MARGIN = 0.03;

static struct xb_span range_of_times(const struct xb_timings *timings)
{
    struct xb_span range = XB_EMPTY_SPAN;

    for (size_t t = 0; t < timings->count; t++)
        range = xb_span_hull(range, (struct xb_span){timings->items[t].ns, timings->items[t].ns});
    return range;
}

double xb_timings_gap(const struct xb_timings *timings)
{
    const struct xb_span range = range_of_times(timings);

    return timings->count > 0 ? 1 - range.start_ns / range.end_ns : 0;
}

/* Gives each transfer the passes that come nearest to `target_ns`, and updates its time. */
static void aim_at(struct xb_timings *timings, double least_passes, double target_ns)
{
    for (struct xb_timing *timing = timings->items; timing < timings->items + timings->count;
         timing++) {
        const double pass_ns = timing->ns / timing->passes;

        timing->passes =
            (uint32_t)fmin(fmax(round(target_ns / pass_ns), least_passes), MOST_PASSES);
        timing->ns = pass_ns * timing->passes;
    }
}

void xb_rebalance(struct xb_timings *timings, uint32_t least_passes)
{
    double slowest_ns = 0;

    for (size_t t = 0; t < timings->count; t++)
        slowest_ns = fmax(slowest_ns, timings->items[t].ns / timings->items[t].passes);
    for (int repeats = 1; repeats <= MOST_REPEATS; repeats++) {
        aim_at(timings, least_passes, slowest_ns * least_passes * repeats);
        if (xb_timings_gap(timings) <= BEARABLE_GAP)
            return;
    }
}

static double bytes_of(const struct xb_timing *timing)
{
    return (double)timing->bytes * timing->passes;
}

static bool is_all_pairs(const struct xb_timings *timings)
{
    size_t followers = 0;

    for (size_t t = 0; t < timings->count; t++)
        followers += timings->items[t].follows;
    return followers > 0 && 2 * followers == timings->count;
}

/* Gives each follower the time that it would take at this multiple of its leader's rate. */
static void assume_split(struct xb_timings *timings, double split)
{
    const struct xb_timing *const end = timings->items + timings->count;

    for (struct xb_timing *own = timings->items; own < end; own++)
        for (const struct xb_timing *other = timings->items; own->follows && other < end; other++)
            if (other->number == own->leader)
                own->ns = other->ns * bytes_of(own) / bytes_of(other) / split;
}

static double ns_per_byte(const struct xb_timings *timings)
{
    double bytes = 0;

    for (size_t t = 0; t < timings->count; t++)
        bytes += bytes_of(&timings->items[t]);
    return range_of_times(timings).end_ns / bytes;
}

static xb_status run_balanced(const struct xb_pass_search *search, bool is_brief,
                              struct xb_timings *timings, xb_error *error)
{
    xb_rebalance(timings, search->least_passes);
    return search->run(search->state, is_brief, timings, error);
}

/* A pair ends together at any of the splits, so its passes decide which one it has. */
static xb_status choose_split(const struct xb_pass_search *search, struct xb_timings *timings,
                              double *split, xb_error *error)
{
    struct xb_contest contest = xb_contest_start(XB_COUNT(SPLITS), SPLIT_MARGIN);

    for (size_t next; xb_contest_next(&contest, &next);) {
        assume_split(timings, SPLITS[next]);
        XB_TRY(run_balanced(search, true, timings, error));
        xb_contest_report(&contest, ns_per_byte(timings));
    }
    *split = SPLITS[contest.winner];
    assume_split(timings, *split);
    return run_balanced(search, true, timings, error);
}

xb_status xb_find_passes(const struct xb_pass_search *search, struct xb_timings *timings,
                         double *split, xb_error *error)
{
    if (is_all_pairs(timings))
        XB_TRY(choose_split(search, timings, split, error));
    /* More passes change the contention, and so the rates that they were worked out from. */
    for (int round = 0; round < MOST_ROUNDS && xb_timings_gap(timings) > BEARABLE_GAP; round++)
        XB_TRY(run_balanced(search, false, timings, error));
    return XB_OK;
}
