/* Giving each path its verdict. */
#include "analysis/health/judge.h"

#include "analysis/health/siblings.h"
#include "machine/peaks.h"

/* The time that starting and fencing may add to a transfer. */
static const double START_UP_NS = 10000;
/*
 * Below this size that time, and caches, decide a GPU's rate as much as its links do. It lies just
 * under the 32 MB with which CUDA's bandwidthTest measures.
 */
static const uint64_t LEAST_JUDGED_BYTES = 30000000;
/* Below this size a path's time is mostly latency, in which healthy siblings differ. */
static const uint64_t LEAST_COMPARED_BYTES = 256 << 10;
/* CPU threads that waited for a core for more than this fraction of the time were disturbed. */
static const double MOST_CPU_WAIT = 0.1;
/* No error of timing gives this many times a link's peak. */
static const double BEYOND_LINK = 1.5;

struct judge_context {
    const struct xb_measured_paths *paths;
    const struct xb_settings *settings;
    bool can_retest;
    struct xb_arena *arena;
};

static const struct xb_judgement not_judged = {XB_HEALTH_NOT_JUDGED, NAN, NAN, NAN};

static struct xb_judgement judge_rate(double rate, double reference, struct xb_fractions fractions,
                                      double lenience)
{
    struct xb_judgement judgement = {XB_HEALTH_PASS, reference,
                                     reference * fractions.warn * lenience,
                                     reference * fractions.fail * lenience};

    if (!(reference > 0) || fractions.warn == 0 || isnan(rate))
        return not_judged;
    if (rate < judgement.warn_below_gb_per_s)
        judgement.verdict = rate < judgement.fail_below_gb_per_s ? XB_HEALTH_FAIL : XB_HEALTH_WARN;
    return judgement;
}

/* One other can only warn, since of two paths that differ either may be the odd one. */
static struct xb_fractions among(size_t others, struct xb_fractions fractions)
{
    return (struct xb_fractions){fractions.warn, others > 1 ? fractions.fail : 0};
}

double xb_limit_of(const struct xb_rate_limits *limits, enum xb_path_kind kind)
{
    const double by_kind[XB_PATH_KINDS] = {
        [XB_HOST_MEMORY] = limits->host_memory, [XB_GPU_MEMORY] = limits->gpu_memory,
        [XB_UPLOAD] = limits->one_way,          [XB_DOWNLOAD] = limits->one_way,
        [XB_BOTH_WAYS] = limits->both_ways,     [XB_PEER] = limits->peer,
        [XB_PEER_TOGETHER] = limits->all_to_all};

    return by_kind[kind];
}

/* Another tool's size may not be known. It is then taken as the least that can be judged. */
static uint64_t bytes_of(const struct xb_measured_path *path)
{
    return path->transfer->bytes > 0 ? path->transfer->bytes : LEAST_JUDGED_BYTES;
}

/* A short two-way copy is repeated until the two overlap, and each gets its own count. */
bool xb_is_large_enough_to_compare(const struct xb_measured_path *path)
{
    return bytes_of(path) >= (xb_is_both_ways(path) ? LEAST_JUDGED_BYTES : LEAST_COMPARED_BYTES);
}

static void judge_rates(const struct judge_context *context, struct xb_measured_path *path,
                        const struct xb_standard *standard, struct xb_siblings siblings)
{
    struct xb_judgement *judgements = path->found.judgements;
    const uint64_t bytes = bytes_of(path);
    const double rate = path->found.gb_per_s;
    const double ideal_ns = (double)bytes / standard->gb_per_s;
    const double lenience =
        context->can_retest || path->found.attempts > 1 ? 1 : XB_UNREPEATED_LENIENCE;
    const struct xb_fractions of_rate = {
        standard->of_rate.warn * (standard->is_close ? lenience : 1), standard->of_rate.fail};

    if (bytes >= LEAST_JUDGED_BYTES)
        judgements[standard->basis] =
            judge_rate(rate, standard->gb_per_s, of_rate, ideal_ns / (ideal_ns + START_UP_NS));
    if (xb_is_large_enough_to_compare(path))
        judgements[XB_BASIS_SIBLINGS] = judge_rate(
            rate, siblings.gb_per_s, among(siblings.count, standard->of_siblings), lenience);
    judgements[XB_BASIS_BASELINE] =
        judge_rate(rate, path->baseline_gb_per_s, standard->of_siblings, 1);
    judgements[XB_BASIS_LIMIT] = judge_rate(
        rate, xb_limit_of(&context->settings->limits, path->kind), (struct xb_fractions){1, 1}, 1);
}

