/*
 * The queue of one member of a collective. As in nccl-tests, the time includes the calls. They are
 * never gated, since the library may wait for the GPU or for another member within one.
 */
#include "base/wait.h"
#include "plugins/gpu/collectives/members.h"
#include "plugins/gpu/runner/queue.h"

/* With more pending, a call could block until a missing member came, and could not be aborted. */
enum { MOST_PENDING_CALLS = 128 };

struct collective_work {
    struct xb_member *member;
    struct xb_collective_call earlier;
    struct xb_collective_call last;
    uint64_t calls;
};

static xb_status open_queue(struct xb_queue *queue, xb_error *error)
{
    struct collective_work *work = queue->work;

    (void)error;
    work->member = xb_member_of(queue->backend, queue->gpu);
    return XB_OK;
}

static xb_status reset(struct xb_queue *queue, xb_error *error)
{
    struct collective_work *work = queue->work;
    const struct xb_job *job = queue->jobs[0];

    (void)error;
    work->earlier = xb_call_of(job, false);
    work->last = xb_call_of(job, true);
    work->calls = xb_collective_calls(&job->options.collective, job->bytes) * job->passes;
    return XB_OK;
}

/* Aborting the calls makes the stream idle too. */
static xb_status await_pending(const struct xb_queue *queue, xb_error *error)
{
    bool idle = false;

    for (unsigned spins = 0; !idle; xb_relax(&spins))
        XB_TRY(xb_stream_is_idle(queue->stream, &idle, error));
    return XB_OK;
}

/* It ignores `must_stop`, because the other members would wait for the calls that it left out. */
static xb_status enqueue(const struct xb_queue *queue, xb_error *error)
{
    const struct collective_work *work = queue->work;

    for (uint64_t left = work->calls; left > 0; left--) {
        if (left < work->calls && (work->calls - left) % MOST_PENDING_CALLS == 0)
            XB_TRY(await_pending(queue, error));
        XB_TRY(xb_member_enqueue(work->member, left > 1 ? &work->earlier : &work->last,
                                 queue->stream, error));
    }
    return XB_OK;
}

static xb_status check(const struct xb_queue *queue, xb_error *error)
{
    return xb_member_check(((const struct collective_work *)queue->work)->member, error);
}

static xb_status collect(struct xb_queue *queue, xb_error *error)
{
    struct xb_observation *seen = &queue->jobs[0]->seen;

    (void)error;
    seen->busy = queue->events;
    seen->counts.operations = ((const struct collective_work *)queue->work)->calls;
    return XB_OK;
}

static void describe(const struct xb_queue *queue, const struct xb_job *job, char *text,
                     size_t size)
{
    const struct xb_collective_options *options = &job->options.collective;

    xb_format(text, size, "%s %s of float32, member %d of %d",
              xb_collective_library(queue->backend), xb_collective_class(options->operation)->name,
              options->member.index, options->member.count);
}

const struct xb_queue_type xb_collective_queue = {
    .work_bytes = sizeof(struct collective_work),
    .times_submission = true,
    .open = open_queue,
    .reset = reset,
    .enqueue = enqueue,
    .check = check,
    .collect = collect,
    .describe = describe,
    .record = xb_record_whole_queue,
};
