/* A rank's own verdict on its peer check, in the form that a fleet takes in. */
#include <stdlib.h>

#include "analysis/health/findings.h"
#include "analysis/health/verdict.h"
#include "workflow/peercheck.h"

enum { MOST_TESTS_QUOTED = 3 };

/* A failure that says nothing about the hardware must not drain a host. */
static void conclude(struct xb_diagnosis *diagnosis, struct xb_draft_finding *draft,
                     xb_status error, xb_lack lack)
{
    if (error == XB_ERROR_MISMATCH)
        xb_conclude(diagnosis, draft, XB_HEALTH_FAIL, XB_CAUSE_WRONG_DATA);
    else if (error == XB_ERROR_MEMORY || lack == XB_LACK_FREE_MEMORY)
        xb_conclude(diagnosis, draft, XB_HEALTH_NOT_JUDGED, XB_CAUSE_NO_MEMORY);
    else if (lack == XB_LACK_FREE_GPU)
        xb_conclude(diagnosis, draft, XB_HEALTH_NOT_JUDGED, XB_CAUSE_OTHER_PROCESS);
    else if (lack == XB_LACK_DRIVER)
        xb_conclude(diagnosis, draft, XB_HEALTH_NOT_JUDGED, XB_CAUSE_WRONG_BUILD);
    else if (lack == XB_LACK_TIME)
        xb_conclude(diagnosis, draft, XB_HEALTH_NOT_JUDGED, XB_CAUSE_NO_TIME);
    else
        xb_conclude(diagnosis, draft, XB_HEALTH_FAIL,
                    error == XB_ERROR_TIMEOUT ? XB_CAUSE_HUNG : XB_CAUSE_TEST_FAILED);
}

/* The tests of single GPUs come first, so a GPU that fails alone explains its pairs. */
static struct xb_draft_finding *finding_on(struct xb_diagnosis *diagnosis, uint64_t gpus)
{
    for (size_t d = 0; d < diagnosis->count; d++)
        if ((diagnosis->drafts[d].component.gpus & ~gpus) == 0)
            return &diagnosis->drafts[d];

    struct xb_draft_finding *draft = xb_new_finding(diagnosis, xb_name_gpus(diagnosis, gpus), gpus);

    draft->component.gpus = gpus;
    return draft;
}

static void diagnose(struct xb_diagnosis *diagnosis, const struct xb_result *result,
                     const struct xb_peer_evidence *evidence)
{
    struct xb_draft_finding *draft;

    for (size_t t = 0; t < result->test_count; t++) {
        const struct xb_test_result *test = &result->tests[t];

        if (test->outcome != XB_OUTCOME_FAILED)
            continue;
        draft = finding_on(diagnosis, evidence->gpus_of_tests[t]);
        if (draft->finding.observed_count < MOST_TESTS_QUOTED)
            xb_observe(diagnosis, draft, "%s: %s", test->name, test->reason);
        conclude(diagnosis, draft, test->error, test->lack);
    }
    if (evidence->breakdown.status != XB_OK) {
        draft = xb_new_finding(diagnosis, "its GPUs", 0);
        xb_observe(diagnosis, draft, "%s", evidence->breakdown.message);
        conclude(diagnosis, draft, evidence->breakdown.status, evidence->breakdown.lack);
    }
    if (evidence->has_lost_gpus) {
        xb_report_missing_gpus(diagnosis);
    } else if (evidence->absence.status != XB_OK) {
        draft = xb_new_finding(diagnosis, "the number of GPUs", 0);
        xb_observe(diagnosis, draft, "%s", evidence->absence.message);
        xb_conclude_with(diagnosis, draft, XB_HEALTH_FAIL, XB_CAUSE_FEWER_GPUS, "%d found",
                         result->machine->gpus.count);
    }
}

/* Why the check cannot pass, even if it found no fault; or NULL. */
static const char *why_unjudged(const struct xb_result *result)
{
    if (result->cut_short)
        return result->reason;
    for (size_t t = 0; t < result->test_count; t++)
        if (result->tests[t].outcome == XB_OUTCOME_FAILED)
            return result->tests[t].reason;
    for (size_t p = 0; p < result->peer_count; p++)
        if (result->peers[p].outcome != XB_OUTCOME_OK)
            return result->peers[p].reason;
    return result->peer_count == 0 ? result->tests[result->test_count - 1].reason : NULL;
}

/* Only rank 0's matrix is reported, but every rank's notes are. */
static void note_staged_pairs(struct xb_result *result)
{
    const struct xb_peer_result *first = NULL;
    size_t count = 0;

    for (size_t p = 0; p < result->peer_count; p++)
        if (result->peers[p].path == XB_PATH_STAGED && count++ == 0)
            first = &result->peers[p];
    if (first)
        xb_note(&result->notes,
                "%zu of %zu pairs are staged through the host, the first being G%d->G%d", count,
                result->peer_count, first->from, first->to);
}

void xb_peers_give_verdict(struct xb_result *result, const struct xb_peer_evidence *evidence)
{
    struct xb_arena *arena = &result->arena;
    const struct xb_measured_paths paths = {.result = result,
                                            .wiring = xb_wiring_of(&result->machine->gpus)};
    struct xb_diagnosis diagnosis = {.paths = &paths, .machine = result->machine, .arena = arena};

    diagnose(&diagnosis, result, evidence);
    note_staged_pairs(result);

    struct xb_health_report health = {
        .findings = xb_arena_alloc(arena, diagnosis.count, sizeof *health.findings),
        .unjudged = why_unjudged(result),
    };

    health.verdict = health.unjudged ? XB_HEALTH_NOT_JUDGED : XB_HEALTH_PASS;
    for (size_t d = 0; !arena->failed && d < diagnosis.count; d++) {
        struct xb_draft_finding *draft = &diagnosis.drafts[d];

        draft->finding.brief = xb_brief_of(&diagnosis, draft);
        health.findings[health.finding_count++] = draft->finding;
        health.verdict = XB_GREATER(health.verdict, draft->finding.verdict);
    }
    free(diagnosis.drafts);
    if (evidence->was_interrupted && !result->out_of_time)
        health.inputs =
            (struct xb_health_inputs){.ended_early = result->reason, .interrupted = true};
    result->health = xb_arena_copy(arena, &health, 1, sizeof health);
    if (!arena->failed)
        xb_set_outcome(result);
}
