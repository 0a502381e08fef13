#include "engine/executors/cpu/runner.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/thread.h"
#include "engine/executors/cpu/core_wait.h"
#include "engine/executors/cpu/placement.h"
#include "engine/executors/cpu/walk_trial.h"
#include "engine/executors/cpu/worker.h"

/* The workers of one job. */
struct worker_group {
    struct xb_job *job;
    struct xb_worker *workers;
    uint32_t finished; /* how many of the first workers a poll has seen finish */
    int64_t done_ns;
};

struct cpu_runner {
    struct xb_worker_control control;
    /* Only the scheduling thread uses the fields below. */
    struct worker_group *groups;
    size_t group_count;
    struct xb_worker *workers;
    size_t worker_count;
    struct xb_worker *caller; /* the worker whose part the scheduling thread does, or NULL */
    struct xb_affinity caller_affinity;
    struct xb_deadline caller_deadline;
    unsigned command;
    int64_t timeout_ns;
    int64_t released_ns;
    bool reads_cpu_wait;
};

static xb_status timed_out(const struct cpu_runner *runner, const struct xb_worker *worker,
                           xb_error *error)
{
    return XB_FAIL(error, XB_ERROR_TIMEOUT, "a thread of %s did not get ready within %g s",
                   xb_executor_name(worker->job->executor).text,
                   (double)runner->timeout_ns / XB_NS_PER_S);
}

/* Gives every worker the command, and waits for their replies. */
static xb_status execute(struct cpu_runner *runner, unsigned command, xb_error *error)
{
    struct xb_deadline deadline = xb_deadline_start(runner->timeout_ns, NULL);
    unsigned spins = 0;

    runner->command = command;
    xb_beacon_set(&runner->control.command, runner->command);
    if (runner->caller)
        xb_worker_execute(runner->caller, runner->command, &deadline);
    for (size_t w = 0; w < runner->worker_count; w++) {
        while (!xb_worker_has_replied(&runner->workers[w], runner->command)) {
            if (xb_deadline_passed(&deadline))
                return timed_out(runner, &runner->workers[w], error);
            if (runner->control.may_spin)
                xb_relax(&spins);
            else
                sched_yield();
        }
    }
    return XB_OK;
}

static unsigned next_arming(const struct cpu_runner *runner)
{
    return (runner->command + 1) | 1;
}

static xb_status run_turn(void *state, xb_error *error)
{
    struct cpu_runner *runner = state;

    runner->control.tries_walks = true;
    XB_TRY(execute(runner, next_arming(runner), error));
    XB_TRY(execute(runner, runner->command + 1, error));
    runner->control.tries_walks = false;
    return XB_OK;
}

static xb_status arm(void *state, xb_error *error)
{
    struct cpu_runner *runner = state;

    XB_TRY(execute(runner, next_arming(runner), error));
    for (size_t g = 0; g < runner->group_count; g++)
        runner->groups[g].finished = 0;
    if (runner->reads_cpu_wait)
        xb_core_waits_begin(runner->workers, runner->worker_count);
    runner->caller_deadline = xb_deadline_start(runner->timeout_ns, NULL);
    return XB_OK;
}

static void release(void *state, int64_t now_ns)
{
    struct cpu_runner *runner = state;

    xb_beacon_set(&runner->control.command, ++runner->command);
    runner->released_ns = now_ns;
}

static xb_status work(void *state, xb_error *error)
{
    struct cpu_runner *runner = state;

    /* A worker that is cut short does not reply, so the scheduler finds it busy and says why. */
    (void)error;
    if (runner->caller)
        xb_worker_execute(runner->caller, runner->command, &runner->caller_deadline);
    return XB_OK;
}

static bool has_finished(struct worker_group *group, unsigned command)
{
    while (group->finished < group->job->sub_executors) {
        if (!xb_worker_has_replied(&group->workers[group->finished], command))
            return false;
        if (++group->finished == group->job->sub_executors)
            group->done_ns = xb_now_ns();
    }
    return true;
}

static xb_status poll_groups(void *state, const struct xb_job **busy, xb_error *error)
{
    struct cpu_runner *runner = state;

    (void)error;
    *busy = NULL;
    for (size_t g = 0; g < runner->group_count; g++)
        if (!has_finished(&runner->groups[g], runner->command) && !*busy)
            *busy = runner->groups[g].job;
    /* A worker may be waiting for this very CPU. */
    if (*busy && !runner->control.may_spin)
        sched_yield();
    return XB_OK;
}

static void blame_running(void *state)
{
    const struct cpu_runner *runner = state;

    for (size_t g = 0; g < runner->group_count; g++)
        if (runner->groups[g].finished < runner->groups[g].job->sub_executors)
            xb_blame_job(runner->groups[g].job);
}

