/* Which of a host's results counts. It is the latest, unless that says less than an earlier one. */
#include <stdlib.h>
#include <string.h>

#include "analysis/fleet/steps.h"

/* The members that one file has for one host: several, if a launcher put several ranks there. */
struct run {
    struct xb_fleet_member *first;
    struct xb_fleet_member *end;
};

/* How much a run says of its host. */
enum weight { HINDERED, MEASURED, JUDGED };

/* A host's inside and its network have a history each, so that neither verdict hides the other. */
static int compare_subjects(const struct xb_fleet_member *a, const struct xb_fleet_member *b)
{
    const int order = strverscmp(a->host, b->host);

    return order != 0 ? order : xb_is_netcheck(a->preset) - xb_is_netcheck(b->preset);
}

static int compare_runs(const struct xb_fleet_member *a, const struct xb_fleet_member *b)
{
    int order = compare_subjects(a, b);

    /* Simulated runs come first, so that any measured one replaces them. */
    if (order == 0)
        order = b->simulated - a->simulated;
    if (order == 0)
        order = strcmp(a->started_utc, b->started_utc);
    return order != 0 ? order : strcmp(a->file, b->file);
}

static int by_host_and_date(const void *left, const void *right)
{
    const struct xb_fleet_member *a = left;
    const struct xb_fleet_member *b = right;
    const int order = compare_runs(a, b);

    return order != 0 ? order : a->launcher_rank - b->launcher_rank;
}

/* A saved fleet may be given beside the files that it was made of, so copies are dropped. */
static void sort_members(struct xb_fleet *history)
{
    struct xb_fleet_member *members = history->members;
    size_t kept = 0;

    qsort(members, history->member_count, sizeof *members, by_host_and_date);
    for (size_t m = 0; m < history->member_count; m++)
        if (kept == 0 || by_host_and_date(&members[m], &members[kept - 1]) != 0)
            members[kept++] = members[m];
    history->member_count = kept;
}

static struct run run_from(struct xb_fleet_member *first, const struct xb_fleet_member *limit)
{
    struct run run = {first, first};

    while (run.end < limit && compare_runs(first, run.end) == 0)
        run.end++;
    return run;
}

static xb_health verdict_of(struct run run)
{
    xb_health verdict = XB_HEALTH_NOT_JUDGED;

    for (const struct xb_fleet_member *member = run.first; member < run.end; member++)
        verdict = XB_GREATER(verdict, member->own_verdict);
    return verdict;
}

/* The first member that was not judged, or NULL. */
static const struct xb_fleet_member *gap_in(struct run run)
{
    for (const struct xb_fleet_member *member = run.first; member < run.end; member++)
        if (member->own_verdict == XB_HEALTH_NOT_JUDGED)
            return member;
    return NULL;
}

static enum weight weight_of(struct run run)
{
    if (verdict_of(run) == XB_HEALTH_FAIL || !gap_in(run))
        return JUDGED;
    return gap_in(run)->was_hindered ? HINDERED : MEASURED;
}

static size_t gpus_of(struct run run)
{
    size_t count = 0;

    for (const struct xb_fleet_member *member = run.first; member < run.end; member++)
        count += member->gpu_count;
    return count;
}

/* The GPUs that the run has a path for, which a setting may keep below those that it saw. */
static size_t gpus_tested(struct run run, const struct xb_fleet_path *paths)
{
    size_t count = 0;

    for (const struct xb_fleet_member *member = run.first; member < run.end; member++) {
        uint64_t gpus = 0;

        for (size_t f = 0; f < member->figure_count; f++)
            gpus |= xb_gpu_bit(paths[member->path_indices[f]].gpu);
        count += (size_t)xb_gpus_in(gpus);
    }
    return count;
}

/* Whether the later run left out GPUs that the host still has, as the check of one job does. */
static bool is_partial(struct run later, struct run earlier, const struct xb_fleet_path *paths)
{
    const size_t before = gpus_tested(earlier, paths);

    return gpus_tested(later, paths) < before &&
           XB_GREATER(gpus_of(later), (size_t)later.first->gpus_on_bus) >= before;
}

static bool has_measured(struct run run, const struct xb_fleet_path *paths, size_t path)
{
    for (const struct xb_fleet_member *member = run.first; member < run.end; member++) {
        for (size_t f = 0; f < member->figure_count; f++) {
            const struct xb_fleet_path *own = &paths[member->path_indices[f]];

            if (xb_figure_counts(member, f) && strcmp(own->name, paths[path].name) == 0 &&
                strcmp(own->kind, paths[path].kind) == 0)
                return true;
        }
    }
    return false;
}

