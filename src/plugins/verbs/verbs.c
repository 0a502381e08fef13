/* The RDMA plug-in: connections between queue pairs, and the exported table. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "plugins/verbs/data_direct.h"
#include "plugins/verbs/port.h"

enum {
    DEPTH = 128,
    ACK_TIMEOUT = 18, /* 4.096 us times 2 to this power: about a second */
    RETRIES = 7,
    NOT_READY_TIMER = 12,
    HOP_LIMIT = 255
};

struct xb_verbs_connection {
    const struct xb_verbs_port *port;
    struct xb_verbs_request request;
    uint32_t depth;
    struct ibv_mr *region;
    enum xb_verbs_registration registration;
    struct ibv_cq *completions;
    struct ibv_qp *pairs[XB_MOST_QUEUE_PAIRS];
    uint64_t remote_data;
    uint32_t remote_key;
};

/* The remote side is allowed only the access that the transfer needs. */
static unsigned remote_access(const struct xb_verbs_request *request)
{
    if (request->executes)
        return 0;
    return request->is_source ? IBV_ACCESS_REMOTE_READ : IBV_ACCESS_REMOTE_WRITE;
}

static xb_status register_buffer(struct xb_verbs_connection *connection, xb_error *error)
{
    const struct xb_verbs_port *port = connection->port;
    const struct xb_verbs_request *request = &connection->request;
    const uintptr_t address = (uintptr_t)request->data;
    const unsigned access = IBV_ACCESS_LOCAL_WRITE | remote_access(request) |
                            (port->options->relaxed_order ? IBV_ACCESS_RELAXED_ORDERING : 0);

    if (request->by_data_direct) {
        connection->registration = XB_VERBS_BY_DATA_DIRECT;
        connection->region = xb_data_direct_register(port->domain, request, access);
        return connection->region ? XB_OK
                                  : xb_verbs_failure(port, "mlx5dv_reg_dmabuf_mr", errno, error);
    }
    if (request->dmabuf >= 0)
        connection->region =
            ibv_reg_dmabuf_mr(port->domain, address % (uintptr_t)sysconf(_SC_PAGESIZE),
                              request->bytes, address, request->dmabuf, (int)access);
    connection->registration = connection->region ? XB_VERBS_BY_DMABUF : XB_VERBS_BY_ADDRESS;
    if (!connection->region)
        connection->region =
            ibv_reg_mr_iova2(port->domain, request->data, request->bytes, address, access);
    if (connection->region)
        return XB_OK;

    const int code = errno;

    if (!request->on_gpu || code == ENOMEM)
        return xb_verbs_failure(port, "ibv_reg_mr", code, error);
    xb_error_set(error, XB_ERROR_UNAVAILABLE,
                 "NIC %s takes this GPU memory neither as a DMA-BUF%s nor as peer memory: %s",
                 port->name, request->dmabuf < 0 ? " (the GPU gave none)" : "", strerror(code));
    xb_error_hint(error, "GPUDirect RDMA needs NVIDIA's open kernel modules or nvidia-peermem, or "
                         "for AMD a NIC driver with peer memory");
    return XB_ERROR_UNAVAILABLE;
}

static xb_status modify(const struct xb_verbs_connection *connection, uint32_t pair,
                        struct ibv_qp_attr *change, int mask, const char *call, xb_error *error)
{
    const int code = ibv_modify_qp(connection->pairs[pair], change, IBV_QP_STATE | mask);

    return code == 0 ? XB_OK : xb_verbs_failure(connection->port, call, code, error);
}

/* Every request is signalled, so the completion queue has room for all that can be in flight. */
static xb_status create_queues(struct xb_verbs_connection *connection, xb_error *error)
{
    const struct xb_verbs_port *port = connection->port;
    const int count = (int)connection->request.queue_pairs;
    const int capacity = XB_LESSER(port->limits.max_qp_wr, port->limits.max_cqe / count);
    const int depth = connection->request.executes ? XB_GREATER(XB_LESSER(DEPTH, capacity), 1) : 1;

    connection->depth = (uint32_t)depth;
    connection->completions = ibv_create_cq(port->context, depth * count, NULL, NULL, 0);
    if (!connection->completions)
        return xb_verbs_failure(port, "ibv_create_cq", errno, error);
    for (uint32_t p = 0; p < connection->request.queue_pairs; p++) {
        struct ibv_qp_init_attr shape =
            xb_verbs_queue_pair_shape(connection->completions, connection->depth);
        struct ibv_qp_attr start = {.qp_state = IBV_QPS_INIT,
                                    .port_num = (uint8_t)port->options->port,
                                    .qp_access_flags = remote_access(&connection->request)};

        connection->pairs[p] = ibv_create_qp(port->domain, &shape);
        if (!connection->pairs[p])
            return xb_verbs_failure(port, "ibv_create_qp", errno, error);
        XB_TRY(modify(connection, p, &start, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
                      "ibv_modify_qp to INIT", error));
    }
    return XB_OK;
}

