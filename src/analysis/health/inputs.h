/* Writing into a result all that its verdict rests on, so that the judge needs nothing else. */
#ifndef XB_ANALYSIS_HEALTH_INPUTS_H
#define XB_ANALYSIS_HEALTH_INPUTS_H

#include "analysis/health/references.h"

/*
 * Gives the result a new report that holds only its inputs; `health` is NULL if memory ran out.
 * Of references->earlier it keeps what `settings` do not replace.
 */
void xb_record_inputs(struct xb_result *result, const struct xb_settings *settings, bool is_implied,
                      const struct xb_references *references);

/* Rounds the figures that are judged as saving does, so that a saved result fares the same. */
void xb_round_as_saved(struct xb_result *result);
void xb_round_figure(double *figure);

/* Whether the run need not have a path for the limit or baseline of that key. */
bool xb_limit_is_optional(const struct xb_health_inputs *inputs, const char *key);

#endif
