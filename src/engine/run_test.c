/* One test of a run: this rank's part of it, the merging of all ranks' parts, and its limits. */
#include "engine/measure/measure.h"
#include "engine/ranks/merge.h"
#include "engine/ranks/sync.h"
#include "engine/run.h"
#include "engine/test_result.h"
#include "result/limits.h"

/* Fails a measured test that misses one of its limits, and names the first. */
static void judge_limits(const struct xb_test *planned, struct xb_test_result *test,
                         struct xb_result *result)
{
    struct xb_text reason = {0};

    if (test->outcome != XB_OUTCOME_OK)
        return;

    size_t misses =
        xb_count_misses(result->machine, test, xb_letters_of(planned->settings), &reason);

    if (misses > 0 && planned->has_fewer_threads && !planned->left_out_limit) {
        test->limits_are_excused = true;
        misses = 0;
    }
    if (planned->left_out_limit && misses++ == 0)
        xb_text_printf(&reason, "a transfer with a limit was left out: %s",
                       planned->left_out_reason);
    if (misses > 1)
        xb_text_printf(&reason, "; %zu limits were missed in all", misses);
    if (misses > 0) {
        test->outcome = XB_OUTCOME_FAILED;
        test->reason = xb_arena_string(&result->arena, xb_text_string(&reason));
    }
    xb_text_free(&reason);
}

static void record_failure(struct xb_run_state *run, struct xb_test_result *row,
                           const xb_error *failure)
{
    const struct xb_settings *settings = run->test->settings;
    struct xb_result *result = run->result;
    /* Some things can be known to be missing only by asking for them. */
    const bool skips = failure->status == XB_ERROR_UNAVAILABLE && settings->skip_unavailable &&
                       !run->test->is_required && !xb_fails_without(run->test, failure->lack);

    row->outcome = skips ? XB_OUTCOME_SKIPPED : XB_OUTCOME_FAILED;
    row->error = failure->status;
    row->lack = failure->status == XB_ERROR_MEMORY ? XB_LACK_FREE_MEMORY : failure->lack;
    /* The work that keeps the GPU busy is an earlier test's. */
    for (size_t t = 0; t < row->transfer_count && failure->lack == XB_LACK_IDLE_GPU; t++)
        row->transfers[t].at_fault = false;
    row->reason = xb_arena_string(&result->arena, failure->message);
    if (failure->hint[0])
        xb_note(&row->notes, "%s", failure->hint);
    /* All members wait for one that hangs, and every later size would wait as long again. */
    if (failure->status == XB_ERROR_TIMEOUT && run->test->has_collectives) {
        row->reason = xb_arena_printf(
            &result->arena, "a collective did not end, and any member may be the cause: %s",
            failure->message);
        run->collective_stop_reason =
            xb_arena_printf(&result->arena, "not run after the collective of test %zu timed out",
                            result->test_count + 1);
    }
    if (failure->status == XB_ERROR_MISMATCH && !settings->continue_on_error)
        run->stop_reason = xb_arena_printf(
            &result->arena,
            "not run after the mismatch in test %zu; CONTINUE_ON_ERROR=1 carries on",
            result->test_count + 1);
}

bool xb_add_failed_test(struct xb_run_state *run, const xb_error *failure)
{
    struct xb_test_result *row = xb_result_add_test(run->result, run->test);

    if (!row)
        return false;
    row->retest_of = run->again ? run->test_number : 0;
    record_failure(run, row, failure);
    return true;
}

static xb_status measure(struct xb_run_state *run, struct xb_test_result *row, xb_error *failure)
{
    struct xb_measurement measurement = {
        .test = run->test,
        .result = row,
        .arena = &run->result->arena,
        .notifier = &run->notifier,
        .checks_every_iteration = run->is_soak_round,
        .evidence = run->reviewer ? &run->result->machine->gpus : NULL,
        .retest_ns = run->again ? run->retest_ns : 0,
    };
    const xb_status status = xb_measure_test(run->session, &measurement, failure);

    if (status != XB_OK && status != XB_ERROR_INTERRUPTED) {
        record_failure(run, row, failure);
        row->reason_names_rank = run->comm && run->comm->error_is_shared;
    } else if (measurement.own_timeout.status != XB_OK) {
        record_failure(run, row, &measurement.own_timeout);
    }
    return status;
}

