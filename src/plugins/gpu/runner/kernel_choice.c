/* Choosing how the stream kernel is launched: as the settings say, and otherwise for speed. */
#include "base/random.h"
#include "base/text.h"
#include "plugins/gpu/runner/queue.h"

/*
 * Bulk copies, as measured on an H100. Six stages of 32 KiB beat loads and stores by 2 to 10%,
 * until nearly every SM is copying. With more than a few blocks, two things keep them together in
 * the DRAM's pages: claiming tiles, and holding one stage of all the blocks to about 1 MiB.
 */
enum { STAGES = 6, STAGE_UNIT_BYTES = 128, THREADS = 32, MAX_STRIDING_BLOCKS = 8 };
enum {
    SMALLEST_STAGE_BYTES = 8 << 10,
    LARGEST_STAGE_BYTES = 32 << 10,
    ALL_BLOCKS_STAGE_BYTES = 1 << 20
};

/* With less data than this, filling and draining the stages costs more than they gain. */
enum { MIN_BYTES_PER_BLOCK = 1 << 20 };

static bool is_bulk_executor(const struct xb_queue *queue)
{
    return xb_executor_has(queue->jobs[0]->executor.kind, XB_CAP_BULK);
}

/* Whether any setting asks for something that only the load-and-store kernels can do. */
static bool is_tuned(const struct xb_tuning *tuning)
{
    return tuning->gpu_kernel != XB_AUTO || tuning->block_size != XB_AUTO ||
           tuning->unroll != XB_AUTO || tuning->word_size != XB_AUTO ||
           tuning->temporal != XB_AUTO || tuning->wave_order != XB_AUTO ||
           tuning->shared_mem_bytes != XB_AUTO || !tuning->single_team ||
           tuning->sub_executor_type != XB_SUB_EXECUTOR_BLOCK;
}

/* Bulk copies speed up uploads by 1%, and downloads not at all. GPU links were not measured. */
static bool is_local_or_upload(const struct xb_queue *queue, const struct xb_job *job)
{
    const struct xb_memory from = job->sources[0].memory;

    return xb_region_is_on(&queue->backend->gpus, &job->destinations[0], queue->gpu) &&
           (xb_region_is_on(&queue->backend->gpus, &job->sources[0], queue->gpu) ||
            xb_memory_on_host(from.kind));
}

/* A bulk executor always makes bulk copies. Other kernels do if that is faster and allowed. */
static bool uses_bulk_copies(const struct xb_queue *queue)
{
    const struct xb_gpu *gpu = xb_queue_gpu(queue);
    uint64_t blocks = 0;

    if (is_bulk_executor(queue))
        return true;
    if (!gpu->has_bulk_copies || is_tuned(queue->params->tuning))
        return false;
    for (size_t j = 0; j < queue->job_count; j++) {
        struct xb_job *job = queue->jobs[j];

        if (xb_shape_of(job->source_count, job->destination_count) != XB_SHAPE_COPY ||
            !is_local_or_upload(queue, job) ||
            job->bytes / job->sub_executors < MIN_BYTES_PER_BLOCK)
            return false;
        blocks += job->sub_executors;
    }
    return blocks <= (uint64_t)gpu->compute_units * 3 / 4;
}

static uint32_t best_staged_bytes(const struct xb_gpu *gpu, uint32_t blocks)
{
    uint32_t stage_bytes = LARGEST_STAGE_BYTES;

    while (stage_bytes > SMALLEST_STAGE_BYTES &&
           (uint64_t)stage_bytes * blocks > ALL_BLOCKS_STAGE_BYTES * 3 / 2)
        stage_bytes /= 2;
    return XB_LESSER(STAGES * stage_bytes,
                     (uint32_t)gpu->shared_bytes_per_block - XB_BULK_HEAD_BYTES);
}

/* Turns a launch and its jobs, as chosen for loads and stores, into bulk copies. */
static void choose_bulk_kernel(const struct xb_queue *queue, struct xb_stream_launch *launch,
                               struct xb_kernel_job *jobs)
{
    const struct xb_tuning *tuning = queue->params->tuning;
    const bool is_explicit = is_bulk_executor(queue);
    const struct xb_gpu *gpu = xb_queue_gpu(queue);
    const uint32_t staged = is_explicit && tuning->bulk_shared_bytes > 0
                                ? (uint32_t)tuning->bulk_shared_bytes
                                : best_staged_bytes(gpu, launch->arguments.slot_count);
    const uint32_t stage_bytes = staged / STAGES / STAGE_UNIT_BYTES * STAGE_UNIT_BYTES;

