/* An open RDMA device, with one of its ports and that port's address. */
#ifndef XB_PLUGINS_VERBS_PORT_H
#define XB_PLUGINS_VERBS_PORT_H

#include <infiniband/verbs.h>

#include "abi/verbs.h"

struct xb_verbs_port {
    char name[IBV_SYSFS_NAME_MAX];
    const struct xb_rdma_options *options;
    struct ibv_context *context;
    struct ibv_pd *domain;
    struct ibv_device_attr limits;
    struct ibv_port_attr state;
    bool needs_gid;
    struct xb_gid gid;
    bool is_trial; /* xb_verbs_probe opened it */
};

xb_status xb_verbs_probe(const char *name, int number, struct xb_verbs_facts *facts,
                         xb_error *error);
xb_status xb_verbs_open_port(const char *name, const struct xb_rdma_options *options,
                             struct xb_verbs_port **port, xb_error *error);
void xb_verbs_close_port(struct xb_verbs_port *port);

/* A reliable-connected queue pair that holds `depth` requests, and signals each. */
static inline struct ibv_qp_init_attr xb_verbs_queue_pair_shape(struct ibv_cq *completions,
                                                                uint32_t depth)
{
    return (struct ibv_qp_init_attr){
        .send_cq = completions,
        .recv_cq = completions,
        .cap = {.max_send_wr = depth, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1},
        .qp_type = IBV_QPT_RC,
        .sq_sig_all = 1,
    };
}

/* Describes the failure of `call` with the errno value `code`, and returns its status. */
xb_status xb_verbs_failure(const struct xb_verbs_port *port, const char *call, int code,
                           xb_error *error);

#endif
