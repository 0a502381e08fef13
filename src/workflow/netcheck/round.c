#include "workflow/netcheck/round.h"

#include "analysis/health/inputs.h"
#include "analysis/network/network.h"

/*
 * Each transfer is sized to last about TARGET_NS, which outlasts a time slice and a shaper's burst.
 * Pilots find that size from below, so that a link at a thousandth of its rate takes little longer.
 */
#define TARGET_NS 25e6
#define LONGEST_NS 100e6
enum {
    LATENCY_BYTES = 8,
    FIRST_BYTES = 256 << 10,
    LEAST_BYTES = 64 << 10,
    WORTHWHILE_BYTES = 1 << 20, /* is taken if it lasts no more than LONGEST_NS */
    MOST_GROWTH = 16
};

/* The transfers of one direction, of which `meetings[t]` gets the figure of transfer t. */
struct pass {
    struct xb_stepper *stepper;
    const struct xb_network *network;
    const struct xb_step_endpoint *ends;
    struct xb_meeting **meetings;
    struct xb_step_transfer *transfers;
    struct xb_step_figure *figures;
    size_t count;
    int side; /* of the senders, in the meetings' ports */
};

static void add_transfer(struct pass *pass, struct xb_meeting *meeting, bool by_gpu, uint64_t bytes)
{
    struct xb_step_endpoint ends[2];

    for (int side = 0; side < 2; side++) {
        const uint32_t port = meeting->ports[side];

        ends[side] = pass->ends[port];
        if (by_gpu)
            ends[side].memory =
                (struct xb_memory){XB_MEMORY_DEVICE, pass->network->ports[port].gpu};
    }
    pass->meetings[pass->count] = meeting;
    pass->transfers[pass->count++] =
        (struct xb_step_transfer){ends[pass->side], ends[!pass->side], bytes};
}

static xb_status run(struct pass *pass, enum xb_step_kind kind, xb_error *error)
{
    XB_TRY(xb_lead_step(pass->stepper, kind, pass->transfers, pass->count, pass->figures, error));
    for (size_t t = 0; t < pass->count; t++) {
        struct xb_meeting *meeting = pass->meetings[t];

        if (pass->figures[t].error && !meeting->has_wrong_data)
            meeting->error = pass->figures[t].error;
        meeting->has_wrong_data |= pass->figures[t].has_wrong_data;
    }
    return XB_OK;
}

static double as_saved(double figure)
{
    xb_round_figure(&figure);
    return figure;
}

static void give_up(double figures[2])
{
    for (int side = 0; side < 2; side++)
        if (figures[side] == XB_WANTED)
            figures[side] = 0;
}

/* Only the way itself delays the quickest round trip. A pair that fails it runs nothing more. */
static xb_status measure_latency(struct pass *pass, struct xb_meeting *meetings, size_t count,
                                 xb_error *error)
{
    for (size_t m = 0; m < count; m++)
        if (meetings[m].round_trip_us == XB_WANTED)
            add_transfer(pass, &meetings[m], false, LATENCY_BYTES);
    XB_TRY(run(pass, XB_STEP_LATENCY, error));
    for (size_t t = 0; t < pass->count; t++) {
        pass->meetings[t]->round_trip_us = as_saved(pass->figures[t].least_ns / 1000);
        if (!pass->figures[t].error)
            continue;
        give_up(pass->meetings[t]->host_gb_per_s);
        give_up(pass->meetings[t]->gpu_gb_per_s);
    }
    return XB_OK;
}

static uint64_t within_size(const struct pass *pass, double bytes)
{
    const uint64_t whole = (uint64_t)fmax(bytes / LEAST_BYTES, 1) * LEAST_BYTES;

    return XB_LESSER(whole, (uint64_t)pass->stepper->plan->settings->size);
}

static double *figure_for(const struct pass *pass, size_t transfer)
{
    struct xb_meeting *meeting = pass->meetings[transfer];
    const bool by_gpu = pass->transfers[transfer].from.memory.kind == XB_MEMORY_DEVICE;

    return &(by_gpu ? meeting->gpu_gb_per_s : meeting->host_gb_per_s)[pass->side];
}

/* Resizes the transfers, and drops those that failed. Returns whether any needs another pilot. */
static bool resize(struct pass *pass)
{
    const size_t count = pass->count;
    bool is_rough = false;

    pass->count = 0;
    for (size_t t = 0; t < count; t++) {
        struct xb_step_transfer transfer = pass->transfers[t];

        if (pass->figures[t].error) {
            *figure_for(pass, t) = 0;
            continue;
        }

        const double rate = (double)transfer.bytes / fmax(pass->figures[t].least_ns, 1);
        const uint64_t wanted =
            within_size(pass, fmax(rate * TARGET_NS, fmin(WORTHWHILE_BYTES, rate * LONGEST_NS)));

        is_rough |= wanted > MOST_GROWTH * transfer.bytes;
        transfer.bytes = XB_LESSER(wanted, MOST_GROWTH * transfer.bytes);
        pass->meetings[pass->count] = pass->meetings[t];
        pass->transfers[pass->count++] = transfer;
    }
    return is_rough;
}

static xb_status measure_rates(struct pass *pass, xb_error *error)
{
    bool needs_pilot = pass->stepper->plan->settings->size > FIRST_BYTES;

    while (needs_pilot) {
        XB_TRY(run(pass, XB_STEP_PILOT, error));
        needs_pilot = resize(pass);
    }
    XB_TRY(run(pass, XB_STEP_BANDWIDTH, error));
    for (size_t t = 0; t < pass->count; t++)
        *figure_for(pass, t) = as_saved(pass->figures[t].gb_per_s);
    return XB_OK;
}

/* A meeting's host memory comes before its GPUs'. Under load, it wants only one of the two. */
static void list_wanted(struct pass *pass, struct xb_meeting *meetings, size_t count)
{
    pass->count = 0;
    for (struct xb_meeting *meeting = meetings; meeting < meetings + count; meeting++) {
        const bool by_host = meeting->host_gb_per_s[pass->side] == XB_WANTED;

        if (by_host || meeting->gpu_gb_per_s[pass->side] == XB_WANTED)
            add_transfer(pass, meeting, !by_host, within_size(pass, FIRST_BYTES));
    }
}

static xb_status measure_all(struct pass *pass, struct xb_meeting *meetings, size_t count,
                             xb_error *error)
{
    XB_TRY(measure_latency(pass, meetings, count, error));
    for (pass->side = 0; pass->side < 2; pass->side++)
        for (list_wanted(pass, meetings, count); pass->count > 0;
             list_wanted(pass, meetings, count))
            XB_TRY(measure_rates(pass, error));
    return XB_OK;
}

xb_status xb_measure_round(struct xb_stepper *stepper, const struct xb_network *network,
                           const struct xb_step_endpoint *ends, struct xb_meeting *meetings,
                           size_t count, xb_error *error)
{
    struct xb_arena arena = {0};
    struct pass pass = {stepper,
                        network,
                        ends,
                        (struct xb_meeting **)xb_arena_alloc(&arena, count, sizeof(void *)),
                        xb_arena_alloc(&arena, count, sizeof *pass.transfers),
                        .figures = xb_arena_alloc(&arena, count, sizeof *pass.figures)};
    xb_status status;

    if (arena.failed)
        status = XB_OUT_OF_MEMORY(error);
    else
        status = measure_all(&pass, meetings, count, error);
    xb_arena_free(&arena);
    return status;
}
