/* A test made ready to run: each transfer as a job, bound to its buffers. */
#ifndef XB_ENGINE_MEASURE_TEST_CONTEXT_H
#define XB_ENGINE_MEASURE_TEST_CONTEXT_H

#include "engine/executors/connection.h"
#include "engine/memory/gpu_mapping.h"
#include "engine/session.h"
#include "plan/plan.h"
#include "plan/rotation.h"
#include "result/result.h"

/* The caller fills the first six fields and zeroes the rest. Job j is transfer j. */
struct xb_test_context {
    struct xb_session *session;
    const struct xb_test *test;
    const struct xb_settings *settings;
    struct xb_test_result *result;
    struct xb_arena *arena; /* the result's */
    bool checks_every_iteration;

    struct xb_caches caches;
    struct xb_job *jobs;
    struct xb_rotation *rotations; /* one a job */
    struct xb_gpu_mappings mappings;
    struct xb_connections connections;
    size_t job_count;
    size_t partner_count; /* further jobs after those, which run but have no figures of their own */
    size_t driven;        /* how many jobs have been through their driver's `open` */
    int64_t timeout_ns;
    bool will_check;           /* the iteration that is next */
    bool was_stuck;            /* the back end, before this test */
    const atomic_bool *cancel; /* cuts an iteration short; NULL if it is to be finished */
    xb_error stall; /* this rank's own time-out, which another rank's interrupt must not hide */
};

/* Allocates and places the buffers, and records where the host pages are. Close it either way. */
xb_status xb_test_context_open(struct xb_test_context *context, xb_error *error);
void xb_test_context_close(struct xb_test_context *context);

/*
 * For an op whose transfer has two executors: adds a copy of the job, for the driver to turn into
 * the other half. Once a job at most.
 */
struct xb_job *xb_stage_add_partner(struct xb_test_context *context, size_t job);

/*
 * Before each iteration: points each job at the next slots of its ring, which after a rewind are
 * the first, and flushes what MPI is to move.
 */
void xb_rotate_buffers(struct xb_test_context *context);
void xb_rewind_buffers(struct xb_test_context *context);

/* The passes that each job has in an iteration, unless `saturate` has given it more. */
static inline uint32_t xb_sub_iterations(const struct xb_test_context *context)
{
    return (uint32_t)XB_GREATER(context->settings->sub_iterations, 1);
}

/* A job's place in the whole test, of which this rank may have only a part. */
static inline uint32_t xb_job_number(const struct xb_test_context *context, size_t job)
{
    return context->test && context->test->is_shared ? context->test->transfers[job].number
                                                     : (uint32_t)job;
}

/* Puts "transfer 1 (G0->G0->G1): " before the message. */
void xb_job_error_context(const struct xb_test_context *context, size_t job, xb_error *error);

/* Appends the address of every buffer, a transfer a line. */
void xb_stage_print_addresses(const struct xb_test_context *context, struct xb_text *text);

#endif
