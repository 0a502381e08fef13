/* The untimed trial that picks the fastest variation of the stream kernel on this very GPU. */
#include <string.h>

#include "base/array.h"
#include "base/contest.h"
#include "plugins/gpu/runner/kernel_choice.h"

/* A turn of a candidate moves as many bytes as take this long, if the jobs have so many. */
static const double TURN_NS = 700e3;
/* In less time than this, a launch says more about its start than about its rate. */
static const double BRIEFEST_TURN_NS = 40e3;
/* A path that is far slower than it first seemed must not prolong the trial. */
enum { LONGEST_TRIAL_NS = 27000000 };

/* What counts as a clear win. A link's rate varies far more than the memory's. */
static const double LOCAL_MARGIN = 0.003;
static const double LINK_MARGIN = 0.02;

/* Smaller launches keep the guess. Each class of size ends at eight times its start. */
enum { LEAST_BYTES = 16 << 20, SIZE_CLASS_FACTOR = 8, SIZE_CLASSES = 3 };

/*
 * A turn starts with an untimed launch over this fraction of its bytes. That hides the submission
 * of the timed one, and leaves the cache as this candidate and not the previous one leaves it.
 */
enum { LEAD_IN_DIVISOR = 5, PIECE_ALIGNMENT = 256 };

/* Launches that agree in all of this share a winner. The fields leave no padding, for memcmp. */
struct launch_kind {
    uint8_t endpoints[2 * XB_MAX_ENDPOINTS][2]; /* the kind of memory, and of the link to it */
    uint8_t source_count;
    uint8_t destination_count;
    uint8_t gpu_model; /* the first GPU like it */
    uint8_t occupancy;
    uint8_t size_class;
    bool is_cold;
    /* A winner is a change to the guess, and means something else for another guess. */
    uint8_t form;
    uint8_t schedule;
    uint8_t unroll;
    bool streaming;
};

struct xb_trial_winner {
    struct launch_kind kind;
    enum xb_kernel_variation variation;
};

struct trial {
    struct xb_queue *queue;
    struct xb_stream_launch guess; /* with a table for the jobs of a lead-in and a timed launch */
    struct xb_kernel_job *jobs;    /* the host's copy of that table */
    rt_event start;
    rt_event end;
    uint64_t pieces; /* that each slot of each job is cut into; a turn moves one */
    uint64_t turns;
};

static uint64_t total_bytes(const struct xb_queue *queue)
{
    uint64_t bytes = 0;

    for (size_t j = 0; j < queue->job_count; j++)
        bytes += queue->jobs[j]->bytes;
    return bytes;
}

static int first_gpu_like(const struct xb_queue *queue)
{
    const struct xb_gpu *own = xb_queue_gpu(queue);
    const struct xb_gpu *other = queue->backend->gpus.gpus;

    while (other->compute_units != own->compute_units || strcmp(other->name, own->name) != 0)
        other++;
    return (int)(other - queue->backend->gpus.gpus);
}

static struct launch_kind kind_of(const struct xb_queue *queue,
                                  const struct xb_stream_launch *guess,
                                  const struct xb_kernel_job *guessed_jobs, size_t index)
{
    struct xb_job *job = queue->jobs[index];
    struct launch_kind kind = {
        .source_count = (uint8_t)job->source_count,
        .destination_count = (uint8_t)job->destination_count,
        .gpu_model = (uint8_t)first_gpu_like(queue),
        .occupancy = (uint8_t)xb_occupancy_of(queue, guess->blocks),
        .is_cold = job->is_cold,
        .form = (uint8_t)guess->form,
        .schedule = guessed_jobs[index].schedule,
        .unroll = (uint8_t)guess->unroll,
        .streaming = guess->streaming,
    };

    for (uint64_t end = (uint64_t)LEAST_BYTES * SIZE_CLASS_FACTOR;
         job->bytes * queue->job_count >= end && kind.size_class < SIZE_CLASSES - 1;
         end *= SIZE_CLASS_FACTOR)
        kind.size_class++;
    for (uint32_t e = 0; e < xb_job_endpoint_count(job); e++) {
        const struct xb_region *region = xb_job_endpoint(job, e);

        kind.endpoints[e][0] = (uint8_t)region->memory.kind;
        if (xb_memory_on_gpu(region->memory.kind) && !region->on_remote_gpu)
            kind.endpoints[e][1] =
                (uint8_t)queue->backend->gpus.links[queue->gpu][region->memory.index].kind;
    }
    return kind;
}

