#include "engine/measure/scheduler.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/wait.h"
#include "engine/executors/cpu/runner.h"
#include "engine/ops/handler.h"
#include "engine/ranks/sync.h"

enum { MOST_GPU_LAG_NS = 20000 };

/* A runner asks for the iteration to be run again, which outweighs any disturbance. */
enum { RETRY = XB_STOPPED + 1 };

/* XB_TEAM_KINDS for a job that only lends its memory. */
static enum xb_team_kind team_of(const struct xb_job *job)
{
    if (xb_executor_has(job->executor.kind, XB_CAP_NETWORK))
        return job->executor.kind == XB_EXECUTOR_MPI ? XB_TEAM_MPI : XB_TEAM_NIC;
    if (job->remote_executor)
        return XB_TEAM_KINDS;
    return xb_job_is_on_cpu(job) ? XB_TEAM_CPU : XB_TEAM_GPU;
}

static xb_status assign(struct xb_scheduler *scheduler, enum xb_team_kind kind,
                        struct xb_notes *notes, xb_error *error)
{
    const struct xb_test_context *context = scheduler->context;
    struct xb_runner_params *params = &scheduler->teams[kind].params;
    const size_t count = context->job_count + context->partner_count;

    *params = (struct xb_runner_params){
        .jobs = calloc(count, sizeof(struct xb_job *)),
        .tuning = &context->settings->tuning,
        .timeout_ns = context->timeout_ns,
        .notes = notes,
        .cancel = context->cancel,
        .gpu_nodes = context->session->machine->gpu_node,
        .is_trial = notes != &context->result->notes,
    };
    if (!params->jobs)
        return XB_OUT_OF_MEMORY(error);
    for (size_t j = 0; j < count; j++)
        if (team_of(&context->jobs[j]) == kind)
            params->jobs[params->job_count++] = &context->jobs[j];
    return XB_OK;
}

xb_status xb_scheduler_open(struct xb_scheduler *scheduler, const struct xb_test_context *context,
                            struct xb_notes *notes, xb_error *error)
{
    const struct xb_plugin *plugin = &context->session->plugin;
    struct xb_team *gpu = &scheduler->teams[XB_TEAM_GPU];
    struct xb_team *cpu = &scheduler->teams[XB_TEAM_CPU];
    bool caller_works = false;

    scheduler->context = context;
    scheduler->counters.stops = xb_stop_detector_read(&context->session->stops);
    for (int kind = 0; kind < XB_TEAM_KINDS; kind++)
        XB_TRY(assign(scheduler, (enum xb_team_kind)kind, notes, error));
    /* GPUs first: threads that their runtime starts would inherit the CPU runner's pinning. */
    if (gpu->params.job_count > 0)
        XB_TRY(plugin->ops->open_runner(plugin->backend, &gpu->params, &gpu->runner, error));
    for (struct xb_team *team = cpu + 1; team < scheduler->teams + XB_TEAM_KINDS; team++)
        if (team->params.job_count > 0)
            XB_TRY(xb_transport_of(team->params.jobs[0]->executor.kind)
                       ->open_runner(context, &team->params, &team->runner, error));
    if (cpu->params.job_count > 0)
        XB_TRY(xb_cpu_runner_open(context->session->machine, &cpu->params, &cpu->runner,
                                  &caller_works, error));
    if (caller_works && gpu->runner.ops && !context->settings->tuning.use_events)
        xb_note(
            notes,
            "no CPU thread is free to watch the GPUs, so their host-clock times may be too long");
    if (caller_works && scheduler->teams[XB_TEAM_MPI].runner.ops)
        xb_note(notes, "no CPU thread is free to drive MPI, so its transfers waited for the CPU's");
    if (caller_works && scheduler->teams[XB_TEAM_NIC].runner.ops)
        xb_note(notes, "no CPU thread is free to watch the NICs, so their times may be too long");
    if (!gpu->params.is_trial)
        xb_gpu_monitor_open(&scheduler->monitor, context);
    return XB_OK;
}

static void close_runner(struct xb_team *team)
{
    if (team->runner.ops)
        team->runner.ops->close(team->runner.state);
    team->runner = (struct xb_runner){0};
}

