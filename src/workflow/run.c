/* The public calls that run a plan without judging it: once, as a soak, or as a dry run. */
#include "engine/run.h"

#include "settings/judging.h"
#include "workflow/netcheck/netcheck.h"
#include "workflow/soak.h"

static xb_status run_once(xb_session *session, const xb_plan *plan, xb_observer observer,
                          void *context, xb_result **result, xb_error *error)
{
    struct xb_run_state run = {.session = session,
                               .comm = session->comm,
                               .notifier = {.observer = observer, .context = context}};

    XB_TRY(xb_result_for_plan(XB_RESULT_RUN, session->machine, plan, &run.result, error));
    xb_result_set_gpus_without_access(
        run.result, xb_plan_gpus_without_access(plan, &session->machine->gpus, true));
    xb_settings_note_unjudged(plan->settings, &run.result->notes);
    xb_run_plan(&run, plan);
    *result = run.result;
    return XB_OK;
}

xb_status xb_run(xb_session *session, const xb_plan *plan, xb_observer observer, void *context,
                 xb_result **result, xb_error *error)
{
    xb_error lack;

    if (plan->netcheck.is_asked)
        return xb_netcheck(session, plan, observer, context, result, error);
    XB_TRY(xb_session_admit(session, plan, error));
    XB_TRY(xb_session_check_driver(session, error));

    const char *reference = xb_demanded_reference(plan->settings);
    const xb_status presence = xb_comm_agree(
        session->comm,
        xb_check_gpus_present(session->machine, plan->settings, plan->missing_gpus, &lack), NULL,
        &lack);

    XB_TRY(xb_check_run(session, plan, xb_soak_admit(session, plan, error), error));
    if (plan->settings->soak > 0)
        XB_TRY(xb_soak(session, plan, observer, context, result, error));
    else
        XB_TRY(run_once(session, plan, observer, context, result, error));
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
    XB_TRY(xb_session_check_driver(session, error));
    XB_TRY(xb_soak_check(plan, error));
    XB_TRY(xb_result_for_plan(XB_RESULT_DRY_RUN, session->machine, plan, &run.result, error));
    if (plan->settings->soak > 0)
        xb_note(&run.result->notes, "a dry run lists one round of the soak");
    xb_run_plan(&run, plan);
    *result = run.result;
    return XB_OK;
}
