#include "report/common/figures.h"

#include <stdlib.h>

#include "base/clock.h"
#include "model/throttle.h"

const char *xb_setting_of(const struct xb_result *result, const struct xb_test_result *test,
                          const char *key, const char *otherwise)
{
    return xb_recorded_value(
        test->settings, test->setting_count, key,
        xb_recorded_value(result->settings, result->setting_count, key, otherwise));
}

size_t xb_count_tests(const struct xb_result *result, xb_outcome outcome)
{
    size_t count = 0;

    for (size_t t = 0; t < result->test_count; t++)
        count += result->tests[t].outcome == outcome;
    return count;
}

const char *xb_peer_path_name(enum xb_peer_path path)
{
    return path == XB_PATH_UNKNOWN ? NULL : xb_peer_path_names[path];
}

struct xb_summary xb_summary_or_nan(const struct xb_summary *summary)
{
    static const struct xb_summary unmeasured = {
        .median = NAN,
        .mean = NAN,
        .min = NAN,
        .max = NAN,
        .deviation = NAN,
        .spread = NAN,
        .interval = NAN,
    };

    return summary->count > 0 ? *summary : unmeasured;
}

double xb_traffic_gb_per_s(const struct xb_transfer_result *transfer)
{
    const struct xb_measure *measure = &transfer->measure;

    if (!xb_has_rate(transfer->transfer.op, &transfer->transfer.options) ||
        transfer->traffic_bytes == 0)
        return NAN;
    /* If the bytes vary, their mean over the median time is not the median rate. */
    if (measure->samples_bytes)
        return measure->gb_per_s.median * (double)transfer->traffic_bytes / (double)measure->bytes;
    return (double)transfer->traffic_bytes / xb_summary_or_nan(&measure->ns).median;
}

double xb_blocks_per_s(const struct xb_transfer_result *row)
{
    if (!xb_moves_blocks(row->transfer.op))
        return NAN;
    return xb_measure_rate(&row->measure, XB_MEDIAN) * (double)XB_NS_PER_S /
           (double)row->transfer.options.blocks.block_bytes;
}

double xb_requests_per_s(const struct xb_transfer_result *row)
{
    const double ns = xb_summary_or_nan(&row->measure.ns).median;

    return row->storage ? (double)row->storage->requests * (double)XB_NS_PER_S / ns : NAN;
}

bool xb_op_times(const struct xb_transfer_result *row, size_t step, struct xb_distribution *times)
{
    const struct xb_summary *all = &row->latency_ns;

    if (all->count == 0)
        return xb_distribute(NULL, 0, times);
    if (!xb_distribute_step(row, step, times))
        return false;
    if (step == XB_WHOLE_OPERATION) {
        times->count = all->count;
        times->median = all->median;
        times->mean = all->mean;
        times->min = all->min;
        times->max = all->max;
    }
    return true;
}

double *xb_percentiles_ns(const struct xb_measure *measure, const struct xb_display *display)
{
    const struct xb_integer_list *percents = &display->percentiles;
    const size_t count = percents->count > 0 ? measure->sample_count : 0;
    double *sorted = xb_sorted_copy(measure->samples_ns, count);
    double *times = sorted ? calloc(percents->count + 1, sizeof *times) : NULL;

    for (size_t p = 0; times && p < percents->count; p++)
        times[p] = count > 0 ? xb_quantile(sorted, count, (double)percents->items[p] / 100) : NAN;
    free(sorted);
    return times;
}

uint64_t xb_node_cache_bytes(const struct xb_node *node)
{
    uint64_t bytes = 0;

    for (int c = 0; c < node->cpu_count; c++) {
        int first = 0;

        while (node->cpus[first].cache != node->cpus[c].cache)
            first++;
        if (first == c)
            bytes += node->cpus[c].cache_bytes;
    }
    return bytes;
}

/* A warm-up's bytes are not recorded, but its operations are as large as the first timed run's. */
static double warm_up_bytes(const struct xb_transfer_result *row, const struct xb_op_run *run,
                            size_t first_timed)
{
    if (first_timed == row->run_count)
        return NAN;
    return round(xb_sample_bytes(&row->measure, 0) * (double)run->counts.operations /
                 (double)row->runs[first_timed].counts.operations);
}

bool xb_next_sample(const struct xb_transfer_result *row, struct xb_sample *sample)
{
    const struct xb_measure *measure = &row->measure;
    const size_t index = sample->taken++;

    while (sample->warm_ups < row->run_count && row->runs[sample->warm_ups].warm_up)
        sample->warm_ups++;
    if (measure->sample_count == 0 || index >= sample->warm_ups + measure->sample_count)
        return false;
    sample->warm_up = index < sample->warm_ups;
    if (sample->warm_up) {
        sample->number = index + 1;
        sample->run = &row->runs[index];
        sample->bytes = warm_up_bytes(row, sample->run, sample->warm_ups);
        sample->ns = sample->run->ns / XB_GREATER(row->passes, 1);
        return true;
    }

    const size_t timed = index - sample->warm_ups;
    const uint64_t run = sample->warm_ups + timed * measure->sample_stride;

    sample->number = xb_iteration_number(measure, timed);
    sample->run = run < row->run_count ? &row->runs[run] : NULL;
    sample->bytes = xb_sample_bytes(measure, timed);
    sample->ns = measure->samples_ns[timed];
    return true;
}

struct xb_counts xb_typical_counts(const struct xb_transfer_result *row)
{
    struct xb_counts all = {0};
    uint64_t timed = 0;

    for (size_t r = 0; r < row->run_count; r++) {
        const struct xb_counts *counts = &row->runs[r].counts;

        if (row->runs[r].warm_up)
            continue;
        timed++;
        all.operations += counts->operations;
        all.cycles += counts->cycles;
        if (counts->clock_mhz > 0) {
            all.throttles |= counts->throttles;
            if (all.clock_mhz == 0 || counts->clock_mhz < all.clock_mhz)
                all.clock_mhz = counts->clock_mhz;
        }
    }
    if (timed > 0) {
        all.operations /= timed;
        all.cycles /= timed;
    }
    return all;
}

void xb_print_known_throttles(struct xb_text *text, const struct xb_counts *counts)
{
    if (counts->clock_mhz > 0)
        xb_print_throttles(text, counts->throttles);
}
