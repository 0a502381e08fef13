/* From the members' findings to those of the fleet, and to its verdict. */
#include <string.h>

#include "analysis/fleet/steps.h"
#include "analysis/health/judge.h"
#include "analysis/health/summary.h"
#include "base/array.h"

/* So many hosts with at most half the usual GPUs are taken to have been built that way. */
enum { HOSTS_OF_A_MODEL = 3 };

enum { FILES_NAMED = 5 };

struct conclusion {
    struct xb_fleet *fleet;
    struct xb_fleet_summary summary;
    struct xb_finding *findings;
    size_t count;
    size_t capacity;
};

static void add_finding(struct conclusion *all, struct xb_fleet_member *member,
                        struct xb_finding finding)
{
    struct xb_arena *arena = all->fleet->arena;

    if (!XB_RESERVE(all->findings, all->capacity, all->count + 1)) {
        arena->failed = true;
        return;
    }
    finding.rank = (int)(member - all->fleet->members);
    finding.part = xb_arena_printf(arena, "%s: %s", xb_member_name(member, arena), finding.part);
    all->findings[all->count++] = finding;
    /* As on a lone host, only a failure outweighs what kept the member from being judged. */
    if (finding.verdict == XB_HEALTH_FAIL ||
        (finding.is_by_fleet && member->verdict < XB_HEALTH_WARN &&
         !(member->was_hindered && member->verdict == XB_HEALTH_NOT_JUDGED)))
        member->verdict = finding.verdict;
}

/* Hardware reads "8 x GPU model, CPU model", or "no GPU, CPU model". */
static long gpus_in(const char *hardware)
{
    return strtol(hardware, NULL, 10);
}

static bool differs_only_in_gpu_count(const char *hardware, const char *other)
{
    const char *rest = strstr(hardware, gpus_in(hardware) > 0 ? " x " : ", ");
    const size_t length = rest ? strlen(rest) : SIZE_MAX;

    return rest && strlen(other) >= length && strcmp(other + strlen(other) - length, rest) == 0;
}

/* The largest group that is like `own`, but has more GPUs and more members; or NULL. */
static const struct xb_fleet_group *fuller_group(const struct xb_fleet_summary *summary,
                                                 const struct xb_fleet_group *own)
{
    const long gpus = gpus_in(own->hardware);
    const struct xb_fleet_group *usual = own;

    for (const struct xb_fleet_group *group = summary->groups;
         group < summary->groups + summary->group_count; group++)
        if (group->ranks > usual->ranks && gpus_in(group->hardware) > gpus &&
            differs_only_in_gpu_count(own->hardware, group->hardware))
            usual = group;
    if (own->ranks >= HOSTS_OF_A_MODEL && gpus > 0 && gpus <= gpus_in(usual->hardware) / 2)
        return NULL;
    return usual == own ? NULL : usual;
}

bool xb_explains_missing_gpus(const struct xb_fleet_member *member)
{
    static const char *const causes[] = {"fewer_gpus", "lost_gpu", "driver", "wrong_build"};

    for (size_t f = 0; f < member->finding_count; f++)
        for (size_t c = 0; c < XB_COUNT(causes); c++)
            if (strcmp(member->findings[f].cause, causes[c]) == 0 ||
                (member->gpu_count == 0 && strcmp(member->findings[f].cause, "time_limit") == 0))
                return true;
    return false;
}

struct xb_finding xb_fewer_gpus(long has, long should, const char *whose, struct xb_arena *arena)
{
    const char *observed = xb_arena_printf(arena, "it has %ld, where %s %ld", has, whose, should);

    return (struct xb_finding){
        .verdict = XB_HEALTH_WARN,
        .part = "its number of GPUs",
        .brief = xb_arena_printf(arena, "GPUs missing: %ld of %ld found", has, should),
        .cause = "fewer_gpus",
        .observed = xb_arena_copy(arena, &observed, 1, sizeof observed),
        .observed_count = 1,
        .inferred = "a GPU is missing, or hidden from the job; "
                    "one that the host's PCI bus still lists is hidden",
        .next = "lspci -D | grep -Ei '3D|VGA|Display|accelerator'",
    };
}

