/* Lines that no machine could run: each is refused with its position and its cause. */
#include "plans.h"

static const struct {
    const char *typed;
    const char *position;
    const char *cause;
} mistakes[] = {
    {"Copy between GPUs", "1:1", "'Copy between GPUs' is not a config line"},
    {"# ok\n\n  (G0->G0->G1)", "3:3", "must start with the number of transfers"},
    {"- 1 4 (G0->G0->G1)", "1:1", "is not a config line"},
    {"--1 (G0->G0->G1 4 0)", "1:1", "is not a config line"},
    {"1. Copy", "1:1", "number of transfers must be a whole number, not '1.'"},
    {"\"1 4 (G0->G0->G1)", "1:1", "does not close"},
    {"1", "1:2", "number of sub-executors is missing"},
    {"1 (G0->G0->G1)", "1:4", "must be a whole number, not 'G0'"},
    {"1 4x (G0->G0->G1)", "1:3", "must be a whole number, not '4x'"},
    {"2 4 (G0->G0->G1) # (G1->G1->G0)", "1:17", "says 2 transfers, but the line has 1"},
    {"1 4 (G0->G0->G1) (G1->G1->G0)", "1:19", "says 1 transfer, but more follows"},
    {"0 4 (G0->G0->G1)", "1:6", "says 0 transfers, but more follows"},
    {"1 4 (G0->G0->G1) copy", "1:18", "more follows: 'copy'"},
    {"1 4 (G0->G0->G1 4 1M)", "1:17", "more follows: '4 1M)'"},
    {"-1 4 (G0->G0->G1)", "1:4", "expected a source, but found '4'"},
    {"1 4 (G0->G0)", "1:13", "destination is missing"},
    {"-1 (G0->G0->G1 4)", "1:18", "size is missing"},
    {"1 4 (G0<-G0<-G1)", "1:8", "points backwards"},
    {"1 4 (G0→G0←G1)", "1:11", "points backwards"},
    {"1 4 (G0->G0->G1<->G2)", "1:16", "points backwards"},

    {"1 4 (Q0->G0->G1)", "1:6", "expected a memory letter, but found 'Q' in 'Q0'"},
    {"1 4 (G0->G0->G1é)", "1:16", "found 'é' in 'G1é'"},
    {"1\u00A04 (G0\u200B→G0→G1;)", "1:15", "found ';'"},
    {"1 4 (G0->G0->G\x1B)", "1:15", "found '\\x1B'"},
    {"1 4 (G->G0->G1)", "1:7", "expected an index after 'G'"},
    {"1 4 (GPU0->G0->G1)", "1:7", "expected an index, but found 'P'"},
    {"1 4 (G0->G0->G0G)", "1:17", "expected an index after 'G0G'"},
    {"1 4 (G0.1->G0->G1)", "1:8", "found '.'"},
    {"1 4 (G0->X0->G1)", "1:10", "expected an executor letter"},
    {"1 4 (G0->G0G1->G1)", "1:12", "expected the end of the executor"},
    {"1 4 (G0->D0.->G1)", "1:13", "expected an index after 'D0.'"},
    {"1 4 (G[]->G0->G1)", "1:8", "expected an index"},
    {"1 4 (G[0,]->G0->G1)", "1:10", "expected an index"},
    {"1 4 (G[0->G0->G1)", "1:9", "expected ',', '..' or ']'"},
    {"1 4 (G[0-2]->G0->G1)", "1:9", "expected ',', '..' or ']', but found '-'"},
    {"1 4 (G[2..1]->G0->G1)", "1:8", "runs backwards"},

    {"1 -4 (G0->G0->G1)", "1:3", "number of sub-executors is negative"},
    {"1 –4 (G0->G0->G1)", "1:3", "is negative: '–4'"},
    {"1 4 (G-1->G0->G1)", "1:7", "index in 'G-1' is negative"},
    {"1 4 (G[-1]->G0->G1)", "1:8", "is negative"},
    {"-1 (G0->G0->G1 -4 1M)", "1:16", "number of sub-executors is negative"},
    {"-1 (G0->G0->G1 4 -1M)", "1:18", "size is negative"},
    {"-1 (G0->G0->G1 4 -.5M)", "1:18", "size is negative"},
    {"-1 (G0->G0->G1 4 1Q)", "1:18", "'1Q' is not a size"},
    {"-1 (G0->G0->G1 4 1,024)", "1:18", "is not a size"},
    {"-1 (G0->G0->G1 4 64µ)", "1:18", "'64µ' is not a size"},
    {"-1 (G0->G0->G1 4 1022)", "1:18", "1022 bytes, is not a multiple of 4"},
    {"-1 (G0->G0->G1 4 18446744073709551620)", "1:18", "too large"},
    {"18446744073709551617 4 (G0->G0->G1)", "1:1", "too large"},
    {"1 4294967300 (G0->G0->G1)", "1:3", "too large"},
    {"1 4 (G4294967296->G0->G1)", "1:7", "too large"},

    {"1 4 (N->G*->N0)", "1:6", "neither a source nor a destination"},
    {"1 0 (C0->C0->C0)", "1:6", "at least 1 thread"},
    {"1 0 (C0->D0->G0)", "1:6", "at least 1 stream"},
    {"1 1 (G*G1->D0->G0)", "1:6", "DMA needs exactly one source"},
    {"1 1 (N->D0->G0)", "1:6", "DMA needs exactly one source"},
    {"1 1 (G0->D0->N)", "1:6", "at least one destination"},
    {"1 4097 (C0->C0->C0)", "1:9", "at most 4096 threads"},
    {"2 2049 (C0->C0->C0) (C0->C0->C0)", "1:1", "at most 4096 CPU threads, not 4098"},
    {"1 257 (C0->B0->G0)", "1:8", "at most 256 items"},
    {"1 0 (C0->B0->G0)", "1:6", "at least 1 item"},
    {"1 4 (N->B0->G0)", "1:6", "batched DMA needs exactly one source"},
    {"1 4 (G0G1->T0->G0)", "1:6", "a bulk copy needs exactly one source"},
    {"1 4 (G0->T0->N)", "1:6", "at least one destination"},
    {"1 4 (G0->T0.1->G0)", "1:6", "a bulk copy takes no sub-index"},
    {"1 4 (G0->B0.*->G0)", "1:6", "batched DMA takes no sub-index"},
    {"1 257 (C0->D0->G0)", "1:8", "at most 256 streams"},
    {"1 1048577 (G0->G0->G0)", "1:12", "at most 1048576 blocks"},
    {"4097 1 (G0->G0->G0)", "1:1", "at most 4096 transfers"},
    {"1 1 (G[0..2147483647]->G0->G0)", "1:6", "at most 4096 transfers"},
    {"2 1 (G0->G0->G*) (G[0..63]->G0->G[0..63])", "1:19", "at most 4096 transfers"},

    {"1 4 (G0->F0->G1)", "1:6", "of which one is storage"},
    {"1 4 (S0->F0->S1)", "1:6", "of which one is storage"},
    {"1 4 (S0->F0->C0C1)", "1:6", "one source and one destination"},
    {"1 4 (S0->G0->G1)", "1:6", "cannot reach storage"},

    {"1 4 (G0->I0->G1)", "1:12", "expected '.' and the other end's index"},
    {"1 4 (G0->N0A.1B->G1)", "1:12", "NIC slots are not supported"},
    {"1 4 (G0->N0.1B->G1)", "1:14", "NIC slots are not supported"},
    {"1 4 (G0->M1->G1)", "1:11", "expected the end of the executor"},
    {"1 4 (G0->M->G0G1)", "1:6", "MPI needs exactly one source and one destination"},
    {"1 4 (N->N->G0)", "1:6", "RDMA needs exactly one source and one destination"},
    {"1 257 (G0->I0.0->G1)", "1:8", "at most 256 queue pairs"},
    {"1 0 (G0->M->G1)", "1:6", "at least 1 message"},
    {"1 4 (R[0,1]G0->G0->R[0..2]G1)", "1:6", "one list has 2 ranks, and another 3"},

    {"1 1 (G0->G0->G1)+", "1:18", "source is missing"},
    {"1 1 (G0->G0->G1)+0(G1->G1->G0)", "1:6", "a ping-pong has 1 to"},
    {"1 1 (G0->G0->G1)+-2(G1->G1->G0)", "1:18", "number of laps is negative"},
    {"1 1 (G0->G0->G1)+2x(G1->G1->G0)", "1:18", "laps must be a whole number, not '2x'"},
    {"1 1 (G0->G0->G1)+2(G1->G1->N)", "1:20", "each half of a ping-pong has one destination"},
    {"1 1 (G0G1->G0->G1)+2(G1->G1->G0)", "1:6", "at most one source"},
    {"1 1 (G0->G0->G1)+2(G1->D1->G0)", "1:6", "each like C0 or G1"},
    {"1 1 (G0->G0->G1)+(G1->G1->G0)+(G0->G0->G1)", "1:30", "more follows"},
    {"-1 (G0->G0->G1)+2(G1->G1->G0 1 4)", "1:30", "more follows"},

    /* A typo is told before hardware that is missing. */
    {"1 4 (G7->G0->G0)\n1 4 (G0->G0)", "2:13", "destination is missing"},
};

