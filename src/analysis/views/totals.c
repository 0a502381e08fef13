#include "analysis/views/totals.h"

#include <math.h>

static double passes_of(const struct xb_transfer_result *row)
{
    return XB_GREATER(row->passes, 1);
}

/* When its time starts to count, which is before its own start if it had to wait. */
static double start_of(const struct xb_transfer_result *row)
{
    return fmin(row->span.start_ns, row->span.end_ns - row->measure.ns.median * passes_of(row));
}

double xb_total_rate(const struct xb_test_result *test, const size_t *transfers, size_t count,
                     xb_statistic statistic, struct xb_arena *arena)
{
    struct xb_measure total = {0};
    struct xb_series spans = {0};
    size_t samples = SIZE_MAX;
    double first_ns = INFINITY;
    bool kept = true;

    if (count == test->transfer_count)
        return xb_measure_rate(&test->combined, statistic);
    for (size_t t = 0; t < count; t++) {
        const struct xb_transfer_result *row = &test->transfers[transfers[t]];

        total.bytes += row->measure.bytes * XB_GREATER(row->passes, 1);
        samples = XB_LESSER(samples, row->measure.sample_count);
        first_ns = fmin(first_ns, start_of(row));
    }
    for (size_t s = 0; s < samples && count > 0 && kept; s++) {
        double last_ns = first_ns;

        for (size_t t = 0; t < count; t++) {
            const struct xb_transfer_result *row = &test->transfers[transfers[t]];

            last_ns = fmax(last_ns, start_of(row) + row->measure.samples_ns[s] * passes_of(row));
        }
        kept = xb_series_add(&spans, last_ns - first_ns);
    }
    kept = kept && xb_measure_set(&total, &spans, arena);
    arena->failed |= !kept;
    xb_series_free(&spans);
    return kept ? xb_measure_rate(&total, statistic) : NAN;
}
