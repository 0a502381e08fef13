#include "engine/run.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "engine/evidence.h"
#include "engine/executors/registry.h"
#include "engine/left_out.h"
#include "engine/ranks/merge.h"
#include "engine/ranks/sync.h"
#include "plan/check/devices.h"
#include "settings/judging.h"

/* A dry run lists only the beginning of a sweep that has more than LONG_SWEEP tests. */
enum { LONG_SWEEP = 100000, LISTED_OF_LONG_SWEEP = 1000 };

/*
 * A passing disturbance ends in the pause before a round of retests, or is outlasted by a retest's
 * sampling. Where many tests are repeated, they divide ROUND_SAMPLING_NS among them.
 */
enum { RETEST_ROUNDS = 2, RETEST_PAUSE_NS = 100000000, RETEST_SAMPLING_NS = 150000000 };
#define ROUND_SAMPLING_NS (5 * XB_NS_PER_S)

/* Only tests that are slow far beyond any noise make a round last this long. */
enum { LONGEST_ROUND_S = 20 };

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
    xb_note_missing_gpus(result->machine, plan->missing_gpus, &result->notes);
    xb_settings_note_unused(plan->settings, gpus, &result->notes);
    for (size_t s = 0; s < plan->test_settings_count; s++)
        xb_settings_note_unused(plan->test_settings[s], gpus, &result->notes);
}

xb_status xb_result_for_plan(enum xb_result_kind kind, const struct xb_machine *machine,
                             const struct xb_plan *plan, struct xb_result **result, xb_error *error)
{
    XB_TRY(xb_result_create(kind, machine, plan ? plan->settings : NULL, result, error));
    xb_notes_extend(&(*result)->notes, &machine->notes);
    if (plan)
        describe_plan(*result, plan);
    return XB_OK;
}

/*
 * Collective. Leaves *test alone if it has yet to run. Sets it to NULL if this rank has no test
 * left, or the run is to end.
 */