    launch->in_bulk = true;
    launch->arguments.by_warp = false;
    launch->arguments.xcc_copies = 1;
    launch->blocks = launch->arguments.slot_count;
    launch->threads = is_explicit ? (uint32_t)tuning->bulk_block_size : THREADS;
    launch->shared_bytes = staged + XB_BULK_HEAD_BYTES;
    for (size_t j = 0; j < queue->job_count; j++) {
        const uint32_t sub_executors = jobs[j].sub_executors;
        /* Tickets have 32 bits. A block that waited for a free SM would find no tile to claim. */
        const bool claims = sub_executors > MAX_STRIDING_BLOCKS &&
                            sub_executors <= (uint32_t)gpu->compute_units &&
                            jobs[j].bytes / stage_bytes < INT32_MAX / jobs[j].passes;

        jobs[j].stages = STAGES;
        jobs[j].stage_bytes = stage_bytes;
        jobs[j].schedule = claims ? XB_SCHEDULE_CLAIMED : XB_SCHEDULE_STRIDED;
    }
}

/*
 * The defaults for loads and stores follow from two facts, measured on an H100. While blocks are
 * few, or memory is across a link, a block's rate depends on the bytes that it has in flight. That
 * calls for the largest block, the widest access and a deep unroll. Once the blocks can saturate
 * the GPU's own memory, they must advance through it together. So they claim tiles, and more blocks
 * get smaller tiles.
 */
enum { DEFAULT_THREADS = 1024, DEFAULT_WORD_SIZE = 4, DEEP_UNROLL = 8 };

enum { MANY_WAVES = 64, LARGEST_ROUND_BYTES = 1024 * 32 * 16 };

static uint32_t given_or(int64_t given, uint32_t otherwise)
{
    return given == XB_AUTO ? otherwise : (uint32_t)given;
}

static bool is_local(const struct xb_queue *queue, struct xb_job *job)
{
    for (uint32_t e = 0; e < xb_job_endpoint_count(job); e++)
        if (!xb_region_is_on(&queue->backend->gpus, xb_job_endpoint(job, e), queue->gpu))
            return false;
    return true;
}

static enum xb_schedule choose_schedule(const struct xb_queue *queue, struct xb_job *job)
{
    const struct xb_tuning *tuning = queue->params->tuning;
    const uint32_t units = (uint32_t)xb_queue_gpu(queue)->compute_units;

    if (!tuning->single_team)
        return XB_SCHEDULE_CONTIGUOUS;
    if (tuning->wave_order != XB_AUTO || tuning->sub_executor_type == XB_SUB_EXECUTOR_WARP)
        return XB_SCHEDULE_STRIDED;
    /* Tickets have 32 bits, and a round may be as small as one word a thread. */
    if (job->bytes / XB_WORD_BYTES / given_or(tuning->block_size, DEFAULT_THREADS) >=
        INT32_MAX / job->passes)
        return XB_SCHEDULE_STRIDED;
    /* With less than a round for each block, blocks would run different passes at the same time. */
    if (job->passes > 1 && job->bytes / job->sub_executors < LARGEST_ROUND_BYTES)
        return XB_SCHEDULE_STRIDED;
    /* Blocks that outnumber compute units start as others end, which balances the load too. */
    return is_local(queue, job) && job->sub_executors > units / 3 && job->sub_executors <= units
               ? XB_SCHEDULE_CLAIMED
               : XB_SCHEDULE_STRIDED;
}

static uint32_t best_unroll(const struct xb_queue *queue, struct xb_job *planned,
                            const struct xb_kernel_job *job)
{
    const uint32_t units = (uint32_t)xb_queue_gpu(queue)->compute_units;
    const bool reads_and_writes = job->source_count > 0 && job->destination_count > 0;

    if (job->schedule == XB_SCHEDULE_CLAIMED && job->sub_executors > units * 3 / 4)
        return reads_and_writes ? 2 : 4;
    if (is_local(queue, planned) && job->sub_executors > units / 6)
        return 4;
    /* The general loop holds two batches in registers, so it can unroll only half as far. */
    return job->shape == XB_SHAPE_SUM ? DEEP_UNROLL / 2 : DEEP_UNROLL;
}

static enum xb_shape choose_loop(const struct xb_tuning *tuning, const struct xb_job *job)
{
    const enum xb_shape shape = xb_shape_of(job->source_count, job->destination_count);
    const bool general = tuning->gpu_kernel == XB_KERNEL_GENERAL && shape != XB_SHAPE_READ;