static void raise_verdict(struct xb_health_path *found, xb_health verdict, const char *reason)
{
    if (verdict <= found->verdict)
        return;
    found->verdict = verdict;
    found->reason = reason;
}

static void withhold_verdict(struct xb_health_path *found, const char *reason)
{
    found->verdict = XB_HEALTH_NOT_JUDGED;
    found->reason = reason;
}

void xb_combine_judgements(struct xb_health_path *found, struct xb_arena *arena)
{
    static const char *const references[XB_BASES] = {
        "its peak",  "its siblings' rate", "the baseline",
        "the limit", "the fleet's median", "what its links call for"};

    withhold_verdict(found, isnan(found->gb_per_s)
                                ? "it has no rate"
                                : "it has no peak, sibling, baseline or limit to be held to");
    for (int basis = 0; basis < XB_BASES; basis++) {
        const struct xb_judgement *judgement = &found->judgements[basis];

        if (judgement->verdict == XB_HEALTH_PASS)
            raise_verdict(found, XB_HEALTH_PASS, NULL);
        else if (judgement->verdict > found->verdict)
            raise_verdict(
                found, judgement->verdict,
                xb_arena_printf(
                    arena, "%s GB/s is %.0f%% of %s, %s GB/s",
                    xb_real_token(round(found->gb_per_s * 100) / 100).text,
                    floor(100 * found->gb_per_s / judgement->reference_gb_per_s), references[basis],
                    xb_real_token(round(judgement->reference_gb_per_s * 100) / 100).text));
    }
}

/* Siblings that are all slow still agree, so only the user's reference can pass a small path. */
static bool is_too_small(const struct xb_measured_path *path, const struct xb_standard *standard,
                         struct xb_siblings siblings)
{
    const struct xb_judgement *judgements = path->found.judgements;

    return bytes_of(path) < LEAST_JUDGED_BYTES && !isnan(path->found.gb_per_s) &&
           !xb_is_miss(path) && judgements[XB_BASIS_BASELINE].verdict != XB_HEALTH_PASS &&
           judgements[XB_BASIS_LIMIT].verdict != XB_HEALTH_PASS &&
           (!isnan(standard->gb_per_s) || siblings.count > 0);
}

/* Many machines are built without peer access, so its lack counts only against some evidence. */
static void judge_missing_access(const struct judge_context *context, struct xb_measured_path *path)
{
    struct xb_health_path *found = &path->found;

    if (!isnan(path->baseline_gb_per_s) && isnan(found->gb_per_s))
        raise_verdict(found, XB_HEALTH_FAIL, "it lacks the peer access that the baseline had");
    if (context->settings->limits.peer > 0)
        raise_verdict(found, XB_HEALTH_WARN, "it has a limit, but no peer access");
}

/* Broken peer access can drop a copy and report success, which only its rate then shows. */
static void judge_impossible_rate(const struct judge_context *context,
                                  struct xb_measured_path *path)
{
    const struct xb_test_result *test = xb_test_of(context->paths, path);
    const double peak = xb_peer_peak(&context->paths->result->machine->gpus, path->gpu, path->peer);

    path->is_beyond_link = path->found.gb_per_s > BEYOND_LINK * peak &&
                           test->transfers[0].verdict == XB_NOT_CHECKED &&
                           xb_executor_has(path->transfer->executor.kind, XB_CAP_DMA);
    if (path->is_beyond_link)
        raise_verdict(&path->found, XB_HEALTH_WARN,
                      xb_arena_printf(context->arena,
                                      "%.1f GB/s, unverified, is more than its link's %.1f GB/s",
                                      path->found.gb_per_s, peak));
}

