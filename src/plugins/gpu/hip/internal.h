/* Why HIP finds no GPU. On most machines that is no fault, so the words stay calm. */
#ifndef XB_PLUGINS_GPU_HIP_INTERNAL_H
#define XB_PLUGINS_GPU_HIP_INTERNAL_H

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include "plugins/gpu/runtime.h"
#include "plugins/gpu/vendor.h"

/* `code` is hipGetDeviceCount's, and `node` the driver's device file. Yields XB_ERROR_UNAVAILABLE.
 */
xb_status xb_hip_explain_no_gpu(hipError_t code, const char *node, xb_error *error);

/* The rate of the clock that kernels read. */

/* Notes a rate that is taken from a table, since the GPU cannot be asked. */
void xb_hip_note_clock(const struct xb_gpu *gpu, struct xb_notes *notes);
/* XB_ERROR_UNAVAILABLE if the rate is not known, so that kernels cannot be timed. */
xb_status xb_hip_check_clock(const struct xb_gpu *gpu, const struct xb_tuning *tuning,
                             xb_error *error);

/* HSA, the layer below HIP: what only it knows about a GPU, and copies on its DMA engines. */

/* XB_OK for success. Otherwise describes the failure of `call`. */
xb_status xb_hsa_status(hsa_status_t code, const char *call, xb_error *error);

/* Calls HSA and yields an xb_status. `error` must be in scope. */
#define XB_HSA_CALL(name, ...) xb_hsa_status(name(__VA_ARGS__), #name, error)

/*
 * The rest need hsa_init. This adds what the agent at the GPU's PCI address knows: its dies, DMA
 * engines and last cache. False if there is no such agent.
 */
bool xb_hsa_describe(struct xb_gpu *gpu);

/* Whether the installed HSA lets a copy name its engine. */
bool xb_hsa_chooses_engines(void);
/* The variable that has HSA copy with kernels, between two GPUs or otherwise; or NULL. */
const char *xb_hsa_engines_disabled_by(bool between_gpus);

extern const struct xb_direct_dma xb_hsa_dma;

#endif
