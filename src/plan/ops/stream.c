/* The rules of `stream`. What follows from its executor and ends is in form.c and check.c. */
#include "plan/ops/table.h"

static xb_status check_form(const struct xb_transfer *transfer, xb_error *error)
{
    const enum xb_executor_kind kind = transfer->executor.kind;

    if (transfer->options.stream.pace_gb_per_s > 0 && kind != XB_EXECUTOR_CPU &&
        kind != XB_EXECUTOR_GPU)
        return XB_FAIL(error, XB_ERROR_INPUT, "only CPU threads and kernels can keep a pace");
    return XB_OK;
}

const struct xb_op_rules xb_stream_rules = {.check_form = check_form};
