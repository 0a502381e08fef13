/* Imaginary NUMA nodes, for the simulator. */
#include "machine/machine.h"

enum { LOCAL_DISTANCE = 10, REMOTE_DISTANCE = 20 };

static const struct xb_node *node_with_most_cpus(const struct xb_machine *machine)
{
    const struct xb_node *best = &machine->nodes[0];

    for (int n = 1; n < machine->node_count; n++)
        if (machine->nodes[n].cpu_count > best->cpu_count)
            best = &machine->nodes[n];
    return best;
}

xb_status xb_machine_simulate_nodes(struct xb_machine *machine, int count, xb_error *error)
{
    const size_t side = (size_t)count;
    struct xb_node *nodes = xb_arena_alloc(&machine->arena, side, sizeof *nodes);
    int *distances = xb_arena_alloc(&machine->arena, side * side, sizeof *distances);
    uint64_t memory_bytes = 0;

    if (!nodes || !distances)
        return XB_OUT_OF_MEMORY(error);
    for (int n = 0; n < machine->node_count; n++)
        memory_bytes += machine->nodes[n].memory_bytes;
    for (size_t n = 0; n < side; n++) {
        /* All list the same CPUs. The CPU runner gives each job free ones while there are any. */
        nodes[n] = *node_with_most_cpus(machine);
        nodes[n].id = (int)n;
        nodes[n].memory_bytes = memory_bytes / side;
        nodes[n].distances = &distances[n * side];
        for (size_t to = 0; to < side; to++)
            distances[n * side + to] = to == n ? LOCAL_DISTANCE : REMOTE_DISTANCE;
    }
    machine->nodes = nodes;
    machine->node_count = count;
    machine->nodes_are_real = false;
    return XB_OK;
}
