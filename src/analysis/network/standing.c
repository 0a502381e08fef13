#include "analysis/network/standing.h"

/*
 * Azure accepts a 400 Gb/s port at 0.95 of its rate, and RoCE's headers leave 0.92 at an MTU of
 * 1024. Half the lanes, of the port or of its slot, give at most 0.5. MPI may need the CPUs for
 * every byte, so its figures scatter more.
 */
static const struct xb_network_rules rdma_rules = {0.85, 0.60, 0.80, 0.55, 0.70, 5, 2};
static const struct xb_network_rules mpi_rules = {0.70, 0.58, 0.70, 0.55, 0.60, 500, 3};

/* A port is held to its rate only if its equals clear that bar by this much. */
static const double PORT_MARGIN = 1.05;
/* Routes that collide halve a pair's rate on a sound fabric, so one port must fall further. */
static const double LOADED_PORT_FRACTION = 0.3;

/* By MPI, figures that repeat worse than the first lower the thresholds, as far as the second. */
static const double STEADY_FRACTION = 0.85;
static const double LEAST_LENIENCY = 0.6;

/* A transfer's time includes a round trip, which must be a small part of it. */
enum { LEAST_ROUND_TRIPS = 10 };

enum { LATENCY_WARN_FACTOR = 3, LATENCY_FAIL_FACTOR = 10 };

const struct xb_network_rules *xb_rules_of(const struct xb_network *network)
{
    return network->by_rdma ? &rdma_rules : &mpi_rules;
}

double xb_figure_in(const struct xb_meeting *meeting, uint32_t port, enum xb_aspect aspect)
{
    const double *figures =
        aspect < XB_GPU_SENDING ? meeting->host_gb_per_s : meeting->gpu_gb_per_s;

    if (aspect == XB_ROUND_TRIPS)
        return meeting->round_trip_us > 0 ? 1 / meeting->round_trip_us : meeting->round_trip_us;
    return figures[(meeting->ports[1] == port) ^ (aspect & 1)];
}

bool xb_has_grade(const struct xb_network_standing *standing, uint32_t port, enum xb_grade grade)
{
    for (int aspect = 0; aspect < XB_ASPECTS; aspect++)
        if (standing->ports[port].grades[aspect] == grade)
            return true;
    return false;
}

/* ---- Listing each rail's ports, and each port's meetings ---- */

static void list_ports(struct xb_network_standing *standing, struct xb_arena *arena)
{
    const struct xb_network *network = standing->network;

    for (size_t p = 0; p < network->port_count; p++)
        if (network->ports[p].rail != XB_NO_RAIL)
            standing->rails[network->ports[p].rail].count++;
    for (size_t r = 0; r < standing->rail_count; r++) {
        standing->rails[r].ports =
            xb_arena_alloc(arena, standing->rails[r].count, sizeof(uint32_t));
        standing->rails[r].count = 0;
    }
    for (uint32_t p = 0; p < network->port_count && !arena->failed; p++) {
        if (network->ports[p].rail == XB_NO_RAIL)
            continue;

        struct xb_rail_standing *rail = &standing->rails[network->ports[p].rail];

        rail->ports[rail->count++] = p;
        rail->gpu_count += network->ports[p].gpu >= 0;
    }
}

static void list_meetings(struct xb_network_standing *standing, struct xb_arena *arena)
{
    const struct xb_network *network = standing->network;
    const struct xb_meeting *end = network->meetings + network->meeting_count;

    for (const struct xb_meeting *meeting = network->meetings; meeting < end; meeting++)
        for (int side = 0; side < 2; side++)
            standing->ports[meeting->ports[side]].meeting_count++;
    for (struct xb_port_standing *port = standing->ports;
         port < standing->ports + network->port_count; port++) {
        port->meetings =
            (const struct xb_meeting **)xb_arena_alloc(arena, port->meeting_count, sizeof(void *));
        port->meeting_count = 0;
        port->loaded = NAN;
        for (int aspect = 0; aspect < XB_ASPECTS; aspect++)
            port->best[aspect] = NAN;
    }
    for (const struct xb_meeting *meeting = network->meetings; meeting < end && !arena->failed;
         meeting++) {
        for (int side = 0; side < 2 && meeting->kind != XB_MEETING_LOAD; side++) {
            struct xb_port_standing *port = &standing->ports[meeting->ports[side]];

            port->meetings[port->meeting_count++] = meeting;
            for (int aspect = 0; aspect < XB_ASPECTS; aspect++)
                port->best[aspect] =
                    fmax(port->best[aspect], xb_figure_in(meeting, meeting->ports[side], aspect));
        }
    }
}

