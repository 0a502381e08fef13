#include "plugins/gpu/runner/runner.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/wait.h"
#include "plugins/gpu/runner/caveats.h"
#include "plugins/gpu/runner/gate.h"
#include "plugins/gpu/runner/submitter.h"

/* How long overdue work is waited for before its back end is given up as stuck. */
#define GRACE_NS XB_NS_PER_S

struct gpu_crew {
    struct xb_backend *backend;
    const struct xb_assignment *assignment;
    struct xb_lanes lanes;
    struct xb_gate gate;
    int64_t deadline_ns; /* of the work that was last queued */
};

static bool is_gated(const struct gpu_crew *crew, const struct xb_lane *lane)
{
    return crew->gate.holds && !lane->submitter;
}

static xb_status submit(const struct gpu_crew *crew, struct xb_lane *lane, xb_error *error)
{
    XB_TRY(xb_device_use(crew->backend, lane->gpu, error));
    XB_TRY(xb_gate_admit(&crew->gate, lane, error));
    return xb_lane_submit(lane, error);
}

static xb_status arm(void *state, xb_error *error)
{
    struct gpu_crew *crew = state;

    crew->deadline_ns = xb_now_ns() + crew->assignment->timeout_ns;
    for (size_t l = 0; l < crew->lanes.count; l++) {
        struct xb_lane *lane = &crew->lanes.lanes[l];

        XB_TRY(lane->ops->reset(lane, error));
        lane->running = true;
    }
    XB_TRY(xb_gate_lower(&crew->gate, error));
    for (size_t l = 0; l < crew->lanes.count; l++) {
        struct xb_lane *lane = &crew->lanes.lanes[l];

        if (is_gated(crew, lane))
            XB_TRY(submit(crew, lane, error));
        else if (lane->submitter)
            xb_submitter_arm(lane->submitter);
    }
    return xb_gate_await_keepers(&crew->gate, error);
}

static void release(void *state, int64_t now_ns)
{
    struct gpu_crew *crew = state;

    xb_gate_release(&crew->gate);
    crew->deadline_ns = now_ns + crew->assignment->timeout_ns;
    for (size_t l = 0; l < crew->lanes.count; l++)
        if (crew->lanes.lanes[l].submitter)
            xb_submitter_release(crew->lanes.lanes[l].submitter);
}

static xb_status work(void *state, xb_error *error)
{
    struct gpu_crew *crew = state;

    for (size_t l = 0; l < crew->lanes.count && !crew->gate.holds; l++)
        if (!crew->lanes.lanes[l].submitter)
            XB_TRY(submit(crew, &crew->lanes.lanes[l], error));
    return XB_OK;
}

static xb_status poll_lane(const struct gpu_crew *crew, struct xb_lane *lane, xb_error *error)
{
    bool done = true;

    if (lane->submitter) {
        const xb_status status = xb_submitter_poll(lane->submitter, &done, error);

        /* Its thread has given up waiting, but the copy is still out there. */
        if (status == XB_ERROR_TIMEOUT)
            return XB_OK;
        XB_TRY(status);
    }
    if (done)
        XB_TRY(xb_stream_is_idle(lane->stream, &done, error));
    if (done) {
        lane->running = false;
        lane->done_ns = (double)(xb_vendor_now_ns() - crew->gate.released_ns);
    }
    return XB_OK;
}

static xb_status poll_lanes(void *state, const struct xb_job **busy, xb_error *error)
{
    struct gpu_crew *crew = state;

    *busy = NULL;
    for (size_t l = 0; l < crew->lanes.count; l++) {
        struct xb_lane *lane = &crew->lanes.lanes[l];

        if (lane->running && poll_lane(crew, lane, error) != XB_OK) {
            xb_error_prefix(error, "GPU %d", lane->gpu);
            return error->status;
        }
        if (lane->running && !*busy)
            *busy = lane->jobs[0];
    }
    return XB_OK;
}

static xb_status read_events(const struct gpu_crew *crew, struct xb_lane *lane,
                             struct xb_anchor anchor, xb_error *error)
{
    const double ns_per_ms = 1e6;
    float waited_ms = 0;
    float took_ms = 0;

    lane->events = (struct xb_span){0, lane->done_ns};
    if (!lane->start)
        return XB_OK;
    XB_TRY(RT_CALL(EventElapsedTime, &waited_ms, xb_gate_keeper(&crew->gate, lane->gpu)->opened,
                   lane->start));
    XB_TRY(RT_CALL(EventElapsedTime, &took_ms, lane->start, lane->end));
    lane->events.start_ns = anchor.ns + round(waited_ms * ns_per_ms);
    lane->events.end_ns = lane->events.start_ns + round(took_ms * ns_per_ms);
    return XB_OK;
}

