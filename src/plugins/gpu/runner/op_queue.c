/*
 * The queue of an op that has a kernel of its own. One launch holds one job, or all of a GPU's
 * ping-pong halves: in separate launches, the halves might not run at the same time.
 */
#include <string.h>

#include "model/transfer.h"
#include "plugins/gpu/runner/clock_stamps.h"

static xb_op_launcher *const launchers[XB_OPS] = {
    [XB_OP_ACCESS] = xb_launch_access, [XB_OP_CHASE] = xb_launch_chase,
    [XB_OP_GET] = xb_launch_get,       [XB_OP_PINGPONG] = xb_launch_pingpong,
    [XB_OP_CLOCKS] = xb_launch_clocks,
};

struct op_work {
    struct xb_op_launch launch;
    struct xb_clock_stamps stamps;
    int clock_mhz; /* before the iteration */
};

static struct xb_job *job_of_block(const struct xb_queue *queue, uint32_t block)
{
    return queue->jobs[queue->jobs[0]->op == XB_OP_PINGPONG ? block : 0];
}

static void copy_job(struct xb_op_arguments *arguments, const struct xb_job *job)
{
    arguments->op = job->op;
    arguments->passes = job->passes;
    arguments->source = job->source_count > 0 ? job->sources[0].data : NULL;
    arguments->destination = job->destination_count > 0 ? job->destinations[0].data : NULL;
    arguments->bytes = job->bytes;
    arguments->operation_bytes = job->work.operation_bytes;
    arguments->options = job->options;
    memcpy(arguments->parameters, job->work.parameters, sizeof arguments->parameters);
}

static uint64_t partner_timeout_ticks(const struct xb_queue *queue, const struct xb_job *job)
{
    const double tick_ns = xb_vendor_tick_ns(xb_queue_gpu(queue), queue->params->tuning);

    return (uint64_t)((double)job->work.partner_timeout_ns / tick_ns);
}

static struct xb_pingpong_half half_of(const struct xb_queue *queue, const struct xb_job *job)
{
    return (struct xb_pingpong_half){
        .watched = job->sources[0].data,
        .stored = job->destinations[0].data,
        .laps = (uint64_t)job->options.pingpong.laps * job->passes,
        .partner_timeout_ticks = partner_timeout_ticks(queue, job),
        .first = (uint32_t)job->work.parameters[XB_PINGPONG_FIRST],
        .stores_first = job->work.parameters[XB_PINGPONG_SERVES],
    };
}

static xb_status reset(struct xb_queue *queue, xb_error *error)
{
    struct op_work *work = queue->work;
    struct xb_op_arguments *arguments = &work->launch.arguments;

    (void)error;
    copy_job(arguments, queue->jobs[0]);
    arguments->partner_timeout_ticks = partner_timeout_ticks(queue, queue->jobs[0]);
    memset(arguments->records, 0, work->launch.blocks * sizeof *arguments->records);
    for (size_t j = 0; arguments->halves && j < queue->job_count; j++)
        arguments->halves[j] = half_of(queue, queue->jobs[j]);
    work->clock_mhz = xb_vendor_state(queue->backend->vendor, xb_queue_gpu(queue), false).clock_mhz;
    return XB_OK;
}

/* If each launch waits for its kernel to end, a half on another GPU would never start. */
static xb_status check_partners(const struct xb_queue *queue, xb_error *error)
{
    for (size_t j = 0; j < queue->job_count && queue->backend->launches_block; j++) {
        const struct xb_partner partner = queue->jobs[j]->options.pingpong.partner;

        if (partner.rank != XB_SAME_RANK ||
            (xb_executor_on(partner.executor.kind, XB_DEVICE_GPU) &&
             queue->backend->gpus.links[queue->gpu][partner.executor.index].kind != XB_LINK_SELF))
            return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                           "a ping-pong's halves must run at once, but a tool or variable "
                           "serialises launches");
    }
    return XB_OK;
}

static xb_status enqueue(const struct xb_queue *queue, xb_error *error)
{
    const struct xb_op_launch *launch = &((const struct op_work *)queue->work)->launch;

    if (launch->arguments.halves)
        XB_TRY(check_partners(queue, error));
    return xb_rt_status(launchers[launch->arguments.op](launch, false, queue->stream),
                        "launching the kernel", error);
}

