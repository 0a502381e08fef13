/* Planning transfers of executor F: wildcards, ranks, threads and buffers. */
#include "plans.h"

#include "machine/storage/storage.h"
#include "plan/caches.h"

static struct planner *with_paths(void **state)
{
    struct planner *planner = *state;

    planner_set(planner, "size", "4K");
    require(xb_machine_add_storage(&planner->machine, &(struct xb_storage_settings){.paths = ".,."},
                                   &planner->error) == XB_OK);
    return planner;
}

static void the_executor_moves_with_its_memory(void **state)
{
    static const char *const cases[][2] = {
        {"S0 F* G*", "-3 (S0->F0->G0 4 0) (S0->F1->G1 4 0) (S0->F2->G2 4 0)"},
        {"P* F* S1", "-3 (P0->F0->S1 4 0) (P1->F1->S1 4 0) (P2->F2->S1 4 0)"},
        /* Node 2 has no CPU, and node 3 no memory. */
        {"S0 F* C*", "-2 (S0->F0->C0 4 0) (S0->F1->C1 4 0)"},
        {"S0 F* G2", "-1 (S0->F2->G2 4 0)"},
        {"S0 F* G[2,0]", "-2 (S0->F2->G2 4 0) (S0->F0->G0 4 0)"},
        {"G* F[1,2] S0", "-2 (G1->F1->S0 4 0) (G2->F2->S0 4 0)"},
        {"S0 F[1,2] G[1,2]", "-2 (S0->F1->G1 4 0) (S0->F2->G2 4 0)"},
        {"S* F1 G1", "-2 (S0->F1->G1 4 0) (S1->F1->G1 4 0)"},
        /* Threads on any node reach host memory on any other. */
        {"S0 F* C2", "-3 (S0->F0->C2 4 0) (S0->F1->C2 4 0) (S0->F3->C2 4 0)"},
        {"S0 F1 C*", "-3 (S0->F1->C0 4 0) (S0->F1->C1 4 0) (S0->F1->C2 4 0)"},
    };
    struct planner *planner = with_paths(state);
    char line[64];

    for (size_t c = 0; c < XB_COUNT(cases); c++)
        assert_plan(planner, xb_format(line, sizeof line, "1 4 %s", cases[c][0]), cases[c][1]);
}

static void another_gpu_is_out_of_reach(void **state)
{
    struct planner *planner = with_paths(state);

    assert_malformed(planner, "1 4 S0 F0 G1", "1:5", "F0 cannot reach memory G1");
    assert_malformed(planner, "1 4 S0 F0 G*", "1:5", "F0 cannot reach memory G1");
    assert_malformed(planner, "1 4 S0 F[0,1] G[1,2]", "1:5", "F0 cannot reach memory G1");
}

static void each_index_counts_its_own_devices(void **state)
{
    struct planner *planner = *state;

    assert_unavailable(planner, "1 4 S0 F0 C0", "1:5", "--storage-paths or TB_STORAGE_PATHS");
    assert_unavailable(planner, "1 4 S* F* G1", "1:5", "--storage-paths or TB_STORAGE_PATHS");
    with_paths(state);
    assert_unavailable(planner, "1 4 S2 F0 C0", "1:5", "has 2 storage paths");
    assert_unavailable(planner, "1 4 S0 F3 G3", "1:5", "F3 needs GPU 3");
    assert_unavailable(planner, "1 4 S0 F4 C0", "1:5", "F4 needs NUMA node 4");
    planner_remove_gpus(planner);
    assert_plan(planner, "1 4 C0 F0 S0", "-1 (C0->F0->S0 4 0)");
}

static void each_rank_has_its_own_paths(void **state)
{
    static struct xb_rank ranks[2];
    struct planner *planner = with_paths(state);

    ranks[0] = ranks[1] = xb_rank_of(&planner->machine);
    ranks[1].storage_count = 1;
    planner->machine.ranks = ranks;
    planner->machine.rank_count = 2;
    assert_int_equal(plan_lines(planner, "1 4 R*S* R*F2 R*G2")->tests[0].transfer_count, 2);
    assert_unavailable(planner, "1 4 R1S1 F0 C0", "1:5", "has 1 storage path");
    assert_malformed(planner, "1 4 R1S0 R0F0 R0C0", "1:5", "cannot cross ranks");
    assert_malformed(planner, "1 4 R0S0 R0F0 R1G0", "1:5", "cannot cross ranks");
}

static void calls_that_block_count_as_threads(void **state)
{
    struct planner *planner = with_paths(state);

    /* Each of these has 16 rings, or else 256 threads. */
    plan_lines(planner, repeated(planner, "17 16", " S0 F0 C0", 17));
    plan_lines(planner, repeated(planner, "16 16", " S0 F0 G0", 16));
    assert_malformed(planner, repeated(planner, "17 16", " S0 F0 G0", 17), "1:1", "not 4352");
    planner_set(planner, "io_engine", "threads");
    assert_malformed(planner, repeated(planner, "17 16", " S0 F0 C0", 17), "1:1", "not 4352");
}

static void buffers_are_neither_rotated_nor_flushed(void **state)
{
    struct planner *planner = with_paths(state);

    planner_set(planner, "cold", "on");
    planner_set(planner, "buffers", "3");

    const struct xb_test *test = plan_lines(planner, "-2 S0 F0 C0 1 4K G0 F0 S0 1 4K")->tests;
    const struct xb_caches caches = xb_caches_of(&planner->machine, test);

    for (size_t t = 0; t < 2; t++) {
        assert_int_equal(xb_rotation_for(&caches, &test->transfers[t]).slots, 1);
        assert_false(xb_needs_flush(&caches, &test->transfers[t]));
    }
}

static void sub_executors_share_the_bytes_in_flight(void **state)
{
    static const struct {
        int64_t request_bytes;
        uint32_t sub_executors;
        enum xb_io_style style;
        int64_t depth;
    } cases[] = {
        {1 << 20, 4, XB_IO_QUEUED, 64},   {1 << 20, 32, XB_IO_QUEUED, 8},
        {1 << 30, 4, XB_IO_QUEUED, 2},    {4096, 1, XB_IO_QUEUED, 512},
        {4096, 32, XB_IO_QUEUED, 128},    {1 << 20, 4, XB_IO_QUEUED_AND_COPIED, 128},
        {1 << 20, 4, XB_IO_BLOCKING, 16},
    };

    (void)state;
    for (size_t c = 0; c < XB_COUNT(cases); c++) {
        const struct xb_io_options own = {.request_bytes = cases[c].request_bytes};

        assert_int_equal(
            xb_io_options_for(own, own, cases[c].sub_executors, cases[c].style).queue_depth,
            cases[c].depth);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLANNER_TEST(the_executor_moves_with_its_memory),
        PLANNER_TEST(another_gpu_is_out_of_reach),
        PLANNER_TEST(each_index_counts_its_own_devices),
        PLANNER_TEST(each_rank_has_its_own_paths),
        PLANNER_TEST(calls_that_block_count_as_threads),
        PLANNER_TEST(buffers_are_neither_rotated_nor_flushed),
        cmocka_unit_test(sub_executors_share_the_bytes_in_flight),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
