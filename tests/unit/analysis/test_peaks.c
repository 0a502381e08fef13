#include "analysis/health/judge.h"
#include "analysis/health/standards.h"
#include "machine/peaks.h"
#include "unit.h"

static const double GEN5_X16 = 63.015;
static const double HBM3 = 3352.32;

/* Three H100s. The first two have NVLink between them, and the third only PCIe. */
static int make_machine(void **state)
{
    struct xb_machine *machine = calloc(1, sizeof *machine);

    require(machine);
    machine->node_count = 1;
    machine->gpus.count = 3;
    for (int g = 0; g < 3; g++) {
        machine->gpus.gpus[g] = (struct xb_gpu){.physical = g,
                                                .memory_clock_khz = 2619000,
                                                .memory_beats = 2,
                                                .memory_bus_bits = 5120,
                                                .pcie_generation = 5,
                                                .pcie_lanes = 16};
        for (int peer = 0; peer < 3; peer++)
            machine->gpus.links[g][peer].kind = g == peer ? XB_LINK_SELF : XB_LINK_PCIE;
    }
    machine->gpus.links[0][1] = machine->gpus.links[1][0] =
        (struct xb_link){XB_LINK_NVLINK, 1, 18, 450, true};
    *state = machine;
    return 0;
}

static int free_machine(void **state)
{
    free(*state);
    return 0;
}

/* Each endpoint is a GPU's digit, or 'h' for the host. */
static struct xb_transfer transfer_of(const char *from, enum xb_executor_kind kind, int index,
                                      const char *to)
{
    struct xb_transfer transfer = {
        .op = XB_OP_STREAM, .executor = {kind, index, XB_NO_SUB_INDEX}, .bytes = 256 << 20};
    const struct xb_memory host = {XB_MEMORY_PINNED, 0};

    for (; *from; from++)
        transfer.sources[transfer.source_count++] =
            *from == 'h' ? host : (struct xb_memory){XB_MEMORY_DEVICE, *from - '0'};
    for (; *to; to++)
        transfer.destinations[transfer.destination_count++] =
            *to == 'h' ? host : (struct xb_memory){XB_MEMORY_DEVICE, *to - '0'};
    return transfer;
}

static double peak_of(const struct xb_machine *machine, const char *from,
                      enum xb_executor_kind kind, int index, const char *to)
{
    const struct xb_transfer transfer = transfer_of(from, kind, index, to);

    return xb_transfer_peak(machine, &transfer);
}

static void pcie_has_the_standards_rates(void **state)
{
    static const double x16[] = {4, 8, 15.754, 31.508, 63.015, 121};

    (void)state;
    for (int generation = 1; generation <= 6; generation++)
        for (int lanes = 1; lanes <= 16; lanes *= 2)
            assert_near(xb_pcie_peak((struct xb_pcie){generation, lanes}),
                        x16[generation - 1] * lanes / 16, 0.001);
    assert_true(isnan(xb_pcie_peak((struct xb_pcie){0, 16})));
    assert_true(isnan(xb_pcie_peak((struct xb_pcie){99, 16})));
    assert_true(isnan(xb_pcie_peak((struct xb_pcie){5, 0})));
}

static void the_narrowest_hop_binds(void **state)
{
    struct xb_gpu_set *gpus = &((struct xb_machine *)*state)->gpus;

    assert_near(xb_host_link_peak(&gpus->gpus[2]), GEN5_X16, 0.001);
    gpus->gpus[2].upstream = (struct xb_pcie){6, 16};
    assert_near(xb_host_link_peak(&gpus->gpus[2]), GEN5_X16, 0.001);
    gpus->gpus[2].upstream = (struct xb_pcie){4, 8};
    assert_near(xb_host_link_peak(&gpus->gpus[2]), 15.754, 0.001);
    assert_near(xb_peer_peak(gpus, 0, 2), 15.754, 0.001);
    assert_near(xb_peer_peak(gpus, 0, 1), 450, 0);
}

static void a_transfer_is_bound_by_its_slowest_component(void **state)
{
    const struct xb_machine *machine = *state;

    assert_near(xb_gpu_memory_peak(&machine->gpus.gpus[0]), HBM3, 0.001);
    assert_near(peak_of(machine, "0", XB_EXECUTOR_GPU, 0, ""), HBM3, 0.001);
    assert_near(peak_of(machine, "0", XB_EXECUTOR_GPU, 0, "0"), HBM3 / 2, 0.001);
    assert_near(peak_of(machine, "00", XB_EXECUTOR_GPU, 0, "0"), HBM3 / 3, 0.001);
    assert_near(peak_of(machine, "h", XB_EXECUTOR_DMA, 0, "0"), GEN5_X16, 0.001);
    assert_near(peak_of(machine, "h", XB_EXECUTOR_GPU, 0, "h"), GEN5_X16, 0.001);
    assert_near(peak_of(machine, "hh", XB_EXECUTOR_GPU, 0, "0"), GEN5_X16 / 2, 0.001);
    assert_near(peak_of(machine, "0", XB_EXECUTOR_GPU, 0, "11"), 225, 0.001);
    assert_near(peak_of(machine, "0", XB_EXECUTOR_GPU, 0, "12"), GEN5_X16, 0.001);
    assert_near(peak_of(machine, "0", XB_EXECUTOR_DMA, 2, "1"), 450, 0.001);
}

