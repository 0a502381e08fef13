#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fake.h"
#include "plugins/gpu/kernels/kernels.h"

static void each_gpu_is_described_by_the_agent_at_its_address(void **state)
{
    const struct xb_gpu *gpus = opened.set.gpus;

    (void)state;
    fake.gpus[1].dies = 6;
    fixture_open();
    assert_string_equal(opened.set.runtime, "6.2.41134");
    assert_string_equal(opened.set.driver, "for HIP 6.3.42134");
    assert_string_equal(gpus[0].name, "Instinct");
    assert_string_equal(gpus[0].architecture, "gfx942");
    assert_string_equal(gpus[0].pci_address, "fa5e:1b:00.0");
    assert_int_equal(gpus[0].compute_units, 304);
    assert_int_equal(gpus[0].memory_beats, 4);
    assert_int_equal(gpus[2].memory_beats, 0);
    assert_int_equal(gpus[0].warp_threads, 64);
    assert_int_equal(gpus[0].xcc_count, 8);
    assert_int_equal(gpus[0].dma_engines, 16);
    assert_int_equal(gpus[0].cache_bytes, 256 << 20);
    assert_true(gpus[0].host_accessible);
    assert_int_equal(gpus[1].xcc_count, 6);
    assert_string_equal(gpus[2].name, "gfx1100");
    assert_string_equal(gpus[2].pci_address, "fa5e:c3:1f.0");
    assert_int_equal(gpus[2].warp_threads, 32);
    assert_int_equal(gpus[2].dma_engines, 2);
    assert_int_equal(gpus[2].cache_bytes, 96 << 20);
    assert_false(gpus[2].host_accessible);
    assert_int_equal(opened.set.features, XB_FEATURE_CU_MASK | XB_FEATURE_XCC | XB_FEATURE_HSA_DMA);
    assert_int_equal(opened.notes.count, 0);
}

static void an_infinity_cache_counts_even_if_the_driver_lists_none(void **state)
{
    (void)state;
    fake.gpus[0].l3_bytes = 0;
    fake.gpus[1].l3_bytes = 0;
    fake.gpus[1].architecture = "gfx90a";
    fake.gpus[2].l3_bytes = 80 << 20;
    fixture_open();
    assert_int_equal(opened.set.gpus[0].cache_bytes, 256 << 20);
    assert_int_equal(opened.set.gpus[1].cache_bytes, 4 << 20);
    assert_int_equal(opened.set.gpus[2].cache_bytes, 80 << 20);
}

static void a_partition_has_its_cards_address(void **state)
{
    (void)state;
    fake.gpus[0].location = 0x1b05;
    fixture_open();
    assert_string_equal(opened.set.gpus[0].pci_address, "fa5e:1b:00.0");
    assert_int_equal(opened.set.gpus[0].dma_engines, 16);
}

static void what_hsa_cannot_say_is_not_known(void **state)
{
    (void)state;
    fake.gpus[0].dies = 0;
    fake.gpus[1].hidden_from_hsa = true;
    fixture_open();
    for (int g = 0; g < 2; g++) {
        assert_int_equal(opened.set.gpus[g].xcc_count, 0);
        assert_int_equal(opened.set.gpus[g].dma_engines, 0);
    }
    assert_int_equal(opened.set.features, XB_FEATURE_CU_MASK | XB_FEATURE_HSA_DMA);
    assert_int_equal(opened.notes.count, 1);
    assert_true(fixture_noted("HSA lists no GPU at fa5e:3d:00.0"));
}

static void links_have_their_kind_and_hops(void **state)
{
    static const struct {
        uint32_t type, hops;
        enum xb_link_kind kind;
    } cases[] = {{4, 1, XB_LINK_XGMI},
                 {4, 3, XB_LINK_XGMI},
                 {2, 2, XB_LINK_PCIE},
                 {1, 1, XB_LINK_UNKNOWN},
                 {4, 0, XB_LINK_UNKNOWN}};

    (void)state;
    fixture_open();
    for (size_t c = 0; c < XB_COUNT(cases); c++) {
        fake.link_type = cases[c].type;
        fake.link_hops = cases[c].hops;

        const struct xb_link link =
            xb_vendor_link(opened.vendor, &opened.set.gpus[0], &opened.set.gpus[1]);

        assert_int_equal(link.kind, cases[c].kind);
        assert_int_equal(link.hops, cases[c].hops);
    }
}

