#include "analysis/health/coverage.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/health/inputs.h"
#include "analysis/health/judge.h"
#include "analysis/health/summary.h"
#include "settings/judging.h"

enum { PATHS_NAMED = 3 };

#define UNUSED_NOTE "%s judged nothing: %s"
#define NO_ACCESS_NOTE "%s could not judge the pairs that lack peer access"
#define BASELINE_LACKS_NOTE "the baseline lacks %zu of these %zu paths"
#define BASELINE_FAILED_NOTE "the baseline is itself a run that failed, so it may hide a fault"
#define BASELINE_HAD_GPUS_NOTE "the baseline had GPUs, and this run has none"
#define UNVERIFIED_NOTE "the data of %zu path%s was not verified"
#define CLEARED_NOTE "a retest cleared a miss of %s"

/* Every note that a new verdict outdates. Saved results may hold the last, so it stays listed. */
static const char *const verdict_notes[] = {
    UNUSED_NOTE,
    NO_ACCESS_NOTE,
    BASELINE_LACKS_NOTE,
    BASELINE_FAILED_NOTE,
    BASELINE_HAD_GPUS_NOTE,
    UNVERIFIED_NOTE,
    CLEARED_NOTE,
    XB_NO_EFFECT_NOTE,
    XB_SAVED_FLEET_NOTE,
    "below 64 MiB, the time allowed for starting can hide a fault",
};

/* Whether printf could have made the note from the format, which may have %s and %zu. */
static bool has_format(const char *note, const char *format)
{
    char pattern[256];
    size_t length = 0;

    for (; *format && length + 1 < sizeof pattern; format++) {
        pattern[length++] = (char)(*format == '%' ? '*' : *format);
        if (*format == '%')
            format += strcspn(format, "su");
    }
    pattern[length] = '\0';
    return fnmatch(pattern, note, 0) == 0;
}

void xb_remove_verdict_notes(struct xb_notes *notes)
{
    size_t kept = 0;

    for (size_t n = 0; n < notes->count; n++) {
        bool is_outdated = false;

        for (size_t v = 0; v < XB_COUNT(verdict_notes); v++)
            is_outdated |= has_format(notes->items[n], verdict_notes[v]);
        if (is_outdated && !has_format(notes->items[n], "rank %zu (%s): %s"))
            free(notes->items[n]);
        else
            notes->items[kept++] = notes->items[n];
    }
    notes->count = kept;
}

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
    }
    return coverage;
}

/*
 * Records that a limit or baseline judged nothing. A site's profile holds limits that are meant for
 * the healthcheck, so a plan that is judged only because of another limit need not have paths for
 * those.
 */
static void record_unused(const char *key, const char *why, struct xb_result *result)
{
    const char *reason = xb_arena_printf(&result->arena, UNUSED_NOTE, key, why);

    /* The time limit's own finding says why a limit met no path. */
    if (!reason || result->out_of_time || xb_limit_is_optional(&result->health->inputs, key))
        return;
    xb_note(&result->notes, "%s", reason);
    if (!result->health->unjudged)
        result->health->unjudged = reason;
}

/* Records something that may hide a fault, and so turns a pass into a warning. */
static void record_gap(const char *note, struct xb_result *result)
{
    if (!note)
        return;
    xb_note(&result->notes, "%s", note);
    if (!result->health->incomplete)
        result->health->incomplete = note;
}

static void check_limits(const struct coverage *coverage, const struct xb_settings *settings,
                         struct xb_result *result)
{
    static const char *const expectations[] = {"expect_links", "expect_pcie_generation",
                                               "expect_pcie_lanes"};
    char why[128];

    for (size_t l = 0; l < XB_COUNT(limits); l++)
        if (xb_limit_of(&settings->limits, limits[l].kind) > 0 &&
            coverage->limited[limits[l].kind] + coverage->limited[limits[l].other_kind] == 0)
            record_unused(limits[l].key,
                          xb_format(why, sizeof why, "no %s was measured", limits[l].path), result);
    for (size_t e = 0; e < XB_COUNT(expectations); e++)
        if (result->machine->gpus.count == 0 && xb_settings_get(settings, expectations[e])[0])
            record_unused(expectations[e], "there is no GPU", result);
}

static uint64_t gpus_of_pair(const struct xb_measured_path *path)
{
    return UINT64_C(1) << path->gpu | UINT64_C(1) << path->peer;
}

