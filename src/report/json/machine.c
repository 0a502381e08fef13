/* The machine as JSON. */
#include "analysis/peaks.h"
#include "analysis/ranks.h"
#include "report/json/json.h"

static json_t *known_text(const char *text)
{
    return xb_json_text(text[0] ? text : NULL);
}

static json_t *known_integer(int value)
{
    return value > 0 ? json_integer(value) : json_null();
}

static json_t *cpu_list(const struct xb_node *node)
{
    json_t *array = json_array();

    for (int c = 0; c < node->cpu_count; c++) {
        const struct xb_json_member members[] = {
            {"id", json_integer(node->cpus[c].id)},
            {"core", json_integer(node->cpus[c].core)},
            {"cache", json_integer(node->cpus[c].cache)},
            {"cache_bytes", xb_json_known(node->cpus[c].cache_bytes)},
        };

        array = xb_json_append(array, XB_JSON_OBJECT(members));
    }
    return array;
}

static json_t *node_list(const struct xb_machine *machine)
{
    json_t *array = json_array();

    for (int n = 0; n < machine->node_count; n++) {
        const struct xb_node *node = &machine->nodes[n];
        const struct xb_json_member members[] = {
            {"index", json_integer(n)},
            {"kernel_id", json_integer(node->id)},
            {"memory_bytes", xb_json_count(node->memory_bytes)},
            {"cores", json_integer(node->core_count)},
            {"distances", node->distances
                              ? xb_json_integers(node->distances, (size_t)machine->node_count)
                              : json_null()},
            {"cpus", cpu_list(node)},
        };

        array = xb_json_append(array, XB_JSON_OBJECT(members));
    }
    return array;
}

static json_t *gpu_object(const struct xb_machine *machine, int index)
{
    const struct xb_gpu *gpu = &machine->gpus.gpus[index];
    const struct xb_json_member members[] = {
        {"index", json_integer(index)},
        {"name", known_text(gpu->name)},
        {"architecture", known_text(gpu->architecture)},
        {"pci_address", known_text(gpu->pci_address)},
        {"physical", json_integer(gpu->physical)},
        {"nearest_node", json_integer(machine->gpu_node[index])},
        {"nearest_nic",
         xb_json_index(machine->nic_count > 0 ? machine->gpu_nic[index] : XB_NO_NIC)},
        {"compute_units", known_integer(gpu->compute_units)},
        {"warp_threads", known_integer(gpu->warp_threads)},
        {"xcc_count", known_integer(gpu->xcc_count)},
        {"dma_engines", known_integer(gpu->dma_engines)},
        {"shared_bytes_per_block", known_integer(gpu->shared_bytes_per_block)},
        {"memory_bytes", xb_json_known(gpu->memory_bytes)},
        {"cache_bytes", xb_json_known(gpu->cache_bytes)},
        {"memory_clock_khz", known_integer(gpu->memory_clock_khz)},
        {"memory_beats", known_integer(gpu->memory_beats)},
        {"memory_bus_bits", known_integer(gpu->memory_bus_bits)},
        {"pcie_generation", known_integer(gpu->pcie_generation)},
        {"pcie_lanes", known_integer(gpu->pcie_lanes)},
        {"upstream_generation", known_integer(gpu->upstream.generation)},
        {"upstream_lanes", known_integer(gpu->upstream.lanes)},
        {"uplink", known_text(gpu->uplink)},
        {"bypasses_pcie", json_boolean(gpu->bypasses_pcie)},
        {"memory_peak_gb_per_s", xb_json_figure(xb_gpu_memory_peak(gpu))},
        {"host_peak_gb_per_s", xb_json_figure(xb_host_link_peak(gpu))},
        {"reaches_unpinned", json_boolean(gpu->reaches_unpinned)},
        {"host_accessible", json_boolean(gpu->host_accessible)},
        {"maps_by_gdrcopy", json_boolean(gpu->maps_by_gdrcopy)},
        {"maps_by_dmabuf", json_boolean(gpu->maps_by_dmabuf)},
        {"has_bulk_copies", json_boolean(gpu->has_bulk_copies)},
        {"has_managed", json_boolean(gpu->has_managed)},
        {"shares_managed", json_boolean(gpu->shares_managed)},
    };

    return XB_JSON_OBJECT(members);
}

static json_t *gpu_list(const struct xb_machine *machine)
{
    json_t *array = json_array();

    for (int g = 0; g < machine->gpus.count; g++)
        array = xb_json_append(array, gpu_object(machine, g));
    return array;
}

