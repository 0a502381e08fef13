/* Joining the MPI job that a launcher started, and leaving it. The calls are in their order. */
#ifndef XB_ENGINE_RANKS_BOOTSTRAP_H
#define XB_ENGINE_RANKS_BOOTSTRAP_H

#include "engine/ranks/comm.h"
#include "settings/settings.h"

/*
 * Leaves *comm NULL if this process is alone, or the `mpi` setting is off. It waits for the other
 * ranks until the time-out, but not after the clock has reached `stop_ns`.
 */
xb_status xb_comm_open(const struct xb_settings *settings, int64_t stop_ns, struct xb_comm **comm,
                       xb_error *error);

/*
 * Collective. Divides each host's cores and GPUs among its ranks: leaves the machine only this
 * rank's cores, and sets *gpu_local_rank for the back end, which must not be open yet. `status` is
 * that of discovering the machine, and `machine` may be NULL if that failed. A failure reaches
 * every rank.
 */
xb_status xb_partition_host(struct xb_comm *comm, xb_status status,
                            const struct xb_settings *settings, struct xb_machine *machine,
                            struct xb_local_rank *gpu_local_rank, xb_error *error);

/*
 * Collective. Fills the machine's `ranks` with every rank's host and hardware. `status` is that of
 * adding this rank's devices.
 */
xb_status xb_comm_introduce(struct xb_comm *comm, xb_status status, struct xb_machine *machine,
                            xb_error *error);

/* Collective. Ends MPI, and fails if that outlasts the time-out. Accepts NULL. */
xb_status xb_comm_leave(struct xb_comm *comm, xb_error *error);

/* Collective, unless the communicator has been left. Accepts NULL. */
void xb_comm_close(struct xb_comm *comm);

/*
 * Collective. Sets the GPUs' `shared_with_ranks` if another rank has any of these cards, as it may
 * when the ranks did not divide them, or see sets that overlap. Notes a drive that they share.
 */
xb_status xb_find_shared_devices(struct xb_comm *comm, struct xb_machine *machine, xb_error *error);

#endif
