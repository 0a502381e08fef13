/* The rules for a ping-pong that does not stay within one rank. */
#include "plan/check/check.h"

#include <string.h>

/* An executor on its rank. A transfer of another op has the same one for both halves. */
struct half {
    int rank;
    struct xb_executor executor;
};

static struct half half_of(const struct xb_transfer *transfer, bool is_partner)
{
    if (is_partner && transfer->op == XB_OP_PINGPONG)
        return (struct half){xb_rank_of_partner(transfer),
                             transfer->options.pingpong.partner.executor};
    return (struct half){transfer->ranks.executor, transfer->executor};
}

static bool holds_flag(struct half half, const struct xb_transfer *transfer, uint32_t endpoint)
{
    const struct xb_memory flag = xb_transfer_endpoint(transfer, endpoint);

    return xb_memory_has(flag.kind, XB_MEMORY_EXPORTS) && flag.index == half.executor.index &&
           xb_rank_of_endpoint(transfer, endpoint) == half.rank;
}

/* Fabric memory is mapped for the GPU that makes it and for the one that opens it, and no other. */
xb_status xb_check_far_pingpong_form(const struct xb_transfer *transfer, xb_error *error)
{
    const struct half ping = half_of(transfer, false);
    const struct half pong = half_of(transfer, true);
    bool can_run = ping.rank != pong.rank && xb_executor_on(ping.executor.kind, XB_DEVICE_GPU) &&
                   xb_executor_on(pong.executor.kind, XB_DEVICE_GPU);

    for (uint32_t flag = 0; flag < xb_transfer_endpoint_count(transfer); flag++)
        can_run &= holds_flag(ping, transfer, flag) || holds_flag(pong, transfer, flag);
    if (can_run)
        return XB_OK;
    return XB_FAIL_AT_WITH_HINT(error, transfer->position,
                                "for example: 1 1 (N->R0G0->R1G1)+1000(N->R1G1->R0G0)",
                                "a ping-pong between ranks needs a GPU on each of two ranks, and "
                                "each flag in the G memory of one of those GPUs");
}

/* Each rank has a simulator of its own. `other` may name a rank or a GPU that is not there. */
static bool take_turns(const struct xb_machine *machine, struct half half, struct half other)
{
    if (machine->gpus.simulated || other.rank == half.rank || other.rank >= machine->rank_count ||
        !xb_executor_on(other.executor.kind, XB_DEVICE_GPU))
        return false;

    const struct xb_rank *own = &machine->ranks[half.rank];
    const struct xb_rank *theirs = &machine->ranks[other.rank];

    return other.executor.index < theirs->gpu_count && strcmp(own->host, theirs->host) == 0 &&
           strcmp(own->gpus[half.executor.index].pci_address,
                  theirs->gpus[other.executor.index].pci_address) == 0;
}

/* Whether any other rank has the half's card. If not, the test need not be searched. */
static bool has_shared_card(const struct xb_machine *machine, struct half half)
{
    for (struct half other = {.executor.kind = XB_EXECUTOR_GPU}; other.rank < machine->rank_count;
         other.rank++)
        for (other.executor.index = 0; other.executor.index < machine->ranks[other.rank].gpu_count;
             other.executor.index++)
            if (take_turns(machine, half, other))
                return true;
    return false;
}

static xb_status check_own_card(const struct xb_machine *machine, const struct xb_test *test,
                                struct half half, xb_error *error)
{
    if (!has_shared_card(machine, half))
        return XB_OK;
    for (size_t h = 0; h < 2 * test->transfer_count; h++) {
        const struct half other = half_of(&test->transfers[h / 2], h % 2);

        if (take_turns(machine, half, other))
            return XB_FAIL_WITH_HINT(
                error, XB_ERROR_UNAVAILABLE, "give each rank GPUs of its own",
                "ranks %d and %d take turns on one card, so a ping-pong between ranks would time "
                "those turns and not a link",
                XB_LESSER(half.rank, other.rank), XB_GREATER(half.rank, other.rank));
    }
    return XB_OK;
}

xb_status xb_check_far_pingpong(const struct xb_machine *machine, const struct xb_test *test,
                                const struct xb_transfer *transfer, xb_error *error)
{
    XB_TRY(check_own_card(machine, test, half_of(transfer, false), error));
    return check_own_card(machine, test, half_of(transfer, true), error);
}
