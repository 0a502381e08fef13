/* One thread executes each worker in turn, so the others are as late as any can be. */
#include "unit.h"

#include "engine/executors/cpu/worker.h"
#include "fixture.h"

/* The parts are no whole number of claims, and the last is shorter than the others. */
enum { THREADS = 3, WORDS = (4 << 20) / XB_WORD_BYTES - 5, SLOT_WORDS = 1 << 20, SLOTS = 2 };
enum { ARM = 1, RELEASE = 2 };

static _Alignas(64) uint32_t source[SLOTS * SLOT_WORDS];
static _Alignas(64) uint32_t destination[SLOTS * SLOT_WORDS];
static struct toy toy;
static struct xb_worker workers[THREADS];
static struct xb_worker_control control;
static bool beyond_caches;

static int set_up(void **state)
{
    (void)state;
    toy_start(&toy);
    beyond_caches = true;
    atomic_store(&control.stop, false);
    memset(destination, 0, sizeof destination);
    for (uint32_t i = 0; i < XB_COUNT(source); i++)
        source[i] = i + 1;
    return 0;
}

static struct xb_job *add_job(uint32_t destinations)
{
    struct xb_job *job =
        toy_add_job(&toy, 0, THREADS, 1, destinations, (uint64_t)WORDS * XB_WORD_BYTES);

    job->sources[0].data = source;
    job->destinations[0].data = destination;
    return job;
}

static void arm(const struct xb_job *job)
{
    memset(workers, 0, sizeof workers);
    xb_workers_init(workers, job, &toy.params, &control, beyond_caches);
    for (int t = 0; t < THREADS; t++)
        require(xb_worker_execute(&workers[t], ARM, NULL));
}

static void release(int thread)
{
    require(xb_worker_execute(&workers[thread], RELEASE, NULL));
}

static uint64_t copied_bytes(void)
{
    uint64_t words = 0;

    for (size_t i = 0; i < XB_COUNT(destination); i++)
        words += destination[i] == source[i];
    return words * XB_WORD_BYTES;
}

static uint32_t sum_of_slot(size_t slot)
{
    uint32_t sum = 0;

    for (size_t i = 0; i < WORDS; i++)
        sum += source[slot * SLOT_WORDS + i];
    return sum;
}

static void a_thread_that_has_finished_does_the_parts_of_late_ones(void **state)
{
    struct xb_job *job = add_job(1);

    (void)state;
    beyond_caches = false;
    job->is_cold = true;
    arm(job);
    release(1);
    assert_int_equal(copied_bytes(), job->bytes);
    assert_memory_equal(destination, source, job->bytes);
}

static void every_word_of_every_pass_is_read_once(void **state)
{
    struct xb_job *job = add_job(0);
    const uint32_t first = sum_of_slot(0);
    const uint32_t second = sum_of_slot(1);
    const uint32_t sums[] = {first, 2 * first + second, 2 * first + second};

    (void)state;
    job->buffers = SLOTS;
    job->slot_stride = (uint64_t)SLOT_WORDS * XB_WORD_BYTES;
    for (job->passes = 1; job->passes <= XB_COUNT(sums); job->passes++) {
        uint32_t checksum = 0;

        arm(job);
        for (int t = THREADS - 1; t >= 0; t--) {
            release(t);
            checksum += workers[t].reply.checksum;
        }
        assert_int_equal(checksum, sums[job->passes - 1]);
    }
}

static void assert_keeps_to_its_part(const struct xb_job *job)
{
    memset(destination, 0, sizeof destination);
    arm(job);
    release(0);
    assert_int_equal(copied_bytes(), workers[0].part.bytes);
}

static void a_part_is_left_to_an_owner_that_is_in_an_earlier_pass(void **state)
{
    struct xb_job *job = add_job(1);

    (void)state;
    job->passes = 2;
    assert_keeps_to_its_part(job);
}

static void parts_that_are_cached_paced_or_shown_stay_fixed(void **state)
{
    struct xb_job *job = add_job(1);

    (void)state;
    beyond_caches = false;
    assert_keeps_to_its_part(job);
    beyond_caches = true;
    job->options.stream.pace_gb_per_s = 100;
    assert_keeps_to_its_part(job);
    job->options.stream.pace_gb_per_s = 0;
    toy.params.keeps_parts = true;
    assert_keeps_to_its_part(job);
}

/* The runner counts neither the times nor the checksum of such a thread. */
static void a_thread_without_a_part_takes_nothing_over(void **state)
{
    const struct xb_job *job = add_job(1);

    (void)state;
    toy.tuning.block_bytes = 2 << 20;
    arm(job);
    assert_int_equal(workers[THREADS - 1].part.bytes, 0);
    release(THREADS - 1);
    assert_int_equal(copied_bytes(), 0);
}

static void a_stopped_thread_claims_no_more(void **state)
{
    (void)state;
    arm(add_job(1));
    atomic_store(&control.stop, true);
    assert_false(xb_worker_execute(&workers[0], RELEASE, NULL));
    assert_int_equal(copied_bytes(), 0);
}

#define TEST(name) cmocka_unit_test_setup(name, set_up)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_thread_that_has_finished_does_the_parts_of_late_ones),
        TEST(every_word_of_every_pass_is_read_once),
        TEST(a_part_is_left_to_an_owner_that_is_in_an_earlier_pass),
        TEST(parts_that_are_cached_paced_or_shown_stay_fixed),
        TEST(a_thread_without_a_part_takes_nothing_over),
        TEST(a_stopped_thread_claims_no_more),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
