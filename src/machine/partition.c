/* Leaving a machine only one rank's portion of its cores. */
#include "base/text.h"
#include "machine/machine.h"

/* How many of the node's cores have a lower number. It lists every core once before any twice. */
static int place_of(const struct xb_node *node, int core)
{
    int place = 0;

    for (int c = 0; c < node->core_count; c++)
        place += node->cpus[c].core < core;
    return place;
}

xb_status xb_machine_share_cores(struct xb_machine *machine, struct xb_seat seat, xb_error *error)
{
    if (machine->quota_threads > 0 && seat.count > 1)
        machine->quota_threads = XB_GREATER(machine->quota_threads / seat.count, 1);
    for (int n = 0; n < machine->node_count && seat.count > 1; n++) {
        struct xb_node *node = &machine->nodes[n];

        if (node->cpu_count == 0)
            continue;

        const struct xb_portion portion = xb_portion_of(node->core_count, seat);
        struct xb_cpu *kept =
            xb_arena_alloc(&machine->arena, (size_t)node->cpu_count, sizeof *kept);
        int count = 0;

        if (!kept)
            return XB_OUT_OF_MEMORY(error);
        if (node->core_count < seat.count)
            xb_note(&machine->notes,
                    "%d ranks have only %d core%s of NUMA node %d between them, so some share one",
                    seat.count, node->core_count, xb_plural((unsigned)node->core_count), node->id);
        for (int c = 0; c < node->cpu_count; c++) {
            const int place = place_of(node, node->cpus[c].core);

            if (place >= portion.first && place < portion.first + portion.count)
                kept[count++] = node->cpus[c];
        }
        node->cpus = kept;
        node->cpu_count = count;
        node->core_count = portion.count;
    }
    return XB_OK;
}
