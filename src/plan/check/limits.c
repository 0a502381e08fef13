/* Refusing a limit that could never be met, because its figure would be missing or a cache's. */
#include <math.h>

#include "machine/peaks.h"
#include "plan/caches.h"
#include "plan/check/check.h"

#define OWN_ZERO "; a limit of 0 on a transfer frees it from its test's"

static bool does_file_io(const struct xb_transfer *transfer)
{
    return xb_executor_has(transfer->executor.kind, XB_CAP_FILE_IO);
}

xb_status xb_check_limit_form(const struct xb_transfer *transfer, xb_error *error)
{
    const struct xb_op_class *op = xb_op_class(transfer->op);
    const struct xb_limits limits = transfer->expect;

    if (xb_computes(transfer->op, &transfer->options) && xb_has_limit(limits))
        return XB_FAIL_AT_WITH_HINT(error, transfer->position,
                                    "put the limit on the transfers beside it",
                                    "a compute load has no rate in GB/s, and no latency, to limit");
    if (!op->has_rate && (xb_has_rate_limit(limits) || limits.min_share_of_peak > 0))
        return XB_FAIL_AT_WITH_HINT(error, transfer->position, "use max_latency_us" OWN_ZERO,
                                    "%s has no rate to hold to a %s", op->name,
                                    xb_has_rate_limit(limits) ? "limit in GB/s"
                                                              : "share of the peak");
    if (xb_has_latency_limit(limits) && !op->has_latency && !does_file_io(transfer))
        return XB_FAIL_AT_WITH_HINT(
            error, transfer->position,
            "storage transfers have one, and so have ops such as chase and pingpong" OWN_ZERO,
            "%s by %s has no latency to hold to a limit", op->name,
            xb_executor_class(transfer->executor.kind)->subject);
    return XB_OK;
}

static xb_status refuse(const struct xb_test *test, size_t index, const char *fault,
                        const char *hint, xb_error *error)
{
    const struct xb_transfer *transfer = &test->transfers[index];
    struct xb_text label = {0};

    xb_print_transfer_label(&label, transfer, test->is_shared ? transfer->number : index,
                            xb_letters_of(test->settings));
    xb_error_set(error, XB_ERROR_UNAVAILABLE, "%s has a limit, but %s", xb_text_string(&label),
                 fault);
    xb_error_hint(error, "%s", hint);
    xb_text_free(&label);
    return XB_ERROR_UNAVAILABLE;
}

/* Of a size sweep, the first size is the likeliest to fit in a cache. */
static bool will_be_cached(const struct xb_machine *machine, const struct xb_test *test,
                           const struct xb_caches *caches, struct xb_transfer transfer)
{
    const struct xb_settings *settings = test->settings;

    if (does_file_io(&transfer))
        return machine->storage[xb_io_storage(&transfer).index].medium == XB_MEDIUM_MEMORY;
    if (transfer.bytes == 0)
        transfer.bytes = test->sweep_bytes > 0 ? xb_sweep_first(settings) : xb_largest_size(test);
    return xb_may_be_cached(caches, &transfer, xb_rotation_for(caches, &transfer).slots,
                            (uint32_t)XB_GREATER(settings->sub_iterations, 1));
}

static xb_status refuse_cached(const struct xb_test *test, size_t index, xb_error *error)
{
    const struct xb_transfer *transfer = &test->transfers[index];

    if (does_file_io(transfer))
        return refuse(test, index, "its storage is in memory, and not on a drive",
                      "give a path on a drive", error);
    return refuse(test, index, "a cache could serve it",
                  transfer->op == XB_OP_STREAM ? "add --cold"
                                               : "make its bytes larger than the last-level cache",
                  error);
}

xb_status xb_check_limits(const struct xb_machine *machine, const struct xb_test *test,
                          struct xb_position *where, xb_error *error)
{
    if (!xb_test_has_limits(test))
        return XB_OK;

    const struct xb_caches caches = xb_caches_of(machine, test);

    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_transfer *transfer = &test->transfers[t];

        if (transfer->left_out || transfer->remote_executor)
            continue;
        *where = transfer->position;
        if (transfer->expect.min_share_of_peak > 0 && isnan(xb_transfer_peak(machine, transfer)))
            return refuse(test, t, "its peak is not known",
                          "only a GPU's links and memory, and a NIC, have one; use min_gb_per_s",
                          error);
        if (xb_limits_refuse_cache(transfer) && will_be_cached(machine, test, &caches, *transfer))
            return refuse_cached(test, t, error);
    }
    return XB_OK;
}
