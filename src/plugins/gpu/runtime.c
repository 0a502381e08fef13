#include "plugins/gpu/runtime.h"

xb_status xb_rt_status(rt_error code, const char *call, xb_error *error)
{
    const xb_status status = code == RT_OUT_OF_MEMORY ? XB_ERROR_MEMORY : XB_ERROR_DEVICE;

    if (code == RT(Success))
        return XB_OK;
    /* The runtime would otherwise report this error again, for the next kernel launch. */
    (void)RT(GetLastError)();
    xb_error_set(error, status, "%s: %s (%s %d)", call, RT(GetErrorString)(code),
                 RT(GetErrorName)(code), (int)code);
    if (RT_LACKS_KERNEL(code))
        xb_error_hint(error, "rebuild with this GPU's architecture in " RT_ARCHITECTURES_OPTION);
    return status;
}
