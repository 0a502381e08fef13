/* The tables of the machine: its ranks, nodes, GPUs, NICs and links, and a peer check's pairs. */
#include "machine/fabric.h"
#include "machine/peaks.h"
#include "report/tables/tables.h"

static const char *or_dash(const char *text)
{
    return text[0] ? text : "-";
}

static struct xb_number_text size_words(uint64_t bytes)
{
    return bytes > 0 ? xb_size_words(bytes) : (struct xb_number_text){"-"};
}

static struct xb_number_text pcie_words(int generation, int lanes)
{
    struct xb_number_text words = {"-"};

    if (generation > 0 && lanes > 0)
        xb_format(words.text, sizeof words.text, "gen%d x%d", generation, lanes);
    return words;
}

/* Starts a square table, whose columns are numbered from 0 after the prefix. */
static struct xb_table start_matrix(const char *title, const char *corner, const char *prefix,
                                    int size)
{
    struct xb_table table = xb_table_start(title, &(struct xb_column){corner, XB_RIGHT, 0}, 1);

    for (int c = 0; c < size; c++) {
        char label[16];

        xb_format(label, sizeof label, "%s%d", prefix, c);
        xb_table_add_columns(&table, &(struct xb_column){label, XB_RIGHT, 0}, 1);
    }
    return table;
}

static void start_numbered_row(struct xb_table *table, int number)
{
    xb_table_row(table);
    xb_table_cell(table, "%d", number);
}

struct xb_table xb_rank_table(const struct xb_machine *machine)
{
    static const struct xb_column columns[] = {
        {"Ranks", XB_LEFT, 0}, {"Host", XB_LEFT, 0},  {"Nodes", XB_RIGHT, 0},
        {"GPUs", XB_RIGHT, 0}, {"NICs", XB_RIGHT, 0}, {"Hardware", XB_LEFT, 0},
    };
    struct xb_table table = xb_table_start("Ranks, of which the other tables describe the first",
                                           columns, XB_COUNT(columns));

    for (int first = 0; first < machine->rank_count;) {
        const struct xb_rank *rank = &machine->ranks[first];
        const int last = xb_last_rank_alike(machine, first, true);

        xb_table_row(&table);
        xb_table_cell(&table, "%s", xb_rank_span_name(first, last).text);
        xb_table_cell(&table, "%s", or_dash(rank->host));
        xb_table_cell(&table, "%d", rank->node_count);
        xb_table_cell(&table, "%d", rank->gpu_count);
        xb_table_cell(&table, "%d", rank->nic_count);
        xb_table_cell(&table, "%s", or_dash(rank->hardware));
        first = last + 1;
    }
    return table;
}

struct xb_table xb_node_table(const struct xb_machine *machine)
{
    static const struct xb_column columns[] = {
        {"Node", XB_RIGHT, 0},   {"Kernel id", XB_RIGHT, 0}, {"Cores", XB_RIGHT, 0},
        {"Memory", XB_RIGHT, 0}, {"Cache", XB_RIGHT, 0},     {"Nearest GPUs", XB_LEFT, 0},
        {"CPUs", XB_LEFT, 0},
    };
    struct xb_table table = xb_table_start("NUMA nodes", columns, XB_COUNT(columns));

    for (int n = 0; n < machine->node_count; n++) {
        const struct xb_node *node = &machine->nodes[n];

        start_numbered_row(&table, n);
        xb_table_cell(&table, "%d", node->id);
        xb_table_cell(&table, "%d", node->core_count);
        xb_table_cell(&table, "%s", size_words(node->memory_bytes).text);
        xb_table_cell(&table, "%s", size_words(xb_node_cache_bytes(node)).text);
        xb_table_cell(&table, "%s", or_dash(xb_gpus_of_node(machine, n, &table.arena)));
        xb_table_cell(&table, "%s", or_dash(xb_cpus_of_node(node, &table.arena)));
    }
    return table;
}

struct xb_table xb_distance_table(const struct xb_machine *machine)
{
    if (machine->node_count < 2 || !machine->nodes[0].distances)
        return (struct xb_table){0};

    struct xb_table table =
        start_matrix("Distances between nodes", "Node", "", machine->node_count);