static void each_kind_of_memory_has_its_call_and_flags(void **state)
{
    static const struct {
        const char *letters; /* the kind asked for, and the kind given */
        const char *call;
        unsigned flags;
    } cases[] = {
        {"CC", "hipHostMalloc", 0x20000003},
        {"PP", "hipHostMalloc", 0x20000003},
        {"BB", "hipHostMalloc", 0x60000003},
        {"DD", "hipHostMalloc", 0xa0000003},
        {"GG", "hipMalloc", 0},
        {"FF", "hipExtMallocWithFlags", 1},
        {"MM", "hipMallocManaged", 1},
#ifdef hipHostMallocUncached
        {"KK", "hipHostMalloc", 0x30000003},
#else
        {"KB", "hipHostMalloc", 0x60000003},
#endif
#ifdef hipDeviceMallocUncached
        {"XX", "hipExtMallocWithFlags", 3},
#else
        {"XF", "hipExtMallocWithFlags", 1},
#endif
    };

    (void)state;
    for (size_t c = 0; c < XB_COUNT(cases); c++) {
        enum xb_memory_kind kind = XB_MEMORY_KINDS;
        void *data = NULL;

        require(xb_memory_kind_from_letter(cases[c].letters[0], &kind));
        assert_int_equal(xb_memory_class(xb_vendor_nearest_kind(kind))->letter,
                         cases[c].letters[1]);
        require(xb_vendor_allocate(kind, 64, &data, &opened.error) == XB_OK);
        assert_string_equal(fake_block_at(data)->call, cases[c].call);
        assert_int_equal(fake_block_at(data)->flags, cases[c].flags);
        xb_vendor_free(kind, data);
        assert_null(fake_block_at(data));
    }
}

static void a_container_that_forbids_numa_calls_still_gets_host_memory(void **state)
{
    void *data = NULL;

    (void)state;
    fake.forbids_numa_calls = true;
    require(xb_vendor_allocate(XB_MEMORY_PINNED_COHERENT, 64, &data, &opened.error) == XB_OK);
    assert_int_equal(fake_block_at(data)->flags, 0x40000003);
}

static void only_a_lack_of_fine_grain_gets_its_hint(void **state)
{
    xb_error *error = &opened.error;
    void *data = NULL;

    (void)state;
    assert_int_equal(xb_vendor_allocate(XB_MEMORY_DEVICE_FINE, 65, &data, error), XB_ERROR_MEMORY);
    assert_string_equal(error->hint, "");
    fake.no_fine_grain = true;
    assert_int_equal(xb_vendor_allocate(XB_MEMORY_DEVICE_FINE, 4, &data, error), XB_ERROR_MEMORY);
    assert_contains(error->hint, "HSA_FORCE_FINE_GRAIN_PCIE=1");
}

static void a_build_for_another_gpu_is_no_fault_of_the_gpu(void **state)
{
    static const hipError_t codes[] = {hipErrorNoBinaryForGpu, hipErrorInvalidDeviceFunction,
                                       hipErrorInvalidKernelFile, hipErrorInvalidImage};

    (void)state;
    for (size_t c = 0; c < XB_COUNT(codes); c++) {
        xb_rt_status(codes[c], "launching a kernel", &opened.error);
        assert_int_equal(opened.error.lack, XB_LACK_DRIVER);
        assert_contains(opened.error.hint, "XB_HIP_ARCHITECTURES");
    }
    xb_rt_status(hipErrorIllegalAddress, "launching a kernel", &opened.error);
    assert_int_equal(opened.error.lack, XB_LACK_OTHER);
}

static xb_status make_stream(int gpu, struct xb_tuning tuning)
{
    rt_stream stream = NULL;

    return xb_vendor_kernel_stream(&opened.set.gpus[gpu], &tuning, &stream, &opened.error);
}

static xb_status make_masked_stream(int gpu, int64_t *units, size_t count)
{
    return make_stream(gpu, (struct xb_tuning){.clock_khz = 100000, .cu_mask = {units, count}});
}

static void a_mask_applies_on_every_die(void **state)
{
    const uint32_t on_eight[10] = {0x00ff00ff, 0x0000ff00, [9] = 0x0000ff00};
    const uint32_t on_six[8] = {0xc0000000, 0x0000000f};
    const uint32_t on_one[2] = {0x00000008, 0x00008000};

    (void)state;
    fake.gpus[1].dies = 6;
    fake.gpus[1].units = 228;
    fixture_open();
    assert_int_equal(make_masked_stream(0, NULL, 0), XB_OK);
    assert_int_equal(fake.stream_flags, hipStreamNonBlocking);
    assert_int_equal(fake.mask_words, 0);
    assert_int_equal(make_masked_stream(0, (int64_t[]){0, 2, 5, 37}, 4), XB_OK);
    assert_int_equal(fake.mask_words, 10);
    assert_memory_equal(fake.mask, on_eight, sizeof on_eight);
    assert_int_equal(make_masked_stream(1, (int64_t[]){5}, 1), XB_OK);
    assert_int_equal(fake.mask_words, 8);
    assert_memory_equal(fake.mask, on_six, sizeof on_six);
    assert_int_equal(make_masked_stream(2, (int64_t[]){47, 3}, 2), XB_OK);
    assert_int_equal(fake.mask_words, 2);
    assert_memory_equal(fake.mask, on_one, sizeof on_one);
    assert_int_equal(make_masked_stream(0, (int64_t[]){0, 38}, 2), XB_ERROR_UNAVAILABLE);
    assert_contains(opened.error.message, "compute unit 38, but the GPU has 38 on each XCC");
}

