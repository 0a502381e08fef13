/*
 * Passing an interrupt to ranks that are waiting for a device, and so do not come to the agreement
 * that would tell them of it. Each rank tells rank 0, and rank 0 tells all.
 */
#ifndef XB_ENGINE_RANKS_RELAY_H
#define XB_ENGINE_RANKS_RELAY_H

#include <stdatomic.h>

#include "engine/ranks/comm.h"

/* Never blocks. Tells the others if *interrupted is set, and sets it if one of them has told. */
void xb_relay_exchange(struct xb_comm *comm, atomic_bool *interrupted);

/* Gives up the messages that are still awaited. Call it before MPI is closed. */
void xb_relay_close(struct xb_comm *comm);

#endif
