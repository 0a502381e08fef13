#include "analysis/health/fleet_summary.h"

#include <string.h>

static void enrol(struct xb_roster *roster, const struct xb_rank *rank, xb_health verdict)
{
    size_t g = 0;
    size_t d = 0;

    while (g < roster->group_count && strcmp(roster->groups[g].hardware, rank->hardware) != 0)
        g++;
    roster->group_count = XB_GREATER(roster->group_count, g + 1);
    roster->groups[g].hardware = rank->hardware;
    roster->groups[g].ranks++;
    roster->groups[g].verdicts[verdict]++;
    if (verdict != XB_HEALTH_FAIL)
        return;
    while (d < roster->drain_count && strcmp(roster->drain[d], rank->host) != 0)
        d++;
    roster->drain_count = XB_GREATER(roster->drain_count, d + 1);
    roster->drain[d] = rank->host;
}

struct xb_roster xb_roster_of(const struct xb_result *result, struct xb_arena *arena)
{
    const size_t count = result->health->member_count;
    struct xb_roster roster = {.groups = xb_arena_alloc(arena, count, sizeof *roster.groups),
                               .drain = xb_arena_alloc(arena, count, sizeof *roster.drain)};

    for (size_t r = 0; roster.groups && roster.drain && r < count; r++)
        enrol(&roster, &result->machine->ranks[r], result->health->members[r].verdict);
    return roster;
}
