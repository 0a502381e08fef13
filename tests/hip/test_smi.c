/* What the plug-in reads through amd-smi. */
#include "fake_smi.h"
#include "tree.h"

#define DOMAIN (UINT64_C(0xfa5e) << 32)

/* amd-smi's numbers for the fake's GPUs 0, 1 and 2. It also lists five that HIP does not. */
enum { FIRST = 2, SECOND = 3, RADEON = 7 };

static int set_up(void **state)
{
    static const unsigned locations[] = {0x0500, 0x0a00, 0x1b00, 0x3d00,
                                         0x4e00, 0x5f00, 0x9d00, 0xc3f8};

    fake_smi = (struct fake_smi){.version = 26, .metrics_bytes = METRICS_OF_ROCM_7, .count = 8};
    for (size_t p = 0; p < XB_COUNT(locations); p++) {
        fake_smi.processors[p] =
            (struct fake_processor){.bdf_id = DOMAIN | locations[p], .ports = "XXXXXXXX"};
        memset(fake_smi.processors[p].metrics, 0xff, METRICS_OF_ROCM_7);
    }
    return tree_set_up(state);
}

static void put_16(int processor, int offset, uint16_t value)
{
    memcpy(&fake_smi.processors[processor].metrics[offset], &value, sizeof value);
}

static void put_32(int processor, int offset, uint32_t value)
{
    memcpy(&fake_smi.processors[processor].metrics[offset], &value, sizeof value);
}

static void put_64(int processor, int offset, uint64_t value)
{
    memcpy(&fake_smi.processors[processor].metrics[offset], &value, sizeof value);
}

/* A healthy card that has been hot at some time since it started. */
static void put_mi300x(void)
{
    put_16(FIRST, CURRENT_GFXCLK, 132);
    put_16(FIRST, CURRENT_GFXCLKS, 132);
    put_16(FIRST, CURRENT_GFXCLKS + 2 * 5, 2100);
    put_16(FIRST, PCIE_LINK_WIDTH, 16);
    put_16(FIRST, PCIE_LINK_SPEED, 320);
    put_64(FIRST, PCIE_L0_TO_RECOV_COUNT_ACC, 3);
    put_64(FIRST, PCIE_REPLAY_COUNT_ACC, 7);
    put_32(FIRST, PCIE_NAK_SENT_COUNT_ACC, 20);
    put_32(FIRST, PCIE_NAK_RCVD_COUNT_ACC, 5);
    put_64(FIRST, ACCUMULATION_COUNTER, 1000000);
    for (int offset = PROCHOT_RESIDENCY_ACC; offset <= HBM_THM_RESIDENCY_ACC; offset += 8)
        put_64(FIRST, offset, 50000);
    fake_smi.processors[FIRST].ports = "XUUUUUUU";
}

static struct xb_gpu_state state_of(int gpu, bool full)
{
    return xb_vendor_state(opened.vendor, &opened.set.gpus[gpu], full);
}

static void assert_only_the_index_is_known(void)
{
    assert_reading(opened.set.gpus[0].identity.index, FIRST);
    assert_unknown(opened.set.gpus[0].ports.active);
    assert_int_equal(state_of(0, true).clock_mhz, 0);
    assert_int_equal(state_of(0, true).pcie.lanes, 0);
    for (int c = 0; c < XB_COUNTERS; c++)
        assert_unknown(condition_of(0, false).counters[c]);
}

static void a_gpu_has_the_index_that_amd_smi_shows(void **state)
{
    (void)state;
    fake_smi.processors[SECOND].bdf_id = 0x3d00; /* the same bus, in another domain */
    fixture_open();
    assert_reading(opened.set.gpus[0].identity.index, FIRST);
    assert_unknown(opened.set.gpus[1].identity.index);
    assert_reading(opened.set.gpus[2].identity.index, RADEON);
}

static void a_partition_has_its_own_index_and_its_cards_metrics(void **state)
{
    (void)state;
    put_mi300x();
    fake_smi.processors[3].bdf_id = DOMAIN | 1u << 28 | 0x1b00;
    fake_smi.processors[4].bdf_id = DOMAIN | 0x1b02;
    fake_smi.processors[3].has_no_metrics = fake_smi.processors[4].has_no_metrics = true;
    fake.gpus[0].location = 0x1b01;
    fake.gpus[1].location = 0x1b02;
    fake.gpus[2].location = 0x1b03;
    fixture_open();
    assert_reading(opened.set.gpus[0].identity.index, 3);
    assert_reading(opened.set.gpus[1].identity.index, 4);
    assert_reading(opened.set.gpus[2].identity.index, FIRST);
    assert_int_equal(state_of(1, true).clock_mhz, 2100);
}