static struct xb_span span_of(const struct cpu_runner *runner, const struct xb_worker *worker)
{
    return (struct xb_span){(double)(worker->reply.start_ns - runner->released_ns),
                            (double)(worker->reply.end_ns - runner->released_ns)};
}

static struct xb_observation observe(const struct cpu_runner *runner,
                                     const struct worker_group *group)
{
    struct xb_observation seen = {
        .busy = span_of(runner, &group->workers[0]),
        .counts = group->workers[0].reply.counts,
        .done_ns = (double)(group->done_ns - runner->released_ns),
    };

    seen.cpu_wait = xb_core_waits_end(group->workers, group->job->sub_executors, seen.done_ns);
    /* Workers with empty parts come last. They moved nothing, so their times do not count. */
    for (uint32_t w = 0; w < group->job->sub_executors &&
                         (group->job->work.routine || group->workers[w].part.bytes > 0);
         w++) {
        seen.busy = xb_span_hull(seen.busy, span_of(runner, &group->workers[w]));
        seen.checksum += group->workers[w].reply.checksum;
        if (w > 0) {
            const struct xb_counts *counts = &group->workers[w].reply.counts;

            seen.counts.operations += counts->operations;
            seen.counts.cycles = XB_GREATER(seen.counts.cycles, counts->cycles);
        }
    }
    return seen;
}

static xb_status collect(void *state, bool *retry, xb_error *error)
{
    struct cpu_runner *runner = state;

    (void)retry;
    for (size_t w = 0; w < runner->worker_count; w++) {
        if (runner->workers[w].reply.status != XB_OK) {
            xb_blame_job(runner->workers[w].job);
            *error = runner->workers[w].failure;
            return runner->workers[w].reply.status;
        }
    }
    for (size_t g = 0; g < runner->group_count; g++)
        runner->groups[g].job->seen = observe(runner, &runner->groups[g]);
    return XB_OK;
}

static void describe(void *state, size_t job, char *text, size_t size)
{
    static const char *const walks[XB_CPU_WALKS] = {"", ", prefetching", ", in 4 lanes",
                                                    ", in 4 pages, prefetching", ""};
    const struct cpu_runner *runner = state;
    const struct xb_worker *worker = &runner->groups[job].workers[0];
    const struct xb_cpu_task *task = &worker->task;
    const enum xb_shape shape = xb_shape_of(task->source_count, task->destination_count);
    const char *stores = task->streaming ? ", streaming stores" : ", cached stores";

    if (worker->job->work.routine)
        snprintf(text, size, "%s", worker->job->work.description);
    else if (task->walk == XB_WALK_STRINGS && xb_cpu_has_strings(task))
        snprintf(text, size, "%s by string instructions", xb_shape_name(shape));
    else
        snprintf(text, size, "%s %s%s%s", worker->kernel->name, xb_shape_name(shape),
                 shape == XB_SHAPE_READ ? "" : stores, walks[task->walk]);
}

static struct xb_sub_executor_record record(void *state, size_t job, uint32_t sub_executor)
{
    const struct cpu_runner *runner = state;
    const struct xb_worker *worker = &runner->groups[job].workers[sub_executor];

    return (struct xb_sub_executor_record){
        .part = worker->part,
        .interleaved = worker->job->work.routine != NULL,
        .unit = worker->reply.cpu,
        .slot = -1,
        .busy = span_of(runner, worker),
    };
}

/* Also accepts a runner that is only partly built. */
static void close_runner(void *state)
{
    struct cpu_runner *runner = state;

    atomic_store(&runner->control.stop, true);
    xb_beacon_set(&runner->control.command, runner->command + 1);
    for (size_t w = 0; w < runner->worker_count; w++)
        if (runner->workers[w].has_thread)
            pthread_join(runner->workers[w].thread, NULL);
    xb_affinity_restore(&runner->caller_affinity);
    free(runner->workers);
    free(runner->groups);
    free(runner);
}

static const struct xb_runner_ops cpu_runner_ops = {
    .arm = arm,
    .release = release,
    .work = work,
    .poll = poll_groups,
    .blame_running = blame_running,
    .collect = collect,
    .describe = describe,
    .record = record,
    .close = close_runner,
};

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

static void *calloc_aligned(size_t count, size_t item_size)
{
    const size_t bytes = XB_GREATER(count, 1) * item_size;
    void *items = aligned_alloc(XB_FALSE_SHARING_BYTES, bytes);

    return items ? memset(items, 0, bytes) : NULL;
}

