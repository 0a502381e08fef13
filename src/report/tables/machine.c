/* The machine as text: its nodes and their distances, its GPUs and their links. */
#include "analysis/peaks.h"
#include "report/common/figures.h"
#include "report/common/words.h"
#include "report/text/text.h"

static void add_text(struct xb_table *table, const char *text)
{
    xb_table_cell(table, "%s", text[0] ? text : "-");
}

static void add_size(struct xb_table *table, uint64_t bytes)
{
    add_text(table, bytes > 0 ? xb_size_words(bytes).text : "");
}

/* Frees the text. */
static void add_built(struct xb_table *table, struct xb_text *text)
{
    add_text(table, xb_text_string(text));
    xb_sink_release(table->sink, text);
}

static void write_nodes(struct xb_table table, const struct xb_machine *machine)
{
    static const struct xb_column columns[] = {
        {"Node", XB_RIGHT, 0},   {"Kernel id", XB_RIGHT, 0}, {"Cores", XB_RIGHT, 0},
        {"Memory", XB_RIGHT, 0}, {"Cache", XB_RIGHT, 0},     {"Nearest GPUs", XB_LEFT, 0},
        {"CPUs", XB_LEFT, 0},
    };

    xb_sink_put(table.sink, "\nNUMA nodes\n");
    xb_table_add_columns(&table, columns, XB_COUNT(columns));
    for (int n = 0; n < machine->node_count; n++) {
        const struct xb_node *node = &machine->nodes[n];
        struct xb_text list = {0};

        xb_table_row(&table);
        xb_table_cell(&table, "%d", n);
        xb_table_cell(&table, "%d", node->id);
        xb_table_cell(&table, "%d", node->core_count);
        add_size(&table, node->memory_bytes);
        add_size(&table, xb_node_cache_bytes(node));
        xb_print_nearest_gpus(&list, machine, n);
        add_built(&table, &list);
        xb_print_node_cpus(&list, node);
        add_built(&table, &list);
    }
    xb_table_finish(&table);
}

static void add_distance(struct xb_table *table, const void *subject, int from, int to)
{
    const struct xb_machine *machine = subject;

    if (machine->nodes[from].distances)
        xb_table_cell(table, "%d", machine->nodes[from].distances[to]);
    else
        add_text(table, "");
}

static void add_pcie(struct xb_table *table, struct xb_pcie pcie)
{
    if (pcie.generation > 0 && pcie.lanes > 0)
        xb_table_cell(table, "gen%d x%d", pcie.generation, pcie.lanes);
    else
        add_text(table, "");
}

static void add_gpu(struct xb_table *table, const struct xb_machine *machine, int index)
{
    const struct xb_gpu *gpu = &machine->gpus.gpus[index];

    xb_table_row(table);
    xb_table_cell(table, "%d", index);
    if (machine->gpus.mapped)
        xb_table_cell(table, "%d", gpu->physical);
    add_text(table, gpu->name);
    add_text(table, gpu->architecture);
    add_text(table, gpu->pci_address);
    xb_table_cell(table, "%d", gpu->compute_units);
    add_size(table, gpu->memory_bytes);
    xb_table_cell(table, "%d", machine->gpu_node[index]);
    add_pcie(table, (struct xb_pcie){gpu->pcie_generation, gpu->pcie_lanes});
}

static void write_gpus(struct xb_table table, const struct xb_machine *machine)
{
    static const struct xb_column numbers[] = {{"GPU", XB_RIGHT, 0}, {"Physical", XB_RIGHT, 0}};
    static const struct xb_column columns[] = {
        {"Name", XB_LEFT, 0},     {"Architecture", XB_LEFT, 0}, {"PCI address", XB_LEFT, 0},
        {"SMs/CUs", XB_RIGHT, 0}, {"Memory", XB_RIGHT, 0},      {"Node", XB_RIGHT, 0},
        {"PCIe", XB_LEFT, 0},
    };

    xb_sink_put(table.sink, "\nGPUs\n");
    xb_table_add_columns(&table, numbers, machine->gpus.mapped ? 2 : 1);
    xb_table_add_columns(&table, columns, XB_COUNT(columns));
    for (int g = 0; g < machine->gpus.count; g++)
        add_gpu(&table, machine, g);
    xb_table_finish(&table);
}

static void add_link(struct xb_table *table, const void *subject, int from, int to)
{
    const struct xb_machine *machine = subject;
    const struct xb_link *link = &machine->gpus.links[from][to];
    struct xb_text words = {0};

    if (from != to) {
        xb_text_printf(&words, "%s%s", link->peer_access ? "" : "(", xb_link_kind_name(link->kind));
        if (link->count > 1)
            xb_text_printf(&words, "*%u", link->count);
        if (link->hops > 1)
            xb_text_printf(&words, "/%u", link->hops);
        xb_text_printf(&words, "%s", link->peer_access ? "" : ")");
    }
    add_built(table, &words);
}

static void add_peak(struct xb_table *table, double peak)
{
    if (isnan(peak))
        add_text(table, "");
    else
        xb_table_cell(table, "%.0f", peak);
}

/* The least and the most, if its peers differ. */
static void add_peer_peaks(struct xb_table *table, const struct xb_gpu_set *set, int from)
{
    double least = NAN;
    double most = NAN;

    for (int to = 0; to < set->count; to++) {
        least = fmin(least, xb_peer_peak(set, from, to));
        most = fmax(most, xb_peer_peak(set, from, to));
    }
    if (least < most)
        xb_table_cell(table, "%.0f-%.0f", least, most);
    else
        add_peak(table, most);
}

