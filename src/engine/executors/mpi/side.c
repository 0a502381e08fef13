#include "engine/executors/mpi/side.h"

#include <stdlib.h>
#include <string.h>

/* Small enough that the copies on both sides overlap, and large enough to hide a copy's start. */
#define STAGED_PIECE_BYTES ((uint64_t)4 << 20)

/*
 * MPI ends a small send at once. Unless one now and then waits for its receive, a sender can run
 * millions of messages ahead, which fill the other rank's memory and delay all else that it gets.
 */
enum { MOST_MESSAGES_AHEAD = 1024 };

int xb_mpi_peer(const struct xb_executor_context *context, const struct xb_connection *connection)
{
    return context->test->is_shared ? connection->peer : context->comm->facts.rank;
}

static struct xb_part part_of(const struct xb_mpi_side *side, uint32_t sub_executor)
{
    return xb_split(side->job->bytes, side->block_bytes, side->job->sub_executors, sub_executor);
}

/* The sub-executors take turns, so message m belongs to sub-executor m modulo their count. */
static struct xb_part piece_of(const struct xb_mpi_side *side, uint64_t message)
{
    const uint32_t count = side->job->sub_executors;
    const struct xb_part part = part_of(side, (uint32_t)(message % count));
    const uint64_t before =
        XB_LESSER(message / count % side->pieces * side->piece_bytes, part.bytes);

    return (struct xb_part){.offset = part.offset + before,
                            .bytes = XB_LESSER(part.bytes - before, side->piece_bytes)};
}

static void cut_into_pieces(struct xb_mpi_side *side)
{
    const bool is_staged = xb_mpi_is_staged(&side->local) || xb_mpi_is_staged(&side->remote);
    uint64_t longest = 1;

    for (uint32_t s = 0; s < side->job->sub_executors; s++)
        longest = XB_GREATER(longest, part_of(side, s).bytes);
    side->piece_bytes = XB_LESSER(longest, is_staged ? STAGED_PIECE_BYTES : XB_MOST_MESSAGE_BYTES);
    side->pieces = (longest + side->piece_bytes - 1) / side->piece_bytes;
    /* One piece travels while the next is copied. */
    side->flows[XB_FLOW_DATA].max_in_flight =
        (uint64_t)side->job->sub_executors * (is_staged && side->pieces > 1 ? 2 : 1);
}

static xb_status allocate_staging(struct xb_mpi_side *side, xb_error *error)
{
    const int gpu = side->region->memory.index;
    struct xb_buffer buffer = {
        .memory = {XB_MEMORY_PINNED_NEAR_GPU, gpu},
        .bytes = side->flows[XB_FLOW_DATA].max_in_flight * side->piece_bytes,
        .gpu = gpu,
    };

    XB_TRY(xb_pool_acquire(&side->staging_pool, &buffer, 1, error));
    side->staging = buffer.data;
    return XB_OK;
}

xb_status xb_mpi_side_open(struct xb_mpi_side *side, const struct xb_executor_context *context,
                           const struct xb_connection *connection, xb_error *error)
{
    struct xb_job *job = connection->job;
    const bool sends = xb_local_endpoint(connection) == 0;

    *side = (struct xb_mpi_side){
        .context = context,
        .job = job,
        .region = xb_job_endpoint(job, xb_local_endpoint(connection)),
        .peer = xb_mpi_peer(context, connection),
        .executes = connection->executes,
        .block_bytes = (uint64_t)context->test->settings->tuning.block_bytes,
        .staging_pool = {.machine = context->machine, .plugin = context->plugin},
        .flows = {{.tag = XB_TAG_DATA, .sends = sends},
                  {.tag = XB_TAG_SIGNAL, .sends = !sends, .max_in_flight = 1},
                  {.tag = sends ? XB_TAG_SENDER : XB_TAG_RECEIVER,
                   .sends = true,
                   .max_in_flight = 1},
                  {.tag = sends ? XB_TAG_RECEIVER : XB_TAG_SENDER, .max_in_flight = 1}},
    };
    memcpy(&side->local, connection->local.bytes, sizeof side->local);
    memcpy(&side->remote, connection->remote.bytes, sizeof side->remote);
    cut_into_pieces(side);
    for (struct xb_mpi_flow *flow = side->flows; flow < side->flows + XB_FLOWS; flow++) {
        flow->requests = calloc(XB_GREATER(flow->max_in_flight, 1), sizeof *flow->requests);
        if (!flow->requests)
            return XB_OUT_OF_MEMORY(error);
    }
    return xb_mpi_is_staged(&side->local) ? allocate_staging(side, error) : XB_OK;
}

