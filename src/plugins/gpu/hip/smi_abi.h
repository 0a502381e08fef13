/*
 * The part of amd-smi's interface that is used, so that the build does not need its header. The
 * layouts are those of amdsmi.h in versions 23.4 (ROCm 6.0) to 26.5 (ROCm 7).
 */
#ifndef XB_PLUGINS_GPU_HIP_SMI_ABI_H
#define XB_PLUGINS_GPU_HIP_SMI_ABI_H

#include <stdint.h>

enum { XB_SMI_OLDEST = 23, XB_SMI_NEWEST = 26 };
enum { XB_SMI_INIT_GPUS = 2, XB_SMI_DIES = 8, XB_SMI_PORTS = 8 };
enum { XB_SMI_PORT_DOWN, XB_SMI_PORT_UP };

/* The firmware's reasons for lowering the clock, in the order of their counts. */
enum {
    XB_SMI_PROCHOT,
    XB_SMI_POWER,
    XB_SMI_SOCKET_HEAT,
    XB_SMI_REGULATOR_HEAT,
    XB_SMI_HBM_HEAT,
    XB_SMI_REASONS
};

/* The firmware counts its rounds, and for each reason the rounds in which that limited the clock.
 */
struct xb_smi_residency {
    uint64_t rounds;
    uint64_t limited[XB_SMI_REASONS];
};

/*
 * amdsmi_gpu_metrics_t. It grows at its end, and its greatest size so far is 4720 bytes. A field
 * that the GPU lacks has all its bits set.
 */
struct xb_smi_metrics {
    uint8_t unused_0[54];
    uint16_t clock_mhz;
    uint8_t unused_56[18];
    uint16_t pcie_lanes;
    uint16_t pcie_speed; /* in tenths of a GT/s */
    uint8_t unused_78[34];
    uint64_t throttle_bits; /* indep_throttle_status: Linux's SMU_THROTTLER bits */
    uint8_t unused_120[40];
    uint64_t pcie_recoveries;
    uint64_t pcie_replays;
    uint8_t unused_176[136];
    uint16_t die_clock_mhz[XB_SMI_DIES];
    uint8_t unused_328[88];
    uint32_t pcie_naks_sent; /* this and the next are from version 24.5 on */
    uint32_t pcie_naks_received;
    struct xb_smi_residency residency; /* from version 24.7 on */
    uint8_t room[16384];
};

/* amdsmi_xgmi_link_status_t, from version 25 on. */
struct xb_smi_ports {
    uint32_t count;
    uint32_t states[XB_SMI_PORTS];
    uint64_t room[128];
};

/* amdsmi_fabric_info_t, in its first form. A later library fills that one if `version` is 0. */
struct xb_smi_fabric {
    uint64_t location;
    uint32_t version;
    uint32_t unused_12[4];
    uint8_t physical_pod[16];
    uint32_t physical_pod_size;
    uint32_t virtual_pod;
    uint8_t room[4096];
};

/* amdsmi_version_t. It starts with the year up to version 25, and with the major number since. */
struct xb_smi_version {
    uint32_t number;
    uint64_t room[16];
};

#endif
