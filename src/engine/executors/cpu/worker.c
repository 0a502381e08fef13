#include "engine/executors/cpu/worker.h"

#include <sched.h>

#include "base/clock.h"
#include "engine/executors/cpu/core_wait.h"
#include "engine/executors/cpu/flush.h"
#include "engine/executors/cpu/placement.h"

enum {
    /* Long passes go in slices, so that a worker can be stopped within one. */
    SLICE_WORDS = (16 << 20) / XB_WORD_BYTES,
    /* A paced slice is short enough for the load to look steady to whatever runs beside it. */
    PACED_SLICE_WORDS = (32 << 10) / XB_WORD_BYTES,
    /* Larger claims would leave threads idle at the end, and each claim drains the stores. */
    CLAIM_WORDS = (512 << 10) / XB_WORD_BYTES,
    /* A worker checks for a stop only this often, so that short passes do not pay for it. */
    WORDS_PER_CHECK = (1 << 20) / XB_WORD_BYTES,
    /* An idle worker spins between back-to-back iterations, but frees its core for checking. */
    IDLE_SPIN_NS = 200 * 1000,
    /* An armed worker spins far longer than other runners take to arm. */
    ARMED_SPIN_NS = 1000 * 1000 * 1000
};

static bool arms(unsigned command)
{
    return command % 2 == 1;
}

static void assign(struct xb_worker *worker, const struct xb_job *job, struct xb_part part,
                   bool streaming)
{
    const size_t first = part.offset / XB_WORD_BYTES;

    worker->job = job;
    worker->part = part;
    worker->passes = job->passes;
    worker->task = (struct xb_cpu_task){
        .source_count = job->source_count,
        .destination_count = job->destination_count,
        .fill_word = job->fill_word,
        .streaming = streaming,
        .walk = worker->task.walk,
    };
    if (job->work.routine)
        return;
    worker->pace_gb_per_s = job->options.stream.pace_gb_per_s;
    for (uint32_t s = 0; s < job->source_count; s++)
        worker->task.sources[s] = (const uint32_t *)xb_region_for_cpu(&job->sources[s]) + first;
    for (uint32_t d = 0; d < job->destination_count; d++)
        worker->task.destinations[d] = (uint32_t *)xb_region_for_cpu(&job->destinations[d]) + first;
}

static bool choose_streaming(const struct xb_runner_params *params, const struct xb_job *job,
                             const struct xb_cpu_instructions *kernel, bool beyond_caches)
{
    const int64_t asked = params->tuning->cpu_stores;
    const bool pays =
        beyond_caches || job->is_cold ||
        xb_cacheable_regions(job->destinations, job->destination_count) < job->destination_count;
    const bool wanted = asked == XB_AUTO ? pays : asked == XB_STORES_STREAMING;

    if (!wanted || job->destination_count == 0 || job->op != XB_OP_STREAM)
        return false;
    if (!kernel->can_stream)
        xb_note(params->notes,
                "the %s CPU kernel has no streaming stores, so it writes through the cache",
                kernel->name);
    return kernel->can_stream;
}

/*
 * Cores get unequal shares of a busy memory, so with fixed parts the memory would be partly idle
 * while the slowest threads finish. Data that a core's cache serves must stay with that core.
 */
static bool may_take_over(const struct xb_runner_params *params, const struct xb_job *job,
                          bool beyond_caches)
{
    return job->op == XB_OP_STREAM && job->options.stream.pace_gb_per_s == 0 &&
           !params->keeps_parts && (beyond_caches || job->is_cold) && job->sub_executors > 1 &&
           job->bytes / XB_WORD_BYTES / job->sub_executors > CLAIM_WORDS;
}

void xb_workers_init(struct xb_worker *workers, const struct xb_job *job,
                     const struct xb_runner_params *params, struct xb_worker_control *control,
                     bool beyond_caches)
{
    const struct xb_cpu_instructions *kernel = xb_cpu_choose_kernel(params->tuning->cpu_kernel);
    const bool streaming = choose_streaming(params, job, kernel, beyond_caches);
    const uint64_t unit = (uint64_t)params->tuning->block_bytes;
    const int64_t walk = params->tuning->cpu_walk;

    for (uint32_t t = 0; t < job->sub_executors; t++) {
        struct xb_worker *worker = &workers[t];

        worker->control = control;
        worker->siblings = may_take_over(params, job, beyond_caches) ? workers : NULL;
        worker->kernel = kernel;
        worker->tuning = params->tuning;
        worker->sub_executor = t;
        worker->task.walk = walk == XB_AUTO ? XB_WALK_STRAIGHT : (enum xb_cpu_walk)walk;
        assign(worker, job, xb_split(job->bytes, unit, job->sub_executors, t), streaming);
    }
}

