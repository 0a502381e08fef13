/* The rate of the clock that kernels read. */
#ifndef XB_PLUGINS_GPU_HIP_CLOCK_H
#define XB_PLUGINS_GPU_HIP_CLOCK_H

#include "plugins/gpu/vendor.h"

/* Notes a rate that is taken from a table, since the GPU cannot be asked. */
void xb_hip_note_clock(const struct xb_gpu *gpu, struct xb_notes *notes);
/* XB_ERROR_UNAVAILABLE if the rate is not known, so that kernels cannot be timed. */
xb_status xb_hip_check_clock(const struct xb_gpu *gpu, const struct xb_tuning *tuning,
                             xb_error *error);

#endif
