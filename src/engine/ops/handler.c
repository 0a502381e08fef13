#include "engine/ops/handler.h"

#include <inttypes.h>

extern const struct xb_op_handler xb_stream_handler, xb_blocks_handler, xb_access_handler,
    xb_chase_handler, xb_get_handler, xb_pingpong_handler, xb_pin_handler, xb_launch_handler,
    xb_clocks_handler, xb_load_handler, xb_collective_handler;

const struct xb_op_handler *xb_op_handler(enum xb_op op)
{
    static const struct xb_op_handler *const handlers[] = {
        [XB_OP_STREAM] = &xb_stream_handler,     [XB_OP_ACCESS] = &xb_access_handler,
        [XB_OP_CHASE] = &xb_chase_handler,       [XB_OP_GET] = &xb_get_handler,
        [XB_OP_PINGPONG] = &xb_pingpong_handler, [XB_OP_PIN] = &xb_pin_handler,
        [XB_OP_LAUNCH] = &xb_launch_handler,     [XB_OP_CLOCKS] = &xb_clocks_handler,
        [XB_OP_GATHER] = &xb_blocks_handler,     [XB_OP_SCATTER] = &xb_blocks_handler,
        [XB_OP_LOAD] = &xb_load_handler,         [XB_OP_COLLECTIVE] = &xb_collective_handler,
    };

    _Static_assert(XB_COUNT(handlers) == XB_OPS, "each op needs a handler");
    return handlers[op];
}

static xb_status describe_mismatch(const struct xb_op_context *op, xb_error *error)
{
    const struct xb_transfer *transfer = &op->test->transfers[op->job->transfer];
    const struct xb_mismatch *wrong = op->mismatch;
    const bool in_source = wrong->location == XB_IN_SOURCE;
    const struct xb_memory *memories = in_source ? transfer->sources : transfer->destinations;

    if (wrong->location == XB_IN_CHECKSUM)
        xb_error_set(error, XB_ERROR_MISMATCH,
                     "mismatch in the checksum of %s: expected 0x%08x, found 0x%08x",
                     transfer->op == XB_OP_STREAM ? "what was read" : "the work done",
                     wrong->expected, wrong->found);
    else
        xb_error_set(
            error, XB_ERROR_MISMATCH,
            "mismatch in %s %u (%s) at byte offset %" PRIu64 ": expected 0x%08x, found "
            "0x%08x%s; %" PRIu64 " of %" PRIu64 " words wrong",
            in_source ? "source" : "destination", wrong->buffer,
            xb_spell_memory(memories[wrong->buffer], xb_letters_of(op->test->settings)).text,
            wrong->offset_bytes, wrong->expected, wrong->found,
            !in_source && wrong->found == ~wrong->expected ? " (never written)" : "",
            wrong->wrong_words,
            xb_job_endpoint_bytes(op->job, in_source ? 0 : op->job->source_count) / XB_WORD_BYTES);
    return xb_job_error_context(op->test, op->job, error);
}

static xb_status first_mismatch(const struct xb_op_context *ops, size_t count, xb_error *error)
{
    for (const struct xb_op_context *op = ops; op < ops + count; op++)
        if (*op->verdict == XB_WRONG)
            xb_blame_job(op->job);
    for (const struct xb_op_context *op = ops; op < ops + count; op++)
        if (*op->verdict == XB_WRONG)
            return describe_mismatch(op, error);
    return XB_OK;
}

xb_status xb_ops_fill(const struct xb_op_context *ops, size_t count, xb_error *error)
{
    for (const struct xb_op_context *op = ops; op < ops + count; op++)
        if (xb_op_handler(op->job->op)->fill)
            XB_TRY(xb_op_blame_for(op, xb_op_handler(op->job->op)->fill(op, error)));
    return first_mismatch(ops, count, error);
}

xb_status xb_ops_poison(struct xb_op_context *ops, size_t count, bool is_checked, xb_error *error)
{
    for (struct xb_op_context *op = ops; op < ops + count; op++) {
        op->is_checked = is_checked;
        if (xb_op_handler(op->job->op)->poison)
            XB_TRY(xb_op_blame_for(op, xb_op_handler(op->job->op)->poison(op, error)));
    }
    return XB_OK;
}

xb_status xb_ops_prepare(const struct xb_op_context *ops, size_t count, xb_error *error)
{
    for (const struct xb_op_context *op = ops; op < ops + count; op++)
        if (xb_op_handler(op->job->op)->prepare)
            XB_TRY(xb_op_blame_for(op, xb_op_handler(op->job->op)->prepare(op, error)));
    return XB_OK;
}

/*
 * Each rank checks the buffers of its own that are written: the destinations, and a source that a
 * partner stores. The executor's rank checks a job with none.
 */
static bool is_checked_here(const struct xb_op_context *op)
{
    const struct xb_job *job = op->job;
    const uint32_t first = op->partner ? 0 : job->source_count;

    for (uint32_t endpoint = first; endpoint < xb_job_endpoint_count(job); endpoint++)
        if (!xb_op_is_remote(op, endpoint))
            return true;
    return job->destination_count == 0 && !job->remote_executor;
}

xb_status xb_ops_check(const struct xb_op_context *ops, size_t count, xb_error *error)
{
    for (const struct xb_op_context *op = ops; op < ops + count; op++) {
        if (!is_checked_here(op))
            continue;
        *op->verdict = XB_VERIFIED;

        const xb_status status = xb_op_handler(op->job->op)->check(op, error);

        if (status != XB_OK) {
            *op->verdict = XB_NOT_CHECKED;
            return xb_op_blame_for(op, status);
        }
    }
    return first_mismatch(ops, count, error);
}
