/* The simulated time of an op's kernel, which follows from how many operations it made. */
#include "base/clock.h"
#include "plugins/gpu/sim/state.h"

/* Of one dependent access. */
enum { OWN_MEMORY_NS = 500, HOST_MEMORY_NS = 1000, PEER_MEMORY_NS = 1500 };
enum { SKEW_NS_A_DIE = 10 };

static bool reach_arguments(const struct sim_launch *launch, int device)
{
    const struct xb_op_arguments *op = &launch->arguments.op;
    bool reached = sim_reach(device, op->sums, launch->blocks * sizeof *op->sums) &&
                   sim_reach(device, op->records, launch->blocks * sizeof *op->records);

    for (unsigned block = 0; op->halves && block < launch->blocks; block++)
        reached = reached && sim_reach(device, &op->halves[block], sizeof *op->halves) &&
                  sim_reach(device, op->halves[block].watched, XB_WORD_BYTES) &&
                  sim_reach(device, op->halves[block].stored, XB_WORD_BYTES);
    if (op->stamps)
        reached = reached && sim_reach(device, op->stamps, xb_stamp_bytes(launch->blocks, op));
    return reached && (!op->source || sim_reach(device, op->source, op->bytes)) &&
           (!op->destination || sim_reach(device, op->destination, op->bytes));
}

static double latency_ns(const void *data, int device)
{
    const int place = sim_place_of(data);

    if (place == device)
        return OWN_MEMORY_NS;
    return place == SIM_HOST ? HOST_MEMORY_NS : PEER_MEMORY_NS;
}

/* Returns the operations of all its blocks. */
static uint64_t run_blocks(const struct sim_op *op)
{
    const struct sim_launch *launch = &op->launch;
    uint64_t operations = 0;

    /* Thread 0 goes last, as it would be last past a barrier that cannot be simulated. */
    for (unsigned block = 0; block < launch->blocks; block++) {
        for (unsigned thread = launch->threads; thread-- > 0;)
            sim_run_thread(op, block, thread, launch->threads);
        operations += launch->arguments.op.records[block].sums.operations;
    }
    return operations;
}

simError_t sim_begin_op(struct sim_op *op, int device)
{
    const struct sim_launch *launch = &op->launch;
    const struct xb_op_arguments *arguments = &launch->arguments.op;
    const char *data = arguments->source ? arguments->source : arguments->destination;
    const double at_once =
        arguments->op == XB_OP_ACCESS ? (double)launch->blocks * launch->threads : 1;
    const double bytes_each = (double)XB_GREATER(arguments->operation_bytes, 1);

    if (!reach_arguments(launch, device))
        return simErrorIllegalAddress;
    if (arguments->halves)
        return simSuccess;

    const uint64_t operations = run_blocks(op);

    if (sim_add_flows(op, 1) != simSuccess)
        return simErrorMemoryAllocation;
    op->flows->bytes_left = bytes_each * (double)XB_GREATER(operations, 1);
    op->flows->most_rate = bytes_each * at_once / latency_ns(data, device);
    sim_route_end(op->flows, device, data, arguments->source != NULL);
    return simSuccess;
}

bool sim_play(struct sim_op *op, int device)
{
    const struct xb_op_arguments *arguments = &op->launch.arguments.op;
    const struct xb_half *half = &arguments->halves[0];
    bool waits = false;

    if (!reach_arguments(&op->launch, device))
        return true;

    const uint64_t laps = sim.model.hangs ? 0 : run_blocks(op);

    sim_conceal();
    for (unsigned block = 0; block < op->launch.blocks; block++) {
        arguments->records[block].sums.gave_up |= sim.model.hangs;
        waits |= arguments->records[block].sums.gave_up > 0;
    }
    if (laps > op->laps) {
        op->laps = laps;
        op->begun_real_ns = xb_now_ns();
    }
    if (waits)
        return (uint64_t)(xb_now_ns() - op->begun_real_ns) > half->partner_timeout_ticks;
    if (sim_add_flows(op, 1) != simSuccess)
        return true;
    op->begun_ns = sim.now_ns;
    op->flows->bytes_left = (double)half->laps;
    op->flows->most_rate =
        1 / (latency_ns(half->stored, device) + latency_ns(half->watched, device));
    return false;
}

simError_t sim_end_op(const struct sim_op *op, int device)
{
    struct xb_op_record *records = op->launch.arguments.op.records;

    if (!reach_arguments(&op->launch, device))
        return simErrorIllegalAddress;
    for (unsigned block = 0; block < op->launch.blocks; block++)
        records[block].end_tick = sim_tick_at(sim.now_ns);
    records[0].sums.checksum ^= sim.model.corrupts;
    return simSuccess;
}

/* Beyond the latency of any work, each wave of blocks takes a nanosecond. */
simError_t sim_begin_empty(struct sim_op *op)
{
    if (sim_add_flows(op, 1) != simSuccess)
        return simErrorMemoryAllocation;
    op->flows->bytes_left = op->launch.blocks;
    op->flows->most_rate = sim.model.hardware->gpu.compute_units;
    return simSuccess;
}

/* Only the first thread does anything. */
simError_t sim_end_empty(const struct sim_op *op, int device)
{
    uint32_t *counter = op->launch.arguments.counter;

    if (!sim_reach(device, counter, sizeof *counter))
        return simErrorIllegalAddress;
    sim_run_thread(op, 0, 0, op->launch.threads);
    *counter += sim.model.corrupts;
    return simSuccess;
}

uint64_t sim_skew_ticks(const struct sim_op *op, unsigned xcc)
{
    const bool shows = op->launch.kind == SIM_OP && op->launch.arguments.op.op == XB_OP_CLOCKS;

    return shows ? (uint64_t)xcc * SKEW_NS_A_DIE : 0;
}
