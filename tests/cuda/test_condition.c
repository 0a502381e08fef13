/* A GPU's counters, fabric and other users, against an imitation of NVML. It needs no GPU. */
#include "nvml_fixture.h"

#include <unistd.h>

/* Fields are given by their numbers in nvml.h. */
static struct xb_gpu_condition condition(void)
{
    return xb_nvml_condition(nvml, &gpus[0], (struct xb_own_use){0});
}

static void assert_link_errors(int64_t replays, int64_t corrected, int64_t uncorrectable)
{
    const struct xb_gpu_condition now = condition();

    assert_reading(now.counters[XB_LINK_REPLAYS], replays);
    assert_reading(now.counters[XB_LINK_CRC_ERRORS], corrected);
    assert_reading(now.counters[XB_LINK_UNCORRECTABLE], uncorrectable);
}

static void what_is_not_supported_is_unknown(void **state)
{
    (void)state;
    add_links(0, 18, ACTIVE, TO_SWITCH, NULL);
    describe_machine();

    const struct xb_gpu_condition now = condition();

    for (int c = 0; c < XB_COUNTERS; c++)
        assert_reading(now.counters[c], UNKNOWN);
    assert_reading(now.remap_pending, UNKNOWN);
    assert_reading(now.remap_failed, UNKNOWN);
    assert_reading(now.needs_reset, UNKNOWN);
}

static void each_counter_of_pcie_and_memory_has_its_own_field(void **state)
{
    static const int fields[XB_COUNTERS] = {
        [XB_PCIE_CORRECTABLE] = 173, [XB_PCIE_NONFATAL] = 179,   [XB_PCIE_FATAL] = 180,
        [XB_PCIE_REPLAYS] = 94,      [XB_PCIE_RECOVERIES] = 169, [XB_ECC_CORRECTABLE] = 3,
        [XB_ECC_UNCORRECTABLE] = 4};

    (void)state;
    for (int id = 1; id < FAKE_FIELDS; id++)
        set_field(0, id, 1, id);
    cards[0].free_bytes = 80000000000;
    describe_machine();
    for (int c = 0; c < XB_COUNTERS; c++)
        if (fields[c])
            assert_reading(condition().counters[c], fields[c]);
    assert_reading(condition().free_bytes, 80000000000);
    /* An older GPU counts only the retrainings that replays caused. */
    cards[0].fields[169][0].exists = false;
    assert_reading(condition().counters[XB_PCIE_RECOVERIES], 95);
}

static void a_field_is_read_by_its_own_type_and_code(void **state)
{
    static const struct {
        int code, type;
        int64_t value, expected;
    } cases[] = {
        {SUCCESS, DOUBLE, 12, 12},
        {SUCCESS, UNSIGNED_INT, 4000000000, 4000000000},
        {SUCCESS, UNSIGNED_LONG, 5000000000, 5000000000},
        {SUCCESS, UNSIGNED_LONG_LONG, 5000000000, 5000000000},
        {SUCCESS, LONG_LONG, 5000000000, 5000000000},
        {SUCCESS, INT, 7, 7},
        {SUCCESS, UNSIGNED_SHORT, 60000, 60000},
        {SUCCESS, INT, -5, UNKNOWN},
        {SUCCESS, UNSIGNED_SHORT + 1, 3, UNKNOWN},
        {NO_PERMISSION, UNSIGNED_INT, 0, UNKNOWN},
    };

    (void)state;
    describe_machine();
    for (size_t c = 0; c < XB_COUNT(cases); c++) {
        cards[0].fields[94][0] =
            (struct fake_field){true, cases[c].code, cases[c].type, cases[c].value};
        assert_reading(condition().counters[XB_PCIE_REPLAYS], cases[c].expected);
    }
}

static void link_errors_up_to_hopper_are_summed_or_come_as_totals(void **state)
{
    (void)state;
    add_links(0, 18, ACTIVE, TO_SWITCH, NULL);
    describe_machine();
    set_field(0, 52, 1, 5);
    set_field(0, 38, 1, 30);
    set_field(0, 45, 1, 40);
    set_field(0, 59, 1, 1);
    assert_link_errors(5, 70, 1);
    set_field(0, 161, 18, 1);
    set_field(0, 163, 18, 10);
    set_field(0, 162, 18, 0);
    cards[0].fields[162][17].value = 2;
    assert_link_errors(18, 180, 2);
    cards[0].fields[163][9].code = TIMEOUT;
    assert_link_errors(18, UNKNOWN, 2);
}

