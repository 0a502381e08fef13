#include "engine/executors/cpu/walk_trial.h"

#include "base/contest.h"
#include "engine/executors/cpu/placement.h"

/*
 * Smaller differences between walks come and go with a shared host's load. Many threads wait for
 * the memory that its other guests use too, and so see more of that load.
 */
static const double CLEAR_MARGIN = 0.05;
static const double MANY_THREADS_MARGIN = 0.15;
enum { MANY_THREADS = 8 };

enum { SHORT_TURN_BYTES = 2 << 20, FULL_TURN_BYTES = 8 << 20, MAX_STEADY_TURN_BYTES = 256 << 20 };

/* A kind of work is a number made of these counts and of four yes-or-no facts. See kind_of. */
enum { SOURCE_CLASSES = 4, DESTINATION_CLASSES = 3, KERNEL_CLASSES = XB_CPU_AVX512 + 2 };
enum { KINDS = SOURCE_CLASSES * DESTINATION_CLASSES * KERNEL_CLASSES << 4, NO_KIND = -1 };
enum { THREAD_CLASSES = 10 };

/* One more than the walk that won, or 0 before the trial. Sessions on any thread share this. */
static atomic_uchar chosen[KINDS][THREAD_CLASSES];

/* The trial of one kind of work. */
struct kind_trial {
    const struct xb_walk_trial *trial;
    int kind;
    size_t turns;
    enum xb_cpu_walk winner;
};

static uint64_t bytes_per_thread(const struct xb_job *job)
{
    return job->bytes / job->sub_executors;
}

static uint64_t turn_bytes(const struct xb_job *job)
{
    return bytes_per_thread(job) < FULL_TURN_BYTES ? SHORT_TURN_BYTES : FULL_TURN_BYTES;
}

/* Whether the data comes from host memory and not from a cache, and is enough to be timed. */
static bool can_try_walks(const struct xb_job *job, bool beyond_caches)
{
    return job->op == XB_OP_STREAM && (beyond_caches || job->needs_flush) &&
           bytes_per_thread(job) >= SHORT_TURN_BYTES &&
           xb_cacheable_regions(job->sources, job->source_count) == job->source_count &&
           xb_cacheable_regions(job->destinations, job->destination_count) ==
               job->destination_count;
}

/* String instructions may store into the cache, which would then serve data that fits it. */
static bool may_use_strings(const struct xb_worker *worker)
{
    return worker->tuning->cpu_kernel == XB_AUTO && worker->tuning->cpu_stores == XB_AUTO &&
           !worker->job->needs_flush && xb_cpu_has_strings(&worker->task);
}

static bool reads_another_node(const struct xb_machine *machine, const struct xb_job *job)
{
    for (uint32_t s = 0; s < job->source_count; s++)
        if (xb_memory_on_host(job->sources[s].memory.kind) &&
            xb_machine_node_of(machine, job->sources[s].memory) != job->executor.index)
            return true;
    return false;
}

static int kind_of(const struct xb_walk_trial *trial, const struct xb_worker *worker)
{
    const struct xb_job *job = worker->job;
    const int64_t kernel = worker->tuning->cpu_kernel;

    if (worker->tuning->cpu_walk != XB_AUTO || !can_try_walks(job, trial->beyond_caches))
        return NO_KIND;

    int kind = kernel == XB_AUTO ? 0 : (int)kernel + 1;

    kind = kind * SOURCE_CLASSES + (int)XB_LESSER(job->source_count, SOURCE_CLASSES - 1);
    kind = kind * DESTINATION_CLASSES +
           (int)XB_LESSER(job->destination_count, DESTINATION_CLASSES - 1);
    kind = kind * 2 + worker->task.streaming;
    kind = kind * 2 + may_use_strings(worker);
    kind = kind * 2 + reads_another_node(trial->machine, job);
    return kind * 2 + (turn_bytes(job) == FULL_TURN_BYTES);
}

/* Counts of threads from one power of two to the next share a class. */
static size_t thread_class(const struct xb_walk_trial *trial, int kind)
{
    size_t threads = 0;
    size_t class = 0;

    for (size_t w = 0; w < trial->worker_count; w++)
        threads += kind_of(trial, &trial->workers[w]) == kind;
    for (; threads > 1 && class < THREAD_CLASSES - 1; threads /= 2)
        class += 1;
    return class;
}

/* Each turn takes the next stretch of the worker's part. */
static struct xb_trial_turn turn_for(const struct xb_worker *worker, size_t number, bool is_steady)
{
    const uint64_t quarter = worker->part.bytes / 4 / XB_WORD_BYTES * XB_WORD_BYTES;
    const uint64_t bytes = is_steady ? XB_LESSER(quarter, MAX_STEADY_TURN_BYTES)
                                     : XB_LESSER(worker->part.bytes, turn_bytes(worker->job));
    const uint64_t stretches = bytes > 0 ? worker->part.bytes / bytes : 1;

    return (struct xb_trial_turn){{number % stretches * bytes, bytes}, .flushes = !is_steady};
}