    for (int from = 0; from < machine->node_count; from++) {
        start_numbered_row(&table, from);
        for (int to = 0; to < machine->node_count; to++) {
            if (machine->nodes[from].distances)
                xb_table_cell(&table, "%d", machine->nodes[from].distances[to]);
            else
                xb_table_cell(&table, "-");
        }
    }
    return table;
}

enum {
    INDEX,
    PHYSICAL,
    NAME,
    ARCHITECTURE,
    PCI,
    UNITS,
    MEMORY,
    NODE,
    PCIE,
    MEMORY_PEAK,
    HOST_PEAK
};

static void add_gpu(struct xb_table *table, const struct xb_machine *machine, int index,
                    enum xb_table_format format)
{
    const struct xb_gpu *gpu = &machine->gpus.gpus[index];
    const bool is_html = format == XB_FOR_HTML;

    xb_table_row(table);
    if (is_html && machine->gpus.mapped)
        xb_table_put(table, INDEX, "%d (on physical %d)", index, gpu->physical);
    else
        xb_table_put(table, INDEX, "%d", index);
    xb_table_put(table, PHYSICAL, "%d", gpu->physical);
    xb_table_put(table, NAME, "%s", is_html ? gpu->name : or_dash(gpu->name));
    xb_table_put(table, ARCHITECTURE, "%s", or_dash(gpu->architecture));
    xb_table_put(table, PCI, "%s", is_html ? gpu->pci_address : or_dash(gpu->pci_address));
    xb_table_put(table, UNITS, "%d", gpu->compute_units);
    xb_table_put(table, MEMORY, "%s",
                 (is_html ? xb_size_words : size_words)(gpu->memory_bytes).text);
    xb_table_put(table, NODE, "%d", machine->gpu_node[index]);
    xb_table_put(table, PCIE, "%s", pcie_words(gpu->pcie_generation, gpu->pcie_lanes).text);
    xb_table_put(table, MEMORY_PEAK, "%s", xb_rate_words(xb_gpu_memory_peak(gpu)).text);
    xb_table_put(table, HOST_PEAK, "%s", xb_rate_words(xb_host_link_peak(gpu)).text);
}

struct xb_table xb_gpu_table(const struct xb_machine *machine, enum xb_table_format format)
{
    static const struct xb_keyed_column in_text[] = {
        {INDEX, {"GPU", XB_RIGHT, 0}},      {PHYSICAL, {"Physical", XB_RIGHT, 0}},
        {NAME, {"Name", XB_LEFT, 0}},       {ARCHITECTURE, {"Architecture", XB_LEFT, 0}},
        {PCI, {"PCI address", XB_LEFT, 0}}, {UNITS, {"SMs/CUs", XB_RIGHT, 0}},
        {MEMORY, {"Memory", XB_RIGHT, 0}},  {NODE, {"Node", XB_RIGHT, 0}},
        {PCIE, {"PCIe", XB_LEFT, 0}}};
    static const struct xb_keyed_column in_html[] = {{INDEX, {"GPU", XB_LEFT, 0}},
                                                     {NAME, {"Name", XB_LEFT, 0}},
                                                     {PCI, {"PCI address", XB_LEFT, 0}},
                                                     {NODE, {"Node", XB_RIGHT, 0}},
                                                     {MEMORY, {"Memory", XB_RIGHT, 0}},
                                                     {MEMORY_PEAK, {"Memory peak", XB_RIGHT, 0}},
                                                     {HOST_PEAK, {"Host link peak", XB_RIGHT, 0}}};
    struct xb_table table = {.title = "GPUs"};

    if (format == XB_FOR_HTML)
        xb_table_add_keyed_columns(&table, in_html, XB_COUNT(in_html), 0);
    else
        xb_table_add_keyed_columns(&table, in_text, XB_COUNT(in_text),
                                   machine->gpus.mapped ? 0 : 1u << PHYSICAL);
    for (int g = 0; g < machine->gpus.count; g++)
        add_gpu(&table, machine, g, format);
    return table;
}

struct xb_table xb_peak_table(const struct xb_machine *machine)
{
    static const struct xb_column columns[] = {
        {"GPU", XB_RIGHT, 0},       {"Memory", XB_RIGHT, 0},       {"To host", XB_RIGHT, 0},
        {"To a peer", XB_RIGHT, 0}, {"Narrowest hop", XB_LEFT, 0}, {"Root port", XB_LEFT, 0},
    };
    const struct xb_gpu_set *set = &machine->gpus;
    struct xb_table table =
        xb_table_start("Nominal peaks in GB/s, each way for links", columns, XB_COUNT(columns));

