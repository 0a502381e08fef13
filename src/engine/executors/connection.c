#include "engine/executors/connection.h"

#include <stdlib.h>

#include "base/array.h"
#include "engine/ranks/sync.h"

static xb_status list_connections(struct xb_executor_context *context, const struct xb_jobs *jobs,
                                  size_t *count, xb_error *error)
{
    size_t capacity = 0;

    for (size_t j = 0; j < jobs->count; j++) {
        const struct xb_transfer *transfer = &jobs->test->transfers[j];
        struct xb_connection side = {.transport = xb_transport_for(transfer->executor.kind),
                                     .job = &jobs->items[j]};

        for (; side.endpoint < xb_transfer_endpoint_count(transfer); side.endpoint++) {
            if (!xb_is_accessed_remotely(transfer, side.endpoint))
                continue;
            if (!XB_RESERVE(context->connections, capacity, *count + 2))
                return XB_OUT_OF_MEMORY(error);

            const int accessing_rank = xb_accessing_rank(transfer, side.endpoint);
            const bool by_partner = accessing_rank != transfer->ranks.executor;

            side.executor =
                by_partner ? transfer->options.pingpong.partner.executor : transfer->executor;
            side.executes = true;
            side.peer = xb_rank_of_endpoint(transfer, side.endpoint);
            if (!(by_partner ? transfer->remote_partner : transfer->remote_executor))
                context->connections[(*count)++] = side;
            side.executes = false;
            side.peer = accessing_rank;
            if (!xb_is_remote(transfer, side.endpoint))
                context->connections[(*count)++] = side;
        }
    }
    return XB_OK;
}

/* Every rank takes its connections in the whole test's order, so no two ranks can deadlock. */
static xb_status exchange_info(const struct xb_executor_context *context,
                               struct xb_connection *connection, xb_error *error)
{
    struct xb_comm *comm = context->comm;
    const size_t bytes = sizeof connection->local;

    if (!comm || !context->test->is_shared || connection->peer == comm->facts.rank) {
        connection->remote = connection[connection->executes ? 1 : -1].local;
        return XB_OK;
    }
    if (connection->executes)
        XB_TRY(xb_comm_send(comm, connection->peer, &connection->local, bytes, error));
    XB_TRY(xb_comm_receive(comm, connection->peer, &connection->remote, bytes, error));
    if (!connection->executes)
        XB_TRY(xb_comm_send(comm, connection->peer, &connection->local, bytes, error));
    return XB_OK;
}

xb_status xb_connections_open(struct xb_executor_context *context, const struct xb_jobs *jobs,
                              xb_error *error)
{
    size_t count = 0;

    XB_TRY(list_connections(context, jobs, &count, error));
    /* Only the connections that have been counted are disconnected. */
    while (context->connection_count < count) {
        struct xb_connection *connection = &context->connections[context->connection_count++];

        if (connection->transport->export_side(context, connection, error) != XB_OK)
            return xb_job_error_context(context->test, connection->job, error);
    }
    XB_TRY(xb_sync_barrier(context->comm, XB_WITHIN_PHASE, error));
    for (size_t c = 0; c < count; c++)
        XB_TRY(exchange_info(context, &context->connections[c], error));
    for (size_t c = 0; c < count; c++) {
        struct xb_connection *connection = &context->connections[c];

        if (connection->transport->connect(context, connection, error) != XB_OK)
            return xb_job_error_context(context->test, connection->job, error);
    }
    return XB_OK;
}

void xb_connections_close(struct xb_executor_context *context)
{
    while (context->connection_count > 0) {
        struct xb_connection *connection = &context->connections[--context->connection_count];

        if (connection->transport->disconnect)
            connection->transport->disconnect(context, connection);
    }
    free(context->connections);
    context->connections = NULL;
}
