/* Finding the RDMA devices in sysfs, and the one nearest each GPU. */
#ifndef XB_MACHINE_TOPOLOGY_NICS_H
#define XB_MACHINE_TOPOLOGY_NICS_H

#include "base/number.h"
#include "machine/machine.h"
#include "model/rdma.h"

struct xb_nic_search {
    const char *filter;             /* an extended regular expression for names, or "" */
    struct xb_integer_list closest; /* NICs for the first GPUs, overriding the nearest */
    int simulated;                  /* that many imaginary NICs; negative for this host's own */
    int port;                       /* the port that transfers are to use */
};

/* Fills `nics` and `inactive_nics`, each in the natural order of names, and `gpu_nic`. Call it once
 * the GPUs are there. */
xb_status xb_machine_add_nics(struct xb_machine *machine, const struct xb_nic_search *search,
                              xb_error *error);

/*
 * Chooses the GPUs' nearest NICs again, once some NIC's `use` or `data_direct` has changed. A GPU
 * keeps a faulty NIC, so that its transfers are refused and do not pass through another.
 */
void xb_machine_pair_nics(struct xb_machine *machine);

/* Sets each NIC's `gid`. It reads hundreds of files for a NIC, so a run does without. */
void xb_machine_find_gids(struct xb_machine *machine, const struct xb_rdma_options *options);

#endif
