/* The simulated time of an op's kernel, which follows from how many operations it made. */
#include "base/clock.h"
#include "plugins/gpu/sim/state.h"

/* The latency of one dependent access. */
enum { OWN_MEMORY_NS = 500, HOST_MEMORY_NS = 1000, PEER_MEMORY_NS = 1500 };
enum { SKEW_NS_PER_DIE = 10, FAULTY_SKEW_NS_PER_DIE = 1000000 };

static bool can_access_arguments(const struct sim_launch *launch, int device)
{
    const struct xb_op_arguments *arguments = &launch->arguments.op;
    bool accessible =
        sim_can_access(device, arguments->sums, launch->blocks * sizeof *arguments->sums) &&
        sim_can_access(device, arguments->records, launch->blocks * sizeof *arguments->records);

    for (unsigned block = 0; arguments->halves && block < launch->blocks; block++)
        accessible = accessible &&
                     sim_can_access(device, &arguments->halves[block], sizeof *arguments->halves) &&
                     sim_can_access(device, arguments->halves[block].watched, XB_WORD_BYTES) &&
                     sim_can_access(device, arguments->halves[block].stored, XB_WORD_BYTES);
    if (arguments->stamps)
        accessible = accessible && sim_can_access(device, arguments->stamps,
                                                  xb_stamp_bytes(launch->blocks, arguments));
    return accessible &&
           (!arguments->source || sim_can_access(device, arguments->source, arguments->bytes)) &&
           (!arguments->destination ||
            sim_can_access(device, arguments->destination, arguments->bytes));
}

static double latency_ns(const void *data, int device)
{
    const int location = sim_device_of(data);

    if (location == device)
        return OWN_MEMORY_NS;
    return location == SIM_HOST ? HOST_MEMORY_NS : PEER_MEMORY_NS;
}

/* Runs every thread of the launch, and returns the operations of all its blocks. */
static uint64_t run_blocks(const struct sim_command *command)
{
    const struct sim_launch *launch = &command->launch;
    uint64_t operations = 0;

    /* Barriers cannot be simulated. Thread 0 writes the block's record, so it runs last. */
    for (unsigned block = 0; block < launch->blocks; block++) {
        for (unsigned thread = launch->threads; thread-- > 0;)
            sim_run_thread(command, block, thread, launch->threads);
        operations += launch->arguments.op.records[block].sums.operations;
    }
    return operations;
}

simError_t sim_begin_op(struct sim_command *command, int device)
{
    const struct sim_launch *launch = &command->launch;
    const struct xb_op_arguments *arguments = &launch->arguments.op;
    const char *data = arguments->source ? arguments->source : arguments->destination;
    const double at_once =
        arguments->op == XB_OP_ACCESS ? (double)launch->blocks * launch->threads : 1;
    const double bytes_each = (double)XB_GREATER(arguments->operation_bytes, 1);

    if (!can_access_arguments(launch, device))
        return simErrorIllegalAddress;
    if (arguments->halves)
        return simSuccess;

    const uint64_t operations = run_blocks(command);

    if (sim_add_flows(command, 1) != simSuccess)
        return simErrorMemoryAllocation;
    command->flows->bytes_left = bytes_each * (double)XB_GREATER(operations, 1);
    command->flows->max_rate = bytes_each * at_once / latency_ns(data, device);
    sim_route_endpoint(command->flows, device, data, arguments->source != NULL);
    return simSuccess;
}

bool sim_run_pingpong(struct sim_command *command, int device)
{
    const struct xb_op_arguments *arguments = &command->launch.arguments.op;
    const struct xb_pingpong_half *half = &arguments->halves[0];
    const bool hangs = sim_device_has(&sim.model, device, SIM_HANG);
    bool waits = false;

    if (!can_access_arguments(&command->launch, device))
        return true;

    const uint64_t laps = hangs ? 0 : run_blocks(command);

    sim_protect();
    for (unsigned block = 0; block < command->launch.blocks; block++) {
        arguments->records[block].sums.timed_out |= hangs;
        waits |= arguments->records[block].sums.timed_out > 0;
    }
    if (laps > command->laps) {
        command->laps = laps;
        command->begun_real_ns = xb_now_ns();
    }
    if (waits)
        return (uint64_t)(xb_now_ns() - command->begun_real_ns) > half->partner_timeout_ticks;
    if (sim_add_flows(command, 1) != simSuccess)
        return true;
    command->begun_ns = sim.now_ns;
    command->flows->bytes_left = (double)half->laps;
    command->flows->max_rate =
        1 / (latency_ns(half->stored, device) + latency_ns(half->watched, device));
    return false;
}

simError_t sim_end_op(const struct sim_command *command, int device)
{
    struct xb_op_record *records = command->launch.arguments.op.records;

    if (!can_access_arguments(&command->launch, device))
        return simErrorIllegalAddress;
    for (unsigned block = 0; block < command->launch.blocks; block++)
        records[block].end_tick =
            sim_tick_at(sim.now_ns) + sim_skew_ticks(command, xb_xcc_of_unit(records[block].unit));
    records[0].sums.checksum ^= (sim.model.machine_faults & SIM_CORRUPT) != 0;
    return simSuccess;
}

/* Beyond the latency of any work, each wave of blocks takes a nanosecond. */
simError_t sim_begin_empty(struct sim_command *command)
{
    if (sim_add_flows(command, 1) != simSuccess)
        return simErrorMemoryAllocation;
    command->flows->bytes_left = command->launch.blocks;
    command->flows->max_rate = sim.model.hardware->gpu.compute_units;
    return simSuccess;
}

/* Only the first thread does anything. */
simError_t sim_end_empty(const struct sim_command *command, int device)
{
    uint32_t *counter = command->launch.arguments.counter;

    if (!sim_can_access(device, counter, sizeof *counter))
        return simErrorIllegalAddress;
    sim_run_thread(command, 0, 0, command->launch.threads);
    *counter += (sim.model.machine_faults & SIM_CORRUPT) != 0;
    return simSuccess;
}

uint64_t sim_skew_ticks(const struct sim_command *command, unsigned xcc)
{
    const bool shows =
        command->launch.kind == SIM_OP && command->launch.arguments.op.op == XB_OP_CLOCKS;

    if (sim.model.machine_faults & SIM_SKEW)
        return (uint64_t)xcc * FAULTY_SKEW_NS_PER_DIE;
    return shows ? (uint64_t)xcc * SKEW_NS_PER_DIE : 0;
}
