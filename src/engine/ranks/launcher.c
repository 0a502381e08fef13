#include "engine/ranks/launcher.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/sysfs.h"

/*
 * The first row whose sign is set counts. A launcher that may be run from within a Slurm step comes
 * before Slurm, and one that gives no count comes after, since srun may set its variables too.
 */
static const struct launcher {
    const char *sign;
    const char *rank;
    const char *count;       /* or NULL */
    const char *local_count; /* the ranks on this host; or NULL */
    bool may_be_srun;
} launchers[] = {
    {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", .count = "OMPI_COMM_WORLD_SIZE"},
    {"MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_RANK", .count = "MV2_COMM_WORLD_SIZE"},
    /* Hydra, which is the mpiexec of MPICH and Intel MPI, with and without -pmi-port. */
    {"PMI_ID", "PMI_ID", .local_count = "MPI_LOCALNRANKS"},
    {"MPI_LOCALNRANKS", "PMI_RANK", .count = "PMI_SIZE", .local_count = "MPI_LOCALNRANKS"},
    {"JSM_NAMESPACE_SIZE", "JSM_NAMESPACE_RANK", .count = "JSM_NAMESPACE_SIZE"},
    {"FLUX_JOB_SIZE", "FLUX_TASK_RANK", .count = "FLUX_JOB_SIZE"},
    {"PMI_SIZE", "PMI_RANK", .count = "PMI_SIZE", .may_be_srun = true},
    /* A batch script and the shell of salloc have SLURM_PROCID and SLURM_NTASKS, but not this. */
    {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID", .count = "SLURM_STEP_NUM_TASKS", .may_be_srun = true},
    {"PALS_RANKID", "PALS_RANKID", .local_count = "PALS_LOCAL_SIZE", .may_be_srun = true},
    {"ALPS_APP_PE", "ALPS_APP_PE", .may_be_srun = true},
    {"PMIX_RANK", "PMIX_RANK", .may_be_srun = true},
};

static atomic_bool is_alone;

/* Returns -1 unless the variable holds a number. */
static int number_in(const char *variable)
{
    const char *text = variable ? getenv(variable) : NULL;
    char *end = NULL;
    const long number = text ? strtol(text, &end, 10) : -1;

    return end != text && number >= 0 && number < INT32_MAX ? (int)number : -1;
}

/*
 * The shell of `srun -n 8 --pty bash` is one of 8 tasks, but a command that is typed there is not.
 * That task leads a session, and only a shell with job control starts other process groups in it.
 */
static bool was_typed_in_step(void)
{
    const pid_t session = getsid(0);

    return getenv("SLURM_PTY_PORT") && session == number_in("SLURM_TASK_PID") &&
           getpgrp() != session;
}

/*
 * A batch script that was submitted from within a step inherits all of that step's variables. Only
 * the title of its parent, "slurmstepd: [7.batch]", tells it from a task.
 */
static bool is_in_batch_script(void)
{
    const int task = number_in("SLURM_TASK_PID");
    uint64_t parent = 0;

    return task > 0 && xb_sysfs_number(xb_path("/proc/%d", task).text, "status", "PPid", &parent) &&
           strstr(xb_sysfs_line(xb_path("/proc/%d", (int)parent).text, "cmdline", NULL).text,
                  ".batch]");
}

static bool is_of_step(const struct launcher *launcher)
{
    return launcher->may_be_srun && getenv("SLURM_STEP_NUM_TASKS");
}

static bool started_this_process(const struct launcher *launcher)
{
    return number_in(launcher->sign) >= 0 &&
           !(is_of_step(launcher) && (was_typed_in_step() || is_in_batch_script()));
}

static struct xb_launch describe(const struct launcher *launcher)
{
    const int rank = XB_GREATER(number_in(launcher->rank), 0);
    const int count = XB_GREATER(number_in(launcher->count), XB_UNKNOWN_RANK_COUNT);

    return (struct xb_launch){
        .rank = count == 1 ? 0 : rank,
        .count = count,
        .least_count = count > 0 ? count : XB_GREATER(rank + 1, number_in(launcher->local_count)),
        .variable = launcher->sign,
        .is_srun = is_of_step(launcher),
    };
}

struct xb_launch xb_launch_of(const struct xb_settings *settings)
{
    for (size_t l = 0; settings->mpi && !atomic_load(&is_alone) && l < XB_COUNT(launchers); l++)
        if (started_this_process(&launchers[l]))
            return describe(&launchers[l]);
    return (struct xb_launch){.count = 1, .least_count = 1};
}

void xb_launch_set_alone(void)
{
    atomic_store(&is_alone, true);
}

int xb_launcher_rank(const xb_settings *settings)
{
    return xb_launch_of(settings).rank;
}

int xb_launcher_rank_count(const xb_settings *settings)
{
    return xb_launch_of(settings).least_count;
}

bool xb_launcher_may_have_ranks(const xb_settings *settings)
{
    return xb_launch_of(settings).count != 1;
}

xb_status xb_refuse_socket_ranks(xb_error *error)
{
    const int count = XB_GREATER(number_in("TB_NUM_RANKS"), number_in("TB_RANK") + 1);
    const char *master = getenv("TB_MASTER_ADDR");

    if (count <= 1)
        return XB_OK;
    xb_error_set(error, XB_ERROR_INPUT,
                 "TB_NUM_RANKS and TB_RANK ask for ranks over sockets, but xferbench uses MPI");
    xb_error_hint(error,
                  "unset them, and start all ranks from one host: "
                  "mpirun -np %d --host %.200s,... xferbench ...",
                  count, master && master[0] ? master : "HOST0");
    return XB_ERROR_INPUT;
}
