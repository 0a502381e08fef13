/*
 * The untimed side of each op. Its handler sets a job up, and proves afterwards that the work was
 * done. The timed work is a runner's, and the same code takes the samples of every op.
 */
#ifndef XB_ENGINE_OPS_HANDLER_H
#define XB_ENGINE_OPS_HANDLER_H

#include "engine/jobs.h"
#include "engine/loader.h"
#include "engine/ops/clients.h"
#include "plan/caches.h"
#include "result/result.h"

/* All that a handler sees of a test: its own job. It stays at one address until the test ends. */
struct xb_op_context {
    struct xb_job *job;
    struct xb_job *partner; /* for `open` to fill, if the handler `has_partner` */
    struct xb_rotation rotation;
    const struct xb_test *test;
    const struct xb_settings *settings;
    const struct xb_machine *machine;
    const struct xb_plugin *plugin;
    struct xb_clients *clients;
    struct xb_interrupt *interrupt;
    bool is_checked; /* the coming iteration's work will be checked */
    /* What the handler reports. */
    struct xb_notes *notes;
    enum xb_verdict *verdict;
    struct xb_mismatch *mismatch;
};

/* In the order that they are called. Only `open` and `check` are required. */
struct xb_op_handler {
    bool has_partner; /* a second executor takes part, with a job of its own */
    /* Whether the handler, and not the pool, supplies the memory of that endpoint. */
    bool (*supplies_endpoint)(const struct xb_transfer *transfer, uint32_t endpoint);
    /*
     * Sets the job's `work`, and initialises its buffers. XB_ERROR_UNAVAILABLE fails the test, or
     * skips it under `skip_unavailable`.
     */
    xb_status (*open)(struct xb_op_context *op, xb_error *error);
    /* Fills buffers that may not exist until the ranks have connected. */
    xb_status (*fill)(const struct xb_op_context *op, xb_error *error);
    /* Called once before each warm-up and each try at a sample, but never in a trial. */
    xb_status (*poison)(const struct xb_op_context *op, xb_error *error);
    /* Called every time that the runners are about to be armed. */
    xb_status (*prepare)(const struct xb_op_context *op, xb_error *error);
    /* Called after a checked iteration. Changes the verdict, which starts as XB_VERIFIED. */
    xb_status (*check)(const struct xb_op_context *op, xb_error *error);
    /* Called after any `open`, even one that failed, once the runners are closed. */
    void (*close)(const struct xb_op_context *op);
};

const struct xb_op_handler *xb_op_handler(enum xb_op op);

/* Starts the deadline for one request to another process. */
static inline struct xb_deadline xb_op_deadline(const struct xb_op_context *op)
{
    return xb_deadline_start(xb_timeout_ns(op->settings), op->interrupt);
}

static inline bool xb_op_is_remote(const struct xb_op_context *op, uint32_t endpoint)
{
    return xb_is_remote(&op->test->transfers[op->job->transfer], endpoint);
}

/*
 * Each of these calls one hook for all of a test's jobs. Wrong data in `fill` or `check` is
 * XB_ERROR_MISMATCH: every job then has its verdict, and the error describes the first wrong one.
 */
xb_status xb_ops_fill(const struct xb_op_context *ops, size_t count, xb_error *error);
xb_status xb_ops_poison(struct xb_op_context *ops, size_t count, bool is_checked, xb_error *error);
xb_status xb_ops_prepare(const struct xb_op_context *ops, size_t count, xb_error *error);
xb_status xb_ops_check(const struct xb_op_context *ops, size_t count, xb_error *error);

#endif
