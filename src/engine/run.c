/* Going through a plan: for real, or as a dry run. */
#include "engine/run.h"

#include <stdlib.h>

#include "base/clock.h"
#include "engine/missing_gpus.h"
#include "engine/ranks/merge.h"
#include "engine/ranks/sync.h"
#include "engine/run_test.h"
#include "settings/judging.h"
#include "workflow/soak.h"

/* A dry run of a sweep that is longer than the first lists only as many tests as the second. */
enum { LONG_SWEEP = 100000, LISTED_OF_LONG_SWEEP = 1000 };

/* The pause lets a passing disturbance end. */
enum { RETEST_ROUNDS = 2, RETEST_PAUSE_NS = 300000000 };

static void describe_plan(struct xb_result *result, const struct xb_plan *plan)
{
    struct xb_arena *arena = &result->arena;
    const struct xb_gpu_set *gpus = &result->machine->gpus;
    struct xb_setting_record *parameters =
        xb_arena_copy(arena, plan->parameters, plan->parameter_count, sizeof *parameters);

    for (size_t p = 0; parameters && p < plan->parameter_count; p++) {
        parameters[p].key = xb_arena_string(arena, parameters[p].key);
        parameters[p].value = xb_arena_string(arena, parameters[p].value);
        parameters[p].type = xb_arena_string(arena, parameters[p].type);
        parameters[p].source = xb_arena_string(arena, parameters[p].source);
    }
    result->preset = xb_arena_string(arena, plan->preset);
    result->description = xb_arena_string(arena, plan->description);
    result->views = xb_views_copy(arena, plan->views, plan->view_count);
    result->view_count = arena->failed ? 0 : plan->view_count;
    result->parameters = parameters;
    result->parameter_count = arena->failed ? 0 : plan->parameter_count;
    result->planned_tests = xb_plan_count(plan);
    xb_notes_extend(&result->notes, &plan->notes);
    xb_note_lost_gpus(result->machine, plan->lost_gpus, &result->notes);
    xb_settings_note_unused(plan->settings, gpus, &result->notes);
    for (size_t s = 0; s < plan->test_settings_count; s++)
        xb_settings_note_unused(plan->test_settings[s], gpus, &result->notes);
}

static xb_status start_result(enum xb_result_kind kind, const struct xb_machine *machine,
                              const struct xb_plan *plan, struct xb_result **result,
                              xb_error *error)
{
    XB_TRY(xb_result_create(kind, machine, plan ? plan->settings : NULL, result, error));
    xb_notes_extend(&(*result)->notes, &machine->notes);
    if (plan)
        describe_plan(*result, plan);
    return XB_OK;
}

/* Keeps a *test that is still to be taken, and leaves it NULL if this rank has none left. */
static xb_status next_test(struct xb_run_state *run, struct xb_cursor *cursor,
                           const struct xb_test **test, xb_error *error)
{
    if (run->session && atomic_exchange(&run->session->interrupted, false))
        return XB_FAIL(error, XB_ERROR_INTERRUPTED, "interrupted");
    if (*test || (run->round && run->round->enough))
        return XB_OK;
    do {
        XB_TRY(xb_cursor_next(cursor, test, error));
        run->test_number++;
    } while (*test && run->again &&
             !(run->test_number <= run->planned_count && run->again[run->test_number - 1]));
    return XB_OK;
}

static bool is_long_sweep(const struct xb_plan *plan)
{
    for (size_t t = 0; t < plan->test_count; t++) {
        const struct xb_lazy_tests *lazy = plan->tests[t].lazy;

        if (lazy && (lazy->count == 0 || lazy->count > LONG_SWEEP))
            return true;
    }
    return false;
}

