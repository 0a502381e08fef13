/* The queue of a copy within one GPU that has so many blocks that each moves one small tile. */
#include <string.h>

#include "base/text.h"
#include "plugins/gpu/runner/kernel_choice.h"

enum { WORD_BYTES = 16, SMALL_BLOCK = 256, LARGE_BLOCK = 1024, MOST_RESIDENT_BLOCKS_PER_UNIT = 32 };

struct tile_work {
    struct xb_tile_launch launch;
    struct xb_kernel_record *records; /* the host's copy */
    uint32_t record_count;
};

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
    const struct xb_gpu *gpu = xb_queue_gpu(queue);
    const struct xb_job *job = queue->jobs[0];
    const uint32_t tile_bytes = (uint32_t)tile_bytes_for(job);
    /* The four sizes of tile then give a search 256 and 1024 threads, with one word or two each. */
    const uint32_t threads = tile_bytes < LARGE_BLOCK * WORD_BYTES ? SMALL_BLOCK : LARGE_BLOCK;
    struct tile_work *work = queue->work;
    void *records = NULL;

    work->record_count = XB_RECORDS_PER_XCC * (uint32_t)XB_GREATER(gpu->xcc_count, 1);
    work->records = xb_arena_alloc(&queue->arena, work->record_count, sizeof *work->records);
    if (!work->records)
        return XB_OUT_OF_MEMORY(error);
    XB_TRY(xb_queue_allocate(queue, XB_MEMORY_DEVICE, work->record_count * sizeof *work->records,
                             &records, error));
    work->launch = (struct xb_tile_launch){
        .arguments = {.bytes = job->bytes,
                      .records = records,
                      .tile_bytes = tile_bytes,
                      .first_blocks = MOST_RESIDENT_BLOCKS_PER_UNIT * (uint32_t)gpu->compute_units},
        .blocks = job->sub_executors,
        .threads = threads,
        .unroll = tile_bytes / WORD_BYTES / threads,
    };
    return xb_rt_status(xb_launch_tiles(&work->launch, true, NULL), "loading the kernel", error);
}

static xb_status reset(struct xb_queue *queue, xb_error *error)
{
    struct tile_work *work = queue->work;
    struct xb_tile_arguments *arguments = &work->launch.arguments;
    const size_t bytes = work->record_count * sizeof *work->records;

    arguments->source = queue->jobs[0]->sources[0].data;
    arguments->destination = queue->jobs[0]->destinations[0].data;
    return xb_device_copy(queue->backend, queue->gpu, arguments->records,
                          memset(work->records, 0, bytes), bytes, error);
}

static xb_status enqueue(const struct xb_queue *queue, xb_error *error)
{
    const struct tile_work *work = queue->work;

    return xb_rt_status(xb_launch_tiles(&work->launch, false, queue->stream),
                        "launching the kernel", error);
}

/* Moves the records of the units that ran a block to the front, in the usual form. */
static uint32_t keep_used_records(struct tile_work *work)
{
    uint32_t kept = 0;

    for (uint32_t r = 0; r < work->record_count; r++) {
        const struct xb_kernel_record record = work->records[r];

        if (record.end_tick != 0)
            work->records[kept++] = (struct xb_kernel_record){
                .start_tick = XB_LESSER(~record.start_tick, record.end_tick),
                .end_tick = record.end_tick,
                .unit = r / XB_RECORDS_PER_XCC * XB_UNITS_PER_XCC + r % XB_RECORDS_PER_XCC};
    }
    return kept;
}

static xb_status collect(struct xb_queue *queue, xb_error *error)
{
    struct tile_work *work = queue->work;
    struct xb_observation *seen = &queue->jobs[0]->seen;

    XB_TRY(xb_device_copy(queue->backend, queue->gpu, work->records, work->launch.arguments.records,
                          work->record_count * sizeof *work->records, error));

    const uint32_t count = keep_used_records(work);

    if (count == 0)
        return XB_FAIL(error, XB_ERROR_DEVICE, "a launch on GPU %d did not run", queue->gpu);
    xb_align_kernel_records(queue, work->records, count);
    for (uint32_t r = 0; r < count; r++)
        seen->busy = xb_span_hull(seen->busy, xb_queue_span(queue, work->records[r].start_tick,
                                                            work->records[r].end_tick));
    return XB_OK;
}

static void describe(const struct xb_queue *queue, const struct xb_job *job, char *text,
                     size_t size)
{
    const struct tile_work *work = queue->work;

    (void)job;
    xb_format(text, size, "copy, %u threads x %u x %d B, one tile a block", work->launch.threads,
              work->launch.unroll, WORD_BYTES);
}

/* Blocks are not timed one by one, so all get the same span. */
static struct xb_sub_executor_record record(const struct xb_queue *queue, const struct xb_job *job,
                                            uint32_t sub_executor)
{
    const struct tile_work *work = queue->work;
    const uint64_t tile_bytes = work->launch.arguments.tile_bytes;
    const uint64_t offset = XB_LESSER(sub_executor * tile_bytes, job->bytes);

    return (struct xb_sub_executor_record){
        .part = {offset, XB_LESSER(tile_bytes, job->bytes - offset)},
        .unit = -1,
        .slot = (int)sub_executor,
        .busy = job->seen.busy,
    };
}

const struct xb_queue_type xb_tile_queue = {
    .work_bytes = sizeof(struct tile_work),
    .open = open_queue,
    .reset = reset,
    .enqueue = enqueue,
    .collect = collect,
    .describe = describe,
    .record = record,
};
