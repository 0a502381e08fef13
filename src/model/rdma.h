/* The settings of RDMA transfers, which the settings table fills and the RDMA plug-in reads. */
#ifndef XB_MODEL_RDMA_H
#define XB_MODEL_RDMA_H

#include <stdbool.h>
#include <stdint.h>

struct xb_rdma_options {
    int64_t port;
    int64_t gid_index; /* negative: chosen by the next two */
    int64_t roce_version;
    int64_t address_family; /* 4 or 6 */
    int64_t chunk_bytes;
    int64_t poll_batch;
    int64_t service_level;
    int64_t traffic_class;
    bool relaxed_order;
};

#define XB_MOST_POLL_BATCH 1024
#define XB_MOST_QUEUE_PAIRS 256 /* of one transfer */

/* An entry of a RoCE port's table of addresses. */
struct xb_gid {
    uint8_t bytes[16];
    int index;
    int roce_version;
};

bool xb_gid_is_ipv4(const uint8_t bytes[16]);

/*
 * The first entry of the options' RoCE version and IP family, or NULL. A link-local address reaches
 * only its own segment, so it is the last resort, of either family.
 */
const struct xb_gid *xb_choose_gid(const struct xb_gid *gids, int count,
                                   const struct xb_rdma_options *options);

#endif
