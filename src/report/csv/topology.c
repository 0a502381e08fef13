/* The machine in CSV: a row for the host, and one for each node, GPU, link, NIC, path and rank. */
#include "machine/fabric.h"
#include "machine/peaks.h"
#include "report/common/words.h"
#include "report/csv/csv.h"

#define NO_INDEX (-1)

/* What a row describes. Whatever does not apply is NULL, and leaves its cells empty. */
struct row {
    const char *level; /* NULL for the header */
    int index;
    const char *name;
    const char *pci_address;
    const struct xb_server *server;
    const struct xb_node *node;
    const struct xb_gpu *gpu;
    const struct xb_nic *nic;
    const struct xb_storage *storage;
    const struct xb_link *link; /* from GPU `index` to GPU `peer` */
    int peer;
    int rank;
    const char *reason;
    const struct xb_notes *notes;
};

static void write_node(struct xb_csv *csv, const struct xb_machine *machine, struct row row)
{
    const struct xb_node *node = row.node;
    struct xb_arena *arena = &csv->sink->arena;
    const char *gpus = row.nic ? xb_gpus_of_nic(machine, row.index, arena) : NULL;
    struct xb_text distances = {0};

    for (int n = 0; node && node->distances && n < machine->node_count; n++)
        xb_text_printf(&distances, "%s%d", n > 0 ? " " : "", node->distances[n]);
    xb_csv_number(csv, "kernel_id", node ? (double)node->id : NAN);
    xb_csv_number(csv, "cores", node ? (double)node->core_count : NAN);
    xb_csv_text(csv, "cpus", node ? xb_cpus_of_node(node, arena) : NULL);
    xb_csv_built(csv, "distances", &distances);
    xb_csv_text(csv, "nearest_gpus", node ? xb_gpus_of_node(machine, row.index, arena) : gpus);
}

static void write_reading(struct xb_csv *csv, const char *column, struct xb_reading reading)
{
    xb_csv_number(csv, column, reading.is_known ? (double)reading.value : NAN);
}

static void write_card(struct xb_csv *csv, const struct xb_gpu *gpu)
{
    write_reading(csv, "vendor_index", gpu->identity.index);
    xb_csv_text(csv, "uuid", gpu->identity.uuid);
    xb_csv_text(csv, "serial", gpu->identity.serial);
    write_reading(csv, "module_id", gpu->identity.module_id);
    xb_csv_text(csv, "vbios", gpu->identity.vbios);
    write_reading(csv, "links_present", gpu->ports.present);
    write_reading(csv, "links_active", gpu->ports.active);
}

static void write_server(struct xb_csv *csv, const struct xb_server *server)
{
    xb_csv_text(csv, "server_vendor", server->vendor);
    xb_csv_text(csv, "server_model", server->model);
    xb_csv_text(csv, "server_serial", server->serial);
    xb_csv_text(csv, "bios", server->bios);
    xb_csv_truth(csv, "virtual", server->is_virtual.is_known, xb_is_set(server->is_virtual));
}