static void a_gpu_in_a_fabric_has_its_physical_and_virtual_pod(void **state)
{
    (void)state;
    fake_smi.processors[FIRST].ppod_id[0] = 0xab;
    fake_smi.processors[FIRST].vpod_id = 7;
    fixture_open();
    assert_string_equal(opened.set.gpus[0].pod, "ab000000000000000000000000000000.7");
    assert_string_equal(opened.set.gpus[1].pod, "");
}

static void disabled_ports_are_not_links(void **state)
{
    const struct xb_gpu *gpus = opened.set.gpus;

    (void)state;
    put_mi300x();
    fake_smi.processors[SECOND].ports = "UUUUDUDX";
    fixture_open();
    assert_reading(gpus[0].ports.present, 7);
    assert_reading(gpus[0].ports.active, 7);
    assert_reading(gpus[1].ports.present, 7);
    assert_reading(gpus[1].ports.active, 5);
    assert_unknown(gpus[2].ports.present);
    assert_unknown(gpus[2].ports.active);
}

static void a_list_of_ports_that_is_cut_short_is_not_a_lack_of_links(void **state)
{
    (void)state;
    put_mi300x();
    fake_smi.count = 4;
    fixture_open();
    assert_unknown(opened.set.gpus[0].ports.active);
}

static void a_healthy_card_has_its_clock_link_and_counts(void **state)
{
    (void)state;
    put_mi300x();
    tree_put(CARD_0 "pcie_replay_count", "0\n");
    fixture_open();
    put_64(FIRST, ACCUMULATION_COUNTER, 1000100);

    const struct xb_gpu_state seen = state_of(0, true);
    const struct xb_gpu_condition condition = condition_of(0, false);

    assert_int_equal(seen.clock_mhz, 2100);
    assert_int_equal(seen.throttles, 0);
    assert_int_equal(seen.pcie.generation, 5);
    assert_int_equal(seen.pcie.lanes, 16);
    assert_reading(condition.counters[XB_PCIE_REPLAYS], 7);
    assert_reading(condition.counters[XB_PCIE_RECOVERIES], 3);
    assert_reading(condition.counters[XB_PCIE_CORRECTABLE], 25);
}

static void a_reason_throttles_only_while_its_count_rises(void **state)
{
    static const struct {
        int offset;
        uint32_t throttles;
    } reasons[] = {{PROCHOT_RESIDENCY_ACC, XB_THROTTLE_HARDWARE_THERMAL},
                   {PPT_RESIDENCY_ACC, XB_THROTTLE_POWER_CAP},
                   {SOCKET_THM_RESIDENCY_ACC, XB_THROTTLE_THERMAL},
                   {VR_THM_RESIDENCY_ACC, XB_THROTTLE_THERMAL},
                   {HBM_THM_RESIDENCY_ACC, XB_THROTTLE_THERMAL}};
    uint64_t rounds = 1000000;

    (void)state;
    put_mi300x();
    fixture_open();
    for (size_t r = 0; r < XB_COUNT(reasons); r++) {
        put_64(FIRST, ACCUMULATION_COUNTER, rounds += 1000);
        put_64(FIRST, reasons[r].offset, 50010);
        assert_int_equal(state_of(0, false).throttles, reasons[r].throttles);
        assert_int_equal(state_of(0, true).throttles, reasons[r].throttles);
        put_64(FIRST, ACCUMULATION_COUNTER, rounds += 1000);
        put_64(FIRST, reasons[r].offset, 50019);
        assert_int_equal(state_of(0, false).throttles | state_of(0, true).throttles, 0);
    }
}

static void a_count_with_no_earlier_reading_is_no_rise(void **state)
{
    (void)state;
    put_mi300x();
    fake_smi.processors[FIRST].has_no_metrics = true;
    fixture_open();
    assert_only_the_index_is_known();
    fake_smi.processors[FIRST].has_no_metrics = false;
    assert_int_equal(state_of(0, true).throttles, 0);
    put_64(FIRST, ACCUMULATION_COUNTER, 1000100);
    put_64(FIRST, HBM_THM_RESIDENCY_ACC, 50100);
    assert_int_equal(state_of(0, true).throttles, XB_THROTTLE_THERMAL);
}

