/* A batched DMA job: one call a pass, with an item for each part and destination. */
#include <stdlib.h>

#include "base/text.h"
#include "plugins/gpu/runner/queue.h"
#include "plugins/gpu/vendor.h"

struct batch_work {
    struct xb_batch batch; /* of the first pass, except during `enqueue` */
    struct xb_job job;
};

static struct xb_part part_of(const struct xb_queue *queue, uint32_t sub_executor)
{
    const struct xb_job *job = queue->jobs[0];

    return xb_split(job->bytes, (uint64_t)queue->params->tuning->block_bytes, job->sub_executors,
                    sub_executor);
}

static xb_status reset(struct xb_queue *queue, xb_error *error)
{
    const struct xb_job *job = queue->jobs[0];
    struct batch_work *work = queue->work;
    struct xb_batch *batch = &work->batch;

    (void)error;
    work->job = *job;
    batch->count = 0;
    for (uint32_t s = 0; s < job->sub_executors; s++) {
        const struct xb_part part = part_of(queue, s);

        for (uint32_t d = 0; d < job->destination_count && part.bytes > 0; d++) {
            batch->to[batch->count] = (char *)job->destinations[d].data + part.offset;
            batch->from[batch->count] = (char *)job->sources[0].data + part.offset;
            batch->bytes[batch->count++] = part.bytes;
        }
    }
    return XB_OK;
}

static void move_items(const struct xb_batch *batch, int64_t bytes)
{
    for (size_t i = 0; i < batch->count && bytes != 0; i++) {
        batch->to[i] = (char *)batch->to[i] + bytes;
        batch->from[i] = (char *)batch->from[i] + bytes;
    }
}

static xb_status enqueue(const struct xb_queue *queue, xb_error *error)
{
    const struct batch_work *work = queue->work;
    xb_status status = XB_OK;

    for (uint32_t pass = 0; pass < work->job.passes && work->batch.count > 0 && status == XB_OK;
         pass++) {
        const int64_t offset = (int64_t)xb_pass_offset(&work->job, pass);

        move_items(&work->batch, offset);
        status = xb_batch_enqueue(&work->batch, queue->stream, error);
        move_items(&work->batch, -offset);
    }
    return status;
}

static xb_status collect(struct xb_queue *queue, struct xb_clock_anchor anchor, xb_error *error)
{
    struct xb_observation *seen = &queue->jobs[0]->seen;

    (void)anchor;
    (void)error;
    seen->busy = xb_span_hull(seen->busy, queue->events);
    return XB_OK;
}

static void describe(const struct xb_queue *queue, const struct xb_job *job, char *text,
                     size_t size)
{
    (void)job;
    xb_format(text, size, XB_BATCH_CALL ", timed by %s",
              queue->start ? "events" : "the host clock");
}

/* Only the batch as a whole can be timed. */
static struct xb_sub_executor_record record(const struct xb_queue *queue, const struct xb_job *job,
                                            uint32_t sub_executor)
{
    (void)job;
    return (struct xb_sub_executor_record){
        .part = part_of(queue, sub_executor), .unit = -1, .slot = -1, .busy = queue->events};
}

static void destroy(struct xb_queue *queue)
{
    struct batch_work *work = queue->work;

    free(work->batch.to);
    free(work->batch.from);
    free(work->batch.bytes);
    free(work);
}

static const struct xb_queue_ops batch_ops = {
    .reset = reset,
    .enqueue = enqueue,
    .collect = collect,
    .describe = describe,
    .record = record,
    .destroy = destroy,
};

xb_status xb_batch_queue_open(struct xb_queue *queue, xb_error *error)
{
    struct xb_job *job = queue->jobs[0];
    const size_t capacity = (size_t)job->sub_executors * job->destination_count;
    struct batch_work *work = calloc(1, sizeof *work);

    if (!work)
        return XB_OUT_OF_MEMORY(error);
    queue->ops = &batch_ops;
    queue->work = work;
    /* The runtime is free to queue each item by itself. */
    queue->stream_entries = (uint64_t)job->passes * capacity;
    queue->blocking_reason = xb_why_copies_block(job);
    work->batch.to = calloc(capacity, sizeof *work->batch.to);
    work->batch.from = calloc(capacity, sizeof *work->batch.from);
    work->batch.bytes = calloc(capacity, sizeof *work->batch.bytes);
    if (!work->batch.to || !work->batch.from || !work->batch.bytes)
        return XB_OUT_OF_MEMORY(error);
    if (queue->params->tuning->hsa_dma)
        xb_note(queue->params->notes, "USE_HSA_DMA has no effect on batched DMA");
    return RT_CALL(StreamCreateWithFlags, &queue->stream, RT(StreamNonBlocking));
}
