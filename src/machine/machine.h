/* The machine as this process may use it: NUMA nodes, their CPUs, GPUs, and the links between. */
#ifndef XB_MACHINE_MACHINE_H
#define XB_MACHINE_MACHINE_H

#include "base/arena.h"
#include "base/error.h"
#include "base/notes.h"
#include "model/gpus.h"
#include "model/ops.h"

/* The most that Linux can be configured for. */
#define XB_MAX_CPUS 8192

/* One logical CPU. Core and cache numbers are unique across the machine. */
struct xb_cpu {
    int id; /* the kernel's number */
    int core;
    int cache;            /* the number of its last-level cache */
    uint64_t cache_bytes; /* of that whole cache; 0 if not known */
};

/*
 * A NUMA node. Nodes whose memory the process may use come first, in the kernel's order, so that an
 * index means what it does in TransferBench. Nodes that offer only cores follow.
 */
struct xb_node {
    int id;                /* the kernel's number */
    uint64_t memory_bytes; /* 0 if it has none, or the process may not use it */
    int core_count;
    int cpu_count;
    /*
     * The CPUs that the process may run on, in the order that threads should take them: one from
     * each last-level cache in turn, and every core once before any core twice.
     */
    const struct xb_cpu *cpus;
    const int *distances; /* to each node, by index, as the firmware gives them; NULL if unknown */
};

/*
 * A missing GPU, which the manual calls lost: it is on the PCI bus and is not hidden from the
 * process, but no back end offers it.
 */
struct xb_missing_gpu {
    char pci_address[16];
    char reason[240];
};

#define XB_MAX_NICS 64
#define XB_NO_NIC (-1)

static inline uint64_t xb_nic_bit(int nic)
{
    return UINT64_C(1) << nic;
}

enum xb_link_layer { XB_LINK_LAYER_UNKNOWN, XB_LINK_LAYER_INFINIBAND, XB_LINK_LAYER_ETHERNET };

/* The network that a port is on. Only an active InfiniBand port has the last two. */
struct xb_nic_fabric {
    enum xb_link_layer link_layer;
    int sm_lid;             /* the address of the subnet's manager */
    char subnet_prefix[24]; /* "fe80:0000:0000:0000" */
};

/* Presets, wildcards and nearest NICs take data NICs. The second kind must be named to be used. */
enum xb_nic_use {
    XB_NIC_DATA,
    XB_NIC_OTHER_FABRIC,
    XB_NIC_MANAGES_SWITCHES,
    XB_NIC_NO_RC,
    XB_NIC_NO_DEVICE_FILE,
    XB_NIC_NO_LIBRARY,
    XB_NIC_DOES_NOT_OPEN,
    XB_NIC_FAULTY /* it would be a data NIC, so nothing may pass by leaving it out */
};

/* The port of a NIC that transfers use. */
struct xb_nic_port {
    struct xb_nic_fabric fabric;
    double gb_per_s; /* the nominal rate in each direction; 0 if not known */
    int number;
    enum xb_nic_use use;
};

struct xb_rank_gpu {
    char pci_address[16];
    char uuid[48];
};

/* If more ranks than this stop answering at once, the fault is unlikely to be theirs. */
enum { XB_MOST_ABSENT = 8 };

/* How many nodes, and how many models of GPU, a rank describes to the others. */
#define XB_RANK_NODES 64
#define XB_RANK_GPU_MODELS 8

/* What each rank knows of every other. Ranks exchange it as raw bytes, so it has no pointers. */
struct xb_rank {
    char host[256];
    char hardware[320];     /* "8 x GPU model, CPU model"; equal on ranks whose devices are alike */
    char rates_digest[17];  /* equal on ranks whose GPUs, links and NICs have the same peaks */
    char pod[XB_POD_BYTES]; /* that of its first GPU, or "forced" */
    char nic_names[1024];   /* in order, with a space between two; as many as fit */
    int node_count;
    int gpu_count;
    int nic_count;
    int storage_count;
    unsigned gpu_features; /* enum xb_feature */
    char gpu_name[96];     /* of its first GPU */
    struct xb_rank_gpu gpus[XB_MAX_GPUS];
    uint64_t gpu_peers[XB_MAX_GPUS]; /* a bit for each GPU that each has access to; not saved */
    struct xb_nic_port nic_ports[XB_MAX_NICS]; /* not saved, nor are the next two */
    struct xb_nic_port inactive_nic_ports[XB_MAX_NICS];
    uint64_t network_namespace;
    /* The first rank that has the same layout; negative in an older result. */
    int layout_rank;

