/* Each kind of fault in a network, and whom the rounds and the verdict blame for it. */
#include "model.h"

static void check(struct model *model, xb_health verdict, const char *findings, const char *reason)
{
    model_run(model);
    model_expect(model, verdict, findings);
    if (reason)
        assert_contains(model->result->reason, reason);
    model_free(model);
}

static void sound_networks_of_any_size_pass_and_every_port_is_loaded(void **state)
{
    (void)state;
    for (int hosts = 2; hosts <= 13; hosts++) {
        struct model model = model_of(hosts, 2);
        bool is_loaded[26] = {false};

        model_run(&model);
        model_expect(&model, XB_HEALTH_PASS, "");
        for (size_t m = 0; m < model.network->meeting_count; m++)
            for (int side = 0; side < 2; side++)
                is_loaded[model.network->meetings[m].ports[side]] |=
                    model.network->meetings[m].kind == XB_MEETING_LOAD;
        assert_null(memchr(is_loaded, false, model.network->port_count));
        model_free(&model);
    }
}

static void one_slow_host_is_found_wherever_it_is(void **state)
{
    char wanted[32];

    (void)state;
    for (int hosts = 3; hosts <= 9; hosts++) {
        for (int slow = 0; slow < 2 * hosts; slow++) {
            struct model model = slow < hosts ? model_of(hosts, 2) : model_by_mpi(hosts);

            model_slow(&model, slow % hosts, model.nics_per_host - 1, GOOD / 2);
            check(&model, XB_HEALTH_FAIL,
                  xb_format(wanted, sizeof wanted, "%d fail nic", slow % hosts), "slow both ways");
        }
    }
}

static void any_two_slow_hosts_are_found_even_if_they_meet(void **state)
{
    char wanted[32];

    (void)state;
    for (int hosts = 4; hosts <= 7; hosts++) {
        for (int pair = 0; pair < 2 * hosts * hosts; pair++) {
            const int a = pair / hosts % hosts;
            const int b = pair % hosts;

            if (a >= b)
                continue;

            struct model model = pair < hosts * hosts ? model_of(hosts, 1) : model_by_mpi(hosts);

            model_slow(&model, a, 0, 20);
            model_slow(&model, b, 0, 20);
            check(&model, XB_HEALTH_FAIL,
                  xb_format(wanted, sizeof wanted, "%d fail nic; %d fail nic", a, b), NULL);
        }
    }
}

static void a_fault_of_one_direction_is_put_on_the_right_end(void **state)
{
    (void)state;
    for (int hosts = 3; hosts <= 6; hosts++) {
        struct model sender = model_of(hosts, 1);
        struct model receiver = model_by_mpi(hosts);

        model_nic(&sender, 1, 0)->sends = 12;
        check(&sender, XB_HEALTH_FAIL, "1 fail nic", "node0001 mlx5_0 slow sending");
        model_nic(&receiver, 1, 0)->receives = 12;
        check(&receiver, XB_HEALTH_FAIL, "1 fail nic", "node0001 network slow receiving");
    }
}

static void a_small_loss_only_warns(void **state)
{
    struct model model = model_of(8, 2);

    (void)state;
    model_slow(&model, 5, 0, 0.75 * GOOD);
    check(&model, XB_HEALTH_WARN, "5 warn nic", NULL);
    model = model_by_mpi(6);
    model_slow(&model, 5, 0, 0.65 * GOOD);
    check(&model, XB_HEALTH_WARN, "5 warn nic", "slow both ways");
}

static void of_two_hosts_neither_is_blamed(void **state)
{
    struct model both_ways = model_of(2, 2);
    struct model one_way = model_by_mpi(2);

    (void)state;
    model_slow(&both_ways, 1, 1, 12);
    model_run(&both_ways);
    model_expect(&both_ways, XB_HEALTH_FAIL, "network fail network_path");
    assert_contains(both_ways.result->health->findings->inferred,
                    "neither end can be blamed alone");
    assert_int_equal(both_ways.result->health->members[0].verdict, XB_HEALTH_NOT_JUDGED);
    model_free(&both_ways);
    model_nic(&one_way, 1, 0)->sends = 12;
    check(&one_way, XB_HEALTH_FAIL, "network fail network_path", "node0001 to node0000 slow");
}

