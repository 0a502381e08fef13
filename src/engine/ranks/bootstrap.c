#include "engine/ranks/bootstrap.h"

#include <stdlib.h>

#include "base/clock.h"
#include "engine/loader.h"
#include "engine/ranks/launcher.h"

/* A launcher kills every rank once one has left, so the others give rank 0 this long to save. */
enum { LINGER_S = 3 };

static double seconds_of(int64_t ns)
{
    return (double)ns / (double)XB_NS_PER_S;
}

/* Begins the message with what the launcher did. */
static xb_status blame_launch(const struct xb_launch *launch, xb_error *error)
{
    const xb_error cause = *error;

    if (launch->count == XB_UNKNOWN_RANK_COUNT)
        xb_error_set(error, XB_ERROR_UNAVAILABLE,
                     "a launcher started this process as rank %d (%s is set), but %s", launch->rank,
                     launch->variable, cause.message);
    else
        xb_error_set(error, XB_ERROR_UNAVAILABLE, "%s started %d ranks, but %s",
                     launch->is_srun ? "srun" : "a launcher", launch->count, cause.message);
    return XB_ERROR_UNAVAILABLE;
}

static xb_status load(struct xb_comm *comm, const struct xb_launch *launch, xb_error *error)
{
    static const struct xb_module module = {"mpi", "an MPI's headers", XB_MPI_SYMBOL, XB_MPI_ABI};
    const void *table = NULL;

    if (xb_module_load(&module, &table, error) == XB_OK) {
        comm->ops = table;
        return XB_OK;
    }
    xb_error_prefix(error, "MPI cannot be used");
    blame_launch(launch, error);
    xb_error_hint(error,
                  "build xferbench with this MPI, or set XB_MPI=off to run unrelated copies");
    return XB_ERROR_UNAVAILABLE;
}

static xb_status refuse_launcher(const struct xb_comm *comm, const struct xb_launch *launch,
                                 xb_error *error)
{
    const struct xb_mpi_library library = comm->ops->library();

    if (comm->mpi)
        xb_error_set(error, XB_ERROR_UNAVAILABLE, "MPI sees %d", comm->facts.size);
    else
        xb_error_set(error, XB_ERROR_UNAVAILABLE, "gave MPI no way to join them");
    blame_launch(launch, error);
    if (launch->is_srun)
        xb_error_hint(error,
                      "xferbench was built with %s: use srun --mpi=%s, or that MPI's mpirun; "
                      "XB_MPI=off runs unrelated copies",
                      library.name, library.srun_mpi);
    else
        xb_error_hint(error,
                      "xferbench was built with %s: use that MPI's mpirun, or build xferbench with "
                      "this launcher's MPI; XB_MPI=off runs unrelated copies",
                      library.name);
    return XB_ERROR_UNAVAILABLE;
}

static xb_status start_mpi(struct xb_comm *comm, int64_t stop_ns, xb_error *error)
{
    const int64_t left_ns = XB_GREATER(stop_ns - xb_now_ns(), 1);
    const int64_t wait_ns = XB_LESSER(comm->timeout_ns, left_ns);
    const xb_status status = comm->ops->open(wait_ns, &comm->mpi, &comm->facts, error);

    if (status != XB_ERROR_TIMEOUT)
        return status;
    xb_error_set(error, status, "not every rank reached MPI_Init in %.3g s%s", seconds_of(wait_ns),
                 wait_ns < comm->timeout_ns ? ", when the time limit ran out" : "");
    xb_error_hint(error, "see that xferbench starts on every host, and that the hosts reach each "
                         "other; if they are only slow, raise the timeout setting");
    if (wait_ns < comm->timeout_ns)
        error->lack = XB_LACK_TIME;
    return status;
}

static xb_status join(struct xb_comm *comm, const struct xb_launch *launch, int64_t stop_ns,
                      xb_error *error)
{
    /* A lone process needs no MPI. If there are other ranks, they stop the job and say why. */
    if (load(comm, launch, error) != XB_OK)
        return launch->least_count > 1 ? error->status : XB_OK;
    if (launch->is_srun && !comm->ops->may_join_srun())
        return refuse_launcher(comm, launch, error);
    XB_TRY(start_mpi(comm, stop_ns, error));
    /* An MPI that does not understand the launcher makes each process a job of its own. */
    if (launch->count == XB_UNKNOWN_RANK_COUNT ? comm->facts.size < launch->least_count
                                               : comm->facts.size != launch->count)
        return refuse_launcher(comm, launch, error);
    return XB_OK;
}

