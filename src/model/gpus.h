/* What a back end knows about its GPUs. Plain data, with no pointers, so that it can be copied. */
#ifndef XB_MODEL_GPUS_H
#define XB_MODEL_GPUS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/number.h"
#include "base/text.h"
#include "model/evidence.h"

/* Eight GPUs of eight partitions each. */
#define XB_MAX_GPUS 64
#define XB_POD_BYTES 48

/* The shared memory that a bulk copy reserves beside its stages. */
#define XB_BULK_HEAD_BYTES 128

/* With more blocks than this for each compute unit, a local copy can give each block one tile. */
#define XB_MANY_WAVES 64
#define XB_SMALLEST_TILE_BYTES (4 << 10)
#define XB_LARGEST_TILE_BYTES (32 << 10)

/*
 * A download that keeps in step with an upload takes the rate at which both end together, as far as
 * that leaves the slower of the two this fraction of the faster's rate.
 */
#define XB_MOST_UNEVEN_SPLIT 0.75f

/* What only some back ends can do. A setting or a path that needs one is noted or refused. */
enum xb_feature {
    XB_FEATURE_GPU = 1 << 0,         /* there is a GPU at all */
    XB_FEATURE_CU_MASK = 1 << 1,     /* streams can be confined to chosen compute units */
    XB_FEATURE_XCC = 1 << 2,         /* blocks can be confined to one compute die */
    XB_FEATURE_DMA_ENGINES = 1 << 3, /* a DMA engine can be named */
    XB_FEATURE_HSA_DMA = 1 << 4,     /* DMA can bypass the runtime's streams */
    XB_FEATURE_HOST_ACCESS = 1 << 5, /* CPUs can address the memory of at least one GPU */
    XB_FEATURE_SIMULATION = 1 << 6,
    XB_FEATURE_BATCHED_DMA = 1 << 7,
    XB_FEATURE_BULK_COPIES = 1 << 8, /* at least one GPU has them */
    XB_FEATURE_FABRIC = 1 << 9       /* at least one GPU has fabric handles */
};

enum xb_sim_machine { XB_SIM_SWITCH, XB_SIM_MESH, XB_SIM_PCIE, XB_SIM_COHERENT };

#define XB_SIM_FAULT_LIST                                                                          \
    "corrupt, hang, noipc, nofabric, noimage, nostart, blocked, guest, confidential, acs, "        \
    "oldkfd, skew, nonccl, alloc, "                                                                \
    "alloc:N and links:N; narrow, gen, hostlink, slowswitch, far, port, weak, memory, atomics, "   \
    "power, thermal, busy, full, exclusive, lost, stray, hang, blocked, linkdown, unlinked, "      \
    "unregistered, replays, crc, recovery, ecc, badecc, remap or remapfail with :G; nopeer, "      \
    "slow, staged, uplink or flaky with :A-B"

/* A rank's index among the ranks that see the same GPUs or cores. It is zeroed for a lone rank. */
struct xb_local_rank {
    int index;
    int count;
};

struct xb_index_range {
    int first;
    int count;
};

/* Lower ranks get the larger ranges. With fewer devices than ranks, they get one each in turn. */
static inline struct xb_index_range xb_range_for_rank(int devices, struct xb_local_rank local_rank)
{
    if (local_rank.count <= 1 || devices == 0)
        return (struct xb_index_range){0, devices};
    if (devices < local_rank.count)
        return (struct xb_index_range){local_rank.index % devices, 1};

    const int each = devices / local_rank.count;
    const int spare = devices % local_rank.count;

    if (local_rank.index < spare)
        return (struct xb_index_range){local_rank.index * (each + 1), each + 1};
    return (struct xb_index_range){local_rank.index * each + spare, each};
}

