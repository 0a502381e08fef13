#include "analysis/network/standing.h"

/* Routes that collide halve a pair's rate on a sound fabric, so one port must fall further. */
static const double LOADED_PORT_FRACTION = 0.3;
/* A control that is slow itself still shows up a figure that it beats so many times. */
enum { CONTROL_FACTOR = 4 };

double xb_figure_in(const struct xb_meeting *meeting, uint32_t port, enum xb_aspect aspect)
{
    const double *figures =
        aspect < XB_GPU_SENDING ? meeting->host_gb_per_s : meeting->gpu_gb_per_s;

    if (aspect == XB_ROUND_TRIPS)
        return meeting->round_trip_us > 0 ? 1 / meeting->round_trip_us : meeting->round_trip_us;
    return figures[(meeting->ports[1] == port) ^ (aspect & 1)];
}

bool xb_was_busy(const struct xb_network_standing *standing, uint32_t round, enum xb_aspect aspect,
                 double best)
{
    const struct xb_meeting *control = standing->controls[round];

    if (!control)
        return false;

    const uint32_t *ports = control->ports;

    return fmin(xb_figure_in(control, ports[0], aspect), xb_figure_in(control, ports[1], aspect)) <
           fmin(xb_rail_of(standing, ports[0])->warn_below[aspect], CONTROL_FACTOR * best);
}

bool xb_has_grade(const struct xb_network_standing *standing, uint32_t port, enum xb_grade grade)
{
    for (enum xb_aspect aspect = 0; aspect < XB_ASPECTS; aspect++)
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
        for (enum xb_aspect aspect = 0; aspect < XB_ASPECTS; aspect++)
            port->best[aspect] = NAN;
    }
    for (const struct xb_meeting *meeting = network->meetings; meeting < end && !arena->failed;
         meeting++) {
        for (int side = 0; side < 2 && meeting->kind != XB_MEETING_LOAD; side++) {
            struct xb_port_standing *port = &standing->ports[meeting->ports[side]];

            port->meetings[port->meeting_count++] = meeting;
            for (enum xb_aspect aspect = 0; aspect < XB_ASPECTS; aspect++)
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

/* ---- Grading the ports ---- */

static void find_good_ports(struct xb_network_standing *standing, struct xb_rail_standing *rail)
{
    for (const uint32_t *port = rail->ports; port < rail->ports + rail->count; port++) {
        struct xb_port_standing *own = &standing->ports[*port];
        const bool has_gpu = standing->network->ports[*port].gpu >= 0 && rail->gpu_count > 1;

        for (enum xb_aspect aspect = 0; aspect < XB_ASPECTS; aspect++) {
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
        if (has_control && next - first == 1)
            standing->controls[first->round + 1] = first;
        else if (has_control && !has_good_pair)
            standing->most_retests_at_once =
                XB_LESSER(standing->most_retests_at_once, (size_t)(next - first) / 2);
    }
}

/* By MPI, chance repeats a small loss more easily than a large one, and most on unsteady hosts. */
static uint32_t retests_for(const struct xb_network_standing *standing, uint32_t port,
                            enum xb_aspect aspect)
{
    const struct xb_rail_standing *rail = xb_rail_of(standing, port);
    const bool is_small = !standing->network->by_rdma &&
                          standing->ports[port].best[aspect] >= rail->fail_below[aspect];

    return standing->rules->retests * (1U + is_small + (rail->leniency < 1));
}

static enum xb_grade grade_suspect(const struct xb_network_standing *standing, uint32_t port,
                                   enum xb_aspect aspect)
{
    const struct xb_port_standing *own = &standing->ports[port];
    const enum xb_aspect theirs = xb_partner_aspect(aspect);
    const size_t available =
        xb_rail_of(standing, port)->good[theirs] - (own->grades[theirs] == XB_GRADE_GOOD);
    const uint32_t wanted = retests_for(standing, port, aspect);
    uint32_t retests = 0;
    uint32_t proofs = 0;
    uint32_t witness = port;
    bool has_two_witnesses = false;

    for (size_t m = 0; m < own->meeting_count; m++) {
        const struct xb_meeting *meeting = own->meetings[m];
        const uint32_t partner = xb_partner_in(meeting, port);

        if (standing->is_congested[meeting->round] ||
            xb_was_busy(standing, meeting->round, aspect, own->best[aspect]))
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
        retests += meeting->kind == XB_MEETING_RETEST &&
                   !xb_was_busy(standing, meeting->round, XB_SENDING, way.gb_per_s);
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
    standing.controls = (const struct xb_meeting **)xb_arena_alloc(
        arena, xb_network_rounds(network) + 2, sizeof(void *));
    if (!arena->failed) {
        list_ports(&standing, arena);
        list_meetings(&standing, arena);
        count_rounds(&standing, arena);
    }
    if (arena->failed)
        return (struct xb_network_standing){network, .rules = standing.rules};
    for (size_t r = 0; r < standing.rail_count; r++) {
        xb_set_rail_thresholds(&standing, &standing.rails[r], values);
        find_good_ports(&standing, &standing.rails[r]);
    }
    find_congestion(&standing);
    for (uint32_t p = 0; p < network->port_count; p++)
        for (enum xb_aspect aspect = 0; aspect < XB_ASPECTS; aspect++)
            if (standing.ports[p].grades[aspect] == XB_GRADE_SUSPECT)
                standing.ports[p].grades[aspect] = grade_suspect(&standing, p, aspect);
    find_loaded_fractions(&standing);
    return standing;
}
