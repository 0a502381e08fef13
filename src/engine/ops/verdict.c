#include "engine/ops/verdict.h"

xb_status xb_judge_buffer(struct xb_buffer_ref buffer, const struct xb_pattern *pattern,
                          struct xb_pattern_match *comparison, xb_error *error)
{
    struct xb_transfer_result *row = &buffer.context->result->transfers[buffer.job];
    const uint32_t sources = row->transfer.source_count;

    XB_TRY(xb_contents_compare(buffer, pattern, comparison, error));
    if (comparison->wrong_words == 0 || row->verdict == XB_WRONG)
        return XB_OK;
    row->verdict = XB_WRONG;
    row->mismatch = (struct xb_mismatch){
        .place = buffer.endpoint < sources ? XB_IN_SOURCE : XB_IN_DESTINATION,
        .buffer = buffer.endpoint < sources ? buffer.endpoint : buffer.endpoint - sources,
        .offset_bytes = (comparison->first_wrong - xb_first_word(buffer)) * XB_WORD_BYTES,
        .wrong_words = comparison->wrong_words,
        .expected = xb_pattern_word(pattern, comparison->first_wrong),
    };
    return xb_contents_peek(buffer, comparison->first_wrong, &row->mismatch.found, error);
}

bool xb_damage_applies(const struct xb_test_context *context, size_t job)
{
    if (context->settings->damage == XB_UNSET)
        return false;
    if ((uint64_t)context->settings->damage >= context->jobs[job].bytes) {
        xb_note(&context->result->notes, "transfer %zu ends before the damage offset", job);
        return false;
    }
    xb_note(&context->result->notes, "the data was damaged on purpose, by the damage setting");
    return true;
}

xb_status xb_damage(struct xb_buffer_ref buffer, xb_error *error)
{
    const int64_t offset = buffer.context->settings->damage;
    const uint64_t index = xb_first_word(buffer) + (uint64_t)offset / XB_WORD_BYTES;
    uint32_t word = 0;

    if (!xb_damage_applies(buffer.context, buffer.job))
        return XB_OK;
    XB_TRY(xb_contents_peek(buffer, index, &word, error));
    word ^= 1u << (offset % XB_WORD_BYTES * 8);
    return xb_contents_poke(buffer, index, word, error);
}

void xb_judge_count(const struct xb_test_context *context, size_t job, uint32_t expected,
                    uint32_t found)
{
    struct xb_transfer_result *row = &context->result->transfers[job];

    if (found == expected || row->verdict == XB_WRONG)
        return;
    row->verdict = XB_WRONG;
    row->mismatch =
        (struct xb_mismatch){.place = XB_IN_CHECKSUM, .expected = expected, .found = found};
}
