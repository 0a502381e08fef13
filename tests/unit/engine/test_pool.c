/* Buffers kept from test to test. The fixture also checks that all are freed and unpinned. */
#include "fixture.h"

#define WANT(kind_, index_, bytes_)                                                                \
    {                                                                                              \
        .memory = {XB_MEMORY_##kind_, index_}, .bytes = bytes_                                     \
    }
#define G0(bytes) WANT(DEVICE, 0, bytes)

static xb_status acquire(struct bench *bench, struct xb_buffer *wanted, size_t count)
{
    return xb_pool_acquire(&bench->session->pool, wanted, count, &bench->error);
}

#define ACQUIRE(bench, wanted) assert_ok(acquire(bench, wanted, XB_COUNT(wanted)), &(bench)->error)

static void buffers_serve_again_if_they_are_large_enough(void **state)
{
    struct bench *bench = *state;
    struct xb_buffer first[] = {G0(4000), G0(1000), WANT(UNPINNED, 0, 8192)};
    struct xb_buffer second[] = {WANT(UNPINNED, 0, 4), G0(500), G0(2000)};

    ACQUIRE(bench, first);
    ACQUIRE(bench, second);
    assert_int_equal(bench->gpu.allocations, 2);
    assert_ptr_equal(second[0].data, first[2].data);
    assert_ptr_equal(second[1].data, first[1].data);
    assert_ptr_equal(second[2].data, first[0].data);
    ACQUIRE(bench, first);
    assert_int_equal(bench->gpu.allocations, 2);
}

static void huge_pages_never_serve_a_buffer_that_would_have_small_ones(void **state)
{
    struct bench *bench = *state;
    const struct xb_pool *pool = &bench->session->pool;
    const size_t asked[] = {4 << 20, 2 << 20, 4096};
    const size_t acquired[] = {4 << 20, 4 << 20, 4096};

    for (size_t a = 0; a < XB_COUNT(asked); a++) {
        struct xb_buffer wanted[] = {WANT(UNPINNED, 0, asked[a])};

        ACQUIRE(bench, wanted);
        assert_ptr_equal(pool->buffers[0].data, wanted[0].data);
        assert_int_equal(pool->buffers[0].bytes, acquired[a]);
    }
}

static void another_kind_or_device_never_serves(void **state)
{
    struct bench *bench = *state;
    struct xb_buffer wanted[] = {G0(64), WANT(DEVICE, 1, 64), WANT(DEVICE_FINE, 1, 64)};

    for (size_t w = 0; w < XB_COUNT(wanted); w++) {
        assert_ok(acquire(bench, &wanted[w], 1), &bench->error);
        assert_int_equal(bench->gpu.allocations, w + 1);
    }
}

/* Tests of pseudo-random buffers, each of which is marked whole and must keep its mark. */
static void buffers_are_distinct_and_never_exceed_the_largest_test(void **state)
{
    struct bench *bench = *state;
    size_t largest = 0;

    for (uint32_t test = 0; test < 300; test++) {
        const uint32_t count = 1 + (xb_pattern_hash(test, 0, 0) >> 16) % 6;
        struct xb_buffer wanted[6];
        size_t total = 0;

        for (uint32_t w = 0; w < count; w++) {
            const uint32_t random = xb_pattern_hash(test, 1, w) >> 16;

            wanted[w] = (struct xb_buffer)WANT(DEVICE, (int)(random % 2), 256u << (random / 2 % 4));
            total += wanted[w].bytes;
        }
        largest = XB_GREATER(largest, total);
        assert_ok(acquire(bench, wanted, count), &bench->error);
        assert_int_equal(bench->gpu.peak_bytes, largest);
        for (uint32_t w = 0; w < count; w++)
            memset(wanted[w].data, (int)w, wanted[w].bytes);
        for (uint32_t w = 0; w < count; w++)
            for (size_t b = 0; b < wanted[w].bytes; b++)
                require(((uint8_t *)wanted[w].data)[b] == w);
    }
}

static void a_test_that_just_fits_is_not_crowded_out(void **state)
{
    struct bench *bench = *state;
    struct xb_buffer first[] = {G0(3000), G0(1000)};
    struct xb_buffer second[] = {G0(1500), G0(1000), G0(1500)};

    bench->gpu.room_bytes = 4000;
    ACQUIRE(bench, first);
    ACQUIRE(bench, second);
    assert_ptr_equal(second[1].data, first[1].data);
    assert_int_equal(bench->gpu.allocations, 4);
}

static void a_failure_part_way_is_named_and_loses_nothing(void **state)
{
    struct bench *bench = *state;
    struct xb_buffer too_much[] = {G0(1024), WANT(DEVICE, 1, 4096), G0(512)};
    struct xb_buffer less[] = {G0(512), G0(1024)};

    bench->gpu.room_bytes = 4096;
    assert_int_equal(acquire(bench, too_much, XB_COUNT(too_much)), XB_ERROR_MEMORY);
    assert_string_equal(bench->error.message,
                        "cannot allocate 4 KiB of G1 (device memory): the GPU is full");
    ACQUIRE(bench, less);
    assert_ptr_equal(less[1].data, too_much[0].data);
    assert_int_equal(bench->gpu.held_bytes, 1536);
}

static void the_runtime_pins_or_allocates_all_host_memory_but_unpinned(void **state)
{
    struct bench *bench = *state;
    struct xb_buffer wanted[] = {WANT(PINNED, 0, 64), WANT(PINNED_NEAR_GPU, 1, 64),
                                 WANT(UNPINNED, 0, 64)};

    ACQUIRE(bench, wanted);
    assert_int_equal(bench->gpu.pinned, 2);
    assert_int_equal(bench->gpu.allocations, 0);
    xb_pool_empty(&bench->session->pool);

    bench->gpu.ops.allocates_pinned = true;
    ACQUIRE(bench, wanted);
    assert_int_equal(bench->gpu.pinned, 0);
    assert_int_equal(bench->gpu.allocations, 2);
}

static void pages_that_cannot_be_pinned_are_not_kept(void **state)
{
    struct bench *bench = *state;
    struct xb_buffer wanted = WANT(PINNED, 0, 64);

    bench->gpu.refuses_pins = true;
    assert_int_equal(acquire(bench, &wanted, 1), XB_ERROR_DEVICE);
    assert_contains(bench->error.message, "of C0 (pinned host memory): no more can be pinned");
    assert_int_equal(bench->session->pool.count, 0);
}

static void memory_that_a_stuck_device_may_touch_is_neither_reused_nor_freed(void **state)
{
    struct bench *bench = *state;

    bench_prepare(bench, "-1 (N G0 G0 1 64)", "");

    void *touched = bench->context.jobs.items[0].destinations[0].data;

    bench->gpu.stuck = true;
    bench_prepare(bench, "-1 (N G0 G0 1 64)", "");
    assert_ptr_not_equal(bench->context.jobs.items[0].destinations[0].data, touched);
    assert_int_equal(bench->gpu.held_bytes, 128);
    bench->gpu.stuck = false;
    bench->gpu.ops.free(&bench->gpu, XB_MEMORY_DEVICE, 0, touched);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(buffers_serve_again_if_they_are_large_enough),
        BENCH_TEST(huge_pages_never_serve_a_buffer_that_would_have_small_ones),
        BENCH_TEST(another_kind_or_device_never_serves),
        BENCH_TEST(buffers_are_distinct_and_never_exceed_the_largest_test),
        BENCH_TEST(a_test_that_just_fits_is_not_crowded_out),
        BENCH_TEST(a_failure_part_way_is_named_and_loses_nothing),
        BENCH_TEST(the_runtime_pins_or_allocates_all_host_memory_but_unpinned),
        BENCH_TEST(pages_that_cannot_be_pinned_are_not_kept),
        BENCH_TEST(memory_that_a_stuck_device_may_touch_is_neither_reused_nor_freed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
