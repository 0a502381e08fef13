/*
 * The machine drawn with its measured rates. Each GPU has a row, so more GPUs make the drawing
 * taller and never denser: its node on the left, and its links to other GPUs as arcs on the right.
 */
#include "report/html/topology.h"

#include <stdlib.h>

enum {
    ROW = 64,
    LINE = 14,
    NODE_END = 210,
    GPU_START = 420,
    GPU_END = 650,
    ARC_REACH = 90,
    LABEL_START = GPU_END + ARC_REACH + 8,
    WIDTH = 960,
    MOST_MESHED = 16, /* with more GPUs, only the arcs that missed are drawn */
    MOST_MISSES = 64
};

static void write_rate(const struct xb_drawing *drawing, struct xb_edge edge, int x, int y)
{
    if (!edge.row)
        return;

    const double fraction = xb_fraction_of_peak(drawing->machine, edge.row);

    xb_html(drawing->page, "<text class=\"rate %s\" x=\"%d\" y=\"%d\">%s%s&#8594;%s %s",
            xb_miss_status(edge.miss), x, y, xb_html_miss_mark(edge.miss),
            xb_memory_name(edge.row->transfer.sources[0]).text,
            xb_memory_name(edge.row->transfer.destinations[0]).text,
            xb_rate_words(xb_edge_rate(edge.row)).text);
    if (isfinite(fraction))
        xb_html(drawing->page, " (%s)", xb_percent_words(fraction).text);
    xb_html(drawing->page, "</text>\n");
}

static void write_peer_range(const struct xb_drawing *drawing, int gpu, int y)
{
    double least = NAN;
    double most = NAN;
    xb_health miss = XB_HEALTH_NOT_JUDGED;

    for (int to = 0; to < drawing->machine->gpus.count; to++) {
        if (to != gpu && drawing->between[gpu][to].row) {
            least = fmin(least, xb_edge_rate(drawing->between[gpu][to].row));
            miss = XB_GREATER(miss, drawing->between[gpu][to].miss);
            most = fmax(most, xb_edge_rate(drawing->between[gpu][to].row));
        }
    }
    if (!isfinite(least))
        return;
    xb_html(drawing->page, "<text class=\"%s\" x=\"%d\" y=\"%d\">to peers %s", xb_miss_status(miss),
            GPU_START + 8, y, xb_rate_words(least).text);
    if (strcmp(xb_rate_words(least).text, xb_rate_words(most).text) != 0)
        xb_html(drawing->page, "&#8211;%s", xb_rate_words(most).text);
    xb_html(drawing->page, "</text>\n");
}

/* Findings give the vendor's number, and the rates beside the box give the run's. */
static void write_gpu_label(const struct xb_drawing *drawing, int index)
{
    const struct xb_gpu *gpu = &drawing->machine->gpus.gpus[index];
    const struct xb_finding *finding = drawing->findings[index];
    const struct xb_reading number = gpu->identity.index;

    if (number.is_known && number.value != (uint64_t)index)
        xb_html(drawing->page, "<tspan class=\"name\">GPU %zu (G%d)</tspan>", (size_t)number.value,
                index);
    else
        xb_html(drawing->page, "<tspan class=\"name\">GPU %d</tspan>", index);
    if (finding)
        xb_html(drawing->page, "<tspan class=\"%s\" dx=\"8\">%s%s</tspan>",
                xb_miss_status(finding->verdict), xb_html_miss_mark(finding->verdict),
                finding->cause);
    else
        xb_html(drawing->page, "<tspan class=\"dim\" dx=\"8\">%s</tspan>", gpu->pci_address);
}

static bool is_degraded(const struct xb_pcie_hop *hop)
{
    return hop->trained.lanes > 0 && (hop->trained.lanes < hop->capable.lanes ||
                                      hop->trained.generation < hop->capable.generation);
}

