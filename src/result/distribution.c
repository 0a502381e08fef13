#include "result/distribution.h"

#include <math.h>
#include <stdlib.h>

static struct xb_histogram histogram_of(const double *sorted, size_t count)
{
    const double min = sorted[0];
    const double max = sorted[count - 1];
    struct xb_histogram histogram = {.bin_count = max > min ? XB_HISTOGRAM_BINS : 1};

    for (size_t b = 0; b < histogram.bin_count; b++)
        histogram.edges[b] = min + (max - min) * (double)b / XB_HISTOGRAM_BINS;
    histogram.edges[histogram.bin_count] = max;
    /* Samples are compared with the edges, since a division could round one into the wrong bin. */
    for (size_t s = 0, b = 0; s < count; s++) {
        while (b + 1 < histogram.bin_count && sorted[s] >= histogram.edges[b + 1])
            b++;
        histogram.counts[b]++;
    }
    return histogram;
}

bool xb_distribute(const double *samples, size_t count, struct xb_distribution *distribution)
{
    double sum = 0;

    *distribution =
        (struct xb_distribution){.median = NAN, .mean = NAN, .min = NAN, .max = NAN, .p99 = NAN};
    if (count == 0)
        return true;

    double *sorted = xb_sorted_copy(samples, count);

    if (!sorted)
        return false;
    for (size_t s = 0; s < count; s++)
        sum += sorted[s];
    *distribution = (struct xb_distribution){
        .count = count,
        .median = xb_quantile(sorted, count, 0.5),
        .mean = sum / (double)count,
        .min = sorted[0],
        .max = sorted[count - 1],
        .p99 = xb_quantile(sorted, count, 0.99),
        .histogram = histogram_of(sorted, count),
    };
    free(sorted);
    return true;
}

bool xb_distribute_step(const struct xb_transfer_result *row, size_t step,
                        struct xb_distribution *distribution)
{
    double *samples = calloc(row->run_count + 1, sizeof *samples);
    size_t count = 0;

    for (size_t r = 0; samples && r < row->run_count; r++) {
        const struct xb_op_run *run = &row->runs[r];

        if (!run->warm_up)
            samples[count++] =
                step == XB_WHOLE_OPERATION ? xb_run_latency_ns(run) : run->counts.step_ns[step];
    }

    const bool done = xb_distribute(samples, count, distribution) && samples;

    /* A storage transfer keeps no runs, but only the percentiles of its requests. */
    if (row->storage)
        distribution->p99 = row->storage->p99_ns;
    free(samples);
    return done;
}
