/* The median rate of each path over the ranks that have the same hardware. */
#ifndef XB_ANALYSIS_HEALTH_FLEET_MEDIANS_H
#define XB_ANALYSIS_HEALTH_FLEET_MEDIANS_H

#include "analysis/health/paths.h"

struct xb_fleet_median {
    uint64_t key; /* a hash of the hardware, the path and its work */
    double gb_per_s;
    uint64_t ranks; /* how many ranks measured the path */
};

/* The list starts zeroed, and its owner frees `items`. */
struct xb_fleet_medians {
    struct xb_fleet_median *items;
    size_t count;
    size_t capacity;
};

/* Each rank packs its own rates. Rank 0 adds them all, and reduces them to one for each key. */
void xb_fleet_medians_pack(const struct xb_measured_paths *paths, struct xb_text *own);
bool xb_fleet_medians_add(void *medians, int rank, const char *bytes, size_t length);
void xb_fleet_medians_reduce(struct xb_fleet_medians *medians);

/* The fleet's median for a path; NULL unless at least two ranks measured it. */
const struct xb_fleet_median *xb_fleet_median_of(const struct xb_fleet_medians *medians,
                                                 const struct xb_measured_paths *paths,
                                                 const struct xb_measured_path *path);

#endif
