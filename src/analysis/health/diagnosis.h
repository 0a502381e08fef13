/* From judged paths to a report: its paths, its findings and their worst verdict. */
#ifndef XB_ANALYSIS_HEALTH_DIAGNOSIS_H
#define XB_ANALYSIS_HEALTH_DIAGNOSIS_H

#include "analysis/health/paths.h"

/*
 * Fewer GPUs than `min_gpus` fail, and fewer than `former_gpus` warn, since some may be hidden on
 * purpose. Returns whether a path that should have run did not. The report lies in the arena.
 */
bool xb_diagnose(const struct xb_measured_paths *routes, const struct xb_settings *settings,
                 int former_gpus, struct xb_health_report *report, struct xb_arena *arena);

#endif