/* Runs a walk on all workers of the kind at once, and sets *ns to the sum of their times. */
static xb_status time_turn(struct kind_trial *of_kind, enum xb_cpu_walk walk, bool is_steady,
                           double *ns, xb_error *error)
{
    const struct xb_walk_trial *trial = of_kind->trial;
    struct xb_worker *const end = trial->workers + trial->worker_count;

    for (struct xb_worker *worker = trial->workers; worker < end; worker++) {
        worker->turn = (struct xb_trial_turn){0};
        if (kind_of(trial, worker) == of_kind->kind) {
            worker->turn = turn_for(worker, of_kind->turns, is_steady);
            worker->task.walk = walk;
        }
    }
    of_kind->turns++;
    XB_TRY(trial->run_turn(trial->runner, error));
    *ns = 0;
    for (const struct xb_worker *worker = trial->workers; worker < end; worker++)
        if (worker->turn.stretch.bytes > 0)
            *ns += (double)(worker->reply.end_ns - worker->reply.start_ns);
    return XB_OK;
}

static bool is_cancelled(const struct xb_walk_trial *trial)
{
    return xb_is_cancelled(trial->workers[0].control->cancel);
}

/*
 * `walks` starts with the guess. A turn starts from flushed caches, unless it `is_steady`. Then it
 * is long, and follows an untimed turn that leaves the caches as that walk always does.
 */
static xb_status hold_contest(struct kind_trial *of_kind, const enum xb_cpu_walk *walks,
                              size_t count, bool is_steady, xb_error *error)
{
    struct xb_contest contest = xb_contest_start(
        count, of_kind->trial->worker_count < MANY_THREADS ? CLEAR_MARGIN : MANY_THREADS_MARGIN);

    for (size_t next; !is_cancelled(of_kind->trial) && xb_contest_next(&contest, &next);) {
        double ns;

        if (is_steady)
            XB_TRY(time_turn(of_kind, walks[next], true, &ns, error));
        XB_TRY(time_turn(of_kind, walks[next], is_steady, &ns, error));
        xb_contest_report(&contest, ns);
    }
    of_kind->winner = walks[contest.winner];
    return XB_OK;
}

static bool is_intel(void)
{
#if defined(__x86_64__)
    return __builtin_cpu_is("intel");
#else
    return false;
#endif
}

static xb_status try_walks(struct kind_trial *of_kind, const struct xb_worker *worker,
                           xb_error *error)
{
    /* A core keeps too few lines of a single stream in flight, so reads start from several. */
    static const enum xb_cpu_walk on_intel[] = {XB_WALK_PAGES_AHEAD, XB_WALK_LANES, XB_WALK_AHEAD,
                                                XB_WALK_STRAIGHT};
    static const enum xb_cpu_walk elsewhere[] = {XB_WALK_LANES, XB_WALK_STRAIGHT,
                                                 XB_WALK_PAGES_AHEAD, XB_WALK_AHEAD};
    /* With nothing to prefetch, XB_WALK_AHEAD is a straight walk. */
    static const enum xb_cpu_walk of_fill[] = {XB_WALK_STRAIGHT, XB_WALK_LANES,
                                               XB_WALK_PAGES_AHEAD};

    if (worker->task.source_count == 0)
        XB_TRY(hold_contest(of_kind, of_fill, XB_COUNT(of_fill), false, error));
    else
        XB_TRY(hold_contest(of_kind, is_intel() ? on_intel : elsewhere, XB_COUNT(on_intel), false,
                            error));
    if (!may_use_strings(worker))
        return XB_OK;

    const enum xb_cpu_walk rivals[] = {of_kind->winner, XB_WALK_STRINGS};

    XB_TRY(hold_contest(of_kind, rivals, XB_COUNT(rivals), false, error));
    /* String instructions may have won only by leaving their short stretch in the cache. */
    if (of_kind->winner == XB_WALK_STRINGS)
        XB_TRY(hold_contest(of_kind, rivals, XB_COUNT(rivals), true, error));
    return XB_OK;
}

/* Sets the walk of `first` and of the later workers of its kind. */
static xb_status choose_for_kind(const struct xb_walk_trial *trial, struct xb_worker *first,
                                 int kind, xb_error *error)
{
    atomic_uchar *entry = &chosen[kind][thread_class(trial, kind)];
    const unsigned known = atomic_load(entry);
    struct kind_trial of_kind = {.trial = trial, .kind = kind};

    if (known > 0)
        of_kind.winner = (enum xb_cpu_walk)(known - 1);
    else
        XB_TRY(try_walks(&of_kind, first, error));
    if (!is_cancelled(trial))
        atomic_store(entry, (unsigned char)(of_kind.winner + 1));
    for (struct xb_worker *worker = first; worker < trial->workers + trial->worker_count; worker++)
        if (kind_of(trial, worker) == kind)
            worker->task.walk = of_kind.winner;
    return XB_OK;
}

xb_status xb_choose_walks(const struct xb_walk_trial *trial, xb_error *error)
{
    bool is_done[KINDS] = {false};

    for (size_t w = 0; w < trial->worker_count; w++) {
        const int kind = kind_of(trial, &trial->workers[w]);

        if (kind == NO_KIND || is_done[kind])
            continue;
        XB_TRY(choose_for_kind(trial, &trial->workers[w], kind, error));
        is_done[kind] = true;
    }
    return XB_OK;
}
