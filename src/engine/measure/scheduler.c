#include "engine/measure/scheduler.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/wait.h"
#include "engine/measure/loads.h"
#include "engine/ranks/sync.h"

enum { MOST_GATE_LAG_NS = 20000, IDLE_POLL_NS = 500000 };

/* A runner asks for the iteration to be run again, which outweighs any disturbance. */
enum { RETRY = XB_STOPPED + 1 };

/* A job that another rank executes needs a runner here only if a network joins the two ranks. */
static bool runs_in(const struct xb_job *job, const struct xb_runner_class *class)
{
    return xb_runner_for(job->executor.kind) == class &&
           (!job->remote_executor || xb_executor_has(job->executor.kind, XB_CAP_NETWORK));
}

/* Gives the runner a slot if it has any job. */
static xb_status add_slot(struct xb_scheduler *scheduler, const struct xb_runner_class *class,
                          struct xb_runner_params params, xb_error *error)
{
    const struct xb_jobs *jobs = &scheduler->context->jobs;
    const size_t count = jobs->count + jobs->partner_count;

    params.jobs = calloc(count, sizeof(struct xb_job *));
    if (!params.jobs)
        return XB_OUT_OF_MEMORY(error);
    for (size_t j = 0; j < count; j++)
        if (runs_in(&jobs->items[j], class))
            params.jobs[params.job_count++] = &jobs->items[j];
    if (params.job_count > 0)
        scheduler->slots[scheduler->slot_count++] =
            (struct xb_runner_slot){.class = class, .params = params};
    else
        free(params.jobs);
    return XB_OK;
}

static xb_status open_runners(struct xb_scheduler *scheduler, bool pins_threads, xb_error *error)
{
    for (size_t s = 0; s < scheduler->slot_count; s++) {
        struct xb_runner_slot *slot = &scheduler->slots[s];

        if (slot->class->pins_threads == pins_threads)
            XB_TRY(slot->class->open(&scheduler->context->executors, slot, error));
    }
    return XB_OK;
}

xb_status xb_scheduler_open(struct xb_scheduler *scheduler, const struct xb_test_context *context,
                            bool is_trial, xb_error *error)
{
    const struct xb_session *session = context->session;
    const struct xb_runner_params params = {
        .tuning = &context->test->settings->tuning,
        .timeout_ns = xb_timeout_ns(context->test->settings),
        .notes = is_trial ? &scheduler->trial_notes : &context->result->notes,
        .cancel = context->cancel,
        .gpu_nodes = session->machine->gpu_node,
        .is_trial = is_trial,
        .keeps_parts = context->test->settings->show_sub_executors,
        .reads_cpu_wait = context->is_judged && !is_trial,
    };
    bool polls_late = false;

    scheduler->context = context;
    scheduler->disturbances =
        xb_disturbance_monitor_for(&context->jobs, &session->stops, &session->quota);
    for (size_t j = 0; j < context->jobs.count; j++)
        scheduler->has_loads |= context->jobs.items[j].op == XB_OP_LOAD;
    for (size_t r = 0; r < XB_RUNNERS; r++)
        XB_TRY(add_slot(scheduler, xb_runner_at(r), params, error));
    XB_TRY(open_runners(scheduler, false, error));
    XB_TRY(open_runners(scheduler, true, error));
    for (size_t s = 0; s < scheduler->slot_count; s++)
        polls_late |= scheduler->slots[s].occupies_caller;
    for (size_t s = 0; polls_late && s < scheduler->slot_count; s++)
        if (scheduler->slots[s].late_poll_note)
            xb_note(params.notes, "%s", scheduler->slots[s].late_poll_note);
    return XB_OK;
}

static void close_runner(struct xb_runner *runner)
{
    if (runner->ops)
        runner->ops->close(runner->state);
    *runner = (struct xb_runner){0};
}

