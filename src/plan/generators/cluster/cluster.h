/* The devices of all ranks, and the transport between them. Every rank computes the same. */
#ifndef XB_PLAN_GENERATORS_CLUSTER_CLUSTER_H
#define XB_PLAN_GENERATORS_CLUSTER_CLUSTER_H

#include "machine/fabric.h"
#include "plan/generators/inputs.h"

enum xb_cluster_kind {
    XB_CLUSTER_POD,      /* GPUs; two of one rank are joined directly, whatever the transport */
    XB_CLUSTER_NICS,     /* NICs, each with the memory nearest it */
    XB_CLUSTER_GPU_NICS, /* GPUs, each with the NIC nearest it */
};

enum xb_transport_choice { XB_TRANSPORT_DIRECT, XB_TRANSPORT_RDMA, XB_TRANSPORT_MPI };

/* What sends and receives: a NIC, a GPU, or the host memory of a rank that has neither. */
struct xb_cluster_device {
    int rank;
    int nic;
    const struct xb_nic_fabric *fabric; /* of that NIC; NULL if the rank has none */
    struct xb_memory source;
    struct xb_memory destination;
    struct xb_name name;  /* "G0" or "I0" */
    struct xb_name label; /* the name with its rank: "R1G0" */
};

struct xb_cluster {
    enum xb_cluster_kind kind;
    enum xb_transport_choice transport;
    bool lists_nics;              /* the devices are the data NICs, which needs RDMA */
    enum xb_executor_kind copier; /* between GPUs that are joined directly */
    bool remote_read;
    uint32_t sub_executors;    /* of a kernel or DMA */
    uint32_t queue_pairs;      /* of a NIC or MPI */
    uint32_t ring_queue_pairs; /* of a ring of NIC transfers beside the others; 0 for no ring */
    int rank_count;            /* 1 for a lone process */
    int device_count;
    struct xb_cluster_device *devices; /* in order of rank, in the builder's arena */
    int *first;       /* the index of each rank's first device, then device_count */
    const char *lack; /* why the transport cannot join the ranks; or NULL */
};

/* Reads the inputs that this kind of cluster has, and lists its devices. */
xb_status xb_cluster_list(struct xb_test_builder *builder, enum xb_cluster_kind kind,
                          struct xb_cluster *cluster, xb_error *error);

/* Like xb_cluster_list, for the kind that the input `ports` names. */
xb_status xb_cluster_read(struct xb_test_builder *builder, struct xb_cluster *cluster,
                          xb_error *error);

/* Fills a cluster's ring_queue_pairs, for the generators that can add a ring of NICs to a pod. */
extern const struct xb_generator_input xb_nic_ring_inputs[];

static inline int xb_cluster_devices_on(const struct xb_cluster *cluster, int rank)
{
    return cluster->first[rank + 1] - cluster->first[rank];
}

/* False for NICs of two fabrics, and within a rank under MPI, which would not use a NIC there. */
static inline bool xb_cluster_joins(const struct xb_cluster *cluster,
                                    const struct xb_cluster_device *from,
                                    const struct xb_cluster_device *to)
{
    if (cluster->transport == XB_TRANSPORT_RDMA)
        return xb_is_same_fabric(from->fabric, to->fabric);
    return cluster->kind == XB_CLUSTER_POD || from->rank != to->rank;
}

struct xb_transfer xb_cluster_transfer(const struct xb_cluster *cluster,
                                       const struct xb_cluster_device *from,
                                       const struct xb_cluster_device *to);

/* Adds a step of the ring of NICs, by RDMA whatever the transport, with a cell in `nic_ring`. */
void xb_add_nic_step(struct xb_test_builder *builder, const struct xb_cluster *cluster,
                     const struct xb_cluster_device *from, const struct xb_cluster_device *to,
                     const char *group);

/* Appends the transport to the view's title, once, if the plan has that view. */
void xb_cluster_title(struct xb_test_builder *builder, const struct xb_cluster *cluster,
                      const char *view);

/* Why a test of `needed` devices cannot run, in the builder's arena; or NULL if it can. */
const char *xb_cluster_shortage(struct xb_test_builder *builder, const struct xb_cluster *cluster,
                                int needed);

/* The rounds of disjoint pairs in which each pair of `count` members meets once (a round robin). */
static inline int xb_round_count(int count)
{
    return count < 2 ? 0 : count - 1 + count % 2;
}

/* The member that `member` meets in a round. With an odd count, one sits out and gets itself. */
static inline int xb_round_partner(int count, int round, int member)
{
    const int circle = xb_round_count(count);

    if (circle < 1)
        return member;
    /* The last of an even count stands outside the circle, and meets whoever would sit out. */
    if (member == circle)
        return round;

    const int partner = (2 * round - member + circle) % circle;

    return partner == member && count > circle ? circle : partner;
}

#endif
