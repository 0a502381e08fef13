/* The handler of `pingpong`. Flags count up through all iterations, so a stale flag is noticed. */
#include "engine/executors/cpu/routines.h"
#include "engine/ops/handler.h"

/* A parameter that only the handler uses: what both flags hold once the iteration is over. */
enum { LAST = XB_PINGPONG_SERVES + 1 };

static xb_status open_pingpong(struct xb_op_context *op, xb_error *error)
{
    struct xb_job *ping = op->job;
    struct xb_job *pong = op->partner;
    const struct xb_pingpong_options *options = &ping->options.pingpong;

    /* Kernels must give up well before the iteration's own time-out. */
    ping->work.partner_timeout_ns =
        XB_LESSER((int64_t)(options->stall_seconds * XB_NS_PER_S), xb_timeout_ns(op->settings) / 2);
    ping->work.block_threads = 1;
    xb_format(ping->work.description, sizeof ping->work.description, "flag round trips with %s",
              xb_executor_name(options->partner).text);

    *pong = *ping;
    pong->executor = options->partner;
    pong->options.pingpong.partner = ping->executor;
    pong->sources[0] = ping->destinations[0];
    pong->destinations[0] = ping->sources[0];
    pong->work.routine = xb_job_is_on_cpu(pong) ? xb_cpu_pingpong : NULL;
    ping->work.routine = xb_job_is_on_cpu(ping) ? xb_cpu_pingpong : NULL;
    ping->work.parameters[XB_PINGPONG_SERVES] = true;
    if (options->has_idle_source)
        xb_note(op->notes, "a ping-pong stores its own count, so its sources are not used");
    XB_TRY(xb_op_write_words(op, 0, 0, 1, &(uint32_t){0}, error));
    return xb_op_write_words(op, 1, 0, 1, &(uint32_t){0}, error);
}

static xb_status prepare(const struct xb_op_context *op, xb_error *error)
{
    struct xb_job *ping = op->job;
    struct xb_job *pong = op->partner;
    uint64_t *parameters = ping->work.parameters;

    (void)error;
    parameters[XB_PINGPONG_FIRST] = pong->work.parameters[XB_PINGPONG_FIRST] = parameters[LAST] + 1;
    parameters[LAST] += 1 + (uint64_t)ping->options.pingpong.laps * ping->passes;
    return XB_OK;
}

static xb_status check(const struct xb_op_context *op, xb_error *error)
{
    const struct xb_pattern last = {.kind = XB_PATTERN_COUNTING,
                                    .source_count = 1,
                                    .bias = (uint32_t)op->job->work.parameters[LAST]};
    struct xb_pattern_match match;

    XB_TRY(xb_op_damage(op, 1, error));
    XB_TRY(xb_op_verify(op, 0, 0, &last, &match, error));
    return xb_op_verify(op, 1, 0, &last, &match, error);
}

const struct xb_op_handler xb_pingpong_handler = {
    .has_partner = true, .open = open_pingpong, .prepare = prepare, .check = check};
