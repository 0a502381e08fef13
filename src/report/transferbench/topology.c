/* The topology of one host: its NUMA nodes, its NICs and the links between its GPUs. */
#include <arpa/inet.h>
#include <ctype.h>

#include "model/rdma.h"
#include "report/transferbench/layouts.h"

static char bar(const struct xb_tb *tb)
{
    return tb->csv ? ',' : '|';
}

/* A rule whose middle part is repeated for each device. */
static void write_rule(const struct xb_tb *tb, const char *start, const char *middle, int count,
                       const char *end)
{
    if (tb->csv)
        return;
    xb_sink_put(tb->sink, start);
    for (int c = 0; c < count; c++)
        xb_sink_put(tb->sink, middle);
    xb_sink_line(tb->sink, "%s", end);
}

static void write_nodes(const struct xb_tb *tb, const struct xb_machine *machine)
{
    xb_sink_print(tb->sink, "%12s%c", "", bar(tb));
    for (int n = 0; n < machine->node_count; n++)
        xb_sink_print(tb->sink, "NUMA %02d%c", n, bar(tb));
    xb_sink_line(tb->sink, " #Cpus %c Closest GPU(s)", bar(tb));
    write_rule(tb, "------------+", "-------+", machine->node_count + 1, "---------------");
    for (int n = 0; n < machine->node_count; n++) {
        const struct xb_node *node = &machine->nodes[n];

        xb_sink_print(tb->sink, "NUMA %02d (%02d)%c", n, node->id, bar(tb));
        for (int to = 0; to < machine->node_count; to++)
            xb_sink_print(
                tb->sink, " %s %c",
                xb_tb_figure(node->distances ? (double)node->distances[to] : NAN, 5, 0).text,
                bar(tb));
        xb_sink_print(tb->sink, " %5d %c", node->cpu_count, bar(tb));
        for (int g = 0; g < machine->gpus.count; g++)
            if (machine->gpu_node[g] == n)
                xb_sink_print(tb->sink, " %d", g);
        xb_sink_put(tb->sink, "\n");
    }
}

/* The kind and the hops, as in "XGMI-1". */
static struct xb_name link_name(const struct xb_link *link)
{
    struct xb_name name = {"N/A"};

    if (link->kind == XB_LINK_SELF || link->kind == XB_LINK_UNKNOWN)
        return name;
    if (link->hops > 0)
        xb_format(name.text, sizeof name.text, "%s-%d", xb_link_kind_name(link->kind), link->hops);
    else
        xb_format(name.text, sizeof name.text, "%s", xb_link_kind_name(link->kind));
    for (char *at = name.text; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    return name;
}

static int count_nics(const struct xb_machine *machine)
{
    return machine->nic_count + machine->inactive_nic_count;
}

static struct xb_name describe_gid(const struct xb_nic_gid *gid)
{
    struct xb_name words = {"N/A"};
    uint8_t bytes[16];

