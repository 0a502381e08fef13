#include "unit.h"

#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/wait.h"
#include "engine/executors/cpu/kernels.h"
#include "engine/executors/cpu/placement.h"
#include "engine/executors/cpu/runner.h"
#include "fixture.h"

/* More than the 16 MiB that a worker does between checks of its deadline. */
enum { WORDS = (17 << 20) / XB_WORD_BYTES, MISSING_CPU = 500000 };

static _Alignas(64) uint32_t source[WORDS];
static _Alignas(64) uint32_t destination[WORDS];
static struct toy toy;
static struct xb_runner runner;
static xb_error error;

static int number_the_source(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < WORDS; i++)
        source[i] = i + 1;
    return 0;
}

static int set_up(void **state)
{
    (void)state;
    toy_start(&toy);
    memset(destination, 0, sizeof destination);
    return 0;
}

static int close_runner(void **state)
{
    (void)state;
    if (runner.ops)
        runner.ops->close(runner.state);
    runner.ops = NULL;
    xb_notes_free(&toy.notes);
    return 0;
}

static void need_two_cpus(void)
{
    if (toy_add_real_cpus(&toy, 2) < 2) {
        print_message("this process may use only one CPU\n");
        skip();
    }
}

static struct xb_job *add_job(uint32_t threads, uint32_t sources, uint32_t destinations,
                              uint64_t bytes)
{
    struct xb_job *job = toy_add_job(&toy, 0, threads, sources, destinations, bytes);

    job->sources[0].data = source;
    job->destinations[0].data = destination;
    return job;
}

/* Returns whether the caller works. */
static bool open_runner(void)
{
    bool caller_works;

    close_runner(NULL);
    require(xb_cpu_runner_open(&toy.machine, &toy.params, &runner, &caller_works, &error) == XB_OK);
    return caller_works;
}

static xb_status start(void)
{
    require(runner.ops->arm(runner.state, &error) == XB_OK);
    runner.ops->release(runner.state, xb_now_ns());
    return runner.ops->work(runner.state, &error);
}

static const struct xb_job *busy_job(void)
{
    const struct xb_job *busy;

    require(runner.ops->poll(runner.state, &busy, &error) == XB_OK);
    return busy;
}

static void iterate(void)
{
    bool retry = false;

    require(start() == XB_OK);
    for (unsigned turns = 0; busy_job();)
        xb_relax(&turns);
    require(runner.ops->collect(runner.state, &retry, &error) == XB_OK);
    assert_false(retry);
}

static int allowed_cpu_count(void)
{
    struct xb_affinity allowed = {0};

    require(xb_affinity_save(&allowed) == 0);

    const int count = CPU_COUNT_S(sizeof allowed.cpus, allowed.cpus);

    xb_affinity_restore(&allowed);
    return count;
}

static void records_follow_the_split_and_lie_within_the_job(void **state)
{
    static const struct xb_part parts[] = {{0, 512}, {512, 768}, {1280, 768}, {2048, 552}};
    const int cpus = toy_add_real_cpus(&toy, 2);
    const struct xb_job *job = add_job(4, 1, 1, 2600);
    struct xb_span all = {INFINITY, 0};

    (void)state;
    assert_true(open_runner());
    iterate();
    assert_memory_equal(destination, source, 2600);
    assert_int_equal(destination[650], 0);
    for (uint32_t t = 0; t < 4; t++) {
        const struct xb_sub_executor_record record = runner.ops->record(runner.state, 0, t);

        assert_memory_equal(&record.part, &parts[t], sizeof parts[t]);
        assert_int_equal(record.unit, toy.cpus[0][(int)t % cpus].id);
        assert_int_equal(record.slot, -1);
        assert_true(0 <= record.busy.start_ns && record.busy.start_ns <= record.busy.end_ns);
        all.start_ns = fmin(all.start_ns, record.busy.start_ns);
        all.end_ns = fmax(all.end_ns, record.busy.end_ns);
    }
    assert_near(job->seen.busy.start_ns, all.start_ns, 0);
    assert_near(job->seen.busy.end_ns, all.end_ns, 0);
    assert_true(job->seen.done_ns >= all.end_ns);
    assert_true(toy_noted(&toy, "4 CPU threads share"));
}

