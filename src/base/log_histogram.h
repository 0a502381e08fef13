/* A distribution of very many whole numbers, in a fixed space. Quantiles are within 0.4%. */
#ifndef XB_BASE_LOG_HISTOGRAM_H
#define XB_BASE_LOG_HISTOGRAM_H

#include "base/stats.h"

/* Each doubling has 2^7 buckets, up to 2^40. Greater values share the last bucket. */
enum {
    XB_LOG_HISTOGRAM_STEP_BITS = 7,
    XB_LOG_HISTOGRAM_VALUE_BITS = 40,
    XB_LOG_HISTOGRAM_BUCKETS = (XB_LOG_HISTOGRAM_VALUE_BITS - XB_LOG_HISTOGRAM_STEP_BITS + 1)
                               << XB_LOG_HISTOGRAM_STEP_BITS
};

/* Starts zeroed. */
struct xb_log_histogram {
    uint64_t count;
    uint64_t min;
    uint64_t max;
    double sum;
    double sum_of_squares;
    uint64_t buckets[XB_LOG_HISTOGRAM_BUCKETS];
};

void xb_log_histogram_add(struct xb_log_histogram *histogram, uint64_t value);
void xb_log_histogram_merge(struct xb_log_histogram *into, const struct xb_log_histogram *from);

/* The least value that this fraction of the values do not exceed. The histogram has some. */
double xb_log_histogram_quantile(const struct xb_log_histogram *histogram, double fraction);

/* It has no `interval`, which would assume that the values are independent. */
struct xb_summary xb_log_histogram_summary(const struct xb_log_histogram *histogram);

#endif
