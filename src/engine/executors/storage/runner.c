/* The runner of executor F. Its threads sleep between iterations, and while the drive works. */
#include <stdlib.h>

#include "base/random.h"
#include "engine/executors/storage/block_layer.h"
#include "machine/storage/storage.h"

/* How long closing waits for requests that are in flight, before it leaves their threads behind. */
enum { CLOSE_SECONDS = 1 };

struct storage_runner {
    struct xb_io_control control;
    const struct xb_executor_context *context;
    struct xb_io_job *jobs;
    size_t job_count;
    unsigned iteration;
    uint64_t random_state;
    struct xb_block_counts block_counts; /* before the iteration */
};

static xb_status blame(const struct storage_runner *runner, const struct xb_io_job *io,
                       xb_error *error)
{
    const struct xb_transfer *transfer = &runner->context->test->transfers[io->job->transfer];

    xb_storage_error_context(runner->context->machine, xb_io_storage(transfer).index, error);
    return xb_job_error_context(runner->context->test, io->job, error);
}

static struct xb_gpu_io_counts library_counts(const struct xb_io_job *io)
{
    const struct xb_io_target *target = &io->transfer.target;

    return target->gpu_file ? target->gpu_ops->counts(target->gpu_file, target->writes)
                            : (struct xb_gpu_io_counts){0};
}

static xb_status arm(void *state, xb_error *error)
{
    struct storage_runner *runner = state;

    (void)error;
    for (struct xb_io_job *io = runner->jobs; io < runner->jobs + runner->job_count; io++) {
        for (uint32_t p = 0; p < io->job->sub_executors; p++) {
            atomic_store(&io->parts[p].next, 0);
            atomic_store(&io->parts[p].finished, 0);
        }
        for (uint32_t w = 0; w < io->worker_count; w++)
            io->workers[w].latency_ns = (struct xb_log_histogram){0};
        io->transfer.passes = io->job->passes;
        io->transfer.order_key = xb_random(&runner->random_state);
        atomic_store(&io->transfer.paced_bytes, 0);
        atomic_store(&io->transfer.working, io->worker_count);
        atomic_store(&io->transfer.has_ended, false);
        io->seen.library_requests = library_counts(io);
    }
    runner->block_counts = xb_block_layer_begin(runner->jobs, runner->job_count);
    return XB_OK;
}

static void release(void *state, int64_t now_ns)
{
    struct storage_runner *runner = state;

    runner->control.released_ns = now_ns;
    xb_beacon_set(&runner->control.iteration, ++runner->iteration);
}

static xb_status work(void *state, xb_error *error)
{
    (void)state;
    (void)error;
    return XB_OK;
}

static xb_status poll_jobs(void *state, const struct xb_job **busy, xb_error *error)
{
    const struct storage_runner *runner = state;

    (void)error;
    *busy = NULL;
    for (size_t j = 0; j < runner->job_count && !*busy; j++)
        if (!atomic_load(&runner->jobs[j].transfer.has_ended))
            *busy = runner->jobs[j].job;
    return XB_OK;
}

/* While a deep queue empties at the end of a pass, requests end but none is claimed. */
static uint64_t progress(const void *state)
{
    const struct storage_runner *runner = state;
    uint64_t count = 0;

    for (const struct xb_io_job *io = runner->jobs; io < runner->jobs + runner->job_count; io++)
        for (uint32_t p = 0; p < io->job->sub_executors; p++)
            count += atomic_load(&io->parts[p].next) + atomic_load(&io->parts[p].finished);
    return count;
}

static void blame_running(void *state)
{
    const struct storage_runner *runner = state;

    for (size_t j = 0; j < runner->job_count; j++)
        if (!atomic_load(&runner->jobs[j].transfer.has_ended))
            xb_blame_job(runner->jobs[j].job);
}

/* One worker's failure interrupts the others, so an interrupt counts only if there is no other. */
static xb_status first_failure(const struct storage_runner *runner, xb_error *error)
{
    xb_status status = XB_OK;

    for (const struct xb_io_job *io = runner->jobs; io < runner->jobs + runner->job_count; io++) {
        for (uint32_t w = 0; w < io->worker_count; w++) {
            if (io->workers[w].status == XB_OK)
                continue;
            *error = io->workers[w].failure;
            status = error->status;
            if (status != XB_ERROR_INTERRUPTED)
                return blame(runner, io, error);
        }
    }
    return status;
}

/* The span of one part's workers, or of all if `part` is NULL. A pace counts from the release. */
static struct xb_span span_of(const struct xb_io_job *io, const struct xb_io_part *part)
{
    const int64_t released_ns = io->transfer.control->released_ns;
    struct xb_span span = XB_EMPTY_SPAN;

    for (const struct xb_io_worker *worker = io->workers; worker < io->workers + io->worker_count;
         worker++)
        if ((!part || worker->part == part) && worker->end_ns > worker->start_ns)
            span = xb_span_hull(span, (struct xb_span){(double)(worker->start_ns - released_ns),
                                                       (double)(worker->end_ns - released_ns)});
    if (io->transfer.pace_gb_per_s > 0)
        span.start_ns = 0;
    return span.end_ns > 0 ? span : (struct xb_span){0};
}

