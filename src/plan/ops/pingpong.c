#include "plan/ops/pingpong.h"

#include "plan/check/check.h"
#include "plan/ops/table.h"

#define EXAMPLE "for example: 1 1 (N->G0->G1)+1000(N->G1->G0)"

static xb_status check_form(const struct xb_transfer *transfer, xb_error *error)
{
    const struct xb_executor partner = transfer->options.pingpong.partner;

    /* One that was never given is all zeros. */
    if (partner.sub_index != XB_NO_SUB_INDEX || transfer->executor.sub_index != XB_NO_SUB_INDEX ||
        (partner.kind != XB_EXECUTOR_CPU && partner.kind != XB_EXECUTOR_GPU))
        xb_error_set(error, XB_ERROR_INPUT,
                     "a ping-pong needs an executor and a partner, each like C0 or G1");
    else if (transfer->source_count != 1 || transfer->destination_count != 1)
        xb_error_set(error, XB_ERROR_INPUT,
                     "a ping-pong needs two flags: a source, which its partner stores, and a "
                     "destination");
    else
        return XB_OK;
    xb_error_hint(error,
                  EXAMPLE ", or {op: pingpong, executor: G0, partner: G1, src: G0, dst: G1}");
    return XB_ERROR_INPUT;
}

static xb_status check(const struct xb_machine *machine, const struct xb_settings *settings,
                       const struct xb_transfer *transfer, xb_error *error)
{
    const struct xb_executor partner = transfer->options.pingpong.partner;

    (void)settings;
    for (uint32_t end = 0; end < 2; end++) {
        XB_TRY(xb_check_reach(machine, transfer->executor, xb_transfer_endpoint(transfer, end),
                              error));
        XB_TRY(xb_check_reach(machine, partner, xb_transfer_endpoint(transfer, end), error));
    }
    if (partner.kind == XB_EXECUTOR_CPU && transfer->executor.kind == XB_EXECUTOR_CPU &&
        partner.index == transfer->executor.index && machine->nodes[partner.index].cpu_count < 2)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "both halves must run at once, but C%d has one CPU", partner.index);
    return XB_OK;
}

const struct xb_op_rules xb_pingpong_rules = {
    .single_sub_executor = true, .check_form = check_form, .check = check};

/* A half's own source plays no part, so neither do its wildcards and its prefix. */
static size_t take_parts(struct xb_wildcard *whole, const struct xb_wildcard *half, size_t count,
                         bool is_pong)
{
    size_t taken = 0;

    for (size_t w = 0; w < count; w++) {
        struct xb_wildcard part = half[w];

        if (part.field == XB_ENTRY_SOURCE)
            continue;
        if (is_pong)
            part.field = part.field == XB_ENTRY_DESTINATION ? XB_ENTRY_SOURCE : XB_ENTRY_PARTNER;
        whole[taken++] = part;
    }
    return taken;
}

static void take_wildcards(struct xb_entry *whole, const struct xb_entry *half, bool is_pong)
{
    whole->wildcard_count += take_parts(whole->wildcards + whole->wildcard_count, half->wildcards,
                                        half->wildcard_count, is_pong);
    whole->prefix_count += take_parts(whole->prefixes + whole->prefix_count, half->prefixes,
                                      half->prefix_count, is_pong);
}

static xb_status check_half(const struct xb_transfer *half, uint32_t laps, xb_error *error)
{
    if (laps < 1 || laps > XB_MAX_LAPS)
        xb_error_set(error, XB_ERROR_INPUT, "a ping-pong has 1 to %d laps", XB_MAX_LAPS);
    else if (half->destination_count != 1 || half->source_count > 1)
        xb_error_set(error, XB_ERROR_INPUT,
                     "each half of a ping-pong has one destination, and at most one source");
    else
        return XB_OK;
    xb_error_locate(error, half->position);
    xb_error_hint(error, EXAMPLE);
    return XB_ERROR_INPUT;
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
    whole->options.pingpong.partner = pong->transfer.executor;
    whole->options.pingpong.laps = laps;
    whole->options.pingpong.has_idle_source =
        half.transfer.source_count + pong->transfer.source_count > 0;
    ping->wildcard_count = ping->prefix_count = 0;
    take_wildcards(ping, &half, false);
    take_wildcards(ping, pong, true);
    return XB_OK;
}
