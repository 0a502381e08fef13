/*
 * The calls of a strict fake of NCCL. It refuses what the real library refuses or gets wrong, and
 * waits as that does for a member that never comes.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.h"
#include "plugins/gpu/sim/state.h"

struct id {
    int process;
    int descriptor; /* its first member closes it, once all have opened their own */
};

static _Thread_local const char *last_error = "";

static int refuse(int code, const char *reason)
{
    last_error = reason;
    return code;
}

static int get_version(int *version)
{
    *version = 22809;
    return XB_NCCL_SUCCESS;
}

static int get_unique_id(struct xb_group_id *unique)
{
    const struct id id = {getpid(), memfd_create("sim-group", MFD_CLOEXEC)};

    if (id.descriptor < 0 || ftruncate(id.descriptor, 3 * SIM_GROUP_AREA_BYTES) != 0)
        return refuse(XB_NCCL_SYSTEM_ERROR, "the group's file cannot be made");
    memcpy(unique->bytes, &id, sizeof id);
    return XB_NCCL_SUCCESS;
}

static size_t head_bytes(int size)
{
    return sizeof(struct sim_group) + (size_t)size * sizeof(struct sim_place);
}

static int comm_abort(struct xb_nccl_comm *comm)
{
    uint64_t none = 0;

    sim_enter();
    for (const struct sim_stream *stream = sim.streams; stream; stream = stream->next)
        for (struct sim_command *command = stream->first; command; command = command->next)
            if (command->collective.comm == comm)
                command->collective.comm = NULL;
    sim_leave(simSuccess);
    atomic_compare_exchange_strong(&comm->group->first_missing, &none, comm->inputs + 1);
    munmap(comm->group, head_bytes(comm->size));
    close(comm->descriptor);
    free(comm);
    return XB_NCCL_SUCCESS;
}

static void take_place(const struct xb_nccl_comm *comm)
{
    const struct sim_place own = {getpid(), sim_current};
    struct sim_group *group = comm->group;

    sim_enter();
    flock(comm->descriptor, LOCK_EX);
    for (int m = 0; m < comm->size; m++)
        if (m == comm->rank ? group->members[m].process != 0
                            : memcmp(&group->members[m], &own, sizeof own) == 0)
            atomic_store(&group->is_misused, true);
    group->members[comm->rank] = own;
    atomic_fetch_add(&group->joined, 1);
    flock(comm->descriptor, LOCK_UN);
    sim_leave(simSuccess);
}

