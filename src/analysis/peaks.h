/* The nominal rates of a machine's links and memories, in GB/s. NaN where one is not known. */
#ifndef XB_ANALYSIS_PEAKS_H
#define XB_ANALYSIS_PEAKS_H

#include "result/result.h"

/* Each way, after line coding. */
double xb_pcie_peak(struct xb_pcie pcie);

/* The narrowest that the way from the GPU to the host can do, whatever it has trained to. */
double xb_host_link_peak(const struct xb_gpu *gpu);
/* Reads and writes together. */
double xb_gpu_memory_peak(const struct xb_gpu *gpu);
/* One way, between two GPUs that are not one card. */
double xb_peer_peak(const struct xb_gpu_set *gpus, int from, int to);

/*
 * The most that a transfer could reach alone, with each byte counted once: the tightest of the
 * links and GPU memories that it uses. Host memory has no known peak, and is taken not to bind.
 */
double xb_transfer_peak(const struct xb_machine *machine, const struct xb_transfer *transfer);

/* Its median over that. Above 1, a cache served it. */
double xb_fraction_of_peak(const struct xb_machine *machine, const struct xb_transfer_result *row);

#endif