static void two_hosts_by_mpi_pass_only_against_a_rate(void **state)
{
    struct model model = model_by_mpi(2);

    (void)state;
    check(&model, XB_HEALTH_NOT_JUDGED, "", "give port_gbps");
    model = model_by_mpi(2);
    model.network->expected_gb_per_s = 50;
    check(&model, XB_HEALTH_PASS, "", NULL);
}

static void a_dead_link_fails_its_host_and_not_its_partners(void **state)
{
    static const struct xb_counter_rise timeouts = {XB_PORT_ACK_TIMEOUTS, 5000};
    struct model model = model_of(6, 2);

    (void)state;
    model_slow(&model, 2, 1, 0);
    model_port(&model, 3, 1)->rises = &timeouts;
    model_port(&model, 3, 1)->rise_count = 1;
    check(&model, XB_HEALTH_FAIL, "2 fail nic_dead", "mlx5_1 moves no data");
}

static void a_rail_on_which_nothing_works_drains_no_host(void **state)
{
    struct model model = model_of(6, 2);

    (void)state;
    for (int host = 0; host < 6; host++)
        model_slow(&model, host, 1, 0);
    check(&model, XB_HEALTH_FAIL, "network fail rail", "rail mlx5_1 no transfer works");
}

static void wrong_data_fails_the_port_that_has_it_with_every_partner(void **state)
{
    struct model model = model_of(6, 1);

    (void)state;
    model_nic(&model, 4, 0)->corrupts = true;
    check(&model, XB_HEALTH_FAIL, "4 fail wrong_data", NULL);
}

static void wrong_data_is_not_cleared_by_a_retest(void **state)
{
    struct model model = model_of(6, 1);

    (void)state;
    model_run(&model);
    model.network->meetings->error = "wrong data";
    model.network->meetings->has_wrong_data = true;
    xb_judge_network(model.result);
    model_expect(&model, XB_HEALTH_FAIL, "network fail wrong_data");
    model.network->meetings->has_wrong_data = false;
    xb_judge_network(model.result);
    model_expect(&model, XB_HEALTH_WARN, "network warn network_path");
    model_free(&model);
}

static void a_port_that_is_down_or_missing_counts_against_like_hosts(void **state)
{
    struct model model = model_of(6, 3);

    (void)state;
    for (int host = 0; host < 6; host++)
        model_port(&model, host, 2)->state = XB_PORT_DOWN;
    model_port(&model, 1, 0)->state = XB_PORT_DOWN;
    model_port(&model, 3, 1)->state = XB_PORT_UNUSED;
    model_port(&model, 5, 1)->nic = NULL;
    check(&model, XB_HEALTH_FAIL, "1 fail port_down; 3 fail fewer_nics; 5 fail fewer_nics",
          "node0001 mlx5_0 port down");
}

static void a_port_that_goes_down_fails(void **state)
{
    struct model model = model_of(4, 1);

    (void)state;
    model_run(&model);
    model_port(&model, 2, 0)->state = XB_PORT_WENT_DOWN;
    xb_judge_network(model.result);
    model_expect(&model, XB_HEALTH_FAIL, "2 fail port_down");
    model_free(&model);
}

static void a_port_at_a_lower_rate_does_not_lower_its_own_standard(void **state)
{
    struct model model = model_of(5, 2);

    (void)state;
    model_port(&model, 3, 1)->gb_per_s = 25;
    model_slow(&model, 3, 1, GOOD / 2);
    check(&model, XB_HEALTH_FAIL, "3 fail port_rate", "mlx5_1 port at 200 of 400 Gb/s");
}

static void unlike_hardware_is_not_compared(void **state)
{
    struct model model = model_of(8, 1);

    (void)state;
    for (int host = 0; host < 8; host += 2) {
        ((struct xb_rank *)model.result->machine->ranks)[host].hardware[0] = '4';
        model_port(&model, host, 0)->gb_per_s = 25;
        model_slow(&model, host, 0, GOOD / 2);
    }
    check(&model, XB_HEALTH_PASS, "", NULL);
}

