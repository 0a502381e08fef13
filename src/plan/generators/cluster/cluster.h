/* The devices of all ranks, and the way between them. It is the same on every rank. */
#ifndef XB_PLAN_GENERATORS_CLUSTER_CLUSTER_H
#define XB_PLAN_GENERATORS_CLUSTER_CLUSTER_H

#include "plan/generators/test_builder.h"

enum xb_transport { XB_TRANSPORT_DIRECT, XB_TRANSPORT_RDMA, XB_TRANSPORT_MPI };

/* A place that sends and receives: a NIC with the memory nearest it, or a GPU, or a host. */
struct xb_cluster_device {
    int rank;
    int nic;
    struct xb_memory source;
    struct xb_memory destination;
    struct xb_name name;  /* "G0" or "I0" */
    struct xb_name label; /* the same, after its rank: "R1G0" */
};

struct xb_cluster {
    enum xb_transport transport;
    bool is_pod; /* two GPUs of one rank are joined directly, whatever `via` is */
    bool dma;
    bool remote_read;
    uint32_t sub_executors; /* of a kernel or DMA */
    uint32_t queue_pairs;   /* of a NIC or MPI */
    int rank_count;         /* 1 for a lone process */
    int device_count;
    struct xb_cluster_device *devices; /* by rank, in the draft's arena */
    int *first;                        /* each rank's first port, and then device_count */
    const char *lack;                  /* why the ranks cannot be joined this way; or NULL */
};

/*
 * The GPUs, from the inputs via, single_pod, dma, remote_read, sub_executors, gpu_memory and
 * fine_grain.
 */
xb_status xb_cluster_of_gpus(struct xb_test_builder *builder, struct xb_cluster *cluster,
                             xb_error *error);

/*
 * The NICs, or with `by_gpu` each GPU and its nearest NIC, from the inputs via, queue_pairs,
 * remote_read, and for each of source and destination *_memory and *_on_host.
 */
xb_status xb_cluster_of_nics(struct xb_test_builder *builder, bool by_gpu,
                             struct xb_cluster *cluster, xb_error *error);

/* The input `ports` says which: pod, nic or gpu_nic. */
xb_status xb_cluster_read(struct xb_test_builder *builder, struct xb_cluster *cluster,
                          xb_error *error);

static inline int xb_cluster_devices_on(const struct xb_cluster *cluster, int rank)
{
    return cluster->first[rank + 1] - cluster->first[rank];
}

/* MPI does not stand in for the NICs within a rank, where it would use none. */
static inline bool xb_cluster_joins(const struct xb_cluster *cluster,
                                    const struct xb_cluster_device *from,
                                    const struct xb_cluster_device *to)
{
    return cluster->is_pod || cluster->transport != XB_TRANSPORT_MPI || from->rank != to->rank;
}

struct xb_transfer xb_cluster_transfer(const struct xb_cluster *cluster,
                                       const struct xb_cluster_device *from,
                                       const struct xb_cluster_device *to);

/* Adds a step by RDMA, whatever `via` is, with a cell in the view nic_ring. */
void xb_add_nic_step(struct xb_test_builder *builder, const struct xb_cluster *cluster,
                     const struct xb_cluster_device *from, const struct xb_cluster_device *to,
                     const char *group);

/* Ends the view's title with the way that is taken, if the plan has that view. */
void xb_cluster_title(struct xb_test_builder *builder, const struct xb_cluster *cluster,
                      const char *view);

/* Its `lack`, or else that it has too few ports, or else NULL. Valid as long as the draft. */
const char *xb_cluster_shortage(struct xb_test_builder *builder, const struct xb_cluster *cluster,
                                int needed);

#endif
