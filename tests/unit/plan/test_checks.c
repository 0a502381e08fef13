/* Well-formed lines against what the machine has. */
#include "plans.h"

static void assert_runs(struct planner *planner, const char *line)
{
    assert_null(plan_lines(planner, line)->tests[0].skip_reason);
}

static void absent_devices_are_counted(void **state)
{
    assert_unavailable(*state, "2 1 (G0->G0->G2) (G0->G0->G3)", "1:19",
                       "memory G3 needs GPU 3, but this machine has 3 GPUs");
    assert_unavailable(*state, "1 1 (G0->D3->G0)", "1:6", "executor D3 needs GPU 3");
    assert_unavailable(*state, "1 1 (P3->C0->N)", "1:6", "memory P3 needs GPU 3");
    assert_unavailable(*state, "1 1 (G[2..3]->G0->N)", "1:6", "memory G3 needs GPU 3");
    assert_unavailable(*state, "1 1 (H4->C0->N)", "1:6",
                       "memory H4 needs NUMA node 4, but this machine has 4 NUMA nodes");
    assert_unavailable(*state, "1 1 (C0->C4->N)", "1:6", "executor C4 needs NUMA node 4");
    assert_unavailable(*state, "1 1 (G0->G99.*->N)", "1:6", "needs GPU 99");
}

static void no_gpu_is_explained(void **state)
{
    planner_remove_gpus(*state);
    assert_runs(*state, "1 1 (C0->C0->H1)");
    assert_unavailable(*state, "1 1 (C0->G0->C0)", "1:6", "no GPU: no driver is loaded");
    assert_unavailable(*state, "2 1 (C0->C0->N) (C*->C0->G*)", "1:18",
                       "memory G* matches nothing, as this machine has no GPU: no driver");
}

static void assert_lacks(struct planner *planner, const char *line, xb_lack lack)
{
    assert_int_equal(plan_bytes(planner, line, strlen(line)), XB_ERROR_UNAVAILABLE);
    assert_int_equal(planner->error.lack, lack);
}

static void callers_can_tell_what_is_lacking_without_reading_the_message(void **state)
{
    struct planner *planner = *state;

    planner->machine.gpus.features = XB_FEATURE_GPU;
    assert_lacks(*state, "1 1 (G0->D0.1->G1)", XB_LACK_DMA_ENGINES);
    assert_lacks(*state, "1 1 (G3->G0->N)", XB_LACK_OTHER);
    planner_remove_gpus(*state);
    assert_lacks(*state, "1 1 (C0->G0->C0)", XB_LACK_GPU);
    assert_lacks(*state, "1 1 (C0->C0->G*)", XB_LACK_GPU);
    assert_lacks(*state, "1 1 (C9->C0->N)", XB_LACK_OTHER);
}

static void a_setting_that_hides_a_device_is_named(void **state)
{
    struct planner *planner = *state;

    planner_set(planner, "gpu_devices", "1");
    planner_set(planner, "cpu_devices", "0");
    assert_unavailable(planner, "1 1 (G1->G0->N)", "1:6", "3 GPUs, and NUM_GPU_DEVICES=1 hides 2");
    assert_unavailable(planner, "1 1 (C0->G0->N)", "1:6", "NUM_CPU_DEVICES=0 hides 4");
    assert_unavailable(planner, "1 1 (G0->C*->N)", "1:6", "executor C* matches nothing");
    assert_unavailable(planner, "1 1 (G3->G0->N)", "1:6", "3 GPUs");
    assert_null(strstr(planner->error.message, "NUM_GPU_DEVICES"));
}

static void settings_are_checked_first(void **state)
{
    struct planner *planner = *state;

    planner_set(planner, "cpu_devices", "5");
    assert_int_equal(plan_bytes(planner, "", 0), XB_ERROR_UNAVAILABLE);
    assert_contains(planner->error.message, "NUM_CPU_DEVICES is 5, but this machine has 4 NUMA");
    planner_set(planner, "cpu_devices", "4");
    planner_set(planner, "gpu_devices", "8");
    assert_int_equal(plan_bytes(planner, "", 0), XB_ERROR_UNAVAILABLE);

    planner_set(planner, "skip_unavailable", "on");
    assert_int_equal(plan_lines(planner, "1 1 G* G0 N")->tests[0].transfer_count, 3);
    assert_string_equal(planner->plan->notes.items[0],
                        "NUM_GPU_DEVICES is 8, but this machine has 3 GPUs");

    planner_set(planner, "sweep_min_pow2", "30");
    assert_int_equal(plan_bytes(planner, "", 0), XB_ERROR_INPUT);
}

