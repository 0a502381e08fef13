/* What the files of the HIP plug-in share. HSA is the layer below HIP. */
#ifndef XB_PLUGINS_GPU_HIP_INTERNAL_H
#define XB_PLUGINS_GPU_HIP_INTERNAL_H

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include "base/sysfs.h"
#include "plugins/gpu/vendor.h"

/* ---- no_gpu.c ---- */

/*
 * Says why HIP finds no GPU, which on most machines is no fault. `code` is what hipGetDeviceCount
 * returned, and `device_file` is the driver's. Returns XB_ERROR_UNAVAILABLE, with
 * XB_LACK_WORKING_DRIVER if the driver has GPUs that this process may use and HSA cannot start.
 */
xb_status xb_hip_explain_no_gpu(hipError_t code, const char *device_file, xb_error *error);

/* ---- libraries.c ---- */

/*
 * ROCm's folder is often not on the loader's path, so `load_from` is first given the HIP runtime's
 * own, with a slash at its end. If that yields NULL, it is given an empty folder.
 */
void *xb_hip_load(void *(*load_from)(const char *folder));

/* ---- amdgpu.c: what the graphics driver shows in a card's PCI folder ---- */

/* Adds the serial number, the module id and the VBIOS to the GPU's identity. */
void xb_amdgpu_identify(struct xb_gpu *gpu);
/* Reads the errors of memory and xGMI, the bad pages, the free memory, and older cards' replays. */
struct xb_gpu_condition xb_amdgpu_condition(const struct xb_gpu *gpu);

/* ---- processes.c ---- */

/*
 * Counts the other processes that have a queue or memory on the GPU that the compute driver calls
 * `kfd_id`. `has_context` says whether this process is known to have both.
 */
struct xb_reading xb_hip_other_processes(uint32_t kfd_id, bool has_context);

/* ---- clock.c: the rate of the clock that kernels read ---- */

/* Adds a note if the GPU cannot be asked, and the rate comes from a table. */
void xb_hip_note_clock(const struct xb_gpu *gpu, struct xb_notes *notes);
/* Returns XB_ERROR_UNAVAILABLE if the rate is not known, so that kernels cannot be timed. */
xb_status xb_hip_check_clock(const struct xb_gpu *gpu, const struct xb_tuning *tuning,
                             xb_error *error);

/* ---- streams.c ---- */

/*
 * Asks HIP for a hardware queue for each stream, and for DMA engines even for small copies, unless
 * the environment says otherwise. Call it before HIP starts.
 */
void xb_hip_offer_variables(void);
/* Undoes that, if HIP has no GPU. */
void xb_hip_withdraw_variables(void);
/* The value of GPU_MAX_HW_QUEUES that HIP goes by. */
int xb_hip_hardware_queues(void);

/* ---- hsa.c: what only HSA knows about a GPU, and copies on its DMA engines ---- */

/* Returns XB_OK for success. Otherwise describes the failure of `call`. */
xb_status xb_hsa_status(hsa_status_t code, const char *call, xb_error *error);

/* Calls HSA and yields an xb_status. `error` must be in scope. */
#define XB_HSA_CALL(name, ...) xb_hsa_status(name(__VA_ARGS__), #name, error)

/*
 * The calls below need hsa_init first. This one adds the GPU's dies, DMA engines and L2, from the
 * HSA agent at its PCI address. Returns false if there is no such agent. *l3_bytes is its Infinity
 * Cache, or 0 if the driver lists none.
 */
bool xb_hsa_describe(struct xb_gpu *gpu, uint64_t *l3_bytes);

/*
 * Adds the UUID of the one agent whose address, with its function, is the GPU's. Returns the
 * compute driver's id for that agent, or 0 if it is not known.
 */
uint32_t xb_hsa_identify(struct xb_gpu *gpu);

/* Whether the installed HSA lets a copy name its engine. */
bool xb_hsa_chooses_engines(void);
/* The variable that makes HSA copy with kernels instead of DMA engines, or NULL if none does. */
const char *xb_hsa_engines_disabled_by(bool between_gpus);

extern const struct xb_direct_dma xb_hsa_dma;

#endif
