#include "engine/executors/connection.h"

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

static const struct xb_transport *transport_for(const struct xb_test_context *context,
                                                const struct xb_connection *connection)
{
    return xb_transport_of(context->jobs[connection->job].executor.kind);
}

static xb_status add(struct xb_test_context *context, struct xb_connection connection,
                     xb_error *error)
{
    struct xb_connections *connections = &context->connections;

    if (!XB_RESERVE(connections->items, connections->capacity, connections->count + 1))
        return XB_OUT_OF_MEMORY(error);
    connections->items[connections->count++] = connection;
    return XB_OK;
}

static xb_status list_job(struct xb_test_context *context, size_t job, xb_error *error)
{
    const struct xb_transfer *transfer = &context->test->transfers[job];

    for (uint32_t endpoint = 0; endpoint < xb_transfer_endpoint_count(transfer); endpoint++) {
        if (!xb_is_accessed_remotely(transfer, endpoint))
            continue;
        if (!transfer->remote_executor)
            XB_TRY(add(context,
                       (struct xb_connection){.job = job,
                                              .endpoint = endpoint,
                                              .peer = xb_rank_of_endpoint(transfer, endpoint),
                                              .executes = true},
                       error));
        if (!xb_is_remote(transfer, endpoint))
            XB_TRY(add(context,
                       (struct xb_connection){
                           .job = job, .endpoint = endpoint, .peer = transfer->ranks.executor},
                       error));
    }
    return XB_OK;
}

static xb_status export_all(struct xb_test_context *context, xb_error *error)
{
    struct xb_connections *connections = &context->connections;
    xb_status status = XB_OK;

    for (size_t j = 0; status == XB_OK && j < context->job_count; j++)
        status = list_job(context, j, error);

    const size_t listed = connections->count;

    for (connections->count = 0; status == XB_OK && connections->count < listed;) {
        struct xb_connection *connection = &connections->items[connections->count++];

        status = transport_for(context, connection)->export_side(context, connection, error);
        if (status != XB_OK)
            xb_job_error_context(context, connection->job, error);
    }
    return status;
}

/* Every rank takes its connections in the order of the whole test, so no two wait for each other.
 */
static xb_status exchange_info(struct xb_test_context *context, struct xb_connection *connection,
                               xb_error *error)
{
    struct xb_comm *comm = context->session->comm;

    if (!comm || !context->test->is_shared || connection->peer == comm->facts.rank) {
        connection->remote = connection[connection->executes ? 1 : -1].local;
        return XB_OK;
    }
    if (connection->executes)
        XB_TRY(xb_comm_send(comm, connection->peer, &connection->local, sizeof connection->local,
                            error));
    XB_TRY(xb_comm_receive(comm, connection->peer, &connection->remote, sizeof connection->remote,
                           error));
    if (!connection->executes)
        XB_TRY(xb_comm_send(comm, connection->peer, &connection->local, sizeof connection->local,
                            error));
    return XB_OK;
}

xb_status xb_connections_open(struct xb_test_context *context, xb_error *error)
{
    const struct xb_connections *connections = &context->connections;

    XB_TRY(export_all(context, error));
    XB_TRY(xb_sync_barrier(context, NULL, error));
    for (size_t c = 0; c < connections->count; c++)
        XB_TRY(exchange_info(context, &connections->items[c], error));
    for (size_t c = 0; c < connections->count; c++) {
        if (transport_for(context, &connections->items[c])
                ->connect(context, &connections->items[c], error) != XB_OK) {
            xb_job_error_context(context, connections->items[c].job, error);
            return error->status;
        }
    }
    return XB_OK;
}

void xb_connections_close(struct xb_test_context *context)
{
    struct xb_connections *connections = &context->connections;

    while (connections->count > 0) {
        struct xb_connection *connection = &connections->items[--connections->count];

        transport_for(context, connection)->disconnect(context, connection);
    }
    free(connections->items);
    *connections = (struct xb_connections){0};
}
