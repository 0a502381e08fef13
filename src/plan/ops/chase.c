/* The rules of `chase`. */
#include "plan/check/check.h"
#include "plan/ops/table.h"

xb_status xb_check_chase_size(const struct xb_chase_options *chase, uint64_t bytes, xb_error *error)
{
    const uint64_t nodes = bytes / (uint64_t)chase->stride;

    if (nodes >= 2 && nodes <= UINT32_MAX)
        return XB_OK;
    return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                   "a ring needs 2 to 4 billion strides of %s, which %s does not give",
                   xb_size_words((uint64_t)chase->stride).text, xb_size_words(bytes).text);
}

static xb_status check(const struct xb_machine *machine, const struct xb_settings *settings,
                       const struct xb_transfer *transfer, xb_error *error)
{
    (void)settings;
    XB_TRY(xb_check_reach(machine, transfer->executor, xb_transfer_endpoint(transfer, 0), error));
    return xb_check_chase_size(&transfer->options.chase, transfer->bytes, error);
}

const struct xb_op_rules xb_chase_rules = {
    .single_sub_executor = true, .check_form = xb_check_one_memory, .check = check};
