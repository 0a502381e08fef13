/* The driver of `pingpong`. Flags count up through all iterations, so no lap can pass for another.
 */
#include "engine/executors/cpu/routines.h"
#include "engine/ops/handler.h"
#include "engine/ops/verdict.h"

/* A parameter of the driver's own: what both flags hold once the iteration is over. */
enum { LAST = XB_PINGPONG_SERVES + 1 };

static xb_status open_pingpong(struct xb_test_context *context, size_t index, xb_error *error)
{
    struct xb_job *ping = &context->jobs[index];
    const struct xb_pingpong_options *options = &ping->options.pingpong;

    /* Well within the time-out, so that kernels have ended by then. */
    ping->work.partner_timeout_ns =
        XB_LESSER((int64_t)(options->stall_seconds * XB_NS_PER_S), context->timeout_ns / 2);
    ping->work.block_threads = 1;
    xb_format(ping->work.description, sizeof ping->work.description, "flag round trips with %s",
              xb_executor_name(options->partner).text);

    struct xb_job *pong = xb_stage_add_partner(context, index);

    pong->executor = options->partner;
    pong->options.pingpong.partner = ping->executor;
    pong->sources[0] = ping->destinations[0];
    pong->destinations[0] = ping->sources[0];
    pong->work.routine = xb_job_is_on_cpu(pong) ? xb_cpu_pingpong : NULL;
    ping->work.routine = xb_job_is_on_cpu(ping) ? xb_cpu_pingpong : NULL;
    ping->work.parameters[XB_PINGPONG_SERVES] = true;
    ping->work.state = pong;
    if (options->has_idle_source)
        xb_note(&context->result->notes,
                "a ping-pong stores its own count, so its sources are not used");
    XB_TRY(xb_contents_poke(xb_buffer_of(context, index, 0), 0, 0, error));
    return xb_contents_poke(xb_buffer_of(context, index, 1), 0, 0, error);
}

static xb_status prepare(const struct xb_test_context *context, size_t index, bool checked,
                         xb_error *error)
{
    struct xb_job *ping = &context->jobs[index];
    struct xb_job *pong = ping->work.state;
    uint64_t *parameters = ping->work.parameters;

    (void)checked;
    (void)error;
    parameters[XB_PINGPONG_FIRST] = pong->work.parameters[XB_PINGPONG_FIRST] = parameters[LAST] + 1;
    parameters[LAST] += 1 + (uint64_t)ping->options.pingpong.laps * ping->passes;
    return XB_OK;
}

static xb_status check(const struct xb_test_context *context, size_t index, xb_error *error)
{
    const struct xb_pattern last = {.kind = XB_PATTERN_COUNTING,
                                    .source_count = 1,
                                    .bias = (uint32_t)context->jobs[index].work.parameters[LAST]};
    struct xb_pattern_match comparison;

    XB_TRY(xb_damage(xb_buffer_of(context, index, 1), error));
    XB_TRY(xb_judge_buffer(xb_buffer_of(context, index, 0), &last, &comparison, error));
    return xb_judge_buffer(xb_buffer_of(context, index, 1), &last, &comparison, error);
}

const struct xb_op_handler xb_pingpong_handler = {
    .open = open_pingpong, .prepare = prepare, .check = check};
