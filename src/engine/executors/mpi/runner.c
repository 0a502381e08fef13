/*
 * The transport and the runner of MPI jobs. The scheduling thread does all the work, since no other
 * thread may call MPI.
 */
#include <stdlib.h>
#include <string.h>

#include "base/wait.h"
#include "engine/executors/mpi/side.h"
#include "plan/check/devices.h"

_Static_assert(sizeof(struct xb_mpi_info) <= XB_CONN_INFO_BYTES, "it must fit a connection");

struct runner {
    const struct xb_executor_context *context;
    const struct xb_runner_params *params;
    bool has_run; /* alike on all ranks, since they agree just before each release */
    int64_t released_ns;
    size_t count;
    struct xb_mpi_side sides[];
};

static const struct xb_transport transport;

/*
 * Most GPU-aware MPIs serve one GPU in a process, for as long as it lives. A rank with several then
 * stages them all, and not all but one, so that its GPUs' figures can be compared.
 */
static enum xb_mpi_path choose_path(const struct xb_executor_context *context,
                                    struct xb_memory memory)
{
    const struct xb_vendor_class *vendor = xb_vendor_of(context->machine->gpus.backend);
    const struct xb_mpi_facts *facts = &context->comm->facts;

    if (!xb_memory_on_gpu(memory.kind))
        return XB_MPI_AS_HOST_MEMORY;
    if (!vendor || !facts->gpu_aware[vendor->id])
        return xb_memory_stays_on_gpu(memory.kind) ? XB_MPI_STAGED : XB_MPI_AS_HOST_MEMORY;
    if ((facts->takes_several_gpus && vendor->id == XB_VENDOR_NVIDIA) ||
        xb_count_devices(context->machine, context->test->settings, XB_DEVICE_GPU).visible == 1)
        return XB_MPI_AS_GPU_MEMORY;
    return XB_MPI_STAGED_FOR_SEVERAL_GPUS;
}

/* Both ranks list the transfers between them in one order, so they come to the same tags. */
static int transfers_before(const struct xb_executor_context *context,
                            const struct xb_connection *connection)
{
    const int peer = xb_mpi_peer(context, connection);
    const bool is_within = peer == context->comm->facts.rank;
    int count = 0;

    for (const struct xb_connection *other = context->connections; other->job < connection->job;
         other++)
        count += other->transport == &transport && xb_mpi_peer(context, other) == peer &&
                 (other->executes || !is_within);
    return count;
}

static xb_status export_side(const struct xb_executor_context *context,
                             struct xb_connection *connection, xb_error *error)
{
    if (!context->comm)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "executor M needs two or more ranks: start xferbench with mpirun or srun");

    const struct xb_region *own = xb_job_endpoint(connection->job, xb_local_endpoint(connection));
    const int before = transfers_before(context, connection);
    const struct xb_mpi_info info = {.first_tag = before * XB_MPI_TAGS,
                                     .path = choose_path(context, own->memory)};

    if (before >= XB_MOST_MPI_TRANSFERS)
        return XB_FAIL(error, XB_ERROR_INPUT,
                       "a test can have at most %d transfers by MPI between two ranks",
                       XB_MOST_MPI_TRANSFERS);
    memcpy(connection->local.bytes, &info, sizeof info);
    return XB_OK;
}

static xb_status connect_side(const struct xb_executor_context *context,
                              struct xb_connection *connection, xb_error *error)
{
    struct xb_mpi_info local;
    struct xb_mpi_info remote;

    (void)error;
    memcpy(&local, connection->local.bytes, sizeof local);
    memcpy(&remote, connection->remote.bytes, sizeof remote);
    if (connection->executes && (local.path == XB_MPI_STAGED || remote.path == XB_MPI_STAGED))
        xb_note(context->notes,
                "this MPI does not take GPU memory, so it was staged through pinned host memory, "
                "and the times include those copies");
    if (connection->executes &&
        XB_GREATER(local.path, remote.path) == XB_MPI_STAGED_FOR_SEVERAL_GPUS)
        xb_note(context->notes, "this MPI may take only one GPU in a process, so GPU memory was "
                                "staged through pinned host "
                                "memory, and the times include those copies: start a rank for each "
                                "GPU, or set NUM_GPU_DEVICES=1");
    return XB_OK;
}

static const struct xb_transport transport = {.export_side = export_side, .connect = connect_side};

static xb_status arm(void *state, xb_error *error)
{
    struct runner *runner = state;

    for (size_t k = 0; k < runner->count; k++)
        if (xb_mpi_side_arm(&runner->sides[k], error) != XB_OK)
            return xb_job_error_context(runner->context->test, runner->sides[k].job, error);
    return XB_OK;
}

