/*
 * Each XCC (compute die) of an AMD GPU has its own clock. They usually agree to a fraction of a
 * microsecond, but can be milliseconds apart. The queue's events show when that is so, since no
 * block can run outside them.
 */
#include <stddef.h>

#include "plugins/gpu/runner/queue.h"

/* How far a launch's events may lie from its first and last block, if all the clocks agree. */
#define EVENT_SLACK_NS 10000.0

/* Either kind of record. Each begins with its start and end ticks. */
struct records {
    char *items;
    uint32_t count;
    size_t size;
    size_t unit_offset;
};

static uint64_t *ticks_of(struct records records, uint32_t index)
{
    return (uint64_t *)(records.items + index * records.size);
}

static uint32_t xcc_of(struct records records, uint32_t index)
{
    const void *unit = records.items + index * records.size + records.unit_offset;

    return xb_xcc_of_unit(*(const uint32_t *)unit);
}

static double length_ns(struct xb_span span)
{
    return span.end_ns - span.start_ns;
}

/*
 * Takes the XCCs to have started together, as they do unless other work holds one up. If the events
 * are too far apart for that, the busiest XCC is taken to have started late, so that the launch is
 * not shortened.
 */
static void start_together(const struct xb_queue *queue, const struct xb_span spans[XB_MAX_XCCS],
                           double shifts_ns[XB_MAX_XCCS])
{
    int busiest = 0;

    for (int x = 0; x < XB_MAX_XCCS; x++) {
        if (length_ns(spans[x]) >= 0)
            shifts_ns[x] = queue->events.start_ns - spans[x].start_ns;
        if (length_ns(spans[x]) > length_ns(spans[busiest]))
            busiest = x;
    }
    if (queue->start)
        shifts_ns[busiest] +=
            fmax(length_ns(queue->events) - length_ns(spans[busiest]) - EVENT_SLACK_NS, 0);
}

/* Returns false if the clocks agree with the events as they are. */
static bool find_shifts(const struct xb_queue *queue, const struct xb_span spans[XB_MAX_XCCS],
                        double shifts_ns[XB_MAX_XCCS])
{
    const struct xb_span events = queue->events;
    struct xb_span all = XB_EMPTY_SPAN;

    for (int x = 0; x < XB_MAX_XCCS; x++)
        all = xb_span_hull(all, spans[x]);
    if (length_ns(all) > length_ns(events) + queue->anchor.tick_ns) {
        start_together(queue, spans, shifts_ns);
        return true;
    }
    /* The launch's XCCs agree with each other, but the gate may have run on another. */
    for (int x = 0; x < XB_MAX_XCCS; x++)
        shifts_ns[x] = events.start_ns - all.start_ns;
    return all.start_ns < events.start_ns - EVENT_SLACK_NS ||
           all.end_ns > events.end_ns + EVENT_SLACK_NS;
}

static void align(const struct xb_queue *queue, struct records records)
{
    struct xb_span spans[XB_MAX_XCCS];
    double shifts_ns[XB_MAX_XCCS] = {0};

    if (xb_queue_gpu(queue)->xcc_count < 2)
        return;
    for (int x = 0; x < XB_MAX_XCCS; x++)
        spans[x] = XB_EMPTY_SPAN;
    for (uint32_t r = 0; r < records.count; r++) {
        const uint64_t *ticks = ticks_of(records, r);
        struct xb_span *span = &spans[xcc_of(records, r)];

        if (ticks[1] == 0)
            return;
        *span = xb_span_hull(*span, xb_queue_span(queue, ticks[0], ticks[1]));
    }
    if (!find_shifts(queue, spans, shifts_ns))
        return;
    for (uint32_t r = 0; r < records.count; r++) {
        const int64_t shift = llround(shifts_ns[xcc_of(records, r)] / queue->anchor.tick_ns);

        ticks_of(records, r)[0] += (uint64_t)shift;
        ticks_of(records, r)[1] += (uint64_t)shift;
    }
}

#define RECORDS(items, count, type)                                                                \
    ((struct records){(char *)(items), count, sizeof(type), offsetof(type, unit)})

_Static_assert(offsetof(struct xb_kernel_record, end_tick) == sizeof(uint64_t) &&
                   offsetof(struct xb_op_record, end_tick) == sizeof(uint64_t),
               "a record begins with its two ticks");

void xb_align_kernel_records(const struct xb_queue *queue, struct xb_kernel_record *records,
                             uint32_t count)
{
    align(queue, RECORDS(records, count, struct xb_kernel_record));
}

void xb_align_op_records(const struct xb_queue *queue, struct xb_op_record *records, uint32_t count)
{
    align(queue, RECORDS(records, count, struct xb_op_record));
}
