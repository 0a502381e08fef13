/* Trying a NIC as the session opens, so that all ranks know which can be used before they plan. */
#ifndef XB_ENGINE_EXECUTORS_RDMA_PROBE_H
#define XB_ENGINE_EXECUTORS_RDMA_PROBE_H

#include "machine/machine.h"

/* The `probe` of a struct xb_nic_search. */
void xb_rdma_probe(struct xb_nic *nic, bool can_open);

#endif
