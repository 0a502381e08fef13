/* A region of a file or a block device. CPUs fill and check it, and the page cache keeps none. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "engine/memory/memory_ops.h"
#include "machine/storage/storage.h"

/* Each request has its own deadline, which even a slow drive must be able to meet. */
enum { MOST_REQUEST_BYTES = 4 << 20 };

/* These two make one request each, for the part of the buffer from `count` on. */

static xb_status read_blocks(struct xb_storage_call *call, xb_error *error)
{
    const uint64_t done = (uint64_t)call->count;
    const ssize_t count = pread(call->descriptor, call->buffer + done, call->bytes - done,
                                (off_t)(call->offset + done));

    if (count == 0 || (count < 0 && errno != EINTR))
        return XB_FAIL(error, XB_ERROR_SYSTEM, "cannot read at byte %" PRIu64 ": %s",
                       call->offset + done, count == 0 ? "the file ends there" : strerror(errno));
    call->count += XB_GREATER(count, 0);
    return XB_OK;
}

static xb_status write_blocks(struct xb_storage_call *call, xb_error *error)
{
    const uint64_t done = (uint64_t)call->count;
    const ssize_t count = pwrite(call->descriptor, call->buffer + done, call->bytes - done,
                                 (off_t)(call->offset + done));

    if (count == 0 || (count < 0 && errno != EINTR))
        return XB_FAIL(error, XB_ERROR_SYSTEM, "cannot write at byte %" PRIu64 ": %s",
                       call->offset + done, strerror(count == 0 ? ENOSPC : errno));
    call->count += XB_GREATER(count, 0);
    return XB_OK;
}

/* Only the first `needed` bytes must be moved, since a user's file may end in mid-block. */
static xb_status request(struct xb_storage_call *call, bool writes, uint64_t needed,
                         struct xb_call_limit limit, xb_error *error)
{
    call->activity = writes ? "writing its data" : "reading its data";
    call->run = writes ? write_blocks : read_blocks;
    for (call->count = 0; (uint64_t)call->count < needed;)
        XB_TRY(xb_storage_call(call, limit, error));
    return XB_OK;
}

/* Moves `bytes` that lie `lead` bytes into the call's blocks. */
static xb_status move_piece(struct xb_buffer_view view, struct xb_storage_call *call, size_t lead,
                            char *data, size_t bytes, bool writes, xb_error *error)
{
    if (!writes || bytes < call->bytes)
        XB_TRY(request(call, false, lead + bytes, view.limit, error));
    if (!writes) {
        memcpy(data, call->buffer + lead, bytes);
        return XB_OK;
    }
    memcpy(call->buffer + lead, data, bytes);
    XB_TRY(request(call, true, call->bytes, view.limit, error));
    /* Otherwise the last flush would have to write all that the page cache had taken. */
    return view.file->is_direct
               ? XB_OK
               : xb_storage_flush(&call->storage, call->descriptor, view.limit, error);
}

static xb_status move(struct xb_buffer_view view, char *data, bool writes, xb_error *error)
{
    uint64_t offset = view.file->offset + view.first * XB_WORD_BYTES;
    size_t left = view.count * XB_WORD_BYTES;
    struct xb_storage_call call = {.storage = *view.file->storage,
                                   .descriptor = view.file->descriptor,
                                   .buffer = aligned_alloc(XB_IO_ALIGNMENT, MOST_REQUEST_BYTES)};
    xb_status status = call.buffer ? XB_OK : XB_OUT_OF_MEMORY(error);

    while (left > 0 && status == XB_OK) {
        const size_t lead = offset % XB_IO_ALIGNMENT;
        const size_t bytes = XB_LESSER(left, MOST_REQUEST_BYTES - lead);

        call.offset = offset - lead;
        call.bytes = xb_io_aligned(lead + bytes);
        status = move_piece(view, &call, lead, data, bytes, writes, error);
        offset += bytes;
        data += bytes;
        left -= bytes;
    }
    free(call.buffer);
    return status == XB_OK ? XB_OK
                           : xb_storage_error_context(view.machine, view.memory.index, error);
}

static xb_status read_words(struct xb_buffer_view view, uint32_t *to, xb_error *error)
{
    return move(view, (char *)to, false, error);
}

static xb_status write_words(struct xb_buffer_view view, const uint32_t *from, xb_error *error)
{
    return move(view, (char *)from, true, error);
}

static xb_status flush(struct xb_buffer_view view, xb_error *error)
{
    if (xb_storage_flush(view.file->storage, view.file->descriptor, view.limit, error) != XB_OK)
        return xb_storage_error_context(view.machine, view.memory.index, error);
    return XB_OK;
}

static xb_status write_pattern(struct xb_buffer_view view, const struct xb_pattern *pattern,
                               xb_error *error)
{
    XB_TRY(xb_stage_through_host(view, pattern, NULL, error));
    return flush(view, error);
}

/* Without direct I/O, the first flush makes the reads reach the drive, and the second the next. */
static xb_status compare_pattern(struct xb_buffer_view view, const struct xb_pattern *pattern,
                                 struct xb_pattern_match *match, xb_error *error)
{
    XB_TRY(flush(view, error));
    XB_TRY(xb_stage_through_host(view, pattern, match, error));
    return flush(view, error);
}

const struct xb_memory_ops xb_storage_memory_ops = {
    .write_pattern = write_pattern,
    .compare_pattern = compare_pattern,
    .read_words = read_words,
    .write_words = write_words,
};
