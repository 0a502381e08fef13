/* How a result's GPUs are connected. A set of GPUs has a bit for each. */
#ifndef XB_ANALYSIS_HEALTH_WIRING_H
#define XB_ANALYSIS_HEALTH_WIRING_H

#include "machine/machine.h"

static inline uint64_t xb_first_gpus(int count)
{
    return count >= XB_MAX_GPUS ? UINT64_MAX : xb_gpu_bit(count) - 1;
}

static inline int xb_gpus_in(uint64_t gpus)
{
    return __builtin_popcountll(gpus);
}

/* The set must not be empty. */
static inline int xb_lowest_gpu(uint64_t gpus)
{
    return __builtin_ctzll(gpus);
}

/* Whether the pair's traffic takes NVLink or xGMI, if only through other GPUs. */
static inline bool xb_is_gpu_link(const struct xb_link *link)
{
    return link->kind == XB_LINK_NVLINK || link->kind == XB_LINK_XGMI;
}

/* What lies between two GPUs on PCIe. */
enum xb_pcie_route {
    XB_NOT_PCIE,
    XB_WITHIN_SWITCH,
    XB_WITHIN_NODE, /* through one root complex */
    XB_BETWEEN_NODES,
    XB_PCIE_ROUTES
};

struct xb_wiring {
    uint64_t card[XB_MAX_GPUS];   /* the GPUs that are the same card as each, itself included */
    uint64_t uplink[XB_MAX_GPUS]; /* those under the same root port; the card if it is unknown */
    uint64_t cards;               /* the first GPU of each card */
    uint64_t sharing;             /* the GPUs that share their root port with another card */
};

struct xb_wiring xb_wiring_of(const struct xb_gpu_set *gpus);

enum xb_pcie_route xb_pcie_route_of(const struct xb_machine *machine,
                                    const struct xb_wiring *wiring, int from, int to);

/* Whether the GPU's slot is hidden, as in a guest, so that it may be narrow or old by design. */
bool xb_slot_is_hidden(const struct xb_machine *machine, int index);

/* Whether the GPUs are AMD's, or imitate them. */
bool xb_are_amd(const struct xb_gpu_set *gpus);

#endif
