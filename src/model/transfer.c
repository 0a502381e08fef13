#include "model/transfer.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/typed.h"

uint64_t xb_size_unit(const struct xb_transfer *transfer)
{
    const struct xb_collective_options *collective = &transfer->options.collective;

    if (xb_moves_blocks(transfer->op))
        return (uint64_t)transfer->options.blocks.block_bytes;
    if (transfer->op == XB_OP_COLLECTIVE && xb_collective_class(collective->operation)->has_parts)
        return XB_COLLECTIVE_PART_BYTES * (uint64_t)collective->member.count;
    return 0;
}

void xb_fit_size(struct xb_transfer *transfer)
{
    const uint64_t unit = xb_size_unit(transfer);
    const uint64_t counted =
        xb_moves_blocks(transfer->op) ? (uint64_t)transfer->options.blocks.blocks * unit : 0;

    if (counted > 0 && (transfer->bytes == 0 || transfer->bytes > counted))
        transfer->bytes = counted;
    else if (unit > 0 && transfer->bytes > unit)
        transfer->bytes -= transfer->bytes % unit;
}

void xb_print_memories(struct xb_text *text, const struct xb_memory *memories, uint32_t count)
{
    if (count == 0)
        xb_text_printf(text, "N");
    for (uint32_t m = 0; m < count; m++)
        xb_text_printf(text, "%s", xb_memory_name(memories[m]).text);
}

static void print_with_rank(struct xb_text *text, const struct xb_transfer *transfer, int rank,
                            struct xb_name name)
{
    if (transfer->ranks.named)
        xb_text_printf(text, "R%d", rank);
    xb_text_printf(text, "%s", name.text);
}

static void print_endpoints(struct xb_text *text, const struct xb_transfer *transfer,
                            uint32_t first, uint32_t count)
{
    if (count == 0)
        xb_text_printf(text, "N");
    for (uint32_t endpoint = first; endpoint < first + count; endpoint++)
        print_with_rank(text, transfer, xb_rank_of_endpoint(transfer, endpoint),
                        xb_memory_name(xb_transfer_endpoint(transfer, endpoint)));
}

static void print_executor(struct xb_text *text, const struct xb_transfer *transfer, int rank,
                           struct xb_executor executor)
{
    xb_text_printf(text, "->");
    print_with_rank(text, transfer, rank, xb_executor_name(executor));
    xb_text_printf(text, "->");
}

void xb_print_route(struct xb_text *text, const struct xb_transfer *transfer)
{
    print_endpoints(text, transfer, 0, transfer->source_count);
    print_executor(text, transfer, transfer->ranks.executor, transfer->executor);
    print_endpoints(text, transfer, transfer->source_count, transfer->destination_count);
}

void xb_print_named_route(struct xb_text *text, const struct xb_transfer *transfer)
{
    if (transfer->name)
        xb_text_printf(text, "%s: ", transfer->name);
    xb_print_route(text, transfer);
}

struct xb_transfer_title xb_transfer_title(size_t number, const char *name)
{
    struct xb_transfer_title title;

    xb_format(title.text, sizeof title.text, "transfer %zu%s%s", number, name ? " " : "",
              name ? xb_typed_quote(xb_typed_of(name)).text : "");
    return title;
}

void xb_print_transfer_label(struct xb_text *text, const struct xb_transfer *transfer,
                             size_t number, enum xb_letters letters)
{
    struct xb_text route = {0};

    xb_print_route(&route, transfer);
    xb_text_printf(text, "%s (", xb_transfer_title(number, transfer->name).text);
    xb_print_respelled(text, xb_text_string(&route), letters);
    xb_text_printf(text, ")");
    text->failed |= route.failed;
    xb_text_free(&route);
}

bool xb_fits_a_line(const struct xb_transfer *transfer)
{
    if (transfer->op == XB_OP_STREAM)
        return transfer->options.stream.pace_gb_per_s == 0 && !xb_has_io_options(transfer);
    return transfer->op == XB_OP_PINGPONG &&
           transfer->options.pingpong.stall_seconds == XB_DEFAULT_STALL_SECONDS;
}

static void print_halves(struct xb_text *text, const struct xb_transfer *ping)
{
    xb_text_printf(text, " (N");
    print_executor(text, ping, ping->ranks.executor, ping->executor);
    print_endpoints(text, ping, 1, 1);
    xb_text_printf(text, ")+%" PRId64 "(N", ping->options.pingpong.laps);
    print_executor(text, ping, xb_rank_of_partner(ping), ping->options.pingpong.partner.executor);
    print_endpoints(text, ping, 0, 1);
    xb_text_printf(text, ")");
}

void xb_print_line(struct xb_text *text, const struct xb_transfer *transfers, size_t count)
{
    xb_text_printf(text, "-%zu", count);
    for (size_t t = 0; t < count; t++) {
        if (transfers[t].op == XB_OP_PINGPONG) {
            print_halves(text, &transfers[t]);
            continue;
        }
        xb_text_printf(text, " (");
        xb_print_route(text, &transfers[t]);
        xb_text_printf(text, " %u %s)", transfers[t].sub_executors,
                       xb_size_token(transfers[t].bytes).text);
    }
}

struct xb_ranks xb_ranks_all(int rank)
{
    struct xb_ranks ranks = {.named = true, .executor = rank};

    for (int endpoint = 0; endpoint < XB_MAX_ENDPOINTS; endpoint++)
        ranks.sources[endpoint] = ranks.destinations[endpoint] = rank;
    return ranks;
}
