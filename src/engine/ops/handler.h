/*
 * The untimed side of an op other than `stream`: setting its job up, and proving that its work was
 * done. The scheduler, the runners and the tally do the rest, as for any job.
 */
#ifndef XB_ENGINE_OPS_HANDLER_H
#define XB_ENGINE_OPS_HANDLER_H

#include "engine/measure/test_context.h"

/* Any of the functions but `open` and `check` may be NULL. */
struct xb_op_handler {
    /* Whether the driver, and not the pool, supplies the memory of that end. */
    bool (*supplies_endpoint)(const struct xb_transfer *transfer, uint32_t end);
    /*
     * The job has its buffers, uninitialised, and not moved by the byte offset. Fills them, and
     * sets the job's `work`. XB_ERROR_UNAVAILABLE fails the test, or with `skip_unavailable` skips
     * it.
     */
    xb_status (*open)(struct xb_test_context *context, size_t job, xb_error *error);
    /* Before every iteration, trials and warm-ups too. */
    xb_status (*prepare)(const struct xb_test_context *context, size_t job, bool checked,
                         xb_error *error);
    /* After a checked one. Lowers the verdict, which starts as XB_VERIFIED. */
    xb_status (*check)(const struct xb_test_context *context, size_t job, xb_error *error);
    /* After `open`, whether or not it succeeded, and after the runners have gone. */
    void (*close)(const struct xb_test_context *context, size_t job);
};

/* NULL for `stream`. */
const struct xb_op_handler *xb_op_handler(enum xb_op op);

/* A `prepare`, and part of a `check`, for an op whose kernels count in its memory's first word. */
xb_status xb_clear_counter(const struct xb_test_context *context, size_t job, bool checked,
                           xb_error *error);
xb_status xb_judge_counter(const struct xb_test_context *context, size_t job, uint32_t expected,
                           xb_error *error);

extern const struct xb_op_handler xb_access_handler;
extern const struct xb_op_handler xb_chase_handler;
extern const struct xb_op_handler xb_get_handler;
extern const struct xb_op_handler xb_pingpong_handler;
extern const struct xb_op_handler xb_pin_handler;
extern const struct xb_op_handler xb_launch_handler;
extern const struct xb_op_handler xb_clocks_handler;

#endif
