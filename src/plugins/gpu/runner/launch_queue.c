/* The queue of a `launch` job. It is never gated, since making the launches is the work. */
#include "plugins/gpu/runner/queue.h"

struct launch_work {
    struct xb_empty_launch launch;
    uint64_t launches;
};

static xb_status reset(struct xb_queue *queue, xb_error *error)
{
    struct launch_work *work = queue->work;
    struct xb_job *job = queue->jobs[0];

    (void)error;
    work->launch = (struct xb_empty_launch){xb_job_endpoint(job, 0)->data, job->sub_executors,
                                            job->work.block_threads};
    work->launches = (uint64_t)job->options.launch.launches * job->passes;
    return XB_OK;
}

static xb_status enqueue(const struct xb_queue *queue, xb_error *error)
{
    const struct launch_work *work = queue->work;
    rt_error code = RT(Success);

    for (uint64_t l = 0; l < work->launches && code == RT(Success); l++)
        code = xb_launch_empty(&work->launch, false, queue->stream);
    return xb_rt_status(code, "launching the kernel", error);
}

static xb_status collect(struct xb_queue *queue, xb_error *error)
{
    const struct launch_work *work = queue->work;
    const double launches = (double)XB_GREATER(work->launches, 1);
    struct xb_observation *seen = &queue->jobs[0]->seen;

    (void)error;
    seen->busy = queue->events;
    seen->counts.operations = work->launches;
    seen->counts.step_ns[XB_BY_EVENTS] = (queue->events.end_ns - queue->events.start_ns) / launches;
    seen->counts.step_ns[XB_BY_HOST] = queue->done_ns / launches;
    return XB_OK;
}

static xb_status open_queue(struct xb_queue *queue, xb_error *error)
{
    struct launch_work *work = queue->work;

    queue->uses_events = true;
    queue->blocking_reason = "that is what launch measures";
    return xb_rt_status(xb_launch_empty(&work->launch, true, NULL), "loading the kernel", error);
}

const struct xb_queue_type xb_launch_queue = {
    .work_bytes = sizeof(struct launch_work),
    .open = open_queue,
    .reset = reset,
    .enqueue = enqueue,
    .collect = collect,
    .record = xb_record_whole_queue,
};
