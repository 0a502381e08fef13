/* Why HIP finds no GPU. On most machines that is no fault, so the words stay calm. */
#ifndef XB_PLUGINS_GPU_HIP_ABSENCE_H
#define XB_PLUGINS_GPU_HIP_ABSENCE_H

#include "plugins/gpu/runtime.h"

/* `code` is hipGetDeviceCount's, and `node` the driver's device file. Yields XB_ERROR_UNAVAILABLE.
 */
xb_status xb_hip_explain_absence(hipError_t code, const char *node, xb_error *error);

#endif