void xb_mpi_side_close(struct xb_mpi_side *side)
{
    if (side->flows[XB_FLOW_DATA].finished < side->flows[XB_FLOW_DATA].posted) {
        xb_pool_abandon(side->context->pool);
        xb_pool_abandon(&side->staging_pool);
    }
    if (xb_plugin_is_stuck(side->context->plugin))
        xb_pool_abandon(&side->staging_pool);
    xb_pool_empty(&side->staging_pool);
    for (int f = 0; f < XB_FLOWS; f++)
        free(side->flows[f].requests);
}

static char *staging_of(const struct xb_mpi_side *side, uint64_t message)
{
    return side->staging + message % side->flows[XB_FLOW_DATA].max_in_flight * side->piece_bytes;
}

/* Copies a message's data out of the GPU before it is sent, or into it once it has come. */
static xb_status stage_piece(const struct xb_mpi_side *side, const struct xb_mpi_flow *flow,
                             uint64_t message, xb_error *error)
{
    if (flow->tag != XB_TAG_DATA || !side->staging || side->is_draining)
        return XB_OK;

    const struct xb_plugin *plugin = side->context->plugin;
    const struct xb_part piece = piece_of(side, message);
    char *on_gpu = (char *)side->region->data + piece.offset;
    char *on_host = staging_of(side, message);

    if (piece.bytes == 0)
        return XB_OK;
    return plugin->ops->copy(plugin->backend, side->region->memory.index,
                             flow->sends ? on_host : on_gpu, flow->sends ? on_gpu : on_host,
                             piece.bytes, error);
}

static xb_status post_next(struct xb_mpi_side *side, struct xb_mpi_flow *flow, xb_error *error)
{
    const struct xb_comm *comm = side->context->comm;
    struct xb_request *request = &flow->requests[flow->posted % flow->max_in_flight];
    struct xb_message message = {.channel = XB_CHANNEL_DATA,
                                 .peer = side->peer,
                                 .tag = side->local.first_tag + (int)flow->tag};

    if (flow->tag == XB_TAG_DATA) {
        const struct xb_part piece = piece_of(side, flow->posted);

        message.data = side->staging ? staging_of(side, flow->posted)
                                     : (char *)side->region->data + piece.offset;
        message.bytes = piece.bytes;
        message.is_synchronous = (flow->posted + 1) % MOST_MESSAGES_AHEAD == 0;
    } else if (flow->tag != XB_TAG_SIGNAL) {
        message.data = flow->sends ? side->local_posted : side->remote_posted;
        message.bytes = sizeof side->local_posted;
    }
    if (flow->sends)
        XB_TRY(stage_piece(side, flow, flow->posted, error));
    XB_TRY(
        (flow->sends ? comm->ops->send : comm->ops->receive)(comm->mpi, message, request, error));
    flow->posted++;
    return XB_OK;
}

static xb_status post(struct xb_mpi_side *side, struct xb_mpi_flow *flow, xb_error *error)
{
    while (flow->posted < flow->goal && flow->posted - flow->finished < flow->max_in_flight)
        XB_TRY(post_next(side, flow, error));
    return XB_OK;
}

