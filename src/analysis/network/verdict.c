/* From a network's findings to a fleet: a member for each rank, its figures, and one verdict. */
#include <stdlib.h>

#include "analysis/fleet/fleet.h"
#include "analysis/health/summary.h"
#include "analysis/health/verdict.h"
#include "analysis/network/findings.h"
#include "analysis/network/network.h"

struct conclusion {
    struct xb_network_review review;
    struct xb_result *result;
    struct xb_fleet_member *members;
    int *first_ranks;
};

static const char *why_cut_short(const struct xb_result *result)
{
    if (result->health->inputs.ended_early)
        return result->health->inputs.ended_early;
    return result->out_of_time ? "the time limit ended the check early" : NULL;
}

/* ---- The members ---- */

static void describe_paths(struct conclusion *all)
{
    static const char *const names[XB_ROUND_TRIPS] = {"sending", "receiving", "sending from a GPU",
                                                      "receiving into a GPU"};
    const struct xb_network_standing *standing = &all->review.standing;
    struct xb_arena *arena = all->review.arena;
    const size_t count = standing->rail_count * XB_ROUND_TRIPS;
    struct xb_fleet_path *paths = xb_arena_alloc(arena, count, sizeof *paths);

    for (size_t p = 0; paths && p < count; p++) {
        const struct xb_rail_standing *rail = &standing->rails[p / XB_ROUND_TRIPS];
        const struct xb_network_port *port =
            &standing->network->ports[rail->count ? *rail->ports : 0];
        const size_t aspect = p % XB_ROUND_TRIPS;

        paths[p] = (struct xb_fleet_path){
            .hardware = all->members[port->host].hardware,
            .name = xb_arena_printf(arena, "%s %s", xb_port_name(port), names[aspect]),
            .kind = xb_path_kind_names[XB_OTHER_PATH],
            .work = standing->network->by_rdma ? "rdma" : "mpi",
            .gpu = XB_NOWHERE,
            .peer = XB_NOWHERE,
            .node = XB_NOWHERE,
            .peak_gb_per_s = rail->port_gb_per_s > 0 ? rail->port_gb_per_s : NAN,
            .warn_fraction = standing->rules->warn_fraction,
            .fail_fraction = standing->rules->fail_fraction,
            .members = rail->count,
            .median_gb_per_s = rail->reference[aspect],
            .scatter = NAN,
            .warn_below_gb_per_s = rail->warn_below[aspect],
            .fail_below_gb_per_s = rail->fail_below[aspect]};
    }
    all->result->health->fleet_paths = paths;
    all->result->health->fleet_path_count = paths ? count : 0;
}

static enum xb_figure_state state_of(const struct xb_network_standing *standing, uint32_t port,
                                     enum xb_aspect aspect)
{
    if (standing->ports[port].grades[aspect] == XB_GRADE_SLOW)
        return (enum xb_figure_state)xb_severity_of(standing, port, aspect);
    /* A figure that may be its partner's fault must be compared with nothing. */
    return standing->ports[port].grades[aspect] == XB_GRADE_GOOD ? XB_FIGURE_PASS : XB_FIGURE_BUSY;
}

/* Why a port that has no finding cannot pass; or NULL. */
static const char *why_unproven(struct conclusion *all, uint32_t port)
{
    const struct xb_network_standing *standing = &all->review.standing;
    const struct xb_network_port *own = &standing->network->ports[port];
    const char *name = own->nic ? own->nic : "it";

    if (own->rail == XB_NO_RAIL)
        return own->state == XB_PORT_ACTIVE && own->nic && standing->network->by_rdma
                   ? xb_arena_printf(all->review.arena, "%s has no partner on another host", name)
                   : NULL;

    const struct xb_rail_standing *rail = xb_rail_of(standing, port);

    if (rail->reference[XB_SENDING] == 0 || xb_rail_against_port(standing, rail) >= XB_HEALTH_WARN)
        return xb_arena_printf(all->review.arena, "%s is no faster than its equals, which are slow",
                               name);
    if (xb_has_grade(standing, port, XB_GRADE_SUSPECT) ||
        xb_has_grade(standing, port, XB_GRADE_UNCLEAR))
        return xb_arena_printf(all->review.arena,
                               "%s was not seen to be fast, and was not proved to be at fault",
                               name);
    if (xb_is_too_brief(standing, rail))
        return "the size is too small to fill the links, so it could hide a slow one";
    if (rail->count == 2 && rail->port_gb_per_s == 0)
        return "two hosts without a port's rate have no reference; give port_gbps, or a third host";
    return NULL;
}