/*
 * A limit misses the pairs that lack peer access. Some machines are built with such pairs, so that
 * only warns, as long as each GPU was held to the limit in some pair.
 */
static void check_pair_limit(const struct xb_measured_paths *paths, enum xb_path_kind kind,
                             const char *key, struct xb_result *result)
{
    uint64_t judged = 0;
    uint64_t lacking = 0;
    char why[96];

    for (const struct xb_measured_path *path = paths->items; path < paths->items + paths->count;
         path++) {
        if (path->kind != kind)
            continue;
        if (path->found.judgements[XB_BASIS_LIMIT].verdict != XB_HEALTH_NOT_JUDGED)
            judged |= gpus_of_pair(path);
        if (!xb_link_of(paths, path)->peer_access)
            lacking |= gpus_of_pair(path);
    }
    /* A copy that was left out of a test is no path. */
    for (size_t g = 0; kind == XB_PEER_TOGETHER && g < result->gpus_without_access_count; g++)
        lacking |= UINT64_C(1) << result->gpus_without_access[g];
    if (judged == 0 || lacking == 0)
        return;
    if (lacking & ~judged)
        record_unused(key,
                      xb_format(why, sizeof why, "no pair with GPU %d was measured",
                                __builtin_ctzll(lacking & ~judged)),
                      result);
    else
        record_gap(xb_arena_printf(&result->arena, NO_ACCESS_NOTE, key), result);
}

static void check_baseline(const struct coverage *coverage, const struct xb_settings *settings,
                           struct xb_result *result)
{
    const struct xb_baseline_summary *baseline = result->health->inputs.baseline;
    const size_t judged = coverage->judged[XB_BASIS_BASELINE];
    char why[160];

    if (judged > 0 && judged < coverage->measured)
        xb_note(&result->notes, BASELINE_LACKS_NOTE, coverage->measured - judged,
                coverage->measured);
    if (!baseline) {
        if (judged == 0 && settings->baseline[0])
            record_unused("baseline", "it was named, but its result was not given", result);
        return;
    }
    if (judged == 0 && baseline->storage_difference)
        record_unused("baseline", baseline->storage_difference, result);
    else if (judged == 0)
        record_unused(
            "baseline",
            xb_format(
                why, sizeof why,
                "it measured none of these paths with the same work; its first transfer has %s",
                xb_size_token(baseline->first_bytes).text),
            result);
    if (baseline->failed)
        record_gap(BASELINE_FAILED_NOTE, result);
    if (result->machine->gpus.count == 0 && baseline->gpus > 0) {
        result->health->unjudged = BASELINE_HAD_GPUS_NOTE;
        xb_note(&result->notes, BASELINE_HAD_GPUS_NOTE);
    }
}

/* A miss that lasted may have no verdict, as beside another process, so the rates must tell. */
static bool was_cleared(const struct xb_measured_path *path)
{
    const struct xb_health_path *found = &path->found;
    double least = 0;

    for (int basis = 0; basis < XB_BASES; basis++)
        least = fmax(least, found->judgements[basis].warn_below_gb_per_s);
    return !xb_is_miss(path) && found->first_gb_per_s < least && found->gb_per_s >= least;
}

/* A fault may come and go, so an operator should hear of a miss that did not last. */
static void note_cleared_misses(const struct xb_measured_paths *paths, struct xb_result *result)
{
    struct xb_text list = {0};
    size_t count = 0;

    for (const struct xb_measured_path *path = paths->items; path < paths->items + paths->count;
         path++)
        if (was_cleared(path) && count++ < PATHS_NAMED)
            xb_text_printf(&list, "%s%s (%s GB/s, then %s)", count > 1 ? "; " : "",
                           path->found.name,
                           xb_real_token(round(path->found.first_gb_per_s * 100) / 100).text,
                           xb_real_token(round(path->found.gb_per_s * 100) / 100).text);
    if (count > PATHS_NAMED)
        xb_text_printf(&list, "; and %zu more", count - PATHS_NAMED);
    if (count > 0)
        xb_note(&result->notes, CLEARED_NOTE, xb_text_string(&list));
    result->notes.failed |= list.failed;
    xb_text_free(&list);
}

