/* Reading from sysfs where each GPU sits: its nearest node, and its PCIe and xGMI links. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "machine/machine.h"
#include "machine/topology/pcie.h"

enum { LINK_XGMI = 11, NO_AGENT = -1 };

/* AMD's compute driver, KFD, describes each GPU and CPU (an agent) in a numbered folder. */
static struct xb_path kfd_folder(int agent)
{
    return xb_path("%s/sys/class/kfd/kfd/topology/nodes/%d", xb_sysfs_root(), agent);
}

/* Returns 0 if the property is absent, as all are for a GPU that the process may not use. */
static uint64_t property(const char *folder, const char *key)
{
    uint64_t value = 0;

    xb_sysfs_number(folder, "properties", key, &value);
    return value;
}

static int kfd_agent_at(const char *address)
{
    for (int agent = 0; access(kfd_folder(agent).text, F_OK) == 0; agent++) {
        const struct xb_path folder = kfd_folder(agent);
        const unsigned at = (unsigned)property(folder.text, "location_id");
        const unsigned domain = (unsigned)property(folder.text, "domain");
        const struct xb_path own =
            xb_path("%04x:%02x:%02x.%x", domain, at >> 8 & 0xff, at >> 3 & 0x1f, at & 7);

        if (property(folder.text, "simd_count") > 0 && strcmp(own.text, address) == 0)
            return agent;
    }
    return NO_AGENT;
}

static bool is_partition(const struct xb_gpu_set *set, const struct xb_gpu *gpu)
{
    const struct xb_path mode =
        xb_sysfs_line(xb_pci_folder(gpu->pci_address).text, "current_compute_partition", NULL);
    bool divided = mode.text[0] && strcmp(mode.text, "SPX") != 0;

    for (int g = 0; g < set->count; g++)
        divided |= set->gpus[g].physical != gpu->physical &&
                   strcmp(set->gpus[g].pci_address, gpu->pci_address) == 0;
    return divided;
}

static void read_links(struct xb_gpu_set *set, const int *agents, const bool *divided, int from)
{
    for (int index = 0;; index++) {
        const struct xb_path link = xb_path("%s/io_links/%d", kfd_folder(agents[from]).text, index);

        if (access(link.text, F_OK) != 0)
            return;
        if (property(link.text, "type") != LINK_XGMI)
            continue;

        const int target = (int)property(link.text, "node_to");

        if (property(kfd_folder(target).text, "cpu_cores_count") > 0)
            set->gpus[from].bypasses_pcie = true;
        for (int to = 0; to < set->count; to++)
            if (agents[to] == target && set->links[from][to].kind == XB_LINK_XGMI &&
                !divided[from] && !divided[to])
                set->links[from][to].gb_per_s = (float)property(link.text, "max_bandwidth") / 1000;
    }
}

/*
 * Fills in the rates of xGMI links, and marks the GPUs that reach the host by one. A partition has
 * only part of its card, so it is left with no rate for its memory or its links.
 */
static void describe_from_kfd(struct xb_gpu_set *set)
{
    int agents[XB_MAX_GPUS] = {0};
    bool divided[XB_MAX_GPUS] = {false};

    for (int g = 0; g < set->count; g++) {
        agents[g] = kfd_agent_at(set->gpus[g].pci_address);
        divided[g] = is_partition(set, &set->gpus[g]);
        if (divided[g])
            set->gpus[g].memory_beats = 0;
    }
    for (int g = 0; g < set->count; g++)
        if (agents[g] != NO_AGENT)
            read_links(set, agents, divided, g);
}

/* The index of the node of kernel id `id`, or -1 if it has no memory that the process may use. */
static int memory_index(const struct xb_machine *machine, int id)
{
    for (int i = 0; i < machine->node_count; i++)
        if (machine->nodes[i].id == id && machine->nodes[i].memory_bytes > 0)
            return i;
    return -1;
}

/* This reads the kernel's distances, since the machine may not list node `id` at all. */
int xb_machine_nearest_memory(const struct xb_machine *machine, int id)
{
    if (memory_index(machine, id) >= 0)
        return memory_index(machine, id);

    const struct xb_path folder = xb_sysfs_node(xb_sysfs_root(), id);
    hwloc_bitmap_t online = hwloc_bitmap_alloc();
    struct xb_text row = {0};
    long least = LONG_MAX;
    int nearest = -1;

    if (online && xb_sysfs_set(folder.text, "../online", NULL, online) &&
        xb_sysfs_read(folder.text, "distance", &row) && row.length > 0) {
        char *next = row.data;

        for (int to = hwloc_bitmap_first(online); to >= 0 && *next != '\0';
             to = hwloc_bitmap_next(online, to)) {
            const long distance = strtol(next, &next, 10);
            const int index = memory_index(machine, to);

            if (index >= 0 && distance < least) {
                least = distance;
                nearest = index;
            }
        }
    }
    xb_text_free(&row);
    hwloc_bitmap_free(online);
    return nearest;
}

static int find_node(struct xb_machine *machine, int gpu, const char *folder)
{
    uint64_t id;

    if (!xb_sysfs_number(folder, "numa_node", NULL, &id)) {
        if (machine->node_count > 1 && machine->nodes[1].memory_bytes > 0)
            xb_note(&machine->notes,
                    "the kernel does not say which NUMA node is nearest GPU %d; node 0 is used",
                    gpu);
        return 0;
    }

    const int nearest = xb_machine_nearest_memory(machine, (int)id);
    const int node = XB_GREATER(nearest, 0);

    if (memory_index(machine, (int)id) < 0)
        xb_note(&machine->notes,
                "GPU %d is attached to the NUMA node with kernel id %d, which has no memory that "
                "this process may use; node %d stands in for it",
                gpu, (int)id, node);
    return node;
}

/* Attaches simulated GPUs to nodes as in a server: the first GPUs to the first node. */
static void spread_over_nodes(struct xb_machine *machine)
{
    const struct xb_gpu_set *set = &machine->gpus;
    const int nodes = xb_machine_memory_nodes(machine);
    int physical_count = 1;

    for (int i = 0; i < set->count; i++)
        physical_count = XB_GREATER(physical_count, set->gpus[i].physical + 1);
    for (int i = 0; i < set->count; i++)
        machine->gpu_node[i] = set->gpus[i].physical * nodes / physical_count;
}

static void add_simulated_missing_gpus(struct xb_machine *machine)
{
    const struct xb_gpu_set *set = &machine->gpus;

    for (int i = 0; i < set->sim_lost_count && !set->mapped; i++) {
        struct xb_missing_gpu *missing = &machine->missing_gpus[machine->missing_gpu_count++];

        xb_format(missing->pci_address, sizeof missing->pci_address, "%s", set->sim_lost[i]);
        xb_format(missing->reason, sizeof missing->reason,
                  "the simulated runtime does not offer it");
    }
}

void xb_machine_add_gpus(struct xb_machine *machine, const struct xb_gpu_set *gpus)
{
    machine->gpus = *gpus;
    if (gpus->count > 0)
        machine->no_gpu_reason = NULL;
    if (gpus->simulated) {
        spread_over_nodes(machine);
        add_simulated_missing_gpus(machine);
        return;
    }
    for (int i = 0; i < gpus->count; i++) {
        struct xb_gpu *gpu = &machine->gpus.gpus[i];

        machine->gpu_node[i] = find_node(machine, i, xb_pci_folder(gpu->pci_address).text);
        xb_pcie_describe(gpu);
    }
    if (xb_vendor_has(gpus->backend, XB_VENDOR_HAS_KFD))
        describe_from_kfd(&machine->gpus);
}
