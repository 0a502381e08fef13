#include "model/collective.h"

#include "base/macros.h"
#include "model/tuning.h"

/* Twenty calls hide the cost of starting. So do fewer large ones, and they suit a slow network. */
enum { MOST_USUAL_CALLS = 20, USUAL_PASS_BYTES = 1 << 30 };

const struct xb_collective_class *xb_collective_class(int64_t operation)
{
    static const struct xb_collective_class classes[XB_COLLECTIVES] = {
        [XB_ALL_REDUCE] = {"all_reduce", .reduces = true},
        [XB_ALL_GATHER] = {"all_gather", .sends_part = true, .has_parts = true},
        [XB_REDUCE_SCATTER] = {"reduce_scatter", .reduces = true, .receives_part = true,
                               .has_parts = true},
        [XB_BROADCAST] = {.name = "broadcast"},
        [XB_ALL_TO_ALL] = {"all_to_all", .has_parts = true},
    };

    return &classes[operation];
}

static struct xb_part extent(bool is_part, struct xb_membership member, uint64_t bytes)
{
    const uint64_t part = bytes / (uint64_t)member.count;

    return is_part ? (struct xb_part){(uint64_t)member.index * part, part}
                   : (struct xb_part){0, bytes};
}

struct xb_part xb_collective_input(const struct xb_collective_options *options, uint64_t bytes)
{
    return extent(xb_collective_class(options->operation)->sends_part, options->member, bytes);
}

struct xb_part xb_collective_output(const struct xb_collective_options *options, uint64_t bytes)
{
    return extent(xb_collective_class(options->operation)->receives_part, options->member, bytes);
}

double xb_bus_bytes(int64_t operation, int members, uint64_t bytes)
{
    const double to_others = (double)bytes * (members - 1) / members;

    if (operation == XB_BROADCAST)
        return (double)bytes;
    return operation == XB_ALL_REDUCE ? 2 * to_others : to_others;
}

uint64_t xb_collective_calls(const struct xb_collective_options *options, uint64_t bytes)
{
    if (options->calls != XB_AUTO)
        return (uint64_t)options->calls;
    return XB_GREATER(XB_LESSER(USUAL_PASS_BYTES / bytes, MOST_USUAL_CALLS), 1);
}