static void write_peaks(struct xb_table table, const struct xb_gpu_set *set)
{
    static const struct xb_column columns[] = {
        {"GPU", XB_RIGHT, 0},       {"Memory", XB_RIGHT, 0},       {"To host", XB_RIGHT, 0},
        {"To a peer", XB_RIGHT, 0}, {"Narrowest hop", XB_LEFT, 0}, {"Root port", XB_LEFT, 0},
    };

    xb_sink_put(table.sink, "\nNominal peaks in GB/s, each way for links\n");
    xb_table_add_columns(&table, columns, XB_COUNT(columns));
    for (int g = 0; g < set->count; g++) {
        xb_table_row(&table);
        xb_table_cell(&table, "%d", g);
        add_peak(&table, xb_gpu_memory_peak(&set->gpus[g]));
        add_peak(&table, xb_host_link_peak(&set->gpus[g]));
        add_peer_peaks(&table, set, g);
        add_pcie(&table, set->gpus[g].upstream);
        add_text(&table, set->gpus[g].uplink);
    }
    xb_table_finish(&table);
}

static void write_lost_gpus(struct xb_table table, const struct xb_machine *machine)
{
    static const struct xb_column columns[] = {{"PCI address", XB_LEFT, 0}, {"Reason", XB_LEFT, 0}};

    xb_sink_put(table.sink, "\nLost GPUs: on the bus, but unusable\n");
    xb_table_add_columns(&table, columns, XB_COUNT(columns));
    for (int g = 0; g < machine->lost_gpu_count; g++) {
        xb_table_row(&table);
        add_text(&table, machine->lost_gpus[g].pci_address);
        add_text(&table, machine->lost_gpus[g].reason);
    }
    xb_table_finish(&table);
}

static void write_ranks(struct xb_table table, const struct xb_machine *machine)
{
    static const struct xb_column columns[] = {
        {"Ranks", XB_LEFT, 0}, {"Host", XB_LEFT, 0},  {"Nodes", XB_RIGHT, 0},
        {"GPUs", XB_RIGHT, 0}, {"NICs", XB_RIGHT, 0}, {"Hardware", XB_LEFT, 0},
    };

    xb_sink_put(table.sink, "\nRanks, of which the other tables describe the first\n");
    xb_table_add_columns(&table, columns, XB_COUNT(columns));
    for (int first = 0; first < machine->rank_count;) {
        const struct xb_rank *rank = &machine->ranks[first];
        const int last = xb_last_rank_alike(machine, first, true);

        xb_table_row(&table);
        add_text(&table, xb_rank_span_name(first, last).text);
        add_text(&table, rank->host);
        xb_table_cell(&table, "%d", rank->node_count);
        xb_table_cell(&table, "%d", rank->gpu_count);
        xb_table_cell(&table, "%d", rank->nic_count);
        add_text(&table, rank->hardware);
        first = last + 1;
    }
    xb_table_finish(&table);
}

static void write_nics(struct xb_table table, const struct xb_machine *machine)
{
    static const struct xb_column columns[] = {
        {"NIC", XB_RIGHT, 0},  {"Name", XB_LEFT, 0},  {"PCI address", XB_LEFT, 0},
        {"Node", XB_RIGHT, 0}, {"GB/s", XB_RIGHT, 0}, {"Nearest to GPUs", XB_LEFT, 0},
    };

    xb_sink_put(table.sink, "\nRDMA NICs\n");
    xb_table_add_columns(&table, columns, XB_COUNT(columns));
    for (int n = 0; n < machine->nic_count; n++) {
        const struct xb_nic *nic = &machine->nics[n];
        struct xb_text gpus = {0};

        xb_table_row(&table);
        xb_table_cell(&table, "%d", n);
        add_text(&table, nic->name);
        add_text(&table, nic->pci_address);
        xb_table_cell(&table, "%d", nic->node);
        add_text(&table, nic->gb_per_s > 0 ? xb_rate_words(nic->gb_per_s).text : "");
        xb_print_gpus_of_nic(&gpus, machine, n);
        add_built(&table, &gpus);
    }
    xb_table_finish(&table);
}

void xb_text_topology(struct xb_sink *sink, const struct xb_display *display,
                      const struct xb_machine *machine)
{
    const struct xb_table empty = {.sink = sink, .borders = display->show_borders};

    if (xb_has_ranks(machine))
        write_ranks(empty, machine);
    write_nodes(empty, machine);
    if (machine->node_count > 1 && machine->nodes[0].distances) {
        struct xb_table table = empty;

        xb_sink_put(sink, "\nDistances between nodes\n");
        xb_table_matrix(&table, "Node", machine->node_count, add_distance, machine);
    }
    if (machine->gpus.count > 0) {
        write_gpus(empty, machine);
        write_peaks(empty, &machine->gpus);
    }
    if (machine->nic_count > 0)
        write_nics(empty, machine);
    if (machine->lost_gpu_count > 0)
        write_lost_gpus(empty, machine);
    if (machine->gpus.count > 1) {
        struct xb_table table = empty;

        xb_sink_put(sink, "\nLinks and peer access, from each row's GPU\n");
        xb_table_matrix(&table, "GPU", machine->gpus.count, add_link, machine);
        xb_sink_put(sink, "  *N: parallel links.  /N: hops.  In brackets: no peer access.\n");
    }
}
