/* Filling a job's buffers, and checking them, through the operations of their memories. */
#include <stdlib.h>

#include "engine/memory/memory_ops.h"
#include "engine/ops/handler.h"

static uint64_t first_word_of(const struct xb_op_context *op, uint32_t slot)
{
    return (op->job->slot + slot) * op->rotation.stride / XB_WORD_BYTES;
}

/*
 * Filling or checking a file may take minutes, so an interrupt cuts it short. But an interrupt is
 * how an endless test ends, and its last iteration is still checked.
 */
static const atomic_bool *cancel_of_storage(const struct xb_op_context *op)
{
    return op->is_checked ? op->cancel : op->interrupt->requested;
}

/* The job's region points to the current slot, and the view to the start of the buffer. */
static struct xb_buffer_view view_of(const struct xb_op_context *op, uint32_t endpoint,
                                     uint64_t first, uint64_t count)
{
    const struct xb_region *region = xb_job_endpoint(op->job, endpoint);

    return (struct xb_buffer_view){
        .machine = op->machine,
        .plugin = op->plugin,
        .settings = op->settings,
        .job = op->job,
        .memory = region->memory,
        .is_destination = endpoint >= op->job->source_count,
        .words = region->file ? NULL : (uint32_t *)region->data - first_word_of(op, 0),
        .file = region->file,
        .limit = xb_op_call_limit(op),
        .cancel = region->file ? cancel_of_storage(op) : NULL,
        .first = first,
        .count = count,
    };
}

/* A view counts its words as the pattern does, so the start of its buffer moves. */
static struct xb_buffer_view view_of_piece(const struct xb_op_context *op, struct xb_piece piece)
{
    struct xb_buffer_view view = view_of(op, piece.endpoint, piece.first_of_pattern, piece.count);

    if (view.words)
        view.words += (int64_t)(piece.first - piece.first_of_pattern);
    return view;
}

static struct xb_piece piece_of_slot(const struct xb_op_context *op, uint32_t endpoint,
                                     uint32_t slot)
{
    const uint64_t first = first_word_of(op, slot);

    return (struct xb_piece){endpoint, first,
                             xb_job_endpoint_bytes(op->job, endpoint) / XB_WORD_BYTES, first};
}

xb_status xb_op_fill_piece(const struct xb_op_context *op, struct xb_piece piece,
                           const struct xb_pattern *pattern, xb_error *error)
{
    const struct xb_buffer_view view = view_of_piece(op, piece);
    const struct xb_memory_ops *ops = xb_memory_ops(view.memory.kind);

    return ops->write_pattern ? ops->write_pattern(view, pattern, error)
                              : xb_stage_through_host(view, pattern, NULL, error);
}

xb_status xb_op_fill(const struct xb_op_context *op, uint32_t endpoint,
                     const struct xb_pattern *pattern, xb_error *error)
{
    const uint64_t count =
        xb_rotation_bytes(&op->rotation, xb_job_endpoint_bytes(op->job, endpoint)) / XB_WORD_BYTES;

    return xb_op_fill_piece(op, (struct xb_piece){endpoint, .count = count}, pattern, error);
}

xb_status xb_op_write_words(const struct xb_op_context *op, uint32_t endpoint, uint64_t first,
                            uint64_t count, const uint32_t *words, xb_error *error)
{
    const struct xb_buffer_view view = view_of(op, endpoint, first, count);

    return xb_memory_ops(view.memory.kind)->write_words(view, words, error);
}

xb_status xb_op_read_words(const struct xb_op_context *op, uint32_t endpoint, uint64_t first,
                           uint64_t count, uint32_t *words, xb_error *error)
{
    const struct xb_buffer_view view = view_of(op, endpoint, first, count);

    return xb_memory_ops(view.memory.kind)->read_words(view, words, error);
}

static xb_status compare(struct xb_buffer_view view, const struct xb_pattern *pattern,
                         struct xb_pattern_match *match, xb_error *error)
{
    const struct xb_memory_ops *ops = xb_memory_ops(view.memory.kind);

    *match = (struct xb_pattern_match){0};
    return (ops->compare_pattern ? ops->compare_pattern : xb_stage_through_host)(view, pattern,
                                                                                 match, error);
}

xb_status xb_op_compare(const struct xb_op_context *op, uint32_t endpoint, uint32_t slot,
                        const struct xb_pattern *pattern, struct xb_pattern_match *match,
                        xb_error *error)
{
    return compare(view_of_piece(op, piece_of_slot(op, endpoint, slot)), pattern, match, error);
}