static void add_missing_gpus(struct conclusion *all, struct xb_fleet_member *member,
                             const struct xb_fleet_group *own)
{
    const struct xb_fleet_group *usual = fuller_group(&all->summary, own);

    if (!usual || xb_explains_missing_gpus(member))
        return;

    struct xb_finding finding = xb_fewer_gpus(gpus_in(own->hardware), gpus_in(usual->hardware),
                                              "most like it have", all->fleet->arena);

    finding.is_by_fleet = true;
    add_finding(all, member, finding);
}

static void count_passes(struct xb_fleet_member *member, const struct xb_fleet_path *paths)
{
    size_t passed = 0;

    for (size_t f = 0; f < member->figure_count; f++)
        passed += member->states[f] == XB_FIGURE_PASS &&
                  xb_judge_by_fleet(member, f, paths).verdict < XB_HEALTH_WARN;
    if (member->figure_count > 0)
        member->passed = passed;
}

static void judge_member(struct conclusion *all, struct xb_fleet_member *member,
                         const struct xb_rate_limits *limits, bool has_reported_paths)
{
    const struct xb_fleet_group *group = xb_group_of(&all->summary, member);
    size_t count = 0;
    struct xb_finding *findings = xb_judge_member(all->fleet, member, group->ranks, limits, &count);

    member->verdict = member->own_verdict;
    for (size_t f = 0; f < count; f++) {
        if (!has_reported_paths)
            findings[f].path_count = 0;
        add_finding(all, member, findings[f]);
    }
    add_missing_gpus(all, member, group);
    count_passes(member, all->fleet->paths);
}

/* Lists the gravest findings first, and those of one verdict in the order that they came. */
static void list_findings(const struct conclusion *all, struct xb_health_report *health)
{
    health->findings = xb_arena_alloc(all->fleet->arena, all->count, sizeof *health->findings);
    health->finding_count = 0;
    for (int verdict = XB_HEALTH_FAIL; health->findings && verdict >= 0; verdict--)
        for (size_t f = 0; f < all->count; f++)
            if ((int)all->findings[f].verdict == verdict)
                health->findings[health->finding_count++] = all->findings[f];
}

static void judge_reported_paths(const struct xb_fleet *fleet, struct xb_health_report *health)
{
    const struct xb_fleet_member *first = fleet->members;

    for (size_t p = 0; p < health->path_count && p < first->figure_count; p++) {
        const struct xb_fleet_path *shared = &fleet->paths[first->path_indices[p]];
        struct xb_health_path *path = &health->paths[p];

        path->fleet_gb_per_s = shared->median_gb_per_s;
        path->fleet_ranks = shared->members;
        path->judgements[XB_BASIS_FLEET] = xb_judge_by_fleet(first, p, fleet->paths);
        if (path->judgements[XB_BASIS_FLEET].verdict > XB_GREATER(path->verdict, XB_HEALTH_PASS))
            xb_combine_judgements(path, fleet->arena);
    }
}

/* "2 damaged files: a.json, b.json", or NULL if no file was left out for that cause. */
static const char *name_files(const struct xb_health_report *health, enum xb_omission cause,
                              struct xb_arena *arena)
{
    struct xb_text names = {0};
    size_t count = 0;

    for (size_t o = 0; o < health->omitted_count; o++)
        if (health->omitted[o].cause == cause && count++ < FILES_NAMED)
            xb_text_printf(&names, "%s%s", count > 1 ? ", " : "", health->omitted[o].file);
    if (count > FILES_NAMED)
        xb_text_printf(&names, ", and %zu more", count - FILES_NAMED);

    const char *list = xb_arena_take(arena, &names);

    if (count == 0 || !list)
        return NULL;
    return xb_arena_printf(arena, "%zu file%s %s: %s", count, xb_plural(count),
                           cause == XB_OMITTED_DAMAGED ? "could not be read" : "without a check",
                           list);
}

