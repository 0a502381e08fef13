/*
 * Slow paths are grouped by the component that they share. If every slow path goes through GPU 3,
 * the finding names GPU 3, and not each path. A path misses if its verdict is `warn` or `fail`.
 */
#ifndef XB_ANALYSIS_HEALTH_COMPONENTS_H
#define XB_ANALYSIS_HEALTH_COMPONENTS_H

#include "analysis/health/paths.h"

/* From the smallest to the largest. The search depends on this order. */
enum xb_component_kind {
    XB_COMPONENT_PATH,        /* one path, whose index is `first` */
    XB_COMPONENT_HOST_MEMORY, /* of NUMA node `first` */
    XB_COMPONENT_LINK,        /* between GPUs `first` and `second` */
    XB_COMPONENT_GPU_MEMORY,  /* this and the next three belong to GPU `first` */
    XB_COMPONENT_HOST_LINK,
    XB_COMPONENT_PEER_LINKS,
    XB_COMPONENT_GPU,
    XB_COMPONENT_UPLINK,     /* the root port above GPU `first` */
    XB_COMPONENT_NODE,       /* NUMA node `first` */
    XB_COMPONENT_HOST_LINKS, /* the host links of all GPUs */
    XB_COMPONENT_FABRIC,     /* every link between GPUs */
    XB_COMPONENT_KINDS
};

struct xb_component {
    enum xb_component_kind kind;
    int first;
    int second;
};

bool xb_passes_through(const struct xb_measured_paths *paths, const struct xb_measured_path *path,
                       struct xb_component component);

/*
 * Finds the component that explains the most misses that are not yet `explained`, an array with an
 * item for each path. A component that many paths use counts only if most of them miss. Returns
 * false if no miss is left.
 */
bool xb_next_faulty_component(const struct xb_measured_paths *paths, const bool *explained,
                              struct xb_component *component);

/* Names a component, as in "the link between GPUs 2 and 5". */
const char *xb_component_name(const struct xb_measured_paths *paths, struct xb_component component,
                              struct xb_arena *arena);

#define XB_MOST_OBSERVED 12

/* Adds an observation to the finding, unless it has XB_MOST_OBSERVED already. */
void xb_observe(struct xb_finding *finding, const char *observation);

/*
 * Adds to the finding's observations, and sets its cause, inference and advice. `worst` is the most
 * severe miss through the component.
 */
void xb_find_cause(const struct xb_measured_paths *paths, struct xb_component component,
                   const struct xb_measured_path *worst, struct xb_finding *finding,
                   struct xb_arena *arena);

#endif
