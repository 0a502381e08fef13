#include "engine/executors/mpi/channel.h"

#include <stdlib.h>
#include <string.h>

/* Small enough that the copies on both sides overlap, and large enough to hide a copy's start. */
#define STAGED_PIECE_BYTES ((uint64_t)4 << 20)

/*
 * MPI ends a small send at once. Unless one now and then waits for its receive, a sender can run
 * millions of messages ahead, which fill the other rank's memory and delay all else that it gets.
 */
enum { MOST_MESSAGES_AHEAD = 1024 };

int xb_mpi_peer(const struct xb_stage *stage, const struct xb_connection *connection)
{
    return stage->test->is_shared ? connection->peer : stage->session->comm->facts.rank;
}

static struct xb_part part_of(const struct xb_mpi_link *link, uint32_t sub_executor)
{
    return xb_split(link->job->bytes, link->block_bytes, link->job->sub_executors, sub_executor);
}

/* The sub-executors take turns, so each has one of any run of that many messages. */
static struct xb_part piece_of(const struct xb_mpi_link *link, uint64_t message)
{
    const uint32_t count = link->job->sub_executors;
    const struct xb_part part = part_of(link, (uint32_t)(message % count));
    const uint64_t before =
        XB_LESSER(message / count % link->pieces * link->piece_bytes, part.bytes);

    return (struct xb_part){.offset = part.offset + before,
                            .bytes = XB_LESSER(part.bytes - before, link->piece_bytes)};
}

static void cut_into_pieces(struct xb_mpi_link *link)
{
    const bool is_staged = link->mine.is_staged || link->theirs.is_staged;
    uint64_t longest = 1;

    for (uint32_t s = 0; s < link->job->sub_executors; s++)
        longest = XB_GREATER(longest, part_of(link, s).bytes);
    link->piece_bytes = XB_LESSER(longest, is_staged ? STAGED_PIECE_BYTES : XB_MOST_MESSAGE_BYTES);
    link->pieces = (longest + link->piece_bytes - 1) / link->piece_bytes;
    /* One piece travels while the next is copied. */
    link->flows[XB_FLOW_DATA].window =
        (uint64_t)link->job->sub_executors * (is_staged && link->pieces > 1 ? 2 : 1);
}

static xb_status allocate_staging(struct xb_mpi_link *link, xb_error *error)
{
    const int gpu = link->region->memory.index;
    struct xb_buffer buffer = {
        .memory = {XB_MEMORY_PINNED_NEAR_GPU, gpu},
        .bytes = link->flows[XB_FLOW_DATA].window * link->piece_bytes,
        .gpu = gpu,
    };

    XB_TRY(xb_pool_lend(&link->staging_pool, &buffer, 1, error));
    link->staging = buffer.data;
    return XB_OK;
}

xb_status xb_mpi_link_open(struct xb_mpi_link *link, const struct xb_stage *stage,
                           const struct xb_connection *connection, xb_error *error)
{
    struct xb_job *job = &stage->jobs[connection->job];
    const bool sends = xb_near_end(connection) == 0;

    *link = (struct xb_mpi_link){
        .session = stage->session,
        .job = job,
        .region = xb_job_endpoint(job, xb_near_end(connection)),
        .peer = xb_mpi_peer(stage, connection),
        .executes = connection->executes,
        .block_bytes = (uint64_t)stage->settings->tuning.block_bytes,
        .staging_pool = {.machine = stage->session->machine, .plugin = &stage->session->plugin},
        .flows = {{.tag = XB_TAG_DATA, .sends = sends},
                  {.tag = XB_TAG_SIGNAL, .sends = !sends, .window = 1},
                  {.tag = sends ? XB_TAG_SENDER : XB_TAG_RECEIVER, .sends = true, .window = 1},
                  {.tag = sends ? XB_TAG_RECEIVER : XB_TAG_SENDER, .window = 1}},
    };
    memcpy(&link->mine, connection->mine.bytes, sizeof link->mine);
    memcpy(&link->theirs, connection->theirs.bytes, sizeof link->theirs);
    cut_into_pieces(link);
    for (struct xb_mpi_flow *flow = link->flows; flow < link->flows + XB_FLOWS; flow++) {
        flow->requests = calloc(XB_GREATER(flow->window, 1), sizeof *flow->requests);
        if (!flow->requests)
            return XB_OUT_OF_MEMORY(error);
    }
    return link->mine.is_staged ? allocate_staging(link, error) : XB_OK;
}

void xb_mpi_link_close(struct xb_mpi_link *link)
{
    if (link->flows[XB_FLOW_DATA].finished < link->flows[XB_FLOW_DATA].posted) {
        xb_pool_abandon(&link->session->pool);
        xb_pool_abandon(&link->staging_pool);
    }
    if (xb_plugin_is_stuck(&link->session->plugin))
        xb_pool_abandon(&link->staging_pool);
    xb_pool_empty(&link->staging_pool);
    for (int f = 0; f < XB_FLOWS; f++)
        free(link->flows[f].requests);
}

static char *staging_of(const struct xb_mpi_link *link, uint64_t message)
{
    return link->staging + message % link->flows[XB_FLOW_DATA].window * link->piece_bytes;
}

/* Copies a message's data out of the GPU before it is sent, or into it once it has come. */
static xb_status stage_piece(const struct xb_mpi_link *link, const struct xb_mpi_flow *flow,
                             uint64_t message, xb_error *error)
{
    if (flow->tag != XB_TAG_DATA || !link->staging || link->is_winding_up)
        return XB_OK;

    const struct xb_plugin *plugin = &link->session->plugin;
    const struct xb_part piece = piece_of(link, message);
    char *on_gpu = (char *)link->region->data + piece.offset;
    char *on_host = staging_of(link, message);

    if (piece.bytes == 0)
        return XB_OK;
    return plugin->ops->copy(plugin->backend, link->region->memory.index,
                             flow->sends ? on_host : on_gpu, flow->sends ? on_gpu : on_host,
                             piece.bytes, error);
}

