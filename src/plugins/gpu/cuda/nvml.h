/* Facts that only NVML, NVIDIA's management library, has. Without the library they are unknown. */
#ifndef XB_PLUGINS_GPU_CUDA_NVML_H
#define XB_PLUGINS_GPU_CUDA_NVML_H

#include "model/gpus.h"

struct xb_nvml;

/* Returns NULL if NVML is absent or will not start. The other calls accept NULL. */
struct xb_nvml *xb_nvml_open(void);
void xb_nvml_close(struct xb_nvml *nvml);

/* Leaves `text` alone if the version is not known. */
void xb_nvml_driver_version(const struct xb_nvml *nvml, char *text, unsigned size);
/* Fills what NVML knows of the GPU's link to the host. */
void xb_nvml_describe(const struct xb_nvml *nvml, struct xb_gpu *gpu);
struct xb_link xb_nvml_link(struct xb_nvml *nvml, const struct xb_gpu *from,
                            const struct xb_gpu *to);
/* This process must have a context on the GPU. `full` is as for xb_vendor_state. */
struct xb_gpu_state xb_nvml_state(const struct xb_nvml *nvml, const struct xb_gpu *gpu, bool full);

#endif
