/* Sorting the ports of all hosts into rails. */
#include <stdlib.h>
#include <string.h>

#include "analysis/network/network.h"

/* Among fewer hosts than this, none can be blamed alone. */
enum { HOSTS_OF_A_RAIL = 3 };

struct group {
    const struct xb_network_port *first;
    const char *hardware;
    size_t size;
};

struct sorting {
    struct xb_network *network;
    struct group *groups;
    int count;
};

int *xb_first_ranks(const struct xb_machine *machine, struct xb_arena *arena)
{
    int *first = xb_arena_alloc(arena, (size_t)XB_GREATER(machine->rank_count, 1), sizeof *first);

    for (int rank = 1; first && rank < machine->rank_count; rank++) {
        int other = 0;

        while (other < rank && (first[other] != other ||
                                strcmp(machine->ranks[other].host, machine->ranks[rank].host) != 0))
            other++;
        first[rank] = other;
    }
    return first;
}

static bool have_one_name(const struct xb_network_port *a, const struct xb_network_port *b)
{
    return strcmp(xb_or_empty(a->nic), xb_or_empty(b->nic)) == 0;
}

static void add_to_group(struct sorting *sorting, struct xb_network_port *port,
                         const char *hardware)
{
    struct group *group = sorting->groups;

    while (group < sorting->groups + sorting->count &&
           !(group->first->fabric == port->fabric && have_one_name(group->first, port) &&
             strcmp(group->hardware, hardware) == 0))
        group++;
    port->rail = (int)(group - sorting->groups);
    if (port->rail == sorting->count)
        sorting->groups[sorting->count++] = (struct group){port, hardware, 0};
    group->size++;
}

/* The ports of one host follow each other. */
static bool host_is_on(const struct xb_network *network, const struct xb_network_port *port,
                       int rail)
{
    while (port > network->ports && port[-1].host == port->host)
        port--;
    for (const int host = port->host;
         port < network->ports + network->port_count && port->host == host; port++)
        if (port->rail == rail)
            return true;
    return false;
}

/* Moves a port to a group that is no smaller than its own, and if it can to one of its name. */
static void join_larger_group(struct sorting *sorting, struct xb_network_port *port,
                              bool by_name_only)
{
    struct group *own = &sorting->groups[port->rail];

    for (int g = 0; g < sorting->count && own->size < HOSTS_OF_A_RAIL; g++) {
        struct group *other = &sorting->groups[g];

        /* Two NICs of one name are likelier to reach each other than any others. */
        if (other->size < own->size || other->first->fabric != port->fabric ||
            (by_name_only && !have_one_name(other->first, port)) ||
            host_is_on(sorting->network, port, g))
            continue;
        own->size--;
        other->size++;
        port->rail = g;
        return;
    }
}

size_t xb_assign_rails(struct xb_network *network, const struct xb_machine *machine,
                       struct xb_arena *scratch)
{
    struct sorting sorting = {
        network, xb_arena_alloc(scratch, network->port_count, sizeof(struct group)), 0};
    int *numbers = xb_arena_alloc(scratch, network->port_count, sizeof *numbers);
    struct xb_network_port *end = network->ports + network->port_count;
    int rails = 0;
    int last_host = -1;
    size_t hosts = 0;

    if (scratch->failed)
        return 0;
    for (struct xb_network_port *port = network->ports; port < end; port++) {
        port->rail = XB_NO_RAIL;
        if (port->state == XB_PORT_ACTIVE && (port->nic != NULL) == network->by_rdma)
            add_to_group(&sorting, port, machine->ranks[port->host].hardware);
    }
    for (int pass = 0; pass < 2; pass++)
        for (struct xb_network_port *port = network->ports; port < end; port++)
            if (port->rail != XB_NO_RAIL)
                join_larger_group(&sorting, port, pass == 0);
    for (int g = 0; g < sorting.count; g++)
        numbers[g] = sorting.groups[g].size > 1 ? rails++ : XB_NO_RAIL;
    for (struct xb_network_port *port = network->ports; port < end; port++) {
        if (port->rail == XB_NO_RAIL || (port->rail = numbers[port->rail]) == XB_NO_RAIL)
            continue;
        hosts += port->host != last_host;
        last_host = port->host;
    }
    return hosts;
}
