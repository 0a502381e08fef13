#include "unit.h"

#include <stdlib.h>

#include "base/log_histogram.h"
#include "base/macros.h"
#include "base/random.h"

enum { COUNT = 20000 };

static void quantiles_agree_with_the_sorted_values(void **state)
{
    (void)state;
    static const double fractions[] = {0.001, 0.25, 0.5, 0.9, 0.99, 0.999, 1};
    static struct xb_log_histogram halves[2], whole;
    static double values[COUNT];
    uint64_t seed = 1;
    double sum = 0;

    for (size_t v = 0; v < COUNT; v++) {
        const uint64_t value = xb_random(&seed) >> (26 + xb_random_below(&seed, 38));

        xb_log_histogram_add(&halves[v % 2], value);
        sum += values[v] = (double)value;
    }
    xb_log_histogram_merge(&whole, &halves[0]);
    xb_log_histogram_merge(&whole, &halves[1]);
    xb_sort_samples(values, COUNT);
    for (size_t f = 0; f < XB_COUNT(fractions); f++) {
        const double exact = values[(size_t)ceil(fractions[f] * COUNT) - 1];

        assert_near(xb_log_histogram_quantile(&whole, fractions[f]), exact, exact * 0.004);
    }

    const struct xb_summary summary = xb_log_histogram_summary(&whole);

    assert_int_equal(summary.count, COUNT);
    assert_near(summary.min, values[0], 0);
    assert_near(summary.max, values[COUNT - 1], 0);
    assert_near(summary.mean, sum / COUNT, 1);
}

static void one_slow_value_in_a_thousand_shows_only_in_the_tail(void **state)
{
    (void)state;
    static struct xb_log_histogram histogram;

    for (int v = 0; v < 1000; v++)
        xb_log_histogram_add(&histogram, v == 500 ? UINT64_MAX : 100);
    assert_near(xb_log_histogram_quantile(&histogram, 0.999), 100, 0);
    assert_true(xb_log_histogram_quantile(&histogram, 0.9999) > 1e12);
    assert_near(xb_log_histogram_summary(&histogram).spread, 0, 0);
}

static void a_shuffle_has_each_item_once(void **state)
{
    (void)state;
    static const uint64_t counts[] = {1, 2, 3, 4, 5, 255, 256, 257, 4097};

    for (size_t c = 0; c < XB_COUNT(counts); c++) {
        for (uint64_t key = 0; key < 4; key++) {
            bool is_taken[4097] = {0};

            for (uint64_t position = 0; position < counts[c]; position++) {
                const uint64_t item = xb_shuffled(key, counts[c], position);

                require(item < counts[c] && !is_taken[item]);
                is_taken[item] = true;
            }
        }
    }
}

/* Neighbours in a random order are a third of the range apart, on average. */
static void a_shuffle_leaves_nothing_to_read_ahead(void **state)
{
    (void)state;
    for (uint64_t key = 0; key < 8; key++) {
        double distance = 0;
        int repeated_strides = 0;
        int64_t stride = 0;

        for (uint64_t position = 1; position < COUNT; position++) {
            const int64_t next = (int64_t)xb_shuffled(key, COUNT, position) -
                                 (int64_t)xb_shuffled(key, COUNT, position - 1);

            repeated_strides += next == stride;
            distance += (double)llabs(stride = next);
        }
        assert_near(distance / COUNT / COUNT, 1.0 / 3, 0.02);
        assert_true(repeated_strides < COUNT / 100);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantiles_agree_with_the_sorted_values),
        cmocka_unit_test(one_slow_value_in_a_thousand_shows_only_in_the_tail),
        cmocka_unit_test(a_shuffle_has_each_item_once),
        cmocka_unit_test(a_shuffle_leaves_nothing_to_read_ahead),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