static void count_rounds(struct xb_network_standing *standing, struct xb_arena *arena)
{
    const struct xb_network *network = standing->network;
    /* The last round that was counted, for each rail and then for them all. */
    uint32_t(*last)[XB_MEETING_LOAD + 1] =
        xb_arena_alloc(arena, standing->rail_count + 1, sizeof *last);

    for (size_t m = 0; last && m < network->meeting_count; m++) {
        const struct xb_meeting *meeting = &network->meetings[m];
        const int rail = network->ports[meeting->ports[0]].rail;

        standing->rails[rail].rounds[meeting->kind] += last[rail][meeting->kind] != meeting->round;
        standing->rounds[meeting->kind] +=
            last[standing->rail_count][meeting->kind] != meeting->round;
        last[rail][meeting->kind] = last[standing->rail_count][meeting->kind] = meeting->round;
    }
}

/* ---- What a good port reaches ---- */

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

/* `values` has room for two figures of each port. Both directions have one reference. */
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

/*
 * How nearly a port's sending repeated in its worst survey. A figure counts as noise only as far as
 * the pair did better the other way, and both ports with others, since no fault looks like that.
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

        if (meeting->kind == XB_MEETING_SURVEY && !meeting->error)
            least = fmin(least, xb_figure_in(meeting, port, XB_SENDING) /
                                    fmin(elsewhere, xb_figure_in(meeting, port, XB_RECEIVING)));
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

static void set_thresholds(const struct xb_network_standing *standing,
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
    for (int aspect = 0; aspect < XB_ROUND_TRIPS; aspect++) {
        const double reference = reference_of(standing, rail, aspect, values);

        rail->reference[aspect] = reference;
        rail->warn_below[aspect] = rail->leniency * rules->warn_fraction * reference;
        rail->fail_below[aspect] = rail->leniency * rules->fail_fraction * reference;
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

/* ---- Grading the ports ---- */

static void find_good_ports(struct xb_network_standing *standing, struct xb_rail_standing *rail)
{
    for (const uint32_t *port = rail->ports; port < rail->ports + rail->count; port++) {
        struct xb_port_standing *own = &standing->ports[*port];
        const bool has_gpu = standing->network->ports[*port].gpu >= 0 && rail->gpu_count > 1;

        for (int aspect = 0; aspect < XB_ASPECTS; aspect++) {
            if (rail->reference[aspect] == 0 ||
                (!has_gpu && (aspect == XB_GPU_SENDING || aspect == XB_GPU_RECEIVING)))
                continue;
            own->grades[aspect] =
                own->best[aspect] >= rail->warn_below[aspect] ? XB_GRADE_GOOD : XB_GRADE_SUSPECT;
            rail->good[aspect] += own->grades[aspect] == XB_GRADE_GOOD;
        }
    }
}

static void find_congestion(struct xb_network_standing *standing)
{
    const struct xb_network *network = standing->network;
    const struct xb_meeting *end = network->meetings + network->meeting_count;

    standing->most_retests_at_once = SIZE_MAX;
    for (const struct xb_meeting *first = network->meetings, *next = first; first < end;
         first = next) {
        bool has_good_pair = false;
        bool has_control = false;

        for (; next < end && next->round == first->round; next++) {
            const double bar = xb_rail_of(standing, next->ports[0])->warn_below[XB_SENDING];

            has_good_pair |= next->host_gb_per_s[0] >= bar && next->host_gb_per_s[1] >= bar;
            has_control |= next->kind == XB_MEETING_CONTROL;
        }
        standing->is_congested[first->round] = next - first > 1 && !has_good_pair;
        if (has_control && !has_good_pair)
            standing->most_retests_at_once =
                XB_LESSER(standing->most_retests_at_once, (size_t)(next - first) / 2);
    }
}

static enum xb_grade grade_suspect(const struct xb_network_standing *standing, uint32_t port,
                                   enum xb_aspect aspect)
{
    const struct xb_port_standing *own = &standing->ports[port];
    const enum xb_aspect theirs = xb_partner_aspect(aspect);
    const size_t available =
        xb_rail_of(standing, port)->good[theirs] - (own->grades[theirs] == XB_GRADE_GOOD);
    const uint32_t wanted = standing->rules->retests;
    uint32_t retests = 0;
    uint32_t proofs = 0;
    uint32_t witness = port;
    bool has_two_witnesses = false;

    for (size_t m = 0; m < own->meeting_count; m++) {
        const struct xb_meeting *meeting = own->meetings[m];
        const uint32_t partner = xb_partner_in(meeting, port);

        if (standing->is_congested[meeting->round])
            continue;
        retests += meeting->kind == XB_MEETING_RETEST;
        if (standing->ports[partner].grades[theirs] != XB_GRADE_GOOD ||
            isnan(xb_figure_in(meeting, port, aspect)))
            continue;
        proofs += meeting->kind == XB_MEETING_RETEST;
        has_two_witnesses |= witness != port && witness != partner;
        witness = partner;
    }
    if (proofs >= wanted && (has_two_witnesses || available == 1))
        return XB_GRADE_SLOW;
    return available == 0 && retests >= wanted ? XB_GRADE_UNCLEAR : XB_GRADE_SUSPECT;
}

