#include "plan/lines/pingpong.h"

#include "settings/op_options.h"

/*
 * Copies a half's wildcards or prefixes, apart from those of its source, which is unused. The
 * pong's destination becomes the source of the whole, and its executor becomes the partner.
 */
static size_t copy_wildcards(struct xb_wildcard *whole, const struct xb_wildcard *half,
                             size_t count, bool is_pong)
{
    size_t taken = 0;

    for (size_t w = 0; w < count; w++) {
        struct xb_wildcard wildcard = half[w];

        if (wildcard.field == XB_ENTRY_SOURCE)
            continue;
        if (is_pong)
            wildcard.field =
                wildcard.field == XB_ENTRY_DESTINATION ? XB_ENTRY_SOURCE : XB_ENTRY_PARTNER;
        whole[taken++] = wildcard;
    }
    return taken;
}

static void add_half(struct xb_entry *whole, const struct xb_entry *half, bool is_pong)
{
    whole->wildcard_count += copy_wildcards(whole->wildcards + whole->wildcard_count,
                                            half->wildcards, half->wildcard_count, is_pong);
    whole->prefix_count += copy_wildcards(whole->prefixes + whole->prefix_count, half->prefixes,
                                          half->prefix_count, is_pong);
}

static const struct xb_wildcard *find_prefix(const struct xb_entry *entry, enum xb_entry_part part)
{
    for (size_t p = 0; p < entry->prefix_count; p++)
        if (entry->prefixes[p].field == part)
            return &entry->prefixes[p];
    return NULL;
}

/* A flag without a prefix is on the rank of the half that names it, and not on the ping's. */
static void place_flag_of_pong(struct xb_entry *whole)
{
    const struct xb_wildcard *of_partner = find_prefix(whole, XB_ENTRY_PARTNER);

    if (of_partner && !find_prefix(whole, XB_ENTRY_SOURCE))
        whole->prefixes[whole->prefix_count++] =
            (struct xb_wildcard){XB_ENTRY_SOURCE, 0, of_partner->ranges, of_partner->range_count};
}

static xb_status check_half(const struct xb_transfer *half, uint32_t laps, xb_error *error)
{
    if (laps < 1 || laps > XB_MAX_LAPS)
        return XB_FAIL_AT_WITH_HINT(error, half->position, XB_PINGPONG_EXAMPLE,
                                    "a ping-pong has 1 to %d laps", XB_MAX_LAPS);
    if (half->destination_count != 1 || half->source_count > 1)
        return XB_FAIL_AT_WITH_HINT(
            error, half->position, XB_PINGPONG_EXAMPLE,
            "each half of a ping-pong has one destination, and at most one source");
    return XB_OK;
}

xb_status xb_join_halves(struct xb_entry *ping, const struct xb_entry *pong, uint32_t laps,
                         xb_error *error)
{
    const struct xb_entry half = *ping;
    struct xb_transfer *whole = &ping->transfer;

    XB_TRY(check_half(&half.transfer, laps, error));
    XB_TRY(check_half(&pong->transfer, laps, error));
    XB_TRY(xb_transfer_set_op(whole, XB_OP_PINGPONG, error));
    whole->sub_executors = 1;
    whole->source_count = 1;
    whole->sources[0] = pong->transfer.destinations[0];
    whole->options.pingpong.partner = (struct xb_partner){pong->transfer.executor, XB_SAME_RANK};
    whole->options.pingpong.laps = laps;
    whole->options.pingpong.has_idle_source =
        half.transfer.source_count + pong->transfer.source_count > 0;
    ping->wildcard_count = ping->prefix_count = 0;
    add_half(ping, &half, false);
    add_half(ping, pong, true);
    place_flag_of_pong(ping);
    return XB_OK;
}

xb_status xb_take_partner_prefix(struct xb_entry *entry, struct xb_arena *arena, xb_error *error)
{
    struct xb_partner *partner = &entry->transfer.options.pingpong.partner;

    if (partner->rank == XB_SAME_RANK)
        return XB_OK;
    /* Parts without a prefix would follow the partner, and nothing would cross ranks. */
    if (entry->prefix_count == 0)
        return XB_FAIL_AT_WITH_HINT(error, entry->transfer.position,
                                    "for example: route: R0G0->R0G0->R1G1, partner: R1G1",
                                    "the partner names a rank, so the route must name one too");

    const struct xb_range *range =
        xb_arena_copy(arena, &(struct xb_range){partner->rank, partner->rank}, 1, sizeof *range);

    if (!range)
        return XB_OUT_OF_MEMORY(error);
    entry->prefixes[entry->prefix_count++] = (struct xb_wildcard){XB_ENTRY_PARTNER, 0, range, 1};
    partner->rank = XB_SAME_RANK;
    return XB_OK;
}
