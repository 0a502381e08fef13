#include "plugins/gpu/runner/queues.h"

#include <stdlib.h>

#include "plugins/gpu/runner/submitter.h"

/*
 * A runtime call blocks once about a thousand entries are queued on a GPU. Behind a closed gate
 * nothing drains, so the caller could never get as far as opening it.
 */
enum { GATED_ENTRIES_PER_DEVICE = 512, ENTRIES_AROUND_WORK = 3 };

static bool has_one_owner(struct xb_memory memory)
{
    return !xb_memory_traits(memory.kind)->on_host && memory.kind != XB_MEMORY_MANAGED;
}

static xb_status enable_peers_of(struct xb_backend *backend, struct xb_job *job, xb_error *error)
{
    const struct xb_memory source = job->sources[0].memory;

    for (uint32_t end = 0; end < xb_job_end_count(job); end++) {
        const struct xb_memory memory = xb_job_end(job, end)->memory;

        if (!has_one_owner(memory))
            continue;
        XB_TRY(xb_device_reach(backend, job->executor.index, memory.index, error));
        /* The runtime may give a copy to either end's engines, and stages it if they lack access.
         */
        if (xb_uses_dma(job->executor.kind) && has_one_owner(source)) {
            XB_TRY(xb_device_reach(backend, source.index, memory.index, error));
            XB_TRY(xb_device_reach(backend, memory.index, source.index, error));
        }
    }
    return XB_OK;
}

static xb_status enable_peers(struct xb_backend *backend, const struct xb_assignment *assignment,
                              xb_error *error)
{
    for (size_t j = 0; j < assignment->job_count; j++)
        XB_TRY(enable_peers_of(backend, assignment->jobs[j], error));
    return XB_OK;
}

static bool is_plain_kernel(const struct xb_job *job)
{
    return job->op == XB_OP_STREAM && xb_runs_blocks(job->executor.kind) &&
           job->options.stream.pace_gb_per_s == 0;
}

static bool share_a_launch(const struct xb_lane *lane, const struct xb_job *a,
                           const struct xb_job *b)
{
    if (a->op == XB_OP_PINGPONG && b->op == XB_OP_PINGPONG)
        return lane->backend->gpus.links[a->executor.index][b->executor.index].kind == XB_LINK_SELF;
    return lane->assignment->tuning->single_stream && is_plain_kernel(a) && is_plain_kernel(b) &&
           a->executor.kind == b->executor.kind && a->executor.index == b->executor.index;
}

static uint32_t lanes_for(const struct xb_job *job)
{
    return job->executor.kind == XB_EXECUTOR_DMA ? job->sub_executors : 1;
}

static void group_jobs(struct xb_lanes *lanes, struct xb_backend *backend,
                       const struct xb_assignment *assignment)
{
    struct xb_job **next = lanes->jobs;

    lanes->count = 0;
    for (size_t j = 0; j < assignment->job_count; j++)
        lanes->first_lane[j] = SIZE_MAX;
    for (size_t j = 0; j < assignment->job_count; j++) {
        struct xb_lane lane = {
            .backend = backend,
            .assignment = assignment,
            .jobs = next,
            .uses_events = assignment->tuning->use_events,
            .is_dma = assignment->jobs[j]->executor.kind == XB_EXECUTOR_DMA,
            .gpu = assignment->jobs[j]->executor.index,
        };

        if (lanes->first_lane[j] != SIZE_MAX)
            continue;
        for (size_t other = j; other < assignment->job_count; other++) {
            if (other == j || share_a_launch(&lane, assignment->jobs[j], assignment->jobs[other])) {
                lanes->first_lane[other] = lanes->count;
                lane.jobs[lane.job_count++] = assignment->jobs[other];
            }
        }
        next += lane.job_count;
        for (; lane.sub_executor < lanes_for(assignment->jobs[j]); lane.sub_executor++)
            lanes->lanes[lanes->count++] = lane;
    }
}

