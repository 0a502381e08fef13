/* What a good port of a rail reaches, and how far below that a port is slow. */
#include "analysis/network/standing.h"

/*
 * Azure accepts a 400 Gb/s port at 0.95 of its rate, and RoCE's headers leave 0.92 at an MTU of
 * 1024. Half the lanes, of the port or of its slot, give at most 0.5. MPI may need the CPUs for
 * every byte, so its figures scatter more.
 */
static const struct xb_network_rules rdma_rules = {0.85, 0.60, 0.80, 0.55, 0.70, 5, 2, 3};
static const struct xb_network_rules mpi_rules = {0.70, 0.58, 0.70, 0.55, 0.60, 500, 3, 8};

/* A port is held to its rate only if its equals clear that bar by this much. */
static const double PORT_MARGIN = 1.05;

/* By MPI, figures that repeat worse than the first lower the thresholds, as far as the second. */
static const double STEADY_FRACTION = 0.85;
static const double LEAST_LENIENCY = 0.6;
/* A link at a third of its equals' rate must fail, whatever the noise. */
static const double LEAST_FAIL_LENIENCY = 0.7;

/* A transfer's time includes a round trip, which must be a small part of it. */
enum { LEAST_ROUND_TRIPS = 10 };

enum { LATENCY_WARN_FACTOR = 3, LATENCY_FAIL_FACTOR = 10 };

const struct xb_network_rules *xb_rules_of(const struct xb_network *network)
{
    return network->by_rdma ? &rdma_rules : &mpi_rules;
}

/* It is one of the values, so that it is a good port's even if most are slow. NaN without any. */
static double upper_quartile(double *values, size_t count)
{
    xb_sort_samples(values, count);
    return count > 0 ? values[count - 1 - (count - 1) / 4] : NAN;
}

/* Retests have the hosts to themselves, and may be faster for that, so they set no standard. */
static double surveyed(const struct xb_port_standing *own, uint32_t port, enum xb_aspect aspect)
{
    double best = NAN;

    for (size_t m = 0; m < own->meeting_count; m++)
        if (own->meetings[m]->kind == XB_MEETING_SURVEY)
            best = fmax(best, xb_figure_in(own->meetings[m], port, aspect));
    return best;
}

/* Both directions have one reference. */
static double reference_of(const struct xb_network_standing *standing,
                           const struct xb_rail_standing *rail, enum xb_aspect aspect,
                           double *values)
{
    const struct xb_network_rules *rules = standing->rules;
    const enum xb_aspect both[] = {aspect, xb_partner_aspect(aspect)};
    double top = NAN;
    size_t count = 0;

    for (const uint32_t *port = rail->ports; port < rail->ports + rail->count; port++) {
        for (size_t a = 0; a < XB_COUNT(both); a++) {
            values[count] = surveyed(&standing->ports[*port], *port, both[a]);
            count += isnan(values[count]) ? 0 : 1;
            top = fmax(top, standing->ports[*port].best[both[a]]);
        }
    }

    const double usual = upper_quartile(values, count);
    const double owed =
        aspect == XB_ROUND_TRIPS ? 0 : rules->port_warn_fraction * rail->port_gb_per_s;

    /* If most ports fall short of a rate that some reach, those few are the standard. */
    return !(usual > 0) || (usual < owed && top >= owed && usual < rules->warn_fraction * top)
               ? top
               : usual;
}

/* The best that a port sent to one partner in a survey, or NaN. */
static double surveyed_with(const struct xb_port_standing *own, uint32_t port, uint32_t partner)
{
    double best = NAN;

    for (size_t m = 0; m < own->meeting_count; m++)
        if (own->meetings[m]->kind == XB_MEETING_SURVEY &&
            xb_partner_in(own->meetings[m], port) == partner)
            best = fmax(best, xb_figure_in(own->meetings[m], port, XB_SENDING));
    return best;
}

/*
 * How nearly a port's sending repeated at worst. A survey's figure counts as noise only as far as
 * the pair did better the other way, and both ports with others, since no fault looks like that. A
 * later figure counts as far as the same pair did better in a survey.
 */
