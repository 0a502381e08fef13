#include "workflow/netcheck/ports.h"

#include <string.h>

#include "analysis/network/network.h"
#include "machine/fabric.h"

struct listing {
    const struct xb_machine *machine;
    struct xb_network *network;
    struct xb_arena *arena;
    struct xb_step_endpoint *ends;
    int *first_ranks;
    const struct xb_nic_fabric **fabrics; /* each distinct one so far */
    int fabric_count;
};

static struct xb_network_port *add_port(struct listing *listing, int rank, const char *nic,
                                        int index, int node)
{
    struct xb_network_port *port = &listing->network->ports[listing->network->port_count];

    listing->ends[listing->network->port_count++] =
        (struct xb_step_endpoint){rank, index, {XB_MEMORY_PINNED, node}};
    *port = (struct xb_network_port){.nic = xb_arena_string(listing->arena, nic),
                                     .rank = rank,
                                     .host = listing->first_ranks[rank],
                                     .gpu = -1,
                                     .rail = XB_NO_RAIL};
    return port;
}

static int number_of(struct listing *listing, const struct xb_nic_fabric *fabric)
{
    int number = 0;

    while (number < listing->fabric_count && !xb_is_same_fabric(listing->fabrics[number], fabric))
        number++;
    listing->fabrics[number] = fabric;
    listing->fabric_count = XB_GREATER(listing->fabric_count, number + 1);
    return number;
}

static int gpu_at(const struct xb_rank *rank, int nic)
{
    for (int gpu = 0; gpu < rank->gpu_count; gpu++)
        if (rank->gpu_nic[gpu] == nic)
            return gpu;
    return -1;
}

/* The ranks of a host may each see its NICs. The first that has a GPU beside a NIC drives it. */
static void add_nic(struct listing *listing, size_t first_of_host, int rank, int nic)
{
    struct xb_network *network = listing->network;
    const struct xb_rank *facts = &listing->machine->ranks[rank];
    const struct xb_nic_port *own = xb_nic_port_at(listing->machine, rank, nic);
    const struct xb_nic_text name = xb_nic_name_at(listing->machine, rank, nic);
    const size_t count = network->port_count;
    size_t p = first_of_host;

    while (p < count && strcmp(xb_or_empty(network->ports[p].nic), name.text) != 0)
        p++;
    if (p < count && (network->ports[p].gpu >= 0 || gpu_at(facts, nic) < 0))
        return;
    network->port_count = p;

    struct xb_network_port *port = add_port(listing, rank, name.text, nic, facts->nic_node[nic]);

    network->port_count = XB_GREATER(count, p + 1);
    port->gpu = gpu_at(facts, nic);
    port->fabric = number_of(listing, &own->fabric);
    port->gb_per_s = own->gb_per_s;
    port->state = own->use == XB_NIC_DATA ? XB_PORT_ACTIVE : XB_PORT_UNUSED;
    port->unused = xb_nic_use_words(own->use);
}

static void add_host(struct listing *listing, int host)
{
    const struct xb_machine *machine = listing->machine;
    const size_t first = listing->network->port_count;

    add_port(listing, host, NULL, XB_NO_NIC, 0)->gpu = machine->ranks[host].gpu_count > 0 ? 0 : -1;
    for (int rank = host; rank < machine->rank_count; rank++)
        for (int nic = 0;
             listing->first_ranks[rank] == host && nic < xb_nic_count_at(machine, rank); nic++)
            add_nic(listing, first, rank, nic);
    for (const char *names = machine->ranks[host].inactive_nic_names; *names;) {
        const size_t length = strcspn(names, " ");
        char name[sizeof machine->nics->name];

        xb_format(name, sizeof name, "%.*s", (int)length, names);
        add_port(listing, host, name, XB_NO_NIC, 0)->state = XB_PORT_DOWN;
        names += length + (names[length] == ' ');
    }
}

static const char *why_no_rdma(const struct listing *listing)
{
    xb_error lack;

    if (listing->machine->nic_count > 0 && listing->machine->nics[0].simulated)
        return "simulated NICs move no data";
    if (xb_check_rdma(listing->machine, &lack) != XB_OK)
        return xb_arena_string(listing->arena, lack.message);
    return "most hosts have no NIC with a partner on another";
}

/* A few hosts that lack RDMA are at fault, and must not take it from all the others. */
static void choose_transport(struct listing *listing, enum xb_netcheck_transport via, size_t hosts,
                             struct xb_arena *scratch)
{
    const struct xb_machine *machine = listing->machine;
    struct xb_network *network = listing->network;

    network->by_rdma = true;
    if (via != XB_NETCHECK_MPI && !(machine->nic_count > 0 && machine->nics[0].simulated) &&
        2 * xb_assign_rails(network, machine, scratch) >= (via == XB_NETCHECK_RDMA ? 1 : hosts))
        return;
    if (via == XB_NETCHECK_RDMA) {
        network->unmeasurable = why_no_rdma(listing);
        return;
    }
    network->by_rdma = false;
    network->no_rdma = via == XB_NETCHECK_AUTO ? why_no_rdma(listing) : NULL;
    xb_assign_rails(network, machine, scratch);
}

