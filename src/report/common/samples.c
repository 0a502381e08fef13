#include "report/common/samples.h"

#include "model/throttle.h"
#include "report/common/figures.h"

static double bytes_of(const struct xb_measure *measure, size_t sample)
{
    return xb_known(measure->samples_bytes ? measure->samples_bytes[sample]
                                           : (double)measure->bytes);
}

/* A warm-up has no sample, but its operations are as large as those of the first timed run. */
static double warm_up_bytes(const struct xb_transfer_result *row, const struct xb_op_run *run,
                            size_t first_timed)
{
    if (first_timed == row->run_count)
        return NAN;
    return round(bytes_of(&row->measure, 0) * (double)run->counts.operations /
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
    sample->bytes = bytes_of(measure, timed);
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