static void write_row(struct xb_sink *sink, const struct xb_result *result, struct row row)
{
    static const struct xb_gpu no_gpu;
    static const struct xb_server no_server;
    const struct xb_machine *machine = result->machine;
    const struct xb_node *node = row.node;
    const struct xb_link *link = row.link;
    const struct xb_gpu *gpu = row.gpu ? row.gpu : &no_gpu;
    const double gpu_node = row.gpu ? (double)machine->gpu_node[row.index] : NAN;
    const double link_peak = link ? xb_peer_peak(&machine->gpus, row.index, row.peer) : NAN;
    struct xb_csv csv = {.sink = sink, .header = !row.level};

    xb_csv_text(&csv, "level", row.level);
    xb_csv_number(&csv, "index", row.index == NO_INDEX ? NAN : (double)row.index);
    xb_csv_text(&csv, "name", row.name);
    xb_csv_number(&csv, "memory_bytes",
                  node ? (double)node->memory_bytes : xb_known((double)gpu->memory_bytes));
    xb_csv_number(&csv, "cache_bytes",
                  xb_known((double)(node ? xb_node_cache_bytes(node) : gpu->cache_bytes)));
    write_node(&csv, machine, row);
    xb_csv_number(&csv, "physical", row.gpu ? (double)gpu->physical : NAN);
    xb_csv_text(&csv, "architecture", gpu->architecture);
    xb_csv_text(&csv, "pci_address", row.pci_address);
    xb_csv_number(&csv, "compute_units", xb_known(gpu->compute_units));
    xb_csv_number(&csv, "nearest_node", row.nic ? row.nic->node : gpu_node);
    xb_csv_number(&csv, "pcie_generation", xb_known(gpu->pcie_generation));
    xb_csv_number(&csv, "pcie_lanes", xb_known(gpu->pcie_lanes));
    xb_csv_text(&csv, "uplink", gpu->uplink);
    xb_csv_number(&csv, "memory_peak_gb_per_s", xb_gpu_memory_peak(gpu));
    xb_csv_number(&csv, "host_peak_gb_per_s", xb_host_link_peak(gpu));
    xb_csv_number(&csv, "peer", link ? (double)row.peer : NAN);
    xb_csv_text(&csv, "link", link ? xb_link_kind_name(link->kind) : NULL);
    xb_csv_number(&csv, "hops", link ? xb_known(link->hops) : NAN);
    xb_csv_number(&csv, "link_count", link ? xb_known(link->count) : NAN);
    xb_csv_truth(&csv, "peer_access", link != NULL, link && link->peer_access);
    xb_csv_number(&csv, "peak_gb_per_s", row.nic ? xb_known(row.nic->port.gb_per_s) : link_peak);
    xb_csv_common_columns(&csv, result, row.rank, row.reason, row.notes);
    write_card(&csv, gpu);
    write_server(&csv, row.server ? row.server : &no_server);
    if (xb_has_storage(machine))
        xb_csv_storage_path(&csv, row.storage);
    xb_sink_put(sink, "\n");
}

void xb_csv_topology(struct xb_sink *sink, const struct xb_result *result)
{
    const struct xb_machine *machine = result->machine;
    const struct xb_gpu *gpus = machine->gpus.gpus;
    const struct xb_missing_gpu *lost = machine->missing_gpus;
    const struct xb_nic *nics = machine->nics;

    write_row(sink, result, (struct row){0});
    write_row(sink, result,
              (struct row){"machine", NO_INDEX, machine->cpu_model, .server = &machine->server,
                           .reason = machine->no_gpu_reason, .notes = &result->notes});
    for (int n = 0; n < machine->node_count; n++)
        write_row(sink, result, (struct row){"node", n, .node = &machine->nodes[n]});
    for (int g = 0; g < machine->gpus.count; g++)
        write_row(sink, result,
                  (struct row){"gpu", g, gpus[g].name, gpus[g].pci_address, .gpu = &gpus[g]});
    for (int g = 0; g < machine->gpus.count; g++)
        for (int to = 0; to < machine->gpus.count; to++)
            if (g != to)
                write_row(sink, result,
                          (struct row){"link", g, .link = &machine->gpus.links[g][to], .peer = to});
    for (int g = 0; g < machine->missing_gpu_count; g++)
        write_row(sink, result,
                  (struct row){"lost_gpu", NO_INDEX, .pci_address = lost[g].pci_address,
                               .reason = lost[g].reason});
    for (int n = 0; n < machine->nic_count; n++)
        write_row(sink, result,
                  (struct row){"nic", n, nics[n].name, nics[n].pci_address, .nic = &nics[n],
                               .reason = xb_nic_use_words(nics[n].port.use)});
    for (int s = 0; s < machine->storage_count; s++)
        write_row(sink, result,
                  (struct row){"storage", s, .storage = &machine->storage[s],
                               .reason = machine->storage[s].problem});
    for (int r = 0; r < machine->rank_count; r++)
        write_row(sink, result, (struct row){"rank", r, machine->ranks[r].hardware, .rank = r});
}
