#include <stdlib.h>

#include "plugins/gpu/memory/memory.h"
#include "plugins/gpu/runner/runner.h"

/*
 * A runtime call blocks once about a thousand entries are pending on a GPU. Nothing drains behind a
 * closed gate, so a blocked caller would never open it.
 */
enum { GATED_ENTRIES_PER_DEVICE = 512, ENTRIES_AROUND_WORK = 3 };

/*
 * The type of queue that runs the op `stream` on each kind of executor. The table is by kind, and
 * not by capability, so that a new kind is refused until someone has given it a row.
 */
static const struct xb_queue_type *const stream_queues[XB_EXECUTOR_KINDS] = {
    [XB_EXECUTOR_GPU] = &xb_kernel_queue,
    [XB_EXECUTOR_BULK] = &xb_kernel_queue,
    [XB_EXECUTOR_DMA] = &xb_dma_queue,
    [XB_EXECUTOR_BATCH] = &xb_batch_queue,
};

/* NULL if no type of queue can run the job. */
static const struct xb_queue_type *queue_type_for(const struct xb_job *job)
{
    const struct xb_queue_type *streaming = stream_queues[job->executor.kind];

    if (job->op == XB_OP_STREAM)
        return streaming;
    if (xb_moves_blocks(job->op))
        return &xb_blocks_queue;
    if (!streaming || !xb_runs_compute_kernels(job->executor.kind))
        return NULL;
    if (job->op == XB_OP_LOAD)
        return &xb_load_queue;
    if (job->op == XB_OP_COLLECTIVE)
        return &xb_collective_queue;
    return job->op == XB_OP_LAUNCH ? &xb_launch_queue : &xb_op_queue;
}

static xb_status enable_peers_of(struct xb_backend *backend, struct xb_job *job, xb_error *error)
{
    const struct xb_memory source = job->sources[0].memory;

    for (uint32_t e = 0; e < xb_job_endpoint_count(job); e++) {
        const struct xb_memory memory = xb_job_endpoint(job, e)->memory;

        if (!xb_memory_stays_on_gpu(memory.kind))
            continue;
        XB_TRY(xb_device_enable_peer(backend, job->executor.index, memory.index, error));
        /*
         * The runtime may use either endpoint's engines, and stages the copy through the host if
         * they lack peer access.
         */
        if (xb_executor_has(job->executor.kind, XB_CAP_DMA) &&
            xb_memory_stays_on_gpu(source.kind)) {
            XB_TRY(xb_device_enable_peer(backend, source.index, memory.index, error));
            XB_TRY(xb_device_enable_peer(backend, memory.index, source.index, error));
        }
    }
    return XB_OK;
}

/* Returns the first job for which it fails, or NULL. */
static const struct xb_job *add_peers(struct xb_backend *backend,
                                      const struct xb_runner_params *params, xb_error *error)
{
    for (size_t j = 0; j < params->job_count; j++)
        if (enable_peers_of(backend, params->jobs[j], error) != XB_OK)
            return params->jobs[j];
    return NULL;
}

/*
 * Enabling is slow, so access stays enabled from test to test. But a GPU without a switch can have
 * only a few peers at once, so after a failure the test starts again with only the access that it
 * needs.
 */
static xb_status enable_peers(struct xb_backend *backend, const struct xb_runner_params *params,
                              xb_error *error)
{
    const struct xb_job *failed = add_peers(backend, params, error);

    /* A second attempt would report a time-out of this test as that of an earlier one. */
    if (failed && !backend->stuck) {
        xb_devices_disable_peers(backend);
        failed = add_peers(backend, params, error);
    }
    if (!failed)
        return XB_OK;
    xb_blame_job(failed);
    /* The limit is the whole system's, so other processes could have no peers meanwhile. */
    xb_devices_disable_peers(backend);
    return error->status;
}

static bool is_plain_kernel(const struct xb_job *job)
{
    return queue_type_for(job) == &xb_kernel_queue && job->options.stream.pace_gb_per_s == 0;
}

