#include "engine/executors/cpu/cycle.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "engine/executors/cpu/walk_choice.h"

static xb_status timed_out(const struct xb_cpu_runner *runner, const struct xb_worker *worker,
                           xb_error *error)
{
    return XB_FAIL(error, XB_ERROR_TIMEOUT, "a thread of %s did not get ready within %g s",
                   xb_executor_name(worker->job->executor).text,
                   (double)runner->timeout_ns / XB_NS_PER_S);
}

static xb_status arm(void *state, xb_error *error)
{
    struct xb_cpu_runner *runner = state;
    struct xb_deadline deadline = xb_deadline_start(runner->timeout_ns, NULL);
    unsigned turns = 0;

    runner->call = (runner->call + 1) | 1;
    xb_beacon_set(&runner->orders.call, runner->call);
    if (runner->caller)
        xb_worker_obey(runner->caller, runner->call, &deadline);
    for (size_t t = 0; t < runner->team_count; t++)
        runner->teams[t].finished = 0;
    for (size_t w = 0; w < runner->worker_count; w++) {
        while (!xb_worker_has_answered(&runner->workers[w], runner->call)) {
            if (xb_deadline_passed(&deadline))
                return timed_out(runner, &runner->workers[w], error);
            if (runner->orders.may_spin)
                xb_relax(&turns);
            else
                sched_yield();
        }
    }
    for (size_t t = 0; t < runner->team_count; t++)
        if (runner->teams[t].workers[0].tries_walks)
            xb_settle_walk(runner->teams[t].workers, runner->teams[t].job->sub_executors);
    runner->caller_deadline = xb_deadline_start(runner->timeout_ns, NULL);
    return XB_OK;
}

static void release(void *state, int64_t now_ns)
{
    struct xb_cpu_runner *runner = state;

    xb_beacon_set(&runner->orders.call, ++runner->call);
    runner->released_ns = now_ns;
}

static xb_status work(void *state, xb_error *error)
{
    struct xb_cpu_runner *runner = state;

    /* A share that is cut short stays unanswered, so the scheduler finds it busy and says why. */
    (void)error;
    if (runner->caller)
        xb_worker_obey(runner->caller, runner->call, &runner->caller_deadline);
    return XB_OK;
}

static bool has_finished(struct xb_cpu_team *team, unsigned call)
{
    while (team->finished < team->job->sub_executors) {
        if (!xb_worker_has_answered(&team->workers[team->finished], call))
            return false;
        if (++team->finished == team->job->sub_executors)
            team->done_ns = xb_now_ns();
    }
    return true;
}

static xb_status poll_teams(void *state, const struct xb_job **busy, xb_error *error)
{
    struct xb_cpu_runner *runner = state;

    (void)error;
    *busy = NULL;
    for (size_t t = 0; t < runner->team_count; t++)
        if (!has_finished(&runner->teams[t], runner->call) && !*busy)
            *busy = runner->teams[t].job;
    /* A worker may be waiting for this very CPU. */
    if (*busy && !runner->orders.may_spin)
        sched_yield();
    return XB_OK;
}

static struct xb_span span_of(const struct xb_cpu_runner *runner, const struct xb_worker *worker)
{
    return (struct xb_span){(double)(worker->answer.start_ns - runner->released_ns),
                            (double)(worker->answer.end_ns - runner->released_ns)};
}

static struct xb_observation observe(const struct xb_cpu_runner *runner,
                                     const struct xb_cpu_team *team)
{
    struct xb_observation seen = {
        .busy = span_of(runner, &team->workers[0]),
        .counts = team->workers[0].answer.counts,
        .done_ns = (double)(team->done_ns - runner->released_ns),
    };

    /* Workers with empty parts come last. They moved nothing, so their times do not count. */
    for (uint32_t w = 0; w < team->job->sub_executors &&
                         (team->job->work.routine || team->workers[w].part.bytes > 0);
         w++) {
        const struct xb_span span = span_of(runner, &team->workers[w]);

        seen.busy.start_ns = XB_LESSER(seen.busy.start_ns, span.start_ns);
        seen.busy.end_ns = XB_GREATER(seen.busy.end_ns, span.end_ns);
        seen.checksum += team->workers[w].answer.checksum;
        if (w > 0) {
            const struct xb_counts *counts = &team->workers[w].answer.counts;

            seen.counts.operations += counts->operations;
            seen.counts.cycles = XB_GREATER(seen.counts.cycles, counts->cycles);
        }
    }
    return seen;
}

static xb_status collect(void *state, bool *retry, xb_error *error)
{
    struct xb_cpu_runner *runner = state;

    (void)retry;
    for (size_t w = 0; w < runner->worker_count; w++) {
        if (runner->workers[w].answer.status != XB_OK) {
            *error = runner->workers[w].failure;
            return runner->workers[w].answer.status;
        }
    }
    for (size_t t = 0; t < runner->team_count; t++)
        runner->teams[t].job->seen = observe(runner, &runner->teams[t]);
    return XB_OK;
}

static void describe(void *state, size_t job, char *text, size_t size)
{
    static const char *const walks[XB_CPU_WALKS] = {"", ", prefetching", ", in 4 lanes",
                                                    ", in 4 pages, prefetching", ""};
    const struct xb_cpu_runner *runner = state;
    const struct xb_worker *worker = &runner->teams[job].workers[0];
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
    const struct xb_cpu_runner *runner = state;
    const struct xb_worker *worker = &runner->teams[job].workers[sub_executor];

    return (struct xb_sub_executor_record){
        .part = worker->part,
        .interleaved = worker->job->work.routine != NULL,
        .unit = worker->answer.cpu,
        .slot = -1,
        .busy = span_of(runner, worker),
    };
}

static void close_runner(void *state)
{
    struct xb_cpu_runner *runner = state;

    atomic_store(&runner->orders.stop, true);
    xb_beacon_set(&runner->orders.call, runner->call + 1);
    for (size_t w = 0; w < runner->worker_count; w++)
        if (runner->workers[w].has_thread)
            pthread_join(runner->workers[w].thread, NULL);
    xb_affinity_restore(&runner->caller_affinity);
    free(runner->workers);
    free(runner->teams);
    free(runner);
}

const struct xb_runner_ops xb_cpu_runner_ops = {
    .arm = arm,
    .release = release,
    .work = work,
    .poll = poll_teams,
    .collect = collect,
    .describe = describe,
    .record = record,
    .close = close_runner,
};
