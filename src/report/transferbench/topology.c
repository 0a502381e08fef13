/* The NUMA nodes and the links between GPUs. */
#include <ctype.h>

#include "report/transferbench/layouts.h"

static char bar(const struct xb_tb *tb)
{
    return tb->csv ? ',' : '|';
}

static void write_nodes(const struct xb_tb *tb, const struct xb_machine *machine)
{
    xb_sink_print(tb->sink, "%12s%c", "", bar(tb));
    for (int n = 0; n < machine->node_count; n++)
        xb_sink_print(tb->sink, "NUMA %02d%c", n, bar(tb));
    xb_sink_line(tb->sink, " #Cpus %c Closest GPU(s)", bar(tb));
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

static void write_gpus(const struct xb_tb *tb, const struct xb_machine *machine)
{
    const struct xb_gpu_set *set = &machine->gpus;
    const char b = bar(tb);

    xb_sink_put(tb->sink, "\n");
    for (int g = 0; g < set->count; g++)
        xb_sink_line(tb->sink, " GPU %02d %c %s", g, b, set->gpus[g].name);
    xb_sink_put(tb->sink, "\n");
    xb_sink_print(tb->sink, "%8s%c", "", b);
    for (int g = 0; g < set->count; g++)
        xb_sink_print(tb->sink, "   GPU %02d %c", g, b);
    xb_sink_line(tb->sink, " PCIe Bus ID  %c #CUs %c Closest NUMA %c DMA engines", b, b, b);
    for (int g = 0; g < set->count; g++) {
        const struct xb_gpu *gpu = &set->gpus[g];

        xb_sink_print(tb->sink, " GPU %02d %c", g, b);
        for (int to = 0; to < set->count; to++)
            xb_sink_print(tb->sink, " %8s %c", link_name(&set->links[g][to]).text, b);
        xb_sink_line(tb->sink, " %12s %c %4d %c %12d %c %s", gpu->pci_address, b,
                     gpu->compute_units, b, machine->gpu_node[g], b,
                     xb_tb_figure(xb_known(gpu->dma_engines), 0, 0).text);
    }
}

void xb_tb_topology(const struct xb_tb *tb)
{
    const struct xb_machine *machine = tb->result->machine;

    if (tb->csv) {
        xb_sink_line(tb->sink, "NumCpus,%d", machine->node_count);
        xb_sink_line(tb->sink, "NumGpus,%d", machine->gpus.count);
    } else {
        xb_sink_put(tb->sink, "\n");
        xb_sink_line(
            tb->sink,
            "Detected topology: %d configured CPU NUMA node(s) [%d total]   %d GPU device(s)",
            machine->node_count, machine->node_count, machine->gpus.count);
    }
    write_nodes(tb, machine);
    if (machine->gpus.count > 0)
        write_gpus(tb, machine);
    if (machine->nic_count > 0 || xb_has_ranks(machine))
        xb_sink_put(tb->sink, "\n");
    for (int n = 0; n < machine->nic_count; n++)
        xb_sink_line(tb->sink, " NIC %02d %c %s %c %s", n, bar(tb), machine->nics[n].name, bar(tb),
                     machine->nics[n].pci_address);
    for (int r = 0; r < machine->rank_count; r++)
        xb_sink_line(tb->sink, " Rank %d %c %s %c %d GPU(s) %c %d NIC(s)", r, bar(tb),
                     machine->ranks[r].host, bar(tb), machine->ranks[r].gpu_count, bar(tb),
                     machine->ranks[r].nic_count);
    xb_tb_storage_paths(tb, bar(tb));
    xb_tb_provenance(tb);
}