static json_t *lost_gpu_list(const struct xb_machine *machine)
{
    json_t *array = json_array();

    for (int g = 0; g < machine->lost_gpu_count; g++) {
        const struct xb_json_member members[] = {
            {"pci_address", xb_json_text(machine->lost_gpus[g].pci_address)},
            {"reason", xb_json_text(machine->lost_gpus[g].reason)},
        };

        array = xb_json_append(array, XB_JSON_OBJECT(members));
    }
    return array;
}

static json_t *link_object(const struct xb_gpu_set *set, int from, int to)
{
    const struct xb_link *link = &set->links[from][to];
    const struct xb_json_member members[] = {
        {"from", json_integer(from)},
        {"to", json_integer(to)},
        {"kind", xb_json_text(xb_link_kind_name(link->kind))},
        {"hops", xb_json_known(link->hops)},
        {"count", xb_json_known(link->count)},
        {"gb_per_s", xb_json_figure(link->gb_per_s > 0 ? link->gb_per_s : NAN)},
        {"peak_gb_per_s", xb_json_figure(xb_peer_peak(set, from, to))},
        {"peer_access", json_boolean(link->peer_access)},
    };

    return XB_JSON_OBJECT(members);
}

static json_t *link_list(const struct xb_gpu_set *set)
{
    json_t *array = json_array();

    for (int from = 0; from < set->count; from++)
        for (int to = 0; to < set->count; to++)
            if (from != to)
                array = xb_json_append(array, link_object(set, from, to));
    return array;
}

static json_t *feature_list(unsigned features)
{
    json_t *array = json_array();

    for (unsigned bit = 0; xb_feature_names[bit]; bit++)
        if (features & 1u << bit)
            array = xb_json_append(array, xb_json_text(xb_feature_names[bit]));
    return array;
}

static json_t *backend_object(const struct xb_gpu_set *set)
{
    const struct xb_json_member members[] = {
        {"name", xb_json_text(set->backend)},  {"runtime", known_text(set->runtime)},
        {"driver", known_text(set->driver)},   {"features", feature_list(set->features)},
        {"mapped", json_boolean(set->mapped)},
    };

    return XB_JSON_OBJECT(members);
}

static json_t *nic_list(const struct xb_machine *machine)
{
    json_t *array = json_array();

    for (int n = 0; n < machine->nic_count; n++) {
        const struct xb_nic *nic = &machine->nics[n];
        const struct xb_json_member members[] = {
            {"index", json_integer(n)},
            {"name", xb_json_text(nic->name)},
            {"pci_address", known_text(nic->pci_address)},
            {"nearest_node", json_integer(nic->node)},
            {"gb_per_s", xb_json_figure(nic->gb_per_s > 0 ? nic->gb_per_s : NAN)},
        };

        array = xb_json_append(array, XB_JSON_OBJECT(members));
    }
    return array;
}

static json_t *rank_list(const struct xb_machine *machine)
{
    json_t *array = json_array();

    for (int r = 0; r < machine->rank_count; r++) {
        const struct xb_rank *rank = &machine->ranks[r];
        const struct xb_json_member members[] = {
            {"rank", json_integer(r)},
            {"host", xb_json_text(rank->host)},
            {"hardware", xb_json_text(rank->hardware)},
            {"rates_digest", xb_json_text(rank->rates_digest[0] ? rank->rates_digest : NULL)},
            {"node_count", json_integer(rank->node_count)},
            {"gpu_count", json_integer(rank->gpu_count)},
            {"nic_count", json_integer(rank->nic_count)},
        };

        array = xb_json_append(array, XB_JSON_OBJECT(members));
    }
    return array;
}

json_t *xb_json_rank(const struct xb_machine *machine, int rank)
{
    return xb_has_ranks(machine) ? json_integer(rank) : json_null();
}

json_t *xb_json_machine(const struct xb_machine *machine)
{
    const struct xb_json_member members[] = {
        {"host", xb_json_text(machine->host)},
        {"cpu_model", known_text(machine->cpu_model)},
        {"os", known_text(machine->kernel)},
        {"usable_memory_bytes", xb_json_known(machine->usable_memory_bytes)},
        {"cpu_quota", machine->cpu_quota > 0 ? json_real(machine->cpu_quota) : json_null()},
        {"nodes_are_real", json_boolean(machine->nodes_are_real)},
        {"nodes", node_list(machine)},
        {"backend", machine->gpus.backend[0] ? backend_object(&machine->gpus) : json_null()},
        {"no_gpu_reason", xb_json_text(machine->no_gpu_reason)},
        {"gpus", gpu_list(machine)},
        {"lost_gpus", lost_gpu_list(machine)},
        {"links", link_list(&machine->gpus)},
        {"nics", nic_list(machine)},
        {"ranks", rank_list(machine)},
    };

    return XB_JSON_OBJECT(members);
}