/* How the GPU's own link trained, or else a link above it that trained below its best. */
static void write_link_state(const struct xb_drawing *drawing, int index, int y)
{
    const struct xb_gpu *gpu = &drawing->machine->gpus.gpus[index];
    struct xb_pcie_hop hop = {.capable = {gpu->pcie_generation, gpu->pcie_lanes},
                              .trained = drawing->paths.trained[index]};
    const char *name = "PCIe";

    if (gpu->hop_count > 0 && gpu->hops[0].capable.lanes > 0)
        hop.capable = gpu->hops[0].capable;
    for (int h = 1; h < gpu->hop_count && !is_degraded(&hop); h++) {
        if (is_degraded(&gpu->hops[h])) {
            hop = gpu->hops[h];
            name = "Uplink";
        }
    }
    if (gpu->bypasses_pcie || hop.capable.lanes == 0 || hop.capable.generation == 0)
        return;
    xb_html(drawing->page, "<text class=\"width %s\" x=\"%d\" y=\"%d\">%s ",
            is_degraded(&hop) ? "name" : "dim", NODE_END + 8, y, name);
    if (hop.trained.lanes == 0)
        xb_html(drawing->page, "up to gen%d x%d", hop.capable.generation, hop.capable.lanes);
    else if (hop.trained.generation > 0 && hop.trained.generation < hop.capable.generation)
        xb_html(drawing->page, "gen%d of gen%d, ", hop.trained.generation, hop.capable.generation);
    else if (hop.trained.generation > 0)
        xb_html(drawing->page, "gen%d, ", hop.trained.generation);
    if (hop.trained.lanes > 0)
        xb_html(drawing->page, "x%d of x%d", hop.trained.lanes, hop.capable.lanes);
    xb_html(drawing->page, "</text>\n");
}

static void write_gpu(struct xb_drawing *drawing, int index, int top)
{
    const struct xb_gpu *gpu = &drawing->machine->gpus.gpus[index];
    const struct xb_edge up = drawing->up[index];
    const struct xb_edge down = drawing->down[index];
    const struct xb_edge own = drawing->between[index][index];
    const struct xb_finding *finding = drawing->findings[index];
    const xb_health miss = finding ? XB_GREATER(own.miss, finding->verdict) : own.miss;
    const int middle = drawing->middle[index] = top + ROW / 2;

    xb_html(drawing->page,
            "<path class=\"link %s %s\" d=\"M%d %dH%d\"/><g class=\"gpu\"><title>%s, %s</title>"
            "<rect class=\"box %s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"5\"/>"
            "<text x=\"%d\" y=\"%d\">",
            up.row || down.row ? "" : "idle", xb_miss_status(XB_GREATER(up.miss, down.miss)),
            NODE_END, middle, GPU_START, gpu->name, gpu->pci_address, xb_miss_status(miss),
            GPU_START, top + 3, GPU_END - GPU_START, ROW - 6, GPU_START + 8, middle - 11);
    write_gpu_label(drawing, index);
    xb_html(drawing->page, "</text></g>\n");
    write_rate(drawing, up, NODE_END + 8, middle - 5 - (down.row ? LINE - 1 : 0));
    write_rate(drawing, down, NODE_END + 8, middle - 5);
    write_link_state(drawing, index, middle + LINE);
    write_rate(drawing, own, GPU_START + 8, middle + 4);
    write_peer_range(drawing, index, middle + 4 + (own.row ? LINE : 0));
}

static int node_height(const struct xb_machine *machine, int node)
{
    int gpus = 0;

    for (int g = 0; g < machine->gpus.count; g++)
        gpus += machine->gpu_node[g] == node;
    return XB_GREATER(gpus, 1) * ROW;
}

static void write_node(struct xb_drawing *drawing, int node, int top)
{
    const struct xb_machine *machine = drawing->machine;
    const int cores = machine->nodes[node].core_count;

    xb_html(drawing->page,
            "<g class=\"node\"><rect class=\"box\" x=\"1\" y=\"%d\" width=\"%d\" height=\"%d\" "
            "rx=\"5\"/><text x=\"9\" y=\"%d\"><tspan class=\"name\">Node %d</tspan>",
            top + 3, NODE_END - 1, node_height(machine, node) - 6, top + 18, node);
    if (cores > 0)
        xb_html(drawing->page, "<tspan class=\"dim\" dx=\"8\">%d core%s</tspan>", cores,
                xb_plural((unsigned)cores));
    xb_html(drawing->page, "</text></g>\n");
    write_rate(drawing, drawing->nodes[node][0], 9, top + 18 + LINE);
    write_rate(drawing, drawing->nodes[node][1], 9, top + 18 + 2 * LINE);
    for (int g = 0, row = 0; g < machine->gpus.count; g++)
        if (machine->gpu_node[g] == node)
            write_gpu(drawing, g, top + ROW * row++);
}

