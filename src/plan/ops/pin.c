/* The rules of `pin`. */
#include <inttypes.h>

#include "plan/check/devices.h"
#include "plan/ops/table.h"

static xb_status check_form(const struct xb_transfer *transfer, xb_error *error)
{
    const struct xb_pin_options *pin = &transfer->options.pin;
    const bool of_host = pin->method == XB_PIN_MLOCK || pin->method == XB_PIN_REGISTER;

    XB_TRY(xb_check_one_memory(transfer, error));
    if (transfer->executor.kind != XB_EXECUTOR_CPU)
        return XB_FAIL(error, XB_ERROR_INPUT, "pinning is done by a CPU executor, such as C0");
    if (xb_transfer_endpoint(transfer, 0).kind != (of_host ? XB_MEMORY_UNPINNED : XB_MEMORY_DEVICE))
        return XB_FAIL(error, XB_ERROR_INPUT, "this method pins %s",
                       of_host ? "unpinned host memory, such as H0" : "GPU memory, such as G0");
    if (pin->allocator != XB_ALLOCATOR_MALLOC && pin->method != XB_PIN_DMABUF &&
        pin->method != XB_PIN_GDRCOPY)
        return XB_FAIL(error, XB_ERROR_INPUT, "only dmabuf and gdrcopy have a choice of allocator");
    if (pin->gpu != 0 && pin->method != XB_PIN_REGISTER)
        return XB_FAIL(error, XB_ERROR_INPUT, "only register has a choice of gpu");
    return XB_OK;
}

static xb_status check(const struct xb_machine *machine, const struct xb_settings *settings,
                       const struct xb_transfer *transfer, xb_error *error)
{
    const struct xb_pin_options *pin = &transfer->options.pin;
    const struct xb_devices gpus = xb_devices_of(machine, settings, true);

    if (pin->method == XB_PIN_REGISTER && pin->gpu >= gpus.visible)
        return xb_devices_refuse(&gpus, error, "registration needs GPU %" PRId64 ", but ",
                                 pin->gpu);
    if (pin->method == XB_PIN_MLOCK &&
        (settings->paging.locked || settings->paging.kind >= XB_PAGES_2M))
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "the mlock or pages setting has locked the memory already");
    return XB_OK;
}

/* The back end, GDRCopy and the helper each serve one thread. */
static const char *exclusive_name(const struct xb_transfer *transfer)
{
    return transfer->options.pin.method == XB_PIN_MLOCK ? NULL : "pin that involves a GPU";
}

const struct xb_op_rules xb_pin_rules = {.single_sub_executor = true,
                                         .check_form = check_form,
                                         .check = check,
                                         .exclusive_name = exclusive_name};
