/* Simulated copies and kernels: what they may touch, which links they use, and doing them. */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "plugins/gpu/sim/state.h"
#include "plugins/gpu/vendor.h"

struct sim_thread sim_thread;

int sim_device_of(const void *data)
{
    const struct sim_allocation *allocation = sim_find(data);

    if (allocation && allocation->is_imported)
        return allocation->exporter;
    return allocation && allocation->kind <= SIM_MANAGED ? allocation->device : SIM_HOST;
}

static bool is_imported(const void *data)
{
    const struct sim_allocation *allocation = sim_find(data);

    return allocation && allocation->is_imported;
}

simError_t sim_add_flows(struct sim_command *command, size_t count)
{
    command->flows = calloc(count, sizeof *command->flows);
    command->flow_count = command->flows_left = command->flows ? count : 0;
    return command->flows ? simSuccess : simErrorMemoryAllocation;
}

/* ---- Copies ---- */

/* In GB/s. A runtime's CPU thread passes unpinned memory through a pinned buffer of its own. */
static const double UNPINNED_RATE = 8;

/* Memory that the runtime does not know is taken to be the host's. */
static bool has_live_endpoints(const struct sim_command *command)
{
    return (!sim_find(command->copy.to) || sim_is_live(command->copy.to, command->copy.bytes)) &&
           (!sim_find(command->copy.from) || sim_is_live(command->copy.from, command->copy.bytes));
}

static simError_t queue_copy(struct sim_command command, enum simMemcpyKind kind,
                             simStream_t stream)
{
    const bool to_device = sim_device_of(command.copy.to) != SIM_HOST;
    const bool from_device = sim_device_of(command.copy.from) != SIM_HOST;

    if (!has_live_endpoints(&command) ||
        (kind != simMemcpyDefault && (int)kind != to_device + 2 * from_device))
        return simErrorInvalidValue;
    /* Set-up and checking copy to and from unpinned memory, so faults spare such copies. */
    command.takes_faults = sim_find(command.copy.to) && sim_find(command.copy.from);
    return command.copy.bytes > 0 ? sim_enqueue(stream, command) : simSuccess;
}

simError_t simMemcpyAsync(void *to, const void *from, size_t bytes, enum simMemcpyKind kind,
                          simStream_t stream)
{
    const struct sim_command command = {.kind = SIM_COPY, .copy = {to, from, bytes}};

    return SIM_CALL(queue_copy(command, kind, stream));
}

simError_t simMemcpy(void *to, const void *from, size_t bytes, enum simMemcpyKind kind)
{
    const simError_t code = simMemcpyAsync(to, from, bytes, kind, NULL);

    return code == simSuccess ? simStreamSynchronize(NULL) : code;
}

/* A simulated batch is its copies, one after another. Its arguments are checked as CUDA's are. */
simError_t sim_queue_batch(const struct xb_batch *batch, simStream_t stream)
{
    simError_t code = stream && batch->count > 0 ? simSuccess : simErrorInvalidValue;

    for (size_t i = 0; i < batch->count && code == simSuccess; i++) {
        const struct sim_command item = {.kind = SIM_COPY,
                                         .copy = {batch->to[i], batch->from[i], batch->bytes[i]},
                                         .follows_in_batch = i > 0};

        code = item.copy.bytes == 0 ? simErrorInvalidValue
                                    : queue_copy(item, simMemcpyDefault, stream);
    }
    return code;
}

static simError_t begin_copy(struct sim_command *command)
{
    const int from = sim_device_of(command->copy.from);
    const int to = sim_device_of(command->copy.to);
    const bool direct = from != SIM_HOST && to != SIM_HOST &&
                        (sim.devices[from].peer_enabled[to] || sim.devices[to].peer_enabled[from] ||
                         is_imported(command->copy.from) || is_imported(command->copy.to));

    if (sim_add_flows(command, 1) != simSuccess)
        return simErrorMemoryAllocation;
    command->flows->bytes_left = (double)command->copy.bytes;
    command->flows->max_rate = sim_find(command->copy.to) && sim_find(command->copy.from)
                                   ? sim.model.hardware->memory_rate
                                   : UNPINNED_RATE;
    sim_use_memory(command->flows, &sim.model, from);
    sim_use_link(command->flows, &sim.model, from, to, direct);
    sim_use_memory(command->flows, &sim.model, to);
    sim_use_node(command->flows, from, command->copy.to, true);
    sim_use_node(command->flows, to, command->copy.from, false);
    return simSuccess;
}

void sim_corrupt(const struct sim_command *command, void *data, size_t bytes)
{
    if (command->takes_faults && (sim.model.machine_faults & SIM_CORRUPT))
        ((uint8_t *)data)[bytes / 2] ^= 1;
}