static bool must_stop(const struct xb_worker *worker, struct xb_deadline *deadline)
{
    return atomic_load(&worker->control->stop) || xb_is_cancelled(worker->control->cancel) ||
           (deadline && xb_deadline_passed(deadline));
}

/* Waits until the worker's fraction of the job's pace allows `words`. False if it must stop. */
static bool keep_pace(const struct xb_worker *worker, int64_t start_ns, uint64_t words,
                      struct xb_deadline *deadline)
{
    const double fraction = (double)worker->part.bytes / (double)worker->job->bytes;
    const double due_ns = (double)(words * XB_WORD_BYTES) / (worker->pace_gb_per_s * fraction);

    while ((double)(xb_now_ns() - start_ns) < due_ns)
        if (must_stop(worker, deadline))
            return false;
    return true;
}

static size_t words_of(const struct xb_worker *worker)
{
    return worker->part.bytes / XB_WORD_BYTES;
}

static int64_t fenced_now_ns(void)
{
    xb_cpu_fence();
    return xb_now_ns();
}

/* Makes the passes in which the worker keeps to its own part. */
static bool run_passes(const struct xb_worker *worker, int64_t start_ns,
                       struct xb_deadline *deadline, uint32_t *checksum)
{
    const size_t words = words_of(worker);
    const uint32_t passes = worker->passes - (worker->siblings ? 1 : 0);
    const bool paced = worker->pace_gb_per_s > 0;
    const size_t slice = paced ? PACED_SLICE_WORDS : SLICE_WORDS;
    const size_t stride = worker->job->slot_stride / XB_WORD_BYTES;
    const size_t last_slot = (xb_job_slots(worker->job) - 1) * stride;
    size_t slot = 0;
    size_t unchecked = 0;

    for (uint32_t pass = 0; pass < passes && words > 0; pass++) {
        for (size_t first = 0; first < words; first += slice) {
            const size_t count = XB_LESSER(words - first, slice);

            if (unchecked >= WORDS_PER_CHECK) {
                if (must_stop(worker, deadline))
                    return false;
                unchecked = 0;
            }
            *checksum += xb_cpu_run(worker->kernel, &worker->task, slot + first, count);
            unchecked += count;
            if (paced && !keep_pace(worker, start_ns, pass * words + first + count, deadline))
                return false;
        }
        if (pass == 0 && worker->passes % 2 == 0)
            *checksum *= 2;
        slot = slot < last_slot ? slot + stride : 0;
        /* No optimiser may conclude that the next pass repeats this one. */
        __asm__ volatile("" ::: "memory");
    }
    return true;
}

/* Reading first spares the cache line of a finished part a write by every thread. */
static bool claim(struct xb_worker *owner, size_t *first)
{
    if (atomic_load(&owner->unclaimed) >= words_of(owner))
        return false;
    *first = atomic_fetch_add(&owner->unclaimed, CLAIM_WORDS);
    return *first < words_of(owner);
}

/*
 * Does what is left of the worker's own part, and then of each sibling's. Moves *end_ns to the end
 * of that work, so that the search for more is not timed.
 */
static bool run_last_pass(struct xb_worker *worker, struct xb_deadline *deadline,
                          uint32_t *checksum, int64_t *end_ns)
{
    const uint32_t count = worker->job->sub_executors;
    const size_t slot = xb_pass_offset(worker->job, worker->passes - 1) / XB_WORD_BYTES;

    if (worker->passes > 1)
        atomic_store(&worker->unclaimed, 0);
    for (uint32_t s = 0; s < count && words_of(worker) > 0; s++) {
        struct xb_worker *owner = &worker->siblings[(worker->sub_executor + s) % count];
        bool has_worked = false;

        for (size_t first; claim(owner, &first); has_worked = true) {
            if (must_stop(worker, deadline))
                return false;
            *checksum += xb_cpu_run(worker->kernel, &owner->task, slot + first,
                                    XB_LESSER(words_of(owner) - first, CLAIM_WORDS));
        }
        if (has_worked)
            *end_ns = fenced_now_ns();
    }
    return true;
}

