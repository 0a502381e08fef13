/*
 * A simulated load. Its work is a flow without an end, in which an operation of a compute load
 * counts as a byte. A second flow runs out when its duration is over. Of the real kernel, one
 * worker of each block does one round, and stands for all the rounds that the flow has had time
 * for.
 */
#include <math.h>

#include "plugins/gpu/sim/state.h"

enum { WORK, DURATION, FLOWS };

/* 128 multiply-adds in each cycle. */
static const double UNIT_GFLOP_PER_S = 128.0 * XB_FLOPS_PER_FMA * SIM_CLOCK_MHZ / 1000;

unsigned sim_free_units(int device)
{
    return (unsigned)sim.model.hardware->gpu.compute_units - sim.devices[device].held_units;
}

static bool can_access_arguments(const struct sim_launch *launch, int device)
{
    const struct xb_load_arguments *load = &launch->arguments.load;

    return sim_can_access(device, load->data, load->items * XB_LOAD_ITEM_BYTES) &&
           sim_can_access(device, load->signal, sizeof *load->signal) &&
           sim_can_access(device, load->relay, sizeof *load->relay) &&
           sim_can_access(device, load->started, launch->blocks * sizeof *load->started) &&
           sim_can_access(device, load->records, launch->blocks * sizeof *load->records);
}

simError_t sim_begin_load(struct sim_command *command, int device)
{
    const struct sim_launch *launch = &command->launch;
    const struct xb_load_arguments *load = &launch->arguments.load;
    const bool is_throttled = sim_device_has(&sim.model, device, SIM_POWER | SIM_THERMAL);

    if (!can_access_arguments(launch, device))
        return simErrorIllegalAddress;
    if (launch->blocks > command->free_units)
        return simErrorInvalidConfiguration;
    if (sim_add_flows(command, FLOWS) != simSuccess)
        return simErrorMemoryAllocation;
    sim.devices[device].held_units += launch->blocks;
    command->flows[WORK].max_rate =
        launch->blocks * (load->computes ? UNIT_GFLOP_PER_S * (is_throttled ? SIM_THROTTLED : 1)
                                         : sim.model.hardware->block_rate);
    if (!load->computes)
        sim_route_endpoint(&command->flows[WORK], device, load->data, true);
    for (unsigned block = 0; block < launch->blocks; block++)
        __atomic_store_n(&load->started[block], load->epoch, __ATOMIC_RELEASE);
    /* No time passes until the release. */
    command->flows_left = 0;
    return simSuccess;
}

/* Block 0's record gathers the marks, which all the blocks share. */
static void add_mark(const struct sim_command *command, double ns, double moved, bool is_last)
{
    const struct xb_load_arguments *load = &command->launch.arguments.load;
    const double round =
        xb_round_operations(load->computes) * (load->computes ? 1.0 : XB_LOAD_ITEM_BYTES);
    const struct xb_load_mark mark = {(uint64_t)llround(ns),
                                      (uint64_t)llround(moved / round / command->launch.blocks)};
    struct xb_load_record *record = load->records;
    const uint32_t count = record->mark_count;

    if (is_last || (count < XB_LOAD_MARKS - 1 && mark.ticks > record->marks[count - 1].ticks &&
                    (count < XB_LOAD_MARKS / 4 ||
                     xb_mark_is_due(count, record->marks[count - 1].ticks, mark.ticks))))
        record->marks[record->mark_count++] = mark;
}

static void release(struct sim_command *command)
{
    const struct xb_load_arguments *load = &command->launch.arguments.load;

    command->is_released = true;
    /* It is running already, so it has no latency to wait out. */
    command->begun_ns = sim.now_ns - SIM_LATENCY_NS;
    command->flows_left = FLOWS;
    command->flows[WORK].bytes_left = INFINITY;
    command->flows[DURATION].bytes_left =
        load->duration_ticks ? (double)load->duration_ticks : INFINITY;
    command->flows[DURATION].max_rate = 1;
    *load->records = (struct xb_load_record){.mark_count = 1};
}

static void leave_records(const struct sim_command *command)
{
    struct xb_load_record *records = command->launch.arguments.load.records;
    const uint64_t rounds = XB_GREATER(records->marks[records->mark_count - 1].rounds, 1);

    for (unsigned block = command->launch.blocks; block-- > 0;) {
        if (block > 0)
            records[block] = records[0];
        sim_run_thread(command, block, 0, 1);
        records[block].checksum *= (uint32_t)rounds;
        records[block].rounds *= rounds;
    }
    records->checksum ^= (sim.model.machine_faults & SIM_CORRUPT) != 0;
}

/*
 * CPUs and storage work in real time, for longer than the simulated clock shows. So a load that is
 * stopped leaves a last mark far ahead, at the rate that it has beside the GPU's other loads.
 */
static void mark_ahead(const struct sim_command *command)
{
    const struct sim_flow *flows = command->flows;
    const double ahead_ns = (double)command->launch.arguments.load.timeout_ticks;

    add_mark(command, flows[DURATION].bytes_moved + ahead_ns,
             flows[WORK].bytes_moved + flows[WORK].rate * ahead_ns, true);
}

simError_t sim_run_load(struct sim_command *command, int device, bool *has_ended)
{
    const struct xb_load_arguments *load = &command->launch.arguments.load;
    const struct sim_flow *flows = command->flows;
    const uint32_t signal = __atomic_load_n(load->signal, __ATOMIC_ACQUIRE);
    /* Every load is released before the first one stops, so that they all have their rates. */
    const bool is_stopped =
        command->is_released && xb_signal_says(signal, load->epoch, XB_LOAD_STOPPED);

    *has_ended = false;
    if (!xb_signal_says(signal, load->epoch, XB_LOAD_RELEASED))
        return simSuccess;
    if (!sim_can_access(device, load->records, sizeof *load->records))
        return simErrorIllegalAddress;
    if (!command->is_released)
        release(command);

    const bool has_run_out = flows[DURATION].bytes_left == 0;

    add_mark(command, flows[DURATION].bytes_moved, flows[WORK].bytes_moved, has_run_out);
    if (!is_stopped && !has_run_out) {
        sim_update_rates();
        return simSuccess;
    }
    if (!can_access_arguments(&command->launch, device))
        return simErrorIllegalAddress;
    if (!has_run_out)
        mark_ahead(command);
    leave_records(command);
    sim.devices[device].held_units -= command->launch.blocks;
    *has_ended = true;
    return simSuccess;
}