static simError_t do_copy(const struct sim_command *command)
{
    if (!has_live_endpoints(command))
        return simErrorIllegalAddress;
    if (command->takes_faults && !command->takes_no_time &&
        sim_is_repeat(command->copy.to, command->copy.from, command->copy.bytes))
        return simSuccess;
    sim_expose(command->copy.to, command->copy.bytes);
    sim_expose(command->copy.from, command->copy.bytes);
    memmove(command->copy.to, command->copy.from, command->copy.bytes);
    sim_corrupt(command, command->copy.to, command->copy.bytes);
    return simSuccess;
}

/* ---- Kernels ---- */

/* How long a reading of the clock takes, in the one kernel that times it. */
enum { READING_NS = 25 };

static simError_t queue_kernel(const struct sim_launch *launch, simStream_t stream)
{
    const struct sim_command command = {
        .kind = SIM_KERNEL, .launch = *launch, .takes_faults = launch->kind >= SIM_STREAM};

    if (sim.model.machine_faults & SIM_NO_IMAGE)
        return simErrorNoKernelImageForDevice;
    if (launch->blocks == 0 || launch->threads == 0 || launch->threads > 1024 ||
        (int)launch->shared_bytes > sim.model.hardware->gpu.shared_bytes_per_block)
        return simErrorInvalidConfiguration;
    return sim_enqueue(stream, command);
}

simError_t simLaunch(const struct sim_launch *launch, simStream_t stream)
{
    return SIM_CALL(queue_kernel(launch, stream));
}

static bool may_access(int device, const void *data, size_t bytes)
{
    const struct sim_allocation *allocation = sim_find(data);

    return sim_is_live(data, bytes) &&
           (allocation->kind != SIM_DEVICE || allocation->device == device ||
            sim.devices[device].peer_enabled[allocation->device]);
}

bool sim_can_access(int device, const void *data, size_t bytes)
{
    return may_access(device, data, bytes) && sim_expose(data, bytes);
}

static bool can_access_tables(int device, const struct xb_stream_arguments *tables,
                              size_t job_count)
{
    return sim_can_access(device, tables->slots, tables->slot_count * sizeof *tables->slots) &&
           sim_can_access(device, tables->records, tables->slot_count * sizeof *tables->records) &&
           sim_can_access(device, tables->jobs, job_count * sizeof *tables->jobs);
}

static bool can_access_buffers(int device, const struct xb_kernel_job *job)
{
    const uint64_t bytes = job->rotation_bytes - job->slot_stride + job->bytes;
    bool accessible = true;

    for (uint32_t s = 0; s < job->source_count; s++)
        accessible &= sim_can_access(device, job->sources[s], bytes);
    for (uint32_t d = 0; d < job->destination_count; d++)
        accessible &= sim_can_access(device, job->destinations[d], bytes);
    return accessible;
}

static unsigned slots_per_block(const struct sim_launch *launch)
{
    return launch->arguments.stream.by_warp
               ? launch->threads / (unsigned)sim.model.hardware->gpu.warp_threads
               : 1;
}

void sim_route_endpoint(struct sim_flow *flow, int device, const void *data, bool is_source)
{
    const struct sim_allocation *allocation = sim_find(data);
    const int location =
        allocation && allocation->kind == SIM_MANAGED ? device : sim_device_of(data);

    sim_use_memory(flow, &sim.model, location);
    sim_use_node(flow, device, data, !is_source);
    sim_use_link(flow, &sim.model, is_source ? location : device, is_source ? device : location,
                 true);
}

static simError_t begin_stream(struct sim_command *command, int device)
{
    const struct xb_stream_arguments *tables = &command->launch.arguments.stream;
    const struct sim_hardware *hardware = sim.model.hardware;
    size_t job_count = 1;

    if (!can_access_tables(device, tables, 1))
        return simErrorIllegalAddress;
    for (uint32_t s = 0; s < tables->slot_count; s++)
        job_count = XB_GREATER(job_count, tables->slots[s].job + 1);
    if (!can_access_tables(device, tables, job_count))
        return simErrorIllegalAddress;
    if (sim_add_flows(command, job_count) != simSuccess)
        return simErrorMemoryAllocation;
    for (size_t j = 0; j < job_count; j++) {
        const struct xb_kernel_job *job = &tables->jobs[j];
        const double blocks = (double)job->sub_executors / slots_per_block(&command->launch);

        command->flows[j].bytes_left = (double)job->bytes * job->passes;
        command->flows[j].max_rate = hardware->block_rate * fmin(blocks, command->free_units);
        if (job->schedule == XB_SCHEDULE_CLAIMED &&
            sim_device_has(&sim.model, device, SIM_SLOW_ATOMICS))
            command->flows[j].max_rate =
                fmin(command->flows[j].max_rate, hardware->memory_rate / 8);
        if (job->pace_ticks > 0)
            command->flows[j].max_rate =
                fmin(command->flows[j].max_rate, 1 / (double)job->pace_ticks);
        for (uint32_t s = 0; s < job->source_count; s++)
            sim_route_endpoint(&command->flows[j], device, job->sources[s], true);
        for (uint32_t d = 0; d < job->destination_count; d++)
            sim_route_endpoint(&command->flows[j], device, job->destinations[d], false);
    }
    return simSuccess;
}

