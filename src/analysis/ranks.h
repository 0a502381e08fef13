/* Questions about the ranks of a result. Its machine is one rank's, and may be NULL. */
#ifndef XB_ANALYSIS_RANKS_H
#define XB_ANALYSIS_RANKS_H

#include "result/result.h"

static inline bool xb_has_ranks(const struct xb_machine *machine)
{
    return machine && machine->rank_count > 0;
}

/* The name of a rank's host, or "" if there is no such rank. */
static inline const char *xb_host_of(const struct xb_machine *machine, int rank)
{
    if (xb_has_ranks(machine))
        return rank < machine->rank_count ? machine->ranks[rank].host : "";
    return machine && rank == 0 ? machine->host : "";
}

#endif
