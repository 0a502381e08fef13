/* The rows of a result's machine. */
#include "machine/fabric.h"
#include "result/json.h"

#define MAX_NODES 1024
#define MAX_CPUS 65536
#define MAX_RANKS 65536

static struct xb_machine *machine_of(const struct xb_schema_cursor *at)
{
    return at->walk->result->machine;
}

#define XB_RECORD struct xb_cpu
static const struct xb_schema_field cpu_fields[] = {
    {XB_SAME(id)},
    {XB_SAME(core), .null = XB_NULL_READS_NEGATIVE},
    {XB_SAME(cache), .null = XB_NULL_READS_NEGATIVE},
    {XB_SAME(cache_bytes), .null = XB_NULL_IS_ZERO},
    {0},
};
#undef XB_RECORD

static size_t count_nodes(const struct xb_schema_cursor *at)
{
    return (size_t)machine_of(at)->node_count;
}

#define XB_RECORD struct xb_node
static const struct xb_schema_field node_fields[] = {
    {.key = "index", .write = xb_json_position},
    {XB_FIELD("kernel_id", id)},
    {XB_SAME(memory_bytes)},
    {XB_FIELD("cores", core_count), .max = MAX_CPUS},
    {XB_LIST("distances", distances), .length = count_nodes},
    {XB_LIST("cpus", cpus), XB_COUNTED_BY(cpu_count), .fields = cpu_fields, .max_items = MAX_CPUS},
    {0},
};
#undef XB_RECORD

static void *nearest_node(const struct xb_schema_cursor *at)
{
    return &machine_of(at)->gpu_node[at->parent->index];
}

static void *nearest_nic(const struct xb_schema_cursor *at)
{
    return &machine_of(at)->gpu_nic[at->parent->index];
}

static bool when_any_nic(const struct xb_schema_cursor *at)
{
    return machine_of(at)->nic_count > 0;
}

static void check_node(const struct xb_schema_cursor *at)
{
    xb_check_below(at, machine_of(at)->node_count, "node");
}

static void check_nic(const struct xb_schema_cursor *at)
{
    xb_check_below(at, machine_of(at)->nic_count, "NIC");
}

#define LOCATED_INT(name, hook)                                                                    \
    .key = (name), .type = XB_SCHEMA_SIGNED, .size = sizeof(int), .locate = (hook)

#define XB_RECORD struct xb_gpu
static const struct xb_schema_field gpu_fields[] = {
    {.key = "index", .write = xb_json_position},
    {XB_SAME(name), .null = XB_NULL_IS_ZERO},
    {XB_SAME(architecture), .null = XB_NULL_IS_ZERO},
    {XB_SAME(pci_address), .null = XB_NULL_IS_ZERO},
    {XB_SAME(physical)},
    {LOCATED_INT("nearest_node", nearest_node), .check = check_node},
    {LOCATED_INT("nearest_nic", nearest_nic), .null = XB_NULL_IS_NEGATIVE, .when = when_any_nic,
     .check = check_nic},
    {XB_SAME(compute_units), .null = XB_NULL_IS_ZERO},
    {XB_SAME(warp_threads), .null = XB_NULL_IS_ZERO},
    {XB_SAME(xcc_count), .null = XB_NULL_IS_ZERO},
    {XB_SAME(dma_engines), .null = XB_NULL_IS_ZERO},
    {XB_SAME(shared_bytes_per_block), .null = XB_NULL_IS_ZERO},
    {XB_SAME(memory_bytes), .null = XB_NULL_IS_ZERO},
    {XB_SAME(cache_bytes), .null = XB_NULL_IS_ZERO},
    {XB_SAME(memory_clock_khz), .null = XB_NULL_IS_ZERO},
    {XB_SAME(memory_beats), .null = XB_NULL_IS_ZERO},
    {XB_SAME(memory_bus_bits), .null = XB_NULL_IS_ZERO},
    {XB_SAME(pcie_generation), .null = XB_NULL_IS_ZERO},
    {XB_SAME(pcie_lanes), .null = XB_NULL_IS_ZERO},
    {XB_FIELD("upstream_generation", upstream.generation), .null = XB_NULL_IS_ZERO},
    {XB_FIELD("upstream_lanes", upstream.lanes), .null = XB_NULL_IS_ZERO},
    {XB_SAME(uplink), .null = XB_NULL_IS_ZERO},
    {XB_SAME(bypasses_pcie)},
    {XB_SAME(coherent_gb_per_s), .null = XB_NULL_IS_ZERO},
    {XB_SAME(memory_gb_per_s), .null = XB_NULL_IS_ZERO},
    {XB_DERIVED(GPU_PEAKS)},
    {XB_SAME(reaches_unpinned)},
    {XB_SAME(host_accessible)},
    {XB_SAME(maps_by_gdrcopy)},
    {XB_SAME(maps_by_dmabuf)},
    {XB_SAME(has_bulk_copies)},
    {XB_SAME(has_managed)},
    {XB_SAME(shares_managed)},
    {XB_SAME(is_partition)},
    {XB_FIELD("", identity), .fields = xb_identity_fields},
    {XB_SAME(pod), .null = XB_NULL_IS_ZERO},
    {XB_FIELD("link_ports", ports), .fields = xb_link_port_fields},
    {XB_ARRAY("pcie_hops", hops), XB_COUNTED_BY(hop_count), .fields = xb_hop_fields},
    {XB_SAME(iommu), .words = xb_iommu_names, .null = XB_NULL_IS_ZERO},
    {XB_SAME(before), .fields = xb_condition_fields},
    {XB_SAME(after), .fields = xb_condition_fields},
    {0},
};
#undef XB_RECORD