/* Whether an interrupt cut the wait short before the work gave any sign of having hung. */
static bool shows_no_fault(const struct xb_scheduler *scheduler, const struct xb_deadline *deadline,
                           const struct xb_job *busy)
{
    const bool lost_its_partner =
        busy->op == XB_OP_PINGPONG && scheduler->context->cancel &&
        xb_executor_has(busy->options.pingpong.partner.executor.kind, XB_CAP_THREADS);

    return deadline->was_interrupted && scheduler->longest_ns > 0 &&
           (deadline->waited_ns <= scheduler->longest_ns || lost_its_partner);
}

static xb_status time_out(const struct xb_scheduler *scheduler, const struct xb_deadline *deadline,
                          const struct xb_job *busy, xb_error *error)
{
    if (shows_no_fault(scheduler, deadline, busy))
        return XB_FAIL(error, XB_ERROR_INTERRUPTED, "interrupted");
    for (size_t s = 0; s < scheduler->slot_count; s++) {
        const struct xb_runner *runner = &scheduler->slots[s].runner;

        if (runner->ops && runner->ops->blame_running)
            runner->ops->blame_running(runner->state);
    }
    xb_deadline_fail(deadline, error);
    if (deadline->was_interrupted && scheduler->longest_ns > 0)
        xb_error_hint(error, "no earlier iteration of the stuck test took over %.3g s",
                      (double)scheduler->longest_ns / (double)XB_NS_PER_S);
    return xb_job_error_context(scheduler->context->test, busy, error);
}

/* CPU threads stop at once, unless they wait for a process that does the work on a GPU. */
static xb_status cancel_work(struct xb_scheduler *scheduler, struct xb_deadline *deadline,
                             const struct xb_job *busy, xb_error *error)
{
    const int64_t began_ns = xb_now_ns();

    xb_stop_loads(scheduler);
    for (size_t s = 0; s < scheduler->slot_count; s++)
        if (scheduler->slots[s].class->pins_threads)
            close_runner(&scheduler->slots[s].runner);
    if (!atomic_load(&scheduler->context->session->interrupt.grace_is_spent))
        return XB_FAIL(error, XB_ERROR_INTERRUPTED, "interrupted");
    deadline->waited_ns += xb_now_ns() - began_ns;
    deadline->was_interrupted = true;
    return time_out(scheduler, deadline, busy, error);
}

/* Sets *straggler to a running job of the first runner that has one, and *owner to that runner. */
static xb_status poll_runners(const struct xb_scheduler *scheduler, const struct xb_job **straggler,
                              const struct xb_runner_slot **owner, xb_error *error)
{
    for (size_t s = 0; s < scheduler->slot_count; s++) {
        const struct xb_runner_slot *slot = &scheduler->slots[s];
        const struct xb_job *busy = NULL;

        XB_TRY(slot->runner.ops->poll(slot->runner.state, &busy, error));
        if (busy && !*straggler) {
            *straggler = busy;
            *owner = slot;
        }
    }
    return XB_OK;
}

/* The latest count of a runner that has one, and the deadline's `waited_ns` when it rose. */
struct progress {
    uint64_t count;
    int64_t rose_ns;
};

/* A slow drive is no fault, so its iteration may last as long as it keeps answering. */
static void idle(const struct xb_runner_slot *slot, struct xb_deadline *deadline,
                 struct progress *progress)
{
    const uint64_t count = slot->class->progress(slot->runner.state);
    /* Whole tenths keep the figure in a time-out's message round. */
    const int64_t tenth_ns = XB_GREATER(slot->params.timeout_ns / 10, 1);

    if (count != progress->count) {
        *progress = (struct progress){count, deadline->waited_ns};
        deadline->limit_ns = slot->params.timeout_ns + deadline->waited_ns / tenth_ns * tenth_ns;
    }
    nanosleep(&(struct timespec){0, IDLE_POLL_NS}, NULL);
}

