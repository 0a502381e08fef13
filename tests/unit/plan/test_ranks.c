/* Rank prefixes, network executors, and the transfers that each rank keeps of a shared test. */
#include "plans.h"

/* Rank 0 is the planner's machine, with two NICs. Rank 1 is alike; rank 2 has one GPU and no NIC.
 */
static struct planner *as_rank(void **state, int rank)
{
    static struct xb_rank ranks[3];
    struct planner *planner = *state;
    struct xb_machine *machine = &planner->machine;

    xb_format(machine->host, sizeof machine->host, "toy");
    machine->nic_count = 2;
    machine->nics[1].node = 1;
    machine->gpu_nic[2] = 1;
    for (int g = 0; g < machine->gpus.count; g++)
        xb_format(machine->gpus.gpus[g].pci_address, sizeof machine->gpus.gpus[g].pci_address,
                  "0000:0%d:00.0", g);
    ranks[0] = ranks[1] = ranks[2] = xb_rank_of(machine);
    ranks[2].gpu_count = 1;
    ranks[2].nic_count = 0;
    machine->ranks = ranks;
    machine->rank_count = 3;
    machine->rank = rank;
    return planner;
}

static void a_lone_process_is_rank_0_of_1(void **state)
{
    struct planner *planner = *state;

    assert_plan(planner, "1 4 (R*G0->R0G0->G1)", "-1 (G0->G0->G1 4 0)");
    assert_false(planner->plan->tests[0].is_shared);
    assert_unavailable(planner, "1 4 (G0->G0->R[0..2147483647]G1)", "1:6", "2147483648 ranks");
    assert_unavailable(planner, "1 4 (R1G0->G0->G1)", "1:6", "R1 needs 2 ranks");
    assert_contains(planner->error.hint, "mpirun -np 2");
    assert_unavailable(planner, "1 1 (C0->M->C0)", "1:6", "executor M needs several ranks");
    assert_unavailable(planner, "1 1 (G0->N->C0)", "1:6", "this machine has no RDMA NIC");
    planner->machine.nic_count = 2;
    planner->machine.gpu_nic[1] = 1;
    assert_plan(planner, "1 2 (G1->N->G0)", "-1 (G1->I1.0->G0 2 0)");
}

static void prefixes_give_each_part_its_rank(void **state)
{
    static const char *const cases[][2] = {
        {"1 4 (G0->G0->G1)", "-1 (G0->G0->G1 4 0)"},
        {"1 4 (G0->G0->R1G1)", "-1 (R1G0->R1G0->R1G1 4 0)"},
        {"1 4 (R0G0->R1G0->G1)", "-1 (R0G0->R1G0->R1G1 4 0)"},
        {"1 4 (R0G0->G0->R1G1G2)", "-1 (R0G0->R0G0->R1G1R0G2 4 0)"},
        {"2 4 (R0C0->C0->C0) (C1->C1->N)", "-1 (R1C1->R1C1->N 4 0)"},
        {"1 1 (C0->M->C0)", "-1 (R1C0->R1M0->R1C0 1 0)"},
        {"1 1 (R*C0->M->R[1,2,0]C0)", "-2 (R0C0->R0M0->R1C0 1 0) (R1C0->R1M0->R2C0 1 0)"},
        {"1 1 (R[0,2]G*->M->R1C0)", "-4 (R0G0->R0M0->R1C0 1 0) (R0G1->R0M0->R1C0 1 0) "
                                    "(R0G2->R0M0->R1C0 1 0) (R2G0->R2M0->R1C0 1 0)"},
        {"1 1 (R0C0->I*.1->R1C0)", "-2 (R0C0->R0I0.1->R1C0 1 0) (R0C0->R0I1.1->R1C0 1 0)"},
        {"1 1 (R0G2->N->R1C0)", "-1 (R0G2->R0I1.0->R1C0 1 0)"},
        {"1 1 (R0G0->R1N->R1C1)", "-1 (R0G0->R1I1.0->R1C1 1 0)"},
        {"1 1 (R0G0->N2.1->R1G0)", "-1 (R0G0->R0I1.0->R1G0 1 0)"},
        {"1 1 (N->R1G0->G1)+5(N->G1->G0)", "-1 (N->R1G0->R1G1)+5(N->R1G1->R1G0)"},
        {"1 1 (N->R0G0->G0)+5(N->R1G1->G1)", "-1 (N->R0G0->R0G0)+5(N->R1G1->R1G1)"},
        {"1 1 (N->R[0,1]G0->G0)+5(N->R[1,0]G1->R[0,1]G0)",
         "-2 (N->R0G0->R0G0)+5(N->R1G1->R0G0) (N->R1G0->R1G0)+5(N->R0G1->R1G0)"},
        {"1 1 (N->R1G1->G1)+5(N->R2G*->R1G1)", "-1 (N->R1G1->R1G1)+5(N->R2G0->R1G1)"},
    };
    struct planner *planner = as_rank(state, 1);

    /* Simulated ranks share no card, so their GPUs of one number can play ping-pong. */
    planner->machine.gpus.simulated = true;
    for (size_t c = 0; c < XB_COUNT(cases); c++) {
        assert_plan(planner, cases[c][0], cases[c][1]);
        assert_int_equal(planner->plan->tests[0].is_shared, c > 0);
        assert_plan(planner, cases[c][1], cases[c][1]);
    }
}

