/*
 * The runner of RDMA jobs. The NICs do the work, and the scheduling thread keeps their queues full.
 * The side that only owns a buffer has nothing to do.
 */
#include <stdlib.h>

#include "engine/executors/rdma/rdma.h"

/* One queue pair, in one iteration. */
struct queue_pair {
    struct xb_part part;
    uint64_t posted_bytes; /* of this pass */
    uint32_t passes_left;  /* that have yet to be posted */
    uint32_t in_flight;
    struct xb_span busy;
};

struct task {
    struct xb_job *job;
    const struct xb_rdma_side *side; /* NULL for another rank's job */
    struct queue_pair *pairs;
    uint64_t chunk_bytes;
    uint32_t working; /* queue pairs that have not finished */
};

struct runner {
    const struct xb_runner_params *params;
    const struct xb_executor_context *context;
    int64_t released_ns;
    xb_error failure; /* of the release, which cannot report it */
    size_t count;
    struct task tasks[];
};

static double since_release(const struct runner *runner)
{
    return (double)(xb_now_ns() - runner->released_ns);
}

static xb_status arm(void *state, xb_error *error)
{
    struct runner *runner = state;

    (void)error;
    for (struct task *task = runner->tasks; task < runner->tasks + runner->count; task++) {
        const struct xb_job *job = task->job;

        if (!task->side)
            continue;
        task->working = 0;
        for (uint32_t q = 0; q < task->side->queue_pairs; q++) {
            const struct xb_part part =
                xb_split(job->bytes, (uint64_t)runner->params->tuning->block_bytes,
                         task->side->queue_pairs, q);

            task->pairs[q] =
                (struct queue_pair){part, .passes_left = part.bytes > 0 ? job->passes : 0};
            task->working += part.bytes > 0;
        }
    }
    return XB_OK;
}

/* Posts until the queue pair has `most` requests in flight, or none is left. */
static xb_status feed(struct task *task, uint32_t index, uint32_t most, xb_error *error)
{
    struct queue_pair *pair = &task->pairs[index];

    while (pair->passes_left > 0 && pair->in_flight < most) {
        const struct xb_part chunk = {
            pair->part.offset + pair->posted_bytes,
            XB_LESSER(task->chunk_bytes, pair->part.bytes - pair->posted_bytes)};

        XB_TRY(task->side->ops->post(task->side->connection, index, chunk, error));
        pair->in_flight++;
        pair->posted_bytes += chunk.bytes;
        if (pair->posted_bytes == pair->part.bytes) {
            pair->posted_bytes = 0;
            pair->passes_left--;
        }
    }
    return XB_OK;
}

/* Every queue pair gets its first request before any gets its second. */
static xb_status start(struct runner *runner, bool first, xb_error *error)
{
    for (struct task *task = runner->tasks; task < runner->tasks + runner->count; task++) {
        for (uint32_t q = 0; task->side && q < task->side->queue_pairs; q++) {
            if (first && task->pairs[q].part.bytes > 0)
                task->pairs[q].busy.start_ns = since_release(runner);
            if (feed(task, q, first ? 1 : task->side->limits.depth, error) != XB_OK)
                return xb_job_error_context(runner->context->test, task->job, error);
        }
    }
    return XB_OK;
}

static void release(void *state, int64_t now_ns)
{
    struct runner *runner = state;

    runner->released_ns = now_ns;
    if (start(runner, true, &runner->failure) == XB_OK)
        start(runner, false, &runner->failure);
}

static xb_status work(void *state, xb_error *error)
{
    const struct runner *runner = state;

    if (runner->failure.status != XB_OK)
        *error = runner->failure;
    return runner->failure.status;
}

static xb_status advance(const struct runner *runner, struct task *task, int *count,
                         xb_error *error)
{
    uint32_t ended[XB_MOST_POLL_BATCH];

    XB_TRY(task->side->ops->poll(task->side->connection, ended, count, error));
    for (int e = 0; e < *count; e++) {
        struct queue_pair *pair = &task->pairs[ended[e]];

        pair->in_flight--;
        XB_TRY(feed(task, ended[e], task->side->limits.depth, error));
        if (pair->in_flight == 0) {
            pair->busy.end_ns = since_release(runner);
            task->working--;
        }
    }
    return XB_OK;
}