/* The struct has a matrix of links. JSON lists them without the diagonal, by xb_ordered_pair. */

static struct xb_pair pair_of(const struct xb_schema_cursor *link)
{
    return xb_ordered_pair(link->index, machine_of(link)->gpus.count);
}

static json_t *write_from(const struct xb_schema_cursor *at)
{
    return json_integer(pair_of(at->parent).from);
}

static json_t *write_to(const struct xb_schema_cursor *at)
{
    return json_integer(pair_of(at->parent).to);
}

static size_t count_links(const struct xb_schema_cursor *at)
{
    const size_t gpus = (size_t)machine_of(at)->gpus.count;

    return gpus > 0 ? gpus * (gpus - 1) : 0;
}

static void *locate_link(const struct xb_schema_cursor *at)
{
    const struct xb_pair pair = pair_of(at);

    return &machine_of(at)->gpus.links[pair.from][pair.to];
}

#define XB_RECORD struct xb_link
static const struct xb_schema_field link_fields[] = {
    {.key = "from", .write = write_from},
    {.key = "to", .write = write_to},
    {XB_SAME(kind), .words = xb_link_kind_names},
    {XB_SAME(hops), .null = XB_NULL_IS_ZERO},
    {XB_SAME(count), .null = XB_NULL_IS_ZERO},
    {XB_SAME(gb_per_s), .null = XB_NULL_IS_ZERO},
    {XB_DERIVED(LINK_PEAK)},
    {XB_SAME(peer_access)},
    {0},
};
#undef XB_RECORD

/* A file may list any of the links, in any order. */
static void load_links(const struct xb_schema_cursor *at)
{
#define XB_RECORD struct xb_pair
    static const struct xb_schema_field pair_fields[] = {
        {XB_SAME(from), .check = xb_check_gpu_index},
        {XB_SAME(to), .check = xb_check_gpu_index},
        {0},
    };
#undef XB_RECORD
    struct xb_gpu_set *set = &machine_of(at)->gpus;

    for (int g = 0; g < set->count; g++)
        set->links[g][g] = (struct xb_link){.kind = XB_LINK_SELF, .peer_access = true};
    for (size_t i = 0; i < xb_load_length(at, SIZE_MAX) && xb_loading(at); i++) {
        const struct xb_schema_cursor item = xb_schema_index(at, i);
        struct xb_pair pair = {0};
        struct xb_link link = {0};

        xb_load_record(&item, pair_fields, &pair);
        xb_load_record(&item, link_fields, &link);
        if (xb_loading(at))
            set->links[pair.from][pair.to] = link;
    }
}

#define XB_RECORD struct xb_gpu_set
static const struct xb_schema_field backend_fields[] = {
    {XB_FIELD("name", backend)},
    {XB_SAME(runtime), .null = XB_NULL_IS_ZERO},
    {XB_SAME(driver), .null = XB_NULL_IS_ZERO},
    {XB_SAME(runtime_code), .null = XB_NULL_IS_ZERO},
    {XB_SAME(driver_api_code), .null = XB_NULL_IS_ZERO},
    {XB_SAME(hardware_queues), .null = XB_NULL_IS_ZERO},
    {XB_SAME(has_bounce_buffers)},
    {XB_SAME(features), XB_BITS(xb_feature_names)},
    {XB_SAME(mapped)},
    {0},
};
#undef XB_RECORD