static void a_nic_of_another_name_joins_the_rail_that_lacks_its_host(void **state)
{
    struct model model = model_of(5, 2);

    (void)state;
    model_port(&model, 2, 1)->nic = "ibp7s0";
    model_slow(&model, 2, 1, 10);
    check(&model, XB_HEALTH_FAIL, "2 fail nic", "ibp7s0 slow");
}

static void a_host_on_a_fabric_of_its_own_is_not_passed(void **state)
{
    struct model model = model_of(5, 1);

    (void)state;
    model_port(&model, 2, 0)->fabric = 1;
    check(&model, XB_HEALTH_WARN, "", "mlx5_0 has no partner");
}

static void nics_that_are_all_slow_fail_against_their_ports(void **state)
{
    struct model model = model_of(16, 4);

    (void)state;
    for (int p = 0; p < 16 * 4; p++)
        model_slow(&model, p / 4, p % 4, 24);
    check(&model, XB_HEALTH_FAIL, "network fail rail", "4 rails slow on every host");
}

static void a_slow_majority_is_held_to_the_few_that_reach_their_rate(void **state)
{
    struct model model = model_of(16, 1);

    (void)state;
    for (int host = 2; host < 16; host++)
        model_slow(&model, host, 0, 24);
    model_run(&model);
    model_expect(&model, XB_HEALTH_FAIL, NULL);
    for (int host = 0; host < 16; host++)
        assert_int_equal(model.result->health->members[host].verdict == XB_HEALTH_PASS, host < 2);
    model_free(&model);
}

static void the_way_to_a_memory_is_told_from_the_nic(void **state)
{
    struct model model = model_of(8, 4);

    (void)state;
    model_nic(&model, 2, 3)->to_gpu = 20;
    model_nic(&model, 4, 0)->to_gpu = 0;
    model_nic(&model, 7, 1)->to_host = 20;
    model_run(&model);
    model_expect(&model, XB_HEALTH_FAIL,
                 "2 fail gpu_nic_path; 4 fail gpu_nic_path; 7 fail host_nic_path");
    assert_string_equal(model.result->health->findings->cards->pci_address, "0000:13:00.0");
    model_free(&model);
}

static void gpu_memory_that_is_slow_or_unusable_everywhere_drains_no_host(void **state)
{
    (void)state;
    for (int rate = 0; rate <= 20; rate += 20) {
        struct model model = model_of(6, 1);

        for (int host = 0; host < 6; host++)
            model_nic(&model, host, 0)->to_gpu = rate;
        check(&model, rate ? XB_HEALTH_FAIL : XB_HEALTH_WARN,
              rate ? "network fail gpu_nic_path" : "network warn gpu_nic_path", "on every host");
    }
}

static void high_latency_is_found_at_full_bandwidth(void **state)
{
    struct model model = model_of(7, 2);

    (void)state;
    model_nic(&model, 0, 1)->delay_us = 200;
    model_nic(&model, 6, 0)->delay_us = 25;
    check(&model, XB_HEALTH_FAIL, "0 fail nic_latency; 6 warn nic_latency", "202.0 us against 4.0");
    model = model_of(4, 1);
    for (int host = 0; host < 4; host++)
        model_nic(&model, host, 0)->delay_us = 100;
    check(&model, XB_HEALTH_WARN, "network warn rail", "high latency on every host");
}

static void counters_count_by_their_rise(void **state)
{
    static const struct xb_counter_rise rises[] = {{XB_PORT_LINK_DOWNED, 1},
                                                   {XB_PORT_SYMBOL_ERRORS, 3},
                                                   {XB_PORT_SYMBOL_ERRORS, 2},
                                                   {XB_PORT_ACK_TIMEOUTS, 61},
                                                   {XB_PORT_DISCARDS, 100}};
    struct model model = model_of(5, 1);

    (void)state;
    for (int host = 0; host < 5; host++) {
        model_port(&model, host, 0)->rises = &rises[host];
        model_port(&model, host, 0)->rise_count = 1;
    }
    check(&model, XB_HEALTH_FAIL, "0 fail port_errors; 1 warn port_errors; 3 warn port_errors",
          "mlx5_0 had 1 link_downed");
}

static void a_fabric_that_is_slow_only_under_load_drains_no_host(void **state)
{
    struct model model = model_of(32, 4);

    (void)state;
    model.trunk = 16 * GOOD;
    check(&model, XB_HEALTH_WARN, "network warn congestion", "slow only under load");
    model = model_by_mpi(6);
    model.trunk = GOOD;
    check(&model, XB_HEALTH_WARN, "network warn congestion", "slow only under load");
}

