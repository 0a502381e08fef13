/*
 * Choosing the next round: a survey of each rail, retests of the suspects, and then the load. Each
 * round of retests can double the ports that are known to be good, so their number grows as log N.
 */
#include "analysis/network/network.h"
#include "analysis/network/standing.h"

/* Without a port's rate, only several partners can show that two slow ports have met. */
enum { LEAST_UNRATED_SURVEYS = 3 };
/* A rail that falls short of its ports' rate is surveyed so often, and so many pairs run alone. */
enum { SHORT_RAIL_SURVEYS = 3, QUIET_PAIRS = 2 };
/* A control takes two good ports from the suspects, which must leave them some. */
enum { GOOD_PORTS_FOR_A_CONTROL = 4 };
/* By MPI, busy hosts may take so many times the retests and loads that idle ones need. */
enum { BUSY_PATIENCE = 3 };

#define NO_PORT UINT32_MAX
#define UNFIT SIZE_MAX

struct round {
    struct xb_network_standing standing;
    const struct xb_network *network;
    uint32_t number;
    struct xb_meeting *meetings;
    size_t count;
    /* These two have an item for each host, by its first rank. */
    bool *is_busy;
    bool *has_suspect;
    size_t most_ports; /* that one host has on rails */
};

static uint32_t log2_of(size_t count)
{
    uint32_t bits = 0;

    while (((size_t)1 << bits) < count)
        bits++;
    return bits;
}

static bool is_busy(const struct round *round, uint32_t port)
{
    return round->is_busy[round->network->ports[port].host];
}

static struct xb_meeting *add_meeting(struct round *round, enum xb_meeting_kind kind, uint32_t a,
                                      uint32_t b)
{
    const struct xb_network_port *ports = round->network->ports;
    const double by_gpu = ports[a].gpu >= 0 && ports[b].gpu >= 0 ? XB_WANTED : NAN;

    round->is_busy[ports[a].host] = round->is_busy[ports[b].host] = true;
    round->meetings[round->count] = (struct xb_meeting){.round = round->number,
                                                        .kind = kind,
                                                        .ports = {a, b},
                                                        .host_gb_per_s = {XB_WANTED, XB_WANTED},
                                                        .gpu_gb_per_s = {by_gpu, by_gpu},
                                                        .round_trip_us = XB_WANTED};
    return &round->meetings[round->count++];
}

/* ---- Choosing a partner ---- */

/* How unfit a partner is for a port: 0 is ideal, and UNFIT rules it out. */
typedef size_t partner_cost(const struct round *round, uint32_t port, uint32_t partner);

static size_t times_met(const struct round *round, uint32_t port, uint32_t partner)
{
    const struct xb_port_standing *own = &round->standing.ports[port];
    size_t count = 0;

    for (size_t m = 0; m < own->meeting_count; m++)
        count += xb_partner_in(own->meetings[m], port) == partner;
    return count;
}

/* Of equally fit partners it takes the nearest rank, which is the likeliest to share a switch. */
static uint32_t choose_partner(const struct round *round, const struct xb_rail_standing *rail,
                               size_t position, partner_cost *cost_of)
{
    uint32_t chosen = NO_PORT;
    size_t least = UNFIT;

    for (size_t step = 1; step < rail->count && least > 0; step++) {
        const size_t offset = step % 2 ? (step + 1) / 2 : rail->count - step / 2;
        const uint32_t partner = rail->ports[(position + offset) % rail->count];
        const size_t cost =
            is_busy(round, partner) ? UNFIT : cost_of(round, rail->ports[position], partner);

        if (cost < least) {
            least = cost;
            chosen = partner;
        }
    }
    return chosen;
}

