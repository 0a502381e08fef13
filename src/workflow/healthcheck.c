/* The public healthcheck: a run, retests of what misses, and the verdict. */
#include <stdlib.h>
#include <string.h>

#include "analysis/health/inputs.h"
#include "analysis/health/judge.h"
#include "analysis/health/verdict.h"
#include "engine/run.h"
#include "settings/judging.h"
#include "workflow/fleet.h"
#include "workflow/netcheck/netcheck.h"

struct healthcheck_context {
    struct xb_comm *comm; /* NULL if the process is alone */
    const struct xb_settings *settings;
    struct xb_references references;
};

/* A test that failed, outright or by a limit of its plan's, is not given a second chance. */
static bool choose_retests(void *context, const struct xb_result *result, bool *again)
{
    struct healthcheck_context *check = context;
    struct xb_arena arena = {0};
    struct xb_measured_paths paths;

    if (xb_measured_paths_find(result, &arena, &paths)) {
        xb_attach_references(&paths, &check->references, &arena);
        xb_judge_paths(&paths, check->settings, true, &arena);
        if (check->comm)
            xb_fleet_mark_outliers(check->comm, &paths, &arena);
    }

    const bool judged = !arena.failed;

    for (size_t r = 0; judged && r < paths.count; r++)
        again[paths.items[r].first_test] |=
            xb_is_miss(&paths.items[r]) &&
            result->tests[paths.items[r].found.test].outcome == XB_OUTCOME_OK;
    xb_arena_free(&arena);
    return judged;
}

static bool has_misses(void *context, const struct xb_result *result)
{
    const struct healthcheck_context *check = context;
    struct healthcheck_context alone = {.settings = check->settings,
                                        .references = check->references};
    bool *again = calloc(result->test_count + 1, sizeof *again);
    const bool has_any =
        again && choose_retests(&alone, result, again) && memchr(again, true, result->test_count);

    free(again);
    return has_any;
}

/* Views show each test once, so only the best of its runs, or a failed one, keeps its cells. */
static bool keep_best_cells(struct xb_result *result, struct xb_arena *arena)
{
    /* For each first attempt, the run that has the cells so far. */
    size_t *keepers = xb_arena_alloc(arena, result->test_count + 1, sizeof *keepers);

    for (size_t t = 0; keepers && t < result->test_count; t++) {
        struct xb_test_result *retest = &result->tests[t];

        keepers[t] = t;
        if (retest->retest_of == 0 || retest->cell_count == 0)
            continue;

        size_t *keeper = &keepers[retest->retest_of - 1];
        struct xb_test_result *kept = &result->tests[*keeper];

        if (kept->cell_count == 0 || retest->outcome == XB_OUTCOME_FAILED ||
            xb_measure_rate(&retest->combined, XB_MEDIAN) >
                xb_measure_rate(&kept->combined, XB_MEDIAN)) {
            kept->cell_count = 0;
            *keeper = t;
        } else {
            retest->cell_count = 0;
        }
    }
    return keepers != NULL;
}

static xb_status refuse_soak(const xb_plan *plan, xb_error *error)
{
    const char *cause = plan->judge_is_implied ? xb_demanded_reference(plan->settings) : NULL;

    xb_error_set(error, XB_ERROR_INPUT, "soak cannot go with %s, which judges one pass",
                 cause ? cause : "a healthcheck");
    xb_error_hint(error, "%s",
                  cause ? "give the plan's tests an expect, which holds in every round"
                        : "soak another preset, and run the healthcheck after it");
    return XB_ERROR_INPUT;
}

/* Collective. Runs the plan and its retests, into a result that is yet to be judged. */
static xb_status run_tests(struct xb_run_state *run, const xb_plan *plan,
                           const struct xb_references *references, xb_error *error)
{
    XB_TRY(xb_session_admit(run->session, plan, error));
    if (plan->settings->soak > 0)
        return refuse_soak(plan, error);
    XB_TRY(xb_check_run(run->session, plan, XB_OK, error));
    XB_TRY(xb_result_for_plan(XB_RESULT_RUN, run->session->machine, plan, &run->result, error));

    struct xb_result *result = run->result;

    xb_result_set_gpus_without_access(
        result, xb_plan_gpus_without_access(plan, &result->machine->gpus, true));
    /* A result that is saved while the run goes on must hold the inputs too. */
    xb_record_inputs(result, plan->settings, plan->judge_is_implied, references);
    xb_run_plan(run, plan);
    if (result->health && result->cut_short &&
        (!result->out_of_time || run->breakdown.status != XB_OK)) {
        result->health->inputs.ended_early = result->reason;
        result->health->inputs.interrupted = run->breakdown.status == XB_OK;
    }
    return XB_OK;
}

/* Collective. */
static xb_status judge(struct healthcheck_context *check, struct xb_result *result,
                       struct xb_arena *arena, xb_error *error)
{
    xb_round_as_saved(result);
    if (!result->health)
        return XB_OUT_OF_MEMORY(error);
    XB_TRY(xb_judge_result(result, &check->references, error));
    if (!keep_best_cells(result, arena))
        return XB_OUT_OF_MEMORY(error);
    return check->comm ? xb_fleet_gather(check->comm, &check->settings->limits, result, error)
                       : XB_OK;
}

static xb_status judge_alone(void *context, struct xb_result *result, xb_error *error)
{
    struct healthcheck_context alone = *(struct healthcheck_context *)context;

    alone.comm = NULL;
    return judge(&alone, result, &result->arena, error);
}

xb_status xb_healthcheck(xb_session *session, const xb_plan *plan, const xb_result *baseline,
                         xb_observer observer, void *context, xb_result **result, xb_error *error)
{
    if (plan->netcheck.is_asked)
        return xb_netcheck(session, plan, observer, context, result, error);

    struct healthcheck_context check = {.comm = session->comm, .settings = plan->settings};
    const struct xb_reviewer reviewer = {&check, choose_retests, has_misses, judge_alone};
    struct xb_arena arena = {0};
    struct xb_run_state run = {.session = session,
                               .comm = session->comm,
                               .notifier = {.observer = observer, .context = context},
                               .reviewer = &reviewer};
    xb_status status =
        xb_use_baseline(&check.references, baseline, session->machine, &arena, error);

    status = xb_comm_agree(session->comm, status, NULL, error);
    if (status == XB_OK)
        status = run_tests(&run, plan, &check.references, error);
    if (status == XB_OK)
        status = judge(&check, run.result, &arena, error);
    xb_arena_free(&arena);
    if (status == XB_OK)
        *result = run.result;
    else
        xb_result_destroy(run.result);
    return status;
}

xb_health xb_result_health(const xb_result *result)
{
    return result->health ? result->health->verdict : XB_HEALTH_NOT_JUDGED;
}
