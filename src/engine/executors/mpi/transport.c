/* Executor M: a crew of links, which the scheduling thread drives, since it alone may call MPI. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/wait.h"
#include "engine/executors/mpi/channel.h"

_Static_assert(sizeof(struct xb_mpi_card) <= XB_CARD_BYTES, "it must fit a card");

struct crew {
    const struct xb_stage *stage;
    const struct xb_assignment *assignment;
    bool has_run; /* alike on all ranks, since they agree just before each release */
    int64_t released_ns;
    size_t count;
    struct xb_mpi_link links[];
};

static bool is_by_mpi(const struct xb_stage *stage, const struct xb_crossing *crossing)
{
    return stage->jobs[crossing->job].executor.kind == XB_EXECUTOR_MPI;
}

static bool is_in_reach(const struct xb_session *session, struct xb_memory memory)
{
    const char *backend = session->machine->gpus.backend;

    return xb_memory_traits(memory.kind)->on_host || memory.kind == XB_MEMORY_MANAGED ||
           (session->world->facts.reaches_cuda && strcmp(backend, "cuda") == 0) ||
           (session->world->facts.reaches_hip && strcmp(backend, "hip") == 0);
}

/* Both ranks list the transfers between them in one order, so they come to the same tags. */
static int links_before(const struct xb_stage *stage, const struct xb_crossing *crossing)
{
    const int peer = xb_mpi_peer(stage, crossing);
    const bool is_within = peer == stage->session->world->facts.rank;
    int count = 0;

    for (const struct xb_crossing *other = stage->crossings.items; other->job < crossing->job;
         other++)
        count += is_by_mpi(stage, other) && xb_mpi_peer(stage, other) == peer &&
                 (other->executes || !is_within);
    return count;
}

static xb_status offer(struct xb_stage *stage, struct xb_crossing *crossing, xb_error *error)
{
    if (!stage->session->world)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "executor M needs two or more ranks: start xferbench with mpirun or srun");

    const struct xb_region *own = xb_job_end(&stage->jobs[crossing->job], xb_near_end(crossing));
    const int before = links_before(stage, crossing);
    const struct xb_mpi_card card = {.first_tag = before * XB_LINK_TAGS,
                                     .is_staged = !is_in_reach(stage->session, own->memory)};

    if (before >= XB_MOST_LINKS)
        return XB_FAIL(error, XB_ERROR_INPUT,
                       "a test can have at most %d transfers by MPI between two ranks",
                       XB_MOST_LINKS);
    memcpy(crossing->mine.bytes, &card, sizeof card);
    return XB_OK;
}

static xb_status accept_card(struct xb_stage *stage, struct xb_crossing *crossing, xb_error *error)
{
    struct xb_mpi_card mine;
    struct xb_mpi_card theirs;

    (void)error;
    memcpy(&mine, crossing->mine.bytes, sizeof mine);
    memcpy(&theirs, crossing->theirs.bytes, sizeof theirs);
    if (crossing->executes && (mine.is_staged || theirs.is_staged))
        xb_note(&stage->result->notes,
                "this MPI does not take GPU memory, so it was staged through pinned host memory, "
                "and the times include those copies");
    return XB_OK;
}

static void withdraw(struct xb_stage *stage, struct xb_crossing *crossing)
{
    (void)stage;
    (void)crossing;
}

static xb_status blame(const struct crew *crew, const struct xb_mpi_link *link, xb_error *error)
{
    xb_stage_blame(crew->stage, link->job->transfer, error);
    return error->status;
}

static xb_status arm(void *state, xb_error *error)
{
    struct crew *crew = state;

    for (size_t k = 0; k < crew->count; k++)
        if (xb_mpi_link_arm(&crew->links[k], error) != XB_OK)
            return blame(crew, &crew->links[k], error);
    return XB_OK;
}

static void release(void *state, int64_t now_ns)
{
    struct crew *crew = state;

    crew->has_run = true;
    crew->released_ns = now_ns;
}

static xb_status poll_links(void *state, const struct xb_job **busy, xb_error *error)
{
    struct crew *crew = state;

    *busy = NULL;
    for (struct xb_mpi_link *link = crew->links; link < crew->links + crew->count; link++) {
        if (xb_mpi_link_advance(link, error) != XB_OK)
            return blame(crew, link, error);
        if (!xb_mpi_link_is_idle(link))
            *busy = link->job;
    }
    return XB_OK;
}

static xb_status work(void *state, xb_error *error)
{
    const struct xb_job *busy = NULL;

    return poll_links(state, &busy, error);
}