/* The clock starts well above 0, which kernels' records use for "did not run". */
uint64_t sim_tick_at(double ns)
{
    return (uint64_t)llround(ns) + 1000;
}

void sim_run_thread(const struct sim_command *command, unsigned block, unsigned thread,
                    unsigned threads)
{
    const struct xb_gpu *gpu = &sim.model.hardware->gpu;
    const unsigned dies = (unsigned)XB_GREATER(gpu->xcc_count, 1);
    /* A load takes the last of the free compute units, and other blocks go round the rest. */
    const unsigned place = command->launch.kind == SIM_LOAD ? command->free_units - 1 - block
                                                            : block % command->free_units;
    /* The gate's one block does not run on the XCC that other launches start on. */
    const unsigned xcc = command->launch.kind == SIM_GATE ? dies - 1 : block % dies;

    sim_thread = (struct sim_thread){
        .block = block,
        .blocks = command->launch.kind >= SIM_STREAM ? command->launch.blocks : 1,
        .thread = thread,
        .threads = threads,
        .unit = 1000 * (place % dies) + place / dies,
        .xcc = xcc,
        .clock = sim_tick_at(command->flow_count > 0 ? command->begun_ns : sim.now_ns),
        .clock_step = command->launch.kind == SIM_READINGS ? READING_NS
                                                           : command->launch.kind == SIM_CLOCK_STEP,
        .fenced_clock = sim_tick_at(sim.now_ns),
        .is_rerun = command->launch.kind == SIM_OP && command->launch.arguments.op.halves,
    };
    sim_thread.clock += sim_skew_ticks(command, xcc);
    sim_thread.fenced_clock += sim_skew_ticks(command, xcc);
    command->launch.run_thread(&command->launch);
}

struct xb_kernel_record *sim_run_blocks(const struct sim_command *command, size_t job)
{
    const struct xb_stream_arguments *tables = &command->launch.arguments.stream;
    const unsigned warps = slots_per_block(&command->launch);
    struct xb_kernel_record *record = NULL;

    for (uint32_t s = 0; s < tables->slot_count; s++) {
        const unsigned first = s / warps * tables->xcc_copies;

        if (tables->slots[s].job != job)
            continue;
        for (unsigned block = first;
             block < first + tables->xcc_copies && block < command->launch.blocks; block++)
            sim_run_thread(command, block, s % warps, warps);
        record = &tables->records[s];
    }
    return record;
}

static simError_t do_job(const struct sim_command *command, int device, size_t index)
{
    const struct xb_stream_arguments *tables = &command->launch.arguments.stream;
    const struct xb_kernel_job *job = &tables->jobs[index];

    if (!can_access_tables(device, tables, command->flow_count))
        return simErrorIllegalAddress;
    if (job->bytes >= SIM_LARGE_BYTES && job->source_count == 1 && job->destination_count == 1 &&
        job->rotation_bytes == job->slot_stride) {
        if (!may_access(device, job->sources[0], job->bytes) ||
            !may_access(device, job->destinations[0], job->bytes))
            return simErrorIllegalAddress;
        if (sim_run_large_copy(command, index))
            sim_corrupt(command, job->destinations[0], job->bytes);
        return simSuccess;
    }
    if (!can_access_buffers(device, job))
        return simErrorIllegalAddress;

    struct xb_kernel_record *record = sim_run_blocks(command, index);

    if (job->destination_count > 0)
        sim_corrupt(command, job->destinations[0], job->bytes);
    else if (record)
        sim_corrupt(command, &record->checksum, sizeof record->checksum);
    return simSuccess;
}

static simError_t begin_tiles(struct sim_command *command, int device)
{
    const struct xb_tile_arguments *tiles = &command->launch.arguments.tiles;

    if (sim_add_flows(command, 1) != simSuccess)
        return simErrorMemoryAllocation;
    command->flows->bytes_left = (double)tiles->bytes;
    command->flows->max_rate = sim.model.hardware->memory_rate;
    sim_route_endpoint(command->flows, device, tiles->source, true);
    sim_route_endpoint(command->flows, device, tiles->destination, false);
    return simSuccess;
}