    return general || shape == XB_SHAPE_BROADCAST ? XB_SHAPE_SUM : shape;
}

void xb_update_kernel_pointers(struct xb_kernel_job *made, const struct xb_job *job)
{
    for (uint32_t s = 0; s < job->source_count; s++)
        made->sources[s] = job->sources[s].data;
    for (uint32_t d = 0; d < job->destination_count; d++)
        made->destinations[d] = job->destinations[d].data;
}

static struct xb_kernel_job kernel_job(const struct xb_queue *queue, struct xb_job *job)
{
    const struct xb_tuning *tuning = queue->params->tuning;
    struct xb_kernel_job made = {
        .bytes = job->bytes,
        .split_unit = (uint64_t)tuning->block_bytes,
        .slot_stride = job->slot_stride,
        .rotation_bytes = xb_job_slots(job) * job->slot_stride,
        .source_count = job->source_count,
        .destination_count = job->destination_count,
        .sub_executors = job->sub_executors,
        .passes = job->passes,
        .fill_word = job->fill_word,
        .shape = (uint8_t)choose_loop(tuning, job),
        .schedule = (uint8_t)choose_schedule(queue, job),
        .wave_order = (uint8_t)given_or(tuning->wave_order, XB_WAVE_UWC),
        .temporal = (uint8_t)given_or(tuning->temporal, 0),
    };

    if (job->options.stream.pace_gb_per_s > 0) {
        const double tick_ns = xb_vendor_tick_ns(xb_queue_gpu(queue), tuning);

        made.pace_ticks = (float)(1 / (job->options.stream.pace_gb_per_s * tick_ns));
        made.schedule = XB_SCHEDULE_STRIDED;
        made.wave_order = XB_WAVE_UWC;
    }
    xb_update_kernel_pointers(&made, job);
    return made;
}

void xb_choose_kernel(const struct xb_queue *queue, struct xb_stream_launch *launch,
                      struct xb_kernel_job *jobs)
{
    const struct xb_tuning *tuning = queue->params->tuning;
    const struct xb_gpu *gpu = xb_queue_gpu(queue);
    const bool by_warp = tuning->sub_executor_type == XB_SUB_EXECUTOR_WARP;
    uint32_t deepest = 1;
    uint32_t ceiling = DEEP_UNROLL;
    uint32_t slots = 0;
    bool plain = true;

    for (size_t j = 0; j < queue->job_count; j++) {
        jobs[j] = kernel_job(queue, queue->jobs[j]);
        slots += jobs[j].sub_executors;
        plain &= jobs[j].shape == jobs[0].shape && jobs[j].wave_order == XB_WAVE_UWC &&
                 jobs[j].temporal == 0;
        deepest = XB_GREATER(deepest, best_unroll(queue, queue->jobs[j], &jobs[j]));
        ceiling = jobs[j].shape == XB_SHAPE_SUM ? DEEP_UNROLL / 2 : ceiling;
    }

    /*
     * Brief blocks spend much of their time starting and fencing. At half the size, two fit on a
     * compute unit and hide that time for each other.
     */
    const bool are_brief = !by_warp && slots > MANY_WAVES * (uint32_t)gpu->compute_units;
    const uint32_t threads =
        given_or(tuning->block_size, are_brief ? DEFAULT_THREADS / 2 : DEFAULT_THREADS);
    const uint32_t slots_per_block = by_warp ? threads / (uint32_t)gpu->warp_threads : 1;
    const uint32_t xcc_copies = tuning->xcc_filter ? (uint32_t)XB_GREATER(gpu->xcc_count, 1) : 1;

    *launch = (struct xb_stream_launch){
        .arguments = {.slot_count = slots, .xcc_copies = xcc_copies, .by_warp = by_warp},
        .blocks = (slots + slots_per_block - 1) / slots_per_block * xcc_copies,
        .threads = threads,
        .shared_bytes =
            given_or(tuning->shared_mem_bytes, (uint32_t)xb_vendor_reserved_shared_bytes(gpu)),
        .word_size = given_or(tuning->word_size, DEFAULT_WORD_SIZE),
        .unroll = given_or(tuning->unroll, XB_LESSER(deepest, ceiling)),
        .plain = plain,
        .shape = jobs[0].shape,
        .paced = jobs[0].pace_ticks > 0,
    };
    if (launch->paced) {
        launch->word_size = DEFAULT_WORD_SIZE;
        launch->unroll = XB_PACED_UNROLL;
    } else if (uses_bulk_copies(queue)) {
        choose_bulk_kernel(queue, launch, jobs);
    }
}