static void what_blackwells_links_correct_is_not_uncorrectable(void **state)
{
    (void)state;
    add_links(0, 18, ACTIVE, TO_SWITCH, NULL);
    describe_machine();
    for (int id = 206; id <= 222; id++)
        set_field(0, id, 18, 0);
    /* These are the histogram of FEC, the raw errors, and the blocks that were sent again. */
    for (int id = 235; id <= 295; id++)
        set_field(0, id, 18, 1000000);
    set_field(0, 213, 1, 1);
    set_field(0, 215, 1, 1);
    set_field(0, 219, 18, 2);
    assert_link_errors(UNKNOWN, 37, 0);
    set_field(0, 221, 2, 100);
    set_field(0, 214, 2, 10);
    set_field(0, 211, 2, 1);
    assert_link_errors(UNKNOWN, 37, 222);
}

static void remapping_is_read_or_else_retirement(void **state)
{
    (void)state;
    describe_machine();
    set_field(0, 31, 1, 1);
    assert_reading(condition().remap_pending, 1);
    assert_reading(condition().remap_failed, UNKNOWN);
    set_field(0, 144, 1, 0);
    set_field(0, 145, 1, 1);
    assert_reading(condition().remap_pending, 0);
    assert_reading(condition().remap_failed, 1);
}

static void a_reset_is_needed_if_the_driver_advises_or_demands_one(void **state)
{
    static const int by_action[] = {0, 1, 1, 1, 1, UNKNOWN};

    (void)state;
    describe_machine();
    for (int action = 0; action < (int)XB_COUNT(by_action); action++) {
        set_field(0, 230, 1, action);
        assert_reading(condition().needs_reset, by_action[action]);
    }
    cards[0].fields[230][0].code = RESET_REQUIRED;
    assert_reading(condition().needs_reset, 1);
}

static void the_fabrics_state_is_read_from_drivers_of_every_age(void **state)
{
    /* In a healthy mask the four faults are false, and it is configured and has a partition. */
    enum { COMPLETED = 3, HEALTHY = 0x11aa };
    static const struct {
        unsigned version;
        struct fake_fabric fabric;
        enum xb_fabric_state expected;
    } cases[] = {
        {3, {.code = NOT_SUPPORTED}, XB_FABRIC_NONE},
        {3, {.state = 0}, XB_FABRIC_NONE},
        {3, {.code = GPU_IS_LOST}, XB_FABRIC_UNKNOWN},
        {3, {.state = 1}, XB_FABRIC_NOT_READY},
        {3, {.state = 2, .status = TIMEOUT}, XB_FABRIC_NOT_READY},
        {3, {.state = COMPLETED}, XB_FABRIC_READY},
        {3, {.state = COMPLETED, .health = HEALTHY, .summary = 1}, XB_FABRIC_READY},
        {3, {.state = COMPLETED, .health = HEALTHY, .summary = 3}, XB_FABRIC_DEGRADED},
        {3, {.state = COMPLETED, .status = TIMEOUT}, XB_FABRIC_FAILED},
        {2, {.state = COMPLETED, .health = HEALTHY}, XB_FABRIC_READY},
        {2, {.state = COMPLETED, .health = 0x11a9}, XB_FABRIC_DEGRADED},
        {2, {.state = COMPLETED, .health = 0x11a6}, XB_FABRIC_DEGRADED},
        {2, {.state = COMPLETED, .health = 0x119a}, XB_FABRIC_DEGRADED},
        {2, {.state = COMPLETED, .health = 0x116a}, XB_FABRIC_DEGRADED},
        {2, {.state = COMPLETED, .health = 0x15aa}, XB_FABRIC_DEGRADED},
        {1, {.state = COMPLETED}, XB_FABRIC_READY},
        {1, {.state = COMPLETED, .status = TIMEOUT}, XB_FABRIC_FAILED},
        {1, {.state = 2}, XB_FABRIC_NOT_READY},
    };

    (void)state;
    describe_machine();
    for (size_t c = 0; c < XB_COUNT(cases); c++) {
        fake_nvml.fabric_version = cases[c].version;
        cards[0].fabric = cases[c].fabric;
        if (condition().fabric != cases[c].expected)
            fail_msg("case %zu gives the state %d", c, (int)condition().fabric);
    }
}

