/* Doing a call of the fake NCCL. Its time is that of a ring, in which each member sends to the
 * next. */
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "plugins/gpu/sim/state.h"

/* In GB/s, to a member in another process. */
static const double RDMA_RATE = 45;
static const double SOCKET_RATE = 1.5;

static bool is_switched_on(const char *variable)
{
    const char *value = getenv(variable);

    return value && strcmp(value, "1") == 0;
}

simError_t sim_begin_collective(struct sim_command *command, int device)
{
    const struct xb_nccl_comm *comm = command->collective.comm;
    const struct sim_collective call = command->collective.call;

    if (!comm)
        return simSuccess;

    const struct sim_place next = comm->group->members[(comm->rank + 1) % comm->size];

    if (sim_add_flows(command, 1) != simSuccess)
        return simErrorMemoryAllocation;
    command->flows->bytes_left = xb_bus_bytes(call.operation, comm->size, call.bytes);
    sim_use_memory(command->flows, &sim.model, device);
    if (next.process != getpid()) {
        command->flows->max_rate = is_switched_on("NCCL_IB_DISABLE") ? SOCKET_RATE : RDMA_RATE;
        sim_use_link(command->flows, &sim.model, device, SIM_HOST, false);
        return simSuccess;
    }
    command->flows->max_rate = sim.model.hardware->memory_rate;
    sim_use_link(command->flows, &sim.model, device, next.device,
                 sim_can_peer(&sim.model, device, next.device) &&
                     !is_switched_on("NCCL_P2P_DISABLE"));
    return simSuccess;
}

static void add_floats(float *sums, const float *terms, size_t bytes)
{
    for (size_t f = 0; f < bytes / sizeof *sums; f++)
        sums[f] += terms[f];
}

static bool is_first_input(const struct xb_nccl_comm *comm)
{
    return atomic_load(&comm->group->inputs) % (uint64_t)comm->size == 0;
}

/* The area holds the whole result; for all_to_all, each member's in turn. */
static void put_input(const struct sim_command *command, char *area)
{
    const struct xb_nccl_comm *comm = command->collective.comm;
    const struct sim_collective call = command->collective.call;
    const char *from = command->collective.from;
    const size_t part = call.bytes / (size_t)comm->size;
    const size_t own = (size_t)comm->rank * part;

    if (call.operation == XB_ALL_GATHER)
        memcpy(area + own, from, part);
    else if (call.operation == XB_ALL_TO_ALL)
        for (size_t peer = 0; peer < (size_t)comm->size; peer++)
            memcpy(area + peer * call.bytes + own, from + peer * part, part);
    else if (call.operation == XB_BROADCAST ? comm->rank == 0 : is_first_input(comm))
        memcpy(area, from, call.bytes);
    else if (call.operation != XB_BROADCAST)
        add_floats((float *)area, (const float *)from, call.bytes);
}

static void get_output(const struct sim_command *command, char *area)
{
    const struct xb_nccl_comm *comm = command->collective.comm;
    const enum xb_collective operation = command->collective.call.operation;
    const size_t bytes = command->collective.to_bytes;
    const bool is_own = operation == XB_REDUCE_SCATTER || operation == XB_ALL_TO_ALL;

    memcpy(command->collective.to, area + (is_own ? (size_t)comm->rank * bytes : 0), bytes);
    sim_corrupt(command, command->collective.to, bytes);
}

/* Maps the area of the member's latest call only while `move` uses it. */
static simError_t use_area(const struct sim_command *command,
                           void (*move)(const struct sim_command *command, char *area))
{
    const struct xb_nccl_comm *comm = command->collective.comm;
    const struct sim_collective call = command->collective.call;
    const size_t bytes = call.bytes * (call.operation == XB_ALL_TO_ALL ? (size_t)comm->size : 1);
    char *area = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, comm->descriptor,
                      (off_t)(1 + comm->inputs % 2) * SIM_GROUP_AREA_BYTES);

    if (area == MAP_FAILED)
        return simErrorMemoryAllocation;
    move(command, area);
    munmap(area, bytes);
    return simSuccess;
}

simError_t sim_add_input(const struct sim_command *command)
{
    struct xb_nccl_comm *comm = command->collective.comm;
    const struct sim_collective call = command->collective.call;

    if (!comm)
        return simSuccess;
    if (!sim_expose(command->collective.from, command->collective.from_bytes))
        return simErrorIllegalAddress;
    flock(comm->descriptor, LOCK_EX);
    comm->inputs++;

    struct sim_group *group = comm->group;
    struct sim_call *shared = &group->calls[comm->inputs % 2];
    simError_t code = simSuccess;

    if (is_first_input(comm))
        *shared = (struct sim_call){call, true};
    /* To save time, only the last call of an unbroken series moves any data. */
    shared->has_data &= !command->next || command->next->kind != SIM_COLLECTIVE;
    if (shared->call.operation != call.operation || shared->call.bytes != call.bytes) {
        atomic_store(&group->is_misused, true);
    } else {
        if (shared->has_data)
            code = use_area(command, put_input);
        atomic_fetch_add(&group->inputs, 1);
    }
    flock(comm->descriptor, LOCK_UN);
    return code;
}

simError_t sim_take_output(const struct sim_command *command, bool *has_ended)
{
    const struct xb_nccl_comm *comm = command->collective.comm;

    *has_ended = !comm || (command->flows_left == 0 && atomic_load(&comm->group->inputs) >=
                                                           comm->inputs * (uint64_t)comm->size);
    if (!comm || !*has_ended || !comm->group->calls[comm->inputs % 2].has_data)
        return simSuccess;
    if (!sim_expose(command->collective.to, command->collective.to_bytes))
        return simErrorIllegalAddress;
    return use_area(command, get_output);
}