void xb_describe_kernel(const struct xb_stream_launch *launch, const struct xb_kernel_job *job,
                        char *text, size_t size)
{
    static const char *const schedules[] = {
        [XB_SCHEDULE_STRIDED] = "strided ",
        [XB_SCHEDULE_CONTIGUOUS] = "contiguous ",
        [XB_SCHEDULE_CLAIMED] = "claimed tiles",
    };
    static const char *const orders[] = {"uwc", "ucw", "wuc", "wcu", "cuw", "cwu"};
    static const char *const temporals[] = {"", ", streaming loads", ", streaming stores",
                                            ", streaming loads and stores"};
    char shared[64] = "";

    if (launch->in_bulk) {
        xb_format(text, size, "bulk copy, %u threads, %u x %s stages, %s", launch->threads,
                  job->stages, xb_size_words(job->stage_bytes).text,
                  job->schedule == XB_SCHEDULE_CLAIMED ? schedules[job->schedule] : "strided");
        return;
    }
    if (launch->shared_bytes > 0)
        xb_format(shared, sizeof shared, ", %u B shared", launch->shared_bytes);
    xb_format(text, size, "%s%s, %u threads x %u x %u B, %s%s%s%s%s%s",
              launch->paced ? "paced " : "", xb_shape_name((enum xb_shape)job->shape),
              launch->threads, launch->unroll, launch->word_size * XB_WORD_BYTES,
              schedules[job->schedule],
              job->schedule == XB_SCHEDULE_CLAIMED ? "" : orders[job->wave_order],
              launch->arguments.by_warp ? ", a warp a sub-executor" : "",
              launch->arguments.xcc_copies > 1 ? ", filtered by XCC" : "", temporals[job->temporal],
              shared);
}

static void shuffle(struct xb_kernel_slot *slots, uint32_t count, uint64_t seed)
{
    for (uint32_t left = count; left > 1; left--) {
        const uint64_t other = xb_random_below(&seed, left);
        const struct xb_kernel_slot moved = slots[left - 1];

        slots[left - 1] = slots[other];
        slots[other] = moved;
    }
}

/* The die is the sub-index, else the table's entry for the first destination, else a random one. */
static uint32_t choose_xcc(const struct xb_queue *queue, const struct xb_job *job, uint64_t *seed)
{
    const struct xb_gpu_set *gpus = &queue->backend->gpus;
    const struct xb_integer_list *table = &queue->params->tuning->xcc_table;
    const struct xb_memory first = job->destinations[0].memory;

    if (job->executor.sub_index != XB_NO_SUB_INDEX)
        return (uint32_t)job->executor.sub_index;
    if (table->count > 0 && job->destination_count > 0 && xb_memory_on_gpu(first.kind))
        return (uint32_t)table->items[queue->gpu * gpus->count + first.index];
    return (uint32_t)xb_random_below(seed, (uint64_t)gpus->gpus[queue->gpu].xcc_count);
}

void xb_assign_slots(const struct xb_queue *queue, struct xb_kernel_slot *slots,
                     uint32_t slot_count)
{
    const struct xb_tuning *tuning = queue->params->tuning;
    const int64_t order = is_bulk_executor(queue) ? tuning->bulk_block_order : tuning->block_order;
    /* In each round, every job gets up to this many slots. */
    const uint32_t run = order == XB_ORDER_INTERLEAVED ? 1 : slot_count;
    uint32_t assigned = 0;
    uint64_t xcc_seed = (uint64_t)tuning->seed;

    for (uint32_t first = 0; assigned < slot_count; first += run)
        for (uint32_t j = 0; j < queue->job_count; j++)
            for (uint32_t r = first; r < XB_LESSER(first + run, queue->jobs[j]->sub_executors); r++)
                slots[assigned++] = (struct xb_kernel_slot){.job = j, .sub_executor = r};
    if (order == XB_ORDER_RANDOM)
        shuffle(slots, slot_count, (uint64_t)tuning->seed);
    if (tuning->xcc_filter && xb_queue_gpu(queue)->xcc_count > 1)
        for (uint32_t s = 0; s < slot_count; s++)
            slots[s].xcc = choose_xcc(queue, queue->jobs[slots[s].job], &xcc_seed);
}