    for (int g = 0; g < set->count; g++) {
        const struct xb_gpu *gpu = &set->gpus[g];
        double least = NAN;
        double most = NAN;

        for (int peer = 0; peer < set->count; peer++) {
            least = fmin(least, xb_peer_peak(set, g, peer));
            most = fmax(most, xb_peer_peak(set, g, peer));
        }
        start_numbered_row(&table, g);
        xb_table_cell(&table, "%s", xb_whole_words(xb_gpu_memory_peak(gpu)).text);
        xb_table_cell(&table, "%s", xb_whole_words(xb_host_link_peak(gpu)).text);
        if (least < most)
            xb_table_cell(&table, "%.0f-%.0f", least, most);
        else
            xb_table_cell(&table, "%s", xb_whole_words(most).text);
        xb_table_cell(&table, "%s", pcie_words(gpu->upstream.generation, gpu->upstream.lanes).text);
        xb_table_cell(&table, "%s", or_dash(gpu->uplink));
    }
    return table;
}

struct xb_table xb_nic_table(const struct xb_machine *machine)
{
    static const struct xb_column columns[] = {
        {"NIC", XB_RIGHT, 0},   {"Name", XB_LEFT, 0},  {"PCI address", XB_LEFT, 0},
        {"Node", XB_RIGHT, 0},  {"GB/s", XB_RIGHT, 0}, {"Nearest to GPUs", XB_LEFT, 0},
        {"Fabric", XB_LEFT, 0},
    };
    struct xb_table table = xb_table_start("RDMA NICs", columns, XB_COUNT(columns));

    for (int n = 0; n < machine->nic_count; n++) {
        const struct xb_nic *nic = &machine->nics[n];

        start_numbered_row(&table, n);
        xb_table_cell(&table, "%s", or_dash(nic->name));
        xb_table_cell(&table, "%s", or_dash(nic->pci_address));
        xb_table_cell(&table, "%d", nic->node);
        xb_table_cell(&table, "%s", xb_rate_words(xb_known(nic->port.gb_per_s)).text);
        xb_table_cell(&table, "%s", or_dash(xb_gpus_of_nic(machine, n, &table.arena)));
        xb_table_cell(&table, "%s", or_dash(xb_fabric_words(&nic->port.fabric).text));
    }
    return table;
}

struct xb_table xb_unused_nic_table(const struct xb_machine *machine)
{
    static const struct xb_column columns[] = {{"NIC", XB_RIGHT, 0}, {"Reason", XB_LEFT, 0}};
    struct xb_table table =
        xb_table_start("NICs that presets leave out", columns, XB_COUNT(columns));

    for (int n = 0; n < machine->nic_count; n++) {
        const struct xb_nic *nic = &machine->nics[n];

        if (nic->port.use == XB_NIC_DATA)
            continue;
        start_numbered_row(&table, n);
        xb_table_cell(&table, "%s %s%s%s", nic->name, xb_nic_use_words(nic->port.use),
                      nic->problem[0] ? ": " : "", nic->problem);
    }
    return table;
}

struct xb_table xb_lost_gpu_table(const struct xb_machine *machine)
{
    static const struct xb_column columns[] = {{"PCI address", XB_LEFT, 0}, {"Reason", XB_LEFT, 0}};
    struct xb_table table =
        xb_table_start("Lost GPUs: on the bus, but unusable", columns, XB_COUNT(columns));

    for (int g = 0; g < machine->missing_gpu_count; g++) {
        xb_table_row(&table);
        xb_table_cell(&table, "%s", or_dash(machine->missing_gpus[g].pci_address));
        xb_table_cell(&table, "%s", or_dash(machine->missing_gpus[g].reason));
    }
    return table;
}

static void print_link(struct xb_text *text, const struct xb_link *link)
{
    xb_text_printf(text, "%s%s", link->peer_access ? "" : "(", xb_link_kind_name(link->kind));
    if (link->count > 1)
        xb_text_printf(text, "*%u", link->count);
    if (link->hops > 1)
        xb_text_printf(text, "/%u", link->hops);
    xb_text_printf(text, "%s", link->peer_access ? "" : ")");
}

