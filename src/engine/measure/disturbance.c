#include "engine/measure/disturbance.h"

/* The runtime copies such memory through the CPU, or with its help. */
static bool is_staged(struct xb_job *job)
{
    for (uint32_t endpoint = 0; endpoint < xb_job_endpoint_count(job); endpoint++) {
        const enum xb_memory_kind kind = xb_job_endpoint(job, endpoint)->memory.kind;

        if (kind == XB_MEMORY_MANAGED ||
            (kind == XB_MEMORY_UNPINNED && xb_executor_has(job->executor.kind, XB_CAP_DMA)))
            return true;
    }
    return false;
}

static bool depends_on_cpu(const struct xb_test_context *context, struct xb_job *job)
{
    const enum xb_executor_kind kind = job->executor.kind;
    const struct xb_tuning *tuning = &context->settings->tuning;

    if (job->remote_executor && !xb_executor_has(kind, XB_CAP_NETWORK))
        return false;
    return !xb_executor_on(kind, XB_DEVICE_GPU) || job->op == XB_OP_LAUNCH || is_staged(job) ||
           (xb_executor_has(kind, XB_CAP_DMA) && (!tuning->use_events || tuning->hsa_dma));
}

void xb_disturbance_begin(const struct xb_session *session,
                          struct xb_disturbance_counters *counters)
{
    counters->throttled_periods = xb_quota_throttled_periods(&session->quota);
    counters->began_ns = xb_now_ns();
}

enum xb_disturbance xb_disturbance_end(const struct xb_test_context *context,
                                       struct xb_disturbance_counters *counters)
{
    const int64_t stops_before = counters->stops;

    if (xb_now_ns() - counters->began_ns > XB_BRIEF_ITERATION_NS)
        counters->stops = xb_stop_detector_read(&context->session->stops);
    if (counters->stops != stops_before)
        return XB_STOPPED;
    if (xb_quota_throttled_periods(&context->session->quota) == counters->throttled_periods)
        return XB_UNDISTURBED;
    /* The total is by the wall clock, and a limit on it cannot do without it. */
    if (xb_has_limit(context->result->expect_total))
        return XB_WORK_THROTTLED;
    for (size_t j = 0; j < context->job_count + context->partner_count; j++)
        if (depends_on_cpu(context, &context->jobs[j]))
            return XB_WORK_THROTTLED;
    return XB_POLLING_THROTTLED;
}

void xb_disturbance_wait_out(const struct xb_session *session, enum xb_disturbance disturbance)
{
    const int64_t period_ns = session->quota.period_ns;

    if (disturbance == XB_WORK_THROTTLED && !atomic_load(&session->interrupted))
        nanosleep(&(struct timespec){period_ns / XB_NS_PER_S, period_ns % XB_NS_PER_S}, NULL);
}

xb_status xb_disturbance_explain(const struct xb_session *session, enum xb_disturbance disturbance,
                                 xb_error *error)
{
    if (disturbance == XB_STOPPED)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "the process was stopped and continued during every sample, so there is no "
                       "figure");
    if (session->quota.cpus > 0)
        xb_error_set(error, XB_ERROR_UNAVAILABLE,
                     "the cgroup's CPU quota of %s CPUs throttled every sample, so there is no "
                     "figure",
                     xb_real_token(session->quota.cpus).text);
    else
        xb_error_set(error, XB_ERROR_UNAVAILABLE,
                     "another rank's CPU quota throttled every sample, so there is no figure");
    xb_error_hint(error, "raise the CPU quota, or use a smaller size so that an iteration fits it");
    return XB_ERROR_UNAVAILABLE;
}
