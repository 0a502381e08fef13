#include "plugins/gpu/runner/clock_stamps.h"

#include <string.h>

/* A valid stamp is in order, and within its block's run. One of an earlier iteration is not. */
static uint32_t count_valid(const uint64_t *ticks, size_t count, const struct xb_op_record *record)
{
    uint64_t previous = record->start_tick;
    uint32_t valid = 0;

    for (size_t s = 0; s < count; s++) {
        valid += previous <= ticks[s] && ticks[s] <= record->end_tick;
        previous = XB_GREATER(previous, ticks[s]);
    }
    return valid;
}

static uint32_t xcc_of_block(const struct xb_op_launch *launch, uint32_t block)
{
    return xb_xcc_of_unit(launch->arguments.records[block].unit);
}

static bool is_compared(const struct xb_op_launch *launch, uint32_t block)
{
    return !((uint64_t)launch->arguments.options.clocks.xcc_mask >> xcc_of_block(launch, block) &
             1);
}

/* The spread of one round's stamps. It also finds each XCC's earliest one. */
static uint64_t compare_round(const struct xb_op_launch *launch, size_t round,
                              struct xb_clock_stamps *stamps)
{
    const size_t readings = (size_t)launch->arguments.options.clocks.readings;
    uint64_t earliest = UINT64_MAX;
    uint64_t latest = 0;

    memset(stamps->xcc_ticks, 0, sizeof stamps->xcc_ticks);
    for (uint32_t b = 0; b < launch->blocks; b++) {
        const uint64_t tick = stamps->ticks[b * readings + round];
        uint64_t *of_xcc = &stamps->xcc_ticks[xcc_of_block(launch, b)];

        if (!is_compared(launch, b))
            continue;
        earliest = XB_LESSER(earliest, tick);
        latest = XB_GREATER(latest, tick);
        *of_xcc = *of_xcc ? XB_LESSER(*of_xcc, tick) : tick;
    }
    return latest - earliest;
}

static void set_deltas(const struct xb_op_launch *launch, struct xb_clock_stamps *stamps,
                       struct xb_counts *counts)
{
    const size_t readings = (size_t)launch->arguments.options.clocks.readings;
    double least_ns = INFINITY;
    double greatest_ns = 0;
    double sum_ns = 0;

    for (size_t r = 0; r < readings; r++) {
        const double ns = (double)compare_round(launch, r, stamps) * counts->tick_ns;

        least_ns = fmin(least_ns, ns);
        greatest_ns = fmax(greatest_ns, ns);
        sum_ns += ns;
    }
    counts->step_ns[XB_LEAST_DELTA] = least_ns;
    counts->step_ns[XB_MEAN_DELTA] = sum_ns / (double)readings;
    counts->step_ns[XB_GREATEST_DELTA] = greatest_ns;
}

/* The reading that ends the loop takes as long as the others, so it counts too. */
static xb_status set_reading_cost(const struct xb_queue *queue, uint32_t readings,
                                  struct xb_counts *counts, xb_error *error)
{
    uint64_t ticks;

    XB_TRY(xb_device_time_readings(queue->backend, queue->gpu, readings, &ticks, error));
    counts->step_ns[XB_READING_COST] = (double)ticks * counts->tick_ns / (readings + 1.0);
    return XB_OK;
}

xb_status xb_collect_clock_stamps(const struct xb_queue *queue, const struct xb_op_launch *launch,
                                  struct xb_clock_stamps *stamps, xb_error *error)
{
    const struct xb_clocks_options *options = &launch->arguments.options.clocks;
    const size_t readings = (size_t)options->readings;
    struct xb_observation *seen = &queue->jobs[0]->seen;
    uint32_t compared = 0;

    XB_TRY(xb_device_copy(queue->backend, queue->gpu, stamps->ticks, launch->arguments.stamps,
                          xb_stamp_bytes(launch->blocks, &launch->arguments), error));
    for (uint32_t b = 0; b < launch->blocks; b++) {
        seen->checksum +=
            count_valid(stamps->ticks + b * readings, readings, &launch->arguments.records[b]);
        compared += is_compared(launch, b);
    }
    if (options->xcc_mask != 0 && compared < 2)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "xcc_mask leaves %u of the blocks on GPU %d, and a delta needs 2", compared,
                       queue->gpu);
    seen->counts.tick_ns = queue->anchor.tick_ns;
    set_deltas(launch, stamps, &seen->counts);
    seen->xcc_ticks = stamps->xcc_ticks;
    seen->xcc_count = xb_gpu_xccs(xb_queue_gpu(queue));
    return set_reading_cost(queue, (uint32_t)options->timed_readings, &seen->counts, error);
}
