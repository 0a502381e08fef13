/* Ranks that share a host share out its cores and GPUs. */
#ifndef XB_ENGINE_RANKS_PARTITION_H
#define XB_ENGINE_RANKS_PARTITION_H

#include "engine/ranks/comm.h"
#include "settings/settings.h"

/*
 * Of all ranks, before any has GPUs: leaves the machine only this rank's cores, and sets
 * *gpu_local_rank for the back end. `status` is that of finding the machine, which may be NULL if
 * that failed. A failure reaches every rank.
 */
xb_status xb_partition_host(struct xb_comm *comm, xb_status status,
                            const struct xb_settings *settings, struct xb_machine *machine,
                            struct xb_local_rank *gpu_local_rank, xb_error *error);

#endif
