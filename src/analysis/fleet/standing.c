#include "analysis/fleet/standing.h"

#include <string.h>

struct xb_standing xb_standing_of(const struct xb_health_report *health,
                                  const struct xb_fleet_member *member, enum xb_path_kind kind)
{
    struct xb_standing standing = {.of_median = NAN};

    for (size_t f = 0; f < member->figure_count; f++) {
        if (kind != XB_PATH_KINDS &&
            strcmp(xb_path_of_figure(health, member, f)->kind, xb_path_kind_names[kind]) != 0)
            continue;

        const struct xb_judgement judgement = xb_judge_by_fleet(member, f, health->fleet_paths);
        const double fraction = member->gb_per_s[f] / judgement.reference_gb_per_s;

        standing.verdict = XB_GREATER(standing.verdict, judgement.verdict);
        if (isfinite(fraction) && !(fraction >= standing.of_median)) {
            standing.figure = f;
            standing.of_median = fraction;
        }
    }
    return standing;
}

const struct xb_decline *xb_decline_of(const struct xb_fleet_member *member, size_t figure)
{
    for (size_t d = 0; d < member->decline_count; d++)
        if (member->declines[d].figure == figure)
            return &member->declines[d];
    return NULL;
}

xb_health xb_verdict_on_figure(const struct xb_health_report *health,
                               const struct xb_fleet_member *member, size_t figure)
{
    const xb_health by_fleet = xb_judge_by_fleet(member, figure, health->fleet_paths).verdict;
    xb_health verdict = xb_own_verdict_on(member, figure);

    if (xb_decline_of(member, figure))
        verdict = XB_GREATER(verdict, XB_HEALTH_WARN);
    return by_fleet >= XB_HEALTH_WARN ? XB_GREATER(verdict, by_fleet) : verdict;
}

const size_t *xb_members_by_verdict(const struct xb_health_report *health, struct xb_arena *arena)
{
    static const xb_health order[] = {XB_HEALTH_FAIL, XB_HEALTH_WARN, XB_HEALTH_NOT_JUDGED,
                                      XB_HEALTH_PASS};
    size_t *indices = xb_arena_alloc(arena, health->member_count, sizeof *indices);
    size_t count = 0;

    for (size_t o = 0; indices && o < XB_COUNT(order); o++)
        for (size_t m = 0; m < health->member_count; m++)
            if (health->members[m].verdict == order[o])
                indices[count++] = m;
    return indices;
}

const struct xb_finding *const *xb_first_findings(const struct xb_health_report *health,
                                                  struct xb_arena *arena)
{
    const struct xb_finding **firsts =
        (const struct xb_finding **)xb_arena_alloc(arena, health->member_count, sizeof(void *));

    for (size_t f = health->finding_count; firsts && f-- > 0;)
        if (health->findings[f].rank != XB_NO_MEMBER)
            firsts[health->findings[f].rank] = &health->findings[f];
    return firsts;
}
