#include "plugins/gpu/runner/runner.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/wait.h"
#include "plugins/gpu/collectives/members.h"

/* How long overdue work is waited for before the back end is marked as stuck. */
#define GRACE_NS XB_NS_PER_S

struct gpu_runner {
    struct xb_backend *backend;
    const struct xb_runner_params *params;
    struct xb_queues queues;
    struct xb_gate gate;
    int64_t deadline_ns; /* for the work that was submitted last */
};

static bool is_gated(const struct gpu_runner *runner, const struct xb_queue *queue)
{
    return runner->gate.holds && !queue->submitter && !xb_is_load(queue);
}

static xb_status submit(const struct gpu_runner *runner, struct xb_queue *queue, xb_error *error)
{
    XB_TRY(xb_device_use(runner->backend, queue->gpu, error));
    XB_TRY(xb_gate_hold(&runner->gate, queue, error));
    return xb_queue_submit(queue, error);
}

/* The waiters start first, since a load may leave them no room. */
static xb_status start_loads(struct gpu_runner *runner, xb_error *error)
{
    for (size_t q = 0; q < runner->queues.count; q++) {
        struct xb_queue *queue = &runner->queues.items[q];

        if (xb_is_load(queue)) {
            XB_TRY(xb_gate_await_waiters(&runner->gate, error));
            XB_TRY(xb_queue_blame_for(queue, xb_load_start(queue, error)));
        }
    }
    return XB_OK;
}

static xb_status arm(void *state, xb_error *error)
{
    struct gpu_runner *runner = state;

    runner->deadline_ns = xb_now_ns() + runner->params->timeout_ns;
    for (size_t q = 0; q < runner->queues.count; q++) {
        struct xb_queue *queue = &runner->queues.items[q];

        XB_TRY(xb_queue_blame_for(queue, queue->type->reset(queue, error)));
        queue->running = true;
    }
    XB_TRY(xb_gate_arm(&runner->gate, error));
    XB_TRY(start_loads(runner, error));
    for (size_t q = 0; q < runner->queues.count; q++) {
        struct xb_queue *queue = &runner->queues.items[q];

        if (is_gated(runner, queue))
            XB_TRY(xb_queue_blame_for(queue, submit(runner, queue, error)));
        else if (queue->submitter)
            xb_submitter_arm(queue->submitter);
    }
    return xb_gate_await_waiters(&runner->gate, error);
}

static void release(void *state, int64_t now_ns)
{
    struct gpu_runner *runner = state;

    for (size_t q = 0; q < runner->queues.count; q++)
        if (xb_is_load(&runner->queues.items[q]))
            xb_load_release(&runner->queues.items[q]);
    xb_gate_release(&runner->gate);
    runner->deadline_ns = now_ns + runner->params->timeout_ns;
    for (size_t q = 0; q < runner->queues.count; q++) {
        struct xb_queue *queue = &runner->queues.items[q];

        queue->released_ns = runner->gate.released_ns;
        if (queue->submitter)
            xb_submitter_release(queue->submitter);
    }
}

/*
 * Simulated time passes as streams are polled, so polling must wait for calls that take none. A
 * long series of calls waits for the other members, which may never come.
 */
static void await_simulated_calls(const struct xb_queue *queue)
{
    struct xb_deadline deadline = xb_deadline_start(GRACE_NS, NULL);
    bool submitted = false;
    xb_error ignored;

    for (unsigned spins = 0; !submitted && !xb_deadline_passed(&deadline); xb_relax(&spins))
        (void)xb_submitter_poll(queue->submitter, &submitted, &ignored);
}

/* If the gate cannot hold work, the work is submitted here, after the release. */
static xb_status work(void *state, xb_error *error)
{
    struct gpu_runner *runner = state;

    for (size_t q = 0; q < runner->queues.count; q++) {
        struct xb_queue *queue = &runner->queues.items[q];

        if (runner->backend->gpus.simulated && queue->type == &xb_collective_queue)
            await_simulated_calls(queue);
        if (!runner->gate.holds && !queue->submitter && !xb_is_load(queue))
            XB_TRY(xb_queue_blame_for(queue, submit(runner, queue, error)));
    }
    return XB_OK;
}

