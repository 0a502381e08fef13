/*
 * Judging many hosts against each other. A launcher's ranks and a folder of saved results both come
 * here. Each host has been judged alone first, and only its figures and findings are used:
 *
 *     result -> xb_fleet_of_one -> xb_fleet_add -> xb_fleet_conclude -> the report of a result
 */
#ifndef XB_ANALYSIS_FLEET_FLEET_H
#define XB_ANALYSIS_FLEET_FLEET_H

#include "analysis/health/paths.h"

/* For printf: the day of a `started_utc`. */
#define XB_DAY "%.10s"

/* Members as they are collected. It starts zeroed, apart from the arena, whose `failed` it sets. */
struct xb_fleet {
    struct xb_arena *arena; /* for all that the members and the paths point to */
    struct xb_fleet_member *members;
    size_t member_count;
    size_t member_capacity;
    struct xb_fleet_path *paths;
    size_t path_count;
    size_t path_capacity;
    struct json_t *path_index; /* each path's index, by its hardware, name and work */
};

/*
 * Describes a result's own host as the one member of a report, which lies in the arena and points
 * into the result. The result must have a machine and `health`, and not yet be a fleet. The report
 * has no member if memory ran out.
 */
struct xb_health_report xb_fleet_of_one(const struct xb_result *result, struct xb_arena *arena);
/* The same for a run that has judged its paths, but has no report of them yet. */
struct xb_health_report xb_fleet_of_paths(const struct xb_measured_paths *paths,
                                          struct xb_arena *arena);

/*
 * Appends a copy of a member, whose figures are of `paths`. Returns the copy, which is valid until
 * the next call; or NULL if memory ran out.
 */
struct xb_fleet_member *xb_fleet_add(struct xb_fleet *fleet, const struct xb_fleet_member *member,
                                     const struct xb_fleet_path *paths);

/* What is asked of a saved result that its run did not ask. */
struct xb_new_demands {
    const char *any;          /* the key of the first such setting, or NULL */
    const char *beyond_rates; /* the same of those that figures alone cannot answer */
    const struct xb_rate_limits *limits;
};

/*
 * Adds a saved result's own host, which has just been judged afresh, if it has one. If it was a
 * fleet, also adds the other members of its `saved` report, with the findings of their own checks.
 */
void xb_fleet_add_judged(struct xb_fleet *fleet, struct xb_result *result,
                         const struct xb_health_report *saved,
                         const struct xb_new_demands *demands);

/*
 * Adds the members of a netcheck that has been judged, with their findings and without figures. A
 * finding on the whole network withdraws every pass. `demand` is a new limit's key, or NULL.
 */
void xb_fleet_add_network(struct xb_fleet *fleet, const struct xb_result *result,
                          const char *demand);

/* The path with the same hardware, name and work as `like`; or NULL. */
struct xb_fleet_path *xb_fleet_find_path(const struct xb_fleet *fleet,
                                         const struct xb_fleet_path *like);

void xb_fleet_free(struct xb_fleet *fleet);

/*
 * Of all the results in `history`, adds to `latest` the one that counts for each host, in the order
 * of their names, with what has declined up to it. It reorders the history.
 */
void xb_fleet_take_latest(struct xb_fleet *history, struct xb_fleet *latest);

/* Gives each path its median, and the rates below which a member is an outlier. */
void xb_fleet_set_thresholds(struct xb_fleet *fleet);

/*
 * Holds each member to the thresholds and to the limits, and gives the result's report the members,
 * all their findings and one verdict. The fleet must lie in the result's arena. If the report has
 * paths, they are those of the first member, and gain their judgements against the fleet.
 */
void xb_fleet_conclude(struct xb_fleet *fleet, const struct xb_rate_limits *limits,
                       struct xb_result *result);

/* "node7", or "node7 (rank 3)". With ": " it starts the `part` of each of the member's findings. */
const char *xb_member_name(const struct xb_fleet_member *member, struct xb_arena *arena);

/* XB_OTHER_PATH for a kind that this release does not know. */
enum xb_path_kind xb_kind_of(const struct xb_fleet_path *path);

/* Whether the figure is a rate that nothing but the hardware has bounded. */
static inline bool xb_figure_counts(const struct xb_fleet_member *member, size_t figure)
{
    return member->states[figure] <= XB_FIGURE_FAIL && member->gb_per_s[figure] > 0;
}

/* What a member's own check made of a figure. */
static inline xb_health xb_own_verdict_on(const struct xb_fleet_member *member, size_t figure)
{
    return member->states[figure] <= XB_FIGURE_FAIL ? (xb_health)member->states[figure]
                                                    : XB_HEALTH_NOT_JUDGED;
}

/* A figure against its path's thresholds. */
struct xb_judgement xb_judge_by_fleet(const struct xb_fleet_member *member, size_t figure,
                                      const struct xb_fleet_path *paths);

/* As much of a member's machine as it has kept, in the arena; NULL if memory ran out. */
struct xb_machine *xb_machine_of_member(const struct xb_fleet_member *member,
                                        const struct xb_fleet_path *paths, struct xb_arena *arena);

#endif