static simError_t do_tiles(const struct sim_command *command, int device)
{
    const struct xb_tile_arguments *tiles = &command->launch.arguments.tiles;

    if (!may_access(device, tiles->source, tiles->bytes) ||
        !may_access(device, tiles->destination, tiles->bytes))
        return simErrorIllegalAddress;
    if (sim_is_repeat(tiles->destination, tiles->source, tiles->bytes))
        return simSuccess;
    sim_expose(tiles->source, tiles->bytes);
    sim_expose(tiles->destination, tiles->bytes);
    for (unsigned block = 0; block < command->launch.blocks; block++)
        sim_run_thread(command, block, 0, 1);
    sim_corrupt(command, tiles->destination, tiles->bytes);
    return simSuccess;
}

static bool can_access_service_arguments(const struct sim_launch *launch, int device)
{
    const struct xb_gate_arguments *gate = &launch->arguments.gate;
    const struct xb_pattern_arguments *buffer = &launch->arguments.pattern;

    if (launch->kind == SIM_GATE)
        return sim_can_access(device, gate->signal, sizeof *gate->signal) &&
               sim_can_access(device, gate->status, sizeof *gate->status);
    if (launch->kind == SIM_CLOCK_STEP)
        return sim_can_access(device, launch->arguments.ticks, sizeof *launch->arguments.ticks);
    if (launch->kind == SIM_READINGS)
        return sim_can_access(device, launch->arguments.readings.ticks, sizeof(uint64_t));
    return sim_can_access(device, buffer->words, buffer->count * sizeof *buffer->words) &&
           (!buffer->comparison ||
            sim_can_access(device, buffer->comparison, sizeof *buffer->comparison)) &&
           (buffer->pattern.byte_count == 0 ||
            sim_can_access(device, buffer->pattern.bytes, buffer->pattern.byte_count));
}

simError_t sim_begin_work(struct sim_command *command, int device)
{
    command->begun = true;
    command->free_units = sim_free_units(device);
    command->begun_ns = sim.now_ns;
    command->begun_real_ns = xb_now_ns();
    if (command->kind == SIM_COPY)
        return command->takes_no_time ? simSuccess : begin_copy(command);
    if (command->kind == SIM_COLLECTIVE)
        return sim_begin_collective(command, device);
    if (command->launch.kind == SIM_STREAM)
        return begin_stream(command, device);
    if (command->launch.kind == SIM_TILES)
        return begin_tiles(command, device);
    if (command->launch.kind == SIM_BLOCKS)
        return sim_begin_blocks(command, device);
    if (command->launch.kind == SIM_OP)
        return sim_begin_op(command, device);
    if (command->launch.kind == SIM_EMPTY)
        return sim_begin_empty(command);
    if (command->launch.kind == SIM_LOAD)
        return sim_begin_load(command, device);
    return can_access_service_arguments(&command->launch, device) ? simSuccess
                                                                  : simErrorIllegalAddress;
}

/* The gate waits for the host, and so in real time. Its kernel runs once the wait is over. */
bool sim_may_end(struct sim_command *command, int device)
{
    struct xb_gate_arguments *gate = &command->launch.arguments.gate;

    if (command->kind == SIM_COPY)
        return !command->takes_faults || !sim_device_has(&sim.model, device, SIM_HANG);
    if (command->launch.kind == SIM_OP)
        return sim_run_pingpong(command, device);
    if (command->launch.kind != SIM_GATE)
        return true;
    __atomic_store_n(&gate->status->waiting, gate->epoch, __ATOMIC_RELEASE);
    if (__atomic_load_n(gate->signal, __ATOMIC_ACQUIRE) != gate->epoch &&
        (uint64_t)(xb_now_ns() - command->begun_real_ns) < gate->timeout_ticks)
        return false;
    gate->timeout_ticks = 0;
    return true;
}

simError_t sim_do_work(struct sim_command *command, int device, size_t flow)
{
    if (command->kind == SIM_COPY)
        return do_copy(command);
    if (command->kind == SIM_COLLECTIVE)
        return sim_add_input(command);
    if (command->launch.kind == SIM_STREAM)
        return do_job(command, device, flow);
    if (command->launch.kind == SIM_TILES)
        return do_tiles(command, device);
    if (command->launch.kind == SIM_BLOCKS)
        return sim_end_blocks(command, device);
    if (command->launch.kind == SIM_OP)
        return sim_end_op(command, device);
    if (command->launch.kind == SIM_EMPTY)
        return sim_end_empty(command, device);
    if (command->launch.kind == SIM_LOAD)
        return simSuccess;
    if (!can_access_service_arguments(&command->launch, device))
        return simErrorIllegalAddress;
    sim_run_thread(command, 0, 0, 1);
    return simSuccess;
}
