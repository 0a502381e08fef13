#include "engine/executors/cpu/runner.h"

#include <stdlib.h>
#include <string.h>

#include "base/thread.h"
#include "engine/executors/cpu/cycle.h"
#include "engine/executors/cpu/placement.h"
#include "engine/executors/cpu/walk_choice.h"

xb_status xb_cpu_check_tuning(const struct xb_tuning *tuning, xb_error *error)
{
    static const char *const instructions[] = {
        [XB_CPU_NEON] = "NEON", [XB_CPU_AVX2] = "AVX2", [XB_CPU_AVX512] = "AVX-512"};

    if (xb_cpu_choose_kernel(tuning->cpu_kernel))
        return XB_OK;
    xb_error_set(error, XB_ERROR_UNAVAILABLE, "cpu_kernel asks for %s, which this CPU lacks",
                 instructions[tuning->cpu_kernel]);
    xb_error_hint(error, "leave it unset to use the best here, which is %s",
                  xb_cpu_choose_kernel(XB_AUTO)->name);
    return XB_ERROR_UNAVAILABLE;
}

static void *calloc_apart(size_t count, size_t item_size)
{
    const size_t bytes = XB_GREATER(count, 1) * item_size;
    void *items = aligned_alloc(XB_APART, bytes);

    return items ? memset(items, 0, bytes) : NULL;
}

static bool choose_streaming(const struct xb_runner_params *params, const struct xb_job *job,
                             const struct xb_cpu_instructions *kernel, bool beyond_caches)
{
    const int64_t asked = params->tuning->cpu_stores;
    const bool pays = beyond_caches || job->is_cold ||
                      xb_regions_on_gpus(job->destinations, job->destination_count) > 0;
    const bool wanted = asked == XB_AUTO ? pays : asked == XB_STORES_STREAMING;

    if (!wanted || job->destination_count == 0 || job->op != XB_OP_STREAM)
        return false;
    if (!kernel->can_stream)
        xb_note(params->notes,
                "the %s CPU kernel has no streaming stores, so it writes through the cache",
                kernel->name);
    return kernel->can_stream;
}

static void form_teams(struct xb_cpu_runner *runner, const struct xb_runner_params *params,
                       bool beyond_caches)
{
    const struct xb_cpu_instructions *kernel = xb_cpu_choose_kernel(params->tuning->cpu_kernel);
    const uint64_t unit = (uint64_t)params->tuning->block_bytes;
    const int64_t walk = params->tuning->cpu_walk;

    for (size_t j = 0; j < params->job_count; j++) {
        struct xb_job *job = params->jobs[j];
        const bool streaming = choose_streaming(params, job, kernel, beyond_caches);

        runner->teams[runner->team_count++] =
            (struct xb_cpu_team){.job = job, .workers = &runner->workers[runner->worker_count]};
        for (uint32_t t = 0; t < job->sub_executors; t++) {
            struct xb_worker *worker = &runner->workers[runner->worker_count++];

            worker->orders = &runner->orders;
            worker->kernel = kernel;
            worker->tuning = params->tuning;
            worker->sub_executor = t;
            worker->task.walk = walk == XB_AUTO ? XB_WALK_STRAIGHT : (enum xb_cpu_walk)walk;
            worker->tries_walks = walk == XB_AUTO && xb_walks_can_be_tried(job, beyond_caches);
            xb_worker_assign(worker, job, xb_split(job->bytes, unit, job->sub_executors, t),
                             streaming);
        }
    }
}

static double traffic_of(const struct xb_worker *worker)
{
    const struct xb_job *job = worker->job;

    return (double)worker->part.bytes * job->passes * (job->source_count + job->destination_count);
}

/* The caller takes the least work, because it can watch nothing else meanwhile. */
static struct xb_worker *least_busy(const struct xb_cpu_runner *runner)
{
    struct xb_worker *least = NULL;

    for (size_t w = 0; w < runner->worker_count; w++)
        if (!least || traffic_of(&runner->workers[w]) < traffic_of(least))
            least = &runner->workers[w];
    return least;
}

