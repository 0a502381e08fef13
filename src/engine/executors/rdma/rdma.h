/* What the RDMA transport and its runner share. */
#ifndef XB_ENGINE_EXECUTORS_RDMA_RDMA_H
#define XB_ENGINE_EXECUTORS_RDMA_RDMA_H

#include "abi/verbs.h"
#include "engine/executors/connection.h"

/* The state of a connection. */
struct xb_rdma_side {
    const struct xb_verbs_ops *ops;
    int nic;
    struct xb_verbs_port *port;
    bool owns_port; /* the test's later connections on that NIC share it */
    struct xb_verbs_connection *connection;
    struct xb_verbs_limits limits;
    uint32_t endpoint; /* the job's buffer that is on this side */
    uint32_t queue_pairs;
    char description[256];
};

extern const struct xb_transport xb_rdma_transport;

/* Finds the RDMA plug-in's table. */
xb_status xb_rdma_load(const struct xb_verbs_ops **ops, xb_error *error);

#endif
