/* The findings that are on no one host: whole rails, the ways between hosts, and the load. */
#include "analysis/network/findings.h"

/* A round trip by RDMA takes 2 to 10 us within a data centre. */
static const double LONGEST_RDMA_ROUND_TRIP_US = 50;

static const char *rail_name(struct xb_network_review *review, const struct xb_rail_standing *rail)
{
    const char *nic = review->network->ports[rail->ports[0]].nic;

    return nic ? XB_WORDS(review, "rail %s", nic) : "the network";
}

static const char *first_error(const struct xb_network_review *review,
                               const struct xb_rail_standing *rail)
{
    for (size_t p = 0; p < rail->count; p++) {
        const struct xb_port_standing *port = &review->standing.ports[rail->ports[p]];

        for (size_t m = 0; m < port->meeting_count; m++)
            if (port->meetings[m]->error)
                return port->meetings[m]->error;
    }
    return "";
}

/* ---- Whole rails ---- */

typedef void rail_check(struct xb_network_review *review, const struct xb_rail_standing *rail,
                        struct xb_network_draft *draft);

static void check_for_life(struct xb_network_review *review, const struct xb_rail_standing *rail,
                           struct xb_network_draft *draft)
{
    if (rail->reference[XB_SENDING] != 0)
        return;
    xb_draft_add(draft, XB_HEALTH_FAIL, rail_name(review, rail), "");
    xb_draft_observe(review, draft, "%s: %s", rail_name(review, rail), first_error(review, rail));
}

/* With two hosts, that every host is slow says no more than that one of them is. */
static void check_against_port(struct xb_network_review *review,
                               const struct xb_rail_standing *rail, struct xb_network_draft *draft)
{
    const xb_health verdict = xb_rail_against_port(&review->standing, rail);
    const double reached = fmax(rail->reference[XB_SENDING], rail->reference[XB_GPU_SENDING]);

    if (verdict < XB_HEALTH_WARN || reached == 0 ||
        (rail->count == 2) != (draft->cause == XB_CAUSE_TWO_ENDS))
        return;

    const char *name = rail->count > 2
                           ? rail_name(review, rail)
                           : XB_WORDS(review, "%s and %s", xb_port_title(review, rail->ports[0]),
                                      xb_port_title(review, rail->ports[1]));

    xb_draft_add(draft, verdict, name,
                 XB_WORDS(review, ", %.3g of %.3g GB/s", reached, rail->port_gb_per_s));
    xb_draft_observe(review, draft, "%s: %.3g GB/s is %.0f%% of a port rate of %g Gb/s", name,
                     reached, floor(100 * reached / rail->port_gb_per_s), 8 * rail->port_gb_per_s);
}

static void check_latency(struct xb_network_review *review, const struct xb_rail_standing *rail,
                          struct xb_network_draft *draft)
{
    const double us = 1 / rail->reference[XB_ROUND_TRIPS];

    if (!review->network->by_rdma || !isfinite(us) || us <= LONGEST_RDMA_ROUND_TRIP_US)
        return;
    xb_draft_add(draft, XB_HEALTH_WARN, rail_name(review, rail), XB_WORDS(review, ", %.0f us", us));
    xb_draft_observe(review, draft, "%s: a round trip takes %.0f us, and RDMA needs under %.0f",
                     rail_name(review, rail), us, LONGEST_RDMA_ROUND_TRIP_US);
}

/* MPI may stage a GPU's data through the host, and so be slower with it by design. */
static void check_gpu_paths(struct xb_network_review *review, const struct xb_rail_standing *rail,
                            struct xb_network_draft *draft)
{
    const struct xb_network_rules *rules = review->standing.rules;
    const double by_host = rail->reference[XB_SENDING];
    const double by_gpu = rail->reference[XB_GPU_SENDING];
    const char *name = rail_name(review, rail);

