#include "engine/ranks/bootstrap.h"

#include <stdlib.h>

#include "base/clock.h"
#include "engine/loader.h"

/* A launcher kills every rank once one has left, so the others give rank 0 this long to save. */
enum { LINGER_S = 3 };

/* Slurm comes last, since its tasks may run mpirun. A mere batch script has no step variables. */
static const struct launcher {
    const char *size;
    const char *rank;
} launchers[] = {
    {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
    {"PMI_SIZE", "PMI_RANK"},
    {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"},
};

static int count_in(const char *variable)
{
    const char *text = getenv(variable);
    const long count = text ? strtol(text, NULL, 10) : 0;

    return count > 0 && count <= INT32_MAX ? (int)count : 0;
}

/* Returns NULL unless a launcher started several ranks. */
static const struct launcher *find_launcher(const struct xb_settings *settings)
{
    for (size_t l = 0; settings->mpi && l < XB_COUNT(launchers); l++)
        if (count_in(launchers[l].size) > 0)
            return count_in(launchers[l].size) > 1 ? &launchers[l] : NULL;
    return NULL;
}

int xb_launcher_rank(const xb_settings *settings)
{
    const struct launcher *launcher = find_launcher(settings);

    return launcher ? count_in(launcher->rank) : 0;
}

int xb_launcher_rank_count(const xb_settings *settings)
{
    const struct launcher *launcher = find_launcher(settings);

    return launcher ? count_in(launcher->size) : 1;
}

/* Such processes would otherwise run as unrelated copies, each looking like the whole job. */
static xb_status refuse_sockets(xb_error *error)
{
    const int count = count_in("TB_NUM_RANKS");
    const char *master = getenv("TB_MASTER_ADDR");

    if (count <= 1 && count_in("TB_RANK") == 0)
        return XB_OK;
    xb_error_set(error, XB_ERROR_INPUT,
                 "TB_NUM_RANKS and TB_RANK ask for ranks over sockets, but xferbench uses MPI");
    xb_error_hint(error,
                  "unset them, and start all ranks from one host: "
                  "mpirun -np %d --host %.200s,... xferbench ...",
                  XB_GREATER(count, count_in("TB_RANK") + 1),
                  master && master[0] ? master : "HOST0");
    return XB_ERROR_INPUT;
}

static xb_status join(struct xb_comm *comm, long launched, xb_error *error)
{
    static const struct xb_module module = {"mpi", "an MPI's headers", XB_MPI_SYMBOL, XB_MPI_ABI};
    const void *table = NULL;

    if (xb_module_load(&module, &table, error) != XB_OK) {
        xb_error_prefix(error, "a launcher started %ld ranks, but MPI cannot be used", launched);
        xb_error_hint(error,
                      "build xferbench with this MPI, or set XB_MPI=off to run unrelated copies");
        return XB_ERROR_UNAVAILABLE;
    }
    comm->ops = table;
    XB_TRY(comm->ops->open(&comm->mpi, &comm->facts, error));
    if (comm->facts.size == launched)
        return XB_OK;
    return XB_FAIL_WITH_HINT(
        error, XB_ERROR_UNAVAILABLE,
        "use the launcher of the MPI that xferbench was built with; srun may need --mpi=pmix",
        "a launcher started %ld ranks, but MPI sees %d", launched, comm->facts.size);
}

xb_status xb_comm_open(const struct xb_settings *settings, struct xb_comm **comm, xb_error *error)
{
    const long launched = xb_launcher_rank_count(settings);

    if (launched <= 1)
        return refuse_sockets(error);

    struct xb_comm *made = calloc(1, sizeof *made);

    if (!made)
        return XB_OUT_OF_MEMORY(error);
    made->timeout_ns = (int64_t)(settings->timeout * (double)XB_NS_PER_S);

    const xb_status status = join(made, launched, error);

    if (status == XB_OK)
        *comm = made;
    else
        xb_comm_close(made);
    return status;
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

void xb_comm_close(struct xb_comm *comm)
{
    xb_error ignored;

    /* Ending MPI has no deadline, so first see that every rank is there. */
    if (comm && comm->mpi) {
        xb_comm_agree(comm, XB_OK, NULL, &ignored);
        xb_relay_close(comm);
        if (xb_comm_is_broken(comm) && comm->facts.rank > 0)
            nanosleep(&(struct timespec){.tv_sec = LINGER_S}, NULL);
        comm->ops->close(comm->mpi, !xb_comm_is_broken(comm));
    }
    if (comm)
        xb_text_free(&comm->message);
    free(comm);
}
