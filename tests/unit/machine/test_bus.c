/* PCIe links, xGMI links and missing GPUs, from a tree shaped like /sys. */
#include "fixture.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "machine/topology/pcie.h"

#define BUS "sys/devices/pci0000:00"
#define PORT BUS "/0000:00:01.0"
#define FIRST "0000:1b:00.0"
#define SECOND "0000:1c:00.0"
#define KFD "sys/class/kfd/kfd/topology/nodes"

static const unsigned H100 = 0x10de2330;
static const unsigned MI300X = 0x100274a1;

static void put_link(const struct fixture *fixture, const char *target, const char *path)
{
    assert_int_equal(symlink(target, xb_path("%s/%s", fixture->root.text, path).text), 0);
}

static void drop(const struct fixture *fixture, const char *path)
{
    assert_int_equal(unlink(xb_path("%s/%s", fixture->root.text, path).text), 0);
}

static void put_function(const struct fixture *fixture, const char *folder, unsigned id, int rate,
                         int lanes)
{
    put_file(fixture, xb_path("%s/vendor", folder).text, "0x%04x\n", id >> 16);
    put_file(fixture, xb_path("%s/device", folder).text, "0x%04x\n", id & 0xffff);
    put_file(fixture, xb_path("%s/class", folder).text, "%s\n",
             id == H100     ? "0x030200"
             : id == MI300X ? "0x120000"
                            : "0x060400");
    put_file(fixture, xb_path("%s/max_link_speed", folder).text, "%d.0 GT/s PCIe\n", rate);
    put_file(fixture, xb_path("%s/max_link_width", folder).text, "%d\n", lanes);
    put_file(fixture, xb_path("%s/current_link_speed", folder).text, "%d.0 GT/s PCIe\n", rate);
    put_file(fixture, xb_path("%s/current_link_width", folder).text, "%d\n", lanes);
    put_file(fixture, "sys/bus/pci/devices/.keep", "\n");
    put_link(fixture, xb_path("../../../../%s", folder).text,
             xb_path("sys/bus/pci/devices%s", strrchr(folder, '/')).text);
}

/* The back end offers FIRST, and then SECOND. */
static struct xb_machine *offering(struct fixture *fixture, const char *backend, int count)
{
    static struct xb_gpu_set set;

    put_nodes(fixture, &(struct stored_node){0, 0x1, 4, "10"}, 1);

    struct xb_machine *machine = discover_tree(fixture);

    set = (struct xb_gpu_set){.count = count,
                              .gpus = {{.pci_address = FIRST, .memory_beats = 4},
                                       {.pci_address = SECOND, .physical = 1, .memory_beats = 4}}};
    set.links[0][1].kind = XB_LINK_XGMI;
    xb_format(set.backend, sizeof set.backend, "%s", backend);
    xb_machine_add_gpus(machine, &set);
    xb_machine_find_missing_gpus(machine, backend, count > 0 ? NULL : "it does not start");
    return machine;
}

static void assert_pcie(struct xb_pcie pcie, int generation, int lanes)
{
    assert_int_equal(pcie.generation, generation);
    assert_int_equal(pcie.lanes, lanes);
}

static void the_narrowest_hop_may_be_above_a_switch(void **state)
{
    put_function(*state, PORT, 0x8086347a, 16, 16);
    put_function(*state, PORT "/0000:01:00.0", 0x1000c030, 32, 16);
    put_function(*state, PORT "/0000:01:00.0/0000:02:00.0", 0x1000c030, 32, 16);
    put_function(*state, PORT "/0000:01:00.0/0000:02:00.0/" FIRST, H100, 32, 16);

    const struct xb_gpu *gpu = offering(*state, "cuda", 1)->gpus.gpus;

    assert_int_equal(gpu->pcie_generation, 5);
    assert_pcie(gpu->upstream, 4, 16);
    assert_string_equal(gpu->uplink, "0000:00:01.0");
}

