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
bool xb_gid_is_link_local(const uint8_t bytes[16]);

/* Reads one entry of a port's table. False if it is empty, or beyond the table. */
typedef bool xb_gid_reader(const void *port, int index, struct xb_gid *gid);

/*
 * Finds the GID that transfers use on a RoCE port: the options' index if they give one, and else
 * the first entry of their RoCE version and IP family. A link-local address reaches only its own
 * segment, so it is the last resort, of either family. False if there is none.
 */
bool xb_choose_gid(xb_gid_reader *read, const void *port, const struct xb_rdma_options *options,
                   struct xb_gid *chosen);

#endif