#define XB_RECORD struct xb_missing_gpu
static const struct xb_schema_field lost_gpu_fields[] = {
    {XB_SAME(pci_address)},
    {XB_SAME(reason)},
    {0},
};
#undef XB_RECORD

#define XB_RECORD struct xb_nic_gid
static const struct xb_schema_field gid_fields[] = {
    {XB_SAME(index)},
    {XB_SAME(roce_version), .max = 2},
    {XB_SAME(address)},
    {0},
};
#undef XB_RECORD

static bool when_gid(const struct xb_schema_cursor *at)
{
    return ((const struct xb_nic *)at->record)->gid.roce_version > 0;
}

static json_t *write_nic_index(const struct xb_schema_cursor *at)
{
    const struct xb_machine *machine = machine_of(at);
    const size_t index = at->parent->index;

    return xb_json_count(at->record == &machine->nics[index] ? index
                                                             : (size_t)machine->nic_count + index);
}

#define XB_RECORD struct xb_nic
static const struct xb_schema_field nic_fields[] = {
    {.key = "index", .write = write_nic_index},
    {XB_SAME(name)},
    {XB_SAME(pci_address), .null = XB_NULL_IS_ZERO},
    {XB_FIELD("nearest_node", node), .check = check_node},
    {XB_FIELD("gb_per_s", port.gb_per_s), .null = XB_NULL_IS_ZERO},
    {XB_SAME(data_direct), .null = XB_NULL_IS_ZERO},
    {XB_FIELD("port", port.number), .null = XB_NULL_IS_ZERO},
    {XB_FIELD("link_layer", port.fabric.link_layer), .words = xb_link_layer_names,
     .null = XB_NULL_IS_ZERO},
    {XB_FIELD("subnet_prefix", port.fabric.subnet_prefix), .null = XB_NULL_IS_ZERO},
    {XB_FIELD("sm_lid", port.fabric.sm_lid), .null = XB_NULL_IS_ZERO},
    {XB_FIELD("use", port.use), .words = xb_nic_use_names},
    {XB_SAME(problem), .null = XB_NULL_IS_ZERO},
    {XB_SAME(gid), .fields = gid_fields, .when = when_gid},
    {0},
};
#undef XB_RECORD

#define XB_RECORD struct xb_rank_gpu
static const struct xb_schema_field rank_gpu_fields[] = {
    {XB_SAME(pci_address), .null = XB_NULL_IS_ZERO},
    {XB_SAME(uuid), .null = XB_NULL_IS_ZERO},
    {0},
};
#undef XB_RECORD

static const struct xb_rank *rank_of(const struct xb_schema_cursor *at)
{
    return at->record;
}

/* An older result has the count without the list. */
static size_t count_rank_gpus(const struct xb_schema_cursor *at)
{
    return (size_t)rank_of(at)->gpu_count;
}

static size_t count_rank_nodes(const struct xb_schema_cursor *at)
{
    return (size_t)XB_LESSER(rank_of(at)->node_count, XB_RANK_NODES);
}

static size_t count_rank_nics(const struct xb_schema_cursor *at)
{
    return (size_t)rank_of(at)->nic_count;
}

static bool when_first_of_layout(const struct xb_schema_cursor *at)
{
    return rank_of(at)->layout_rank == (int)at->parent->index;
}

static void check_layout_rank(const struct xb_schema_cursor *at)
{
    xb_check_below(at, (int)at->parent->index + 1, "earlier rank");
}

#define XB_RECORD struct xb_rank
static const struct xb_schema_field layout_fields[] = {
    {XB_FIELD("cpu_model", cpu)},
    {XB_ARRAY("node_cpus", node_cpus), .length = count_rank_nodes},
    {XB_ARRAY("gpu_models", gpu_models), XB_COUNTED_BY(gpu_model_count)},
    {XB_ARRAY("gpu_model", gpu_model), .length = count_rank_gpus},
    {XB_ARRAY("gpu_compute_units", gpu_compute_units), .length = count_rank_gpus},
    {XB_ARRAY("gpu_node", gpu_node), .length = count_rank_gpus},
    {XB_ARRAY("gpu_nic", gpu_nic), .length = count_rank_gpus, .null = XB_NULL_IS_NEGATIVE},
    {XB_ARRAY("nic_node", nic_node), .length = count_rank_nics},
    {XB_ARRAY("inactive_nic_node", inactive_nic_node), XB_COUNTED_BY(inactive_nic_count)},
    {XB_SAME(inactive_nic_names), .null = XB_NULL_IS_ZERO},
    {0},
};

