#include "analysis/health/summary.h"

#include <string.h>

static void add_rank(struct xb_fleet_summary *summary, const struct xb_rank *rank,
                     xb_health verdict)
{
    size_t g = 0;
    size_t d = 0;

    while (g < summary->group_count && strcmp(summary->groups[g].hardware, rank->hardware) != 0)
        g++;
    summary->group_count = XB_GREATER(summary->group_count, g + 1);
    summary->groups[g].hardware = rank->hardware;
    summary->groups[g].ranks++;
    summary->groups[g].verdicts[verdict]++;
    if (verdict != XB_HEALTH_FAIL)
        return;
    while (d < summary->drain_count && strcmp(summary->drain[d], rank->host) != 0)
        d++;
    summary->drain_count = XB_GREATER(summary->drain_count, d + 1);
    summary->drain[d] = rank->host;
}

struct xb_fleet_summary xb_fleet_summary_of(const struct xb_result *result, struct xb_arena *arena)
{
    const size_t count = result->health->member_count;
    struct xb_fleet_summary summary = {
        .groups = xb_arena_alloc(arena, count, sizeof *summary.groups),
        .drain = xb_arena_alloc(arena, count, sizeof *summary.drain)};

    for (size_t r = 0; summary.groups && summary.drain && r < count; r++)
        add_rank(&summary, &result->machine->ranks[r], result->health->members[r].verdict);
    return summary;
}

/* Work that has only a latency, such as pinning, may move no data to check. */
static bool is_unverified(const struct xb_test_result *test)
{
    for (size_t t = 0; t < test->transfer_count; t++)
        if (test->transfers[t].verdict == XB_NOT_CHECKED &&
            !isnan(xb_measure_rate(&test->transfers[t].measure, XB_MEDIAN)))
            return true;
    return false;
}

size_t xb_count_unverified(const struct xb_result *result)
{
    const struct xb_health_report *health = result->health;
    size_t of_ranks = 0;
    size_t own = 0;
    bool counts = false;

    for (size_t r = 0; r < health->member_count; r++)
        of_ranks += health->members[r].unverified;
    for (size_t p = 0; p < health->path_count; p++) {
        /* Paths that ran at once follow each other, and share a test with as many transfers. */
        if (p == 0 || health->paths[p].test != health->paths[p - 1].test)
            counts = is_unverified(&result->tests[health->paths[p].test]);
        own += counts;
    }
    /* A saved fleet need not have its ranks' counts. */
    return XB_GREATER(of_ranks, own);
}
