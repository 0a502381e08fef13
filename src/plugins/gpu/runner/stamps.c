#include "plugins/gpu/runner/stamps.h"

#include <stdlib.h>

/* A stamp of an earlier iteration lies before its block's start. */
static uint32_t count_sound(const uint64_t *stamps, size_t count, const struct xb_op_record *record)
{
    uint64_t previous = record->start_tick;
    uint32_t sound = 0;

    for (size_t s = 0; s < count; s++) {
        sound += previous <= stamps[s] && stamps[s] <= record->end_tick;
        previous = XB_GREATER(previous, stamps[s]);
    }
    return sound;
}

/* Of one round, whose stamps lie `stride` apart. */
static uint64_t delta_ticks(const uint64_t *stamps, size_t stride, uint32_t blocks)
{
    uint64_t earliest = stamps[0];
    uint64_t latest = stamps[0];

    for (uint32_t b = 1; b < blocks; b++) {
        earliest = XB_LESSER(earliest, stamps[b * stride]);
        latest = XB_GREATER(latest, stamps[b * stride]);
    }
    return latest - earliest;
}

static void summarise(const uint64_t *stamps, const struct xb_op_launch *launch, double tick_ns,
                      struct xb_observation *seen)
{
    const size_t readings = (size_t)launch->arguments.options.clocks.readings;
    double least_ns = INFINITY;
    double greatest_ns = 0;
    double sum_ns = 0;

    for (uint32_t b = 0; b < launch->blocks; b++)
        seen->checksum +=
            count_sound(stamps + b * readings, readings, &launch->arguments.records[b]);
    for (size_t r = 0; r < readings; r++) {
        const double ns = (double)delta_ticks(stamps + r, readings, launch->blocks) * tick_ns;

        least_ns = fmin(least_ns, ns);
        greatest_ns = fmax(greatest_ns, ns);
        sum_ns += ns;
    }
    seen->counts.step_ns[XB_LEAST_DELTA] = least_ns;
    seen->counts.step_ns[XB_MEAN_DELTA] = sum_ns / (double)readings;
    seen->counts.step_ns[XB_GREATEST_DELTA] = greatest_ns;
}

xb_status xb_collect_stamps(const struct xb_queue *queue, const struct xb_op_launch *launch,
                            double tick_ns, xb_error *error)
{
    const size_t bytes = xb_stamp_bytes(launch->blocks, &launch->arguments);
    uint64_t *stamps = malloc(bytes);

    if (!stamps)
        return XB_OUT_OF_MEMORY(error);

    const xb_status status =
        xb_device_copy(queue->backend, queue->gpu, stamps, launch->arguments.stamps, bytes, error);

    if (status == XB_OK)
        summarise(stamps, launch, tick_ns, &queue->jobs[0]->seen);
    free(stamps);
    return status;
}