static uint8_t reads_served(const struct xb_verbs_port *port)
{
    return (uint8_t)XB_LESSER(port->limits.max_qp_rd_atom, DEPTH);
}

static void close_connection(struct xb_verbs_connection *connection)
{
    for (uint32_t p = 0; p < connection->request.queue_pairs && connection->pairs[p]; p++)
        ibv_destroy_qp(connection->pairs[p]);
    if (connection->completions)
        ibv_destroy_cq(connection->completions);
    if (connection->region)
        ibv_dereg_mr(connection->region);
    free(connection);
}

static xb_status open_connection(struct xb_verbs_port *port, const struct xb_verbs_request *request,
                                 struct xb_verbs_connection **connection,
                                 struct xb_verbs_address *address, xb_error *error)
{
    struct xb_verbs_connection *opened = calloc(1, sizeof *opened);

    if (!opened)
        return XB_OUT_OF_MEMORY(error);
    opened->port = port;
    opened->request = *request;
    if (register_buffer(opened, error) != XB_OK || create_queues(opened, error) != XB_OK ||
        !opened->region) {
        close_connection(opened);
        return error->status;
    }
    *address = (struct xb_verbs_address){
        .data = (uintptr_t)request->data,
        .key = opened->region->rkey,
        .most_request_bytes = port->state.max_msg_sz,
        .lid = port->state.lid,
        .mtu = (uint8_t)port->state.active_mtu,
        .reads_served = reads_served(port),
        .roce_version = (uint8_t)port->gid.roce_version,
        .needs_gid = port->needs_gid,
        .registration = (uint8_t)opened->registration,
    };
    memcpy(address->gid, port->gid.bytes, sizeof address->gid);
    for (uint32_t p = 0; p < request->queue_pairs && opened->pairs[p]; p++)
        address->queue_pairs[p] = opened->pairs[p]->qp_num;
    *connection = opened;
    return XB_OK;
}

static const char *protocol_of(int roce_version, const uint8_t gid[16])
{
    if (roce_version < 2)
        return roce_version == 0 ? "InfiniBand" : "RoCE v1";
    return xb_gid_is_ipv4(gid) ? "RoCE v2 over IPv4" : "RoCE v2 over IPv6";
}

static struct ibv_ah_attr path_to(const struct xb_verbs_port *port,
                                  const struct xb_verbs_address *remote)
{
    struct ibv_ah_attr path = {
        .dlid = remote->lid,
        .sl = (uint8_t)port->options->service_level,
        .port_num = (uint8_t)port->options->port,
        .is_global = port->needs_gid || remote->needs_gid,
        .grh = {.sgid_index = (uint8_t)port->gid.index,
                .hop_limit = HOP_LIMIT,
                .traffic_class = (uint8_t)port->options->traffic_class},
    };

    memcpy(path.grh.dgid.raw, remote->gid, sizeof remote->gid);
    return path;
}

static xb_status connect_remote(struct xb_verbs_connection *connection,
                                const struct xb_verbs_address *remote,
                                struct xb_verbs_limits *limits, xb_error *error)
{
    const struct xb_verbs_port *port = connection->port;
    const char *local_protocol = protocol_of(port->gid.roce_version, port->gid.bytes);
    const char *remote_protocol = protocol_of(remote->roce_version, remote->gid);
    const enum ibv_mtu mtu = XB_LESSER(port->state.active_mtu, (enum ibv_mtu)remote->mtu);
    struct ibv_qp_attr receiving = {.qp_state = IBV_QPS_RTR,
                                    .path_mtu = mtu,
                                    .ah_attr = path_to(port, remote),
                                    .max_dest_rd_atomic = reads_served(port),
                                    .min_rnr_timer = NOT_READY_TIMER};
    struct ibv_qp_attr sending = {.qp_state = IBV_QPS_RTS,
                                  .timeout = ACK_TIMEOUT,
                                  .retry_cnt = RETRIES,
                                  .rnr_retry = RETRIES,
                                  .max_rd_atomic = (uint8_t)XB_LESSER(
                                      port->limits.max_qp_init_rd_atom, remote->reads_served)};

