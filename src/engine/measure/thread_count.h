/* Finds the count of threads with which a drive is fastest, so that noise seldom chooses it. */
#ifndef XB_ENGINE_MEASURE_THREAD_COUNT_H
#define XB_ENGINE_MEASURE_THREAD_COUNT_H

#include <stdint.h>

#include "base/error.h"

struct xb_thread_search {
    /*
     * Runs the test with that many threads, and sets *ns to the time of the fastest iteration. The
     * counts are 1, 2, 4 and so on, in that order, but an earlier one may come again.
     */
    xb_status (*run)(void *state, uint32_t threads, int iterations, double *ns, xb_error *error);
    void *state;
};

/* Of counts that are about equally fast, *threads is the least. */
xb_status xb_find_thread_count(const struct xb_thread_search *search, uint32_t *threads,
                               xb_error *error);

#endif
