/* The rules of `clocks`. */
#include <inttypes.h>

#include "plan/ops/table.h"

uint32_t xb_clocks_blocks(const struct xb_clocks_options *clocks, const struct xb_gpu *gpu)
{
    if (clocks->blocks > 0)
        return (uint32_t)clocks->blocks;
    return (uint32_t)(gpu->xcc_count > 1 ? gpu->xcc_count : gpu->compute_units);
}

static xb_status check_form(const struct xb_transfer *transfer, xb_error *error)
{
    if (transfer->options.clocks.blocks == 1)
        return XB_FAIL(error, XB_ERROR_INPUT, "clocks are compared between 2 blocks or more");
    return xb_check_counter(transfer, error);
}

static xb_status check(const struct xb_machine *machine, const struct xb_settings *settings,
                       const struct xb_transfer *transfer, xb_error *error)
{
    const struct xb_gpu *gpu = &machine->gpus.gpus[transfer->executor.index];
    const uint32_t blocks = xb_clocks_blocks(&transfer->options.clocks, gpu);

    (void)settings;
    if (blocks > (uint32_t)gpu->compute_units)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "%" PRIu32 " blocks must run at once, but GPU %d has %d compute units",
                       blocks, transfer->executor.index, gpu->compute_units);
    return XB_OK;
}

const struct xb_op_rules xb_clocks_rules = {
    .single_sub_executor = true, .check_form = check_form, .check = check};
