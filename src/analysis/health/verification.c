#include "analysis/health/verification.h"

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

    for (size_t r = 0; r < health->member_count; r++)
        of_ranks += health->members[r].unverified;
    for (size_t p = 0; p < health->path_count; p++)
        own += is_unverified(&result->tests[health->paths[p].test]);
    /* A saved fleet need not have its ranks' counts. */
    return XB_GREATER(of_ranks, own);
}