static void a_clock_of_unknown_rate_is_refused_until_it_is_given(void **state)
{
    const struct xb_tuning given = {.clock_khz = 50000};

    (void)state;
    fixture_open();
    assert_int_equal(make_stream(2, (struct xb_tuning){.clock_khz = XB_AUTO}),
                     XB_ERROR_UNAVAILABLE);
    assert_contains(opened.error.message, "gfx1100");
    assert_contains(opened.error.hint, "TB_WALLCLOCK_RATE");
    assert_int_equal(make_stream(2, given), XB_OK);
    assert_near(xb_vendor_tick_ns(&opened.set.gpus[2], &given), 20, 0);
}

static void the_table_of_rates_serves_only_where_hip_cannot_be_asked(void **state)
{
    const bool can_ask = HIP_VERSION >= 50300000;
    const struct xb_gpu *gpu = &opened.set.gpus[0];

    (void)state;
    fake.gpus[0].architecture = "gfx90a:xnack-";
    fake.gpus[0].clock_khz = 200000;
    fixture_open();
    assert_near(xb_vendor_tick_ns(gpu, &(struct xb_tuning){.clock_khz = XB_AUTO}), can_ask ? 5 : 40,
                0);
    assert_near(xb_vendor_tick_ns(gpu, &(struct xb_tuning){.clock_khz = 50000}), can_ask ? 5 : 20,
                0);
    assert_int_equal(fixture_noted("the usual 25 MHz of gfx90a"), !can_ask);
}

static void a_block_reserves_enough_to_keep_its_unit(void **state)
{
    struct xb_gpu gpu = {.warp_threads = 64,
                         .shared_bytes_per_block = 65536 - XB_STREAM_OWN_SHARED_BYTES};

    (void)state;
    assert_int_equal(xb_vendor_reserved_shared_bytes(&gpu), 32769);
    gpu.warp_threads = 32;
    assert_int_equal(xb_vendor_reserved_shared_bytes(&gpu), gpu.shared_bytes_per_block);
}

static void only_a_gpu_that_cpus_can_reach_is_flushed(void **state)
{
    (void)state;
    fixture_open();
    xb_vendor_flush_host_stores(opened.vendor, &opened.set.gpus[1]);
    xb_vendor_flush_host_stores(opened.vendor, &opened.set.gpus[2]);
    for (int g = 0; g < FAKE_GPUS; g++)
        assert_int_equal(fake.gpus[g].flush_register, g == 1);
}

static const char *explanation(hipError_t code, const char *device_file)
{
    assert_int_equal(xb_hip_explain_no_gpu(code, device_file, &opened.error), XB_ERROR_UNAVAILABLE);
    assert_null(strcasestr(opened.error.message, "error"));
    assert_null(strcasestr(opened.error.message, "fail"));
    return opened.error.message;
}

static void having_no_device_is_explained(void **state)
{
    char device_file[] = "/tmp/xferbench-kfd-XXXXXX";
    const int file = mkstemp(device_file);
    const bool is_root = geteuid() == 0;

    (void)state;
    require(file >= 0);
    assert_string_equal(explanation(hipErrorNoDevice, device_file), "no device");
    assert_contains(explanation(hipErrorInvalidDevice, device_file),
                    "does not start (its code is 101)");
    setenv("HIP_VISIBLE_DEVICES", "", 1);
    setenv("ROCR_VISIBLE_DEVICES", "9", 1);
    assert_string_equal(explanation(hipSuccess, device_file),
                        "no device, with ROCR_VISIBLE_DEVICES=\"9\" and HIP_VISIBLE_DEVICES=\"\"");
    require(fchmod(file, 0400) == 0);
    /* Root may open anything, and in some containers cannot become anyone else. */
    if (!is_root || seteuid(65534) == 0)
        assert_contains(explanation(hipErrorNoDevice, device_file),
                        "no permission to use /tmp/xferbench-kfd");
    require(!is_root || seteuid(0) == 0);
    close(file);
    remove(device_file);
    assert_contains(explanation(hipErrorNoDevice, device_file), "is absent");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HIP_TEST(each_gpu_is_described_by_the_agent_at_its_address),
        HIP_TEST(an_infinity_cache_counts_even_if_the_driver_lists_none),
        HIP_TEST(a_partition_has_its_cards_address),
        HIP_TEST(what_hsa_cannot_say_is_not_known),
        HIP_TEST(links_have_their_kind_and_hops),
        HIP_TEST(each_kind_of_memory_has_its_call_and_flags),
        HIP_TEST(a_container_that_forbids_numa_calls_still_gets_host_memory),
        HIP_TEST(only_a_lack_of_fine_grain_gets_its_hint),
        HIP_TEST(a_build_for_another_gpu_is_no_fault_of_the_gpu),
        HIP_TEST(a_mask_applies_on_every_die),
        HIP_TEST(a_clock_of_unknown_rate_is_refused_until_it_is_given),
        HIP_TEST(the_table_of_rates_serves_only_where_hip_cannot_be_asked),
        HIP_TEST(a_block_reserves_enough_to_keep_its_unit),
        HIP_TEST(only_a_gpu_that_cpus_can_reach_is_flushed),
        HIP_TEST(having_no_device_is_explained),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
