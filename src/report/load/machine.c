/* The machine of a saved result. */
#include <stdlib.h>

#include "report/load/load.h"

#define MAX_NODES 1024
#define MAX_CPUS 65536
#define MAX_RANKS 65536

#define XB_RECORD struct xb_cpu
static const struct xb_field cpu_fields[] = {
    {XB_SAME(id, whole)},
    {XB_SAME(core, index)},
    {XB_SAME(cache, index)},
    {XB_SAME(cache_bytes, whole)},
    {0},
};
static const struct xb_field cpu_item = {XB_ITEM(XB_RECORD, object), .inner = cpu_fields};
#undef XB_RECORD

static void load_distances(const struct xb_spot *spot, const struct xb_field *field, void *node)
{
    static const struct xb_field distance = {XB_ITEM(int, whole)};

    (void)field;
    ((struct xb_node *)node)->distances =
        xb_load_exactly(spot, &distance, (size_t)spot->loader->result->machine->node_count);
}

#define XB_RECORD struct xb_node
static const struct xb_field node_fields[] = {
    {XB_FIELD("kernel_id", id, whole)},
    {XB_SAME(memory_bytes, whole)},
    {XB_FIELD("cores", core_count, whole), .max = MAX_CPUS},
    {XB_CUSTOM("distances", load_distances)},
    {XB_LIST("cpus", cpus, cpu_count, &cpu_item), .max = MAX_CPUS},
    {0},
};
static const struct xb_field node_item = {XB_ITEM(XB_RECORD, object), .inner = node_fields};
#undef XB_RECORD

static void load_nearest_node(const struct xb_spot *spot, const struct xb_field *field, void *gpu)
{
    struct xb_machine *machine = spot->loader->result->machine;

    xb_load_node(spot, field, &machine->gpu_node[(struct xb_gpu *)gpu - machine->gpus.gpus]);
}

static void load_nearest_nic(const struct xb_spot *spot, const struct xb_field *field, void *gpu)
{
    struct xb_machine *machine = spot->loader->result->machine;
    int *nic = &machine->gpu_nic[(struct xb_gpu *)gpu - machine->gpus.gpus];

    xb_load_index(spot, field, nic);
    if (*nic >= machine->nic_count)
        xb_spot_refuse(spot, "the machine has no NIC %d", *nic);
}

#define XB_RECORD struct xb_gpu
static const struct xb_field gpu_fields[] = {
    {XB_SAME(name, chars)},
    {XB_SAME(architecture, chars)},
    {XB_SAME(pci_address, chars)},
    {XB_SAME(physical, whole)},
    {XB_CUSTOM("nearest_node", load_nearest_node)},
    {XB_CUSTOM("nearest_nic", load_nearest_nic)},
    {XB_SAME(compute_units, whole)},
    {XB_SAME(warp_threads, whole)},
    {XB_SAME(xcc_count, whole)},
    {XB_SAME(dma_engines, whole)},
    {XB_SAME(shared_bytes_per_block, whole)},
    {XB_SAME(memory_bytes, whole)},
    {XB_SAME(cache_bytes, whole)},
    {XB_SAME(memory_clock_khz, whole)},
    {XB_SAME(memory_beats, whole)},
    {XB_SAME(memory_bus_bits, whole)},
    {XB_SAME(pcie_generation, whole)},
    {XB_SAME(pcie_lanes, whole)},
    {XB_FIELD("upstream_generation", upstream.generation, whole)},
    {XB_FIELD("upstream_lanes", upstream.lanes, whole)},
    {XB_SAME(uplink, chars)},
    {XB_SAME(bypasses_pcie, flag)},
    {XB_SAME(reaches_unpinned, flag)},
    {XB_SAME(host_accessible, flag)},
    {XB_SAME(maps_by_gdrcopy, flag)},
    {XB_SAME(maps_by_dmabuf, flag)},
    {XB_SAME(has_bulk_copies, flag)},
    {XB_SAME(has_managed, flag)},
    {XB_SAME(shares_managed, flag)},
    {0},
};
#undef XB_RECORD

static void load_gpus(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    static const struct xb_field item = {XB_ITEM(struct xb_gpu, object), .inner = gpu_fields};
    struct xb_gpu_set *set = &((struct xb_machine *)target)->gpus;

    (void)field;
    set->count = (int)xb_load_items(spot, &item, set->gpus, XB_MAX_GPUS);
    for (int g = 0; g < set->count; g++)
        set->links[g][g] = (struct xb_link){.kind = XB_LINK_SELF, .peer_access = true};
}

struct placed_link {
    int from;
    int to;
    struct xb_link link;
};