/* Gated work cannot be cancelled, so after an interrupt it has a grace period in which to end. */
static xb_status await_runners(struct xb_scheduler *scheduler, struct xb_deadline *deadline,
                               xb_error *error)
{
    const struct xb_test_context *context = scheduler->context;
    struct progress progress = {0};

    for (unsigned turns = 0;; xb_relax(&turns)) {
        const bool late = xb_deadline_passed(deadline);
        const struct xb_job *straggler = NULL;
        const struct xb_runner_slot *slot = NULL;

        XB_TRY(poll_runners(scheduler, &straggler, &slot, error));
        if (!straggler)
            return XB_OK;
        if (!slot->class->is_gated && xb_is_cancelled(context->cancel) &&
            !deadline->was_interrupted)
            return cancel_work(scheduler, deadline, straggler, error);
        /* Only loads are left, and their rates are as true for a shorter time. */
        if (straggler->op == XB_OP_LOAD && xb_is_cancelled(context->cancel))
            xb_stop_loads(scheduler);
        if (deadline->was_interrupted && progress.count > 0 &&
            deadline->waited_ns - progress.rose_ns < XB_NS_PER_S)
            return XB_FAIL(error, XB_ERROR_INTERRUPTED, "interrupted");
        if (late)
            return time_out(scheduler, deadline, straggler, error);
        /* A worker thread never hangs, so an iteration that must finish waits for it. */
        deadline->interrupt = slot->class->pins_threads ? NULL : &context->session->interrupt;
        if (slot->class->progress)
            idle(slot, deadline, &progress);
    }
}

/* A GPU takes some microseconds to start after the release, and a spinning thread almost none. */
static void learn_gate_lag(struct xb_scheduler *scheduler)
{
    const struct xb_runner_slot *first = &scheduler->slots[0];
    double earliest_ns = MOST_GATE_LAG_NS;

    if (scheduler->slot_count == 0 || !first->class->is_gated ||
        scheduler->context->session->machine->gpus.simulated)
        return;
    for (size_t j = 0; j < first->params.job_count; j++) {
        const struct xb_job *job = first->params.jobs[j];

        earliest_ns = fmin(earliest_ns, job->op == XB_OP_LOAD ? 0 : job->seen.busy.start_ns);
    }
    scheduler->gate_lag_ns = (int64_t)earliest_ns;
}

enum { SLOW_ITERATION_FACTOR = 4 };

static xb_status release_and_await(struct xb_scheduler *scheduler, xb_error *error)
{
    const struct xb_test_context *context = scheduler->context;
    const struct xb_runner_slot *slots = scheduler->slots;
    const size_t count = scheduler->slot_count;
    _Atomic int64_t *hang_ns = &context->session->interrupt.hang_ns;
    struct xb_deadline deadline = xb_deadline_start(xb_timeout_ns(context->test->settings), NULL);

    /* An iteration that must finish gets the time that earlier ones are known to need. */
    deadline.expected_ns = context->cancel ? 0 : scheduler->longest_ns;
    /* This thread may work before it polls. The system call would slow a brief iteration. */
    if (scheduler->longest_ns == 0 || scheduler->latest_ns > XB_BRIEF_ITERATION_NS)
        xb_deadline_count_work(&deadline);
    XB_TRY(xb_sync_barrier(context->session->comm, XB_WITHIN_PHASE, error));

    const int64_t released_ns = xb_now_ns();

    for (size_t s = 0; s < count; s++) {
        while (s > 0 && xb_now_ns() < released_ns + scheduler->gate_lag_ns)
            continue;
        slots[s].runner.ops->release(slots[s].runner.state, released_ns);
    }
    for (size_t s = 0; s < count; s++)
        XB_TRY(slots[s].runner.ops->work(slots[s].runner.state, error));
    XB_TRY(await_runners(scheduler, &deadline, error));
    if (scheduler->has_loads) {
        xb_stop_loads(scheduler);
        XB_TRY(await_runners(scheduler, &deadline, error));
    }
    scheduler->latest_ns = deadline.waited_ns;
    scheduler->longest_ns = XB_GREATER(scheduler->longest_ns, deadline.waited_ns);
    /* Work that has proved slow is not to be taken for hung. */
    if (SLOW_ITERATION_FACTOR * deadline.waited_ns > atomic_load(hang_ns))
        atomic_store(hang_ns, SLOW_ITERATION_FACTOR * deadline.waited_ns);
    return XB_OK;
}

