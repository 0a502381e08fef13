#include "plan/ops/rules.h"

#include "plan/ops/table.h"

const struct xb_op_rules *xb_op_rules(enum xb_op op)
{
    static const struct xb_op_rules *const rules[XB_OPS] = {
        [XB_OP_STREAM] = &xb_stream_rules,     [XB_OP_ACCESS] = &xb_access_rules,
        [XB_OP_CHASE] = &xb_chase_rules,       [XB_OP_GET] = &xb_get_rules,
        [XB_OP_PINGPONG] = &xb_pingpong_rules, [XB_OP_PIN] = &xb_pin_rules,
        [XB_OP_LAUNCH] = &xb_launch_rules,     [XB_OP_CLOCKS] = &xb_clocks_rules,
    };

    return rules[op];
}

xb_status xb_check_one_memory(const struct xb_transfer *transfer, xb_error *error)
{
    if (xb_transfer_endpoint_count(transfer) == 1)
        return XB_OK;
    return XB_FAIL(error, XB_ERROR_INPUT, "%s works on one memory, not %u",
                   xb_op_name(transfer->op), xb_transfer_endpoint_count(transfer));
}

xb_status xb_check_counter(const struct xb_transfer *transfer, xb_error *error)
{
    const struct xb_executor executor = transfer->executor;

    if (executor.kind == XB_EXECUTOR_GPU && executor.sub_index == XB_NO_SUB_INDEX &&
        transfer->source_count == 0 && transfer->destination_count == 1 &&
        transfer->destinations[0].kind == XB_MEMORY_DEVICE &&
        transfer->destinations[0].index == executor.index)
        return XB_OK;
    return XB_FAIL(error, XB_ERROR_INPUT,
                   "%s needs a GPU executor and a counter in its own memory, as in N->G0->G0",
                   xb_op_name(transfer->op));
}
