#include "plan/rank_prefixes.h"

#include "plan/ranks.h"

#define TOGETHER_HINT "the rank wildcards of a transfer move together, as in R[0,1]C0->M->R[1,0]C0"

static size_t length_of(struct xb_range range)
{
    return (size_t)(range.last - range.first) + 1;
}

/* 0 for R*. */
static size_t list_length(const struct xb_wildcard *prefix)
{
    size_t length = 0;

    for (size_t r = 0; r < prefix->range_count; r++)
        length += length_of(prefix->ranges[r]);
    return length;
}

xb_status xb_count_placings(const struct xb_machine *machine, const struct xb_entry *entry,
                            size_t *count, xb_error *error)
{
    const size_t ranks = (size_t)xb_ranks_present(machine);
    bool takes_all = entry->prefix_count == 0;
    size_t listed = 1;
    int highest = 0;

    for (size_t p = 0; p < entry->prefix_count; p++) {
        const struct xb_wildcard *prefix = &entry->prefixes[p];
        const size_t length = list_length(prefix);

        if (length > 1 && listed > 1 && length != listed)
            return XB_SCAN_FAIL(error, entry->transfer, TOGETHER_HINT,
                                "one list has %zu ranks, and another %zu", listed, length);
        listed = XB_GREATER(listed, length);
        takes_all |= length == 0;
        for (size_t r = 0; r < prefix->range_count; r++)
            highest = XB_GREATER(highest, prefix->ranges[r].last);
    }
    XB_TRY(xb_check_rank(machine, highest, error));
    *count = takes_all ? ranks : listed;
    if (listed == 1 || listed == *count)
        return XB_OK;
    xb_error_set(error, XB_ERROR_UNAVAILABLE, "R* is %zu rank%s, but the list beside it has %zu",
                 ranks, xb_plural(ranks), listed);
    xb_error_hint(error, TOGETHER_HINT);
    return XB_ERROR_UNAVAILABLE;
}

static int rank_in(const struct xb_wildcard *prefix, size_t placing)
{
    for (size_t r = 0; r < prefix->range_count; r++) {
        if (placing < length_of(prefix->ranges[r]))
            return prefix->ranges[r].first + (int)placing;
        placing -= length_of(prefix->ranges[r]);
    }
    /* Only a single rank is shorter than the placings. */
    return prefix->ranges ? prefix->ranges[0].first : (int)placing;
}

xb_status xb_place_entry(const struct xb_entry *entry, size_t placing, struct xb_ranks *ranks,
                         xb_error *error)
{
    int home = entry->prefix_count > 0 ? rank_in(&entry->prefixes[0], placing) : (int)placing;

    for (size_t p = 0; p < entry->prefix_count; p++)
        if (entry->prefixes[p].field == XB_ENTRY_EXECUTOR)
            home = rank_in(&entry->prefixes[p], placing);
    *ranks = xb_ranks_all(home);
    for (size_t p = 0; p < entry->prefix_count; p++) {
        const struct xb_wildcard *prefix = &entry->prefixes[p];
        const int rank = rank_in(prefix, placing);

        if (prefix->field == XB_ENTRY_SOURCE)
            ranks->sources[prefix->end] = rank;
        else if (prefix->field == XB_ENTRY_DESTINATION)
            ranks->destinations[prefix->end] = rank;
        else if (rank != home)
            return XB_SCAN_FAIL(error, entry->transfer, "keep all its parts on one rank",
                                "only a stream can cross ranks, and not pingpong");
    }
    return XB_OK;
}
