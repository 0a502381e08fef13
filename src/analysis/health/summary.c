#include "analysis/health/summary.h"

#include <string.h>

xb_health xb_mildest_failure(const struct xb_result *result)
{
    const char *word = xb_recorded_value(result->settings, result->setting_count, "fail_on", "");

    return strcmp(word, "warn") == 0 ? XB_HEALTH_WARN : XB_HEALTH_FAIL;
}

struct xb_fleet_group *xb_group_of(const struct xb_fleet_summary *summary,
                                   const struct xb_fleet_member *member)
{
    for (size_t g = 0; g < summary->group_count; g++)
        if (strcmp(summary->groups[g].hardware, member->hardware) == 0)
            return &summary->groups[g];
    return NULL;
}

static void add_member(struct xb_fleet_summary *summary, const struct xb_fleet_member *member,
                       xb_health mildest_failure)
{
    struct xb_fleet_group *group = xb_group_of(summary, member);
    size_t d = 0;

    if (!group)
        group = &summary->groups[summary->group_count++];
    group->hardware = member->hardware;
    group->ranks++;
    group->verdicts[member->verdict]++;
    if (member->verdict < mildest_failure)
        return;
    while (d < summary->drain_count && strcmp(summary->drain[d], member->host) != 0)
        d++;
    summary->drain_count = XB_GREATER(summary->drain_count, d + 1);
    summary->drain[d] = member->host;
}

struct xb_fleet_summary xb_fleet_summary_of(const struct xb_result *result, struct xb_arena *arena)
{
    const size_t count = result->health->member_count;
    struct xb_fleet_summary summary = {
        .groups = xb_arena_alloc(arena, count, sizeof *summary.groups),
        .drain = xb_arena_alloc(arena, count, sizeof *summary.drain)};

    for (size_t r = 0; summary.groups && summary.drain && r < count; r++)
        add_member(&summary, &result->health->members[r], xb_mildest_failure(result));
    return summary;
}

/*
 * Work that has only a latency, such as pinning, may move no data to check. Nobody knows what
 * read-only storage should hold.
 */
static bool is_unverified(const struct xb_test_result *test)
{
    for (size_t t = 0; t < test->transfer_count; t++)
        if (test->transfers[t].verdict == XB_NOT_CHECKED &&
            (!test->transfers[t].storage || test->transfers[t].storage->storage.is_writable) &&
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
