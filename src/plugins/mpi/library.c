#include "plugins/mpi/library.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

/* The library is asked at run time, since Cray's MPICH can replace the one of the build. */
bool xb_mpi_is_cray(void)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length = 0;

    return MPI_Get_library_version(version, &length) == MPI_SUCCESS &&
           strstr(version, "CRAY MPICH");
}

#if defined(OPEN_MPI)

struct xb_mpi_library xb_mpi_library(void)
{
    return (struct xb_mpi_library){"Open MPI", "pmix"};
}

static bool has_component(const char *category)
{
    int index = 0;

    return MPI_T_category_get_index(category, &index) == MPI_SUCCESS;
}

/* Without PMIx, Open MPI needs a component for Slurm's PMI-1 or PMI-2, or for Cray's PMI. */
bool xb_mpi_may_join_srun(void)
{
    int started = 0;
    int provided = 0;

    MPI_Initialized(&started);
    if (started || getenv("PMIX_RANK") ||
        MPI_T_init_thread(MPI_THREAD_SERIALIZED, &provided) != MPI_SUCCESS)
        return true;

    const bool may_join = has_component("opal_pmix_s1") || has_component("opal_pmix_cray") ||
                          (has_component("opal_pmix_s2") && getenv("PMI_FD"));

    MPI_T_finalize();
    return may_join;
}

#else

struct xb_mpi_library xb_mpi_library(void)
{
    return xb_mpi_is_cray() ? (struct xb_mpi_library){"Cray MPICH", "cray_shasta"}
                            : (struct xb_mpi_library){"an MPICH", "pmi2"};
}

/* An MPICH that finds no launcher starts as a job of one rank, which the engine notices. */
bool xb_mpi_may_join_srun(void)
{
    return true;
}

#endif