static void a_cards_own_bridges_are_passed_over(void **state)
{
    put_function(*state, PORT, 0x10221483, 32, 16);
    put_function(*state, PORT "/0000:01:00.0", 0x10021478, 32, 16);
    put_function(*state, PORT "/0000:01:00.0/0000:02:00.0", 0x10021479, 16, 16);
    put_function(*state, PORT "/0000:01:00.0/0000:02:00.0/" FIRST, MI300X, 16, 16);
    put_file(*state, PORT "/0000:01:00.0/current_link_width", "8\n");

    const struct xb_gpu *gpu = offering(*state, "hip", 1)->gpus.gpus;

    assert_pcie(gpu->upstream, 5, 16);
    assert_pcie(xb_pcie_negotiated(gpu), 5, 8);
}

static void a_virtual_machine_shows_no_way_up(void **state)
{
    put_function(*state, BUS "/" FIRST, H100, 32, 16);
    put_function(*state, PORT, 0x1b36000c, 16, 32);
    put_function(*state, PORT "/" SECOND, H100, 32, 16);

    const struct xb_gpu *gpus = offering(*state, "cuda", 2)->gpus.gpus;

    for (int g = 0; g < 2; g++) {
        assert_int_equal(gpus[g].pcie_generation, 5);
        assert_pcie(gpus[g].upstream, 0, 0);
        assert_string_equal(gpus[g].uplink, "");
        assert_pcie(xb_pcie_negotiated(&gpus[g]), 5, 16);
    }
}

static void xgmi_rates_and_partitions(void **state)
{
    put_function(*state, BUS "/" FIRST, MI300X, 32, 16);
    put_function(*state, BUS "/" SECOND, MI300X, 32, 16);
    put_file(*state, KFD "/0/properties", "cpu_cores_count 8\nsimd_count 0\n");
    put_file(*state, KFD "/1/properties", "simd_count 1216\nlocation_id %d\ndomain 0\n", 0x1b00);
    put_file(*state, KFD "/2/properties", "simd_count 1216\nlocation_id %d\ndomain 0\n", 0x1c00);
    put_file(*state, KFD "/1/io_links/0/properties", "type 2\nnode_to 0\nmax_bandwidth 32000\n");
    put_file(*state, KFD "/1/io_links/1/properties", "type 11\nnode_to 2\nmax_bandwidth 64000\n");
    put_file(*state, KFD "/2/io_links/0/properties", "type 11\nnode_to 0\n");
    put_file(*state, BUS "/" FIRST "/current_compute_partition", "SPX\n");

    const struct xb_gpu_set *set = &offering(*state, "hip", 2)->gpus;

    assert_true(set->links[0][1].gb_per_s == 64);
    assert_false(set->gpus[0].bypasses_pcie);
    assert_true(set->gpus[1].bypasses_pcie);
    put_file(*state, BUS "/" SECOND "/current_compute_partition", "CPX\n");
    set = &offering(*state, "hip", 2)->gpus;
    assert_true(set->links[0][1].gb_per_s == 0);
    assert_int_equal(set->gpus[0].memory_beats, 4);
    assert_int_equal(set->gpus[1].memory_beats, 0);
}

static int count_missing(struct fixture *fixture, const char *backend)
{
    return offering(fixture, backend, 1)->missing_gpu_count;
}

static void assert_file_hides(struct fixture *fixture, const char *path, const char *content)
{
    assert_int_equal(count_missing(fixture, "cuda"), 1);
    put_file(fixture, path, "%s\n", content);
    assert_int_equal(count_missing(fixture, "cuda"), 0);
    drop(fixture, path);
}

static void a_card_left_to_another_rank_is_not_missing(void **state)
{
    put_function(*state, BUS "/" FIRST, H100, 32, 16);
    put_function(*state, BUS "/" SECOND, H100, 32, 16);

    struct xb_machine *machine = offering(*state, "cuda", 1);

    assert_int_equal(machine->missing_gpu_count, 1);
    machine->missing_gpu_count = 0;
    memcpy(machine->gpus.other_ranks_gpus[machine->gpus.other_ranks_gpu_count++], SECOND,
           sizeof SECOND);
    xb_machine_find_missing_gpus(machine, "cuda", NULL);
    assert_int_equal(machine->missing_gpu_count, 0);
}