static void jobs_run_on_distinct_cpus_in_every_iteration(void **state)
{
    (void)state;
    need_two_cpus();

    const struct xb_job *read = add_job(1, 1, 0, 400);

    add_job(1, 0, 1, 4096)->fill_word = 77;
    assert_true(open_runner());
    for (int i = 0; i < 50; i++) {
        destination[1023] = 0;
        if (i % 10 == 0) /* long enough for the workers to fall asleep */
            nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
        iterate();
        assert_int_equal(read->seen.checksum, 5050);
        assert_int_equal(destination[1023], 77);
        assert_int_equal(runner.ops->record(runner.state, 0, 0).unit, toy.cpus[0][0].id);
        assert_int_equal(runner.ops->record(runner.state, 1, 0).unit, toy.cpus[0][1].id);
    }
    assert_false(toy_noted(&toy, "share"));
}

static void the_caller_takes_a_spare_core_until_the_runner_closes(void **state)
{
    const int allowed = allowed_cpu_count();

    (void)state;
    need_two_cpus();
    add_job(1, 1, 1, 4096);
    assert_false(open_runner());
    iterate();
    assert_int_equal(runner.ops->record(runner.state, 0, 0).unit, toy.cpus[0][0].id);
    assert_int_equal(sched_getcpu(), toy.cpus[0][1].id);
    assert_int_equal(allowed_cpu_count(), 1);
    close_runner(NULL);
    assert_int_equal(allowed_cpu_count(), allowed);
}

static void the_checksum_covers_every_word_of_every_pass(void **state)
{
    static const uint32_t threads[] = {1, 3, 40};
    struct xb_job *job = add_job(1, 1, 0, sizeof source - 4);

    (void)state;
    toy_add_real_cpus(&toy, 2);
    job->sources[0].data = source + 1;
    job->passes = 3;
    for (size_t i = 0; i < XB_COUNT(threads); i++) {
        job->sub_executors = threads[i];
        open_runner();
        iterate();
        assert_int_equal(job->seen.checksum,
                         (uint32_t)(3 * ((uint64_t)WORDS * (WORDS + 1) / 2 - 1)));
    }
}

static void threads_without_a_part_do_not_lengthen_the_job(void **state)
{
    const struct xb_job *job = add_job(6, 1, 1, 8);

    (void)state;
    toy_add_real_cpus(&toy, 2);
    open_runner();
    iterate();
    assert_memory_equal(destination, ((uint32_t[]){1, 2, 0}), 12);
    assert_int_equal(runner.ops->record(runner.state, 0, 5).part.bytes, 0);
    assert_near(job->seen.busy.end_ns, runner.ops->record(runner.state, 0, 0).busy.end_ns, 0);
}

static void the_working_caller_times_out(void **state)
{
    (void)state;
    toy_add_real_cpus(&toy, 1);
    add_job(1, 1, 1, 4096)->passes = UINT32_MAX;
    toy.params.timeout_ns = XB_NS_PER_S / 50;
    assert_true(open_runner());
    assert_int_equal(start(), XB_OK);
    assert_ptr_equal(busy_job(), &toy.jobs[0]);
}

static void poll_names_the_job_that_runs_on_and_close_stops_it(void **state)
{
    (void)state;
    toy_add_real_cpus(&toy, 2);
    add_job(1, 1, 0, 4096);
    add_job(1, 1, 1, 1 << 20)->passes = UINT32_MAX;
    assert_true(open_runner());
    assert_int_equal(start(), XB_OK);
    assert_ptr_equal(busy_job(), &toy.jobs[1]);
}

static void a_runner_that_is_never_released_moves_nothing(void **state)
{
    struct xb_job *job = add_job(2, 1, 1, 4096);

    (void)state;
    toy_add_real_cpus(&toy, 2);
    for (; job->sub_executors <= 4; job->sub_executors += 2) {
        open_runner();
        open_runner();
        assert_int_equal(runner.ops->arm(runner.state, &error), XB_OK);
        close_runner(NULL);
        assert_memory_equal(destination, destination + 1024, 4096);
    }
}

