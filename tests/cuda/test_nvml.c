/* The CUDA plug-in's use of NVML, against an imitation. It needs no toolkit and no GPU. */
#include "unit.h"

#include "fake_nvml.h"
#include "plugins/gpu/cuda/nvml.h"

static const struct xb_gpu first = {.pci_address = "0000:10:00.0", .physical = 0};
static const struct xb_gpu second = {.pci_address = "0000:11:00.0", .physical = 1};

static struct xb_nvml *open_with_links(unsigned of_first, unsigned of_second)
{
    fake_nvml = (struct fake_nvml){
        .starts = true,
        .gpus = {{first.pci_address, of_first}, {second.pci_address, of_second}},
    };

    struct xb_nvml *nvml = xb_nvml_open();

    require(nvml);
    return nvml;
}

static void assert_second_is_unknown(struct xb_nvml *nvml)
{
    struct xb_gpu gpu = second;
    char driver[] = "as it was";

    xb_nvml_driver_version(nvml, driver, sizeof driver);
    assert_string_equal(driver, "as it was");
    xb_nvml_describe(nvml, &gpu);
    assert_int_equal(gpu.pcie_lanes, 0);
    assert_int_equal(xb_nvml_link(nvml, &first, &second).kind, XB_LINK_UNKNOWN);
    assert_int_equal(xb_nvml_link(nvml, &second, &first).kind, XB_LINK_UNKNOWN);
    assert_int_equal(xb_nvml_state(nvml, &second, true).clock_mhz, 0);
}

static void without_nvml_every_call_answers_that_it_does_not_know(void **state)
{
    (void)state;
    fake_nvml.starts = false;
    assert_null(xb_nvml_open());
    assert_second_is_unknown(NULL);
    xb_nvml_close(NULL);
}

static void a_failed_look_up_costs_only_that_gpus_facts(void **state)
{
    struct xb_nvml *nvml = open_with_links(18, 18);
    struct xb_gpu gpu = first;

    (void)state;
    fake_nvml.gpus[1].address = NULL;
    assert_second_is_unknown(nvml);
    xb_nvml_describe(nvml, &gpu);
    assert_int_equal(gpu.pcie_generation, 5);
    assert_int_equal(gpu.pcie_lanes, 16);
    xb_nvml_close(nvml);
}

static void a_pairs_peak_is_that_of_the_links_present(void **state)
{
    static const struct {
        unsigned of_first, of_second, count;
        double gb_per_s;
    } cases[] = {{18, 18, 18, 450}, {12, 12, 12, 300}, {18, 12, 12, 300}, {18, 0, 0, 0}};

    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct xb_nvml *nvml = open_with_links(cases[i].of_first, cases[i].of_second);
        const struct xb_link link = xb_nvml_link(nvml, &first, &second);

        assert_int_equal(link.kind, cases[i].count > 0 ? XB_LINK_NVLINK : XB_LINK_PCIE);
        assert_int_equal(link.count, cases[i].count);
        assert_near(link.gb_per_s, cases[i].gb_per_s, 0);
        xb_nvml_close(nvml);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_nvml_every_call_answers_that_it_does_not_know),
        cmocka_unit_test(a_failed_look_up_costs_only_that_gpus_facts),
        cmocka_unit_test(a_pairs_peak_is_that_of_the_links_present),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
