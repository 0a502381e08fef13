/* Turning what the runners saw into samples, and the samples into a test's figures. */
#ifndef XB_ENGINE_MEASURE_SAMPLES_H
#define XB_ENGINE_MEASURE_SAMPLES_H

#include "engine/jobs.h"
#include "engine/loader.h"
#include "plan/caches.h"
#include "result/result.h"

/* Starts zeroed. */
struct xb_samples {
    const struct xb_jobs *jobs;
    size_t executor_count;
    struct xb_job_samples *by_job;
    struct xb_executor_samples *by_executor;
    struct xb_series combined;
    struct xb_series wall;
    struct xb_series overlap;
    struct xb_series skew;
    struct xb_series cpu_wait;
};

/*
 * `test` is read only for its list of executors. `limit` is that of struct xb_series. Close the
 * samples whether or not this succeeds.
 */
xb_status xb_samples_open(struct xb_samples *samples, const struct xb_jobs *jobs,
                          const struct xb_gpu_set *gpus, const struct xb_test_result *test,
                          size_t limit, xb_error *error);
/*
 * Takes one sample from the jobs' `seen`. Of a warm-up, only what ops counted is kept. The arena is
 * the one that the report will be given.
 */
xb_status xb_samples_add(struct xb_samples *samples, bool warm_up, struct xb_arena *arena,
                         xb_error *error);
/* Finds the widest confidence interval of any transfer. Too few samples give infinity. */
xb_status xb_samples_interval(const struct xb_samples *samples, double *widest, xb_error *error);
/* Finds the median busy time of one pass of a job. */
xb_status xb_samples_busy_ns(const struct xb_samples *samples, size_t job, double *ns,
                             xb_error *error);
/* Writes the figures into the test's result. */
xb_status xb_samples_report(const struct xb_samples *samples, const struct xb_caches *caches,
                            struct xb_test_result *test, struct xb_arena *arena, xb_error *error);
void xb_samples_close(struct xb_samples *samples);

/* Notes which of those figures may mislead, for the causes that no single runner can see. */
void xb_add_caveats(const struct xb_jobs *jobs, const struct xb_gpu_set *gpus,
                    const struct xb_plugin *plugin, struct xb_test_result *test);

#endif