/*
 * A stop of the process lets a gate expire and a partner stall. Neither is a fault, so a gated
 * runner is then not asked what it saw, and another runner's time-out is ignored.
 */
static xb_status collect(const struct xb_scheduler *scheduler, bool was_stopped, bool *retry,
                         xb_error *error)
{
    for (size_t s = 0; s < scheduler->slot_count; s++) {
        const struct xb_runner *runner = &scheduler->slots[s].runner;
        bool this_retry = false;

        if (was_stopped && scheduler->slots[s].class->is_gated)
            continue;

        const xb_status status = runner->ops->collect(runner->state, &this_retry, error);

        if (status != XB_OK && !(was_stopped && status == XB_ERROR_TIMEOUT))
            return status;
        *retry |= this_retry;
    }
    return XB_OK;
}

/* Goes through the cycle once. Sets *fault to an enum xb_disturbance, or to RETRY. */
static xb_status attempt(struct xb_scheduler *scheduler, int *fault, xb_error *error)
{
    const struct xb_test_context *context = scheduler->context;
    bool retry = false;

    xb_takeover_note_progress(&context->session->takeover);
    XB_TRY(xb_ops_prepare(context->ops, context->jobs.count, error));
    /* Armed workers spin, so the long wait for other ranks comes before, and a short one after. */
    XB_TRY(xb_sync_barrier(context->session->comm, XB_BEFORE_ITERATION, error));
    xb_disturbance_begin(&scheduler->disturbances);
    for (size_t s = 0; s < scheduler->slot_count; s++)
        XB_TRY(scheduler->slots[s].runner.ops->arm(scheduler->slots[s].runner.state, error));
    XB_TRY(release_and_await(scheduler, error));

    const enum xb_disturbance disturbance = xb_disturbance_end(&scheduler->disturbances);

    XB_TRY(collect(scheduler, disturbance == XB_STOPPED, &retry, error));
    if (scheduler->has_loads && disturbance != XB_STOPPED && !retry)
        xb_count_loads(scheduler);
    *fault = retry ? RETRY : (int)disturbance;
    return xb_sync_max(context->session->comm, context->test, fault, error);
}

xb_status xb_scheduler_run_once(struct xb_scheduler *scheduler, enum xb_disturbance *disturbance,
                                xb_error *error)
{
    const struct xb_session *session = scheduler->context->session;
    const int64_t period_ns = session->quota.period_ns;
    int fault = RETRY;

    /* After one period, the whole CPU quota is available again. */
    if (*disturbance == XB_WORK_THROTTLED && !atomic_load(&session->interrupted))
        nanosleep(&(struct timespec){period_ns / XB_NS_PER_S, period_ns % XB_NS_PER_S}, NULL);
    /* A runner that asks for a retry stops doing what made that necessary, so this loop ends. */
    while (fault == RETRY)
        XB_TRY(attempt(scheduler, &fault, error));
    *disturbance = (enum xb_disturbance)fault;
    if (*disturbance != XB_STOPPED)
        learn_gate_lag(scheduler);
    return XB_OK;
}

void xb_scheduler_close(struct xb_scheduler *scheduler)
{
    xb_stop_loads(scheduler);
    for (size_t s = scheduler->slot_count; s-- > 0;) {
        close_runner(&scheduler->slots[s].runner);
        free(scheduler->slots[s].params.jobs);
    }
    xb_notes_free(&scheduler->trial_notes);
    *scheduler = (struct xb_scheduler){0};
}