static double repeatability_of(const struct xb_network_standing *standing, uint32_t port)
{
    const struct xb_port_standing *own = &standing->ports[port];
    double least = 1;

    for (size_t m = 0; m < own->meeting_count; m++) {
        const struct xb_meeting *meeting = own->meetings[m];
        const uint32_t partner = xb_partner_in(meeting, port);
        const double elsewhere = fmin(surveyed(own, port, XB_SENDING),
                                      surveyed(&standing->ports[partner], partner, XB_RECEIVING));
        const double shown = meeting->kind == XB_MEETING_SURVEY
                                 ? fmin(elsewhere, xb_figure_in(meeting, port, XB_RECEIVING))
                                 : surveyed_with(own, port, partner);

        if (!meeting->error)
            least = fmin(least, xb_figure_in(meeting, port, XB_SENDING) / shown);
    }
    return least;
}

static double leniency_of(const struct xb_network_standing *standing,
                          const struct xb_rail_standing *rail, double *values)
{
    if (standing->network->by_rdma || rail->count == 0)
        return 1;
    for (size_t p = 0; p < rail->count; p++)
        values[p] = repeatability_of(standing, rail->ports[p]);
    xb_sort_samples(values, rail->count);
    return fmax(fmin(xb_quantile(values, rail->count, 0.5) / STEADY_FRACTION, 1), LEAST_LENIENCY);
}

void xb_set_rail_thresholds(const struct xb_network_standing *standing,
                            struct xb_rail_standing *rail, double *values)
{
    const struct xb_network_rules *rules = standing->rules;

    for (size_t p = 0; p < rail->count; p++)
        values[p] = standing->network->ports[rail->ports[p]].gb_per_s;
    rail->port_gb_per_s = standing->network->expected_gb_per_s > 0
                              ? standing->network->expected_gb_per_s
                              : fmax(upper_quartile(values, rail->count), 0);

    const double owed = rules->port_warn_fraction * rail->port_gb_per_s;

    rail->leniency = leniency_of(standing, rail, values);
    for (enum xb_aspect aspect = 0; aspect < XB_ROUND_TRIPS; aspect++) {
        const double reference = reference_of(standing, rail, aspect, values);

        rail->reference[aspect] = reference;
        rail->warn_below[aspect] = rail->leniency * rules->warn_fraction * reference;
        rail->fail_below[aspect] =
            fmax(rail->leniency, LEAST_FAIL_LENIENCY) * rules->fail_fraction * reference;
        if (reference >= PORT_MARGIN * owed)
            rail->warn_below[aspect] = fmax(rail->warn_below[aspect], owed);
    }
    rail->reference[XB_ROUND_TRIPS] = reference_of(standing, rail, XB_ROUND_TRIPS, values);

    const double usual_us = 1 / rail->reference[XB_ROUND_TRIPS];

    rail->warn_below[XB_ROUND_TRIPS] = 1 / (LATENCY_WARN_FACTOR * usual_us + rules->slack_us);
    rail->fail_below[XB_ROUND_TRIPS] =
        1 / (LATENCY_FAIL_FACTOR * usual_us + LATENCY_WARN_FACTOR * rules->slack_us);
}

bool xb_is_too_brief(const struct xb_network_standing *standing,
                     const struct xb_rail_standing *rail)
{
    const double ns = (double)standing->network->most_bytes /
                      fmax(rail->port_gb_per_s, rail->reference[XB_SENDING]);

    return rail->reference[XB_ROUND_TRIPS] > 0 &&
           ns / 1000 * rail->reference[XB_ROUND_TRIPS] < LEAST_ROUND_TRIPS;
}

xb_health xb_rail_against_port(const struct xb_network_standing *standing,
                               const struct xb_rail_standing *rail)
{
    const double reached = fmax(rail->reference[XB_SENDING], rail->reference[XB_GPU_SENDING]);

    if (rail->port_gb_per_s == 0 || isnan(reached) || xb_is_too_brief(standing, rail))
        return XB_HEALTH_NOT_JUDGED;
    if (reached < standing->rules->port_fail_fraction * rail->port_gb_per_s)
        return XB_HEALTH_FAIL;
    return reached < standing->rules->port_warn_fraction * rail->port_gb_per_s ? XB_HEALTH_WARN
                                                                               : XB_HEALTH_PASS;
}
