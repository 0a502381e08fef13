/* The queue of the stream kernel: one launch, its tables on the device, and its records. */
#include <string.h>

#include "plugins/gpu/runner/kernel_choice.h"

/* The limit for one launch. Each slot takes device memory, and a record in pinned host memory. */
enum { MAX_SLOTS = 1 << 22 };

struct kernel_work {
    struct xb_stream_launch launch;
    struct xb_kernel_job *jobs; /* the host's copies of the tables */
    struct xb_kernel_slot *slots;
    uint32_t *first_sub_executor; /* where each job starts in `slot_of` */
    uint32_t *slot_of;            /* each sub-executor's slot, job after job */
};

static xb_status upload_jobs(const struct xb_queue *queue, xb_error *error)
{
    const struct kernel_work *work = queue->work;

    return xb_device_copy(queue->backend, queue->gpu, work->launch.arguments.jobs, work->jobs,
                          queue->job_count * sizeof *work->jobs, error);
}

static xb_status reset(struct xb_queue *queue, xb_error *error)
{
    const struct kernel_work *work = queue->work;
    const struct xb_stream_arguments *arguments = &work->launch.arguments;
    bool is_stale = work->launch.form == XB_DUPLEX;

    /* A block that does not run must not pass with the record of an earlier iteration. */
    memset(arguments->records, 0, arguments->slot_count * sizeof *arguments->records);
    for (size_t j = 0; j < queue->job_count; j++) {
        if (queue->jobs[j]->buffers > 1) {
            xb_update_kernel_pointers(&work->jobs[j], queue->jobs[j], 0);
            is_stale = true;
        }
    }
    return is_stale ? upload_jobs(queue, error) : XB_OK;
}

static xb_status enqueue(const struct xb_queue *queue, xb_error *error)
{
    const struct kernel_work *work = queue->work;

    return xb_rt_status(xb_launch_stream(&work->launch, queue->stream), "launching the kernel",
                        error);
}

static xb_status collect(struct xb_queue *queue, xb_error *error)
{
    struct kernel_work *work = queue->work;

    xb_align_kernel_records(queue, work->launch.arguments.records,
                            work->launch.arguments.slot_count);
    for (uint32_t s = 0; s < work->launch.arguments.slot_count; s++) {
        const struct xb_kernel_record *record = &work->launch.arguments.records[s];
        struct xb_observation *seen = &queue->jobs[work->slots[s].job]->seen;

        if (record->end_tick == 0)
            return XB_FAIL(error, XB_ERROR_DEVICE, "block %u of a launch on GPU %d did not run%s",
                           s, queue->gpu,
                           work->launch.arguments.xcc_copies > 1 ? ": its XCC was dealt none" : "");
        seen->busy =
            xb_span_hull(seen->busy, xb_queue_span(queue, record->start_tick, record->end_tick));
        seen->checksum += record->checksum;
    }
    for (size_t j = 0; j < queue->job_count && !queue->backend->gpus.sim_ignores_kernels; j++)
        if (work->jobs[j].to_upload != 0)
            queue->jobs[j]->seen.leader = queue->jobs[1 - j];
    return XB_OK;
}

static size_t index_of(const struct xb_queue *queue, const struct xb_job *job)
{
    size_t j = 0;

    while (queue->jobs[j] != job)
        j++;
    return j;
}

static void describe(const struct xb_queue *queue, const struct xb_job *job, char *text,
                     size_t size)
{
    const struct kernel_work *work = queue->work;

    xb_describe_kernel(queue, &work->launch, &work->jobs[index_of(queue, job)], text, size);
}