    if (by_host > 0 && by_gpu == 0) {
        xb_draft_add(draft, XB_HEALTH_WARN, name, ": transfers fail");
        xb_draft_observe(review, draft, "%s: %s", name, first_error(review, rail));
    } else if (review->network->by_rdma && by_gpu < rules->port_warn_fraction * by_host) {
        xb_draft_add(draft,
                     by_gpu < rules->port_fail_fraction * by_host ? XB_HEALTH_FAIL : XB_HEALTH_WARN,
                     name, XB_WORDS(review, ", %.3g of %.3g GB/s", by_gpu, by_host));
        xb_draft_observe(review, draft, "%s: %.3g GB/s from GPU memory, and %.3g from host memory",
                         name, by_gpu, by_host);
    }
}

static void check_load(struct xb_network_review *review, const struct xb_rail_standing *rail,
                       struct xb_network_draft *draft)
{
    const struct xb_port_standing *ports = review->standing.ports;
    uint32_t slowest = rail->ports[0];

    /* A run that ended early may not have repeated the load, and once is no proof. */
    if (!xb_is_slow_under_load(&review->standing, rail) ||
        rail->rounds[XB_MEETING_LOAD] < review->standing.rules->loads)
        return;
    for (size_t p = 1; p < rail->count; p++)
        if (ports[rail->ports[p]].loaded < ports[slowest].loaded || isnan(ports[slowest].loaded))
            slowest = rail->ports[p];
    xb_draft_add(draft, XB_HEALTH_WARN, rail_name(review, rail),
                 XB_WORDS(review, ", %.0f%% of the rate alone", floor(100 * rail->loaded)));
    xb_draft_observe(review, draft,
                     "%s: across a bisection, hosts send at %.0f%% of their rate alone, and %s at "
                     "%.0f%%",
                     rail_name(review, rail), floor(100 * rail->loaded),
                     xb_port_title(review, slowest), floor(100 * ports[slowest].loaded));
}

/* ---- Pairs ---- */

static const char *way_name(struct xb_network_review *review, uint32_t from, uint32_t to)
{
    return XB_WORDS(review, "%s to %s", xb_port_title(review, from), xb_port_title(review, to));
}

static bool is_first_meeting(const struct xb_port_standing *own, uint32_t port, size_t meeting)
{
    for (size_t m = 0; m < meeting; m++)
        if (xb_partner_in(own->meetings[m], port) == xb_partner_in(own->meetings[meeting], port))
            return false;
    return true;
}

/* Ports that stay slow, but that no good partner could be found for. */
static void check_unclear_ports(struct xb_network_review *review,
                                const struct xb_rail_standing *rail, struct xb_network_draft *draft)
{
    static const enum xb_aspect aspects[] = {XB_SENDING, XB_GPU_SENDING};

    if (rail->count == 2 && xb_rail_against_port(&review->standing, rail) >= XB_HEALTH_WARN) {
        check_against_port(review, rail, draft);
        return;
    }
    for (const uint32_t *port = rail->ports; port < rail->ports + rail->count; port++) {
        const struct xb_port_standing *own = &review->standing.ports[*port];

        for (size_t a = 0; a < XB_COUNT(aspects); a++) {
            const enum xb_aspect aspect = aspects[a];

            if (own->grades[aspect] != XB_GRADE_UNCLEAR)
                continue;

            const char *name = way_name(
                review, *port, xb_partner_in(own->meetings[own->meeting_count - 1], *port));

            xb_draft_add(draft, xb_severity_of(&review->standing, *port, aspect), name,
                         XB_WORDS(review, ", %.3g of %.3g GB/s", own->best[aspect],
                                  rail->reference[aspect]));
            xb_draft_observe(review, draft, "%s: %.3g GB/s from %s memory, and %.3g the other way",
                             name, own->best[aspect], aspect == XB_SENDING ? "host" : "GPU",
                             own->best[xb_partner_aspect(aspect)]);
            break;
        }
    }
}

