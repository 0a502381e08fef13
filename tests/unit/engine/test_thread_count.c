/* The times here are made up. */
#include "unit.h"

#include "base/random.h"
#include "engine/measure/thread_count.h"

enum { COUNTS = 6 };

struct drive {
    double seconds[COUNTS]; /* of an iteration with 1, 2, 4, 8, 16 and 32 threads */
    double noise;           /* the most by which a trial is slowed, as a fraction */
    uint64_t seed;
    int iterations;
};

static xb_status run(void *state, uint32_t threads, int iterations, double *ns, xb_error *error)
{
    struct drive *drive = state;
    const double slowing = 1 + drive->noise * (double)xb_random_below(&drive->seed, 1000) / 1000;

    (void)error;
    assert_in_range(threads, 1, 1 << (COUNTS - 1));
    drive->iterations += iterations;
    *ns = drive->seconds[__builtin_ctz(threads)] * slowing * 1e9;
    return XB_OK;
}

static uint32_t best_count(struct drive *drive)
{
    uint32_t threads = 0;
    xb_error error;

    assert_int_equal(xb_find_thread_count(&(struct xb_thread_search){run, drive}, &threads, &error),
                     XB_OK);
    return threads;
}

static void noise_seldom_adds_threads_to_a_virtual_disk(void **state)
{
    struct drive drive = {{0.50, 0.515, 0.53, 0.54, 0.55, 0.56}, .noise = 0.2};
    int with_one = 0;

    (void)state;
    for (int search = 0; search < 1000; search++)
        with_one += best_count(&drive) == 1;
    assert_in_range(with_one, 950, 1000);
}

static void a_small_gain_that_repeats_is_taken(void **state)
{
    struct drive drive = {{0.40, 0.21, 0.11, 0.10, 0.10, 0.10}, .noise = 0.01};

    (void)state;
    assert_int_equal(best_count(&drive), 8);
}

static void large_gains_are_not_tried_again(void **state)
{
    struct drive drive = {.seconds = {0.32, 0.16, 0.08, 0.04, 0.02, 0.01}};

    (void)state;
    assert_int_equal(best_count(&drive), 32);
    assert_int_equal(drive.iterations, 2 * COUNTS);
}

static void a_slow_drive_gets_few_iterations(void **state)
{
    struct drive drive = {.seconds = {80, 72, 72, 72, 72, 72}};

    (void)state;
    assert_int_equal(best_count(&drive), 2);
    assert_int_equal(drive.iterations, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_seldom_adds_threads_to_a_virtual_disk),
        cmocka_unit_test(a_small_gain_that_repeats_is_taken),
        cmocka_unit_test(large_gains_are_not_tried_again),
        cmocka_unit_test(a_slow_drive_gets_few_iterations),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