/*
 * A mixture of paths has no one kind, unless it is duplex. The time of managed memory would be that
 * of its migration, and a turn of waves of blocks would be spent in starting them.
 */
static bool is_worth_trying(const struct xb_queue *queue, const struct xb_stream_launch *guess,
                            const struct xb_kernel_job *guessed_jobs,
                            const struct launch_kind *kind)
{
    if (!xb_kernel_choice_is_free(queue) || total_bytes(queue) < LEAST_BYTES ||
        kind->occupancy == XB_IN_WAVES || queue->backend->gpus.sim_ignores_kernels)
        return false;
    for (size_t j = 1; j < queue->job_count && guess->form != XB_DUPLEX; j++) {
        const struct launch_kind own = kind_of(queue, guess, guessed_jobs, j);

        if (memcmp(&own, kind, sizeof own) != 0)
            return false;
    }
    for (uint32_t e = 0; e < xb_job_endpoint_count(queue->jobs[0]); e++)
        if (xb_memory_has(kind->endpoints[e][0], XB_MEMORY_MIGRATES))
            return false;
    return true;
}

static uint64_t aligned_down(uint64_t bytes)
{
    return bytes / PIECE_ALIGNMENT * PIECE_ALIGNMENT;
}

/* Turns take the pieces of every slot of a rotation in order, so that no cache holds the next. */
static void cut_piece(const struct trial *trial, const struct xb_job *job,
                      struct xb_kernel_job *lead_in, struct xb_kernel_job *timed)
{
    const uint64_t bytes = aligned_down(job->bytes / trial->pieces);
    const int64_t slot = (int64_t)(trial->turns / trial->pieces % XB_GREATER(job->buffers, 1));
    const int64_t offset = (slot - job->slot) * (int64_t)job->slot_stride +
                           (int64_t)(trial->turns % trial->pieces * bytes);

    lead_in->passes = 1;
    lead_in->rotation_bytes = lead_in->slot_stride;
    *timed = *lead_in;
    lead_in->bytes = aligned_down(bytes / LEAD_IN_DIVISOR);
    timed->bytes = bytes - lead_in->bytes;
    xb_update_kernel_pointers(lead_in, job, offset);
    xb_update_kernel_pointers(timed, job, offset + (int64_t)lead_in->bytes);
}

static bool has_cache_hints(const struct xb_stream_launch *launch)
{
    return launch->streaming || launch->form == XB_IN_BULK;
}

/*
 * Hinted accesses spare what is already in the cache, which then serves them in every pass. So a
 * candidate that adds hints is charged for as much of the data as the cache can hold.
 */
static double charge_for_cache(const struct trial *trial, const struct xb_stream_launch *launch)
{
    const struct xb_queue *queue = trial->queue;
    struct xb_job *job = queue->jobs[0];

    if (!has_cache_hints(launch) || has_cache_hints(&trial->guess) || !xb_job_is_local(queue, job))
        return 1;
    return 1 + (double)xb_queue_gpu(queue)->cache_bytes /
                   (double)(xb_job_footprint(job) * xb_job_endpoint_count(job) * queue->job_count);
}

static xb_status take_turn(struct trial *trial, enum xb_kernel_variation variation, double *ns,
                           xb_error *error)
{
    const struct xb_queue *queue = trial->queue;
    const rt_stream stream = xb_device_of(queue->backend, queue->gpu)->service;
    const size_t count = queue->job_count;
    struct xb_stream_launch launch;
    float ms = 0;

    xb_choose_kernel(queue, variation, &launch, trial->jobs);
    for (size_t j = 0; j < count; j++)
        cut_piece(trial, queue->jobs[j], &trial->jobs[j], &trial->jobs[count + j]);
    trial->turns++;
    launch.arguments = trial->guess.arguments;
    XB_TRY(xb_rt_status(xb_load_stream(&launch), "loading the kernel", error));
    XB_TRY(xb_device_copy(queue->backend, queue->gpu, trial->guess.arguments.jobs, trial->jobs,
                          2 * count * sizeof *trial->jobs, error));
    XB_TRY(xb_rt_status(xb_launch_stream(&launch, stream), "launching the kernel", error));
    launch.arguments.jobs += count;
    XB_TRY(RT_CALL(EventRecord, trial->start, stream));
    XB_TRY(xb_rt_status(xb_launch_stream(&launch, stream), "launching the kernel", error));
    XB_TRY(RT_CALL(EventRecord, trial->end, stream));
    XB_TRY(xb_device_synchronize(queue->backend, queue->gpu, error));
    XB_TRY(RT_CALL(EventElapsedTime, &ms, trial->start, trial->end));
    *ns = ms * 1e6 * charge_for_cache(trial, &launch);
    return XB_OK;
}

