/* The parts of the driver of `get` for a job that goes through NVSHMEM. */
#ifndef XB_ENGINE_OPS_GET_NVSHMEM_H
#define XB_ENGINE_OPS_GET_NVSHMEM_H

#include "engine/measure/test_context.h"

/* Turns the job into one CPU thread, which has the first PE run each iteration. */
xb_status xb_nvshmem_get_open(struct xb_test_context *context, size_t index, xb_error *error);
void xb_nvshmem_get_check(const struct xb_test_context *context, size_t index);
void xb_nvshmem_get_close(const struct xb_test_context *context, size_t index);

#endif
