/* What a soak found, as plain data in the result's arena. Times are seconds since it began. */
#ifndef XB_RESULT_SOAK_H
#define XB_RESULT_SOAK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "model/view.h"

#define XB_SOAK_BUCKETS 32

/* Successive rounds of one test. A round's figure is its median; wrong data gives none. */
struct xb_soak_bucket {
    double from_s; /* when the test began in the first of them */
    double to_s;   /* when it ended in the last */
    uint64_t rounds;
    uint64_t failures;
    uint64_t measured; /* the rounds that gave a figure; without any, the next four are NaN */
    double lowest;
    double mean;
    double highest;
    double worst_at_s; /* the end of the round with the lowest rate, or the highest latency */
};

struct xb_soak_failure {
    uint64_t round; /* from 1; 0 if nothing failed */
    double at_s;
};

/* One test's rounds. When the buckets run out, neighbours merge, and 16 or more remain. */
struct xb_soak_series {
    /* The figure is the test's `combined` rate, or that of its slowest latency or compute load. */
    enum xb_unit unit;
    struct xb_soak_bucket whole;
    struct xb_soak_bucket buckets[XB_SOAK_BUCKETS];
    size_t bucket_count;
    /* The test's reason is that of this failure, or of a later mismatch. */
    struct xb_soak_failure first_failure;
};

struct xb_soak_report {
    double planned_s;
    uint64_t rounds; /* in which a test ended; the last may have been cut short */
    struct xb_soak_failure first_failure;
    size_t failed_test; /* the index of the test that had it */
};

#endif
