/* Joining the job that a launcher started, and leaving it. */
#ifndef XB_ENGINE_RANKS_BOOTSTRAP_H
#define XB_ENGINE_RANKS_BOOTSTRAP_H

#include "engine/ranks/comm.h"
#include "settings/settings.h"

/* Leaves *comm NULL if this process is alone, or the `mpi` setting is off. */
xb_status xb_comm_open(const struct xb_settings *settings, struct xb_comm **comm, xb_error *error);

/*
 * Of all ranks: fills the machine's `ranks` from what each machine now holds. `status` is that of
 * finding it, and `machine` may be NULL if that failed.
 */
xb_status xb_comm_introduce(struct xb_comm *comm, xb_status status, struct xb_machine *machine,
                            xb_error *error);

/* Takes NULL. */
void xb_comm_close(struct xb_comm *comm);

#endif
