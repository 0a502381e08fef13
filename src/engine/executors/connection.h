/*
 * Transfers whose executor and buffers are on different ranks. Each such buffer is a connection on
 * both ranks, and a transport joins the two: MPI, RDMA, or the GPU runtime's IPC.
 */
#ifndef XB_ENGINE_EXECUTORS_CONNECTION_H
#define XB_ENGINE_EXECUTORS_CONNECTION_H

#include "abi/runner.h"

struct xb_test_context;
struct xb_transfer;

#define XB_CONN_INFO_BYTES 2048

/* What one side must know of the other: a handle, or keys and addresses. */
struct xb_conn_info {
    _Alignas(8) unsigned char bytes[XB_CONN_INFO_BYTES];
};

/* A network transfer within one rank has both its connections there. */
struct xb_connection {
    size_t job;
    uint32_t endpoint; /* the buffer that the executor reaches across for */
    int peer;
    bool executes; /* otherwise this side owns that buffer */
    struct xb_conn_info local;
    struct xb_conn_info remote;
    void *state; /* the transport's own */
};

/* The end of the transfer that is on this side of the connection. */
static inline uint32_t xb_local_endpoint(const struct xb_connection *connection)
{
    return connection->executes ? 1 - connection->endpoint : connection->endpoint;
}

struct xb_transport {
    /* Once the buffers are there: fills `mine`. */
    xb_status (*export_side)(struct xb_test_context *context, struct xb_connection *connection,
                             xb_error *error);
    /* Once every rank has offered: takes `theirs`. */
    xb_status (*connect)(struct xb_test_context *context, struct xb_connection *connection,
                         xb_error *error);
    /* After any call of `offer`, even one that failed. */
    void (*disconnect)(struct xb_test_context *context, struct xb_connection *connection);
    /*
     * A runner for its executor's jobs, those of other ranks included, which need no `seen`. All
     * ranks have armed before any is released, and have ended before any destination is checked.
     * NULL if the GPUs' runner does the work.
     */
    xb_status (*open_runner)(const struct xb_test_context *context,
                             const struct xb_runner_params *params, struct xb_runner *runner,
                             xb_error *error);
};

/* Starts zeroed. */
struct xb_connections {
    struct xb_connection *items;
    size_t count; /* those that have been offered */
    size_t capacity;
};

const struct xb_transport *xb_transport_of(enum xb_executor_kind kind);

/* Whether this rank's ends of it are fabric memory, which the transport makes and the pool does
 * not.
 */
bool xb_needs_fabric(const struct xb_test_context *context, const struct xb_transfer *transfer);

/* Of all ranks, in a test that they share. Close them either way. */
xb_status xb_connections_open(struct xb_test_context *context, xb_error *error);
void xb_connections_close(struct xb_test_context *context);

#endif
