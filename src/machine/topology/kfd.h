/* What AMD's compute driver shows of its GPUs in sysfs. */
#ifndef XB_MACHINE_TOPOLOGY_KFD_H
#define XB_MACHINE_TOPOLOGY_KFD_H

#include "model/gpus.h"

/*
 * Fills the rates of xGMI links, and marks GPUs that reach the host by one. A partition has only a
 * share of its card, so it is left with no rate for its memory or its links.
 */
void xb_kfd_describe(struct xb_gpu_set *set);

#endif
