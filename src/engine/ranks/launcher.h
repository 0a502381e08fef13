/* What the environment says of the launcher that started this process. */
#ifndef XB_ENGINE_RANKS_LAUNCHER_H
#define XB_ENGINE_RANKS_LAUNCHER_H

#include "settings/settings.h"

/* The launcher does not say how many ranks it started, so only MPI can tell. */
enum { XB_UNKNOWN_RANK_COUNT = 0 };

struct xb_launch {
    int rank;
    int count;
    int least_count;      /* what the variables prove, even if the count is unknown */
    const char *variable; /* that gave the launcher away; NULL if there is none */
    bool is_srun;
};

/* Gives rank 0 of 1 if there is no launcher, or the `mpi` setting is off. */
struct xb_launch xb_launch_of(const struct xb_settings *settings);

/* Records that MPI found no other rank. It cannot start twice, so later sessions do not ask it. */
void xb_launch_set_alone(void);

/* Refuses TransferBench's ranks over sockets, which would otherwise run as unrelated copies. */
xb_status xb_refuse_socket_ranks(xb_error *error);

#endif
