#include "plugins/gpu/runner/kernel_choice.h"

#include "base/text.h"

enum xb_occupancy xb_occupancy_of(const struct xb_queue *queue, uint64_t blocks)
{
    const uint64_t units = (uint64_t)xb_queue_gpu(queue)->compute_units;

    return (blocks > units / 6) + (blocks > units / 3) + (blocks > units * 3 / 4) +
           (blocks > units);
}

bool xb_kernel_choice_is_free(const struct xb_queue *queue)
{
    const struct xb_tuning *tuning = queue->params->tuning;
    const unsigned features = queue->backend->gpus.features;
    const bool is_confined = (tuning->xcc_filter && (features & XB_FEATURE_XCC)) ||
                             (tuning->cu_mask.count > 0 && (features & XB_FEATURE_CU_MASK));

    return !xb_is_bulk_executor(queue) && !xb_shapes_kernel(tuning) && !is_confined &&
           queue->jobs[0]->options.stream.pace_gb_per_s == 0;
}

bool xb_job_is_local(const struct xb_queue *queue, struct xb_job *job)
{
    for (uint32_t e = 0; e < xb_job_endpoint_count(job); e++)
        if (!xb_region_is_on(&queue->backend->gpus, xb_job_endpoint(job, e), queue->gpu))
            return false;
    return true;
}

/* ---- Bulk copies ---- */

/*
 * The guess is what was best on an H100. Six stages of 32 KiB beat loads and stores by 2 to 10%,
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

static bool suits_bulk_copies(const struct xb_queue *queue)
{
    for (size_t j = 0; j < queue->job_count; j++) {
        const struct xb_job *job = queue->jobs[j];

        if (xb_shape_of(job->source_count, job->destination_count) != XB_SHAPE_COPY ||
            job->bytes / job->sub_executors < MIN_BYTES_PER_BLOCK)
            return false;
    }
    return xb_queue_gpu(queue)->has_bulk_copies && xb_kernel_choice_is_free(queue);
}

/* Bulk copies speed up uploads by 1%, and downloads not at all. GPU links are left to the trial. */
static bool guesses_bulk_copies(const struct xb_queue *queue, uint32_t blocks)
{
    const struct xb_gpu_set *gpus = &queue->backend->gpus;

    for (size_t j = 0; j < queue->job_count; j++) {
        const struct xb_job *job = queue->jobs[j];

        if (!xb_region_is_on(gpus, &job->destinations[0], queue->gpu) ||
            !(xb_region_is_on(gpus, &job->sources[0], queue->gpu) ||
              xb_memory_on_host(job->sources[0].memory.kind)))
            return false;
    }
    return xb_occupancy_of(queue, blocks) <= XB_UP_TO_THREE_QUARTERS;
}

static uint32_t most_staged_bytes(const struct xb_queue *queue)
{
    return (uint32_t)xb_queue_gpu(queue)->shared_bytes_per_block - XB_BULK_HEAD_BYTES;
}

static uint32_t guess_staged_bytes(const struct xb_queue *queue, uint32_t blocks)
{
    uint32_t stage_bytes = LARGEST_STAGE_BYTES;

    while (stage_bytes > SMALLEST_STAGE_BYTES &&
           (uint64_t)stage_bytes * blocks > ALL_BLOCKS_STAGE_BYTES * 3 / 2)
        stage_bytes /= 2;
    return XB_LESSER(STAGES * stage_bytes, most_staged_bytes(queue));
}

/* Turns a launch and its jobs, as guessed for loads and stores, into bulk copies. */
static bool choose_bulk_copies(const struct xb_queue *queue, enum xb_kernel_variation variation,
                               struct xb_stream_launch *launch, struct xb_kernel_job *jobs)
{
    const struct xb_tuning *tuning = queue->params->tuning;
    const bool is_explicit = xb_is_bulk_executor(queue);
    const uint32_t guessed = is_explicit && tuning->bulk_shared_bytes > 0
                                 ? (uint32_t)tuning->bulk_shared_bytes
                                 : guess_staged_bytes(queue, launch->arguments.slot_count);
    uint32_t staged = guessed;
    bool other_schedule = false;