/* A partner must be good at something that the suspect has to show, unless no port is. */
static size_t cost_as_witness(const struct round *round, uint32_t port, uint32_t partner)
{
    enum { PER_MEETING = 2, PER_ASPECT = 1000 };
    const struct xb_port_standing *own = &round->standing.ports[port];
    const struct xb_rail_standing *rail = xb_rail_of(&round->standing, port);
    size_t open = 0;
    size_t unserved = 0;

    for (enum xb_aspect aspect = 0; aspect < XB_ASPECTS; aspect++) {
        const enum xb_aspect theirs = xb_partner_aspect(aspect);
        const enum xb_grade grade = round->standing.ports[partner].grades[theirs];
        const bool has_witness = rail->good[theirs] > (own->grades[theirs] == XB_GRADE_GOOD);

        if (own->grades[aspect] != XB_GRADE_SUSPECT)
            continue;
        open++;
        unserved += has_witness ? grade != XB_GRADE_GOOD : grade == XB_GRADE_NONE;
    }
    if (unserved == open)
        return UNFIT;
    return PER_ASPECT * unserved + PER_MEETING * times_met(round, port, partner) +
           round->has_suspect[round->network->ports[partner].host];
}

static bool is_good(const struct round *round, uint32_t port)
{
    const enum xb_grade *grades = round->standing.ports[port].grades;

    return grades[XB_SENDING] == XB_GRADE_GOOD && grades[XB_RECEIVING] == XB_GRADE_GOOD;
}

static size_t cost_as_control(const struct round *round, uint32_t port, uint32_t partner)
{
    (void)port;
    return is_good(round, partner) ? round->has_suspect[round->network->ports[partner].host]
                                   : UNFIT;
}

/* ---- The survey ---- */

static bool falls_short(const struct round *round, const struct xb_rail_standing *rail)
{
    return xb_rail_against_port(&round->standing, rail) >= XB_HEALTH_WARN;
}

static uint32_t surveys_for(const struct round *round, const struct xb_rail_standing *rail)
{
    if (!round->network->by_rdma || rail->port_gb_per_s == 0)
        return XB_GREATER(log2_of(rail->count), LEAST_UNRATED_SURVEYS);
    return falls_short(round, rail) ? SHORT_RAIL_SURVEYS : 1;
}

/* Pairs at most `most` of the rail's free ports with others, beginning at a position. */
static void pair_up(struct round *round, const struct xb_rail_standing *rail,
                    enum xb_meeting_kind kind, size_t start, size_t most)
{
    for (size_t p = 0; p < rail->count && most > 0; p++) {
        const size_t position = (start + p) % rail->count;
        const uint32_t partner = is_busy(round, rail->ports[position])
                                     ? NO_PORT
                                     : choose_partner(round, rail, position, times_met);

        if (partner == NO_PORT)
            continue;
        add_meeting(round, kind, rail->ports[position], partner);
        most--;
    }
}

/* A host's NICs may share a PCIe link or its memory, so they take turns. */
static void plan_survey(struct round *round)
{
    for (size_t r = 0; r < round->standing.rail_count; r++) {
        const struct xb_rail_standing *rail = &round->standing.rails[r];
        bool is_due = rail->rounds[XB_MEETING_SURVEY] < surveys_for(round, rail);

        for (size_t p = 0; p < rail->count && is_due; p++)
            is_due = !is_busy(round, rail->ports[p]);
        if (is_due)
            pair_up(round, rail, XB_MEETING_SURVEY, rail->rounds[XB_MEETING_SURVEY], SIZE_MAX);
    }
}

/* The survey's own traffic may be what slowed a whole rail. */
static void plan_quiet_pairs(struct round *round)
{
    for (size_t r = 0; r < round->standing.rail_count; r++) {
        const struct xb_rail_standing *rail = &round->standing.rails[r];
        const uint32_t done = rail->rounds[XB_MEETING_QUIET];

        if (done < QUIET_PAIRS && falls_short(round, rail))
            pair_up(round, rail, XB_MEETING_QUIET, done * rail->count / QUIET_PAIRS, 1);
    }
}

/* ---- Retests ---- */

/* A good partner with which a good port has been slow, and that is free; or NO_PORT. */
static uint32_t doubtful_partner(const struct round *round, uint32_t port)
{
    const struct xb_port_standing *own = &round->standing.ports[port];

    for (size_t m = 0; m < own->meeting_count; m++) {
        const uint32_t partner = xb_partner_in(own->meetings[m], port);

        if (!is_busy(round, partner) &&
            xb_way_between(&round->standing, port, partner).grade == XB_GRADE_SUSPECT)
            return partner;
    }
    return NO_PORT;
}