static xb_status run_tests(struct xb_run_state *run, const struct xb_plan *plan, xb_error *error)
{
    struct xb_cursor *cursor = xb_cursor_open(plan);
    const struct xb_test *test = NULL;
    xb_status status = cursor ? XB_OK : XB_OUT_OF_MEMORY(error);

    if (cursor && !run->session && is_long_sweep(plan)) {
        xb_cursor_limit(cursor, LISTED_OF_LONG_SWEEP);
        xb_note(&run->result->notes, "a dry run lists only the first %d tests of so long a sweep",
                LISTED_OF_LONG_SWEEP);
    }
    if (cursor && run->session && !run->again)
        xb_cursor_note_endings(cursor, &run->result->notes);
    run->test_number = 0;
    for (enum xb_next_test next = XB_NEXT_OWN; next != XB_NEXT_NONE && status == XB_OK;) {
        status = next_test(run, cursor, &test, error);
        status = xb_sync_begin_test(run->comm, status, test, &next, error);
        if (status == XB_OK && next != XB_NEXT_NONE)
            status = xb_run_test(run, next == XB_NEXT_OWN ? test : NULL, error);
        if (next == XB_NEXT_OWN)
            test = NULL;
    }
    xb_cursor_close(cursor);
    if (status != XB_ERROR_INTERRUPTED)
        return status;
    if (run->session)
        atomic_store(&run->session->interrupted, false);
    run->interrupted = true;
    return XB_OK;
}

static xb_status run_retests(struct xb_run_state *run, const struct xb_plan *plan, xb_error *error)
{
    bool *again = calloc(run->planned_count + 1, sizeof *again);
    xb_status status = XB_OK;
    size_t count = 0;

    if (!again || !run->reviewer->choose(run->reviewer->context, run->result, again))
        status = XB_OUT_OF_MEMORY(error);
    for (size_t t = 0; status == XB_OK && t < run->planned_count; t++)
        count += again[t] = again[t] && !run->stop_reason;
    if (status == XB_OK && (count > 0 || run->comm)) {
        if (count > 0 && !run->session->machine->gpus.simulated)
            nanosleep(&(struct timespec){.tv_nsec = RETEST_PAUSE_NS}, NULL);
        run->notifier.event.test_count = run->result->test_count + count;
        run->again = again;
        status = run_tests(run, plan, error);
        run->again = NULL;
        if (run->interrupted)
            run->result->planned_tests = run->notifier.event.test_count;
    }
    free(again);
    return status;
}

static xb_status run_all(struct xb_run_state *run, const struct xb_plan *plan, xb_error *error)
{
    XB_TRY(run_tests(run, plan, error));
    run->planned_count = run->result->test_count;
    for (int round = 0; run->reviewer && round < RETEST_ROUNDS; round++)
        if (!run->interrupted)
            XB_TRY(run_retests(run, plan, error));
    return XB_OK;
}

/* A run that breaks down part-way still returns the tests that it finished. */
static void complete(struct xb_run_state *run, const struct xb_plan *plan)
{
    struct xb_result *result = run->result;
    xb_error failure;

    run->notifier.began_ns = xb_now_ns();
    run->notifier.event = (xb_event){.result = result, .test_count = result->planned_tests};
    if (run->comm)
        run->comm->independent = run->reviewer != NULL;

    bool broke_down = run->comm && xb_merge_notes(run->comm, result, &failure) != XB_OK;

    xb_notify(&run->notifier, XB_EVENT_RUN_STARTED, "");
    broke_down = broke_down || run_all(run, plan, &failure) != XB_OK;

    xb_result_conclude(result, broke_down ? &failure : NULL, run->interrupted,
                       run->notifier.began_ns);
    if (run->round)
        run->round->broke_down = broke_down;
    if (!broke_down && !run->interrupted)
        result->last_echo = xb_arena_string(&result->arena, plan->last_echo);
}

xb_status xb_run_round(xb_session *session, const xb_plan *plan, struct xb_round *round,
                       xb_error *error)
{
    struct xb_run_state run = {.session = session,
                               .notifier = {.observer = round->observer, .context = round->context},
                               .round = round};

    XB_TRY(start_result(XB_RESULT_RUN, session->machine, plan, &run.result, error));
    xb_settings_note_unjudged(plan->settings, &run.result->notes);
    round->result = run.result;
    complete(&run, plan);
    round->interrupted = run.interrupted;
    return XB_OK;
}

/* A plan cannot tell, since it also serves a dry run. A preset's tests are skipped as they come. */
static xb_status check_nics(const struct xb_machine *machine, const struct xb_plan *plan,
                            xb_error *error)
{
    if (machine->nic_count == 0 || !machine->nics[0].simulated)
        return XB_OK;
    for (size_t t = 0; t < plan->test_count; t++) {
        const struct xb_test *test = &plan->tests[t];

        if (test->skip_reason || (test->settings && test->settings->skip_unavailable))
            continue;
        for (size_t i = 0; i < test->transfer_count; i++)
            if (test->transfers[i].executor.kind == XB_EXECUTOR_NIC)
                return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                               "simulated NICs move no data, and serve only for dryrun");
    }
    return XB_OK;
}

