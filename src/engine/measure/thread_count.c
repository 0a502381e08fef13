#include "engine/measure/thread_count.h"

#include <math.h>

#include "base/clock.h"
#include "base/contest.h"
#include "model/storage.h"

/* More threads must gain this fraction to be preferred. */
static const double WORTHWHILE_GAIN = 0.02;
/* A shared disk drifts by a tenth or more between trials, so a smaller gain must be repeated. */
static const double CERTAIN_GAIN = 0.25;

/* Once an iteration takes this long, a trial has only one. */
#define SLOW_NS (0.5 * XB_NS_PER_S)
/* An iteration this long averages out the noise by itself, and a contest would take too long. */
#define STEADY_NS (2.0 * XB_NS_PER_S)

struct trial {
    uint32_t threads;
    double ns;
};

/* Replaces *best with the challenger if that is faster by more than the noise. */
static xb_status challenge(const struct xb_thread_search *search, struct trial *best,
                           struct trial challenger, xb_error *error)
{
    const double gain = best->ns / challenger.ns - 1;

    if (gain <= WORTHWHILE_GAIN)
        return XB_OK;
    if (gain > CERTAIN_GAIN || challenger.ns > STEADY_NS) {
        *best = challenger;
        return XB_OK;
    }

    struct trial pair[] = {*best, challenger};
    struct xb_contest contest = xb_contest_start(2, WORTHWHILE_GAIN);

    for (size_t next; xb_contest_next(&contest, &next);) {
        XB_TRY(search->run(search->state, pair[next].threads, 1, &pair[next].ns, error));
        xb_contest_report(&contest, pair[next].ns);
    }
    *best = pair[contest.winner];
    return XB_OK;
}

/*
 * A virtual disk needs few threads, and a fast NVMe drive needs many. A trial of a slow
 * drive takes seconds, so doubling stops once it has twice gained nothing.
 */
xb_status xb_find_thread_count(const struct xb_thread_search *search, uint32_t *threads,
                               xb_error *error)
{
    struct trial best = {1, INFINITY};

    for (struct trial trial = {1, 0};
         trial.threads <= 4 * best.threads && trial.threads <= XB_MOST_SEARCHED_IO_THREADS;
         trial.threads *= 2) {
        const int iterations = trial.ns > SLOW_NS ? 1 : 2;

        XB_TRY(search->run(search->state, trial.threads, iterations, &trial.ns, error));
        XB_TRY(challenge(search, &best, trial, error));
    }
    *threads = best.threads;
    return XB_OK;
}
