#include "plugins/mpi/gpu_support.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#if defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

#include "base/symbols.h"
#include "plugins/mpi/library.h"

/*
 * UCX takes several GPUs in a process from 1.19 on. Open MPI may load UCX and yet send by other
 * means, so it must have been told to use it. mpirun passes `--mca pml` on in this variable.
 */
static bool sends_by_recent_ucx(void)
{
    static const struct xb_symbol symbol = {"ucp_get_version", 0};
    const char *layer = getenv("OMPI_MCA_pml");
    void (*get_version)(unsigned *, unsigned *, unsigned *) = NULL;
    unsigned major = 0;
    unsigned minor = 0;
    unsigned release = 0;

    if (!layer || strcmp(layer, "ucx") != 0 || strcmp(xb_mpi_library().name, "Open MPI") != 0)
        return false;

    void *ucx = dlopen("libucp.so.0", RTLD_LAZY | RTLD_NOLOAD);

    if (!ucx)
        return false;
    if (xb_bind_symbols(ucx, &symbol, 1, (void *)&get_version) && get_version)
        get_version(&major, &minor, &release);
    dlclose(ucx);
    return major > 1 || (major == 1 && minor >= 19);
}

void xb_mpi_query_gpu_support(struct xb_mpi_facts *facts)
{
    /* Sites export this variable for every MPI job, but only Cray's MPICH reads it. */
    const char *enabled = getenv("MPICH_GPU_SUPPORT_ENABLED");

    facts->gpu_aware[XB_VENDOR_NVIDIA] = facts->gpu_aware[XB_VENDOR_AMD] =
        enabled && strcmp(enabled, "1") == 0 && xb_mpi_is_cray();
    facts->takes_several_gpus = sends_by_recent_ucx();
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
    facts->gpu_aware[XB_VENDOR_NVIDIA] |= MPIX_Query_cuda_support() == 1;
#endif
#if defined(OMPI_HAVE_MPI_EXT_ROCM) && OMPI_HAVE_MPI_EXT_ROCM
    facts->gpu_aware[XB_VENDOR_AMD] |= MPIX_Query_rocm_support() == 1;
#endif
}