static bool is_judged_at_larger_size(const struct xb_measured_paths *paths,
                                     const struct xb_measured_path *small)
{
    for (const struct xb_measured_path *path = paths->items; path < paths->items + paths->count;
         path++)
        if (path->found.verdict != XB_HEALTH_NOT_JUDGED && path->kind == small->kind &&
            path->gpu == small->gpu && path->peer == small->peer && path->node == small->node &&
            path->transfer->bytes > small->transfer->bytes)
            return true;
    return false;
}

/* A size sweep has small paths by design, so a path counts only if no larger one stands for it. */
static const char *why_too_small(const struct xb_measured_paths *paths, struct xb_arena *arena)
{
    for (const struct xb_measured_path *path = paths->items; path < paths->items + paths->count;
         path++)
        if (path->is_too_small && !is_judged_at_larger_size(paths, path))
            return xb_arena_printf(arena,
                                   "a size of %s is too small to show a fault; use at least 32M",
                                   xb_size_token(path->transfer->bytes).text);
    return NULL;
}

/* A pair of GPUs may lack peer access by design, and an upload from a remote node is optional. */
static bool was_skipped_unexpectedly(const struct xb_measured_paths *paths,
                                     const struct xb_measured_path *path)
{
    const struct xb_link *link = xb_link_of(paths, path);

    return path->kind != XB_REMOTE_NODE_UPLOAD && !(link && !link->peer_access) &&
           xb_test_of(paths, path)->outcome == XB_OUTCOME_SKIPPED;
}

/* How many paths were skipped, and why the first was; or NULL. */
static const char *why_paths_are_left_out(const struct xb_measured_paths *paths,
                                          struct xb_arena *arena)
{
    const char *first = NULL;
    size_t count = 0;

    for (const struct xb_measured_path *path = paths->items; path < paths->items + paths->count;
         path++)
        if (was_skipped_unexpectedly(paths, path) && count++ == 0)
            first = xb_test_of(paths, path)->reason;
    return count > 0 ? xb_arena_printf(arena, "%zu of %zu paths not measured: %s", count,
                                       paths->count, first)
                     : NULL;
}

static bool any_test_ran(const struct xb_result *result)
{
    for (size_t t = 0; t < result->test_count; t++)
        if (result->tests[t].outcome != XB_OUTCOME_SKIPPED)
            return true;
    return false;
}

void xb_assess_coverage(const struct xb_measured_paths *paths, const struct xb_settings *settings,
                        struct xb_result *result)
{
    const struct coverage coverage = measure_coverage(paths);
    const size_t unverified = xb_count_unverified(result);
    struct xb_health_report *health = result->health;

    if (!health->inputs.ended_early)
        health->unjudged = xb_unchecked_limits(result);
    check_limits(&coverage, settings, result);
    health->incomplete = why_paths_are_left_out(paths, &result->arena);
    check_pair_limit(paths, XB_PEER, "limit_peer", result);
    check_pair_limit(paths, XB_PEER_TOGETHER, "limit_a2a", result);
    check_baseline(&coverage, settings, result);
    note_cleared_misses(paths, result);
    /* Another tool's figures are never verified, which says nothing of the machine. */
    if (unverified > 0 && result->measured_by)
        xb_note(&result->notes, UNVERIFIED_NOTE, unverified, xb_plural(unverified));
    else if (unverified > 0)
        record_gap(
            xb_arena_printf(&result->arena, UNVERIFIED_NOTE, unverified, xb_plural(unverified)),
            result);

    /* Without a GPU, agreement among nodes or hosts is no pass: the GPUs may merely be hidden. */
    const bool has_reference =
        result->machine->gpus.count > 0 ||
        coverage.judged[XB_BASIS_BASELINE] + coverage.judged[XB_BASIS_LIMIT] > 0;

    if (has_reference)
        health->too_small = why_too_small(paths, &result->arena);

    const bool can_pass = has_reference && (!health->too_small || health->inputs.is_implied);

    /* What fails the run does so however little else was judged. */
    if (health->verdict >= settings->fail_on)
        return;
    if (health->unjudged || xb_first_obstacle(health) || !any_test_ran(result) ||
        (health->verdict == XB_HEALTH_PASS && !can_pass))
        health->verdict = XB_HEALTH_NOT_JUDGED;
    else if (health->verdict == XB_HEALTH_PASS && health->incomplete)
        health->verdict = XB_HEALTH_WARN;
}
