#include "plan/check/check.h"

static bool has_threads(const struct xb_transfer *transfer)
{
    return transfer->executor.kind == XB_EXECUTOR_CPU && !transfer->remote_executor &&
           !transfer->left_out;
}

static uint32_t threads_within(const struct xb_transfer *transfer, uint32_t most)
{
    return transfer->op == XB_OP_STREAM ? XB_LESSER(transfer->sub_executors, most)
                                        : transfer->sub_executors;
}

static uint64_t total_within(const struct xb_transfer *transfers, size_t count, uint32_t most)
{
    uint64_t total = 0;

    for (size_t t = 0; t < count; t++)
        if (has_threads(&transfers[t]))
            total += threads_within(&transfers[t], most);
    return total;
}

bool xb_fit_threads_to_quota(const struct xb_machine *machine, const struct xb_settings *settings,
                             struct xb_transfer *transfers, size_t count, struct xb_notes *notes)
{
    const uint32_t allowed = (uint32_t)machine->quota_threads;
    uint32_t most = allowed;

    if (allowed == 0 || settings->tuning.cpu_list.count > 0)
        return false;
    while (most > 1 && total_within(transfers, count, most) > allowed)
        most--;

    const bool lowers =
        total_within(transfers, count, most) < total_within(transfers, count, UINT32_MAX);

    if (notes && lowers)
        xb_note(notes,
                "the cgroup's CPU quota of %s CPUs allows %u thread%s, so some CPU transfers have "
                "fewer than were asked for",
                xb_real_token(machine->cpu_quota).text, allowed, xb_plural(allowed));
    for (size_t t = 0; t < count; t++)
        if (has_threads(&transfers[t]))
            transfers[t].sub_executors = threads_within(&transfers[t], most);
    return lowers;
}
