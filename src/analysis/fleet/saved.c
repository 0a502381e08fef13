/* Taking the members of a saved result into a fleet. Only its own host can be judged afresh. */
#include <string.h>

#include "analysis/fleet/fleet.h"
#include "analysis/health/coverage.h"
#include "analysis/health/judge.h"

/* Returns the finding as the member's own check gave it. */
static struct xb_finding as_own(struct xb_finding finding, const struct xb_fleet_member *member,
                                struct xb_arena *arena)
{
    const char *name = xb_member_name(member, arena);
    const size_t length = strlen(name);

    if (strncmp(finding.part, name, length) == 0 && strncmp(finding.part + length, ": ", 2) == 0)
        finding.part += length + 2;
    finding.path_count = 0;
    return finding;
}

/* Gives a copy of the report's member `index` its own findings, in `own`. */
static void take_findings(const struct xb_health_report *saved, size_t index,
                          struct xb_fleet_member *member, struct xb_finding *own,
                          struct xb_arena *arena)
{
    member->findings = own;
    member->finding_count = 0;
    for (size_t f = 0; f < saved->finding_count; f++)
        if ((size_t)saved->findings[f].rank == index && !saved->findings[f].is_by_fleet)
            own[member->finding_count++] = as_own(saved->findings[f], member, arena);
}

/* Whether a rank other than 0 was judged on paths whose figures the report does not have. */
static bool lacks_figures(const struct xb_health_report *saved)
{
    for (size_t m = 1; m < saved->member_count; m++)
        if (saved->members[m].figure_count < saved->members[m].paths)
            return true;
    return false;
}

/* A fleet that was saved without figures still has its medians, in the paths of rank 0. */
static void restore_medians(struct xb_fleet *fleet, const struct xb_fleet_member *member,
                            const struct xb_health_report *saved)
{
    for (size_t f = 0; saved->path_count == member->figure_count && f < saved->path_count; f++) {
        struct xb_fleet_path *path = &fleet->paths[member->path_indices[f]];

        path->median_gb_per_s = saved->paths[f].fleet_gb_per_s;
        path->members = saved->paths[f].fleet_ranks;
    }
}

/* A limit that the member's figures cannot answer, with the reason; or NULL. */
static const char *why_demand_is_unmet(const struct xb_fleet_path *paths,
                                       const struct xb_fleet_member *member,
                                       const struct xb_new_demands *demands, struct xb_arena *arena)
{
    bool is_measured[XB_PATH_KINDS] = {false};

    if (!demands->any)
        return NULL;
    if (member->figure_count == 0 || demands->beyond_rates)
        return xb_arena_printf(arena, "%s judged nothing: only rank 0's tests were saved",
                               demands->beyond_rates ? demands->beyond_rates : demands->any);
    for (size_t f = 0; f < member->figure_count; f++)
        is_measured[xb_kind_of(&paths[member->path_indices[f]])] |= xb_figure_counts(member, f);
    for (int kind = 0; kind < XB_PATH_KINDS; kind++)
        if (xb_limit_of(demands->limits, (enum xb_path_kind)kind) > 0 && !is_measured[kind])
            return xb_arena_printf(arena, "a limit judged nothing: it has no figure of the kind %s",
                                   xb_path_kind_names[kind]);
    return NULL;
}

static void withdraw_pass(struct xb_fleet_member *member, const char *reason)
{
    member->reason = reason;
    if (member->own_verdict == XB_HEALTH_PASS)
        member->own_verdict = XB_HEALTH_NOT_JUDGED;
}

/* `too_small` is why rank 0's size could prove nothing, or NULL. */
static void add_others(struct xb_fleet *fleet, const struct xb_health_report *saved, size_t first,
                       const struct xb_new_demands *demands, const char *too_small,
                       struct xb_arena *scratch)
{
    struct xb_finding *own = xb_arena_alloc(scratch, saved->finding_count, sizeof *own);

    for (size_t m = first; own && m < saved->member_count; m++) {
        struct xb_fleet_member member = saved->members[m];
        const char *unmet = why_demand_is_unmet(saved->fleet_paths, &member, demands, scratch);

        take_findings(saved, m, &member, own, scratch);
        /* All ranks ran one plan, and a release that kept no figures let any size pass. */
        if (too_small && member.figure_count == 0)
            withdraw_pass(&member, too_small);
        if (unmet) {
            withdraw_pass(&member, unmet);
            member.unjudged = unmet;
            member.was_hindered = true;
        }
        xb_fleet_add(fleet, &member, saved->fleet_paths);
    }
}

void xb_fleet_add_network(struct xb_fleet *fleet, const struct xb_result *result,
                          const char *demand)
{
    const struct xb_health_report *health = result->health;
    struct xb_arena scratch = {0};
    struct xb_finding *own = xb_arena_alloc(&scratch, health->finding_count, sizeof *own);
    const char *shared = NULL;

    for (size_t f = health->finding_count; f-- > 0;)
        shared = health->findings[f].rank == XB_NO_MEMBER ? health->findings[f].brief : shared;
    for (size_t m = 0; own && m < health->member_count; m++) {
        struct xb_fleet_member member = health->members[m];

        take_findings(health, m, &member, own, &scratch);
        member.preset = "netcheck";
        member.hardware = "network";
        member.figure_count = 0;
        if (shared && member.own_verdict <= XB_HEALTH_PASS)
            withdraw_pass(&member, shared);
        if (demand)
            member.unjudged = xb_arena_printf(&scratch, "%s judged nothing in a netcheck", demand);
        xb_fleet_add(fleet, &member, NULL);
    }
    fleet->arena->failed |= scratch.failed;
    xb_arena_free(&scratch);
}

void xb_fleet_add_judged(struct xb_fleet *fleet, struct xb_result *result,
                         const struct xb_health_report *saved, const struct xb_new_demands *demands)
{
    const struct xb_health_report *health = result->health;
    struct xb_arena scratch = {0};
    const struct xb_health_report own =
        result->machine ? xb_fleet_of_one(result, &scratch) : (struct xb_health_report){0};
    const struct xb_fleet_member *member =
        own.member_count > 0 ? xb_fleet_add(fleet, own.members, own.fleet_paths) : NULL;

    if (member && saved && lacks_figures(saved)) {
        restore_medians(fleet, member, saved);
        xb_note(&result->notes, XB_SAVED_FLEET_NOTE);
    }
    if (saved)
        add_others(fleet, saved, result->machine != NULL, demands,
                   health->inputs.is_implied ? NULL : health->too_small, &scratch);
    fleet->arena->failed |= scratch.failed;
    xb_arena_free(&scratch);
}