static xb_status next_test(struct xb_run_state *run, struct xb_cursor *cursor,
                           const struct xb_test **test, xb_error *error)
{
    if (run->is_soak_round)
        XB_TRY(xb_sync_any(run->comm, &run->should_end, error));
    if (run->session && xb_session_take_interrupt(run->session))
        return XB_FAIL(error, XB_ERROR_INTERRUPTED, "interrupted");
    if (run->should_end)
        *test = NULL;
    if (*test || run->should_end || (run->result->out_of_time && !run->again))
        return XB_OK;
    do {
        xb_cursor_add_busy_gpus(cursor, xb_gpu_found_busy(run));
        XB_TRY(xb_cursor_next(cursor, test, error));
        run->test_number++;
    } while (*test && run->again &&
             !(run->test_number <= run->planned_count && run->again[run->test_number - 1]));
    if (*test && run->again && xb_now_ns() > run->retests_end_ns) {
        xb_note(&run->result->notes,
                "some slow tests were not repeated, since a round of retests ends after %d s",
                LONGEST_ROUND_S);
        *test = NULL;
    }
    if (*test && xb_must_turn_to_retests(run)) {
        run->result->out_of_time = true;
        *test = NULL;
    }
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

static xb_status run_tests(struct xb_run_state *run, xb_error *error)
{
    struct xb_cursor *cursor = xb_cursor_open(run->plan);
    const struct xb_test *test = NULL;
    xb_status status = cursor ? XB_OK : XB_OUT_OF_MEMORY(error);

    if (cursor && !run->session && is_long_sweep(run->plan)) {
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
        run->test = next == XB_NEXT_OWN ? test : NULL;
        if (status == XB_OK && next != XB_NEXT_NONE)
            status = xb_run_test(run, error);
        run->test = NULL;
        if (next == XB_NEXT_OWN)
            test = NULL;
    }
    xb_cursor_close(cursor);
    if (status != XB_ERROR_INTERRUPTED)
        return status;
    if (run->session) {
        atomic_store(&run->session->interrupted, false);
        run->result->out_of_time = xb_time_is_up(&run->session->time_limit);
    }
    run->interrupted = true;
    return XB_OK;
}

/* How long each retest samples. Under a time limit, the round samples for half of what is left. */
static int64_t retest_ns(const struct xb_run_state *run, size_t count)
{
    const int64_t left_ns = run->session->time_limit.stop_ns - xb_now_ns();
    const int64_t each_ns =
        XB_LESSER(ROUND_SAMPLING_NS, left_ns / 2) / (int64_t)XB_GREATER(count, 1);

    return XB_GREATER(XB_LESSER(RETEST_SAMPLING_NS, each_ns), 1);
}

static xb_status run_retests(struct xb_run_state *run, xb_error *error)
{
    bool *again = calloc(run->planned_count + 1, sizeof *again);
    xb_status status = XB_OK;
    size_t count = 0;

    if (!again || !run->reviewer->choose(run->reviewer->context, run->result, again))
        status = XB_OUT_OF_MEMORY(error);
    for (size_t t = 0; status == XB_OK && t < run->planned_count; t++)
        count += again[t] = again[t] && !run->stop_reason;
    if (status == XB_OK && (count > 0 || run->comm)) {
        const bool is_real = !run->session->machine->gpus.simulated;

        if (count > 0 && is_real)
            nanosleep(&(struct timespec){.tv_nsec = RETEST_PAUSE_NS}, NULL);
        run->retest_ns = retest_ns(run, count);
        run->retests_end_ns = is_real ? xb_now_ns() + LONGEST_ROUND_S * XB_NS_PER_S : INT64_MAX;
        run->notifier.event.test_count = run->result->test_count + count;
        run->again = again;
        status = run_tests(run, error);
        run->again = NULL;
        if (run->interrupted)
            run->result->planned_tests = run->notifier.event.test_count;
    }
    free(again);
    return status;
}

static xb_status run_all(struct xb_run_state *run, xb_error *error)
{
    XB_TRY(run_tests(run, error));
    if (run->result->out_of_time)
        XB_TRY(xb_leave_out_the_rest(run, error));
    run->planned_count = run->result->test_count;
    for (int round = 0; run->reviewer && !run->interrupted && round < RETEST_ROUNDS; round++)
        XB_TRY(run_retests(run, error));
    return XB_OK;
}

static void read_evidence(const struct xb_run_state *run, enum xb_moment moment)
{
    if (!run->reviewer)
        return;
    xb_takeover_open(&run->session->takeover);
    xb_read_evidence(run->session, run->plan, moment, &run->result->machine->gpus);
    xb_takeover_close(&run->session->takeover);
}

void xb_run_plan(struct xb_run_state *run, const struct xb_plan *plan)
{
    struct xb_result *result = run->result;
    xb_error failure;

    run->plan = plan;
    /* A round's result is not the soak's, so it must not be reported in its place. */
    if (run->session && run->session->time_limit.stop_ns != INT64_MAX && !run->is_soak_round) {
        run->notifier.takeover = &run->session->takeover;
        run->session->takeover.run = run;
    }
    run->notifier.began_ns = xb_now_ns();
    run->notifier.event = (xb_event){.result = result, .test_count = result->planned_tests};
    if (run->comm) {
        run->comm->independent = run->reviewer != NULL;
        run->comm->is_soak = run->is_soak_round;
    }

    xb_status status = run->comm ? xb_merge_notes(run->comm, result, &failure) : XB_OK;

    xb_notify(&run->notifier, XB_EVENT_RUN_STARTED, "");
    read_evidence(run, XB_BEFORE_LOAD);
    if (status == XB_OK)
        status = run_all(run, &failure);
    read_evidence(run, XB_AFTER_LOAD);
    if (run->session)
        run->session->takeover.run = NULL;
    if (status != XB_OK)
        run->breakdown = failure;
    xb_result_conclude(result, status != XB_OK ? &failure : NULL, run->interrupted,
                       run->notifier.began_ns);
    if (!result->cut_short)
        result->last_echo = xb_arena_string(&result->arena, plan->last_echo);
}

/* A plan's own checks cannot refuse these jobs, since a dry run may list them. */
static xb_status check_runners(const struct xb_machine *machine, const struct xb_plan *plan,
                               xb_error *error)
{
    for (size_t t = 0; t < plan->test_count; t++) {
        const struct xb_test *test = &plan->tests[t];

        if (test->skip_reason || (test->settings && test->settings->skip_unavailable))
            continue;
        for (size_t i = 0; i < test->transfer_count; i++) {
            const struct xb_runner_class *runner = xb_runner_for(test->transfers[i].executor.kind);

            if (runner->check_machine)
                XB_TRY(runner->check_machine(machine, error));
        }
    }
    return XB_OK;
}

xb_status xb_check_run(const xb_session *session, const xb_plan *plan, xb_status status,
                       xb_error *error)
{
    if (status == XB_OK && session->comm && plan->settings->interactive)
        status = XB_FAIL(error, XB_ERROR_INPUT,
                         "interactive (USE_INTERACTIVE) cannot run across ranks: the others would "
                         "take a pause for a stall");
    if (status == XB_OK)
        status = check_runners(session->machine, plan, error);
    /* Each rank has its own environment, so its settings may differ. */
    return xb_comm_agree(session->comm, status, NULL, error);
}

/* The note names the host, since notes that are alike on several ranks are shown only once. */
void xb_note_missing_gpus(const struct xb_machine *machine, uint64_t missing,
                          struct xb_notes *notes)
{
    for (int g = 0; g < machine->missing_gpu_count; g++)
        if (missing >> g & 1)
            xb_note(notes, "%s has lost the GPU at %s, which is left out: %s", machine->host,
                    machine->missing_gpus[g].pci_address, machine->missing_gpus[g].reason);
}

xb_status xb_check_gpus_present(const struct xb_machine *machine,
                                const struct xb_settings *settings, uint64_t missing,
                                xb_error *error)
{
    const struct xb_devices gpus = xb_count_devices(machine, settings, XB_DEVICE_GPU);
    const int count = __builtin_popcountll(missing);

    if (count == 1)
        return XB_FAIL(error, XB_ERROR_DEVICE, "the GPU at %s is lost",
                       machine->missing_gpus[__builtin_ctzll(missing)].pci_address);
    if (count > 1)
        return XB_FAIL(error, XB_ERROR_DEVICE, "%d GPUs are lost, the first at %s", count,
                       machine->missing_gpus[__builtin_ctzll(missing)].pci_address);
    if (gpus.visible < settings->min_gpus && xb_settings_demand(settings, "min_gpus"))
        return XB_FAIL(error, XB_ERROR_DEVICE, "min_gpus asks for %" PRId64 ", but %s",
                       settings->min_gpus, xb_describe_devices(&gpus).text);
    return XB_OK;
}

void xb_fail_for_missing_gpus(struct xb_result *result, const xb_error *cause)
{
    result->outcome = XB_OUTCOME_FAILED;
    result->reason = xb_arena_printf(&result->arena, "%s%s%s", result->reason ? result->reason : "",
                                     result->reason ? "; " : "", cause->message);
}
