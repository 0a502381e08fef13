/*
 * The untimed side of each op. Its handler sets a job up, and proves afterwards that the work was
 * done. The timed work is a runner's, and the same code takes the samples of every op.
 */
#ifndef XB_ENGINE_OPS_HANDLER_H
#define XB_ENGINE_OPS_HANDLER_H

#include "engine/jobs.h"
#include "engine/loader.h"
#include "engine/ops/clients.h"
#include "machine/storage/call.h"
#include "plan/caches.h"
#include "result/result.h"

/* All that a handler sees of a test: its own job. It stays at one address until the test ends. */
struct xb_op_context {
    struct xb_job *job;
    struct xb_job *partner; /* for the handler to fill, if it `has_partner` */
    struct xb_rotation rotation;
    const struct xb_test *test;
    const struct xb_settings *settings;
    const struct xb_machine *machine;
    const struct xb_plugin *plugin;
    struct xb_clients *clients;
    struct xb_interrupt *interrupt;
    const atomic_bool *cancel; /* as in struct xb_test_context */
    bool is_checked;           /* the coming iteration's work will be checked */
    /* What the handler reports. */
    struct xb_notes *notes;
    enum xb_verdict *verdict;
    struct xb_mismatch *mismatch;
};

/* In the order that they are called. Only `check` is required. */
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

static inline struct xb_call_limit xb_op_call_limit(const struct xb_op_context *op)
{
    return (struct xb_call_limit){xb_timeout_ns(op->settings), op->interrupt};
}

/* Passes on the status of one of the handler's calls, and blames the job if that failed. */
static inline xb_status xb_op_blame_for(const struct xb_op_context *op, xb_status status)
{
    if (status != XB_OK)
        xb_blame_job(op->job);
    return status;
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

/*
 * Handlers use the calls below to fill a job's buffers and to check them. An `endpoint` counts the
 * job's sources first, then its destinations. A `slot` counts from the first that the current
 * iteration uses. A job keeps its first mismatch.
 */

/* Writes the pattern to every slot of the buffer. */
xb_status xb_op_fill(const struct xb_op_context *op, uint32_t endpoint,
                     const struct xb_pattern *pattern, xb_error *error);

/* Words of a buffer that has one slot, and the words of a pattern that belong there. */
struct xb_piece {
    uint32_t endpoint;
    uint64_t first;
    uint64_t count;
    uint64_t first_of_pattern;
};

/* These two are like xb_op_fill and xb_op_verify, for a buffer in GPU memory. */
xb_status xb_op_fill_piece(const struct xb_op_context *op, struct xb_piece piece,
                           const struct xb_pattern *pattern, xb_error *error);
xb_status xb_op_verify_piece(const struct xb_op_context *op, struct xb_piece piece,
                             const struct xb_pattern *pattern, struct xb_pattern_match *match,
                             xb_error *error);

/* Copies host words into the buffer, from word `first` on. */
xb_status xb_op_write_words(const struct xb_op_context *op, uint32_t endpoint, uint64_t first,
                            uint64_t count, const uint32_t *words, xb_error *error);

/* Copies them out of it. */
xb_status xb_op_read_words(const struct xb_op_context *op, uint32_t endpoint, uint64_t first,
                           uint64_t count, uint32_t *words, xb_error *error);

/* Compares one slot with the pattern, and leaves the verdict alone. */
xb_status xb_op_compare(const struct xb_op_context *op, uint32_t endpoint, uint32_t slot,
                        const struct xb_pattern *pattern, struct xb_pattern_match *match,
                        xb_error *error);

/* Compares one slot with the pattern, and makes the verdict XB_WRONG if they differ. */
xb_status xb_op_verify(const struct xb_op_context *op, uint32_t endpoint, uint32_t slot,
                       const struct xb_pattern *pattern, struct xb_pattern_match *match,
                       xb_error *error);

/* The same for a job's one destination, against what its one source now holds. */
xb_status xb_op_verify_copy(const struct xb_op_context *op, xb_error *error);

/* Makes the verdict XB_WRONG if a checksum, or another number that proves the work, is wrong. */
void xb_op_verify_count(const struct xb_op_context *op, uint32_t expected, uint32_t found);

/* A `prepare`, and part of a `check`, for an op whose kernels count in its buffer's first word. */
xb_status xb_op_clear_counter(const struct xb_op_context *op, xb_error *error);
xb_status xb_op_verify_counter(const struct xb_op_context *op, uint32_t expected, xb_error *error);

/* Whether the `damage` setting names an offset within the job. If it is set at all, adds a note. */
bool xb_op_damage_applies(const struct xb_op_context *op);

/* Flips the bit that the `damage` setting names, if any, so that the check can be seen to fail. */
xb_status xb_op_damage(const struct xb_op_context *op, uint32_t endpoint, xb_error *error);

#endif
