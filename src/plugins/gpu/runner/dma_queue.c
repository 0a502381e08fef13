/* One stream of a DMA job: the copies of that stream's part. */
#include <stdlib.h>

#include "base/text.h"
#include "plugins/gpu/runner/queue.h"

struct dma_work {
    struct xb_job job;
    struct xb_part part;
    const struct xb_direct_dma *direct; /* NULL if the runtime's stream carries the copies */
    void *channel;
    int64_t timeout_ns;
};

static xb_status reset(struct xb_queue *queue, xb_error *error)
{
    struct dma_work *work = queue->work;

    (void)error;
    work->job = *queue->jobs[0];
    work->part = xb_split(work->job.bytes, (uint64_t)queue->params->tuning->block_bytes,
                          work->job.sub_executors, queue->sub_executor);
    return XB_OK;
}

static struct xb_part part_of(const struct xb_queue *queue)
{
    return ((const struct dma_work *)queue->work)->part;
}

static xb_status copy(const struct xb_queue *queue, uint32_t pass, uint32_t destination,
                      xb_error *error)
{
    const struct dma_work *work = queue->work;
    const uint64_t offset = xb_pass_offset(&work->job, pass) + work->part.offset;
    const char *from = (const char *)work->job.sources[0].data + offset;
    char *to = (char *)work->job.destinations[destination].data + offset;

    if (work->direct)
        return work->direct->copy(work->channel, destination, to, from, work->part.bytes,
                                  work->timeout_ns, error);
    return RT_CALL(MemcpyAsync, to, from, work->part.bytes, RT(MemcpyDefault), queue->stream);
}

static xb_status enqueue(const struct xb_queue *queue, xb_error *error)
{
    const struct dma_work *work = queue->work;

    for (uint32_t pass = 0; pass < work->job.passes && work->part.bytes > 0; pass++)
        for (uint32_t d = 0; d < work->job.destination_count; d++)
            XB_TRY(copy(queue, pass, d, error));
    return XB_OK;
}

static xb_status collect(struct xb_queue *queue, struct xb_clock_anchor anchor, xb_error *error)
{
    struct xb_observation *seen = &queue->jobs[0]->seen;

    (void)anchor;
    (void)error;
    if (part_of(queue).bytes > 0)
        seen->busy = xb_span_hull(seen->busy, queue->events);
    return XB_OK;
}

static void describe(const struct xb_queue *queue, const struct xb_job *job, char *text,
                     size_t size)
{
    const struct xb_direct_dma *direct = ((const struct dma_work *)queue->work)->direct;

    (void)job;
    xb_format(text, size, "%s, timed by %s", direct ? direct->name : RT_NAME "MemcpyAsync",
              queue->start ? "events" : "the host clock");
}

static struct xb_sub_executor_record record(const struct xb_queue *queue, const struct xb_job *job,
                                            uint32_t sub_executor)
{
    (void)job;
    (void)sub_executor;
    return (struct xb_sub_executor_record){
        .part = part_of(queue), .unit = -1, .slot = -1, .busy = queue->events};
}

static void destroy(struct xb_queue *queue)
{
    struct dma_work *work = queue->work;

    if (work->channel && !queue->backend->stuck)
        work->direct->close(work->channel);
    free(work);
}

static const struct xb_queue_ops dma_ops = {
    .reset = reset,
    .enqueue = enqueue,
    .collect = collect,
    .describe = describe,
    .record = record,
    .destroy = destroy,
};

const char *xb_why_copies_block(struct xb_job *job)
{
    for (uint32_t e = 0; e < xb_job_endpoint_count(job); e++) {
        if (xb_job_endpoint(job, e)->memory.kind == XB_MEMORY_UNPINNED)
            return "the runtime stages unpinned memory while its caller waits";
        if (xb_job_endpoint(job, e)->memory.kind == XB_MEMORY_MANAGED)
            return "the runtime may copy managed memory while its caller waits";
    }
    return NULL;
}

xb_status xb_dma_queue_open(struct xb_queue *queue, xb_error *error)
{
    struct xb_backend *backend = queue->backend;
    struct xb_job *job = queue->jobs[0];
    struct dma_work *work = calloc(1, sizeof *work);

    if (!work)
        return XB_OUT_OF_MEMORY(error);
    queue->ops = &dma_ops;
    queue->work = work;
    queue->stream_entries = (uint64_t)job->passes * job->destination_count;
    queue->blocking_reason = xb_why_copies_block(job);
    work->timeout_ns = queue->params->timeout_ns;
    if (queue->params->tuning->hsa_dma || job->executor.sub_index != XB_NO_SUB_INDEX)
        work->direct = xb_vendor_direct_dma(backend->vendor);
    if (work->direct) {
        queue->uses_events = false;
        queue->blocking_reason = "it goes straight to the DMA engines, past the runtime's streams";
        XB_TRY(work->direct->open(backend->vendor, &backend->gpus, job, &work->channel, error));
    }
    /* A direct queue has a stream too, in case the gate's waiter needs one. */
    return RT_CALL(StreamCreateWithFlags, &queue->stream, RT(StreamNonBlocking));
}
