/*
 * A fake of libamd_smi.so. It shares no struct with the plug-in: its table of metrics is bytes, at
 * the offsets and of the sizes that amdsmi.h gives in each version.
 */
#ifndef XB_TESTS_HIP_FAKE_SMI_H
#define XB_TESTS_HIP_FAKE_SMI_H

#include <stdbool.h>
#include <stdint.h>

/* Offsets in amdsmi_gpu_metrics_t, under its own names. */
enum {
    CURRENT_GFXCLK = 54,
    PCIE_LINK_WIDTH = 74,
    PCIE_LINK_SPEED = 76,
    INDEP_THROTTLE_STATUS = 112,
    PCIE_L0_TO_RECOV_COUNT_ACC = 160,
    PCIE_REPLAY_COUNT_ACC = 168,
    CURRENT_GFXCLKS = 312,
    PCIE_NAK_SENT_COUNT_ACC = 416,
    PCIE_NAK_RCVD_COUNT_ACC = 420,
    ACCUMULATION_COUNTER = 424,
    PROCHOT_RESIDENCY_ACC = 432,
    PPT_RESIDENCY_ACC = 440,
    SOCKET_THM_RESIDENCY_ACC = 448,
    VR_THM_RESIDENCY_ACC = 456,
    HBM_THM_RESIDENCY_ACC = 464
};

/* The size of that struct in some releases. */
enum { METRICS_OF_ROCM_6_0 = 352, METRICS_OF_ROCM_6_2 = 424, METRICS_OF_ROCM_7 = 4720 };

struct fake_processor {
    uint64_t bdf_id; /* processors with the same bus form a socket */
    bool has_no_metrics;
    unsigned char metrics[METRICS_OF_ROCM_7];
    const char *ports; /* 8 letters, as the command prints them: Up, Down or X for disabled */
    unsigned char ppod_id[16];
    uint32_t vpod_id; /* 0 if it has no fabric */
};

struct fake_smi {
    uint32_t version;
    unsigned metrics_bytes;
    bool has_no_driver;
    bool started;
    uint32_t count;
    struct fake_processor processors[10];
};

extern struct fake_smi fake_smi;

#endif
