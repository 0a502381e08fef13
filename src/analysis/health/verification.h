/* How much of a verdict rests on data that was not checked. */
#ifndef XB_ANALYSIS_HEALTH_VERIFICATION_H
#define XB_ANALYSIS_HEALTH_VERIFICATION_H

#include "result/result.h"

/* The paths that were measured without a check of their data. Of a fleet, those of all ranks. */
size_t xb_count_unverified(const struct xb_result *result);

/* What follows the verdict's word in a report: ", data not verified", or "". */
static inline const char *xb_verification_mark(const struct xb_result *result)
{
    return xb_count_unverified(result) > 0 ? ", data not verified" : "";
}

#endif
