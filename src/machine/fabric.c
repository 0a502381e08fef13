#include "machine/fabric.h"

#include <string.h>

#include "base/text.h"

const char *const xb_link_layer_names[] = {"unknown", "infiniband", "ethernet", NULL};
const char *const xb_nic_use_names[] = {"data",          "other_fabric",   "manages_switches",
                                        "no_rc",         "no_device_file", "no_library",
                                        "does_not_open", "faulty",         NULL};

bool xb_is_same_fabric(const struct xb_nic_fabric *a, const struct xb_nic_fabric *b)
{
    return a->link_layer == b->link_layer && a->sm_lid == b->sm_lid &&
           strcmp(a->subnet_prefix, b->subnet_prefix) == 0;
}

struct xb_nic_text xb_fabric_words(const struct xb_nic_fabric *fabric)
{
    struct xb_nic_text words = {""};

    if (fabric->link_layer == XB_LINK_LAYER_ETHERNET)
        return (struct xb_nic_text){"Ethernet"};
    if (fabric->link_layer == XB_LINK_LAYER_INFINIBAND && !fabric->subnet_prefix[0])
        return (struct xb_nic_text){"InfiniBand"};
    if (fabric->link_layer == XB_LINK_LAYER_INFINIBAND)
        xb_format(words.text, sizeof words.text, "InfiniBand %s (SM LID %d)", fabric->subnet_prefix,
                  fabric->sm_lid);
    return words;
}

const char *xb_nic_use_words(enum xb_nic_use use)
{
    switch (use) {
    case XB_NIC_DATA:
        break;
    case XB_NIC_OTHER_FABRIC:
        return "is not on the main fabric";
    case XB_NIC_MANAGES_SWITCHES:
        return "manages the NVLink switches, and carries no data";
    case XB_NIC_NO_RC:
        return "speaks neither InfiniBand nor RoCE, so it has no suitable queue pairs";
    case XB_NIC_NO_DEVICE_FILE:
        return "has no file in /dev/infiniband that the process may open";
    case XB_NIC_NO_LIBRARY:
        return "needs the RDMA plug-in and libibverbs, which do not load";
    case XB_NIC_DOES_NOT_OPEN:
        return "cannot be used through libibverbs";
    case XB_NIC_FAULTY:
        return "gave a hardware error, or no answer, when it was opened";
    }
    return NULL;
}

int xb_nic_count_at(const struct xb_machine *machine, int rank)
{
    return machine->rank_count > 0 ? machine->ranks[rank].nic_count : machine->nic_count;
}

const struct xb_nic_port *xb_nic_port_at(const struct xb_machine *machine, int rank, int nic)
{
    return machine->rank_count > 0 ? &machine->ranks[rank].nic_ports[nic]
                                   : &machine->nics[nic].port;
}

struct xb_nic_text xb_nic_name_at(const struct xb_machine *machine, int rank, int nic)
{
    const bool has_list = machine->rank_count > 0;
    const char *name = has_list ? machine->ranks[rank].nic_names : machine->nics[nic].name;
    struct xb_nic_text words;

    for (int before = 0; has_list && before < nic; before++) {
        name += strcspn(name, " ");
        name += *name == ' ';
    }
    if (*name)
        xb_format(words.text, sizeof words.text, "%.*s", (int)strcspn(name, " "), name);
    else
        xb_format(words.text, sizeof words.text, "NIC%d", nic);
    return words;
}

uint64_t xb_data_nics(const struct xb_machine *machine, int rank)
{
    uint64_t nics = 0;

    for (int n = 0; n < xb_nic_count_at(machine, rank); n++)
        if (xb_nic_port_at(machine, rank, n)->use == XB_NIC_DATA)
            nics |= xb_nic_bit(n);
    return nics;
}

bool xb_ranks_share_fabric(const struct xb_machine *machine, int rank, int peer)
{
    for (int n = 0; n < xb_nic_count_at(machine, rank); n++) {
        const struct xb_nic_port *here = xb_nic_port_at(machine, rank, n);

        for (int p = 0; here->use == XB_NIC_DATA && p < xb_nic_count_at(machine, peer); p++) {
            const struct xb_nic_port *there = xb_nic_port_at(machine, peer, p);

            if (there->use == XB_NIC_DATA && xb_is_same_fabric(&here->fabric, &there->fabric))
                return true;
        }
    }
    return false;
}

struct title {
    char text[400];
};

