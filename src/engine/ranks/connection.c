#include "engine/ranks/connection.h"

#include <stdlib.h>

#include "base/array.h"
#include "engine/ranks/sync.h"

extern const struct xb_transport xb_ipc_transport, xb_mpi_transport, xb_rdma_transport;

const struct xb_transport *xb_transport_of(enum xb_executor_kind kind)
{
    if (!xb_executor_has(kind, XB_CAP_NETWORK))
        return &xb_ipc_transport;
    return kind == XB_EXECUTOR_MPI ? &xb_mpi_transport : &xb_rdma_transport;
}

static const struct xb_transport *transport_for(const struct xb_stage *stage,
                                                const struct xb_connection *connection)
{
    return xb_transport_of(stage->jobs[connection->job].executor.kind);
}

static xb_status add(struct xb_stage *stage, struct xb_connection connection, xb_error *error)
{
    struct xb_connections *connections = &stage->connections;

    if (!XB_RESERVE(connections->items, connections->capacity, connections->count + 1))
        return XB_OUT_OF_MEMORY(error);
    connections->items[connections->count++] = connection;
    return XB_OK;
}

static xb_status list_job(struct xb_stage *stage, size_t job, xb_error *error)
{
    const struct xb_transfer *transfer = &stage->test->transfers[job];

    for (uint32_t end = 0; end < xb_transfer_endpoint_count(transfer); end++) {
        if (!xb_is_accessed_remotely(transfer, end))
            continue;
        if (!transfer->remote_executor)
            XB_TRY(add(stage,
                       (struct xb_connection){.job = job,
                                              .end = end,
                                              .peer = xb_rank_of_endpoint(transfer, end),
                                              .executes = true},
                       error));
        if (!xb_is_remote(transfer, end))
            XB_TRY(add(
                stage,
                (struct xb_connection){.job = job, .end = end, .peer = transfer->ranks.executor},
                error));
    }
    return XB_OK;
}

static xb_status offer_all(struct xb_stage *stage, xb_error *error)
{
    struct xb_connections *connections = &stage->connections;
    xb_status status = XB_OK;

    for (size_t j = 0; status == XB_OK && j < stage->job_count; j++)
        status = list_job(stage, j, error);

    const size_t listed = connections->count;

    for (connections->count = 0; status == XB_OK && connections->count < listed;) {
        struct xb_connection *connection = &connections->items[connections->count++];

        status = transport_for(stage, connection)->offer(stage, connection, error);
        if (status != XB_OK)
            xb_stage_blame(stage, connection->job, error);
    }
    return status;
}

/* Every rank takes its connections in the order of the whole test, so no two wait for each other.
 */
static xb_status swap_cards(struct xb_stage *stage, struct xb_connection *connection,
                            xb_error *error)
{
    struct xb_comm *comm = stage->session->comm;

    if (!comm || !stage->test->is_shared || connection->peer == comm->facts.rank) {
        connection->theirs = connection[connection->executes ? 1 : -1].mine;
        return XB_OK;
    }
    if (connection->executes)
        XB_TRY(xb_comm_send(comm, connection->peer, &connection->mine, sizeof connection->mine,
                            error));
    XB_TRY(xb_comm_receive(comm, connection->peer, &connection->theirs, sizeof connection->theirs,
                           error));
    if (!connection->executes)
        XB_TRY(xb_comm_send(comm, connection->peer, &connection->mine, sizeof connection->mine,
                            error));
    return XB_OK;
}

xb_status xb_connections_open(struct xb_stage *stage, xb_error *error)
{
    const struct xb_connections *connections = &stage->connections;

    XB_TRY(offer_all(stage, error));
    XB_TRY(xb_sync_barrier(stage, NULL, error));
    for (size_t c = 0; c < connections->count; c++)
        XB_TRY(swap_cards(stage, &connections->items[c], error));
    for (size_t c = 0; c < connections->count; c++) {
        if (transport_for(stage, &connections->items[c])
                ->accept(stage, &connections->items[c], error) != XB_OK) {
            xb_stage_blame(stage, connections->items[c].job, error);
            return error->status;
        }
    }
    return XB_OK;
}

void xb_connections_close(struct xb_stage *stage)
{
    struct xb_connections *connections = &stage->connections;

    while (connections->count > 0) {
        struct xb_connection *connection = &connections->items[--connections->count];

        transport_for(stage, connection)->withdraw(stage, connection);
    }
    free(connections->items);
    *connections = (struct xb_connections){0};
}