/* Whether an interrupt cut short the wait for work that shows no sign of a fault. */
static bool shows_no_fault(const struct xb_scheduler *scheduler, const struct xb_deadline *deadline,
                           const struct xb_job *busy)
{
    const bool lost_its_partner = busy->op == XB_OP_PINGPONG && scheduler->context->cancel &&
                                  busy->options.pingpong.partner.kind == XB_EXECUTOR_CPU;

    return deadline->was_interrupted && scheduler->longest_ns > 0 &&
           (deadline->waited_ns <= scheduler->longest_ns || lost_its_partner);
}

static xb_status time_out(const struct xb_scheduler *scheduler, const struct xb_deadline *deadline,
                          const struct xb_job *busy, xb_error *error)
{
    if (shows_no_fault(scheduler, deadline, busy))
        return XB_FAIL(error, XB_ERROR_INTERRUPTED, "interrupted");
    xb_deadline_fail(deadline, error);
    if (deadline->was_interrupted && scheduler->longest_ns > 0)
        xb_error_hint(error, "no earlier iteration of the stuck test took over %.3g s",
                      (double)scheduler->longest_ns / (double)XB_NS_PER_S);
    xb_job_error_context(scheduler->context, busy->transfer, error);
    return XB_ERROR_TIMEOUT;
}

/* CPU threads stop at once, unless they wait for a process that does the work on a GPU. */
static xb_status cancel_work(struct xb_scheduler *scheduler, struct xb_deadline *deadline,
                             const struct xb_job *busy, xb_error *error)
{
    const int64_t began_ns = xb_now_ns();

    close_runner(&scheduler->teams[XB_TEAM_CPU]);
    if (!atomic_load(&scheduler->context->session->interrupt.grace_is_spent))
        return XB_FAIL(error, XB_ERROR_INTERRUPTED, "interrupted");
    deadline->waited_ns += xb_now_ns() - began_ns;
    deadline->was_interrupted = true;
    return time_out(scheduler, deadline, busy, error);
}

/* Sets *straggler to a job that is still running, a GPU's before any other, or to NULL. */
static xb_status poll_runners(const struct xb_runner *runners, size_t count,
                              const struct xb_job **straggler, xb_error *error)
{
    *straggler = NULL;
    for (size_t c = 0; c < count; c++) {
        const struct xb_job *busy = NULL;

        XB_TRY(runners[c].ops->poll(runners[c].state, &busy, error));
        *straggler = *straggler ? *straggler : busy;
    }
    return XB_OK;
}

/* GPU work cannot be cancelled, so after an interrupt it has a grace period in which to end. */
static xb_status await_runners(struct xb_scheduler *scheduler, const struct xb_runner *runners,
                               size_t count, struct xb_deadline *deadline, xb_error *error)
{
    const struct xb_test_context *context = scheduler->context;

    for (unsigned turns = 0;; xb_relax(&turns)) {
        const bool late = xb_deadline_passed(deadline);
        const struct xb_job *straggler;

        XB_TRY(poll_runners(runners, count, &straggler, error));
        if (!straggler)
            return XB_OK;

        const enum xb_team_kind kind = team_of(straggler);

        if (kind != XB_TEAM_GPU && xb_is_cancelled(context->cancel) && !deadline->was_interrupted)
            return cancel_work(scheduler, deadline, straggler, error);
        if (late)
            return time_out(scheduler, deadline, straggler, error);
        /* A CPU thread is never hung, so a test that is to be finished waits for it. */
        deadline->interrupt = kind == XB_TEAM_CPU ? NULL : &context->session->interrupt;
    }
}

/* A GPU takes some microseconds to start after the release, and a spinning thread almost none. */
static void learn_gpu_lag(struct xb_scheduler *scheduler)
{
    const struct xb_runner_params *on_gpus = &scheduler->teams[XB_TEAM_GPU].params;
    double earliest_ns = MOST_GPU_LAG_NS;

    for (size_t j = 0; j < on_gpus->job_count; j++)
        earliest_ns = fmin(earliest_ns, on_gpus->jobs[j]->seen.busy.start_ns);
    if (on_gpus->job_count > 0 && !scheduler->context->session->machine->gpus.simulated)
        scheduler->gpu_lag_ns = (int64_t)earliest_ns;
}