/* Whether another process uses one of the test's GPUs, or an uplink that the path crosses. */
static bool is_beside_other_process(const struct xb_measured_paths *paths,
                                    const struct xb_measured_path *path)
{
    uint64_t exposed = path->test_gpus;

    if (xb_uses_host_link(path))
        exposed |= paths->wiring.uplink[path->gpu] |
                   (path->peer == XB_NOWHERE ? 0 : paths->wiring.uplink[path->peer]);
    return (exposed & paths->occupied) != 0 ||
           (path->kind == XB_HOST_MEMORY && paths->occupied != 0);
}

static enum xb_obstacle obstacle_to_test(const struct xb_test_result *test)
{
    if (test->outcome == XB_OUTCOME_OK)
        return XB_NO_OBSTACLE;
    if (test->lack == XB_LACK_DRIVER)
        return XB_WRONG_BUILD;
    if (test->lack == XB_LACK_TIME)
        return XB_NO_TIME;
    if (test->lack == XB_LACK_FREE_GPU)
        return XB_OTHER_PROCESS;
    if (test->lack == XB_LACK_FREE_MEMORY || test->error == XB_ERROR_MEMORY)
        return XB_NO_MEMORY;
    return XB_NO_OBSTACLE;
}

/* Whether an error that ended the test is this path's own. Others were merely not measured. */
static bool owns_failure(const struct xb_test_result *test, const struct xb_measured_path *path)
{
    bool is_located = false;

    if (test->lack == XB_LACK_IDLE_GPU)
        return false;
    for (size_t t = 0; path->shares_test && t < test->transfer_count; t++)
        is_located |= test->transfers[t].at_fault;
    return !is_located || (path->transfer_index < test->transfer_count &&
                           test->transfers[path->transfer_index].at_fault);
}

static void judge_outcome(const struct judge_context *context, struct xb_measured_path *path)
{
    const struct xb_test_result *test = xb_test_of(context->paths, path);
    struct xb_health_path *found = &path->found;

    /* Of pairs that ran side by side, only those at fault can say what stood in the way. */
    path->obstacle =
        path->kind != XB_PEER || owns_failure(test, path) ? obstacle_to_test(test) : XB_NO_OBSTACLE;
    if (test->outcome == XB_OUTCOME_OK)
        return;
    if (test->outcome == XB_OUTCOME_SKIPPED || path->obstacle != XB_NO_OBSTACLE ||
        (xb_failed_outright(test) && !owns_failure(test, path)))
        withhold_verdict(found,
                         xb_arena_printf(context->arena, "it was not measured: %s", test->reason));
    else
        raise_verdict(found, XB_HEALTH_FAIL, test->reason);
}

/* Whether the time that CPU threads waited for a core can account for every miss of their path. */
static bool is_slow_for_waiting(const struct xb_measured_path *path, double wait)
{
    /* The other work also takes memory bandwidth and cache, which may halve the rate again. */
    const double undisturbed = 2 * path->found.gb_per_s / fmax(1 - wait, 0.01);

    for (int basis = 0; basis < XB_BASES; basis++)
        if (undisturbed < path->found.judgements[basis].warn_below_gb_per_s)
            return false;
    return wait > MOST_CPU_WAIT;
}

/* Busy is not broken: another job can slow a path or make it time out, but cannot corrupt it. */
static void excuse_miss(const struct judge_context *context, struct xb_measured_path *path)
{
    const struct xb_test_result *test = xb_test_of(context->paths, path);

    if (!xb_is_miss(path) || (xb_failed_outright(test) && test->error != XB_ERROR_TIMEOUT))
        return;
    if (test->is_lower_bound) {
        withhold_verdict(&path->found, "its rate is only a lower bound");
        return;
    }
    if (is_beside_other_process(context->paths, path))
        path->obstacle = XB_OTHER_PROCESS;
    else if (path->kind == XB_HOST_MEMORY && is_slow_for_waiting(path, test->cpu_wait))
        path->obstacle = XB_BUSY_CPUS;
    else
        return;
    withhold_verdict(&path->found, xb_arena_printf(context->arena, "beside another process, %s",
                                                   path->found.reason));
}