static void a_fabric_that_even_the_survey_overloads_drains_no_host(void **state)
{
    (void)state;
    for (int pairs = 2; pairs <= 12; pairs += 5) {
        struct model model = model_of(64, 1);

        model.backplane = pairs * GOOD;
        check(&model, XB_HEALTH_WARN, "network warn congestion", NULL);
    }
}

static void a_slow_host_is_found_on_a_crowded_fabric(void **state)
{
    struct model model = model_of(64, 1);

    (void)state;
    model.backplane = 8 * GOOD;
    model_slow(&model, 40, 0, 5);
    check(&model, XB_HEALTH_FAIL, "40 fail nic; network warn congestion", NULL);
}

static void a_slow_way_between_good_hosts_drains_neither(void **state)
{
    struct model model = model_of(8, 1);

    (void)state;
    model.bad_way[0] = 2;
    model.bad_way[1] = 3;
    check(&model, XB_HEALTH_WARN, "network warn network_path", "slow between good hosts");
}

static void noise_blames_nobody_and_hides_nobody(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct model model = model_by_mpi(6);

        model.seed = seed;
        model.noise = 0.25;
        model.stalls = 0.1;
        if (seed % 2)
            model_slow(&model, 3, 0, GOOD / 3);
        check(&model, seed % 2 ? XB_HEALTH_FAIL : XB_HEALTH_PASS, seed % 2 ? "3 fail nic" : "",
              NULL);
    }
}

static void a_busy_spell_after_the_survey_blames_nobody_and_hides_nobody(void **state)
{
    enum { SURVEYS = 3, SPELL = 30 };

    (void)state;
    for (int hosts = 3; hosts <= 8; hosts++) {
        for (int kind = 0; kind < 3; kind++) {
            struct model model = model_by_mpi(hosts);

            model.busy[0] = SURVEYS + 1;
            model.busy[1] = SURVEYS + SPELL;
            model.unlucky_host = kind == 1;
            if (kind == 2)
                model_slow(&model, 1, 0, GOOD / 4);
            check(&model, kind == 2 ? XB_HEALTH_FAIL : XB_HEALTH_PASS,
                  kind == 2 ? "1 fail nic" : "", NULL);
        }
    }
}

static void a_very_slow_link_fails_although_the_hosts_stay_busy(void **state)
{
    struct model model = model_by_mpi(6);

    (void)state;
    model.busy[0] = 4;
    model.busy[1] = UINT32_MAX;
    model_slow(&model, 1, 0, GOOD / 100);
    check(&model, XB_HEALTH_FAIL, "1 fail nic; network warn congestion", NULL);
}

static void retests_that_do_not_repeat_the_survey_show_noise(void **state)
{
    /* Three sound hosts gave these on busy CPUs, and one lucky figure set the standard. */
    static const struct {
        uint32_t from, to;
        double there, back;
    } seen[] = {{0, 1, 1.28, 1.57}, {1, 2, 0.68, 2.02}, {2, 0, 1.41, 0.60}, {0, 1, 1.04, 0.80},
                {0, 1, 0.88, 0.67}, {0, 1, 1.16, 1.10}, {2, 1, 1.26, 0.78}, {2, 1, 1.48, 1.63}};
    struct model model = model_by_mpi(3);

    (void)state;
    model_slow(&model, 0, 0, 1);
    model.last_round = XB_COUNT(seen);
    require(model_run(&model) == XB_COUNT(seen));
    for (size_t m = 0; m < XB_COUNT(seen); m++) {
        struct xb_meeting *meeting = &model.network->meetings[m];

        meeting->kind = m < 3 ? XB_MEETING_SURVEY : XB_MEETING_RETEST;
        meeting->ports[0] = seen[m].from;
        meeting->ports[1] = seen[m].to;
        meeting->host_gb_per_s[0] = seen[m].there;
        meeting->host_gb_per_s[1] = seen[m].back;
    }
    xb_judge_network(model.result);
    model_expect(&model, XB_HEALTH_PASS, "");
    model_free(&model);
}

