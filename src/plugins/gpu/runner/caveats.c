#include <stdlib.h>

#include "plugins/gpu/runner/runner.h"

/* A time of fewer clock steps than this is uncertain by more than a few percent. */
enum { MIN_CLOCK_STEPS = 25 };

/* What a test asks of one physical GPU. */
struct load {
    int gpu; /* one of the logical GPUs that map to it */
    bool used;
    int64_t streams;
    int64_t blocks;
};

static void add_job(struct load *loads, const struct xb_backend *backend, const struct xb_job *job,
                    const struct xb_tuning *tuning)
{
    const struct xb_gpu *gpus = backend->gpus.gpus;
    struct load *own = &loads[gpus[job->executor.index].physical];

    /* Bulk copies ignore the setting that makes each sub-executor a warp. */
    if (xb_executor_has(job->executor.kind, XB_CAP_BLOCKS) &&
        (xb_executor_has(job->executor.kind, XB_CAP_BULK) ||
         tuning->sub_executor_type == XB_SUB_EXECUTOR_BLOCK))
        own->blocks += job->sub_executors;
}

static void measure_loads(const struct xb_queues *queues, struct load *loads)
{
    const struct xb_backend *backend = queues->items[0].backend;
    const struct xb_runner_params *params = queues->items[0].params;

    for (size_t q = 0; q < queues->count; q++) {
        struct load *load = &loads[backend->gpus.gpus[queues->items[q].gpu].physical];

        load->gpu = load->used ? load->gpu : queues->items[q].gpu;
        load->used = true;
        load->streams++;
    }
    for (size_t j = 0; j < params->job_count; j++)
        add_job(loads, backend, params->jobs[j], params->tuning);
}

static void note_hardware_queues(const struct load *load, struct xb_notes *notes)
{
    const char *variable = NULL;
    int64_t hardware_queues = xb_vendor_hardware_queues(&variable);
    const char *given = getenv(variable);
    xb_error ignored;

    if (given)
        (void)xb_parse_integer(given, &hardware_queues, &ignored);
    if (load->streams > hardware_queues)
        xb_note(notes,
                "GPU %d has more streams than its %lld hardware queues, so some take turns; "
                "%s sets that number",
                load->gpu, (long long)hardware_queues, variable);
}

static void note_runtime_copy(const struct xb_backend *backend, const struct xb_job *job,
                              const struct xb_runner_params *params)
{
    const struct xb_memory from = job->sources[0].memory;
    const int gpu = job->executor.index;

    if (params->tuning->hsa_dma || job->executor.sub_index != XB_NO_SUB_INDEX)
        return;
    for (uint32_t d = 0; d < job->destination_count; d++) {
        const struct xb_memory to = job->destinations[d].memory;
        const char *caveat =
            xb_vendor_copy_caveat(xb_region_is_on(backend, &job->sources[0], gpu),
                                  xb_region_is_on(backend, &job->destinations[d], gpu));

        if (caveat && xb_memory_on_gpu(from.kind) && xb_memory_on_gpu(to.kind))
            xb_note(params->notes, "%s", caveat);
    }
}

static void note_foreign_copy(const struct xb_backend *backend, struct xb_job *job,
                              struct xb_notes *notes)
{
    for (uint32_t e = 0; e < xb_job_endpoint_count(job); e++)
        if (xb_region_is_on(backend, xb_job_endpoint(job, e), job->executor.index))
            return;
    xb_note(notes,
            "%c%d copies between memories that are not its own, for which the runtime may "
            "use another GPU's engines, and run such copies in turn",
            xb_executor_class(job->executor.kind)->letter, job->executor.index);
}

static void note_same_card(const struct xb_backend *backend, struct xb_job *job,
                           struct xb_notes *notes)
{
    for (uint32_t e = 0; e < xb_job_endpoint_count(job); e++) {
        const struct xb_memory memory = xb_job_endpoint(job, e)->memory;

        if (memory.index != job->executor.index &&
            xb_region_is_on(backend, xb_job_endpoint(job, e), job->executor.index))
            xb_note(notes, "XB_GPU_MAP puts both ends of a transfer on one physical GPU, so its "
                           "figure says nothing about any link");
    }
}

void xb_note_load(const struct xb_queues *queues)
{
    const struct xb_backend *backend = queues->items[0].backend;
    const struct xb_runner_params *params = queues->items[0].params;
    struct load loads[XB_MAX_GPUS] = {0};

    measure_loads(queues, loads);
    for (size_t j = 0; j < params->job_count; j++) {
        struct xb_job *job = params->jobs[j];
        const struct xb_gpu *gpu = &backend->gpus.gpus[job->executor.index];
        const struct load *load = &loads[gpu->physical];

        note_hardware_queues(load, params->notes);
        note_same_card(backend, job, params->notes);
        if (xb_executor_has(job->executor.kind, XB_CAP_DMA)) {
            note_runtime_copy(backend, job, params);
            note_foreign_copy(backend, job, params->notes);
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
            queue->jobs[j]->op != XB_OP_LAUNCH &&
            xb_span_ns(queue->jobs[j]->seen.busy) < MIN_CLOCK_STEPS * step_ns)
            xb_note(queue->params->notes,
                    "GPU %d's clock steps by %.0f ns, which is coarse for so brief a kernel: use "
                    "sub-iterations",
                    queue->gpu, step_ns);
}
