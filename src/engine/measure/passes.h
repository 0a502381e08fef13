/* Works out how many passes each transfer of a test needs, for all to end together. */
#ifndef XB_ENGINE_MEASURE_PASSES_H
#define XB_ENGINE_MEASURE_PASSES_H

#include <stdint.h>

#include "base/error.h"

/* One transfer in a trial. Ranks exchange these as bytes. */
struct xb_timing {
    size_t job;      /* on the rank that executes it */
    uint32_t number; /* its index in the whole test */
    uint32_t passes;
    uint64_t group;  /* the key of the collective that it is a member of; or 0 */
    uint64_t bytes;  /* of one pass */
    double ns;       /* of all its passes */
    bool follows;    /* it is a download that keeps in step with an upload */
    uint32_t leader; /* the number of that one */
};

/* Every transfer of the test. Ranks that share it hold the same list, so they choose alike. */
struct xb_timings {
    struct xb_timing *items;
    size_t count;
};

/* The fraction of the longest transfer's time by which the shortest falls short. */
double xb_timings_gap(const struct xb_timings *timings);

/*
 * Repeats the slowest transfer as few times as lets whole passes of the others match it. Sets each
 * timing's passes, and the time that they would take.
 */
void xb_rebalance(struct xb_timings *timings, uint32_t least_passes);

struct xb_pass_search {
    uint32_t least_passes;
    /*
     * Runs the test with the timings' passes, and replaces the timings with what it measured. A
     * brief run is a single iteration.
     */
    xb_status (*run)(void *state, bool is_brief, struct xb_timings *timings, xb_error *error);
    void *state;
};

/*
 * Starts from measured timings, and leaves those of the last run, whose passes are the ones to use.
 * If the test consists of pairs that keep in step, they all get the fastest of a few splits. *split
 * is then a download's pace over its upload's rate, and is otherwise left alone.
 */
xb_status xb_find_passes(const struct xb_pass_search *search, struct xb_timings *timings,
                         double *split, xb_error *error);

#endif