/* The scheduler may rest between calls, so one call goes on for a while if requests keep ending. */
static xb_status poll_all(void *state, const struct xb_job **busy, xb_error *error)
{
    enum { MOST_ROUNDS = 256 };
    struct runner *runner = state;
    bool moved = true;

    for (int round = 0; moved && round < MOST_ROUNDS; round++) {
        moved = false;
        *busy = NULL;
        for (struct task *task = runner->tasks; task < runner->tasks + runner->count; task++) {
            int count = 0;

            if (task->working > 0 && advance(runner, task, &count, error) != XB_OK)
                return xb_job_error_context(runner->context->test, task->job, error);
            moved |= count > 0;
            if (task->working > 0)
                *busy = task->job;
        }
    }
    return XB_OK;
}

static xb_status collect(void *state, bool *retry, xb_error *error)
{
    struct runner *runner = state;

    (void)error;
    *retry = false;
    for (struct task *task = runner->tasks; task < runner->tasks + runner->count; task++) {
        struct xb_span busy = XB_EMPTY_SPAN;

        if (!task->side)
            continue;
        for (uint32_t q = 0; q < task->side->queue_pairs; q++)
            if (task->pairs[q].part.bytes > 0)
                busy = xb_span_hull(busy, task->pairs[q].busy);
        task->job->seen = (struct xb_observation){.busy = busy, .done_ns = busy.end_ns};
    }
    return XB_OK;
}

static void describe(void *state, size_t job, char *text, size_t size)
{
    xb_format(text, size, "%s", ((const struct runner *)state)->tasks[job].side->description);
}

static struct xb_sub_executor_record record(void *state, size_t job, uint32_t sub_executor)
{
    const struct queue_pair *pair = &((const struct runner *)state)->tasks[job].pairs[sub_executor];

    return (struct xb_sub_executor_record){
        .part = pair->part, .unit = -1, .slot = -1, .busy = pair->busy};
}

static void close_runner(void *state)
{
    struct runner *runner = state;

    for (size_t t = 0; t < runner->count; t++)
        free(runner->tasks[t].pairs);
    free(runner);
}

static const struct xb_rdma_side *executing_side(const struct xb_executor_context *context,
                                                 const struct xb_job *job)
{
    for (size_t c = 0; c < context->connection_count; c++)
        if (context->connections[c].job == job && context->connections[c].executes)
            return context->connections[c].state;
    return NULL;
}

static xb_status open_runner(const struct xb_executor_context *context, struct xb_runner_slot *slot,
                             xb_error *error)
{
    static const struct xb_runner_ops ops = {
        .arm = arm,
        .release = release,
        .work = work,
        .poll = poll_all,
        .collect = collect,
        .describe = describe,
        .record = record,
        .close = close_runner,
    };
    const struct xb_runner_params *params = &slot->params;
    struct runner *opened = calloc(1, sizeof *opened + params->job_count * sizeof *opened->tasks);

    if (!opened)
        return XB_OUT_OF_MEMORY(error);
    opened->params = params;
    opened->context = context;
    while (opened->count < params->job_count) {
        struct task *task = &opened->tasks[opened->count];

        task->job = params->jobs[opened->count++];
        task->side = executing_side(context, task->job);
        if (!task->side)
            continue;
        task->chunk_bytes = XB_LESSER((uint64_t)context->test->settings->rdma.chunk_bytes,
                                      task->side->limits.most_request_bytes);
        task->pairs = calloc(task->side->queue_pairs, sizeof *task->pairs);
        if (!task->pairs) {
            close_runner(opened);
            return XB_OUT_OF_MEMORY(error);
        }
    }
    slot->runner = (struct xb_runner){&ops, opened};
    slot->late_poll_note =
        "no CPU thread is free to watch the NICs, so their times may be too long";
    return XB_OK;
}

static xb_status check_machine(const struct xb_machine *machine, xb_error *error)
{
    if (machine->nic_count > 0 && machine->nics[0].simulated)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "simulated NICs move no data, and serve only for dryrun");
    return XB_OK;
}

const struct xb_runner_class xb_rdma_runner = {.id = XB_RUNNER_RDMA,
                                               .open = open_runner,
                                               .transport = &xb_rdma_transport,
                                               .check_machine = check_machine};
