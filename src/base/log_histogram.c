#include "base/log_histogram.h"

#include <math.h>

#include "base/macros.h"

enum { STEPS = 1 << XB_LOG_HISTOGRAM_STEP_BITS };

static unsigned bucket_of(uint64_t value)
{
    value = XB_LESSER(value, (UINT64_C(1) << XB_LOG_HISTOGRAM_VALUE_BITS) - 1);

    const unsigned shift =
        63 - (unsigned)__builtin_clzll(value | STEPS) - XB_LOG_HISTOGRAM_STEP_BITS;

    return shift * STEPS + (unsigned)(value >> shift);
}

static double middle_of(unsigned bucket)
{
    const unsigned shift = XB_GREATER(bucket / STEPS, 1) - 1;
    const double width = ldexp(1, (int)shift);

    return (bucket - shift * STEPS) * width + (width - 1) / 2;
}

void xb_log_histogram_add(struct xb_log_histogram *histogram, uint64_t value)
{
    histogram->min = histogram->count++ ? XB_LESSER(histogram->min, value) : value;
    histogram->max = XB_GREATER(histogram->max, value);
    histogram->sum += (double)value;
    histogram->sum_of_squares += (double)value * (double)value;
    histogram->buckets[bucket_of(value)]++;
}

void xb_log_histogram_merge(struct xb_log_histogram *into, const struct xb_log_histogram *from)
{
    if (from->count == 0)
        return;
    into->min = into->count ? XB_LESSER(into->min, from->min) : from->min;
    into->max = XB_GREATER(into->max, from->max);
    into->count += from->count;
    into->sum += from->sum;
    into->sum_of_squares += from->sum_of_squares;
    for (unsigned b = bucket_of(from->min); b <= bucket_of(from->max); b++)
        into->buckets[b] += from->buckets[b];
}

double xb_log_histogram_quantile(const struct xb_log_histogram *histogram, double fraction)
{
    const double wanted = fraction * (double)histogram->count;
    unsigned bucket = bucket_of(histogram->min);

    for (uint64_t below = histogram->buckets[bucket]; (double)below < wanted;)
        below += histogram->buckets[++bucket];
    return fmin(fmax(middle_of(bucket), (double)histogram->min), (double)histogram->max);
}

struct xb_summary xb_log_histogram_summary(const struct xb_log_histogram *histogram)
{
    if (histogram->count == 0)
        return (struct xb_summary){0};

    const double mean = histogram->sum / (double)histogram->count;
    const double variance = histogram->sum_of_squares / (double)histogram->count - mean * mean;
    const double median = xb_log_histogram_quantile(histogram, 0.5);
    const double range =
        xb_log_histogram_quantile(histogram, 0.75) - xb_log_histogram_quantile(histogram, 0.25);

    return (struct xb_summary){
        .count = histogram->count,
        .median = median,
        .mean = mean,
        .min = (double)histogram->min,
        .max = (double)histogram->max,
        .deviation = sqrt(fmax(variance, 0)),
        .spread = median > 0 ? range / median : 0,
        .interval = NAN,
    };
}
