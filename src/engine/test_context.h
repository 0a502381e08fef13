/* A test made ready to run: each transfer as a job, bound to its buffers. */
#ifndef XB_ENGINE_TEST_CONTEXT_H
#define XB_ENGINE_TEST_CONTEXT_H

#include "engine/memory/gpu_mapping.h"
#include "engine/ranks/connection.h"
#include "engine/session.h"
#include "plan/plan.h"
#include "plan/rotation.h"
#include "result/result.h"

/* The caller fills the first five fields and zeroes the rest. Job j is transfer j. */
struct xb_stage {
    struct xb_session *session;
    const struct xb_test *test;
    const struct xb_settings *settings;
    struct xb_test_result *result;
    struct xb_arena *arena; /* the result's */

    struct xb_caches caches;
    struct xb_job *jobs;
    struct xb_rotation *rings; /* one a job */
    struct xb_windows windows;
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
xb_status xb_stage_open(struct xb_stage *stage, xb_error *error);
void xb_stage_close(struct xb_stage *stage);

/*
 * For an op whose transfer has two executors: adds a copy of the job, for the driver to turn into
 * the other half. Once a job at most.
 */
struct xb_job *xb_stage_add_partner(struct xb_stage *stage, size_t job);

/*
 * Before each iteration: points each job at the next slots of its ring, which after a rewind are
 * the first, and flushes what MPI is to move.
 */
void xb_stage_rotate(struct xb_stage *stage);
void xb_stage_rewind(struct xb_stage *stage);

/* The passes that each job has in an iteration, unless `saturate` has given it more. */
static inline uint32_t xb_stage_sub_iterations(const struct xb_stage *stage)
{
    return (uint32_t)XB_GREATER(stage->settings->sub_iterations, 1);
}

/* A job's place in the whole test, of which this rank may have only a part. */
static inline uint32_t xb_stage_number(const struct xb_stage *stage, size_t job)
{
    return stage->test && stage->test->is_shared ? stage->test->transfers[job].number
                                                 : (uint32_t)job;
}

/* Puts "transfer 1 (G0->G0->G1): " before the message. */
void xb_stage_blame(const struct xb_stage *stage, size_t job, xb_error *error);

/* Appends the address of every buffer, a transfer a line. */
void xb_stage_print_addresses(const struct xb_stage *stage, struct xb_text *text);

#endif
