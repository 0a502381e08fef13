/* Settling how many sub-executors each transfer gets. */
#include "plan/check/check.h"

#include "plan/check/ops.h"

enum { USUAL_THREADS = 4 };

uint32_t xb_resolve_sub_executors(const struct xb_machine *machine,
                                  const struct xb_transfer *transfer)
{
    const struct xb_executor executor = transfer->executor;
    int count = 1;

    if (transfer->sub_executors < XB_ALL_SUB_EXECUTORS)
        return transfer->sub_executors;
    if (xb_executor_has(executor.kind, XB_CAP_FILE_IO))
        return USUAL_THREADS;
    if (xb_op_rules(transfer->op)->single_sub_executor || transfer->remote_executor ||
        executor.index >=
            xb_machine_device_count(machine, xb_executor_class(executor.kind)->device))
        return 1;
    if (xb_executor_has(executor.kind, XB_CAP_BLOCKS))
        count = machine->gpus.gpus[executor.index].compute_units;
    if (xb_executor_has(executor.kind, XB_CAP_THREADS)) {
        count = machine->nodes[executor.index].core_count;
        /* xb_fit_threads_to_quota later fits all of a test's streams to the quota together. */
        if (transfer->op != XB_OP_STREAM)
            count = xb_machine_threads(machine, count);
        if (transfer->sub_executors == XB_USUAL_SUB_EXECUTORS)
            count = XB_LESSER(count, USUAL_THREADS);
    }
    return (uint32_t)XB_GREATER(count, 1);
}

static bool has_threads(const struct xb_transfer *transfer)
{
    return xb_executor_has(transfer->executor.kind, XB_CAP_THREADS) && !transfer->remote_executor &&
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
