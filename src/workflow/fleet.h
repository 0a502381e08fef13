/* One verdict, on rank 0, from every rank's own. */
#ifndef XB_WORKFLOW_FLEET_H
#define XB_WORKFLOW_FLEET_H

#include "analysis/health/fleet_medians.h"
#include "engine/ranks/comm.h"
#include "result/pack.h"

/*
 * Of all ranks. On rank 0, fills the report's `members`, and replaces its verdict and findings with
 * those of the whole job. Its paths stay rank 0's. If the ranks break up it does so too, and fails.
 */
xb_status xb_fleet_gather(struct xb_comm *comm, struct xb_result *result, xb_error *error);

/* Of all ranks: replaces the norms with the medians of every rank's paths. */
xb_status xb_fleet_medians_gather(struct xb_comm *comm, const struct xb_measured_paths *routes,
                                  struct xb_fleet_medians *medians, xb_error *error);

/* The steps of xb_fleet_gather, for the ranks in order. The first two fields are the caller's to
 * set. */
struct xb_fleet {
    struct xb_result *result;
    struct xb_fleet_member *members; /* one for each rank, in its arena */
    struct xb_finding *findings;
    size_t finding_count;
    size_t finding_capacity;
    const char *unjudged; /* that of the first rank which has one */
};

void xb_fleet_pack(struct xb_parcel *parcel, const struct xb_health_report *health,
                   size_t unverified);
bool xb_fleet_take(void *fleet, int rank, const char *bytes, size_t length);
/* Frees the findings. False if memory ran out. */
bool xb_fleet_conclude(struct xb_fleet *fleet);

#endif
