/* The handler of `access`. model/access.h explains how the buffer's contents prove the work. */
#include "model/access.h"

#include <inttypes.h>

#include "engine/executors/cpu/routines.h"
#include "engine/ops/handler.h"
#include "plan/check/ops.h"

/* Odd, so that a product with it loses no bit of a count. */
#define FIRST_BIAS 0x2545F491u

/* A parameter that only the handler uses: the buffer's bias once the iteration is over. */
enum { HELD = XB_ACCESS_BIAS + 1 };

static struct xb_pattern counting(uint64_t bias)
{
    return (struct xb_pattern){
        .kind = XB_PATTERN_COUNTING, .source_count = 1, .bias = (uint32_t)bias};
}

static xb_status fill(const struct xb_op_context *op, uint64_t bias, xb_error *error)
{
    const struct xb_pattern pattern = counting(bias);

    return xb_op_fill(op, 0, &pattern, error);
}

static xb_status open_access(struct xb_op_context *op, xb_error *error)
{
    static const char *const operations[] = {"reads", "writes", "compare-and-swaps"};
    struct xb_job *job = op->job;
    const struct xb_access_options *access = &job->options.access;
    char shape[64] = "";

    XB_TRY(xb_check_access_size(access, job->bytes, error));
    job->work.routine = xb_job_is_on_cpu(job) ? xb_cpu_access : NULL;
    job->work.block_threads = (uint32_t)access->block_size;
    job->work.operation_bytes = (uint64_t)access->item_bytes;
    job->work.parameters[HELD] = FIRST_BIAS;
    if (xb_executor_has(job->executor.kind, XB_CAP_BLOCKS))
        xb_format(shape, sizeof shape, ", %" PRId64 " threads in %stiles of %" PRId64,
                  access->block_size, access->misaligned && access->tile > 1 ? "misaligned " : "",
                  access->tile);
    xb_format(job->work.description, sizeof job->work.description, "%s %" PRId64 "-byte %s%s",
              access->pattern == XB_RANDOM ? "random" : "sequential", access->item_bytes,
              operations[access->operation], shape);
    XB_TRY(fill(op, FIRST_BIAS, error));
    if (access->operation == XB_ACCESS_READ)
        return xb_op_damage(op, 0, error);
    return XB_OK;
}

static xb_status prepare(const struct xb_op_context *op, xb_error *error)
{
    struct xb_job *job = op->job;
    const struct xb_access_options *access = &job->options.access;
    const bool swaps = access->operation == XB_ACCESS_CAS;
    uint64_t *parameters = job->work.parameters;
    const uint64_t before = parameters[HELD];

    if (access->operation == XB_ACCESS_READ)
        return XB_OK;
    parameters[HELD] +=
        (uint64_t)XB_ACCESS_STEP * (swaps && access->pattern != XB_RANDOM ? job->passes : 1);
    parameters[XB_ACCESS_BIAS] = swaps ? before : parameters[HELD];
    /* A random walk misses some items, so all are first reset to the previous value. */
    if (access->pattern == XB_RANDOM && (op->is_checked || swaps))
        return fill(op, before, error);
    return XB_OK;
}

/* Every word must hold the old value or the new one, and enough of them must hold the new one. */
static xb_status check_random(const struct xb_op_context *op, xb_error *error)
{
    const struct xb_job *job = op->job;
    const struct xb_access_options *access = &job->options.access;
    const struct xb_pattern fresh = counting(job->work.parameters[HELD]);
    const struct xb_pattern stale = counting(job->work.parameters[HELD] - XB_ACCESS_STEP);
    const uint64_t words = job->bytes / XB_WORD_BYTES;
    const uint64_t threads =
        (uint64_t)job->sub_executors * (xb_job_is_on_cpu(job) ? 1 : job->work.block_threads);
    struct xb_pattern_match with_fresh;
    struct xb_pattern_match with_stale;

    XB_TRY(xb_op_compare(op, 0, 0, &fresh, &with_fresh, error));
    XB_TRY(xb_op_compare(op, 0, 0, &stale, &with_stale, error));

    const uint64_t touched = with_stale.wrong_words * XB_WORD_BYTES / job->work.operation_bytes;
    /* One generator visits no tile twice before it has visited all. */
    const uint64_t fewest =
        XB_LESSER(job->seen.counts.operations / threads,
                  job->bytes / job->work.operation_bytes / (uint64_t)access->tile);

    xb_op_verify_count(op, (uint32_t)words,
                       (uint32_t)(with_fresh.wrong_words + with_stale.wrong_words));
    xb_op_verify_count(op, (uint32_t)fewest, (uint32_t)XB_LESSER(touched, fewest));
    if (access->operation == XB_ACCESS_CAS)
        xb_op_verify_count(op, (uint32_t)touched, job->seen.checksum);
    return XB_OK;
}

static xb_status check(const struct xb_op_context *op, xb_error *error)
{
    const struct xb_job *job = op->job;
    const struct xb_access_options *access = &job->options.access;
    const struct xb_pattern held = counting(job->work.parameters[HELD]);
    const uint64_t operations = job->seen.counts.operations;
    const uint64_t item_words = job->work.operation_bytes / XB_WORD_BYTES;
    struct xb_pattern_match match;

    if (access->pattern == XB_SEQUENTIAL)
        xb_op_verify_count(op, (uint32_t)(job->bytes / job->work.operation_bytes * job->passes),
                           (uint32_t)operations);
    if (access->operation == XB_ACCESS_READ) {
        xb_op_verify_count(op, (uint32_t)(FIRST_BIAS * item_words * operations),
                           job->seen.checksum);
        /* The sum wraps, so it misses a wrong bit that was read a multiple of 2^n times. */
        return xb_op_verify(op, 0, 0, &held, &match, error);
    }
    XB_TRY(xb_op_damage(op, 0, error));
    if (access->pattern == XB_RANDOM)
        return check_random(op, error);
    XB_TRY(xb_op_verify(op, 0, 0, &held, &match, error));
    if (access->operation == XB_ACCESS_CAS)
        xb_op_verify_count(op, (uint32_t)operations, job->seen.checksum);
    return XB_OK;
}

const struct xb_op_handler xb_access_handler = {
    .open = open_access, .prepare = prepare, .check = check};
