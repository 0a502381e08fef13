/* Notes on figures that may mislead. */
#include "plugins/gpu/runner/runner.h"

/* A time of fewer clock steps than this is uncertain by more than a few percent. */
enum { MIN_CLOCK_STEPS = 25 };

/* What a test asks of one physical GPU. */
struct load {
    int gpu; /* one of the logical GPUs that map to it */
    int64_t streams;
    int64_t blocks;
};

static void add_queue(struct load *load, const struct xb_queue *queue)
{
    const bool by_block = queue->params->tuning->sub_executor_type == XB_SUB_EXECUTOR_BLOCK;
    const struct xb_job *first = queue->jobs[0];
    const bool has_all_streams =
        xb_executor_has(first->executor.kind, XB_CAP_STREAMS) && !queue->type->per_sub_executor;

    if (load->streams == 0)
        load->gpu = queue->gpu;
    load->streams += has_all_streams ? first->sub_executors : 1;
    /* Blocks of one tile each are meant to take turns. */
    for (size_t j = 0; j < queue->job_count && queue->type != &xb_tile_queue; j++) {
        const enum xb_executor_kind kind = queue->jobs[j]->executor.kind;

        /* Bulk copies ignore the setting that makes each sub-executor a warp. */
        if (xb_executor_has(kind, XB_CAP_BLOCKS) &&
            (by_block || xb_executor_has(kind, XB_CAP_BULK)))
            load->blocks += queue->jobs[j]->sub_executors;
    }
}

static void note_hardware_queues(const struct xb_backend *backend, const struct load *load,
                                 struct xb_notes *notes)
{
    const int64_t queues =
        xb_vendor_hardware_queues(backend->vendor, &backend->gpus.gpus[load->gpu]);

    if (load->streams > queues)
        xb_note(notes,
                "GPU %d has more streams than the %lld hardware queues that they can count on, so "
                "some may take turns; raise %s",
                load->gpu, (long long)queues, RT_HARDWARE_QUEUES_VARIABLE);
}

static void note_pulled_copy(const struct xb_gpu_set *gpus, const struct xb_job *job,
                             const struct xb_runner_params *params)
{
    const struct xb_region *from = &job->sources[0];

    if (params->tuning->hsa_dma || job->executor.sub_index != XB_NO_SUB_INDEX ||
        !xb_vendor_pull_caveat() || !xb_memory_on_gpu(from->memory.kind) ||
        xb_region_is_on(gpus, from, job->executor.index))
        return;
    for (uint32_t d = 0; d < job->destination_count; d++)
        if (xb_memory_on_gpu(job->destinations[d].memory.kind))
            xb_note(params->notes, "%s", xb_vendor_pull_caveat());
}

static void note_foreign_copy(const struct xb_gpu_set *gpus, struct xb_job *job,
                              struct xb_notes *notes)
{
    for (uint32_t e = 0; e < xb_job_endpoint_count(job); e++)
        if (xb_region_is_on(gpus, xb_job_endpoint(job, e), job->executor.index))
            return;
    xb_note(notes,
            "%c%d copies between memories that are not its own, for which the runtime may "
            "use another GPU's engines, and run such copies in turn",
            xb_executor_class(job->executor.kind)->letter, job->executor.index);
}

static void note_same_card(const struct xb_gpu_set *gpus, struct xb_job *job,
                           struct xb_notes *notes)
{
    for (uint32_t e = 0; e < xb_job_endpoint_count(job); e++) {
        const struct xb_memory memory = xb_job_endpoint(job, e)->memory;

        if (memory.index != job->executor.index &&
            xb_region_is_on(gpus, xb_job_endpoint(job, e), job->executor.index))
            xb_note(notes, "XB_GPU_MAP puts both ends of a transfer on one physical GPU, so its "
                           "figure says nothing about any link");
    }
}

void xb_note_load(const struct xb_queues *queues)
{
    const struct xb_gpu_set *gpus = &queues->items[0].backend->gpus;
    const struct xb_runner_params *params = queues->items[0].params;
    struct load loads[XB_MAX_GPUS] = {0};

    for (size_t q = 0; q < queues->count; q++)
        add_queue(&loads[xb_queue_gpu(&queues->items[q])->physical], &queues->items[q]);
    for (int d = 0; d < XB_MAX_GPUS; d++)
        if (loads[d].streams > 1)
            note_hardware_queues(queues->items[0].backend, &loads[d], params->notes);
    for (size_t j = 0; j < params->job_count; j++) {
        struct xb_job *job = params->jobs[j];
        const struct xb_gpu *gpu = &gpus->gpus[job->executor.index];
        const struct load *load = &loads[gpu->physical];

        note_same_card(gpus, job, params->notes);
        if (xb_executor_has(job->executor.kind, XB_CAP_DMA)) {
            note_pulled_copy(gpus, job, params);
            note_foreign_copy(gpus, job, params->notes);
        }
        if (load->blocks > gpu->compute_units)
            xb_note(params->notes,
                    "GPU %d has more blocks than its %d compute units, so some share or take turns",
                    load->gpu, gpu->compute_units);
    }
}

void xb_note_coarse_clock(const struct xb_queue *queue)
{
    const double step_ns =
        (double)xb_device_of(queue->backend, queue->gpu)->clock_step_ticks * queue->anchor.tick_ns;

    for (size_t j = 0; j < queue->job_count; j++)
        if (xb_executor_has(queue->jobs[j]->executor.kind, XB_CAP_BLOCKS) &&
            queue->jobs[j]->op != XB_OP_LAUNCH && queue->type != &xb_blocks_queue &&
            xb_span_ns(queue->jobs[j]->seen.busy) < MIN_CLOCK_STEPS * step_ns)
            xb_note(queue->params->notes,
                    "GPU %d's clock steps by %.0f ns, which is coarse for so brief a kernel: use "
                    "sub-iterations",
                    queue->gpu, step_ns);
}
