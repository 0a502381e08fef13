#include "engine/limits.h"

/* Work that gave no rate, which is then NaN, meets no limit. */
static bool is_missed(struct xb_limits limits, double rate)
{
    return isnan(rate) ? xb_has_limit(limits) : xb_limits_missed(limits, rate);
}

static void print_miss(struct xb_text *text, struct xb_limits limits, double rate)
{
    const bool low = rate < limits.min;

    if (isnan(rate)) {
        xb_text_printf(text, "it has a limit, but no rate was measured");
        return;
    }
    xb_text_printf(text, "%s GB/s is %s %s GB/s", xb_real_token(round(rate * 1e4) / 1e4).text,
                   low ? "below the minimum of" : "above the maximum of",
                   xb_real_token(low ? limits.min : limits.max).text);
}

static size_t list_misses(const struct xb_test_result *test, struct xb_text *first)
{
    const double total = xb_measure_rate(&test->aggregate, XB_MEDIAN);
    size_t count = 0;

    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_transfer_result *row = &test->transfers[t];
        const double rate = xb_measure_rate(&row->measure, XB_MEDIAN);

        if (is_missed(row->transfer.expect, rate) && count++ == 0) {
            xb_text_printf(first, "transfer %zu (", t);
            xb_print_route(first, &row->transfer);
            xb_text_printf(first, "): ");
            print_miss(first, row->transfer.expect, rate);
        }
    }
    if (is_missed(test->expect_total, total) && count++ == 0) {
        xb_text_printf(first, isnan(total) ? "the total: " : "the total of ");
        print_miss(first, test->expect_total, total);
    }
    return count;
}

void xb_judge_limits(const struct xb_test *planned, struct xb_test_result *test,
                     struct xb_arena *arena)
{
    struct xb_text reason = {0};

    if (test->outcome != XB_OUTCOME_OK)
        return;

    size_t misses = list_misses(test, &reason);

    if (misses > 0 && planned->has_fewer_threads && !planned->left_out_limit) {
        test->limits_are_excused = true;
        misses = 0;
    }
    if (planned->left_out_limit && misses++ == 0)
        xb_text_printf(&reason, "a transfer with a limit was left out: %s",
                       planned->left_out_reason);
    if (misses > 1)
        xb_text_printf(&reason, "; %zu limits were missed in all", misses);
    if (misses > 0) {
        test->outcome = XB_OUTCOME_FAILED;
        test->reason = xb_arena_string(arena, xb_text_string(&reason));
    }
    xb_text_free(&reason);
}
