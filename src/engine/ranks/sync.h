/*
 * Keeping the ranks in step through a plan. A rank that is running a test meets the others at
 * barriers around each iteration. A rank that has finished the test, or has no part in it, answers
 * those barriers until all have finished. So ranks may have different tests, and a failure on any
 * rank reaches all. Once the communicator is broken, independent ranks wait for nothing.
 *
 * Every call is collective. Each accepts a NULL communicator, and then waits for nothing.
 */
#ifndef XB_ENGINE_RANKS_SYNC_H
#define XB_ENGINE_RANKS_SYNC_H

#include "engine/ranks/comm.h"
#include "plan/plan.h"
#include "result/result.h"

/* Whose test comes next: nobody's, this rank's, or only other ranks'. */
enum xb_next_test { XB_NEXT_NONE, XB_NEXT_OWN, XB_NEXT_OTHERS };

/*
 * Call this before each test. `test` is this rank's next, or NULL if it has none left, and `status`
 * is that of getting it. A shared test waits until no rank has an unshared one before it.
 */
xb_status xb_sync_begin_test(struct xb_comm *comm, xb_status status, const struct xb_test *test,
                             enum xb_next_test *next, xb_error *error);

/* Skips a test that the ranks share on all of them, if any rank skips it. */
xb_status xb_sync_skip(struct xb_comm *comm, const struct xb_test *test, struct xb_test_result *row,
                       struct xb_arena *arena, xb_error *error);

/*
 * Ranks with tests of their own may reach different numbers of barriers. A rank stays at its
 * barrier for as long as any other is at a deeper one, so that timed iterations run only beside
 * timed ones.
 */
enum xb_barrier_depth {
    XB_BETWEEN_PHASES, /* after the trials, and after the warm-ups */
    XB_BEFORE_ITERATION,
    XB_WITHIN_PHASE
};

/* Waits for the other ranks within a test, and fails if any of them has failed. */
xb_status xb_sync_barrier(struct xb_comm *comm, enum xb_barrier_depth depth, xb_error *error);

/* A barrier within a phase. If the ranks share the test, it raises *level to their maximum. */
xb_status xb_sync_max(struct xb_comm *comm, const struct xb_test *test, int *level,
                      xb_error *error);

/* Between tests, sets *flag on every rank if any has set it. */
xb_status xb_sync_any(struct xb_comm *comm, bool *flag, xb_error *error);

/* Ends a test with this rank's status. Returns when all ranks have finished, or any has failed. */
xb_status xb_sync_end_test(struct xb_comm *comm, xb_status status, xb_error *error);

#endif
