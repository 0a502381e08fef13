/*
 * The crew of RDMA jobs. The NICs do the work, and the scheduling thread keeps their queues full.
 * The side that only owns a buffer has nothing to do.
 */
#include <stdlib.h>

#include "engine/executors/rdma/rdma.h"
#include "engine/test_context.h"

/* One queue pair, in one iteration. */
struct queue {
    struct xb_part part;
    uint64_t posted_bytes; /* of this pass */
    uint32_t passes_left;  /* to post */
    uint32_t in_flight;
    struct xb_span busy;
};

struct task {
    struct xb_job *job;
    const struct xb_rdma_side *side; /* NULL for another rank's job */
    struct queue *queues;
    uint64_t chunk_bytes;
    uint32_t working; /* queues that have not finished */
};

struct crew {
    const struct xb_assignment *assignment;
    const struct xb_stage *stage;
    int64_t released_ns;
    xb_error failure; /* of the release, which cannot report it */
    size_t count;
    struct task tasks[];
};

static double since_release(const struct crew *crew)
{
    return (double)(xb_now_ns() - crew->released_ns);
}

static xb_status arm(void *state, xb_error *error)
{
    struct crew *crew = state;

    (void)error;
    for (struct task *task = crew->tasks; task < crew->tasks + crew->count; task++) {
        const struct xb_job *job = task->job;

        if (!task->side)
            continue;
        task->working = 0;
        for (uint32_t q = 0; q < task->side->queue_pairs; q++) {
            const struct xb_part part =
                xb_split(job->bytes, (uint64_t)crew->assignment->tuning->block_bytes,
                         task->side->queue_pairs, q);

            task->queues[q] = (struct queue){part, .passes_left = part.bytes > 0 ? job->passes : 0};
            task->working += part.bytes > 0;
        }
    }
    return XB_OK;
}

/* Posts until the queue has `most` requests in flight, or none is left. */
static xb_status feed(struct task *task, uint32_t index, uint32_t most, xb_error *error)
{
    struct queue *queue = &task->queues[index];

    while (queue->passes_left > 0 && queue->in_flight < most) {
        const struct xb_part chunk = {
            queue->part.offset + queue->posted_bytes,
            XB_LESSER(task->chunk_bytes, queue->part.bytes - queue->posted_bytes)};

        XB_TRY(task->side->ops->post(task->side->link, index, chunk, error));
        queue->in_flight++;
        queue->posted_bytes += chunk.bytes;
        if (queue->posted_bytes == queue->part.bytes) {
            queue->posted_bytes = 0;
            queue->passes_left--;
        }
    }
    return XB_OK;
}

/* Every queue pair gets its first request before any gets its second. */
static xb_status start(struct crew *crew, bool first, xb_error *error)
{
    for (struct task *task = crew->tasks; task < crew->tasks + crew->count; task++) {
        for (uint32_t q = 0; task->side && q < task->side->queue_pairs; q++) {
            if (first && task->queues[q].part.bytes > 0)
                task->queues[q].busy.start_ns = since_release(crew);
            if (feed(task, q, first ? 1 : task->side->terms.depth, error) != XB_OK) {
                xb_stage_blame(crew->stage, task->job->transfer, error);
                return error->status;
            }
        }
    }
    return XB_OK;
}

static void release(void *state, int64_t now_ns)
{
    struct crew *crew = state;

    crew->released_ns = now_ns;
    if (start(crew, true, &crew->failure) == XB_OK)
        start(crew, false, &crew->failure);
}

static xb_status work(void *state, xb_error *error)
{
    const struct crew *crew = state;

    if (crew->failure.status != XB_OK)
        *error = crew->failure;
    return crew->failure.status;
}

static xb_status advance(const struct crew *crew, struct task *task, int *count, xb_error *error)
{
    uint32_t ended[XB_MOST_POLL_BATCH];

    XB_TRY(task->side->ops->poll(task->side->link, ended, count, error));
    for (int e = 0; e < *count; e++) {
        struct queue *queue = &task->queues[ended[e]];

        queue->in_flight--;
        XB_TRY(feed(task, ended[e], task->side->terms.depth, error));
        if (queue->in_flight == 0) {
            queue->busy.end_ns = since_release(crew);
            task->working--;
        }
    }
    return XB_OK;
}