static xb_status open_work(struct xb_lane *lane, xb_error *error)
{
    const struct xb_job *job = lane->jobs[0];

    if (job->op == XB_OP_LAUNCH)
        return xb_launch_lane_open(lane, error);
    if (job->op != XB_OP_STREAM)
        return xb_op_lane_open(lane, error);
    if (job->executor.kind == XB_EXECUTOR_BATCH)
        return xb_batch_lane_open(lane, error);
    return lane->is_dma ? xb_dma_lane_open(lane, error) : xb_kernel_lane_open(lane, error);
}

static xb_status open_lane(struct xb_lane *lane, uint64_t *gated_entries, xb_error *error)
{
    XB_TRY(xb_device_use(lane->backend, lane->gpu, error));
    XB_TRY(open_work(lane, error));
    if (lane->uses_events) {
        XB_TRY(RT_CALL(EventCreate, &lane->start));
        XB_TRY(RT_CALL(EventCreate, &lane->end));
    }

    const uint64_t entries = lane->queue_entries + ENTRIES_AROUND_WORK;

    if (!lane->blocks_because && *gated_entries + entries > GATED_ENTRIES_PER_DEVICE)
        lane->blocks_because = "there is more of it than a GPU's queue holds";
    if (!lane->blocks_because) {
        *gated_entries += entries;
        return XB_OK;
    }
    xb_note(lane->assignment->notes,
            "some GPU work starts ungated, so its time includes its submission: %s",
            lane->blocks_because);
    return xb_submitter_start(lane, error);
}

xb_status xb_lanes_open(struct xb_lanes *lanes, struct xb_backend *backend,
                        const struct xb_assignment *assignment, xb_error *error)
{
    uint64_t gated_entries[XB_MAX_GPUS] = {0};
    size_t most = 1;

    /* A GPU may have only so many peers, and earlier tests may have used them up. */
    if (enable_peers(backend, assignment, error) != XB_OK) {
        xb_devices_forget_peers(backend);
        XB_TRY(enable_peers(backend, assignment, error));
    }
    for (size_t j = 0; j < assignment->job_count; j++)
        most += lanes_for(assignment->jobs[j]);
    lanes->lanes = calloc(most, sizeof *lanes->lanes);
    lanes->jobs = calloc(most, sizeof(struct xb_job *));
    lanes->first_lane = calloc(most, sizeof *lanes->first_lane);
    if (!lanes->lanes || !lanes->jobs || !lanes->first_lane)
        return XB_OUT_OF_MEMORY(error);
    group_jobs(lanes, backend, assignment);
    for (size_t l = 0; l < lanes->count; l++) {
        struct xb_lane *lane = &lanes->lanes[l];

        XB_TRY(open_lane(lane, &gated_entries[backend->gpus.gpus[lane->gpu].physical], error));
    }
    return XB_OK;
}

xb_status xb_lane_submit(const struct xb_lane *lane, xb_error *error)
{
    if (lane->start)
        XB_TRY(RT_CALL(EventRecord, lane->start, lane->stream));
    XB_TRY(lane->ops->enqueue(lane, error));
    return lane->end ? RT_CALL(EventRecord, lane->end, lane->stream) : XB_OK;
}

static void close_lane(struct xb_lane *lane)
{
    xb_error ignored;

    if (lane->ops)
        lane->ops->destroy(lane);
    if (!lane->stream || xb_device_use(lane->backend, lane->gpu, &ignored) != XB_OK)
        return;
    if (lane->start)
        (void)RT(EventDestroy)(lane->start);
    if (lane->end)
        (void)RT(EventDestroy)(lane->end);
    (void)RT(StreamDestroy)(lane->stream);
}

void xb_lanes_close(struct xb_lanes *lanes)
{
    bool in_use = false;

    for (size_t l = 0; l < lanes->count; l++) {
        struct xb_lane *lane = &lanes->lanes[l];

        if (lane->submitter && !xb_submitter_stop(lane->submitter))
            in_use = true;
        else
            close_lane(lane);
    }
    if (!in_use)
        free(lanes->lanes);
    free(lanes->jobs);
    free(lanes->first_lane);
    *lanes = (struct xb_lanes){0};
}