/* Estimates the time of one pass from two small turns, the first of which wakes the GPU. */
static xb_status estimate_pass(struct trial *trial, double *pass_ns, xb_error *error)
{
    double first_ns;
    double second_ns;

    trial->pieces = total_bytes(trial->queue) / LEAST_BYTES;
    XB_TRY(take_turn(trial, XB_AS_GUESSED, &first_ns, error));
    XB_TRY(take_turn(trial, XB_AS_GUESSED, &second_ns, error));
    *pass_ns = fmin(first_ns, second_ns) * (double)trial->pieces;
    return XB_OK;
}

/* Sets *best, unless the jobs are too brief to tell. */
static xb_status run_trial(struct trial *trial, enum xb_kernel_variation *best, xb_error *error)
{
    const struct xb_queue *queue = trial->queue;
    const int64_t end_ns = xb_vendor_now_ns() + LONGEST_TRIAL_NS;
    enum xb_kernel_variation candidates[XB_KERNEL_VARIATIONS];
    struct xb_stream_launch unused;
    size_t count = 0;
    double ns;

    XB_TRY(RT_CALL(EventCreate, &trial->start));
    XB_TRY(RT_CALL(EventCreate, &trial->end));
    XB_TRY(estimate_pass(trial, &ns, error));
    if (ns < BRIEFEST_TURN_NS)
        return XB_OK;
    trial->pieces = (uint64_t)ceil(ns / TURN_NS);
    for (enum xb_kernel_variation each = 0; each < XB_KERNEL_VARIATIONS; each++)
        if (xb_choose_kernel(queue, each, &unused, trial->jobs))
            candidates[count++] = each;

    struct xb_contest contest = xb_contest_start(
        count, xb_job_is_local(queue, queue->jobs[0]) ? LOCAL_MARGIN : LINK_MARGIN);

    for (size_t next; xb_contest_next(&contest, &next) && xb_vendor_now_ns() < end_ns;) {
        XB_TRY(take_turn(trial, candidates[next], &ns, error));
        xb_contest_report(&contest, ns);
    }
    *best = candidates[contest.winner];
    return XB_OK;
}

static xb_status try_variations(struct xb_queue *queue, const struct xb_stream_launch *guess,
                                enum xb_kernel_variation *best, xb_error *error)
{
    struct trial trial = {.queue = queue, .guess = *guess};
    void *table = NULL;

    trial.jobs = xb_arena_alloc(&queue->arena, 2 * queue->job_count, sizeof *trial.jobs);
    if (!trial.jobs)
        return XB_OUT_OF_MEMORY(error);
    XB_TRY(xb_queue_allocate(queue, XB_MEMORY_DEVICE, 2 * queue->job_count * sizeof *trial.jobs,
                             &table, error));
    trial.guess.arguments.jobs = table;

    const xb_status status = run_trial(&trial, best, error);

    if (trial.start)
        (void)RT(EventDestroy)(trial.start);
    if (trial.end)
        (void)RT(EventDestroy)(trial.end);
    return status;
}

xb_status xb_find_best_variation(struct xb_queue *queue, const struct xb_stream_launch *guess,
                                 const struct xb_kernel_job *guessed_jobs,
                                 enum xb_kernel_variation *best, xb_error *error)
{
    struct xb_backend *backend = queue->backend;
    const struct launch_kind kind = kind_of(queue, guess, guessed_jobs, 0);

    *best = XB_AS_GUESSED;
    if (!is_worth_trying(queue, guess, guessed_jobs, &kind))
        return XB_OK;
    for (size_t w = 0; w < backend->winner_count; w++) {
        if (memcmp(&backend->winners[w].kind, &kind, sizeof kind) == 0) {
            *best = backend->winners[w].variation;
            return XB_OK;
        }
    }
    if (!XB_RESERVE(backend->winners, backend->winner_capacity, backend->winner_count + 1))
        return XB_OUT_OF_MEMORY(error);

    struct xb_trial_winner winner = {kind, XB_KERNEL_VARIATIONS};

    XB_TRY(try_variations(queue, guess, &winner.variation, error));
    if (winner.variation != XB_KERNEL_VARIATIONS) {
        backend->winners[backend->winner_count++] = winner;
        *best = winner.variation;
    }
    return XB_OK;
}
