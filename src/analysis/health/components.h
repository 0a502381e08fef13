/* The parts of a machine that a miss can be laid to, and the fewest that explain all misses. */
#ifndef XB_ANALYSIS_HEALTH_COMPONENTS_H
#define XB_ANALYSIS_HEALTH_COMPONENTS_H

#include "analysis/health/paths.h"

enum xb_component_kind {
    XB_COMPONENT_PATH,        /* one path, whose index is `first` */
    XB_COMPONENT_HOST_MEMORY, /* of NUMA node `first` */
    XB_COMPONENT_LINK,        /* between GPUs `first` and `second` */
    XB_COMPONENT_GPU_MEMORY,  /* these four are of GPU `first` */
    XB_COMPONENT_HOST_LINK,
    XB_COMPONENT_PEER_LINKS, /* all its links to peers */
    XB_COMPONENT_GPU,
    XB_COMPONENT_UPLINK,     /* the root port above GPU `first` */
    XB_COMPONENT_NODE,       /* NUMA node `first` */
    XB_COMPONENT_HOST_LINKS, /* every GPU's */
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
 * Finds the part that explains the most misses that are not yet `explained`, of which there is one
 * for each path. A part is suspect only if most of the paths through it miss. False if none is
 * left.
 */
bool xb_next_faulty_component(const struct xb_measured_paths *paths, const bool *explained,
                              struct xb_component *component);

/* "the link between GPUs 2 and 5". */
const char *xb_component_name(const struct xb_measured_paths *paths, struct xb_component component,
                              struct xb_arena *arena);

/* The most observations that a finding has. */
#define XB_MOST_OBSERVED 12

/*
 * `worst` is the gravest miss through the part. Adds to the finding's observations, and sets its
 * cause, inference and advice.
 */
void xb_find_cause(const struct xb_measured_paths *paths, struct xb_component component,
                   const struct xb_measured_path *worst, struct xb_finding *finding,
                   struct xb_arena *arena);

#endif
