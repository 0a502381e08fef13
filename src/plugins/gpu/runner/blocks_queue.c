/*
 * The queue of a gather or a scatter. It is never gated, since submitting the blocks is part of the
 * work. In each pass its submitter thread makes the calls and then waits for the data, as a program
 * would, and that thread's clock times the job.
 */
#include "base/text.h"
#include "plugins/gpu/runner/queue.h"

/*
 * Submitted copies cannot be cancelled, so the thread waits after this many, and may stop there.
 * They take tens of milliseconds or more, and the wait adds some microseconds.
 */
enum { MOST_CALLS = 16384, MOST_BATCH_ITEMS = 65536 };

struct blocks_work;

/* One way to move the blocks. */
struct method {
    /* Sets the description, and whatever else only this method uses. */
    xb_status (*open)(struct xb_queue *queue, struct blocks_work *work, xb_error *error);
    /* Submits the blocks from `first` up to `end`, which are at most `most_blocks`. */
    xb_status (*submit)(struct blocks_work *work, uint32_t first, uint32_t end, xb_error *error);
    uint32_t most_blocks;
};

struct blocks_work {
    const struct method *method;
    char description[128];
    struct xb_job job;
    struct xb_blocks_arguments pass; /* with the table of places in pinned host memory */
    /* The queue's own stream is not one of these, since the gate's waiter would delay its work. */
    rt_stream *streams;
    uint32_t stream_count;
    enum RT(MemcpyKind) kind;
    struct xb_batch batch;
    struct xb_blocks_launch launch;
    uint32_t *table_on_gpu;
    int64_t began_ns;
    int64_t ended_ns;
};

static void *source_of(const struct xb_blocks_arguments *pass, uint32_t block)
{
    return pass->source +
           (uint64_t)(pass->gathers ? pass->places[block] : block) * pass->block_bytes;
}

static void *destination_of(const struct xb_blocks_arguments *pass, uint32_t block)
{
    return pass->destination +
           (uint64_t)(pass->gathers ? block : pass->places[block]) * pass->block_bytes;
}

static void plan_copies(const struct xb_queue *queue, struct blocks_work *work,
                        enum xb_copy_call call, const char *calls)
{
    const struct xb_job *job = queue->jobs[0];
    const struct xb_copy_method method = xb_vendor_copy_method(
        call, xb_copy_route_of(&queue->backend->gpus, &job->sources[0], &job->destinations[0]),
        work->pass.block_bytes);

    work->kind = method.kind;
    xb_format(work->description, sizeof work->description, "%s%s", calls,
              xb_copier_words(method.copier));
    if (method.caveat)
        xb_note(queue->params->notes, "%s", method.caveat);
    if (queue->params->tuning->hsa_dma)
        xb_note(queue->params->notes, "USE_HSA_DMA has no effect on %s", xb_op_name(job->op));
}

/* ---- One DMA call for each block ---- */

static xb_status open_calls(struct xb_queue *queue, struct blocks_work *work, xb_error *error)
{
    (void)error;
    plan_copies(queue, work, XB_CALL_STREAM, RT_NAME "MemcpyAsync for each block");
    return XB_OK;
}

static xb_status submit_calls(struct blocks_work *work, uint32_t first, uint32_t end,
                              xb_error *error)
{
    const struct xb_blocks_arguments *pass = &work->pass;

    for (uint32_t b = first; b < end; b++)
        XB_TRY(RT_CALL(MemcpyAsync, destination_of(pass, b), source_of(pass, b), pass->block_bytes,
                       work->kind, work->streams[b % work->stream_count]));
    return XB_OK;
}

/* ---- One batched call ---- */

