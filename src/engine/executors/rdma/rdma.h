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
    bool owns_port; /* the stage's later connections on that NIC borrow it */
    struct xb_verbs_link *link;
    struct xb_link_terms terms;
    uint32_t endpoint; /* of the job: the buffer on this side */
    uint32_t queue_pairs;
    char description[256];
};

xb_status xb_rdma_runner_open(const struct xb_test_context *context,
                              const struct xb_runner_params *params, struct xb_runner *runner,
                              xb_error *error);

#endif
