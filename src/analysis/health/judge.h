/* Giving each path its verdict. */
#ifndef XB_ANALYSIS_HEALTH_JUDGE_H
#define XB_ANALYSIS_HEALTH_JUDGE_H

#include "analysis/health/fleet_medians.h"

/* What paths are held to, beyond their own machine. The last two may be empty. */
struct xb_references {
    const struct xb_rate_limits *limits;
    struct xb_measured_paths saved;
    struct xb_fleet_medians medians;
};

/* 0 if there is none. */
double xb_limit_of(const struct xb_rate_limits *limits, enum xb_path_kind kind);

/* Reasons go in the arena, whose `failed` tells if memory ran out. */
void xb_judge_paths(struct xb_measured_paths *paths, const struct xb_references *references,
                    struct xb_arena *arena);

/* Whether the path's GPU was seen with less of a PCIe link than both its ends can have. */
bool xb_link_is_degraded(const struct xb_measured_paths *paths,
                         const struct xb_measured_path *path);

/* The NVLink or xGMI link that nearly all pairs of GPUs have; NULL if there is no such link. */
const struct xb_link *xb_usual_link(const struct xb_gpu_set *gpus);

/*
 * Fewer GPUs than `min_gpus` fail, and fewer than `former_gpus` warn, since some may be hidden on
 * purpose. Returns whether a path that should have run did not. The report lies in the arena.
 */
bool xb_diagnose(const struct xb_measured_paths *paths, const struct xb_settings *settings,
                 int former_gpus, struct xb_health_report *report, struct xb_arena *arena);

#endif