/* The settings that decide which GPUs there are, and what they are called. */
struct xb_gpu_options {
    struct xb_integer_list map; /* for each logical GPU, the GPU it is; empty for one each */
    bool pcie_order;            /* number by PCI address, before the map is applied */
    int64_t sim_gpus;
    int64_t sim_machine; /* enum xb_sim_machine */
    const char *sim_faults;
    double sim_noise; /* percent; none unless it is above 0 */
    /* The engine adds these. */
    int64_t sim_seed;
    int node_count;
    struct xb_local_rank local_rank; /* among the ranks that divide the same real GPUs */
};

/* The GPU's bit in a set of GPUs. A negative index stands for none. */
static inline uint64_t xb_gpu_bit(int gpu)
{
    return gpu < 0 ? 0 : UINT64_C(1) << gpu;
}

/* A unit's number is 1000 times its XCC, which has four bits, plus its place on that XCC. */
enum { XB_UNITS_PER_XCC = 1000, XB_MAX_XCCS = 16 };

static inline uint32_t xb_xcc_of_unit(uint32_t unit)
{
    return unit / XB_UNITS_PER_XCC % XB_MAX_XCCS;
}

/* A figure that is not known is 0. */
struct xb_gpu {
    char name[96];
    char architecture[32]; /* "sm_90", "gfx942" */
    char pci_address[16];  /* as sysfs spells it: "0000:1b:00.0" */
    int physical;          /* the runtime's own number for it */
    int compute_units;     /* SMs or CUs */
    int warp_threads;
    int xcc_count;
    int dma_engines;
    int shared_bytes_per_block; /* the most that a block can reserve */
    uint64_t memory_bytes;
    uint64_t cache_bytes;     /* the last level */
    double coherent_gb_per_s; /* one way, of its link to the host if that is not PCIe */
    double memory_gb_per_s;   /* reads plus writes, where the next three are not known */
    int memory_clock_khz;
    int memory_beats; /* transfers on the bus in each cycle of that clock */
    int memory_bus_bits;
    int pcie_generation; /* the best that both ends can do */
    int pcie_lanes;
    struct xb_pcie upstream; /* the best that the narrowest hop on the way to the host can do */
    char uplink[16];         /* the PCI address of its root port, which GPUs may share; or empty */
    bool bypasses_pcie;      /* it reaches host memory by another link, or shares it */
    bool reaches_unpinned;   /* its kernels can address unpinned host memory */
    bool host_accessible;    /* CPUs can address its memory */
    bool maps_by_gdrcopy;    /* CPUs can address it once it is mapped in these two ways */
    bool maps_by_dmabuf;
    bool has_bulk_copies;
    bool has_managed;
    bool shares_managed; /* CPUs and other GPUs may touch managed memory while it runs */
    bool is_partition;   /* it is part of a card: a MIG instance, or a compute partition */

    /* The back end reads these three when it opens. */
    char pod[XB_POD_BYTES]; /* equal on the GPUs of one scale-up fabric; empty if it is in none */
    struct xb_gpu_identity identity;
    struct xb_link_ports ports;
    /* These come from sysfs, or from the simulator. The card's own link is the first hop. */
    struct xb_pcie_hop hops[XB_MAX_HOPS];
    int hop_count;
    enum xb_iommu iommu;
    /* Only the machine of a judged run's result has these, and its hops' trained links. */
    struct xb_gpu_condition before;
    struct xb_gpu_condition after;
};

/* From 1, for a GPU that reports none, to XB_MAX_XCCS. */
static inline size_t xb_gpu_xccs(const struct xb_gpu *gpu)
{
    return (size_t)XB_LESSER(XB_GREATER(gpu->xcc_count, 1), XB_MAX_XCCS);
}

/*
 * A pod is one part of a fabric: NVIDIA's clique of a cluster, or AMD's virtual pod. A fabric of
 * zeros is in no pod, since hosts that no fabric joins all report it.
 */
static inline void xb_set_pod(struct xb_gpu *gpu, const uint8_t fabric[16], uint32_t part)
{
    char digits[33];
    bool is_named = false;

    for (size_t b = 0; b < 16; b++) {
        xb_format(digits + 2 * b, 3, "%02x", fabric[b]);
        is_named |= fabric[b] != 0;
    }
    if (is_named)
        xb_format(gpu->pod, sizeof gpu->pod, "%s.%u", digits, part);
}