/* The suspects come first, and then the pairs that were slow although both ports are good. */
static void add_retests(struct round *round, size_t most)
{
    for (int pass = 0; pass < 2; pass++) {
        for (size_t r = 0; r < round->standing.rail_count; r++) {
            const struct xb_rail_standing *rail = &round->standing.rails[r];

            for (size_t p = 0; p < rail->count && round->count < most; p++) {
                const uint32_t port = rail->ports[p];

                if (is_busy(round, port) ||
                    (pass == 0 && !xb_has_grade(&round->standing, port, XB_GRADE_SUSPECT)))
                    continue;

                const uint32_t partner = pass == 0 ? choose_partner(round, rail, p, cost_as_witness)
                                                   : doubtful_partner(round, port);

                if (partner != NO_PORT)
                    add_meeting(round, XB_MEETING_RETEST, port, partner);
            }
        }
    }
}

static bool add_control(struct round *round)
{
    for (size_t r = 0; r < round->standing.rail_count; r++) {
        const struct xb_rail_standing *rail = &round->standing.rails[r];

        if (XB_LESSER(rail->good[XB_SENDING], rail->good[XB_RECEIVING]) < GOOD_PORTS_FOR_A_CONTROL)
            continue;

        /* The search starts elsewhere in each round, so that no host is always taken. */
        const size_t start = round->number % rail->count;
        const uint32_t first = choose_partner(round, rail, start, cost_as_control);

        if (first == NO_PORT)
            continue;
        round->is_busy[round->network->ports[first].host] = true;

        const uint32_t second = choose_partner(round, rail, start, cost_as_control);

        round->is_busy[round->network->ports[first].host] = false;
        if (second != NO_PORT)
            return add_meeting(round, XB_MEETING_CONTROL, first, second) != NULL;
    }
    return false;
}

static void clear_round(struct round *round)
{
    for (; round->count > 0; round->count--)
        for (int side = 0; side < 2; side++)
            round->is_busy[round->network->ports[round->meetings[round->count - 1].ports[side]]
                               .host] = false;
}

static bool is_sound(const struct round *round, uint32_t port)
{
    for (enum xb_aspect aspect = 0; aspect < XB_ASPECTS; aspect++)
        if (round->standing.ports[port].grades[aspect] > XB_GRADE_GOOD)
            return false;
    return is_good(round, port);
}

/*
 * MPI needs the CPUs, so other work can slow it for many rounds. Unless they have just done so, two
 * good ports run instead of what was planned, to show whether the hosts are busy at present.
 */
static void put_control_first(struct round *round)
{
    if (round->network->by_rdma || round->count == 0 || round->standing.controls[round->number])
        return;

    const struct xb_rail_standing *rail = xb_rail_of(&round->standing, round->meetings->ports[0]);
    uint32_t pair[2];
    size_t found = 0;

    for (size_t p = 0; p < rail->count && found < 2; p++) {
        pair[found] = rail->ports[(round->number / 2 + p) % rail->count];
        found += is_sound(round, pair[found]);
    }
    if (found < 2)
        return;
    clear_round(round);
    add_meeting(round, XB_MEETING_CONTROL, pair[0], pair[1]);
}

/* Retests run side by side only beside a control, or a crowded fabric would condemn them all. */
static void plan_retests(struct round *round)
{
    const struct xb_network_standing *standing = &round->standing;
    const size_t tries =
        (standing->rules->retests + 1) * (round->network->by_rdma ? 1 : BUSY_PATIENCE);

    if (standing->rounds[XB_MEETING_RETEST] >=
        (round->most_ports + 2) * tries + (size_t)2 * log2_of(round->network->port_count))
        return;
    if (add_control(round))
        add_retests(round, standing->most_retests_at_once);
    if (round->count > 2)
        return;
    clear_round(round);
    add_retests(round, 1);
    put_control_first(round);
}

/* ---- The load ---- */

/* A port that is slow by itself would only slow its partner. Returns how many take part. */
static size_t list_loadable(const struct round *round, const struct xb_rail_standing *rail,
                            uint32_t *ports)
{
    size_t count = 0;

    for (size_t p = 0; p < rail->count && rail->reference[XB_SENDING] > 0; p++)
        if (!xb_has_grade(&round->standing, rail->ports[p], XB_GRADE_SLOW) &&
            !xb_has_grade(&round->standing, rail->ports[p], XB_GRADE_UNCLEAR))
            ports[count++] = rail->ports[p];
    return count;
}

