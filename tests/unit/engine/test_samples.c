/* Observations made by hand, and the figures that must follow from them. */
#include "engine/measure/samples.h"
#include "fixture.h"

#define EXACT 1e-9

/* The observation of a job that has no events. */
#define SEEN(start, end, done)                                                                     \
    {                                                                                              \
        .busy = {start, end}, .done_ns = done                                                      \
    }

/* `seen` holds every job's observation, iteration after iteration. */
static const struct xb_test_result *
figures_of(struct bench *bench, const struct xb_observation *seen, size_t count, size_t limit)
{
    struct xb_test_context *context = &bench->context;
    struct xb_samples samples = {0};

    assert_ok(xb_samples_open(&samples, &context->jobs, &bench->session->machine->gpus,
                              context->result, limit, &bench->error),
              &bench->error);
    for (size_t s = 0; s < count;) {
        for (size_t j = 0; j < context->jobs.count && s < count; j++)
            context->jobs.items[j].seen = seen[s++];
        assert_ok(xb_samples_add(&samples, false, context->arena, &bench->error), &bench->error);
    }
    assert_ok(xb_samples_report(&samples, &context->caches, context->result, context->arena,
                                &bench->error),
              &bench->error);
    xb_samples_close(&samples);
    return context->result;
}

#define FIGURES(bench, seen) figures_of(bench, seen, XB_COUNT(seen), 0)

static void rates_follow_from_the_times(void **state)
{
    const struct xb_observation seen[] = {SEEN(10, 410, 500), SEEN(30, 130, 500),
                                          SEEN(20, 1020, 2000)};

    bench_prepare(*state, "-1 (C0 C0 C0 1 4000)", "");

    const struct xb_test_result *test = FIGURES(*state, seen);
    const struct xb_measure *measure = &test->transfers[0].measure;

    assert_int_equal(measure->sample_count, 3);
    assert_int_equal(measure->sample_stride, 1);
    assert_memory_equal(measure->samples_ns, ((double[]){400, 100, 1000}), 3 * sizeof(double));
    assert_near(measure->gb_per_s.median, 10, EXACT);
    assert_near(measure->gb_per_s.mean, 8, EXACT); /* the mean of the rates would be 18 */
    assert_near(measure->gb_per_s.min, 4, EXACT);
    assert_near(measure->gb_per_s.max, 40, EXACT);
    assert_near(test->transfers[0].span.start_ns, 20, EXACT);
    assert_near(test->transfers[0].span.end_ns, 410, EXACT);
    assert_near(test->aggregate.gb_per_s.median, 8, EXACT);
    assert_near(test->aggregate.gb_per_s.mean, 4, EXACT);
    assert_near(test->overlap, 1, EXACT);
    assert_near(test->start_skew_ns, 0, EXACT);
}

static void an_executor_does_not_add_up_serialised_transfers(void **state)
{
    const struct xb_observation together[] = {SEEN(0, 100, 100), SEEN(0, 100, 100)};
    const struct xb_observation in_turn[] = {SEEN(0, 100, 100), SEEN(100, 200, 200)};
    const struct xb_observation apart[] = {SEEN(300, 400, 400), SEEN(0, 100, 100)};
    const struct {
        const struct xb_observation *seen;
        double gb_per_s;
        double overlap;
        double with_wait[2];
    } cases[] = {{together, 20, 1, {10, 10}}, {in_turn, 10, 0, {10, 5}}, {apart, 5, 0, {2.5, 10}}};

    bench_prepare(*state, "-2 (C0 D0 G0 1 1000) (C0 D0 G0 1 1000)", "");
    for (size_t c = 0; c < XB_COUNT(cases); c++) {
        const struct xb_test_result *test = figures_of(*state, cases[c].seen, 2, 0);

        assert_int_equal(test->executor_count, 1);
        for (size_t t = 0; t < 2; t++) {
            assert_near(test->transfers[t].measure.gb_per_s.median, cases[c].with_wait[t], EXACT);
            assert_near(xb_busy_measure(&test->transfers[t])->gb_per_s.median, 10, EXACT);
        }
        assert_near(test->executors[0].measure.gb_per_s.median, cases[c].gb_per_s, EXACT);
        assert_near(test->overlap, cases[c].overlap, EXACT);
    }
}

