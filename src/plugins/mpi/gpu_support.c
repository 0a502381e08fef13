#include "plugins/mpi/gpu_support.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#if defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

#include "plugins/mpi/library.h"

void xb_mpi_query_gpu_support(struct xb_mpi_facts *facts)
{
    /* Sites export this variable for every MPI job, but only Cray's MPICH reads it. */
    const char *enabled = getenv("MPICH_GPU_SUPPORT_ENABLED");

    facts->gpu_aware[XB_VENDOR_NVIDIA] = facts->gpu_aware[XB_VENDOR_AMD] =
        enabled && strcmp(enabled, "1") == 0 && xb_mpi_is_cray();
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
    facts->gpu_aware[XB_VENDOR_NVIDIA] |= MPIX_Query_cuda_support() == 1;
#endif
#if defined(OMPI_HAVE_MPI_EXT_ROCM) && OMPI_HAVE_MPI_EXT_ROCM
    facts->gpu_aware[XB_VENDOR_AMD] |= MPIX_Query_rocm_support() == 1;
#endif
}
