#include "workflow/soak.h"

#include <math.h>

#include "base/clock.h"
#include "engine/ranks/sync.h"
#include "engine/run.h"
#include "settings/judging.h"

static const double PROGRESS_EVERY_S = 0.2;

struct soak {
    const struct xb_settings *settings;
    struct xb_notifier notifier; /* the caller's */
    struct xb_result *kept;      /* the first round's, into which the others are folded */
    struct xb_soak_report report;
    struct xb_run_state round;
    size_t folded; /* how many of this round's rows have been folded */
    double test_began_s;
    double notified_s;
    bool ran;     /* this round has run a test, and not skipped them all */
    bool stopped; /* a failure has ended the soak */
};

static double elapsed_s(const struct soak *soak)
{
    return (double)(xb_now_ns() - soak->notifier.began_ns) / (double)XB_NS_PER_S;
}

static bool is_over(const struct soak *soak)
{
    return soak->stopped || elapsed_s(soak) >= soak->settings->soak;
}

/* Wrong data gives no figure. A round that only missed a limit keeps its figure. */
static double figure_of(const struct xb_test_result *test, enum xb_unit unit)
{
    double figures[] = {[XB_IN_GB_PER_S] = xb_measure_rate(xb_whole_measure(test), XB_MEDIAN),
                        [XB_IN_NS] = NAN,
                        [XB_IN_GFLOP_PER_S] = NAN};

    for (const struct xb_transfer_result *row = test->transfers;
         row < test->transfers + test->transfer_count; row++) {
        if (row->verdict == XB_WRONG)
            return NAN;
        figures[XB_IN_NS] = fmax(figures[XB_IN_NS], xb_latency_ns(row, XB_MEDIAN));
        figures[XB_IN_GFLOP_PER_S] =
            fmin(figures[XB_IN_GFLOP_PER_S], xb_gflop_per_s(row, XB_MEDIAN));
    }
    return figures[unit];
}

/* Loads give the figure only if the test has nothing else. */
static enum xb_unit unit_of(const struct xb_test_result *test)
{
    bool has_latency = false;
    bool only_computes = test->transfer_count > 0;

    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_transfer *transfer = &test->transfers[t].transfer;

        if (xb_op_class(transfer->op)->has_rate && transfer->op != XB_OP_LOAD)
            return XB_IN_GB_PER_S;
        has_latency |= transfer->op != XB_OP_LOAD;
        only_computes &= xb_computes(transfer->op, &transfer->options);
    }
    if (only_computes)
        return XB_IN_GFLOP_PER_S;
    return has_latency ? XB_IN_NS : XB_IN_GB_PER_S;
}

static void fold_test(struct soak *soak, size_t index)
{
    const struct xb_test_result *test = &soak->round.result->tests[index];
    const struct xb_test *planned = soak->round.test;
    const struct xb_settings *settings =
        planned && planned->settings ? planned->settings : soak->settings;
    const bool failed = test->outcome == XB_OUTCOME_FAILED;
    const double now_s = elapsed_s(soak);

    if (test->outcome == XB_OUTCOME_SKIPPED || index >= soak->kept->test_count)
        return;

    struct xb_test_result *row = &soak->kept->tests[index];

    if (!row->soak)
        row->soak = xb_arena_alloc(&soak->kept->arena, 1, sizeof *row->soak);
    if (!row->soak)
        return;
    soak->ran = true;
    soak->report.rounds = soak->notifier.event.round;
    row->soak->unit = unit_of(row);
    xb_soak_add(row->soak, soak->test_began_s, now_s, figure_of(test, row->soak->unit), failed);
    xb_soak_fold(row, test, (struct xb_soak_failure){soak->notifier.event.round, now_s},
                 &soak->kept->arena);
    if (failed && soak->report.first_failure.round == 0) {
        soak->report.first_failure = row->soak->first_failure;
        soak->report.failed_test = index;
    }
    if (soak->kept->soak)
        *soak->kept->soak = soak->report;
    soak->stopped |= failed && !settings->continue_on_error;
}

static void notify_progress(struct soak *soak, const xb_event *event)
{
    if (elapsed_s(soak) - soak->notified_s < PROGRESS_EVERY_S)
        return;
    soak->notified_s = elapsed_s(soak);
    soak->notifier.event.test = event->test;
    soak->notifier.event.iteration = event->iteration;
    soak->notifier.event.iteration_count = event->iteration_count;
    xb_notify(&soak->notifier, XB_EVENT_PROGRESS, event->text);
}