static void executors_overlap_skew_and_aggregate(void **state)
{
    const struct xb_observation seen[] = {SEEN(150, 550, 600), SEEN(100, 1100, 1250),
                                          SEEN(130, 630, 700), SEEN(300, 650, 800)};

    bench_prepare(*state,
                  "-4 (C0 D0 G0 1 400) (G0 G0 G0G0 1 3000) (C0 C0 N 1 1000) (G0 D0 C0 1 600)", "");

    const struct xb_test_result *test = FIGURES(*state, seen);
    const struct {
        const char *name;
        uint64_t bytes;
        double busy_ns;
        double wall_ns;
    } expected[] = {{"C0", 1000, 500, 700}, {"G0", 3000, 1000, 1250}, {"D0", 1000, 500, 800}};

    assert_int_equal(test->executor_count, XB_COUNT(expected));
    for (size_t e = 0; e < XB_COUNT(expected); e++) {
        const struct xb_executor_result *row = &test->executors[e];

        assert_string_equal(xb_executor_name(row->executor).text, expected[e].name);
        assert_int_equal(row->measure.bytes, expected[e].bytes);
        assert_near(row->measure.ns.median, expected[e].busy_ns, EXACT);
        assert_near(row->wall_ns.median, expected[e].wall_ns, EXACT);
        assert_int_equal(row->event_ns.count, 0);
    }
    assert_near(test->overlap, 0.25, EXACT);     /* 300 to 550, of 100 to 1100 */
    assert_near(test->start_skew_ns, 50, EXACT); /* D0 starts with its first transfer */
    assert_int_equal(test->aggregate.bytes, 5000);
    assert_near(test->aggregate.gb_per_s.median, 4, EXACT);
    assert_int_equal(test->transfers[1].traffic_bytes, 9000);
    assert_int_equal(test->transfers[2].traffic_bytes, 1000);
}

static void every_time_is_of_one_pass(void **state)
{
    const struct xb_observation seen[] = {
        {.busy = {100, 500}, .events = {80, 520}, .has_events = true, .done_ns = 600},
        {.busy = {100, 900}, .events = {90, 1080}, .has_events = true, .done_ns = 1600},
    };

    bench_prepare(*state, "-2 (G0 G0 G0 1 1000) (G0 G0 G0 1 1000)", "sub_iterations=4");

    const struct xb_test_result *test = FIGURES(*state, seen);

    assert_near(test->transfers[0].measure.samples_ns[0], 100, EXACT);
    assert_near(test->transfers[1].measure.gb_per_s.median, 5, EXACT);
    assert_near(test->executors[0].measure.ns.median, 200, EXACT);
    assert_near(test->executors[0].event_ns.median, 250, EXACT);
    assert_near(test->executors[0].wall_ns.median, 400, EXACT);
    assert_near(test->aggregate.gb_per_s.median, 5, EXACT);
    assert_near(test->overlap, 0.5, EXACT);
}

static void a_time_below_the_clock_s_resolution_gives_finite_figures(void **state)
{
    const struct xb_observation seen[] = {SEEN(0, 0, 0)};

    bench_prepare(*state, "-1 (C0 C0 C0 1 4)", "");

    const struct xb_test_result *test = FIGURES(*state, seen);

    assert_near(test->transfers[0].measure.gb_per_s.max, 4, EXACT);
    assert_near(test->aggregate.gb_per_s.max, 4, EXACT);
    assert_near(test->overlap, 1, EXACT);
}

static void a_long_run_keeps_every_so_many_samples(void **state)
{
    struct xb_observation seen[10];

    for (size_t s = 0; s < XB_COUNT(seen); s++)
        seen[s] = (struct xb_observation)SEEN(0, (double)s + 1, 20);
    bench_prepare(*state, "-1 (C0 C0 C0 1 4)", "");

    const struct xb_measure *measure =
        &figures_of(*state, seen, XB_COUNT(seen), 4)->transfers[0].measure;

    assert_int_equal(measure->sample_count, 3);
    assert_int_equal(measure->sample_stride, 4);
    assert_memory_equal(measure->samples_ns, ((double[]){1, 5, 9}), 3 * sizeof(double));
    assert_int_equal(measure->ns.count, 10);
    assert_near(measure->ns.mean, 5.5, EXACT);
    assert_near(measure->ns.max, 10, EXACT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(rates_follow_from_the_times),
        BENCH_TEST(an_executor_does_not_add_up_serialised_transfers),
        BENCH_TEST(executors_overlap_skew_and_aggregate),
        BENCH_TEST(every_time_is_of_one_pass),
        BENCH_TEST(a_time_below_the_clock_s_resolution_gives_finite_figures),
        BENCH_TEST(a_long_run_keeps_every_so_many_samples),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
