#include <math.h>

#include "analysis/views/cell_value.h"
#include "engine/test_result.h"
#include "plan/plan.h"
#include "result/distribution.h"
#include "unit.h"

static struct xb_distribution of(const double *samples, size_t count)
{
    struct xb_distribution times;

    require(xb_distribute(samples, count, &times));
    return times;
}

static void every_sample_lies_between_the_edges_of_its_bin(void **state)
{
    double samples[997];

    (void)state;
    for (size_t s = 0; s < XB_COUNT(samples); s++)
        samples[s] = 0.1 * (double)(s * s % 101) + 0.3;

    const struct xb_histogram histogram = of(samples, XB_COUNT(samples)).histogram;
    size_t total = 0;

    assert_int_equal(histogram.bin_count, XB_HISTOGRAM_BINS);
    for (size_t b = 0; b < histogram.bin_count; b++) {
        size_t inside = 0;

        for (size_t s = 0; s < XB_COUNT(samples); s++)
            inside += samples[s] >= histogram.edges[b] &&
                      (samples[s] < histogram.edges[b + 1] || b + 1 == histogram.bin_count);
        assert_int_equal(histogram.counts[b], inside);
        total += histogram.counts[b];
    }
    assert_int_equal(total, XB_COUNT(samples));
}

static void the_maximum_is_in_the_last_bin(void **state)
{
    const struct xb_histogram histogram = of((const double[]){110, 10, 20, 19}, 4).histogram;
    const size_t expected[XB_HISTOGRAM_BINS] = {2, 1, [9] = 1};

    (void)state;
    assert_memory_equal(histogram.counts, expected, sizeof expected);
    assert_true(histogram.edges[0] == 10 && histogram.edges[1] == 20 && histogram.edges[10] == 110);
}

static void equal_samples_have_one_bin_and_no_samples_have_none(void **state)
{
    const struct xb_histogram equal = of((const double[]){7, 7, 7}, 3).histogram;

    (void)state;
    assert_int_equal(equal.bin_count, 1);
    assert_int_equal(equal.counts[0], 3);
    assert_true(equal.edges[0] == 7 && equal.edges[1] == 7);
    assert_int_equal(of(NULL, 0).histogram.bin_count, 0);
    assert_true(isnan(of(NULL, 0).p99));
}

static void p99_is_interpolated(void **state)
{
    const struct xb_distribution times = of((const double[]){200, 0, 100}, 3);

    (void)state;
    assert_true(fabs(times.p99 - 198) < 1e-9);
    assert_true(times.median == 100 && times.mean == 100 && times.min == 0 && times.max == 200);
}

/* Reads the cell of a pin whose timed cycles take 10, 20 and 60 ns, a fifth in the first step. */
static size_t read_pin(enum xb_view_value value, int statistic, struct xb_cell_value *values)
{
    static const struct xb_op_run runs[] = {
        {true, 9000, NAN, .counts = {.operations = 2, .step_ns = {900, 3600}}},
        {false, 20, NAN, .counts = {.operations = 2, .step_ns = {2, 8}}},
        {false, 120, NAN, .counts = {.operations = 2, .step_ns = {12, 48}}},
        {false, 40, NAN, .counts = {.operations = 2, .step_ns = {4, 16}}},
    };
    const struct xb_view view = {.value = value, .statistic = statistic};
    const struct xb_transfer transfer = {.op = XB_OP_PIN, .bytes = 4096};
    const struct xb_cell cell = {.row = "row", .column = ""};
    const struct xb_test planned = {
        .transfers = &transfer, .transfer_count = 1, .cells = &cell, .cell_count = 1};
    struct xb_result *result = NULL;
    xb_error error;

    require(xb_result_create(XB_RESULT_RUN, NULL, NULL, &result, &error) == XB_OK);
    result->views = &view;
    result->view_count = 1;

    struct xb_test_result *test = xb_result_add_test(result, &planned);

    require(test);
    test->transfers[0] = (struct xb_transfer_result){
        .transfer = transfer,
        .latency_ns = {.count = 3, .median = 20, .mean = 30, .min = 10, .max = 60},
        .runs = runs,
        .run_count = XB_COUNT(runs),
        .step_names = {"lock", "unlock"},
        .step_count = 2,
    };

    const size_t count = xb_count_cell_values(result, 0, 0);

    require(count <= 2 && xb_read_cells(result, 0, values));
    xb_result_destroy(result);
    return count;
}

static void a_latency_view_shows_its_statistic_of_the_timed_runs(void **state)
{
    static const double expected[] = {
        [XB_MEDIAN] = 20, [XB_MEAN] = 30, [XB_MIN] = 10, [XB_MAX] = 60, [XB_P99] = 59.2};
    struct xb_cell_value values[2];

    (void)state;
    for (int statistic = 0; statistic <= XB_P99; statistic++) {
        assert_int_equal(read_pin(XB_VALUE_LATENCY, statistic, values), 1);
        assert_true(fabs(values[0].latency_ns - expected[statistic]) < 1e-9);
        assert_true(isnan(values[0].gb_per_s));
    }
}

static void a_view_of_steps_has_a_value_for_each(void **state)
{
    struct xb_cell_value values[2];

    (void)state;
    assert_int_equal(read_pin(XB_VALUE_STEPS, XB_MEAN, values), 2);
    assert_string_equal(values[0].step, "lock");
    assert_string_equal(values[1].step, "unlock");
    assert_true(values[0].latency_ns == 6 && values[1].latency_ns == 24);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sample_lies_between_the_edges_of_its_bin),
        cmocka_unit_test(the_maximum_is_in_the_last_bin),
        cmocka_unit_test(equal_samples_have_one_bin_and_no_samples_have_none),
        cmocka_unit_test(p99_is_interpolated),
        cmocka_unit_test(a_latency_view_shows_its_statistic_of_the_timed_runs),
        cmocka_unit_test(a_view_of_steps_has_a_value_for_each),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
