/* The jobs of one test: each of its transfers, bound to its buffers. */
#ifndef XB_ENGINE_JOBS_H
#define XB_ENGINE_JOBS_H

#include "abi/runner.h"
#include "plan/plan.h"

/* Job j is transfer j of the test. */
struct xb_jobs {
    const struct xb_test *test;
    struct xb_job *items;
    size_t count;
    size_t partner_count; /* further jobs after those, which run but have no figures of their own */
};

/* The passes that each job makes in an iteration, unless `saturate` has given it more. */
static inline uint32_t xb_sub_iterations(const struct xb_settings *settings)
{
    return (uint32_t)XB_GREATER(settings->sub_iterations, 1);
}

/* The limit on one iteration, or on any one wait. */
static inline int64_t xb_timeout_ns(const struct xb_settings *settings)
{
    return (int64_t)(settings->timeout * (double)XB_NS_PER_S);
}

/* Returns the test's name as a message gives it. `text` must be empty, and holds it. */
static inline const char *xb_test_title(const struct xb_test *test, struct xb_text *text)
{
    xb_print_respelled(text, test->name,
                       test->has_yaml_name ? XB_OWN_LETTERS : xb_letters_of(test->settings));
    return xb_text_string(text);
}

/* The index of a job's transfer in the whole test, of which this rank may have only a part. */
static inline uint32_t xb_job_number(const struct xb_test *test, const struct xb_job *job)
{
    return test->is_shared ? test->transfers[job->transfer].number : (uint32_t)job->transfer;
}

/* Blames the job, puts "transfer 1 (G0->G0->G1): " before the message, and returns its status. */
static inline xb_status xb_job_error_context(const struct xb_test *test, const struct xb_job *job,
                                             xb_error *error)
{
    struct xb_text label = {0};

    xb_blame_job(job);
    xb_print_transfer_label(&label, &test->transfers[job->transfer], xb_job_number(test, job),
                            xb_letters_of(test->settings));
    xb_error_prefix(error, "%s", xb_text_string(&label));
    xb_text_free(&label);
    return error->status;
}

#endif