/* Gives the first rank of a host the figures of its ports, which follow each other. */
static void add_figures(struct conclusion *all, uint32_t first, uint32_t end)
{
    const struct xb_network_standing *standing = &all->review.standing;
    const struct xb_network_port *ports = standing->network->ports;
    struct xb_fleet_member *member = &all->members[ports[first].host];
    struct xb_arena *arena = all->review.arena;
    const size_t most = (size_t)(end - first) * XB_ROUND_TRIPS;

    member->path_indices = xb_arena_alloc(arena, most, sizeof *member->path_indices);
    member->gb_per_s = xb_arena_alloc(arena, most, sizeof *member->gb_per_s);
    member->states = xb_arena_alloc(arena, most, sizeof *member->states);
    member->figure_count = member->passed = 0;
    for (uint32_t port = first; port < end && !arena->failed; port++) {
        for (enum xb_aspect aspect = 0; aspect < XB_ROUND_TRIPS; aspect++) {
            const size_t f = member->figure_count;

            if (standing->ports[port].grades[aspect] == XB_GRADE_NONE)
                continue;
            member->path_indices[f] = (uint32_t)ports[port].rail * XB_ROUND_TRIPS + aspect;
            member->gb_per_s[f] = standing->ports[port].best[aspect];
            member->states[f] = state_of(standing, port, aspect);
            member->passed += member->states[f] == XB_FIGURE_PASS;
            member->figure_count++;
        }
        if (!member->reason)
            member->reason = why_unproven(all, port);
    }
    member->paths = member->figure_count;
    if (standing->network->is_unverified)
        member->unverified = member->paths;
}

static void describe_members(struct conclusion *all)
{
    const struct xb_result *result = all->result;
    const struct xb_network *network = all->review.network;
    const char *obstacle = network->unmeasurable ? network->unmeasurable : why_cut_short(result);

    for (int rank = 0; rank < result->machine->rank_count; rank++)
        all->members[rank] =
            (struct xb_fleet_member){.host = result->machine->ranks[rank].host,
                                     .hardware = result->machine->ranks[rank].hardware,
                                     .launcher_rank = rank,
                                     .started_utc = result->started_utc,
                                     .preset = result->preset,
                                     .simulated = xb_result_is_simulated(result),
                                     .was_hindered = obstacle != NULL,
                                     .reason = obstacle};
    for (uint32_t first = 0, end = 0; first < network->port_count; first = end) {
        while (end < network->port_count && network->ports[end].host == network->ports[first].host)
            end++;
        add_figures(all, first, end);
    }
    for (int rank = 0; rank < result->machine->rank_count; rank++) {
        struct xb_fleet_member *member = &all->members[rank];

        if (all->first_ranks[rank] != rank)
            member->reason = all->members[all->first_ranks[rank]].reason;
        else if (!member->reason && member->paths == 0)
            member->reason = "it has no RDMA NIC that another host can reach";
        member->verdict = member->reason ? XB_HEALTH_NOT_JUDGED : XB_HEALTH_PASS;
    }
}

/* ---- The findings ---- */

static void review_lost_ranks(struct xb_network_review *review)
{
    const struct xb_network *network = review->network;
    struct xb_finding finding = xb_absence(review->machine, review->arena);

    for (size_t l = 0; l < network->lost_rank_count && network->lost_rank_count <= XB_MOST_ABSENT;
         l++) {
        finding.rank = network->lost_ranks[l];
        xb_add_network_finding(review, finding);
    }
}

