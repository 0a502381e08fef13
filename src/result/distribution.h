/* How the times of an op's steps, or of its whole operations, are distributed. */
#ifndef XB_RESULT_DISTRIBUTION_H
#define XB_RESULT_DISTRIBUTION_H

#include "result/result.h"

#define XB_HISTOGRAM_BINS 10

/*
 * Bin b counts the samples from edges[b] up to, but without, edges[b + 1]. The last one holds the
 * maximum too. There is one bin if all samples are equal, and none if there are no samples.
 */
struct xb_histogram {
    size_t bin_count;
    double edges[XB_HISTOGRAM_BINS + 1];
    size_t counts[XB_HISTOGRAM_BINS];
};

/* The figures are NaN if the count is 0. */
struct xb_distribution {
    size_t count;
    double median;
    double mean;
    double min;
    double max;
    double p99;
    struct xb_histogram histogram;
};

/* Both return false if memory ran out. */
bool xb_distribute(const double *samples, size_t count, struct xb_distribution *distribution);

/* Given as a step's index, this asks for the time of a whole operation. */
#define XB_WHOLE_OPERATION SIZE_MAX

/* The distribution of one step's time in nanoseconds, over the timed runs that the result keeps. */
bool xb_distribute_step(const struct xb_transfer_result *row, size_t step,
                        struct xb_distribution *distribution);

/* The time of one of a run's operations. */
static inline double xb_run_latency_ns(const struct xb_op_run *run)
{
    return run->ns / (double)XB_GREATER(run->counts.operations, 1);
}

#endif