static void check_ways(struct xb_network_review *review, const struct xb_rail_standing *rail,
                       struct xb_network_draft *draft)
{
    for (const uint32_t *port = rail->ports; port < rail->ports + rail->count; port++) {
        const struct xb_port_standing *own = &review->standing.ports[*port];

        for (size_t m = 0; m < own->meeting_count; m++) {
            const uint32_t partner = xb_partner_in(own->meetings[m], *port);
            const struct xb_way way = xb_way_between(&review->standing, *port, partner);

            if (way.grade != XB_GRADE_SLOW || way.gb_per_s == 0 || !is_first_meeting(own, *port, m))
                continue;
            xb_draft_add(
                draft, XB_HEALTH_WARN, way_name(review, *port, partner),
                XB_WORDS(review, ", %.3g of %.3g GB/s", way.gb_per_s, rail->reference[XB_SENDING]));
            xb_draft_observe(review, draft, "%s: %.3g GB/s at best, where other pairs reach %.3g",
                             way_name(review, *port, partner), way.gb_per_s,
                             rail->reference[XB_SENDING]);
        }
    }
}

/* ---- Failures that nothing else explains ---- */

static bool is_explained(const struct xb_network_review *review, const struct xb_meeting *meeting)
{
    const struct xb_network_standing *standing = &review->standing;
    const struct xb_rail_standing *rail = xb_rail_of(standing, meeting->ports[0]);
    bool is_known = rail->reference[XB_SENDING] == 0 ||
                    (rail->reference[XB_GPU_SENDING] == 0 && meeting->host_gb_per_s[0] > 0 &&
                     meeting->host_gb_per_s[1] > 0);

    if (meeting->has_wrong_data)
        return xb_corrupts_data(standing, meeting->ports[0]) ||
               xb_corrupts_data(standing, meeting->ports[1]);
    for (int side = 0; side < 2; side++)
        is_known |= xb_has_grade(standing, meeting->ports[side], XB_GRADE_SLOW) ||
                    review->network->ports[meeting->ports[side]].state == XB_PORT_WENT_DOWN;
    return is_known;
}

/* A later success clears a slow figure, but never an error or wrong data. */
static void check_failures(struct xb_network_review *review, enum xb_cause cause)
{
    const struct xb_network *network = review->network;
    const bool is_wrong = cause == XB_CAUSE_NETWORK_WRONG_DATA;
    struct xb_network_draft draft = {.cause = cause};

    for (const struct xb_meeting *meeting = network->meetings;
         meeting < network->meetings + network->meeting_count; meeting++) {
        if (!meeting->error || meeting->has_wrong_data != is_wrong || is_explained(review, meeting))
            continue;

        const char *name = XB_WORDS(review, "%s and %s", xb_port_title(review, meeting->ports[0]),
                                    xb_port_title(review, meeting->ports[1]));

        xb_draft_add(&draft, is_wrong ? XB_HEALTH_FAIL : XB_HEALTH_WARN, name, "");
        xb_draft_observe(review, &draft, "%s, in round %u: %s", name, meeting->round,
                         meeting->error);
    }
    xb_draft_finish(review, &draft, XB_NO_MEMBER, "pairs");
}

void xb_review_fabric(struct xb_network_review *review)
{
    static const struct {
        enum xb_cause cause;
        rail_check *check;
        const char *plural;
    } checks[] = {{XB_CAUSE_RAIL_DEAD, check_for_life, "rails"},
                  {XB_CAUSE_RAIL_SLOW, check_against_port, "rails"},
                  {XB_CAUSE_TWO_ENDS, check_unclear_ports, "links"},
                  {XB_CAUSE_ALL_GPU_NIC_PATHS, check_gpu_paths, "rails"},
                  {XB_CAUSE_RAIL_LATENCY, check_latency, "rails"},
                  {XB_CAUSE_UNDER_LOAD, check_load, "rails"},
                  {XB_CAUSE_NETWORK_PATH, check_ways, "paths"}};

    check_failures(review, XB_CAUSE_NETWORK_WRONG_DATA);
    for (size_t c = 0; c < XB_COUNT(checks); c++) {
        struct xb_network_draft draft = {.cause = checks[c].cause};

        for (size_t r = 0; r < review->standing.rail_count; r++)
            if (review->standing.rails[r].count > 1)
                checks[c].check(review, &review->standing.rails[r], &draft);
        xb_draft_finish(review, &draft, XB_NO_MEMBER, checks[c].plural);
    }
    check_failures(review, XB_CAUSE_TRANSFER_FAILED);
}