bool xb_namespaces_are_hosts(const struct xb_machine *machine)
{
    if (machine->rank_count < 2 || !xb_ranks_share_a_host(machine))
        return false;
    for (int rank = 1; rank < machine->rank_count; rank++)
        for (int other = 0; other < rank; other++)
            if (machine->ranks[other].network_namespace == machine->ranks[rank].network_namespace)
                return false;
    return true;
}

const struct xb_step_endpoint *xb_list_ports(struct xb_result *result,
                                             const struct xb_netcheck_options *options)
{
    const struct xb_machine *machine = result->machine;
    struct xb_network *network = result->health->network;
    const bool by_namespace = xb_namespaces_are_hosts(machine);
    struct xb_arena scratch = {0};
    size_t most = 0;
    size_t hosts = 0;

    for (int rank = 0; rank < machine->rank_count; rank++)
        most +=
            (size_t)(1 + machine->ranks[rank].nic_count + machine->ranks[rank].inactive_nic_count);

    struct listing listing = {
        machine,
        network,
        &result->arena,
        xb_arena_alloc(&result->arena, most, sizeof *listing.ends),
        xb_first_ranks(machine, &scratch),
        .fabrics = (const struct xb_nic_fabric **)xb_arena_alloc(&scratch, most, sizeof(void *))};

    network->ports = xb_arena_alloc(&result->arena, most, sizeof *network->ports);
    for (int rank = 0; by_namespace && !scratch.failed && rank < machine->rank_count; rank++)
        listing.first_ranks[rank] = rank;
    for (int rank = 0; rank < machine->rank_count && !scratch.failed && !result->arena.failed;
         rank++) {
        if (listing.first_ranks[rank] != rank)
            continue;
        add_host(&listing, rank);
        hosts++;
    }
    if (machine->rank_count == 0)
        network->unmeasurable =
            "a network needs two hosts; start a rank on each with mpirun or srun";
    else if (hosts < 2)
        network->unmeasurable = "all ranks have one host name, and shared memory is no network";
    else if (by_namespace && options->via == XB_NETCHECK_RDMA)
        network->unmeasurable = "all ranks have one host name, and so may share their RDMA NICs";
    else
        choose_transport(&listing, by_namespace ? XB_NETCHECK_MPI : options->via, hosts, &scratch);
    result->arena.failed |= scratch.failed;
    xb_arena_free(&scratch);
    return listing.ends;
}

/* ---- The counters ---- */

void xb_read_ports(const struct xb_machine *machine, struct xb_port_reading readings[XB_MAX_NICS])
{
    for (int nic = 0; nic < machine->nic_count; nic++)
        readings[nic] = xb_read_port(machine->nics[nic].name, machine->nics[nic].port.number);
}

struct collection {
    struct xb_result *result;
    const struct xb_step_endpoint *ends;
    int *lost_ranks;
};

static void record_rise(struct xb_network_port *port, const struct xb_port_reading *rise,
                        struct xb_arena *arena)
{
    struct xb_counter_rise rises[XB_PORT_COUNTERS];

    for (enum xb_port_counter c = 0; c < XB_PORT_COUNTERS; c++) {
        port->counters_read += rise->errors[c].is_known;
        if (rise->errors[c].value > 0)
            rises[port->rise_count++] = (struct xb_counter_rise){c, rise->errors[c].value};
    }
    port->rises = xb_arena_copy(arena, rises, port->rise_count, sizeof *rises);
    port->sent_packets = rise->sent_packets;
    if (rise->is_active.is_known && !rise->is_active.value)
        port->state = XB_PORT_WENT_DOWN;
}

static bool take_rises(void *context, int rank, const char *bytes, size_t length)
{
    struct collection *collection = context;
    struct xb_network *network = collection->result->health->network;
    struct xb_port_reading rise;

    if (!bytes && collection->lost_ranks)
        collection->lost_ranks[network->lost_rank_count++] = rank;
    for (size_t p = 0; bytes && p < network->port_count; p++) {
        const struct xb_step_endpoint *end = &collection->ends[p];

        if (end->rank != rank || end->nic == XB_NO_NIC ||
            network->ports[p].state != XB_PORT_ACTIVE || (size_t)end->nic >= length / sizeof rise)
            continue;
        memcpy(&rise, bytes + (size_t)end->nic * sizeof rise, sizeof rise);
        record_rise(&network->ports[p], &rise, &collection->result->arena);
    }
    return true;
}

void xb_collect_readings(struct xb_stepper *stepper, const struct xb_port_reading *before,
                         const struct xb_step_endpoint *ends)
{
    const struct xb_machine *machine = stepper->session->machine;
    struct xb_comm *comm = stepper->session->comm;
    struct xb_result *result = stepper->result;
    struct collection collection = {
        result, ends, xb_arena_alloc(&result->arena, (size_t)machine->rank_count, sizeof(int))};
    struct xb_port_reading readings[XB_MAX_NICS];
    struct xb_text own = {0};

    xb_read_ports(machine, readings);
    for (int nic = 0; nic < machine->nic_count; nic++) {
        const struct xb_port_reading rise = xb_port_rise(&before[nic], &readings[nic]);

        xb_text_append(&own, (const char *)&rise, sizeof rise);
    }
    result->health->network->lost_ranks = collection.lost_ranks;
    /* A lost rank's partner waits out its transfer first, and so misses the roll call too. */
    comm->absent_count = 0;
    xb_comm_collect(comm, &own, 0, take_rises, &collection);
    xb_text_free(&own);
}