static struct xb_sub_executor_record record(const struct xb_queue *queue, const struct xb_job *job,
                                            uint32_t sub_executor)
{
    const struct kernel_work *work = queue->work;
    const size_t j = index_of(queue, job);
    const uint32_t slot = work->slot_of[work->first_sub_executor[j] + sub_executor];
    const struct xb_kernel_record *record = &work->launch.arguments.records[slot];

    return (struct xb_sub_executor_record){
        .part = xb_split(job->bytes, work->jobs[j].split_unit, job->sub_executors, sub_executor),
        .interleaved = work->jobs[j].schedule != XB_SCHEDULE_CONTIGUOUS,
        .unit = (int)record->unit,
        .slot = (int)slot,
        .busy = xb_queue_span(queue, record->start_tick, record->end_tick),
    };
}

static xb_status build_tables(struct xb_queue *queue, struct kernel_work *work, xb_error *error)
{
    uint64_t count = 0;

    work->jobs = xb_arena_alloc(&queue->arena, queue->job_count, sizeof *work->jobs);
    work->first_sub_executor =
        xb_arena_alloc(&queue->arena, queue->job_count, sizeof *work->first_sub_executor);
    if (!work->jobs || !work->first_sub_executor)
        return XB_OUT_OF_MEMORY(error);
    for (size_t j = 0; j < queue->job_count; j++) {
        work->first_sub_executor[j] = (uint32_t)count;
        count += queue->jobs[j]->sub_executors;
    }
    if (count == 0 || count > MAX_SLOTS)
        return XB_FAIL(error, XB_ERROR_INPUT, "a launch on GPU %d can have 1 to %d blocks",
                       queue->gpu, MAX_SLOTS);
    work->slots = xb_arena_alloc(&queue->arena, count, sizeof *work->slots);
    work->slot_of = xb_arena_alloc(&queue->arena, count, sizeof *work->slot_of);
    if (!work->slots || !work->slot_of)
        return XB_OUT_OF_MEMORY(error);
    xb_choose_kernel(queue, XB_AS_GUESSED, &work->launch, work->jobs);
    xb_assign_slots(queue, work->slots, (uint32_t)count);
    for (uint32_t s = 0; s < count; s++)
        work->slot_of[work->first_sub_executor[work->slots[s].job] + work->slots[s].sub_executor] =
            s;
    return XB_OK;
}

static xb_status upload_tables(struct xb_queue *queue, struct kernel_work *work, xb_error *error)
{
    struct xb_stream_arguments *arguments = &work->launch.arguments;
    const size_t job_bytes = queue->job_count * sizeof *work->jobs;
    const size_t slot_bytes = arguments->slot_count * sizeof *work->slots;
    void *data = NULL;

    XB_TRY(xb_queue_allocate(queue, XB_MEMORY_DEVICE, job_bytes, &data, error));
    arguments->jobs = data;
    XB_TRY(xb_queue_allocate(queue, XB_MEMORY_DEVICE, slot_bytes, &data, error));
    arguments->slots = data;
    XB_TRY(xb_queue_allocate(queue, XB_MEMORY_PINNED_COHERENT,
                             arguments->slot_count * sizeof *arguments->records, &data, error));
    arguments->records = data;
    return xb_device_copy(queue->backend, queue->gpu, arguments->slots, work->slots, slot_bytes,
                          error);
}

static xb_status open_queue(struct xb_queue *queue, xb_error *error)
{
    struct kernel_work *work = queue->work;
    enum xb_kernel_variation variation;

    XB_TRY(build_tables(queue, work, error));
    XB_TRY(upload_tables(queue, work, error));

    const struct xb_stream_launch guess = work->launch;

    XB_TRY(xb_find_best_variation(queue, &guess, work->jobs, &variation, error));
    if (variation != XB_AS_GUESSED) {
        xb_choose_kernel(queue, variation, &work->launch, work->jobs);
        work->launch.arguments = guess.arguments;
    }
    XB_TRY(upload_jobs(queue, error));
    return xb_rt_status(xb_load_stream(&work->launch), "loading the kernel", error);
}

const struct xb_queue_type xb_kernel_queue = {
    .work_bytes = sizeof(struct kernel_work),
    .open = open_queue,
    .reset = reset,
    .enqueue = enqueue,
    .collect = collect,
    .describe = describe,
    .record = record,
};
