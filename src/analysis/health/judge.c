#include "analysis/health/judge.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/peaks.h"

struct shares {
    double warn;
    double fail;
};

enum factor_row {
#define FACTORS(name, peak_warn, peak_fail, equal_warn, equal_fail, source) name,
#include "analysis/health/thresholds.def"
#undef FACTORS
};

static const struct factors {
    struct shares of_peak;
    struct shares of_equals;
} table[] = {
#define FACTORS(name, peak_warn, peak_fail, equal_warn, equal_fail, source)                        \
    {{peak_warn, peak_fail}, {equal_warn, equal_fail}},
#include "analysis/health/thresholds.def"
#undef FACTORS
};

/* What starting and fencing may add to a transfer's time, which counts when it is small. */
static const double START_UP_NS = 10000;

/* A cube mesh links 57% of its pairs by design. One GPU of eight without links leaves 75%. */
static const double USUAL_SHARE = 0.7;

struct court {
    struct xb_measured_paths *routes;
    const struct xb_references *references;
    const struct xb_gpu_set *gpus;
    const struct xb_link *usual_link;
    double *rates; /* room for one from each path */
    struct xb_arena *arena;
};

static const struct factors *factors_of(const struct court *court,
                                        const struct xb_measured_path *route)
{
    static const enum factor_row rows[XB_PATH_KINDS] = {
        [XB_HOST_MEMORY] = HOST_MEMORY, [XB_GPU_MEMORY] = NVIDIA_MEMORY, [XB_UPLOAD] = HOST_LINK,
        [XB_DOWNLOAD] = HOST_LINK,      [XB_BOTH_WAYS] = HOST_BOTH_WAYS, [XB_PEER] = PCIE_PEER,
        [XB_UPLOAD_TOGETHER] = CROWD,   [XB_PEER_TOGETHER] = CROWD,      [XB_FAR_UPLOAD] = OTHER,
        [XB_OTHER_PATH] = OTHER};
    const struct xb_link *link = xb_link_of(court->routes, route);

    if (route->kind == XB_GPU_MEMORY &&
        (strcmp(court->gpus->backend, "hip") == 0 || court->gpus->gpus[route->gpu].xcc_count > 0))
        return &table[AMD_MEMORY];
    if (route->kind == XB_PEER && (link->kind == XB_LINK_NVLINK || link->kind == XB_LINK_XGMI))
        return &table[link->kind == XB_LINK_NVLINK ? NVLINK : XGMI];
    return &table[rows[route->kind]];
}

static struct xb_judgement weigh(double rate, double reference, struct shares shares)
{
    struct xb_judgement judgement = {XB_HEALTH_PASS, reference, reference * shares.warn,
                                     reference * shares.fail};

    if (!(reference > 0) || shares.warn == 0 || isnan(rate))
        return (struct xb_judgement){XB_HEALTH_NOT_JUDGED, NAN, NAN, NAN};
    if (rate < judgement.warn_below_gb_per_s)
        judgement.verdict = rate < judgement.fail_below_gb_per_s ? XB_HEALTH_FAIL : XB_HEALTH_WARN;
    return judgement;
}

static struct xb_judgement against_peak(const struct xb_measured_path *route, struct shares shares)
{
    const double ideal_ns = (double)route->transfer->bytes / route->peak;
    const double allowance = ideal_ns / (ideal_ns + START_UP_NS);

    return weigh(route->found.gb_per_s, route->peak,
                 (struct shares){shares.warn * allowance, shares.fail * allowance});
}

/* Over PCIe, what lies between two GPUs decides their rate. */
static int distance(const struct court *court, const struct xb_measured_path *route)
{
    const int *nodes = court->routes->result->machine->gpu_node;
    const char *uplink = court->gpus->gpus[route->gpu].uplink;

    if (xb_link_of(court->routes, route)->kind != XB_LINK_PCIE)
        return 0;
    if (uplink[0] && strcmp(uplink, court->gpus->gpus[route->peer].uplink) == 0)
        return 1;
    return nodes[route->gpu] == nodes[route->peer] ? 2 : 3;
}

static bool are_equals(const struct court *court, const struct xb_measured_path *a,
                       const struct xb_measured_path *b)
{
    if (!xb_same_work(a, b) || a->kind == XB_OTHER_PATH || isnan(b->found.gb_per_s) ||
        (a->peak != b->peak && !(isnan(a->peak) && isnan(b->peak))))
        return false;
    if (a->gpu != XB_NOWHERE &&
        strcmp(court->gpus->gpus[a->gpu].name, court->gpus->gpus[b->gpu].name) != 0)
        return false;
    return a->peer == XB_NOWHERE ||
           (xb_link_of(court->routes, a)->kind == xb_link_of(court->routes, b)->kind &&
            xb_link_of(court->routes, a)->hops == xb_link_of(court->routes, b)->hops &&
            distance(court, a) == distance(court, b));
}

