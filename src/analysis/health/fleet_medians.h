/* What each path reaches across the ranks of a job that have the same hardware. */
#ifndef XB_ANALYSIS_HEALTH_FLEET_MEDIANS_H
#define XB_ANALYSIS_HEALTH_FLEET_MEDIANS_H

#include "analysis/health/paths.h"

struct xb_norm {
    uint64_t key; /* of the hardware, the path and its work */
    double gb_per_s;
    uint64_t ranks; /* that measured it */
};

/* Starts zeroed; free `items`. */
struct xb_norms {
    struct xb_norm *items;
    size_t count;
    size_t capacity;
};

/* Each rank packs its own rates. Rank 0 takes them all, and reduces them to one for each key. */
void xb_norms_pack(const struct xb_routes *routes, struct xb_text *own);
bool xb_norms_take(void *norms, int rank, const char *bytes, size_t length);
void xb_norms_reduce(struct xb_norms *norms);

/* NULL unless another rank measured that path too. */
const struct xb_norm *xb_norm_of(const struct xb_norms *norms, const struct xb_routes *routes,
                                 const struct xb_route *route);

#endif
