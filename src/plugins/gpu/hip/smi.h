/*
 * AMD's management library, amd-smi, which is loaded if it is installed. It gives what sysfs has
 * only in a binary table whose layout changes with the driver. Every call accepts a NULL `smi`, and
 * leaves unknown what it cannot read.
 */
#ifndef XB_PLUGINS_GPU_HIP_SMI_H
#define XB_PLUGINS_GPU_HIP_SMI_H

#include "model/gpus.h"

struct xb_smi;

/* NULL if the library is absent, or cannot start. */
struct xb_smi *xb_smi_open(void);
void xb_smi_close(struct xb_smi *smi);

/*
 * Adds the GPU's index, pod and xGMI ports. Its address must be HIP's, whose function tells a
 * card's partitions apart. The calls below know only the GPUs that this one has seen.
 */
void xb_smi_describe(struct xb_smi *smi, struct xb_gpu *gpu);

/*
 * Reads the clock, the throttling and the PCIe link. From the MI300 on, the throttling is that
 * since the last call with the same `full`, so that a kernel's readings do not use up a test's.
 */
struct xb_gpu_state xb_smi_state(struct xb_smi *smi, const struct xb_gpu *gpu, bool full);

/* Sets those PCIe counters that the GPU's firmware keeps, which it does from the MI300 on. */
void xb_smi_add_pcie_errors(const struct xb_smi *smi, const struct xb_gpu *gpu,
                            struct xb_gpu_condition *condition);

#endif