/* As in a healthcheck, only a failure outweighs what kept the run from its end. */
static void charge(struct conclusion *all, struct xb_finding *finding)
{
    struct xb_arena *arena = all->review.arena;
    struct xb_fleet_member *member = &all->members[finding->rank];

    finding->part = xb_arena_printf(arena, "%s: %s", xb_member_name(member, arena), finding->part);
    if (finding->verdict == XB_HEALTH_FAIL || !member->was_hindered) {
        member->verdict = XB_GREATER(member->verdict, finding->verdict);
        member->reason = NULL;
    }
}

static void list_findings(struct conclusion *all)
{
    struct xb_network_review *review = &all->review;
    struct xb_health_report *health = all->result->health;

    health->findings = xb_arena_alloc(review->arena, review->count, sizeof *health->findings);
    for (int verdict = XB_HEALTH_FAIL; health->findings && verdict >= 0; verdict--) {
        for (size_t f = 0; f < review->count; f++) {
            if ((int)review->findings[f].verdict != verdict)
                continue;
            if (review->findings[f].rank != XB_NO_MEMBER)
                charge(all, &review->findings[f]);
            health->findings[health->finding_count++] = review->findings[f];
        }
    }
}

/* ---- The verdict ---- */

static void combine_verdicts(struct conclusion *all)
{
    struct xb_health_report *health = all->result->health;
    const xb_health gravest =
        health->finding_count > 0 ? health->findings->verdict : XB_HEALTH_PASS;
    bool has_pass = false;

    for (struct xb_fleet_member *member = all->members;
         member < all->members + health->member_count; member++) {
        const struct xb_fleet_member *first =
            &all->members[all->first_ranks[member - all->members]];

        /* The ranks of a host share its network, and so its verdict. */
        if (first->verdict >= XB_HEALTH_WARN && first->verdict > member->verdict) {
            member->verdict = first->verdict;
            member->reason = "see the first rank of its host";
        }
        member->own_verdict = member->verdict;
        has_pass |= member->verdict == XB_HEALTH_PASS;
        if (!health->incomplete && member->verdict == XB_HEALTH_NOT_JUDGED)
            health->incomplete = member->reason;
    }
    health->verdict = gravest;
    if (gravest == XB_HEALTH_FAIL || !health->incomplete)
        return;
    /* A host that was not judged must not fail the run, as a warning would under `fail_on`. */
    if (why_cut_short(all->result) ||
        (gravest == XB_HEALTH_PASS &&
         (!has_pass || xb_mildest_failure(all->result) == XB_HEALTH_WARN))) {
        health->verdict = XB_HEALTH_NOT_JUDGED;
        health->unjudged = health->incomplete;
    } else {
        health->verdict = XB_HEALTH_WARN;
    }
}

static void conclude(struct conclusion *all)
{
    struct xb_network_review *review = &all->review;

    /* Ranks that share a host name were hosts of their own if each has ports. */
    for (size_t p = 0; p < review->network->port_count; p++)
        all->first_ranks[review->network->ports[p].host] = review->network->ports[p].host;
    describe_members(all);
    describe_paths(all);
    review_lost_ranks(review);
    xb_review_fabric(review);
    xb_review_hosts(review);
    xb_review_all_reduce(review);
    list_findings(all);
    all->result->health->members = all->members;
    all->result->health->member_count = (size_t)all->result->machine->rank_count;
    combine_verdicts(all);
}

void xb_judge_network(struct xb_result *result)
{
    struct xb_health_report *health = result->health;
    const size_t ranks = (size_t)result->machine->rank_count;
    struct conclusion all = {.review = {health->network, result->machine, .arena = &result->arena},
                             .result = result,
                             .members = xb_arena_alloc(&result->arena, ranks, sizeof *all.members)};

    *health = (struct xb_health_report){.network = health->network, .inputs = health->inputs};
    all.first_ranks = xb_first_ranks(result->machine, &all.review.scratch);
    all.review.standing = xb_network_standing_of(health->network, &all.review.scratch);
    if (ranks > 0 && all.members && !all.review.scratch.failed)
        conclude(&all);
    if (ranks == 0)
        health->unjudged = xb_or_empty(health->network->unmeasurable);
    result->arena.failed |= all.review.scratch.failed;
    free(all.review.findings);
    xb_arena_free(&all.review.scratch);
    if (!result->arena.failed)
        xb_set_outcome(result);
}
