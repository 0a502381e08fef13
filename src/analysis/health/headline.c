#include "analysis/health/headline.h"

#include <string.h>

#include "analysis/health/summary.h"

enum { MOST_HOSTS_NAMED = 8 };

const char *xb_headline_word(const struct xb_result *result)
{
    static const char *const words[] = {[XB_HEALTH_NOT_JUDGED] = "NOT_JUDGED",
                                        [XB_HEALTH_PASS] = "PASS",
                                        [XB_HEALTH_WARN] = "WARN",
                                        [XB_HEALTH_FAIL] = "FAIL"};

    return words[result->health->verdict];
}

static const char *host_of(const struct xb_result *result, size_t member)
{
    return result->health->members[member].host;
}

/* A member that was not judged leaves its fleet a warning. */
static bool is_behind_verdict(const struct xb_health_report *health, size_t member)
{
    const xb_health own = health->members[member].verdict;

    return own == health->verdict ||
           (own == XB_HEALTH_NOT_JUDGED && health->verdict == XB_HEALTH_WARN);
}

/* Lists the hosts that gave a fleet its verdict, as "a,b,+3", and returns how many they are. */
static size_t list_hosts(struct xb_text *list, const struct xb_result *result)
{
    const char *last = NULL;
    size_t count = 0;

    for (size_t m = 0; m < result->health->member_count; m++) {
        /* The ranks of one host follow each other. */
        if (!is_behind_verdict(result->health, m) ||
            (last && strcmp(last, host_of(result, m)) == 0))
            continue;
        last = host_of(result, m);
        if (count++ < MOST_HOSTS_NAMED)
            xb_text_printf(list, "%s%s", count > 1 ? "," : "", last);
    }
    if (count > MOST_HOSTS_NAMED)
        xb_text_printf(list, ",+%zu", count - MOST_HOSTS_NAMED);
    return count;
}

/* A lone host is named by its finding, if it has one. */
static void print_hosts(struct xb_text *text, const struct xb_result *result, bool has_finding)
{
    struct xb_text list = {0};
    const size_t count = list_hosts(&list, result);

    if (count > 1 || (count == 1 && !has_finding))
        xb_text_printf(text, " %zu host%s: %s%s", count, xb_plural(count), xb_text_string(&list),
                       has_finding ? ";" : "");
    text->failed |= list.failed;
    xb_text_free(&list);
}

static void print_finding(struct xb_text *text, const struct xb_result *result,
                          const struct xb_finding *finding)
{
    const struct xb_health_report *health = result->health;
    size_t others = 0;

    if (!finding->brief)
        xb_text_printf(text, " %s: %s", finding->part, finding->inferred);
    else if (xb_is_fleet(result) && (size_t)finding->rank < health->member_count)
        xb_text_printf(text, " %s %s", host_of(result, (size_t)finding->rank), finding->brief);
    else
        xb_text_printf(text, " %s", finding->brief);
    /* Beside a fault, what kept other paths from being judged is not worth counting. */
    for (const struct xb_finding *other = health->findings;
         other < health->findings + health->finding_count; other++)
        others += other != finding && (other->verdict != XB_HEALTH_NOT_JUDGED ||
                                       finding->verdict == XB_HEALTH_NOT_JUDGED);
    if (others > 0)
        xb_text_printf(text, "; +%zu more", others);
}

const char *xb_headline(const struct xb_result *result, struct xb_arena *arena)
{
    const struct xb_health_report *health = result->health;
    const struct xb_finding *gravest = health->finding_count > 0 ? health->findings : NULL;
    const struct xb_finding *finding =
        health->verdict == XB_HEALTH_NOT_JUDGED ? xb_first_obstacle(health) : gravest;
    struct xb_text text = {0};

    xb_text_printf(&text, "%s", xb_headline_word(result));
    if (!finding || finding->rank != XB_NO_MEMBER)
        print_hosts(&text, result, finding != NULL);
    if (finding)
        print_finding(&text, result, finding);
    else if (health->incomplete)
        xb_text_printf(&text, " %s", health->incomplete);
    if (health->verdict == XB_HEALTH_WARN && result->outcome == XB_OUTCOME_FAILED)
        xb_text_printf(&text, " (--fail-on warn)");
    return xb_arena_take(arena, &text);
}