static void only_noise_lowers_the_thresholds_and_no_fault_does(void **state)
{
    (void)state;
    for (int is_noisy = 0; is_noisy < 2; is_noisy++) {
        struct model model = model_by_mpi(8);

        model.noise = is_noisy ? 0.7 : 0.02;
        model.trunk = GOOD;
        for (int host = 0; host < 8; host += 2)
            model_nic(&model, host, 0)->sends = is_noisy ? GOOD : GOOD / 2;
        model_run(&model);

        char *text = model_report(model.result, "text");

        assert_int_equal(strstr(text, "did not repeat well") != NULL, is_noisy);
        free(text);
        model_free(&model);
    }
}

static void a_lost_rank_fails_and_nobody_passes(void **state)
{
    static const int lost[] = {3, 4, 5, 6, 7, 8, 9, 10, 11};

    (void)state;
    for (size_t count = 1; count <= XB_COUNT(lost); count += XB_MOST_ABSENT) {
        struct model model = model_of(12, 2);

        model.last_round = 1;
        model.network->lost_ranks = lost;
        model.network->lost_rank_count = count;
        model.result->health->inputs.ended_early = "a rank gave no answer";
        model_run(&model);
        model_expect(&model, count == 1 ? XB_HEALTH_FAIL : XB_HEALTH_NOT_JUDGED,
                     count == 1 ? "3 fail no_answer" : "");
        assert_int_equal(model.result->health->members[0].verdict, XB_HEALTH_NOT_JUDGED);
        model_free(&model);
    }
}

static void a_suspect_that_there_was_no_time_to_retest_is_not_judged(void **state)
{
    struct model model = model_of(6, 1);

    (void)state;
    model_slow(&model, 2, 0, 5);
    model.last_round = 1;
    model.result->out_of_time = true;
    check(&model, XB_HEALTH_NOT_JUDGED, "", "the time limit");
}

static void a_size_that_cannot_fill_the_links_neither_passes_nor_fails(void **state)
{
    struct model model = model_of(4, 1);

    (void)state;
    model.network->most_bytes = 64 << 10;
    for (int host = 0; host < 4; host++)
        model_slow(&model, host, 0, 12);
    check(&model, XB_HEALTH_NOT_JUDGED, "", "the size is too small");
}

static struct model with_all_reduce(double bus_gb_per_s)
{
    static const char *variables[] = {"NCCL_IB_HCA=mlx5_0", "NCCL_ALGO=Tree"};
    struct model model = model_of(4, 8);

    model.network->all_reduce = (struct xb_network_all_reduce){.bytes = 1 << 30,
                                                               .gpus = 32,
                                                               .bus_gb_per_s = bus_gb_per_s,
                                                               .variables = variables,
                                                               .variable_count = 2};
    return model;
}

static void all_reduce_is_held_to_the_sum_of_a_hosts_links(void **state)
{
    struct model model = with_all_reduce(GOOD);

    (void)state;
    model_run(&model);
    model_expect(&model, XB_HEALTH_WARN, "network warn nccl");
    assert_contains(model.result->health->findings->inferred, "links are healthy but NCCL is slow");
    assert_contains(model.result->health->findings->observed[1],
                    "NCCL_IB_HCA=mlx5_0 NCCL_ALGO=Tree");
    model_free(&model);
    model = with_all_reduce(7 * GOOD);
    check(&model, XB_HEALTH_PASS, "", NULL);
    model = with_all_reduce(12 * GOOD);
    check(&model, XB_HEALTH_PASS, "", NULL);
}

static void all_reduce_is_held_to_pcie_where_that_joins_the_gpus(void **state)
{
    (void)state;
    for (int is_slow = 0; is_slow < 2; is_slow++) {
        struct model model = with_all_reduce(is_slow ? 3 : 25);
        struct xb_gpu_set *gpus = (struct xb_gpu_set *)&model.result->machine->gpus;

        gpus->count = 2;
        gpus->gpus[1] = (struct xb_gpu){.pcie_generation = 5, .pcie_lanes = 16};
        gpus->links[0][1].kind = XB_LINK_PCIE;
        check(&model, is_slow ? XB_HEALTH_WARN : XB_HEALTH_PASS, is_slow ? "network warn nccl" : "",
              NULL);
    }
}