xb_status xb_comm_open(const struct xb_settings *settings, int64_t stop_ns, struct xb_comm **comm,
                       xb_error *error)
{
    const struct xb_launch launch = xb_launch_of(settings);

    if (launch.count == 1)
        return xb_refuse_socket_ranks(error);

    struct xb_comm *made = calloc(1, sizeof *made);

    if (!made)
        return XB_OUT_OF_MEMORY(error);
    made->timeout_ns = (int64_t)(settings->timeout * (double)XB_NS_PER_S);

    const xb_status status = join(made, &launch, stop_ns, error);

    if (status == XB_OK && made->facts.size > 1) {
        *comm = made;
        return XB_OK;
    }
    xb_comm_close(made);
    XB_TRY(status);
    xb_launch_set_alone();
    return xb_refuse_socket_ranks(error);
}

/* Ranks exchange plain structs, whose layout only the same release is sure to share. */
static xb_status check_releases(struct xb_comm *comm, xb_status status, xb_error *error)
{
    const int64_t release =
        (XB_VERSION_MAJOR * INT64_C(1000) + XB_VERSION_MINOR) * 1000 + XB_VERSION_PATCH;
    int64_t slots[XB_REDUCE_SLOTS] = {
        [XB_REDUCE_VALUE] = release, [XB_REDUCE_NEGATED_VALUE] = -release};

    XB_TRY(xb_comm_agree(comm, status, slots, error));
    if (slots[XB_REDUCE_VALUE] != -slots[XB_REDUCE_NEGATED_VALUE])
        return XB_FAIL(error, XB_ERROR_INPUT, "the ranks run different releases of xferbench");
    return XB_OK;
}

xb_status xb_comm_introduce(struct xb_comm *comm, xb_status status, struct xb_machine *machine,
                            xb_error *error)
{
    const size_t size = (size_t)comm->facts.size;
    struct xb_rank *ranks =
        status == XB_OK ? xb_arena_alloc(&machine->arena, size, sizeof *ranks) : NULL;

    if (status == XB_OK && !ranks)
        status = XB_OUT_OF_MEMORY(error);
    status = check_releases(comm, status, error);
    if (status != XB_OK || !ranks)
        return status;

    const struct xb_rank self = xb_rank_of(machine);

    XB_TRY(xb_comm_allgather(comm, &self, sizeof self, ranks, error));
    xb_ranks_match_layouts(ranks, comm->facts.size);
    machine->ranks = ranks;
    machine->rank_count = comm->facts.size;
    machine->rank = comm->facts.rank;
    comm->machine = machine;
    return XB_OK;
}

xb_status xb_comm_leave(struct xb_comm *comm, xb_error *error)
{
    xb_error ignored;

    if (!comm || !comm->mpi)
        return XB_OK;
    /* MPI is not asked to wait for a rank that is known to be lost. */
    xb_comm_agree(comm, XB_OK, NULL, &ignored);
    xb_relay_close(comm);

    const bool is_whole = !xb_comm_is_broken(comm);
    const xb_status status = comm->ops->close(comm->mpi, is_whole, comm->timeout_ns, error);

    comm->mpi = NULL;
    if (!is_whole && comm->facts.rank > 0)
        nanosleep(&(struct timespec){.tv_sec = LINGER_S}, NULL);
    if (is_whole)
        xb_error_set(&comm->breakage, XB_ERROR_INPUT, "the session has left the MPI job");
    if (status == XB_OK)
        return XB_OK;
    return XB_FAIL(error, status,
                   "MPI_Finalize did not return in %g s: a rank has stalled since the run ended",
                   seconds_of(comm->timeout_ns));
}

void xb_comm_close(struct xb_comm *comm)
{
    xb_error ignored;

    xb_comm_leave(comm, &ignored);
    if (comm)
        xb_text_free(&comm->message);
    free(comm);
}
