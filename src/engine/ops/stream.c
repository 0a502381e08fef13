/*
 * The handler of `stream`, which sums its sources into its destinations. Each buffer is filled,
 * poisoned and checked by the rank that owns it. A gather or a scatter is handled as a copy in
 * which one buffer's pattern lies at scattered places.
 */
#include <stdlib.h>
#include <string.h>

#include "engine/ops/handler.h"
#include "engine/ops/user_data.h"

struct stream {
    struct xb_pattern pattern; /* what the patterns of all the job's buffers have in common */
    struct xb_user_data user_data;
    uint8_t bytes[]; /* of the `fill_pattern` setting */
};

/*
 * A drive may compress or deduplicate, and may still hold what an earlier run wrote. So its data is
 * random in every bit, and each call seeds it anew from the clock.
 */
static void draw_storage_pattern(struct xb_pattern *pattern)
{
    if (pattern->kind == XB_PATTERN_HASHED) {
        pattern->kind = XB_PATTERN_COMPRESSIBLE;
        pattern->line_percent[0] = 100;
    }
    pattern->transfer += (uint32_t)xb_now_ns();
}

static xb_status open_stream(struct xb_op_context *op, xb_error *error)
{
    const struct xb_settings *settings = op->settings;
    const char *hex = settings->fill_pattern;
    const size_t count = strlen(hex) / 2;
    struct stream *stream = calloc(1, sizeof *stream + count);

    if (!stream)
        return XB_OUT_OF_MEMORY(error);
    op->job->work.state = stream;
    stream->pattern.transfer = xb_job_number(op->test, op->job);
    if (settings->fill_compress.count == XB_LINE_CLASSES) {
        stream->pattern.kind = XB_PATTERN_COMPRESSIBLE;
        for (size_t c = 0; c < XB_LINE_CLASSES; c++)
            stream->pattern.line_percent[c] = (uint8_t)settings->fill_compress.items[c];
    } else if (count > 0) {
        stream->pattern.kind = XB_PATTERN_BYTES;
        stream->pattern.bytes = stream->bytes;
        stream->pattern.byte_count = (uint32_t)count;
    }
    /* TransferBench reverses the bytes, so that DEADBEEF reads back as that little-endian word. */
    for (size_t b = 0; b < count; b++) {
        const char digits[] = {hex[2 * b], hex[2 * b + 1], '\0'};

        stream->bytes[count - 1 - b] = (uint8_t)strtoul(digits, NULL, 16);
    }
    if (xb_executor_has(op->job->executor.kind, XB_CAP_FILE_IO))
        draw_storage_pattern(&stream->pattern);
    if (xb_reads_user_data(op->job))
        stream->user_data = xb_user_data_open(op);
    return XB_OK;
}

static xb_status open_blocks(struct xb_op_context *op, xb_error *error)
{
    struct xb_job *job = op->job;

    job->work.operation_bytes = (uint64_t)job->options.blocks.block_bytes;
    job->work.places = xb_places_for(job->bytes, job->work.operation_bytes, job->slot_stride,
                                     (uint64_t)op->settings->tuning.seed);
    return open_stream(op, error);
}

/* A source holds a pattern of its own, and a destination the sum of all the sources' patterns. */
static struct xb_pattern pattern_of(const struct xb_op_context *op, uint32_t endpoint)
{
    const uint32_t sources = op->job->source_count;
    struct xb_pattern pattern = ((const struct stream *)op->job->work.state)->pattern;

    pattern.first_source = endpoint < sources ? endpoint : 0;
    pattern.source_count = endpoint < sources ? 1 : sources;
    if (xb_is_scattered(op->job->op, endpoint))
        pattern.places = op->job->work.places;
    return pattern;
}

