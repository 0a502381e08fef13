/* The handler of `launch`. Each launch adds the size of its grid to a counter. */
#include "engine/ops/handler.h"

static xb_status open_launch(struct xb_op_context *op, xb_error *error)
{
    struct xb_job *job = op->job;

    (void)error;
    job->work.block_threads = (uint32_t)job->options.launch.block_size;
    job->work.step_names[XB_BY_EVENTS] = "events";
    job->work.step_names[XB_BY_HOST] = "host";
    xb_format(job->work.description, sizeof job->work.description, "%s",
              job->options.launch.launches > 0 ? "launches of a kernel that only counts itself"
                                               : "a pair of events with nothing between them");
    return XB_OK;
}

static xb_status check(const struct xb_op_context *op, xb_error *error)
{
    const struct xb_job *job = op->job;
    const uint32_t launches = (uint32_t)job->options.launch.launches * job->passes;
    const uint32_t expected = launches * job->sub_executors * job->work.block_threads;

    /* The counter starts at 0, so a total that wraps to 0 proves as little as no launch does. */
    if (expected == 0) {
        *op->verdict = XB_NOT_CHECKED;
        return XB_OK;
    }
    return xb_op_verify_counter(op, expected, error);
}

const struct xb_op_handler xb_launch_handler = {
    .open = open_launch, .prepare = xb_op_clear_counter, .check = check};
