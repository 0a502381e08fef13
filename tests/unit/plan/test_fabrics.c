/* The NIC presets over ranks whose NICs are on several fabrics, or cannot be used. */
#include "plans.h"

#include "machine/fabric.h"

enum { MOST_RANKS = 3 };

/*
 * Each layout has a letter for each NIC of a rank. A and B are data NICs of two InfiniBand subnets,
 * e is an Ethernet port beside them, m manages switches, and x has no device file. The GPUs take
 * the data NICs in turn.
 */
static struct planner *with_ranks(void **state, const char *first, const char *second,
                                  const char *third)
{
    static struct xb_rank ranks[MOST_RANKS];
    const char *const layouts[] = {first, second, third};
    struct planner *planner = *state;
    struct xb_machine *machine = &planner->machine;

    machine->rank_count = third ? 3 : 2;
    machine->ranks = ranks;
    for (int r = machine->rank_count - 1; r >= 0; r--) {
        int gpu = 0;

        machine->nic_count = (int)strlen(layouts[r]);
        for (int n = 0; n < machine->nic_count; n++) {
            const char letter = layouts[r][n];
            struct xb_nic_port *port = &machine->nics[n].port;

            *port = (struct xb_nic_port){
                .fabric = {XB_LINK_LAYER_INFINIBAND, 1 + (letter == 'B'), "fe80:0000:0000:0000"}};
            if (letter == 'e')
                *port = (struct xb_nic_port){.fabric.link_layer = XB_LINK_LAYER_ETHERNET,
                                             .use = XB_NIC_OTHER_FABRIC};
            else if (letter == 'm' || letter == 'x')
                port->use = letter == 'm' ? XB_NIC_MANAGES_SWITCHES : XB_NIC_NO_DEVICE_FILE;
            else
                machine->gpu_nic[gpu++] = n;
        }
        ranks[r] = xb_rank_of(machine);
        xb_format(ranks[r].host, sizeof ranks[r].host, "host%d", r);
    }
    planner_set(planner, "gpu_devices", "2");
    return planner;
}

/* The transfers that rank 0 has a part in, in all tests, as "0I1.2>1" for ranks 0 and 1. */
static const char *routes(struct planner *planner, const char *preset, const char *argument)
{
    const struct xb_plan *plan = plan_preset(planner, preset, argument);

    xb_text_clear(&planner->text);
    for (const struct xb_test *test = plan->tests; test < plan->tests + plan->test_count; test++)
        for (const struct xb_transfer *t = test->transfers;
             t < test->transfers + test->transfer_count; t++)
            if (xb_executor_has(t->executor.kind, XB_CAP_NETWORK) && !t->left_out)
                xb_text_printf(&planner->text, "%s%d%s>%d", planner->text.length ? " " : "",
                               t->ranks.sources[0], xb_executor_name(t->executor).text,
                               t->ranks.destinations[0]);
    return xb_text_string(&planner->text);
}

static const char *last_note(const struct planner *planner)
{
    const struct xb_notes *notes = &planner->plan->notes;

    return notes->count > 0 ? notes->items[notes->count - 1] : "";
}

static void other_ports_shift_no_rail(void **state)
{
    struct planner *planner = with_ranks(state, "eAA", "AmmAe", NULL);
    const char *rings = "0I1.0>1 1I0.1>0 0I2.3>1 1I3.2>0";

    assert_string_equal(routes(planner, "nicrings", "ring_for=nic"), rings);
    assert_string_equal(routes(planner, "nicrings", "ring_for=gpu"), rings);
    assert_string_equal(routes(planner, "nica2a", "planes=2"), "0I1.2>0 0I2.1>0");
    assert_string_equal(routes(planner, "rings", "queue_pairs=1 via=dma"),
                        "0I1.2>0 0I2.0>1 1I3.1>0");
    assert_string_equal(routes(planner, "nica2a", "planes=2 plane_stride=2"), rings);
    assert_string_equal(routes(planner, "a2a", "queue_pairs=1"), "0I1.2>0 0I2.1>0");
    planner->machine.rank = 1;
    assert_string_equal(routes(planner, "a2a", "queue_pairs=1"), "1I0.3>1 1I3.0>1");
}

static void rails_that_are_subnets_keep_to_themselves(void **state)
{
    static const char *const presets[] = {"nicrings", "nicp2p", "nica2a", "a2a_n"};
    struct planner *planner = with_ranks(state, "AB", "BA", NULL);

    for (size_t p = 0; p < XB_COUNT(presets); p++) {
        const char *all = routes(planner, presets[p], "via=auto");

        assert_int_equal(strlen(all), strlen("0I0.1>1 1I1.0>0 0I1.0>1 1I0.1>0"));
        assert_contains(all, "0I0.1>1");
        assert_contains(all, "1I1.0>0");
        assert_contains(all, "0I1.0>1");
        assert_contains(all, "1I0.1>0");
        assert_contains(last_note(planner), "only NICs of one fabric are paired");
    }
    assert_string_equal(routes(planner, "rings", "queue_pairs=1 via=dma"), "0I1.0>1 1I1.0>0");
    assert_unavailable(planner, "1 1 (R0C0->I0.0->R1C0)", "1:6", "(SM LID 1), and cannot reach");
}

static void mpi_stands_in_unless_rdma_is_asked_for(void **state)
{
    static const char *const cases[][2] = {
        {"", "rank 1 (host1) has none"},
        {"mx", "NIC 1 (NIC1) of rank 1 (host1) has no file in /dev/infiniband"},
        {"ex", "NIC 1 (NIC1) of rank 1 (host1) has no file in /dev/infiniband"},
        {"me", "NIC 1 (NIC1) of rank 1 (host1) is not on the main fabric"},
        {"BB", "ranks 0 and 1 share no fabric"},
    };

    for (size_t c = 0; c < XB_COUNT(cases); c++) {
        struct planner *planner = with_ranks(state, "AA", cases[c][0], NULL);

        assert_string_equal(routes(planner, "nicrings", "via=auto"), "0M0>1 1M0>0 0M0>1 1M0>0");
        assert_contains(last_note(planner), "MPI stands in for RDMA");
        assert_contains(last_note(planner), cases[c][1]);
        assert_string_equal(routes(planner, "nicrings", "via=rdma"), "");
        assert_contains(planner->plan->tests[0].skip_reason, cases[c][1]);
        assert_contains(planner->plan->tests[0].skip_reason, "via=mpi");
    }
}

static void a_rank_on_another_subnet_does_not_stop_the_rest(void **state)
{
    struct planner *planner = with_ranks(state, "A", "B", "A");

    assert_string_equal(routes(planner, "nicrings", "via=rdma"), "0I0.0>2 2I0.0>0");
    assert_contains(last_note(planner), "R1I0 is in no ring");
}

static void no_figure_of_mpi_bears_the_name_of_a_nic(void **state)
{
    struct planner *planner = with_ranks(state, "AAA", "AAA", NULL);
    const struct xb_plan *plan = plan_preset(planner, "nicp2p", "via=mpi");

    assert_string_equal(plan->tests[0].transfers[0].cell->row, "R0G0");
    assert_contains(last_note(planner), "no total is that of a host's NICs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLANNER_TEST(other_ports_shift_no_rail),
        PLANNER_TEST(rails_that_are_subnets_keep_to_themselves),
        PLANNER_TEST(mpi_stands_in_unless_rdma_is_asked_for),
        PLANNER_TEST(a_rank_on_another_subnet_does_not_stop_the_rest),
        PLANNER_TEST(no_figure_of_mpi_bears_the_name_of_a_nic),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
