/* Checking that a run which found no fault has judged all that it was asked to. */
#include "analysis/health/judge.h"
#include "analysis/health/summary.h"
#include "settings/judging.h"

/* Below this size, the time allowed for starting is most of the time of a GPU's copy. */
enum { LEAST_RELIABLE_MIB = 64 };

/* Each limit's setting, the one or two kinds of path that it applies to, and their description. */
static const struct {
    const char *key;
    enum xb_path_kind kind;
    enum xb_path_kind other_kind;
    const char *path;
} limits[] = {
    {"limit_udir", XB_UPLOAD, XB_DOWNLOAD, "lone copy between a GPU and its nearest node"},
    {"limit_bdir", XB_BOTH_WAYS, XB_BOTH_WAYS, "upload beside a download"},
    {"limit_a2a", XB_PEER_TOGETHER, XB_PEER_TOGETHER, "set of copies between GPUs"},
    {"limit_peer", XB_PEER, XB_PEER, "lone copy between two GPUs"},
    {"limit_gpu_memory", XB_GPU_MEMORY, XB_GPU_MEMORY, "lone copy within a GPU"},
    {"limit_host_memory", XB_HOST_MEMORY, XB_HOST_MEMORY, "lone copy within a NUMA node"},
};

struct coverage {
    size_t judged[XB_BASES];
    size_t limited[XB_PATH_KINDS];
    size_t measured;
    bool is_small;
};

static struct coverage measure_coverage(const struct xb_measured_paths *paths)
{
    struct coverage coverage = {0};

    for (const struct xb_measured_path *path = paths->items; path < paths->items + paths->count;
         path++) {
        const struct xb_judgement *judgements = path->found.judgements;

        for (int basis = 0; basis < XB_BASES; basis++)
            coverage.judged[basis] += judgements[basis].verdict != XB_HEALTH_NOT_JUDGED;
        coverage.limited[path->kind] += judgements[XB_BASIS_LIMIT].verdict != XB_HEALTH_NOT_JUDGED;
        coverage.measured += !isnan(path->found.gb_per_s) && xb_is_judged_by_rate(paths, path);
        coverage.is_small |= judgements[XB_BASIS_PEAK].verdict != XB_HEALTH_NOT_JUDGED &&
                             path->transfer->bytes < (uint64_t)LEAST_RELIABLE_MIB << 20;
    }
    return coverage;
}

/*
 * Records that a limit or baseline judged nothing. A site's profile holds limits that are meant for
 * the healthcheck, so a plan that is judged only because of another limit need not have paths for
 * those.
 */
static void record_unused(const struct xb_health_request *request, const char *key, const char *why,
                          struct xb_result *result)
{
    const char *reason = xb_arena_printf(&result->arena, "%s judged nothing: %s", key, why);

    if (!reason || (request->judge_is_implied && !xb_settings_demand(request->settings, key)))
        return;
    xb_note(&result->notes, "%s", reason);
    if (!result->health->unjudged)
        result->health->unjudged = reason;
}

static void check_limits(const struct coverage *coverage, const struct xb_health_request *request,
                         struct xb_result *result)
{
    char why[128];

    for (size_t l = 0; l < XB_COUNT(limits); l++)
        if (xb_limit_of(&request->settings->limits, limits[l].kind) > 0 &&
            coverage->limited[limits[l].kind] + coverage->limited[limits[l].other_kind] == 0)
            record_unused(request, limits[l].key,
                          xb_format(why, sizeof why, "no %s was measured", limits[l].path), result);
}

/*
 * Returns whether the limit missed pairs that lack peer access. Some machines are built with such
 * pairs, so that only warns, as long as each GPU was held to the limit in some pair.
 */
static bool check_pair_limit(const struct xb_measured_paths *paths, enum xb_path_kind kind,
                             const char *key, const struct xb_health_request *request,
                             struct xb_result *result)
{
    uint64_t judged = 0;
    char why[96];