static void what_is_not_known_has_no_peak(void **state)
{
    struct xb_machine *machine = *state;

    assert_true(isnan(peak_of(NULL, "0", XB_EXECUTOR_GPU, 0, "0")));
    assert_true(isnan(peak_of(machine, "h", XB_EXECUTOR_CPU, 0, "h")));
    assert_true(isnan(peak_of(machine, "7", XB_EXECUTOR_GPU, 0, "0")));
    machine->gpus.gpus[0].memory_clock_khz = 0;
    assert_true(isnan(peak_of(machine, "0", XB_EXECUTOR_GPU, 0, "0")));
    assert_near(peak_of(machine, "0", XB_EXECUTOR_GPU, 0, "1"), 450, 0);
    machine->gpus.links[0][1].gb_per_s = 0;
    assert_true(isnan(peak_of(machine, "0", XB_EXECUTOR_GPU, 0, "1")));
    machine->gpus.gpus[1].bypasses_pcie = true;
    assert_true(isnan(peak_of(machine, "h", XB_EXECUTOR_DMA, 1, "1")));
    machine->gpus.gpus[2].pcie_lanes = 0;
    machine->gpus.gpus[2].upstream = (struct xb_pcie){5, 16};
    assert_true(isnan(xb_host_link_peak(&machine->gpus.gpus[2])));
    assert_true(isnan(xb_peer_peak(&machine->gpus, 0, 2)));
}

struct judged_path {
    enum xb_path_kind kind;
    double peak;
    xb_health verdict;
};

/* Judges a transfer that ran alone at the given rate, under the default settings. */
static struct judged_path judge(struct xb_machine *machine, struct xb_transfer transfer,
                                double gb_per_s)
{
    struct xb_transfer_result row = {.transfer = transfer};
    struct xb_test_result test = {
        .name = "copy", .outcome = XB_OUTCOME_OK, .transfers = &row, .transfer_count = 1};
    const struct xb_result result = {.machine = machine, .tests = &test, .test_count = 1};
    struct xb_arena arena = {0};
    struct xb_measured_paths paths;
    xb_settings *settings = NULL;
    xb_error error;

    require(xb_settings_create(&settings, &error) == XB_OK);
    require(xb_measured_paths_find(&result, &arena, &paths) && paths.count == 1);
    paths.items->found.gb_per_s = gb_per_s;
    xb_judge_paths(&paths, settings, true, &arena);

    const struct xb_standard standard = xb_standard_of(&paths, paths.items, &settings->expect);
    const struct judged_path path = {paths.items->kind,
                                     standard.basis == XB_BASIS_PEAK ? standard.gb_per_s : NAN,
                                     paths.items->found.verdict};

    xb_settings_destroy(settings);
    xb_arena_free(&arena);
    return path;
}

static void peaks_and_paths_follow_from_the_classes(void **state)
{
    for (enum xb_executor_kind e = 0; e < XB_EXECUTOR_KINDS; e++) {
        for (enum xb_memory_kind m = 0; m < XB_MEMORY_KINDS; m++) {
            const bool on_gpu = xb_executor_on(e, XB_DEVICE_GPU);
            struct xb_transfer copy = transfer_of("0", e, 0, "0");
            enum xb_path_kind kind = XB_OTHER_PATH;

            copy.sources[0].kind = copy.destinations[0].kind = m;
            if (on_gpu && xb_memory_on_gpu(m))
                kind = XB_GPU_MEMORY;
            if (xb_executor_has(e, XB_CAP_THREADS) && xb_memory_on_host(m))
                kind = XB_HOST_MEMORY;

            const struct judged_path path = judge(*state, copy, NAN);

            assert_int_equal(path.kind, kind);
            if (on_gpu && xb_memory_stays_on_gpu(m))
                assert_near(path.peak, HBM3 / 2, 0.001);
            else
                assert_true(isnan(path.peak));
            if (!on_gpu && !xb_executor_on(e, XB_DEVICE_NODE))
                assert_true(isnan(xb_transfer_peak(*state, &copy)));
        }
    }
}

static xb_health verdict_of_upload(struct xb_machine *machine, double gb_per_s)
{
    return judge(machine, transfer_of("h", XB_EXECUTOR_DMA, 0, "0"), gb_per_s).verdict;
}

static void bare_metal_warns_at_half_its_lanes_and_fails_at_a_quarter(void **state)
{
    struct xb_machine *machine = *state;

    machine->server.is_virtual = xb_reading_of(false);
    machine->gpus.gpus[0].upstream = (struct xb_pcie){5, 16};
    assert_int_equal(verdict_of_upload(machine, 55), XB_HEALTH_PASS);
    assert_int_equal(verdict_of_upload(machine, 40), XB_HEALTH_PASS);
    assert_int_equal(verdict_of_upload(machine, 30), XB_HEALTH_WARN);
    assert_int_equal(verdict_of_upload(machine, 13), XB_HEALTH_FAIL);
}

static void rates_of_healthy_virtual_machines_pass(void **state)
{
    struct xb_machine *machine = *state;

    machine->server.is_virtual = xb_reading_of(true);
    assert_int_equal(verdict_of_upload(machine, 55), XB_HEALTH_PASS);
    assert_int_equal(verdict_of_upload(machine, 30), XB_HEALTH_PASS);
    /* A hidden hop of PCIe 3 may be there by design. */
    assert_int_equal(verdict_of_upload(machine, 13), XB_HEALTH_WARN);
    assert_int_equal(verdict_of_upload(machine, 5), XB_HEALTH_FAIL);
}

#define ON_MACHINE(test) cmocka_unit_test_setup_teardown(test, make_machine, free_machine)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pcie_has_the_standards_rates),
        ON_MACHINE(the_narrowest_hop_binds),
        ON_MACHINE(a_transfer_is_bound_by_its_slowest_component),
        ON_MACHINE(what_is_not_known_has_no_peak),
        ON_MACHINE(peaks_and_paths_follow_from_the_classes),
        ON_MACHINE(bare_metal_warns_at_half_its_lanes_and_fails_at_a_quarter),
        ON_MACHINE(rates_of_healthy_virtual_machines_pass),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
