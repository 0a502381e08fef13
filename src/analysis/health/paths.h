/* The paths that a result measured. A path is recognised by what a test does, not by its name. */
#ifndef XB_ANALYSIS_HEALTH_PATHS_H
#define XB_ANALYSIS_HEALTH_PATHS_H

#include "analysis/health/wiring.h"
#include "machine/gpu_models.h"
#include "result/result.h"

/* A saved fleet has these numbers in its keys, so a new kind goes last. */
enum xb_path_kind {
    XB_HOST_MEMORY,
    XB_GPU_MEMORY,
    XB_UPLOAD,
    XB_DOWNLOAD,
    XB_BOTH_WAYS,
    XB_PEER,
    XB_PEER_BOTH_WAYS,
    XB_UPLOAD_TOGETHER, /* one of several that ran at once */
    XB_PEER_TOGETHER,
    XB_REMOTE_NODE_UPLOAD, /* from a node that is not the nearest; never judged */
    XB_OTHER_PATH,         /* a whole test that is none of the other kinds */
    XB_GPU_READ,           /* these three are a kernel's work within its GPU's memory */
    XB_GPU_WRITE,
    XB_GPU_ADD,
    XB_PATH_KINDS
};

/* The words of JSON. */
extern const char *const xb_path_kind_names[XB_PATH_KINDS];

#define XB_NOWHERE (-1)

/* What kept a path from being judged, through no fault of the hardware. */
enum xb_obstacle {
    XB_NO_OBSTACLE,
    XB_OTHER_PROCESS,
    XB_BUSY_CPUS,
    XB_NO_MEMORY,
    XB_WRONG_BUILD,
    XB_NO_TIME
};

/* The paths of a test that compete with one of them, itself included. */
struct xb_competition {
    int senders;   /* with the same `gpu` */
    int receivers; /* to its peer */
    int on_node;   /* of an upload: from its NUMA node's memory */
    int on_pcie;   /* out of its switch or its socket, if it leaves them */
    bool has_relayed;
};

struct xb_measured_path {
    enum xb_path_kind kind;
    int gpu; /* each of these three may be XB_NOWHERE */
    int peer;
    int node;
    enum xb_pcie_route route; /* of a pair */
    bool shares_test;         /* its test has other paths, whose failures end it too */
    uint64_t
        test_gpus; /* those that its test uses, less those of pairs that are disjoint from it */
    size_t first_test;
    size_t transfer_index;              /* the index of its transfer in that test */
    const struct xb_transfer *transfer; /* its first transfer, if it has several */
    const char *work;                   /* a key that is equal for the same work on any devices */
    struct xb_competition competition;  /* zeroed, unless it is one of several that ran at once */
    double baseline_gb_per_s;           /* xb_attach_references sets it; NaN if there is none */
    bool is_too_small;   /* xb_judge_paths found nothing wrong, but its size could hide a fault */
    bool is_beyond_link; /* it found a rate that the path's link cannot carry */
    enum xb_obstacle obstacle;   /* it sets this too */
    struct xb_health_path found; /* what the report will say; xb_judge_paths adds the verdict */
};

/* The list lies in an arena, and points into the result. */
struct xb_measured_paths {
    const struct xb_result *result;
    struct xb_measured_path *items;
    size_t count;

    /* What the result says of its GPUs, gathered from the machine and from all the tests. */
    struct xb_wiring wiring;
    const struct xb_gpu_model *models[XB_MAX_GPUS]; /* NULL for an unknown one */
    struct xb_pcie trained[XB_MAX_GPUS]; /* each one's own link under load; zeroed if not known */
    uint32_t throttles[XB_MAX_GPUS];     /* enum xb_throttle */
    uint64_t by_dma;                     /* those whose host link was measured by DMA */
    uint64_t busy;                       /* those on which another process computed */
    uint64_t occupied;                   /* those, and any whose memory was in use before the run */
};

/* Lists the result's paths, each with its best attempt. Returns false if memory ran out. */
bool xb_measured_paths_find(const struct xb_result *result, struct xb_arena *arena,
                            struct xb_measured_paths *paths);

static inline bool xb_is_concurrent(const struct xb_measured_path *path)
{
    return path->kind == XB_UPLOAD_TOGETHER || path->kind == XB_PEER_TOGETHER;
}

static inline bool xb_is_within_gpu(const struct xb_measured_path *path)
{
    return path->kind == XB_GPU_MEMORY || path->kind == XB_GPU_READ || path->kind == XB_GPU_WRITE ||
           path->kind == XB_GPU_ADD;
}

static inline bool xb_is_both_ways(const struct xb_measured_path *path)
{
    return path->kind == XB_BOTH_WAYS || path->kind == XB_PEER_BOTH_WAYS;
}

/* Whether the path takes its GPUs' links to the host, as a pair on PCIe does. */
static inline bool xb_uses_host_link(const struct xb_measured_path *path)
{
    return path->gpu != XB_NOWHERE && (path->node != XB_NOWHERE || path->route != XB_NOT_PCIE);
}

/* The test of the path's best attempt. */
static inline const struct xb_test_result *xb_test_of(const struct xb_measured_paths *paths,
                                                      const struct xb_measured_path *path)
{
    return &paths->result->tests[path->found.test];
}

/*
 * Whether a miss of this path is storage's, and not a GPU's: the test has only storage transfers,
 * or one of them is at fault or missed a limit, and no GPU reported an error.
 */
bool xb_points_to_storage(const struct xb_measured_paths *paths,
                          const struct xb_measured_path *path);

static inline bool xb_is_miss(const struct xb_measured_path *path)
{
    return path->found.verdict >= XB_HEALTH_WARN;
}

/* The link of a path between GPUs; otherwise NULL. */
static inline const struct xb_link *xb_link_of(const struct xb_measured_paths *paths,
                                               const struct xb_measured_path *path)
{
    return path->peer == XB_NOWHERE ? NULL
                                    : &paths->result->machine->gpus.links[path->gpu][path->peer];
}

/* False for an upload from a remote node, and for a copy between two GPUs that are one card. */
static inline bool xb_is_judged_by_rate(const struct xb_measured_paths *paths,
                                        const struct xb_measured_path *path)
{
    const struct xb_link *link = xb_link_of(paths, path);

    return path->kind != XB_REMOTE_NODE_UPLOAD && !(link && link->kind == XB_LINK_SELF);
}

/* A step of xb_measured_paths_find, which fills the fields after `wiring`. */
void xb_gather_gpu_states(struct xb_measured_paths *paths);

/* The state of a GPU during the path's best attempt; zeroed if it was not recorded. */
struct xb_gpu_state xb_state_during(const struct xb_measured_paths *paths,
                                    const struct xb_measured_path *path, int gpu);

#endif