/* Skips the test or measures it, in step with the other ranks. */
static xb_status fill_row(struct xb_run_state *run, struct xb_test_result *row, xb_error *error)
{
    const char *stop_reason = run->test->has_collectives && !run->stop_reason
                                  ? run->collective_stop_reason
                                  : run->stop_reason;

    row->retest_of = run->again ? run->test_number : 0;
    run->notifier.event.test = run->result->test_count;
    run->notifier.event.iteration = 0;
    run->notifier.event.iteration_count = 0;
    if (row->outcome == XB_OUTCOME_OK && stop_reason) {
        row->outcome = XB_OUTCOME_SKIPPED;
        row->reason = stop_reason;
    }

    const xb_status status = xb_sync_skip(run->comm, run->test, row, &run->result->arena, error);

    if (status == XB_OK && row->outcome == XB_OUTCOME_OK && run->session)
        return measure(run, row, error);
    return xb_sync_end_test(run->comm, status, error);
}

static void judge_row(const struct xb_run_state *run, struct xb_test_result *row)
{
    const struct xb_test *test = run->test;

    if (run->session &&
        (xb_fails_without(test, test->skip_lack) || (test->is_required && test->skip_reason))) {
        row->outcome = XB_OUTCOME_FAILED;
        row->error = XB_ERROR_UNAVAILABLE;
    }
    if (test->left_out > 0)
        xb_note(&row->notes, "%zu transfer%s left out: %s", test->left_out,
                test->left_out == 1 ? " was" : "s were", test->left_out_reason);
    if (run->session && !test->is_shared)
        judge_limits(test, row, run->result);
}

/*
 * Observers see the result while the test runs, so its row is appended only when it has ended. The
 * row is dropped if the communicator breaks, or if the run is interrupted before the test fails.
 */
static xb_status run_own_part(struct xb_run_state *run, xb_error *error)
{
    struct xb_result *result = run->result;
    struct xb_test_result row;

    if (!xb_test_result_init(&row, run->test, &result->arena))
        return xb_sync_end_test(run->comm, XB_OUT_OF_MEMORY(error), error);

    const xb_status status = fill_row(run, &row, error);
    const bool interrupted = status == XB_ERROR_INTERRUPTED;

    if (xb_comm_ends_run(run->comm) || (interrupted && row.outcome != XB_OUTCOME_FAILED)) {
        xb_notes_free(&row.notes);
        return status;
    }
    if (!interrupted)
        judge_row(run, &row);
    if (!xb_result_append_test(result, &row)) {
        xb_notes_free(&row.notes);
        return XB_OUT_OF_MEMORY(error);
    }
    if (interrupted)
        return status;
    return result->arena.failed || row.notes.failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

xb_status xb_run_test(struct xb_run_state *run, xb_error *error)
{
    const struct xb_test *test = run->test;
    struct xb_result *result = run->result;
    const size_t before = result->test_count;

    if (test)
        XB_TRY(run_own_part(run, error));
    else if (xb_sync_end_test(run->comm, XB_OK, error) == XB_ERROR_INTERRUPTED ||
             xb_comm_ends_run(run->comm))
        return error->status;
    if (run->comm && !run->comm->independent)
        XB_TRY(xb_merge_test(run->comm, result, test != NULL, test && test->is_shared, error));
    if (result->test_count == before)
        return XB_OK;
    if (result->planned_tests > 0 && !run->again)
        result->planned_tests += result->test_count - before - (test != NULL);
    if (run->session && test && test->is_shared && result->machine->rank == 0)
        judge_limits(test, &result->tests[before], result);
    xb_notify(&run->notifier, XB_EVENT_TEST_FINISHED, result->tests[before].name);
    return XB_OK;
}