static int comm_init_rank(struct xb_nccl_comm **made, int size, struct xb_group_id unique, int rank)
{
    struct id id;
    char path[64];

    if (rank < 0 || rank >= size)
        return refuse(XB_NCCL_INVALID_ARGUMENT, "the rank is not in the group");
    memcpy(&id, unique.bytes, sizeof id);

    const int descriptor =
        open(xb_format(path, sizeof path, "/proc/%d/fd/%d", id.process, id.descriptor),
             O_RDWR | O_CLOEXEC);
    void *group = mmap(NULL, head_bytes(size), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    struct xb_nccl_comm *comm = group == MAP_FAILED ? NULL : malloc(sizeof *comm);

    if (!comm) {
        if (descriptor >= 0)
            close(descriptor);
        return refuse(XB_NCCL_SYSTEM_ERROR, "simulated GPUs can join only those of one machine");
    }
    *comm = (struct xb_nccl_comm){rank, size, descriptor, group, 0};
    take_place(comm);
    while (atomic_load(&comm->group->joined) < size)
        usleep(200);
    if (rank == 0 && id.process == getpid())
        close(id.descriptor);
    if (atomic_load(&comm->group->is_misused)) {
        comm_abort(comm);
        return refuse(XB_NCCL_INVALID_USAGE, "Duplicate GPU detected");
    }
    *made = comm;
    return XB_NCCL_SUCCESS;
}

static int comm_get_async_error(struct xb_nccl_comm *comm, int *code)
{
    const uint64_t first_missing = atomic_load(&comm->group->first_missing);

    sim_enter();
    *code = XB_NCCL_SUCCESS;
    if (atomic_load(&comm->group->is_misused))
        *code = refuse(XB_NCCL_INVALID_USAGE, "the members made different calls");
    else if (first_missing > 0 && comm->inputs >= first_missing)
        *code = refuse(XB_NCCL_REMOTE_ERROR, "a member has left the group");
    sim_leave(simSuccess);
    return XB_NCCL_SUCCESS;
}

static bool is_on_current_device(const void *data, size_t bytes)
{
    return sim_is_live(data, bytes) && sim_device_of(data) == sim_current;
}

/* The smaller buffer may lie within the larger only as that member's own part. */
static bool overlap_rightly(const struct sim_collective_command *call)
{
    const size_t own = (size_t)call->comm->rank * XB_LESSER(call->from_bytes, call->to_bytes);

    if (call->from + call->from_bytes <= call->to || call->to + call->to_bytes <= call->from)
        return true;
    if (call->from_bytes == call->to_bytes)
        return call->from == call->to && call->call.operation != XB_ALL_TO_ALL;
    return call->from_bytes < call->to_bytes ? call->from == call->to + own
                                             : call->to == call->from + own;
}

static int queue_call(struct sim_collective_command call, rt_stream stream)
{
    const struct sim_command command = {
        .kind = SIM_COLLECTIVE, .collective = call, .takes_faults = true};

    if (call.comm->group->members[call.comm->rank].device != sim_current)
        return refuse(XB_NCCL_INVALID_USAGE, "another GPU is current");
    if (!is_on_current_device(call.from, call.from_bytes) ||
        !is_on_current_device(call.to, call.to_bytes) || !overlap_rightly(&call))
        return refuse(XB_NCCL_INVALID_ARGUMENT, "a buffer is not the GPU's, or the two overlap");
    if (sim_enqueue(stream, command) != simSuccess)
        return refuse(XB_NCCL_INVALID_ARGUMENT, "the stream is not the GPU's");
    return XB_NCCL_SUCCESS;
}

static int collective(enum xb_collective operation, const void *from, void *to, size_t count,
                      bool has_usual_arguments, struct xb_nccl_comm *comm, rt_stream stream)
{
    const struct xb_collective_class *class = xb_collective_class(operation);
    const size_t counted = count * sizeof(float);
    const size_t bytes = class->has_parts ? counted * (size_t)comm->size : counted;
    const struct sim_collective_command call = {.comm = comm,
                                                .call = {operation, bytes},
                                                .from = from,
                                                .to = to,
                                                .from_bytes = class->sends_part ? counted : bytes,
                                                .to_bytes = class->receives_part ? counted : bytes};

    if (!has_usual_arguments || count == 0)
        return refuse(XB_NCCL_INVALID_ARGUMENT, "only sums of float32 and root 0 are simulated");
    sim_enter();

    const int code = queue_call(call, stream);

    sim_leave(simSuccess);
    return code;
}

static int all_reduce(const void *from, void *to, size_t count, int type, int reduction,
                      struct xb_nccl_comm *comm, rt_stream stream)
{
    return collective(XB_ALL_REDUCE, from, to, count,
                      type == XB_NCCL_FLOAT32 && reduction == XB_NCCL_SUM, comm, stream);
}

static int reduce_scatter(const void *from, void *to, size_t count, int type, int reduction,
                          struct xb_nccl_comm *comm, rt_stream stream)
{
    return collective(XB_REDUCE_SCATTER, from, to, count,
                      type == XB_NCCL_FLOAT32 && reduction == XB_NCCL_SUM, comm, stream);
}

static int all_gather(const void *from, void *to, size_t count, int type, struct xb_nccl_comm *comm,
                      rt_stream stream)
{
    return collective(XB_ALL_GATHER, from, to, count, type == XB_NCCL_FLOAT32, comm, stream);
}

static int broadcast(const void *from, void *to, size_t count, int type, int root,
                     struct xb_nccl_comm *comm, rt_stream stream)
{
    return collective(XB_BROADCAST, from, to, count, type == XB_NCCL_FLOAT32 && root == 0, comm,
                      stream);
}

/* Sends and receives are simulated only as a group that makes an all-to-all, peer by peer. */
static _Thread_local struct exchange {
    bool is_open;
    bool is_irregular;
    struct xb_nccl_comm *comm;
    rt_stream stream;
    size_t count;
    struct side {
        char *data;
        int peers;
    } sent, received;
} exchange;

static int group_start(void)
{
    if (exchange.is_open)
        return refuse(XB_NCCL_INVALID_USAGE, "nested groups are not simulated");
    exchange = (struct exchange){.is_open = true};
    return XB_NCCL_SUCCESS;
}

static int add_to_exchange(struct side *side, void *data, size_t count, int type, int peer,
                           struct xb_nccl_comm *comm, rt_stream stream)
{
    if (!exchange.is_open)
        return refuse(XB_NCCL_INVALID_USAGE, "a send outside a group would wait for its receive");
    if (!exchange.comm)
        exchange = (struct exchange){true, .comm = comm, .stream = stream, .count = count};
    if (side->peers == 0)
        side->data = data;
    exchange.is_irregular |= comm != exchange.comm || stream != exchange.stream ||
                             count != exchange.count || type != XB_NCCL_FLOAT32 ||
                             peer != side->peers ||
                             data != side->data + (size_t)peer * count * sizeof(float);
    side->peers++;
    return XB_NCCL_SUCCESS;
}

static int send_to(const void *from, size_t count, int type, int peer, struct xb_nccl_comm *comm,
                   rt_stream stream)
{
    return add_to_exchange(&exchange.sent, (void *)from, count, type, peer, comm, stream);
}

static int receive_from(void *to, size_t count, int type, int peer, struct xb_nccl_comm *comm,
                        rt_stream stream)
{
    return add_to_exchange(&exchange.received, to, count, type, peer, comm, stream);
}

static int group_end(void)
{
    const struct exchange ended = exchange;

    exchange.is_open = false;
    if (!ended.is_open || !ended.comm || ended.is_irregular ||
        ended.sent.peers != ended.comm->size || ended.received.peers != ended.comm->size)
        return refuse(XB_NCCL_INVALID_USAGE, "the group is not an all-to-all");
    return collective(XB_ALL_TO_ALL, ended.sent.data, ended.received.data, ended.count, true,
                      ended.comm, ended.stream);
}

static const char *get_error_string(int code)
{
    if (code == XB_NCCL_REMOTE_ERROR)
        return "remote process exited or there was a network error";
    return code == XB_NCCL_SYSTEM_ERROR ? "unhandled system error" : "invalid usage";
}

static const char *get_last_error(struct xb_nccl_comm *comm)
{
    (void)comm;
    return last_error;
}

xb_status xb_vendor_load_nccl(struct xb_nccl *nccl, xb_error *error)
{
    sim_enter();

    const bool is_missing = sim.model.machine_faults & SIM_NO_NCCL;

    sim_leave(simSuccess);
    if (is_missing)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "NCCL is not installed (a simulated fault)");
    *nccl = (struct xb_nccl){
        .name = "simulated NCCL",
        .GetVersion = get_version,
        .GetUniqueId = get_unique_id,
        .CommInitRank = comm_init_rank,
        .CommAbort = comm_abort,
        .CommGetAsyncError = comm_get_async_error,
        .AllReduce = all_reduce,
        .ReduceScatter = reduce_scatter,
        .AllGather = all_gather,
        .Broadcast = broadcast,
        .Send = send_to,
        .Recv = receive_from,
        .GroupStart = group_start,
        .GroupEnd = group_end,
        .GetErrorString = get_error_string,
        .GetLastError = get_last_error,
    };
    return XB_OK;
}