static void each_mistake_is_located(void **state)
{
    for (size_t i = 0; i < XB_COUNT(mistakes); i++)
        assert_malformed(*state, mistakes[i].typed, mistakes[i].position, mistakes[i].cause);
}

static void mistakes_do_not_depend_on_the_machine(void **state)
{
    planner_remove_gpus(*state);
    each_mistake_is_located(state);
}

static void a_side_has_at_most_sixteen_ends(void **state)
{
    const struct xb_plan *plan = plan_lines(*state, repeated(*state, "1 1 C0 C0 ", "C0N", 16));

    assert_int_equal(plan->tests[0].transfers[0].destination_count, 16);
    assert_malformed(*state, repeated(*state, "1 1 C0 C0 ", "C0", 17), "1:43", "16 destinations");
    assert_malformed(*state, repeated(*state, "1 1 ", "C*", 17), "1:37", "16 sources");
}

static void the_limits_themselves_are_allowed(void **state)
{
    const struct xb_plan *plan = plan_lines(*state, "-3 (C0 C0 C0 4096 4) (C0 D0 G0 256 4) "
                                                    "(G0 G0 G0 1048576 4)");

    assert_int_equal(plan->tests[0].transfer_count, 3);
    plan = plan_lines(*state, repeated(*state, "-4096", " (G0->G0->G1 1 4)", 4096));
    assert_int_equal(plan->tests[0].transfer_count, 4096);
}

/* 61 lines of 4096 transfers fit, and 62 do not. */
static void a_plan_has_a_limit_on_its_transfers(void **state)
{
    struct planner *planner = *state;
    const char *lines = repeated(planner, "", "1 1 (G[0..4095]->G0->G*)\n", 62);

    planner_remove_gpus(planner);
    assert_malformed(planner, lines, "62:1", "at most 250000 transfers");
}

static void a_long_word_is_cut_short(void **state)
{
    assert_malformed(*state, repeated(*state, "", "é", 5000), "1:1", "é...' is not a config line");
    assert_malformed(*state, repeated(*state, "-1 C0 C0 N 1 ", "4", 5000), "1:14", "not a size");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLANNER_TEST(each_mistake_is_located),
        PLANNER_TEST(mistakes_do_not_depend_on_the_machine),
        PLANNER_TEST(a_side_has_at_most_sixteen_ends),
        PLANNER_TEST(the_limits_themselves_are_allowed),
        PLANNER_TEST(a_plan_has_a_limit_on_its_transfers),
        PLANNER_TEST(a_long_word_is_cut_short),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
