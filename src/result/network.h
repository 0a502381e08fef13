/*
 * What a netcheck measured: the ports of all hosts, and each meeting of two of them. Its verdict is
 * a function of this and of the ranks' host names and hardware.
 */
#ifndef XB_RESULT_NETWORK_H
#define XB_RESULT_NETWORK_H

#include <string.h>

#include "machine/port_counters.h"

#define XB_NO_RAIL (-1)

enum xb_port_state {
    XB_PORT_ACTIVE,
    XB_PORT_UNUSED, /* it is active, but carries no data for this job */
    XB_PORT_DOWN,
    XB_PORT_WENT_DOWN /* during the run */
};

struct xb_counter_rise {
    enum xb_port_counter counter;
    uint64_t rise;
};

/* A NIC of one host, or whatever way MPI takes from that host. */
struct xb_network_port {
    const char *nic; /* NULL for MPI's way */
    int rank;        /* that drives it */
    int host;        /* the first rank of its host */
    int gpu;         /* a GPU of that rank whose nearest NIC it is; or -1 */
    int fabric;      /* ports with different numbers cannot reach each other */
    int rail;        /* the ports that it is paired and compared with; or XB_NO_RAIL */
    enum xb_port_state state;
    const char *unused;             /* why it is XB_PORT_UNUSED; otherwise NULL */
    double gb_per_s;                /* its rate; 0 if that is not known */
    struct xb_reading sent_packets; /* during the run */
    uint32_t counters_read;
    const struct xb_counter_rise *rises; /* of the error counters that rose */
    size_t rise_count;
};

enum xb_meeting_kind {
    XB_MEETING_SURVEY,  /* one NIC of every host, with a near partner */
    XB_MEETING_QUIET,   /* one pair of a rail that is slow throughout, by itself */
    XB_MEETING_RETEST,  /* of a suspect, or of a pair that was slow */
    XB_MEETING_CONTROL, /* two good ports, which show if the fabric or the hosts are busy */
    XB_MEETING_LOAD     /* every NIC at once, across a bisection */
};

/*
 * Two ports in one round. Of each two figures, the first is from ports[0] to ports[1]. A figure is
 * NaN if it was not measured, and 0 if its transfer failed.
 */
struct xb_meeting {
    uint32_t round; /* from 1 */
    enum xb_meeting_kind kind;
    uint32_t ports[2];
    double host_gb_per_s[2];
    double gpu_gb_per_s[2];
    double round_trip_us;
    const char *error; /* of a transfer that failed; or NULL */
    bool has_wrong_data;
};

/* An all-reduce over the GPUs of all ranks. */
struct xb_network_all_reduce {
    const char *not_run; /* why; or NULL if it was started */
    const char *error;   /* why it gave no figure; or NULL */
    bool has_wrong_data;
    uint64_t bytes;
    int gpus;
    double bus_gb_per_s;    /* NaN without a figure */
    const char **variables; /* "NCCL_ALGO=Ring", as rank 0 has them */
    size_t variable_count;
};

struct xb_network {
    bool by_rdma;
    bool is_unverified;            /* the user turned the check of the data off */
    const char *no_rdma;           /* why MPI stands in; NULL if it does not, or was asked for */
    const char *unmeasurable;      /* why there is no round at all; or NULL */
    double expected_gb_per_s;      /* what the user says that each port has; or 0 */
    uint64_t most_bytes;           /* that one transfer was allowed */
    double seconds;                /* between the two readings of the counters */
    struct xb_network_port *ports; /* in the order of their hosts */
    size_t port_count;
    struct xb_meeting *meetings; /* in the order of their rounds */
    size_t meeting_count;
    const int *lost_ranks; /* that died or stalled */
    size_t lost_rank_count;
    struct xb_network_all_reduce all_reduce;
};

/* `preset` may be NULL. */
static inline bool xb_is_netcheck(const char *preset)
{
    return preset && strcmp(preset, "netcheck") == 0;
}

static inline uint32_t xb_network_rounds(const struct xb_network *network)
{
    return network->meeting_count > 0 ? network->meetings[network->meeting_count - 1].round : 0;
}

#endif
