/* Runs a test's jobs untimed, for the trials. */
#include "engine/measure/trials.h"

#include "engine/measure/scheduler.h"

/* Runs one iteration of a trial, and repeats it a few times if its work is disturbed. */
static xb_status run_undisturbed(struct xb_scheduler *scheduler, xb_error *error)
{
    enum xb_disturbance disturbance = XB_UNDISTURBED;

    for (int tries = 0; tries < XB_SAMPLE_TRIES; tries++) {
        XB_TRY(xb_scheduler_run_once(scheduler, &disturbance, error));
        if (disturbance < XB_WORK_THROTTLED)
            return XB_OK;
    }
    return xb_disturbance_explain(&scheduler->context->session->quota, disturbance, error);
}

xb_status xb_run_trial(struct xb_test_context *context, int warmups, int iterations,
                       const struct xb_timings *timings, struct xb_trial_time *whole,
                       xb_error *error)
{
    const struct xb_job *jobs = context->jobs.items;
    struct xb_scheduler scheduler = {0};
    xb_status status = xb_scheduler_open(&scheduler, context, true, error);

    *whole = (struct xb_trial_time){INFINITY, INFINITY};
    for (int i = -warmups; i < iterations && status == XB_OK; i++) {
        struct xb_span busy = XB_EMPTY_SPAN;
        struct xb_span events = XB_EMPTY_SPAN;

        xb_rotate_buffers(context);
        status = run_undisturbed(&scheduler, error);
        if (i < 0)
            continue;
        for (size_t j = 0; j < context->jobs.count; j++) {
            const struct xb_observation *seen = &jobs[j].seen;

            busy = xb_span_hull(busy, seen->busy);
            events = xb_span_hull(events, seen->has_events ? seen->events : seen->busy);
        }
        whole->busy_ns = fmin(whole->busy_ns, xb_span_ns(busy));
        whole->events_ns = fmin(whole->events_ns, xb_span_ns(events));
        for (size_t t = 0; t < timings->count; t++)
            timings->items[t].ns =
                fmin(timings->items[t].ns, xb_span_ns(jobs[timings->items[t].job].seen.busy));
    }
    xb_scheduler_close(&scheduler);
    return status;
}