static xb_status release_and_await(struct xb_scheduler *scheduler, const struct xb_runner *runners,
                                   size_t count, xb_error *error)
{
    const struct xb_test_context *context = scheduler->context;
    struct xb_deadline deadline = xb_deadline_start(context->timeout_ns, NULL);

    /* An iteration that is to be finished gets the time that earlier ones are known to need. */
    deadline.expected_ns = context->cancel ? 0 : scheduler->longest_ns;
    /* This thread may work before it polls. The system call would slow a brief iteration. */
    if (scheduler->longest_ns == 0 || scheduler->latest_ns > XB_BRIEF_ITERATION_NS)
        xb_deadline_count_work(&deadline);
    XB_TRY(xb_sync_barrier(context, NULL, error));

    const int64_t released_ns = xb_now_ns();

    for (size_t c = 0; c < count; c++) {
        while (c > 0 && xb_now_ns() < released_ns + scheduler->gpu_lag_ns)
            continue;
        runners[c].ops->release(runners[c].state, released_ns);
    }
    for (size_t c = 0; c < count; c++)
        XB_TRY(runners[c].ops->work(runners[c].state, error));
    XB_TRY(await_runners(scheduler, runners, count, &deadline, error));
    scheduler->latest_ns = deadline.waited_ns;
    scheduler->longest_ns = XB_GREATER(scheduler->longest_ns, deadline.waited_ns);
    return XB_OK;
}

/*
 * A stop lets a gate expire and a partner stall. Neither is a fault, so the GPUs' runner is not
 * asked what it saw, and another runner's time-out is passed over.
 */
static xb_status collect(const struct xb_scheduler *scheduler, bool was_stopped, bool *retry,
                         xb_error *error)
{
    for (size_t t = 0; t < XB_TEAM_KINDS; t++) {
        const struct xb_runner *runner = &scheduler->teams[t].runner;
        bool this_retry = false;

        if (!runner->ops || (was_stopped && t == XB_TEAM_GPU))
            continue;

        const xb_status status = runner->ops->collect(runner->state, &this_retry, error);

        if (status != XB_OK && !(was_stopped && status == XB_ERROR_TIMEOUT))
            return status;
        *retry |= this_retry;
    }
    return XB_OK;
}

/* Sets *fault to an enum xb_disturbance, or to RETRY. The GPUs' runner comes first, if it has jobs.
 */
static xb_status attempt(struct xb_scheduler *scheduler, const struct xb_runner *runners,
                         size_t count, int *fault, xb_error *error)
{
    const struct xb_test_context *context = scheduler->context;
    bool retry = false;

    /* Armed workers spin, so the long wait for other ranks comes before, and a short one after. */
    XB_TRY(xb_sync_iteration(context, error));
    xb_disturbance_begin(context->session, &scheduler->counters);
    for (size_t c = 0; c < count; c++)
        XB_TRY(runners[c].ops->arm(runners[c].state, error));
    XB_TRY(release_and_await(scheduler, runners, count, error));

    const enum xb_disturbance disturbance = xb_disturbance_end(context, &scheduler->counters);

    XB_TRY(collect(scheduler, disturbance == XB_STOPPED, &retry, error));
    *fault = retry ? RETRY : (int)disturbance;
    return xb_sync_max(context, fault, error);
}

static xb_status prepare_ops(const struct xb_test_context *context, xb_error *error)
{
    for (size_t j = 0; j < context->job_count; j++) {
        const struct xb_op_handler *driver = xb_op_handler(context->jobs[j].op);

        if (driver && driver->prepare)
            XB_TRY(driver->prepare(context, j, context->will_check, error));
    }
    return XB_OK;
}

