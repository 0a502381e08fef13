/* Why a part is slow: the evidence, what follows from it, and what to check. */
#ifndef XB_ANALYSIS_HEALTH_CAUSES_H
#define XB_ANALYSIS_HEALTH_CAUSES_H

#include "analysis/health/components.h"

/* The most observations that a finding has. */
#define XB_MOST_OBSERVED 12

/*
 * `worst` is the gravest miss through the part. Adds to the finding's observations, and sets its
 * cause, inference and advice.
 */
void xb_find_cause(const struct xb_measured_paths *routes, struct xb_suspect part,
                   const struct xb_measured_path *worst, struct xb_finding *finding,
                   struct xb_arena *arena);

#endif