static xb_status open_batch(struct xb_queue *queue, struct blocks_work *work, xb_error *error)
{
    const size_t items = XB_LESSER(work->pass.blocks, MOST_BATCH_ITEMS);
    struct xb_batch *batch = &work->batch;
    char calls[64] = "one " XB_BATCH_CALL;

    if (items < work->pass.blocks)
        xb_format(calls, sizeof calls, XB_BATCH_CALL " for every %zu blocks", items);
    plan_copies(queue, work, XB_CALL_BATCH, calls);
    batch->to = xb_arena_alloc(&queue->arena, items, sizeof *batch->to);
    batch->from = xb_arena_alloc(&queue->arena, items, sizeof *batch->from);
    batch->bytes = xb_arena_alloc(&queue->arena, items, sizeof *batch->bytes);
    return queue->arena.failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

static xb_status submit_batch(struct blocks_work *work, uint32_t first, uint32_t end,
                              xb_error *error)
{
    struct xb_batch *batch = &work->batch;

    batch->count = end - first;
    for (uint32_t b = first; b < end; b++) {
        batch->to[b - first] = destination_of(&work->pass, b);
        batch->from[b - first] = source_of(&work->pass, b);
        batch->bytes[b - first] = work->pass.block_bytes;
    }
    return xb_batch_enqueue(batch, work->streams[0], error);
}

/* ---- One kernel ---- */

static size_t table_bytes(const struct blocks_work *work)
{
    return work->pass.blocks * sizeof *work->pass.places;
}

static xb_status open_kernel(struct xb_queue *queue, struct blocks_work *work, xb_error *error)
{
    const struct xb_job *job = queue->jobs[0];
    const uint32_t widest = 4 * XB_WORD_BYTES;
    const bool is_aligned =
        ((uintptr_t)job->sources[0].data | work->pass.block_bytes) % widest == 0;
    void *table = NULL;

    work->launch.grid = job->sub_executors;
    work->launch.word_bytes = is_aligned ? widest : XB_WORD_BYTES;
    xb_format(work->description, sizeof work->description,
              "one kernel of %u-byte words, after a copy of its table of places",
              work->launch.word_bytes);
    XB_TRY(xb_queue_allocate(queue, XB_MEMORY_DEVICE, table_bytes(work), &table, error));
    work->table_on_gpu = table;
    return xb_rt_status(xb_launch_blocks(&work->launch, true, NULL), "loading the kernel", error);
}

/* One launch always takes all the blocks. */
static xb_status submit_kernel(struct blocks_work *work, uint32_t first, uint32_t end,
                               xb_error *error)
{
    (void)first;
    (void)end;
    work->launch.arguments = work->pass;
    work->launch.arguments.places = work->table_on_gpu;
    XB_TRY(RT_CALL(MemcpyAsync, work->table_on_gpu, work->pass.places, table_bytes(work),
                   RT(MemcpyDefault), work->streams[0]));
    return xb_rt_status(xb_launch_blocks(&work->launch, false, work->streams[0]),
                        "launching the kernel", error);
}

/* ---- The queue ---- */

static const struct method *method_for(enum xb_executor_kind kind)
{
    static const struct method calls = {open_calls, submit_calls, MOST_CALLS};
    static const struct method batch = {open_batch, submit_batch, MOST_BATCH_ITEMS};
    static const struct method kernel = {open_kernel, submit_kernel, XB_MAX_BLOCKS};

    if (!xb_executor_has(kind, XB_CAP_DMA))
        return &kernel;
    return xb_executor_has(kind, XB_CAP_BATCHED) ? &batch : &calls;
}

static xb_status create_streams(struct xb_queue *queue, struct blocks_work *work, xb_error *error)
{
    const struct xb_job *job = queue->jobs[0];
    const uint32_t count =
        xb_executor_has(job->executor.kind, XB_CAP_STREAMS) ? job->sub_executors : 1;

    work->streams = xb_arena_alloc(&queue->arena, count, sizeof(rt_stream));
    if (!work->streams)
        return XB_OUT_OF_MEMORY(error);
    for (; work->stream_count < count; work->stream_count++)
        XB_TRY(xb_queue_create_stream(queue, &work->streams[work->stream_count], error));
    return XB_OK;
}

static xb_status open_queue(struct xb_queue *queue, xb_error *error)
{
    const struct xb_job *job = queue->jobs[0];
    struct blocks_work *work = queue->work;
    void *table = NULL;

    queue->uses_events = false;
    work->method = method_for(job->executor.kind);
    work->pass = (struct xb_blocks_arguments){
        .blocks = job->work.places.blocks,
        .block_bytes = (uint32_t)job->options.blocks.block_bytes,
        .gathers = job->op == XB_OP_GATHER,
    };
    XB_TRY(xb_queue_allocate(queue, XB_MEMORY_PINNED_COHERENT, table_bytes(work), &table, error));
    xb_list_places(&job->work.places, table);
    work->pass.places = table;
    XB_TRY(create_streams(queue, work, error));
    return work->method->open(queue, work, error);
}

static xb_status reset(struct xb_queue *queue, xb_error *error)
{
    struct blocks_work *work = queue->work;

    (void)error;
    work->job = *queue->jobs[0];
    return XB_OK;
}

/* The runner does not watch these streams, so none may be left busy, even after a failure. */
static xb_status move_blocks(struct blocks_work *work, uint32_t first, xb_error *error)
{
    const uint32_t end = XB_LESSER(first + work->method->most_blocks, work->pass.blocks);
    xb_status status = work->method->submit(work, first, end, error);

    for (uint32_t s = 0; s < work->stream_count; s++) {
        const rt_error code = RT(StreamSynchronize)(work->streams[s]);

        if (status == XB_OK)
            status = xb_rt_status(code, RT_NAME "StreamSynchronize", error);
    }
    return status;
}

static xb_status run_pass(const struct xb_queue *queue, uint32_t pass, xb_error *error)
{
    struct blocks_work *work = queue->work;
    const uint64_t offset = xb_pass_offset(&work->job, pass);

    work->pass.source = (char *)work->job.sources[0].data + offset;
    work->pass.destination = (char *)work->job.destinations[0].data + offset;
    for (uint32_t first = 0; first < work->pass.blocks; first += work->method->most_blocks) {
        if (atomic_load(&queue->must_stop))
            return XB_FAIL(error, XB_ERROR_INTERRUPTED, "interrupted");
        XB_TRY(move_blocks(work, first, error));
    }
    return XB_OK;
}

static xb_status enqueue(const struct xb_queue *queue, xb_error *error)
{
    struct blocks_work *work = queue->work;

    work->began_ns = xb_vendor_now_ns();
    for (uint32_t pass = 0; pass < work->job.passes; pass++)
        XB_TRY(run_pass(queue, pass, error));
    work->ended_ns = xb_vendor_now_ns();
    return XB_OK;
}

static xb_status collect(struct xb_queue *queue, xb_error *error)
{
    const struct blocks_work *work = queue->work;
    struct xb_observation *seen = &queue->jobs[0]->seen;

    (void)error;
    seen->busy = (struct xb_span){(double)(work->began_ns - queue->released_ns),
                                  (double)(work->ended_ns - queue->released_ns)};
    seen->counts.operations = (uint64_t)work->pass.blocks * work->job.passes;
    return XB_OK;
}

static void describe(const struct xb_queue *queue, const struct xb_job *job, char *text,
                     size_t size)
{
    const struct blocks_work *work = queue->work;

    (void)job;
    xb_format(text, size, "%s, timed by the host clock", work->description);
}

static struct xb_sub_executor_record record(const struct xb_queue *queue, const struct xb_job *job,
                                            uint32_t sub_executor)
{
    (void)queue;
    (void)sub_executor;
    return (struct xb_sub_executor_record){
        .interleaved = true, .unit = -1, .slot = -1, .busy = job->seen.busy};
}

static void close_queue(struct xb_queue *queue)
{
    const struct blocks_work *work = queue->work;
    xb_error ignored;

    if (xb_device_use(queue->backend, queue->gpu, &ignored) != XB_OK)
        return;
    for (uint32_t s = 0; s < work->stream_count; s++)
        (void)RT(StreamDestroy)(work->streams[s]);
}

const struct xb_queue_type xb_blocks_queue = {
    .work_bytes = sizeof(struct blocks_work),
    .times_submission = true,
    .open = open_queue,
    .reset = reset,
    .enqueue = enqueue,
    .collect = collect,
    .describe = describe,
    .record = record,
    .close = close_queue,
};