static void a_rank_keeps_its_part_with_its_number(void **state)
{
    const char *line = "3 1 (R0G0->G0->R1G2) (R0C0->C0->C0) (R1G1->D1->R0G0)";
    const struct xb_test *test = plan_lines(as_rank(state, 1), line)->tests;

    require(test->transfer_count == 2);
    assert_int_equal(test->transfers[0].number, 0);
    assert_true(test->transfers[0].remote_executor);
    assert_int_equal(test->transfers[0].remote_endpoints, 1);
    assert_int_equal(test->transfers[1].number, 2);
    assert_false(test->transfers[1].remote_executor);
    assert_int_equal(test->transfers[1].remote_endpoints, 2);
}

static void every_rank_refuses_alike(void **state)
{
    for (int rank = 0; rank < 3; rank++) {
        struct planner *planner = as_rank(state, rank);

        assert_malformed(planner, "1 1 (R0C0->C0->R1G0)", "1:6", "only their own rank's memory");
        assert_malformed(planner, "1 1 (R0G0->D0->R1C0)", "1:6", "a GPU reaches only G");
        assert_malformed(planner, "1 1 (R0C0->R2M->R1C0)", "1:6", "owns neither the source");
        assert_malformed(planner, "1 0 (R0G0->G0->G0)", "1:6", "0 sub-executors");
        assert_malformed(planner, "1 1 (N->R0G0->G1)+(N->R1G1->G0)", "1:6", "one of those GPUs");
        assert_malformed(planner, "1 1 (N->R0G0->R1G1)+(N->G1->G0)", "1:6", "each of two ranks");
        assert_malformed(planner, "1 1 (N->R0G0->R1F1)+(N->R1G1->R0G0)", "1:6", "the G memory");
        assert_malformed(planner, "1 1 (N->R0C0->R1G1)+(N->R1G1->R0G0)", "1:6", "needs a GPU");
        assert_unavailable(planner, "1 1 (N->R0G0->G0)+(N->R2G1->R0G0)", "1:6",
                           "executor R2G1 needs GPU 1");
        assert_unavailable(planner, "1 1 (R0G0->M->R2G1)", "1:6", "rank 2 (toy) has 1 GPU");
        assert_unavailable(planner, "1 1 (R0C0->N->R2C0)", "1:6", "rank 2 (toy) has no RDMA NIC");
        assert_unavailable(planner, "1 1 (R0G0->N7.0->R1G0)", "1:6", "the NIC nearest GPU 7");
        assert_unavailable(planner, "1 1 (R*C0->M->R[0,1]C0)", "1:6", "R* is 3 ranks");
        planner_set(planner, "buffers", "2");
        assert_non_null(plan_lines(planner, "1 1 (R*G0->G0->G0)"));
        assert_malformed(planner, "1 1 (R0C0->M->R1C0)", "1:6", "buffers cannot be used");
        planner_set(planner, "buffers", "1");
    }
}

/* All three ranks see the same cards, under the same numbers. */
static void a_ping_pong_between_ranks_needs_cards_of_its_own(void **state)
{
    const char *one_card = "1 1 (N->R0G0->R1G0)+(N->R1G0->R0G0)";

    for (int rank = 0; rank < 3; rank++) {
        struct planner *planner = as_rank(state, rank);

        assert_unavailable(planner, one_card, "1:6", "ranks 0 and 1 take turns on one card");
        assert_unavailable(planner, "2 1 (N->R0G1->G1)+(N->R1G0->G0) (R2G0->G0->G0)", "1:6",
                           "ranks 1 and 2 take turns");
        assert_non_null(plan_lines(planner, "2 1 (N->R0G1->G1)+(N->R1G2->G2) (R2G0->G0->G0)"));
        ((struct xb_rank *)planner->machine.ranks)[1].host[0] = 'j';
        assert_non_null(plan_lines(planner, one_card));
    }
}

static void only_a_ranks_own_buffers_count(void **state)
{
    assert_null(plan_lines(as_rank(state, 0), "-1 (R0G0->M->R1G0 1 10G)")->tests->skip_reason);
    assert_unavailable(*state, "-1 (R0G0->M->R0G0 1 10G)", "1:1", "GPU 0 has 16 GiB");
}

/* Node 3 has no memory, which only rank 1 can tell; rank 2 has no part at all. */
static void every_rank_takes_every_step_of_a_sweep(void **state)
{
    planner_set(*state, "size", "0");
    planner_set(*state, "skip_unavailable", "on");
    for (int rank = 0; rank < 3; rank++) {
        const struct xb_plan *plan = plan_lines(as_rank(state, rank), "1 1 (R0C0->M->R1C3)");

        assert_int_equal(plan->tests->skip_reason != NULL, rank == 1);
        assert_int_equal(xb_plan_count(plan), 20);
    }
}

static void the_limit_on_transfers_is_for_each_rank(void **state)
{
    struct planner *planner = as_rank(state, 0);
    const char *line = "1 1 (R*G[0,0,0,0,0,0,0,0]G[0,0,0,0,0,0,0,0]->G[0,0,0,0,0,0,0,0]"
                       "->G[0,0,0,0,0,0,0,0])";

    planner_set(planner, "size", "4K");
    assert_int_equal(plan_lines(planner, line)->tests->transfer_count, 4096);
    assert_malformed(planner, "1 1 (R*G[0..4096]->G0->G0)", "1:6", "at most 12288 transfers");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLANNER_TEST(a_lone_process_is_rank_0_of_1),
        PLANNER_TEST(prefixes_give_each_part_its_rank),
        PLANNER_TEST(a_rank_keeps_its_part_with_its_number),
        PLANNER_TEST(every_rank_refuses_alike),
        PLANNER_TEST(a_ping_pong_between_ranks_needs_cards_of_its_own),
        PLANNER_TEST(only_a_ranks_own_buffers_count),
        PLANNER_TEST(every_rank_takes_every_step_of_a_sweep),
        PLANNER_TEST(the_limit_on_transfers_is_for_each_rank),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
