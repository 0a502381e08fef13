/* What every rank of an MPI job knows about every other rank's machine. */
#ifndef XB_MACHINE_RANKS_H
#define XB_MACHINE_RANKS_H

#include "model/gpus.h"

#define XB_MAX_NICS 64
#define XB_NO_NIC (-1)

/* Ranks exchange this struct as raw bytes, so it must hold no pointers. */
struct xb_rank {
    char host[256];
    char hardware[320];    /* "8 x GPU model, CPU model"; equal on ranks whose devices are alike */
    char cpu[160];         /* the CPU model, as `hardware` gives it */
    char rates_digest[17]; /* equal on ranks whose GPUs, links and NICs have the same peaks */
    int node_count;
    int gpu_count;
    int nic_count;
    int32_t gpu_compute_units[XB_MAX_GPUS];
    int16_t gpu_node[XB_MAX_GPUS];
    int16_t gpu_nic[XB_MAX_GPUS]; /* each GPU's nearest NIC, or XB_NO_NIC */
    int16_t nic_node[XB_MAX_NICS];
};

struct xb_machine;

/* Describes this process's machine for the other ranks. */
struct xb_rank xb_rank_of(const struct xb_machine *machine);

/* Whether all ranks run on the same host. True for a process that runs alone. */
bool xb_ranks_share_a_host(const struct xb_machine *machine);

#endif
