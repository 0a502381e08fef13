/* Pair tests of many ranks: the circle method, and the share of nicp2p that each rank keeps. */
#include "plans.h"

#include "plan/generators/cluster/cluster.h"

enum { RANKS = 64 };

static void every_pair_meets_once_in_rounds_of_disjoint_pairs(void **state)
{
    (void)state;
    for (int count = 2; count <= RANKS; count++) {
        int met[RANKS][RANKS] = {{0}};

        assert_int_equal(xb_round_count(count), count % 2 ? count : count - 1);
        for (int round = 0; round < xb_round_count(count); round++) {
            for (int member = 0; member < count; member++) {
                const int partner = xb_round_partner(count, round, member);

                assert_in_range(partner, 0, count - 1);
                assert_int_equal(xb_round_partner(count, round, partner), member);
                met[member][partner]++;
            }
        }
        for (int member = 0; member < count; member++)
            for (int other = 0; other < count; other++)
                assert_int_equal(met[member][other], member == other ? count % 2 : 1);
    }
}

/* Each rank is a host of its own. */
static const struct xb_plan *plan_on_hosts(struct planner *planner, struct xb_rank *ranks,
                                           int count, const char *preset, const char *argument)
{
    for (int rank = 0; rank < count; rank++) {
        ranks[rank] = xb_rank_of(&planner->machine);
        xb_format(ranks[rank].host, sizeof ranks[rank].host, "host%d", rank);
    }
    planner->machine.ranks = ranks;
    planner->machine.rank_count = count;
    return plan_preset(planner, preset, argument);
}

static void sixty_four_hosts_take_sixty_three_rounds(void **state)
{
    static struct xb_rank ranks[RANKS];
    struct planner *planner = *state;
    int sent[RANKS][RANKS] = {{0}};

    planner_remove_gpus(planner);
    for (int rank = 0; rank < RANKS; rank++) {
        planner->machine.rank = rank;

        const struct xb_plan *plan = plan_on_hosts(planner, ranks, RANKS, "nicp2p", "via=auto");

        assert_int_equal(plan->test_count, 2 * (RANKS - 1));
        for (size_t t = 0; t < plan->test_count; t++) {
            const struct xb_transfer *transfer = plan->tests[t].transfers;

            assert_int_equal(plan->tests[t].transfer_count, 1);
            if (!transfer->remote_executor)
                sent[transfer->ranks.sources[0]][transfer->ranks.destinations[0]]++;
        }
    }
    for (int from = 0; from < RANKS; from++)
        for (int to = 0; to < RANKS; to++)
            assert_int_equal(sent[from][to], from != to);
}

static void hosts_are_joined_by_mpi_unless_they_are_one_pod(void **state)
{
    static struct xb_rank ranks[2];
    struct planner *planner = *state;

    planner_set(planner, "gpu_devices", "1");
    for (int pod = 0; pod <= 1; pod++) {
        const struct xb_plan *plan =
            plan_on_hosts(planner, ranks, 2, "rings", pod ? "single_pod=on" : "single_pod=off");

        assert_int_equal(plan->tests[0].transfer_count, 2);
        assert_int_equal(plan->tests[0].transfers[0].executor.kind,
                         pod ? XB_EXECUTOR_GPU : XB_EXECUTOR_MPI);
        assert_contains(plan->views[0].title, pod ? "by kernel" : "by MPI");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pair_meets_once_in_rounds_of_disjoint_pairs),
        PLANNER_TEST(sixty_four_hosts_take_sixty_three_rounds),
        PLANNER_TEST(hosts_are_joined_by_mpi_unless_they_are_one_pod),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
