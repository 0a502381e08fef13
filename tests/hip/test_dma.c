#include "fake.h"

#define ANY XB_NO_SUB_INDEX

static char unpinned[FAKE_BLOCK_BYTES];

static struct xb_region region_in(const char *name)
{
    struct xb_region region = {.data = unpinned, .memory.index = name[1] - '0'};

    require(xb_memory_kind_from_letter(name[0], &region.memory.kind));
    fake.current = region.memory.index;
    if (region.memory.kind != XB_MEMORY_UNPINNED)
        require(xb_vendor_allocate(region.memory.kind, FAKE_BLOCK_BYTES, &region.data,
                                   &opened.error) == XB_OK);
    return region;
}

/* `to` names one memory or several, such as "G1C0". Checks the bytes of each copy that succeeds. */
static xb_status transfer(const char *from, int gpu, int engine, const char *to)
{
    const struct xb_direct_dma *dma = xb_vendor_direct_dma(opened.vendor);
    struct xb_job job = {.executor = {XB_EXECUTOR_DMA, gpu, engine}, .source_count = 1};
    void *queue = NULL;

    memset(fake.blocks, 0, sizeof fake.blocks);
    job.sources[0] = region_in(from);
    for (; *to; to += 2)
        job.destinations[job.destination_count++] = region_in(to);
    memcpy(job.sources[0].data, "the payload", 12);

    xb_status status = dma->open(&opened.set, &job, &queue, &opened.error);

    for (uint32_t d = 0; d < job.destination_count && status == XB_OK; d++) {
        char *there = job.destinations[d].data;

        status = dma->copy(queue, d, there + 4, (char *)job.sources[0].data + 4, 4, 1000000,
                           &opened.error);
        assert_memory_equal(there, "\0\0\0\0payl\0\0\0", 12);
    }
    if (queue)
        dma->close(queue);
    return status;
}

static void the_executors_own_engine_makes_the_copy(void **state)
{
    static const struct {
        const char *from;
        int gpu, engine;
        const char *to;
        uint32_t engine_bit;
    } cases[] = {
        {"C0", 1, ANY, "G1", 0}, {"G1", 1, ANY, "D0", 0},   {"G0", 0, ANY, "G1", 0},
        {"G0", 1, ANY, "G1", 0}, {"G0", 0, ANY, "C0G1", 0}, {"C0", 0, 0, "G0", 0x1},
        {"G0", 0, 1, "C0", 0x2}, {"G0", 0, 2, "F1G2", 0x4}, {"G0", 1, 15, "G1", 0x8000},
        {"G1", 1, 3, "G1", 0x8}, {"G1", 1, ANY, "G1", 0x1},
    };

    (void)state;
    fixture_open();
    assert_true(opened.set.features & XB_FEATURE_DMA_ENGINES);
    for (size_t c = 0; c < XB_COUNT(cases); c++) {
        assert_int_equal(transfer(cases[c].from, cases[c].gpu, cases[c].engine, cases[c].to),
                         XB_OK);
        assert_int_equal(fake.copier, FAKE_AGENT(cases[c].gpu));
        assert_int_equal(fake.engine_bit, cases[c].engine_bit);
    }
}

static void what_cannot_be_copied_as_asked_is_refused(void **state)
{
    static const struct {
        const char *from;
        int gpu, engine;
        const char *to;
        const char *words;
    } cases[] = {
        {"G0", 0, 0, "C0",
         "D0.0 cannot copy from GPU 0 to the host: HSA offers only other engines"},
        {"G0", 0, 1, "C0G1", "D0.1 cannot copy from GPU 0 to GPU 1"},
        {"G1", 0, 2, "C0", "must be its own GPU's memory"},
        {"G0", 0, 32, "G1", "only DMA engines 0 to 31"},
        {"H0", 0, ANY, "G0", "H0, which is unpinned host memory"},
        {"G0", 0, 2, "M1", "M1, which is managed memory"},
        {"G1", 0, ANY, "G2", "no peer access"},
    };

    (void)state;
    fixture_open();
    opened.set.links[1][2].peer_access = false;
    for (size_t c = 0; c < XB_COUNT(cases); c++) {
        assert_int_equal(transfer(cases[c].from, cases[c].gpu, cases[c].engine, cases[c].to),
                         XB_ERROR_UNAVAILABLE);
        assert_contains(opened.error.message, cases[c].words);
    }
    assert_int_equal(fake.copier, 0);
}

static void engines_that_are_turned_off_are_noted_and_cannot_be_named(void **state)
{
    (void)state;
    setenv("HSA_ENABLE_SDMA", "0", 1);
    fixture_open();
    assert_true(fixture_noted("HSA_ENABLE_SDMA is 0, so kernels do the DMA transfers, and"));
    assert_int_equal(transfer("C0", 0, ANY, "G0"), XB_OK);
    assert_int_equal(transfer("C0", 0, 0, "G0"), XB_ERROR_UNAVAILABLE);
    assert_contains(opened.error.message, "a kernel would do it");
}

static void engines_can_be_turned_off_between_gpus_alone(void **state)
{
    (void)state;
    setenv("HSA_ENABLE_SDMA", "1", 1);
    setenv("HSA_ENABLE_PEER_SDMA", "0", 1);
    fixture_open();
    assert_true(
        fixture_noted("HSA_ENABLE_PEER_SDMA is 0, so kernels do the DMA transfers between"));
    assert_int_equal(transfer("C0", 0, 0, "G0"), XB_OK);
    assert_int_equal(transfer("G0", 0, 2, "G1"), XB_ERROR_UNAVAILABLE);
    assert_int_equal(xb_vendor_copy_method(XB_CALL_DIRECT, XB_BETWEEN_GPUS, 4).copier,
                     XB_BY_KERNEL);
    assert_int_equal(xb_vendor_copy_method(XB_CALL_DIRECT, XB_WITHIN_GPU, 4).copier, XB_BY_ENGINE);
}

static void a_copy_that_hangs_or_fails_is_reported(void **state)
{
    (void)state;
    fixture_open();
    fake.copies_end_with = 1;
    assert_int_equal(transfer("C0", 0, ANY, "G0"), XB_ERROR_TIMEOUT);
    assert_contains(opened.error.message, "timed out after 0.001 s");
    fake.copies_end_with = -1;
    assert_int_equal(transfer("C0", 0, 0, "G0"), XB_ERROR_DEVICE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HIP_TEST(the_executors_own_engine_makes_the_copy),
        HIP_TEST(what_cannot_be_copied_as_asked_is_refused),
        HIP_TEST(engines_that_are_turned_off_are_noted_and_cannot_be_named),
        HIP_TEST(engines_can_be_turned_off_between_gpus_alone),
        HIP_TEST(a_copy_that_hangs_or_fails_is_reported),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