static void older_cards_give_their_reasons_as_bits(void **state)
{
    static const struct {
        int bit;
        uint32_t instinct, radeon;
    } cases[] = {{0, XB_THROTTLE_POWER_CAP, XB_THROTTLE_POWER_CAP},
                 {16, XB_THROTTLE_POWER_CAP, XB_THROTTLE_POWER_CAP},
                 {32, XB_THROTTLE_THERMAL, 0},
                 {36, XB_THROTTLE_THERMAL, 0},
                 {47, XB_THROTTLE_HARDWARE_THERMAL, 0},
                 {57, 0, 0}};

    (void)state;
    fake.gpus[0].architecture = "gfx90a";
    put_16(FIRST, CURRENT_GFXCLK, 1700);
    tree_put(CARD_0 "pcie_replay_count", "12\n");
    fixture_open();
    for (size_t c = 0; c < XB_COUNT(cases); c++) {
        put_64(FIRST, INDEP_THROTTLE_STATUS, UINT64_C(1) << cases[c].bit);
        put_64(RADEON, INDEP_THROTTLE_STATUS, UINT64_C(1) << cases[c].bit);
        assert_int_equal(state_of(0, true).throttles, cases[c].instinct);
        assert_int_equal(state_of(2, true).throttles, cases[c].radeon);
    }
    assert_int_equal(state_of(0, true).clock_mhz, 1700);
    assert_reading(condition_of(0, false).counters[XB_PCIE_REPLAYS], 12);
}

static void only_real_speeds_and_widths_make_a_link(void **state)
{
    static const uint16_t cases[][4] = {{25, 1, 1, 1},  {160, 8, 4, 8}, {3, 16, 0, 0},
                                        {160, 6, 0, 0}, {160, 0, 0, 0}, {320, 65535, 0, 0}};

    (void)state;
    fixture_open();
    for (size_t c = 0; c < XB_COUNT(cases); c++) {
        put_16(FIRST, PCIE_LINK_SPEED, cases[c][0]);
        put_16(FIRST, PCIE_LINK_WIDTH, cases[c][1]);
        assert_int_equal(state_of(0, true).pcie.generation, cases[c][2]);
        assert_int_equal(state_of(0, true).pcie.lanes, cases[c][3]);
    }
}

static void fields_that_a_gpu_lacks_are_unknown(void **state)
{
    (void)state;
    fixture_open();
    assert_only_the_index_is_known();
}

static void fields_that_an_older_library_lacks_are_unknown(void **state)
{
    (void)state;
    put_mi300x();
    fake_smi.version = 23;
    fake_smi.metrics_bytes = METRICS_OF_ROCM_6_0;
    fixture_open();
    assert_reading(condition_of(0, false).counters[XB_PCIE_REPLAYS], 7);
    assert_unknown(condition_of(0, false).counters[XB_PCIE_CORRECTABLE]);
    fake_smi.metrics_bytes = METRICS_OF_ROCM_6_2;
    assert_reading(condition_of(0, false).counters[XB_PCIE_CORRECTABLE], 25);
    assert_int_equal(state_of(0, true).pcie.generation, 5);
    assert_int_equal(state_of(0, true).clock_mhz, 0);
}

static void a_newer_library_is_asked_for_no_struct(void **state)
{
    (void)state;
    put_mi300x();
    fake_smi.version = 27;
    fixture_open();
    assert_only_the_index_is_known();
}

static void a_library_that_cannot_start_is_no_error(void **state)
{
    (void)state;
    put_mi300x();
    fake_smi.has_no_driver = true;
    fixture_open();
    assert_unknown(opened.set.gpus[0].identity.index);
    assert_int_equal(state_of(0, true).clock_mhz, 0);
    assert_unknown(condition_of(0, false).counters[XB_PCIE_REPLAYS]);
}

#define SMI_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tree_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SMI_TEST(a_gpu_has_the_index_that_amd_smi_shows),
        SMI_TEST(a_partition_has_its_own_index_and_its_cards_metrics),
        SMI_TEST(a_gpu_in_a_fabric_has_its_physical_and_virtual_pod),
        SMI_TEST(disabled_ports_are_not_links),
        SMI_TEST(a_list_of_ports_that_is_cut_short_is_not_a_lack_of_links),
        SMI_TEST(a_healthy_card_has_its_clock_link_and_counts),
        SMI_TEST(a_reason_throttles_only_while_its_count_rises),
        SMI_TEST(a_count_with_no_earlier_reading_is_no_rise),
        SMI_TEST(older_cards_give_their_reasons_as_bits),
        SMI_TEST(only_real_speeds_and_widths_make_a_link),
        SMI_TEST(fields_that_a_gpu_lacks_are_unknown),
        SMI_TEST(fields_that_an_older_library_lacks_are_unknown),
        SMI_TEST(a_newer_library_is_asked_for_no_struct),
        SMI_TEST(a_library_that_cannot_start_is_no_error),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
