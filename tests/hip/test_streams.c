/* Which hardware queue a stream gets, and whether a DMA engine or a kernel makes its copies. */
#include "fake.h"

static const uint64_t sizes[] = {4, 16 << 10, (16 << 10) + 4, 1 << 20, (1 << 20) + 4};

/* Makes the service stream and as many others as are promised a queue. None may share one. */
static int64_t count_own_queues(void)
{
    const struct xb_gpu *gpu = &opened.set.gpus[0];
    const int64_t promised = xb_vendor_hardware_queues(opened.vendor, gpu);
    rt_stream stream = NULL;

    for (int64_t s = 0; s <= promised; s++) {
        require(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking) == hipSuccess);
        assert_int_equal(*(const int *)stream, 1);
    }
    return promised;
}

/* Returns how many of the copies a kernel makes. Each of those must be declared, with a reason. */
static int count_kernel_copies(void)
{
    int count = 0;

    for (enum xb_copy_route route = XB_WITH_HOST; route <= XB_BETWEEN_GPUS; route++) {
        for (size_t s = 0; s < XB_COUNT(sizes); s++) {
            const struct xb_copy_method method =
                xb_vendor_copy_method(XB_CALL_STREAM, route, sizes[s]);
            const bool by_kernel = fake_copies_by_kernel(route, sizes[s], method.kind);

            assert_int_equal(method.copier != XB_BY_ENGINE, by_kernel);
            assert_int_equal(method.caveat != NULL, by_kernel);
            count += by_kernel;
        }
    }
    return count;
}

static void by_default_each_stream_has_a_queue_and_each_copy_an_engine(void **state)
{
    (void)state;
    fixture_open();
    assert_int_equal(count_own_queues(), 15);
    assert_int_equal(count_kernel_copies(), 0);
}

static void staging_takes_none_of_the_promised_queues(void **state)
{
    rt_stream stream = NULL;

    (void)state;
    fixture_open();
    assert_int_equal(xb_vendor_staging_stream(&stream, &opened.error), XB_OK);
    assert_int_equal(fake.stream_flags, hipStreamNonBlocking);
    assert_int_equal(count_own_queues(), 15);
}

static void the_users_own_values_are_kept(void **state)
{
    (void)state;
    setenv("GPU_MAX_HW_QUEUES", "6", 1);
    setenv("ROC_P2P_SDMA_SIZE", "16", 1);
    fixture_open();
    assert_int_equal(count_own_queues(), 5);
    assert_int_equal(count_kernel_copies(), 2);
}

static void a_runtime_that_had_started_keeps_its_defaults_in_every_session(void **state)
{
    int count = 0;

    (void)state;
    require(hipGetDeviceCount(&count) == hipSuccess);
    fixture_open();
    assert_int_equal(xb_vendor_close(opened.vendor, false, &opened.error), XB_OK);
    fixture_open();
    assert_int_equal(count_own_queues(), 3);
    assert_int_equal(count_kernel_copies(), 8);
}

/* This program's HSA has no calls that name an engine. */
static void an_old_rocm_is_said_to_copy_within_a_gpu_by_kernel(void **state)
{
    (void)state;
    fake.version = 60032831;
    fixture_open();
    assert_int_equal(count_kernel_copies(), XB_COUNT(sizes));
    assert_int_equal(xb_vendor_copy_method(XB_CALL_DIRECT, XB_WITHIN_GPU, 4).copier, XB_BY_KERNEL);
}

static void a_machine_without_an_amd_gpu_keeps_its_environment(void **state)
{
    int count = 0;

    (void)state;
    fake.has_no_device = true;
    setenv("ROC_P2P_SDMA_SIZE", "0", 1);
    assert_int_equal(xb_vendor_open(&(struct xb_gpu_options){0}, &opened.vendor, &opened.set,
                                    &count, &opened.notes, &opened.error),
                     XB_ERROR_UNAVAILABLE);
    assert_null(getenv("GPU_MAX_HW_QUEUES"));
    assert_non_null(getenv("ROC_P2P_SDMA_SIZE"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HIP_TEST(by_default_each_stream_has_a_queue_and_each_copy_an_engine),
        HIP_TEST(staging_takes_none_of_the_promised_queues),
        HIP_TEST(the_users_own_values_are_kept),
        HIP_TEST(a_runtime_that_had_started_keeps_its_defaults_in_every_session),
        HIP_TEST(an_old_rocm_is_said_to_copy_within_a_gpu_by_kernel),
        HIP_TEST(a_machine_without_an_amd_gpu_keeps_its_environment),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