static void a_node_may_lack_memory_or_cpus(void **state)
{
    struct planner *planner = *state;

    assert_runs(planner, "1 1 (C2->C3->N)");
    assert_unavailable(planner, "1 1 (C3->C0->N)", "1:6", "3 (kernel id 9), which has no memory");
    assert_unavailable(planner, "1 1 (C0->C2->N)", "1:6", "2 (kernel id 8), which has no CPU");
    planner->nodes[0].cpu_count = 0;
    planner_set(planner, "cpu_devices", "1");
    assert_unavailable(planner, "1 1 (C0->C*->N)", "1:6", "no node in use has a CPU");
}

static void dma_needs_a_gpu_endpoint_in_every_pair(void **state)
{
    assert_runs(*state, "3 1 (G0->D0->C0H1G1) (H0->D0->G0M0) (M0->D0->P0)");
    assert_unavailable(*state, "1 1 (P0->D0->G0C1)", "1:6", "P0 to C1 would be done by the CPU");
}

static void executors_must_reach_their_memory(void **state)
{
    struct planner *planner = *state;
    struct xb_gpu_set *set = &planner->machine.gpus;

    assert_runs(planner, "3 1 (G0->C0->N) (H0->G0->N) (G1->G0->N)");
    set->gpus[0].host_accessible = false;
    set->gpus[0].reaches_unpinned = false;
    set->links[0][1].peer_access = false;
    assert_unavailable(planner, "1 1 (N->C0->F0)", "1:6", "C0 cannot reach memory F0: CPUs cannot");
    assert_unavailable(planner, "1 1 (U1->G0->N)", "1:6", "cannot address unpinned host memory");
    assert_unavailable(planner, "1 1 (G1->G0->N)", "1:6", "no peer access");
    assert_unavailable(planner, "1 1 (G0->D0->X1)", "1:6", "no peer access");
    assert_runs(planner, "5 1 (M0P0->C0->G1) (H0->D0->G0) (H0->G1->G0) (P1->G0->M1) (G0->D1->G1)");
}

static void managed_memory_must_be_offered_and_shared(void **state)
{
    struct planner *planner = *state;

    planner->machine.gpus.gpus[0].shares_managed = false;
    planner->machine.gpus.gpus[2].has_managed = false;
    assert_runs(planner, "2 1 (M0->G0->M1) (M0->D0->C0)");
    assert_unavailable(planner, "1 1 (M0->C0->N)", "1:6", "does not share managed memory");
    assert_unavailable(planner, "1 1 (M0->G1->N)", "1:6", "does not share managed memory");
    assert_unavailable(planner, "1 1 (M2->G2->N)", "1:6", "which GPU 2 does not offer");
}

static void sub_indices_must_exist(void **state)
{
    struct planner *planner = *state;

    planner->machine.gpus.gpus[1].xcc_count = 0;
    assert_runs(planner, "3 1 (G0->D0.1->G0) (G0->G0.1->G0) (G0->G1.0->G0)");
    assert_unavailable(planner, "1 1 (G0->D0.2->G0)", "1:6", "GPU 0 has 2 DMA engines");
    assert_unavailable(planner, "1 1 (G0->G0.2->G0)", "1:6", "GPU 0 has 2 compute dies");
    assert_unavailable(planner, "1 1 (G0->G1.1->G0)", "1:6", "GPU 1 has 1 compute die");
    planner->machine.gpus.features = XB_FEATURE_GPU;
    assert_unavailable(planner, "1 1 (G0->D0.0->G0)", "1:6", "the toy back end cannot");
    assert_unavailable(planner, "1 1 (G0->D0.*->G0)", "1:6", "D0.* matches nothing");
}