struct xb_way xb_way_between(const struct xb_network_standing *standing, uint32_t from, uint32_t to)
{
    const struct xb_port_standing *own = &standing->ports[from];
    struct xb_way way = {XB_GRADE_NONE, NAN};
    uint32_t retests = 0;

    for (size_t m = 0; m < own->meeting_count; m++) {
        const struct xb_meeting *meeting = own->meetings[m];

        if (xb_partner_in(meeting, from) != to || standing->is_congested[meeting->round] ||
            meeting->kind == XB_MEETING_CONTROL)
            continue;
        way.gb_per_s = fmax(way.gb_per_s, xb_figure_in(meeting, from, XB_SENDING));
        retests += meeting->kind == XB_MEETING_RETEST;
    }
    if (own->grades[XB_SENDING] != XB_GRADE_GOOD ||
        standing->ports[to].grades[XB_RECEIVING] != XB_GRADE_GOOD || isnan(way.gb_per_s))
        return way;
    /* A pair lacks the meetings with others that a slow port has had, so it gets more retests. */
    if (way.gb_per_s >= xb_rail_of(standing, from)->fail_below[XB_SENDING])
        way.grade = XB_GRADE_GOOD;
    else
        way.grade = retests >= 2 * standing->rules->retests ? XB_GRADE_SLOW : XB_GRADE_SUSPECT;
    return way;
}

/* ---- Under load ---- */

static void find_loaded_fractions(struct xb_network_standing *standing)
{
    const struct xb_network *network = standing->network;

    for (const struct xb_meeting *meeting = network->meetings;
         meeting < network->meetings + network->meeting_count; meeting++) {
        const enum xb_aspect aspect = isnan(meeting->gpu_gb_per_s[0]) ? XB_SENDING : XB_GPU_SENDING;

        for (int side = 0; side < 2 && meeting->kind == XB_MEETING_LOAD; side++) {
            const uint32_t port = meeting->ports[side];

            standing->ports[port].loaded = fmax(standing->ports[port].loaded,
                                                xb_figure_in(meeting, port, aspect) /
                                                    xb_rail_of(standing, port)->reference[aspect]);
        }
    }
    for (struct xb_rail_standing *rail = standing->rails;
         rail < standing->rails + standing->rail_count; rail++) {
        double sum = 0;
        size_t count = 0;

        for (size_t p = 0; p < rail->count; p++) {
            sum += fmax(standing->ports[rail->ports[p]].loaded, 0);
            count += isnan(standing->ports[rail->ports[p]].loaded) ? 0 : 1;
        }
        rail->loaded = count > 0 ? sum / (double)count : NAN;
    }
}

bool xb_is_slow_under_load(const struct xb_network_standing *standing,
                           const struct xb_rail_standing *rail)
{
    for (size_t p = 0; p < rail->count; p++)
        if (standing->ports[rail->ports[p]].loaded < rail->leniency * LOADED_PORT_FRACTION)
            return true;
    return rail->loaded < rail->leniency * standing->rules->load_fraction;
}

struct xb_network_standing xb_network_standing_of(const struct xb_network *network,
                                                  struct xb_arena *arena)
{
    struct xb_network_standing standing = {network, .rules = xb_rules_of(network)};
    double *values = xb_arena_alloc(arena, 2 * network->port_count, sizeof *values);

    for (size_t p = 0; p < network->port_count; p++)
        standing.rail_count = XB_GREATER(standing.rail_count, (size_t)(network->ports[p].rail + 1));
    standing.ports = xb_arena_alloc(arena, network->port_count, sizeof *standing.ports);
    standing.rails = xb_arena_alloc(arena, standing.rail_count, sizeof *standing.rails);
    standing.is_congested = xb_arena_alloc(arena, xb_network_rounds(network) + 1, sizeof(bool));
    if (!arena->failed) {
        list_ports(&standing, arena);
        list_meetings(&standing, arena);
        count_rounds(&standing, arena);
    }
    if (arena->failed)
        return (struct xb_network_standing){network, .rules = standing.rules};
    for (size_t r = 0; r < standing.rail_count; r++) {
        set_thresholds(&standing, &standing.rails[r], values);
        find_good_ports(&standing, &standing.rails[r]);
    }
    find_congestion(&standing);
    for (uint32_t p = 0; p < network->port_count; p++)
        for (int aspect = 0; aspect < XB_ASPECTS; aspect++)
            if (standing.ports[p].grades[aspect] == XB_GRADE_SUSPECT)
                standing.ports[p].grades[aspect] = grade_suspect(&standing, p, aspect);
    find_loaded_fractions(&standing);
    return standing;
}
