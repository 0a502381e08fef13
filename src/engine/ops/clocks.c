/* The driver of `clocks`. Its counter is the barrier, at which every block arrives each round. */
#include <inttypes.h>

#include "engine/ops/handler.h"
#include "engine/ops/verdict.h"
#include "plan/ops/rules.h"

static const int64_t PARTNER_TIMEOUT_NS = 2 * XB_NS_PER_S;

static xb_status open_clocks(struct xb_test_context *context, size_t index, xb_error *error)
{
    struct xb_job *job = &context->jobs[index];
    const struct xb_gpu_set *gpus = &context->session->machine->gpus;
    const uint32_t blocks =
        xb_clocks_blocks(&job->options.clocks, &gpus->gpus[job->executor.index]);

    (void)error;
    job->work.parameters[XB_CLOCKS_BLOCKS] = blocks;
    job->work.block_threads = 1;
    /* Well within the time-out, so that the kernel has ended by then. */
    job->work.partner_timeout_ns = XB_LESSER(PARTNER_TIMEOUT_NS, context->timeout_ns / 2);
    job->work.step_names[XB_LEAST_DELTA] = "least_delta";
    job->work.step_names[XB_MEAN_DELTA] = "mean_delta";
    job->work.step_names[XB_GREATEST_DELTA] = "greatest_delta";
    xb_format(job->work.description, sizeof job->work.description,
              "readings of the clock by %" PRIu32 " blocks, %s", blocks,
              job->options.clocks.barrier ? "each after a barrier" : "with no barrier");
    return XB_OK;
}

/* The checksum counts the stamps that are in order, and lie within their block's own time. */
static xb_status check(const struct xb_test_context *context, size_t index, xb_error *error)
{
    const struct xb_job *job = &context->jobs[index];
    const uint32_t stamps =
        (uint32_t)job->work.parameters[XB_CLOCKS_BLOCKS] * (uint32_t)job->options.clocks.readings;

    xb_judge_count(context, index, stamps, job->seen.checksum);
    return xb_judge_counter(context, index, stamps * job->passes, error);
}

const struct xb_op_handler xb_clocks_handler = {
    .open = open_clocks, .prepare = xb_clear_counter, .check = check};