static void a_slow_link_explains_a_slow_all_reduce(void **state)
{
    struct model model = with_all_reduce(GOOD);

    (void)state;
    model_slow(&model, 1, 4, 5);
    check(&model, XB_HEALTH_FAIL, "1 fail nic", NULL);
}

static void an_all_reduce_that_fails_is_a_finding(void **state)
{
    (void)state;
    for (int is_wrong = 0; is_wrong < 2; is_wrong++) {
        struct model model = with_all_reduce(NAN);

        model.network->all_reduce.error = "it failed";
        model.network->all_reduce.has_wrong_data = is_wrong;
        check(&model, is_wrong ? XB_HEALTH_FAIL : XB_HEALTH_WARN,
              is_wrong ? "network fail nccl" : "network warn nccl", "all-reduce failed");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sound_networks_of_any_size_pass_and_every_port_is_loaded),
        cmocka_unit_test(one_slow_host_is_found_wherever_it_is),
        cmocka_unit_test(any_two_slow_hosts_are_found_even_if_they_meet),
        cmocka_unit_test(a_fault_of_one_direction_is_put_on_the_right_end),
        cmocka_unit_test(a_small_loss_only_warns),
        cmocka_unit_test(of_two_hosts_neither_is_blamed),
        cmocka_unit_test(two_hosts_by_mpi_pass_only_against_a_rate),
        cmocka_unit_test(a_dead_link_fails_its_host_and_not_its_partners),
        cmocka_unit_test(a_rail_on_which_nothing_works_drains_no_host),
        cmocka_unit_test(wrong_data_fails_the_port_that_has_it_with_every_partner),
        cmocka_unit_test(wrong_data_is_not_cleared_by_a_retest),
        cmocka_unit_test(a_port_that_is_down_or_missing_counts_against_like_hosts),
        cmocka_unit_test(a_port_that_goes_down_fails),
        cmocka_unit_test(a_port_at_a_lower_rate_does_not_lower_its_own_standard),
        cmocka_unit_test(unlike_hardware_is_not_compared),
        cmocka_unit_test(a_nic_of_another_name_joins_the_rail_that_lacks_its_host),
        cmocka_unit_test(a_host_on_a_fabric_of_its_own_is_not_passed),
        cmocka_unit_test(nics_that_are_all_slow_fail_against_their_ports),
        cmocka_unit_test(a_slow_majority_is_held_to_the_few_that_reach_their_rate),
        cmocka_unit_test(the_way_to_a_memory_is_told_from_the_nic),
        cmocka_unit_test(gpu_memory_that_is_slow_or_unusable_everywhere_drains_no_host),
        cmocka_unit_test(high_latency_is_found_at_full_bandwidth),
        cmocka_unit_test(counters_count_by_their_rise),
        cmocka_unit_test(a_fabric_that_is_slow_only_under_load_drains_no_host),
        cmocka_unit_test(a_fabric_that_even_the_survey_overloads_drains_no_host),
        cmocka_unit_test(a_slow_host_is_found_on_a_crowded_fabric),
        cmocka_unit_test(a_slow_way_between_good_hosts_drains_neither),
        cmocka_unit_test(noise_blames_nobody_and_hides_nobody),
        cmocka_unit_test(a_busy_spell_after_the_survey_blames_nobody_and_hides_nobody),
        cmocka_unit_test(a_very_slow_link_fails_although_the_hosts_stay_busy),
        cmocka_unit_test(retests_that_do_not_repeat_the_survey_show_noise),
        cmocka_unit_test(only_noise_lowers_the_thresholds_and_no_fault_does),
        cmocka_unit_test(a_lost_rank_fails_and_nobody_passes),
        cmocka_unit_test(a_suspect_that_there_was_no_time_to_retest_is_not_judged),
        cmocka_unit_test(a_size_that_cannot_fill_the_links_neither_passes_nor_fails),
        cmocka_unit_test(all_reduce_is_held_to_the_sum_of_a_hosts_links),
        cmocka_unit_test(all_reduce_is_held_to_pcie_where_that_joins_the_gpus),
        cmocka_unit_test(a_slow_link_explains_a_slow_all_reduce),
        cmocka_unit_test(an_all_reduce_that_fails_is_a_finding),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