    if (strcmp(local_protocol, remote_protocol) != 0)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "NIC %s speaks %s, but the other NIC speaks %s",
                       port->name, local_protocol, remote_protocol);
    for (uint32_t p = 0; p < connection->request.queue_pairs; p++) {
        receiving.dest_qp_num = remote->queue_pairs[p];
        if (modify(connection, p, &receiving,
                   IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                       IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
                   "ibv_modify_qp to RTR", error) != XB_OK) {
            xb_error_hint(error, "there may be no route to the other NIC from GID %d",
                          port->gid.index);
            return error->status;
        }
        XB_TRY(modify(connection, p, &sending,
                      IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
                          IBV_QP_MAX_QP_RD_ATOMIC,
                      "ibv_modify_qp to RTS", error));
    }
    connection->remote_data = remote->data;
    connection->remote_key = remote->key;
    *limits = (struct xb_verbs_limits){
        .depth = connection->depth,
        .most_request_bytes = XB_LESSER(port->state.max_msg_sz, remote->most_request_bytes),
        .mtu_bytes = 256U << (mtu - IBV_MTU_256),
    };
    return XB_OK;
}

static xb_status post(struct xb_verbs_connection *connection, uint32_t queue_pair,
                      struct xb_part part, xb_error *error)
{
    struct ibv_sge local_buffer = {.addr = (uintptr_t)connection->request.data + part.offset,
                                   .length = (uint32_t)part.bytes,
                                   .lkey = connection->region->lkey};
    struct ibv_send_wr request = {
        .wr_id = queue_pair,
        .sg_list = &local_buffer,
        .num_sge = 1,
        .opcode = connection->request.is_source ? IBV_WR_RDMA_WRITE : IBV_WR_RDMA_READ,
        .wr.rdma = {.remote_addr = connection->remote_data + part.offset,
                    .rkey = connection->remote_key},
    };
    struct ibv_send_wr *refused;
    const int code = ibv_post_send(connection->pairs[queue_pair], &request, &refused);

    return code == 0 ? XB_OK : xb_verbs_failure(connection->port, "ibv_post_send", code, error);
}

static xb_status report_failure(const struct xb_verbs_connection *connection,
                                const struct ibv_wc *completion, xb_error *error)
{
    xb_error_set(error, XB_ERROR_DEVICE,
                 "NIC %s: an RDMA %s on queue pair %d failed: %s (status %d, vendor's code 0x%x)",
                 connection->port->name, connection->request.is_source ? "write" : "read",
                 (int)completion->wr_id, ibv_wc_status_str(completion->status),
                 (int)completion->status, completion->vendor_err);
    if (completion->status == IBV_WC_RETRY_EXC_ERR)
        xb_error_hint(error, "the other NIC does not answer: its rank may have ended, the two may "
                             "be on separate networks, or IB_GID_INDEX may need setting");
    return XB_ERROR_DEVICE;
}

static xb_status poll_completions(struct xb_verbs_connection *connection, uint32_t *queue_pairs,
                                  int *count, xb_error *error)
{
    struct ibv_wc completion[XB_MOST_POLL_BATCH];

    *count = ibv_poll_cq(connection->completions, (int)connection->port->options->poll_batch,
                         completion);
    if (*count < 0)
        return xb_verbs_failure(connection->port, "ibv_poll_cq", EIO, error);
    for (int c = 0; c < *count; c++) {
        if (completion[c].status != IBV_WC_SUCCESS)
            return report_failure(connection, &completion[c], error);
        queue_pairs[c] = (uint32_t)completion[c].wr_id;
    }
    return XB_OK;
}

__attribute__((visibility("default"))) const struct xb_verbs_ops xb_verbs_table = {
    .abi = XB_VERBS_ABI,
    .probe = xb_verbs_probe,
    .open_port = xb_verbs_open_port,
    .close_port = xb_verbs_close_port,
    .open_connection = open_connection,
    .connect = connect_remote,
    .close_connection = close_connection,
    .post = post,
    .poll = poll_completions,
};