struct xb_table xb_link_table(const struct xb_machine *machine)
{
    const struct xb_gpu_set *set = &machine->gpus;

    if (set->count < 2)
        return (struct xb_table){0};

    struct xb_table table =
        start_matrix("Links and peer access, from each row's GPU", "GPU", "", set->count);

    table.legend = "  *N: parallel links.  /N: hops.  In brackets: no peer access.\n";
    for (int from = 0; from < set->count; from++) {
        start_numbered_row(&table, from);
        for (int to = 0; to < set->count; to++) {
            struct xb_text link = {0};

            if (from != to)
                print_link(&link, &set->links[from][to]);
            xb_table_cell(&table, "%s", xb_keep_text(&link, "-", &table.arena));
        }
    }
    return table;
}

enum pair_mark { DIRECT, STAGED, WRONG, FAILED, UNKNOWN, MARKS };

static const struct {
    const char *word;
    const char *meaning;
} marks[MARKS] = {
    [DIRECT] = {"direct", "a kernel read and wrote the peer's memory"},
    [STAGED] = {"staged", "there is no peer access, and copies arrive through the host"},
    [WRONG] = {"WRONG", "the wrong bytes arrived"},
    [FAILED] = {"FAILED", "a call did not do what it should"},
    [UNKNOWN] = {"?", "not checked"},
};

static enum pair_mark mark_of(const struct xb_peer_result *pair)
{
    if (pair->outcome == XB_OUTCOME_FAILED)
        return pair->verdict == XB_WRONG ? WRONG : FAILED;
    if (pair->outcome != XB_OUTCOME_OK)
        return UNKNOWN;
    return pair->path == XB_PATH_DIRECT ? DIRECT : STAGED;
}

static const char *explain_marks(struct xb_table *table, const struct xb_result *result)
{
    bool used[MARKS] = {false};
    struct xb_text legend = {0};

    for (size_t p = 0; p < result->peer_count; p++)
        used[mark_of(&result->peers[p])] = true;
    for (size_t m = 0; m < MARKS; m++)
        if (used[m])
            xb_text_printf(&legend, "  %s: %s.\n", marks[m].word, marks[m].meaning);
    return xb_keep_text(&legend, NULL, &table->arena);
}

static void add_pair(struct xb_table *table, const struct xb_peer_result *pair, bool is_html)
{
    const char *word = marks[mark_of(pair)].word;

    if (is_html)
        word = pair->outcome == XB_OUTCOME_OK ? xb_peer_path_name(pair->path)
                                              : xb_outcome_name(pair->outcome);

    struct xb_table_cell *cell = xb_table_cell(table, "%s", word ? word : "");

    cell->status = pair->outcome == XB_OUTCOME_FAILED ? "fail" : "";
    cell->tooltip = pair->reason ? pair->reason : "";
}

struct xb_table xb_peer_table(const struct xb_result *result, enum xb_table_format format)
{
    if (result->peer_count == 0)
        return (struct xb_table){0};

    const struct xb_peer_result *pair = result->peers;
    const struct xb_peer_result *end = pair + result->peer_count;
    const bool is_html = format == XB_FOR_HTML;
    const char *prefix = is_html ? "G" : "";
    /* HTML shows every GPU of the machine, and text only those that were checked. */
    const int gpus = is_html ? result->machine->gpus.count : end[-1].from + 1;
    struct xb_table table = start_matrix(NULL, is_html ? "From \\ To" : "GPU", prefix, gpus);

    table.title = xb_arena_printf(&table.arena, "Peer access%s%s, from each row's GPU",
                                  result->machine->rank_count > 0 ? " on rank 0" : "",
                                  xb_simulation_mark(result));
    table.legend = explain_marks(&table, result);
    for (int from = 0; from < gpus; from++) {
        xb_table_row(&table);
        xb_table_cell(&table, "%s%d", prefix, from);
        for (int to = 0; to < gpus; to++) {
            if (pair < end && pair->from == from && pair->to == to)
                add_pair(&table, pair++, is_html);
            else
                xb_table_cell(&table, "%s", is_html ? "" : "-");
        }
    }
    return table;
}
