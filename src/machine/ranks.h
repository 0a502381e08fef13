/* A machine's network cards, and what every rank of a job knows of every other. */
#ifndef XB_MACHINE_RANKS_H
#define XB_MACHINE_RANKS_H

#include "model/gpus.h"

#define XB_MAX_NICS 64
#define XB_NO_NIC (-1)

/* An RDMA device whose port is up. */
struct xb_nic {
    char name[64];
    char pci_address[16]; /* empty for one made in software */
    int node;             /* the index of the nearest */
    double gb_per_s;      /* nominal, each way; 0 if not known */
    bool simulated;       /* it can be planned for, but moves no data */
};

/* Plain data, without pointers. */
struct xb_rank {
    char host[256];
    char hardware[320];    /* in words; equal on ranks whose devices are alike */
    char rates_digest[17]; /* equal on ranks whose GPUs, links and NICs have the same peaks */
    int node_count;
    int gpu_count;
    int nic_count;
    int32_t gpu_compute_units[XB_MAX_GPUS];
    int16_t gpu_node[XB_MAX_GPUS];
    int16_t gpu_nic[XB_MAX_GPUS]; /* the nearest, or XB_NO_NIC */
    int16_t nic_node[XB_MAX_NICS];
};

struct xb_machine;

struct xb_rank xb_rank_of(const struct xb_machine *machine);

/* True of a lone process too. */
bool xb_ranks_share_a_host(const struct xb_machine *machine);

#endif
