#include "engine/executors/cpu/walk_choice.h"

#include "engine/executors/cpu/flush.h"
#include "engine/executors/cpu/placement.h"

enum { LEAST_TRIAL_BYTES = 2 << 20, MOST_TRIAL_BYTES = 8 << 20, MOST_CHECKSUM_BYTES = 1 << 30 };

bool xb_walks_can_be_tried(const struct xb_job *job, bool beyond_caches)
{
    /* Without a flush, each walk needs a stretch of its own that the others have not cached. */
    const uint64_t stretches = job->needs_flush ? 1 : XB_CPU_WALKS;

    return job->op == XB_OP_STREAM && (beyond_caches || job->needs_flush) &&
           job->bytes / job->sub_executors >= stretches * LEAST_TRIAL_BYTES &&
           xb_regions_on_gpus(job->sources, job->source_count) == 0 &&
           xb_regions_on_gpus(job->destinations, job->destination_count) == 0;
}

static int64_t time_walk(const struct xb_worker *worker, enum xb_cpu_walk walk, size_t first,
                         size_t words)
{
    struct xb_cpu_task task = worker->task;

    if (worker->job->needs_flush)
        xb_cpu_flush(
            worker->job,
            (struct xb_part){worker->part.offset + first * XB_WORD_BYTES, words * XB_WORD_BYTES},
            false);

    const int64_t start_ns = xb_now_ns();

    task.walk = walk;
    xb_cpu_run(worker->kernel, &task, first, words);
    xb_cpu_fence();
    return XB_GREATER(xb_now_ns() - start_ns, 1);
}

/* String instructions may store into the cache, which would then serve data that fits it. */
static bool may_use_strings(const struct xb_worker *worker)
{
    return worker->tuning->cpu_kernel == XB_AUTO && worker->tuning->cpu_stores == XB_AUTO &&
           !worker->job->needs_flush && xb_cpu_has_strings(&worker->task);
}

/*
 * String instructions may leave a short stretch in a large cache, and its writing back to the next
 * trial. So if they seem to win, they must do so again over much more data.
 */
static void prove_strings(struct xb_worker *worker)
{
    const size_t words = XB_LESSER(worker->part.bytes, MOST_CHECKSUM_BYTES) / XB_WORD_BYTES;
    int64_t *walk_ns = worker->walk_ns;
    enum xb_cpu_walk rival = XB_WALK_STRAIGHT;

    for (enum xb_cpu_walk walk = 0; walk < XB_CPU_WALKS; walk++)
        if (walk != XB_WALK_STRINGS && walk_ns[walk] < walk_ns[rival])
            rival = walk;
    if (walk_ns[XB_WALK_STRINGS] >= walk_ns[rival] || !may_use_strings(worker))
        return;

    const double rival_ns = (double)time_walk(worker, rival, 0, words);

    time_walk(worker, XB_WALK_STRINGS, 0, words);
    walk_ns[XB_WALK_STRINGS] =
        (int64_t)((double)walk_ns[rival] * (double)time_walk(worker, XB_WALK_STRINGS, 0, words) /
                  rival_ns);
}

/*
 * Each walk takes each place in a round once, so that none gains from data that is still cached.
 * The first and the last round do not count, since other threads may then be idle.
 */
void xb_try_walks(struct xb_worker *worker)
{
    const size_t bytes = worker->job->needs_flush
                             ? XB_LESSER(worker->part.bytes, LEAST_TRIAL_BYTES)
                             : XB_LESSER(worker->part.bytes / XB_CPU_WALKS, MOST_TRIAL_BYTES);
    const size_t stretches = bytes > 0 ? worker->part.bytes / bytes : 1;
    const size_t words = bytes / XB_WORD_BYTES;

    for (enum xb_cpu_walk walk = 0; walk < XB_CPU_WALKS; walk++)
        worker->walk_ns[walk] = 0;
    for (size_t trial = 0; trial < (size_t)(XB_CPU_WALKS + 2) * XB_CPU_WALKS; trial++) {
        const size_t round = trial / XB_CPU_WALKS;
        const enum xb_cpu_walk walk = (enum xb_cpu_walk)((trial + round) % XB_CPU_WALKS);

        if (walk == XB_WALK_STRINGS && !may_use_strings(worker))
            continue;

        const int64_t took_ns = time_walk(worker, walk, trial % stretches * words, words);

        if (round > 0 && round <= XB_CPU_WALKS)
            worker->walk_ns[walk] += took_ns;
    }
    prove_strings(worker);
}

void xb_settle_walk(struct xb_worker *workers, size_t count)
{
    int64_t least_ns = INT64_MAX;
    enum xb_cpu_walk best = XB_WALK_STRAIGHT;

    for (enum xb_cpu_walk walk = 0; walk < XB_CPU_WALKS; walk++) {
        int64_t total_ns = 0;

        for (size_t w = 0; w < count; w++)
            total_ns += workers[w].walk_ns[walk];
        if (total_ns < least_ns && (walk != XB_WALK_STRINGS || may_use_strings(workers))) {
            least_ns = total_ns;
            best = walk;
        }
    }
    for (size_t w = 0; w < count; w++) {
        workers[w].task.walk = best;
        workers[w].tries_walks = false;
    }
}
