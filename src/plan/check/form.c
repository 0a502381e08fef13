/* Checking what can be known of a transfer without a machine. */
#include "plan/check/check.h"

#include "plan/check/ops.h"

static xb_status check_op(const struct xb_transfer *transfer, xb_error *error)
{
    const struct xb_op_class *op = xb_op_class(transfer->op);
    const struct xb_op_rules *rules = xb_op_rules(transfer->op);
    const enum xb_executor_kind kind = transfer->executor.kind;
    const bool is_stream = transfer->op == XB_OP_STREAM;

    if (!xb_moves_buffers(transfer->op) && !xb_executor_has(kind, XB_CAP_COMPUTE))
        return XB_FAIL(error, XB_ERROR_INPUT, "%s can only stream, and not %s",
                       xb_executor_class(kind)->subject, op->name);
    if (!is_stream && transfer->sub_executors == 0)
        return XB_FAIL(error, XB_ERROR_INPUT,
                       "the best count can be found for a stream, but not for %s", op->name);
    if (rules->single_sub_executor && transfer->sub_executors > 1 &&
        transfer->sub_executors < XB_ALL_SUB_EXECUTORS)
        return XB_FAIL(error, XB_ERROR_INPUT, "%s has one sub-executor, not %u", op->name,
                       transfer->sub_executors);
    return rules->check_form(transfer, error);
}

xb_status xb_check_form(const struct xb_transfer *transfer, xb_error *error)
{
    const enum xb_executor_kind kind = transfer->executor.kind;
    const struct xb_executor_class *class = xb_executor_class(kind);
    const struct xb_position at = transfer->position;

    if (check_op(transfer, error) != XB_OK) {
        xb_error_locate(error, at);
        return XB_ERROR_INPUT;
    }
    if (xb_transfer_endpoint_count(transfer) == 0 && !xb_op_class(transfer->op)->implies_memory)
        return XB_FAIL_AT_WITH_HINT(
            error, at,
            "N as the source fills the destination; N as the destination reads the source",
            "the transfer has neither a source nor a destination");
    XB_TRY(xb_check_storage_form(transfer, error));
    XB_TRY(xb_check_limit_form(transfer, error));
    if (xb_executor_has(kind, XB_CAP_NETWORK) &&
        (transfer->source_count != 1 || transfer->destination_count != 1))
        return XB_FAIL_AT_WITH_HINT(
            error, at, "write one transfer for each pair of memories",
            "%s needs exactly one source and one destination, not %u and %u", class->subject,
            transfer->source_count, transfer->destination_count);
    if (!xb_executor_has(kind, XB_CAP_COMPUTE) &&
        (transfer->source_count != 1 || transfer->destination_count == 0))
        return XB_FAIL_AT_WITH_HINT(
            error, at, "a GPU kernel (G) or CPU threads (C) can fill, read and add",
            "%s needs exactly one source and at least one destination, not %u and %u",
            class->subject, transfer->source_count, transfer->destination_count);
    if (transfer->executor.sub_index != XB_NO_SUB_INDEX && class->sub_index == XB_SUB_INDEX_REFUSED)
        return XB_FAIL_AT_WITH_HINT(error, at, "D can name a DMA engine, and G a compute die",
                                    "%s takes no sub-index", class->subject);
    if (!xb_executor_has(kind, XB_CAP_BLOCKS) && !xb_executor_has(kind, XB_CAP_FILE_IO) &&
        transfer->sub_executors == 0)
        return XB_FAIL_AT_WITH_HINT(
            error, at,
            "0 sub-executors means \"find the best count\", for GPU kernels and storage only",
            "the transfer needs at least 1 %s, not 0", class->sub_executor);
    if (transfer->sub_executors > class->max_sub_executors &&
        transfer->sub_executors < XB_ALL_SUB_EXECUTORS)
        return XB_FAIL_AT_WITH_HINT(error, at, "use fewer sub-executors",
                                    "a transfer can have at most %u %s%s, not %u",
                                    class->max_sub_executors, class->sub_executor,
                                    xb_plural(class->max_sub_executors), transfer->sub_executors);
    return XB_OK;
}

xb_status xb_check_thread_count(const struct xb_test *test, xb_error *error)
{
    size_t threads = 0;
    bool searches[2] = {0}; /* for blocks, and for threads of F */

    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_transfer *transfer = &test->transfers[t];

        if (xb_executor_has(transfer->executor.kind, XB_CAP_THREADS))
            threads += transfer->sub_executors;
        if (xb_executor_has(transfer->executor.kind, XB_CAP_FILE_IO) && !transfer->remote_executor)
            threads += xb_storage_threads(test->settings, transfer);
        if (transfer->sub_executors == 0)
            searches[xb_executor_has(transfer->executor.kind, XB_CAP_FILE_IO)] = true;
    }
    if (searches[0] && searches[1])
        return XB_FAIL_AT_WITH_HINT(
            error, test->position, "give one of them a count of sub-executors",
            "a test can find the best count for kernels or for storage, but not for both");
    if (threads <= XB_MAX_TEST_THREADS)
        return XB_OK;
    return XB_FAIL_AT_WITH_HINT(
        error, test->position, "each transfer of executor C or F has threads of its own",
        "a test can have at most %d CPU threads, not %zu", XB_MAX_TEST_THREADS, threads);
}

xb_status xb_refuse_more_than(size_t most, struct xb_position position, xb_error *error)
{
    return XB_FAIL_AT_WITH_HINT(error, position,
                                "each combination of a line's wildcards counts as a transfer",
                                "a test can have at most %zu transfers", most);
}
