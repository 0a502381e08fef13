#include <math.h>

#include "analysis/views/fit.h"
#include "base/macros.h"
#include "unit.h"

#define assert_near(found, expected) assert_true(fabs((found) - (expected)) <= 1e-9 * (expected))

static void a_line_is_recovered_over_seven_decades(void **state)
{
    struct xb_point points[24];

    (void)state;
    for (int p = 0; p < 24; p++)
        points[p] = (struct xb_point){ldexp(256, p), 2000 + ldexp(256, p) / 50};

    const struct xb_fit fit = xb_fit_points(points, XB_COUNT(points));

    assert_null(fit.refusal);
    assert_near(fit.latency_ns, 2000);
    assert_near(fit.peak_gb_per_s, 50);
    assert_near(fit.half_rate_bytes, 100000);
    assert_true(fit.worst_residual < 1e-9 && !fit.poor);
}

/* Plain least squares would let 1% of the longest time swamp the latency. */
static void small_sizes_count_as_much_as_large_ones(void **state)
{
    const struct xb_point points[] = {{1, 1001}, {1e3, 2000}, {1e8, 1.01e8}, {1e9, 0.99e9}};
    const struct xb_fit fit = xb_fit_points(points, XB_COUNT(points));

    (void)state;
    assert_true(fabs(fit.latency_ns - 1000) < 1);
    assert_true(fabs(fit.worst_residual - 0.01) < 0.001);
}

/* Through 0, the slope is sum(x/t) / sum((x/t)^2) = 9 / 33, for rates of 4, 4 and 1. */
static void a_curve_that_a_cache_bends_is_a_poor_fit(void **state)
{
    const struct xb_point points[] = {{4, 1}, {40, 10}, {400, 400}};
    const struct xb_fit fit = xb_fit_points(points, XB_COUNT(points));

    (void)state;
    assert_true(fit.latency_ns == 0 && fit.poor);
    assert_near(fit.peak_gb_per_s, 33.0 / 9);
    assert_near(fit.worst_residual, 24.0 / 33);
}

static void too_few_sizes_or_no_slope_give_no_fit(void **state)
{
    const struct xb_point two_sizes[] = {{4, 1}, {8, 2}, {4, 1}, {8, 2}};
    const struct xb_point flat[] = {{4, 0.7}, {8, 0.7}, {16, 0.7}};
    const struct xb_point falling[] = {{4, 9}, {8, 8}, {16, 7}};

    (void)state;
    assert_contains(xb_fit_points(NULL, 0).refusal, "fewer than 3");
    assert_contains(xb_fit_points(two_sizes, 4).refusal, "fewer than 3");
    assert_contains(xb_fit_points(flat, 3).refusal, "does not grow");
    assert_contains(xb_fit_points(falling, 3).refusal, "does not grow");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_is_recovered_over_seven_decades),
        cmocka_unit_test(small_sizes_count_as_much_as_large_ones),
        cmocka_unit_test(a_curve_that_a_cache_bends_is_a_poor_fit),
        cmocka_unit_test(too_few_sizes_or_no_slope_give_no_fit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