static void write_arc(const struct xb_drawing *drawing, int from, int to, int height)
{
    const struct xb_link *link = &drawing->machine->gpus.links[from][to];
    const struct xb_edge there = drawing->between[from][to];
    const struct xb_edge back = drawing->between[to][from];
    const int top = XB_LESSER(drawing->middle[from], drawing->middle[to]);
    const int span = abs(drawing->middle[from] - drawing->middle[to]);

    xb_html(drawing->page,
            "<path class=\"link peer %s %s\" d=\"M%d %da%.1f %d 0 0 1 0 %d\">"
            "<title>GPU %d and GPU %d, %s: %s there, %s back</title></path>\n",
            there.row || back.row ? "" : "idle", xb_miss_status(XB_GREATER(there.miss, back.miss)),
            GPU_END, top, ARC_REACH * sqrt((double)span / height), span / 2, span, from, to,
            xb_link_kind_name(link->kind),
            xb_rate_words(there.row ? xb_edge_rate(there.row) : NAN).text,
            xb_rate_words(back.row ? xb_edge_rate(back.row) : NAN).text);
}

/* Up to three misses are labelled beside their source GPU. Returns how many have no label. */
static size_t write_peers(const struct xb_drawing *drawing, int height)
{
    const int count = drawing->machine->gpus.count;
    size_t named = 0;
    size_t misses = 0;

    for (int from = 0; from < count; from++) {
        for (int to = 0, line = 0; to < count; to++) {
            const struct xb_edge edge = drawing->between[from][to];
            const bool missed = to != from && edge.miss >= XB_HEALTH_WARN;
            const bool is_named = missed && line < 3 && named < MOST_MISSES;

            if (count <= MOST_MESHED ? from < to : is_named)
                write_arc(drawing, from, to, height);
            if (is_named || (count == 2 && from != to))
                write_rate(drawing, edge, LABEL_START, drawing->middle[from] - 4 + LINE * line++);
            named += is_named;
            misses += missed;
        }
    }
    return misses - named;
}

static void write_key(struct xb_page *page, int gpus, size_t unnamed)
{
    xb_html(page,
            "<p class=\"key\">Each rate is the fastest copy that ran alone, or one that missed, "
            "in GB/s. A percentage is its share of the nominal peak.");
    if (xb_has_ranks(page->result->machine))
        xb_html(page, " Only rank 0 is drawn.");
    if (gpus > 0)
        xb_html(page, " A host link shows copies with the node that it is drawn to. Dotted links "
                      "had no such copy; thick dashed ones missed.");
    if (gpus > MOST_MESHED)
        xb_html(page, " With over %d GPUs, only the peer links that missed are drawn.",
                MOST_MESHED);
    if (unnamed > 0)
        xb_html(page, " %zu more peer paths missed than are named here.", unnamed);
    xb_html(page, "</p>\n");
}

void xb_html_topology(struct xb_page *page)
{
    const struct xb_machine *machine = page->result->machine;
    struct xb_drawing *drawing = xb_drawing_of(page);
    int height = 0;

    if (!drawing)
        return;
    for (int n = 0; n < machine->node_count; n++)
        height += node_height(machine, n);
    xb_html_section(page, "topology", "Topology");
    xb_html(page,
            "<div class=\"scroll\"><svg viewBox=\"0 0 %d %d\" role=\"img\" "
            "aria-label=\"Nodes, GPUs and links\">\n",
            WIDTH, height);
    for (int n = 0, top = 0; n < machine->node_count; top += node_height(machine, n++))
        write_node(drawing, n, top);

    const size_t unnamed = write_peers(drawing, height);

    xb_html(page, "</svg></div>\n");
    write_key(page, machine->gpus.count, unnamed);
}