/* The caller is not told that a test has finished, since a later round may yet fail it. */
static void observe_round(const xb_event *event, void *context)
{
    struct soak *soak = context;

    if (event->kind == XB_EVENT_RUN_STARTED && !soak->kept) {
        soak->kept = soak->round.result;
        /* Reports that are written as the run goes must know from the start that it is a soak. */
        soak->kept->soak = xb_arena_copy(&soak->kept->arena, &soak->report, 1, sizeof soak->report);
        soak->notifier.event.result = soak->kept;
        soak->notifier.event.test_count = event->test_count;
        xb_notify(&soak->notifier, XB_EVENT_RUN_STARTED, "");
    } else if (event->kind == XB_EVENT_TEST_STARTED) {
        soak->notifier.event.test = event->test;
        xb_notify(&soak->notifier, XB_EVENT_TEST_STARTED, event->text);
        notify_progress(soak, event);
        soak->test_began_s = elapsed_s(soak);
    } else if (event->kind == XB_EVENT_PROGRESS) {
        notify_progress(soak, event);
    } else if (event->kind == XB_EVENT_TEST_FINISHED) {
        while (soak->folded < soak->round.result->test_count)
            fold_test(soak, soak->folded++);
        soak->test_began_s = elapsed_s(soak);
        /* The first round is never cut short, so that every test has a row. */
        soak->round.should_end = soak->round.result != soak->kept && is_over(soak);
    }
}

static xb_status run_round(struct soak *soak, xb_session *session, const xb_plan *plan,
                           xb_error *error)
{
    soak->round = (struct xb_run_state){.session = session,
                                        .comm = session->comm,
                                        .notifier = {.observer = observe_round, .context = soak},
                                        .is_soak_round = true};
    soak->ran = false;
    soak->folded = 0;
    soak->notifier.event.round++;
    XB_TRY(xb_result_for_plan(XB_RESULT_RUN, session->machine, plan, &soak->round.result, error));
    xb_settings_note_unjudged(plan->settings, &soak->round.result->notes);
    xb_run_plan(&soak->round, plan);
    soak->kept->out_of_time = soak->round.result->out_of_time;
    if (soak->round.result != soak->kept)
        xb_result_destroy(soak->round.result);
    *error = soak->round.breakdown;
    XB_TRY(error->status);
    return soak->kept->arena.failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

/* Collective. Rank 0 has seen every row, but another rank's clock or settings may end it too. */
static xb_status choose_to_end(const struct soak *soak, bool *ends, xb_error *error)
{
    const bool is_idle = !soak->ran && soak->round.session->machine->rank == 0;

    *ends = is_idle || soak->round.interrupted || is_over(soak);
    return xb_sync_any(soak->round.comm, ends, error);
}

static void conclude(struct soak *soak, const xb_error *breakdown)
{
    struct xb_result *result = soak->kept;

    for (size_t t = 0; t < result->test_count; t++)
        if (result->tests[t].soak)
            xb_soak_add_notes(result->tests[t].soak, &result->tests[t].notes);
    xb_result_conclude(result, breakdown, soak->round.interrupted, soak->notifier.began_ns);
    if (soak->round.interrupted && !breakdown)
        result->reason = xb_arena_printf(
            &result->arena, "%s after %.1f s of the soak",
            result->out_of_time ? "the time limit ran out" : "interrupted", result->elapsed_s);
    if (result->test_count > 0) {
        soak->notifier.event.test = result->test_count - 1;
        xb_notify(&soak->notifier, XB_EVENT_TEST_FINISHED,
                  result->tests[result->test_count - 1].name);
    }
}

xb_status xb_soak_check(const xb_plan *plan, xb_error *error)
{
    for (size_t t = 0; t < plan->test_count && plan->settings->soak > 0; t++) {
        if (plan->tests[t].lazy && plan->tests[t].lazy->count == 0) {
            return XB_FAIL_WITH_HINT(error, XB_ERROR_INPUT,
                                     "limit the sweep's number of tests, or run it without soak",
                                     "soak cannot repeat a sweep that has no set number of tests");
        }
    }
    return XB_OK;
}

xb_status xb_soak_admit(const xb_session *session, const xb_plan *plan, xb_error *error)
{
    const int64_t soak_ms = (int64_t)ceil(plan->settings->soak * 1000);
    int64_t slots[XB_REDUCE_SLOTS] = {
        [XB_REDUCE_VALUE] = soak_ms, [XB_REDUCE_NEGATED_VALUE] = -soak_ms};

    XB_TRY(xb_comm_agree(session->comm, XB_OK, slots, error));
    if (slots[XB_REDUCE_VALUE] != -slots[XB_REDUCE_NEGATED_VALUE])
        return XB_FAIL_WITH_HINT(error, XB_ERROR_INPUT,
                                 "give --soak as a flag, since a launcher may not pass XB_SOAK on",
                                 "the ranks were given different times to soak");
    return xb_soak_check(plan, error);
}

xb_status xb_soak(xb_session *session, const xb_plan *plan, xb_observer observer, void *context,
                  xb_result **result, xb_error *error)
{
    struct soak soak = {
        .settings = plan->settings,
        .notifier = {.observer = observer,
                     .context = context,
                     .event.soak_s = plan->settings->soak,
                     .began_ns = xb_now_ns()},
        .report = {.planned_s = plan->settings->soak},
    };
    xb_error failure;
    xb_status status = XB_OK;

    for (bool ends = false; status == XB_OK && !ends;) {
        status = run_round(&soak, session, plan, &failure);
        if (status == XB_OK)
            status = choose_to_end(&soak, &ends, &failure);
    }
    if (!soak.kept)
        return XB_OUT_OF_MEMORY(error);
    conclude(&soak, status == XB_OK ? NULL : &failure);
    *result = soak.kept;
    return XB_OK;
}
