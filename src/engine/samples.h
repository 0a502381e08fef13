/* Turning what the runners saw into samples, and the samples into a test's figures. */
#ifndef XB_ENGINE_SAMPLES_H
#define XB_ENGINE_SAMPLES_H

#include "engine/test_context.h"

/* Starts zeroed. */
struct xb_tally {
    const struct xb_stage *stage;
    struct xb_job_tally *jobs;
    struct xb_executor_tally *executors;
    struct xb_series combined;
    struct xb_series wall;
    struct xb_series overlap;
    struct xb_series skew;
};

/* `limit` is that of struct xb_series. Close it either way. */
xb_status xb_tally_open(struct xb_tally *tally, const struct xb_stage *stage, size_t limit,
                        xb_error *error);
/* Takes one sample from the jobs' `seen`. */
xb_status xb_tally_add(struct xb_tally *tally, xb_error *error);
/* Keeps what ops other than `stream` counted, marked as a warm-up. */
xb_status xb_tally_add_warm_up(struct xb_tally *tally, xb_error *error);
/* The widest of the transfers' `interval`s so far; infinite while there are too few samples. */
xb_status xb_tally_interval(const struct xb_tally *tally, double *widest, xb_error *error);
/* The median busy time of one of a job's passes so far. */
xb_status xb_tally_busy_ns(const struct xb_tally *tally, size_t job, double *ns, xb_error *error);
/* Writes the figures into the stage's result. */
xb_status xb_tally_report(const struct xb_tally *tally, xb_error *error);
void xb_tally_close(struct xb_tally *tally);

#endif