    for (const struct xb_measured_path *path = paths->items; path < paths->items + paths->count;
         path++)
        if (path->kind == kind &&
            path->found.judgements[XB_BASIS_LIMIT].verdict != XB_HEALTH_NOT_JUDGED)
            judged |= UINT64_C(1) << path->gpu | UINT64_C(1) << path->peer;
    if (judged == 0)
        return false;

    const uint64_t lacking =
        kind == XB_PEER ? request->lone_without_access : request->concurrent_without_access;

    if (lacking == 0)
        return false;
    if (lacking & ~judged)
        record_unused(request, key,
                      xb_format(why, sizeof why, "no pair with GPU %d was measured",
                                __builtin_ctzll(lacking & ~judged)),
                      result);
    else
        xb_note(&result->notes, "%s could not judge the pairs that lack peer access", key);
    return true;
}

/* Returns whether the baseline may hide a fault. */
static bool check_baseline(const struct coverage *coverage, const struct xb_measured_paths *saved,
                           const struct xb_health_request *request, struct xb_result *result)
{
    const size_t judged = coverage->judged[XB_BASIS_BASELINE];
    const bool failed = saved->result->outcome == XB_OUTCOME_FAILED;
    char why[160];

    if (judged == 0)
        record_unused(
            request, "baseline",
            xb_format(
                why, sizeof why,
                "it measured none of these paths with the same work; its first transfer has %s",
                xb_size_token(saved->count > 0 ? saved->items->transfer->bytes : 0).text),
            result);
    else if (judged < coverage->measured)
        xb_note(&result->notes, "the baseline lacks %zu of these %zu paths",
                coverage->measured - judged, coverage->measured);
    if (failed)
        xb_note(&result->notes, "the baseline is itself a run that failed, so it may hide a fault");
    if (result->machine->gpus.count == 0 && saved->result->machine->gpus.count > 0) {
        result->health->unjudged = "the baseline had GPUs, and this run has none";
        xb_note(&result->notes, "%s", result->health->unjudged);
    }
    return failed;
}

void xb_assess_coverage(const struct xb_measured_paths *paths,
                        const struct xb_references *references,
                        const struct xb_health_request *request, bool is_incomplete,
                        struct xb_result *result)
{
    const struct coverage coverage = measure_coverage(paths);
    const size_t unverified = xb_count_unverified(result);
    struct xb_health_report *health = result->health;

    /* The run's reason then names a test with limits that was skipped. */
    if (result->outcome == XB_OUTCOME_SKIPPED)
        health->unjudged = result->reason;
    check_limits(&coverage, request, result);
    is_incomplete |= check_pair_limit(paths, XB_PEER, "limit_peer", request, result);
    is_incomplete |= check_pair_limit(paths, XB_PEER_TOGETHER, "limit_a2a", request, result);
    if (references->saved.result)
        is_incomplete |= check_baseline(&coverage, &references->saved, request, result);
    else if (request->settings->baseline[0])
        record_unused(request, "baseline", "xb_healthcheck was given no result for it", result);
    if (coverage.is_small)
        xb_note(&result->notes, "below %d MiB, the time allowed for starting can hide a fault",
                LEAST_RELIABLE_MIB);
    if (unverified > 0)
        xb_note(&result->notes, "the data of %zu path%s was not verified", unverified,
                xb_plural(unverified));

    /* Without a GPU, agreement among nodes or hosts is no pass: the GPUs may merely be hidden. */
    const bool has_reference =
        result->machine->gpus.count > 0 ||
        coverage.judged[XB_BASIS_BASELINE] + coverage.judged[XB_BASIS_LIMIT] > 0;

    if (health->verdict == XB_HEALTH_FAIL)
        return;
    if (health->unjudged || (health->verdict == XB_HEALTH_PASS && !has_reference))
        health->verdict = XB_HEALTH_NOT_JUDGED;
    else if (health->verdict == XB_HEALTH_PASS && (is_incomplete || unverified > 0))
        health->verdict = XB_HEALTH_WARN;
}
