/* What each of the CUDA runtime's failures is put down to. It needs the toolkit, but no GPU. */
#include "unit.h"

#include "plugins/gpu/cuda/no_gpu.h"

struct row {
    int code;
    xb_status status;
    xb_lack lack;
};

static void assert_error(xb_status status, const xb_error *error, struct row row)
{
    if (status != row.status || error->status != row.status || error->lack != row.lack)
        fail_msg("code %d gives status %d and lack %d", row.code, (int)status, (int)error->lack);
}

static void a_failed_call_says_whether_the_gpu_is_at_fault(void **state)
{
    static const struct row rows[] = {
        {2, XB_ERROR_MEMORY, XB_LACK_OTHER},      {46, XB_ERROR_DEVICE, XB_LACK_FREE_GPU},
        {808, XB_ERROR_DEVICE, XB_LACK_FREE_GPU}, {209, XB_ERROR_DEVICE, XB_LACK_DRIVER},
        {218, XB_ERROR_DEVICE, XB_LACK_DRIVER},   {221, XB_ERROR_DEVICE, XB_LACK_DRIVER},
        {222, XB_ERROR_DEVICE, XB_LACK_DRIVER},   {223, XB_ERROR_DEVICE, XB_LACK_DRIVER},
        {36, XB_ERROR_DEVICE, XB_LACK_DRIVER},    {711, XB_ERROR_UNAVAILABLE, XB_LACK_PEER_ACCESS},
        {214, XB_ERROR_DEVICE, XB_LACK_OTHER},    {220, XB_ERROR_DEVICE, XB_LACK_OTHER},
        {700, XB_ERROR_DEVICE, XB_LACK_OTHER},    {999, XB_ERROR_DEVICE, XB_LACK_OTHER},
    };

    (void)state;
    for (size_t r = 0; r < XB_COUNT(rows); r++) {
        xb_error error;
        const xb_status status = xb_rt_status((cudaError_t)rows[r].code, "a call", &error);

        xb_error_prefix(&error, "cannot start GPU 0");
        assert_error(status, &error, rows[r]);
        if (rows[r].lack == XB_LACK_DRIVER)
            assert_contains(error.hint, rows[r].code == 209 || rows[r].code == 223
                                            ? "XB_CUDA_ARCHITECTURES"
                                            : "update the driver");
    }
}

static void a_broken_system_is_told_from_a_wrong_build_and_from_no_gpu(void **state)
{
    static const struct {
        int code;
        xb_lack lack;
        const char *words;
    } cases[] = {
        {802, XB_LACK_WORKING_DRIVER, "system not yet initialized (cudaErrorSystemNotReady 802)"},
        {803, XB_LACK_WORKING_DRIVER, "(cudaErrorSystemDriverMismatch 803)"},
        {999, XB_LACK_WORKING_DRIVER, "unknown error (cudaErrorUnknown 999)"},
        {3, XB_LACK_WORKING_DRIVER, "(cudaErrorInitializationError 3)"},
        {34, XB_LACK_DRIVER, "(cudaErrorStubLibrary 34)"},
        {804, XB_LACK_DRIVER, "(cudaErrorCompatNotSupportedOnDevice 804)"},
        {46, XB_LACK_FREE_GPU, "(cudaErrorDevicesUnavailable 46)"},
        {304, XB_LACK_OTHER, "(cudaErrorOperatingSystem 304)"},
        {2, XB_LACK_OTHER, "out of memory"},
        {100, XB_LACK_OTHER, "no "},
        {35, XB_LACK_OTHER, "no NVIDIA driver is installed"},
    };
    xb_error error;

    (void)state;
    /* A driver that does not start may not give its version either. */
    for (size_t c = 0; c < XB_COUNT(cases); c++) {
        assert_error(xb_cuda_explain_no_gpu((cudaError_t)cases[c].code, 0, &error), &error,
                     (struct row){cases[c].code, XB_ERROR_UNAVAILABLE, cases[c].lack});
        assert_contains(error.message, cases[c].words);
    }
    assert_error(xb_cuda_explain_no_gpu(cudaErrorInsufficientDriver, 10020, &error), &error,
                 (struct row){35, XB_ERROR_UNAVAILABLE, XB_LACK_DRIVER});
    assert_contains(error.message, "the driver serves CUDA 10.2");
    setenv("CUDA_VISIBLE_DEVICES", "0,0", 1);
    assert_error(xb_cuda_explain_no_gpu(cudaErrorInvalidDevice, 0, &error), &error,
                 (struct row){101, XB_ERROR_UNAVAILABLE, XB_LACK_OTHER});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_call_says_whether_the_gpu_is_at_fault),
        cmocka_unit_test(a_broken_system_is_told_from_a_wrong_build_and_from_no_gpu),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