/* Handles only the messages that are already in flight, so that no other side is starved. */
static xb_status pump(struct xb_mpi_side *side, struct xb_mpi_flow *flow, xb_error *error)
{
    const struct xb_comm *comm = side->context->comm;

    XB_TRY(post(side, flow, error));
    for (const uint64_t posted = flow->posted; flow->finished < posted;) {
        const uint64_t message = flow->finished;
        bool done = false;

        XB_TRY(comm->ops->test(comm->mpi, &flow->requests[message % flow->max_in_flight], &done,
                               error));
        if (!done)
            break;
        flow->finished++;
        if (!flow->sends)
            XB_TRY(stage_piece(side, flow, message, error));
        XB_TRY(post(side, flow, error));
    }
    return XB_OK;
}

static bool is_done(const struct xb_mpi_flow *flow)
{
    return flow->finished == flow->goal;
}

bool xb_mpi_side_is_idle(const struct xb_mpi_side *side)
{
    for (int f = 0; f < XB_FLOWS; f++)
        if (!is_done(&side->flows[f]))
            return false;
    return true;
}

xb_status xb_mpi_side_arm(struct xb_mpi_side *side, xb_error *error)
{
    const struct xb_plugin *plugin = side->context->plugin;
    struct xb_mpi_flow *data = &side->flows[XB_FLOW_DATA];
    struct xb_mpi_flow *signal = &side->flows[XB_FLOW_SIGNAL];

    /* MPI works on the current GPU, and binds itself to the one that it first finds. */
    if (side->local.path == XB_MPI_AS_GPU_MEMORY)
        XB_TRY(plugin->ops->make_current(plugin->backend, side->region->memory.index, error));
    side->start_ns = side->end_ns = 0;
    data->goal += side->pieces * side->job->sub_executors * side->job->passes;
    signal->goal++;
    return post(side, data->sends ? signal : data, error);
}

/* MPI need not be able to cancel a send, so the side that is behind catches up with the other. */
static xb_status catch_up(struct xb_mpi_side *side, xb_error *error)
{
    XB_TRY(pump(side, &side->flows[XB_FLOW_COUNTS_OUT], error));
    XB_TRY(pump(side, &side->flows[XB_FLOW_COUNTS_IN], error));
    for (int f = XB_FLOW_DATA; f <= XB_FLOW_SIGNAL && is_done(&side->flows[XB_FLOW_COUNTS_IN]);
         f++) {
        side->flows[f].goal = XB_GREATER(side->local_posted[f], side->remote_posted[f]);
        XB_TRY(pump(side, &side->flows[f], error));
    }
    return XB_OK;
}

xb_status xb_mpi_side_advance(struct xb_mpi_side *side, xb_error *error)
{
    struct xb_mpi_flow *data = &side->flows[XB_FLOW_DATA];
    struct xb_mpi_flow *signal = &side->flows[XB_FLOW_SIGNAL];
    const bool is_pushed = data->sends == side->executes;
    struct xb_mpi_flow *first = is_pushed ? data : signal;

    if (side->is_draining)
        return catch_up(side, error);
    if (side->start_ns == 0)
        side->start_ns = xb_now_ns();
    XB_TRY(pump(side, first, error));
    if (is_done(first))
        XB_TRY(pump(side, is_pushed ? signal : data, error));
    if (side->end_ns == 0 && xb_mpi_side_is_idle(side))
        side->end_ns = xb_now_ns();
    return XB_OK;
}

void xb_mpi_side_drain(struct xb_mpi_side *side, bool has_run)
{
    const struct xb_comm *comm = side->context->comm;

    side->is_draining = true;
    side->flows[XB_FLOW_COUNTS_OUT].goal = side->flows[XB_FLOW_COUNTS_IN].goal = has_run;
    for (int f = XB_FLOW_DATA; f <= XB_FLOW_SIGNAL; f++) {
        struct xb_mpi_flow *flow = &side->flows[f];

        side->local_posted[f] = flow->goal = flow->posted;
        /* Neither side has sent anything, so these are receives that nothing can match. */
        for (uint64_t m = flow->finished; !has_run && m < flow->posted; m++)
            comm->ops->cancel(comm->mpi, &flow->requests[m % flow->max_in_flight]);
    }
}
