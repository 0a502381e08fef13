/* The workers here never run: their times are made up. Each test has a kind of work of its own. */
#include "unit.h"

#include "base/random.h"
#include "engine/executors/cpu/walk_trial.h"
#include "fixture.h"

enum { MOST_WORKERS = 8, PART_BYTES = 64 << 20 };

static struct toy toy;
static struct xb_worker workers[MOST_WORKERS];
static struct xb_worker_control control;
static size_t worker_count;
static unsigned turns;
static uint64_t seed;

/* A turn's time, by walk. A fill is fastest when straight, whatever this says. */
static int64_t walk_ns[XB_CPU_WALKS];
static int64_t steady_strings_ns;

static int set_up(void **state)
{
    (void)state;
    toy_start(&toy);
    control.cancel = NULL;
    for (int walk = 0; walk < XB_CPU_WALKS; walk++)
        walk_ns[walk] = 1000;
    return 0;
}

static int64_t time_of(const struct xb_worker *worker)
{
    if (worker->task.source_count == 0)
        return worker->task.walk == XB_WALK_STRAIGHT ? 100 : 1000;
    if (worker->task.walk == XB_WALK_STRINGS && !worker->turn.flushes)
        return steady_strings_ns;
    return walk_ns[worker->task.walk];
}

static xb_status make_up_turn(void *runner, xb_error *error)
{
    (void)runner;
    (void)error;
    turns++;
    for (struct xb_worker *worker = workers; worker < workers + worker_count; worker++) {
        assert_true(worker->turn.stretch.offset + worker->turn.stretch.bytes <= worker->part.bytes);
        worker->reply.end_ns = time_of(worker) + (int64_t)xb_random_below(&seed, 10);
    }
    return XB_OK;
}

static struct xb_job *add_job(uint32_t threads, uint32_t sources, uint32_t destinations)
{
    return toy_add_job(&toy, 0, threads, sources, destinations, (uint64_t)threads * PART_BYTES);
}

/* Returns the first job's walk, having checked that the threads of each job agree. */
static enum xb_cpu_walk choose(void)
{
    xb_error error;

    memset(workers, 0, sizeof workers);
    worker_count = turns = 0;
    for (size_t j = 0; j < toy.params.job_count; j++) {
        static uint32_t unused;
        struct xb_job *job = &toy.jobs[j];

        for (uint32_t e = 0; e < xb_job_endpoint_count(job); e++)
            xb_job_endpoint(job, e)->data = &unused;
        xb_workers_init(&workers[worker_count], job, &toy.params, &control, true);
        worker_count += job->sub_executors;
    }
    xb_notes_free(&toy.notes);

    const struct xb_walk_trial trial = {&toy.machine, workers, worker_count, .beyond_caches = true,
                                        .run_turn = make_up_turn};

    require(xb_choose_walks(&trial, &error) == XB_OK);
    for (size_t w = 1; w < worker_count; w++)
        if (workers[w].job == workers[w - 1].job)
            assert_int_equal(workers[w].task.walk, workers[w - 1].task.walk);
    return workers[0].task.walk;
}

static void a_kind_of_work_is_tried_once_for_each_class_of_threads_and_size(void **state)
{
    struct xb_job *job = add_job(2, 1, 0);

    (void)state;
    walk_ns[XB_WALK_AHEAD] = 800;
    assert_int_equal(choose(), XB_WALK_AHEAD);
    walk_ns[XB_WALK_LANES] = 500;
    job->sub_executors = 3;
    assert_int_equal(choose(), XB_WALK_AHEAD);
    assert_int_equal(turns, 0);
    job->sub_executors = 4;
    assert_int_equal(choose(), XB_WALK_LANES);
    walk_ns[XB_WALK_STRAIGHT] = 300;
    job->bytes = 16 << 20;
    assert_int_equal(choose(), XB_WALK_STRAIGHT);
}

static void a_slight_gain_does_not_change_the_walk(void **state)
{
    struct xb_job *job = add_job(1, 2, 0);
    const enum xb_cpu_walk guess = choose();

    (void)state;
    assert_int_not_equal(guess, XB_WALK_AHEAD);
    walk_ns[XB_WALK_AHEAD] = 975;
    job->sub_executors = 2;
    assert_int_equal(choose(), guess);
    assert_true(turns > 0);
}

static void each_kind_in_a_test_gets_its_own_walk(void **state)
{
    (void)state;
    add_job(2, 2, 1);
    add_job(2, 0, 2);
    add_job(1, 2, 1);
    walk_ns[XB_WALK_AHEAD] = 800;
    assert_int_equal(choose(), XB_WALK_AHEAD);
    assert_int_equal(workers[2].task.walk, XB_WALK_STRAIGHT);
    assert_int_equal(workers[4].task.walk, XB_WALK_AHEAD);
}

static void strings_must_also_win_with_full_caches(void **state)
{
    struct xb_job *job = add_job(1, 1, 1);

    (void)state;
    if (!xb_cpu_has_strings(&(struct xb_cpu_task){.source_count = 1, .destination_count = 1}))
        skip();
    walk_ns[XB_WALK_AHEAD] = 800;
    walk_ns[XB_WALK_STRINGS] = 500;
    steady_strings_ns = 900;
    assert_int_equal(choose(), XB_WALK_AHEAD);
    steady_strings_ns = 600;
    job->sub_executors = 2;
    assert_int_equal(choose(), XB_WALK_STRINGS);
    job->needs_flush = true;
    assert_int_equal(choose(), XB_WALK_AHEAD);
}

static void a_cancelled_trial_is_not_remembered(void **state)
{
    static atomic_bool cancel = true;

    (void)state;
    add_job(1, 3, 0);
    walk_ns[XB_WALK_AHEAD] = 800;
    control.cancel = &cancel;
    choose();
    assert_int_equal(turns, 0);
    control.cancel = NULL;
    assert_int_equal(choose(), XB_WALK_AHEAD);
}

static void a_named_walk_is_not_tried(void **state)
{
    (void)state;
    add_job(1, 3, 1);
    toy.tuning.cpu_walk = XB_WALK_LANES;
    assert_int_equal(choose(), XB_WALK_LANES);
    assert_int_equal(turns, 0);
}

#define TEST(name) cmocka_unit_test_setup(name, set_up)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_kind_of_work_is_tried_once_for_each_class_of_threads_and_size),
        TEST(a_slight_gain_does_not_change_the_walk),
        TEST(each_kind_in_a_test_gets_its_own_walk),
        TEST(strings_must_also_win_with_full_caches),
        TEST(a_cancelled_trial_is_not_remembered),
        TEST(a_named_walk_is_not_tried),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
