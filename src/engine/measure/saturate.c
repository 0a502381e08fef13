/* The `saturate` setting: times a test's transfers on every rank, and gives them their passes. */
#include <stdlib.h>
#include <string.h>

#include "engine/measure/trials.h"
#include "engine/ranks/sync.h"

enum { SATURATE_ITERATIONS = 2 };

static const double NOTABLE_GAP = 0.10;

/* In a test that ranks share, replaces this rank's own timings with those of all. */
static xb_status exchange_timings(const struct xb_test_context *context, struct xb_timings *timings,
                                  xb_error *error)
{
    struct xb_comm *comm = context->session->comm;
    int most = (int)timings->count;

    if (!context->test->is_shared)
        return XB_OK;
    XB_TRY(xb_sync_max(comm, context->test, &most, error));

    /* Each rank pads its list to the longest. The padding has no passes. */
    const size_t total = (size_t)most * (size_t)comm->facts.size;
    struct xb_timing *all = calloc(total + (size_t)most + 1, sizeof *all);

    if (!all)
        return XB_OUT_OF_MEMORY(error);
    memcpy(all + total, timings->items, timings->count * sizeof *all);
    free(timings->items);
    *timings = (struct xb_timings){.items = all};
    /* If another rank ran out of memory, this barrier reports it. */
    XB_TRY(xb_sync_barrier(comm, XB_WITHIN_PHASE, error));
    XB_TRY(xb_comm_allgather(comm, all + total, (size_t)most * sizeof *all, all, error));
    for (size_t t = 0; t < total; t++)
        if (all[t].passes > 0)
            all[timings->count++] = all[t];
    return XB_OK;
}

/* A load needs no passes to end with the others. */
static bool needs_passes(const struct xb_job *job)
{
    return !job->remote_executor && job->op != XB_OP_LOAD;
}

static uint64_t group_of(const struct xb_job *job)
{
    return job->op == XB_OP_COLLECTIVE ? job->options.collective.member.key : 0;
}

/* Lists this rank's own transfers, not yet timed. */
static xb_status list_own(const struct xb_test_context *context, struct xb_timings *timings,
                          xb_error *error)
{
    free(timings->items);
    *timings =
        (struct xb_timings){.items = calloc(context->jobs.count + 1, sizeof *timings->items)};
    if (!timings->items)
        return XB_OUT_OF_MEMORY(error);
    for (size_t j = 0; j < context->jobs.count; j++)
        if (needs_passes(&context->jobs.items[j]))
            timings->items[timings->count++] =
                (struct xb_timing){.job = j,
                                   .number = xb_job_number(context->test, &context->jobs.items[j]),
                                   .passes = context->jobs.items[j].passes,
                                   .group = group_of(&context->jobs.items[j]),
                                   .bytes = context->jobs.items[j].bytes,
                                   .ns = INFINITY};
    return XB_OK;
}

static xb_status time_transfers(struct xb_test_context *context, bool is_brief,
                                struct xb_timings *timings, xb_error *error)
{
    struct xb_trial_time whole;

    XB_TRY(list_own(context, timings, error));
    XB_TRY(xb_run_trial(context, is_brief ? 0 : 1, is_brief ? 1 : SATURATE_ITERATIONS, timings,
                        &whole, error));
    for (struct xb_timing *timing = timings->items; timing < timings->items + timings->count;
         timing++) {
        const struct xb_job *leader = context->jobs.items[timing->job].seen.leader;

        timing->follows = leader != NULL;
        timing->leader = leader ? xb_job_number(context->test, leader) : 0;
    }
    return exchange_timings(context, timings, error);
}

/*
 * Partners, and jobs that another rank executes, get their passes too. The members of a collective
 * must make the same calls, so all get the passes of the one that is listed last.
 */
static void give_passes(struct xb_test_context *context, const struct xb_timings *timings)
{
    for (size_t j = 0; j < context->jobs.count + context->jobs.partner_count; j++) {
        struct xb_job *job = &context->jobs.items[j];

        for (const struct xb_timing *each = timings->items; each < timings->items + timings->count;
             each++)
            if (each->group ? each->group == group_of(job)
                            : each->number == xb_job_number(context->test, job))
                job->passes = each->passes;
    }
    /* The slots of the new passes must lie within each buffer. */
    xb_rotate_buffers(context);
}

static xb_status try_passes(void *state, bool is_brief, struct xb_timings *timings, xb_error *error)
{
    struct xb_test_context *context = state;

    if (atomic_load(&context->session->interrupted))
        return XB_FAIL(error, XB_ERROR_INTERRUPTED, "interrupted");
    give_passes(context, timings);
    return time_transfers(context, is_brief, timings, error);
}

static xb_status converge(struct xb_test_context *context, struct xb_timings *timings,
                          xb_error *error)
{
    const struct xb_pass_search search = {xb_sub_iterations(context->test->settings), try_passes,
                                          context};

    XB_TRY(time_transfers(context, false, timings, error));
    return xb_find_passes(&search, timings, &context->result->link_split, error);
}

static bool applies(const struct xb_test_context *context)
{
    size_t count = 0;

    for (size_t j = 0; j < context->jobs.count; j++)
        count += needs_passes(&context->jobs.items[j]);
    return context->test->settings->saturate && (count > 1 || context->test->is_shared);
}

xb_status xb_saturate(struct xb_test_context *context, bool *balanced, xb_error *error)
{
    struct xb_timings timings = {0};
    const xb_status status = applies(context) ? converge(context, &timings, error) : XB_OK;

    *balanced = timings.count > 0 && xb_timings_gap(&timings) <= NOTABLE_GAP;
    free(timings.items);
    return status;
}

static xb_status review(struct xb_test_context *context, const struct xb_samples *samples,
                        struct xb_timings *timings, bool *retake, xb_error *error)
{
    XB_TRY(list_own(context, timings, error));
    for (struct xb_timing *timing = timings->items; timing < timings->items + timings->count;
         timing++) {
        XB_TRY(xb_samples_busy_ns(samples, timing->job, &timing->ns, error));
        timing->ns *= timing->passes;
    }
    XB_TRY(exchange_timings(context, timings, error));
    if (xb_timings_gap(timings) <= NOTABLE_GAP) {
        *retake = false;
    } else if (*retake) {
        xb_rebalance(timings, xb_sub_iterations(context->test->settings));
        give_passes(context, timings);
    } else {
        xb_note(&context->result->notes, "the transfers could not be made to end together, so some "
                                         "ran partly without contention: see the overlap");
    }
    return XB_OK;
}

xb_status xb_saturate_review(struct xb_test_context *context, const struct xb_samples *samples,
                             bool *retake, xb_error *error)
{
    struct xb_timings timings = {0};
    const xb_status status =
        applies(context) ? review(context, samples, &timings, retake, error) : XB_OK;

    free(timings.items);
    return status;
}