static xb_status start_threads(struct xb_cpu_runner *runner, xb_error *error)
{
    for (size_t w = 0; w < runner->worker_count; w++) {
        struct xb_worker *worker = &runner->workers[w];

        if (worker == runner->caller)
            continue;

        const int failure = xb_thread_start(&worker->thread, xb_worker_serve, worker);

        if (failure) {
            xb_error_set(error, XB_ERROR_SYSTEM, "cannot start CPU thread %zu of %zu: %s", w + 1,
                         runner->worker_count, strerror(failure));
            xb_error_hint(error, "ask for fewer threads, or raise the limit (ulimit -u)");
            return XB_ERROR_SYSTEM;
        }
        worker->has_thread = true;
    }
    return XB_OK;
}

static int pin_caller(struct xb_cpu_runner *runner, int cpu)
{
    const int failure = xb_affinity_save(&runner->caller_affinity);

    return failure ? failure : xb_thread_pin(pthread_self(), cpu);
}

/* Pins all that it can. Returns 0, or the errno value of a failure. */
static int pin_threads(struct xb_cpu_runner *runner, const struct xb_cpu_placement *placement)
{
    int any_failure = placement->spare ? pin_caller(runner, placement->spare->id) : 0;

    for (size_t w = 0; w < runner->worker_count; w++) {
        const struct xb_worker *worker = &runner->workers[w];
        const int cpu = placement->seats[w].id;
        const int failure =
            worker->has_thread ? xb_thread_pin(worker->thread, cpu) : pin_caller(runner, cpu);

        if (failure)
            any_failure = failure;
    }
    return any_failure;
}

static xb_status staff(struct xb_cpu_runner *runner, const struct xb_machine *machine,
                       const struct xb_runner_params *params,
                       const struct xb_cpu_placement *placement, xb_error *error)
{
    runner->timeout_ns = params->timeout_ns;
    runner->orders.cancel = params->cancel;
    runner->teams = calloc(XB_GREATER(params->job_count, 1), sizeof *runner->teams);
    runner->workers = calloc_apart(placement->thread_count, sizeof *runner->workers);
    if (!runner->teams || !runner->workers)
        return XB_OUT_OF_MEMORY(error);
    form_teams(runner, params, placement->beyond_caches);
    if (!placement->spare)
        runner->caller = least_busy(runner);

    /* Before the caller is pinned, so that a thread whose pin fails does not inherit its CPU. */
    XB_TRY(start_threads(runner, error));

    const int failure = pin_threads(runner, placement);

    if (failure && machine->nodes_are_real)
        xb_note(params->notes,
                "a CPU thread could not be pinned (%s), so it may move or run on another node",
                strerror(failure));
    runner->orders.may_spin = !failure && !placement->crowded;
    /* Trials write the destinations, so they must be over before those are poisoned. */
    for (size_t w = 0; w < runner->worker_count; w++)
        if (runner->workers[w].tries_walks)
            return xb_cpu_runner_ops.arm(runner, error);
    return XB_OK;
}

xb_status xb_cpu_runner_open(const struct xb_machine *machine,
                             const struct xb_runner_params *params, struct xb_runner *runner,
                             bool *caller_works, xb_error *error)
{
    struct xb_cpu_placement placement;

    XB_TRY(xb_cpu_check_tuning(params->tuning, error));
    XB_TRY(xb_cpu_place(machine, params, &placement, error));

    struct xb_cpu_runner *opened = calloc_apart(1, sizeof *opened);

    if (!opened) {
        free(placement.seats);
        return XB_OUT_OF_MEMORY(error);
    }

    const xb_status status = staff(opened, machine, params, &placement, error);

    free(placement.seats);
    if (status != XB_OK) {
        xb_cpu_runner_ops.close(opened);
        return status;
    }
    *runner = (struct xb_runner){&xb_cpu_runner_ops, opened};
    *caller_works = opened->caller != NULL;
    return XB_OK;
}
