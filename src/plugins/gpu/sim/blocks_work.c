/* The simulated time of the kernel of `gather` and `scatter`, and running it. */
#include <math.h>

#include "plugins/gpu/sim/state.h"

/* A block costs a link or a memory this much besides its own bytes, so small ones are slower. */
enum { BLOCK_OVERHEAD_BYTES = 32 };

static uint64_t packed_bytes(const struct xb_blocks_arguments *arguments)
{
    return (uint64_t)arguments->blocks * arguments->block_bytes;
}

simError_t sim_begin_blocks(struct sim_command *command, int device)
{
    const struct xb_blocks_arguments *arguments = &command->launch.arguments.blocks;
    const struct sim_hardware *hardware = sim.model.hardware;

    if (sim_add_flows(command, 1) != simSuccess)
        return simErrorMemoryAllocation;
    command->flows->bytes_left =
        (double)packed_bytes(arguments) + (double)arguments->blocks * BLOCK_OVERHEAD_BYTES;
    command->flows->max_rate =
        hardware->block_rate * fmin(command->launch.blocks, hardware->gpu.compute_units);
    sim_route_endpoint(command->flows, device, arguments->source, true);
    sim_route_endpoint(command->flows, device, arguments->destination, false);
    return simSuccess;
}

simError_t sim_end_blocks(const struct sim_command *command, int device)
{
    const struct xb_blocks_arguments *arguments = &command->launch.arguments.blocks;
    const enum xb_op op = arguments->gathers ? XB_OP_GATHER : XB_OP_SCATTER;
    const uint64_t bytes = packed_bytes(arguments);

    if (!sim_can_access(device, arguments->places, arguments->blocks * sizeof *arguments->places) ||
        !sim_can_access(device, arguments->source, xb_endpoint_bytes(op, 0, bytes)) ||
        !sim_can_access(device, arguments->destination, xb_endpoint_bytes(op, 1, bytes)))
        return simErrorIllegalAddress;
    for (unsigned block = 0; block < command->launch.blocks; block++)
        sim_run_thread(command, block, 0, 1);
    sim_corrupt(command, arguments->destination, bytes);
    return simSuccess;
}