static xb_status collect(struct xb_queue *queue, xb_error *error)
{
    struct op_work *work = queue->work;
    const uint32_t throttles =
        xb_vendor_state(queue->backend->vendor, xb_queue_gpu(queue), false).throttles;

    /* The stamps are to show the skew, so they are checked before the records lose it. */
    if (work->stamps.ticks)
        XB_TRY(xb_collect_clock_stamps(queue, &work->launch, &work->stamps, error));
    xb_align_op_records(queue, work->launch.arguments.records, work->launch.blocks);
    for (uint32_t b = 0; b < work->launch.blocks; b++) {
        const struct xb_op_record *record = &work->launch.arguments.records[b];
        struct xb_job *job = job_of_block(queue, b);
        struct xb_observation *seen = &job->seen;

        if (record->end_tick == 0)
            return XB_FAIL(error, XB_ERROR_DEVICE, "block %u of a launch on GPU %d did not run", b,
                           queue->gpu);
        if (record->sums.timed_out > 0)
            return XB_FAIL(error, XB_ERROR_TIMEOUT, "%s: its %s stalled: %s had no answer for %g s",
                           xb_transfer_title(job->transfer, job->name).text,
                           job->op == XB_OP_CLOCKS ? "barrier" : "ping-pong",
                           xb_executor_name(job->executor).text,
                           (double)job->work.partner_timeout_ns / XB_NS_PER_S);
        seen->busy =
            xb_span_hull(seen->busy, xb_queue_span(queue, record->start_tick, record->end_tick));
        seen->checksum += record->sums.checksum;
        seen->counts.operations += record->sums.operations;
        seen->counts.cycles = XB_GREATER(seen->counts.cycles, record->cycles);
        seen->counts.clock_mhz = work->clock_mhz;
        seen->counts.throttles = throttles;
    }
    return XB_OK;
}

static struct xb_sub_executor_record record(const struct xb_queue *queue, const struct xb_job *job,
                                            uint32_t sub_executor)
{
    const struct op_work *work = queue->work;
    uint32_t block = sub_executor;

    while (job_of_block(queue, block) != job)
        block++;

    const struct xb_op_record *record = &work->launch.arguments.records[block];

    return (struct xb_sub_executor_record){
        .interleaved = true,
        .unit = (int)record->unit,
        .slot = (int)block,
        .busy = xb_queue_span(queue, record->start_tick, record->end_tick),
    };
}

static xb_status allocate_tables(struct xb_queue *queue, struct op_work *work, xb_error *error)
{
    struct xb_op_arguments *arguments = &work->launch.arguments;
    const uint32_t blocks = work->launch.blocks;
    const size_t sum_bytes = blocks * sizeof *arguments->sums;
    const void *zeros = xb_arena_alloc(&queue->arena, sum_bytes, 1);
    void *data = NULL;

    XB_TRY(xb_queue_allocate(queue, XB_MEMORY_DEVICE, sum_bytes, &data, error));
    arguments->sums = data;
    XB_TRY(xb_queue_allocate(queue, XB_MEMORY_PINNED_COHERENT, blocks * sizeof *arguments->records,
                             &data, error));
    arguments->records = data;
    if (arguments->op == XB_OP_PINGPONG) {
        XB_TRY(xb_queue_allocate(queue, XB_MEMORY_PINNED_COHERENT,
                                 blocks * sizeof *arguments->halves, &data, error));
        arguments->halves = data;
    }
    if (arguments->op == XB_OP_CLOCKS) {
        const size_t stamp_bytes = xb_stamp_bytes(blocks, arguments);

        XB_TRY(xb_queue_allocate(queue, XB_MEMORY_DEVICE, stamp_bytes, &data, error));
        arguments->stamps = data;
        work->stamps.ticks = xb_arena_alloc(&queue->arena, stamp_bytes, 1);
    }
    if (queue->arena.failed)
        return XB_OUT_OF_MEMORY(error);
    return xb_device_copy(queue->backend, queue->gpu, arguments->sums, zeros, sum_bytes, error);
}

static xb_status open_queue(struct xb_queue *queue, xb_error *error)
{
    const struct xb_job *job = queue->jobs[0];
    const struct xb_gpu *gpu = xb_queue_gpu(queue);
    struct op_work *work = queue->work;

    if (!launchers[job->op])
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "the GPU plug-in has no kernel for the op %s",
                       xb_op_class(job->op)->name);
    if (queue->job_count > (size_t)gpu->compute_units)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "%zu ping-pong halves must run at once, but GPU %d has %d compute units",
                       queue->job_count, queue->gpu, gpu->compute_units);
    work->launch.blocks =
        job->op == XB_OP_PINGPONG ? (uint32_t)queue->job_count : job->sub_executors;
    if (job->op == XB_OP_CLOCKS)
        work->launch.blocks = (uint32_t)job->work.parameters[XB_CLOCKS_BLOCKS];
    work->launch.threads = job->work.block_threads;
    copy_job(&work->launch.arguments, job);
    XB_TRY(allocate_tables(queue, work, error));
    return xb_rt_status(launchers[job->op](&work->launch, true, NULL), "loading the kernel", error);
}

const struct xb_queue_type xb_op_queue = {
    .work_bytes = sizeof(struct op_work),
    .open = open_queue,
    .reset = reset,
    .enqueue = enqueue,
    .collect = collect,
    .record = record,
};
