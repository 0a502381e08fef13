/* Simulated copies and kernels: what they may touch, which links they use, and doing them. */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "plugins/gpu/sim/state.h"

struct sim_thread sim_thread;

int sim_place_of(const void *data)
{
    const struct sim_allocation *allocation = sim_find(data);

    if (allocation && allocation->is_borrowed)
        return allocation->lender;
    return allocation && allocation->kind <= SIM_MANAGED ? allocation->device : SIM_HOST;
}

static bool is_borrowed(const void *data)
{
    const struct sim_allocation *allocation = sim_find(data);

    return allocation && allocation->is_borrowed;
}

simError_t sim_add_flows(struct sim_op *op, size_t count)
{
    op->flows = calloc(count, sizeof *op->flows);
    op->flow_count = op->flows_left = op->flows ? count : 0;
    return op->flows ? simSuccess : simErrorMemoryAllocation;
}

/* ---- Copies ---- */

static bool expose_ends(const struct sim_op *op)
{
    return (!sim_find(op->copy.to) || sim_expose(op->copy.to, op->copy.bytes)) &&
           (!sim_find(op->copy.from) || sim_expose(op->copy.from, op->copy.bytes));
}

static simError_t queue_copy(struct sim_op op, enum simMemcpyKind kind, simStream_t stream)
{
    const bool to_device = sim_place_of(op.copy.to) != SIM_HOST;
    const bool from_device = sim_place_of(op.copy.from) != SIM_HOST;
    const bool valid = expose_ends(&op);

    sim_conceal();
    if (!valid || (kind != simMemcpyDefault && (int)kind != to_device + 2 * from_device))
        return simErrorInvalidValue;
    /* Set-up and checking copy to and from unpinned memory, and are spared. */
    op.faulty = sim_find(op.copy.to) && sim_find(op.copy.from);
    return op.copy.bytes > 0 ? sim_enqueue(stream, op) : simSuccess;
}

simError_t simMemcpyAsync(void *to, const void *from, size_t bytes, enum simMemcpyKind kind,
                          simStream_t stream)
{
    const struct sim_op op = {.kind = SIM_COPY, .copy = {to, from, bytes}};

    return SIM_CALL(queue_copy(op, kind, stream));
}

simError_t simMemcpy(void *to, const void *from, size_t bytes, enum simMemcpyKind kind)
{
    const simError_t code = simMemcpyAsync(to, from, bytes, kind, NULL);

    return code == simSuccess ? simStreamSynchronize(NULL) : code;
}

static simError_t begin_copy(struct sim_op *op)
{
    const int from = sim_place_of(op->copy.from);
    const int to = sim_place_of(op->copy.to);
    const bool direct = from != SIM_HOST && to != SIM_HOST &&
                        (sim.devices[from].peer_enabled[to] || sim.devices[to].peer_enabled[from] ||
                         is_borrowed(op->copy.from) || is_borrowed(op->copy.to));

    if (sim_add_flows(op, 1) != simSuccess)
        return simErrorMemoryAllocation;
    op->flows->bytes_left = (double)op->copy.bytes;
    op->flows->most_rate = sim.model.hardware->memory_rate;
    sim_use_memory(op->flows, &sim.model, from);
    sim_use_link(op->flows, &sim.model, from, to, direct);
    sim_use_memory(op->flows, &sim.model, to);
    sim_use_node(op->flows, from, op->copy.to, true);
    sim_use_node(op->flows, to, op->copy.from, false);
    return simSuccess;
}

static void corrupt(const struct sim_op *op, void *data, size_t bytes)
{
    if (op->faulty && sim.model.corrupts)
        ((uint8_t *)data)[bytes / 2] ^= 1;
}

static simError_t do_copy(const struct sim_op *op)
{
    if (!expose_ends(op))
        return simErrorIllegalAddress;
    memmove(op->copy.to, op->copy.from, op->copy.bytes);
    corrupt(op, op->copy.to, op->copy.bytes);
    return simSuccess;
}

/* ---- Kernels ---- */

simError_t simLaunch(const struct sim_launch *launch, simStream_t stream)
{
    const struct sim_op op = {
        .kind = SIM_KERNEL, .launch = *launch, .faulty = launch->kind >= SIM_STREAM};

    return SIM_CALL(launch->blocks == 0 || launch->threads == 0 || launch->threads > 1024 ||
                            (int)launch->shared_bytes >
                                sim.model.hardware->gpu.shared_bytes_per_block
                        ? simErrorInvalidConfiguration
                        : sim_enqueue(stream, op));
}

