#include "machine/topology/main_fabric.h"

#include "machine/fabric.h"

/* The usable NICs. If there is none, those that were meant to carry data still have their GPUs. */
static uint64_t candidates_of(const struct xb_machine *machine)
{
    uint64_t usable = 0;
    uint64_t meant = 0;

    for (int n = 0; n < machine->nic_count; n++) {
        usable |= machine->nics[n].port.use == XB_NIC_DATA ? xb_nic_bit(n) : 0;
        meant |= machine->nics[n].port.use != XB_NIC_MANAGES_SWITCHES ? xb_nic_bit(n) : 0;
    }
    return usable ? usable : meant;
}

/* Those of the NICs that have the link layer with the greatest rate in all. */
static uint64_t on_main_link_layer(const struct xb_machine *machine, uint64_t nics)
{
    uint64_t members[XB_LINK_LAYER_ETHERNET + 1] = {0};
    double rates[XB_COUNT(members)] = {0};
    size_t best = 0;

    for (; nics; nics &= nics - 1) {
        const int n = __builtin_ctzll(nics);
        const struct xb_nic_port *port = &machine->nics[n].port;

        members[port->fabric.link_layer] |= xb_nic_bit(n);
        rates[port->fabric.link_layer] += port->gb_per_s;
    }
    for (size_t layer = 1; layer < XB_COUNT(members); layer++)
        if (!members[best] || rates[layer] > rates[best])
            best = layer;
    return members[best];
}

/*
 * Rails may each be a subnet, and then the subnets are about equal. One with at most half the NICs
 * of the largest serves something else, such as storage.
 */
static uint64_t on_main_subnets(const struct xb_machine *machine, uint64_t nics)
{
    int sizes[XB_MAX_NICS] = {0};
    int largest = 0;

    for (int n = 0; n < machine->nic_count; n++) {
        for (uint64_t others = nics; others; others &= others - 1)
            sizes[n] += xb_is_same_fabric(&machine->nics[n].port.fabric,
                                          &machine->nics[__builtin_ctzll(others)].port.fabric);
        largest = XB_GREATER(largest, sizes[n]);
    }
    for (int n = 0; n < machine->nic_count; n++)
        if (2 * sizes[n] <= largest)
            nics &= ~xb_nic_bit(n);
    return nics;
}

uint64_t xb_choose_main_fabric(struct xb_machine *machine)
{
    const uint64_t chosen =
        on_main_subnets(machine, on_main_link_layer(machine, candidates_of(machine)));

    for (int n = 0; n < machine->nic_count; n++)
        if (machine->nics[n].port.use == XB_NIC_DATA && !(chosen & xb_nic_bit(n)))
            machine->nics[n].port.use = XB_NIC_OTHER_FABRIC;
    return chosen;
}

/* What the ranks that have usable NICs on a fabric make of it. */
struct support {
    double share;    /* of those ranks, that chose it */
    double gb_per_s; /* the greatest total that any of them has on it */
};

static struct support support_for(const struct xb_machine *machine,
                                  const struct xb_nic_fabric *fabric)
{
    double most = 0;
    int present = 0;
    int chosen = 0;

    for (const struct xb_rank *rank = machine->ranks; rank < machine->ranks + machine->rank_count;
         rank++) {
        const struct xb_nic_port *last = NULL;
        double total = 0;

        for (int n = 0; n < rank->nic_count; n++) {
            const struct xb_nic_port *port = &rank->nic_ports[n];

            if (xb_nic_is_usable(port) && xb_is_same_fabric(&port->fabric, fabric)) {
                last = port;
                total += port->gb_per_s;
            }
        }
        present += last != NULL;
        chosen += last && last->use == XB_NIC_DATA;
        most = XB_GREATER(most, total);
    }
    return (struct support){(double)chosen / XB_GREATER(present, 1), most};
}

static bool is_stronger(struct support a, struct support b)
{
    return a.share != b.share ? a.share > b.share : a.gb_per_s > b.gb_per_s;
}

void xb_follow_main_fabric(struct xb_machine *machine)
{
    struct support supports[XB_MAX_NICS] = {0};
    struct support best = {0};
    enum xb_link_layer layer = XB_LINK_LAYER_UNKNOWN;

    for (int n = 0; n < machine->nic_count; n++) {
        const struct xb_nic_port *port = &machine->nics[n].port;

        if (xb_nic_is_usable(port))
            supports[n] = support_for(machine, &port->fabric);
        /* Equals go by the layer's order, since the ranks may number their NICs differently. */
        if (is_stronger(supports[n], best) ||
            (!is_stronger(best, supports[n]) && port->fabric.link_layer < layer)) {
            best = supports[n];
            layer = port->fabric.link_layer;
        }
    }
    for (int n = 0; n < machine->nic_count; n++) {
        struct xb_nic_port *port = &machine->nics[n].port;
        const bool is_main = port->fabric.link_layer == layer && supports[n].share >= 0.5;

        if (xb_nic_is_usable(port))
            port->use = is_main ? XB_NIC_DATA : XB_NIC_OTHER_FABRIC;
    }
}
