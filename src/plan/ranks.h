/* What every rank can tell of a transfer, wherever its parts are, and each rank's share of a test.
 */
#ifndef XB_PLAN_RANKS_H
#define XB_PLAN_RANKS_H

#include "plan/plan.h"

/* A lone process is rank 0 of 1. */
static inline int xb_ranks_present(const struct xb_machine *machine)
{
    return XB_GREATER(machine->rank_count, 1);
}

/* The rank must exist. */
struct xb_rank xb_rank_at(const struct xb_machine *machine, int rank);

/* Of a network executor's transfer: the end on the executor's side, and the other. */
static inline uint32_t xb_own_endpoint(const struct xb_transfer *transfer)
{
    return transfer->ranks.sources[0] == transfer->ranks.executor ? 0 : 1;
}

static inline uint32_t xb_other_endpoint(const struct xb_transfer *transfer)
{
    return 1 - xb_own_endpoint(transfer);
}

/* The most transfers that a test can have on all ranks together. */
size_t xb_most_transfers(const struct xb_machine *machine);

/* ---- What no job could run: XB_ERROR_INPUT, with a position ---- */

/* Whether the test's ops and settings can serve on several ranks, and across them. */
xb_status xb_check_rank_form(const struct xb_test *test, xb_error *error);

/* ---- What this job cannot: XB_ERROR_UNAVAILABLE, in the same words on every rank ---- */

xb_status xb_check_rank(const struct xb_machine *machine, int rank, xb_error *error);
/* Whether its ranks are there, and have its devices. */
xb_status xb_check_on_ranks(const struct xb_machine *machine, const struct xb_settings *settings,
                            const struct xb_transfer *transfer, xb_error *error);

/*
 * Numbers the transfers of a shared test, moves those that `rank` has a part in to the front, and
 * returns their count. Rank 0 also keeps those that are left out, to report them.
 */
size_t xb_keep_own_transfers(int rank, struct xb_transfer *transfers, size_t count);

#endif