bool sim_reach(int device, const void *data, size_t bytes)
{
    const struct sim_allocation *allocation = sim_find(data);

    return sim_expose(data, bytes) &&
           (allocation->kind != SIM_DEVICE || allocation->device == device ||
            sim.devices[device].peer_enabled[allocation->device]);
}

static bool reach_tables(int device, const struct xb_stream_arguments *tables, size_t job_count)
{
    return sim_reach(device, tables->slots, tables->slot_count * sizeof *tables->slots) &&
           sim_reach(device, tables->records, tables->slot_count * sizeof *tables->records) &&
           sim_reach(device, tables->jobs, job_count * sizeof *tables->jobs);
}

static bool reach_buffers(int device, const struct xb_kernel_job *job)
{
    const uint64_t bytes = job->slots_bytes - job->slot_stride + job->bytes;
    bool reached = true;

    for (uint32_t s = 0; s < job->source_count; s++)
        reached &= sim_reach(device, job->sources[s], bytes);
    for (uint32_t d = 0; d < job->destination_count; d++)
        reached &= sim_reach(device, job->destinations[d], bytes);
    return reached;
}

static unsigned slots_a_block(const struct sim_launch *launch)
{
    return launch->arguments.stream.by_warp
               ? launch->threads / (unsigned)sim.model.hardware->gpu.warp_threads
               : 1;
}

void sim_route_end(struct sim_flow *flow, int device, const void *data, bool is_source)
{
    const struct sim_allocation *allocation = sim_find(data);
    const int place = allocation && allocation->kind == SIM_MANAGED ? device : sim_place_of(data);

    sim_use_memory(flow, &sim.model, place);
    sim_use_node(flow, device, data, !is_source);
    sim_use_link(flow, &sim.model, is_source ? place : device, is_source ? device : place, true);
}

static simError_t begin_stream(struct sim_op *op, int device)
{
    const struct xb_stream_arguments *tables = &op->launch.arguments.stream;
    const struct sim_hardware *hardware = sim.model.hardware;
    size_t job_count = 1;

    if (!reach_tables(device, tables, 1))
        return simErrorIllegalAddress;
    for (uint32_t s = 0; s < tables->slot_count; s++)
        job_count = XB_GREATER(job_count, tables->slots[s].job + 1);
    if (!reach_tables(device, tables, job_count))
        return simErrorIllegalAddress;
    if (sim_add_flows(op, job_count) != simSuccess)
        return simErrorMemoryAllocation;
    for (size_t j = 0; j < job_count; j++) {
        const struct xb_kernel_job *job = &tables->jobs[j];
        const double blocks = (double)job->members / slots_a_block(&op->launch);

        op->flows[j].bytes_left = (double)job->bytes * job->passes;
        op->flows[j].most_rate = hardware->block_rate * fmin(blocks, hardware->gpu.compute_units);
        if (job->pace_ticks > 0)
            op->flows[j].most_rate = fmin(op->flows[j].most_rate, 1 / (double)job->pace_ticks);
        for (uint32_t s = 0; s < job->source_count; s++)
            sim_route_end(&op->flows[j], device, job->sources[s], true);
        for (uint32_t d = 0; d < job->destination_count; d++)
            sim_route_end(&op->flows[j], device, job->destinations[d], false);
    }
    return simSuccess;
}

/* The clock starts well above 0, which kernels' records use for "did not run". */
uint64_t sim_tick_at(double ns)
{
    return (uint64_t)llround(ns) + 1000;
}

void sim_run_thread(const struct sim_op *op, unsigned block, unsigned thread, unsigned threads)
{
    const struct xb_gpu *gpu = &sim.model.hardware->gpu;
    const unsigned dies = (unsigned)XB_GREATER(gpu->xcc_count, 1);
    const unsigned units_a_die = (unsigned)gpu->compute_units / dies;

    sim_thread = (struct sim_thread){
        .block = block,
        .blocks = op->launch.kind >= SIM_STREAM ? op->launch.blocks : 1,
        .thread = thread,
        .threads = threads,
        .unit = block % dies * units_a_die + block / dies % units_a_die,
        .xcc = block % dies,
        .clock = sim_tick_at(op->flow_count > 0 ? op->begun_ns : sim.now_ns),
        .clock_step = op->launch.kind == SIM_CLOCK_STEP,
        .fenced_clock = sim_tick_at(sim.now_ns),
    };
    sim_thread.clock += sim_skew_ticks(op, sim_thread.xcc);
    op->launch.run_thread(&op->launch);
}