    /* The layout is all that follows. A result saves it only for that first rank. */
    char cpu[160]; /* the CPU model, as `hardware` gives it */
    int node_cpus[XB_RANK_NODES];
    int gpu_model_count;
    char gpu_models[XB_RANK_GPU_MODELS][96];
    int gpu_model[XB_MAX_GPUS]; /* an index of those, or their count if it did not fit */
    int gpu_compute_units[XB_MAX_GPUS];
    int gpu_node[XB_MAX_GPUS];
    int gpu_nic[XB_MAX_GPUS]; /* each GPU's nearest NIC, or XB_NO_NIC */
    int nic_node[XB_MAX_NICS];
    int inactive_nic_count;
    int inactive_nic_node[XB_MAX_NICS];
    char inactive_nic_names[1024]; /* as `nic_names` */
};

/* The GID that transfers use on a RoCE port. It is zeroed if there is none, as on InfiniBand. */
struct xb_nic_gid {
    int index;
    int roce_version;
    char address[48]; /* "::ffff:192.0.2.1" */
};

/* An RDMA device. */
struct xb_nic {
    char name[64];
    char pci_address[16]; /* empty for a software device */
    int node;             /* the index of the nearest node */
    struct xb_nic_port port;
    char data_direct[16];      /* the PCI address of its Data Direct function; or empty */
    uint64_t data_direct_gpus; /* a bit for each GPU that this function serves; not saved */
    char problem[256];         /* what the RDMA plug-in or its loader said against it; or empty */
    bool simulated;            /* plans can name a simulated NIC, but it moves no data */
    struct xb_nic_gid gid;     /* only the machine of a topology's result has it */
};

/* A machine is plain data, and owns all that it points to. */
struct xb_machine {
    struct xb_arena arena;
    char host[256];
    char cpu_model[128];
    char kernel[128];
    struct xb_server server;
    uint64_t usable_memory_bytes; /* available now, within any cgroup limit; 0 if not known */
    double cpu_quota;  /* the CPUs' worth of time that its cgroups allow; 0 if they set no limit */
    int quota_threads; /* how many threads this rank can keep busy within that; 0 for any number */
    /* False when the nodes are not this host's (a stored or simulated topology): bind nothing. */
    bool nodes_are_real;
    int node_count; /* at least 1 */
    struct xb_node *nodes;

    struct xb_gpu_set gpus;
    int gpu_node[XB_MAX_GPUS]; /* the index of the nearest node that has memory */
    const char *no_gpu_reason; /* NULL if there is a GPU */
    xb_lack no_gpu_lack;       /* XB_LACK_DRIVER, _WORKING_DRIVER or _TIME if that is why */
    struct xb_missing_gpu missing_gpus[XB_MAX_GPUS];
    int missing_gpu_count;

    int nic_count;
    struct xb_nic nics[XB_MAX_NICS];
    /* These have no active port, so no transfer can use them. Their indices follow the others'. */
    int inactive_nic_count;
    struct xb_nic inactive_nics[XB_MAX_NICS];
    int gpu_nic[XB_MAX_GPUS]; /* the index of the nearest, if there is any */
    int given_gpu_nics;       /* how many of those, from the first on, the user chose; not saved */
    bool nics_were_tried;     /* through libibverbs, and not only read from sysfs; not saved */

    int storage_count;
    const struct xb_storage *storage; /* the paths of memory S */
    /* Only the machine of a topology's result has one of these two, and only if it has a path. */
    char storage_library[32]; /* "cuFile 1.17" */
    char no_storage_library_reason[256];

    bool is_one_pod; /* the user says that all ranks are, whatever their GPUs report */
    int rank;        /* of this process */
    int rank_count;  /* 0 unless a launcher started several */
    const struct xb_rank *ranks;
    struct xb_notes notes; /* what discovery had to guess */
};

/* Finds the nodes and CPUs. The machine has no GPUs yet. */
xb_status xb_machine_discover(struct xb_machine **machine, xb_error *error);

/* `wanted`, or as many threads as the CPU quota allows if that is fewer. */
static inline int xb_machine_threads(const struct xb_machine *machine, int wanted)
{
    return machine->quota_threads > 0 && machine->quota_threads < wanted ? machine->quota_threads
                                                                         : wanted;
}