/* A failure stands until a run on as many GPUs has measured each path that failed. */
static bool clears(struct run later, struct run failed, const struct xb_fleet_path *paths)
{
    for (const struct xb_fleet_member *member = failed.first; member < failed.end; member++)
        for (size_t f = 0; f < member->figure_count; f++)
            if (member->states[f] == XB_FIGURE_FAIL &&
                !has_measured(later, paths, member->path_indices[f]))
                return false;
    return gpus_of(later) >= gpus_of(failed);
}

static bool is_healthcheck(struct run run)
{
    return run.first->preset && strcmp(run.first->preset, "healthcheck") == 0;
}

/* Why the later run does not replace the one that counts so far: NULL if it does, "" for a copy. */
static const char *why_not_taken(struct run later, struct run current,
                                 const struct xb_fleet_path *paths)
{
    const bool is_tie = strcmp(later.first->started_utc, current.first->started_utc) == 0;

    if (current.first->simulated && !later.first->simulated)
        return NULL;
    if (weight_of(later) < weight_of(current))
        return gap_in(later)->reason ? gap_in(later)->reason : "it was not judged";
    if (is_tie && verdict_of(later) <= verdict_of(current))
        return "";
    if (verdict_of(later) == XB_HEALTH_FAIL || weight_of(current) == HINDERED)
        return NULL;
    if (is_healthcheck(current) && !is_healthcheck(later))
        return "it is not a healthcheck";
    if (is_partial(later, current, paths))
        return "it checked only some of the GPUs";
    if (verdict_of(current) == XB_HEALTH_FAIL && !clears(later, current, paths))
        return "it did not measure again all that had failed";
    return NULL;
}

static bool has_card_of(const struct xb_fleet_member *member, const struct xb_fleet_member *other)
{
    for (size_t g = 0; g < member->gpu_count; g++)
        for (size_t h = 0; h < other->gpu_count; h++)
            if (strcmp(member->gpus[g].card.identity.uuid, other->gpus[h].card.identity.uuid) == 0)
                return true;
    return false;
}

/* A host whose cards are all new may be another model, with fewer GPUs by design. */
static void add_gpus_gone(struct run current, struct run fullest, struct xb_arena *arena)
{
    struct xb_fleet_member *member = current.first;

    if (gpus_of(current) >= gpus_of(fullest) || member->simulated != fullest.first->simulated ||
        xb_explains_missing_gpus(member) ||
        (member->gpu_count > 0 && !has_card_of(member, fullest.first)))
        return;

    struct xb_finding *findings =
        xb_arena_alloc(arena, member->finding_count + 1, sizeof *findings);
    const char *when = xb_arena_printf(arena, "on " XB_DAY " it had", fullest.first->started_utc);

    if (!findings || !when)
        return;
    for (size_t f = 0; f < member->finding_count; f++)
        findings[f] = member->findings[f];
    findings[member->finding_count++] =
        xb_fewer_gpus((long)gpus_of(current), (long)gpus_of(fullest), when, arena);
    member->findings = findings;
    member->own_verdict = XB_GREATER(member->own_verdict, XB_HEALTH_WARN);
}

/* Marks the members of the run that counts among those of one host. Returns the end of those. */
static struct xb_fleet_member *choose(struct xb_fleet *history, struct xb_fleet_member *first,
                                      bool *counts)
{
    const struct xb_fleet_member *limit = history->members + history->member_count;
    struct run current = run_from(first, limit);
    struct run fullest = current;
    struct xb_fleet_member *next = current.end;
    const char *newer = NULL;

    while (next < limit && compare_subjects(first, next) == 0) {
        const struct run later = run_from(next, limit);
        const char *why = why_not_taken(later, current, history->paths);

        if (!why) {
            current = later;
            fullest = gpus_of(later) >= gpus_of(fullest) ? later : fullest;
            newer = NULL;
        } else if (why[0]) {
            newer = xb_arena_printf(history->arena, "%s: %s", next->file, why);
        }
        next = later.end;
    }
    add_gpus_gone(current, fullest, history->arena);
    for (struct xb_fleet_member *member = current.first; member < current.end; member++) {
        member->newer = newer ? newer : member->newer;
        counts[member - history->members] = true;
    }
    return next;
}

void xb_fleet_take_latest(struct xb_fleet *history, struct xb_fleet *latest)
{
    struct xb_fleet_member *members = history->members;
    bool *counts = xb_arena_alloc(history->arena, history->member_count, sizeof *counts);

    if (!counts || !members)
        return;
    sort_members(history);
    for (struct xb_fleet_member *next = members; next < members + history->member_count;)
        next = choose(history, next, counts);
    xb_find_declines(history, counts);
    for (size_t m = 0; m < history->member_count; m++)
        if (counts[m])
            xb_fleet_add(latest, &members[m], history->paths);
}