/* A mismatch's offset counts from word `origin` of the buffer. */
static xb_status verify(const struct xb_op_context *op, struct xb_piece piece, uint64_t origin,
                        const struct xb_pattern *pattern, struct xb_pattern_match *match,
                        xb_error *error)
{
    const uint32_t sources = op->job->source_count;
    const uint32_t endpoint = piece.endpoint;

    XB_TRY(compare(view_of_piece(op, piece), pattern, match, error));
    if (match->wrong_words == 0 || *op->verdict == XB_WRONG)
        return XB_OK;

    const uint64_t wrong = piece.first + (match->first_wrong - piece.first_of_pattern);

    *op->verdict = XB_WRONG;
    *op->mismatch = (struct xb_mismatch){
        .location = endpoint < sources ? XB_IN_SOURCE : XB_IN_DESTINATION,
        .buffer = endpoint < sources ? endpoint : endpoint - sources,
        .offset_bytes = (wrong - origin) * XB_WORD_BYTES,
        .wrong_words = match->wrong_words,
        .expected = xb_pattern_word(pattern, match->first_wrong),
    };
    return xb_op_read_words(op, endpoint, wrong, 1, &op->mismatch->found, error);
}

xb_status xb_op_verify_piece(const struct xb_op_context *op, struct xb_piece piece,
                             const struct xb_pattern *pattern, struct xb_pattern_match *match,
                             xb_error *error)
{
    return verify(op, piece, 0, pattern, match, error);
}

xb_status xb_op_verify(const struct xb_op_context *op, uint32_t endpoint, uint32_t slot,
                       const struct xb_pattern *pattern, struct xb_pattern_match *match,
                       xb_error *error)
{
    const struct xb_piece piece = piece_of_slot(op, endpoint, slot);

    return verify(op, piece, piece.first, pattern, match, error);
}

/* `words` has room for the piece of the source, and then for that of the destination. */
static xb_status compare_piece(const struct xb_op_context *op, uint64_t first, uint64_t count,
                               uint32_t *words, xb_error *error)
{
    const uint32_t *found = words + count;

    for (uint32_t e = 0; e < 2; e++) {
        const struct xb_buffer_view view = view_of(op, e, first, count);

        if (xb_is_cancelled(view.cancel))
            return XB_FAIL(error, XB_ERROR_INTERRUPTED, "interrupted");
        XB_TRY(xb_memory_ops(view.memory.kind)->read_words(view, words + e * count, error));
    }
    for (uint64_t w = 0; w < count; w++) {
        if (words[w] == found[w])
            continue;
        if (*op->verdict != XB_WRONG)
            *op->mismatch = (struct xb_mismatch){.location = XB_IN_DESTINATION,
                                                 .offset_bytes = (first + w) * XB_WORD_BYTES,
                                                 .expected = words[w],
                                                 .found = found[w]};
        *op->verdict = XB_WRONG;
        op->mismatch->wrong_words++;
    }
    return XB_OK;
}

xb_status xb_op_verify_copy(const struct xb_op_context *op, xb_error *error)
{
    const uint64_t piece_words = 2 << 20;
    const uint64_t end = op->job->bytes / XB_WORD_BYTES;
    uint32_t *words = aligned_alloc(XB_IO_ALIGNMENT, 2 * piece_words * XB_WORD_BYTES);
    xb_status status = words ? XB_OK : XB_OUT_OF_MEMORY(error);

    for (uint64_t first = 0; first < end && status == XB_OK; first += piece_words)
        status = compare_piece(op, first, XB_LESSER(end - first, piece_words), words, error);
    free(words);
    return status;
}

void xb_op_verify_count(const struct xb_op_context *op, uint32_t expected, uint32_t found)
{
    if (found == expected || *op->verdict == XB_WRONG)
        return;
    *op->verdict = XB_WRONG;
    *op->mismatch =
        (struct xb_mismatch){.location = XB_IN_CHECKSUM, .expected = expected, .found = found};
}

xb_status xb_op_clear_counter(const struct xb_op_context *op, xb_error *error)
{
    return xb_op_write_words(op, 0, 0, 1, &(uint32_t){0}, error);
}

xb_status xb_op_verify_counter(const struct xb_op_context *op, uint32_t expected, xb_error *error)
{
    uint32_t found = 0;

    XB_TRY(xb_op_damage(op, 0, error));
    XB_TRY(xb_op_read_words(op, 0, 0, 1, &found, error));
    xb_op_verify_count(op, expected, found);
    return XB_OK;
}

bool xb_op_damage_applies(const struct xb_op_context *op)
{
    if (op->settings->damage == XB_UNSET)
        return false;
    if ((uint64_t)op->settings->damage >= xb_job_endpoint_bytes(op->job, op->job->source_count)) {
        xb_note(op->notes, "%s ends before the damage offset",
                xb_transfer_title(op->job->transfer, op->job->name).text);
        return false;
    }
    xb_note(op->notes, "the data was damaged on purpose, by the damage setting");
    return true;
}

xb_status xb_op_damage(const struct xb_op_context *op, uint32_t endpoint, xb_error *error)
{
    const int64_t offset = op->settings->damage;
    const uint64_t index = first_word_of(op, 0) + (uint64_t)offset / XB_WORD_BYTES;
    uint32_t word = 0;

    if (!xb_op_damage_applies(op))
        return XB_OK;
    XB_TRY(xb_op_read_words(op, endpoint, index, 1, &word, error));
    word ^= 1u << (offset % XB_WORD_BYTES * 8);
    return xb_op_write_words(op, endpoint, index, 1, &word, error);
}