/* The nominal GB/s of the GPU's memory, reads plus writes, by its driver's word; or 0. */
static inline double xb_gpu_memory_rate(const struct xb_gpu *gpu)
{
    const double rate =
        (double)gpu->memory_clock_khz * gpu->memory_beats * gpu->memory_bus_bits / 8e6;

    return rate > 0 ? rate : gpu->memory_gb_per_s;
}

/* How far one of the GPU's counters rose during a judged run. */
static inline struct xb_reading xb_counter_rise(const struct xb_gpu *gpu, int counter)
{
    return xb_rise(gpu->before.counters[counter], gpu->after.counters[counter]);
}

/* The last state of the GPU's fabric that a judged run could read. */
static inline enum xb_fabric_state xb_last_fabric_state(const struct xb_gpu *gpu)
{
    return gpu->after.fabric != XB_FABRIC_UNKNOWN ? gpu->after.fabric : gpu->before.fabric;
}

/* Why a GPU's clocks are below their highest. The bits are NVML's. */
enum xb_throttle {
    XB_THROTTLE_IDLE = 0x01,
    XB_THROTTLE_APPLICATION_CLOCKS = 0x02,
    XB_THROTTLE_POWER_CAP = 0x04,
    XB_THROTTLE_HARDWARE = 0x08,
    XB_THROTTLE_SYNC_BOOST = 0x10,
    XB_THROTTLE_THERMAL = 0x20,
    XB_THROTTLE_HARDWARE_THERMAL = 0x40,
    XB_THROTTLE_POWER_BRAKE = 0x80,
    XB_THROTTLE_DISPLAY_CLOCKS = 0x100
};

/* A GPU at one moment. Nothing is known of its clocks if `clock_mhz` is 0. */
struct xb_gpu_state {
    int clock_mhz;
    uint32_t throttles;                /* enum xb_throttle */
    struct xb_pcie pcie;               /* as negotiated */
    struct xb_reading other_processes; /* that compute on it */
};

enum xb_link_kind { XB_LINK_UNKNOWN, XB_LINK_SELF, XB_LINK_PCIE, XB_LINK_NVLINK, XB_LINK_XGMI };

/* The hardware link from one GPU to another. */
struct xb_link {
    enum xb_link_kind kind;
    uint8_t hops;     /* 0 if not known */
    uint8_t count;    /* parallel links; 0 if not known */
    float gb_per_s;   /* nominal, of them all, one way; 0 if not known, and for PCIe */
    bool peer_access; /* the first GPU's kernels can address the second's memory */
};

struct xb_gpu_set {
    char backend[16]; /* a vendor class's; empty if there is none */
    char runtime[48]; /* its version */
    char driver[48];
    int runtime_code; /* these two are the numbers that the runtime gives; 0 if it has none */
    int driver_api_code;
    int hardware_queues;     /* that the runtime gives the streams of each GPU */
    unsigned features;       /* enum xb_feature */
    bool has_bounce_buffers; /* confidential computing encrypts host traffic on its way */
    bool simulated;
    bool mapped; /* by `map`, so that several may be one physical GPU */
    int count;
    struct xb_gpu gpus[XB_MAX_GPUS];
    struct xb_link links[XB_MAX_GPUS][XB_MAX_GPUS];
    /* The cards of these models that the host has, hidden or not; 0 if that is not known. */
    int cards_on_bus;
    /* The PCI addresses of a simulator's lost GPUs. Real ones are found on the bus. */
    char sim_lost[XB_MAX_GPUS][16];
    int sim_lost_count;
    bool sim_is_guest;        /* the simulator imitates a virtual machine */
    bool sim_ignores_kernels; /* its rates owe nothing to how a kernel is launched */
    /* The PCI addresses of the GPUs that were left to other ranks of the host. */
    char other_ranks_gpus[XB_MAX_GPUS][16];
    int other_ranks_gpu_count;
    bool shared_with_ranks; /* other ranks use these very GPUs */
};

#endif