/* A host's memory may not feed all its NICs at once, so the load is from the GPUs if it can be. */
static void add_load(struct round *round, uint32_t a, uint32_t b)
{
    struct xb_meeting *meeting = add_meeting(round, XB_MEETING_LOAD, a, b);
    const bool by_gpu = round->network->by_rdma && !isnan(meeting->gpu_gb_per_s[0]) &&
                        xb_rail_of(&round->standing, a)->reference[XB_GPU_SENDING] > 0;
    double *unused = by_gpu ? meeting->host_gb_per_s : meeting->gpu_gb_per_s;

    unused[0] = unused[1] = meeting->round_trip_us = NAN;
}

static bool has_loads_left(const struct round *round)
{
    const struct xb_network_standing *standing = &round->standing;
    const uint32_t done = standing->rounds[XB_MEETING_LOAD];
    const struct xb_meeting *meetings = round->network->meetings;
    uint32_t spoilt = 0;

    for (size_t m = 1; m < round->network->meeting_count; m++)
        spoilt += meetings[m].kind == XB_MEETING_LOAD && meetings[m - 1].kind != XB_MEETING_LOAD &&
                  xb_was_busy(standing, meetings[m].round, XB_SENDING, INFINITY);
    return done - spoilt < standing->rules->loads && done < BUSY_PATIENCE * standing->rules->loads;
}

/* The first half of each rail meets the second. Of an odd count, the ends sit out in turn. */
static void plan_load(struct round *round, uint32_t *ports)
{
    const struct xb_network_standing *standing = &round->standing;
    const uint32_t done = standing->rounds[XB_MEETING_LOAD];
    bool is_due = false;

    for (size_t r = 0; r < standing->rail_count; r++) {
        const size_t count = list_loadable(round, &standing->rails[r], ports);
        const uint32_t *first = ports + (count % 2 ? done % 2 : 0);

        is_due |= count > 1 && done <= count % 2;
        is_due |= has_loads_left(round) && xb_is_slow_under_load(standing, &standing->rails[r]);
        for (size_t p = 0; p < count / 2; p++)
            add_load(round, first[p], first[p + count / 2]);
    }
    if (!is_due)
        round->count = 0;
    else if (done > 1)
        put_control_first(round);
}

static void describe_hosts(struct round *round)
{
    const struct xb_network_port *ports = round->network->ports;
    size_t on_rails = 0;

    for (uint32_t p = 0; p < round->network->port_count; p++) {
        if (p > 0 && ports[p].host != ports[p - 1].host)
            on_rails = 0;
        on_rails += ports[p].rail != XB_NO_RAIL;
        round->most_ports = XB_GREATER(round->most_ports, on_rails);
        round->has_suspect[ports[p].host] |= xb_has_grade(&round->standing, p, XB_GRADE_SUSPECT);
    }
}

size_t xb_next_round(const struct xb_network *network, struct xb_arena *arena,
                     struct xb_meeting **meetings)
{
    const size_t count = network->port_count;
    const size_t hosts = count > 0 ? (size_t)network->ports[count - 1].host + 1 : 0;
    uint32_t *ports = xb_arena_alloc(arena, count, sizeof *ports);
    struct round round = {.standing = xb_network_standing_of(network, arena),
                          .network = network,
                          .number = xb_network_rounds(network) + 1,
                          .meetings = xb_arena_alloc(arena, count / 2, sizeof *round.meetings),
                          .is_busy = xb_arena_alloc(arena, hosts, sizeof(bool)),
                          .has_suspect = xb_arena_alloc(arena, hosts, sizeof(bool))};

    *meetings = round.meetings;
    if (arena->failed)
        return 0;
    describe_hosts(&round);
    plan_survey(&round);
    if (round.count == 0)
        plan_quiet_pairs(&round);
    if (round.count == 0)
        plan_retests(&round);
    if (round.count == 0)
        plan_load(&round, ports);
    return round.count;
}