static void a_card_without_a_driver_is_missing_unless_it_is_set_aside(void **state)
{
    put_function(*state, BUS "/" FIRST, H100, 32, 16);
    put_function(*state, BUS "/" SECOND, H100, 32, 16);
    assert_string_equal(offering(*state, "cuda", 1)->missing_gpus[0].pci_address, SECOND);
    assert_int_equal(offering(*state, "cuda", 2)->missing_gpu_count, 0);
    assert_int_equal(offering(*state, "cuda", 0)->missing_gpu_count, 2);
    assert_int_equal(count_missing(*state, "hip") + count_missing(*state, "sim"), 0);
    assert_file_hides(*state, ".dockerenv", "");
    assert_file_hides(*state, BUS "/" SECOND "/driver_override", "vfio-pci");
    assert_file_hides(*state, BUS "/" SECOND "/sriov_numvfs", "4");
    assert_file_hides(*state, BUS "/" SECOND "/physfn", "");
    setenv("NVIDIA_VISIBLE_DEVICES", "0", 1);
    assert_int_equal(count_missing(*state, "cuda"), 0);
    setenv("NVIDIA_VISIBLE_DEVICES", "all", 1);
    put_file(*state, BUS "/" SECOND "/class", "0x030000\n");
    assert_int_equal(count_missing(*state, "cuda"), 1);
    unsetenv("NVIDIA_VISIBLE_DEVICES");
    put_file(*state, BUS "/" SECOND "/device", "0x128b\n");
    assert_int_equal(count_missing(*state, "cuda"), 0);
}

static void a_card_with_a_driver_is_missing_only_if_its_device_file_opens(void **state)
{
    const char *information = "proc/driver/nvidia/gpus/" SECOND "/information";

    put_function(*state, BUS "/" SECOND, H100, 32, 16);
    put_link(*state, "../drivers/nvidia", BUS "/" SECOND "/driver");
    put_file(*state, information, "Device Minor: \t 1\nGPU Excluded:\t No\n");
    put_file(*state, "dev/nvidiactl", "\n");
    assert_int_equal(count_missing(*state, "cuda"), 0);
    put_file(*state, "dev/nvidia1", "\n");
    assert_contains(offering(*state, "cuda", 0)->missing_gpus[0].reason, "it does not start");
    assert_file_hides(*state, "proc/driver/nvidia/capabilities/gpu0/mig/gi1", "");
    assert_file_hides(*state, information, "Device Minor: \t 1\nGPU Excluded:\t Yes");
    put_file(*state, information, "Device Minor: \t 1\n");
    drop(*state, BUS "/" SECOND "/driver");
    put_link(*state, "../drivers/vfio-pci", BUS "/" SECOND "/driver");
    assert_int_equal(count_missing(*state, "cuda"), 0);
}

static void an_amd_card_needs_its_render_node(void **state)
{
    put_function(*state, BUS "/" SECOND, MI300X, 32, 16);
    put_link(*state, "../drivers/amdgpu", BUS "/" SECOND "/driver");
    put_file(*state, BUS "/" SECOND "/drm/renderD129/dev", "226:129\n");
    put_file(*state, "dev/kfd", "\n");
    assert_int_equal(count_missing(*state, "hip"), 0);
    put_file(*state, "dev/dri/renderD129", "\n");
    assert_int_equal(count_missing(*state, "hip"), 1);
}

int main(void)
{
    static const char *const hiders[] = {"CUDA_VISIBLE_DEVICES",    "NVIDIA_VISIBLE_DEVICES",
                                         "CUDA_MPS_PIPE_DIRECTORY", "HIP_VISIBLE_DEVICES",
                                         "ROCR_VISIBLE_DEVICES",    "GPU_DEVICE_ORDINAL",
                                         "AMD_VISIBLE_DEVICES",     "container",
                                         "KUBERNETES_SERVICE_HOST"};
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_narrowest_hop_may_be_above_a_switch),
        FIXTURE_TEST(a_cards_own_bridges_are_passed_over),
        FIXTURE_TEST(a_virtual_machine_shows_no_way_up),
        FIXTURE_TEST(xgmi_rates_and_partitions),
        FIXTURE_TEST(a_card_left_to_another_rank_is_not_missing),
        FIXTURE_TEST(a_card_without_a_driver_is_missing_unless_it_is_set_aside),
        FIXTURE_TEST(a_card_with_a_driver_is_missing_only_if_its_device_file_opens),
        FIXTURE_TEST(an_amd_card_needs_its_render_node),
    };

    for (size_t h = 0; h < XB_COUNT(hiders); h++)
        unsetenv(hiders[h]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
