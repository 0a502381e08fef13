#include "engine/ops/verify.h"

#include <inttypes.h>
#include <stdlib.h>

#include "engine/ops/handler.h"
#include "engine/ops/verdict.h"

/* TransferBench reverses the bytes, so that DEADBEEF reads back as that little-endian word. */
static xb_status decode_bytes(struct xb_verifier *verifier, const char *hex, xb_error *error)
{
    const size_t count = strlen(hex) / 2;

    verifier->pattern_bytes = malloc(count);
    if (!verifier->pattern_bytes)
        return XB_OUT_OF_MEMORY(error);
    for (size_t b = 0; b < count; b++) {
        const char digits[] = {hex[2 * b], hex[2 * b + 1], '\0'};

        verifier->pattern_bytes[count - 1 - b] = (uint8_t)strtoul(digits, NULL, 16);
    }
    verifier->pattern.kind = XB_PATTERN_BYTES;
    verifier->pattern.bytes = verifier->pattern_bytes;
    verifier->pattern.byte_count = (uint32_t)count;
    return XB_OK;
}

static xb_status choose_pattern(struct xb_verifier *verifier, xb_error *error)
{
    const struct xb_settings *settings = verifier->context->settings;

    if (settings->fill_compress.count == XB_LINE_CLASSES) {
        verifier->pattern.kind = XB_PATTERN_COMPRESSIBLE;
        for (size_t c = 0; c < XB_LINE_CLASSES; c++)
            verifier->pattern.line_percent[c] = (uint8_t)settings->fill_compress.items[c];
        return XB_OK;
    }
    return settings->fill_pattern[0] ? decode_bytes(verifier, settings->fill_pattern, error)
                                     : XB_OK;
}

/* What belongs in a buffer: its own pattern in a source, and their sum in a destination. */
static struct xb_pattern pattern_of(const struct xb_verifier *verifier, struct xb_buffer_ref buffer)
{
    const uint32_t sources = verifier->context->jobs[buffer.job].source_count;
    struct xb_pattern pattern = verifier->pattern;

    pattern.transfer = xb_job_number(verifier->context, buffer.job);
    pattern.first_source = buffer.endpoint < sources ? buffer.endpoint : 0;
    pattern.source_count = buffer.endpoint < sources ? 1 : sources;
    return pattern;
}

/* Its own rank fills, poisons and checks it. */
static bool is_far(struct xb_buffer_ref buffer)
{
    return xb_is_remote(&buffer.context->result->transfers[buffer.job].transfer, buffer.endpoint);
}

static void describe_mismatch(const struct xb_test_context *context, size_t job, xb_error *error)
{
    const struct xb_transfer_result *row = &context->result->transfers[job];
    const struct xb_mismatch *wrong = &row->mismatch;
    const bool in_source = wrong->place == XB_IN_SOURCE;
    const struct xb_memory *endpoints =
        in_source ? row->transfer.sources : row->transfer.destinations;

    if (wrong->place == XB_IN_CHECKSUM)
        xb_error_set(error, XB_ERROR_MISMATCH,
                     "mismatch in the checksum of %s: expected 0x%08x, found 0x%08x",
                     row->transfer.op == XB_OP_STREAM ? "what was read" : "the work done",
                     wrong->expected, wrong->found);
    else
        xb_error_set(error, XB_ERROR_MISMATCH,
                     "mismatch in %s %u (%s) at byte offset %" PRIu64 ": expected 0x%08x, found "
                     "0x%08x%s; %" PRIu64 " of %" PRIu64 " words wrong",
                     in_source ? "source" : "destination", wrong->buffer,
                     xb_memory_name(endpoints[wrong->buffer]).text, wrong->offset_bytes,
                     wrong->expected, wrong->found,
                     !in_source && wrong->found == ~wrong->expected ? " (never written)" : "",
                     wrong->wrong_words, row->transfer.bytes / XB_WORD_BYTES);
    xb_job_error_context(context, job, error);
}

static xb_status first_mismatch(const struct xb_test_context *context, xb_error *error)
{
    for (size_t j = 0; j < context->job_count; j++) {
        if (context->result->transfers[j].verdict == XB_WRONG) {
            describe_mismatch(context, j, error);
            return XB_ERROR_MISMATCH;
        }
    }
    return XB_OK;
}

static xb_status fill_source(const struct xb_verifier *verifier, struct xb_buffer_ref source,
                             xb_error *error)
{
    const struct xb_settings *settings = verifier->context->settings;
    const struct xb_pattern pattern = pattern_of(verifier, source);
    const struct xb_job *job = &verifier->context->jobs[source.job];
    struct xb_pattern_match comparison;

    if (is_far(source))
        return XB_OK;
    XB_TRY(xb_contents_write(source, &pattern, error));
    /* A read has no destination to damage. Its checksum comes from the pattern, and so differs. */
    if (job->destination_count == 0 && job->buffers == 1 && source.endpoint == 0)
        XB_TRY(xb_damage(source, error));
    if (settings->verify == XB_VERIFY_OFF || !settings->verify_sources)
        return XB_OK;
    return xb_judge_buffer(source, &pattern, &comparison, error);
}

xb_status xb_verifier_open(struct xb_verifier *verifier, const struct xb_test_context *context,
                           xb_error *error)
{
    verifier->context = context;
    XB_TRY(choose_pattern(verifier, error));
    for (size_t j = 0; j < context->job_count; j++)
        for (uint32_t s = 0;
             s < context->jobs[j].source_count && context->jobs[j].op == XB_OP_STREAM; s++)
            XB_TRY(fill_source(verifier, xb_buffer_of(context, j, s), error));
    return first_mismatch(context, error);
}

