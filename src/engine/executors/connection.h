/*
 * Transfers whose executor and buffers are on different ranks. Each such buffer has a connection on
 * both ranks, and the transport of the executor's runner joins the two. For a flag on the rank of
 * a ping-pong's executor, the partner is the side that executes.
 */
#ifndef XB_ENGINE_EXECUTORS_CONNECTION_H
#define XB_ENGINE_EXECUTORS_CONNECTION_H

#include "engine/executors/registry.h"

#define XB_CONN_INFO_BYTES 2048

/* What one side must know of the other: a handle, or keys and addresses. */
struct xb_conn_info {
    _Alignas(8) unsigned char bytes[XB_CONN_INFO_BYTES];
};

/* A network transfer within one rank has both its connections there, the executor's first. */
struct xb_connection {
    const struct xb_transport *transport;
    struct xb_job *job;
    struct xb_executor executor; /* the job's, or its partner */
    uint32_t endpoint;           /* the buffer that the executor accesses remotely */
    int peer;                    /* the rank of the other side */
    bool executes;               /* otherwise this side owns that buffer */
    struct xb_conn_info local;
    struct xb_conn_info remote;
    void *state; /* the transport's own */
};

/* For a network transfer, which has two endpoints, returns the one on this side. */
static inline uint32_t xb_local_endpoint(const struct xb_connection *connection)
{
    return connection->executes ? 1 - connection->endpoint : connection->endpoint;
}

struct xb_transport {
    /* Whether the transport, and not the pool, supplies a buffer of this rank. May be NULL. */
    bool (*supplies_buffer)(const struct xb_machine *machine, const struct xb_settings *settings,
                            const struct xb_transfer *transfer, uint32_t endpoint);
    /* Fills connection->local, once the pool's buffers are there. */
    xb_status (*export_side)(const struct xb_executor_context *context,
                             struct xb_connection *connection, xb_error *error);
    /* Uses connection->remote, once every rank has exported. */
    xb_status (*connect)(const struct xb_executor_context *context,
                         struct xb_connection *connection, xb_error *error);
    /* Called after any `export_side`, even one that failed. May be NULL. */
    void (*disconnect)(const struct xb_executor_context *context, struct xb_connection *connection);
};

/* Maps another rank's GPU memory for a GPU of this rank, and refuses anything else. */
extern const struct xb_transport xb_ipc_transport;

static inline const struct xb_transport *xb_transport_for(enum xb_executor_kind kind)
{
    const struct xb_transport *own = xb_runner_for(kind)->transport;

    return own ? own : &xb_ipc_transport;
}

/* Collective in a test that ranks share. Close the connections whether or not this succeeds. */
xb_status xb_connections_open(struct xb_executor_context *context, const struct xb_jobs *jobs,
                              xb_error *error);
void xb_connections_close(struct xb_executor_context *context);

#endif