static double traffic_of(const struct xb_worker *worker)
{
    const struct xb_job *job = worker->job;

    return (double)worker->part.bytes * job->passes * (job->source_count + job->destination_count);
}

/* The calling thread takes the least work, because it cannot poll other runners while it works. */
static struct xb_worker *least_busy(const struct cpu_runner *runner)
{
    struct xb_worker *least = NULL;

    for (size_t w = 0; w < runner->worker_count; w++)
        if (!least || traffic_of(&runner->workers[w]) < traffic_of(least))
            least = &runner->workers[w];
    return least;
}

static xb_status start_threads(struct cpu_runner *runner, xb_error *error)
{
    for (size_t w = 0; w < runner->worker_count; w++) {
        struct xb_worker *worker = &runner->workers[w];

        if (worker == runner->caller) {
            worker->thread_id = xb_thread_id();
            continue;
        }

        const int failure = xb_thread_start(&worker->thread, xb_worker_main, worker);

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

static int pin_caller(struct cpu_runner *runner, int cpu)
{
    const int failure = xb_affinity_save(&runner->caller_affinity);

    return failure ? failure : xb_thread_pin(pthread_self(), cpu);
}

/* Pins every thread that can be pinned. Returns 0, or the errno value of a failure. */
static int pin_threads(struct cpu_runner *runner, const struct xb_cpu_placement *placement)
{
    int any_failure = placement->spare ? pin_caller(runner, placement->spare->id) : 0;

    for (size_t w = 0; w < runner->worker_count; w++) {
        const struct xb_worker *worker = &runner->workers[w];
        const int cpu = placement->cpus[w].id;
        const int failure =
            worker->has_thread ? xb_thread_pin(worker->thread, cpu) : pin_caller(runner, cpu);

        if (failure)
            any_failure = failure;
    }
    return any_failure;
}

static xb_status start_workers(struct cpu_runner *runner, const struct xb_machine *machine,
                               const struct xb_runner_params *params,
                               const struct xb_cpu_placement *placement, xb_error *error)
{
    runner->timeout_ns = params->timeout_ns;
    runner->reads_cpu_wait = params->reads_cpu_wait;
    runner->control.cancel = params->cancel;
    runner->groups = calloc(XB_GREATER(params->job_count, 1), sizeof *runner->groups);
    runner->workers = calloc_aligned(placement->thread_count, sizeof *runner->workers);
    if (!runner->groups || !runner->workers)
        return XB_OUT_OF_MEMORY(error);
    for (size_t j = 0; j < params->job_count; j++) {
        struct xb_job *job = params->jobs[j];
        struct xb_worker *workers = &runner->workers[runner->worker_count];

        xb_workers_init(workers, job, params, &runner->control, placement->beyond_caches);
        runner->groups[runner->group_count++] =
            (struct worker_group){.job = job, .workers = workers};
        runner->worker_count += job->sub_executors;
    }
    if (!placement->spare)
        runner->caller = least_busy(runner);

    /* The caller is pinned later, so that a thread whose pin fails does not inherit its CPU. */
    XB_TRY(start_threads(runner, error));

    const int failure = pin_threads(runner, placement);

    if (failure && machine->nodes_are_real)
        xb_note(params->notes,
                "a CPU thread could not be pinned (%s), so it may move or run on another node",
                strerror(failure));
    runner->control.may_spin = !failure && !placement->oversubscribed;

    const struct xb_walk_trial trial = {.machine = machine,
                                        .workers = runner->workers,
                                        .worker_count = runner->worker_count,
                                        .beyond_caches = placement->beyond_caches,
                                        .run_turn = run_turn,
                                        .runner = runner};

    /* The trial writes the destinations, so it runs now, before those are poisoned. */
    return xb_choose_walks(&trial, error);
}

xb_status xb_cpu_runner_open(const struct xb_machine *machine,
                             const struct xb_runner_params *params, struct xb_runner *runner,
                             bool *caller_works, xb_error *error)
{
    struct xb_cpu_placement placement;

    XB_TRY(xb_cpu_check_tuning(params->tuning, error));
    XB_TRY(xb_cpu_place(machine, params, &placement, error));

    struct cpu_runner *opened = calloc_aligned(1, sizeof *opened);

    if (!opened) {
        free(placement.cpus);
        return XB_OUT_OF_MEMORY(error);
    }

    const xb_status status = start_workers(opened, machine, params, &placement, error);

    free(placement.cpus);
    if (status != XB_OK) {
        close_runner(opened);
        return status;
    }
    *runner = (struct xb_runner){&cpu_runner_ops, opened};
    *caller_works = opened->caller != NULL;
    return XB_OK;
}