static xb_status check_run(const xb_session *session, const struct xb_plan *plan, xb_error *error)
{
    if (session->comm && plan->settings->soak > 0) {
        xb_error_set(error, XB_ERROR_INPUT, "soak cannot run across ranks");
        xb_error_hint(error, "set XB_MPI=off for each rank to soak alone, or use "
                             "--iterations=-SECONDS --verify every");
        return XB_ERROR_INPUT;
    }
    if (session->comm && plan->settings->interactive)
        return XB_FAIL(error, XB_ERROR_INPUT,
                       "interactive (USE_INTERACTIVE) cannot run across ranks: the others would "
                       "take a pause for a stall");
    return check_nics(session->machine, plan, error);
}

xb_status xb_run_reviewed(xb_session *session, const xb_plan *plan,
                          const struct xb_reviewer *reviewer, xb_observer observer, void *context,
                          xb_result **result, xb_error *error)
{
    struct xb_run_state run = {.session = session,
                               .comm = session->comm,
                               .notifier = {.observer = observer, .context = context},
                               .reviewer = reviewer};

    XB_TRY(xb_session_admit(session, plan, error));
    if (plan->settings->soak > 0 && reviewer) {
        const char *cause = plan->judge_is_implied ? xb_demanded_reference(plan->settings) : NULL;

        xb_error_set(error, XB_ERROR_INPUT, "soak cannot go with %s, which judges one pass",
                     cause ? cause : "a healthcheck");
        xb_error_hint(error, "%s",
                      cause ? "give the plan's tests an expect, which holds in every round"
                            : "soak another preset, and run the healthcheck after it");
        return XB_ERROR_INPUT;
    }

    const xb_status checked = check_run(session, plan, error);

    /* The ranks' variables may differ. */
    XB_TRY(session->comm ? xb_comm_agree(session->comm, checked, NULL, error) : checked);
    if (plan->settings->soak > 0)
        return xb_soak(session, plan, observer, context, result, error);
    XB_TRY(start_result(XB_RESULT_RUN, session->machine, plan, &run.result, error));
    if (reviewer)
        run.result->health = xb_arena_alloc(&run.result->arena, 1, sizeof *run.result->health);
    else
        xb_settings_note_unjudged(plan->settings, &run.result->notes);
    complete(&run, plan);
    *result = run.result;
    return XB_OK;
}

xb_status xb_run(xb_session *session, const xb_plan *plan, xb_observer observer, void *context,
                 xb_result **result, xb_error *error)
{
    xb_error lack;

    XB_TRY(xb_session_admit(session, plan, error));

    const char *reference = xb_demanded_reference(plan->settings);
    xb_status presence =
        xb_check_gpus_present(session->machine, plan->settings, plan->lost_gpus, &lack);

    if (session->comm)
        presence = xb_comm_agree(session->comm, presence, NULL, &lack);
    XB_TRY(xb_run_reviewed(session, plan, NULL, observer, context, result, error));
    if (presence != XB_OK) {
        xb_fail_for_missing_gpus(*result, &lack);
    } else if (reference && (*result)->outcome == XB_OUTCOME_OK) {
        (*result)->outcome = XB_OUTCOME_SKIPPED;
        (*result)->reason = xb_arena_printf(
            &(*result)->arena,
            "%s judged nothing: xb_healthcheck judges a plan, and xb_run does not", reference);
    }
    return XB_OK;
}

xb_status xb_dry_run(const xb_session *session, const xb_plan *plan, xb_result **result,
                     xb_error *error)
{
    struct xb_run_state run = {.comm = session->comm};

    XB_TRY(xb_session_admit(session, plan, error));
    XB_TRY(xb_soak_check(plan, error));
    XB_TRY(start_result(XB_RESULT_DRY_RUN, session->machine, plan, &run.result, error));
    if (plan->settings->soak > 0)
        xb_note(&run.result->notes, "a dry run lists one round of the soak");
    complete(&run, plan);
    *result = run.result;
    return XB_OK;
}

xb_status xb_topology(const xb_session *session, xb_result **result, xb_error *error)
{
    return start_result(XB_RESULT_TOPOLOGY, session->machine, NULL, result, error);
}