/* A passing disturbance must not drain a host just because there was no time to try again. */
static void withhold_unconfirmed(const struct judge_context *context, struct xb_measured_path *path)
{
    if (context->can_retest || !context->paths->result->out_of_time || !xb_is_miss(path) ||
        path->found.attempts > 1 || xb_test_of(context->paths, path)->outcome != XB_OUTCOME_OK)
        return;
    path->obstacle = XB_NO_TIME;
    withhold_verdict(&path->found, xb_arena_printf(context->arena, "with no time for a retest, %s",
                                                   path->found.reason));
}

static bool is_held_by_quota(const struct xb_machine *machine, const struct xb_measured_path *path)
{
    return path->kind == XB_HOST_MEMORY && machine->quota_threads > 0 &&
           machine->quota_threads < machine->nodes[path->node].core_count;
}

bool xb_may_be_disturbed(const struct xb_measured_paths *paths, const struct xb_measured_path *path)
{
    const struct xb_test_result *test = xb_test_of(paths, path);

    return test->is_lower_bound || is_beside_other_process(paths, path) ||
           is_held_by_quota(paths->result->machine, path) ||
           (path->kind == XB_HOST_MEMORY && test->cpu_wait > MOST_CPU_WAIT);
}

/* The limit is for all of a node's cores, so a miss by fewer threads says nothing of its memory. */
static bool misses_for_quota(const struct xb_machine *machine, const struct xb_measured_path *path)
{
    return is_held_by_quota(machine, path) &&
           path->found.judgements[XB_BASIS_LIMIT].verdict > XB_HEALTH_PASS;
}

static void judge_path(const struct judge_context *context, struct xb_measured_path *path,
                       const struct xb_standard *standard, struct xb_siblings siblings)
{
    const struct xb_link *link = xb_link_of(context->paths, path);
    const bool has_rate = xb_is_judged_by_rate(context->paths, path);
    struct xb_health_path *found = &path->found;

    for (int basis = 0; basis < XB_BASES; basis++)
        found->judgements[basis] = not_judged;
    if (has_rate)
        judge_rates(context, path, standard, siblings);

    const bool is_waived = misses_for_quota(context->paths->result->machine, path);

    if (is_waived)
        found->judgements[XB_BASIS_LIMIT] = not_judged;
    xb_combine_judgements(found, context->arena);
    if (link && !has_rate)
        found->reason = "both its ends are one card";
    if (xb_read_blank_blocks(xb_test_of(context->paths, path)))
        found->reason = "it read blank blocks";
    judge_outcome(context, path);
    path->is_too_small = has_rate && is_too_small(path, standard, siblings);
    if (path->is_too_small)
        withhold_verdict(found, "its size is too small to judge");
    if (is_waived && found->verdict == XB_HEALTH_NOT_JUDGED)
        found->reason = "the cgroup's CPU quota allows too few threads to hold it to the limit";
    excuse_miss(context, path);
    withhold_unconfirmed(context, path);
    if (path->kind == XB_PEER && !link->peer_access && has_rate)
        judge_missing_access(context, path);
    else if (path->kind == XB_PEER && path->route != XB_NOT_PCIE && has_rate)
        judge_impossible_rate(context, path);
}

void xb_judge_paths(struct xb_measured_paths *paths, const struct xb_settings *settings,
                    bool can_retest, struct xb_arena *arena)
{
    const struct judge_context context = {paths, settings, can_retest, arena};
    struct xb_standard *standards = xb_arena_alloc(arena, paths->count, sizeof *standards);

    if (!standards)
        return;
    for (size_t p = 0; p < paths->count; p++)
        standards[p] = xb_standard_of(paths, &paths->items[p], &settings->expect);

    const struct xb_siblings *siblings = xb_find_siblings(paths, standards, arena);

    for (size_t p = 0; siblings && p < paths->count; p++)
        judge_path(&context, &paths->items[p], &standards[p], siblings[p]);
}