/* "NIC 2 (mlx5_2)", followed under a launcher by "of rank 1 (host)". */
static struct title title_of(const struct xb_machine *machine, int rank, int nic)
{
    const struct xb_nic_text name = xb_nic_name_at(machine, rank, nic);
    struct title title;

    if (machine->rank_count > 0)
        xb_format(title.text, sizeof title.text, "NIC %d (%s) of rank %d (%s)", nic, name.text,
                  rank, machine->ranks[rank].host);
    else
        xb_format(title.text, sizeof title.text, "NIC %d (%s)", nic, name.text);
    return title;
}

static xb_status refuse_nic(const struct xb_machine *machine, int rank, int nic, xb_error *error)
{
    const struct xb_nic_port *port = xb_nic_port_at(machine, rank, nic);

    return XB_FAIL_WITH_HINT(error, XB_ERROR_UNAVAILABLE,
                             "xferbench topology on that host says more; executor M joins ranks by "
                             "MPI, and needs no NIC",
                             "%s %s", title_of(machine, rank, nic).text,
                             xb_nic_use_words(port->use));
}

static xb_status check_usable(const struct xb_machine *machine, int rank, int nic, xb_error *error)
{
    return xb_nic_is_usable(xb_nic_port_at(machine, rank, nic))
               ? XB_OK
               : refuse_nic(machine, rank, nic, error);
}

xb_status xb_check_nic_pair(const struct xb_machine *machine, int rank, int nic, int peer,
                            int peer_nic, xb_error *error)
{
    const struct xb_nic_fabric *here = &xb_nic_port_at(machine, rank, nic)->fabric;
    const struct xb_nic_fabric *there = &xb_nic_port_at(machine, peer, peer_nic)->fabric;

    XB_TRY(check_usable(machine, rank, nic, error));
    XB_TRY(check_usable(machine, peer, peer_nic, error));
    if (xb_is_same_fabric(here, there))
        return XB_OK;
    return XB_FAIL_WITH_HINT(
        error, XB_ERROR_UNAVAILABLE,
        "xferbench topology lists each NIC's fabric; executor M joins ranks by MPI, on any network",
        "%s is on %s, and cannot reach %s on %s", title_of(machine, rank, nic).text,
        xb_fabric_words(here).text, title_of(machine, peer, peer_nic).text,
        xb_fabric_words(there).text);
}

/* The NIC that best shows why a rank has no data NIC: one that was meant to carry data. */
static int telling_nic(const struct xb_machine *machine, int rank)
{
    int telling = 0;

    for (int n = 0; n < xb_nic_count_at(machine, rank); n++) {
        const enum xb_nic_use use = xb_nic_port_at(machine, rank, n)->use;

        if (use == XB_NIC_OTHER_FABRIC)
            telling = n;
        else if (use != XB_NIC_MANAGES_SWITCHES)
            return n;
    }
    return telling;
}

xb_status xb_check_data_nics(const struct xb_machine *machine, xb_error *error)
{
    for (int rank = 0; rank < XB_GREATER(machine->rank_count, 1); rank++) {
        if (xb_nic_count_at(machine, rank) == 0)
            return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                           "RDMA needs a NIC on every rank, but rank %d (%s) has none", rank,
                           machine->rank_count > 0 ? machine->ranks[rank].host : machine->host);
        if (xb_data_nics(machine, rank) == 0)
            return refuse_nic(machine, rank, telling_nic(machine, rank), error);
    }
    return XB_OK;
}

xb_status xb_check_no_faulty_nic(const struct xb_machine *machine, xb_error *error)
{
    for (int rank = 0; rank < XB_GREATER(machine->rank_count, 1); rank++)
        for (int n = 0; n < xb_nic_count_at(machine, rank); n++)
            if (xb_nic_port_at(machine, rank, n)->use == XB_NIC_FAULTY)
                return refuse_nic(machine, rank, n, error);
    return XB_OK;
}

xb_status xb_check_rdma(const struct xb_machine *machine, xb_error *error)
{
    XB_TRY(xb_check_data_nics(machine, error));
    for (int rank = 1; rank < machine->rank_count; rank++) {
        if (xb_ranks_share_fabric(machine, 0, rank))
            continue;
        (void)xb_check_nic_pair(machine, 0, __builtin_ctzll(xb_data_nics(machine, 0)), rank,
                                __builtin_ctzll(xb_data_nics(machine, rank)), error);
        xb_error_prefix(error, "ranks 0 and %d share no fabric", rank);
        return XB_ERROR_UNAVAILABLE;
    }
    return XB_OK;
}
