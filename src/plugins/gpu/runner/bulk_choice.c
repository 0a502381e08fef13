#include "plugins/gpu/runner/bulk_choice.h"

/*
 * Measured on an H100: six stages of 32 KiB beat loads and stores by 2 to 10% until nearly every SM
 * is copying. Beyond a few blocks, claiming tiles keeps them together in the DRAM's pages, and so
 * does holding one stage of all the blocks to about 1 MiB.
 */
enum { STAGES = 6, STAGE_UNIT_BYTES = 128, THREADS = 32, MOST_STRIDING_BLOCKS = 8 };
enum { SMALLEST_STAGE_BYTES = 8 << 10, LARGEST_STAGE_BYTES = 32 << 10, FRONT_BYTES = 1 << 20 };

/* Below this, filling and draining the stages costs more than they gain. */
enum { FEWEST_BYTES_A_BLOCK = 1 << 20 };

static bool is_tuned(const struct xb_tuning *tuning)
{
    return tuning->gpu_kernel != XB_AUTO || tuning->block_size != XB_AUTO ||
           tuning->unroll != XB_AUTO || tuning->word_size != XB_AUTO ||
           tuning->temporal != XB_AUTO || tuning->wave_order != XB_AUTO ||
           tuning->shared_mem_bytes != XB_AUTO || !tuning->single_team ||
           tuning->sub_executor_type != XB_SUB_EXECUTOR_BLOCK;
}

/* Uploads gain 1%. Stores to the host gain nothing, and links between GPUs were not measured. */
static bool is_local_or_upload(const struct xb_queue *queue, const struct xb_job *job)
{
    const struct xb_memory from = job->sources[0].memory;

    return xb_region_is_on(queue->backend, &job->destinations[0], queue->gpu) &&
           (xb_region_is_on(queue->backend, &job->sources[0], queue->gpu) ||
            xb_memory_on_host(from.kind));
}

bool xb_goes_in_bulk(const struct xb_queue *queue)
{
    const struct xb_gpu *gpu = &queue->backend->gpus.gpus[queue->gpu];
    uint64_t blocks = 0;

    if (queue->jobs[0]->executor.kind == XB_EXECUTOR_BULK)
        return true;
    if (!gpu->has_bulk_copies || is_tuned(queue->params->tuning))
        return false;
    for (size_t j = 0; j < queue->job_count; j++) {
        struct xb_job *job = queue->jobs[j];

        if (xb_shape_of(job->source_count, job->destination_count) != XB_SHAPE_COPY ||
            !is_local_or_upload(queue, job) ||
            job->bytes / job->sub_executors < FEWEST_BYTES_A_BLOCK)
            return false;
        blocks += job->sub_executors;
    }
    return blocks <= (uint64_t)gpu->compute_units * 3 / 4;
}

static uint32_t best_staged_bytes(const struct xb_gpu *gpu, uint32_t blocks)
{
    uint32_t stage_bytes = LARGEST_STAGE_BYTES;

    while (stage_bytes > SMALLEST_STAGE_BYTES &&
           (uint64_t)stage_bytes * blocks > FRONT_BYTES * 3 / 2)
        stage_bytes /= 2;
    return XB_LESSER(STAGES * stage_bytes,
                     (uint32_t)gpu->shared_bytes_per_block - XB_BULK_HEAD_BYTES);
}

void xb_choose_bulk_kernel(const struct xb_queue *queue, struct xb_stream_launch *launch,
                           struct xb_kernel_job *jobs)
{
    const struct xb_tuning *tuning = queue->params->tuning;
    const bool is_asked = queue->jobs[0]->executor.kind == XB_EXECUTOR_BULK;
    const struct xb_gpu *gpu = &queue->backend->gpus.gpus[queue->gpu];
    const uint32_t staged = is_asked && tuning->bulk_shared_bytes > 0
                                ? (uint32_t)tuning->bulk_shared_bytes
                                : best_staged_bytes(gpu, launch->arguments.slot_count);
    const uint32_t stage_bytes = staged / STAGES / STAGE_UNIT_BYTES * STAGE_UNIT_BYTES;

    launch->in_bulk = true;
    launch->arguments.by_warp = false;
    launch->arguments.copies = 1;
    launch->blocks = launch->arguments.slot_count;
    launch->threads = is_asked ? (uint32_t)tuning->bulk_block_size : THREADS;
    launch->shared_bytes = staged + XB_BULK_HEAD_BYTES;
    for (size_t j = 0; j < queue->job_count; j++) {
        const uint32_t members = jobs[j].members;
        /* Tickets have 32 bits. Blocks that had to wait for an SM would find nothing left to claim.
         */
        const bool claims = members > MOST_STRIDING_BLOCKS &&
                            members <= (uint32_t)gpu->compute_units &&
                            jobs[j].bytes / stage_bytes < INT32_MAX / jobs[j].passes;

        jobs[j].stages = STAGES;
        jobs[j].stage_bytes = stage_bytes;
        jobs[j].schedule = claims ? XB_SCHEDULE_CLAIMED : XB_SCHEDULE_STRIDED;
    }
}