static void release(void *state, int64_t now_ns)
{
    struct runner *runner = state;

    runner->has_run = true;
    runner->released_ns = now_ns;
}

static xb_status poll_sides(void *state, const struct xb_job **busy, xb_error *error)
{
    struct runner *runner = state;

    *busy = NULL;
    for (struct xb_mpi_side *side = runner->sides; side < runner->sides + runner->count; side++) {
        if (xb_mpi_side_advance(side, error) != XB_OK)
            return xb_job_error_context(runner->context->test, side->job, error);
        if (!xb_mpi_side_is_idle(side))
            *busy = side->job;
    }
    return XB_OK;
}

static xb_status work(void *state, xb_error *error)
{
    const struct xb_job *busy = NULL;

    return poll_sides(state, &busy, error);
}

static xb_status collect(void *state, bool *retry, xb_error *error)
{
    const struct runner *runner = state;

    (void)error;
    *retry = false;
    for (const struct xb_mpi_side *side = runner->sides; side < runner->sides + runner->count;
         side++) {
        const struct xb_span busy = {(double)(side->start_ns - runner->released_ns),
                                     (double)(side->end_ns - runner->released_ns)};

        if (side->executes)
            side->job->seen = (struct xb_observation){.busy = busy, .done_ns = busy.end_ns};
    }
    return XB_OK;
}

static void describe(void *state, size_t job, char *text, size_t size)
{
    static const char *const STAGING[2][2] = {
        {"", ", staged at the destination"},
        {", staged at the source", ", staged at both ends"},
    };
    const struct runner *runner = state;
    const struct xb_mpi_side *side = runner->sides;

    /* If both sides of a transfer are on this rank, the executor's comes first. */
    while (side->job != runner->params->jobs[job])
        side++;

    const bool sends = side->flows[XB_FLOW_DATA].sends;
    const struct xb_mpi_info *source = sends ? &side->local : &side->remote;
    const struct xb_mpi_info *destination = sends ? &side->remote : &side->local;

    xb_format(text, size, "MPI %s%s", sends ? "send" : "receive",
              STAGING[xb_mpi_is_staged(source)][xb_mpi_is_staged(destination)]);
}

static xb_status drain(struct runner *runner, xb_error *error)
{
    struct xb_deadline deadline =
        xb_deadline_start(xb_timeout_ns(runner->context->test->settings), NULL);

    for (size_t k = 0; k < runner->count; k++)
        xb_mpi_side_drain(&runner->sides[k], runner->has_run);
    for (unsigned turns = 0;; xb_relax(&turns)) {
        const bool late = xb_deadline_passed(&deadline);
        const struct xb_job *busy = NULL;

        XB_TRY(poll_sides(runner, &busy, error));
        if (!busy)
            return XB_OK;
        if (late) {
            xb_error_set(error, XB_ERROR_TIMEOUT,
                         "its messages were still under way after %g s, so the ranks cannot go on",
                         runner->context->test->settings->timeout);
            return xb_job_error_context(runner->context->test, busy, error);
        }
    }
}

static void close_runner(void *state)
{
    struct runner *runner = state;
    struct xb_comm *comm = runner->context->comm;
    xb_error error;

    if (!xb_comm_is_broken(comm) && drain(runner, &error) != XB_OK)
        comm->breakage = error;
    for (size_t k = 0; k < runner->count; k++)
        xb_mpi_side_close(&runner->sides[k]);
    free(runner);
}

/* There is no `record`, since only the whole transfer is known to have arrived. */
static const struct xb_runner_ops RUNNER_OPS = {
    .arm = arm,
    .release = release,
    .work = work,
    .poll = poll_sides,
    .collect = collect,
    .describe = describe,
    .close = close_runner,
};

static xb_status open_runner(const struct xb_executor_context *context, struct xb_runner_slot *slot,
                             xb_error *error)
{
    struct runner *runner =
        calloc(1, sizeof *runner + context->connection_count * sizeof *runner->sides);

    if (!runner)
        return XB_OUT_OF_MEMORY(error);
    runner->context = context;
    runner->params = &slot->params;
    for (size_t c = 0; c < context->connection_count; c++) {
        const struct xb_connection *connection = &context->connections[c];

        if (connection->transport == &transport &&
            xb_mpi_side_open(&runner->sides[runner->count++], context, connection, error) !=
                XB_OK) {
            close_runner(runner);
            return xb_job_error_context(context->test, connection->job, error);
        }
    }
    slot->runner = (struct xb_runner){&RUNNER_OPS, runner};
    slot->late_poll_note =
        "no CPU thread is free to drive MPI, so its transfers waited for the CPU's";
    return XB_OK;
}

const struct xb_runner_class xb_mpi_runner = {
    .id = XB_RUNNER_MPI, .open = open_runner, .transport = &transport};
