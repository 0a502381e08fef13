/* Whether a run that found no fault has looked at all that it was asked to. */
#ifndef XB_ANALYSIS_HEALTH_COVERAGE_H
#define XB_ANALYSIS_HEALTH_COVERAGE_H

#include "analysis/health/judge.h"
#include "plan/plan.h"

/*
 * Notes each reference that was not used in full, and withdraws a verdict that rests on too little.
 * Sets the report's `unjudged` if one that the plan demands was not used at all. `doubt` if a path
 * that should have run did not.
 */
void xb_check_coverage(const struct xb_measured_paths *paths,
                       const struct xb_references *references, const struct xb_plan *plan,
                       bool is_incomplete, struct xb_result *result);

#endif