/* Ping-pong halves on one GPU always share a launch. Kernel jobs do so under `single_stream`. */
static bool share_a_launch(const struct xb_queue *queue, const struct xb_job *a,
                           const struct xb_job *b)
{
    if (a->op == XB_OP_PINGPONG && b->op == XB_OP_PINGPONG)
        return queue->backend->gpus.links[a->executor.index][b->executor.index].kind ==
               XB_LINK_SELF;
    return queue->params->tuning->single_stream && is_plain_kernel(a) && is_plain_kernel(b) &&
           a->executor.kind == b->executor.kind && a->executor.index == b->executor.index;
}

static uint32_t queues_for(const struct xb_job *job)
{
    const struct xb_queue_type *type = queue_type_for(job);

    return type && type->per_sub_executor ? job->sub_executors : 1;
}

static xb_status group_jobs(struct xb_queues *queues, struct xb_backend *backend,
                            const struct xb_runner_params *params, xb_error *error)
{
    struct xb_job **next = queues->jobs;

    queues->count = 0;
    for (size_t j = 0; j < params->job_count; j++)
        queues->first_queue[j] = SIZE_MAX;
    for (size_t j = 0; j < params->job_count; j++) {
        const struct xb_job *job = params->jobs[j];
        struct xb_queue queue = {
            .type = queue_type_for(job),
            .backend = backend,
            .params = params,
            .jobs = next,
            .uses_events = params->tuning->use_events,
            .stream_entries = 1,
            .gpu = job->executor.index,
        };

        if (!queue.type)
            return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                           "the GPU plug-in has no queue that runs the op %s on executor %s (%s)",
                           xb_op_class(job->op)->name, xb_executor_name(job->executor).text,
                           xb_executor_class(job->executor.kind)->description);
        if (queues->first_queue[j] != SIZE_MAX)
            continue;

        /* A job that would not share a launch with its like shares one with no other job. */
        const size_t end = share_a_launch(&queue, job, job) ? params->job_count : j + 1;

        for (size_t other = j; other < end; other++) {
            if (other == j || share_a_launch(&queue, job, params->jobs[other])) {
                queues->first_queue[other] = queues->count;
                queue.jobs[queue.job_count++] = params->jobs[other];
            }
        }
        next += queue.job_count;
        for (; queue.sub_executor < queues_for(job); queue.sub_executor++)
            queues->items[queues->count++] = queue;
    }
    return XB_OK;
}

struct xb_queue_allocation {
    struct xb_queue_allocation *next;
    enum xb_memory_kind kind;
    void *data;
};

xb_status xb_queue_allocate(struct xb_queue *queue, enum xb_memory_kind kind, size_t bytes,
                            void **data, xb_error *error)
{
    struct xb_queue_allocation *allocation = xb_arena_alloc(&queue->arena, 1, sizeof *allocation);

    if (!allocation)
        return XB_OUT_OF_MEMORY(error);
    XB_TRY(xb_gpu_allocate(queue->backend, kind, queue->gpu, bytes, data, error));
    *allocation = (struct xb_queue_allocation){queue->allocations, kind, *data};
    queue->allocations = allocation;
    return XB_OK;
}

xb_status xb_queue_create_stream(const struct xb_queue *queue, rt_stream *stream, xb_error *error)
{
    if (xb_is_load(queue))
        return xb_vendor_load_stream(stream, error);
    if (xb_executor_has(queue->jobs[0]->executor.kind, XB_CAP_BLOCKS))
        return xb_vendor_kernel_stream(xb_queue_gpu(queue), queue->params->tuning, stream, error);
    return RT_CALL(StreamCreateWithFlags, stream, RT(StreamNonBlocking));
}