/* Why the fleet cannot pass or warn, whatever its members' verdicts; or NULL. */
static const char *why_unjudged(struct xb_result *result)
{
    const struct xb_health_report *health = result->health;
    const char *damaged = name_files(health, XB_OMITTED_DAMAGED, &result->arena);
    bool has_host_check = false;

    if (damaged && health->verdict == XB_HEALTH_FAIL)
        xb_note(&result->notes, "%s", damaged);
    if (damaged)
        return damaged;
    for (size_t m = 0; m < health->member_count; m++)
        has_host_check |= !xb_is_netcheck(health->members[m].preset);
    for (size_t m = 0; m < health->member_count; m++) {
        const struct xb_fleet_member *member = &health->members[m];

        /* A limit is meant for the healthchecks, if there are any. */
        if (has_host_check && xb_is_netcheck(member->preset))
            continue;
        if (member->unjudged && member->file)
            return xb_arena_printf(&result->arena, "%s: %s", member->host, member->unjudged);
        if (member->unjudged)
            return xb_arena_printf(&result->arena, "rank %zu (%s): %s", m, member->host,
                                   member->unjudged);
    }
    if (result->machine || health->verdict != XB_HEALTH_NOT_JUDGED)
        return NULL;
    if (health->member_count == 0)
        return "no result of a healthcheck was found";
    return xb_arena_printf(&result->arena, "no host could be judged; %s: %s", health->members->host,
                           health->members->reason ? health->members->reason : "not judged");
}

static void combine_verdicts(struct xb_result *result)
{
    struct xb_health_report *health = result->health;
    const char *refused = name_files(health, XB_OMITTED_REFUSED, &result->arena);
    bool has_gap = refused != NULL;

    health->verdict = XB_HEALTH_NOT_JUDGED;
    health->incomplete = NULL;
    for (size_t m = 0; m < health->member_count; m++) {
        const struct xb_fleet_member *member = &health->members[m];

        health->verdict = XB_GREATER(health->verdict, member->verdict);
        has_gap |= member->verdict == XB_HEALTH_NOT_JUDGED;
        if (!health->incomplete)
            health->incomplete = member->reason;
    }
    if (!health->incomplete)
        health->incomplete = refused;
    health->unjudged = why_unjudged(result);
    /* A host that was not judged must not fail the fleet, as a warning would under `fail_on`. */
    if (!health->unjudged && has_gap && health->verdict == XB_HEALTH_PASS &&
        xb_mildest_failure(result) == XB_HEALTH_WARN)
        health->unjudged = health->incomplete ? health->incomplete : "a host was not judged";
    if (health->unjudged && health->verdict != XB_HEALTH_FAIL)
        health->verdict = XB_HEALTH_NOT_JUDGED;
    else if (has_gap && health->verdict == XB_HEALTH_PASS)
        health->verdict = XB_HEALTH_WARN;
}

void xb_fleet_conclude(struct xb_fleet *fleet, const struct xb_rate_limits *limits,
                       struct xb_result *result)
{
    struct xb_health_report *health = result->health;
    struct xb_arena *arena = fleet->arena;
    struct conclusion all = {.fleet = fleet};

    xb_fleet_set_thresholds(fleet);
    health->members = fleet->members;
    health->member_count = fleet->member_count;
    all.summary = xb_fleet_summary_of(result, arena);
    for (size_t m = 0; m < fleet->member_count && !arena->failed; m++)
        judge_member(&all, &fleet->members[m], limits, m == 0 && health->path_count > 0);
    list_findings(&all, health);
    free(all.findings);
    health->members =
        xb_arena_copy(arena, fleet->members, fleet->member_count, sizeof *fleet->members);
    health->fleet_paths =
        xb_arena_copy(arena, fleet->paths, fleet->path_count, sizeof *fleet->paths);
    health->fleet_path_count = fleet->path_count;
    if (arena->failed) {
        health->member_count = health->fleet_path_count = health->finding_count = 0;
        return;
    }
    judge_reported_paths(fleet, health);
    combine_verdicts(result);
}