static void a_registered_gpu_has_its_cluster_and_clique_for_a_pod(void **state)
{
    (void)state;
    cards[0].fabric =
        (struct fake_fabric){.state = 3, .cluster = {0xab, [15] = 1}, .clique = 32766};
    cards[1].fabric = (struct fake_fabric){.state = 3, .cluster = {1}, .status = TIMEOUT};
    cards[2].fabric = (struct fake_fabric){.state = 2, .cluster = {1}};
    for (fake_nvml.fabric_version = 1; fake_nvml.fabric_version <= 3; fake_nvml.fabric_version++) {
        describe_machine();
        assert_string_equal(gpus[0].pod, "ab000000000000000000000000000001.32766");
        assert_string_equal(gpus[1].pod, "");
        assert_string_equal(gpus[2].pod, "");
    }
    cards[0].fabric = (struct fake_fabric){.state = 3};
    fake_nvml.fabric_version = 3;
    describe_machine();
    assert_string_equal(gpus[0].pod, "");
}

static void neither_this_process_nor_an_mps_server_is_another_process(void **state)
{
    /* Linux gives no process such an id. HIDDEN ones are what a container sees of the host's. */
    enum { SERVER = 1 << 23, OTHER, HIDDEN_SELF, HIDDEN_SERVER };
    const unsigned self = (unsigned)getpid();
    const struct {
        unsigned processes[FAKE_PROCESSES], clients[FAKE_PROCESSES];
        struct xb_own_use own;
        int expected;
    } cases[] = {
        {{0}, {0}, {false, false}, 0},
        {{OTHER}, {0}, {false, false}, 1},
        {{self}, {0}, {true, false}, 0},
        {{self}, {0}, {false, false}, 0},
        {{OTHER, self}, {0}, {true, false}, 1},
        {{HIDDEN_SELF}, {0}, {true, false}, 0},
        {{HIDDEN_SELF, OTHER}, {0}, {true, false}, 1},
        {{0}, {0}, {true, false}, UNKNOWN},
        {{SERVER}, {0}, {false, false}, 0},
        {{SERVER, OTHER}, {0}, {false, false}, 1},
        {{HIDDEN_SERVER}, {0}, {false, true}, 0},
        {{0}, {0}, {false, true}, 0},
        {{SERVER, self}, {self}, {true, true}, 0},
        {{HIDDEN_SERVER}, {HIDDEN_SELF}, {true, false}, 0},
        {{HIDDEN_SERVER, HIDDEN_SELF, OTHER}, {HIDDEN_SELF, OTHER}, {true, true}, 1},
        {{SERVER}, {OTHER}, {false, true}, 1},
    };

    (void)state;
    fake_nvml.mps_server = SERVER;
    describe_machine();
    for (size_t c = 0; c < XB_COUNT(cases); c++) {
        memcpy(cards[0].processes, cases[c].processes, sizeof cases[c].processes);
        memcpy(cards[0].mps_clients, cases[c].clients, sizeof cases[c].clients);
        assert_reading(xb_nvml_condition(nvml, &gpus[0], cases[c].own).other_processes,
                       cases[c].expected);
        assert_reading(xb_nvml_state(nvml, &gpus[0], cases[c].own, true).other_processes,
                       cases[c].expected);
    }
}

static void processes_are_counted_however_many_they_are(void **state)
{
    (void)state;
    cards[0].more_processes = 1000;
    describe_machine();
    assert_reading(condition().other_processes, 1000);
}

static void a_mig_instance_has_its_own_processes_and_memory(void **state)
{
    (void)state;
    cards[0].in_mig_mode = true;
    cards[0].more_processes = 6;
    describe_machine();
    assert_reading(condition().other_processes, UNKNOWN);
    assert_reading(condition().free_bytes, UNKNOWN);
    fake_nvml.mig_instance.uuid = MIG_UUID;
    fake_nvml.mig_instance.more_processes = 1;
    fake_nvml.mig_instance.free_bytes = 5000;
    describe_machine();
    assert_reading(condition().other_processes, 1);
    assert_reading(condition().free_bytes, 5000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        NVML_TEST(what_is_not_supported_is_unknown),
        NVML_TEST(each_counter_of_pcie_and_memory_has_its_own_field),
        NVML_TEST(a_field_is_read_by_its_own_type_and_code),
        NVML_TEST(link_errors_up_to_hopper_are_summed_or_come_as_totals),
        NVML_TEST(what_blackwells_links_correct_is_not_uncorrectable),
        NVML_TEST(remapping_is_read_or_else_retirement),
        NVML_TEST(a_reset_is_needed_if_the_driver_advises_or_demands_one),
        NVML_TEST(the_fabrics_state_is_read_from_drivers_of_every_age),
        NVML_TEST(a_registered_gpu_has_its_cluster_and_clique_for_a_pod),
        NVML_TEST(neither_this_process_nor_an_mps_server_is_another_process),
        NVML_TEST(processes_are_counted_however_many_they_are),
        NVML_TEST(a_mig_instance_has_its_own_processes_and_memory),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
