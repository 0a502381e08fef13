#include "engine/measure/disturbance.h"

/* Whether the GPU runtime needs the CPU to move the data, by staging it or by migrating pages. */
static bool is_staged(struct xb_job *job)
{
    for (uint32_t endpoint = 0; endpoint < xb_job_endpoint_count(job); endpoint++) {
        const enum xb_memory_kind kind = xb_job_endpoint(job, endpoint)->memory.kind;

        if (xb_memory_has(kind, XB_MEMORY_MIGRATES) ||
            (xb_memory_has(kind, XB_MEMORY_IS_PAGEABLE) &&
             xb_executor_has(job->executor.kind, XB_CAP_DMA)))
            return true;
    }
    return false;
}

static bool depends_on_cpu(struct xb_job *job, const struct xb_tuning *tuning)
{
    const enum xb_executor_kind kind = job->executor.kind;

    if (job->remote_executor && !xb_executor_has(kind, XB_CAP_NETWORK))
        return false;
    return !xb_executor_on(kind, XB_DEVICE_GPU) || job->op == XB_OP_LAUNCH ||
           xb_moves_blocks(job->op) || is_staged(job) ||
           (xb_executor_has(kind, XB_CAP_DMA) &&
            (!tuning->use_events || tuning->hsa_dma || job->options.stream.pace_gb_per_s > 0));
}

struct xb_disturbance_monitor xb_disturbance_monitor_for(const struct xb_jobs *jobs,
                                                         const struct xb_stop_detector *detector,
                                                         const struct xb_quota *quota)
{
    /* The total is by the wall clock, so a limit on it depends on the polling. */
    struct xb_disturbance_monitor monitor = {detector, quota,
                                             xb_has_limit(jobs->test->expect_total),
                                             .stops = xb_stop_detector_read(detector)};

    for (size_t j = 0; j < jobs->count + jobs->partner_count; j++)
        monitor.depends_on_cpu |= depends_on_cpu(&jobs->items[j], &jobs->test->settings->tuning);
    return monitor;
}

void xb_disturbance_begin(struct xb_disturbance_monitor *monitor)
{
    monitor->throttled_periods = xb_quota_throttled_periods(monitor->quota);
    monitor->began_ns = xb_now_ns();
}

enum xb_disturbance xb_disturbance_end(struct xb_disturbance_monitor *monitor)
{
    const int64_t stops_before = monitor->stops;

    if (xb_now_ns() - monitor->began_ns > XB_BRIEF_ITERATION_NS)
        monitor->stops = xb_stop_detector_read(monitor->detector);
    if (monitor->stops != stops_before)
        return XB_STOPPED;
    if (xb_quota_throttled_periods(monitor->quota) == monitor->throttled_periods)
        return XB_UNDISTURBED;
    return monitor->depends_on_cpu ? XB_WORK_THROTTLED : XB_POLLING_THROTTLED;
}

xb_status xb_disturbance_explain(const struct xb_quota *quota, enum xb_disturbance disturbance,
                                 xb_error *error)
{
    if (disturbance == XB_STOPPED)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "the process was stopped and continued during every sample, so there is no "
                       "figure");
    if (quota->cpus > 0)
        xb_error_set(error, XB_ERROR_UNAVAILABLE,
                     "the cgroup's CPU quota of %s CPUs throttled every sample, so there is no "
                     "figure",
                     xb_real_token(quota->cpus).text);
    else
        xb_error_set(error, XB_ERROR_UNAVAILABLE,
                     "another rank's CPU quota throttled every sample, so there is no figure");
    xb_error_hint(error, "raise the CPU quota, or use a smaller size so that an iteration fits it");
    return XB_ERROR_UNAVAILABLE;
}
