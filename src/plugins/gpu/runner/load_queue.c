/* The queue of a `load` job. kernels/load.h explains its kernel. */
#include <string.h>

#include "base/wait.h"
#include "plugins/gpu/kernels/load.h"
#include "plugins/gpu/runner/runner.h"

/* Blocks that have not started by then never will, as under a mask of compute units. */
#define START_TIMEOUT_NS (2 * XB_NS_PER_S)

/* In host memory. The signal has a cache line of its own. */
struct load_page {
    uint32_t signal;
    _Alignas(128) uint32_t started[];
};

struct load_work {
    struct xb_load_launch launch;
    struct load_page *page;
    struct xb_load_record *records; /* the host's copy */
    double tick_ns;
    int clock_mhz; /* before the iteration */
};

void xb_loads_find_full_gpus(const struct xb_queues *queues)
{
    struct xb_queue *const end = queues->items + queues->count;
    int64_t taken[XB_MAX_GPUS] = {0};

    for (const struct xb_queue *queue = queues->items; queue < end; queue++)
        if (xb_is_load(queue))
            taken[xb_queue_gpu(queue)->physical] += queue->jobs[0]->sub_executors;
    for (struct xb_queue *queue = queues->items; queue < end; queue++)
        queue->is_gpu_full =
            taken[xb_queue_gpu(queue)->physical] >= xb_queue_gpu(queue)->compute_units;
}

static xb_status allocate_tables(struct xb_queue *queue, struct load_work *work, xb_error *error)
{
    struct xb_load_arguments *arguments = &work->launch.arguments;
    const size_t blocks = work->launch.blocks;
    const size_t page_bytes = sizeof *work->page + blocks * sizeof *work->page->started;
    void *data = NULL;

    work->records = xb_arena_alloc(&queue->arena, blocks, sizeof *work->records);
    if (!work->records)
        return XB_OUT_OF_MEMORY(error);
    XB_TRY(xb_queue_allocate(queue, XB_MEMORY_PINNED_COHERENT, page_bytes, &data, error));
    work->page = memset(data, 0, page_bytes);
    arguments->signal = &work->page->signal;
    arguments->started = work->page->started;
    XB_TRY(
        xb_queue_allocate(queue, XB_MEMORY_DEVICE, blocks * sizeof *work->records, &data, error));
    arguments->records = data;
    XB_TRY(xb_queue_allocate(queue, XB_MEMORY_DEVICE, sizeof *arguments->relay, &data, error));
    arguments->relay = data;
    return xb_device_copy(queue->backend, queue->gpu, data, &(uint32_t){0}, sizeof(uint32_t),
                          error);
}

static xb_status open_queue(struct xb_queue *queue, xb_error *error)
{
    const struct xb_job *job = queue->jobs[0];
    const struct xb_gpu *gpu = xb_queue_gpu(queue);
    const uint64_t items = job->bytes / XB_LOAD_ITEM_BYTES;
    const uint64_t workers = (uint64_t)job->sub_executors * XB_MEMORY_WORKERS;
    const double tick_ns = xb_vendor_tick_ns(gpu, queue->params->tuning);
    struct load_work *work = queue->work;

    queue->uses_events = false;
    work->tick_ns = tick_ns;
    work->launch = (struct xb_load_launch){
        .arguments = {.data = job->sources[0].data,
                      .items = items < workers ? items : items - items % workers,
                      .timeout_ticks = (uint64_t)((double)queue->params->timeout_ns / tick_ns),
                      .factor = 1,
                      .computes = xb_computes(job->op, &job->options)},
        .blocks = job->sub_executors,
        .shared_bytes = (uint32_t)gpu->shared_bytes_per_block - XB_STREAM_OWN_SHARED_BYTES,
    };
    if (job->work.parameters[XB_LOAD_IS_ALONE])
        work->launch.arguments.duration_ticks =
            (uint64_t)ceil(job->options.load.duration_ms * 1e6 * job->passes / tick_ns);
    XB_TRY(allocate_tables(queue, work, error));
    return xb_rt_status(xb_launch_load(&work->launch, true, NULL), "loading the kernel", error);
}

static xb_status reset(struct xb_queue *queue, xb_error *error)
{
    struct load_work *work = queue->work;

    (void)error;
    work->launch.arguments.epoch += XB_LOAD_STOPPED;
    work->clock_mhz = xb_vendor_state(queue->backend->vendor, xb_queue_gpu(queue), false).clock_mhz;
    queue->awaits_stop = !queue->jobs[0]->work.parameters[XB_LOAD_IS_ALONE];
    return XB_OK;
}

static xb_status enqueue(const struct xb_queue *queue, xb_error *error)
{
    const struct load_work *work = queue->work;

    if (queue->backend->launches_block)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "a load must run while the host goes on, but a tool or variable serialises "
                       "launches");
    return xb_rt_status(xb_launch_load(&work->launch, false, queue->stream), "launching the kernel",
                        error);
}

static uint32_t count_started(const struct load_work *work)
{
    uint32_t count = 0;

    for (uint32_t b = 0; b < work->launch.blocks; b++)
        count += __atomic_load_n(&work->page->started[b], __ATOMIC_ACQUIRE) ==
                 work->launch.arguments.epoch;
    return count;
}

