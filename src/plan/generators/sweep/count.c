/* How many tests a sweep has, and what will stop it. */
#include <inttypes.h>
#include <math.h>

#include "plan/generators/sweep/sweep.h"

/* At ten tests a second, more than eleven days. */
#define MOST_PRACTICAL_TESTS 10000000

#define ASK_FOR_LIMIT "set SWEEP_TEST_LIMIT or SWEEP_TIME_LIMIT, or stop it with Ctrl-C"

/* n choose k; 0 if that needs more than 64 bits. */
static uint64_t binomial(uint64_t n, uint64_t k)
{
    uint64_t value = 1;

    for (uint64_t i = 1; i <= XB_LESSER(k, n - k); i++) {
        /* value * factor / i, without a product larger than the result */
        const uint64_t factor = n - i + 1;
        const uint64_t rest = value % i * factor / i;

        if (__builtin_mul_overflow(value / i, factor, &value) ||
            __builtin_add_overflow(value, rest, &value))
            return 0;
    }
    return value;
}

/* 0 if that needs more than 64 bits. */
static uint64_t count_combinations(const struct xb_sweep_spec *spec)
{
    uint64_t total = 0;

    for (size_t k = spec->fewest; k <= spec->most; k++) {
        const uint64_t count = binomial(spec->candidate_count, k);

        if (count == 0 || __builtin_add_overflow(total, count, &total))
            return 0;
    }
    return total;
}

/* Works in logarithms throughout, since the count may be beyond a double too. */
static double log10_combinations(const struct xb_sweep_spec *spec)
{
    double term = 0;
    double total = -INFINITY;

    for (size_t k = 1; k <= spec->most; k++) {
        term += log10((double)(spec->candidate_count - k + 1) / (double)k);
        if (k >= spec->fewest)
            total = fmax(total, term) + log10(1 + pow(10, -fabs(total - term)));
    }
    return total;
}

static void print_extent(struct xb_text *text, const struct xb_sweep_spec *spec, uint64_t total)
{
    if (spec->random_order)
        xb_text_printf(text, "the sweep has no last test: each is a random choice of ");
    else if (total > 0)
        xb_text_printf(text, "the sweep has %" PRIu64 " test%s: every choice of ", total,
                       xb_plural(total));
    else
        xb_text_printf(text, "the sweep has about 10^%.0f tests: every choice of ",
                       log10_combinations(spec));
    if (spec->fewest < spec->most)
        xb_text_printf(text, "%zu to ", spec->fewest);
    xb_text_printf(text, "%zu from %zu transfer%s", spec->most, spec->candidate_count,
                   xb_plural(spec->candidate_count));
}

static void print_end(struct xb_text *text, const struct xb_sweep_spec *spec, bool is_cut)
{
    if (is_cut)
        xb_text_printf(text, "; SWEEP_TEST_LIMIT stops it after %" PRIu64 " test%s",
                       spec->test_limit, xb_plural(spec->test_limit));
    if (spec->time_limit > 0)
        xb_text_printf(text, "%s SWEEP_TIME_LIMIT stops it after %" PRId64 " s",
                       is_cut ? ", unless" : ";", spec->time_limit);
    else if (spec->unending)
        xb_text_printf(text, "; it will not end%s: " ASK_FOR_LIMIT,
                       spec->random_order ? "" : " in practice");
}

uint64_t xb_sweep_count_tests(struct xb_sweep_spec *spec, struct xb_notes *notes)
{
    const uint64_t total = spec->random_order ? 0 : count_combinations(spec);
    const bool is_cut = spec->test_limit > 0 && (total == 0 || spec->test_limit < total);
    struct xb_text text = {0};

    spec->unending = spec->test_limit == 0 && (total == 0 || total > MOST_PRACTICAL_TESTS);
    print_extent(&text, spec, total);
    print_end(&text, spec, is_cut);
    xb_note(notes, "%s", xb_text_string(&text));
    notes->failed |= text.failed;
    xb_text_free(&text);
    if (spec->random_order || spec->random_bytes)
        xb_note(notes, "SWEEP_SEED=%" PRIu64 " repeats the sweep's random choices", spec->seed);
    if (spec->time_limit > 0)
        return 0;
    return is_cut ? spec->test_limit : total;
}