static const struct xb_schema_field rank_fields[] = {
    {.key = "rank", .write = xb_json_position},
    {XB_SAME(host)},
    {XB_SAME(hardware)},
    {XB_SAME(rates_digest), .null = XB_NULL_IS_ZERO},
    {XB_SAME(node_count), .max = MAX_NODES},
    {XB_SAME(gpu_count), .max = XB_MAX_GPUS},
    {XB_SAME(gpu_name), .null = XB_NULL_IS_ZERO},
    {XB_ARRAY("gpus", gpus), .length = count_rank_gpus, .fields = rank_gpu_fields},
    {XB_SAME(nic_count), .max = XB_MAX_NICS},
    {XB_SAME(nic_names), .null = XB_NULL_IS_ZERO},
    {XB_SAME(storage_count), .max = XB_MAX_STORAGE_PATHS},
    {XB_SAME(pod), .null = XB_NULL_IS_ZERO},
    {XB_SAME(layout_rank), .null = XB_NULL_IS_NEGATIVE, .check = check_layout_rank},
    {XB_GROUP("layout", layout_fields), .when = when_first_of_layout},
    {0},
};
#undef XB_RECORD

static void require_node(const struct xb_schema_cursor *at)
{
    if (machine_of(at)->node_count == 0)
        xb_load_refuse(at, "a machine has at least one node");
}

static bool when_backend(const struct xb_schema_cursor *at)
{
    return machine_of(at)->gpus.backend[0] != '\0';
}

#define XB_RECORD struct xb_machine
const struct xb_schema_field xb_machine_fields[] = {
    {XB_SAME(host)},
    {XB_SAME(cpu_model), .null = XB_NULL_IS_ZERO},
    {XB_FIELD("os", kernel), .null = XB_NULL_IS_ZERO},
    {XB_SAME(server), .fields = xb_server_fields},
    {XB_SAME(usable_memory_bytes), .null = XB_NULL_IS_ZERO},
    {XB_SAME(cpu_quota), .null = XB_NULL_IS_ZERO},
    {XB_SAME(quota_threads), .null = XB_NULL_IS_ZERO},
    {XB_SAME(nodes_are_real)},
    {XB_LIST("nodes", nodes), XB_COUNTED_BY(node_count), .fields = node_fields,
     .max_items = MAX_NODES, .is_read_first = true},
    {.key = "nodes", .read = require_node, .is_read_first = true},
    {XB_FIELD("backend", gpus), .fields = backend_fields, .when = when_backend},
    {XB_SAME(no_gpu_reason), .null = XB_NULL_IS_ZERO},
    {XB_SAME(no_gpu_lack), .words = xb_lack_names, .null = XB_NULL_IS_ZERO},
    {XB_ARRAY("gpus", gpus.gpus), XB_COUNTED_BY(gpus.count), .fields = gpu_fields},
    {XB_FIELD("gpus_on_bus", gpus.cards_on_bus), .null = XB_NULL_IS_ZERO},
    {XB_ARRAY("lost_gpus", missing_gpus), XB_COUNTED_BY(missing_gpu_count),
     .fields = lost_gpu_fields},
    {XB_ARRAY("links", gpus.links[0]), .length = count_links, .locate = locate_link,
     .fields = link_fields, .read = load_links},
    {XB_ARRAY("nics", nics), XB_COUNTED_BY(nic_count), .fields = nic_fields, .is_read_first = true},
    {XB_ARRAY("inactive_nics", inactive_nics), XB_COUNTED_BY(inactive_nic_count),
     .fields = nic_fields},
    {XB_LIST("storage", storage), XB_COUNTED_BY(storage_count), .fields = xb_storage_fields,
     .max_items = XB_MAX_STORAGE_PATHS},
    {XB_SAME(storage_library), .null = XB_NULL_IS_ZERO},
    {XB_SAME(no_storage_library_reason), .null = XB_NULL_IS_ZERO},
    {XB_LIST("ranks", ranks), XB_COUNTED_BY(rank_count), .fields = rank_fields,
     .max_items = MAX_RANKS},
    {0},
};
#undef XB_RECORD
