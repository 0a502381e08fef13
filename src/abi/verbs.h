/*
 * The table that the RDMA plug-in exports. A connection is one side of a transfer: a registered
 * buffer, and reliable-connected queue pairs to the other side. One thread makes all calls.
 */
#ifndef XB_ABI_VERBS_H
#define XB_ABI_VERBS_H

#include "base/error.h"
#include "model/rdma.h"
#include "model/split.h"

/* Raise it whenever this table, or a struct that it passes, changes. */
#define XB_VERBS_ABI 4
#define XB_VERBS_SYMBOL "xb_verbs_table"

/* These are opaque outside the plug-in. */
struct xb_verbs_port;
struct xb_verbs_connection;

/* What only the library can tell of a NIC. */
struct xb_verbs_facts {
    char data_direct[16]; /* the PCI address of its Data Direct function; or empty */
};

enum xb_verbs_registration { XB_VERBS_BY_ADDRESS, XB_VERBS_BY_DMABUF, XB_VERBS_BY_DATA_DIRECT };

struct xb_verbs_request {
    void *data;
    size_t bytes;
    bool on_gpu;
    int dmabuf;          /* of the whole pages that hold the buffer, or -1; the caller closes it */
    bool by_data_direct; /* register that DMA-BUF for Data Direct, and in no other way */
    bool executes;
    bool is_source;
    uint32_t queue_pairs; /* 1 to XB_MOST_QUEUE_PAIRS */
};

/* What the other side must know of a connection. It holds no pointers. */
struct xb_verbs_address {
    uint64_t data;
    uint32_t key;
    uint32_t most_request_bytes;
    uint8_t gid[16];
    uint16_t lid;
    uint8_t mtu;          /* an enum ibv_mtu */
    uint8_t reads_served; /* at once, by each queue pair */
    uint8_t roce_version; /* 0 on InfiniBand */
    bool needs_gid;
    uint8_t registration; /* an enum xb_verbs_registration */
    uint32_t queue_pairs[XB_MOST_QUEUE_PAIRS];
};

/* The limits that both sides of a connection can meet. */
struct xb_verbs_limits {
    uint32_t depth; /* the requests that one queue pair holds */
    uint32_t most_request_bytes;
    uint32_t mtu_bytes;
};

struct xb_verbs_ops {
    uint32_t abi;

    /*
     * Checks what a transfer needs of that port whatever its options, and leaves nothing open.
     * XB_ERROR_DEVICE means that the NIC is at fault. Several threads may call it at once.
     */
    xb_status (*probe)(const char *name, int port, struct xb_verbs_facts *facts, xb_error *error);

    /* Opens the NIC of that name. The options must outlive it, and it its connections. */
    xb_status (*open_port)(const char *name, const struct xb_rdma_options *options,
                           struct xb_verbs_port **port, xb_error *error);
    void (*close_port)(struct xb_verbs_port *port);

    xb_status (*open_connection)(struct xb_verbs_port *port, const struct xb_verbs_request *request,
                                 struct xb_verbs_connection **connection,
                                 struct xb_verbs_address *address, xb_error *error);
    xb_status (*connect)(struct xb_verbs_connection *connection,
                         const struct xb_verbs_address *remote, struct xb_verbs_limits *limits,
                         xb_error *error);
    /* Abandons what is in flight. Afterwards the NIC touches the buffer no more. */
    void (*close_connection)(struct xb_verbs_connection *connection);

    /* Starts moving that part of the source to the same part of the destination. */
    xb_status (*post)(struct xb_verbs_connection *connection, uint32_t queue_pair,
                      struct xb_part part, xb_error *error);
    /* Lists the queue pair of each request that has ended, up to the options' `poll_batch`. */
    xb_status (*poll)(struct xb_verbs_connection *connection, uint32_t *queue_pairs, int *count,
                      xb_error *error);
};

#endif