    if (variation == XB_MORE_IN_FLIGHT && 2 * guessed <= most_staged_bytes(queue))
        staged *= 2;
    if (variation == XB_LESS_IN_FLIGHT &&
        xb_occupancy_of(queue, launch->arguments.slot_count) > XB_UP_TO_A_SIXTH)
        staged /= 2;

    const uint32_t stage_bytes = staged / STAGES / STAGE_UNIT_BYTES * STAGE_UNIT_BYTES;

    launch->form = XB_IN_BULK;
    launch->arguments.by_warp = false;
    launch->arguments.xcc_copies = 1;
    launch->blocks = launch->arguments.slot_count;
    launch->threads = is_explicit ? (uint32_t)tuning->bulk_block_size : THREADS;
    launch->shared_bytes = staged + XB_BULK_HEAD_BYTES;
    for (size_t j = 0; j < queue->job_count; j++) {
        const uint32_t blocks = jobs[j].sub_executors;
        /* Tickets have 32 bits. A block that waited for a free SM would find no tile to claim. */
        const bool can_claim = blocks > MAX_STRIDING_BLOCKS &&
                               xb_occupancy_of(queue, blocks) < XB_IN_WAVES &&
                               jobs[j].bytes / stage_bytes < INT32_MAX / jobs[j].passes;

        other_schedule |= can_claim && variation == XB_OTHER_SCHEDULE;
        jobs[j].stages = STAGES;
        jobs[j].stage_bytes = stage_bytes;
        jobs[j].schedule =
            can_claim && variation != XB_OTHER_SCHEDULE ? XB_SCHEDULE_CLAIMED : XB_SCHEDULE_STRIDED;
    }
    return staged != guessed || other_schedule;
}

/* ---- Loads and stores ---- */

/*
 * While blocks are few, or memory is across a link, a block's rate depends on the bytes that it has
 * in flight. That calls for the largest block, the widest access and a deep unroll. Once the blocks
 * can saturate the GPU's own memory, they must advance through it together. So they claim tiles,
 * and have no more in flight than the memory needs.
 */
enum { WIDEST_WORD_SIZE = 4, SHALLOW_UNROLL = 2, DEEP_UNROLL = 8 };

enum { LARGEST_ROUND_BYTES = XB_LARGEST_BLOCK * 32 * 16 };

/* A compute unit must have in flight its share of what the memory moves in this time. */
static const double LOADED_LATENCY_NS = 1200;

/* AMD's own checks of its Instinct GPUs' memory use such blocks, and non-temporal accesses. */
enum { INSTINCT_WARP_THREADS = 64, INSTINCT_BLOCK = 256 };

static uint32_t given_or(int64_t given, uint32_t otherwise)
{
    return given == XB_AUTO ? otherwise : (uint32_t)given;
}

static bool saturates_own_memory(const struct xb_queue *queue, struct xb_job *job)
{
    return xb_job_is_local(queue, job) &&
           queue->params->tuning->sub_executor_type == XB_SUB_EXECUTOR_BLOCK &&
           xb_occupancy_of(queue, job->sub_executors) == XB_UP_TO_ALL;
}

static bool can_claim_tiles(const struct xb_queue *queue, struct xb_job *job)
{
    const struct xb_tuning *tuning = queue->params->tuning;
    const enum xb_occupancy occupancy = xb_occupancy_of(queue, job->sub_executors);

    if (tuning->wave_order != XB_AUTO || tuning->sub_executor_type == XB_SUB_EXECUTOR_WARP)
        return false;
    /* Tickets have 32 bits, and a round may be as small as one word a thread. */
    if (job->bytes / XB_WORD_BYTES / given_or(tuning->block_size, XB_LARGEST_BLOCK) >=
        INT32_MAX / job->passes)
        return false;
    /* With less than a round for each block, blocks would run different passes at the same time. */
    if (job->passes > 1 && job->bytes / job->sub_executors < LARGEST_ROUND_BYTES)
        return false;
    /* Blocks that outnumber compute units start as others end, which balances the load too. */
    return xb_job_is_local(queue, job) && occupancy > XB_UP_TO_A_SIXTH && occupancy < XB_IN_WAVES;
}