#define XB_RECORD struct placed_link
static const struct xb_field link_fields[] = {
    {XB_SAME(from, gpu)},
    {XB_SAME(to, gpu)},
    {XB_FIELD("kind", link.kind, word), .words = xb_link_kind_names},
    {XB_FIELD("hops", link.hops, whole)},
    {XB_FIELD("count", link.count, whole)},
    {XB_FIELD("gb_per_s", link.gb_per_s, known)},
    {XB_FIELD("peer_access", link.peer_access, flag)},
    {0},
};
#undef XB_RECORD

static void load_links(const struct xb_spot *spot, const struct xb_field *field, void *machine)
{
    (void)field;
    for (size_t i = 0; i < xb_spot_length(spot, SIZE_MAX) && xb_loading(spot); i++) {
        const struct xb_spot item = xb_spot_item(spot, i);
        struct placed_link placed = {0};

        xb_load_fields(&item, link_fields, &placed);
        ((struct xb_machine *)machine)->gpus.links[placed.from][placed.to] = placed.link;
    }
}

#define XB_RECORD struct xb_gpu_set
static const struct xb_field backend_fields[] = {
    {XB_FIELD("name", backend, chars)},
    {XB_SAME(runtime, chars)},
    {XB_SAME(driver, chars)},
    {XB_SAME(features, bits), .words = xb_feature_names},
    {XB_SAME(mapped, flag)},
    {0},
};
#undef XB_RECORD

#define XB_RECORD struct xb_lost_gpu
static const struct xb_field lost_fields[] = {
    {XB_SAME(pci_address, chars)},
    {XB_SAME(reason, chars)},
    {0},
};
#undef XB_RECORD

static void load_lost_gpus(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    static const struct xb_field item = {XB_ITEM(struct xb_lost_gpu, object), .inner = lost_fields};
    struct xb_machine *machine = target;

    (void)field;
    machine->lost_gpu_count = (int)xb_load_items(spot, &item, machine->lost_gpus, XB_MAX_GPUS);
}

#define XB_RECORD struct xb_nic
static const struct xb_field nic_fields[] = {
    {XB_SAME(name, chars)},
    {XB_SAME(pci_address, chars)},
    {XB_FIELD("nearest_node", node, node)},
    {XB_SAME(gb_per_s, known)},
    {0},
};
#undef XB_RECORD

static void load_nics(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    static const struct xb_field item = {XB_ITEM(struct xb_nic, object), .inner = nic_fields};
    struct xb_machine *machine = target;

    (void)field;
    machine->nic_count = (int)xb_load_items(spot, &item, machine->nics, XB_MAX_NICS);
}

#define XB_RECORD struct xb_rank
static const struct xb_field rank_fields[] = {
    {XB_SAME(host, chars)},
    {XB_SAME(hardware, chars)},
    {XB_SAME(rates_digest, chars)},
    {XB_SAME(node_count, whole), .max = MAX_NODES},
    {XB_SAME(gpu_count, whole), .max = XB_MAX_GPUS},
    {XB_SAME(nic_count, whole), .max = XB_MAX_NICS},
    {0},
};
static const struct xb_field rank_item = {XB_ITEM(XB_RECORD, object), .inner = rank_fields};
#undef XB_RECORD

static void require_node(const struct xb_spot *spot, const struct xb_field *field, void *machine)
{
    (void)field;
    if (((struct xb_machine *)machine)->node_count == 0)
        xb_spot_refuse(spot, "a machine has at least one node");
}

#define XB_RECORD struct xb_machine
static const struct xb_field machine_fields[] = {
    {XB_SAME(host, chars)},
    {XB_SAME(cpu_model, chars)},
    {XB_FIELD("os", kernel, chars)},
    {XB_SAME(usable_memory_bytes, whole)},
    {XB_SAME(cpu_quota, known)},
    {XB_SAME(nodes_are_real, flag)},
    {XB_LIST("nodes", nodes, node_count, &node_item), .max = MAX_NODES},
    {XB_CUSTOM("nodes", require_node)},
    {XB_FIELD("backend", gpus, object), .inner = backend_fields},
    {XB_SAME(no_gpu_reason, text)},
    {XB_CUSTOM("nics", load_nics)},
    {XB_LIST("ranks", ranks, rank_count, &rank_item), .max = MAX_RANKS},
    {XB_CUSTOM("gpus", load_gpus)},
    {XB_CUSTOM("lost_gpus", load_lost_gpus)},
    {XB_CUSTOM("links", load_links)},
    {0},
};
#undef XB_RECORD

void xb_load_machine(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    const struct xb_spot simulated = xb_spot_member(spot->parent, "simulated");
    struct xb_machine *machine = spot->value ? calloc(1, sizeof *machine) : NULL;

    *(struct xb_machine **)target = machine;
    spot->loader->result->arena.failed |= spot->value && !machine;
    if (!machine)
        return;
    xb_load_fields(spot, machine_fields, machine);
    xb_load_flag(&simulated, field, &machine->gpus.simulated);
    machine->gpus.simulated |= (machine->gpus.features & XB_FEATURE_SIMULATION) != 0;
}