xb_status xb_load_start(struct xb_queue *queue, xb_error *error)
{
    const struct load_work *work = queue->work;
    /* On a full GPU, the last block gets its compute unit when the gate's waiter leaves it. */
    const uint32_t wanted = work->launch.blocks - queue->is_gpu_full;
    struct xb_deadline deadline = xb_deadline_start(START_TIMEOUT_NS, NULL);
    bool idle = false;

    XB_TRY(xb_device_use(queue->backend, queue->gpu, error));
    XB_TRY(xb_queue_submit(queue, error));
    for (unsigned spins = 0;; xb_relax(&spins)) {
        const bool late = xb_deadline_passed(&deadline);

        /* Only a query reveals a device that has failed, or flushes a runtime that batches. */
        XB_TRY(xb_stream_is_idle(queue->stream, &idle, error));
        if (count_started(work) >= wanted)
            return XB_OK;
        if (late)
            return XB_FAIL(
                error, XB_ERROR_TIMEOUT,
                "a load could get only %u of the %u compute units that it needs on GPU %d",
                count_started(work), work->launch.blocks, queue->gpu);
    }
}

static void set_signal(const struct xb_queue *queue, uint32_t state)
{
    const struct load_work *work = queue->work;

    __atomic_store_n(&work->page->signal, work->launch.arguments.epoch + state, __ATOMIC_RELEASE);
}

void xb_load_release(struct xb_queue *queue)
{
    set_signal(queue, XB_LOAD_RELEASED);
}

void xb_load_stop(struct xb_queue *queue)
{
    set_signal(queue, XB_LOAD_STOPPED);
    queue->awaits_stop = false;
}

static double end_ns_of(const struct load_work *work, const struct xb_load_record *record)
{
    return (double)record->marks[record->mark_count - 1].ticks * work->tick_ns;
}

/* Between two marks, a block is taken to have worked at a steady rate. */
static double rounds_at(const struct xb_load_record *record, double ticks)
{
    const struct xb_load_mark *after = record->marks + 1;

    while (after < record->marks + record->mark_count - 1 && (double)after->ticks < ticks)
        after++;

    const struct xb_load_mark *before = after - 1;
    const double fraction =
        (ticks - (double)before->ticks) / (double)XB_GREATER(after->ticks - before->ticks, 1);

    return (double)before->rounds + fraction * (double)(after->rounds - before->rounds);
}

static void count_within(const struct xb_queue *queue, struct xb_span span)
{
    const struct load_work *work = queue->work;
    struct xb_observation *seen = &queue->jobs[0]->seen;
    double rounds = 0;

    for (uint32_t b = 0; b < work->launch.blocks; b++)
        rounds += rounds_at(&work->records[b], span.end_ns / work->tick_ns) -
                  rounds_at(&work->records[b], span.start_ns / work->tick_ns);
    seen->busy = span;
    seen->counts.operations =
        (uint64_t)llround(rounds * xb_round_operations(work->launch.arguments.computes));
}

/* The next iteration reads on from there, and so not what this one has left in the cache. */
static void skip_what_was_read(struct xb_load_launch *launch, uint64_t items)
{
    launch->arguments.first_item += items - items % XB_MEMORY_WORKERS;
    launch->arguments.first_item %= launch->arguments.items;
}

static xb_status collect(struct xb_queue *queue, xb_error *error)
{
    struct load_work *work = queue->work;
    struct xb_observation *seen = &queue->jobs[0]->seen;
    struct xb_span whole = {0, INFINITY};

    XB_TRY(xb_device_copy(queue->backend, queue->gpu, work->records, work->launch.arguments.records,
                          work->launch.blocks * sizeof *work->records, error));
    for (uint32_t b = 0; b < work->launch.blocks; b++) {
        const struct xb_load_record *record = &work->records[b];

        if (count_started(work) < work->launch.blocks || record->mark_count < 2 ||
            record->mark_count > XB_LOAD_MARKS)
            return XB_FAIL(error, XB_ERROR_DEVICE, "a block of a load on GPU %d did not run",
                           queue->gpu);
        whole.end_ns = fmin(whole.end_ns, end_ns_of(work, record));
        seen->checksum += record->checksum;
        seen->checked_operations +=
            record->rounds * xb_round_operations(work->launch.arguments.computes);
    }
    count_within(queue, whole);
    skip_what_was_read(&work->launch, seen->checked_operations);
    seen->counts.clock_mhz = work->clock_mhz;
    seen->counts.throttles =
        xb_vendor_state(queue->backend->vendor, xb_queue_gpu(queue), false).throttles;
    return XB_OK;
}

void xb_load_count(struct xb_queue *queue, struct xb_span others)
{
    struct xb_observation *seen = &queue->jobs[0]->seen;
    const struct xb_span beside = {fmax(others.start_ns, 0),
                                   fmin(others.end_ns, seen->busy.end_ns)};

    if (beside.start_ns < beside.end_ns)
        count_within(queue, beside);
    /* The time that it took to stop is no part of the test. */
    seen->done_ns = seen->busy.end_ns;
}

static struct xb_sub_executor_record record(const struct xb_queue *queue, const struct xb_job *job,
                                            uint32_t sub_executor)
{
    const struct load_work *work = queue->work;

    return (struct xb_sub_executor_record){.interleaved = true,
                                           .unit = (int)work->records[sub_executor].unit,
                                           .slot = (int)sub_executor,
                                           .busy = job->seen.busy};
}

const struct xb_queue_type xb_load_queue = {
    .work_bytes = sizeof(struct load_work),
    .open = open_queue,
    .reset = reset,
    .enqueue = enqueue,
    .collect = collect,
    .record = record,
};
