/* The machine in CSV: a row for the host, and one for each node, GPU, link, NIC and rank. */
#include <string.h>

#include "analysis/peaks.h"
#include "report/common/words.h"
#include "report/csv/csv.h"

enum level { HEADER, MACHINE, NODE, GPU, LINK, LOST_GPU, NIC, RANK };

static void write_node(struct xb_csv *csv, const struct xb_machine *machine, int index,
                       enum level level)
{
    const struct xb_node *node = level == NODE ? &machine->nodes[index] : NULL;
    struct xb_text cpus = {0};
    struct xb_text distances = {0};
    struct xb_text gpus = {0};

    if (level == NIC)
        xb_print_gpus_of_nic(&gpus, machine, index);
    if (node) {
        xb_print_node_cpus(&cpus, node);
        xb_print_nearest_gpus(&gpus, machine, index);
        for (int n = 0; node->distances && n < machine->node_count; n++)
            xb_text_printf(&distances, "%s%d", n > 0 ? " " : "", node->distances[n]);
    }
    xb_csv_number(csv, "kernel_id", node ? (double)node->id : NAN);
    xb_csv_number(csv, "cores", node ? (double)node->core_count : NAN);
    xb_csv_built(csv, "cpus", &cpus);
    xb_csv_built(csv, "distances", &distances);
    xb_csv_built(csv, "nearest_gpus", &gpus);
}

static void write_gpu(struct xb_csv *csv, const struct xb_gpu *gpu, double nearest_node)
{
    xb_csv_text(csv, "architecture", gpu->architecture);
    xb_csv_text(csv, "pci_address", gpu->pci_address);
    xb_csv_number(csv, "compute_units", xb_known(gpu->compute_units));
    xb_csv_number(csv, "nearest_node", nearest_node);
    xb_csv_number(csv, "pcie_generation", xb_known(gpu->pcie_generation));
    xb_csv_number(csv, "pcie_lanes", xb_known(gpu->pcie_lanes));
    xb_csv_text(csv, "uplink", gpu->uplink);
    xb_csv_number(csv, "memory_peak_gb_per_s", xb_gpu_memory_peak(gpu));
    xb_csv_number(csv, "host_peak_gb_per_s", xb_host_link_peak(gpu));
}

static void write_link(struct xb_csv *csv, const struct xb_link *link, int peer)
{
    xb_csv_number(csv, "peer", link ? (double)peer : NAN);
    xb_csv_text(csv, "link", link ? xb_link_kind_name(link->kind) : NULL);
    xb_csv_number(csv, "hops", link ? xb_known(link->hops) : NAN);
    xb_csv_number(csv, "link_count", link ? xb_known(link->count) : NAN);
    xb_csv_truth(csv, "peer_access", link != NULL, link && link->peer_access);
}

static const char *name_of(const struct xb_machine *machine, enum level level, int index)
{
    if (level == GPU)
        return machine->gpus.gpus[index].name;
    if (level == NIC)
        return machine->nics[index].name;
    if (level == RANK)
        return machine->ranks[index].hardware;
    return level == MACHINE ? machine->cpu_model : NULL;
}

static double nearest_node_of(const struct xb_machine *machine, enum level level, int index)
{
    if (level == NIC)
        return machine->nics[index].node;
    return level == GPU ? (double)machine->gpu_node[index] : NAN;
}

static double peak_of(const struct xb_machine *machine, enum level level, int index, int peer)
{
    if (level == NIC)
        return xb_known(machine->nics[index].gb_per_s);
    return level == LINK ? xb_peer_peak(&machine->gpus, index, peer) : NAN;
}

static void write_row(struct xb_sink *sink, const struct xb_result *result, enum level level,
                      int index, int peer)
{
    static const char *const names[] = {
        [MACHINE] = "machine",   [NODE] = "node", [GPU] = "gpu",  [LINK] = "link",
        [LOST_GPU] = "lost_gpu", [NIC] = "nic",   [RANK] = "rank"};
    struct xb_gpu unknown = {0};
    const struct xb_machine *machine = result->machine;
    const struct xb_node *node = level == NODE ? &machine->nodes[index] : NULL;
    const struct xb_gpu *gpu = level == GPU ? &machine->gpus.gpus[index] : &unknown;
    struct xb_csv csv = {.sink = sink, .header = level == HEADER};

    if (level == LOST_GPU)
        memcpy(unknown.pci_address, machine->missing_gpus[index].pci_address,
               sizeof unknown.pci_address);
    if (level == NIC)
        memcpy(unknown.pci_address, machine->nics[index].pci_address, sizeof unknown.pci_address);
    xb_csv_text(&csv, "level", names[level]);
    xb_csv_number(&csv, "index", level == MACHINE || level == LOST_GPU ? NAN : (double)index);
    xb_csv_text(&csv, "name", name_of(machine, level, index));
    xb_csv_number(&csv, "memory_bytes",
                  node ? (double)node->memory_bytes : xb_known((double)gpu->memory_bytes));
    xb_csv_number(&csv, "cache_bytes",
                  xb_known((double)(node ? xb_node_cache_bytes(node) : gpu->cache_bytes)));
    write_node(&csv, machine, index, level);
    xb_csv_number(&csv, "physical", level == GPU ? (double)gpu->physical : NAN);
    write_gpu(&csv, gpu, nearest_node_of(machine, level, index));
    write_link(&csv, level == LINK ? &machine->gpus.links[index][peer] : NULL, peer);
    xb_csv_number(&csv, "peak_gb_per_s", peak_of(machine, level, index, peer));
    if (level == MACHINE)
        xb_csv_common_columns(&csv, result, 0, machine->no_gpu_reason, &result->notes);
    else
        xb_csv_common_columns(&csv, result, level == RANK ? index : 0,
                              level == LOST_GPU ? machine->missing_gpus[index].reason : NULL, NULL);
    xb_sink_put(sink, "\n");
}

void xb_csv_topology(struct xb_sink *sink, const struct xb_result *result)
{
    const int gpus = result->machine->gpus.count;

    write_row(sink, result, HEADER, 0, 0);
    write_row(sink, result, MACHINE, 0, 0);
    for (int n = 0; n < result->machine->node_count; n++)
        write_row(sink, result, NODE, n, 0);
    for (int g = 0; g < gpus; g++)
        write_row(sink, result, GPU, g, 0);
    for (int from = 0; from < gpus; from++)
        for (int to = 0; to < gpus; to++)
            if (from != to)
                write_row(sink, result, LINK, from, to);
    for (int g = 0; g < result->machine->missing_gpu_count; g++)
        write_row(sink, result, LOST_GPU, g, 0);
    for (int n = 0; n < result->machine->nic_count; n++)
        write_row(sink, result, NIC, n, 0);
    for (int r = 0; r < result->machine->rank_count; r++)
        write_row(sink, result, RANK, r, 0);
}