static xb_status poison_job(const struct xb_verifier *verifier, size_t index, xb_error *error)
{
    const struct xb_job *job = &verifier->context->jobs[index];

    for (uint32_t d = 0; d < job->destination_count; d++) {
        const struct xb_buffer_ref destination =
            xb_buffer_of(verifier->context, index, job->source_count + d);
        struct xb_pattern poison = pattern_of(verifier, destination);

        poison.flip = ~0u;
        if (!is_far(destination))
            XB_TRY(xb_contents_write(destination, &poison, error));
    }
    return XB_OK;
}

xb_status xb_verifier_prepare(const struct xb_verifier *verifier, bool checked, xb_error *error)
{
    const struct xb_test_context *context = verifier->context;

    for (size_t j = 0; j < context->job_count && context->settings->verify != XB_VERIFY_OFF; j++) {
        const bool rotates = context->rotations[j].slots > 1;

        if (context->jobs[j].op != XB_OP_STREAM)
            continue;
        /* Poisoning one slot would bring it into a cache, so a ring is poisoned whole as it wraps.
         */
        if (rotates ? context->rotations[j].turn == 0 : checked)
            XB_TRY(poison_job(verifier, j, error));
        if (rotates && checked && context->jobs[j].destination_count == 0)
            XB_TRY(xb_damage(xb_buffer_of(context, j, 0), error));
    }
    return XB_OK;
}

static void judge_checksum(const struct xb_verifier *verifier, size_t index, uint32_t expected)
{
    const struct xb_job *job = &verifier->context->jobs[index];
    struct xb_transfer_result *row = &verifier->context->result->transfers[index];

    xb_judge_count(verifier->context, index, expected, job->seen.checksum);
    if (expected == 0 && row->verdict != XB_WRONG) {
        row->verdict = XB_NOT_CHECKED;
        xb_note(&verifier->context->result->notes,
                "this data adds up to 0, as no data would, so reads cannot be checked");
    }
}

/* How often a slot counts in a read's checksum, by the rule of struct xb_observation. */
static uint32_t times_counted(const struct xb_job *job, uint32_t slot)
{
    const uint32_t slots = xb_job_slots(job);

    return job->passes / slots + (slot < job->passes % slots) + (slot == 0 && job->passes % 2 == 0);
}

static xb_status check_read(const struct xb_verifier *verifier, size_t index, xb_error *error)
{
    const struct xb_job *job = &verifier->context->jobs[index];
    uint32_t expected = 0;

    for (uint32_t slot = 0; slot < xb_job_slots(job); slot++) {
        for (uint32_t s = 0; s < job->source_count; s++) {
            const struct xb_buffer_ref source = {verifier->context, index, s, slot};
            const struct xb_pattern pattern = pattern_of(verifier, source);
            struct xb_pattern_match comparison;

            XB_TRY(xb_contents_compare(source, &pattern, &comparison, error));
            expected += comparison.checksum * times_counted(job, slot);
        }
    }
    judge_checksum(verifier, index, expected);
    return XB_OK;
}

static xb_status check_destination(const struct xb_verifier *verifier,
                                   struct xb_buffer_ref destination, xb_error *error)
{
    const struct xb_job *job = &verifier->context->jobs[destination.job];
    const struct xb_pattern pattern = pattern_of(verifier, destination);
    struct xb_pattern_match comparison;

    if (is_far(destination))
        return XB_OK;
    if (destination.endpoint == job->source_count)
        XB_TRY(xb_damage(destination, error));
    for (; destination.slot < xb_job_slots(job); destination.slot++)
        XB_TRY(xb_judge_buffer(destination, &pattern, &comparison, error));
    return XB_OK;
}

static xb_status check_job(const struct xb_verifier *verifier, size_t index, xb_error *error)
{
    const struct xb_job *job = &verifier->context->jobs[index];

    if (job->op != XB_OP_STREAM)
        return xb_op_handler(job->op)->check(verifier->context, index, error);
    if (job->destination_count == 0)
        return check_read(verifier, index, error);
    for (uint32_t endpoint = job->source_count; endpoint < xb_job_endpoint_count(job); endpoint++)
        XB_TRY(
            check_destination(verifier, xb_buffer_of(verifier->context, index, endpoint), error));
    return XB_OK;
}

static bool is_proved_here(const struct xb_test_context *context, size_t index)
{
    const struct xb_job *job = &context->jobs[index];

    for (uint32_t endpoint = job->source_count; endpoint < xb_job_endpoint_count(job); endpoint++)
        if (!is_far(xb_buffer_of(context, index, endpoint)))
            return true;
    return job->destination_count == 0 && !job->remote_executor;
}

xb_status xb_verifier_check(const struct xb_verifier *verifier, xb_error *error)
{
    for (size_t j = 0; j < verifier->context->job_count; j++) {
        enum xb_verdict *verdict = &verifier->context->result->transfers[j].verdict;

        if (!is_proved_here(verifier->context, j))
            continue;
        *verdict = XB_VERIFIED;

        const xb_status status = check_job(verifier, j, error);

        if (status != XB_OK) {
            *verdict = XB_NOT_CHECKED;
            return status;
        }
    }
    return first_mismatch(verifier->context, error);
}

void xb_verifier_close(struct xb_verifier *verifier)
{
    free(verifier->pattern_bytes);
    *verifier = (struct xb_verifier){0};
}
