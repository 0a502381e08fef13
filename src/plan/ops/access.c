/* The rules of `access`. */
#include "plan/check/check.h"
#include "plan/ops/table.h"

static xb_status check_form(const struct xb_transfer *transfer, xb_error *error)
{
    const struct xb_access_options *access = &transfer->options.access;

    XB_TRY(xb_check_one_memory(transfer, error));
    if (access->tile > 1 &&
        (access->pattern != XB_RANDOM || transfer->executor.kind != XB_EXECUTOR_GPU))
        return XB_FAIL(error, XB_ERROR_INPUT, "only a GPU's random accesses come in tiles");
    if (access->block_size % access->tile != 0)
        return XB_FAIL(error, XB_ERROR_INPUT, "block_size must be a multiple of the tile");
    return XB_OK;
}

static xb_status check(const struct xb_machine *machine, const struct xb_settings *settings,
                       const struct xb_transfer *transfer, xb_error *error)
{
    const struct xb_access_options *access = &transfer->options.access;
    const struct xb_memory memory = xb_transfer_endpoint(transfer, 0);
    const bool on_gpu = transfer->executor.kind == XB_EXECUTOR_GPU;
    const bool is_cas = access->operation == XB_ACCESS_CAS;

    (void)settings;
    XB_TRY(xb_check_reach(machine, transfer->executor, memory, error));
    if (is_cas && on_gpu && access->item_bytes == 16)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "kernels have no 16-byte compare-and-swap");
    if (is_cas && !on_gpu && xb_memory_on_gpu(memory.kind) && memory.kind != XB_MEMORY_MANAGED)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "a CPU's compare-and-swap on GPU memory would lock the bus");
    return xb_check_access_size(access, transfer->bytes, error);
}

xb_status xb_check_access_size(const struct xb_access_options *access, uint64_t bytes,
                               xb_error *error)
{
    const uint64_t unit = (uint64_t)(access->item_bytes * access->tile);

    if (bytes % unit != 0)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "its size, %s, is not a multiple of %s",
                       xb_size_words(bytes).text, xb_size_words(unit).text);
    if (access->pattern == XB_RANDOM && (bytes & (bytes - 1)) != 0)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "random accesses need a size that is a power of two, not %s",
                       xb_size_words(bytes).text);
    return XB_OK;
}

const struct xb_op_rules xb_access_rules = {.check_form = check_form, .check = check};