static bool run_routine(struct xb_worker *worker, struct xb_deadline *deadline)
{
    struct xb_thread_task task = {
        .job = worker->job,
        .sub_executor = worker->sub_executor,
        .deadline = deadline,
        .stop = &worker->control->stop,
        .cancel = worker->control->cancel,
        .start_ns = xb_now_ns(),
    };
    const xb_status status = worker->job->work.routine(&task, &worker->failure);

    xb_cpu_fence();
    worker->reply.end_ns = task.end_ns != 0 ? task.end_ns : xb_now_ns();
    worker->reply.start_ns = task.start_ns;
    worker->reply.cpu = sched_getcpu();
    worker->reply.checksum = task.checksum;
    worker->reply.counts = task.counts;
    worker->reply.status = status;
    return status != XB_ERROR_INTERRUPTED;
}

static bool run_iteration(struct xb_worker *worker, struct xb_deadline *deadline)
{
    if (worker->job->work.routine)
        return run_routine(worker, deadline);

    uint32_t checksum = 0;
    const int64_t start_ns = xb_now_ns();
    bool finished = run_passes(worker, start_ns, deadline, &checksum);
    int64_t end_ns = fenced_now_ns();

    if (finished && worker->siblings)
        finished = run_last_pass(worker, deadline, &checksum, &end_ns);
    worker->reply.cpu = sched_getcpu();
    worker->reply.checksum = checksum;
    worker->reply.start_ns = start_ns;
    worker->reply.end_ns = end_ns;
    return finished;
}

static void prepare_iteration(struct xb_worker *worker)
{
    /* The job lies in the scheduling thread's cache, so it is read before the timing starts. */
    assign(worker, worker->job, worker->part, worker->task.streaming);
    /* Nobody may claim words that their owner has yet to write in an earlier pass. */
    atomic_store(&worker->unclaimed, worker->passes > 1 ? words_of(worker) : 0);
    /* Destinations need no flush: stores either bypass the cache or go to rotating buffers. */
    if (worker->job->needs_flush)
        xb_cpu_flush(worker->job, worker->part, false);
}

static void prepare_turn(const struct xb_worker *worker)
{
    const struct xb_part stretch = worker->turn.stretch;

    if (worker->turn.flushes)
        xb_cpu_flush(worker->job,
                     (struct xb_part){worker->part.offset + stretch.offset, stretch.bytes}, true);
}

static void run_turn(struct xb_worker *worker)
{
    const struct xb_part stretch = worker->turn.stretch;

    if (stretch.bytes == 0)
        return;

    const int64_t start_ns = xb_now_ns();

    xb_cpu_run(worker->kernel, &worker->task, stretch.offset / XB_WORD_BYTES,
               stretch.bytes / XB_WORD_BYTES);
    worker->reply.end_ns = fenced_now_ns();
    worker->reply.start_ns = start_ns;
}

bool xb_worker_execute(struct xb_worker *worker, unsigned command, struct xb_deadline *deadline)
{
    const bool is_turn = worker->control->tries_walks;

    if (is_turn && arms(command))
        prepare_turn(worker);
    else if (is_turn)
        run_turn(worker);
    else if (arms(command))
        prepare_iteration(worker);
    else if (!run_iteration(worker, deadline))
        return false;
    atomic_store_explicit(&worker->reply.command, command, memory_order_release);
    return true;
}

void *xb_worker_main(void *worker)
{
    struct xb_worker_control *control = ((struct xb_worker *)worker)->control;
    int64_t spin_ns = 0;

    ((struct xb_worker *)worker)->thread_id = xb_thread_id();
    for (unsigned command = 0;;) {
        command = xb_beacon_await(&control->command, command, spin_ns);
        /* The scheduling thread keeps the deadline, and stops a worker that misses it. */
        if (atomic_load(&control->stop) || !xb_worker_execute(worker, command, NULL))
            return NULL;
        if (control->may_spin)
            spin_ns = arms(command) ? ARMED_SPIN_NS : IDLE_SPIN_NS;
    }
}