static enum xb_schedule guess_schedule(const struct xb_queue *queue, struct xb_job *job)
{
    if (!queue->params->tuning->single_team)
        return XB_SCHEDULE_CONTIGUOUS;
    /* Claiming takes tens of millions of atomics a second on one address, which dies must share. */
    return can_claim_tiles(queue, job) && xb_queue_gpu(queue)->xcc_count <= 1 &&
                   xb_occupancy_of(queue, job->sub_executors) > XB_UP_TO_A_THIRD
               ? XB_SCHEDULE_CLAIMED
               : XB_SCHEDULE_STRIDED;
}

/* The general loop holds two batches in registers, so it can unroll only half as far. */
static uint32_t deepest_unroll(const struct xb_kernel_job *jobs, size_t count)
{
    for (size_t j = 0; j < count; j++)
        if (jobs[j].shape == XB_SHAPE_SUM)
            return DEEP_UNROLL / 2;
    return DEEP_UNROLL;
}

static uint32_t guess_unroll(const struct xb_queue *queue, struct xb_job *job, uint32_t threads)
{
    const struct xb_gpu *gpu = xb_queue_gpu(queue);
    const double wanted_bytes = xb_gpu_memory_rate(gpu) / gpu->compute_units * LOADED_LATENCY_NS;
    const bool may_be_shallow = job->source_count > 0 && job->destination_count > 0 &&
                                guess_schedule(queue, job) == XB_SCHEDULE_CLAIMED;
    uint32_t unroll = may_be_shallow ? SHALLOW_UNROLL : 2 * SHALLOW_UNROLL;

    if (!xb_job_is_local(queue, job) ||
        xb_occupancy_of(queue, job->sub_executors) == XB_UP_TO_A_SIXTH)
        return DEEP_UNROLL;
    if (!saturates_own_memory(queue, job))
        return DEEP_UNROLL / 2;
    while (unroll < DEEP_UNROLL &&
           (double)threads * unroll * WIDEST_WORD_SIZE * XB_WORD_BYTES < wanted_bytes)
        unroll *= 2;
    return unroll;
}

static enum xb_shape choose_loop(const struct xb_tuning *tuning, const struct xb_job *job)
{
    const enum xb_shape shape = xb_shape_of(job->source_count, job->destination_count);
    const bool general = tuning->gpu_kernel == XB_KERNEL_GENERAL && shape != XB_SHAPE_READ;

    return general || shape == XB_SHAPE_BROADCAST ? XB_SHAPE_SUM : shape;
}

void xb_update_kernel_pointers(struct xb_kernel_job *made, const struct xb_job *job, int64_t offset)
{
    for (uint32_t s = 0; s < job->source_count; s++)
        made->sources[s] = (const char *)job->sources[s].data + offset;
    for (uint32_t d = 0; d < job->destination_count; d++)
        made->destinations[d] = (char *)job->destinations[d].data + offset;
}

static struct xb_kernel_job kernel_job(const struct xb_queue *queue, struct xb_job *job,
                                       uint32_t temporal)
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
        .schedule = (uint8_t)guess_schedule(queue, job),
        .wave_order = (uint8_t)given_or(tuning->wave_order, XB_WAVE_UWC),
        .temporal = (uint8_t)temporal,
    };

    if (job->options.stream.pace_gb_per_s > 0) {
        const double tick_ns = xb_vendor_tick_ns(xb_queue_gpu(queue), tuning);

        made.pace_ticks = (float)(1 / (job->options.stream.pace_gb_per_s * tick_ns));
        made.schedule = XB_SCHEDULE_STRIDED;
        made.wave_order = XB_WAVE_UWC;
    }
    xb_update_kernel_pointers(&made, job, 0);
    return made;
}

