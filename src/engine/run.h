/*
 * Going through a plan once, for real or as a dry run. A caller checks the plan with xb_check_run,
 * starts a result with xb_result_for_plan, and fills that result with xb_run_plan.
 */
#ifndef XB_ENGINE_RUN_H
#define XB_ENGINE_RUN_H

#include "engine/notifier.h"
#include "engine/session.h"
#include "plan/plan.h"

/* Chooses tests to run again. Their rows are appended to the result. */
struct xb_reviewer {
    void *context;
    /*
     * Called after the plan's tests, and after the first round of retests. Sets again[t] for each
     * test t of the plan that is to be repeated. Returns false if memory ran out.
     */
    bool (*choose)(void *context, const struct xb_result *result, bool *again);
    /* Whether `choose` would pick a test so far. This call and the next are not collective. */
    bool (*has_misses)(void *context, const struct xb_result *result);
    /* Judges a result that has been taken over from the run. */
    xb_status (*judge_alone)(void *context, struct xb_result *result, xb_error *error);
};

struct xb_run_state {
    /* The caller sets these, and zeroes the rest. */
    struct xb_session *session; /* NULL in a dry run */
    struct xb_comm *comm;       /* NULL if the process is alone */
    struct xb_result *result;
    struct xb_notifier notifier;        /* the caller sets only its observer and context */
    const struct xb_reviewer *reviewer; /* NULL if no test is to be run again */
    bool is_soak_round; /* every iteration is then checked, whatever the `verify` setting says */
    bool should_end;    /* a soak's observer may set this, and then no rank starts another test */

    /* How the run ended. */
    bool interrupted;
    xb_error breakdown; /* the error that ended it early; its status is XB_OK if none did */

    /* The run's progress. */
    const struct xb_plan *plan;
    const struct xb_test *test;         /* this rank's current test, or NULL */
    size_t test_number;                 /* of that test in the plan, from 1 */
    size_t planned_count;               /* the rows that the plan gave, before any retest */
    const bool *again;                  /* during retests, which of the plan's tests to run */
    int64_t retest_ns;                  /* how long each of those samples, at least */
    int64_t retests_end_ns;             /* the time after which no more of those start */
    const char *stop_reason;            /* once set, the remaining tests are skipped */
    const char *collective_stop_reason; /* the same, for those that have collectives */
};

/*
 * Collective. Refuses a plan that could be listed, but not run. `status` and `error` hold the
 * outcome of the caller's own checks, so that a refusal on any rank reaches all.
 */
xb_status xb_check_run(const xb_session *session, const xb_plan *plan, xb_status status,
                       xb_error *error);

/* Creates a result that describes the machine and the plan, which may be NULL, and has no tests. */
xb_status xb_result_for_plan(enum xb_result_kind kind, const struct xb_machine *machine,
                             const struct xb_plan *plan, struct xb_result **result,
                             xb_error *error);

/*
 * Collective. Runs the plan's tests, and judges nothing beyond their own limits. A run that breaks
 * down part-way keeps the tests that it finished. With a reviewer, the result's machine also gets
 * what the hardware reported of itself before, during and after the tests.
 */
void xb_run_plan(struct xb_run_state *run, const struct xb_plan *plan);

/*
 * Collective; a step of xb_run_plan. Runs run->test, and adds its rows to the result. A test that
 * fails is a row and not an error, since an error ends the run.
 */
xb_status xb_run_test(struct xb_run_state *run, xb_error *error);

/* Adds a row for run->test that has only its failure. Returns false if memory ran out. */
bool xb_add_failed_test(struct xb_run_state *run, const xb_error *failure);

/*
 * These three deal with GPUs that a run should have had, but lacks. The others are still measured.
 * `missing` has a bit for each of the machine's missing GPUs that matters, as in struct xb_devices.
 */
void xb_note_missing_gpus(const struct xb_machine *machine, uint64_t missing,
                          struct xb_notes *notes);
/* Returns XB_ERROR_DEVICE if any GPU is lost, or this run demands more GPUs than are in use. */
xb_status xb_check_gpus_present(const struct xb_machine *machine,
                                const struct xb_settings *settings, uint64_t missing,
                                xb_error *error);
/* Fails a run that has been concluded, for the `cause` that such a check gave. */
void xb_fail_for_missing_gpus(struct xb_result *result, const xb_error *cause);

#endif