static xb_status collect_lane(const struct gpu_crew *crew, struct xb_lane *lane, xb_error *error)
{
    const struct xb_anchor anchor = xb_gate_anchor(&crew->gate, lane->gpu);

    XB_TRY(xb_device_use(crew->backend, lane->gpu, error));
    XB_TRY(read_events(crew, lane, anchor, error));
    XB_TRY(lane->ops->collect(lane, anchor, error));
    for (size_t j = 0; j < lane->job_count; j++) {
        struct xb_observation *seen = &lane->jobs[j]->seen;

        seen->events = xb_span_hull(seen->events, lane->events);
        seen->has_events = lane->start != NULL;
        seen->done_ns = fmax(seen->done_ns, lane->done_ns);
    }
    xb_note_coarse_clock(lane, anchor.tick_ns);
    return XB_OK;
}

static xb_status collect(void *state, bool *spoiled, xb_error *error)
{
    struct gpu_crew *crew = state;
    const struct xb_assignment *assignment = crew->assignment;

    *spoiled = xb_gate_leaked(&crew->gate);
    if (*spoiled)
        crew->gate.holds = false;
    if (!crew->gate.holds)
        xb_note(assignment->notes,
                "GPU work starts ungated, so event and wall times include its "
                "submission: %s",
                crew->backend->launches_block ? "a tool or variable serialises launches"
                                              : "queueing it behind the gate took too long");
    for (size_t j = 0; j < assignment->job_count; j++)
        assignment->jobs[j]->seen =
            (struct xb_observation){.busy = XB_EMPTY_SPAN, .events = XB_EMPTY_SPAN};
    for (size_t l = 0; l < crew->lanes.count && !*spoiled; l++)
        XB_TRY(collect_lane(crew, &crew->lanes.lanes[l], error));
    return XB_OK;
}

static void describe(void *state, size_t job, char *text, size_t size)
{
    const struct gpu_crew *crew = state;
    const struct xb_lane *lane = &crew->lanes.lanes[crew->lanes.first_lane[job]];

    lane->ops->describe(lane, crew->assignment->jobs[job], text, size);
}

static struct xb_share share(void *state, size_t index, uint32_t sub_executor)
{
    const struct gpu_crew *crew = state;
    const struct xb_job *job = crew->assignment->jobs[index];
    const struct xb_lane *lane = &crew->lanes.lanes[crew->lanes.first_lane[index]];

    if (lane->is_dma)
        lane += sub_executor;
    return lane->ops->share(lane, job, sub_executor);
}

/* After a failure or a time-out, work may still be queued. Freeing its memory would block. */
static void drain(struct gpu_crew *crew)
{
    const int64_t left_ns = XB_GREATER(crew->deadline_ns - xb_now_ns(), 0);
    struct xb_deadline deadline = xb_deadline_start(left_ns + GRACE_NS, crew->backend->interrupt);
    xb_error ignored;

    xb_gate_release(&crew->gate);
    for (size_t l = 0; l < crew->lanes.count && !crew->backend->stuck; l++) {
        struct xb_lane *lane = &crew->lanes.lanes[l];
        xb_status status = XB_OK;
        bool late = false;

        for (unsigned turns = 0; lane->running && status == XB_OK && !late; xb_relax(&turns)) {
            late = xb_deadline_passed(&deadline);
            status = poll_lane(crew, lane, &ignored);
        }
        /* A direct copy that was given up on is still with its engine. */
        crew->backend->stuck = lane->running && (status == XB_ERROR_TIMEOUT || late);
    }
}

static void dismiss(void *state)
{
    struct gpu_crew *crew = state;

    drain(crew);
    xb_gate_close(&crew->gate);
    xb_lanes_close(&crew->lanes);
    free(crew);
}

static const struct xb_crew_ops gpu_crew_ops = {
    .arm = arm,
    .release = release,
    .work = work,
    .poll = poll_lanes,
    .collect = collect,
    .describe = describe,
    .share = share,
    .dismiss = dismiss,
};

xb_status xb_gpu_crew_hire(struct xb_backend *backend, const struct xb_assignment *assignment,
                           struct xb_crew *crew, xb_error *error)
{
    struct gpu_crew *hired = calloc(1, sizeof *hired);

    if (!hired)
        return XB_OUT_OF_MEMORY(error);
    hired->backend = backend;
    hired->assignment = assignment;

    xb_status status = xb_lanes_open(&hired->lanes, backend, assignment, error);

    if (status == XB_OK)
        status = xb_gate_open(&hired->gate, &hired->lanes, error);
    if (status != XB_OK) {
        dismiss(hired);
        return status;
    }
    xb_note_load(&hired->lanes);
    xb_vendor_foresee(&backend->gpus, assignment);
    *crew = (struct xb_crew){&gpu_crew_ops, hired};
    return XB_OK;
}