static uint32_t guess_threads(const struct xb_queue *queue, uint32_t slots, bool as_instinct)
{
    /*
     * Brief blocks spend much of their time starting and fencing. At half the size, two fit on a
     * compute unit and hide that time for each other.
     */
    const bool are_brief = queue->params->tuning->sub_executor_type == XB_SUB_EXECUTOR_BLOCK &&
                           slots > XB_MANY_WAVES * (uint32_t)xb_queue_gpu(queue)->compute_units;

    if (as_instinct)
        return INSTINCT_BLOCK;
    return are_brief ? XB_LARGEST_BLOCK / 2 : XB_LARGEST_BLOCK;
}

static void guess_loads_and_stores(const struct xb_queue *queue, struct xb_stream_launch *launch,
                                   struct xb_kernel_job *jobs)
{
    const struct xb_tuning *tuning = queue->params->tuning;
    const struct xb_gpu *gpu = xb_queue_gpu(queue);
    const bool by_warp = tuning->sub_executor_type == XB_SUB_EXECUTOR_WARP;
    bool as_instinct = gpu->warp_threads == INSTINCT_WARP_THREADS;
    uint32_t slots = 0;

    for (size_t j = 0; j < queue->job_count; j++) {
        slots += queue->jobs[j]->sub_executors;
        as_instinct &= saturates_own_memory(queue, queue->jobs[j]);
    }

    const uint32_t temporal = given_or(tuning->temporal, as_instinct ? XB_STREAMING : 0);
    const uint32_t threads = given_or(tuning->block_size, guess_threads(queue, slots, as_instinct));
    const uint32_t slots_per_block = by_warp ? threads / (uint32_t)gpu->warp_threads : 1;
    const uint32_t xcc_copies = tuning->xcc_filter ? (uint32_t)XB_GREATER(gpu->xcc_count, 1) : 1;
    uint32_t unroll = 1;
    bool plain = !by_warp && (temporal == 0 || temporal == XB_STREAMING);
    bool one_shape = true;

    for (size_t j = 0; j < queue->job_count; j++) {
        jobs[j] = kernel_job(queue, queue->jobs[j], temporal);
        plain &= jobs[j].wave_order == XB_WAVE_UWC;
        one_shape &= jobs[j].shape == jobs[0].shape;
        unroll = XB_GREATER(unroll, guess_unroll(queue, queue->jobs[j], threads));
    }
    *launch = (struct xb_stream_launch){
        .arguments = {.slot_count = slots, .xcc_copies = xcc_copies, .by_warp = by_warp},
        .blocks = (slots + slots_per_block - 1) / slots_per_block * xcc_copies,
        .threads = threads,
        .shared_bytes =
            given_or(tuning->shared_mem_bytes, (uint32_t)xb_vendor_reserved_shared_bytes(gpu)),
        .word_size = given_or(tuning->word_size, WIDEST_WORD_SIZE),
        .unroll =
            given_or(tuning->unroll, XB_LESSER(unroll, deepest_unroll(jobs, queue->job_count))),
        .plain = plain && one_shape,
        .mixed = plain && !one_shape && deepest_unroll(jobs, queue->job_count) == DEEP_UNROLL,
        .streaming = temporal == XB_STREAMING,
        .shape = jobs[0].shape,
        .form = jobs[0].pace_ticks > 0 ? XB_PACED : XB_LOADS_AND_STORES,
    };
    if (launch->form == XB_PACED) {
        launch->word_size = WIDEST_WORD_SIZE;
        launch->unroll = XB_PACED_UNROLL;
    }
}

static bool swap_schedules(const struct xb_queue *queue, struct xb_kernel_job *jobs)
{
    for (size_t j = 0; j < queue->job_count; j++)
        if (!can_claim_tiles(queue, queue->jobs[j]))
            return false;
    for (size_t j = 0; j < queue->job_count; j++)
        jobs[j].schedule =
            jobs[j].schedule == XB_SCHEDULE_CLAIMED ? XB_SCHEDULE_STRIDED : XB_SCHEDULE_CLAIMED;
    return true;
}