static void an_idle_sub_index_is_noted_once(void **state)
{
    const char *lines = "2 1 (C0->C0.7->N) (G0->G0.1->N)\n2 1 (C0->C1.0->N) (G0->G1.*->N)";
    const struct xb_plan *plan = plan_lines(*state, lines);

    require(plan->notes.count == 2);
    assert_contains(plan->notes.items[0], "no effect on a CPU");
    assert_contains(plan->notes.items[1], "without USE_XCC_FILTER");
    planner_set(*state, "xcc_filter", "on");
    assert_int_equal(plan_lines(*state, lines)->notes.count, 1);
}

static void kernel_settings_must_suit(void **state)
{
    planner_set(*state, "gpu_kernel", "copy");
    planner_set(*state, "gpu_shared_bytes", "49152");
    assert_runs(*state, "3 1 (G0->G0->G1) (C0->C0->N) (G0->D0->G1G2)");
    assert_unavailable(*state, "1 1 (G0->G0->G1G2)", "1:6", "this transfer is a broadcast");
    planner_set(*state, "gpu_shared_bytes", "49156");
    assert_runs(*state, "1 1 (G0->D0->G1)");
    assert_unavailable(*state, "1 1 (G0->G0->G1)", "1:6", "49156, but a block of GPU 0 can");
}

static void buffers_must_fit(void **state)
{
    struct planner *planner = *state;

    assert_runs(planner, "-2 (G0->G0->M0 1 8G) (C0C1C2->C0->N 1 64G)");
    assert_unavailable(planner, "-2 (G1->G0->M1 1 8G) (F1->G0->N 1 1G)", "1:1",
                       "need 17 GiB, but GPU 1 has 16 GiB");
    assert_unavailable(planner, "-1 (P2->C0->H1 1 40G)", "1:1",
                       "need 80 GiB, but NUMA node 1 (kernel id 1) has 64 GiB");
    planner->machine.usable_memory_bytes = 3 * GIB;
    assert_unavailable(planner, "-1 (C0->C0->C1 1 2G)", "1:1",
                       "need 4 GiB, but the host memory available is 3 GiB");
    planner_set(planner, "byte_offset", "4");
    assert_unavailable(planner, "-1 (G0->G0->G0 1 8G)", "1:1",
                       "need 17179869192 bytes, but GPU 0 has 17179869184 bytes");
}

/* 4096 transfers of 4 buffers of 2^50 bytes add up to 2^64. */
static void a_huge_total_does_not_wrap(void **state)
{
    assert_unavailable(*state, repeated(*state, "-4096", " G0G0 G0 G0G0 1 1024T", 4096), "1:1",
                       "but GPU 0 has 16 GiB");
}

static void a_sweep_must_fit_at_its_largest(void **state)
{
    planner_set(*state, "size", "0");
    planner_set(*state, "sweep_max_pow2", "33");
    assert_runs(*state, "1 1 (G0->G0->G0)");
    planner_set(*state, "sampling_factor", "2");
    assert_unavailable(*state, "1 1 (G0->G0->G0)", "1:1", "need 24 GiB at the end of the sweep");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLANNER_TEST(absent_devices_are_counted),
        PLANNER_TEST(no_gpu_is_explained),
        PLANNER_TEST(callers_can_tell_what_is_lacking_without_reading_the_message),
        PLANNER_TEST(a_setting_that_hides_a_device_is_named),
        PLANNER_TEST(settings_are_checked_first),
        PLANNER_TEST(a_node_may_lack_memory_or_cpus),
        PLANNER_TEST(dma_needs_a_gpu_endpoint_in_every_pair),
        PLANNER_TEST(executors_must_reach_their_memory),
        PLANNER_TEST(managed_memory_must_be_offered_and_shared),
        PLANNER_TEST(sub_indices_must_exist),
        PLANNER_TEST(an_idle_sub_index_is_noted_once),
        PLANNER_TEST(kernel_settings_must_suit),
        PLANNER_TEST(buffers_must_fit),
        PLANNER_TEST(a_huge_total_does_not_wrap),
        PLANNER_TEST(a_sweep_must_fit_at_its_largest),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
