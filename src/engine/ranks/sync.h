/*
 * Keeping the ranks in step through a plan. A rank that is busy with a test comes to an agreement
 * around each iteration. One that has finished, or has no part in it, attends until all have. So
 * ranks may have different tests, and a failure on any reaches all.
 *
 * Each call takes a NULL comm, for a process that is alone, and then changes nothing.
 */
#ifndef XB_ENGINE_RANKS_SYNC_H
#define XB_ENGINE_RANKS_SYNC_H

#include "engine/measure/test_context.h"

/* Whose test comes next: nobody's, this rank's, or only other ranks'. */
enum xb_next_test { XB_NEXT_NONE, XB_NEXT_OWN, XB_NEXT_OTHERS };

/*
 * Before each test. `test` is this rank's next, or NULL if it has none left, and `status` is that
 * of getting it. A shared test has its turn once no rank has an unshared one before it.
 */
xb_status xb_sync_begin_test(struct xb_comm *comm, xb_status status, const struct xb_test *test,
                             enum xb_next_test *next, xb_error *error);

/* A test that the ranks share is skipped on all if it is on any. */
xb_status xb_sync_skip(struct xb_comm *comm, const struct xb_test *test, struct xb_test_result *row,
                       struct xb_arena *arena, xb_error *error);

/*
 * Within a test: waits for the other ranks, and fails if any has. In a test that they share, also
 * sets *yes if any rank's was set. It may be NULL.
 */
xb_status xb_sync_barrier(const struct xb_test_context *context, bool *yes, xb_error *error);

/* Likewise, but raises *level to the greatest that any rank gave. */
xb_status xb_sync_max(const struct xb_test_context *context, int *level, xb_error *error);

/*
 * Ranks with tests of their own may meet different numbers of times. The first of these waits until
 * each is about to run an iteration too, or has none to run. The second waits until each has ended
 * its trials, or its warm-ups, so that timed iterations run beside timed ones.
 */
xb_status xb_sync_iteration(const struct xb_test_context *context, xb_error *error);
xb_status xb_sync_phase(const struct xb_test_context *context, xb_error *error);

/* Once for each test, with this rank's status. Returns when all have finished, or any has failed.
 */
xb_status xb_sync_end_test(struct xb_comm *comm, xb_status status, xb_error *error);

#endif