static xb_status collect(void *state, bool *spoiled, xb_error *error)
{
    const struct crew *crew = state;

    (void)error;
    *spoiled = false;
    for (const struct xb_mpi_link *link = crew->links; link < crew->links + crew->count; link++) {
        const struct xb_span busy = {(double)(link->start_ns - crew->released_ns),
                                     (double)(link->end_ns - crew->released_ns)};

        if (link->executes)
            link->job->seen = (struct xb_observation){.busy = busy, .done_ns = busy.end_ns};
    }
    return XB_OK;
}

static void describe(void *state, size_t job, char *text, size_t size)
{
    static const char *const STAGING[2][2] = {
        {"", ", staged at the destination"},
        {", staged at the source", ", staged at both ends"},
    };
    const struct crew *crew = state;
    const struct xb_mpi_link *link = crew->links;

    /* Of a transfer's two links on one rank, the executor's is first. */
    while (link->job != crew->assignment->jobs[job])
        link++;

    const bool sends = link->flows[XB_FLOW_DATA].sends;
    const struct xb_mpi_card *source = sends ? &link->mine : &link->theirs;
    const struct xb_mpi_card *destination = sends ? &link->theirs : &link->mine;

    snprintf(text, size, "MPI %s%s", sends ? "send" : "receive",
             STAGING[source->is_staged][destination->is_staged]);
}

/* Only the whole transfer is known to have arrived, so each share has its span. */
static struct xb_share share(void *state, size_t index, uint32_t sub_executor)
{
    const struct xb_assignment *assignment = ((const struct crew *)state)->assignment;
    const struct xb_job *job = assignment->jobs[index];

    return (struct xb_share){
        .part = xb_split(job->bytes, (uint64_t)assignment->tuning->block_bytes, job->sub_executors,
                         sub_executor),
        .unit = -1,
        .slot = -1,
        .busy = job->seen.busy,
    };
}

static xb_status drain(struct crew *crew, xb_error *error)
{
    struct xb_deadline deadline = xb_deadline_start(crew->stage->timeout_ns, NULL);

    for (size_t k = 0; k < crew->count; k++)
        xb_mpi_link_wind_up(&crew->links[k], crew->has_run);
    for (unsigned turns = 0;; xb_relax(&turns)) {
        const bool late = xb_deadline_passed(&deadline);
        const struct xb_job *busy = NULL;

        XB_TRY(poll_links(crew, &busy, error));
        if (!busy)
            return XB_OK;
        if (late) {
            xb_error_set(error, XB_ERROR_TIMEOUT,
                         "its messages were still under way after %g s, so the ranks cannot go on",
                         crew->stage->settings->timeout);
            xb_stage_blame(crew->stage, busy->transfer, error);
            return XB_ERROR_TIMEOUT;
        }
    }
}

static void dismiss(void *state)
{
    struct crew *crew = state;
    struct xb_world *world = crew->stage->session->world;
    xb_error error;

    if (!xb_world_is_broken(world) && drain(crew, &error) != XB_OK)
        world->breakage = error;
    for (size_t k = 0; k < crew->count; k++)
        xb_mpi_link_close(&crew->links[k]);
    free(crew);
}

static const struct xb_crew_ops CREW_OPS = {
    .arm = arm,
    .release = release,
    .work = work,
    .poll = poll_links,
    .collect = collect,
    .describe = describe,
    .share = share,
    .dismiss = dismiss,
};

static xb_status hire(const struct xb_stage *stage, const struct xb_assignment *assignment,
                      struct xb_crew *hired, xb_error *error)
{
    const struct xb_crossings *crossings = &stage->crossings;
    struct crew *crew = calloc(1, sizeof *crew + crossings->count * sizeof *crew->links);

    if (!crew)
        return XB_OUT_OF_MEMORY(error);
    crew->stage = stage;
    crew->assignment = assignment;
    for (size_t c = 0; c < crossings->count; c++) {
        if (is_by_mpi(stage, &crossings->items[c]) &&
            xb_mpi_link_open(&crew->links[crew->count++], stage, &crossings->items[c], error) !=
                XB_OK) {
            xb_stage_blame(stage, crossings->items[c].job, error);
            dismiss(crew);
            return error->status;
        }
    }
    *hired = (struct xb_crew){&CREW_OPS, crew};
    return XB_OK;
}

const struct xb_carrier xb_mpi_carrier = {
    .offer = offer,
    .accept = accept_card,
    .withdraw = withdraw,
    .hire = hire,
};
