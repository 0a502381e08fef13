/* Which MPIs are given GPU memory. The calls defined here replace the library's. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#if defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

#include "plugins/mpi/gpu_support.h"
#include "plugins/mpi/library.h"
#include "unit.h"

static const char *library_version;

int MPI_Get_library_version(char *version, int *resultlen)
{
    *resultlen = snprintf(version, MPI_MAX_LIBRARY_VERSION_STRING, "%s", library_version);
    return MPI_SUCCESS;
}

#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
int MPIX_Query_cuda_support(void)
{
    return 0;
}
#endif

#if defined(OMPI_HAVE_MPI_EXT_ROCM) && OMPI_HAVE_MPI_EXT_ROCM
int MPIX_Query_rocm_support(void)
{
    return 0;
}
#endif

/* `enabled` is the value of Cray's variable, or NULL. */
static void expect_support(const char *version, const char *enabled, bool expected)
{
    struct xb_mpi_facts facts = {.gpu_aware = {!expected, !expected}};

    library_version = version;
    if (enabled)
        setenv("MPICH_GPU_SUPPORT_ENABLED", enabled, 1);
    else
        unsetenv("MPICH_GPU_SUPPORT_ENABLED");
    xb_mpi_query_gpu_support(&facts);
    assert_int_equal(facts.gpu_aware[XB_VENDOR_NVIDIA], expected);
    assert_int_equal(facts.gpu_aware[XB_VENDOR_AMD], expected);
}

static void the_variable_of_cray_mpich_decides_for_it(void **state)
{
    const char *cray = "MPI VERSION    : CRAY MPICH version 8.1.25.17 (ANL base 3.4a2)\n";

    (void)state;
    expect_support(cray, "1", true);
    expect_support(cray, "0", false);
    expect_support(cray, NULL, false);
}

static void it_says_nothing_of_another_mpi(void **state)
{
    (void)state;
    expect_support("Open MPI v4.1.4, package: Debian OpenMPI", "1", false);
    expect_support("MPICH Version:\t4.0.2\n", "1", false);
    expect_support("Intel(R) MPI Library 2021.10 for Linux* OS\n", "1", false);
}

static bool takes_several_gpus(const char *layer, const char *ucx_minor)
{
    struct xb_mpi_facts facts = {0};

    library_version = "";
    setenv("OMPI_MCA_pml", layer, 1);
    setenv("FAKE_UCX_MINOR", ucx_minor, 1);
    xb_mpi_query_gpu_support(&facts);
    return facts.takes_several_gpus;
}

static void several_gpus_need_open_mpi_on_a_recent_ucx(void **state)
{
    (void)state;
    assert_false(takes_several_gpus("ucx", "19"));

    void *ucx = dlopen(FAKE_UCX, RTLD_NOW);

    require(ucx);
    assert_int_equal(takes_several_gpus("ucx", "19"),
                     strcmp(xb_mpi_library().name, "Open MPI") == 0);
    assert_false(takes_several_gpus("ucx", "18"));
    assert_false(takes_several_gpus("^ucx", "19"));
    dlclose(ucx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_variable_of_cray_mpich_decides_for_it),
        cmocka_unit_test(it_says_nothing_of_another_mpi),
        cmocka_unit_test(several_gpus_need_open_mpi_on_a_recent_ucx),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
