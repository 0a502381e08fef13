/* A CPU's half of a ping-pong. */
#include <sched.h>

#include "engine/executors/cpu/kernels.h"
#include "engine/executors/cpu/placement.h"
#include "engine/executors/cpu/routines.h"

/* No pause between polls, since one can take as long as a whole lap between cores. */
enum { POLLS_PER_CHECK = 1 << 14 };

static xb_status await_flag(const struct xb_thread_task *task, uint32_t value, xb_error *error)
{
    const struct xb_job *job = task->job;
    const uint32_t *flag = xb_region_for_cpu(&job->sources[0]);
    int64_t since_ns = 0;

    for (unsigned polls = 1; __atomic_load_n(flag, __ATOMIC_RELAXED) != value; polls++) {
        if (polls % POLLS_PER_CHECK != 0)
            continue;
        if (xb_task_must_stop(task))
            return XB_ERROR_INTERRUPTED;
        since_ns = since_ns ? since_ns : xb_now_ns();
        if (xb_now_ns() - since_ns > job->work.partner_timeout_ns)
            return XB_FAIL(error, XB_ERROR_TIMEOUT,
                           "transfer %zu: its ping-pong stalled: %s had no answer for %g s",
                           job->transfer, xb_executor_name(job->executor).text,
                           (double)job->work.partner_timeout_ns / XB_NS_PER_S);
        sched_yield();
    }
    return XB_OK;
}

xb_status xb_cpu_pingpong(struct xb_thread_task *task, xb_error *error)
{
    const struct xb_job *job = task->job;
    const uint64_t laps = (uint64_t)job->options.pingpong.laps * job->passes;
    const bool serves = job->work.parameters[XB_PINGPONG_SERVES];
    /* A store to GPU memory would linger in a write-combining buffer. */
    const bool flushes = xb_regions_on_gpus(job->destinations, 1) > 0;
    uint32_t *stored = xb_region_for_cpu(&job->destinations[0]);

    for (uint64_t lap = 0; lap <= laps; lap++) {
        const uint32_t value = (uint32_t)(job->work.parameters[XB_PINGPONG_FIRST] + lap);

        if (!serves)
            XB_TRY(await_flag(task, value, error));
        __atomic_store_n(stored, value, __ATOMIC_RELAXED);
        if (flushes)
            xb_cpu_fence();
        if (serves)
            XB_TRY(await_flag(task, value, error));
        if (lap == 0)
            task->start_ns = xb_now_ns();
        else if (lap % POLLS_PER_CHECK == 0 && xb_task_must_stop(task))
            return XB_ERROR_INTERRUPTED;
    }
    task->counts.operations = laps;
    return XB_OK;
}
