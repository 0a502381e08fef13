/* The handler of `pingpong`. Flags count up through all iterations, so a stale flag is noticed. */
#include "engine/executors/cpu/routines.h"
#include "engine/ops/handler.h"

/* A parameter that only the handler uses: what both flags hold once the iteration is over. */
enum { LAST = XB_PINGPONG_SERVES + 1 };

/* The endpoints of the ping's job. */
enum { WATCHED, STORED, FLAGS };

static xb_status open_pingpong(struct xb_op_context *op, xb_error *error)
{
    struct xb_job *ping = op->job;
    struct xb_job *pong = op->partner;
    const struct xb_transfer *transfer = &op->test->transfers[ping->transfer];
    const struct xb_pingpong_options *options = &ping->options.pingpong;

    (void)error;
    /* Kernels must give up well before the iteration's own time-out. */
    ping->work.partner_timeout_ns =
        XB_LESSER((int64_t)(options->stall_seconds * XB_NS_PER_S), xb_timeout_ns(op->settings) / 2);
    ping->work.block_threads = 1;
    xb_format(ping->work.description, sizeof ping->work.description, "flag round trips with %s",
              xb_partner_name(options->partner).text);

    *pong = *ping;
    pong->executor = options->partner.executor;
    pong->remote_executor = transfer->remote_partner;
    pong->options.pingpong.partner = (struct xb_partner){
        ping->executor, xb_has_far_partner(transfer) ? transfer->ranks.executor : XB_SAME_RANK};
    pong->work.routine = xb_job_is_on_cpu(pong) ? xb_cpu_pingpong : NULL;
    ping->work.routine = xb_job_is_on_cpu(ping) ? xb_cpu_pingpong : NULL;
    ping->work.parameters[XB_PINGPONG_SERVES] = true;
    if (options->has_idle_source)
        xb_note(op->notes, "a ping-pong stores its own count, so its sources are not used");
    return XB_OK;
}

/* A flag that two ranks use has its address only once they have connected. */
static xb_status fill(const struct xb_op_context *op, xb_error *error)
{
    op->partner->sources[0] = op->job->destinations[0];
    op->partner->destinations[0] = op->job->sources[0];
    for (uint32_t flag = 0; flag < FLAGS; flag++)
        if (!xb_op_is_remote(op, flag))
            XB_TRY(xb_op_write_words(op, flag, 0, 1, &(uint32_t){0}, error));
    return XB_OK;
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

    if (!xb_op_is_remote(op, STORED))
        XB_TRY(xb_op_damage(op, STORED, error));
    for (uint32_t flag = 0; flag < FLAGS; flag++)
        if (!xb_op_is_remote(op, flag))
            XB_TRY(xb_op_verify(op, flag, 0, &last, &match, error));
    return XB_OK;
}

const struct xb_op_handler xb_pingpong_handler = {
    .has_partner = true, .open = open_pingpong, .fill = fill, .prepare = prepare, .check = check};
