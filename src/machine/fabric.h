/*
 * Which NICs of which ranks can reach each other. The answers come from what the ranks have told
 * each other, so they are the same on all. A process that runs alone is rank 0.
 */
#ifndef XB_MACHINE_FABRIC_H
#define XB_MACHINE_FABRIC_H

#include "machine/machine.h"

/* The words of JSON, by enum xb_link_layer and enum xb_nic_use. NULL ends each list. */
extern const char *const xb_link_layer_names[];
extern const char *const xb_nic_use_names[];

/* Whether a transfer that names this NIC can use it. */
static inline bool xb_nic_is_usable(const struct xb_nic_port *port)
{
    return port->use == XB_NIC_DATA || port->use == XB_NIC_OTHER_FABRIC;
}

/* False if the two are known to be apart. Ethernet is routed, so all of it counts as one fabric. */
bool xb_is_same_fabric(const struct xb_nic_fabric *a, const struct xb_nic_fabric *b);

struct xb_nic_text {
    char text[80];
};

/* "Ethernet", or "InfiniBand PREFIX (SM LID 1)"; empty if the link layer is not known. */
struct xb_nic_text xb_fabric_words(const struct xb_nic_fabric *fabric);

/* Why such a NIC is no data NIC, as words that follow its name. NULL for XB_NIC_DATA. */
const char *xb_nic_use_words(enum xb_nic_use use);

/* How many active NICs the rank has. The next two take an index below that. */
int xb_nic_count_at(const struct xb_machine *machine, int rank);
const struct xb_nic_port *xb_nic_port_at(const struct xb_machine *machine, int rank, int nic);
struct xb_nic_text xb_nic_name_at(const struct xb_machine *machine, int rank, int nic);

/* A bit for each data NIC of the rank, by its index. */
uint64_t xb_data_nics(const struct xb_machine *machine, int rank);

/* Whether a data NIC of the one rank is on a fabric with a data NIC of the other. */
bool xb_ranks_share_fabric(const struct xb_machine *machine, int rank, int peer);

/* ---- These fail with XB_ERROR_UNAVAILABLE and the cause ---- */

/* Checks that both NICs are usable, and on one fabric. */
xb_status xb_check_nic_pair(const struct xb_machine *machine, int rank, int nic, int peer,
                            int peer_nic, xb_error *error);

xb_status xb_check_no_faulty_nic(const struct xb_machine *machine, xb_error *error);

/* Checks that every rank has a data NIC. */
xb_status xb_check_data_nics(const struct xb_machine *machine, xb_error *error);

/* Checks that, and also that every rank shares a fabric with rank 0. If not, MPI stands in. */
xb_status xb_check_rdma(const struct xb_machine *machine, xb_error *error);

#endif