static bool vary_loads_and_stores(const struct xb_queue *queue, enum xb_kernel_variation variation,
                                  struct xb_stream_launch *launch, struct xb_kernel_job *jobs)
{
    /* A winner serves other counts of blocks too, and the fewest need all they have in flight. */
    const bool may_shrink = xb_occupancy_of(queue, launch->blocks) > XB_UP_TO_A_SIXTH;
    const struct xb_stream_launch guess = *launch;

    if (variation == XB_OTHER_CACHE_POLICY) {
        launch->streaming = !guess.streaming;
        for (size_t j = 0; j < queue->job_count; j++)
            jobs[j].temporal ^= XB_STREAMING;
        return true;
    }
    if (guess.form == XB_DUPLEX)
        return variation == XB_MORE_IN_FLIGHT && xb_deepen_duplex(queue, launch, jobs);
    if (variation == XB_OTHER_SCHEDULE)
        return swap_schedules(queue, jobs);
    if (variation == XB_MORE_IN_FLIGHT && guess.unroll < deepest_unroll(jobs, queue->job_count))
        launch->unroll *= 2;
    if (variation == XB_LESS_IN_FLIGHT && guess.unroll > SHALLOW_UNROLL && may_shrink)
        launch->unroll /= 2;
    if (variation == XB_OTHER_BLOCK_SIZE && may_shrink)
        launch->threads =
            guess.threads == XB_LARGEST_BLOCK ? XB_LARGEST_BLOCK * 3 / 4 : 2 * guess.threads;
    return launch->unroll != guess.unroll || launch->threads != guess.threads;
}

/* ---- The choice ---- */

bool xb_choose_kernel(const struct xb_queue *queue, enum xb_kernel_variation variation,
                      struct xb_stream_launch *launch, struct xb_kernel_job *jobs)
{
    guess_loads_and_stores(queue, launch, jobs);

    const bool may_bulk = !xb_choose_duplex(queue, launch, jobs) && suits_bulk_copies(queue);
    const bool swaps = may_bulk && variation == XB_BULK_OR_NOT;
    const bool in_bulk = xb_is_bulk_executor(queue)
                             ? launch->form != XB_PACED
                             : may_bulk && guesses_bulk_copies(queue, launch->blocks) != swaps;
    const bool varied = in_bulk ? choose_bulk_copies(queue, variation, launch, jobs)
                                : vary_loads_and_stores(queue, variation, launch, jobs);

    return varied || swaps || variation == XB_AS_GUESSED;
}

void xb_describe_kernel(const struct xb_queue *queue, const struct xb_stream_launch *launch,
                        const struct xb_kernel_job *job, char *text, size_t size)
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

    if (launch->form == XB_IN_BULK) {
        xb_format(text, size, "bulk copy, %u threads, %u x %s stages, %s", launch->threads,
                  job->stages, xb_size_words(job->stage_bytes).text,
                  job->schedule == XB_SCHEDULE_CLAIMED ? schedules[job->schedule] : "strided");
        return;
    }
    if (launch->form == XB_DUPLEX) {
        xb_format(text, size, "%s, %u threads x %u x %u B, strided%s, %s",
                  xb_shape_name((enum xb_shape)job->shape),
                  job->warps * (uint32_t)xb_queue_gpu(queue)->warp_threads, launch->unroll,
                  launch->word_size * XB_WORD_BYTES, temporals[job->temporal],
                  job->to_upload ? "in step with the upload" : "setting the download's pace");
        return;
    }
    if (launch->shared_bytes > 0)
        xb_format(shared, sizeof shared, ", %u B shared", launch->shared_bytes);
    xb_format(text, size, "%s%s, %u threads x %u x %u B, %s%s%s%s%s%s",
              launch->form == XB_PACED ? "paced " : "", xb_shape_name((enum xb_shape)job->shape),
              launch->threads, launch->unroll, launch->word_size * XB_WORD_BYTES,
              schedules[job->schedule],
              job->schedule == XB_SCHEDULE_CLAIMED ? "" : orders[job->wave_order],
              launch->arguments.by_warp ? ", a warp a sub-executor" : "",
              launch->arguments.xcc_copies > 1 ? ", filtered by XCC" : "", temporals[job->temporal],
              shared);
}
