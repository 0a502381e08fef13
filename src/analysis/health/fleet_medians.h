/* What each path reaches across the ranks of a job that have the same hardware. */
#ifndef XB_ANALYSIS_HEALTH_FLEET_MEDIANS_H
#define XB_ANALYSIS_HEALTH_FLEET_MEDIANS_H

#include "analysis/health/paths.h"

struct xb_fleet_median {
    uint64_t key; /* of the hardware, the path and its work */
    double gb_per_s;
    uint64_t ranks; /* that measured it */
};

/* Starts zeroed; free `items`. */
struct xb_fleet_medians {
    struct xb_fleet_median *items;
    size_t count;
    size_t capacity;
};

/* Each rank packs its own rates. Rank 0 takes them all, and reduces them to one for each key. */
void xb_fleet_medians_pack(const struct xb_measured_paths *paths, struct xb_text *own);
bool xb_fleet_medians_add(void *medians, int rank, const char *bytes, size_t length);
void xb_fleet_medians_reduce(struct xb_fleet_medians *medians);

/* NULL unless another rank measured that path too. */
const struct xb_fleet_median *xb_fleet_median_of(const struct xb_fleet_medians *medians,
                                                 const struct xb_measured_paths *paths,
                                                 const struct xb_measured_path *path);

#endif