static xb_status fill(const struct xb_op_context *op, xb_error *error)
{
    const struct xb_job *job = op->job;

    for (uint32_t source = 0; source < job->source_count; source++) {
        const struct xb_pattern pattern = pattern_of(op, source);
        struct xb_pattern_match match;

        if (xb_op_is_remote(op, source) || xb_reads_user_data(job))
            continue;
        XB_TRY(xb_op_fill(op, source, &pattern, error));
        /* A read has no destination to damage. A damaged source changes its checksum instead. */
        if (job->destination_count == 0 && job->buffers == 1 && source == 0)
            XB_TRY(xb_op_damage(op, source, error));
        if (op->settings->verify != XB_VERIFY_OFF && op->settings->verify_sources)
            XB_TRY(xb_op_verify(op, source, 0, &pattern, &match, error));
    }
    return XB_OK;
}

/* Makes every word of the destinations wrong, so that a word which is never written shows. */
static xb_status poison(const struct xb_op_context *op, xb_error *error)
{
    const struct xb_job *job = op->job;
    struct stream *stream = job->work.state;
    const bool rotates = op->rotation.slots > 1;
    /* Poisoning one slot would cache it, so a rotating buffer is poisoned whole as it wraps. */
    const bool is_due = rotates ? op->job->slot == 0 : op->is_checked;

    if (op->settings->verify == XB_VERIFY_OFF)
        return XB_OK;
    /* New data in the source makes a file's old data wrong, and does not wear the drive. */
    if (is_due && job->destinations[0].file && stream->pattern.kind != XB_PATTERN_BYTES) {
        draw_storage_pattern(&stream->pattern);
        return fill(op, error);
    }
    for (uint32_t e = job->source_count; is_due && e < xb_job_endpoint_count(job); e++) {
        struct xb_pattern pattern = pattern_of(op, e);

        pattern.flip = ~0u;
        if (!xb_op_is_remote(op, e))
            XB_TRY(xb_op_fill(op, e, &pattern, error));
    }
    if (rotates && op->is_checked && job->destination_count == 0)
        return xb_op_damage(op, 0, error);
    return XB_OK;
}

/* How often a slot counts in a read's checksum, by the rule of struct xb_observation. */
static uint32_t times_counted(const struct xb_job *job, uint32_t slot)
{
    const uint32_t slots = xb_job_slots(job);

    return job->passes / slots + (slot < job->passes % slots) + (slot == 0 && job->passes % 2 == 0);
}

static xb_status check_read(const struct xb_op_context *op, xb_error *error)
{
    const struct xb_job *job = op->job;
    uint32_t expected = 0;

    for (uint32_t slot = 0; slot < xb_job_slots(job); slot++) {
        for (uint32_t source = 0; source < job->source_count; source++) {
            const struct xb_pattern pattern = pattern_of(op, source);
            struct xb_pattern_match match;

            XB_TRY(xb_op_compare(op, source, slot, &pattern, &match, error));
            expected += match.checksum * times_counted(job, slot);
        }
    }
    xb_op_verify_count(op, expected, job->seen.checksum);
    if (expected == 0 && *op->verdict != XB_WRONG) {
        *op->verdict = XB_NOT_CHECKED;
        xb_note(op->notes, "this data adds up to 0, as no data would, so reads cannot be checked");
    }
    return XB_OK;
}

static xb_status check(const struct xb_op_context *op, xb_error *error)
{
    const struct xb_job *job = op->job;

    if (job->destination_count == 0)
        return check_read(op, error);
    if (xb_reads_user_data(job))
        return xb_user_data_check(op, &((const struct stream *)job->work.state)->user_data, error);
    for (uint32_t e = job->source_count; e < xb_job_endpoint_count(job); e++) {
        const struct xb_pattern pattern = pattern_of(op, e);
        struct xb_pattern_match match;

        if (xb_op_is_remote(op, e))
            continue;
        if (e == job->source_count)
            XB_TRY(xb_op_damage(op, e, error));
        for (uint32_t slot = 0; slot < xb_job_slots(job); slot++)
            XB_TRY(xb_op_verify(op, e, slot, &pattern, &match, error));
    }
    return XB_OK;
}

static void close_stream(const struct xb_op_context *op)
{
    free(op->job->work.state);
}

const struct xb_op_handler xb_stream_handler = {
    .open = open_stream, .fill = fill, .poison = poison, .check = check, .close = close_stream};

const struct xb_op_handler xb_blocks_handler = {
    .open = open_blocks, .fill = fill, .poison = poison, .check = check, .close = close_stream};