static xb_status poll_queue(const struct gpu_runner *runner, struct xb_queue *queue,
                            xb_error *error)
{
    xb_status submitted = XB_OK;
    bool done = true;
    xb_error ignored;

    if (queue->type->check)
        XB_TRY(queue->type->check(queue, error));
    if (queue->submitter) {
        if (xb_is_cancelled(runner->params->cancel))
            atomic_store(&queue->must_stop, true);
        submitted = xb_submitter_poll(queue->submitter, &done, error);
    }
    /* The submitter has stopped waiting, but its copy is still running. */
    if (submitted == XB_ERROR_TIMEOUT)
        return XB_OK;
    /* A failure ends the polling, so it is held back until the stream can be freed. */
    if (submitted != XB_OK)
        return xb_stream_is_idle(queue->stream, &done, &ignored) == XB_OK && !done ? XB_OK
                                                                                   : submitted;
    if (done)
        XB_TRY(xb_stream_is_idle(queue->stream, &done, error));
    if (done) {
        queue->running = false;
        queue->done_ns = (double)(xb_vendor_now_ns() - queue->released_ns);
    }
    return XB_OK;
}

static xb_status poll_queues(void *state, const struct xb_job **busy, xb_error *error)
{
    struct gpu_runner *runner = state;

    *busy = NULL;
    for (size_t q = 0; q < runner->queues.count; q++) {
        struct xb_queue *queue = &runner->queues.items[q];

        if (queue->awaits_stop)
            continue;
        if (queue->running && poll_queue(runner, queue, error) != XB_OK) {
            if (error->status == XB_ERROR_INTERRUPTED)
                return XB_ERROR_INTERRUPTED;
            xb_error_prefix(error, "GPU %d", queue->gpu);
            return xb_queue_blame_for(queue, error->status);
        }
        if (queue->running && !*busy)
            *busy = queue->jobs[0];
    }
    return XB_OK;
}

static void blame_running(void *state)
{
    const struct gpu_runner *runner = state;

    for (size_t q = 0; q < runner->queues.count; q++) {
        const struct xb_queue *queue = &runner->queues.items[q];

        if (queue->running && !queue->awaits_stop)
            xb_queue_blame_for(queue, XB_ERROR_TIMEOUT);
        if (queue->awaits_stop && queue->is_gpu_full)
            xb_note(runner->params->notes,
                    "loads held every compute unit of GPU %d; if a library needs one for a copy, "
                    "give them a percent of 99",
                    queue->gpu);
    }
}

static xb_status read_events(const struct gpu_runner *runner, struct xb_queue *queue,
                             xb_error *error)
{
    const double ns_per_ms = 1e6;
    float waited_ms = 0;
    float took_ms = 0;

    queue->events = (struct xb_span){0, queue->done_ns};
    if (!queue->start)
        return XB_OK;
    XB_TRY(RT_CALL(EventElapsedTime, &waited_ms, xb_gate_waiter(&runner->gate, queue->gpu)->opened,
                   queue->start));
    XB_TRY(RT_CALL(EventElapsedTime, &took_ms, queue->start, queue->end));
    queue->events.start_ns = queue->anchor.ns + round(waited_ms * ns_per_ms);
    queue->events.end_ns = queue->events.start_ns + round(took_ms * ns_per_ms);
    return XB_OK;
}

static xb_status collect_queue(const struct gpu_runner *runner, struct xb_queue *queue,
                               xb_error *error)
{
    queue->anchor = xb_gate_anchor(&runner->gate, queue->gpu);
    XB_TRY(xb_device_use(runner->backend, queue->gpu, error));
    XB_TRY(read_events(runner, queue, error));
    XB_TRY(queue->type->collect(queue, error));
    for (size_t j = 0; j < queue->job_count; j++) {
        struct xb_observation *seen = &queue->jobs[j]->seen;

        seen->events = xb_span_hull(seen->events, queue->events);
        seen->has_events = queue->start != NULL;
        seen->done_ns = fmax(seen->done_ns, queue->done_ns);
    }
    xb_note_coarse_clock(queue);
    return XB_OK;
}

static xb_status collect(void *state, bool *retry, xb_error *error)
{
    struct gpu_runner *runner = state;
    const struct xb_runner_params *params = runner->params;

    *retry = xb_gate_timed_out(&runner->gate);
    if (*retry)
        runner->gate.holds = false;
    if (!runner->gate.holds)
        xb_note(params->notes,
                "each event and wall time includes the call that submits the work, because %s",
                runner->backend->launches_block ? "a tool or variable serialises launches"
                                                : "queueing it in advance took too long");
    for (size_t j = 0; j < params->job_count; j++)
        params->jobs[j]->seen =
            (struct xb_observation){.busy = XB_EMPTY_SPAN, .events = XB_EMPTY_SPAN};
    for (size_t q = 0; q < runner->queues.count && !*retry; q++) {
        struct xb_queue *queue = &runner->queues.items[q];

        XB_TRY(xb_queue_blame_for(queue, collect_queue(runner, queue, error)));
    }
    return XB_OK;
}

