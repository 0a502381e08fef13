#include "engine/run.h"

#include "engine/limits.h"
#include "engine/measure/measure.h"
#include "engine/ranks/merge.h"
#include "engine/ranks/sync.h"
#include "engine/test_result.h"

static void record_failure(struct xb_run_state *run, const struct xb_test_context *context,
                           const xb_error *failure)
{
    struct xb_result *result = run->result;
    /* Some things can be known to be missing only by asking for them. */
    const bool skips = failure->status == XB_ERROR_UNAVAILABLE &&
                       context->settings->skip_unavailable &&
                       !xb_fails_without(context->test, failure->lack);

    context->result->outcome = skips ? XB_OUTCOME_SKIPPED : XB_OUTCOME_FAILED;
    context->result->error = failure->status;
    context->result->reason = xb_arena_string(&result->arena, failure->message);
    if (failure->hint[0])
        xb_note(&context->result->notes, "%s", failure->hint);
    if (failure->status == XB_ERROR_MISMATCH && !context->settings->continue_on_error)
        run->stop_reason = xb_arena_printf(
            &result->arena,
            "not run after the mismatch in test %zu; CONTINUE_ON_ERROR=1 carries on",
            result->test_count);
}

static xb_status measure(struct xb_run_state *run, const struct xb_test *test,
                         struct xb_test_result *row, xb_error *failure)
{
    struct xb_test_context context = {
        .session = run->session,
        .test = test,
        .settings = test->settings,
        .result = row,
        .arena = &run->result->arena,
        .checks_every_iteration = run->checks_every_iteration,
    };

    /* Observers see the result meanwhile, and must not take this test for one that has passed. */
    run->result->test_count--;

    const xb_status status = xb_measure_test(&context, &run->notifier, failure);

    run->result->test_count++;
    if (status != XB_OK && status != XB_ERROR_INTERRUPTED)
        record_failure(run, &context, failure);
    else if (context.stall.status != XB_OK)
        record_failure(run, &context, &context.stall);
    return status;
}

static bool is_broken(const struct xb_run_state *run)
{
    return run->comm && xb_comm_is_broken(run->comm);
}

/* It leaves a row unless the ranks break up, or the run is interrupted before the test fails. */
static xb_status run_own_part(struct xb_run_state *run, const struct xb_test *test, xb_error *error)
{
    struct xb_result *result = run->result;
    struct xb_test_result *row = xb_result_add_test(result, test);

    if (!row)
        return xb_sync_end_test(run->comm, XB_OUT_OF_MEMORY(error), error);
    row->retest_of = run->again ? run->test_number : 0;
    run->notifier.event.test = result->test_count - 1;
    run->notifier.event.iteration = 0;
    run->notifier.event.iteration_count = 0;
    if (row->outcome == XB_OUTCOME_OK && run->stop_reason) {
        row->outcome = XB_OUTCOME_SKIPPED;
        row->reason = run->stop_reason;
    }

    xb_status status = xb_sync_skip(run->comm, test, row, &result->arena, error);

    if (status == XB_OK && row->outcome == XB_OUTCOME_OK && run->session)
        status = measure(run, test, row, error);
    else
        status = xb_sync_end_test(run->comm, status, error);
    if (status == XB_ERROR_INTERRUPTED && row->outcome == XB_OUTCOME_FAILED && !is_broken(run))
        return status;
    if (status == XB_ERROR_INTERRUPTED || is_broken(run)) {
        xb_notes_free(&result->tests[--result->test_count].notes);
        return status;
    }
    if (run->session && xb_fails_without(test, test->skip_lack)) {
        row->outcome = XB_OUTCOME_FAILED;
        row->error = XB_ERROR_UNAVAILABLE;
    }
    if (test->left_out > 0)
        xb_note(&row->notes, "%zu transfer%s left out: %s", test->left_out,
                test->left_out == 1 ? " was" : "s were", test->left_out_reason);
    if (run->session && !test->is_shared)
        xb_judge_limits(test, row, &result->arena);
    return result->arena.failed || row->notes.failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

xb_status xb_run_test(struct xb_run_state *run, xb_error *error)
{
    const struct xb_test *test = run->test;
    struct xb_result *result = run->result;
    const size_t before = result->test_count;

    if (test)
        XB_TRY(run_own_part(run, test, error));
    else if (xb_sync_end_test(run->comm, XB_OK, error) == XB_ERROR_INTERRUPTED || is_broken(run))
        return error->status;
    if (run->comm && !run->comm->independent)
        XB_TRY(xb_merge_test(run->comm, result, test != NULL, test && test->is_shared, error));
    if (result->test_count == before)
        return XB_OK;
    if (result->planned_tests > 0 && !run->again)
        result->planned_tests += result->test_count - before - (test != NULL);
    if (run->session && test && test->is_shared && result->machine->rank == 0)
        xb_judge_limits(test, &result->tests[before], &result->arena);
    xb_notify(&run->notifier, XB_EVENT_TEST_FINISHED, result->tests[before].name);
    return XB_OK;
}