static simError_t do_job(const struct sim_op *op, int device, size_t index)
{
    const struct xb_stream_arguments *tables = &op->launch.arguments.stream;
    const unsigned warps = slots_a_block(&op->launch);
    struct xb_kernel_record *record = NULL;

    if (!reach_tables(device, tables, op->flow_count) ||
        !reach_buffers(device, &tables->jobs[index]))
        return simErrorIllegalAddress;
    for (uint32_t s = 0; s < tables->slot_count; s++) {
        const unsigned first = s / warps * tables->copies;

        if (tables->slots[s].job != index)
            continue;
        for (unsigned block = first; block < first + tables->copies && block < op->launch.blocks;
             block++)
            sim_run_thread(op, block, s % warps, warps);
        record = &tables->records[s];
    }
    if (tables->jobs[index].destination_count > 0)
        corrupt(op, tables->jobs[index].destinations[0], tables->jobs[index].bytes);
    else if (record)
        corrupt(op, &record->checksum, sizeof record->checksum);
    return simSuccess;
}

static bool reach_service_arguments(const struct sim_launch *launch, int device)
{
    const struct xb_gate_arguments *gate = &launch->arguments.gate;
    const struct xb_pattern_arguments *buffer = &launch->arguments.pattern;

    if (launch->kind == SIM_GATE)
        return sim_reach(device, gate->signal, sizeof *gate->signal) &&
               sim_reach(device, gate->post, sizeof *gate->post);
    if (launch->kind == SIM_CLOCK_STEP)
        return sim_reach(device, launch->arguments.ticks, sizeof *launch->arguments.ticks);
    return sim_reach(device, buffer->words, buffer->count * sizeof *buffer->words) &&
           (!buffer->comparison ||
            sim_reach(device, buffer->comparison, sizeof *buffer->comparison)) &&
           (buffer->pattern.byte_count == 0 ||
            sim_reach(device, buffer->pattern.bytes, buffer->pattern.byte_count));
}

simError_t sim_begin_work(struct sim_op *op, int device)
{
    op->begun = true;
    op->begun_ns = sim.now_ns;
    op->begun_real_ns = xb_now_ns();
    if (op->kind == SIM_COPY)
        return begin_copy(op);
    if (op->launch.kind == SIM_STREAM)
        return begin_stream(op, device);
    if (op->launch.kind == SIM_OP)
        return sim_begin_op(op, device);
    if (op->launch.kind == SIM_EMPTY)
        return sim_begin_empty(op);
    return reach_service_arguments(&op->launch, device) ? simSuccess : simErrorIllegalAddress;
}

/* The gate's wait is for the host, so it is in real time. The kernel itself is run once it is over.
 */
bool sim_may_end(struct sim_op *op, int device)
{
    struct xb_gate_arguments *gate = &op->launch.arguments.gate;

    if (op->launch.kind == SIM_OP)
        return sim_play(op, device);
    if (op->launch.kind != SIM_GATE)
        return true;
    __atomic_store_n(&gate->post->waiting, gate->epoch, __ATOMIC_RELEASE);
    if (__atomic_load_n(gate->signal, __ATOMIC_ACQUIRE) != gate->epoch &&
        (uint64_t)(xb_now_ns() - op->begun_real_ns) < gate->partner_timeout_ticks)
        return false;
    gate->partner_timeout_ticks = 0;
    return true;
}

simError_t sim_do_work(struct sim_op *op, int device, size_t flow)
{
    if (op->kind == SIM_COPY)
        return do_copy(op);
    if (op->launch.kind == SIM_STREAM)
        return do_job(op, device, flow);
    if (op->launch.kind == SIM_OP)
        return sim_end_op(op, device);
    if (op->launch.kind == SIM_EMPTY)
        return sim_end_empty(op, device);
    if (!reach_service_arguments(&op->launch, device))
        return simErrorIllegalAddress;
    sim_run_thread(op, 0, 0, 1);
    return simSuccess;
}
