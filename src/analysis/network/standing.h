/*
 * What the meetings so far say of each port and rail. A transfer is as slow as the slowest of its
 * sender, its receiver and the way between, and noise only slows it. So one good figure clears a
 * port, and a port is slow only if it stays so with partners that are known to be good.
 */
#ifndef XB_ANALYSIS_NETWORK_STANDING_H
#define XB_ANALYSIS_NETWORK_STANDING_H

#include "result/result.h"

/* The first four are in GB/s. The last is in round trips a microsecond, so more is better. */
enum xb_aspect {
    XB_SENDING,
    XB_RECEIVING,
    XB_GPU_SENDING,
    XB_GPU_RECEIVING,
    XB_ROUND_TRIPS,
    XB_ASPECTS
};

/* The aspect that the same transfer has for the partner. */
static inline enum xb_aspect xb_partner_aspect(enum xb_aspect aspect)
{
    return aspect == XB_ROUND_TRIPS ? aspect : (enum xb_aspect)(aspect ^ 1);
}

enum xb_grade {
    XB_GRADE_NONE, /* the port lacks this aspect, or no port of its rail has a figure for it */
    XB_GRADE_GOOD,
    XB_GRADE_SUSPECT, /* it is not known to be good, and a retest may tell */
    XB_GRADE_UNCLEAR, /* it stays slow, but had no good partner to prove the fault its own */
    XB_GRADE_SLOW
};

/* How strictly a transport is judged. */
struct xb_network_rules {
    double warn_fraction; /* of a port's equals */
    double fail_fraction;
    double port_warn_fraction; /* of its rate */
    double port_fail_fraction;
    double load_fraction; /* of the rate without load, below which the mean under load warns */
    double slack_us;      /* a round trip warns at 3 times its equals' and this much more */
    uint32_t retests;     /* with good partners, before a port is called slow */
    uint32_t loads;       /* that must all be slow, before the fabric is called so */
};

const struct xb_network_rules *xb_rules_of(const struct xb_network *network);

struct xb_port_standing {
    double best[XB_ASPECTS]; /* NaN if it was not measured */
    enum xb_grade grades[XB_ASPECTS];
    double loaded;                      /* its best fraction of the rail's reference, or NaN */
    const struct xb_meeting **meetings; /* all but those under load */
    size_t meeting_count;
};

struct xb_rail_standing {
    uint32_t *ports;
    size_t count;
    double port_gb_per_s; /* the rate that its ports should have; 0 if that is not known */
    /* What a good port reaches: 0 if every transfer failed, and NaN if none was tried. */
    double reference[XB_ASPECTS];
    double warn_below[XB_ASPECTS];
    double fail_below[XB_ASPECTS];
    double leniency;         /* the factor by which noise has lowered its thresholds; otherwise 1 */
    size_t good[XB_ASPECTS]; /* how many ports are */
    size_t gpu_count;        /* of the ports that have a GPU */
    uint32_t rounds[XB_MEETING_LOAD + 1]; /* that it has had of each kind */
    double loaded;                        /* the mean of its ports', or NaN */
};

struct xb_network_standing {
    const struct xb_network *network;
    const struct xb_network_rules *rules;
    struct xb_port_standing *ports;
    struct xb_rail_standing *rails;
    size_t rail_count;
    /* For each round, from 1: whether it had several pairs, and all of them were slow. */
    bool *is_congested;
    /* For each round, and the next: the control that ran by itself just before it, or NULL. */
    const struct xb_meeting **controls;
    size_t most_retests_at_once; /* half as many as the smallest congested round of retests had */
    uint32_t rounds[XB_MEETING_LOAD + 1]; /* of each kind */
};

/* It lies in the arena, and has no rails if that ran out of memory. */
struct xb_network_standing xb_network_standing_of(const struct xb_network *network,
                                                  struct xb_arena *arena);

static inline uint32_t xb_partner_in(const struct xb_meeting *meeting, uint32_t port)
{
    return meeting->ports[meeting->ports[0] == port];
}

static inline const struct xb_rail_standing *xb_rail_of(const struct xb_network_standing *standing,
                                                        uint32_t port)
{
    return &standing->rails[standing->network->ports[port].rail];
}

/* The figure that a meeting gave one of its two ports. */
double xb_figure_in(const struct xb_meeting *meeting, uint32_t port, enum xb_aspect aspect);

/*
 * Whether the control before the round shows that the hosts were too busy for a figure as low as
 * `best` to prove anything.
 */
bool xb_was_busy(const struct xb_network_standing *standing, uint32_t round, enum xb_aspect aspect,
                 double best);

/* Whether any aspect of the port has that grade. */
bool xb_has_grade(const struct xb_network_standing *standing, uint32_t port, enum xb_grade grade);

/*
 * A step of xb_network_standing_of, once each port has its meetings and best figures. `values` has
 * room for two figures of each port.
 */
void xb_set_rail_thresholds(const struct xb_network_standing *standing,
                            struct xb_rail_standing *rail, double *values);

/* Whether the size that the user gave is too small to fill the rail's links. */
bool xb_is_too_brief(const struct xb_network_standing *standing,
                     const struct xb_rail_standing *rail);

/* The best of the rail's references, from host or GPU memory, against its ports' rate. */
xb_health xb_rail_against_port(const struct xb_network_standing *standing,
                               const struct xb_rail_standing *rail);

/* What the meetings of two ports say of the way from the first to the second. */
struct xb_way {
    enum xb_grade grade; /* it is suspect or slow only if both ports are good */
    double gb_per_s;     /* the best from host memory */
};

struct xb_way xb_way_between(const struct xb_network_standing *standing, uint32_t from,
                             uint32_t to);

/* Whether the rail's mean, or any of its ports, is too slow under load. */
bool xb_is_slow_under_load(const struct xb_network_standing *standing,
                           const struct xb_rail_standing *rail);

#endif