    if (inet_pton(AF_INET6, gid->address, bytes) == 1)
        xb_format(words.text, sizeof words.text, "RoCEv%d %s", gid->roce_version,
                  xb_gid_is_ipv4(bytes)         ? "IPv4-mapped IPv6"
                  : xb_gid_is_link_local(bytes) ? "Link-local"
                                                : "IPv6");
    return words;
}

static void write_nics(const struct xb_tb *tb, const struct xb_machine *machine)
{
    xb_sink_line(tb->sink, " NIC | Device Name | Active | PCIe Bus ID  | NUMA | Closest GPU(s) | "
                           "GID Index | GID Descriptor");
    if (!tb->csv)
        xb_sink_line(tb->sink, "-----+-------------+--------+--------------+------+"
                               "----------------+-----------+-------------------");
    for (int n = 0; n < count_nics(machine); n++) {
        const bool is_active = n < machine->nic_count;
        const struct xb_nic *nic =
            is_active ? &machine->nics[n] : &machine->inactive_nics[n - machine->nic_count];
        struct xb_text gpus = {0};

        for (int g = 0; g < machine->gpus.count; g++)
            if (is_active && machine->gpu_nic[g] == n)
                xb_text_printf(&gpus, "%s%d", gpus.length > 0 ? "," : "", g);
        xb_sink_line(
            tb->sink, " %-3d | %-11s | %-6s | %-12s | %-4d | %-14s | %-9s | %-20s", n, nic->name,
            is_active ? "Yes" : "No", nic->pci_address, nic->node, xb_text_string(&gpus),
            xb_tb_figure(nic->gid.roce_version > 0 ? (double)nic->gid.index : NAN, 0, 0).text,
            describe_gid(&nic->gid).text);
        xb_sink_release(tb->sink, &gpus);
    }
    xb_sink_put(tb->sink, "\n");
}

static void write_link_heading(const struct xb_tb *tb, const struct xb_gpu_set *set)
{
    const char b = bar(tb);

    if (!tb->csv) {
        xb_sink_print(tb->sink, "%8s|", "");
        for (int g = 0; g < set->count; g++)
            xb_sink_print(tb->sink, " %6s |", set->gpus[g].architecture);
        xb_sink_put(tb->sink, "\n");
    }
    xb_sink_print(tb->sink, "%8s%c", "", b);
    for (int g = 0; g < set->count; g++)
        xb_sink_print(tb->sink, " GPU %02d %c", g, b);
    xb_sink_line(tb->sink, " PCIe Bus ID  %c #CUs %c NUMA %c #DMA %c #XCC %c NIC", b, b, b, b, b);
    write_rule(tb, "", "--------+", set->count + 1,
               "--------------+------+------+------+------+------");
}

static void write_links(const struct xb_tb *tb, const struct xb_machine *machine)
{
    const struct xb_gpu_set *set = &machine->gpus;
    const char b = bar(tb);

    write_link_heading(tb, set);
    for (int g = 0; g < set->count; g++) {
        const struct xb_gpu *gpu = &set->gpus[g];

        xb_sink_print(tb->sink, " GPU %02d %c", g, b);
        for (int to = 0; to < set->count; to++)
            xb_sink_print(tb->sink, " %6s %c", link_name(&set->links[g][to]).text, b);
        xb_sink_line(tb->sink, " %-11s %c %-4d %c %-4d %c %-4s %c %-4s %c %-4d", gpu->pci_address,
                     b, gpu->compute_units, b, machine->gpu_node[g], b,
                     xb_tb_figure(xb_known(gpu->dma_engines), 0, 0).text, b,
                     xb_tb_figure(xb_known(gpu->xcc_count), 0, 0).text, b,
                     machine->nic_count > 0 ? machine->gpu_nic[g] : XB_NO_NIC);
    }
}

static void write_counts(const struct xb_tb *tb, const struct xb_machine *machine)
{
    if (tb->csv) {
        xb_sink_line(tb->sink, "NumCpus,%d", machine->node_count);
        xb_sink_line(tb->sink, "NumGpus,%d", machine->gpus.count);
        xb_sink_line(tb->sink, "NumNics,%d", count_nics(machine));
        return;
    }
    xb_sink_put(tb->sink, "\nDetected Topology:\n==================\n");
    xb_sink_line(tb->sink, "  %d configured CPU NUMA node(s) [%d total]", machine->node_count,
                 machine->node_count);
    xb_sink_line(tb->sink, "  %d GPU device(s)", machine->gpus.count);
    xb_sink_line(tb->sink, "  %d Supported NIC device(s)", count_nics(machine));
}

/* TransferBench shows the links of AMD's GPUs, and only the names of others. */
static void write_host(const struct xb_tb *tb, const struct xb_machine *machine)
{
    const bool has_links = machine->gpus.features & XB_FEATURE_HSA_DMA;

    write_counts(tb, machine);
    xb_sink_put(tb->sink, "\n");
    write_nodes(tb, machine);
    xb_sink_put(tb->sink, "\n");
    if (count_nics(machine) > 0)
        write_nics(tb, machine);
    if (has_links && machine->gpus.count > 0)
        write_links(tb, machine);
    for (int g = 0; !has_links && g < machine->gpus.count; g++)
        xb_sink_line(tb->sink, " GPU %02d | %s", g, machine->gpus.gpus[g].name);
}

void xb_tb_topology(const struct xb_tb *tb)
{
    if (xb_has_ranks(tb->result->machine))
        xb_tb_rank_groups(tb);
    else
        write_host(tb, tb->result->machine);
    xb_tb_storage_paths(tb, bar(tb));
    xb_tb_provenance(tb);
}