xb_status xb_scheduler_run_once(struct xb_scheduler *scheduler, enum xb_disturbance *disturbance,
                                xb_error *error)
{
    struct xb_runner runners[XB_TEAM_KINDS];
    size_t count = 0;
    int fault = RETRY;

    for (size_t t = 0; t < XB_TEAM_KINDS; t++)
        if (scheduler->teams[t].runner.ops)
            runners[count++] = scheduler->teams[t].runner;
    /* A runner that spoils an iteration gives up what caused it, so this ends. */
    while (fault == RETRY) {
        XB_TRY(prepare_ops(scheduler->context, error));
        XB_TRY(attempt(scheduler, runners, count, &fault, error));
    }
    *disturbance = (enum xb_disturbance)fault;
    xb_gpu_monitor_poll(&scheduler->monitor, scheduler->context);
    if (*disturbance != XB_STOPPED)
        learn_gpu_lag(scheduler);
    return XB_OK;
}

xb_status xb_scheduler_iterate(struct xb_scheduler *scheduler, xb_error *error)
{
    const struct xb_session *session = scheduler->context->session;
    enum xb_disturbance disturbance = XB_UNDISTURBED;

    for (int tries = 0; tries < XB_SAMPLE_TRIES; tries++) {
        xb_disturbance_wait_out(session, disturbance);
        XB_TRY(xb_scheduler_run_once(scheduler, &disturbance, error));
        if (disturbance < XB_WORK_THROTTLED)
            return XB_OK;
    }
    return xb_disturbance_explain(session, disturbance, error);
}

static int ascending(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

/* Sorts `units` and moves the distinct ones that have a name to its front. Returns how many. */
static size_t distinct_units(int *units, size_t count)
{
    size_t kept = 0;

    qsort(units, count, sizeof *units, ascending);
    for (size_t u = 0; u < count; u++)
        if (units[u] >= 0 && (kept == 0 || units[u] != units[kept - 1]))
            units[kept++] = units[u];
    return kept;
}

static xb_status describe_job(const struct xb_test_context *context, const struct xb_team *team,
                              size_t index, xb_error *error)
{
    const struct xb_job *job = team->params.jobs[index];
    struct xb_transfer_result *row = &context->result->transfers[job - context->jobs];
    struct xb_sub_executor_record *records = NULL;
    int *units = calloc(job->sub_executors, sizeof *units);
    char kernel[256];

    if (!units)
        return XB_OUT_OF_MEMORY(error);
    if (context->settings->show_sub_executors)
        records = xb_arena_alloc(context->arena, job->sub_executors, sizeof *records);
    for (uint32_t s = 0; s < job->sub_executors; s++) {
        const struct xb_sub_executor_record record =
            team->runner.ops->record(team->runner.state, index, s);

        units[s] = record.unit;
        if (records)
            records[s] = record;
    }
    team->runner.ops->describe(team->runner.state, index, kernel, sizeof kernel);

    const size_t unit_count = distinct_units(units, job->sub_executors);

    row->transfer.sub_executors = job->sub_executors;
    row->kernel = xb_arena_string(context->arena, kernel);
    row->sub_executor_records = records;
    row->units = xb_arena_copy(context->arena, units, unit_count, sizeof *units);
    row->unit_count = row->units ? unit_count : 0;
    free(units);
    return context->arena->failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

/* As against a partner, or another rank's. */
static bool is_own(const struct xb_test_context *context, const struct xb_job *job)
{
    return job == &context->jobs[job->transfer] && !job->remote_executor;
}

xb_status xb_scheduler_describe(const struct xb_scheduler *scheduler, xb_error *error)
{
    for (size_t t = 0; t < XB_TEAM_KINDS; t++)
        for (size_t j = 0; j < scheduler->teams[t].params.job_count; j++)
            if (is_own(scheduler->context, scheduler->teams[t].params.jobs[j]))
                XB_TRY(describe_job(scheduler->context, &scheduler->teams[t], j, error));
    return xb_gpu_monitor_report(&scheduler->monitor, scheduler->context, error);
}

void xb_scheduler_close(struct xb_scheduler *scheduler)
{
    for (size_t t = XB_TEAM_KINDS; t-- > 0;) {
        struct xb_team *team = &scheduler->teams[t];

        close_runner(team);
        free(team->params.jobs);
    }
    *scheduler = (struct xb_scheduler){0};
}
