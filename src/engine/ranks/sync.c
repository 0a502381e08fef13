#include "engine/ranks/sync.h"

/* Alike on ranks that have the same shared test; 0 for any other. */
static int64_t mark_of(const struct xb_test *test)
{
    uint32_t mark = 1;

    if (!test || !test->is_shared)
        return 0;
    for (const char *letter = test->name; *letter; letter++)
        mark = mark * 31 + (unsigned char)*letter;
    return (int64_t)mark + 1;
}

xb_status xb_step_begin(struct xb_world *world, xb_status status, const struct xb_test *test,
                        enum xb_turn *turn, xb_error *error)
{
    const int64_t mark = mark_of(test);
    int64_t votes[XB_VOTES] = {[XB_VOTE_BUSY] = test != NULL,
                               [XB_VOTE_YES] = test && !test->is_shared,
                               [XB_VOTE_MARK] = mark,
                               [XB_VOTE_NEGATED_MARK] = -mark};

    if (test && test->settings)
        votes[XB_VOTE_TIMEOUT] = (int64_t)(test->settings->timeout * (double)XB_NS_PER_S);
    *turn = test ? XB_TURN_OWN : XB_TURN_NONE;
    if (!world)
        return status;
    XB_TRY(xb_world_agree(world, status, votes, error));

    const bool any_unshared = votes[XB_VOTE_YES];

    if (votes[XB_VOTE_BUSY] && (!test || (test->is_shared && any_unshared)))
        *turn = XB_TURN_OTHERS;
    /* A rank that only attends must wait as long as any other may take. */
    if (votes[XB_VOTE_TIMEOUT] > 0)
        world->timeout_ns = votes[XB_VOTE_TIMEOUT];
    if (!any_unshared && votes[XB_VOTE_MARK] != -votes[XB_VOTE_NEGATED_MARK])
        return XB_FAIL(error, XB_ERROR_INPUT,
                       "the ranks have come to different tests, and one names ranks: their "
                       "settings or hardware differ");
    if (world->is_apart && votes[XB_VOTE_MARK] > 0)
        return XB_FAIL(error, XB_ERROR_INPUT, "a test that names ranks cannot be judged");
    return XB_OK;
}

xb_status xb_step_share_skip(struct xb_world *world, const struct xb_test *test,
                             struct xb_test_result *row, struct xb_arena *arena, xb_error *error)
{
    xb_status status = XB_OK;

    if (!world || !test->is_shared)
        return XB_OK;
    if (row->outcome == XB_OUTCOME_SKIPPED)
        status = XB_FAIL(error, XB_ERROR_UNAVAILABLE, "%s", row->reason);
    status = xb_world_agree(world, status, NULL, error);
    world->all_know = false;
    if (status != XB_ERROR_UNAVAILABLE)
        return status;
    if (row->outcome != XB_OUTCOME_SKIPPED)
        row->reason = xb_arena_string(arena, error->message);
    row->outcome = XB_OUTCOME_SKIPPED;
    return XB_OK;
}

/* A rank waits at its meeting for as long as another is at one of more haste. */
enum haste { BETWEEN_PHASES, BEFORE_ITERATION, IN_PASSING };

static xb_status meet(const struct xb_stage *stage, enum haste haste, int *level, xb_error *error)
{
    struct xb_session *session = stage->session;

    for (bool waits = session->world != NULL; waits;) {
        int64_t votes[XB_VOTES] = {[XB_VOTE_BUSY] = true,
                                   [XB_VOTE_YES] = level ? *level : 0,
                                   [XB_VOTE_MARK] = atomic_load(&session->interrupted),
                                   [XB_VOTE_HASTE] = haste};

        XB_TRY(xb_world_agree(session->world, XB_OK, votes, error));
        /* An interrupt is no error in an open-ended test, whose other copies would run on. */
        if (votes[XB_VOTE_MARK])
            atomic_store(&session->interrupted, true);
        if (level && stage->test->is_shared)
            *level = (int)votes[XB_VOTE_YES];
        waits = votes[XB_VOTE_HASTE] > haste;
    }
    return XB_OK;
}

xb_status xb_step_meet(const struct xb_stage *stage, bool *yes, xb_error *error)
{
    int level = yes && *yes;

    XB_TRY(meet(stage, IN_PASSING, &level, error));
    if (yes)
        *yes = level > 0;
    return XB_OK;
}

xb_status xb_step_greatest(const struct xb_stage *stage, int *level, xb_error *error)
{
    return meet(stage, IN_PASSING, level, error);
}

xb_status xb_step_line_up(const struct xb_stage *stage, xb_error *error)
{
    return meet(stage, BEFORE_ITERATION, NULL, error);
}

xb_status xb_step_next_phase(const struct xb_stage *stage, xb_error *error)
{
    return meet(stage, BETWEEN_PHASES, NULL, error);
}

xb_status xb_step_end(struct xb_world *world, xb_status status, xb_error *error)
{
    if (!world || (status != XB_OK && world->all_know))
        return status;

    const bool tells = status != XB_OK && (!world->is_apart || status == XB_ERROR_INTERRUPTED);
    xb_error told = tells ? *error : (xb_error){0};

    for (bool busy = true; busy;) {
        int64_t votes[XB_VOTES] = {0};

        if (xb_world_agree(world, told.status, votes, &told) != XB_OK) {
            *error = told;
            return told.status;
        }
        busy = votes[XB_VOTE_BUSY];
    }
    return status;
}
