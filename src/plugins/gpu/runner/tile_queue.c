/*
 * The queue of a copy within one GPU that has so many blocks that each moves one small tile. A
 * fence in each block would cost an H200 6%, so the launch is timed by events, which follow its
 * last store.
 */
#include "base/text.h"
#include "plugins/gpu/runner/kernel_choice.h"

enum { WORD_BYTES = 16 };

/* The least power of two with which the blocks cover the job. */
static uint64_t tile_bytes_for(const struct xb_job *job)
{
    uint64_t bytes = XB_SMALLEST_TILE_BYTES;

    while (bytes * job->sub_executors < job->bytes)
        bytes *= 2;
    return bytes;
}

bool xb_suits_tile_queue(const struct xb_queue *queue)
{
    const struct xb_job *job = queue->jobs[0];

    return queue->job_count == 1 && xb_job_suits_tiles(job, queue->params->tuning) &&
           xb_kernel_choice_is_free(queue) &&
           job->sub_executors > XB_MANY_WAVES * (uint32_t)xb_queue_gpu(queue)->compute_units &&
           tile_bytes_for(job) <= XB_LARGEST_TILE_BYTES;
}

static xb_status open_queue(struct xb_queue *queue, xb_error *error)
{
    const struct xb_job *job = queue->jobs[0];
    const uint32_t tile_bytes = (uint32_t)tile_bytes_for(job);
    const uint32_t threads = XB_LESSER(tile_bytes / WORD_BYTES, XB_LARGEST_BLOCK);
    struct xb_tile_launch *launch = queue->work;

    queue->uses_events = true;
    *launch = (struct xb_tile_launch){
        .arguments = {.bytes = job->bytes, .tile_bytes = tile_bytes},
        .blocks = job->sub_executors,
        .threads = threads,
        .unroll = tile_bytes / WORD_BYTES / threads,
    };
    return xb_rt_status(xb_launch_tiles(launch, true, NULL), "loading the kernel", error);
}

static xb_status reset(struct xb_queue *queue, xb_error *error)
{
    struct xb_tile_launch *launch = queue->work;

    (void)error;
    launch->arguments.source = queue->jobs[0]->sources[0].data;
    launch->arguments.destination = queue->jobs[0]->destinations[0].data;
    return XB_OK;
}

static xb_status enqueue(const struct xb_queue *queue, xb_error *error)
{
    return xb_rt_status(xb_launch_tiles(queue->work, false, queue->stream), "launching the kernel",
                        error);
}

static xb_status collect(struct xb_queue *queue, xb_error *error)
{
    (void)error;
    queue->jobs[0]->seen.busy = queue->events;
    return XB_OK;
}

static void describe(const struct xb_queue *queue, const struct xb_job *job, char *text,
                     size_t size)
{
    const struct xb_tile_launch *launch = queue->work;

    (void)job;
    xb_format(text, size, "copy, %u threads x %u x %d B, one tile a block, timed by events",
              launch->threads, launch->unroll, WORD_BYTES);
}

/* Blocks are not timed one by one, so all get the same span. */
static struct xb_sub_executor_record record(const struct xb_queue *queue, const struct xb_job *job,
                                            uint32_t sub_executor)
{
    const struct xb_tile_launch *launch = queue->work;
    const uint64_t tile_bytes = launch->arguments.tile_bytes;
    const uint64_t offset = XB_LESSER(sub_executor * tile_bytes, job->bytes);

    return (struct xb_sub_executor_record){
        .part = {offset, XB_LESSER(tile_bytes, job->bytes - offset)},
        .unit = -1,
        .slot = (int)sub_executor,
        .busy = job->seen.busy,
    };
}

const struct xb_queue_type xb_tile_queue = {
    .work_bytes = sizeof(struct xb_tile_launch),
    .open = open_queue,
    .reset = reset,
    .enqueue = enqueue,
    .collect = collect,
    .describe = describe,
    .record = record,
};
