/* Which launcher the variables point to. */
#include <stdlib.h>

#include "engine/ranks/launcher.h"
#include "unit.h"

enum { UNKNOWN = XB_UNKNOWN_RANK_COUNT };

#define STEP "SLURM_STEP_NUM_TASKS=4", "SLURM_PROCID=3"

static const struct {
    const char *variables[6];
    int rank, count, least_count;
    bool is_srun;
} cases[] = {
    {{NULL}, 0, 1, 1, false},
    {{"SLURM_NTASKS=4", "SLURM_PROCID=0", "SLURM_JOB_ID=7"}, 0, 1, 1, false},
    {{STEP}, 3, 4, 4, true},
    {{STEP, "PMI_SIZE=4", "PMI_RANK=3"}, 3, 4, 4, true},
    {{STEP, "PMIX_RANK=3", "PALS_RANKID=3"}, 3, 4, 4, true},
    {{"SLURM_STEP_NUM_TASKS=1", "SLURM_PROCID=0", "PMIX_RANK=0"}, 0, 1, 1, true},
    {{STEP, "OMPI_COMM_WORLD_SIZE=8", "OMPI_COMM_WORLD_RANK=7"}, 7, 8, 8, false},
    {{STEP, "OMPI_COMM_WORLD_SIZE=1", "OMPI_COMM_WORLD_RANK=0"}, 0, 1, 1, false},
    {{STEP, "MPI_LOCALNRANKS=2", "PMI_SIZE=8", "PMI_RANK=6"}, 6, 8, 8, false},
    {{"MPI_LOCALNRANKS=2", "PMI_ID=0"}, 0, UNKNOWN, 2, false},
    {{"MV2_COMM_WORLD_SIZE=2", "MV2_COMM_WORLD_RANK=1"}, 1, 2, 2, false},
    {{"JSM_NAMESPACE_SIZE=2", "JSM_NAMESPACE_RANK=1", "PMIX_RANK=1"}, 1, 2, 2, false},
    {{"FLUX_JOB_SIZE=2", "FLUX_TASK_RANK=1", "PALS_RANKID=1"}, 1, 2, 2, false},
    {{"PALS_RANKID=0"}, 0, UNKNOWN, 1, false},
    {{"PALS_RANKID=0", "PALS_LOCAL_SIZE=4", "PMIX_RANK=0"}, 0, UNKNOWN, 4, false},
    {{"PALS_RANKID=5", "PALS_LOCAL_SIZE=4"}, 5, UNKNOWN, 6, false},
    {{"PALS_RANKID=5", "PMI_SIZE=8", "PMI_RANK=5"}, 5, 8, 8, false},
    {{"ALPS_APP_PE=2"}, 2, UNKNOWN, 3, false},
    {{"PMIX_RANK=1"}, 1, UNKNOWN, 2, false},
    {{"PMIX_RANK=", "PMI_SIZE=many"}, 0, 1, 1, false},
};

static void each_launcher_is_recognised(void **state)
{
    (void)state;
    for (size_t c = 0; c < XB_COUNT(cases); c++) {
        clearenv();
        for (const char *const *variable = cases[c].variables; *variable; variable++)
            putenv((char *)*variable);

        const struct xb_launch launch = xb_launch_of(&(struct xb_settings){.mpi = true});

        if (launch.rank != cases[c].rank || launch.count != cases[c].count ||
            launch.least_count != cases[c].least_count || launch.is_srun != cases[c].is_srun)
            fail_msg("case %zu: rank %d of %d, at least %d, srun %d", c, launch.rank, launch.count,
                     launch.least_count, launch.is_srun);
        assert_true(xb_launcher_rank_count(&(struct xb_settings){.mpi = true}) > launch.rank);
        assert_int_equal(xb_launch_of(&(struct xb_settings){.mpi = false}).count, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_launcher_is_recognised)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