/* The scheduler may rest between calls, so one call goes on for a while if requests keep ending. */
static xb_status poll_all(void *state, const struct xb_job **busy, xb_error *error)
{
    enum { MOST_ROUNDS = 256 };
    struct crew *crew = state;
    bool moved = true;

    for (int round = 0; moved && round < MOST_ROUNDS; round++) {
        moved = false;
        *busy = NULL;
        for (struct task *task = crew->tasks; task < crew->tasks + crew->count; task++) {
            int count = 0;

            if (task->working > 0 && advance(crew, task, &count, error) != XB_OK) {
                xb_stage_blame(crew->stage, task->job->transfer, error);
                return error->status;
            }
            moved |= count > 0;
            if (task->working > 0)
                *busy = task->job;
        }
    }
    return XB_OK;
}

static xb_status collect(void *state, bool *spoiled, xb_error *error)
{
    struct crew *crew = state;

    (void)error;
    *spoiled = false;
    for (struct task *task = crew->tasks; task < crew->tasks + crew->count; task++) {
        struct xb_span busy = XB_EMPTY_SPAN;

        if (!task->side)
            continue;
        for (uint32_t q = 0; q < task->side->queue_pairs; q++)
            if (task->queues[q].part.bytes > 0)
                busy = xb_span_hull(busy, task->queues[q].busy);
        task->job->seen = (struct xb_observation){.busy = busy, .done_ns = busy.end_ns};
    }
    return XB_OK;
}

static void describe(void *state, size_t job, char *text, size_t size)
{
    xb_format(text, size, "%s", ((const struct crew *)state)->tasks[job].side->description);
}

static struct xb_share share(void *state, size_t job, uint32_t sub_executor)
{
    const struct queue *queue = &((const struct crew *)state)->tasks[job].queues[sub_executor];

    return (struct xb_share){.part = queue->part, .unit = -1, .slot = -1, .busy = queue->busy};
}

static void dismiss(void *state)
{
    struct crew *crew = state;

    for (size_t t = 0; t < crew->count; t++)
        free(crew->tasks[t].queues);
    free(crew);
}

static const struct xb_rdma_side *executing_side(const struct xb_stage *stage, size_t job)
{
    for (size_t c = 0; c < stage->crossings.count; c++)
        if (stage->crossings.items[c].job == job && stage->crossings.items[c].executes)
            return stage->crossings.items[c].state;
    return NULL;
}

xb_status xb_rdma_hire(const struct xb_stage *stage, const struct xb_assignment *assignment,
                       struct xb_crew *crew, xb_error *error)
{
    static const struct xb_crew_ops ops = {
        .arm = arm,
        .release = release,
        .work = work,
        .poll = poll_all,
        .collect = collect,
        .describe = describe,
        .share = share,
        .dismiss = dismiss,
    };
    struct crew *hired = calloc(1, sizeof *hired + assignment->job_count * sizeof *hired->tasks);

    if (!hired)
        return XB_OUT_OF_MEMORY(error);
    hired->assignment = assignment;
    hired->stage = stage;
    while (hired->count < assignment->job_count) {
        struct task *task = &hired->tasks[hired->count];

        task->job = assignment->jobs[hired->count++];
        task->side = executing_side(stage, task->job->transfer);
        if (!task->side)
            continue;
        task->chunk_bytes = XB_LESSER((uint64_t)stage->settings->rdma.chunk_bytes,
                                      task->side->terms.most_request_bytes);
        task->queues = calloc(task->side->queue_pairs, sizeof *task->queues);
        if (!task->queues) {
            dismiss(hired);
            return XB_OUT_OF_MEMORY(error);
        }
    }
    *crew = (struct xb_crew){&ops, hired};
    return XB_OK;
}