static void stop_loads(void *state)
{
    const struct gpu_runner *runner = state;

    for (size_t q = 0; q < runner->queues.count; q++)
        if (xb_is_load(&runner->queues.items[q]) && runner->queues.items[q].running)
            xb_load_stop(&runner->queues.items[q]);
}

static void count_loads(void *state, struct xb_span others)
{
    const struct gpu_runner *runner = state;

    for (size_t q = 0; q < runner->queues.count; q++)
        if (xb_is_load(&runner->queues.items[q]))
            xb_load_count(&runner->queues.items[q], others);
}

static void describe(void *state, size_t index, char *text, size_t size)
{
    const struct gpu_runner *runner = state;
    const struct xb_job *job = runner->params->jobs[index];
    const struct xb_queue *queue = &runner->queues.items[runner->queues.first_queue[index]];

    if (queue->type->describe)
        queue->type->describe(queue, job, text, size);
    else
        xb_format(text, size, "%s", job->work.description);
}

static struct xb_sub_executor_record record(void *state, size_t index, uint32_t sub_executor)
{
    const struct gpu_runner *runner = state;
    const struct xb_job *job = runner->params->jobs[index];
    const struct xb_queue *queue = &runner->queues.items[runner->queues.first_queue[index]];

    if (queue->type->per_sub_executor)
        queue += sub_executor;
    return queue->type->record(queue, job, sub_executor);
}

/*
 * After a failure or a time-out, streams may still hold work. Freeing its memory would block, so
 * this waits for the work, or else marks the back end as stuck.
 */
static void drain(struct gpu_runner *runner)
{
    const int64_t left_ns = XB_GREATER(runner->deadline_ns - xb_now_ns(), 0);
    xb_error ignored;

    stop_loads(runner);
    xb_gate_release(&runner->gate);
    for (size_t q = 0; q < runner->queues.count; q++)
        atomic_store(&runner->queues.items[q].must_stop, true);
    /* A collective that has not ended may be waiting for a member that will never come. */
    for (size_t q = 0; q < runner->queues.count; q++)
        if (runner->queues.items[q].running && runner->queues.items[q].type == &xb_collective_queue)
            xb_members_leave(runner->backend);

    struct xb_deadline deadline = xb_deadline_start(left_ns + GRACE_NS, runner->backend->interrupt);

    for (size_t q = 0; q < runner->queues.count && !runner->backend->stuck; q++) {
        struct xb_queue *queue = &runner->queues.items[q];
        xb_status status = XB_OK;
        bool late = false;

        for (unsigned spins = 0; queue->running && status == XB_OK && !late; xb_relax(&spins)) {
            late = xb_deadline_passed(&deadline);
            status = poll_queue(runner, queue, &ignored);
        }
        /* A direct copy that has timed out still occupies its DMA engine. */
        runner->backend->stuck = queue->running && (status == XB_ERROR_TIMEOUT || late);
    }
}

static void close_runner(void *state)
{
    struct gpu_runner *runner = state;

    drain(runner);
    xb_gate_close(&runner->gate);
    xb_queues_close(&runner->queues);
    free(runner);
}

static const struct xb_runner_ops gpu_runner_ops = {
    .arm = arm,
    .release = release,
    .work = work,
    .poll = poll_queues,
    .blame_running = blame_running,
    .collect = collect,
    .stop_loads = stop_loads,
    .count_loads = count_loads,
    .describe = describe,
    .record = record,
    .close = close_runner,
};

xb_status xb_gpu_runner_open(struct xb_backend *backend, const struct xb_runner_params *params,
                             struct xb_runner *runner, xb_error *error)
{
    struct gpu_runner *opened = calloc(1, sizeof *opened);

    if (!opened)
        return XB_OUT_OF_MEMORY(error);
    opened->backend = backend;
    opened->params = params;

    xb_status status = xb_queues_open(&opened->queues, backend, params, error);

    if (status == XB_OK)
        status = xb_gate_open(&opened->gate, &opened->queues, error);
    if (status != XB_OK) {
        close_runner(opened);
        return status;
    }
    xb_note_load(&opened->queues);
    xb_vendor_plan_faults(&backend->gpus, params);
    *runner = (struct xb_runner){&gpu_runner_ops, opened};
    return XB_OK;
}