static xb_status open_queue(struct xb_queue *queue, uint64_t *gated_entries, xb_error *error)
{
    XB_TRY(xb_device_use(queue->backend, queue->gpu, error));
    if (queue->type == &xb_kernel_queue && xb_suits_tile_queue(queue))
        queue->type = &xb_tile_queue;
    queue->work = xb_arena_alloc(&queue->arena, 1, queue->type->work_bytes);
    if (!queue->work)
        return XB_OUT_OF_MEMORY(error);
    XB_TRY(queue->type->open(queue, error));
    /* Even work that bypasses the stream gets one, since the gate may need it for its waiter. */
    XB_TRY(xb_queue_create_stream(queue, &queue->stream, error));
    if (queue->uses_events) {
        XB_TRY(RT_CALL(EventCreate, &queue->start));
        XB_TRY(RT_CALL(EventCreate, &queue->end));
    }

    const uint64_t entries = queue->stream_entries + ENTRIES_AROUND_WORK;

    if (queue->type->times_submission)
        return xb_submitter_start(queue, error);
    if (!queue->blocking_reason && *gated_entries + entries > GATED_ENTRIES_PER_DEVICE)
        queue->blocking_reason = "there is more of it than a GPU's queue holds";
    if (!queue->blocking_reason) {
        *gated_entries += entries;
        return XB_OK;
    }
    xb_note(queue->params->notes,
            "the time of some GPU work includes the call that submits it, because %s",
            queue->blocking_reason);
    return xb_submitter_start(queue, error);
}

xb_status xb_queues_open(struct xb_queues *queues, struct xb_backend *backend,
                         const struct xb_runner_params *params, xb_error *error)
{
    uint64_t gated_entries[XB_MAX_GPUS] = {0};
    size_t capacity = 1;

    for (size_t j = 0; j < params->job_count; j++)
        capacity += queues_for(params->jobs[j]);
    queues->items = calloc(capacity, sizeof *queues->items);
    queues->jobs = calloc(capacity, sizeof(struct xb_job *));
    queues->first_queue = calloc(capacity, sizeof *queues->first_queue);
    if (!queues->items || !queues->jobs || !queues->first_queue)
        return XB_OUT_OF_MEMORY(error);
    XB_TRY(group_jobs(queues, backend, params, error));
    XB_TRY(enable_peers(backend, params, error));
    xb_loads_find_full_gpus(queues);
    for (size_t q = 0; q < queues->count; q++) {
        struct xb_queue *queue = &queues->items[q];
        uint64_t *entries = &gated_entries[backend->gpus.gpus[queue->gpu].physical];

        XB_TRY(xb_queue_blame_for(queue, open_queue(queue, entries, error)));
    }
    return XB_OK;
}

xb_status xb_queue_blame_for(const struct xb_queue *queue, xb_status status)
{
    for (size_t j = 0; j < queue->job_count && status != XB_OK; j++)
        xb_blame_job(queue->jobs[j]);
    return status;
}

struct xb_sub_executor_record xb_record_whole_queue(const struct xb_queue *queue,
                                                    const struct xb_job *job, uint32_t sub_executor)
{
    (void)job;
    (void)sub_executor;
    return (struct xb_sub_executor_record){
        .interleaved = true, .unit = -1, .slot = -1, .busy = queue->events};
}

xb_status xb_queue_submit(const struct xb_queue *queue, xb_error *error)
{
    if (queue->start)
        XB_TRY(RT_CALL(EventRecord, queue->start, queue->stream));
    XB_TRY(queue->type->enqueue(queue, error));
    return queue->end ? RT_CALL(EventRecord, queue->end, queue->stream) : XB_OK;
}

static void close_queue(struct xb_queue *queue)
{
    xb_error ignored;

    if (queue->work && queue->type->close)
        queue->type->close(queue);
    for (const struct xb_queue_allocation *each = queue->allocations; each; each = each->next)
        xb_gpu_free(queue->backend, each->kind, queue->gpu, each->data);
    xb_arena_free(&queue->arena);
    if (!queue->stream || xb_device_use(queue->backend, queue->gpu, &ignored) != XB_OK)
        return;
    if (queue->start)
        (void)RT(EventDestroy)(queue->start);
    if (queue->end)
        (void)RT(EventDestroy)(queue->end);
    (void)RT(StreamDestroy)(queue->stream);
}

void xb_queues_close(struct xb_queues *queues)
{
    bool in_use = false;

    for (size_t q = 0; q < queues->count; q++) {
        struct xb_queue *queue = &queues->items[q];

        if (queue->submitter && !xb_submitter_stop(queue->submitter))
            in_use = true;
        else
            close_queue(queue);
    }
    if (!in_use)
        free(queues->items);
    free(queues->jobs);
    free(queues->first_queue);
    *queues = (struct xb_queues){0};
}