/* Leaves the machine only this rank's part of each node's cores, and of the CPU quota. */
xb_status xb_machine_divide_cores(struct xb_machine *machine, struct xb_local_rank local_rank,
                                  xb_error *error);

/*
 * Replaces the nodes with `count` imaginary ones, which share this host's CPUs and memory. Call it
 * before adding GPUs.
 */
xb_status xb_machine_simulate_nodes(struct xb_machine *machine, int count, xb_error *error);

/*
 * Adds a back end's GPUs. Finds each GPU's nearest node, falling back to node 0 (with a note if
 * there was a choice), and its PCIe link if the back end did not know it.
 */
void xb_machine_add_gpus(struct xb_machine *machine, const struct xb_gpu_set *gpus);

/*
 * Takes the `lack` of the error with which a back end failed to open, and keeps it in `no_gpu_lack`
 * if it concerns the driver. Of several back ends, a driver that does not work comes first.
 */
void xb_machine_add_gpu_lack(struct xb_machine *machine, const char *backend, xb_lack lack);

/*
 * Records the cards on the PCI bus that the back end ought to have offered. Call it after adding
 * the back end's GPUs, with `why_none` NULL, or with the reason why it has none. A card that may be
 * hidden on purpose is never recorded.
 */
void xb_machine_find_missing_gpus(struct xb_machine *machine, const char *backend,
                                  const char *why_none);

/* Describes this process's machine for the other ranks. */
struct xb_rank xb_rank_of(const struct xb_machine *machine);

/* Sets each rank's `layout_rank`, once all the ranks have described themselves. */
void xb_ranks_match_layouts(struct xb_rank *ranks, int count);

/* Whether two GPUs' UUIDs are equal, whatever their case, and with or without "GPU-". */
bool xb_is_same_uuid(const char *a, const char *b);

/* The index of the rank's GPU that has this UUID, or -1. */
int xb_rank_find_gpu(const struct xb_rank *rank, const char *uuid);

/*
 * The one GPU that a rank takes if it needs only one: that with this UUID, if it has one, and
 * otherwise the ranks of a host take theirs in turn.
 */
int xb_rank_choose_gpu(const struct xb_machine *machine, int rank, const char *uuid);

/* Whether all ranks run on the same host. True for a process that runs alone. */
bool xb_ranks_share_a_host(const struct xb_machine *machine);

/* Returns the path with a copy of its text. Check arena->failed. */
struct xb_storage xb_storage_copy(struct xb_arena *arena, struct xb_storage storage);

/* Returns a deep copy, or NULL if memory ran out. */
struct xb_machine *xb_machine_clone(const struct xb_machine *machine);
void xb_machine_destroy(struct xb_machine *machine);

/* The index of the nearest node that has memory, seen from the node of kernel id `id`; or -1. */
int xb_machine_nearest_memory(const struct xb_machine *machine, int id);

/* How many devices of that class the machine has, and so the bound on an index of that class. */
int xb_machine_device_count(const struct xb_machine *machine, enum xb_device_class device);

/* How many blocks read the clock on this GPU in the op `clocks`. */
static inline uint32_t xb_clocks_blocks(const struct xb_clocks_options *clocks,
                                        const struct xb_gpu *gpu)
{
    if (clocks->blocks > 0)
        return (uint32_t)clocks->blocks;
    return (uint32_t)(gpu->xcc_count > 1 ? gpu->xcc_count : gpu->compute_units);
}

/* How many nodes have memory, which are the first nodes; at least 1. */
int xb_machine_memory_nodes(const struct xb_machine *machine);

/* The index of the node that holds a host memory. The memory's index must be in range. */
int xb_machine_node_of(const struct xb_machine *machine, struct xb_memory memory);

/* The words of JSON, by xb_link_kind and by bit number in xb_feature. NULL ends each list. */
extern const char *const xb_link_kind_names[];
extern const char *const xb_feature_names[];
/* The same for enum xb_iommu and enum xb_fabric_state. */
extern const char *const xb_iommu_names[];
extern const char *const xb_fabric_state_names[];

/* Returns "unknown" for a kind that is out of range. */
const char *xb_link_kind_name(enum xb_link_kind kind);

/* Finds the CPU of that kernel id, and its node's index. NULL if this process may not use it. */
const struct xb_cpu *xb_machine_find_cpu(const struct xb_machine *machine, int64_t id, int *node);

#endif
