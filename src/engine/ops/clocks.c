/* The handler of `clocks`. Its counter is the barrier, at which every block arrives each round. */
#include <inttypes.h>

#include "engine/ops/handler.h"

static const int64_t PARTNER_TIMEOUT_NS = 2 * XB_NS_PER_S;

static xb_status open_clocks(struct xb_op_context *op, xb_error *error)
{
    struct xb_job *job = op->job;
    const struct xb_gpu_set *gpus = &op->machine->gpus;
    const uint32_t blocks =
        xb_clocks_blocks(&job->options.clocks, &gpus->gpus[job->executor.index]);

    (void)error;
    job->work.parameters[XB_CLOCKS_BLOCKS] = blocks;
    job->work.block_threads = 1;
    /* The kernel must give up well before the iteration's own time-out. */
    job->work.partner_timeout_ns = XB_LESSER(PARTNER_TIMEOUT_NS, xb_timeout_ns(op->settings) / 2);
    job->work.step_names[XB_LEAST_DELTA] = "least_delta";
    job->work.step_names[XB_MEAN_DELTA] = "mean_delta";
    job->work.step_names[XB_GREATEST_DELTA] = "greatest_delta";
    job->work.step_names[XB_READING_COST] = "reading_cost";
    xb_format(job->work.description, sizeof job->work.description,
              "readings of the clock by %" PRIu32 " blocks, %s", blocks,
              job->options.clocks.barrier ? "each after a barrier" : "with no barrier");
    return XB_OK;
}

/* The checksum counts the stamps that are in order, and lie within their block's own time. */
static xb_status check(const struct xb_op_context *op, xb_error *error)
{
    const struct xb_job *job = op->job;
    const uint32_t stamps =
        (uint32_t)job->work.parameters[XB_CLOCKS_BLOCKS] * (uint32_t)job->options.clocks.readings;

    xb_op_verify_count(op, stamps, job->seen.checksum);
    return xb_op_verify_counter(op, stamps * job->passes, error);
}

const struct xb_op_handler xb_clocks_handler = {
    .open = open_clocks, .prepare = xb_op_clear_counter, .check = check};
