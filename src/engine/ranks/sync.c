#include "engine/ranks/sync.h"

#include "engine/jobs.h"

/* Like xb_comm_agree. A rank that goes on alone keeps its own status and slots. */
static xb_status agree(struct xb_comm *comm, xb_status status, int64_t slots[XB_REDUCE_SLOTS],
                       xb_error *error)
{
    xb_error agreed;

    if (status != XB_OK)
        agreed = *error;

    const xb_status all = xb_comm_agree(comm, status, slots, &agreed);

    if (xb_comm_is_broken(comm) && !xb_comm_ends_run(comm)) {
        comm->error_is_shared = false;
        return status;
    }
    if (all != XB_OK)
        *error = agreed;
    return all;
}

/* Returns the same hash on ranks that have the same shared test, and 0 for an unshared one. */
static int64_t hash_of(const struct xb_test *test)
{
    uint32_t hash = 1;

    if (!test || !test->is_shared)
        return 0;
    for (const char *letter = test->name; *letter; letter++)
        hash = hash * 31 + (unsigned char)*letter;
    return (int64_t)hash + 1;
}

xb_status xb_sync_begin_test(struct xb_comm *comm, xb_status status, const struct xb_test *test,
                             enum xb_next_test *next, xb_error *error)
{
    const int64_t hash = hash_of(test);
    int64_t slots[XB_REDUCE_SLOTS] = {[XB_REDUCE_BUSY] = test != NULL,
                                      [XB_REDUCE_FLAG] = test && !test->is_shared,
                                      [XB_REDUCE_VALUE] = hash,
                                      [XB_REDUCE_NEGATED_VALUE] = -hash};

    if (test && test->settings)
        slots[XB_REDUCE_TIMEOUT] = xb_timeout_ns(test->settings);
    *next = test ? XB_NEXT_OWN : XB_NEXT_NONE;
    if (!comm)
        return status;
    XB_TRY(agree(comm, status, slots, error));

    const bool any_unshared = slots[XB_REDUCE_FLAG];

    comm->in_shared_test = !any_unshared;
    if (slots[XB_REDUCE_BUSY] && (!test || (test->is_shared && any_unshared)))
        *next = XB_NEXT_OTHERS;
    /* A rank that has no part in the test must wait as long as any other may take. */
    if (slots[XB_REDUCE_TIMEOUT] > 0)
        comm->timeout_ns = slots[XB_REDUCE_TIMEOUT];
    if (comm->independent && comm->most_judged_timeout_ns > 0)
        comm->timeout_ns = XB_LESSER(comm->timeout_ns, comm->most_judged_timeout_ns);
    if (!any_unshared && slots[XB_REDUCE_VALUE] != -slots[XB_REDUCE_NEGATED_VALUE])
        return XB_FAIL(error, XB_ERROR_INPUT,
                       "the ranks have come to different tests, and one names ranks: their "
                       "settings or hardware differ");
    if (comm->independent && slots[XB_REDUCE_VALUE] > 0)
        return XB_FAIL(error, XB_ERROR_INPUT, "a test that names ranks cannot be judged");
    return XB_OK;
}

xb_status xb_sync_skip(struct xb_comm *comm, const struct xb_test *test, struct xb_test_result *row,
                       struct xb_arena *arena, xb_error *error)
{
    xb_status status = XB_OK;

    if (!comm || !test->is_shared)
        return XB_OK;
    if (row->outcome == XB_OUTCOME_SKIPPED)
        status = XB_LACKS(error, row->lack, "%s", row->reason);
    status = xb_comm_agree(comm, status, NULL, error);
    comm->error_is_shared = false;
    if (status != XB_ERROR_UNAVAILABLE)
        return status;
    if (row->outcome != XB_OUTCOME_SKIPPED) {
        row->reason = xb_arena_string(arena, error->message);
        row->lack = error->lack;
    }
    row->outcome = XB_OUTCOME_SKIPPED;
    return XB_OK;
}

/* Replaces *level with the maximum of all ranks' levels. */
static xb_status barrier(struct xb_comm *comm, enum xb_barrier_depth depth, int *level,
                         xb_error *error)
{
    for (bool waits = comm != NULL; waits;) {
        int64_t slots[XB_REDUCE_SLOTS] = {[XB_REDUCE_BUSY] = true,
                                          [XB_REDUCE_FLAG] = atomic_load(comm->interrupted),
                                          [XB_REDUCE_VALUE] = *level,
                                          [XB_REDUCE_DEPTH] = depth};

        XB_TRY(agree(comm, XB_OK, slots, error));
        /* In an open-ended test an interrupt is no error, so it must be passed on here. */
        if (slots[XB_REDUCE_FLAG])
            atomic_store(comm->interrupted, true);
        *level = (int)slots[XB_REDUCE_VALUE];
        waits = slots[XB_REDUCE_DEPTH] > depth;
    }
    return XB_OK;
}

xb_status xb_sync_barrier(struct xb_comm *comm, enum xb_barrier_depth depth, xb_error *error)
{
    return barrier(comm, depth, &(int){0}, error);
}

xb_status xb_sync_max(struct xb_comm *comm, const struct xb_test *test, int *level, xb_error *error)
{
    return barrier(comm, XB_WITHIN_PHASE, test->is_shared ? level : &(int){0}, error);
}

/* After an interrupt no row is gathered, so only the agreement can name a rank whose GPU hangs. */
static bool shares_failure(const struct xb_comm *comm)
{
    return comm->is_soak ? comm->in_shared_test || atomic_load(comm->interrupted)
                         : !comm->independent;
}

xb_status xb_sync_any(struct xb_comm *comm, bool *flag, xb_error *error)
{
    int64_t slots[XB_REDUCE_SLOTS] = {[XB_REDUCE_FLAG] = *flag};

    XB_TRY(xb_comm_agree(comm, XB_OK, slots, error));
    *flag = slots[XB_REDUCE_FLAG];
    return XB_OK;
}

xb_status xb_sync_end_test(struct xb_comm *comm, xb_status status, xb_error *error)
{
    if (!comm || (status != XB_OK && comm->error_is_shared))
        return status;

    const bool reports =
        status != XB_OK && (shares_failure(comm) || status == XB_ERROR_INTERRUPTED);
    xb_error shared = reports ? *error : (xb_error){0};

    for (bool busy = true; busy;) {
        int64_t slots[XB_REDUCE_SLOTS] = {0};

        if (agree(comm, shared.status, slots, &shared) != XB_OK) {
            *error = shared;
            return shared.status;
        }
        busy = slots[XB_REDUCE_BUSY];
    }
    return status;
}
