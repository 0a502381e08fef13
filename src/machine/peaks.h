/* The nominal rates of a machine's links and memories, in GB/s. NaN where one is not known. */
#ifndef XB_MACHINE_PEAKS_H
#define XB_MACHINE_PEAKS_H

#include "machine/machine.h"
#include "model/transfer.h"

/* A PCIe link's rate in each direction, after line coding. */
double xb_pcie_peak(struct xb_pcie pcie);

/* The best rate of the GPU's coherent link, or else of its narrowest PCIe hop to the host. */
double xb_host_link_peak(const struct xb_gpu *gpu);
/* The rate of the GPU's memory, counting reads and writes together. */
double xb_gpu_memory_peak(const struct xb_gpu *gpu);
/* The same by the driver's word alone, without the table of models. */
double xb_reported_memory_peak(const struct xb_gpu *gpu);
/* The rate in one direction between two GPUs that are not the same card. */
double xb_peer_peak(const struct xb_gpu_set *gpus, int from, int to);

/* Whether the machine's description of its devices holds for those of that rank too. */
bool xb_is_described(const struct xb_machine *machine, int rank);

/*
 * The most that a transfer could reach alone, with each byte counted once: the rate of the slowest
 * link or GPU memory that it uses. Host memory has no known peak, and is assumed not to limit it.
 */
double xb_transfer_peak(const struct xb_machine *machine, const struct xb_transfer *transfer);

#endif
