/* The handler of `load`. model/load.h explains how the buffer's contents prove the work. */
#include "model/load.h"

#include "engine/ops/handler.h"

/* Odd, so that a product with it loses no bit of a count. */
#define BIAS 0x2545F491u

static const struct xb_pattern contents = {
    .kind = XB_PATTERN_COUNTING, .source_count = 1, .bias = BIAS};

static bool is_alone(const struct xb_test *test)
{
    for (size_t t = 0; t < test->transfer_count; t++)
        if (test->transfers[t].op != XB_OP_LOAD && !test->transfers[t].remote_executor)
            return false;
    return true;
}

static xb_status open_load(struct xb_op_context *op, xb_error *error)
{
    struct xb_job *job = op->job;
    const bool computes = xb_computes(job->op, &job->options);

    job->work.parameters[XB_LOAD_IS_ALONE] = is_alone(op->test);
    job->work.operation_bytes = computes ? 0 : XB_LOAD_ITEM_BYTES;
    xb_format(job->work.description, sizeof job->work.description,
              "%s, one block to a compute unit", computes ? "FP32 multiply-adds" : "16-byte reads");
    if (op->test->is_shared && is_alone(op->test))
        xb_note(op->notes, "a load follows only the transfers that its own rank executes, and so "
                           "one ran for its duration_ms");
    XB_TRY(xb_op_fill(op, 0, &contents, error));
    return xb_op_damage(op, 0, error);
}

static xb_status check(const struct xb_op_context *op, xb_error *error)
{
    const struct xb_job *job = op->job;
    const uint64_t operations = job->seen.checked_operations;
    const uint64_t expected = xb_computes(job->op, &job->options)
                                  ? operations / XB_FLOPS_PER_FMA * (BIAS & XB_LOAD_ADDEND_MASK)
                                  : operations * (XB_LOAD_ITEM_BYTES / XB_WORD_BYTES) * BIAS;
    struct xb_pattern_match match;

    xb_op_verify_count(op, (uint32_t)expected, job->seen.checksum);
    /* The sum wraps, and a brief load does not read all of its buffer. */
    return xb_op_verify(op, 0, 0, &contents, &match, error);
}

const struct xb_op_handler xb_load_handler = {.open = open_load, .check = check};
