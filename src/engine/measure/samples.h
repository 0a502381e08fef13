/* Turning what the runners saw into samples, and the samples into a test's figures. */
#ifndef XB_ENGINE_MEASURE_SAMPLES_H
#define XB_ENGINE_MEASURE_SAMPLES_H

#include "engine/measure/test_context.h"

/* Starts zeroed. */
struct xb_samples {
    const struct xb_test_context *context;
    struct xb_job_samples *jobs;
    struct xb_executor_samples *executors;
    struct xb_series combined;
    struct xb_series wall;
    struct xb_series overlap;
    struct xb_series skew;
};

/* `limit` is that of struct xb_series. Close it either way. */
xb_status xb_samples_open(struct xb_samples *samples, const struct xb_test_context *context,
                          size_t limit, xb_error *error);
/* Takes one sample from the jobs' `seen`. */
xb_status xb_samples_add(struct xb_samples *samples, xb_error *error);
/* Keeps what ops other than `stream` counted, marked as a warm-up. */
xb_status xb_samples_add_warm_up(struct xb_samples *samples, xb_error *error);
/* The widest of the transfers' `interval`s so far; infinite while there are too few samples. */
xb_status xb_samples_interval(const struct xb_samples *samples, double *widest, xb_error *error);
/* The median busy time of one of a job's passes so far. */
xb_status xb_samples_busy_ns(const struct xb_samples *samples, size_t job, double *ns,
                             xb_error *error);
/* Writes the figures into the stage's result. */
xb_status xb_samples_report(const struct xb_samples *samples, xb_error *error);
void xb_samples_close(struct xb_samples *samples);

#endif
