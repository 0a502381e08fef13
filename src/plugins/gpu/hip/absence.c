#include "plugins/gpu/hip/absence.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

/* Each can hide devices. HIP honours CUDA's variable too. */
static const char *const filters[] = {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                                      "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"};

static xb_status blame_filters(xb_error *error)
{
    struct xb_text given = {0};

    for (size_t f = 0; f < XB_COUNT(filters); f++) {
        const char *value = getenv(filters[f]);

        if (value)
            xb_text_printf(&given, "%s %s=\"%s\"", given.length > 0 ? " and" : ", with", filters[f],
                           value);
    }
    xb_error_set(error, XB_ERROR_UNAVAILABLE, "no device%s", xb_text_string(&given));
    xb_text_free(&given);
    return XB_ERROR_UNAVAILABLE;
}

xb_status xb_hip_explain_absence(hipError_t code, const char *node, xb_error *error)
{
    if (access(node, F_OK) != 0)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "no device, as the AMD driver's %s is absent",
                       node);
    if (faccessat(AT_FDCWD, node, R_OK | W_OK, AT_EACCESS) != 0)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "no permission to use %s: join the group that owns it, usually render",
                       node);
    if (code == hipSuccess || code == hipErrorNoDevice)
        return blame_filters(error);
    return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "the HIP runtime does not start (its code is %d)",
                   (int)code);
}
