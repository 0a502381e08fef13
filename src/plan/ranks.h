/*
 * Tests that several ranks share. Every rank expands and checks the whole test, so that all reach
 * the same verdict without talking, and then keeps only the transfers that it takes part in.
 */
#ifndef XB_PLAN_RANKS_H
#define XB_PLAN_RANKS_H

#include "plan/plan.h"

/* The number of ranks. A process that runs alone is rank 0 of 1. */
static inline int xb_ranks_present(const struct xb_machine *machine)
{
    return XB_GREATER(machine->rank_count, 1);
}

/* Describes a rank, which must exist. */
struct xb_rank xb_rank_at(const struct xb_machine *machine, int rank);

/* The most transfers that a test can have on all ranks together. */
size_t xb_most_transfers(const struct xb_machine *machine);

/* ---- What no MPI job could run is XB_ERROR_INPUT, with a position ---- */

/* Checks that the test's executors, ops and settings can work on the ranks that it names. */
xb_status xb_check_rank_form(const struct xb_test *test, xb_error *error);

/* ---- What this MPI job cannot run is XB_ERROR_UNAVAILABLE, in the same words on all ranks ---- */

xb_status xb_check_rank(const struct xb_machine *machine, int rank, xb_error *error);
/* Checks that the transfer's ranks exist, and that they have the devices that it names. */
xb_status xb_check_on_ranks(const struct xb_machine *machine, const struct xb_settings *settings,
                            const struct xb_transfer *transfer, xb_error *error);
/* Like xb_check_on_ranks, and also checks the transfer against the whole of its shared test. */
xb_status xb_check_shared_transfer(const struct xb_machine *machine, const struct xb_test *test,
                                   const struct xb_transfer *transfer, xb_error *error);

/*
 * Numbers the transfers of a shared test, moves those that `rank` takes part in to the front, and
 * returns their count. Rank 0 also keeps the transfers that are left out, to report them.
 */
size_t xb_keep_own_transfers(int rank, struct xb_transfer *transfers, size_t count);

#endif