static struct xb_judgement against_equals(const struct court *court,
                                          const struct xb_measured_path *route,
                                          struct shares shares)
{
    size_t count = 0;

    for (const struct xb_measured_path *other = court->routes->items;
         other < court->routes->items + court->routes->count; other++)
        if (other != route && are_equals(court, route, other))
            court->rates[count++] = other->found.gb_per_s;

    double *sorted = count > 0 ? xb_sorted_copy(court->rates, count) : NULL;
    const double median = sorted ? xb_quantile(sorted, count, 0.5) : NAN;

    court->arena->failed |= count > 0 && !sorted;
    free(sorted);
    /* Of two that differ, either may be the odd one. */
    return weigh(route->found.gb_per_s, median,
                 (struct shares){shares.warn, count > 1 ? shares.fail : 0});
}

static struct xb_judgement against_fleet(const struct xb_fleet_median *median,
                                         const struct xb_measured_path *route, struct shares shares)
{
    return weigh(route->found.gb_per_s, median ? median->gb_per_s : NAN,
                 (struct shares){shares.warn, median && median->ranks > 2 ? shares.fail : 0});
}

static double saved_rate(const struct xb_measured_paths *saved,
                         const struct xb_measured_path *route)
{
    for (const struct xb_measured_path *old = saved->items;
         old && old < saved->items + saved->count; old++)
        if (xb_same_work(old, route) && old->gpu == route->gpu && old->peer == route->peer &&
            old->node == route->node)
            return old->found.gb_per_s;
    return NAN;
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

static void conclude(struct xb_health_path *found, xb_health verdict, const char *reason)
{
    if (verdict <= found->verdict)
        return;
    found->verdict = verdict;
    found->reason = reason;
}

static void sum_up(const struct court *court, struct xb_health_path *found)
{
    static const char *const references[XB_BASES] = {
        "its peak", "its siblings' median", "the baseline", "the limit", "the fleet's median"};

    found->reason = "it has no peak, sibling, baseline or limit to be held to";
    for (int basis = 0; basis < XB_BASES; basis++) {
        const struct xb_judgement *judgement = &found->judgements[basis];

        if (judgement->verdict == XB_HEALTH_PASS)
            conclude(found, XB_HEALTH_PASS, NULL);
        else if (judgement->verdict > found->verdict)
            conclude(found, judgement->verdict,
                     xb_arena_printf(
                         court->arena, "%s GB/s is %.0f%% of %s, %s GB/s",
                         xb_real_token(round(found->gb_per_s * 100) / 100).text,
                         floor(100 * found->gb_per_s / judgement->reference_gb_per_s),
                         references[basis],
                         xb_real_token(round(judgement->reference_gb_per_s * 100) / 100).text));
    }
}

bool xb_link_is_degraded(const struct xb_measured_paths *routes,
                         const struct xb_measured_path *route)
{
    return route->gpu != XB_NOWHERE && route->node != XB_NOWHERE &&
           xb_pcie_peak(xb_state_during(routes, route, route->gpu).pcie) <
               xb_host_link_peak(&routes->result->machine->gpus.gpus[route->gpu]);
}

const struct xb_link *xb_usual_link(const struct xb_gpu_set *gpus)
{
    const int pairs = gpus->count * gpus->count;

    for (int p = 0; p < pairs; p++) {
        const struct xb_link *link = &gpus->links[p / gpus->count][p % gpus->count];
        int alike = 0;

        if (!link->peer_access || (link->kind != XB_LINK_NVLINK && link->kind != XB_LINK_XGMI))
            continue;
        for (int q = 0; q < pairs; q++) {
            const struct xb_link *other = &gpus->links[q / gpus->count][q % gpus->count];

            alike += other->peer_access && other->kind == link->kind && other->count == link->count;
        }
        if (alike >= USUAL_SHARE * (pairs - gpus->count))
            return link;
    }
    return NULL;
}

/* Whether it reaches no peer, while another of its model has a link to one. */
static bool is_cut_off(const struct xb_gpu_set *gpus, int gpu)
{
    bool others_are_linked = false;

    for (int p = 0; p < gpus->count * gpus->count; p++) {
        const int from = p / gpus->count;
        const struct xb_link *link = &gpus->links[from][p % gpus->count];

        if (!link->peer_access || link->kind == XB_LINK_SELF)
            continue;
        if (from == gpu)
            return false;
        others_are_linked |= (link->kind == XB_LINK_NVLINK || link->kind == XB_LINK_XGMI) &&
                             strcmp(gpus->gpus[from].name, gpus->gpus[gpu].name) == 0;
    }
    return others_are_linked;
}

/* Many machines are built without it, so only a sign that this one should have it counts. */
static void judge_missing_access(const struct court *court, struct xb_measured_path *route)
{
    const struct xb_fleet_median *median =
        xb_fleet_median_of(&court->references->medians, court->routes, route);
    const uint64_t ranks = (uint64_t)court->routes->result->machine->rank_count;
    struct xb_health_path *found = &route->found;

    if (!isnan(saved_rate(&court->references->saved, route)))
        conclude(found, XB_HEALTH_FAIL, "it lacks the peer access that the baseline had");
    if (median)
        conclude(found, 2 * median->ranks > ranks ? XB_HEALTH_FAIL : XB_HEALTH_WARN,
                 "it lacks the peer access that other ranks with this hardware have");
    if (court->references->limits->peer > 0)
        conclude(found, XB_HEALTH_WARN, "it has a limit, but no peer access");
    if (is_cut_off(court->gpus, route->gpu) || is_cut_off(court->gpus, route->peer))
        conclude(found, XB_HEALTH_WARN, "one of its GPUs reaches no peer, while others like it do");
}

/* What the path's rate does not show, or cannot settle. */
static void judge_circumstances(const struct court *court, struct xb_measured_path *route)
{
    const struct xb_test_result *test = &court->routes->result->tests[route->found.test];
    const struct xb_link *link = route->kind == XB_PEER ? xb_link_of(court->routes, route) : NULL;
    const struct xb_link *usual = court->usual_link;
    struct xb_health_path *found = &route->found;

    if (test->outcome == XB_OUTCOME_SKIPPED)
        found->reason = xb_arena_printf(court->arena, "it was not measured: %s", test->reason);
    if (test->outcome == XB_OUTCOME_FAILED)
        conclude(found, XB_HEALTH_FAIL, test->reason);
    if (link && usual && (!link->peer_access || link->kind != usual->kind))
        conclude(found, XB_HEALTH_FAIL,
                 "it lacks the direct link that nearly all other pairs have");
    else if (link && usual && link->count < usual->count)
        conclude(found, XB_HEALTH_WARN, "it has fewer links than nearly all other pairs");
    if (link && !link->peer_access && link->kind != XB_LINK_SELF)
        judge_missing_access(court, route);
    /* A virtual machine hides the slot, which may be narrower or older than the card by design. */
    if (found->verdict == XB_HEALTH_WARN && !xb_is_crowded(route) &&
        xb_link_is_degraded(court->routes, route) &&
        court->gpus->gpus[route->gpu].upstream.lanes > 0)
        found->verdict = XB_HEALTH_FAIL;
}

/* The limit is for all of a node's cores, so a miss by fewer threads says nothing of its memory. */
static bool misses_for_quota(const struct xb_machine *machine, const struct xb_measured_path *route)
{
    return route->kind == XB_HOST_MEMORY && machine->quota_threads > 0 &&
           machine->quota_threads < machine->nodes[route->transfer->executor.index].core_count &&
           route->found.judgements[XB_BASIS_LIMIT].verdict > XB_HEALTH_PASS;
}

void xb_judge_paths(struct xb_measured_paths *routes, const struct xb_references *references,
                    struct xb_arena *arena)
{
    const struct xb_gpu_set *gpus = &routes->result->machine->gpus;
    const struct court court = {routes,
                                references,
                                gpus,
                                xb_usual_link(gpus),
                                xb_arena_alloc(arena, routes->count, sizeof(double)),
                                arena};

    for (size_t r = 0; court.rates && r < routes->count; r++) {
        struct xb_measured_path *route = &routes->items[r];
        struct xb_health_path *found = &route->found;
        const struct factors *factors = factors_of(&court, route);
        const struct xb_link *link = xb_link_of(routes, route);
        const bool is_real = route->kind != XB_FAR_UPLOAD && !(link && link->kind == XB_LINK_SELF);

        for (int basis = 0; basis < XB_BASES; basis++)
            found->judgements[basis] = weigh(NAN, NAN, factors->of_peak);
        if (is_real) {
            found->judgements[XB_BASIS_PEAK] = against_peak(route, factors->of_peak);
            found->judgements[XB_BASIS_SIBLINGS] =
                against_equals(&court, route, factors->of_equals);
            found->judgements[XB_BASIS_BASELINE] =
                weigh(found->gb_per_s, saved_rate(&references->saved, route), factors->of_equals);
            found->judgements[XB_BASIS_LIMIT] =
                weigh(found->gb_per_s, xb_limit_of(references->limits, route->kind),
                      (struct shares){1, 1});
            found->judgements[XB_BASIS_FLEET] = against_fleet(
                xb_fleet_median_of(&references->medians, routes, route), route, factors->of_equals);
        }

        const bool is_excused = misses_for_quota(routes->result->machine, route);

        if (is_excused)
            found->judgements[XB_BASIS_LIMIT] = weigh(NAN, NAN, factors->of_peak);
        sum_up(&court, found);
        if (is_excused && found->verdict == XB_HEALTH_NOT_JUDGED)
            found->reason = "the cgroup's CPU quota allows too few threads to hold it to the limit";
        if (link && !is_real)
            found->reason = "both its ends are one card";
        judge_circumstances(&court, route);
    }
}
