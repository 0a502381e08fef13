/* Leaving a machine only one rank's range of its cores. */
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

xb_status xb_machine_share_cores(struct xb_machine *machine, struct xb_local_rank local_rank,
                                 xb_error *error)
{
    if (machine->quota_threads > 0 && local_rank.count > 1)
        machine->quota_threads = XB_GREATER(machine->quota_threads / local_rank.count, 1);
    for (int n = 0; n < machine->node_count && local_rank.count > 1; n++) {
        struct xb_node *node = &machine->nodes[n];

        if (node->cpu_count == 0)
            continue;

        const struct xb_index_range range = xb_range_for_rank(node->core_count, local_rank);
        struct xb_cpu *kept =
            xb_arena_alloc(&machine->arena, (size_t)node->cpu_count, sizeof *kept);
        int count = 0;

        if (!kept)
            return XB_OUT_OF_MEMORY(error);
        if (node->core_count < local_rank.count)
            xb_note(&machine->notes,
                    "%d ranks have only %d core%s of NUMA node %d between them, so some share one",
                    local_rank.count, node->core_count, xb_plural((unsigned)node->core_count),
                    node->id);
        for (int c = 0; c < node->cpu_count; c++) {
            const int place = place_of(node, node->cpus[c].core);

            if (place >= range.first && place < range.first + range.count)
                kept[count++] = node->cpus[c];
        }
        node->cpus = kept;
        node->cpu_count = count;
        node->core_count = range.count;
    }
    return XB_OK;
}
