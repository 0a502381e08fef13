/* Questions about the ranks of a result. Its machine is one rank's, and may be NULL. */
#ifndef XB_ANALYSIS_RANKS_H
#define XB_ANALYSIS_RANKS_H

#include <string.h>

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

/* Whether the machine's description of its devices holds for those of that rank too. */
static inline bool xb_is_described(const struct xb_machine *machine, int rank)
{
    if (!xb_has_ranks(machine))
        return true;

    const struct xb_rank *own = &machine->ranks[machine->rank];

    return rank < machine->rank_count &&
           strcmp(machine->ranks[rank].hardware, own->hardware) == 0 &&
           strcmp(machine->ranks[rank].rates_digest, own->rates_digest) == 0;
}

#endif