/* A worker that let this signal through would end the process. */
static void workers_leave_signals_to_the_caller(void **state)
{
    sigset_t signals;

    (void)state;
    toy_add_real_cpus(&toy, 2);
    add_job(3, 1, 1, 4096);
    open_runner();
    iterate();
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    kill(getpid(), SIGUSR1);
    iterate();
    assert_int_equal(sigtimedwait(&signals, NULL, &(struct timespec){0}), SIGUSR1);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

static void a_failed_pin_is_noted_only_on_real_nodes(void **state)
{
    (void)state;
    toy_add_cpu(&toy, 0, (struct xb_cpu){.id = MISSING_CPU});
    toy_add_cpu(&toy, 0, (struct xb_cpu){.id = MISSING_CPU + 1, .core = 1});
    add_job(2, 1, 1, 4096);
    for (int real = 0; real < 2; real++) {
        toy.machine.nodes_are_real = real;
        memset(destination, 0, 4096);
        open_runner();
        iterate();
        assert_memory_equal(destination, source, 4096);
        assert_in_range(runner.ops->record(runner.state, 0, 1).unit, 0, MISSING_CPU - 1);
        assert_int_equal(toy_noted(&toy, "could not be pinned"), real);
    }
}

static void assert_described(const char *words)
{
    char text[64];

    open_runner();
    runner.ops->describe(runner.state, 0, text, sizeof text);
    assert_contains(text, words);
}

static void stores_stream_beyond_the_cache_or_when_told(void **state)
{
    struct xb_job *job = add_job(1, 1, 1, TOY_CACHE_BYTES / 2);

    (void)state;
    if (!xb_cpu_choose_kernel(XB_AUTO)->can_stream)
        skip();
    toy_add_real_cpus(&toy, 1);
    assert_described("copy, cached stores");
    job->bytes += 4;
    assert_described("copy, streaming stores");
    toy.tuning.cpu_stores = XB_STORES_CACHED;
    assert_described("copy, cached stores");

    job->bytes = 4096;
    toy.tuning.cpu_stores = XB_STORES_STREAMING;
    assert_described("copy, streaming stores");
    toy.tuning.cpu_stores = XB_AUTO;
    job->destinations[0].memory.kind = XB_MEMORY_DEVICE;
    assert_described("copy, streaming stores");
}

static void the_portable_kernel_admits_that_it_cannot_stream(void **state)
{
    struct xb_job *job = add_job(1, 0, 1, 4096);

    (void)state;
    toy_add_real_cpus(&toy, 1);
    toy.tuning.cpu_kernel = XB_CPU_PORTABLE;
    toy.tuning.cpu_stores = XB_STORES_STREAMING;
    assert_described("portable fill, cached stores");
    assert_true(toy_noted(&toy, "no streaming stores"));

    job->source_count = 1;
    job->destination_count = 0;
    assert_described("portable read");
    assert_false(toy_noted(&toy, "no streaming stores"));
}

static void a_foreign_instruction_set_is_refused(void **state)
{
    const bool has_neon = xb_cpu_choose_kernel(XB_CPU_NEON) != NULL;

    (void)state;
    assert_int_equal(xb_cpu_check_tuning(&toy.tuning, &error), XB_OK);
    toy.tuning.cpu_kernel = has_neon ? XB_CPU_AVX2 : XB_CPU_NEON;
    assert_int_equal(xb_cpu_check_tuning(&toy.tuning, &error), XB_ERROR_UNAVAILABLE);
    assert_contains(error.message, has_neon ? "AVX2" : "NEON");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, close_runner)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_caller_takes_a_spare_core_until_the_runner_closes),
        TEST(records_follow_the_split_and_lie_within_the_job),
        TEST(jobs_run_on_distinct_cpus_in_every_iteration),
        TEST(the_checksum_covers_every_word_of_every_pass),
        TEST(threads_without_a_part_do_not_lengthen_the_job),
        TEST(the_working_caller_times_out),
        TEST(poll_names_the_job_that_runs_on_and_close_stops_it),
        TEST(a_runner_that_is_never_released_moves_nothing),
        TEST(workers_leave_signals_to_the_caller),
        TEST(a_failed_pin_is_noted_only_on_real_nodes),
        TEST(stores_stream_beyond_the_cache_or_when_told),
        TEST(the_portable_kernel_admits_that_it_cannot_stream),
        TEST(a_foreign_instruction_set_is_refused),
    };

    return cmocka_run_group_tests(tests, number_the_source, NULL);
}
