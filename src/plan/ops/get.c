/* The rules of `get`. */
#include "plan/check/check.h"
#include "plan/ops/table.h"

static xb_status check_form(const struct xb_transfer *transfer, xb_error *error)
{
    const int64_t via = transfer->options.get.via;

    if (transfer->executor.kind != XB_EXECUTOR_GPU || transfer->source_count != 1 ||
        transfer->destination_count != 1)
        return XB_FAIL(error, XB_ERROR_INPUT,
                       "a get needs one source, a GPU executor and one destination");
    if (via != XB_VIA_POINTER && transfer->sources[0].kind != XB_MEMORY_DEVICE)
        return XB_FAIL(error, XB_ERROR_INPUT, "another process can share only G memory");
    return XB_OK;
}

static xb_status check(const struct xb_machine *machine, const struct xb_settings *settings,
                       const struct xb_transfer *transfer, xb_error *error)
{
    const struct xb_memory to = transfer->destinations[0];

    (void)settings;
    XB_TRY(xb_check_reach(machine, transfer->executor, transfer->sources[0], error));
    XB_TRY(xb_check_reach(machine, transfer->executor, to, error));
    if (transfer->options.get.via == XB_VIA_NVSHMEM &&
        (to.kind != XB_MEMORY_DEVICE || to.index != transfer->executor.index))
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "NVSHMEM gets into the executor's own memory, which is G%d",
                       transfer->executor.index);
    return XB_OK;
}

static const char *exclusive_name(const struct xb_transfer *transfer)
{
    return transfer->options.get.via == XB_VIA_NVSHMEM ? "get through NVSHMEM" : NULL;
}

const struct xb_op_rules xb_get_rules = {.single_sub_executor = true,
                                         .check_form = check_form,
                                         .check = check,
                                         .exclusive_name = exclusive_name};