static void observe(struct xb_io_job *io)
{
    const struct xb_gpu_io_counts before = io->seen.library_requests;
    const struct xb_gpu_io_counts after = library_counts(io);
    const struct xb_span span = span_of(io, NULL);

    io->seen.library_requests =
        (struct xb_gpu_io_counts){after.direct - before.direct, after.fallback - before.fallback};
    io->seen.latency_ns = (struct xb_log_histogram){0};
    for (uint32_t w = 0; w < io->worker_count; w++)
        xb_log_histogram_merge(&io->seen.latency_ns, &io->workers[w].latency_ns);
    io->job->seen = (struct xb_observation){.busy = span, .done_ns = span.end_ns, .io = &io->seen};
}

static xb_status collect(void *state, bool *retry, xb_error *error)
{
    struct storage_runner *runner = state;
    const struct xb_call_limit limit = {xb_timeout_ns(runner->context->test->settings),
                                        runner->context->interrupt};
    const struct xb_io_job *culprit = NULL;

    (void)retry;
    XB_TRY(first_failure(runner, error));
    for (struct xb_io_job *io = runner->jobs; io < runner->jobs + runner->job_count; io++) {
        if (io->transfer.target.writes && !io->transfer.times_flush &&
            xb_storage_flush(&io->seen.facts.storage, io->transfer.target.descriptor, limit,
                             error) != XB_OK)
            return blame(runner, io, error);
        observe(io);
    }
    if (xb_block_layer_end(runner->block_counts, runner->jobs, runner->job_count, &culprit,
                           error) != XB_OK)
        return blame(runner, culprit, error);
    return XB_OK;
}

static void describe(void *state, size_t job, char *text, size_t size)
{
    const struct storage_runner *runner = state;

    xb_io_job_describe(&runner->jobs[job], text, size);
}

static struct xb_sub_executor_record record(void *state, size_t job, uint32_t sub_executor)
{
    const struct storage_runner *runner = state;
    const struct xb_io_job *io = &runner->jobs[job];
    const struct xb_io_part *part = &io->parts[sub_executor];
    struct xb_sub_executor_record found = {
        .part = part->range, .unit = -1, .slot = -1, .busy = span_of(io, part)};

    for (uint32_t w = 0; w < io->worker_count; w++)
        if (io->workers[w].part == part)
            found.unit = io->workers[w].cpu;
    return found;
}

/* Returns whether all threads ended in time. The others are detached. */
static bool join_threads(struct storage_runner *runner)
{
    struct timespec limit;
    bool all_ended = true;

    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += CLOSE_SECONDS;
    for (const struct xb_io_job *io = runner->jobs; io < runner->jobs + runner->job_count; io++) {
        for (uint32_t w = 0; w < io->worker_count; w++) {
            if (io->workers[w].has_thread &&
                pthread_timedjoin_np(io->workers[w].thread, NULL, &limit) != 0) {
                pthread_detach(io->workers[w].thread);
                all_ended = false;
            }
        }
    }
    return all_ended;
}

/* Also accepts a runner that is only partly built. */
static void close_runner(void *state)
{
    struct storage_runner *runner = state;

    atomic_store(&runner->control.quit, true);
    xb_beacon_set(&runner->control.iteration, runner->iteration + 1);
    if (!join_threads(runner)) {
        /* A drive that answers late will still write to the buffers. */
        xb_pool_abandon(runner->context->pool);
        return;
    }
    for (size_t j = 0; j < runner->job_count; j++)
        xb_io_job_close(&runner->jobs[j], runner->context->plugin);
    free(runner->jobs);
    free(runner);
}

static const struct xb_runner_ops storage_runner_ops = {
    .arm = arm,
    .release = release,
    .work = work,
    .poll = poll_jobs,
    .blame_running = blame_running,
    .collect = collect,
    .describe = describe,
    .record = record,
    .close = close_runner,
};

static xb_status open_jobs(struct storage_runner *runner, const struct xb_runner_params *params,
                           xb_error *error)
{
    runner->jobs = calloc(params->job_count, sizeof *runner->jobs);
    if (!runner->jobs)
        return XB_OUT_OF_MEMORY(error);
    while (runner->job_count < params->job_count) {
        struct xb_io_job *io = &runner->jobs[runner->job_count];

        io->job = params->jobs[runner->job_count++];
        io->transfer.control = &runner->control;
        if (xb_io_job_open(io, runner->context, params->notes, error) != XB_OK)
            return blame(runner, io, error);
    }

    struct xb_deadline deadline = xb_deadline_start(params->timeout_ns, NULL);
    unsigned turns = 0;

    for (const struct xb_io_job *io = runner->jobs; io < runner->jobs + runner->job_count; io++) {
        for (; !atomic_load(&io->transfer.has_ended); xb_relax(&turns)) {
            if (xb_deadline_passed(&deadline)) {
                xb_deadline_fail(&deadline, error);
                return blame(runner, io, error);
            }
        }
    }
    return first_failure(runner, error);
}

static xb_status open_storage(const struct xb_executor_context *context,
                              struct xb_runner_slot *slot, xb_error *error)
{
    struct storage_runner *runner = calloc(1, sizeof *runner);

    if (!runner)
        return XB_OUT_OF_MEMORY(error);
    runner->context = context;
    runner->control.cancel = slot->params.cancel;
    runner->random_state = (uint64_t)slot->params.tuning->seed;
    slot->runner = (struct xb_runner){&storage_runner_ops, runner};
    return open_jobs(runner, &slot->params, error);
}

const struct xb_runner_class xb_storage_runner = {
    .id = XB_RUNNER_STORAGE, .open = open_storage, .progress = progress};