static xb_status post_next(struct xb_mpi_link *link, struct xb_mpi_flow *flow, xb_error *error)
{
    const struct xb_comm *comm = link->session->comm;
    struct xb_request *request = &flow->requests[flow->posted % flow->window];
    struct xb_message message = {.channel = XB_CHANNEL_DATA,
                                 .peer = link->peer,
                                 .tag = link->mine.first_tag + (int)flow->tag};

    if (flow->tag == XB_TAG_DATA) {
        const struct xb_part piece = piece_of(link, flow->posted);

        message.data = link->staging ? staging_of(link, flow->posted)
                                     : (char *)link->region->data + piece.offset;
        message.bytes = piece.bytes;
        message.is_synchronous = (flow->posted + 1) % MOST_MESSAGES_AHEAD == 0;
    } else if (flow->tag != XB_TAG_SIGNAL) {
        message.data = flow->sends ? link->told : link->heard;
        message.bytes = sizeof link->told;
    }
    if (flow->sends)
        XB_TRY(stage_piece(link, flow, flow->posted, error));
    XB_TRY(
        (flow->sends ? comm->ops->send : comm->ops->receive)(comm->mpi, message, request, error));
    flow->posted++;
    return XB_OK;
}

static xb_status post(struct xb_mpi_link *link, struct xb_mpi_flow *flow, xb_error *error)
{
    while (flow->posted < flow->goal && flow->posted - flow->finished < flow->window)
        XB_TRY(post_next(link, flow, error));
    return XB_OK;
}

/* Takes at most a window of messages, so that other links get their turn. */
static xb_status pump(struct xb_mpi_link *link, struct xb_mpi_flow *flow, xb_error *error)
{
    const struct xb_comm *comm = link->session->comm;

    XB_TRY(post(link, flow, error));
    for (const uint64_t posted = flow->posted; flow->finished < posted;) {
        const uint64_t message = flow->finished;
        bool done = false;

        XB_TRY(comm->ops->test(comm->mpi, &flow->requests[message % flow->window], &done, error));
        if (!done)
            break;
        flow->finished++;
        if (!flow->sends)
            XB_TRY(stage_piece(link, flow, message, error));
        XB_TRY(post(link, flow, error));
    }
    return XB_OK;
}

static bool is_done(const struct xb_mpi_flow *flow)
{
    return flow->finished == flow->goal;
}

bool xb_mpi_link_is_idle(const struct xb_mpi_link *link)
{
    for (int f = 0; f < XB_FLOWS; f++)
        if (!is_done(&link->flows[f]))
            return false;
    return true;
}

xb_status xb_mpi_link_arm(struct xb_mpi_link *link, xb_error *error)
{
    struct xb_mpi_flow *data = &link->flows[XB_FLOW_DATA];
    struct xb_mpi_flow *signal = &link->flows[XB_FLOW_SIGNAL];

    link->start_ns = link->end_ns = 0;
    data->goal += link->pieces * link->job->sub_executors * link->job->passes;
    signal->goal++;
    return post(link, data->sends ? signal : data, error);
}

/* MPI need not be able to cancel a send, so the side that is behind catches up with the other. */
static xb_status catch_up(struct xb_mpi_link *link, xb_error *error)
{
    XB_TRY(pump(link, &link->flows[XB_FLOW_TELL], error));
    XB_TRY(pump(link, &link->flows[XB_FLOW_HEAR], error));
    for (int f = XB_FLOW_DATA; f <= XB_FLOW_SIGNAL && is_done(&link->flows[XB_FLOW_HEAR]); f++) {
        link->flows[f].goal = XB_GREATER(link->told[f], link->heard[f]);
        XB_TRY(pump(link, &link->flows[f], error));
    }
    return XB_OK;
}

xb_status xb_mpi_link_advance(struct xb_mpi_link *link, xb_error *error)
{
    struct xb_mpi_flow *data = &link->flows[XB_FLOW_DATA];
    struct xb_mpi_flow *signal = &link->flows[XB_FLOW_SIGNAL];
    const bool is_pushed = data->sends == link->executes;
    struct xb_mpi_flow *first = is_pushed ? data : signal;

    if (link->is_winding_up)
        return catch_up(link, error);
    if (link->start_ns == 0)
        link->start_ns = xb_now_ns();
    XB_TRY(pump(link, first, error));
    if (is_done(first))
        XB_TRY(pump(link, is_pushed ? signal : data, error));
    if (link->end_ns == 0 && xb_mpi_link_is_idle(link))
        link->end_ns = xb_now_ns();
    return XB_OK;
}

void xb_mpi_link_wind_up(struct xb_mpi_link *link, bool has_run)
{
    const struct xb_comm *comm = link->session->comm;

    link->is_winding_up = true;
    link->flows[XB_FLOW_TELL].goal = link->flows[XB_FLOW_HEAR].goal = has_run;
    for (int f = XB_FLOW_DATA; f <= XB_FLOW_SIGNAL; f++) {
        struct xb_mpi_flow *flow = &link->flows[f];

        link->told[f] = flow->goal = flow->posted;
        /* Neither side has sent anything, so these are receives that nothing can match. */
        for (uint64_t m = flow->finished; !has_run && m < flow->posted; m++)
            comm->ops->cancel(comm->mpi, &flow->requests[m % flow->window]);
    }
}
