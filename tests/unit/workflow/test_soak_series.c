/* Series whose rounds last a second each, and the buckets and notes that must follow. */
#include <math.h>

#include "unit.h"
#include "workflow/soak.h"

static void add(struct xb_soak_series *series, int rounds, double figure)
{
    for (int r = 0; r < rounds; r++) {
        const double from_s = (double)series->whole.rounds;

        xb_soak_add(series, from_s, from_s + 1, figure, isnan(figure));
    }
}

/* `words` is NULL if there must be no note. */
static void assert_note(const struct xb_soak_series *series, const char *words)
{
    struct xb_notes notes = {0};

    xb_soak_add_notes(series, &notes);
    require(notes.count == (words ? 1 : 0));
    if (words)
        assert_string_equal(notes.items[0], words);
    xb_notes_free(&notes);
}

static void a_million_rounds_fill_even_buckets_without_gaps(void **state)
{
    struct xb_soak_series series = {0};

    (void)state;
    for (int r = 0; r < 1 << 19; r++) {
        add(&series, 1, 99);
        add(&series, 1, 101);
    }
    assert_int_equal(series.bucket_count, 32);
    for (size_t b = 0; b < series.bucket_count; b++) {
        const struct xb_soak_bucket *bucket = &series.buckets[b];

        assert_int_equal(bucket->rounds, 32768);
        assert_true(bucket->from_s == (double)b * 32768 && bucket->to_s == bucket->from_s + 32768);
        assert_true(bucket->lowest == 99 && bucket->highest == 101);
        assert_true(fabs(bucket->mean - 100) < 1e-6);
    }
    assert_note(&series, NULL);
    add(&series, 1, 100);
    assert_int_equal(series.bucket_count, 17);
}

static void failures_count_and_leave_the_figures_alone(void **state)
{
    struct xb_soak_series series = {0};

    (void)state;
    add(&series, 41, NAN);
    assert_note(&series, NULL);
    add(&series, 59, 10);
    assert_int_equal(series.whole.failures, 41);
    assert_true(series.whole.lowest == 10 && series.whole.mean == 10);
    assert_true(isnan(series.buckets[0].mean));
    assert_int_equal(series.buckets[10].failures, 1);
    assert_true(series.buckets[10].mean == 10);
    assert_note(&series, NULL);
}

static void a_drift_is_noted(void **state)
{
    struct xb_soak_series series = {0};

    (void)state;
    add(&series, 500, 100);
    add(&series, 500, 90);
    assert_note(&series, "the rate drifted down by 10% from the soak's first quarter to its last");
}

static void one_bad_round_outlives_the_merging(void **state)
{
    struct xb_soak_series rate = {0};
    struct xb_soak_series latency = {.unit = XB_IN_NS};

    (void)state;
    add(&rate, 76, 100);
    add(&rate, 1, 50);
    add(&rate, 10000, 100);
    assert_note(&rate, "the rate dipped 50% below its mean in the round that ended at 77.0 s");
    add(&latency, 9, 100);
    add(&latency, 1, 300);
    add(&latency, 10000, 100);
    assert_note(&latency, "the latency rose 200% above its mean in the round that ended at 10.0 s");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_million_rounds_fill_even_buckets_without_gaps),
        cmocka_unit_test(failures_count_and_leave_the_figures_alone),
        cmocka_unit_test(a_drift_is_noted),
        cmocka_unit_test(one_bad_round_outlives_the_merging),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
