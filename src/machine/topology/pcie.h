/* The way from a GPU up to the host, as sysfs shows it. */
#ifndef XB_MACHINE_TOPOLOGY_PCIE_H
#define XB_MACHINE_TOPOLOGY_PCIE_H

#include "machine/sysfs.h"
#include "model/gpus.h"
#include "model/vendors.h"

struct xb_path xb_pci_folder(const char *address);

/* Of a file such as `vendor` or `class`; 0 if it is absent. */
unsigned xb_pci_id(const char *folder, const char *file);

/* Fills `upstream` and `uplink`, and the GPU's own link if that is not yet known. */
void xb_pcie_describe(struct xb_gpu *gpu);

/* What the link into the GPU's card runs at now. */
struct xb_pcie xb_pcie_negotiated(const struct xb_gpu *gpu);

#endif
